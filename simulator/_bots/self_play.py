"""Plays and trains a bot. Work is cut up in the same way for any number of threads, and merged in a fixed order."""

from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.config import NETWORK, SCHEDULE, SELF_PLAY, Cycle
from simulator._bots.machine import LEARNER, Ban, forbid, policy_of, search_in, set_weights
from simulator._bots.native import layout
from simulator._bots.native.layout import (
    NARROW,
    OUTCOME_WORDS,
    PARTS,
    SAMPLES_AT_ONCE,
    WIDE,
    BotPolicy,
    PlayGames,
    Train,
)
from simulator._bots.weights import Smoother, revive
from simulator._engine.chunks import Stopped, aligned, aligned_copy
from simulator._errors import FairdiceError
from simulator._machine.structs import NULL
from simulator._model import chance
from simulator._model.game import MOST_SEATS
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame
from simulator._position.layout import Trait

_ACTORS, _MOST_ROOM = SELF_PLAY.actors, 1 << 21


class Stretch(NamedTuple):
    """A part of a cycle."""

    work: int
    cycle: Cycle
    start: float = 0
    end: float = 1
    rate: float = 1  # Times the usual one.
    revives: bool = False  # Idle units, at its end.
    probes: int = 0  # Not 0: the games are short and have secrets. A seat probes one of its first so many answers.


@dataclass(frozen=True)
class GameSeries:
    """Of games. With `others`, the bot has one seat, the next in each game."""

    seed: int
    last_turn: int
    others: Bot | BotPolicy | None = None
    opening: int = 0  # Half of them start with up to so many random answers.
    ban: Ban = ()  # For the bot's seat.


def seed_of(*numbers: int) -> int:
    """None that a user is likely to play, so that no bot is tested on the dice that it learned from."""
    key = 0
    for number in numbers:
        key = chance.game_key(key, number)
    return key >> 2


