"""Replays transcripts beside a network that gives the chances."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from simulator._bots import machine
from simulator._bots.machine import search_in
from simulator._bots.native.layout import BotPolicy
from simulator._bots.win_chances.layout import MOST_TRIED, Replay
from simulator._bots.win_chances.transcripts import Transcripts
from simulator._engine.chunks import Stopped
from simulator._errors import FairdiceError
from simulator._machine import consulting, native
from simulator._machine.stepper_layout import ITEMS
from simulator._position import state_map
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame

SOURCES = [*machine.SOURCES, *(Path(__file__).with_name(name) for name in ("layout.py", "drivers.py"))]
REPLAYER = native.Library("simulator._bots.win_chances.drivers", SOURCES)


class Replayed(NamedTuple):
    """The games' rows follow each other: one after the set-up, and one after each turn."""

    chances: np.ndarray  # By row and seat.
    states: np.ndarray  # By row and word.
    shifts: np.ndarray  # By game: the most that a hopeless player could move between two others.


class Replayer:
    """For one thread."""

    def __init__(self, game: CompiledGame, policy: BotPolicy, stop: np.ndarray) -> None:
        self._game, self._position = game, CompiledPosition(game)
        search = search_in(self._position)
        search.traits[:] = policy.traits
        nothing = np.zeros(0)
        self.call = Replay(
            search=search, policy=policy, stopped_word=game.state.word(state_map.STOPPED), stop=stop, seed=0, games=0,
            numbers=nothing, turns=nothing, starts=nothing, transcript=nothing, chances=nothing,
        )  # fmt: skip

    def play(self, games: Transcripts, words: np.ndarray | None = None, hopeless: float = 0) -> Replayed:
        """Players with less than a `hopeless` chance are tried as kingmakers."""
        call, game, players = self.call, self._game, self._game.players
        call.seed = games.seed - (games.seed >> 63 << 64)
        call.games, call.numbers, call.turns = len(games), games.numbers, games.turns
        call.starts, call.transcript = games.starts, games.answers
        call.words = np.zeros(0, np.int64) if words is None else words
        call.width, call.states = len(call.words), np.zeros((games.rows, len(call.words)), np.int64)
        call.chances, call.places = np.zeros((games.rows, players)), np.zeros((games.rows, players), np.int64)
        shifts = np.zeros(len(games))
        if hopeless:
            call.hopeless = hopeless
            call.shifts, call.outlooks = shifts, np.zeros((MOST_TRIED + 1, players))
            call.saved = np.zeros(ITEMS + game.stepper.frame_words + game.saved_words, np.int64)
        if REPLAYER.run(call) < 0:
            raise Stopped if call.stop[0] else FairdiceError(consulting.LOST_TRACK)
        return Replayed(call.chances, call.states, shifts)
