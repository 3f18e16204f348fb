"""Finds by experiment what kind each question is, so that a bot need not learn it.

The experiments are on the rules, in games of their own. They never touch a game that counts.
"""

import itertools
import random
from collections import Counter
from collections.abc import Iterator

import numpy as np

from simulator._machine.stepper_layout import Stop
from simulator._position.compiled import CompiledPosition
from simulator._position.contract import Question
from simulator._position.game import CompiledGame, Traits
from simulator._position.layout import Sides, Trait
from simulator._position.marks import marks_of
from simulator._position.open_answers import is_open
from simulator._position.subsets import FEWEST_CASES, SubsetExperiments

_TURNS, _QUESTIONS, _SHARE_TRIED = 200, 6000, 0.25
_SUBSET_GAMES, _SUBSET_CASES, _MOST_SUBSET_SITES = 300, 48, 16
_OPEN_CASES = 32
_RIVAL_GAMES, _RIVAL_CASES, _OPTIONS_TRIED, _QUESTIONS_FOLLOWED, _FEWEST_SIGNS = 200, 40, 8, 8, 4


def find_traits(game: CompiledGame) -> Traits:
    stepper, traits = game.stepper, Traits(marks=marks_of(game))
    is_foreseeable = not (game.has_dice or game.has_secrets)  # Every game would be the same one.
    for at, site in enumerate(stepper.sites):
        if site.kind is Stop.QUESTION and game.sides is not Sides.TOGETHER:
            traits.bits[at] = int(Trait.NEEDS_MIXING) if stepper.choices[site.choice].is_sealed or is_foreseeable else 0
        if site.kind is Stop.QUESTION and site.mask:
            traits.bits[at] = traits.bits.get(at, 0) | Trait.MAY_LOOK
    for at in sites_with_open_answers(game):
        traits.bits[at] |= Trait.IS_OPEN
    for at in sites_that_pick_a_rival(game):
        traits.bits[at] |= Trait.NEEDS_MIXING | Trait.PICKS_A_RIVAL
    for at, cases in _subset_cases(game).items():
        if len(cases) >= FEWEST_CASES and not stepper.sites[at].mask:
            bits, traits.unseen[at], traits.thrown[at] = SubsetExperiments(cases).findings()
            traits.bits[at] = traits.bits.get(at, 0) | bits
    return traits


def _questions(game: CompiledGame, games: int) -> Iterator[tuple[CompiledPosition, Question]]:
    """The caller writes each answer into the position."""
    position, asked = CompiledPosition(game), 0
    for number in range(games):
        position.start(0, number, _TURNS)
        while not position.has_stopped and (asked := asked + 1) < _QUESTIONS:
            yield position, position.question
            position.play_on()


def _subset_cases(game: CompiledGame) -> dict[int, list[CompiledPosition]]:
    """By site: positions at the question, with flags drawn at random."""
    found: dict[int, list[CompiledPosition]] = {}
    luck, most = random.Random(0), min(_SUBSET_CASES, (1 << 21) // game.usual_words)
    has_subsets = any(choice.is_subset for choice in game.stepper.choices)
    for position, question in _questions(game, _SUBSET_GAMES if has_subsets else 0):
        position.registers.answer = int(luck.random() * question.count)
        if question.is_subset:
            position.flags[:] = [luck.random() < 0.5 for _ in range(question.count)]
            cases = found.setdefault(position.registers.site, [])
            has_room = len(cases) < most and len(found) <= _MOST_SUBSET_SITES
            if question.count and has_room and luck.random() < _SHARE_TRIED:
                cases.append(position.copy())
    return found


def sites_with_open_answers(game: CompiledGame) -> list[int]:
    """Such as a bid or a raise. It matters only where players have secrets, of which the answer may tell."""
    if not game.has_private_secrets:
        return []
    found: dict[int, list[CompiledPosition]] = {}
    luck, most = random.Random(0), max(min(_OPEN_CASES, (1 << 22) // game.usual_words), FEWEST_CASES)
    for position, question in _questions(game, _RIVAL_GAMES):
        site = position.site
        if question.is_subset:
            position.flags[:] = [luck.random() < 0.5 for _ in range(question.count)]
        elif not site.is_asked_in_secret and len(found) <= _MOST_SUBSET_SITES:
            cases = found.setdefault(position.registers.site, [])
            if question.count > 1 and len(cases) < most and luck.random() < _SHARE_TRIED:
                cases.append(position.copy())
        position.registers.answer = int(luck.random() * question.count)
    return [site for site, cases in found.items() if len(cases) >= FEWEST_CASES and is_open(cases)]


def sites_that_pick_a_rival(game: CompiledGame) -> list[int]:
    """Such as whom to attack. That often matters little to the chooser and much to the others.

    A bot that always took what seems best by a hair would gang up on some role, and a bot from another seed on another.
    """
    if not (game.has_roles and game.sides in (Sides.RIVALS, Sides.OWN_SCORES) and game.players > 2):
        return []
    luck, cases, signs = random.Random(0), Counter[int](), Counter[int]()
    for position, question in _questions(game, _RIVAL_GAMES):
        site, count = position.registers.site, question.count
        if question.is_subset:
            position.flags[:] = [luck.random() < 0.5 for _ in range(count)]
        elif count > 1 and cases[site] < _RIVAL_CASES and luck.random() < _SHARE_TRIED:
            cases[site] += 1
            signs[site] += _singles_out(position, question.seat, luck.sample(range(count), min(count, _OPTIONS_TRIED)))
        position.registers.answer = int(luck.random() * count)
    return [site for site, count in signs.items() if count >= _FEWEST_SIGNS]


def _singles_out(position: CompiledPosition, seat: int, answers: list[int]) -> bool:
    """Whether two of the answers each do something to a rival that the other spares."""
    owners, no_rivals = position.game.state.owners, {-1, seat}
    for one, other in itertools.combinations([_changed(position, answer) for answer in answers], 2):
        first, second = (set(owners[words].tolist()) - no_rivals for words in (one & ~other, other & ~one))
        if first - second and second - first:
            return True
    return False


def _changed(position: CompiledPosition, answer: int) -> np.ndarray:
    """For each word of the state, whether the rest of the turn changes it."""
    trial, size = position.copy(), position.game.state.size
    trial.registers.answer, trial.registers.last_turn = answer, position.turns
    for _ in range(_QUESTIONS_FOLLOWED):
        trial.play_on()
        if trial.has_stopped:
            break
        trial.registers.answer, trial.flags[:] = 0, 1
    return trial.state[:size] != position.state[:size]