class SelfPlay:
    """Without a pool, all is done in the caller's thread."""

    def __init__(self, game: CompiledGame, pool: futures.Executor | None, stop: np.ndarray) -> None:
        self.game, self._pool, self._stop = game, pool, stop
        self.on_work: Callable[[int], None] | None = None
        self._positions = [CompiledPosition(game) for _ in range(_ACTORS)]
        self._searches = list(map(search_in, self._positions))
        self.work = self.games = 0  # So far; and of the games, those that were learned from.

    def _together(self, tasks: Sequence[Callable[[], int]]) -> list[int]:
        if not self._pool:
            return [task() for task in tasks]
        running = [self._pool.submit(task) for task in tasks]
        while futures.wait(running, timeout=0.2).not_done:  # All, also after a fault: they write to our buffers.
            pass
        return [future.result() for future in running]

    def _policy(self, player: Bot | BotPolicy) -> BotPolicy:
        return policy_of(player, self.game) if isinstance(player, Bot) else player

    def _calls(self, policy: BotPolicy, series: GameSeries) -> list[PlayGames]:
        """By actor."""
        others = self._policy(series.others) if series.others else NULL
        forbid(policy, series.ban)
        for search in self._searches:
            search.traits[:] = policy.traits
        seed, last_turn, opening = series.seed, series.last_turn, series.opening
        return [
            PlayGames(
                search=search, policy=policy, others=others, seed=seed, last_turn=last_turn, opening=opening,
                stop=self._stop,
            )
            for search in self._searches
        ]  # fmt: skip

    def _act(self, position: CompiledPosition, call: PlayGames) -> int:
        played = LEARNER.run(call)
        if played >= 0:
            return played
        if self._stop[0]:
            raise Stopped
        raise FairdiceError(
            f"{position.fault()} (In turn {position.turns} of a game that the bot was learning from. "
            "It tries every legal option, also those that no strategy takes.)"
        )

    def _play(self, calls: Sequence[PlayGames], *beside: Callable[[], int]) -> tuple[list[int], int]:
        """What each task returns, those beside the actors first; and the actors' work."""
        actors = list(zip(self._positions, calls, strict=False))
        tasks: list[Callable[[], int]] = [partial(self._act, position, call) for position, call in actors]
        results = self._together([*beside, *tasks])
        return results, self._note(sum(position.registers.work for position, _ in actors))

    def _note(self, work: int) -> int:
        self.work += work
        if self.on_work:
            self.on_work(self.work)
        return work

    def survey(self, bot: Bot, series: GameSeries, work: int, exploring: float) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes of some games, and the ranges of all features in them."""
        call = self._calls(policy_of(bot, self.game, surveys=True), series)[0]
        call.games, call.work, call.exploring = SCHEDULE.survey_games, work, int(exploring * PARTS)
        call.outcomes = np.zeros((call.games, OUTCOME_WORDS), np.int64)
        (played,), _ = self._play([call])
        return call.outcomes[:played], call.policy.observer.ranges

    def play(self, player: Bot | BotPolicy, series: GameSeries, games: int) -> np.ndarray:
        """Their outcomes, for the next seat in each."""
        calls, outcomes = self._calls(self._policy(player), series), np.zeros((games, OUTCOME_WORDS), np.int64)
        for at, call in enumerate(calls):
            first, last = games * at // _ACTORS, games * (at + 1) // _ACTORS
            call.first, call.games, call.outcomes = first, last - first, outcomes[first:]
        self._play(calls)
        return outcomes

    def train(self, bot: Bot, series: GameSeries, stretch: Stretch, mean: np.ndarray | None = None) -> Bot:
        """In rounds. While the actors play one with a copy of the weights, the network learns from the one before.

        `mean` is set to that of the weights after each round.
        """
        policy, cycle = policy_of(bot, self.game), stretch.cycle
        room = min(2 * SELF_PLAY.samples_a_round // _ACTORS * (len(bot.inputs) + 3), _MOST_ROOM)
        calls, samples = self._calls(policy, series), np.zeros((2, _ACTORS, room), np.int32)
        for call in calls:
            call.room, call.trace = room, PARTS if stretch.probes else int(cycle.trace * PARTS)
            call.forgives = cycle.forgives
            call.probes, call.probing = stretch.probes, int(SELF_PLAY.probing * PARTS) if stretch.probes else 0
            call.steps = np.zeros(MOST_SEATS + layout.STEP_WORDS * layout.MOST_STEPS)
        training, smoother = training_for(bot, _ACTORS, room), Smoother(bot)
        mixes = bot.traits.include(Trait.NEEDS_MIXING) and not series.others
        longest = min(stretch.work // SELF_PLAY.fewest_rounds, SELF_PLAY.longest_round)
        acting, kept, done, round_, waiting = longest // 8, 1.0, 0, 0, 0
        while done < stretch.work:
            left = 1 - stretch.start - (stretch.end - stretch.start) * done / stretch.work
            exploring = SELF_PLAY.exploring * cycle.exploring * left + SELF_PLAY.least_exploring
            training.samples, training.seed = samples[round_ % 2 - 1], seed_of(series.seed, round_)
            training.rate = int(SELF_PLAY.rate * stretch.rate * left * left * (left if stretch.probes else 1) * PARTS)
            for at, call in enumerate(calls):
                call.seed, call.first, call.work = training.seed, (at << 32) + round_ + at, acting // _ACTORS + 1
                call.exploring, call.kept = int(exploring * PARTS), int(kept * PARTS)
                call.samples = samples[round_ % 2, at]
            (trained, *played), acted = self._play(calls, partial(_learn, training, smoother, waiting))
            set_weights(policy, training.weights)
            if mean is not None:
                mean += (training.weights - mean) / (round_ + 1)
            made = int(samples[round_ % 2, :, layout.SAMPLE_COUNT].sum())
            done += acted + self._note(trained)
            self.games += sum(played)
            if waiting and made:  # The learning must not hold the actors up.
                work_a_decision = acted * kept / made
                kept = (kept + min(work_a_decision * waiting / trained, 1)) / 2
                # Mixed play goes round in circles, and settles only where the weights move little between rounds.
                shortening = max(0 if stretch.probes else left * left, SELF_PLAY.shortest_mixing_round) if mixes else 1
                acting = int(min(SELF_PLAY.samples_a_round * work_a_decision / kept, longest) * shortening)
            waiting, round_ = made, round_ + 1
        if stretch.revives:
            revive(training.weights, training.moments.reshape(-1, 2, WIDE)[:, 1], series.seed)
        return bot.with_weights(training.weights)


def _learn(training: Train, smoother: Smoother, samples: int) -> int:
    work = LEARNER.run(training)
    smoother.pull(training.weights, NETWORK.smoothing * samples * training.rate / PARTS)
    return work


def training_for(bot: Bot, buffers: int, room: int) -> Train:
    rows, inputs = len(bot.weights), len(bot.inputs)
    weights, slopes = aligned_copy(bot.weights, np.float32), np.zeros(rows, np.float32)
    spans = np.zeros((inputs + 1, 2), np.int64)
    for at, given in enumerate(bot.inputs):
        if not given.is_label and given.size > 2:
            span = bot.rows[given.name]
            spans[at], slopes[span] = (span.start, span.stop), given.slopes
    return Train(
        weights=weights, rows=rows, squashes=bool(bot.reward.squash), moments=aligned(2 * (rows + inputs) * WIDE),
        counts=np.zeros(rows + inputs, np.int64), inputs=inputs, spans=spans, slopes=slopes,
        buffers=buffers, room=room, order=np.zeros(buffers * room // 2, np.int64),
        transposed=aligned(NARROW * WIDE), transposed_gradient=aligned(NARROW * WIDE), gradient=aligned(weights.size),
        uses=aligned(rows), wide_totals=aligned(WIDE),
        users=np.zeros(rows, np.int64), used_rows=np.zeros(rows, np.int32),
        wide_outputs=aligned(SAMPLES_AT_ONCE * WIDE), wide_errors=aligned(SAMPLES_AT_ONCE * WIDE),
        narrow_errors=aligned(SAMPLES_AT_ONCE * NARROW), pairs=np.zeros(4 * inputs + 4, np.int32),
        sums=aligned(2 * WIDE),
    )  # fmt: skip
