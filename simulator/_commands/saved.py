"""`load` and `show`, which need no engine."""

import os
from collections.abc import Iterable
from pathlib import Path

from simulator import _files
from simulator._commands.again import Again
from simulator._commands.delivery import Delivery
from simulator._inputs import guarded
from simulator._present import formats
from simulator._present.documents import CompareDocument, ReplayDocument, RunDocument
from simulator._present.reading import read
from simulator._present.result import Result


def load(file: str | os.PathLike[str]) -> Result:
    """Opens a result saved as .json or .parquet. This never runs any code."""
    document = read(Path(file).expanduser())
    has_games = isinstance(document, RunDocument | ReplayDocument | CompareDocument)
    return Result(document, Again(document) if has_games else None)


@guarded()
def show(file: str, out: Iterable[str]) -> Result:
    document, delivery = read(Path(file).expanduser()), Delivery()
    delivery.save(document, [_files.output_path(each, formats.endings(type(document))) for each in out])
    return delivery.result(document)
