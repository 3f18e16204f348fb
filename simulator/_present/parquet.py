"""Parquet files: a result's table with the whole result's JSON attached, and streams of games."""

import io
import json
import os
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

MAGIC = b"PAR1"
_KEY = b"fairdice"
# Readers refuse a footer with a string of 100 MB. A larger result is compressed into an appendix instead: bytes
# between the last column and the footer, which no reader of the table looks at.
_MOST_IN_FOOTER = 10_000_000
_APPENDIX = b"fairdice.appendix"  # Its length.
_UNREADABLE_WITHOUT_APPENDIX = json.dumps({"format": 2})  # The first release then asks for an upgrade.
_LONGEST_STRING = 2**31 - 1


def _table(frame: "pd.DataFrame", metadata: dict[bytes, str]) -> "pa.Table":
    import pyarrow as pa

    table = pa.Table.from_pandas(frame, preserve_index=False)
    return table.replace_schema_metadata({**table.schema.metadata, **metadata})


def _bytes(frame: "pd.DataFrame", metadata: dict[bytes, str]) -> bytes:
    import pyarrow.parquet as pq

    content = io.BytesIO()
    pq.write_table(_table(frame, metadata), content)
    return content.getvalue()


def _footer_start(content: bytes) -> int:
    """A file ends with its footer, that one's length in four bytes, and the magic."""
    return len(content) - 8 - int.from_bytes(content[-8:-4], "little")


def with_json(frame: "pd.DataFrame", text: str) -> bytes:
    if len(text) <= _MOST_IN_FOOTER:
        return _bytes(frame, {_KEY: text})
    appendix = zlib.compress(text.encode(), level=1)
    content = _bytes(frame, {_KEY: _UNREADABLE_WITHOUT_APPENDIX, _APPENDIX: str(len(appendix))})
    footer = _footer_start(content)
    return content[:footer] + appendix + content[footer:]


def json_in(content: bytes) -> bytes:
    import pyarrow.parquet as pq

    # The first release put a result of any size into the footer.
    metadata = pq.ParquetFile(io.BytesIO(content), thrift_string_size_limit=_LONGEST_STRING).metadata.metadata
    if _APPENDIX not in metadata:
        return metadata[_KEY]
    footer = _footer_start(content)
    try:
        return zlib.decompress(content[footer - int(metadata[_APPENDIX]) : footer])
    except zlib.error as error:
        raise ValueError(error) from None


def write_games(blocks: Iterable["pd.DataFrame"], about: str, path: Path) -> None:
    import pyarrow.parquet as pq

    with ExitStack() as stack:
        writer = None
        for block in blocks:
            table = _table(block, {b"fairdice.games": about})
            writer = writer or stack.enter_context(pq.ParquetWriter(os.fspath(path), table.schema))
            writer.write_table(table)
