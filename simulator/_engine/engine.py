"""The engine lasts as long as the process. It caches traced programs, also on disk, until their source changes."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from typing import cast

from simulator._compiler.program import NO_ADVICE, Advice, GameFacts, Misfit, Profile, Program, Recipe, widths_of
from simulator._engine.pilot import Pilot
from simulator._engine.stored_programs import Shelf
from simulator._model.fingerprint import Reach, reach_of

_MOST_KEPT = 64
_MOST_PILOTS = 16
_MOST_STORED = 8  # Programs of one game.
Known = dict[Hashable, list[Program]]


class Programs:
    """The programs traced from one version of a game and its strategies, for one number of players."""

    def __init__(self, reach: Reach | None = None, key: Hashable = None, is_shipped: bool = False) -> None:
        """With what the classes reach, it takes up where an earlier process left off."""
        # Facts refer to class objects, so they are valid only for the classes that they were learned from.
        self._facts: dict[tuple[type, ...], GameFacts] = {}
        self._traced: set[Hashable] = set()  # In this process.
        self._lock = threading.Lock()
        self.pilots: dict[Hashable, Pilot] = {}
        self._reach, self._key = reach if reach and reach.is_closed else None, key
        self._known: Known = (self._reach and Shelf[Known](self._reach, key).get()) or {}
        self.will_last = is_shipped or bool(self._known)  # It is not being edited, so later commands will play it too.
        # Seconds that all games played so far would have taken on the pilot's kernel.
        self.work_done: float = (self._reach and Shelf[float](self._reach, (key, "work")).get()) or 0
        self._work_stored = self.work_done

    def store_work_done(self) -> None:
        if self._reach and self.work_done > 1.2 * self._work_stored:
            self._work_stored = self.work_done
            Shelf[float](self._reach, (self._key, "work")).put(self.work_done)

    def _store(self) -> None:
        if self._reach:
            latest = {key: programs[-2:] for key, programs in list(self._known.items())[-_MOST_STORED:]}
            Shelf[Known](self._reach, self._key).put(latest)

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
        from simulator._compiler.tracing import trace

        with self._lock:
            if program := self.known(recipe, lanes, profile):
                return program
            classes = recipe.designs[0].game, *recipe.strategies
            self._facts = {classes: self._facts.get(classes) or GameFacts()}
            if lanes > 1 and not self._facts[classes].written:
                trace(recipe, 1, {}, self._facts[classes])
            key = recipe.key, lanes, widths_of(profile)
            general = recipe.for_any_tables() if key in self._traced else recipe
            program = trace(general, lanes, profile, self._facts[classes], advice)
            self._traced.add(key)
            self._known[key] = [*self._known.get(key, []), program]
            self._store()
            return program


class Engine:
    """The cache of programs. Any number of sessions may use it at once."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Programs] = OrderedDict()
        self._lock = threading.Lock()

    def programs(self, recipe: Recipe) -> Programs:
        designs, classes = recipe.designs, (recipe.designs[0].game, *recipe.strategies)
        is_shipped = designs[0].plan.catalogue.is_shipped(strategy for design in designs for strategy in design.line_up)
        reach, kind = None if is_shipped else reach_of(*classes), (designs[0].players, recipe.key)
        if not (reach or is_shipped):
            return Programs()
        key = cast(Hashable, (reach.fingerprint if reach else classes, kind))
        with self._lock:
            if key not in self._kept:
                self._kept[key] = Programs(reach or reach_of(*classes), kind, is_shipped)
            self._kept.move_to_end(key)
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
            return self._kept[key]


ENGINE = Engine()
