"""Bots at play: they follow a game in a position of their own, and answer when they are asked."""

import hashlib
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from simulator._bots.bot import Bot, Goal
from simulator._bots.machine import LEARNER, Ban, Level, at_level, forbid, policy_of, search_in
from simulator._bots.native.layout import BotPolicy
from simulator._bots.rewards import expected_outcome
from simulator._bots.trained import TrainedBot
from simulator._errors import FairdiceError
from simulator._machine import consulting, layout
from simulator._machine.consulting import Consult
from simulator._machine.stepper_layout import MOST_ITEMS
from simulator._machine.structs import address_of
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame


class PolicyPlayer:
    """`_machine/consulting.py` says what each request does."""

    def __init__(self, game: CompiledGame, by_seat: Sequence[BotPolicy | None], last_turn: int) -> None:
        self.position, self._by_seat = CompiledPosition(game), by_seat
        self.search, self.flags = search_in(self.position), np.zeros(MOST_ITEMS, np.int64)
        policies = np.array([address_of(policy.memory) if policy else 0 for policy in by_seat], np.int64)
        for policy in filter(None, by_seat):
            self.search.traits[:] |= policy.traits
        search = address_of(self.search.memory)
        self._call = Consult(flags=self.flags, search=search, policies=policies, last_turn=last_turn)

    def attach(self, work: np.ndarray, plays_again: bool) -> None:
        if plays_again:
            self._call.answers = np.zeros(consulting.REMEMBERED, np.int64)
        addresses = LEARNER.address(Consult), address_of(self._call.memory), address_of(self.flags)
        work[[layout.BOTS_DRIVER, layout.BOTS_CALL, layout.BOTS_FLAGS]] = addresses
        weakref.finalize(work, [self].clear)  # The buffer has only addresses, so this keeps us alive.

    def transcribe(self, transcript: np.ndarray) -> None:
        self._call.transcript, self._call.room, self._call.written = transcript, len(transcript), 0

    @property
    def written(self) -> int:
        """The room that the transcript takes, which may be more than it has."""
        return self._call.written

    def _ask(self, request: int, argument: int = 0) -> int:
        self._call.request, self._call.argument = request, argument
        reply = LEARNER.run(self._call)
        if reply == consulting.LOST:
            raise FairdiceError(consulting.LOST_TRACK)
        return reply

    def start(self, key: int) -> None:
        self._ask(consulting.START, key - (key >> 63 << 64))

    def think(self, options: int) -> int:
        self.search.values[:] = np.nan
        return self._ask(consulting.THINK, options)

    def think_again(self, options: int) -> int:
        return self._ask(consulting.THINK_AGAIN, options)

    def hear(self, answer: int) -> None:
        self._ask(consulting.HEAR, answer)

    def catch_up(self) -> None:
        self._ask(consulting.CATCH_UP)

    def evaluate(self, answer: int) -> tuple[float, np.ndarray | None]:
        """Its value, and the features that it leads to unless it ends the game."""
        self._ask(consulting.EVALUATE, answer)
        search, seat = self.search, self.search.chooser
        observer = cast(BotPolicy, self._by_seat[seat]).observer
        return search.value, None if search.best_ends else self.position.shown(observer, seat)


@dataclass(frozen=True, eq=False)
class SeatedBots:
    game: CompiledGame
    by_seat: tuple[TrainedBot | None, ...]
    last_turn: int
    levels: Mapping[int, Level] = field(default_factory=dict)  # By seat, for those that are no experts.
    bans: Mapping[int, Ban] = field(default_factory=dict)  # By seat: those that its bot knows of.

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Without the policies, which hold addresses."""
        return SeatedBots, (self.game, self.by_seat, self.last_turn, self.levels, self.bans)

    @cached_property
    def identity(self) -> str:
        digests = (trained.digest if trained else "" for trained in self.by_seat)
        return hashlib.sha256(" ".join([*digests, *map(repr, self.levels.items())]).encode()).hexdigest()

    @cached_property
    def policies(self) -> list[BotPolicy | None]:
        players = [(trained, self.levels.get(seat)) for seat, trained in enumerate(self.by_seat)]
        loaded = {
            (trained, level): at_level(policy_of(trained.bot, self.game), level) if trained else None
            for trained, level in dict.fromkeys(players)
        }
        for seat, ban in self.bans.items():
            forbid(cast(BotPolicy, loaded[players[seat]]), ban)
        return [loaded[player] for player in players]

    def knowing(self, seat: int, ban: Ban, bot: Bot) -> "SeatedBots":
        """With that seat's bot replaced by one that plans for the ban."""
        by_seat = (replace(each, bot=bot) if each and at == seat else each for at, each in enumerate(self.by_seat))
        return replace(self, by_seat=tuple(by_seat), bans={seat: ban})

    def follower(self) -> "BotFollower":
        return BotFollower(self)


class BotFollower(PolicyPlayer):
    def __init__(self, bots: SeatedBots) -> None:
        super().__init__(bots.game, bots.policies, bots.last_turn)
        self._bots = bots

    def worths(self, options: Sequence[object], is_subset: bool) -> list[tuple[object, float]]:
        trained, values = self._bots.by_seat[self.position.registers.asked], self.search.values
        assert trained
        sign = -1 if trained.bot.goal is Goal.SCORE and self._bots.game.lowest_score_wins else 1
        return [
            (
                [item for place, item in enumerate(options) if at >> place & 1] if is_subset else options[at],
                sign * expected_outcome(trained.bot, float(values[at])),
            )
            for at in np.argsort(-values, kind="stable")[: np.count_nonzero(~np.isnan(values))].tolist()
        ]
