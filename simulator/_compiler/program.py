"""A whole kernel, as two functions in LLVM's text form.

`advance(state, work, data, fresh, playing)` starts a game in each fresh lane, plays some rounds in every playing lane,
and returns the lanes whose game has stopped. `collect(work, lane, row)` then writes such a game's row.
"""

import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._compiler import arithmetic as ar
from simulator._compiler.board import Board
from simulator._compiler.code import Code, Refusal, Retrace, Site
from simulator._compiler.inputs import Misfit
from simulator._compiler.memory import Cell, any_lane, when
from simulator._compiler.recipe import Recipe
from simulator._compiler.shapes import Span
from simulator._compiler.tracer import Tracer
from simulator._compiler.widths import width_class
from simulator._errors import FairdiceError, place
from simulator._machine import layout
from simulator._model import referee
from simulator._model.design import MOST_TURNS, Design

Facts = dict[Hashable, Any]
Profile = dict[Hashable, int]
__all__ = ["Misfit", "Recipe"]


def widths_of(profile: Profile) -> Hashable:
    return frozenset((slot, width_class(bits)) for slot, bits in profile.items() if width_class(bits) != (0, 127))


_MOST_TRACES = 200
_FUEL_IN_LANES = layout.MOST_LOOP_STEPS // 100  # A turn that takes longer is played on its own.
_SIGNATURE = "i64 @advance(ptr noalias %state, ptr noalias %work, ptr noalias readonly %data, i64 %fresh, i64 %playing)"


class NotCompiled(FairdiceError):
    """Carries the file, the line and a plain reason."""


@dataclass
class Program:
    text: str
    lanes: int
    size: int  # Instructions.
    work_bytes: int
    board: Board
    sites: list[Site]
    slots: dict[Hashable, int]

    warnings: list[str]

    def data(self, design: Design, strategies: Sequence[type]) -> np.ndarray:
        return self.board.inputs.pack(design, strategies)

    def state_bytes(self, design: Design) -> int:
        return self.board.offset(None, design)


def trace(variant: Recipe, lanes: int, profile: dict[Hashable, int], facts: dict[Hashable, Any]) -> Program:
    """One kernel for designs of the same game and number of players."""
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(recursion_limit, 20_000))
    try:
        for _ in range(_MOST_TRACES):
            code = Code(lanes, dict(profile), facts)
            with suppress(Retrace):
                program = _Builder(code, variant.designs, variant).build()
                if not code.is_outdated:
                    return program
        raise Refusal("The lists and variables here keep changing their kind, and cannot be compiled.")
    except (Refusal, RecursionError) as refusal:
        reason = str(refusal) if isinstance(refusal, Refusal) else "The rules nest too deeply to be compiled."
        raise NotCompiled(f"{place(*code.where)}: {reason}" if code.where[0] else reason) from None
    finally:
        sys.setrecursionlimit(recursion_limit)


