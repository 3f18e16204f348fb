"""The finished points of a sweep or a search, kept until it ends, so that an interrupted one can go on."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import msgspec

from simulator._cache import cache_folder
from simulator._metrics.figures import Figure

_PACKAGES = ("_metrics", "_analysis", "_commands")  # Their code makes the figures, so it is part of the key.


def fingerprint(*parts: object) -> str:
    content = b"\0".join(part if isinstance(part, bytes) else json.dumps(part, default=str).encode() for part in parts)
    return hashlib.sha256(content).hexdigest()[:40]


class Checkpoint:
    """One line a point. A line that a kill cut short is ignored; without a writable cache nothing is kept."""

    def __init__(self, *identity: object) -> None:
        root = Path(__file__).parent.parent
        code = [file.read_bytes() for name in _PACKAGES for file in sorted((root / name).rglob("*.py"))]
        self._path = cache_folder("sweeps") / f"{fingerprint(*identity, *code)}.jsonl"
        self.finished: dict[int, list[Figure]] = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(msgspec.DecodeError):
                    point, figures = msgspec.json.decode(line, type=tuple[int, list[Figure]])
                    self.finished[point] = figures

    def keep(self, point: int, figures: list[Figure]) -> None:
        self.finished[point] = figures
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode((point, figures), enc_hook=float))

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
