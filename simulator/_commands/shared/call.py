"""One call of a public function: its keywords sorted into settings, the place of play and the files to write."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from simulator import _files, _inputs
from simulator._analysis.judge import Judge, strongest, usual_effort
from simulator._analysis.settings import KEYWORDS, FeelRequest, Settings
from simulator._analysis.study import Study, is_study
from simulator._commands.shared.again import Again
from simulator._commands.shared.delivery import Delivery
from simulator._commands.shared.source_files import syntax_hashes
from simulator._engine.session import Session
from simulator._errors import FairdiceError, unknown
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Labels
from simulator._model.catalogue import split_strategies
from simulator._model.design import Design, Plan
from simulator._model.learned import MOST_EFFORT
from simulator._model.parsing import as_list, real_number
from simulator._present import formats
from simulator._present.document import Document
from simulator._present.result import Result
from simulator._present.sentences.about import POINTER

if TYPE_CHECKING:
    from simulator._analysis.bot_pool import BotPool

_KEYWORDS = (*KEYWORDS, "threads", "scheduler", "interpret", "progress", "out", "code", "data", "syntax", "version")
File = str | os.PathLike[str]


def files_in(out: File | Sequence[File] | None) -> list[File]:
    return [out] if isinstance(out, str | os.PathLike) else [] if out is None else list(out)


class Default(int):
    """A default that can be told from the same number given, since a study's own value comes between the two."""


NO_MISTAKES, FIRST_SEED, MAX_TURNS = Default(0), Default(0), Default(10_000)


def _bot_pool(session: Session) -> "BotPool":
    """The bots' code is loaded only for commands that need it, which saves the others a twentieth of their time."""
    from simulator._analysis.bot_pool import pool_of

    return pool_of(session)


class Call:
    def __init__(self, kind: type[Document], keywords: Mapping[str, Any], lanes: int = 0) -> None:
        for name in keywords.keys() - set(_KEYWORDS):
            raise unknown(f"keyword of {kind.command}", name, _KEYWORDS)
        given = {name: value for name, value in keywords.items() if value is not None}
        self.given = {name: value for name, value in given.items() if name in KEYWORDS}
        if "version" in given and "precision" in given:  # In a result's settings, `games` is how many that took.
            self.given.pop("games", None)
        self.out = [_files.writable(file, formats.endings(kind)) for file in files_in(given.get("out"))]
        self.progress = bool(given.get("progress", True))
        self.session = Session(
            given.get("threads"), given.get("scheduler"), bool(given.get("interpret")), lanes, progress=self.progress
        )
        self.session.new_seater = partial(_bot_pool, self.session)
        self.delivery = Delivery()
        self._plan: Plan | None = None
        self.study: Study | None = None
        self._warnings = [
            f"'{file}' has changed since these settings were made, so the figures may differ."
            for hashes in ("code", "data")
            for file in _inputs.changed_files(given.get(hashes, {}))
        ]

    @property
    def bot_pool(self) -> "BotPool":
        return _bot_pool(self.session)

    def settings(self, game: object) -> Settings:
        """A study gives its rules at one table: its main player count and lowest level of mistakes, unless given."""
        found = self._study_settings(game) if is_study(game) else Settings.of(game, self.given)
        self._plan = found.plan
        return found

    def _study_settings(self, game: object) -> Settings:
        one_table = {name: value for name, value in self.given.items() if name != "mistakes"}
        line_up = self.given.get("strategy")
        seats = len(split_strategies(line_up) if isinstance(line_up, str) else as_list(line_up))
        if seats > 1:
            one_table.setdefault("players", seats)
        self.study = study = Study(game, one_table)
        if len(study.players) > 1 and "players" in self.given:
            raise FairdiceError("This command plays one number of players. To try several, use sweep --vary players=.")
        plan = study.plan(study.main_players, study.mistakes[0])
        if "mistakes" in self.given:
            plan = plan.changed({"mistakes": self.given["mistakes"]})
        return replace(study.settings, plan=plan)

    def judged(self, settings: Settings, main: Plan, effort: object) -> tuple[Settings, Judge | None]:
        """With the strongest player at the main table, unless a strategy is named."""
        if not settings.has_default_strategy:
            if effort is not None:
                raise FairdiceError(
                    "effort is for the bot that judges where no strategy is named. Write --strategy learned:effort=N."
                )
            return settings, None
        judge = strongest(self.session, settings, main, self.effort(effort))
        return settings.played_by(judge.strategy), judge

    def effort(self, given: object) -> float | None:
        """Or the study's, or None for the usual one."""
        usual = self.study.effort if self.study else None
        return usual if given is None else real_number("effort", given, 0, MOST_EFFORT)

    def feeling(self, settings: Settings, effort: object, varied: Iterable[str] = ()) -> tuple[Settings, Judge | None]:
        """Asks for the metrics of `feel`. The strongest player plays, unless a strategy is named or `varied`."""
        if self.session.interpret:
            raise FairdiceError("The chances need the compiled game. Leave out --interpret.")
        checked, judge = self.effort(effort), None
        request = FeelRequest(FEEL_METRICS, usual_effort(settings) if checked is None else checked)
        self.bot_pool.start_from(settings.plan)
        if settings.has_default_strategy and not any(
            name == "strategy" or settings.plan.is_parameter(name) for name in varied
        ):
            settings, judge = self.judged(settings, settings.plan, effort)
        return replace(settings, feel=request), judge

    def feeling_if(self, is_wanted: object, settings: Settings, effort: object, varied: object = ()) -> Settings:
        if effort is not None and not is_wanted:
            raise FairdiceError(
                "effort is for the bot that judges how it feels. Add --feel, or --strategy learned:effort=N."
            )
        return (
            self.feeling(settings, effort, varied if isinstance(varied, Mapping) else ())[0] if is_wanted else settings
        )

    def again(self, document: Document, designs: Sequence[tuple[Labels, Design]]) -> Again:
        return Again(document, designs, self.session.interpret, self.progress)

    def save(self, document: Document) -> Document:
        """Returns the document as it was saved: with its timing."""
        session = self.session
        timing = {
            "compile_seconds": session.compile_seconds,
            "play_seconds": session.play_seconds,
            "games_played": session.games_played,
        }
        settings = document.about.settings
        syntax = syntax_hashes(settings.get("code", {})) if document.has_games else {}
        hashes = {name: found for name, found in (("data", _inputs.current().data), ("syntax", syntax)) if found}
        document = replace(document, about=replace(document.about, settings=settings | hashes))
        document = replace(document, timing=timing).warning_of(*self._warnings)
        if session.seater and not document.tells_of_bots:
            from simulator._commands.shared.bots import with_bots

            document = with_bots(document, self.bot_pool)
        if self._falls_back_on_random() and document.suggests_learning:
            document = replace(document, lines=[*document.lines, POINTER])
        self.delivery.save(document, self.out)
        return document

    def _falls_back_on_random(self) -> bool:
        plan = self._plan
        if (
            not (plan and plan.game._choices)
            or "strategy" in self.given
            or (self.session.seater and self.bot_pool.seated)
        ):
            return False
        return list(plan.catalogue.strategies) == ["random"] == [repr(strategy) for strategy in plan.strategies]

    def finish(self, document: Document, designs: Sequence[tuple[Labels, Design]] = ()) -> Result:
        """With the designs that were played, the result can play its games again."""
        return self.delivery.result(self.save(document), self.again(document, designs) if designs else None)
