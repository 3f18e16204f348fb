"""One command's use of the engine: plays jobs in chunks, on threads or a cluster, and hands back their tallies."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import numpy as np

from simulator._compiler.program import NotCompiled, Recipe
from simulator._engine.chunks import Chunk, Fault, Interpreted, Outcome, Played, Source, Stopped
from simulator._engine.engine import ENGINE, Engine
from simulator._engine.kernels import Kernels
from simulator._engine.progress import Activity, Progress
from simulator._engine.tiers import Tier, TierPicker, chosen_lanes
from simulator._engine.workers import Threads, Workers, usable_cores, wait_for
from simulator._errors import FairdiceError
from simulator._metrics.selection import Selection
from simulator._model.design import Design
from simulator._model.parsing import whole_number

T = TypeVar("T")
MOST_THREADS = 1024
_INTERPRETED_CHUNK = 20


@dataclass(frozen=True)
class Job:
    """Play `games` games from number `first`, under each design. Later designs are paired with the first."""

    designs: tuple[Design, ...]
    seed: int
    games: int
    first: int = 0
    detail: bool = False
    extremes: bool = False  # Also find the longest and the shortest game.


@dataclass(frozen=True)
class SoFar:
    """The tallies of a job so far. They grow while the task runs, so copy them to keep them."""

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
        self.warnings: list[str] = []  # Warnings about the user's code.
        self.stop = np.zeros(1, np.int64)
        self.progress = Progress(progress)
        self.seater: Seater | None = None
        self.new_seater: Callable[[], Seater] | None = None  # For when a bot is first needed.
        self.threads = Threads(count)
        self.workers: Workers = self.threads
        self._kernels: dict[tuple[Design, bool], Kernels] = {}
        self._preparing = threading.RLock()
        self.tasks: set[Task] = set()
        self.paces: dict[tuple[Design, Tier], float] = {}  # Seconds per game, in the latest chunk.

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
        for kernels in set(self._kernels.values()):
            kernels.programs.store_work_done()
        self.progress.close()
        self.threads.close()
        self.workers.close()

    def interruptibly(self, work: Callable[[], T]) -> T:
        """Runs slow machine code on another thread, so that Ctrl-C can cut in."""
        return wait_for(self.threads.pool.submit(work))

    def seat(self, designs: Iterable[Design]) -> None:
        """Gives each design its learned bots, which may take minutes."""
        if untrained := [design for design in designs if design.has_learner and not design.bot_slot.bots]:
            self.seater = self.seater or (self.new_seater and self.new_seater())
            assert self.seater
            self.seater.seat(untrained)

    def prepare(self, designs: Iterable[Design], detail: bool = False) -> None:
        """Compiles for many designs at once, so that they share kernels."""
        with self._preparing:
            groups: dict[tuple[object, ...], list[Design]] = {}
            self.seat(designs := list(dict.fromkeys(designs)))
            for design in designs:
                if (design, detail) not in self._kernels:
                    tables = tuple(rows.fixed_part for rows in design.tables.values())
                    callouts = design.is_followed, design.intervention
                    kind = design.game, design.players, tuple(design.events), tables, callouts
                    groups.setdefault(kind, []).append(design)
            start = time.perf_counter()
            for group in groups.values():
                self.progress.show(Activity.COMPILING)
                for design in group:
                    _ = design.prepared
                warnings = self._proofread(group) if self.interpret else self._compile(group, detail)
                self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))
            self.compile_seconds += time.perf_counter() - start

    def _compile(self, designs: list[Design], detail: bool) -> list[str]:
        recipe = Recipe(designs, Selection(designs[0], detail))
        kernels = Kernels(recipe, self.engine.programs(recipe), self.lanes, self.stop, self.interruptibly)
        if self.workers is not self.threads:
            kernels.tiers.use_top_tier()
        self._kernels.update({(design, detail): kernels for design in designs})
        return kernels.warnings

    def _proofread(self, designs: list[Design]) -> list[str]:
        """Traces the game only for its warnings: plain Python misses some mistakes, such as undeclared state."""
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
        self._work_left: dict[TierPicker, float] = {}  # In seconds on the pilot's kernel.
        for job in () if session.interpret else jobs:
            self._count_work(job, job.games)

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
        waiting: deque[tuple[Chunk, list[Tier], Callable[[], Outcome]]] = deque()
        for job in self._jobs:
            so_far = SoFar(job, Played.nothing(len(job.designs)))
            while not so_far.is_whole:
                if self._stop[0]:
                    return
                most_waiting = self._upgrade_tiers()
                while len(waiting) < most_waiting and (due := next(chunks, None)):
                    waiting.append((*due, session.workers.submit(due[0], self._stop)))
                so_far.played.merge(self._collect(job, *waiting.popleft()))
                session.play_seconds = earlier_seconds + time.perf_counter() - start
                yield so_far

    def _count_work(self, job: Job, games: int) -> None:
        for design in job.designs:
            kernels = self._session.kernels(design, job.detail)
            seconds = games * kernels.pilots[design].seconds_per_game
            self._work_left[kernels.tiers] = self._work_left.get(kernels.tiers, 0) + seconds

    def _upgrade_tiers(self) -> int:
        """Starts builds of faster kernels. Returns how many chunks may be queued, leaving a core for a build."""
        session, spare_cores = self._session, usable_cores() - 1
        if session.workers is not session.threads:
            for tiers in self._work_left:
                tiers.use_top_tier()
            return 3 * session.workers.slots
        for tiers, work in self._work_left.items():
            tiers.expect(work / session.workers.slots, session.interruptibly)
            while tiers.is_building and not spare_cores:
                tiers.wait()
                tiers.expect(work / session.workers.slots, session.interruptibly)
        if any(tiers.is_building for tiers in self._work_left):
            return min(session.workers.slots, spare_cores)
        return 3 * session.workers.slots

    def _chunks(self) -> Iterator[tuple[Chunk, list[Tier]]]:
        """Makes each chunk only as it is asked for, so that its size and kernels follow the latest feedback."""
        for job in self._jobs:
            done = 0
            sources: list[Source] = []
            tiers: list[Tier] = []
            while done < job.games:
                if tiers != (tiers := self._tiers(job)) or not sources:
                    sources = self._sources(job, tiers)
                left, size = job.games - done, self._chunk_size(job, tiers)
                games = left if len(self._jobs) > 1 and left < 2 * size else min(size, left)
                yield Chunk(sources, job.seed, job.first + done, games, job.extremes), tiers
                done += games

    def _tiers(self, job: Job) -> list[Tier]:
        session = self._session
        return [] if session.interpret else [session.kernels(design, job.detail).tiers.tier for design in job.designs]

    def _sources(self, job: Job, tiers: list[Tier]) -> list[Source]:
        if self._session.interpret:
            return [Interpreted(design, Selection(design, job.detail)) for design in job.designs]
        pairs = zip(job.designs, tiers, strict=True)
        return [self._session.kernels(design, job.detail).tiers.source(design, tier) for design, tier in pairs]

    def _chunk_size(self, job: Job, tiers: list[Tier]) -> int:
        session = self._session
        if session.interpret:
            return _INTERPRETED_CHUNK
        seconds = sum(self._seconds_per_game(job, *pair) for pair in zip(job.designs, tiers, strict=True))
        fair_share = -(-job.games * len(self._jobs) // (8 * session.workers.slots))
        fewest = 4 * session.lanes if any(tier.vector for tier in tiers) else 8
        return max(min(int(session.workers.chunk_seconds / seconds), max(fair_share, 4096)), fewest)

    def _seconds_per_game(self, job: Job, design: Design, tier: Tier) -> float:
        guess = self._session.kernels(design, job.detail).pilots[design].seconds_per_game / tier.gain
        return self._session.paces.get((design, tier)) or guess

    def _collect(self, job: Job, chunk: Chunk, tiers: list[Tier], outcome: Callable[[], Outcome]) -> Played:
        session = self._session
        try:
            played, feedback = outcome()
        except Fault as fault:
            design = job.designs[fault.design]
            raise session.kernels(design, job.detail).explained(fault, design, job.seed) from None
        session.games_played += chunk.games * len(chunk.sources)
        session.progress.advance(chunk.games * len(chunk.sources))
        if not session.interpret:
            self._count_work(job, -chunk.games)
        for design, tier, observed in zip(job.designs, tiers, feedback, strict=False):
            session.paces[design, tier] = observed.seconds / chunk.games
            picker = session.kernels(design, job.detail).tiers
            picker.adapt(design, tier, observed, chunk.games)
            session.warnings += [warning for warning in picker.warnings if warning not in session.warnings]
        return played
