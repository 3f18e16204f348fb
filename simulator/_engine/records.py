"""Plays chosen games again and reads out their state: at the end, or after every turn."""

from dataclasses import dataclass

import numpy as np

from simulator._engine.chunks import Fault, Stopped
from simulator._engine.match import Match
from simulator._engine.session import Session
from simulator._machine import calls, layout, native
from simulator._model.design import Design


@dataclass(frozen=True)
class Records:
    """One entry for each game, or for each turn."""

    seats: np.ndarray  # For a turn: the seat that moved, from 0.
    rounds: np.ndarray  # For a turn: its round.
    values: np.ndarray  # One column for each word that was asked for.


def records(
    session: Session, design: Design, seed: int, numbers: np.ndarray, words: np.ndarray, turns: int | None = None
) -> Records:
    """Reads `words` of the state at each game's end; or after each turn, given the games' total number of `turns`."""
    table = np.empty((len(numbers) if turns is None else turns, 2 + len(words)), np.int64)
    if session.interpret:
        rows = (row for number in numbers for row in _Recorder(design, seed, int(number), turns is not None).rows())
        for entry, (seat, round_, state) in zip(table, rows, strict=True):
            entry[:] = seat, round_, *state[words]
    else:
        _record_compiled(session, design, seed, numbers, np.array(words, np.int64), table, turns is not None)
    return Records(table[:, 0], table[:, 1], table[:, 2:])


def _record_compiled(
    session: Session, design: Design, seed: int, numbers: np.ndarray, words: np.ndarray, out: np.ndarray, pause: bool
) -> None:
    kernels = session.kernels(design)
    kernel = kernels.tiers.scalar_kernel(design, len(numbers))
    state, work = kernel.fresh_memory()
    work[layout.PAUSE] = pause
    turns, round_ = (design.layout.offsets[design.layout.schema.leaf(name)] for name in ("_turns", "_round"))
    call = calls.RecordStates(
        advance=session.interruptibly(kernel.entries).advance, state=state, work=work, data=kernel.data,
        seed=seed, numbers=numbers, games=len(numbers), turns_word=turns, round_word=round_, chosen=words,
        width=len(words), out=out, stop=session.stop,
    )  # fmt: skip
    played = session.interruptibly(lambda: native.drive(call))
    if played < len(numbers):
        if not work[layout.FAILED_CHECK]:
            raise Stopped
        raise kernels.explained(Fault(int(numbers[played]), int(work[layout.FAILED_CHECK]) - 1), design, seed)


class _Recorder(Match):
    def __init__(self, design: Design, seed: int, number: int, each_turn: bool) -> None:
        super().__init__(design, seed, number)
        self._each_turn = each_turn
        self._rows: list[tuple[int, int, np.ndarray]] = []

    def take_turn(self) -> None:
        seat, round_, turns = self.seat, self.game._round, self.game._turns
        super().take_turn()
        if self._each_turn and self.game._turns != turns:
            self._rows.append((seat, round_, self.words()))

    def rows(self) -> list[tuple[int, int, np.ndarray]]:
        self.play()
        if not self._each_turn:
            return [(0, 0, self.words())]
        if self._rows:  # As in a kernel, the last turn's entry has the scoring too.
            self._rows[-1] = (*self._rows[-1][:2], self.words())
        return self._rows
