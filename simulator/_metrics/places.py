"""Places, who is eliminated, and how long the first one out has to watch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from simulator._metrics.definitions import Quantity, define
from simulator._metrics.estimators import ColumnRate, SignedMean
from simulator._metrics.groups import (
    Grouped,
    GroupMean,
    GroupRate,
    GroupReducer,
    by_seat,
    has_repeats,
)
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.parties import ROLE
from simulator._metrics.sample import Sample
from simulator._metrics.tally import Reducer, RowLayout
from simulator._model.design import Design
from simulator._model.game import Game

PLACE_MEAN = define("place_mean", Quantity.NUMBER, "average place", "average place")
ELIMINATED_RATE = define("eliminated_rate", Quantity.SHARE, "share of eliminations", "eliminated")
MINUTES_OUT_MEAN = define(
    "minutes_out_mean",
    Quantity.MINUTES,
    "number of minutes that the first player out watches",
    "minutes that the first out watches",
)

_PLACE, _OUT, _WATCHING = ".place", ".out", ".watching"
_HALVES = 2  # Players who tie share the mean of their places.
BySeat = Sequence[Any] | np.ndarray  # Numbers, or for each seat an array of many games'.


def doubled_place(seat: int, won: BySeat, left: BySeat, scores: BySeat, outscored: BySeat) -> Any:
    """Winners come first, then those still in by their scores, then the last to leave.

    `outscored` breaks ties between equal scores. It is compiled with the game, and takes NumPy's arrays too.
    """
    levels = [(won[at] != 0) * 100 + (won[at] == 0) * (left[at] + (left[at] == 0) * 99) for at in range(len(won))]

    def is_ahead(one: int, other: int) -> Any:
        is_tied = scores[one] == scores[other]
        has_more = (scores[one] > scores[other]) | is_tied & (outscored[one] > outscored[other])
        return (levels[one] > levels[other]) | (levels[one] == 99) & (levels[other] == 99) & has_more

    place = len(won) + 1
    for other in range(len(won)):
        if other != seat:
            place = place + 1 * is_ahead(other, seat) - 1 * is_ahead(seat, other)
    return place


def has_places(design: Design) -> bool:
    return design.game._has_places_ and design.plan.has_opponents


class FinalPlaces(Measure):
    def columns(self) -> list[RowColumn]:
        seats = range(self.design.players)
        columns = [RowColumn((_PLACE, seat + 1), partial(_place, seat)) for seat in seats]
        if self.design.game._features_.eliminates:
            columns += [RowColumn((_OUT, seat + 1), partial(_is_out, seat)) for seat in seats]
            columns.append(RowColumn((_WATCHING, None), _turns_watched))
        return columns

    def reducers(self) -> list[Reducer]:
        return [_PlacesCounted()] if self.design.role_names or self.design.game._features_.eliminates else []

    def metrics(self) -> list[Metric]:
        seats, roles = range(1, self.design.players + 1), list(enumerate(self.design.role_names))

        def by_role(name: str, kind: type[GroupMean], key: str, unit: int) -> list[Metric]:
            return [Metric(name, kind((key + ROLE, at), unit), who=role, needs_games=True) for at, role in roles]

        metrics = [Metric(PLACE_MEAN, _MeanPlace((_PLACE, seat)), seat) for seat in seats]
        metrics += by_role(PLACE_MEAN, GroupMean, _PLACE, _HALVES)
        if self.design.game._features_.eliminates:
            metrics += [Metric(ELIMINATED_RATE, ColumnRate((_OUT, seat)), seat) for seat in seats]
            metrics += by_role(ELIMINATED_RATE, GroupRate, _OUT, 1)
            metrics.append(Metric(MINUTES_OUT_MEAN, MinutesOut((_WATCHING, 1))))
        return metrics


def _place(seat: int, game: Game) -> int:
    players, sign = game.players, -1 if game.lowest_score_wins else 1
    left = [game._leavers_.rank[player.index] if game._features_.eliminates else 0 for player in players]
    scores = [sign * player._score if game._has_score else 0 for player in players]
    outscored = [game._outscored_[player.index] if game._ranks_scores_ else 0 for player in players]
    return game._over * doubled_place(seat, [player._won for player in players], left, scores, outscored)


def _is_out(seat: int, game: Game) -> bool:
    return game._over and game._leavers_.rank[seat] != 0


def _turns_watched(game: Game) -> int:
    """By the first player out, or -1."""
    return game._turns - game._leavers_.first_turn if game._leavers_.count else -1


@dataclass(frozen=True)
class _PlacesCounted(GroupReducer):
    def grouped(self, rows: np.ndarray, layout: RowLayout) -> Mapping[str, Grouped]:
        found = {}
        if (ROLE, 1) in layout.keys:
            roles, names = by_seat(rows, layout, ROLE), (name for name in (_PLACE, _OUT) if (name, 1) in layout.keys)
            may_repeat = has_repeats(roles)
            found = {name + ROLE: Grouped(roles, by_seat(rows, layout, name), may_repeat) for name in names}
        if (_WATCHING, None) in layout.keys:
            turns = by_seat(rows, layout, _WATCHING, whole_table=True)
            found[_WATCHING] = Grouped(turns >= 0, turns)
        return found


class _MeanPlace(SignedMean):
    def scale(self, sample: Sample) -> float:
        return 1 / _HALVES


class MinutesOut(GroupMean):
    """The mean is over the finished games in which somebody is eliminated, which are group 1."""

    def scale(self, sample: Sample) -> float:
        return sample.seconds_per_turn / 60
