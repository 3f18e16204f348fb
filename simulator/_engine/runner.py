"""The engine's door: plays jobs in chunks, on threads or on a cluster, and hands back their tallies in order."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from simulator._engine.chunks import Fault, Played, Source, play_chunk
from simulator._engine.compiler.program import NotCompiled
from simulator._engine.kernels import Interpreted, Kernels, Traced, chosen_lanes
from simulator._engine.progress import Progress
from simulator._engine.tally import Sheet
from simulator._errors import FairdiceError
from simulator._model.design import Design
from simulator._model.parsing import whole_number

MOST_THREADS = 1024
_VECTOR_GAIN = 8  # About so many times faster than the plain path. It only sizes the first chunks.
_INTERPRETED_CHUNK = 20


@dataclass(frozen=True)
class Job:
    """Games `first` and on, under each design. The later designs are paired with the first."""

    designs: tuple[Design, ...]
    seed: int
    games: int
    first: int = 0
    detail: bool = False
    extremes: bool = False  # Also find the longest and the shortest game.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def wait_for(future: futures.Future[Any]) -> Any:
    while not futures.wait([future], timeout=0.2).done:  # On Windows an endless wait is deaf to Ctrl-C.
        pass
    return future.result()


class _Threads:
    chunk_seconds = 0.05

    def __init__(self, threads: int, stop: np.ndarray) -> None:
        self.slots, self._stop = threads, stop
        self.pool = futures.ThreadPoolExecutor(threads, "fairdice")

    def submit(self, sources: Sequence[Source], *arguments: Any) -> Callable[[], Any]:
        if isinstance(sources[0], Interpreted):  # In the caller's thread, where a debugger works.
            return lambda: play_chunk(sources, *arguments)
        future = self.pool.submit(partial(play_chunk, stop=self._stop), sources, *arguments)
        return lambda: wait_for(future)

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)


class Engine:
    def __init__(self, threads: Any = None, scheduler: Any = None, interpret: bool = False, lanes: int = 0) -> None:
        count = usable_cores() if threads is None else whole_number("threads", threads, 1, MOST_THREADS)
        if interpret and scheduler is not None:
            raise FairdiceError("--interpret plays in this process, so it cannot use a cluster. Drop one of the two.")
        self.interpret, self._scheduler, self.lanes = interpret, scheduler, lanes or chosen_lanes()
        self.compile_seconds = self.play_seconds = 0.0
        self.games_played = 0
        self.warnings: list[str] = []
        self.stop = np.zeros(1, np.int64)
        self._threads = _Threads(count, self.stop)
        self._workers: Any = self._threads
        self._kernels: dict[tuple[Design, bool], Kernels] = {}
        self._paces: dict[Design, float] = {}  # Seconds a game, in the latest chunk.
        self.progress = Progress()

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            from simulator._engine.cluster import Cluster

            self._workers = Cluster(self._scheduler)
            self.lanes = self._workers.lanes
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop[0] = 1
        self.progress.close()
        self._threads.close()
        self._workers.close()

    def aside(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return wait_for(self._threads.pool.submit(function, *arguments))

    def prepare(self, designs: Iterable[Design], detail: bool = False) -> None:
        """Compiles for many designs at once, so that they share kernels."""
        groups: dict[tuple[type, int], list[Design]] = {}
        for design in dict.fromkeys(designs):
            if (design, detail) not in self._kernels:
                groups.setdefault((design.game, design.players), []).append(design)
        start = time.perf_counter()
        for group in groups.values():
            self.progress.show("Compiling")
            for design in group:
                _ = design.prepared
            if self.interpret:
                self._warn_if_uncompilable(group)
            else:
                kernels = Kernels(group, detail, self.lanes, self.stop, self.aside)
                if self._workers is self._threads:
                    kernels.load()
                self._kernels.update({(design, detail): kernels for design in group})
        self.compile_seconds += time.perf_counter() - start

    def _warn_if_uncompilable(self, designs: list[Design]) -> None:
        """Plain Python lets through some slips that the compiler names, such as state that was never declared."""
        try:
            Traced().program(designs, False, 1, {})
        except NotCompiled as refusal:
            self.warnings = [f"This would not compile, and may not play as you mean: {refusal}"]

    def kernels(self, design: Design, detail: bool = False) -> Kernels:
        self.prepare([design], detail)
        return self._kernels[design, detail]

    def play_one(self, job: Job) -> Played:
        (played,) = self.play([job])
        return played

    def play(self, jobs: Sequence[Job]) -> Iterator[Played]:
        for detail in sorted({job.detail for job in jobs}):
            self.prepare((design for job in jobs if job.detail == detail for design in job.designs), detail)
        self.progress.expect(sum(job.games * len(job.designs) for job in jobs))
        start, earlier_seconds = time.perf_counter(), self.play_seconds
        chunks = self._chunks(jobs)
        waiting: deque[tuple[Sequence[Any], int, Callable[[], Any]]] = deque()
        for job in jobs:
            whole = Played.nothing(len(job.designs))
            while whole.tallies[0].games < job.games:
                while len(waiting) < 3 * self._workers.slots and (chunk := next(chunks, None)):
                    waiting.append(chunk)
                whole.merge(self._collect(job, *waiting.popleft()))
            self.play_seconds = earlier_seconds + time.perf_counter() - start
            yield whole

    def _chunks(self, jobs: Sequence[Job]) -> Iterator[tuple[Sequence[Any], int, Callable[[], Any]]]:
        """Submits each chunk only as it is asked for, so that few are ever waiting."""
        for job in jobs:
            done = 0
            sources: list[Source] = []
            programs: list[int] = []
            while done < job.games:
                if programs != (programs := self._programs(job)) or not sources:  # The lanes may have been widened.
                    sources = [self._source(design, job.detail) for design in job.designs]
                left, size = job.games - done, self._chunk_size(job, len(jobs))
                count = left if len(jobs) > 1 and left < 2 * size else min(size, left)
                yield sources, count, self._workers.submit(sources, job.seed, job.first + done, count, job.extremes)
                done += count

    def _programs(self, job: Job) -> list[int]:
        return [] if self.interpret else [id(self._kernels[design, job.detail].vector) for design in job.designs]

    def _source(self, design: Design, detail: bool) -> Source:
        if self.interpret:
            return Interpreted(design, detail, Sheet.of(design, detail))
        return self._kernels[design, detail].source(design)

    def _chunk_size(self, job: Job, jobs: int) -> int:
        if self.interpret:
            return _INTERPRETED_CHUNK
        seconds = sum(self._seconds_per_game(design, job.detail) for design in job.designs)
        fair_share = -(-job.games * jobs // (8 * self._workers.slots))
        return max(min(int(self._workers.chunk_seconds / seconds), max(fair_share, 4096)), 4 * self.lanes)

    def _seconds_per_game(self, design: Design, detail: bool) -> float:
        kernels = self._kernels[design, detail]
        return self._paces.get(design) or kernels.seconds_per_game[design] / (_VECTOR_GAIN if kernels.vector else 1)

    def _collect(self, job: Job, sources: Sequence[Any], count: int, result: Callable[[], Any]) -> Played:
        try:
            played, feedback = result()
        except Fault as fault:
            design = job.designs[fault.design]
            raise self._kernels[design, job.detail].explained(fault, design, job.seed) from None
        self.games_played += count * len(sources)
        self.progress.advance(count * len(sources))
        for design, source, fared in zip(job.designs, sources, feedback, strict=True):
            self._paces[design] = fared.seconds / count
            if fared.replayed:
                self._kernels[design, job.detail].adapt(source.vector, fared, count)
        return played

    @property
    def timing(self) -> dict[str, float]:
        return {"compile_seconds": self.compile_seconds, "play_seconds": self.play_seconds}


def vector_obstacle(design: Design) -> str:
    """What keeps a design off the vector path, if anything."""
    try:
        if design.plan.shelf.is_shipped(design.line_up):  # Their numbers are small, so no pilot run is needed.
            traced = Traced()
            for lanes in (1, 16):
                traced.program([design], False, lanes, {})
            return ""
        with Engine(1, lanes=max(chosen_lanes(), 16)) as engine:
            kernels = Kernels([design], False, engine.lanes, engine.stop, engine.aside)
    except NotCompiled as refusal:
        return f"It cannot be compiled at all. {refusal}"
    return "" if kernels.vector else f"It plays compiled, one game at a time. {kernels.obstacle}"
