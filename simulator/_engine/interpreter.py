"""Plays a game as plain Python: for `--interpret`, for replays, and to word a fault that a kernel has met."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from simulator._engine import layout
from simulator._errors import FairdiceError, blame, is_authors_file, place
from simulator._model import chance, proofread, referee
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.strategy import NO_MEMORY

_MOST_LINES = layout.MOST_LOOP_STEPS // 4


class GameFault(FairdiceError):
    """A game or a strategy did something wrong in play."""


class _Stopped(BaseException):
    """A fault whose message has its place already. Not an Exception, so that no `except` can swallow it."""


class Umpire:
    """Runs one game. Subclass it to listen in, or to script the dice."""

    def __init__(self, design: Design, seed: int = 0, number: int = 0, detail: bool = False) -> None:
        self.design, self.rules, self.number, self.detail = design, design.rules, number, detail
        self.mistake_chances = design.mistake_chances
        self.seat = 0
        self.asked: Any = None  # The player whose strategy is choosing.
        self.building: Any = None  # The player whose state is being created.
        self._key = chance.game_key(seed, number)
        self._restart(0, 0)
        self.game: Any = object.__new__(design.game)
        self.game._populate(self)
        vars(self.game)["rules"] = design.rules

    def _restart(self, slot: int, extra_turns: int) -> None:
        self._slot, self._extra_turns, self._draws, self._lines = slot, extra_turns, [0, 0, 0], 0

    def draw(self, count: int, stream: int | None) -> int:
        if not (hasattr(count, "__index__") and 1 <= count <= chance.MOST_FACES):
            raise FairdiceError(f"Cannot draw from {count} faces or items. It takes 1 to {chance.MOST_FACES:,}.")
        if stream is None:
            stream = referee.DICE if self.asked is None else referee.STRATEGY
        self._draws[stream] += 1
        return (
            chance.word(self._key, self._slot, self._extra_turns, stream, self._draws[stream] - 1) * int(count)
            >> chance.WORD_BITS
        )

    def consult(self, choice: str, options: Any, player: Any) -> Any:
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
        if vars(strategy).keys() != memory.keys() or any(vars(strategy)[name] is not memory[name] for name in memory):
            raise _Stopped(f"{proofread.where(method)}{NO_MEMORY}")
        self.asked = None
        return answer

    def say(self, text: str, dice: Any) -> None:
        pass

    def note(self, what: str, value: Any, player: Any) -> None:
        pass

    def begin(self) -> None:
        referee.begin(self.game, self.detail)

    def take_turn(self) -> None:
        game = self.game
        self._restart(game._round * chance.SLOTS_A_ROUND + self.seat, self._extra_turns + 1 if game._again else 0)
        referee.take_turn(game, self.design.max_turns, self.detail)
        if not game._again:
            self.seat = (self.seat + 1) % self.design.players

    def play(self) -> list[int]:
        """Plays the game to its end and returns its row."""
        with self._explaining(), self._watched():
            self.begin()
            while not self.game._stopped:
                self.take_turn()
            self.seat = 0
            self._restart(1, 0)
            if self.game._over:
                referee.conclude(self.game)
            return [int(value) for value in referee.outcome(self.game, self.detail)]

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
                message = str(error) if isinstance(error, _Stopped) else blame(error)
                if self.asked is not None:
                    when += f", while {_title(self.design.line_up[self.asked.index])} was choosing"
            raise GameFault(f"{message} ({when}.)") from error

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Counts the lines that an author's code runs in a turn, unless a debugger is at work."""
        if sys.gettrace() is not None or self.design.plan.shelf.is_shipped(self.design.line_up):
            yield
            return
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            if sys.gettrace() == self._on_call:
                sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        code = frame.f_code
        if code not in _CHECKED:
            is_authors = is_authors_file(code.co_filename) and not code.co_filename.startswith("<frozen")
            if is_authors and (line := chance.line_of_foreign_chance(code, frame.f_globals)):
                raise _Stopped(f"{place(code.co_filename, line)}: {chance.FOREIGN_CHANCE}")
            _CHECKED[code] = is_authors
        return self._on_line if _CHECKED[code] else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
        self._lines += 1
        if self._lines > _MOST_LINES:
            where = place(frame.f_code.co_filename, frame.f_lineno)
            raise _Stopped(
                f"{where}: This turn never ends: it has run {_MOST_LINES:,} lines. Check the loop's way out."
            )
        return self._on_line


_CHECKED: dict[CodeType, bool] = {}


def _title(strategy: Any) -> str:
    return f"strategy {type(strategy).__name__} ({strategy!r})"
