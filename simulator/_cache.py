"""The disk cache, for whatever can be computed again. Nothing that goes wrong with it is an error."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from simulator._files import write_atomically

T = TypeVar("T")
_CHECKSUM_BYTES = 32


def cache_folder(kind: str) -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("FAIRDICE_CACHE") or user_cache_dir("fairdice", appauthor=False)) / kind


class Cache(Generic[T]):
    """Values of one type that msgspec can store, in the folder `kind`. A key is any text that determines its value."""

    def __init__(self, kind: str, value_type: type[T], most_entries: int = 2000) -> None:
        self._kind, self._value_type, self._most_entries = kind, value_type, most_entries

    def folder(self) -> Path:
        return cache_folder(self._kind)

    def has(self, key: str) -> bool:
        """A quick look that reads nothing, so the entry may still prove damaged."""
        with suppress(OSError):
            return self._path(key).exists()
        return False

    def get(self, key: str) -> T | None:
        """None if the entry is missing, damaged or of another type."""
        path = self._path(key)
        with suppress(OSError, msgspec.DecodeError):
            content = path.read_bytes()
            checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, payload):
                return msgspec.msgpack.decode(payload, type=self._value_type)
        return None

    def put(self, key: str, value: T) -> None:
        """Writes the entry whole or not at all. When the folder is full, its older half is deleted."""
        path = self._path(key)
        with suppress(OSError, UnicodeEncodeError):
            payload = msgspec.msgpack.encode(value, enc_hook=lambda number: number.item())  # NumPy's.
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_atomically(path, _checksum(path, payload) + payload)
            entries = list(path.parent.glob("*.bin"))
            if len(entries) > self._most_entries:
                for old in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: self._most_entries // 2]:
                    old.unlink()

    def remove(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self.folder() / f"{hashlib.sha256(key.encode(errors='surrogatepass')).hexdigest()[:40]}.bin"


def _checksum(path: Path, payload: bytes) -> bytes:
    """Covers the file's name too, so that machine code is never run under another key."""
    return hashlib.sha256(path.name.encode() + payload).digest()
