"""Plays chosen games again and reads out their state: at the end, or after every turn."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._engine import layout, machine
from simulator._engine.chunks import Fault, Stopped
from simulator._engine.interpreter import Umpire
from simulator._engine.runner import Engine
from simulator._model.design import Design
from simulator._model.state import Event, Flag, List, Pile, Record, size_under


@dataclass(frozen=True)
class Reading:
    """One number of the state. In its path "[]" stands for an index, and "#" for a pile's height."""

    path: tuple[str, ...]
    indices: tuple[int, ...] = ()
    field: Any = None

    @property
    def seat(self) -> int | None:
        return self.indices[0] + 1 if self.path[0] == "players" else None

    @property
    def name(self) -> str:
        """Without the seat, as in "hens" or "piles_0_top"."""
        indices = iter(self.indices)
        parts = [str(next(indices)) if part == "[]" else "height" if part == "#" else part for part in self.path]
        return "_".join(parts[2:] if self.seat else parts)

    @property
    def is_event(self) -> bool:
        return isinstance(self.field, Event)

    @property
    def is_flag(self) -> bool:
        return isinstance(self.field, Flag)

    def of(self, game: Any) -> int:
        indices = iter(self.indices)
        for part in self.path:
            game = game[next(indices)] if part == "[]" else len(game) if part == "#" else vars(game)[part]
        return int(game)


def public_state(design: Design) -> list[Reading]:
    def walk(field: Any, path: tuple[str, ...], indices: tuple[int, ...]) -> Iterator[Reading]:
        if isinstance(field, Pile):
            yield Reading((*path, "#"), indices)
        elif isinstance(field, List):
            for index in range(size_under(design.rules, field._size)):
                yield from walk(field._item, (*path, "[]"), (*indices, index))
        elif isinstance(field, Record):
            for name, part in field._fields.items():
                if not name.startswith("_"):
                    yield from walk(part, (*path, name), indices)
        else:
            yield Reading(path, indices, field)

    return list(walk(object.__new__(design.game), (), ()))


def records(
    engine: Engine, design: Design, seed: int, numbers: np.ndarray, readings: list[Reading], turns: int | None = None
) -> np.ndarray:
    """Rows of the seat that moved, the turn's number and the readings. With `turns`, their total, one row a turn."""
    readings = [Reading(("_turns",)), *readings]
    if engine.interpret:
        rows = [_Recorder(design, seed, int(number), readings, turns is not None).rows() for number in numbers]
        return np.array(list(itertools.chain(*rows)), np.int64).reshape(-1, len(readings) + 1)
    kernels = engine.kernels(design, detail=True)
    board, (start, work) = kernels.plain.board, kernels.source(design).plain.fresh()
    leaves = {leaf.path: (board.offset(leaf, design) // 8, leaf.shape(design)) for leaf in board.leaves}
    words = np.array(
        [leaves[r.path][0] + np.ravel_multi_index(r.indices or (0,), leaves[r.path][1] or 1) for r in readings],
        np.int64,
    )
    table = np.empty((len(numbers) if turns is None else turns, len(readings) + 1), np.int64)
    work[layout.PAUSE] = turns is not None
    played = engine.aside(
        machine.drive, "record", *start, seed, numbers, len(numbers), words, len(words), table, engine.stop
    )
    if played < len(numbers):
        if not work[layout.FAULT_SITE]:
            raise Stopped
        raise kernels.explained(Fault(int(numbers[played]), int(work[layout.FAULT_SITE]) - 1), design, seed)
    flags = [at + 1 for at, reading in enumerate(readings) if reading.is_flag]
    table[:, flags] = table[:, flags] != 0
    return table


class _Recorder(Umpire):
    def __init__(self, design: Design, seed: int, number: int, readings: list[Reading], each_turn: bool) -> None:
        super().__init__(design, seed, number, detail=True)
        self._readings, self._each_turn = readings, each_turn
        self._rows: list[list[int]] = []

    def take_turn(self) -> None:
        seat, turns = self.seat, self.game._turns
        super().take_turn()
        if self._each_turn and self.game._turns != turns:
            self._record(seat)

    def _record(self, seat: int) -> None:
        self._rows.append([seat, *(reading.of(self.game) for reading in self._readings)])

    def rows(self) -> list[list[int]]:
        self.play()
        if not self._each_turn:
            self._record(0)
        return self._rows
