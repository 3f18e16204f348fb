"""The engine lasts as long as the process. It caches traced programs until their source code changes."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from simulator._compiler.program import NO_ADVICE, Advice, GameFacts, Misfit, Profile, Program, Recipe, trace, widths_of
from simulator._engine.pilot import Pilot
from simulator._model.design import Design
from simulator._model.fingerprint import fingerprint

_MOST_KEPT = 64
_MOST_PILOTS = 16


@dataclass
class Programs:
    """The programs traced from one version of a game and its strategies, for one number of players."""

    # Facts refer to class objects, so they are valid only for the classes that they were learned from.
    _facts: dict[tuple[type, ...], GameFacts] = field(default_factory=dict)
    _known: dict[Hashable, list[Program]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    pilots: dict[Hashable, Pilot] = field(default_factory=dict)
    work_done: float = 0  # Seconds that all games played so far would have taken on the pilot's kernel.

    def keep_pilot(self, key: Hashable, pilot: Pilot) -> None:
        self.pilots = dict([*self.pilots.items(), (key, pilot)][-_MOST_PILOTS:])

    def known(self, recipe: Recipe, lanes: int, profile: Profile) -> Program | None:
        for program in self._known.get((recipe.key, lanes, widths_of(profile)), ()):
            with suppress(Misfit):
                for design in recipe.designs:
                    program.data(design, recipe.strategies)
                return program
        return None

    def fitting(self, recipe: Recipe, lanes: int, profile: Profile, advice: Advice = NO_ADVICE) -> Program:
        """A cached program that fits the recipe, whatever advice it was traced with, or else a new one."""
        if program := self.known(recipe, lanes, profile):
            return program
        with self._lock:
            if program := self.known(recipe, lanes, profile):
                return program
            classes = recipe.designs[0].game, *recipe.strategies
            self._facts = {classes: self._facts.get(classes) or GameFacts()}
            if lanes > 1 and not self._facts[classes].written:
                trace(recipe, 1, {}, self._facts[classes])
            misfits = self._known.setdefault((recipe.key, lanes, widths_of(profile)), [])
            general = recipe.for_any_tables() if misfits else recipe
            program = trace(general, lanes, profile, self._facts[classes], advice)
            misfits.append(program)
            return program


class Engine:
    """The cache of programs. Any number of sessions may use it at once."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Programs] = OrderedDict()
        self._lock = threading.Lock()

    def programs(self, recipe: Recipe) -> Programs:
        version = _version_of(recipe.designs, recipe.strategies)
        if version is None:
            return Programs()
        key = version, recipe.designs[0].players, recipe.key
        with self._lock:
            self._kept.setdefault(key, Programs())
            self._kept.move_to_end(key)
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
            return self._kept[key]


def _version_of(designs: Sequence[Design], strategies: Sequence[type]) -> Hashable | None:
    game = designs[0].game
    if designs[0].plan.catalogue.is_shipped(strategy for design in designs for strategy in design.line_up):
        return game, *strategies
    return fingerprint(game, *strategies)


ENGINE = Engine()
