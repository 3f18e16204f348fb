"""A result as the bytes of a file, by the file's ending, and back from a saved one."""

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from simulator import _words as words
from simulator._document import FIGURE_COLUMNS, FORMAT, Document
from simulator._errors import FairdiceError
from simulator._results import views

if TYPE_CHECKING:
    import pandas as pd

PICTURES = (".png", ".svg", ".pdf")
_PARQUET_KEY = b"fairdice"
_MOST_SHEET_ROWS = 1_048_575
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def as_json(document: Document) -> str:
    return json.dumps({"format": FORMAT, **vars(document)}, allow_nan=False)


def as_frame(document: Document) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(document.rows, columns=document.columns)
    numbers = ["value", "low", "high", *["base", "changed"] * document.is_paired]
    kinds = {"seat": "Int64", "games": "Int64", **dict.fromkeys(numbers, "float64")}
    return frame.astype({name: kind for name, kind in kinds.items() if name in frame})


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _cells(document: Document) -> list[list[Any]]:
    return [list(document.columns), *([_flat(value) for value in row.values()] for row in document.rows)]


def _context(document: Document) -> str:
    return " ".join([f"{document.title}: {document.subject}.", *document.warnings, *document.notes])


def csv_bytes(cells: list[list[Any]], delimiter: str = ",") -> bytes:
    """A spreadsheet would take text that starts like a formula for one, unless an apostrophe comes first."""
    text = io.StringIO()
    guarded = (
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell for cell in row]
        for row in cells
    )
    csv.writer(text, delimiter=delimiter).writerows(guarded)
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")  # Excel needs the mark.


def xlsx_bytes(sheets: dict[str, list[list[Any]]]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(
        content, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        for name, cells in sheets.items():
            if len(cells) > _MOST_SHEET_ROWS:
                raise FairdiceError(f"{len(cells):,} rows are too many for a spreadsheet. Write .parquet or .csv.")
            sheet = book.add_worksheet(name)
            for at, row in enumerate(cells):
                for column, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) and cell else sheet.write
                    write(at, column, cell, book.add_format({"bold": True}) if at == 0 else None)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
    return content.getvalue()


def _csv(document: Document) -> bytes:
    notes = ["notes", _context(document)]
    return csv_bytes([[*row, notes[at] if at < 2 else ""] for at, row in enumerate(_cells(document))])


def _xlsx(document: Document) -> bytes:
    # All as text: a spreadsheet's numbers have too few digits for a seed.
    about = {"finding": document.finding, "notes": _context(document), **document.settings}
    settings = [[name, "" if value is None else str(_flat(value))] for name, value in about.items()]
    return xlsx_bytes({"table": _cells(document), "settings": [["setting", "value"], *settings]})


def _parquet(document: Document) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    frame = as_frame(document)
    for name in frame.columns[frame.dtypes == "object"]:  # A column holds one type.
        frame[name] = [None if value is None else str(_flat(value)) for value in frame[name]]
    table = pa.Table.from_pandas(frame, preserve_index=False)
    content = io.BytesIO()
    pq.write_table(table.replace_schema_metadata({**table.schema.metadata, _PARQUET_KEY: as_json(document)}), content)
    return content.getvalue()


def _junit(document: Document) -> bytes:
    rows = document.rows
    failures = sum(row["verdict"] != "pass" for row in rows)
    counts = {"tests": str(len(rows)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=document.title)
    for row in rows:
        seat = f" of seat {row['seat']}" if row["seat"] else ""
        name = f"{row['metric']}{seat}, {words.counted(row['players'], 'player')}, mistakes {row['mistakes']:g}"
        case = ElementTree.SubElement(suite, "testcase", classname=document.title, name=name)
        told = "changed by " * ("base" in row) + words.with_margin(row)
        told += f" in {row['games']:,} games; target: {row['target']}"
        if row["verdict"] != "pass":
            ElementTree.SubElement(case, "failure", type=row["verdict"], message=f"{row['verdict']}: {told}")
        ElementTree.SubElement(case, "system-out").text = told
    ElementTree.SubElement(suite, "system-out").text = _context(document)
    ElementTree.indent(root)
    return _NOT_XML.sub("?", ElementTree.tostring(root, "unicode", xml_declaration=True)).encode()


def _picture(ending: str) -> Callable[[Document], bytes]:
    def draw(document: Document) -> bytes:
        from simulator._plots.canvas import picture_bytes
        from simulator._plots.figures import plot

        return picture_bytes(plot(document), ending, _context(document))

    return draw


WRITERS: dict[str, Callable[[Document], bytes]] = {
    ".json": lambda document: as_json(document).encode(),
    ".parquet": _parquet,
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".md": lambda document: views.as_markdown(document).encode(),
    **{ending: _picture(ending) for ending in PICTURES},
    ".xml": _junit,
}


def endings(command: str) -> list[str]:
    left_out = {".xml"} - {".xml" * (command == "check")} | set(PICTURES if command in ("replay", "report") else ())
    return [ending for ending in WRITERS if ending not in left_out] + [".toml"] * (command == "tune")


def read(path: Path) -> Document:
    not_ours = FairdiceError(
        f"'{path}' is not a saved result, or is damaged. Those are written by --out FILE.json or .parquet."
    )
    try:
        content = path.read_bytes()
    except OSError as error:
        raise FairdiceError(f"Cannot read '{path}': {error.strerror}. Check the path.") from None
    try:
        if content.startswith(b"PAR1"):
            import pyarrow.parquet as pq

            content = pq.read_schema(io.BytesIO(content)).metadata[_PARQUET_KEY]
        data = json.loads(content)
        version = data["format"]
    except (ValueError, OSError, KeyError, TypeError, RecursionError):
        raise not_ours from None
    if isinstance(version, int) and version > FORMAT:
        raise FairdiceError(
            f"'{path}' has format {version}, newer than the format {FORMAT} that this fairdice reads. Upgrade fairdice."
        )
    try:
        document = Document(**{part.name: data[part.name] for part in fields(Document)})
        needed = ("turn", "seat", "text") if document.command == "replay" else FIGURE_COLUMNS
        if (
            version != FORMAT
            or not isinstance(document.settings, dict)
            or any(n not in row for row in document.rows for n in needed)
        ):
            raise not_ours
        views.as_text(document)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise not_ours from None
    return document
