"""`playtests`: could the logged games have come from the simulation, who played them, and at which pace?"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from simulator._analysis.bot_pool import paced, pool_of
from simulator._analysis.settings import Settings
from simulator._commands.playtests.fit import Fit, Sign, fit_of
from simulator._commands.playtests.log import Log, LoggedGame
from simulator._commands.playtests.observations import Seen, Simulated, seen_in
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.figures import Figure
from simulator._metrics.length import ROUNDS_MEAN, TURNS_MEAN
from simulator._model.design import Design, Plan
from simulator._model.strategy import Strategy

SECONDS_PER_TURN = define("seconds_per_turn", Quantity.NUMBER, "number of seconds that a turn takes", "seconds a turn")
_USUAL_GAMES, _FEWEST_GAMES, _FEWEST_FINISHED = 10_000, 1000, 50
_MUCH_LIKELIER = 3  # In the logarithm: 20 times.


@dataclass(frozen=True)
class Kind:
    """Of player."""

    strategy: Strategy
    by_players: dict[int, Simulated]
    fit: Fit


@dataclass(frozen=True)
class Playtests:
    settings: Settings
    log: Log
    logged: dict[Seen, list[float]]
    kinds: list[Kind]
    left_out: list[Strategy]  # Their games do not end.

    @property
    def best(self) -> Kind:
        """The middle one, if the log cannot tell."""
        return (
            max(self.kinds, key=lambda kind: kind.fit.likelihood) if self.logged else self.kinds[len(self.kinds) // 2]
        )

    @property
    def plausible(self) -> list[Kind]:
        return [kind for kind in self.kinds if kind.fit.likelihood > self.best.fit.likelihood - _MUCH_LIKELIER]

    @property
    def alarms(self) -> dict[Sign, int]:
        """Where the log lies beyond every kind, on the same side. People may be anywhere between those."""
        first, *others = (kind.fit.misses for kind in self.kinds)
        return {sign: side for sign, side in first.items() if all(each.get(sign) == side for each in others)}

    @property
    def are_turns_rounds(self) -> bool:
        """Whether what is logged as turns would fit as rounds."""
        turns = [game for game in self.log.games if game.turns]
        if self.alarms.get(Sign(Seen(TURNS_MEAN), False)) != -1:
            return False
        rounds = [
            fmean(kind.by_players[game.players].seen[Seen(ROUNDS_MEAN)].mean() for game in turns) for kind in self.kinds
        ]
        return 0.75 * min(rounds) < fmean(game.turns or 0 for game in turns) < 1.25 * max(rounds)

    @property
    def pace(self) -> Figure | None:
        """Where turns are not logged, its interval covers each kind of player that may have played."""
        timed = [game for game in self.log.games if game.minutes]
        if not timed:
            return None
        best, *others = (_pace(timed, kind.by_players) for kind in (self.best, *self.plausible))
        if best.low is None:
            return best
        return replace(best, low=min(each.lowest for each in others), high=max(each.highest for each in others))


def _pace(games: Sequence[LoggedGame], by_players: Mapping[int, Simulated]) -> Figure:
    def turns_of(game: LoggedGame) -> float:
        turns, rounds = (by_players[game.players].seen[Seen(metric)] for metric in (TURNS_MEAN, ROUNDS_MEAN))
        if game.turns or not game.rounds:
            return game.turns or float(turns.mean())
        return float(
            turns[rounds == game.rounds].mean()
            if (rounds == game.rounds).any()
            else game.rounds * turns.sum() / rounds.sum()
        )

    seconds, turns = np.array([[60 * (game.minutes or 0), turns_of(game)] for game in games]).T
    value, count = float(seconds.sum() / turns.sum()), len(games)
    if count < 2:
        return Figure(SECONDS_PER_TURN, None, value, None, None, count)
    rounding = 60**2 / 12 * count  # Minutes are whole.
    error = math.sqrt(((seconds - value * turns) ** 2).sum() * count / (count - 1) + rounding) / seconds.sum()
    factor = math.exp(min(intervals.critical(count) * error, 10))
    return Figure(SECONDS_PER_TURN, None, value, value / factor, value * factor, count)


def main_plan(plan: Plan, log: Log) -> Plan:
    """For the log's usual number of players."""
    return plan.changed({"players": Counter(game.players for game in log.games).most_common(1)[0][0]})


def play_playtests(session: Session, settings: Settings, log: Log, strategies: Sequence[Strategy]) -> Playtests:
    counts = sorted({game.players for game in log.games})

    def design_for(strategy: Strategy, players: int) -> Design:
        return replace(settings.plan, strategies=(strategy,)).changed({"players": players}).playable()

    designs = [{players: design_for(strategy, players) for players in counts} for strategy in strategies]
    pool_of(session).start_from(replace(settings.plan, strategies=tuple(strategies[-1:])))
    every = [design for by_players in designs for design in by_players.values()]
    if settings.has_default_games:
        games = paced(session, replace(settings, games=_USUAL_GAMES), every, len(every) / 2).games
        settings = replace(settings, games=max(games, _FEWEST_GAMES))
    session.prepare(every)
    seen, kinds, left_out = [seen_in(designs[0][game.players], game) for game in log.games], [], []
    for done, (strategy, by_players) in enumerate(zip(strategies, designs, strict=True)):
        session.progress.show("Playing", done / len(strategies))
        played = {
            players: Simulated.of(session, design, settings.seed, settings.games)
            for players, design in by_players.items()
        }
        if min(each.games for each in played.values()) >= _FEWEST_FINISHED:
            kinds.append(Kind(strategy, played, fit_of(log.games, seen, played, settings.seed)))
        else:
            left_out.append(strategy)
    if not kinds:
        raise FairdiceError(
            f"Under {_FEWEST_FINISHED} simulated games finished, too few to hold a log against. Raise --games or "
            "--max-turns."
        )
    judged = [each for each in kinds[0].fit.expected if all(each in kind.fit.expected for kind in kinds)]
    logged = {each: [values[each] for values in seen if each in values] for each in judged}
    return Playtests(settings, log, logged, kinds, left_out)
