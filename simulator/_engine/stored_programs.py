"""Keeps traced programs on disk, so that an unchanged game starts at once in a new process."""

import hashlib
import io
import os
import pickle
import sys
import zlib
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from simulator._cache import Cache
from simulator._model.fingerprint import Reach

T = TypeVar("T")
_STORED = Cache("programs", bytes, most_entries=400)


@cache
def _our_version() -> str:
    """By each file's size and time, as Python tells whether its bytecode is stale. Reading them would take longer."""
    folders = os.walk(Path(__file__).parents[1])
    files = sorted(f"{folder}/{name}" for folder, _, names in folders for name in names if name.endswith(".py"))
    stamps = [(file, stat.st_size, stat.st_mtime_ns) for file, stat in zip(files, map(os.stat, files), strict=True)]
    return f"{hashlib.sha256(repr(stamps).encode()).hexdigest()} {sys.version} {np.__version__}"


class Shelf(Generic[T]):
    """A place in the disk cache for one value, which may refer to a game's classes and to whatever they reach.

    Those are stored as their number, so a value that is read refers to this process's own.
    """

    def __init__(self, reach: Reach, key: Hashable) -> None:
        self._objects, self._key = reach.objects, f"{_our_version()} {reach.fingerprint} {key!r}"

    def get(self) -> T | None:
        if content := _STORED.get(self._key):
            with suppress(Exception):  # Unpickling runs users' own code, which may raise anything.
                return _Reader(zlib.decompress(content), self._objects).load()
        return None

    def put(self, value: T) -> None:
        with suppress(Exception):  # Likewise. Such a game is traced each time.
            _Writer(content := io.BytesIO(), self._objects).dump(value)
            _STORED.put(self._key, zlib.compress(content.getbuffer(), 1))


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, objects: list[object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers = {id(thing): number for number, thing in enumerate(objects)}

    def persistent_id(self, thing: object) -> int | None:
        return self._numbers.get(id(thing))


class _Reader(pickle.Unpickler):
    def __init__(self, content: bytes, objects: list[object]) -> None:
        super().__init__(io.BytesIO(content))
        self._objects = objects

    def persistent_load(self, number: int) -> object:
        return self._objects[number]
