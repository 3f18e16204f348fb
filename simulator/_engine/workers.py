"""What plays chunks: threads of this process, or a cluster."""

import os
from collections.abc import Callable
from concurrent import futures
from typing import Protocol, TypeVar

import numpy as np

from simulator._engine.chunks import Chunk, Interpreted, Outcome, play_chunk

T = TypeVar("T")


class Workers(Protocol):
    slots: int
    chunk_seconds: float

    def submit(self, chunk: Chunk, stop: np.ndarray) -> Callable[[], Outcome]:
        """Returns a function that waits for the outcome. A chunk gives up once `stop` is set."""

    def submit_task(self, task: Callable[[], T], stop: np.ndarray) -> Callable[[], T]: ...

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def wait_for(future: futures.Future[T]) -> T:
    while not futures.wait([future], timeout=0.2).done:  # On Windows a wait without timeout ignores Ctrl-C.
        pass
    return future.result()


class Threads:
    chunk_seconds = 0.05

    def __init__(self, threads: int) -> None:
        self.slots = threads
        self.pool = futures.ThreadPoolExecutor(threads, "fairdice")

    def submit(self, chunk: Chunk, stop: np.ndarray) -> Callable[[], Outcome]:
        if isinstance(chunk.sources[0], Interpreted):  # In the caller's thread, where a debugger works.
            return lambda: play_chunk(chunk, stop)
        return self.submit_task(lambda: play_chunk(chunk, stop), stop)

    def submit_task(self, task: Callable[[], T], stop: np.ndarray) -> Callable[[], T]:
        future = self.pool.submit(task)
        return lambda: wait_for(future)

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)
