"""A progress bar on standard error, for work that takes a while. Only on a terminal or in a notebook."""

import sys
import threading
import time
from typing import Any

_DELAY, _EVERY, _WIDTH = 0.4, 0.2, 30


def _is_watched() -> bool:
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    return hasattr(shell, "kernel") or bool(sys.stderr and sys.stderr.isatty())


class Progress:
    def __init__(self) -> None:
        self._activity, self._done, self._total = "", 0, 0
        self._closed = threading.Event()
        self._painter: threading.Thread | None = None
        self._stream = sys.stderr

    def show(self, activity: str) -> None:
        self._activity = activity
        if not self._painter and _is_watched():
            self._painter = threading.Thread(target=self._paint, daemon=True)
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

    def _paint(self) -> None:
        start, longest, wait = time.monotonic(), 0, _DELAY
        while not self._closed.wait(wait):
            share, wait = self._done / max(self._total, 1), _EVERY
            bar = f"[{'#' * int(share * _WIDTH):<{_WIDTH}}] {share:4.0%} of {self._total:,} games"
            line = f"{f'{self._activity}...' if self._activity else bar} {time.monotonic() - start:.0f} s"
            longest = max(longest, len(line))
            print(f"\r{line:<{longest}}", end="", file=self._stream, flush=True)
        if longest:
            print(f"\r{'':<{longest}}\r", end="", file=self._stream, flush=True)
