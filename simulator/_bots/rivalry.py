"""Finds by experiment the choices that single out one of several rivals, such as whom to attack.

Such a choice often matters little to the chooser and much to the others. A bot that always took what seems best by a
hair would gang up on some role, and a bot from another seed on another. So there it draws lots among close answers.
"""

import itertools
import random
from collections import Counter

import numpy as np

from simulator._bots.stage import Stage
from simulator._machine.learner import words as w

_GAMES, _TURNS, _STOPS = 200, 200, 6000
_CASES, _OPTIONS_TRIED, _STOPS_FOLLOWED = 40, 8, 8
_FEWEST_SIGNS = 4


def sites_that_pick_a_rival(stage: Stage) -> list[int]:
    course, cells, luck = stage.course, stage.cells, random.Random(0)
    if not (course.has_roles and course.sides is w.Sides.RIVALS and course.players > 2):
        return []
    cases, signs, stops = Counter[int](), Counter[int](), 0
    for number in range(_GAMES):
        at = stage.start(0, number, _TURNS)
        while at >= w.FIRST_SITE and (stops := stops + 1) < _STOPS:
            count = int(cells[w.OPTIONS])
            if course.stepper.questions[course.stepper.sites[at].choice].is_subset:
                cells[w.FLAGS : w.FLAGS + count] = [luck.random() < 0.5 for _ in range(count)]
            elif count > 1 and cases[at] < _CASES and luck.random() < 0.25:
                cases[at] += 1
                signs[at] += _singles_out(stage, at, luck.sample(range(count), min(count, _OPTIONS_TRIED)))
            cells[w.ANSWER] = int(luck.random() * count)
            at = stage.step(at, w.PLAY)
    return [at for at, count in signs.items() if count >= _FEWEST_SIGNS]


def _singles_out(stage: Stage, at: int, answers: list[int]) -> bool:
    """Whether two of the answers each do something to a rival that the other spares."""
    owners, no_rivals = stage.course.owners, {-1, int(stage.cells[w.ASKED])}
    for one, other in itertools.combinations([_changed(stage, at, answer) for answer in answers], 2):
        first, second = (set(owners[words].tolist()) - no_rivals for words in (one & ~other, other & ~one))
        if first - second and second - first:
            return True
    return False


def _changed(stage: Stage, at: int, answer: int) -> np.ndarray:
    """For each word of the position, whether the rest of the turn changes it. Leaves the stage as it was."""
    course, cells, before = stage.course, stage.cells, stage.cells.copy()
    position = slice(course.places["state"], course.places["state"] + course.position_words)
    cells[w.ANSWER], cells[w.LAST_TURN] = answer, cells[course.places["turns"]]
    for _ in range(_STOPS_FOLLOWED):
        if (at := stage.step(at, w.PLAY)) < w.FIRST_SITE:
            break
        cells[w.ANSWER], cells[w.FLAGS : w.FLAGS + w.MOST_ITEMS] = 0, 1
    changed = cells[position] != before[position]
    cells[:] = before
    return changed
