"""A whole kernel, as two functions.

`advance(state, work, data, fresh, playing)` starts a game in each fresh lane, plays some rounds in every playing lane,
and returns the lanes whose game has stopped. `collect(work, lane, row)` then writes such a game's row.
"""

from operator import attrgetter
from typing import cast

from simulator._compiler.game.tracer import GameTracer
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir import regions
from simulator._compiler.ir.emitter import DATA, STATE, WORK, Emitter
from simulator._compiler.ir.instructions import I1, I8, I32, I64, POINTER, VOID, Lines, Operand, integer
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.number import BOOL, INT, Num, Span, Truth, Whole, convert
from simulator._compiler.python import sequences
from simulator._machine import layout
from simulator._model import chance, order, referee
from simulator._model.design import MOST_TURNS
from simulator._model.schema import EXTRA_TURNS, SEAT

_FUEL_IN_LANES = layout.MOST_LOOP_STEPS // 100  # A turn that takes longer is played on its own.
_ROUNDS_A_CALL, _ROUNDS_A_CALL_IN_LANES = 8, 64  # At most, since only the caller notices Ctrl-C.
_FRESH, _PLAYING, _LANE = (ir.FunctionParameter(I64, name) for name in ("fresh", "playing", "lane"))
_ROW = ir.FunctionParameter(POINTER, "row", "noalias")


