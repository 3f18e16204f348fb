"""Plays a result's games again, for `games()`, `turns()` and `--games-out`."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from simulator import _files
from simulator._analysis import width
from simulator._errors import FairdiceError
from simulator._model.design import Design, Plan
from simulator._model.loading import digest
from simulator._model.parsing import as_list
from simulator._present import parquet
from simulator._present.documents import About

if TYPE_CHECKING:
    import pandas as pd

    from simulator._engine.session import Session

_GAMES_FOR_TURNS = 1000


class Again:
    """Without a design, as for a loaded result, it makes one from the settings when first asked."""

    def __init__(self, about: About, design: Design | None = None, interpret: bool = False) -> None:
        self._about, self._settings, self._design, self._interpret = about, about.settings, design, interpret

    def games(self, numbers: Iterable[int] | None) -> "pd.DataFrame":
        from simulator._analysis import frames

        chosen = self._first(self._settings["games"]) if numbers is None else frames.game_numbers(numbers)
        with self._session() as session:
            return frames.games(session, self._played_design(), self._settings["seed"], chosen)

    def turns(self, numbers: Iterable[int] | int | None) -> "pd.DataFrame":
        from simulator._analysis import frames

        chosen = self._first(_GAMES_FOR_TURNS) if numbers is None else frames.game_numbers(numbers)
        with self._session() as session:
            return frames.turns(session, self._played_design(), self._settings["seed"], chosen)

    def write_games(self, path: Path) -> _files.Saved:
        from simulator._analysis import frames

        design, games = self._played_design(), self._settings["games"]
        width.check_file_of_games(design.layout, games)
        about = json.dumps({"settings": self._settings, "notes": self._about.notes})
        with self._session() as session:
            blocks = frames.game_blocks(session, design, self._settings["seed"], range(games))
            return _files.save_with(path, partial(parquet.write_games, blocks, about))

    def _first(self, most: int) -> Sequence[int]:
        """Of a run's games. A replay has just its own."""
        return [self._settings["number"]] if "number" in self._settings else range(min(self._settings["games"], most))

    def _session(self) -> "Session":
        from simulator._engine.session import Session

        return Session(1, interpret=self._interpret, lanes=1)

    def _played_design(self) -> Design:
        self._design = self._design or self._saved_design()
        return self._design

    def _saved_design(self) -> Design:
        """The user's files run only if they are still what the run was played with."""
        settings, code = self._settings, self._settings["code"]
        for file, hash_ in code.items():
            if not Path(file).is_file() or digest(Path(file).read_bytes()) != hash_:
                raise FairdiceError(
                    f"'{file}' is gone or has changed since this result was made. Restore it, or run anew."
                )
        for reference in (settings["game"], *as_list(settings["strategy"])):
            is_hashed = any(reference == file or reference.startswith(f"{file}:") for file in code)
            if ".py" in reference.lower() and not is_hashed:
                raise FairdiceError(f"This result names '{reference}' without its hash, so that file is not run.")
        keywords = {name: settings[name] for name in ("game", "players", "strategy", "rules", "mistakes", "max_turns")}
        try:
            return Plan.of(**keywords).design()
        except FairdiceError as error:
            raise FairdiceError(
                f"This result cannot be played again from its file: {error} "
                "A class from a notebook or a script is stored by its name alone."
            ) from None
