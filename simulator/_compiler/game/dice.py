"""The compiled form of the draws that `_model/chance.py` defines.

How many draws each stream has made in this turn is a variable like any other, so it is often known while compiling.
"""

from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import INT, Num, Whole, bounds, convert, is_varying
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.flow import now
from simulator._compiler.python.trace import Trace
from simulator._machine import layout
from simulator._model import chance, referee

_COUNTERS = {stream: f".draws{stream}" for stream in (referee.DICE, referee.STRATEGY, referee.MISTAKES)}
_THROWN_AHEAD = 4  # A turn's first dice are thrown as it starts, once for all the branches that use them.


class Dice:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.code, self.type = trace, trace.code, trace.code.type("i32")

    def restart(self, round_: Whole, seat: Whole, extra_turns: Whole) -> None:
        """From here on, draws are those of this turn."""
        code = self.code
        rounds = self._do("mul", self._operand(round_), self._operand(chance.SLOTS_A_ROUND * chance.SEAT_STEP))
        if is_varying(extra_turns):  # Then the product must wrap in the lanes.
            repeats = self._do("mul", self._operand(extra_turns), self._operand(chance.EXTRA_STEP))
            rounds, extra_turns = self._do("add", rounds, repeats), 0
        offset = self._operand(ar.add(ar.multiply(seat, chance.SEAT_STEP), ar.multiply(extra_turns, chance.EXTRA_STEP)))
        self._start = self._do("add", self._do("add", self._key(layout.KEYS_LOW), rounds), offset)
        self._ahead = code.reserve()
        self._thrown: dict[tuple[Whole, Whole], Num] = {}
        self.trace.ambient = dict.fromkeys(_COUNTERS.values(), 0)

    def draw(self, count: Whole, stream: int) -> Whole:
        """A whole number below `count`."""
        code = self.code
        self.trace.effects.change(DICE)
        code.check(ar.outside(count, 1, chance.MOST_FACES), "There is nothing to draw from.")
        count = ar.within(ar.as_count(count), 1, chance.MOST_FACES)
        drawn = cast(Whole, now(self.trace.ambient[_COUNTERS[stream]]))
        self.trace.ambient = {**self.trace.ambient, _COUNTERS[stream]: ar.within(ar.add(drawn, 1), 0, 2**31 - 1)}
        if isinstance(count, int) and count == 1:
            return 0
        is_known = isinstance(drawn, int) and isinstance(count, int)
        if code.lanes == 1 or stream != referee.DICE or not is_known or bounds(drawn)[1] >= _THROWN_AHEAD:
            return self._scaled(self._word(stream, drawn), count)
        if (drawn, count) not in self._thrown:
            with code.at(self._ahead):
                self._thrown[drawn, count] = self._scaled(self._word(stream, drawn), count)
        return self._thrown[drawn, count]

    def _word(self, stream: int, drawn: Whole) -> str:
        offset = self._do("mul", self._operand(drawn), self._operand(chance.DRAW_STEP))
        value = self._do("add", self._start, self._do("add", offset, self._operand(stream * chance.STREAM_STEP)))
        value = self._do("xor", self._folded(value, 16), self._key(layout.KEYS_HIGH))
        value = self._do("mul", value, self._operand(chance.WORD_MULTIPLIERS[0]))
        return self._do("mul", self._folded(value, 15), self._operand(chance.WORD_MULTIPLIERS[1]))

    def _scaled(self, word: str, count: Whole) -> Num:
        """(word >> 3) * count >> WORD_BITS."""
        code, most = self.code, bounds(count)[1]
        result = Num(code, "", INT, 0, most - 1, True)
        word = self._do("lshr", word, self._operand(32 - chance.WORD_BITS))
        if code.lanes > 1 and most << chance.WORD_BITS <= 2**32:  # The product fits, and the face is in its top byte.
            product, pieces = (
                code.fence(self.type, self._do("mul", word, self._operand(count))),
                f"<{4 * code.lanes} x i8>",
            )
            split = code.emit(f"bitcast {self.type} {product} to {pieces}")
            tops = ", ".join(f"i32 {4 * lane + 3}" for lane in range(code.lanes))
            top = code.emit(f"shufflevector {pieces} {split}, {pieces} poison, {self.type} <{tops}>")
            face = code.emit(f"lshr {result.type} {code.fence(result.type, top)}, splat (i8 {chance.WORD_BITS - 24})")
            result.ref = code.fence(result.type, face)
            return result
        wide = code.type("i64")
        word = self._do("shl", word, self._operand(32 - chance.WORD_BITS))
        factors = [code.emit(f"zext {self.type} {ref} to {wide}") for ref in (word, self._operand(count))]
        product = code.emit(f"mul {wide} {factors[0]}, {factors[1]}")
        result.ref = code.emit(f"lshr {wide} {product}, {convert(code, 32, 'i64', True)}")
        if code.lanes > 1:  # Unfenced, LLVM would go on to compare the dice in 64-bit lanes.
            top = code.fence(self.type, code.emit(f"trunc {wide} {result.ref} to {self.type}"))
            narrow = top if result.scalar == "i32" else code.emit(f"trunc {self.type} {top} to {result.type}")
            result.ref = code.fence(result.type, narrow)
        return result

    def _key(self, word: int) -> str:
        return self.code.emit(f"load {self.type}, ptr {self.code.word(word)}, align 1")

    def _operand(self, value: Whole) -> str:
        return convert(self.code, value & chance.MASK_32 if isinstance(value, int) else value, "i32", True)

    def _do(self, instruction: str, a: str, b: str) -> str:
        return self.code.emit(f"{instruction} {self.type} {a}, {b}")

    def _folded(self, value: str, by: int) -> str:
        return self._do("xor", value, self._do("lshr", value, self._operand(by)))
