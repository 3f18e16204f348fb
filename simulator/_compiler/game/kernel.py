"""A whole kernel, as two functions in LLVM's text form.

`advance(state, work, data, fresh, playing)` starts a game in each fresh lane, plays some rounds in every playing lane,
and returns the lanes whose game has stopped. `collect(work, lane, row)` then writes such a game's row.
"""

from typing import cast

from simulator._compiler.game.tracer import GameTracer
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import regions
from simulator._compiler.ir.builder import AUDIT_ONLY, Lines
from simulator._compiler.ir.memory import Cell
from simulator._compiler.ir.number import BOOL, INT, Num, Span, Truth, Whole, convert
from simulator._compiler.python import sequences
from simulator._machine import layout
from simulator._model import chance, order, referee
from simulator._model.design import MOST_TURNS
from simulator._model.schema import EXTRA_TURNS, SEAT

_FUEL_IN_LANES = layout.MOST_LOOP_STEPS // 100  # A turn that takes longer is played on its own.
_ADVANCE = "i64 @advance(ptr noalias %state, ptr noalias %work, ptr noalias readonly %data, i64 %fresh, i64 %playing)"
_COLLECT = "void @collect(ptr %work, i64 %lane, ptr noalias %row)"


class KernelWriter:
    def __init__(self, t: GameTracer) -> None:
        self._t, self._code, self._selection = t, t.code, t.recipe.selection
        self._collect: list[str] = []

    def text(self) -> str:
        """In the marking kernel, the work buffer is followed by the marks, and then by the regions' entries."""
        code = self._code
        resets, fresh = self._begin(self._lanes("%fresh"))
        playing = self._lanes("%playing")
        self._play_rounds(playing)
        stopped = ar.all_of(playing, ar.any_of(self._flag("_stopped"), code.trouble()))
        with code.when(code.anywhere(stopped)), code.region(regions.SCORING):
            self._finish(stopped)
        trouble = ar.all_of(code.trouble(), playing)
        code.store_word(layout.TROUBLE, self._bits(trouble))
        code.do(f"ret i64 {self._bits(ar.any_of(stopped, trouble))}")
        with code.at(resets, fresh), code.when(True):
            self._t.board.reset()
            if self._t.pause:
                self._t.pause.clear()
        if code.lanes == 1:
            code.entry.append(f"{AUDIT_ONLY}%marks = getelementptr i8, ptr %work, i64 {code.work_bytes}")
            offset = code.work_bytes + layout.padded(len(code.marks))
            code.entry.append(f"{AUDIT_ONLY}%entries = getelementptr i8, ptr %work, i64 {offset}")
        return "\n".join([code.text(_ADVANCE), f"define {_COLLECT} nounwind {{", *self._collect, "ret void\n}"])

    def _restart(self, slot_round: Whole, slot_seat: Whole, extra_turns: Whole = 0, is_new_round: Truth = True) -> None:
        """A turn begins, or the setup or the scoring."""
        self._t.dice.restart(slot_round, slot_seat, extra_turns, is_new_round)
        self._t.state.before_turn()
        self._t.set_history.forget()
        fuel = layout.MOST_LOOP_STEPS if self._code.lanes == 1 else _FUEL_IN_LANES
        self._code.do(f"store i64 {fuel}, ptr {self._code.fuel}")

    def _begin(self, fresh: Num) -> tuple[Lines, Truth]:
        """Returns where the state is to be reset, once it is known which of it is in use."""
        code, t = self._code, self._t
        with code.when(code.anywhere(fresh)):
            code.mask = fresh if code.lanes > 1 else True
            resets = code.reserve(), code.mask
            code.store_word(SEAT, str(order.FIRST_SEAT), "%state")
            code.store_word(EXTRA_TURNS, "0", "%state")
            t.seat = order.FIRST_SEAT
            self._restart(0, chance.SETUP_SLOT)
            if t.recipe.has_mind:
                t.mind.start()
            with code.region(regions.SETUP):
                t.run(referee.begin, t.game, self._selection.measures)
                t.state.after_turn()
        return resets

    def _play_rounds(self, playing: Num) -> None:
        """All lanes are at the same seat, so one lane's extra turn makes the others wait."""
        code, t, players = self._code, self._t, self._t.board.design.players
        max_turns = t.inputs.shared("max_turns", lambda design: design.max_turns)
        seat, extra_turns = self._cell(SEAT, "%state", players - 1), self._cell(EXTRA_TURNS, "%state", MOST_TURNS)
        rounds_left, anyone_again = self._cell(layout.ROUNDS_A_CALL, "%work", MOST_TURNS), Cell(code, Span(BOOL))
        next_turn = code.label()

        code.place(next_turn)
        t.seat, extra = ar.within(seat.load(), 0, players - 1), extra_turns.load()
        is_due = ar.any_of(ar.equal(extra, 0), self._flag("_again"))
        active = ar.all_of(playing, ar.negate(self._flag("_stopped")), is_due)
        if t.pause:
            active = t.pause.starting(t.seat, active)
        has_order = t.board.design.game._features_.has_order
        if has_order:
            self._restart(t.read("_round"), t.seat, cast(Whole, t.run(order.turns_had, t.game)))
        else:  # Lanes are always called at the first seat.
            self._restart(t.read("_round"), t.seat, extra, code.lanes == 1 or ar.equal(t.seat, order.FIRST_SEAT))
        with code.when(active), code.region(regions.TURN):
            t.run(referee.take_turn, t.game, max_turns, self._selection.measures)
            t.state.after_turn()
        again = ar.all_of(active, self._flag("_again"), ar.negate(self._flag("_stopped")))
        anyone_again.store(False)
        with code.when(code.anywhere(again)):
            anyone_again.store(code.anywhere(ar.all_of(again, ar.negate(code.trouble()))))
        self._pass_turn(seat, extra_turns, rounds_left, anyone_again.load())

        go_on = ar.less(0, rounds_left.load())
        if code.lanes == 1:
            go_on = ar.all_of(go_on, ar.equal(self._word(layout.PAUSE, "%work"), 0), ar.negate(self._flag("_stopped")))
        code.jump_if(code.shared(go_on), next_turn)
        code.store_word(SEAT, seat.load().ref, "%state")
        code.store_word(EXTRA_TURNS, extra_turns.load().ref, "%state")

    def _pass_turn(self, seat: Cell, extra_turns: Cell, rounds_left: Cell, again: Truth) -> None:
        t, players = self._t, self._t.board.design.players
        is_last = t.truth(t.run(order.closes_round, t.seat, players))
        rounds_left.store(ar.subtract(rounds_left.load(), ar.all_of(is_last, ar.negate(again))))
        following = sequences.unpacked(t, t.run(order.following, t.seat, extra_turns.load(), again, players))
        for cell, number in zip((seat, extra_turns), following, strict=True):
            cell.store(cast(Whole, number))

    def _finish(self, stopped: Truth) -> None:
        code, t = self._code, self._t
        code.mask = stopped if code.lanes > 1 else True
        t.seat = order.FIRST_SEAT
        self._restart(0, chance.SCORING_SLOT)  # In case a score is rolled for.
        ambient = t.ambient
        with code.when(self._flag("_over")):
            t.run(referee.conclude, t.game)
            t.state.after_turn()
        t.ambient = ambient
        for at, column in enumerate(self._selection.columns):
            self._hand_over(at, ar.as_count(cast(Whole, t.call(column.read, t.game))))

    def _hand_over(self, column: int, value: Whole) -> None:
        """Leaves one number of the row in the work buffer, for `collect` to pick up lane by lane."""
        code, result = self._code, str(value)
        if isinstance(value, Num):
            value, result = value.spread(), f"%value{column}"
            offset = code.work_space(code.lanes * int(value.scalar[1:]) // 8 - 1)
            cells = code.emit(f"getelementptr inbounds i8, ptr %work, i64 {offset}")
            code.do(f"store {value.type} {value.ref}, ptr {cells}, align 1")
            step = {"i64": "trunc", "i32": "bitcast"}.get(value.scalar, "sext" if value.low < 0 else "zext")
            self._collect += [
                f"%cells{column} = getelementptr inbounds i8, ptr %work, i64 {offset}",
                f"%cell{column} = getelementptr inbounds {value.scalar}, ptr %cells{column}, i64 %lane",
                f"%own{column} = load {value.scalar}, ptr %cell{column}",
                f"{result} = {step} {value.scalar} %own{column} to i32",
            ]
        self._collect += [
            f"%place{column} = getelementptr inbounds i32, ptr %row, i64 {column}",
            f"store i32 {result}, ptr %place{column}",
        ]

    def _flag(self, name: str) -> Truth:
        return cast(Truth, self._t.read(name))

    def _word(self, index: int, buffer: str) -> Num:
        return Num(self._code, self._code.emit(f"load i64, ptr {self._code.word(index, buffer)}"), INT, 0, MOST_TURNS)

    def _cell(self, index: int, buffer: str, most: int) -> Cell:
        cell = Cell(self._code, Span(INT, 0, most))
        cell.store(self._word(index, buffer))
        return cell

    def _lanes(self, bits: str) -> Num:
        code = self._code
        bits = bits if code.lanes == 64 else code.emit(f"trunc i64 {bits} to i{code.lanes}")
        return Num(code, code.emit(f"bitcast i{code.lanes} {bits} to {code.type('i1')}"), BOOL, varying=True)

    def _bits(self, lanes: Truth) -> str:
        return self._code.lane_bits(convert(self._code, lanes, "i1", True))
