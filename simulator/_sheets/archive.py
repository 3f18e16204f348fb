"""The zip archives of XML that xlsx and ods files are."""

import io
import zipfile
from collections.abc import Mapping
from xml.dom.minidom import Element

from simulator._sheets.workbook import Unreadable

_MOST_BYTES = 200_000_000


def opened(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(".xml")) > _MOST_BYTES:
        raise Unreadable(f"it unpacks to more than {_MOST_BYTES // 10**6} MB")
    return archive


def with_parts(archive: zipfile.ZipFile, parts: Mapping[str, bytes | None]) -> bytes:
    """A copy in which these parts are replaced, or left out if None."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for entry in archive.infolist():
            part = parts[entry.filename] if entry.filename in parts else archive.read(entry)
            if part is not None:
                info = zipfile.ZipInfo(entry.filename, entry.date_time)
                copy.writestr(info, part, entry.compress_type)
    return content.getvalue()


def children(parent: Element, *names: str) -> list[Element]:
    return [child for child in parent.childNodes if isinstance(child, Element) and child.localName in names]


def remove_attributes(element: Element, *names: str) -> None:
    for name in filter(element.hasAttribute, names):
        element.removeAttribute(name)
