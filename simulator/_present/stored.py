"""The JSON of a saved result. docs/reference/formats.md describes it; keys are only added."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from simulator._metrics.figures import Figure
from simulator._present.rows import Row, figure_of
from simulator._present.terms import Terms

FORMAT = 1
Json = dict[str, Any]


@dataclass(frozen=True)
class Stored:
    """The fields are its keys. The oldest files lack those that have a default."""

    command: str
    settings: Json
    rows: list[Row]
    finding: str
    title: str
    subject: str
    lines: list[str]
    warnings: list[str]
    notes: list[str]
    plot_data: Json
    timing: dict[str, int | float]
    ok: bool
    terms: Terms = field(default_factory=Terms)
    bots: list[Json] = field(default_factory=list)

    def figures(self, rows: Iterable[Row]) -> list[Figure]:
        return [figure_of(row, self.terms) for row in rows]


def if_any(**parts: object) -> Json:
    """For the keys that are left out while they are empty."""
    return {name: part for name, part in parts.items() if part}
