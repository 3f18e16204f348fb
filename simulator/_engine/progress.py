"""A progress bar for work that takes a while: on a terminal's standard error, or as one line in a notebook."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from enum import Enum

_DELAY, _EVERY, _WIDTH = 0.4, 0.2, 30

# Called at each step of progress, on the thread that set it. It may raise, since those are safe moments to give up.
LISTENER: ContextVar[Callable[["Progress"], None] | None] = ContextVar("listener", default=None)


class Activity(Enum):
    """What a command is doing, with the words that are shown for it."""

    PLAYING = "Playing"
    COMPILING = "Compiling"
    COMPILING_LEARNER = "Compiling the learner, which takes ten seconds the first time"


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class _TerminalLine:
    def __init__(self) -> None:
        self._stream, self._longest = sys.stderr, 0

    def show(self, line: str) -> None:
        line = line[-(shutil.get_terminal_size().columns - 1) :]  # A line that wraps could not be replaced.
        self._longest = max(self._longest, len(line))
        print(f"\r{line:<{self._longest}}", end="", file=self._stream, flush=True)

    def end(self, line: str) -> None:
        if self._longest:
            print(f"\r{'':<{self._longest}}\r", end="", file=self._stream, flush=True)


class _NotebookLine:
    """One output that is replaced: a notebook would keep every line that is printed."""

    def __init__(self) -> None:
        self._name: str | None = None

    def show(self, line: str) -> None:
        from IPython.display import display

        is_update, self._name = self._name is not None, self._name or os.urandom(8).hex()
        display({"text/plain": line}, raw=True, display_id=self._name, update=is_update)

    def end(self, line: str) -> None:
        if self._name:
            self.show(line)


class Progress:
    def __init__(self, is_wanted: bool = True) -> None:
        self._activity: Activity | str = Activity.PLAYING
        self._done = self._total = 0
        self._share: float | None = None
        self.stage = ""  # Which part of a long command is running. It is shown before the activity.
        self._closed = threading.Event()
        self._painter: threading.Thread | None = None
        self._line: _TerminalLine | _NotebookLine | None = None
        if is_wanted and os.environ.get("FAIRDICE_PROGRESS") != "0":
            is_terminal = bool(sys.stderr and sys.stderr.isatty())
            self._line = _NotebookLine() if _in_notebook() else _TerminalLine() if is_terminal else None

    @property
    def is_compiling(self) -> bool:
        return self._activity in (Activity.COMPILING, Activity.COMPILING_LEARNER)

    @property
    def doing(self) -> str:
        return self.stage + (self._activity.value if isinstance(self._activity, Activity) else self._activity)

    @property
    def share(self) -> float | None:
        """How much of the current activity is done, if that is known."""
        if self._activity is not Activity.PLAYING or self.stage:
            return self._share
        return self._done / max(self._total, 1)

    def show(self, activity: Activity | str, share: float | None = None) -> None:
        """A string is only a caption, for an activity that nothing needs to recognise."""
        self._activity, self._share = activity, share
        self._tell_listener()
        if self._line and not self._painter:
            self._painter = threading.Thread(target=self._paint, args=[self._line], daemon=True)
            self._painter.start()

    def expect(self, games: int) -> None:
        self._total += games
        self.show(Activity.PLAYING)

    def advance(self, games: int) -> None:
        self._done += games
        self._tell_listener()

    def _tell_listener(self) -> None:
        if listener := LISTENER.get():
            listener(self)

    def close(self) -> None:
        self._closed.set()
        if self._painter:
            self._painter.join()

    def _as_line(self) -> str:
        share = self.share
        if share is None:
            return f"{self.doing}..."
        bar = f"[{'#' * int(share * _WIDTH):<{_WIDTH}}]"
        if self._activity is Activity.PLAYING:
            return f"{bar} {share:4.0%} of {self._total:,} games"
        return f"{self.doing} {bar} {share:.0%}..."

    def _paint(self, line: _TerminalLine | _NotebookLine) -> None:
        start, wait = time.monotonic(), _DELAY
        while not self._closed.wait(wait):
            wait = _EVERY
            line.show(f"{self._as_line()} {time.monotonic() - start:.0f} s")
        line.end(f"Played {self._done:,} games in {time.monotonic() - start:.1f} s.")
