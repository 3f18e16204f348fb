"""Plays a result's games again, for `games()`, `turns()` and `--games-out`."""

import json
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulator import _files
from simulator._commands.shared import width
from simulator._commands.shared.source_files import Move, find_move
from simulator._errors import FairdiceError
from simulator._metrics.figures import Labels
from simulator._model.design import Design, Plan
from simulator._model.parsing import as_list
from simulator._present import parquet
from simulator._present.document import Document

if TYPE_CHECKING:
    import pandas as pd

    from simulator._engine.session import Session

_GAMES_FOR_TURNS = 1000


class Again:
    """Without designs, as for a loaded result, it makes them from the settings when first asked."""

    def __init__(
        self,
        document: Document,
        designs: Sequence[tuple[Labels, Design]] = (),
        interpret: bool = False,
        progress: bool = True,
        file: Path | None = None,
    ) -> None:
        self._about, self._settings = document.about, document.about.settings
        self._document, self._designs, self._interpret, self._progress = document, designs, interpret, progress
        self._file, self._is_checked = file, bool(designs)
        self.warnings: list[str] = []

    def games(self, numbers: Iterable[int] | None) -> "pd.DataFrame":
        from simulator._commands.shared import frames

        return self._table(frames.games, self._first(self._settings["games"]) if numbers is None else numbers)

    def turns(self, numbers: Iterable[int] | int | None) -> "pd.DataFrame":
        from simulator._commands.shared import frames

        return self._table(frames.turns, self._first(_GAMES_FOR_TURNS) if numbers is None else numbers)

    def _table(
        self, rows_of: "Callable[[Session, Design, int, Sequence[int]], pd.DataFrame]", numbers: object
    ) -> "pd.DataFrame":
        from simulator._commands.shared import frames

        chosen, seed = frames.game_numbers(numbers), self._settings["seed"]
        with self._session() as session:
            if not self._is_checked:
                self._seat_and_check(session)
            for warning in self.warnings:
                warnings.warn(warning, stacklevel=4)
            tables = [(labels, rows_of(session, design, seed, chosen)) for labels, design in self._played()]
        return frames.stacked(tables) if len(tables) > 1 else tables[0][1]

    def _seat_and_check(self, session: "Session") -> None:
        from simulator._bots.provider import BotProvider
        from simulator._commands.shared.bots import carried
        from simulator._commands.shared.same_games import check_same_games
        from simulator._present.sentences.bots import retraining_told

        provider, designs = BotProvider(session, carried(self._document)), [design for _, design in self._played()]
        session.seat(designs)
        self.warnings += dict.fromkeys(map(retraining_told, provider.retrainings))
        check_same_games(session, self._document, designs, has_other_bots=bool(self.warnings))
        self._is_checked = True

    def write_games(self, path: Path) -> _files.Saved:
        from simulator._commands.shared import frames

        design, games = self._played()[0][1], self._settings["games"]
        width.check_file_of_games(design.layout, games)
        about = json.dumps({"settings": self._settings, "notes": self._about.notes})
        with self._session() as session:
            blocks = frames.game_blocks(session, design, self._settings["seed"], range(games))
            return _files.save_with(path, partial(parquet.write_games, blocks, about))

    def _first(self, most: int) -> Sequence[int]:
        """The numbers of a run's first games, or that of a replay's one game."""
        return [self._settings["number"]] if "number" in self._settings else range(min(self._settings["games"], most))

    def _session(self) -> "Session":
        from simulator._engine.session import Session

        return Session(1, interpret=self._interpret, lanes=1, progress=self._progress)

    def _played(self) -> Sequence[tuple[Labels, Design]]:
        if not self._designs:
            move = find_move(self._settings["code"], self._settings.get("syntax", {}), self._file)
            self._document = replace(self._document, about=replace(self._about, settings=_moved(self._settings, move)))
            self._designs = self._document.designs(self._saved_design())
        return self._designs

    def _saved_design(self) -> Design:
        """The user's files run only if they are still what the run was played with."""
        settings = self._document.about.settings
        code = settings["code"]
        changed_to = as_list(settings.get("change", {}).get("strategy"))
        older = [part for name in ("game", "strategy") for part in as_list(settings.get("against", {}).get(name))]
        for reference in (settings["game"], *as_list(settings["strategy"]), *changed_to, *older):
            is_hashed = any(reference == file or reference.startswith(f"{file}:") for file in code)
            if ".py" in reference.lower() and not is_hashed:
                raise FairdiceError(f"This result names '{reference}' without its hash, so that file is not run.")
        keywords = {name: settings[name] for name in ("game", "players", "strategy", "rules", "mistakes", "max_turns")}
        keywords["roles"] = settings.get("roles")
        try:
            return Plan.of(**keywords).design()
        except FairdiceError as error:
            raise FairdiceError(
                f"This result cannot be played again from its file: {error} "
                "A class from a notebook or a script is stored by its name alone."
            ) from None


def _moved(settings: dict[str, Any], move: Move) -> dict[str, Any]:
    def references(given: dict[str, Any]) -> dict[str, Any]:
        named = {key: given[key] for key in ("game", "strategy") if key in given}
        return given | {
            key: move(text) if isinstance(text, str) else [move(one) for one in text] for key, text in named.items()
        }

    hashes = {key: {move(file): old for file, old in settings.get(key, {}).items()} for key in ("code", "data")}
    return (
        references(settings)
        | hashes
        | {key: references(settings[key]) for key in ("change", "against") if key in settings}
    )