class KernelWriter:
    def __init__(self, t: GameTracer) -> None:
        self._t, self._code, self._selection = t, t.code, t.recipe.selection
        self._collect = Emitter()

    def module(self) -> ir.Module:
        code = self._code
        resets, fresh = self._begin(self._lanes(_FRESH))
        playing = self._lanes(_PLAYING)
        if code.lanes == 1:
            with code.when(ar.equal(self._word(layout.PAUSE, WORK), layout.AFTER_SETUP)):
                code.return_(self._bits(playing))
                code.lines.append(code.label())
        self._play_rounds(playing)
        stopped = ar.all_of(playing, ar.any_of(self._flag("_stopped"), code.trouble()))
        with code.when(code.anywhere(stopped)), code.region(regions.SCORING):
            self._finish(stopped)
        trouble = ar.all_of(code.trouble(), playing)
        code.store_word(layout.TROUBLE, self._bits(trouble))
        code.return_(self._bits(ar.any_of(stopped, trouble)))
        with code.at(resets, fresh), code.when(True):
            self._t.board.reset()
            if self._t.pause:
                self._t.pause.clear()
        self._collect.do(ir.Return(VOID, ()))
        collect = ir.Function("collect", VOID, [WORK, _LANE, _ROW], self._collect.lines)
        return code.module([STATE, WORK, DATA, _FRESH, _PLAYING], collect)

    def _restart(self, slot_round: Whole, slot_seat: Whole, extra_turns: Whole = 0, is_new_round: Truth = True) -> None:
        """A turn begins, or the setup or the scoring."""
        self._t.dice.restart(slot_round, slot_seat, extra_turns, is_new_round)
        self._t.state.before_turn()
        self._t.set_history.forget()
        fuel = layout.MOST_LOOP_STEPS if self._code.lanes == 1 else _FUEL_IN_LANES
        self._code.store(fuel, self._code.fuel)

    def _begin(self, fresh: Num) -> tuple[Lines, Truth]:
        """Returns where the state is to be reset, once it is known which of it is in use."""
        code, t = self._code, self._t
        with code.when(code.anywhere(fresh)):
            code.mask = fresh if code.lanes > 1 else True
            resets = code.reserve(), code.mask
            code.store_word(SEAT, order.FIRST_SEAT, STATE)
            code.store_word(EXTRA_TURNS, 0, STATE)
            t.seat = order.FIRST_SEAT
            self._restart(0, chance.SETUP_SLOT)
            if t.recipe.has_bots:
                t.bots.start()
            with code.region(regions.SETUP):
                t.state.start()
                t.run(referee.begin, t.game, self._selection.measures)
                t.state.after_turn()
        return resets

    def _play_rounds(self, playing: Num) -> None:
        """All lanes are at the same seat, so one lane's extra turn makes the others wait."""
        code, t, players = self._code, self._t, self._t.board.design.players
        max_turns = t.inputs.shared("max_turns", attrgetter("max_turns"))
        seat, extra_turns = self._cell(SEAT, STATE, players - 1), self._cell(EXTRA_TURNS, STATE, MOST_TURNS)
        rounds_left, anyone_again = StackCell(code, Span(INT, 0, MOST_TURNS)), StackCell(code, Span(BOOL))
        rounds_left.store(_ROUNDS_A_CALL if code.lanes == 1 else _ROUNDS_A_CALL_IN_LANES)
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
            t.state.collect_garbage()
        again = ar.all_of(active, self._flag("_again"), ar.negate(self._flag("_stopped")))
        anyone_again.store(False)
        with code.when(code.anywhere(again)):
            anyone_again.store(code.anywhere(ar.all_of(again, ar.negate(code.trouble()))))
        self._pass_turn(seat, extra_turns, rounds_left, anyone_again.load(), playing)

        go_on = ar.less(0, rounds_left.load())
        if code.lanes == 1:
            go_on = ar.all_of(go_on, ar.equal(self._word(layout.PAUSE, WORK), 0), ar.negate(self._flag("_stopped")))
        code.jump_if(code.shared(go_on), next_turn)
        code.store_word(SEAT, seat.load().ref, STATE)
        code.store_word(EXTRA_TURNS, extra_turns.load().ref, STATE)

    def _pass_turn(
        self, seat: StackCell, extra_turns: StackCell, rounds_left: StackCell, again: Truth, playing: Num
    ) -> None:
        t, code, players = self._t, self._code, self._t.board.design.players
        with code.when(ar.all_of(t.truth(t.run(order.closes_round, t.seat, players)), ar.negate(again))):
            is_done = code.lanes > 1 and self._needs_refilling(playing)
            rounds_left.store(ar.select(is_done, 0, ar.subtract(rounds_left.load(), 1)))
        following = sequences.unpacked(t, t.run(order.following, t.seat, extra_turns.load(), again, players))
        for cell, number in zip((seat, extra_turns), following, strict=True):
            cell.store(cast(Whole, number))

    def _needs_refilling(self, playing: Num) -> Truth:
        code = self._code
        still = code.count(ar.all_of(playing, ar.negate(self._flag("_stopped"))))
        are_few = ar.less(still, self._word(layout.FEWEST_PLAYING, WORK), or_equal=True)
        return ar.any_of(are_few, code.anywhere(ar.all_of(playing, code.trouble())))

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
        code, collect = self._code, self._collect
        if isinstance(value, Num):
            value = value.spread()
            scalar, offset = value.scalar, code.work_space(code.lanes * value.scalar.bits // 8 - 1)
            code.store(value.ref, code.offset(WORK, I8, offset), is_aligned=False)
            step: ir.CastOp = "sext" if value.low < 0 else "zext"
            step = "trunc" if scalar == I64 else "bitcast" if scalar == I32 else step
            cell = collect.offset(collect.offset(WORK, I8, offset), scalar, _LANE)
            result: Operand = collect.cast(step, collect.load(scalar, cell), I32)
        else:
            result = ir.Constant(I32, value)
        collect.store(result, collect.offset(_ROW, I32, column))

    def _flag(self, name: str) -> Truth:
        return cast(Truth, self._t.read(name))

    def _word(self, index: int, buffer: Operand) -> Num:
        return Num(self._code, self._code.load(I64, self._code.word(index, buffer)), INT, 0, MOST_TURNS)

    def _cell(self, index: int, buffer: Operand, most: int) -> StackCell:
        cell = StackCell(self._code, Span(INT, 0, most))
        cell.store(self._word(index, buffer))
        return cell

    def _lanes(self, bits: Operand) -> Num:
        code = self._code
        bits = bits if code.lanes == 64 else code.cast("trunc", bits, integer(code.lanes))
        return Num(code, code.cast("bitcast", bits, code.type(I1)), BOOL, varying=True)

    def _bits(self, lanes: Truth) -> Operand:
        return self._code.lane_bits(convert(self._code, lanes, I1, True))
