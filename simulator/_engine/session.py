"""One command's use of the engine: plays jobs in chunks, on threads or a cluster, and hands back their tallies."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import numpy as np

from simulator._compiler.program import NotCompiled, Recipe
from simulator._engine.chunks import Chunk, Compiled, Fault, Interpreted, Outcome, Played, Source, Stopped
from simulator._engine.engine import ENGINE, Engine
from simulator._engine.kernels import Kernels, chosen_lanes
from simulator._engine.progress import Progress
from simulator._engine.workers import Threads, Workers, usable_cores, wait_for
from simulator._errors import FairdiceError
from simulator._measures.selection import Selection
from simulator._model.design import Design
from simulator._model.parsing import whole_number

T = TypeVar("T")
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


@dataclass(frozen=True)
class SoFar:
    """The tallies of a job's first games. They go on growing as the task does, so copy them to keep them."""

    job: Job
    played: Played

    @property
    def is_whole(self) -> bool:
        return self.played.tallies[0].games == self.job.games


class Seater(Protocol):
    def seat(self, designs: Sequence[Design]) -> None: ...


class Session:
    def __init__(
        self,
        threads: int | str | None = None,
        scheduler: object = None,
        interpret: bool = False,
        lanes: int = 0,
        engine: Engine = ENGINE,
        progress: bool = True,
    ) -> None:
        count = usable_cores() if threads is None else whole_number("threads", threads, 1, MOST_THREADS)
        if interpret and scheduler is not None:
            raise FairdiceError("--interpret plays in this process, so it cannot use a cluster. Drop one of the two.")
        self.engine, self.interpret, self._scheduler, self.lanes = engine, interpret, scheduler, lanes or chosen_lanes()
        self.compile_seconds = self.play_seconds = 0.0
        self.games_played = 0
        self.warnings: list[str] = []  # About the users' code.
        self.stop = np.zeros(1, np.int64)
        self.progress = Progress(progress)
        self.seater: Seater | None = None
        self.threads = Threads(count)
        self.workers: Workers = self.threads
        self._kernels: dict[tuple[Design, bool], Kernels] = {}
        self._preparing = threading.RLock()
        self.tasks: set[Task] = set()
        self.paces: dict[Design, float] = {}  # Seconds a game, in the latest chunk.

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            from simulator._engine.cluster import Cluster

            self.workers = cluster = Cluster(self._scheduler)
            self.lanes = cluster.lanes
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop[0] = 1
        for task in list(self.tasks):
            task.cancel()
        self.progress.close()
        self.threads.close()
        self.workers.close()

    def aside(self, work: Callable[[], T]) -> T:
        """Runs slow machine code on another thread, so that Ctrl-C can cut in."""
        return wait_for(self.threads.pool.submit(work))

    def seat(self, designs: Iterable[Design]) -> None:
        """Gives each design its learned bots, which may take minutes."""
        if untaught := [design for design in designs if design.has_learner and not design.chair.mind]:
            assert self.seater
            self.seater.seat(untaught)

    def prepare(self, designs: Iterable[Design], detail: bool = False) -> None:
        """Compiles for many designs at once, so that they share kernels."""
        with self._preparing:
            groups: dict[tuple[object, ...], list[Design]] = {}
            self.seat(designs := list(dict.fromkeys(designs)))
            for design in designs:
                if (design, detail) not in self._kernels:
                    tables = tuple(rows.fixed_part for rows in design.tables.values())
                    kind = (
                        design.game,
                        design.players,
                        tuple(design.events),
                        tables,
                        design.has_learner,
                        design.notebook,
                    )
                    groups.setdefault(kind, []).append(design)
            start = time.perf_counter()
            for group in groups.values():
                self.progress.show("Compiling")
                for design in group:
                    _ = design.prepared
                warnings = self._proofread(group) if self.interpret else self._compile(group, detail)
                self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))
            self.compile_seconds += time.perf_counter() - start

    def _compile(self, designs: list[Design], detail: bool) -> list[str]:
        recipe = Recipe(designs, Selection(designs[0], detail))
        kernels = Kernels(recipe, self.engine.programs(recipe), self.lanes, self.stop, self.aside)
        if self.workers is self.threads:
            kernels.load()
        self._kernels.update({(design, detail): kernels for design in designs})
        return kernels.warnings

    def _proofread(self, designs: list[Design]) -> list[str]:
        """Plain Python lets through some slips that the compiler names, such as state that was never declared."""
        recipe = Recipe(designs, Selection(designs[0], detail=False))
        try:
            return self.engine.programs(recipe).fitting(recipe, 1, {}).warnings
        except NotCompiled as refusal:
            return [f"This would not compile, and may not play as you mean: {refusal}"]

    def kernels(self, design: Design, detail: bool = False) -> Kernels:
        if (design, detail) not in self._kernels:
            self.prepare([design], detail)
        return self._kernels[design, detail]

    def start(self, jobs: Sequence[Job]) -> "Task":
        for detail in sorted({job.detail for job in jobs}):
            self.prepare((design for job in jobs if job.detail == detail for design in job.designs), detail)
        return Task(self, jobs)

    def play(self, jobs: Sequence[Job]) -> Iterator[Played]:
        """Each job's whole tallies, in order."""
        yield from (so_far.played for so_far in self.start(jobs) if so_far.is_whole)

    def play_one(self, job: Job) -> Played:
        (played,) = self.play([job])
        return played


