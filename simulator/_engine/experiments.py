"""Measures the effect of banning or forcing options for one player, on the same dice.

That player has the focal seat, which rotates from game to game. Each game is first played without intervention, and
then again only for the experiments that would change one of that player's answers. Where a bot plans for a ban, that
may be any game.

Between rivals, a round of games in which each seat is the focal one shares its dice. What they give to one seat they
take from another, so much of their luck cancels out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from simulator._engine.chunks import Kernel
from simulator._engine.intervention_runs import KernelRunner, Runner, play_games
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics.figures import Unit
from simulator._model import interventions
from simulator._model.bot_slot import Bots
from simulator._model.design import Design
from simulator._model.schema import PLAYER

_OVER, _DECIDED, _TURNS, _OVERRULED, _INSISTED, _UNAVOIDABLE, _RARE_QUESTIONS, _FIRST_OF_SEATS = range(8)
_COUNTERS = interventions.OVERRULED, interventions.INSISTED, interventions.UNAVOIDABLE, interventions.RARE_QUESTIONS


class Experiment(NamedTuple):
    mode: int  # BAN or FORCE.
    entries: tuple[int, ...]
    is_for_all: bool = False  # Applies to every seat, not only the focal one.


class Objective(NamedTuple):
    """How to score a game's outcome for a seat, so that more is better."""

    unit: Unit = Unit.WINS
    floor: float = 0  # The points that an unfinished game counts as.
    patience: int = 0


class OutcomeLayout(NamedTuple):
    """Where to read a game's outcome and counters. It holds only numbers, so it can be sent to a cluster."""

    ending: np.ndarray  # The words that say how a game ended.
    start: int
    counts: range
    size: int
    seats: int
    learners: int
    is_together: bool
    sign: int

    @classmethod
    def of(cls, design: Design) -> "OutcomeLayout":
        intervention, layout, game, seats = design.intervention, design.layout, design.game, design.players
        assert intervention

        def word(*path: str) -> int:
            return layout.offsets[layout.schema.leaf(*path)]

        ending = [word("_over"), word("_decided"), word("_turns")]
        ending += [layout.words + counter for counter in _COUNTERS]
        for name in ("_won", "_score" if game._has_score else "_won", *filter(None, [game._features_.team])):
            ending += [word(*PLAYER, name) + seat for seat in range(seats)]
        counts = range(layout.words + intervention.counts, layout.words + intervention.words)
        learners = sum(1 << seat for seat in design.learned_seats)
        is_together, sign = game.cooperative or seats == 1, -1 if game.lowest_score_wins else 1
        return cls(
            np.array(ending, np.int64), layout.words, counts, intervention.size, seats, learners, is_together, sign
        )


