"""The compiled form of the draws that `_model/chance.py` defines."""

from typing import Any

from simulator._engine import layout
from simulator._engine.compiler import arithmetic as ar
from simulator._engine.compiler.code import Code, Lines, Refusal
from simulator._model import chance


class Dice:
    def __init__(self, code: Code) -> None:
        self.code, self.type = code, code.type("i32")
        self._positions: dict[int, str] = {}  # By stream: the hash's next input.
        self._restarts: list[tuple[Lines, str]] = []

    def round_start(self, round_: Any) -> str:
        code = self.code
        step = self._constant(chance.SLOTS_A_ROUND * chance.SEAT_STEP)
        return self._do("add", self._key(layout.KEYS_LOW), self._do("mul", ar.convert(code, round_, "i32", True), step))

    def restart(self, round_start: str, seat: Any) -> None:
        """From here on, draws are those of this seat's turn."""
        offset = ar.convert(self.code, seat * chance.SEAT_STEP, "i32", True)
        start = self._do("add", round_start, offset)
        self._restarts.append((self.code.reserve(), start))

    def draw(self, count: Any, stream: int) -> Any:
        """A whole number below `count`."""
        code, wide = self.code, self.code.type("i64")
        if ar.kind_of(count) == ar.FLOAT:
            raise Refusal("A die has a whole number of sides.")
        code.check(ar.less(count, 1) | ar.less(chance.MOST_FACES, count), "There is nothing to draw from.")
        if stream not in self._positions:
            self._positions[stream] = code.alloca(self.type)
        value = code.emit(f"load {self.type}, ptr {self._positions[stream]}")
        onward = self._do("add", value, self._constant(chance.DRAW_STEP))
        if code.lanes > 1:
            onward = code.emit(f"select {code.mask.type} {code.mask.ref}, {self.type} {onward}, {self.type} {value}")
        code.do(f"store {self.type} {onward}, ptr {self._positions[stream]}")

        value = self._do("xor", self._folded(value, 16), self._key(layout.KEYS_HIGH))
        value = self._do("mul", value, self._constant(chance.WORD_MULTIPLIERS[0]))
        value = self._do("mul", self._folded(value, 15), self._constant(chance.WORD_MULTIPLIERS[1]))

        count = ar.within(count + 0, 1, chance.MOST_FACES)
        if isinstance(count, int) and count == 1:
            return 0
        factors = [code.emit(f"zext {self.type} {ref} to {wide}") for ref in (value, ar.convert(code, count, "i32", True))]
        product = code.emit(f"mul {wide} {factors[0]}, {factors[1]}")
        top = code.emit(f"lshr {wide} {product}, {ar.convert(code, 32, 'i64', True)}")
        return ar.within(ar.Num(code, top, ar.INT, 0, ar.HIGHEST, True), 0, ar.bounds(count)[1] - 1)

    def finish(self, leaving: Lines) -> None:
        """Writes the restarts, now that the streams in use are known. A paused game keeps its place in them."""
        code = self.code
        for stream, position in self._positions.items():
            for spot, start in self._restarts:
                with code.at(spot):
                    code.do(f"store {self.type} {self._do('add', start, self._constant(stream * chance.STREAM_STEP))}, ptr {position}")
            with code.at(code.entry):
                kept = code.emit(f"getelementptr inbounds i8, ptr %work, i64 {code.work_space(4 * code.lanes)}")
                code.do(f"store {self.type} {code.emit(f'load {self.type}, ptr {kept}, align 1')}, ptr {position}")
            if code.lanes == 1:
                with code.at(leaving):
                    code.do(f"store i32 {code.emit(f'load i32, ptr {position}')}, ptr {kept}")

    def _key(self, word: int) -> str:
        return self.code.emit(f"load {self.type}, ptr {self.code.word(word)}, align 1")

    def _constant(self, value: int) -> str:
        return ar.convert(self.code, value & chance.MASK_32, "i32", True)

    def _do(self, instruction: str, a: str, b: str) -> str:
        return self.code.emit(f"{instruction} {self.type} {a}, {b}")

    def _folded(self, value: str, by: int) -> str:
        return self._do("xor", value, self._do("lshr", value, self._constant(by)))
