"""A game or a study under the page's edits. Nothing that a request names is used unless the page was offered it."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from simulator import _inputs
from simulator._analysis.settings import Settings
from simulator._analysis.study import Study, is_study
from simulator._commands.run.words import RunDocument
from simulator._commands.shared.call import Call
from simulator._errors import FairdiceError, unknown
from simulator._model.catalogue import Catalogue
from simulator._model.design import Plan, is_within_option
from simulator._model.learned import Learned
from simulator._model.parsing import as_list, spell
from simulator._present import words
from simulator._present.controls import strategies_of
from simulator._workbench.messages import Edits, Request

_SETTINGS = ("players", "strategy", "mistakes", "games")


def split_count(name: str) -> tuple[int | None, str]:
    """An edit for one number of players is named as in a study: players.2.goal."""
    match = re.fullmatch(r"players\.(\d{1,3})\.(.+)", name)
    return (int(match[1]), match[2]) if match else (None, name)


def _at_one_table(edits: Edits, players: object) -> Edits:
    parts = ((*split_count(name), value) for name, value in edits.items())
    return {name: value for count, name, value in parts if count in (None, players)}


@dataclass(frozen=True)
class LoadedGame:
    """The user's files, as they were last saved."""

    name: str
    plan: Plan
    study: Study | None
    files: list[str]  # All that was read for it.

    @property
    def game(self) -> str | Catalogue:
        """For a command. A game's file need not be run again."""
        return self.name if self.study else self.plan.catalogue

    @cached_property
    def strategies(self) -> list[object]:
        return [word.value for word in strategies_of(self.plan)]

    def edit_name(self, name: str, players: int) -> str:
        """Of an option. Where a study sets it for each number of players, so does the page."""
        is_by_count = self.study and len(self.study.players) > 1 and name in self.study.rules_by_players
        return f"players.{players}.{name}" if is_by_count and "." not in name else name

    def check_name(self, name: str) -> None:
        """Refuses all that could name a file."""
        rules = self.plan.game.rules
        settable = [key for key, option in rules._options.items() if not option._is_file]
        if name not in (*settable, "players", "mistakes") and not is_within_option(rules, name):
            raise FairdiceError(f"{unknown('option', name, settable)} If it has left your file, undo its change.")


@lru_cache(maxsize=1)
def source_of(game: str, edition: int) -> LoadedGame:
    with _inputs.guarded():
        call = Call(RunDocument, {"progress": False})
        plan = call.settings(game).plan
        files = [str(file.resolve()) for file in _inputs.current().roles]
    return LoadedGame(game, plan, call.study if is_study(game) else None, files)


class Draft:
    def __init__(self, request: Request, edits: Edits | None = None) -> None:
        self.source = source = source_of(request.game, request.edition)
        edits = request.edits if edits is None else edits
        self.edits = _at_one_table(edits, edits.get("players") or source.plan.players)
        rules = {name: value for name, value in self.edits.items() if name not in _SETTINGS}
        for name in rules:
            source.check_name(name)
        seats = self.edits.get("strategy") or []
        for strategy in seats if isinstance(seats, list) else [seats]:
            if strategy not in source.strategies:
                raise unknown("strategy", strategy, source.strategies)
        given = {name: self.edits[name] for name in _SETTINGS if self.edits.get(name) not in (None, [], "")}
        self.keywords: dict[str, Any] = given | ({"rules": rules} if rules else {})

    def unpractised(self) -> "Draft":
        """Its learned bots play as they learned the printed rules, so that no answer waits for a lesson."""
        plan = self.settings.plan
        seats = [
            each._with("adapts", False) if isinstance(each, Learned) and not each._file else each
            for each in plan.strategies
        ]
        if seats == list(plan.strategies):
            return self
        draft = copy.copy(self)
        del draft.settings
        draft.keywords = self.keywords | {"strategy": [plan.catalogue.reference_to(each) for each in seats]}
        return draft

    def live(self) -> "Draft":
        """For what follows each edit."""
        return self.unpractised() if "rules" in self.keywords else self

    def call(self, lanes: int = 0, **keywords: object) -> Call:
        return Call(RunDocument, {**self.keywords, "progress": False, **keywords}, lanes)

    @cached_property
    def settings(self) -> Settings:
        return self.call().settings(self.source.game)

    def command(self, name: str, *more: str, **flags: object) -> str:
        """The command line that gives the same figures, in the folder where the workbench was started."""
        parts = ["fairdice", name, self.source.name, *more]
        for flag, value in {**self.keywords, **flags}.items():
            flag = "--set" if flag == "rules" else f"--{flag}"
            if isinstance(value, Mapping):
                parts += [part for key in value for part in (flag, f"{key}={_typed(value[key])}")]
            elif value is not None:
                parts += [flag, _typed(value)]
        return words.command(*parts)


def _typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_typed, as_list(value)))
    return repr(value) if isinstance(value, float) else spell(value)
