"""Plays a game as plain Python: for `--interpret`, for replays, and to word a fault that a kernel has met."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

import numpy as np

from simulator._engine.live import LiveState
from simulator._errors import FairdiceError, Line, PlacedError, blame, is_authors_file, place
from simulator._machine import layout
from simulator._metrics.selection import Selection
from simulator._model import chance, order, proofread, referee
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.in_play import PLAYING
from simulator._model.memory import no_memory_message
from simulator._model.schema import EXTRA_TURNS, SEAT
from simulator._model.state import Record
from simulator._model.state_messages import declaration_for
from simulator._model.strategy import Strategy

TraceFunction = Callable[[FrameType, str, object], Any]
_MOST_LINES = layout.MOST_LOOP_STEPS // 4


class GameFault(FairdiceError):
    """A game or a strategy did something wrong in play."""

    def __init__(self, message: str, seed: int | None = None, number: int | None = None) -> None:
        super().__init__(message)
        self.seed, self.number = seed, number  # Of the game, where that is known. A pilot has a seed of its own.


class _Stopped(BaseException):
    """A fault whose message has its place already. Not an Exception, so that no `except` can swallow it."""


class Match:
    """One game in play. Subclass it to listen in, or to script the dice."""

    def __init__(self, design: Design, seed: int = 0, number: int = 0, selection: Selection | None = None) -> None:
        self.design, self.rules, self.seed, self.number = design, design.rules, seed, number
        self.selection = selection or Selection(design, detail=False)
        self.mistake_chances = design.mistake_chances
        self.seat, self.extra_turns = order.FIRST_SEAT, 0
        self.asked: Record | None = None
        self._key = chance.game_key(seed, number)
        self._restart_dice(chance.SETUP_SLOT)
        self.follower = design.bot_slot.bots.follower() if design.bot_slot.bots else None
        if self.follower:
            self.follower.start(self._key)
        self.intervention, self.intervention_words = (
            design.intervention,
            [0] * (design.intervention.words if design.intervention else 0),
        )
        self.state = LiveState(self, design)
        self.game = self.state.root
        self._line: Line | None = None  # The author's that is running.
        vars(self.game)["rules"] = design.rules

    def _restart_dice(self, slot: int, repeats: int = 0) -> None:
        self._slot, self._repeats, self._draws, self._lines = slot, repeats, [0, 0, 0], 0

    def assign(self, record: Record, name: str, value: object) -> None:
        self.state.assign(record, name, value)

    def adopt(self, record: Record) -> None:
        self.state.adopt(record)

    def memory_of(self, seat: int) -> Record:
        part = self.design.line_up[seat]._memory_
        assert part
        memory: Record = vars(self.game)[part.path[0]][seat]
        return memory

    def draw(self, count: int, stream: int | None) -> int:
        if not (hasattr(count, "__index__") and 1 <= count <= chance.MOST_FACES):
            raise FairdiceError(f"Cannot draw from {count} faces or items. It takes 1 to {chance.MOST_FACES:,}.")
        if stream is None:
            stream = referee.DICE if self.asked is None else referee.STRATEGY
        self._draws[stream] += 1
        return (
            chance.word(self._key, self._slot, self._repeats, stream, self._draws[stream] - 1) * int(count)
            >> chance.WORD_BITS
        )

    def consult(self, choice: str, options: Any, player: Player) -> object:
        if self.asked is not None:
            raise FairdiceError(f"A strategy cannot put the choice '{choice}'.")
        if not len(options) and not isinstance(self.design.game._choices[choice], Subset):
            raise FairdiceError(f"The choice '{choice}' was put with no options. Ask only when there is one.")
        strategy = self.design.prepared[player.index]
        method, memory = strategy._answer(self.design.game, choice), dict(vars(strategy))
        assert method
        offered = list(options) if isinstance(options, list) else options
        self.asked = player
        answer = method(*[strategy, self.game, offered][: referee.argument_count(method)])
        for name, value in vars(strategy).items():
            if name not in memory or value is not memory[name]:
                raise _Stopped(f"{proofread.where(method)}{no_memory_message(name, declaration_for(type(value)))}")
        self.asked = None
        return answer

    def say(self, text: str, dice: Sequence[object]) -> None:
        pass

    def note(self, what: str, value: object, player: Player | None) -> None:
        pass

    def _run(self, part_of_play: Callable[..., None], *arguments: object) -> None:
        token = PLAYING.set(self)
        try:
            part_of_play(self.game, *arguments)
        finally:
            PLAYING.reset(token)

    def begin(self) -> None:
        self._run(referee.begin, self.selection.measures)
        self.state.assigned.settle()

    def take_turn(self) -> None:
        game, players = self.game, self.design.players
        repeats = order.turns_had(game) if game._features_.has_order else self.extra_turns
        self._restart_dice(chance.turn_slot(game._round, self.seat), repeats)
        self._run(referee.take_turn, self.design.max_turns, self.selection.measures)
        self.state.assigned.settle()
        self.seat, self.extra_turns = order.following(self.seat, self.extra_turns, game._again, players)

    def conclude(self) -> list[int]:
        """The row of a game that has stopped."""
        self.seat, self.extra_turns = order.FIRST_SEAT, 0
        self._restart_dice(chance.SCORING_SLOT)
        if self.game._over:
            self._run(referee.conclude)
            self.state.assigned.settle()
        return [int(column.read(self.game)) for column in self.selection.columns]

    def play(self) -> list[int]:
        """Plays the game to its end and returns its row."""
        with self.supervised():
            self.begin()
            while not self.game._stopped:
                self.take_turn()
            return self.conclude()

    def words(self) -> np.ndarray:
        """The state, laid out as a scalar kernel has it."""
        words = self.state.words()
        words[SEAT], words[EXTRA_TURNS] = self.seat, self.extra_turns
        return words

    @contextmanager
    def supervised(self) -> Iterator[None]:
        """Whatever goes wrong inside becomes a GameFault with its place."""
        with self._explaining(), self._watched():
            yield

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (Exception, _Stopped) as error:
            if type(error).__name__ == "BdbQuit":
                raise KeyboardInterrupt from None
            turns = vars(self.game)["_turns"]
            when = f"In game {self.number}, {f'turn {turns}' if turns else 'setup'}"
            if isinstance(error, referee.IllegalChoice):
                strategy = self.design.line_up[error.player.index]
                where = proofread.where(strategy._answer(self.design.game, error.choice))
                message = f"{where}{_title(strategy)} in {error.player} {error}"
            else:
                message = str(error) if isinstance(error, _Stopped | PlacedError) else blame(error)
                if self.asked is not None:
                    when += f", while {_title(self.design.line_up[self.asked.index])} was choosing"
            raise GameFault(f"{message} ({when}.)", self.seed, self.number) from error

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Counts the lines that an author's code runs in a turn, unless a debugger is at work."""
        if sys.gettrace() is not None or self.design.plan.catalogue.is_shipped(self.design.line_up):
            yield
            return
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            if sys.gettrace() == self._on_call:
                sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> "TraceFunction | None":
        code = frame.f_code
        if code not in _CHECKED:
            is_authors = is_authors_file(code.co_filename) and not code.co_filename.startswith("<frozen")
            if is_authors and (line := chance.line_of_foreign_chance(code, frame.f_globals)):
                raise _Stopped(f"{place(code.co_filename, line)}: {chance.FOREIGN_CHANCE}")
            _CHECKED[code] = is_authors
        return self.on_line if _CHECKED[code] else None

    def on_line(self, frame: FrameType, event: str, argument: object) -> TraceFunction:
        self.state.assigned.check(self._line)
        caller = frame.f_back if event == "return" else frame
        self._line = (caller.f_code.co_filename, caller.f_lineno) if caller and caller.f_trace else self._line
        self._lines += 1
        if self._lines > _MOST_LINES:
            where = place(frame.f_code.co_filename, frame.f_lineno)
            raise _Stopped(
                f"{where}: This turn never ends: it has run {_MOST_LINES:,} lines. Check the loop's way out."
            )
        return self.on_line


_CHECKED: dict[CodeType, bool] = {}


def _title(strategy: Strategy) -> str:
    return f"strategy {type(strategy).__name__} ({strategy!r})"
