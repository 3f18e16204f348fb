"""Plays a design's games and notes every answer, so that a position can play them again without its players."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from simulator._bots.playing import BotFollower, SeatedBots
from simulator._engine.chunks import Fault, Kernel
from simulator._engine.session import Session
from simulator._engine.workers import wait_for
from simulator._machine import layout
from simulator._machine.consulting import NEW_GAME
from simulator._model.design import Design
from simulator._position.game import CompiledGame

_GAMES_A_TASK, _ROOM_A_GAME = 250, 500


@dataclass(frozen=True)
class Transcripts:
    """Of finished games."""

    seed: int
    numbers: np.ndarray
    turns: np.ndarray
    winners: np.ndarray  # A bit for each seat.
    starts: np.ndarray  # In the answers.
    answers: np.ndarray  # Each game's end with NEW_GAME.

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, games: slice | np.ndarray) -> Self:
        numbers, turns, winners, starts = (
            np.ascontiguousarray(each[games]) for each in (self.numbers, self.turns, self.winners, self.starts)
        )
        return replace(self, numbers=numbers, turns=turns, winners=winners, starts=starts)

    @property
    def rows(self) -> int:
        return int(self.turns.sum()) + len(self)

    @property
    def last_rows(self) -> np.ndarray:
        """A game has a row after its set-up, and one after each turn."""
        return np.cumsum(self.turns + 1) - 1

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        offsets = np.cumsum([0, *(len(part.answers) for part in parts)])
        columns = [
            (part.numbers, part.turns, part.winners, part.starts + offset, part.answers)
            for part, offset in zip(parts, offsets, strict=False)
        ]
        return cls(parts[0].seed, *map(np.concatenate, zip(*columns, strict=True)))


class _Listening(NamedTuple):
    """Gives a kernel the follower that takes the notes."""

    identity: str
    listener: BotFollower

    def follower(self) -> BotFollower:
        return self.listener


class Transcriber:
    def __init__(self, session: Session, design: Design, game: CompiledGame) -> None:
        session.seat([design])
        seated = design.bot_slot.bots
        self.bots = (
            seated if isinstance(seated, SeatedBots) else SeatedBots(game, (None,) * design.players, design.max_turns)
        )
        self._session, self._design = session, design if seated else design.with_bots(self.bots)
        self._kernels = session.kernels(self._design)

    @property
    def identity(self) -> list[bytes]:
        """All that its games depend on."""
        return self._kernels.identity(self._design)

    @property
    def work_a_game(self) -> float:
        return max((trained.record.work_a_game for trained in self.bots.by_seat if trained), default=1)

    def play(self, seed: int, first: int, games: int) -> Transcripts:
        kernel = self._kernels.tiers.scalar_kernel(self._design, games)
        size = min(_GAMES_A_TASK, -(-games // self._session.threads.slots))
        tasks = [
            self._session.threads.pool.submit(
                partial(self._play, kernel, seed, start, min(size, first + games - start))
            )
            for start in range(first, first + games, size)
        ]
        try:
            return Transcripts.joined([wait_for(task) for task in tasks])
        except Fault as fault:
            raise self._kernels.explained(fault, self._design, seed) from None

    def _play(self, kernel: Kernel, seed: int, first: int, games: int) -> Transcripts:
        follower, room = self.bots.follower(), _ROOM_A_GAME * games
        rows = np.empty((games, len(self._kernels.recipe.selection.columns)), np.int32)
        while True:
            follower.transcribe(written := np.zeros(room, np.int64))
            replace(kernel, bots=_Listening("", follower)).play(seed, first, None, rows, self._session.stop)
            if follower.written <= room:
                break
            room = follower.written
        answers, finished = np.append(written[: follower.written], NEW_GAME), np.flatnonzero(rows[:, layout.FINISHED])
        turns, winners = (rows[finished, column].astype(np.int64) for column in (layout.TURNS, layout.WINNERS))
        starts = np.flatnonzero(answers == NEW_GAME)[finished] + 1
        return Transcripts(seed, first + finished, turns, winners, starts, answers)
