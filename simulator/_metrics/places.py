"""Places, who is eliminated, and how long the first one out has to watch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from simulator._metrics.definitions import Quantity, define
from simulator._metrics.groups import (
    Grouped,
    GroupMean,
    GroupRate,
    GroupReducer,
    as_flags,
    by_column,
    by_seat,
    has_repeats,
)
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.parties import ROLE
from simulator._metrics.sample import Sample
from simulator._metrics.scores import SCORE
from simulator._metrics.tally import TURNS, WINNERS, Reducer, RowLayout
from simulator._model.design import Design
from simulator._model.game import MOST_SEATS, Game

PLACE_MEAN = define("place_mean", Quantity.NUMBER, "average place", "average place")
ELIMINATED_RATE = define("eliminated_rate", Quantity.SHARE, "share of eliminations", "eliminated")
MINUTES_OUT_MEAN = define(
    "minutes_out_mean",
    Quantity.MINUTES,
    "number of minutes that the first player out watches",
    "minutes that the first out watches",
)

_LEFT, _FIRST_OUT, _OUTSCORED = ".left", ".first_out", ".outscored"
_PLACE, _OUT, _WATCHING = ".place", ".out", ".watching"
_HALVES = 2  # Players who tie share the mean of their places.


def doubled_places(won: np.ndarray, left: np.ndarray, scores: np.ndarray, outscored: np.ndarray) -> np.ndarray:
    """By game and seat. Winners come first, then those still in by their scores, then the last to leave.

    `outscored` breaks ties between equal scores.
    """
    still_in = (left == 0) & (won == 0)
    level = left + 99 * still_in + (100 - left) * (won != 0)
    merit = (level.astype(np.int64) << 40) + (scores.astype(np.int64) * MOST_SEATS + outscored) * still_in
    places = np.full(won.shape, won.shape[1] + 1, np.int32, order="F")
    for seat, other in combinations(range(won.shape[1]), 2):
        is_ahead, is_behind = merit[:, seat] > merit[:, other], merit[:, seat] < merit[:, other]
        lead = is_ahead.view(np.int8) - is_behind.view(np.int8)
        places[:, seat] -= lead
        places[:, other] += lead
    return places


def has_places(design: Design) -> bool:
    return design.game._has_places_ and design.plan.has_opponents


class FinalPlaces(Measure):
    def columns(self) -> list[RowColumn]:
        seats, columns = range(self.design.players), []
        if self.design.game._features_.eliminates:
            columns += [RowColumn((_LEFT, seat + 1), partial(_rank_of_leaving, seat)) for seat in seats]
            columns.append(RowColumn((_FIRST_OUT, None), lambda game: game._leavers_.first_turn))
        if self.design.game._ranks_scores_:
            columns += [RowColumn((_OUTSCORED, seat + 1), partial(_outscored, seat)) for seat in seats]
        return columns

    def reducers(self) -> list[Reducer]:
        return [_PlacesCounted(self.design.game.lowest_score_wins)]

    def metrics(self) -> list[Metric]:
        eliminates, roles = self.design.game._features_.eliminates, list(enumerate(self.design.role_names))
        kinds = [
            (PLACE_MEAN, GroupMean, _PLACE, _HALVES),
            *([(ELIMINATED_RATE, GroupRate, _OUT, 1)] if eliminates else []),
        ]
        metrics = []
        for name, kind, key, unit in kinds:
            metrics += [Metric(name, kind((key, at), unit), at + 1) for at in range(self.design.players)]
            metrics += [Metric(name, kind((key + ROLE, at), unit), who=role, needs_games=True) for at, role in roles]
        return [*metrics, Metric(MINUTES_OUT_MEAN, MinutesOut((_WATCHING, 1)))] if eliminates else metrics


def _rank_of_leaving(seat: int, game: Game) -> int:
    return game._leavers_.rank[seat]


def _outscored(seat: int, game: Game) -> int:
    return game._outscored_[seat]


@dataclass(frozen=True)
class _PlacesCounted(GroupReducer):
    lowest_wins: bool

    def grouped(self, rows: np.ndarray, layout: RowLayout) -> Mapping[str, Grouped]:
        won = as_flags(by_seat(rows, layout, WINNERS[0], whole_table=True), layout.players)
        left, scores, outscored = (
            by_seat(rows, layout, name) if (name, 1) in layout.keys else 0 * won for name in (_LEFT, SCORE, _OUTSCORED)
        )
        places = doubled_places(won, left, -scores if self.lowest_wins else scores, outscored)
        amounts = {_PLACE: places, _OUT: left != 0}
        found = {name: by_column(by_player) for name, by_player in amounts.items()}
        if (ROLE, 1) in layout.keys:
            roles = by_seat(rows, layout, ROLE)
            may_repeat = has_repeats(roles)
            found |= {name + ROLE: Grouped(roles, by_player, may_repeat) for name, by_player in amounts.items()}
        if (_LEFT, 1) in layout.keys:
            turns, first_out = (by_seat(rows, layout, name, whole_table=True) for name in (TURNS[0], _FIRST_OUT))
            found[_WATCHING] = Grouped((left.max(axis=1, keepdims=True) != 0).astype(np.int32), turns - first_out)
        return found


class MinutesOut(GroupMean):
    """The mean is over the finished games in which somebody is eliminated, which are group 1."""

    def scale(self, sample: Sample) -> float:
        return sample.seconds_per_turn / 60
