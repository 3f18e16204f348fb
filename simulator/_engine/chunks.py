"""Plays one chunk of games and tallies it. A chunk holds only kernels and numbers, so it can travel to a cluster."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simulator._engine import layout, machine
from simulator._engine.tally import MOST_ROWS, PairTally, Sheet, Tally, pair_tally, tally

_BLOCK_BYTES = 1 << 21  # Rows that still lie in the processor's cache when they are tallied.


class Fault(Exception):
    """Game `number` has failed the kernel's check `site`, under the chunk's design `design`."""

    def __init__(self, number: int, site: int, design: int = 0) -> None:
        super().__init__(number, site, design)
        self.number, self.site, self.design = number, site, design


class Stopped(Exception):
    """The run was interrupted, or has failed elsewhere."""


def _aligned(size: int) -> np.ndarray:
    buffer = np.zeros(size + 128, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + size // 8 * 8 + 8].view(np.int64)


@dataclass(frozen=True)
class Kernel:
    """A program with one design's data."""

    text: str
    lanes: int
    state_bytes: int
    work_bytes: int
    data: np.ndarray
    rounds_a_call: int = 1

    def fresh(self) -> tuple[list[Any], np.ndarray]:
        """The first arguments of a driver, and the work buffer among them."""
        work = _aligned(self.work_bytes)
        work[layout.ROUNDS_A_CALL] = self.rounds_a_call
        return [*machine.kernel(self.text), self.lanes, _aligned(self.state_bytes), work, self.data], work

    def play(
        self, seed: int, first: int, places: np.ndarray | None, rows: np.ndarray, stop: np.ndarray
    ) -> tuple[np.ndarray | None, np.ndarray]:
        """Fills rows. Returns the places of the games in trouble, None if too many; and the work buffer."""
        count = len(rows if places is None else places)
        most = 32 + count // 50 if self.lanes > 1 else 0
        troubled, place_of = np.zeros(most + 65, np.int64), np.zeros(64, np.int64)
        start, work = self.fresh()
        listed = 0 if places is None else places
        found = machine.drive(
            "play", *start, seed, first, listed, count, rows, rows.strides[0], troubled, most, stop, place_of
        )
        if stop[0]:
            raise Stopped
        if work[layout.FAULT_SITE]:
            raise Fault(first + int(troubled[0]), int(work[layout.FAULT_SITE]) - 1)
        return None if found < 0 else np.sort(troubled[:found]), work


@dataclass
class Feedback:
    """How the kernels fared."""

    replayed: int = 0  # Games played again on their own.
    seen: Any = 0  # By slot, once the plain kernel has played: the bits that its values used.
    seconds: float = 0


class Source(Protocol):
    @property
    def sheet(self) -> Sheet: ...

    def fill(self, rows: np.ndarray, seed: int, first: int, stop: np.ndarray, feedback: Feedback) -> None: ...


@dataclass(frozen=True)
class Compiled:
    sheet: Sheet
    plain: Kernel
    vector: Kernel | None

    def rows(self, seed: int, first: int, count: int, stop: np.ndarray, feedback: Feedback) -> np.ndarray:
        rows = np.empty((count, len(self.sheet.columns)), np.int32)
        self.fill(rows, seed, first, stop, feedback)
        return rows

    def fill(self, rows: np.ndarray, seed: int, first: int, stop: np.ndarray, feedback: Feedback) -> None:
        troubled = None
        if self.vector:
            troubled, _ = self.vector.play(seed, first, None, rows, stop)
            feedback.replayed += len(rows) if troubled is None else len(troubled)
        if troubled is None or len(troubled):
            _, work = self.plain.play(seed, first, troubled, rows, stop)
            feedback.seen = feedback.seen | work[layout.SEEN : layout.SEEN + layout.MOST_SLOTS]


@dataclass
class Played:
    """One tally a design, and one pair tally for each design after the first."""

    tallies: list[Tally]
    pairs: list[PairTally]
    longest: tuple[int, int] = (-1, 0)  # (turns, minus the number), so that the first of equals wins.
    shortest: tuple[int, int] = (-(2**62), 0)  # (minus the turns, minus the number).

    @classmethod
    def nothing(cls, designs: int) -> "Played":
        return cls([Tally() for _ in range(designs)], [PairTally() for _ in range(designs - 1)])

    def merge(self, other: "Played") -> None:
        for mine, theirs in zip([*self.tallies, *self.pairs], [*other.tallies, *other.pairs], strict=True):
            mine.merge(theirs)
        self.longest, self.shortest = max(self.longest, other.longest), max(self.shortest, other.shortest)


def block_size(sheet: Sheet) -> int:
    return min(MOST_ROWS, _BLOCK_BYTES // (4 * len(sheet.columns)))


def play_chunk(
    sources: Sequence[Source], seed: int, first: int, count: int, extremes: bool, stop: np.ndarray | None = None
) -> tuple[Played, list[Feedback]]:
    stop = np.zeros(1, np.int64) if stop is None else stop
    played, feedback = Played.nothing(len(sources)), [Feedback() for _ in sources]
    blocks = -(-count // min(block_size(source.sheet) for source in sources))
    size = -(-count // blocks)
    buffers = [np.empty((size, len(source.sheet.columns)), np.int32) for source in sources]  # Fresh memory is slow.
    for start in range(first, first + count, size):
        block = [buffer[: first + count - start] for buffer in buffers]
        base = block[0]
        for at, (source, rows) in enumerate(zip(sources, block, strict=True)):
            started = time.perf_counter()
            try:
                source.fill(rows, seed, start, stop, feedback[at])
            except Fault as fault:
                raise Fault(fault.number, fault.site, at) from None
            played.tallies[at].merge(tally(rows, source.sheet))
            if at:
                played.pairs[at - 1].merge(pair_tally(base, sources[0].sheet, rows, source.sheet))
            feedback[at].seconds += time.perf_counter() - started
        if extremes:
            _note_extremes(played, base, start, sources[0].sheet.max_turns)
    return played, feedback


def _note_extremes(played: Played, rows: np.ndarray, first: int, max_turns: int) -> None:
    turns = np.where(rows[:, layout.FINISHED], rows[:, layout.TURNS], max_turns + 1)
    most, least = int(turns.argmax()), int(turns.argmin())
    played.longest = max(played.longest, (int(turns[most]), -first - most))
    played.shortest = max(played.shortest, (-int(turns[least]), -first - least))