class Endings:
    """How each of some games ended."""

    def __init__(self, words: np.ndarray, places: OutcomeLayout, objective: Objective) -> None:
        self._places, self._objective, self.turns = places, objective, words[:, _TURNS]
        self.finished = (words[:, _OVER] != 0) & (words[:, _OVERRULED] <= objective.patience)
        self.insisted, self.unavoidable = words[:, _INSISTED] > 0, words[:, _UNAVOIDABLE] > 0
        self.has_rare_choice = words[:, _RARE_QUESTIONS] > 0
        by_seat = words[:, _FIRST_OF_SEATS : len(places.ending)].reshape(len(words), -1, places.seats)
        self._won, self._scores, self._teams = by_seat[:, 0] * self.finished[:, None], by_seat[:, 1], by_seat[:, 2:]
        self.has_winner = self._won.any(axis=1)
        self.decided = self.finished & (words[:, _DECIDED] != 0)

    @property
    def shares(self) -> np.ndarray:
        """Each seat's share of the win in each game, out of WHOLE_WIN."""
        if self._places.is_together:
            return np.repeat(self.has_winner[:, None] * WHOLE_WIN, self._places.seats, axis=1)
        sides = self._teams[:, 0] if self._teams.size else np.arange(self._places.seats)
        winners = np.bitwise_count(np.bitwise_or.reduce(self._won << sides, axis=1)).astype(np.int64)
        return self._won * (WHOLE_WIN // np.maximum(winners, 1))[:, None]

    @property
    def points(self) -> np.ndarray:
        """Each seat's in each game. Those who play together have their mean."""
        points = self._places.sign * self._scores
        if self._places.is_together:
            return np.repeat(points.mean(axis=1, keepdims=True), self._places.seats, axis=1)
        return points.astype(float)

    def outcomes(self, games: np.ndarray, focal_seats: np.ndarray) -> np.ndarray:
        """The focal seat's outcome in each of some games. Wins are out of WHOLE_WIN, so that their sums are exact."""
        if self._objective.unit is Unit.WINS:
            return self.shares[games, focal_seats].astype(float)
        if self._objective.unit is Unit.POINTS:
            return np.where(self.finished[games], self.points[games, focal_seats], self._objective.floor)
        return -self.turns[games].astype(float)


class Observed:
    """Games played without intervention. Counters are indexed by game, counter, (seat,) and entry."""

    def __init__(self, runner: Runner, places: OutcomeLayout, objective: Objective, numbers: np.ndarray) -> None:
        words = np.concatenate([places.ending, places.counts])
        read, games = play_games(runner, [interventions.WATCH], numbers, words), len(numbers)
        self.numbers, self.focal_seats, self.endings = numbers, numbers % places.seats, Endings(read, places, objective)
        table, seats = np.split(read[:, len(places.ending) :], [len(interventions.OF_ALL_SEATS) * places.size], axis=1)
        self.of_all_seats = table.reshape(games, -1, places.size)
        self.of_seats = seats.reshape(games, -1, places.seats, places.size)
        self.of_focal_seat = self.of_seats[np.arange(games), :, self.focal_seats]


def changed_by(experiment: Experiment, of_focal_seat: np.ndarray) -> np.ndarray:
    """For each game, by its counters."""
    if experiment.is_for_all:
        return np.ones(len(of_focal_seat), bool)
    counters = of_focal_seat[:, :, experiment.entries]
    if experiment.mode == interventions.BAN:
        return np.any(counters[:, interventions.PICKS], axis=1)
    return (counters[:, interventions.FIRST_OFFER] * (1 - counters[:, interventions.TAKEN_AT_ONCE])).any(axis=1)


def _moments(amounts: np.ndarray) -> np.ndarray:
    """Over the games: how many are not 0, their sum, and the sum of their squares."""
    amounts = amounts.astype(float)
    return np.array([np.count_nonzero(amounts, axis=0), amounts.sum(axis=0), (amounts * amounts).sum(axis=0)])


@dataclass
class Totals:
    """Sums over games, which merge by addition. Arrays that are not counts have the three rows of `_moments`."""

    games: int
    finished: int
    decided: int
    samples: int  # The sets of dice that experiments were played on. Their moments are of each one's sum.
    outcome: np.ndarray
    # By entry.
    of_all_seats: np.ndarray
    offered: np.ndarray  # How many seats of a game were offered it.
    picked: np.ndarray
    of_focal_seat: np.ndarray  # By counter and entry.
    tested_offers: np.ndarray  # By sample: how many of its games offered it to the focal seat.
    # By experiment.
    change: np.ndarray  # The change in the focal seat's outcome.
    played_again: np.ndarray  # This and the next six count games.
    insisted: np.ndarray
    unavoidable: np.ndarray
    with_rare_choice: np.ndarray
    stalled: np.ndarray
    with_winner: np.ndarray
    with_decision: np.ndarray
    # If asked for: the sums of products, of the usual outcome and then of each experiment's change.
    products: np.ndarray

    def __add__(self, other: Self) -> "Totals":
        return Totals(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))


