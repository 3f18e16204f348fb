"""A document is a command's figures with their words: what is shown, plotted and saved."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from simulator._metrics.figures import FIGURE_COLUMNS, Figure, Labels
from simulator._model.design import Design
from simulator._present.stored import FORMAT, Json, Row, Stored, if_any, row_of
from simulator._present.tables import Cells, table_of_figures
from simulator._present.terms import Terms

Lengths = list[tuple[int, int]]  # Turns, and how many finished games took so many.


@dataclass(frozen=True)
class About:
    """What surrounds any finding."""

    title: str  # The game's, or the study's.
    subject: str  # Who played, how often, under which changed rules.
    settings: dict[str, Any]  # As JSON: all that plays it again.
    warnings: list[str]
    notes: list[str]  # The assumptions behind the figures.
    terms: Terms

    def warning_of(self, *warnings: str) -> Self:
        return replace(self, warnings=[*self.warnings, *warnings])

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=[*self.notes, *notes])


@dataclass(frozen=True, kw_only=True)
class Document:
    """Each command has a subclass, which overrides only what differs."""

    command: ClassVar[str]
    has_plot: ClassVar[bool] = True
    has_games: ClassVar[bool] = False  # Whether they can be played again, for `games()` and `turns()`.
    is_exact: ClassVar[bool] = False
    tells_of_bots: ClassVar[bool] = False  # Whether it warns of weak learned bots itself.
    suggests_learning: ClassVar[bool] = False  # Whether it points to learned bots where all play at random.
    special_ending: ClassVar[str] = ""  # A kind of file that only this command writes, through `special_file`.

    about: About
    finding: str
    figures: list[Figure] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # More to say after the finding.
    timing: dict[str, float] = field(default_factory=dict)
    ok: bool = True  # Whether the targets are met.
    bots: list[Json] = field(default_factory=list, repr=False)  # The learned ones that played, to play it again.

    def table(self) -> Sequence[Figure]:
        """Every figure, labelled with the command's own columns."""
        return self.figures

    @cached_property
    def rows(self) -> list[Row]:
        rows = [row_of(figure) for figure in self.table()]
        if not any(figure.who is not None or figure.offer for figure in self.table()):
            return rows
        blank = dict.fromkeys([*FIGURE_COLUMNS, *(name for row in rows for name in row)])
        return [blank | row for row in rows]

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0]) if self.rows else list(FIGURE_COLUMNS)

    @property
    def is_paired(self) -> bool:
        """Whether its figures are differences, from `base` to `changed`."""
        return False

    @property
    def players(self) -> int:
        """The number of players, where the command plays only one."""
        return self.about.settings["players"]

    def warning_of(self, *warnings: str) -> Self:
        return replace(self, about=self.about.warning_of(*warnings))

    def whole_table(self) -> Cells:
        return table_of_figures(self.table(), self.columns, self.is_paired)

    def brief_table(self) -> Cells:
        """The small table below the finding."""
        return self.whole_table()

    def story(self) -> list[str]:
        """Lines that a terminal shows in place of a table."""
        return []

    def plotted(self, kind: str | None) -> "tuple[Document, str | None]":
        """Which document `plot(kind)` draws, and which of its panels."""
        return self, kind

    def special_file(self, path: Path) -> bytes:
        raise NotImplementedError

    def designs(self, base: Design) -> list[tuple[Labels, Design]]:
        """All the designs that were played, given the one that the settings describe."""
        return [({}, base)]

    def figures_by_design(self) -> list[list[Figure]]:
        """What those must give when they are played again."""
        return [self.figures] if self.figures else []

    def plot_data(self) -> Json:
        """To be stored: all that the rows do not hold."""
        return {}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        """The reverse of `rows` and `plot_data`."""
        return {"figures": stored.figures(stored.rows)}

    def to_stored(self) -> Json:
        about = self.about
        return {
            "command": self.command,
            "settings": about.settings,
            "rows": self.rows,
            "finding": self.finding,
            "title": about.title,
            "subject": about.subject,
            "lines": self.lines,
            "warnings": about.warnings,
            "notes": about.notes,
            "plot_data": self.plot_data(),
            "timing": self.timing,
            "ok": self.ok,
            **if_any(terms=if_any(**vars(about.terms)), bots=self.bots),
        }

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        about = About(stored.title, stored.subject, stored.settings, stored.warnings, stored.notes, stored.terms)
        shared = {name: getattr(stored, name) for name in ("finding", "lines", "timing", "ok", "bots")}
        return cls(about=about, **shared, **cls.fields_in(stored))

    def as_json(self) -> str:
        return json.dumps({"format": FORMAT, **self.to_stored()}, allow_nan=False)
