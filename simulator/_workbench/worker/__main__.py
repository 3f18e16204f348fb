"""Reads one request a line, and answers with a line for each result. A request ends with the topic "done"."""

import gc
import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from types import FrameType
from typing import TextIO

from simulator._engine.progress import LISTENER, Progress
from simulator._errors import FairdiceError, is_authors_file, our_fault, place
from simulator._present.page_words import for_the_page, in_page_words
from simulator._workbench.messages import Problem, Request, Status
from simulator._workbench.worker import answers, downloads, questions, table

_PULSE_SECONDS, _SUSPICIOUS_SECONDS = 0.2, 3
_JOBS: dict[str, Callable[[Request], answers.Replies]] = {
    "preview": answers.preview,
    "refine": answers.refine,
    "ask": questions.ask,
    "table": table.table,
    "download": downloads.download,
}


class _Cancelled(BaseException):
    """Not an Exception, so that it is never taken for a game's fault."""


def _problem(message: str) -> Problem:
    told = for_the_page([message])
    return Problem(told.texts[0], told.for_the_terminal) if told.texts else Problem(message)


class Worker:
    def __init__(self, requests: TextIO, replies: TextIO) -> None:
        self._requests, self._replies, self._writing = requests, replies, threading.RLock()
        self._waiting = queue.SimpleQueue[Request]()
        self._is_cancelled = False
        self._started: float | None = None
        self._progress: Progress | None = None

    def serve(self) -> None:
        for target in (self._listen, self._pulse):
            threading.Thread(target=target, daemon=True).start()
        LISTENER.set(self._on_progress)
        while True:
            self._carry_out(self._waiting.get())

    def _carry_out(self, request: Request) -> None:
        self._started, self._progress = time.monotonic(), None
        try:
            with suppress(_Cancelled):
                for topic, content in _JOBS[request.job](request):
                    self._send(topic, _problem(str(content)) if topic == "problem" else content)
        except FairdiceError as error:
            self._send("problem", _problem(str(error)))
        except Exception as error:
            if os.environ.get("FAIRDICE_DEBUG"):
                raise
            self._send("problem", _problem(our_fault(error)))
        with self._writing:
            self._started = None
            self._send("done", None)

    def _send(self, topic: str, content: object) -> None:
        line = json.dumps([topic, content], default=asdict, allow_nan=False)
        with self._writing:
            try:
                print(line, file=self._replies, flush=True)
            except OSError:
                os._exit(0)

    def _listen(self) -> None:
        """An empty line cancels. When the server is gone, so is this process."""
        for line in self._requests:
            self._is_cancelled = not line.strip()
            if not self._is_cancelled:
                self._waiting.put(Request(**json.loads(line)))
        os._exit(0)

    def _on_progress(self, progress: Progress) -> None:
        self._progress = progress
        if self._is_cancelled:
            raise _Cancelled

    def _pulse(self) -> None:
        call, since = None, 0.0
        while True:
            time.sleep(_PULSE_SECONDS)
            frames, now = _authors_frames(), time.monotonic()
            if not frames or frames[-1] is not call:
                call, since = frames[-1] if frames else None, now
            is_stuck = frames and now - since > _SUSPICIOUS_SECONDS
            stuck_at = place(frames[0].f_code.co_filename, frames[0].f_lineno) if is_stuck else ""
            with self._writing:
                if self._started is not None and now - self._started > _PULSE_SECONDS:
                    progress = self._progress
                    doing, share = (progress.doing, progress.share) if progress else ("Reading the game", None)
                    is_compiling = progress is not None and progress.is_compiling
                    self._send(
                        "status",
                        Status(in_page_words(doing), share, round(now - self._started), stuck_at, is_compiling),
                    )


@contextmanager
def _without_collecting() -> Iterator[None]:
    """On Python 3.11, a collection while another thread's frames are fetched can crash or hang the process.

    By the threshold, since the compiler turns the collector off and on from its own thread.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_without_collecting()
def _authors_frames() -> list[FrameType]:
    """The main thread's frames in the user's code, the innermost first."""
    frame, found = sys._current_frames().get(threading.main_thread().ident or 0), []
    while frame:
        if is_authors_file(frame.f_code.co_filename):
            found.append(frame)
        frame = frame.f_back
    return found


def main() -> None:
    # The pipes get other numbers, so that a game's print goes to the terminal and its input gets nothing.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows Ctrl-C comes here too.
    if "--background" in sys.argv and hasattr(os, "nice"):
        os.nice(5)
    Worker(requests, replies).serve()


if __name__ == "__main__":
    main()
