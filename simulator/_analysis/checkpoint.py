"""The finished points of a sweep, kept until it ends, so that an interrupted one can go on."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator._document import Row
from simulator._files import cache_folder


def fingerprint(*parts: Any) -> str:
    content = b"\0".join(part if isinstance(part, bytes) else json.dumps(part, default=str).encode() for part in parts)
    return hashlib.sha256(content).hexdigest()[:40]


class Checkpoint:
    """One line a point. A line that a kill cut short is ignored; without a writable cache nothing is kept."""

    def __init__(self, *identity: Any) -> None:
        statistics = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
        self._path = cache_folder("sweeps") / f"{fingerprint(*identity, *statistics)}.jsonl"
        self.finished: dict[int, list[Row]] = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    point, rows = json.loads(line)
                    self.finished[point] = rows

    def keep(self, point: int, rows: list[Row]) -> None:
        self.finished[point] = rows
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([point, rows]))

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
