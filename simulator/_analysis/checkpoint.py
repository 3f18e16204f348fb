"""The finished points of a sweep or a search, kept until it ends, so that an interrupted one can go on."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator._files import cache_folder
from simulator._metrics.figures import FIGURE_COLUMNS, Figure, Offer, Unit

_STATISTICS = (Path(__file__).parent, Path(__file__).parent.with_name("_metrics"))  # Their code makes the figures.


def fingerprint(*parts: object) -> str:
    content = b"\0".join(part if isinstance(part, bytes) else json.dumps(part, default=str).encode() for part in parts)
    return hashlib.sha256(content).hexdigest()[:40]


def _figure(who: str | None, offer: dict[str, str] | None, is_event: bool, columns: list[Any]) -> Figure:
    offered = Offer(offer["choice"], offer["option"], Unit(offer["unit"]), offer["table"]) if offer else None
    return Figure(*columns, who=who, offer=offered, is_event=is_event)


class Checkpoint:
    """One line a point. A line that a kill cut short is ignored; without a writable cache nothing is kept."""

    def __init__(self, *identity: object) -> None:
        statistics = [file.read_bytes() for folder in _STATISTICS for file in sorted(folder.glob("*.py"))]
        self._path = cache_folder("sweeps") / f"{fingerprint(*identity, *statistics)}.jsonl"
        self.finished: dict[int, list[Figure]] = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError, KeyError):
                    point, rows = json.loads(line)
                    self.finished[point] = [_figure(*row) for row in rows]

    def keep(self, point: int, figures: list[Figure]) -> None:
        self.finished[point] = figures
        rows = [
            [own.who, own.offer and vars(own.offer), own.is_event, [getattr(own, name) for name in FIGURE_COLUMNS]]
            for own in figures
        ]
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([point, rows]))

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
