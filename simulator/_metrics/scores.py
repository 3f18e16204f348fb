"""Each seat's final score, and how widely it spreads."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from simulator._metrics import intervals
from simulator._metrics.definitions import Family, Quantity, define
from simulator._metrics.estimators import Estimate, Estimator, SignedMean
from simulator._metrics.groups import by_seat
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.sample import Sample
from simulator._metrics.tally import Counts, Reducer, RowLayout
from simulator._model.design import Design
from simulator._model.game import Game

SCORE_MEAN = define("score_mean", Quantity.NUMBER, "average score", "average score")
SCORE_P05 = define("score_p05", Quantity.NUMBER, "score that 19 games in 20 reach", "a low score", decimals=0)
SCORE_MEDIAN = define(
    "score_median", Quantity.NUMBER, "score that half the games reach", "a middling score", decimals=0
)
SCORE_P95 = define("score_p95", Quantity.NUMBER, "score that 19 games in 20 stay within", "a high score", decimals=0)
SCORE_AT_LEAST = Family(
    "score_at_least_{score}_rate", Quantity.SHARE, "share of scores of at least {score}", score=r"-?\d+"
)

SCORE = ".score"
_SHARES = {SCORE_P05: 0.05, SCORE_MEDIAN: 0.5, SCORE_P95: 0.95}
_DIGITS = 4  # A larger score is counted by its first digits, so that memory stays flat.


def is_score_the_point(design: Design) -> bool:
    return design.game._has_score and (design.game.plays_for == "score" or not design.plan.has_opponents)


class Scores(Measure):
    def __init__(self, design: Design, with_spread: bool) -> None:
        super().__init__(design)
        self.with_spread = with_spread

    def columns(self) -> list[RowColumn]:
        return [RowColumn((SCORE, seat + 1), partial(_score, seat)) for seat in range(self.design.players)]

    def reducers(self) -> list[Reducer]:
        return [_games_by_score] if self.with_spread else []

    def metrics(self) -> list[Metric]:
        seats, shares = range(1, self.design.players + 1), _SHARES if self.with_spread else {}
        spread = (Metric(name, _ScoreQuantile(seat, share), seat) for name, share in shares.items() for seat in seats)
        return [*(Metric(SCORE_MEAN, SignedMean((SCORE, seat)), seat) for seat in seats), *spread]


def _score(seat: int, game: Game) -> int:
    return game.players[seat]._score


def _games_by_score(rows: np.ndarray, layout: RowLayout) -> Counts:
    counts = Counts()
    for seat, scores in enumerate(by_seat(rows, layout, SCORE).T, 1):
        lowest, highest = int(scores.min(initial=0)), int(scores.max(initial=0))
        if max(-lowest, highest) < 10**_DIGITS:
            games = np.bincount(scores - lowest)
            values = np.flatnonzero(games)
            found = zip((values + lowest).tolist(), games[values].tolist(), strict=True)
        else:
            units = 10 ** np.searchsorted(10 ** np.arange(_DIGITS, 10), abs(scores.astype(np.int64)), side="right")
            values, games = np.unique((scores + units // 2) // units * units, return_counts=True)
            found = zip(values.tolist(), games.tolist(), strict=True)
        counts.update({((SCORE, seat), score): count for score, count in found})
    return counts


def games_by_score(sample: Sample, seat: int) -> Counter[int]:
    return Counter({int(score): games for (key, score), games in sample.tally.counts.items() if key == (SCORE, seat)})


@dataclass(frozen=True)
class _ScoreQuantile(Estimator):
    seat: int
    share: float

    def estimate(self, sample: Sample, games: int) -> Estimate:
        return Estimate(*intervals.quantile(games_by_score(sample, self.seat), self.share, sample.looks))
