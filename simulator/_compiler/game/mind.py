"""A plain kernel's calls to the follower that answers for its learned seats."""

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.memory import Array
from simulator._compiler.ir.number import BOOL, HIGHEST, INT, Num, Span, Truth, Whole, convert
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.trace import Trace
from simulator._machine import layout
from simulator._machine.learner import words


class MindCalls:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._code = trace, trace.code

    def start(self) -> None:
        code = self._code
        low, high = (
            code.emit(f"zext i32 {self._load('i32', at)} to i64") for at in (layout.KEYS_LOW, layout.KEYS_HIGH)
        )
        self._call(words.START, code.emit(f"or i64 {code.emit(f'shl i64 {high}, 32')}, {low}"))

    def think(self, options: Whole) -> Whole:
        return self._checked(words.THINK, options)

    def think_again(self, options: Whole) -> Whole:
        return self._checked(words.THINK_AGAIN, options)

    def hear(self, answer: Whole) -> None:
        self._checked(words.HEAR, answer)

    def flag(self, index: Whole) -> Truth:
        return ar.nonzero(self._flags(index).load([index]))

    def put_flag(self, index: Whole, flag: Whole) -> None:
        self._flags(index).store([index], flag)

    def _flags(self, index: Whole) -> Array:
        self._trace.effects.change(DICE)
        self._code.check(ar.outside(index, 0, words.MOST_ITEMS - 1), words.TOO_MANY_ITEMS, is_limit=True)
        return Array(self._code, self._load("ptr", layout.MIND_FLAGS), [words.MOST_ITEMS], Span(BOOL))

    def _load(self, type_: str, word: int) -> str:
        return self._code.emit(f"load {type_}, ptr {self._code.word(word)}")

    def _checked(self, request: int, argument: Whole) -> Whole:
        self._trace.effects.change(DICE)
        reply = self._call(request, convert(self._code, argument, "i64", False))
        self._code.check(ar.less(reply, 0), words.LOST_TRACK)
        return ar.within(reply, 0, HIGHEST)

    def _call(self, request: int, argument: str) -> Num:
        code, call = self._code, self._load("ptr", layout.MIND_CALL)
        for field, value in (("request", str(request)), ("argument", argument)):
            code.store_word(words.Consult._fields.index(field), value, call)
        reply = code.emit(f"call i64 {self._load('ptr', layout.MIND_DRIVER)}(ptr {call})")
        return Num(code, reply, INT, words.LOST, HIGHEST)
