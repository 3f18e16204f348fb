"""Finds by experiment what matters in a choice of items, such as dice to keep, so that the bot need not learn it.

The experiments are on the rules, in games of their own. They never touch a game that counts.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from simulator._bots.course import Course
from simulator._bots.rivalry import sites_that_pick_a_rival
from simulator._bots.senses import THROWN
from simulator._bots.stage import Stage
from simulator._machine.learner import words as w

_GAMES, _TURNS, _STOPS, _CASES, _FEWEST_CASES = 300, 200, 6000, 48, 8
_MOST_WORDS_TRIED, _STOPS_COMPARED = 300, 4


@dataclass(frozen=True)
class Habits:
    by_site: dict[int, int] = field(default_factory=dict)  # Bits of Habit.
    unseen: dict[int, list[str]] = field(default_factory=dict)  # By site: the senses that do not matter there,
    thrown: dict[int, list[str]] = field(default_factory=dict)  # and those that a made-up throw tells something of.


@dataclass(frozen=True)
class _Case:
    cells: np.ndarray  # At the question, with flags drawn at random.

    @property
    def count(self) -> int:
        return int(self.cells[w.OPTIONS])

    @property
    def items(self) -> np.ndarray:
        return self.cells[w.ITEMS : w.ITEMS + self.count]

    @property
    def flags(self) -> np.ndarray:
        return self.cells[w.FLAGS : w.FLAGS + self.count]


def find_habits(course: Course) -> Habits:
    stepper, stage, habits = course.stepper, Stage(course), Habits()
    for at, site in enumerate(stepper.sites):
        if site.kind is w.Stop.QUESTION and course.sides is not w.Sides.TOGETHER:
            habits.by_site[at] = int(w.Habit.MIXES) if stepper.questions[site.choice].is_sealed else 0
    for at in sites_that_pick_a_rival(stage):
        habits.by_site[at] |= w.Habit.MIXES | w.Habit.PICKS_A_RIVAL
    for at, cases in _cases(stage).items():
        if len(cases) >= _FEWEST_CASES and not stepper.sites[at].veil:
            bits, habits.unseen[at], habits.thrown[at] = _Experiments(stage, at, cases).findings()
            habits.by_site[at] = habits.by_site.get(at, 0) | bits
    return habits


def _cases(stage: Stage) -> dict[int, list[_Case]]:
    stepper, cells, luck, stops = stage.course.stepper, stage.cells, random.Random(0), 0
    found: dict[int, list[_Case]] = {}
    most = min(_CASES, (1 << 21) // len(cells))
    for number in range(_GAMES if any(question.is_subset for question in stepper.questions) else 0):
        at = stage.start(0, number, _TURNS)
        while at >= w.FIRST_SITE and (stops := stops + 1) < _STOPS:
            count = int(cells[w.OPTIONS])
            cells[w.ANSWER] = int(luck.random() * count)
            if stepper.questions[stepper.sites[at].choice].is_subset:
                cells[w.FLAGS : w.FLAGS + count] = [luck.random() < 0.5 for _ in range(count)]
                cases = found.setdefault(at, [])
                if count and len(cases) < most and len(found) <= 16 and luck.random() < 0.25:
                    cases.append(_Case(cells.copy()))
            at = stage.step(at, w.PLAY)
    return found


class _Experiments:
    def __init__(self, stage: Stage, at: int, cases: Sequence[_Case]) -> None:
        self._stage, self._course, self._at, self._cases = stage, stage.course, at, cases
        self._site = self._course.stepper.sites[at]
        self._state = np.arange(self._course.position_words) + self._course.places["state"]

    def findings(self) -> tuple[int, list[str], list[str]]:
        ignores_order = self._ignores_order()
        bits = int(w.Habit.IGNORES_ORDER) if ignores_order else 0
        if 2 * sum(map(self._meets_dice_at_once, self._cases)) <= len(self._cases):
            return bits, [], []
        area, homes, idle = self._course.areas[self._site.choice], self._homes(), set(self._overwritten())
        if ignores_order:
            idle |= {place for own in homes for place in own} | set(range(area + w.FIRST_FLAGS, area + w.SUBSET_WORDS))
            for flag, first in ((1, w.CHOSEN), (0, w.LEFT)):
                if all(homes) and self._are_lost(homes, flag):
                    idle |= set(range(area + first, area + first + w.KINDS_OF_ITEM))
        frame = range(self._course.stepper.frame, self._course.stepper.frame + len(self._course.stepper.slots))
        idle |= {place + len(frame) for place in idle if place in frame}
        unseen = [
            sense.name
            for sense in self._course.senses
            if idle.issuperset([row.first for row in sense.tally.rows] if sense.tally else sense.places)
        ]
        thrown = self._worked_out({place for own in homes for place in own})
        return bits | w.Habit.REROLLS | (w.Habit.THROWS if thrown else 0), unseen, thrown

    def _look(self, case: _Case, flags: np.ndarray, throws: int) -> int:
        cells = self._stage.cells
        cells[:] = case.cells
        cells[w.FLAGS : w.FLAGS + case.count], cells[w.VIEWER], cells[w.BARRED] = flags, cells[w.ASKED], 0
        if throws:
            cells[[w.LOADED, w.THROWS, w.LAST_TURN]] = w.LAST_FACES, throws, cells[self._course.places["turns"]]
        return self._stage.step(self._at, w.LOOK)

    def _worked_out(self, homes: set[int]) -> list[str]:
        """What the rules work out from the items after a throw, beside the items and the flags themselves."""
        senses = [sense for sense in self._course.senses if sense.name.startswith(THROWN)]
        shift, found = self._course.places["thrown"] - self._course.places["state"], set[str]()
        for case in self._cases:
            places = [sense.places[case.cells[w.ASKED]] - shift for sense in senses]
            both = []
            for flags in (case.flags, 1 - case.flags):
                self._look(case, flags, w.MOST_THROWS)
                both.append(self._stage.cells[places])
            differing = (at for at in np.flatnonzero(both[0] != both[1]) if places[at] not in homes)
            found.update(senses[at].name for at in differing)
        return sorted(name for name in found if not self._is_flag(self._course.by_name[name].places[0] - shift))

    def _is_flag(self, place: int) -> bool:
        notes = []
        for case in self._cases:
            self._look(case, case.flags, w.MOST_THROWS)
            notes.append(self._stage.cells[place])
        flags = np.array([case.cells[w.FLAGS : w.FLAGS + w.FLAGS_SEEN] for case in self._cases])
        return bool(np.equal(flags.T, notes).all(axis=1).any())

    def _live_places(self, cells: np.ndarray, at: int) -> np.ndarray:
        stepper = self._course.stepper
        site = stepper.sites[at]
        places: list[ArrayLike] = [
            np.delete(self._state, sorted(site.stale)),
            [stepper.frame + stepper.slots[own] for own in site.numbers],
        ]
        for array in (stepper.arrays[name] for name in site.lists):
            places.append(array.word + np.arange(cells[stepper.frame + array.length_slot]))
        return np.concatenate(places).astype(int)

    def _play(self, case: _Case, changes: dict[int, int], stops: int = 1) -> list[list[int]]:
        """What is alive at the next stops."""
        cells, at, found = self._stage.cells, self._at, list[list[int]]()
        cells[:] = case.cells
        cells[list(changes)] = list(changes.values())
        turns = self._course.places["turns"]
        while len(found) < stops and at >= w.FIRST_SITE and cells[turns] == case.cells[turns]:
            at = self._stage.step(at, w.PLAY)
            found.append([at, *cells[self._live_places(cells, at)].tolist()])
            cells[w.ANSWER], cells[w.FLAGS : w.FLAGS + w.MOST_ITEMS] = 0, 1
        return found

    def _ignores_order(self) -> bool:
        """With dice that all fall alike, choosing one of two equal items must be as choosing the other."""
        agreed = 0
        for case in self._cases:
            chosen, left = np.flatnonzero(case.flags), np.flatnonzero(case.flags == 0)
            for first, second in np.argwhere(case.items[chosen, None] == case.items[left])[:1]:
                swap = {w.FLAGS + chosen[first]: 0, w.FLAGS + left[second]: 1}
                one, other = (self._play(case, {w.LOADED: w.FIRST_FACES, **own}, _STOPS_COMPARED) for own in ({}, swap))
                if one[-1][0] == w.FAULT or list(map(sorted, one)) != list(map(sorted, other)):
                    return False
                agreed += 1
        return agreed >= _FEWEST_CASES // 2

    def _meets_dice_at_once(self, case: _Case) -> bool:
        """Before the rules have done more with the answer than to note it."""
        cells, states = self._stage.cells, []
        for flags in (case.flags, 1 - case.flags):
            reached = self._course.stepper.sites[self._look(case, flags, throws=0)]
            if reached.kind is not w.Stop.DRAW or self._site.choice in reached.carries:
                return reached.kind is w.Stop.DRAW
            states.append(cells[self._state])
        return np.array_equal(states[0][states[0] != states[1]], case.flags)

    def _homes(self) -> list[set[int]]:
        """For each item, the places that hold it."""
        homes: list[set[int]] = []
        for index in range(max(case.count for case in self._cases)):
            cases = [case for case in self._cases if index < case.count]
            holders = []
            for case in cases:
                places = self._live_places(case.cells, self._at)
                holders.append(set(places[case.cells[places] == case.items[index]].tolist()))
            is_varied = len({case.items[index] for case in cases}) > 1
            homes.append(set.intersection(*holders) if is_varied else set())
        return homes

    def _are_lost(self, homes: Sequence[set[int]], flag: int) -> bool:
        """Whether it makes no difference what the items with this flag were."""
        for case, other in zip(self._cases, self._cases[1:], strict=False):
            indices = (at for at in range(min(case.count, other.count)) if case.flags[at] == flag)
            if self._play(case, {}) != self._play(case, {own: other.items[at] for at in indices for own in homes[at]}):
                return False
        return True

    def _overwritten(self) -> Iterator[int]:
        """Words of the state that make no difference. Each is tried with values that it had in other cases."""
        table = np.array([case.cells[self._state] for case in self._cases])
        outcomes = [self._play(case, {}) for case in self._cases]
        for word in np.flatnonzero(np.ptp(table, axis=0))[:_MOST_WORDS_TRIED]:
            place, values = int(self._state[word]), np.unique(table[:, word])
            others = values[(np.searchsorted(values, table[:, word]) + 1) % len(values)]
            trials = zip(self._cases, others, outcomes, strict=True)
            if all(self._play(case, {place: value}) == outcome for case, value, outcome in trials):
                yield place
