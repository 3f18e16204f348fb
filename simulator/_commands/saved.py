"""`load` and `show`, which open a saved result. That never runs any code."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from simulator import _files, _inputs
from simulator._commands.registry import COMMANDS
from simulator._commands.shared.again import Again
from simulator._commands.shared.delivery import Delivery
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._nesting import nesting
from simulator._present import formats, parquet, stored, views
from simulator._present.document import Document
from simulator._present.result import Result
from simulator._present.stored import Json

_MOST_LEVELS = 100


def load(file: str | os.PathLike[str]) -> Result:
    """Opens a result saved as .json or .parquet. This never runs any code."""
    path = Path(file).expanduser().absolute()
    document = read(Path(file).expanduser())
    return Result(document, Again(document, file=path) if document.has_games else None)


@guarded()
def show(file: str, out: Iterable[str]) -> Result:
    document, delivery = read(Path(file).expanduser()), Delivery()
    delivery.save(document, [_files.output_path(each, formats.endings(type(document))) for each in out])
    return delivery.result(document)


def read(path: Path) -> Document:
    damaged = FairdiceError(
        f"'{path}' is not a saved result, or is damaged. Those are written by --out FILE.json or .parquet."
    )
    _inputs.note(path, "the saved result")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise FairdiceError(f"Cannot read '{path}': {error.strerror}. Check the path.") from None
    try:
        data = json.loads(parquet.json_in(content) if content.startswith(parquet.MAGIC) else content)
        version = data["format"]
    except (ValueError, OSError, KeyError, TypeError, RecursionError):
        raise damaged from None
    if isinstance(version, int) and version > stored.FORMAT:
        raise FairdiceError(
            f"'{path}' has format {version}, newer than the format {stored.FORMAT} that this fairdice reads. "
            "Upgrade fairdice."
        )
    if version != stored.FORMAT or nesting(data) > _MOST_LEVELS:
        raise damaged
    try:
        document = document_in(data)
        views.as_text(document)
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError):
        raise damaged from None
    return document


def document_in(data: Json) -> Document:
    """Data of another shape raises a LookupError, TypeError, ValueError or AttributeError."""
    import msgspec

    return COMMANDS[data["command"]].document.from_stored(msgspec.convert(data, stored.Stored))
