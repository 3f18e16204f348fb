"""What a result consists of. It is plain data: this is what is saved, shown and plotted."""

import re
from dataclasses import dataclass, field
from typing import Any

FORMAT = 1
FEW_GAMES = 30  # With fewer, no finding is drawn.
FIGURE_COLUMNS = ("metric", "seat", "value", "low", "high", "games")
Row = dict[str, Any]


@dataclass
class Document:
    command: str
    settings: dict[str, Any]
    rows: list[Row]
    finding: str
    title: str = ""  # The game's.
    subject: str = ""  # Who played, how often, under which changed rules.
    lines: list[str] = field(default_factory=list)  # More to say after the finding.
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # The assumptions behind the figures.
    plot_data: dict[str, Any] = field(default_factory=dict)
    timing: dict[str, float] = field(default_factory=dict)
    ok: bool = True  # Whether the targets are met.

    @property
    def is_paired(self) -> bool:
        """Whether its values are differences, from `base` to `changed`."""
        return self.command in ("compare", "impact") or "against" in self.settings

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0]) if self.rows else list(FIGURE_COLUMNS)


def where(rows: list[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row.get(name) == value for name, value in wanted.items())]


def figure(rows: list[Row], metric: str, seat: int | None = None) -> Row | None:
    """The first row for that figure, if it has a value."""
    return next((row for row in where(rows, metric=metric, seat=seat) if row["value"] is not None), None)


def distinct(rows: list[Row], *names: str) -> list[tuple[Any, ...]]:
    return list(dict.fromkeys(tuple(row[name] for name in names) for row in rows))


def by_times_met(rows: list[Row], event: str) -> dict[str, Row]:
    """A player's win rates after meeting an event "0", "1", ... times, as far as that happened."""
    named = ((re.fullmatch(rf"win_rate_after_(\d(?:_or_more)?)_{event}", row["metric"]), row) for row in rows)
    return {match[1].replace("_", " "): row for match, row in named if match and row["games"]}
