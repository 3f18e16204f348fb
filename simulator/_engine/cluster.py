"""Plays chunks on a Dask cluster. Workers get kernels as LLVM text, so they need none of the user's files."""

import logging
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import numpy as np

from simulator._engine.chunks import Chunk, Outcome, Source, Stopped, play_chunk
from simulator._engine.tiers import chosen_lanes
from simulator._errors import FairdiceError
from simulator._version import VERSION

T = TypeVar("T")
_TIMEOUT = 4  # Seconds to wait for the scheduler, and for a first worker.
_WITHOUT_WORKERS = 60  # Seconds to wait if all workers are lost during a run.

# An expression, because a worker without this version of fairdice could not unpickle a function of ours.
_WORKERS_VERSION = "__import__('simulator').__version__"


def _play(version: str, sources: Sequence[Source], seed: int, first: int, games: int, extremes: bool) -> Outcome:
    if version != VERSION:
        raise FairdiceError(_other_version("A worker that joined late", VERSION, version))
    return play_chunk(Chunk(sources, seed, first, games, extremes), np.zeros(1, np.int64))


def _other_version(worker: str, theirs: str, ours: str) -> str:
    return f"{worker} has fairdice {theirs}, and this is {ours}. Install the same version on every worker."


def _silence_dask() -> None:
    """We report Dask's failures ourselves. Some of its loggers have their own level, so each is set."""
    for name in ["distributed", *logging.root.manager.loggerDict]:
        if name.partition(".")[0] == "distributed":
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)


class Cluster:
    # A chunk costs the client and the scheduler a few milliseconds, so a larger cluster gets longer ones.
    shortest_chunk, seconds_a_slot = 0.5, 0.015

    def __init__(self, scheduler: Any) -> None:
        try:
            import distributed
        except ImportError:
            raise FairdiceError('A cluster needs Dask. In fairdice\'s folder, run: pip install ".[dask]"') from None
        self._is_ours = not isinstance(scheduler, distributed.Client)
        self._waiting: WeakSet[Any] = WeakSet()  # Dask drops a chunk whose future nobody holds.
        self._sent: tuple[Sequence[Source], object] = ((), None)
        try:
            self._client = scheduler
            if self._is_ours:
                _silence_dask()
                distributed.comm.get_address_host_port(scheduler)  # A half-made Client would complain as it dies.
                self._client = distributed.Client(scheduler, timeout=_TIMEOUT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError):
            raise FairdiceError(
                f"No Dask scheduler answers at '{scheduler}'. Start one with `dask scheduler`, "
                "and give the address that it prints, as in tcp://127.0.0.1:8786."
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_TIMEOUT)
        except TimeoutError:
            raise FairdiceError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
        for worker, version in self._client.run(eval, _WORKERS_VERSION, {}, on_error="return").items():
            if isinstance(version, OSError):  # It has just died, and the others take its place.
                continue
            if isinstance(version, Exception):
                raise FairdiceError(f"The worker at {worker} has no fairdice. Install fairdice {VERSION} there.")
            if version != VERSION:
                raise FairdiceError(_other_version(f"The worker at {worker}", version, VERSION))
        self.lanes: int = min(self._client.run(chosen_lanes, on_error="ignore").values(), default=1)
        self.slots: int = max(sum(self._client.nthreads().values()), 1)
        self.chunk_seconds = max(self.shortest_chunk, self.slots * self.seconds_a_slot)

    def submit(self, chunk: Chunk, stop: np.ndarray) -> Callable[[], Outcome]:
        # Sent as a task, not scattered, so that the scheduler can restore the kernels if a worker dies.
        if chunk.sources is not self._sent[0]:
            key = f"kernels-{time.time_ns()}-{id(self)}"
            parcel = _Parcel(partial(tuple, chunk.sources))
            self._sent = chunk.sources, self._client.submit(parcel.open, pure=False, key=key)
        games = chunk.seed, chunk.first, chunk.games, chunk.extremes
        return self._awaited(self._client.submit(_play, VERSION, self._sent[1], *games, pure=False), stop)

    def submit_task(self, task: Callable[[], T], stop: np.ndarray) -> Callable[[], T]:
        """The task must hold only data and our own classes."""
        return self._awaited(self._client.submit(_Parcel(task).open, pure=False, key=f"task-{uuid.uuid4().hex}"), stop)

    def _awaited(self, future: Any, stop: np.ndarray) -> Callable[[], Any]:
        self._waiting.add(future)
        return lambda: self._result(future, stop)

    def _result(self, future: Any, stop: np.ndarray) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        last_worker = time.monotonic()
        while not stop[0]:
            try:
                with suppress(TimeoutError):
                    return future.result(timeout=2)
                if self._client.status != "running":
                    raise OSError
                if self._client.nthreads():
                    last_worker = time.monotonic()
            except (OSError, FutureCancelledError, KilledWorker):
                raise FairdiceError("The cluster has stopped answering. Check its logs, and run again.") from None
            if time.monotonic() - last_worker > _WITHOUT_WORKERS:
                raise FairdiceError("The cluster has lost all its workers. Start some, and run again.")
        raise Stopped

    def close(self) -> None:
        if self._is_ours:
            self._client.close(timeout=_TIMEOUT)
        elif self._client.status == "running":
            self._client.cancel(list(self._waiting))


class _Parcel(Generic[T]):
    """Wraps a callable, so that Dask does not search its arguments for tasks."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make

    def open(self) -> T:
        return self._make()
