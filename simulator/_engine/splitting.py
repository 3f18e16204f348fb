"""Tallies games apart by what their state held after the set-up."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from simulator._engine.chunks import Compiled, Fault, Feedback, Interpreted, Kernel, Source, Stopped
from simulator._engine.match import Match
from simulator._engine.session import Job, Session
from simulator._machine import calls, layout, native
from simulator._metrics.selection import Selection
from simulator._metrics.tally import Tallier, Tally
from simulator._model.design import Design

_CELLS_A_BLOCK, _MOST_GAMES_A_BLOCK, _GAMES_OF_A_BOT, _INTERPRETED_GAMES = 1 << 21, 50_000, 500, 20
Group = tuple[int, int]  # A reading's index, and a value.


class Reading(NamedTuple):
    """Some words of the state. A game counts once for each value that they hold."""

    words: range
    height: int | None = None  # The word that says how many of them are in use, for a pile.
    by_place: bool = False  # Then the values are the places of the words that are not 0.


@dataclass(frozen=True)
class _Block:
    source: Source
    readings: Sequence[Reading]
    seed: int
    games: range

    def tallies(self, stop: np.ndarray) -> dict[Group, Tally]:
        rows, found = np.empty((len(self.games), len(self.source.row.keys)), np.int32), {}
        self.source.fill(rows, self.seed, self.games.start, stop, Feedback())
        for group, is_member in self.groups(stop):
            tallier = Tallier(self.source.row)
            tallier.add(rows[is_member])
            found[group] = tallier.total()
        return found

    def groups(self, stop: np.ndarray) -> Iterator[tuple[Group, np.ndarray]]:
        words = np.array([word for reading in self.readings for word in (reading.height or 0, *reading.words)])
        if isinstance(self.source, Compiled):
            states = _compiled_setups(self.source.scalar, self.seed, self.games, words, stop)
        else:
            states = np.array([_setup_of(self.source.design, self.seed, number)[words] for number in self.games])
        ends = np.cumsum([1 + len(reading.words) for reading in self.readings])
        for at, (reading, part) in enumerate(zip(self.readings, np.split(states, ends[:-1], axis=1), strict=True)):
            values, places = part[:, 1:], np.arange(len(reading.words))
            is_used = places < (len(places) if reading.height is None else part[:, :1])
            if reading.by_place:
                values, is_used = np.broadcast_to(places, values.shape), values != 0
            is_used = np.broadcast_to(is_used, values.shape)
            for value in np.unique(values[is_used]).tolist():
                yield (at, value), np.count_nonzero((values == value) & is_used, axis=1) > 0


def _setup_of(design: Design, seed: int, number: int) -> np.ndarray:
    match = Match(design, seed, number)
    with match.supervised():
        match.begin()
    return match.words()


def _compiled_setups(kernel: Kernel, seed: int, games: range, words: np.ndarray, stop: np.ndarray) -> np.ndarray:
    state, work = kernel.fresh_memory()
    work[layout.PAUSE], table = layout.AFTER_SETUP, np.empty((len(games), 2 + len(words)), np.int64)
    call = calls.RecordStates(
        advance=kernel.entries().advance, state=state, work=work, data=kernel.data, seed=seed,
        numbers=np.array(games, np.int64), games=len(games), turns_word=0, round_word=0, chosen=words.astype(np.int64),
        width=len(words), out=table, stop=stop,
    )  # fmt: skip
    if (played := native.drive(call)) < len(games):
        raise Stopped if stop[0] else Fault(games[played], int(work[layout.FAILED_CHECK]) - 1)
    return table[:, 2:]


def _source(session: Session, job: Job) -> Source:
    (design,) = job.designs
    session.seat([design])
    if session.interpret:
        return Interpreted(design, Selection(design, job.detail))
    return session.kernels(design, job.detail).tiers.source(design)


def games_by_group(session: Session, job: Job, readings: Sequence[Reading]) -> dict[Group, int]:
    """It only sets the games up."""
    block = _Block(_source(session, job), readings, job.seed, range(job.first, job.first + job.games))

    def counted() -> dict[Group, int]:
        return {group: int(is_member.sum()) for group, is_member in block.groups(session.stop)}

    try:
        return counted() if session.interpret else session.interruptibly(counted)
    except Fault as fault:
        raise session.kernels(job.designs[0], job.detail).explained(fault, job.designs[0], job.seed) from None


def split_tallies(session: Session, job: Job, readings: Sequence[Reading]) -> Iterator[dict[Group, Tally]]:
    """For one block of the job's games after another."""
    source, (design,) = _source(session, job), job.designs
    size = min(_CELLS_A_BLOCK // sum(1 + len(reading.words) for reading in readings) + 1, _MOST_GAMES_A_BLOCK)
    size = _INTERPRETED_GAMES if session.interpret else min(size, _GAMES_OF_A_BOT) if design.has_learner else size
    games, waiting = range(job.first, job.first + job.games), deque[tuple[int, Callable[[], dict[Group, Tally]]]]()
    blocks = (_Block(source, readings, job.seed, games[at : at + size]) for at in range(0, job.games, size))
    stop = session.stop if session.workers is session.threads else np.zeros(1, np.int64)
    session.progress.expect(job.games)
    while True:
        while len(waiting) < 2 * session.workers.slots and (block := next(blocks, None)):
            task = partial(block.tallies, stop)
            waiting.append((len(block.games), task if session.interpret else session.workers.submit_task(task, stop)))
        if not waiting:
            return
        count, wait = waiting.popleft()
        try:
            yield wait()
        except Fault as fault:
            raise session.kernels(design, job.detail).explained(fault, design, job.seed) from None
        session.games_played += count
        session.progress.advance(count)
