"""Opens a saved result. This never runs any code."""

import json
from pathlib import Path

from simulator import _inputs
from simulator._errors import FairdiceError
from simulator._nesting import nesting
from simulator._present import parquet, stored, views
from simulator._present.documents import Document

_MOST_LEVELS = 100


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
        document = stored.decoded(data)
        views.as_text(document)
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError):
        raise damaged from None
    return document
