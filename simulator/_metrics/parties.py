"""Wins by role and by team. A team's win is whole for each of its members."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np

from simulator._machine.layout import WHOLE_WIN
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.estimators import ColumnRate
from simulator._metrics.groups import (
    Gap,
    Grouped,
    GroupRate,
    GroupReducer,
    as_flags,
    by_column,
    by_seat,
    counted,
    has_repeats,
)
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.tally import WINNERS, Counts, Reducer, RowLayout
from simulator._metrics.wins import (
    NO_WINNER_RATE,
    SEAT_GAP,
    SHARED_WIN_RATE,
    TEAM_WIN_RATE,
    TIES,
    WIN_RATE,
    PayoffRate,
    Wins,
)
from simulator._model.design import Design
from simulator._model.game import Game

ROLE_WIN_RATE = define("role_win_rate", Quantity.SHARE, "share of wins", "wins")
ROLE_GAP = define("role_gap", Quantity.GAP, "gap between the best and the worst role", "gap between roles")
PARTY_RATES = (ROLE_WIN_RATE, TEAM_WIN_RATE)

ROLE, TEAM, PAIR, _SEAT = ".role", ".team", ".pair", ".seat"
SEVERAL_TEAMS = (".several_teams", None)


def shares(rows: np.ndarray, layout: RowLayout) -> np.ndarray:
    """Each seat's share of each finished game, out of WHOLE_WIN. Several winners split it, or several teams."""
    winners = by_seat(rows, layout, WINNERS[0], whole_table=True)
    won = as_flags(winners, layout.players)
    if (TEAM, 1) in layout.keys:
        winners = np.bitwise_or.reduce(won << by_seat(rows, layout, TEAM), axis=1, keepdims=True)
    return won * (WHOLE_WIN // np.maximum(np.bitwise_count(winners).astype(np.int32), 1))


class Roles(Measure):
    def __init__(self, design: Design, by_pair: bool) -> None:
        super().__init__(design)
        self.by_pair = by_pair

    def columns(self) -> list[RowColumn]:
        return [RowColumn((ROLE, seat + 1), partial(_role, seat)) for seat in range(self.design.players)]

    def reducers(self) -> list[Reducer]:
        by_pair = [partial(_wins_by_pair, len(self.design.role_names))] if self.by_pair else []
        return [_WinsByRole(self.design.game.cooperative), *by_pair]

    def metrics(self) -> list[Metric]:
        rates = {name: GroupRate((ROLE, at), WHOLE_WIN) for at, name in enumerate(self.design.role_names)}
        metrics = [Metric(ROLE_WIN_RATE, rate, who=name, needs_games=True) for name, rate in rates.items()]
        return [*metrics, Metric(ROLE_GAP, Gap(tuple(rates.values())))]


def _role(seat: int, game: Game) -> int:
    role = game.players[seat][game._features_.role]
    return role._index_ if game._role_[0] else game._role_[1].index(role)


@dataclass(frozen=True)
class _WinsByRole(GroupReducer):
    is_cooperative: bool

    def grouped(self, rows: np.ndarray, layout: RowLayout) -> Mapping[str, Grouped]:
        roles, won = by_seat(rows, layout, ROLE), shares(rows, layout)
        return {ROLE: Grouped(roles, (won > 0) * WHOLE_WIN if self.is_cooperative else won, has_repeats(roles))}


def _wins_by_pair(count: int, rows: np.ndarray, layout: RowLayout) -> Counts:
    """A group is a role times the number of roles, plus another role at its table."""
    seat, other = np.array(list(permutations(range(layout.players), 2)), int).reshape(-1, 2).T
    roles = by_seat(rows, layout, ROLE)
    groups = roles[:, seat] * count + roles[:, other]
    return counted(PAIR, Grouped(groups, shares(rows, layout)[:, seat], has_repeats(roles)))


class TeamWins(Wins):
    """Replaces `Wins` in a game with teams."""

    def columns(self) -> list[RowColumn]:
        teams = [RowColumn((TEAM, seat + 1), partial(_team, seat)) for seat in range(self.design.players)]
        return [*super().columns(), *teams, RowColumn(SEVERAL_TEAMS, _have_several_teams_won)]

    def reducers(self) -> list[Reducer]:
        return [_WinsByTeam(len(self.design.game._teams_))]

    def metrics(self) -> list[Metric]:
        seats = {seat: GroupRate((_SEAT, seat - 1), WHOLE_WIN) for seat in range(1, self.design.players + 1)}
        teams = enumerate(self.design.game._teams_)
        return [
            *(Metric(TEAM_WIN_RATE, GroupRate((TEAM, at), WHOLE_WIN), who=team) for at, team in teams),
            *(Metric(WIN_RATE, rate, seat) for seat, rate in seats.items()),
            *([Metric(SEAT_GAP, Gap(tuple(seats.values())))] if len(seats) > 1 else []),
            Metric(SHARED_WIN_RATE, ColumnRate(SEVERAL_TEAMS)),
            Metric(NO_WINNER_RATE, PayoffRate(TIES[NO_WINNER_RATE])),
        ]


def _team(seat: int, game: Game) -> int:
    return game._teams_.index(game.players[seat][game._features_.team])


def _have_several_teams_won(game: Game) -> bool:
    teams = 0
    for player in game.players:
        teams |= 1 << _team(player.index, game) if player._won else 0
    return teams & teams - 1 != 0


@dataclass(frozen=True)
class _WinsByTeam(GroupReducer):
    teams: int

    def grouped(self, rows: np.ndarray, layout: RowLayout) -> Mapping[str, Grouped]:
        won, teams = shares(rows, layout), by_seat(rows, layout, TEAM)
        by_team = [np.where(teams == team, won, 0).max(axis=1, initial=0) for team in range(self.teams)]
        return {TEAM: by_column(np.stack(by_team, axis=1)), _SEAT: by_column(won)}
