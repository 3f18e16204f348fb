"""CSV and TSV files: their encoding, their separator and their records."""

import codecs
import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simulator._errors import FairdiceError
from simulator._sheets.addresses import Place

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_SAVED_BY_SPREADSHEETS = (
    *_UNICODE, "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp932",
    "cp949", "gb18030", "big5", "mac-roman",
)  # fmt: skip
_WORD = re.compile(rb'[^\s,;"]+')
_SEPARATORS = "\t;,|"


def encoding_of(content: bytes, declared: str | None = None) -> str:
    """Guesses the encoding. A declared one replaces the guess, unless the file is Unicode."""
    if content.isascii() and b"\0" not in content:
        return "utf-8"
    import chardet

    # Chardet's models are of prose, so numbers and English titles would drown a few foreign names. UTF-16 is left
    # whole.
    words = list(dict.fromkeys(_WORD.findall(content.lower())))
    sample = content if b"\0" in content else b" ".join(words[:2] + [word for word in words if not word.isascii()])
    found = chardet.detect(sample, include_encodings=_SAVED_BY_SPREADSHEETS, compat_names=False, max_bytes=len(sample))
    name = codecs.lookup(found["encoding"] or "cp1252").name
    return name if is_unicode(name) else declared or name


def is_unicode(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf-")


def decoded(content: bytes, encoding: str, source: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FairdiceError(f"{source}, line {line} is no text in {encoding}. Save the file as UTF-8.") from None


class TextRecord(NamedTuple):
    line: int  # The number of its first line.
    text: str
    fields: list[str]


def _records(lines: Sequence[str], separator: str) -> Iterator[TextRecord]:
    reader, start = csv.reader((line.rstrip("\x1a") for line in lines), delimiter=separator, skipinitialspace=True), 0
    for fields in reader:
        yield TextRecord(start + 1, "".join(lines[start : reader.line_num]), fields)
        start = reader.line_num


def _fit(records: Sequence[TextRecord]) -> int:
    """Scores a separator. The right one splits every record below the title, and leaves no quote unpaired."""
    are_split = [len(record.fields) > 1 for record in records if any(record.fields)]
    unsplit = are_split[are_split.index(True) :].count(False) if any(are_split) else 0
    return sum(are_split) - unsplit - sum(any(field.count('"') % 2 for field in record.fields) for record in records)


@dataclass(frozen=True)
class TextFile:
    content: bytes
    encoding: str
    separator: str
    records: list[TextRecord]

    @classmethod
    def of(cls, content: bytes, source: str, declared_encoding: str | None = None) -> "TextFile":
        encoding = encoding_of(content, declared_encoding)
        if (b"\0" in content and not is_unicode(encoding)) or "\0" in (text := decoded(content, encoding, source)):
            raise FairdiceError(f"'{source}' is not a table. Save it as .csv or .xlsx.")
        lines, named = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text), re.match(r'(?i)"?sep=([^\r\n"])', text)
        try:
            tried = {mark: list(_records(lines, mark)) for mark in (named[1] if named else _SEPARATORS)}
        except (csv.Error, ValueError) as error:
            raise FairdiceError(
                f"'{source}' cannot be read as a table ({error}). Check for an unclosed quote."
            ) from None
        separator = max(
            tried, key=lambda mark: _fit(tried[mark]) if any(r.fields[1:] for r in tried[mark]) else -len(text)
        )
        records = tried[separator]
        for record in records:
            if not _has_closed_quotes(record, separator):
                raise FairdiceError(
                    f"{source}, line {record.line}: a quote opens here and is not closed, so it would swallow the "
                    "rows below. Close it, or delete it."
                )
        if named:
            records[0] = records[0]._replace(fields=[])
        return cls(content, encoding, separator, records)

    def patched(self, edits: Mapping[Place, str]) -> bytes:
        """The file with these cells replaced, and every other byte unchanged."""
        by_line: dict[int, dict[int, str]] = {}
        for (line, column), text in edits.items():
            by_line.setdefault(line, {})[column] = text
        texts = (
            self._patched(record.text, by_line[record.line]) if record.line in by_line else record.text
            for record in self.records
        )
        encoding, mark = self.encoding, ""
        for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
            if is_unicode(encoding) and not mark and self.content.startswith("\ufeff".encode(name)):
                encoding, mark = name, "\ufeff"
        return "".join([mark, *texts]).encode(encoding)

    def _patched(self, record: str, texts: Mapping[int, str]) -> str:
        body = record.rstrip("\r\n\x1a")
        fields = _raw_fields(body, self.separator)
        fields += [""] * (max(texts) + 1 - len(fields))
        for column, text in texts.items():
            old = fields[column]
            new = f'"{text}"' if old.lstrip().startswith('"') or self.separator in text else text
            fields[column] = old.replace(old.strip(), new) if old.strip() else new
        return self.separator.join(fields) + record[len(body) :]


def _raw_fields(body: str, separator: str) -> list[str]:
    stop = re.escape(separator)
    return re.findall(rf'( *(?:"(?:[^"]|"")*")?[^{stop}]*){stop}', body + separator)


def _has_closed_quotes(record: TextRecord, separator: str) -> bool:
    """A field may run over several lines only inside a pair of quotes, with nothing after them."""
    if not any("\n" in field or "\r" in field for field in record.fields):
        return True
    raw = _raw_fields(record.text.rstrip("\r\n\x1a"), separator)
    broken = [field for field in raw if "\n" in field or "\r" in field]
    return (
        bool(broken)
        and len(raw) == len(record.fields)
        and all(re.fullmatch(r' *"([^"]|"")*" *', field) for field in broken)
    )