class Task:
    """Some jobs being played. Iterating plays them, and yields after every chunk; any thread may cancel."""

    def __init__(self, session: Session, jobs: Sequence[Job]) -> None:
        self._session, self._jobs = session, jobs
        self._stop = np.zeros(1, np.int64)

    def cancel(self) -> None:
        """Ends the iteration. The session's other tasks go on."""
        self._stop[0] = 1

    def __iter__(self) -> Iterator[SoFar]:
        self._session.tasks.add(self)
        try:
            yield from self._play()
        except Stopped:
            return
        finally:
            self.cancel()
            self._session.tasks.discard(self)

    def _play(self) -> Iterator[SoFar]:
        session = self._session
        session.progress.expect(sum(job.games * len(job.designs) for job in self._jobs))
        start, earlier_seconds = time.perf_counter(), session.play_seconds
        chunks = self._chunks()
        waiting: deque[tuple[Chunk, Callable[[], Outcome]]] = deque()
        for job in self._jobs:
            so_far = SoFar(job, Played.nothing(len(job.designs)))
            while not so_far.is_whole:
                if self._stop[0]:
                    return
                while len(waiting) < 3 * session.workers.slots and (chunk := next(chunks, None)):
                    waiting.append((chunk, session.workers.submit(chunk, self._stop)))
                so_far.played.merge(self._collect(job, *waiting.popleft()))
                session.play_seconds = earlier_seconds + time.perf_counter() - start
                yield so_far

    def _chunks(self) -> Iterator[Chunk]:
        """Makes each chunk only as it is asked for, so that its size and lanes follow the latest feedback."""
        for job in self._jobs:
            done = 0
            sources: list[Source] = []
            programs: list[int] = []
            while done < job.games:
                if programs != (programs := self._programs(job)) or not sources:  # The lanes may have been widened.
                    sources = [self._source(design, job.detail) for design in job.designs]
                left, size = job.games - done, self._chunk_size(job)
                games = left if len(self._jobs) > 1 and left < 2 * size else min(size, left)
                yield Chunk(sources, job.seed, job.first + done, games, job.extremes)
                done += games

    def _programs(self, job: Job) -> list[int]:
        session = self._session
        return [] if session.interpret else [id(session.kernels(design, job.detail).vector) for design in job.designs]

    def _source(self, design: Design, detail: bool) -> Source:
        if self._session.interpret:
            return Interpreted(design, Selection(design, detail))
        return self._session.kernels(design, detail).source(design)

    def _chunk_size(self, job: Job) -> int:
        session = self._session
        if session.interpret:
            return _INTERPRETED_CHUNK
        seconds = sum(self._seconds_per_game(design, job.detail) for design in job.designs)
        fair_share = -(-job.games * len(self._jobs) // (8 * session.workers.slots))
        fewest = 8 if any(design.has_learner for design in job.designs) else 4 * session.lanes
        return max(min(int(session.workers.chunk_seconds / seconds), max(fair_share, 4096)), fewest)

    def _seconds_per_game(self, design: Design, detail: bool) -> float:
        kernels = self._session.kernels(design, detail)
        guess = kernels.seconds_per_game[design] / (_VECTOR_GAIN if kernels.vector else 1)
        return self._session.paces.get(design) or guess

    def _collect(self, job: Job, chunk: Chunk, outcome: Callable[[], Outcome]) -> Played:
        session = self._session
        try:
            played, feedback = outcome()
        except Fault as fault:
            design = job.designs[fault.design]
            raise session.kernels(design, job.detail).explained(fault, design, job.seed) from None
        session.games_played += chunk.games * len(chunk.sources)
        session.progress.advance(chunk.games * len(chunk.sources))
        for design, source, fared in zip(job.designs, chunk.sources, feedback, strict=True):
            session.paces[design] = fared.seconds / chunk.games
            if fared.replayed and isinstance(source, Compiled):
                session.kernels(design, job.detail).adapt(source.vector, fared, chunk.games)
        return played
