"""The chances through one game, and its turning points."""

from typing import NamedTuple

import numpy as np

from simulator._analysis.bot_pool import pool_of
from simulator._analysis.feel.tension import FEWEST_GAMES, Tension
from simulator._bots.self_play import seed_of
from simulator._bots.win_chances.estimator import ChanceEstimator
from simulator._engine.session import Session
from simulator._model.design import Design

_EFFORT, _SEED = 0.25, seed_of(2**35)
_GAMES_TO_CHECK, _WORK_TO_CHECK, _CHANCES_TO_CHECK = 1000, 5e8, 200_000
_LEAST_SWING, _OVER_THE_USUAL, _MOST_POINTS = 0.1, 1.5, 3


class Course(NamedTuple):
    chances: list[list[float]]  # After the set-up and after each turn, by seat.
    turning_points: list[int]  # Turns, from 1.


def course_of(session: Session, design: Design, seed: int, number: int) -> Course | None:
    """None if the game is unfinished, winning is not in question, or the estimates do not come true."""
    estimator = ChanceEstimator(session, design, pool_of(session).compiled(design), _EFFORT)
    if not (estimator.has_chances and len(game := estimator.transcriber.play(seed, number, 1))):
        return None
    affordable = min(_WORK_TO_CHECK / estimator.transcriber.work_a_game, _CHANCES_TO_CHECK / estimator.rows_a_game)
    others = estimator.transcriber.play(_SEED, 0, int(max(min(affordable, _GAMES_TO_CHECK), 1.5 * FEWEST_GAMES)))
    tension = Tension(design)
    if len(others):
        tension.add(others, estimator.estimates(others))
    if not tension.is_calibrated:
        return None
    chances = estimator.estimates(game).chances.round(3)
    return Course(chances.tolist(), turning_points(chances))


def turning_points(chances: np.ndarray) -> list[int]:
    """The largest swings, if they are large. Beside the very largest they must be well above the game's usual ones."""
    swings = np.abs(np.diff(chances, axis=0)).max(axis=1, initial=0)
    least = max(_LEAST_SWING, min(_OVER_THE_USUAL * swings.mean(), swings.max())) if len(swings) else 0
    largest = np.argsort(-swings, kind="stable")[:_MOST_POINTS].tolist()
    return sorted(turn + 1 for turn in largest if swings[turn] >= least)
