"""The object that every command returns."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulator import _files
from simulator._document import Document
from simulator._errors import FairdiceError
from simulator._model.design import Design, Plan
from simulator._model.loading import digest
from simulator._model.parsing import as_list
from simulator._results import formats, views

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Result:
    """A finding in plain words, its table, and the settings that made it. Commands and `load` create these."""

    __module__ = "simulator"

    def __init__(self, document: Document, design: Design | None = None, interpret: bool = False) -> None:
        self._document, self._design, self._interpret = document, design, interpret

    @cached_property
    def table(self) -> "pd.DataFrame":
        """One row a figure: metric, seat, value, low and high (a 95% interval), games, and the command's columns."""
        return formats.as_frame(self._document)

    @property
    def finding(self) -> str:
        return self._document.finding

    @property
    def warnings(self) -> list[str]:
        return list(self._document.warnings)

    @property
    def notes(self) -> list[str]:
        """What the figures take for granted: the deck, readings of unclear rules, seconds a turn."""
        return list(self._document.notes)

    @property
    def settings(self) -> dict[str, Any]:
        return self._document.settings

    @property
    def timing(self) -> dict[str, float]:
        return self._document.timing

    @property
    def ok(self) -> bool:
        """False if `check` or `tune` found a target that is not met."""
        return self._document.ok

    def plot(self, kind: str | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """The result's figure. `kind` picks one panel, or a metric of a sweep; `ax` is where to draw a single one."""
        from simulator._plots.figures import plot

        return plot(self._document, kind, ax)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the whole result (.json, .parquet), its table (.csv, .xlsx, .md) or its plot (.png, .svg, .pdf)."""
        path = _files.writable(file, formats.endings(self._document.command))
        if path.suffix.lower() == ".toml":
            from simulator._results.winner import as_study

            _files.save(path, as_study(self._document, path.parent).encode())
        else:
            _files.save(path, formats.WRITERS[path.suffix.lower()](self._document))

    def games(self, numbers: Iterable[int] | None = None) -> "pd.DataFrame":
        """One row a game, by default for all of the run's: length, winners, and each seat's events and final state."""
        return self._again("games", numbers)

    def turns(self, numbers: Iterable[int] | int | None = None) -> "pd.DataFrame":
        """One row per game, turn and seat, with the state after that turn. By default for the first 1,000 games."""
        return self._again("turns", numbers)

    def _again(self, what: str, numbers: Any) -> "pd.DataFrame":
        from simulator._engine.session import Session
        from simulator._results import frames

        settings = self.settings
        if self._document.command not in ("run", "replay"):
            raise FairdiceError(
                f"{what}() is for the result of `run`. Call sim.run with the settings that interest you."
            )
        if numbers is None:
            count = settings["games"] if what == "games" else min(settings["games"], 1000)
            numbers = settings["number"] if "number" in settings else range(count)
        self._design = self._design or _design_of(settings)
        with Session(1, interpret=self._interpret, lanes=1) as session:
            return getattr(frames, what)(session, self._design, settings["seed"], frames.game_numbers(numbers))

    def __repr__(self) -> str:
        return views.as_text(self._document)

    def _repr_html_(self) -> str:
        return views.as_html(self._document)


def _design_of(settings: dict[str, Any]) -> Design:
    """A saved run's design. The user's files run only if they are still what the run was played with."""
    code = settings["code"]
    for file, hash_ in code.items():
        if not Path(file).is_file() or digest(Path(file).read_bytes()) != hash_:
            raise FairdiceError(f"'{file}' is gone or has changed since this result was made. Restore it, or run anew.")
    for reference in (settings["game"], *as_list(settings["strategy"])):
        if ".py" in reference.lower() and not any(
            reference == file or reference.startswith(f"{file}:") for file in code
        ):
            raise FairdiceError(f"This result names '{reference}' without its hash, so that file is not run.")
    try:
        return Plan.of(
            *(settings[name] for name in ("game", "players", "strategy", "rules", "mistakes", "max_turns"))
        ).design()
    except FairdiceError as error:
        raise FairdiceError(
            f"This result cannot be played again from its file: {error} "
            "A class from a notebook or a script is stored by its name alone."
        ) from None


def load(file: str | os.PathLike[str]) -> Result:
    """Opens a result saved as .json or .parquet. This never runs any code."""
    return Result(formats.read(Path(file).expanduser()))
