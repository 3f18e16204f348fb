"""Learns the chances at one table. Two networks learn from different games, so where they differ shows their error."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from simulator._bots import inputs
from simulator._bots.bot import Bot, Goal
from simulator._bots.config import CHANCES, NETWORK, SELF_PLAY
from simulator._bots.machine import LEARNER, policy_of, set_weights
from simulator._bots.native.layout import PARTS, SAMPLE_COUNT, PlayGames, Reward
from simulator._bots.self_play import seed_of, training_for
from simulator._bots.weights import Smoother, first_weights
from simulator._bots.win_chances.layout import HOPELESS, Replay
from simulator._bots.win_chances.replaying import REPLAYER, SOURCES, Replayed, Replayer
from simulator._bots.win_chances.sharpening import Sharpening
from simulator._bots.win_chances.transcripts import Transcriber, Transcripts
from simulator._cache import Cache
from simulator._engine.progress import Activity
from simulator._engine.session import Session
from simulator._engine.workers import wait_for
from simulator._machine.native import hash_of
from simulator._model.design import Design
from simulator._position.game import CompiledGame, Traits
from simulator._position.layout import Sides

T = TypeVar("T")


class Network(NamedTuple):
    bot: Bot
    sharpening: Sharpening


_NETWORKS, _SEED = Cache("chances", list[Network], 200), seed_of(2**34)
_FOR_WINS = Reward(par=0.5, scale=0.5, squash=1)
_FIRST_GAMES = 128


@cache
def _version() -> str:
    return hash_of([*SOURCES, Path(__file__), Path(__file__).with_name("sharpening.py")])


@dataclass(frozen=True)
class Estimates:
    """For some games, whose rows follow each other."""

    by_network: np.ndarray  # By network, row and seat.
    states: np.ndarray
    shifts: np.ndarray  # By network and game.

    @property
    def chances(self) -> np.ndarray:
        return self.by_network.mean(axis=0)


class ChanceEstimator:
    """`effort` is a part of the usual."""

    def __init__(self, session: Session, design: Design, game: CompiledGame, effort: float = 1) -> None:
        for library in (LEARNER, REPLAYER):
            library.start_compiling()
        session.progress.show(Activity.COMPILING_LEARNER)
        session.interruptibly(lambda: (LEARNER.address(PlayGames), REPLAYER.address(Replay)))
        self._session, self._game, self._effort = session, game, effort
        self.transcriber = Transcriber(session, design, game)
        self._first = self.transcriber.play(_SEED, 0, _FIRST_GAMES)
        self._networks: list[Network] = []

    @property
    def has_chances(self) -> bool:
        """Not if games do not end, nobody wins them, or a team or a lone player always does."""
        winners = self._first.winners
        return len(winners) > 1 and bool(winners.any()) and not (self._game.sides is Sides.TOGETHER and winners.all())

    @property
    def rows_a_game(self) -> float:
        return self._first.rows / len(self._first) if len(self._first) else 1

    def estimates(self, games: Transcripts, words: np.ndarray | None = None, finds_shifts: bool = False) -> Estimates:
        def replayed(network: Network) -> Replayed:
            hopeless = network.sharpening.before(HOPELESS) if finds_shifts else 0
            raw = self._replayer(network.bot).play(games, words, hopeless)
            is_final = np.isin(np.arange(games.rows), games.last_rows)[:, None]
            return raw._replace(
                chances=np.where(is_final, raw.chances, network.sharpening(self._adding_up(raw.chances)))
            )

        found = self._side_by_side([partial(replayed, network) for network in self._learned()])
        chances = np.array([each.chances for each in found])
        return Estimates(chances, found[0].states, np.array([each.shifts for each in found]))

    def _replayer(self, bot: Bot) -> Replayer:
        return Replayer(self._game, policy_of(bot, self._game), self._session.stop)

    def _adding_up(self, chances: np.ndarray) -> np.ndarray:
        """Where all see the same and somebody always wins, the chances add up to 1, which evens out their errors."""
        game = self._game
        if game.sides is Sides.TOGETHER and not game.stepper.has_hidden:
            return np.repeat(chances.mean(axis=1, keepdims=True), game.players, axis=1)
        if game.sides is not Sides.RIVALS or game.has_private_secrets or not self._first.winners.all():
            return chances
        return chances / np.maximum(chances.sum(axis=1, keepdims=True), 1e-9)

    def _side_by_side(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        return [wait_for(running) for running in [self._session.threads.pool.submit(task) for task in tasks]]

    def _learned(self) -> list[Network]:
        game = self._game
        if not self._networks:
            table = [part.hex() for part in self.transcriber.identity]
            key = json.dumps([_version(), table, game.rules_hash, game.names_hash, self._effort])
            self._networks = _NETWORKS.get(key) or []
            if not self._networks:
                self._networks = self._learn()
                _NETWORKS.put(key, self._networks)
        return self._networks

    def _learn(self) -> list[Network]:
        self._session.progress.show("Learning the chances")
        per_game = self.rows_a_game * self._game.players
        width = len(self._start(self._first, _SEED).inputs)
        samples = CHANCES.samples * self._effort * min(CHANCES.usual_inputs / max(width, 1), 1)
        wanted = max(samples / min(per_game, CHANCES.samples_a_game), CHANCES.fewest_games * self._effort)
        count = min(wanted, CHANCES.work_of_bots * self._effort / self.transcriber.work_a_game, CHANCES.most_games)
        games = self.transcriber.play(_SEED, 0, 2 * max(int(count), _FIRST_GAMES))
        samples = min(samples, CHANCES.most_passes * games.rows * self._game.players / 2)

        def network(half: int) -> Network:
            bot, unseen = self._trained(games[half::2], samples, half), games[1 - half :: 2]
            unseen = unseen[: math.ceil(samples / per_game / 2)]
            chances = self._adding_up(self._replayer(bot).play(unseen).chances)
            outcomes = np.repeat(chances[unseen.last_rows], unseen.turns + 1, axis=0)
            chances, outcomes = (np.delete(each, unseen.last_rows, 0) for each in (chances, outcomes))
            return Network(bot, Sharpening.fitted(chances, outcomes, len(unseen)))

        return self._side_by_side([partial(network, half) for half in range(2)])

    def _start(self, games: Transcripts, seed: int) -> Bot:
        """From a seated bot, if that plays for the win."""
        game, bots = self._game, (trained.bot for trained in self.transcriber.bots.by_seat if trained)
        parent = next((bot for bot in bots if bot.goal is Goal.WIN and bot.reward.squash), None)
        blank = Bot(game.code_hash, Goal.WIN, _FOR_WINS, 0, Traits(), []).with_weights(first_weights(seed))
        network = replace(parent, reward=_FOR_WINS, depth=1) if parent else blank
        survey = policy_of(network, game, surveys=True)
        Replayer(game, survey, self._session.stop).play(games[: math.ceil(CHANCES.survey_rows / self.rows_a_game)])
        return inputs.grown(network, game, survey.observer.ranges, seed)

    def _trained(self, games: Transcripts, samples: float, half: int) -> Bot:
        """Toward lambda-returns, which at first look to the game's end and at last only a little ahead."""
        network = self._start(games, seed_of(_SEED, half))
        per_game = self.rows_a_game * self._game.players
        kept, rounds = (
            min(CHANCES.samples_a_game / per_game, 1),
            max(int(samples / CHANCES.samples_a_round), CHANCES.fewest_rounds),
        )
        size = math.ceil(samples / rounds / (kept * per_game))
        room = int(3 * size * kept * per_game + 100) * (len(network.inputs) + 3)
        policy, training, smoother = policy_of(network, self._game), training_for(network, 1, room), Smoother(network)
        replayer = Replayer(self._game, policy, self._session.stop)
        call = replayer.call
        call.samples, call.room, call.kept = np.zeros(room, np.int32), room, int(kept * PARTS)
        for round_ in range(rounds):
            left = 1 - round_ / rounds
            call.trace = 1 - 1 / max(self.rows_a_game * (CHANCES.last_horizon + left * left * left), 1.5)
            replayer.play(games[np.arange(round_ * size, (round_ + 1) * size) % len(games)])
            training.samples, training.seed = call.samples, seed_of(_SEED, half, round_)
            training.rate = int(SELF_PLAY.rate * left * left * PARTS)
            LEARNER.run(training)
            smoother.pull(training.weights, NETWORK.smoothing * call.samples[SAMPLE_COUNT] * training.rate / PARTS)
            set_weights(policy, training.weights)
        return network.with_weights(training.weights)
