"""Who leads: how often that changes, how often the leader wins, and comebacks."""

from functools import partial

import numpy as np

from simulator._machine import calls, native
from simulator._metrics.definitions import Family, Quantity, define
from simulator._metrics.estimators import ColumnRate, GroupWinRate, MeanCount
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.tally import Counts, Reducer, RowLayout, Summer, chances_counted
from simulator._model.game import LEADER_ROUNDS, Game

LEAD_CHANGES = define("lead_changes", Quantity.NUMBER, "number of changes of leader in a game", "changes of leader")
COMEBACK_RATE = define("comeback_rate", Quantity.SHARE, "share of games won from behind", "won from behind")
LEADER_WIN_RATE = Family(
    "leader_win_rate_round_{round}", Quantity.SHARE, "share of wins for the leader after round {round}", round=r"\d+"
)

_CHANGES, COMEBACK, LEADER = (".lead_changes", None), (".comeback", None), ".leader"


class Lead(Measure):
    def after_round(self, game: Game) -> None:
        progress = [game.progress(player) for player in game.players]
        most = max(progress)
        if progress.count(most) == 1:
            leader = progress.index(most) + 1
            game._lead_changes += game._leader != 0 and game._leader != leader
            game._leader = leader
        if not game._over:
            for index, number in enumerate(tuple(LEADER_ROUNDS)):
                if game._round == number:
                    game._leaders[index] = game._leader
            # Within a round, all who have yet to move would seem behind.
            goal = game.progress_goal()
            if goal is not None and not game._halfway and most >= goal - most:
                game._halfway = True
                for player in game.players:
                    player._behind = game.progress(player) < most

    def columns(self) -> list[RowColumn]:
        return [
            RowColumn(_CHANGES, lambda game: game._lead_changes if game._over else 0),
            RowColumn(COMEBACK, _is_comeback),
            *(RowColumn((LEADER, number), partial(_leader, at)) for at, number in enumerate(LEADER_ROUNDS)),
        ]

    def reducers(self) -> list[Reducer]:
        return [_LeadersWins()]

    def metrics(self) -> list[Metric]:
        metrics = [Metric(LEAD_CHANGES, MeanCount(_CHANGES))]
        if self.design.game._has_goal:
            metrics.append(Metric(COMEBACK_RATE, ColumnRate(COMEBACK)))
        return metrics + [
            Metric(LEADER_WIN_RATE.name(round=number), GroupWinRate((LEADER, number)), is_curve_point=True)
            for number in LEADER_ROUNDS
        ]


def _is_comeback(game: Game) -> bool:
    return any([player._won and player._behind for player in game.players])  # noqa: C419


def _leader(at: int, game: Game) -> int:
    return game._leaders[at]


class _LeadersWins(Summer):
    groups = tuple((LEADER, number) for number in LEADER_ROUNDS)

    def zeros(self) -> np.ndarray:
        return np.zeros(len(self.groups), np.int64)

    def add(self, rows: np.ndarray, layout: RowLayout, sums: np.ndarray) -> None:
        first = layout.keys.index(self.groups[0])
        native.drive(calls.AddUpLeaders(rows, len(rows), len(layout.keys), first, rounds=len(sums), sums=sums))

    def counts(self, sums: np.ndarray) -> Counts:
        return chances_counted(self.groups, sums)
