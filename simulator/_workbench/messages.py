"""What passes between the page, the server and its workers. The page's side is in page/src/messages.ts."""

import math
from dataclasses import dataclass, field
from typing import TypeGuard

Json = bool | int | float | str | list["Json"] | dict[str, "Json"] | None
Edits = dict[str, Json]  # By option or cell; and `players`, `strategy`, `mistakes` and `games`.


@dataclass(frozen=True)
class Request:
    job: str
    game: str
    edition: int  # Of the user's files. It grows with each save.
    edits: Edits
    baseline: Edits | None = None
    details: dict[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Status:
    doing: str
    share: float | None
    seconds: int
    stuck_at: str  # A line of the user's code that has been running for long.
    is_compiling: bool = False


def is_value(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, int | str)


def are_edits(edits: object) -> TypeGuard[Edits]:
    """By their shape. Whether the game has these options is for a worker to say."""
    return isinstance(edits, dict) and all(
        all(isinstance(seat, str) for seat in value)
        if name == "strategy" and isinstance(value, list)
        else is_value(value)
        for name, value in edits.items()
    )
