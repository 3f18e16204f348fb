"""What passes between the page, the server and its workers. page/write_messages.py makes the page's types of these."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, TypeGuard

from msgspec import Struct

Json = bool | int | float | str | list["Json"] | dict[str, "Json"] | None
# By option or cell; and `players`, `strategy`, `mistakes` and `games`. Only `strategy` may be a list.
Edits = dict[str, bool | int | float | str | list[str] | None]
Bounds = dict[Literal["min", "max"], dict[str, float]]  # The targets, by end and metric.
Job = Literal["preview", "refine", "ask", "table", "download"]  # Each has a worker process of its own.


# From the page to the server.


class OpenGame(Struct, tag_field="do", tag="open"):
    game: str  # Empty to go back to the list of games.


class SetEdits(Struct, tag_field="do", tag="edit"):
    edits: Edits
    stamp: str  # It comes back in the state, so that a page recognises its own edit.


class PinBaseline(Struct, tag_field="do", tag="pin"):
    baseline: Edits | None


class SetTargets(Struct, tag_field="do", tag="aim"):
    targets: Bounds


class StartJob(Struct, tag_field="do", tag="start"):
    job: Literal["ask", "table", "download"]
    details: dict[str, Any]


class StopJob(Struct, tag_field="do", tag="stop"):
    job: Job


class WithdrawJob(Struct, tag_field="do", tag="withdraw"):
    about: str  # Of one that waits.


class Reload(Struct, tag_field="do", tag="again"):
    pass


Action = OpenGame | SetEdits | PinBaseline | SetTargets | StartJob | StopJob | WithdrawJob | Reload


# From the server to the page.


@dataclass(frozen=True)
class ListedGame:
    name: str  # As it would be typed on the command line.
    kind: str
    title: str
    doc: str


@dataclass(frozen=True)
class WorkbenchState:
    game: str
    games: list[ListedGame]
    revision: int  # The same files and edits have the same one.
    stamp: str | None
    edits: Edits
    baseline: Edits | None
    targets: Bounds
    warning: str


@dataclass(frozen=True)
class Problem:
    message: str
    for_the_terminal: list[str] = field(default_factory=list)  # Sentences that need a command line.


# Between the server and a worker.


@dataclass(frozen=True)
class Request:
    job: Job
    game: str
    edition: int  # The version of the user's files. It grows with each save.
    edits: Edits
    baseline: Edits | None = None
    details: dict[str, Json] = field(default_factory=dict)
    targets: Bounds = field(default_factory=dict)

    @property
    def about(self) -> str:
        return str(self.details.get("question") or self.details.get("what") or self.job)


@dataclass(frozen=True)
class Status:
    doing: str
    share: float | None
    seconds: int
    stuck_at: str  # A line of the user's code that has been running for long.
    is_compiling: bool = False
    about: str = ""  # What was asked. The server adds it for the page.


def is_value(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, int | str)


def are_edits(edits: object) -> TypeGuard[Edits]:
    """Checks only their shape. A worker checks whether the game has these options."""

    def is_valid(name: str, value: object) -> bool:
        if name == "strategy" and isinstance(value, list):
            return all(isinstance(seat, str) for seat in value)
        return is_value(value)

    return isinstance(edits, dict) and all(is_valid(name, value) for name, value in edits.items())
