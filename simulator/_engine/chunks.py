"""Plays one chunk of games and tallies it. A chunk holds only kernels and numbers, so it can travel to a cluster."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simulator._engine.match import Match
from simulator._machine import calls, layout, native
from simulator._metrics.selection import Selection
from simulator._metrics.tally import MOST_ROWS, PairTally, RowLayout, Tallier, Tally, pair_tally
from simulator._model.bot_slot import Bots
from simulator._model.design import Design

_BLOCK_BYTES = 1 << 20  # A block of rows this size is still in the processor's cache when it is tallied.


class Fault(Exception):
    """Game `number` failed the kernel's check `site`. `design` is an index into the chunk's designs."""

    def __init__(self, number: int, site: int, design: int = 0) -> None:
        super().__init__(number, site, design)
        self.number, self.site, self.design = number, site, design


class Stopped(Exception):
    """The run was interrupted, or has failed elsewhere."""


def aligned(count: int, kind: type[np.generic] = np.float32) -> np.ndarray:
    """An array of zeros that starts at a cache line, with padding after it."""
    size = np.dtype(kind).itemsize
    buffer = np.zeros(count + 128 // size, kind)
    start = -buffer.ctypes.data % 64 // size
    return buffer[start : start + count]


def aligned_copy(array: np.ndarray, kind: type[np.generic]) -> np.ndarray:
    copy = aligned(array.size, kind).reshape(array.shape)
    copy[...] = array
    return copy


@dataclass(frozen=True)
class Kernel:
    """A program with one design's data."""

    text: str
    lanes: int
    state_bytes: int
    work_bytes: int
    data: np.ndarray
    is_in_step: bool = False  # Its lanes are refilled when nearly all games have ended, and not when a few have.
    is_unoptimised: bool = False  # Compiles in a fifth of the time, and plays a third as fast.
    bots: Bots | None = None

    def entries(self) -> native.Entries:
        return native.kernel(self.text, self.is_unoptimised)

    def fresh_memory(self, plays_again: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """New buffers for the state and for the kernel's work. With `plays_again`, bots remember their answers."""
        work = aligned(self.work_bytes // 8 + 1, np.int64)
        work[layout.FEWEST_PLAYING] = self.lanes // 16 if self.is_in_step else self.lanes * 9 // 10
        if self.bots:
            self.bots.follower().attach(work, plays_again)
        return aligned(self.state_bytes // 8 + 1, np.int64), work

    def play(
        self, seed: int, first: int, places: np.ndarray | None, rows: np.ndarray, stop: np.ndarray
    ) -> tuple[np.ndarray | None, np.ndarray]:
        """Fills `rows`. Returns the indices of games to play again (None if too many), and the work buffer."""
        count = len(rows if places is None else places)
        most = 32 + count // 50 if self.lanes > 1 else 0
        replays, entries = np.zeros(most + 65, np.int64), self.entries()
        state, work = self.fresh_memory()
        call = calls.Play(
            advance=entries.advance, collect=entries.collect, lanes=self.lanes, state=state, work=work, data=self.data,
            seed=seed, first=first, places=0 if places is None else places, games=count, rows=rows,
            row_bytes=rows.strides[0], replays=replays, most_replays=most, stop=stop,
            place_of_lane=np.zeros(64, np.int64),
        )  # fmt: skip
        found = native.drive(call)
        if stop[0]:
            raise Stopped
        if work[layout.FAILED_CHECK]:
            raise Fault(first + int(replays[0]), int(work[layout.FAILED_CHECK]) - 1)
        return None if found < 0 else np.sort(replays[:found]), work


@dataclass
class Feedback:
    """What a chunk has shown about its kernels."""

    replayed: int = 0  # Games that the vector kernel handed to the scalar one.
    # For each stored number, the bits that its values have used in the scalar kernel.
    seen: np.ndarray = field(default_factory=lambda: np.zeros(layout.MOST_SLOTS, np.int64))
    seconds: float = 0


@dataclass(frozen=True)
class Compiled:
    row: RowLayout
    scalar: Kernel
    vector: Kernel | None

    def rows(self, seed: int, first: int, count: int, stop: np.ndarray, feedback: Feedback) -> np.ndarray:
        rows = np.empty((count, len(self.row.keys)), np.int32)
        self.fill(rows, seed, first, stop, feedback)
        return rows

    def fill(self, rows: np.ndarray, seed: int, first: int, stop: np.ndarray, feedback: Feedback) -> None:
        replays = None
        if self.vector:
            replays, _ = self.vector.play(seed, first, None, rows, stop)
            feedback.replayed += len(rows) if replays is None else len(replays)
        if replays is None or len(replays):
            _, work = self.scalar.play(seed, first, replays, rows, stop)
            feedback.seen = feedback.seen | work[layout.SEEN : layout.SEEN + layout.MOST_SLOTS]


@dataclass(frozen=True)
class Interpreted:
    """Plays games as plain Python. It holds the game's classes, so it cannot be sent to a cluster."""

    design: Design
    selection: Selection

    @property
    def row(self) -> RowLayout:
        return self.selection.row

    def fill(self, rows: np.ndarray, seed: int, first: int, stop: np.ndarray, feedback: Feedback) -> None:
        for at in range(len(rows)):
            if stop[0]:
                raise Stopped
            rows[at] = Match(self.design, seed, first + at, self.selection).play()


Source = Compiled | Interpreted


class Chunk(NamedTuple):
    sources: Sequence[Source]  # One for each design.
    seed: int
    first: int
    games: int
    extremes: bool


@dataclass
class Played:
    """A tally for each design, and a pair tally for each design after the first."""

    tallies: list[Tally]
    pairs: list[PairTally]
    longest: tuple[int, int] = (-1, 0)  # (turns, -number), so that `max` picks the first of equally long games.
    shortest: tuple[int, int] = (-(2**62), 0)  # (-turns, -number).

    @classmethod
    def nothing(cls, designs: int) -> "Played":
        return cls([Tally() for _ in range(designs)], [PairTally() for _ in range(designs - 1)])

    def merge(self, other: "Played") -> None:
        for mine, theirs in zip(self.tallies, other.tallies, strict=True):
            mine.merge(theirs)
        for my_pair, their_pair in zip(self.pairs, other.pairs, strict=True):
            my_pair.merge(their_pair)
        self.longest, self.shortest = max(self.longest, other.longest), max(self.shortest, other.shortest)


Outcome = tuple[Played, list[Feedback]]


def _block_size(row: RowLayout) -> int:
    return min(MOST_ROWS, _BLOCK_BYTES // (4 * len(row.keys)))


def play_chunk(chunk: Chunk, stop: np.ndarray) -> Outcome:
    sources, seed, first, count, extremes = chunk
    played, feedback = Played.nothing(len(sources)), [Feedback() for _ in sources]
    talliers = [Tallier(source.row) for source in sources]
    blocks = -(-count // min(_block_size(source.row) for source in sources))
    size = -(-count // blocks)
    buffers = [np.empty((size, len(source.row.keys)), np.int32) for source in sources]  # Reused, as allocating is slow.
    for start in range(first, first + count, size):
        block = [buffer[: first + count - start] for buffer in buffers]
        base = block[0]
        for at, (source, rows) in enumerate(zip(sources, block, strict=True)):
            started = time.perf_counter()
            try:
                source.fill(rows, seed, start, stop, feedback[at])
            except Fault as fault:
                raise Fault(fault.number, fault.site, at) from None
            talliers[at].add(rows)
            if at:
                played.pairs[at - 1].merge(pair_tally(base, sources[0].row, rows, source.row))
            feedback[at].seconds += time.perf_counter() - started
        if extremes:
            _note_extremes(played, base, start, sources[0].row.max_turns)
    played.tallies = [tallier.total() for tallier in talliers]
    return played, feedback


def _note_extremes(played: Played, rows: np.ndarray, first: int, max_turns: int) -> None:
    turns = np.where(rows[:, layout.FINISHED], rows[:, layout.TURNS], max_turns + 1)
    most, least = int(turns.argmax()), int(turns.argmin())
    played.longest = max(played.longest, (int(turns[most]), -first - most))
    played.shortest = max(played.shortest, (-int(turns[least]), -first - least))
