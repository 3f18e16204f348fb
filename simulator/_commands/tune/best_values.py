"""`tune` without targets: the parameters of a strategy that do best for one player, at a table of the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from simulator._analysis import grid
from simulator._analysis.bot_pool import paced
from simulator._analysis.grid import Axes
from simulator._analysis.pairings import Pairing, each_alone, play_wanted
from simulator._analysis.settings import Settings
from simulator._commands.tune.grid_search import SHOWN, fresh_seed
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules
from simulator._metrics.figures import Figure, Label, known, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model.design import Design, Plan
from simulator._model.strategy import Strategy

_MOST_LISTED, _MOST_ROUNDS = 300, 4
_LOOKS = (64, 16, 4, 1)  # Parts of the most games.
_CAUTION = 1.5
Point = tuple[object, ...]


@dataclass(frozen=True)
class Entrant:
    values: dict[str, Label]
    strategy: Strategy
    figure: Figure


@dataclass(frozen=True)
class BestValues:
    settings: Settings
    axes: Axes
    design: Design  # The table as it is.
    has_opponents: bool
    sign: int  # -1 where less is better.
    best: list[Entrant]  # These and the next on fresh dice.
    as_it_is: Entrant
    tried: list[Entrant]

    def is_ahead(self, one: Entrant, other: Entrant) -> bool:
        noise = (one.figure.margin or math.inf) + (other.figure.margin or math.inf)  # They share their dice.
        return self.sign * (one.figure.known_value - other.figure.known_value) > noise


def owner_of(plan: Plan, vary: object) -> str | None:
    """The strategy, if all that is varied are its parameters."""
    names = list(vary) if isinstance(vary, dict) else []
    owners = {name.rpartition(".")[0] for name in names}
    return owners.pop() if len(owners) == 1 and all(map(plan.is_parameter, names)) else None


class _Contest:
    def __init__(self, session: Session, plan: Plan, tuned: Plan, table: Strategy, names: Sequence[str]) -> None:
        self._session, self._plan, self._tuned, self._table, self._names = session, plan, tuned, table, names
        self.has_opponents = plan.has_opponents
        self.metric, self.sign = WIN_RATE if self.has_opponents else "", 1
        if plan.game.plays_for == "score":
            self.metric, self.sign = SCORE_MEAN, -1 if plan.game.lowest_score_wins else 1

    def entrant(self, point: Point) -> tuple[dict[str, Label], Strategy] | None:
        try:
            plan = self._tuned.changed(dict(zip(self._names, point, strict=True)))
            plan.playable()
        except SenselessRules:
            return None
        return {name: plan.value_of(name) for name in self._names}, plan.strategies[0]

    def play(self, settings: Settings, points: Sequence[Point]) -> dict[Point, Entrant]:
        entrants = {point: entrant for point in points if (entrant := self.entrant(point))}
        strategies = {str(at): strategy for at, (_, strategy) in enumerate(entrants.values())}
        figures = (self._at_a_table if self.has_opponents else self._alone)(settings, strategies)
        found = zip(entrants.items(), figures, strict=True)
        return {
            point: Entrant(*entrant, figure.labelled({}))
            for (point, entrant), figure in found
            if figure.value is not None
        }

    def _at_a_table(self, settings: Settings, strategies: dict[str, Strategy]) -> list[Figure]:
        everyone = {**strategies, "table": self._table}
        pairings = [Pairing(settings, self._plan, everyone, name, "table") for name in strategies]
        play_wanted(self._session, pairings)
        return [pairing.figures()[0] for pairing in pairings]

    def _alone(self, settings: Settings, strategies: dict[str, Strategy]) -> list[Figure]:
        figures, _ = each_alone(self._session, settings, self._plan, strategies)
        figures = [figure for figure in figures if figure.seat in (None, 1)]
        if not self.metric:
            wins = known(of_metric(figures, WIN_RATE, TEAM_WIN_RATE))
            is_lost = any(0 < figure.known_value < 1 for figure in wins)
            has_score = self._plan.game._has_score and not (is_lost and self._plan.game.cooperative)
            self.metric = SCORE_MEAN if has_score else wins[0].metric if is_lost else TURNS_MEAN
            self.sign = -1 if self.metric == TURNS_MEAN or (has_score and self._plan.game.lowest_score_wins) else 1
        return [replace(figure, seat=None) for figure in of_metric(figures, self.metric)]

    def ranked(self, entrants: dict[Point, Entrant]) -> list[Point]:
        return sorted(entrants, key=lambda point: -self.sign * entrants[point].figure.known_value)

    def race(self, settings: Settings, points: Sequence[Point], tried: dict[Point, Entrant]) -> list[Point]:
        """The best first. Those that fall clearly behind get no more games."""
        for look, part in enumerate(_LOOKS):
            found = self.play(replace(settings, games=max(settings.games // part, min(settings.games, 200))), points)
            tried |= found
            if not (points := self.ranked(found)):
                raise SenselessRules("None of these values gives a game that finishes. Try others.")
            leader = found[points[0]].figure
            points = [
                point
                for rank, point in enumerate(points[: max(SHOWN, 4 * part)])
                if rank < SHOWN or not _is_behind(found[point].figure, leader)
            ]
            if look and len(points) <= SHOWN:
                break
        return list(points)


def _is_behind(figure: Figure, leader: Figure) -> bool:
    noise = math.hypot(figure.margin or math.inf, leader.margin or math.inf)
    return abs(figure.known_value - leader.known_value) > _CAUTION * noise


def best_values(session: Session, settings: Settings, plan: Plan, vary: object, owner: str) -> BestValues:
    """The rest play the first other strategy that is named, or else this one as it is."""
    settings = settings.with_fixed_games()
    if len(plan.mistakes) > 1:
        raise FairdiceError("Give one level of mistakes: the best values are for one table.")
    owners = [strategy for strategy in plan.strategies if plan._answers_to(strategy, owner)]
    others = [strategy for strategy in plan.strategies if not plan._answers_to(strategy, owner)]
    tuned = replace(plan, strategies=(owners[0],)) if owners else plan.changed({"strategy": owner})
    table = replace(plan, strategies=((others or owners)[0],)).design()
    axes = grid.axes(tuned, vary, may_be_huge=True)
    settings = paced(session, settings, [table])
    contest, tried = _Contest(session, plan, tuned, table.line_up[0], list(axes)), dict[Point, Entrant]()
    start = tuple(map(tuned.value_of, axes))
    if grid.size(axes) <= _MOST_LISTED:
        leaders = contest.race(settings, [tuple(point.values()) for point in grid.points(axes)], tried)
    else:
        leaders = _one_at_a_time(contest, settings, axes, start, tried)
    fresh = contest.play(replace(settings, seed=fresh_seed(settings.seed)), [*leaders[:SHOWN], start])
    if start not in fresh:
        raise SenselessRules(f"With '{owner}' as it is, no game finishes. Give it other values, as in {owner}:NAME=3.")
    best = [fresh[point] for point in leaders[:SHOWN] if point in fresh]
    played_by = table if contest.has_opponents else tuned.design()
    return BestValues(
        settings, axes, played_by, contest.has_opponents, contest.sign, best, fresh[start], [*tried.values()]
    )


def _one_at_a_time(
    contest: _Contest, settings: Settings, axes: Axes, start: Point, tried: dict[Point, Entrant]
) -> list[Point]:
    leaders = [start]
    for _ in range(_MOST_ROUNDS):
        before = leaders[0]
        for at, values in enumerate(axes.values()):
            best, some = leaders[0], values[:: -(-len(values) // _MOST_LISTED)]
            line = [(*best[:at], value, *best[at + 1 :]) for value in some]
            leaders = contest.race(settings, list(dict.fromkeys([best, *line])), tried)
        if leaders[0] == before:
            break
    return leaders
