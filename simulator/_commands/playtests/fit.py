"""Holds a log against one kind of player: where would it stand among many logs like it, drawn from simulated games?"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from simulator._commands.playtests.log import LoggedGame
from simulator._commands.playtests.observations import AMOUNTS, Seen, Simulated
from simulator._model import chance

FALSE_ALARMS = 0.04  # A little under 1 in 20, since the simulated games have noise of their own.
_LOGS, _FEWEST_FOR_A_SPREAD = 4000, 5


class Sign(NamedTuple):
    """One way in which a log can differ."""

    seen: Seen
    is_spread: bool  # Or else it is about the mean.


class Expected(NamedTuple):
    """Of the mean in a log like this one."""

    mean: float
    deviation: float
    low: float  # 19 such logs in 20 lie within these.
    high: float
    games: int  # That were simulated.

    @classmethod
    def of(cls, means: np.ndarray, games: int) -> "Expected":
        low, high = np.quantile(means, [0.025, 0.975]).tolist()
        return cls(float(means.mean()), float(means.std()), low, high, games)


@dataclass(frozen=True)
class Fit:
    expected: dict[Seen, Expected]
    misses: dict[Sign, int]  # 1 where the log is surely above, and -1 below.
    likelihood: float  # Its logarithm, for comparing kinds.
    critical: float  # In deviations: how far a mean must be off to count.


def _normal_scores(values: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """By their rank in the pool, so that a lopsided spread misleads nobody."""
    ordered = np.sort(pool)
    ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
    return ndtri((ranks + 0.5) / (len(pool) + 1))


def _drawn(seed: int, number: int, among: int) -> np.ndarray:
    """By our own dice, which no release of NumPy changes."""
    words = chance.word(np.uint64(chance.game_key(seed, number)), 0, 0, 0, np.arange(_LOGS, dtype=np.uint64))
    return (words * np.uint64(among) >> np.uint64(chance.WORD_BITS)).astype(int)


def fit_of(
    games: Sequence[LoggedGame], seen: Sequence[Mapping[Seen, float]], by_players: Mapping[int, Simulated], seed: int
) -> Fit:
    """Row 0 of each sum is the real log's, and the others are those of the drawn ones."""
    sums = defaultdict[Seen, np.ndarray](lambda: np.zeros(_LOGS + 1))
    signs = defaultdict[Sign, np.ndarray](lambda: np.zeros(_LOGS + 1))
    counts, pools, reuse = defaultdict[Seen, int](int), dict[object, tuple[np.ndarray, set[str]]](), 0.0
    scored: dict[object, np.ndarray] = {}
    for number, (game, values) in enumerate(zip(games, seen, strict=True)):
        simulated, line_up = by_players[game.players], (game.players, game.roles, game.is_in_order)
        pool, unjudged = pools.get(line_up) or pools.setdefault(line_up, simulated.like(game))
        drawn, reuse = _drawn(seed, number, len(pool)), reuse + 1 / len(pool)
        for each, value in values.items():
            if each.metric in unjudged:
                continue
            column = simulated.seen[each][pool]
            sums[each] += (plain := np.append(value, column[drawn]))
            counts[each] += 1
            if each.metric not in AMOUNTS:
                signs[Sign(each, False)] += plain
                continue
            if (line_up, each) not in scored:
                scored[line_up, each] = _normal_scores(column, column)
            scores = np.append(_normal_scores(plain[:1], column), scored[line_up, each][drawn])
            signs[Sign(each, False)] += scores
            signs[Sign(each, True)] += np.abs(scores)
    tested = {
        sign: row for sign, row in signs.items() if not sign.is_spread or counts[sign.seen] >= _FEWEST_FOR_A_SPREAD
    }
    simulated_games = min(each.games for each in by_players.values())
    means = {each: row / counts[each] for each, row in sums.items()}
    expected = {each: Expected.of(row[1:], simulated_games) for each, row in means.items()}
    misses, level = _misses(tested, math.sqrt(1 + reuse))
    return Fit(expected, misses, _likelihood(list(means.values()), len(games)), -float(ndtri(max(level, 1 / _LOGS))))


def _misses(signs: Mapping[Sign, np.ndarray], noise: float) -> tuple[dict[Sign, int], float]:
    """A sign counts if it is rarer than the rarest sign is in nearly all drawn logs. Also returns how rare that is.

    The log's distance from the drawn ones is first shrunk by the `noise` that the simulated games add.
    """
    if not signs:
        return {}, FALSE_ALARMS / 2
    tails = []
    for row in signs.values():
        drawn, middle = np.sort(row[1:].round(9)), row[1:].mean()
        is_met = drawn[0] <= round(row[0], 9) <= drawn[-1] and noise < 1.01
        values = np.append(row[0] if is_met else middle + (row[0] - middle) / noise, row[1:]).round(9)
        tails.append([np.searchsorted(drawn, values, "right"), _LOGS - np.searchsorted(drawn, values, "left")])
    below, above = np.array(tails).transpose(1, 0, 2)
    rarity = np.minimum(below, above)
    least = np.sort(rarity[:, 1:].min(axis=0))[int(FALSE_ALARMS * _LOGS)]
    misses = {
        sign: 1 if above[at, 0] < below[at, 0] else -1 for at, sign in enumerate(signs) if rarity[at, 0] + 1 < least
    }
    return misses, least / _LOGS


def _likelihood(means: Sequence[np.ndarray], games: int) -> float:
    """Of the log's means, as if those of the drawn logs were normal. What never varies is given a little spread."""
    if not means:
        return 0
    rows = np.array(means)
    spread = np.atleast_2d(np.cov(rows[:, 1:]))
    spread += np.diag(0.02 * np.diag(spread) + (0.3 / games) ** 2)
    off = rows[:, 0] - rows[:, 1:].mean(axis=1)
    return -float(off @ np.linalg.solve(spread, off) + np.linalg.slogdet(spread)[1]) / 2
