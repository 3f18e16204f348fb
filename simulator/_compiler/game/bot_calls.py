"""A scalar kernel's calls to the follower that answers for its learned seats."""

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.instructions import I32, I64, POINTER, Operand
from simulator._compiler.ir.memory import Array
from simulator._compiler.ir.number import BOOL, HIGHEST, INT, Num, Span, Truth, Whole, as_word
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.trace import Trace
from simulator._machine import consulting, layout
from simulator._machine.consulting import Consult
from simulator._machine.stepper_layout import MOST_ITEMS, TOO_MANY_ITEMS


class BotCalls:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._code = trace, trace.code

    def start(self) -> None:
        code = self._code
        low, high = (code.cast("zext", self._load(I32, at), I64) for at in (layout.KEYS_LOW, layout.KEYS_HIGH))
        self._call(consulting.START, code.binary("or", code.binary("shl", high, 32), low))

    def think(self, options: Whole) -> Whole:
        return self._checked(consulting.THINK, options)

    def think_again(self, options: Whole) -> Whole:
        return self._checked(consulting.THINK_AGAIN, options)

    def hear(self, answer: Whole) -> None:
        self._checked(consulting.HEAR, answer)

    def flag(self, index: Whole) -> Truth:
        return ar.nonzero(self._flags(index).load([index]))

    def put_flag(self, index: Whole, flag: Whole) -> None:
        self._flags(index).store([index], flag)

    def _flags(self, index: Whole) -> Array:
        self._trace.effects.change(DICE)
        self._code.check(ar.outside(index, 0, MOST_ITEMS - 1), TOO_MANY_ITEMS, is_limit=True)
        return Array(self._code, self._load(POINTER, layout.BOTS_FLAGS), [MOST_ITEMS], Span(BOOL))

    def _load(self, type_: ir.Type, word: int) -> ir.Instruction:
        return self._code.load(type_, self._code.word(word))

    def _checked(self, request: int, argument: Whole) -> Whole:
        self._trace.effects.change(DICE)
        reply = self._call(request, as_word(self._code, argument))
        self._code.check(ar.less(reply, 0), consulting.LOST_TRACK)
        return ar.within(reply, 0, HIGHEST)

    def _call(self, request: int, argument: Operand) -> Num:
        code, call = self._code, self._load(POINTER, layout.BOTS_CALL)
        code.store_word(Consult.request, request, call)
        code.store_word(Consult.argument, argument, call)
        reply = code.emit(ir.FunctionCall(I64, (call,), self._load(POINTER, layout.BOTS_DRIVER)))
        return Num(code, reply, INT, consulting.LOST, HIGHEST)