@dataclass(frozen=True)
class Batch:
    places: OutcomeLayout
    objective: Objective
    experiments: tuple[Experiment, ...]
    planned: Mapping[Experiment, Mapping[int, Bots]]  # By focal seat: the bots, of which that one plans for the ban.
    ranks: tuple[int, ...]  # By entry, as stand-ins.
    rare_choices: int  # A bit for each.
    with_products: bool
    seed: int
    games: range
    ended: frozenset[Experiment]  # These play no more games, and add nothing to their totals.

    def in_kernel(self, kernel: Kernel, stop: np.ndarray | None = None) -> Totals:
        stop = np.zeros(1, np.int64) if stop is None else stop
        return self.totals(KernelRunner(kernel, self.places.start, self.seed, stop))

    def totals(self, runner: Runner) -> Totals:
        observed = Observed(runner, self.places, self.objective, np.array(self.games, np.int64))
        endings, seats, games = observed.endings, observed.focal_seats, np.arange(len(self.games))
        sharing = self.places.seats if self.objective.unit is Unit.WINS and not self.places.is_together else 1
        dice = games - games % sharing  # By game: the one whose dice its experiments have.
        usual, counters = endings.outcomes(dice, seats), observed.of_seats[dice, :, seats]
        changes = np.zeros((len(usual), len(self.experiments)))
        counts = np.zeros((7, len(self.experiments)), np.int64)
        for at, experiment in enumerate(self.experiments):
            if experiment in self.ended:
                continue
            planned = self.planned.get(experiment, {})
            is_changed = changed_by(experiment, counters) | np.isin(seats, list(planned))
            counts[6, at] = is_changed.sum()
            for seat in np.unique(seats[is_changed]).tolist():
                chosen = is_changed & (seats == seat)
                player = runner.with_bots(planned[seat]) if seat in planned else runner
                numbers = observed.numbers[dice[chosen]]
                read = play_games(player, self._controls(experiment, seat), numbers, self.places.ending)
                again = Endings(read, self.places, self.objective)
                changes[chosen, at] = again.outcomes(np.arange(len(read)), seats[chosen]) - usual[chosen]
                stalled = endings.finished[dice[chosen]] & ~again.finished
                counted = [again.insisted, stalled, again.has_winner, again.decided, again.unavoidable]
                counts[:6, at] += np.sum([*counted, again.has_rare_choice], axis=1)
        offers = (counters[:, interventions.FIRST_OFFER] > 0).astype(np.int64)
        usual, changes, offers = (np.add.reduceat(each, games[::sharing]) for each in (usual, changes, offers))
        joint = np.column_stack([usual, changes]) if self.with_products else np.zeros((0, 0))
        offered, picked = (
            np.count_nonzero(observed.of_seats[:, at], axis=1)
            for at in (interventions.FIRST_OFFER, interventions.PICKS)
        )
        return Totals(
            games=len(games), finished=int(endings.finished.sum()), decided=int(endings.decided.sum()),
            samples=len(usual), tested_offers=_moments(offers),
            outcome=_moments(usual), of_all_seats=observed.of_all_seats.sum(axis=0), offered=_moments(offered),
            picked=_moments(picked), of_focal_seat=_moments(observed.of_focal_seat), change=_moments(changes),
            insisted=counts[0], stalled=counts[1], with_winner=counts[2], with_decision=counts[3],
            unavoidable=counts[4], with_rare_choice=counts[5], played_again=counts[6],
            products=np.einsum("gi,gj->ij", joint, joint),
        )  # fmt: skip

    def _controls(self, experiment: Experiment, focal_seat: int) -> list[int]:
        controls = [0] * (interventions.MARKS + self.places.size)
        controls[interventions.MODE], controls[interventions.PATIENCE] = experiment.mode, self.objective.patience
        controls[interventions.SUBJECTS] = 2**self.places.seats - 1 if experiment.is_for_all else 1 << focal_seat
        controls[interventions.LEARNERS], controls[interventions.ASKS_AGAIN] = self.places.learners, 1
        controls[interventions.RARE_CHOICES] = self.rare_choices
        for entry in experiment.entries:
            controls[interventions.MARKS + entry] = 1
        return [*controls, *self.ranks]