class _Builder:
    def __init__(self, code: Code, designs: Sequence[Design], variant: Recipe) -> None:
        self.code, self.selection = code, variant.selection
        self.t = Tracer(code, designs, variant)
        self.collect: list[str] = []

    def build(self) -> Program:
        code, t = self.code, self.t
        code.entry.append(f"store {code.type('i1')} zeroinitializer, ptr {code.trouble}")
        resets = self._begin(self._lanes("%fresh"))
        playing = self._lanes("%playing")
        self._play_rounds(playing)
        stopped = playing & (self._read("_stopped") | self._trouble())
        with when(code, any_lane(stopped)):
            self._finish(stopped)
        trouble = self._trouble() & playing
        code.store_word(layout.TROUBLE, self._bits(trouble))
        code.do(f"ret i64 {self._bits(stopped | trouble)}")

        if code.lanes == 1:  # This kernel also serves to read out the state.
            for leaf in t.designs[0].layout.schema.leaves:
                node = t.board.root
                for step in leaf.path:
                    node = node.child(step)
                _ = node.array
        with code.at(*resets), when(code, True):
            t.board.reset()
        collect = "\n".join(
            ["define void @collect(ptr %work, i64 %lane, ptr noalias %row) nounwind {", *self.collect, "ret void\n}"]
        )
        return Program(
            code.text(_SIGNATURE) + collect, code.lanes, code.size, code.work_bytes, t.board, code.sites, code.slots, []
        )

    def _begin(self, fresh: ar.Num) -> tuple[Any, Any]:
        code = self.code
        with when(code, any_lane(fresh)):
            code.mask = fresh if code.lanes > 1 else True
            resets = code.reserve(), code.mask
            code.do("store <2 x i64> zeroinitializer, ptr %state")
            self.t.dice.restart(0, 0, 0)
            self._refuel()
            self.t.run(referee.begin, self.t.game, self.selection.measures)
        return resets

    def _play_rounds(self, playing: ar.Num) -> None:
        code, t, players = self.code, self.t, self.t.board.players
        max_turns = t.inputs.shared("max_turns", lambda design: design.max_turns)
        seat_cell, extra_turns = Cell(code, Span(ar.INT, 0, players)), Cell(code, Span(ar.INT, 0, MOST_TURNS))
        seat_cell.store(ar.Num(code, code.emit("load i64, ptr %state"), ar.INT, 0, MOST_TURNS))
        second = code.emit("getelementptr inbounds i64, ptr %state, i64 1")
        extra_turns.store(ar.Num(code, code.emit(f"load i64, ptr {second}"), ar.INT, 0, MOST_TURNS))
        rounds_left = Cell(code, Span(ar.INT, 0, MOST_TURNS))
        rounds_left.store(self._word(layout.ROUNDS_A_CALL))
        next_turn = code.label()

        code.place(next_turn)
        t.seat, extra = ar.within(seat_cell.load(), 0, players - 1), extra_turns.load()
        active = playing & ar.negate(self._read("_stopped")) & (ar.equal(extra, 0) | self._read("_again"))
        t.dice.restart(self._read("_round"), t.seat, extra)
        self._refuel()
        with when(code, active):
            t.run(referee.take_turn, t.game, max_turns, self.selection.measures)
        again = active & self._read("_again") & ar.negate(self._read("_stopped"))
        extra_turns.store(0)
        with when(code, any_lane(again)):
            extra_turns.store(ar.select(any_lane(again & ar.negate(self._trouble())), extra + 1, 0))
        seat = t.seat + ar.equal(extra_turns.load(), 0)
        seat_cell.store(ar.select(seat < players, seat, 0))
        rounds_left.store(rounds_left.load() - (seat >= players))
        go_on = rounds_left.load() > 0
        if code.lanes == 1:
            go_on = go_on & ar.equal(self._word(layout.PAUSE), 0) & ar.negate(self._read("_stopped"))
        code.jump_if(ar.convert(code, go_on, "i1", False), next_turn)
        code.do(f"store i64 {seat_cell.load().ref}, ptr %state")
        code.do(f"store i64 {extra_turns.load().ref}, ptr {second}")

    def _finish(self, stopped: ar.Num) -> None:
        code, t = self.code, self.t
        code.mask = stopped if code.lanes > 1 else True
        t.seat = 0
        t.dice.restart(0, 1, 0)  # In case a score is rolled for.
        self._refuel()
        with when(code, self._read("_over")):
            t.run(referee.conclude, t.game)
        for column, value in enumerate([t.call(column.read, t.game) for column in self.selection.columns]):
            value = value + 0
            if isinstance(value, ar.Num):
                value = value.spread()
                offset = code.work_space(code.lanes * int(value.scalar[1:]) // 8 - 1)
                cells = code.emit(f"getelementptr inbounds i8, ptr %work, i64 {offset}")
                code.do(f"store {value.type} {value.ref}, ptr {cells}, align 1")
                step = (
                    "trunc"
                    if value.scalar == "i64"
                    else "bitcast"
                    if value.scalar == "i32"
                    else "sext"
                    if value.low < 0
                    else "zext"
                )
                self.collect += [
                    f"%cells{column} = getelementptr inbounds i8, ptr %work, i64 {offset}",
                    f"%cell{column} = getelementptr inbounds {value.scalar}, ptr %cells{column}, i64 %lane",
                    f"%own{column} = load {value.scalar}, ptr %cell{column}",
                    f"%value{column} = {step} {value.scalar} %own{column} to i32",
                ]
            self.collect += [
                f"%place{column} = getelementptr inbounds i32, ptr %row, i64 {column}",
                f"store i32 {f'%value{column}' if isinstance(value, ar.Num) else value}, ptr %place{column}",
            ]

    def _read(self, name: str) -> Any:
        return self.t.board.root.child(name).value(())

    def _word(self, index: int) -> ar.Num:
        return ar.Num(self.code, self.code.emit(f"load i64, ptr {self.code.word(index)}"), ar.INT, 0, MOST_TURNS)

    def _refuel(self) -> None:
        self.code.do(
            f"store i64 {layout.MOST_LOOP_STEPS if self.code.lanes == 1 else _FUEL_IN_LANES}, ptr {self.code.fuel}"
        )

    def _lanes(self, bits: str) -> ar.Num:
        code = self.code
        bits = bits if code.lanes == 64 else code.emit(f"trunc i64 {bits} to i{code.lanes}")
        return ar.Num(code, code.emit(f"bitcast i{code.lanes} {bits} to {code.type('i1')}"), ar.BOOL, varying=True)

    def _bits(self, lanes: Any) -> str:
        return self.code.lane_bits(ar.convert(self.code, lanes, "i1", True))

    def _trouble(self) -> Any:
        code = self.code
        if code.lanes == 1:
            return False
        trouble = ar.Num(code, code.emit(f"load {code.type('i1')}, ptr {code.trouble}"), ar.BOOL, varying=True)
        for scalar, cell in code.overflow_cells.items():
            held = code.emit(f"load {code.type(scalar)}, ptr {cell}")
            trouble |= ar.Num(
                code, code.emit(f"icmp slt {code.type(scalar)} {held}, zeroinitializer"), ar.BOOL, varying=True
            )
        return trouble
