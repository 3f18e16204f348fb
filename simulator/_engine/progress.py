"""A progress bar for work that takes a while: on a terminal's standard error, or as one line in a notebook."""

import os
import shutil
import sys
import threading
import time

_DELAY, _EVERY, _WIDTH = 0.4, 0.2, 30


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
        self._activity, self._done, self._total = "", 0, 0
        self.stage = ""  # Of a long command. It stands before all else.
        self._closed = threading.Event()
        self._painter: threading.Thread | None = None
        self._line: _TerminalLine | _NotebookLine | None = None
        if is_wanted and os.environ.get("FAIRDICE_PROGRESS") != "0":
            is_terminal = bool(sys.stderr and sys.stderr.isatty())
            self._line = _NotebookLine() if _in_notebook() else _TerminalLine() if is_terminal else None

    def show(self, activity: str) -> None:
        self._activity = activity
        if self._line and not self._painter:
            self._painter = threading.Thread(target=self._paint, args=[self._line], daemon=True)
            self._painter.start()

    def expect(self, games: int) -> None:
        self._total += games
        self.show("")

    def advance(self, games: int) -> None:
        self._done += games

    def close(self) -> None:
        self._closed.set()
        if self._painter:
            self._painter.join()

    def _paint(self, line: _TerminalLine | _NotebookLine) -> None:
        start, wait = time.monotonic(), _DELAY
        while not self._closed.wait(wait):
            share, wait = self._done / max(self._total, 1), _EVERY
            bar = f"[{'#' * int(share * _WIDTH):<{_WIDTH}}] {share:4.0%} of {self._total:,} games"
            now = f"{self._activity}..." if self._activity else "Playing..." if self.stage else bar
            line.show(f"{self.stage}{now} {time.monotonic() - start:.0f} s")
        line.end(f"Played {self._done:,} games in {time.monotonic() - start:.1f} s.")
