"""The object that every command returns."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from simulator import _files, _inputs
from simulator._errors import FairdiceError
from simulator._present import formats, lookup, views
from simulator._present.document import Document

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class PlayedAgain(Protocol):
    """A result's games, for a closer look."""

    warnings: list[str]  # Of those.

    def games(self, numbers: Iterable[int] | None) -> "pd.DataFrame": ...

    def turns(self, numbers: Iterable[int] | int | None) -> "pd.DataFrame": ...


class Result:
    """A finding in plain words, its table, and the settings that made it. Commands and `load` create these."""

    __module__ = "simulator"

    def __init__(self, document: Document, again: PlayedAgain | None = None) -> None:
        self._document, self._again = document, again
        self._inputs = dict(_inputs.current().roles)  # The files that the command read, which `save` must not replace.

    @cached_property
    def table(self) -> "pd.DataFrame":
        """One row a figure: metric, seat, value, low and high (a 95% interval), games, and the command's columns."""
        return formats.as_frame(self._document)

    def __getitem__(self, metric: str) -> "float | pd.Series":
        """A metric's value. Where it has one for each seat, point or variant, a Series of them."""
        return lookup.values_of(self.table, metric, self._document.about.terms.parties)

    def __contains__(self, metric: object) -> bool:
        return metric in lookup.metrics_in(self.table)

    __iter__ = None  # Or Python would count through __getitem__, and pandas would take a result for a list.

    def wide(self, values: str = "value") -> "pd.DataFrame":
        """The table with one row a point or variant, and one column a metric, as in `turns_mean`, `seat1_win_rate`."""
        return lookup.wide(self.table, values, self._document.about.terms.parties)

    @property
    def finding(self) -> str:
        return self._document.finding

    @property
    def warnings(self) -> list[str]:
        return [*self._document.about.warnings, *(self._again.warnings if self._again else ())]

    @property
    def notes(self) -> list[str]:
        """What the figures take for granted: the components, readings of unclear rules, seconds a turn."""
        return list(self._document.about.notes)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that play it again, as in `sim.run(**result.settings)`."""
        return self._document.about.settings

    @property
    def timing(self) -> dict[str, float]:
        return self._document.timing

    @property
    def ok(self) -> bool:
        """False if `check` or `tune` found a target that is not met."""
        return self._document.ok

    def plot(
        self, kind: str | None = None, *, ax: "Axes | None" = None, figsize: tuple[float, float] | None = None
    ) -> "Figure":
        """Draws a new current figure of pyplot. `kind` picks a panel, or a sweep's metric; `ax` takes a single one."""
        from simulator._present.plots.pictures import in_pyplot, plot

        return plot(self._document, kind, ax, figsize, in_pyplot)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the whole result (.json, .parquet), its table (.csv, .xlsx, .md) or its plot (.png, .svg, .pdf)."""
        with _inputs.guarded(_inputs.Inputs(self._inputs)):
            path = _files.output_path(file, formats.endings(type(self._document)))
            _files.save(path, formats.content_of(self._document, path)).warn()

    def games(self, numbers: Iterable[int] | None = None) -> "pd.DataFrame":
        """One row a game, by default for all of the run's: length, winners, and each seat's events and final state.

        A comparison has each game once for each `variant`, the first being "base".
        """
        return self._played_again("games").games(numbers)

    def turns(self, numbers: Iterable[int] | int | None = None) -> "pd.DataFrame":
        """One row per game, turn and seat, with the state after that turn. By default for the first 1,000 games."""
        return self._played_again("turns").turns(numbers)

    def _played_again(self, method: str) -> PlayedAgain:
        if self._again is None:
            raise FairdiceError(
                f"{method}() is for the results of run, compare and impact. Call sim.run with those settings."
            )
        return self._again

    def __repr__(self) -> str:
        return views.as_text(self._document)

    def _repr_html_(self) -> str:
        return views.as_html(self._document)
