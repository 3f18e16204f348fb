"""A document as the bytes of a file, by the file's ending."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from simulator._present import parquet, views
from simulator._present.document import Document
from simulator._present.spreadsheets import csv_bytes, xlsx_bytes

if TYPE_CHECKING:
    import pandas as pd


def as_frame(document: Document) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(document.rows, columns=document.columns)
    kinds = {"seat": "Int64", "games": "Int64", "value": "float64", "low": "float64", "high": "float64"}
    if document.is_paired:
        kinds |= {"base": "float64", "changed": "float64"}
    return frame.astype({name: kind for name, kind in kinds.items() if name in frame})


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _cells(document: Document) -> list[list[object]]:
    return [[*document.columns], *([_flat(value) for value in row.values()] for row in document.rows)]


def _csv(document: Document) -> bytes:
    notes = ["notes", views.context(document)]
    return csv_bytes([[*row, notes[at] if at < 2 else ""] for at, row in enumerate(_cells(document))])


def _xlsx(document: Document) -> bytes:
    # All as text: a spreadsheet's numbers have too few digits for a seed.
    about = {"finding": document.finding, "notes": views.context(document), **document.about.settings}
    settings = [[name, "" if value is None else str(_flat(value))] for name, value in about.items()]
    return xlsx_bytes({"table": _cells(document), "settings": [["setting", "value"], *settings]})


def _parquet(document: Document) -> bytes:
    frame = as_frame(document)
    for name in frame.columns[frame.dtypes == "object"]:  # A column holds one type.
        frame[name] = [None if value is None else str(_flat(value)) for value in frame[name]]
    return parquet.with_json(frame, document.as_json())


def _picture(ending: str, document: Document) -> bytes:
    from simulator._present.plots.canvas import picture_bytes
    from simulator._present.plots.pictures import plot

    return picture_bytes(plot(document), ending, views.context(document))


Writers = dict[str, Callable[[Document], bytes]]
_OF_TABLES: Writers = {
    ".json": lambda document: document.as_json().encode(),
    ".parquet": _parquet,
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".md": lambda document: views.as_markdown(document).encode(),
}
_OF_PLOTS: Writers = {ending: partial(_picture, ending) for ending in (".png", ".svg", ".pdf")}


def endings(kind: type[Document]) -> list[str]:
    return [*_OF_TABLES, *(_OF_PLOTS if kind.has_plot else ()), *filter(None, [kind.special_ending])]


def content_of(document: Document, path: Path) -> bytes:
    ending = path.suffix.lower()
    return (
        document.special_file(path) if ending == document.special_ending else (_OF_TABLES | _OF_PLOTS)[ending](document)
    )
