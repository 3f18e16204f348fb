"""The compiled form of the draws that `_model/chance.py` defines.

How many draws each stream has made in this turn is a variable like any other, so it is often known while compiling.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.instructions import I16, I32, I64, Operand
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.number import INT, Num, Span, Truth, Whole, bits_for, bounds, convert, is_varying
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.flow import now
from simulator._compiler.python.trace import Trace
from simulator._machine import layout
from simulator._model import chance, referee

COUNTERS = {stream: f".draws{stream}" for stream in (referee.DICE, referee.STRATEGY, referee.MISTAKES)}
_THROWN_AHEAD = 4  # A turn's first dice are thrown as it starts, once for all the branches that use them.
FEW_FACES = 2**15 - 1
_WORD = Span(INT, 0, chance.MASK_32, varying=True)


class Draws:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.code, self.type = trace, trace.code, trace.code.type(I32)

    def restart(self, round_: Whole, seat: Whole, extra_turns: Whole, is_new_round: Truth = True) -> None:
        """From here on, draws are those of this turn."""
        code = self.code
        rounds = self._of_round(round_) if is_new_round is True else None
        if is_varying(extra_turns):  # Then the product must wrap in the lanes.
            assert rounds
            repeats = self.code.binary("mul", self._operand(extra_turns), chance.EXTRA_STEP)
            rounds, extra_turns = self.code.binary("add", rounds, repeats), 0
        offset = self._operand(ar.add(ar.multiply(seat, chance.SEAT_STEP), ar.multiply(extra_turns, chance.EXTRA_STEP)))
        self._start = self.code.binary(
            "add", self._keyed(rounds) if rounds else self._kept(round_, is_new_round), offset
        )
        self._ahead = code.reserve()
        self._thrown: dict[tuple[Whole, Whole], Num] = {}
        self._skews: dict[
            int, StackCell
        ] = {}  # By stream: how far a lane that has paused is ahead of the turn's counter.
        self.trace.ambient = dict.fromkeys(COUNTERS.values(), 0)

    def _of_round(self, round_: Whole) -> Operand:
        return self.code.binary("mul", self._operand(round_), self._operand(chance.SLOTS_A_ROUND * chance.SEAT_STEP))

    def _keyed(self, rounds: Operand) -> Operand:
        return self.code.binary("add", self._key(layout.KEYS_LOW), rounds)

    def _kept(self, round_: Whole, is_new_round: Truth) -> Operand:
        code, kept = self.code, self.code.alloca(self.type)
        with code.when(is_new_round):
            code.store(self._keyed(self._of_round(round_)), kept)
        return code.load(self.type, kept)

    def take_up(self, changed: Sequence[str], keep: Callable[[StackCell], None]) -> dict[int, StackCell]:
        """Lets lanes go on with the draws of a paused turn. `keep` brings back their position in each stream."""
        positions = {}
        for stream, name in COUNTERS.items():
            if name in changed or not isinstance(self._count_of(stream), int):
                positions[stream], self._skews[stream] = StackCell(self.code, _WORD), StackCell(self.code, _WORD)
                with self.code.at(self._ahead):
                    self._skews[stream].store(0)
                counted = self._offset(self._count_of(stream))
                positions[stream].store(self._as_number(counted))
                keep(positions[stream])
                self._skews[stream].store(
                    self._as_number(self.code.binary("sub", positions[stream].load().ref, counted))
                )
        return positions

    def note_positions(self, positions: Mapping[int, StackCell]) -> None:
        for stream, cell in positions.items():
            position = self.code.binary("add", self._skews[stream].load().ref, self._offset(self._count_of(stream)))
            cell.store(self._as_number(position))

    def _count_of(self, stream: int) -> Whole:
        return cast(Whole, now(self.trace.ambient[COUNTERS[stream]]))

    def _offset(self, drawn: Whole) -> Operand:
        return self.code.binary("mul", self._operand(drawn), chance.DRAW_STEP)

    def _as_number(self, word: Operand) -> Num:
        return Num(self.code, word, INT, _WORD.low, _WORD.high, varying=True)

    def draw(self, count: Whole, stream: int) -> Whole:
        """A whole number below `count`."""
        code = self.code
        self.trace.effects.change(DICE)
        code.check(ar.outside(count, 1, chance.MOST_FACES), "There is nothing to draw from.")
        count = ar.within(ar.as_count(count), 1, chance.MOST_FACES)
        drawn = self._count_of(stream)
        self._count(stream, ar.add(drawn, 1))
        if isinstance(count, int) and count == 1:
            return 0
        is_known = isinstance(drawn, int) and isinstance(count, int) and stream not in self._skews
        if code.lanes == 1 or stream != referee.DICE or not is_known or bounds(drawn)[1] >= _THROWN_AHEAD:
            return self.scaled(self._word(stream, drawn), count)
        if (drawn, count) not in self._thrown:
            with code.at(self._ahead):
                self._thrown[drawn, count] = self.scaled(self._word(stream, drawn), count)
        return self._thrown[drawn, count]

    def take_many(self, draws: Whole, stream: int) -> Operand:
        """Counts so many draws as made. Returns the position of the first, for `hashed`."""
        self.trace.effects.change(DICE)
        drawn = self._count_of(stream)
        self._count(stream, ar.add(drawn, draws))
        return self._position(stream, drawn)

    def _count(self, stream: int, drawn: Whole) -> None:
        self.trace.ambient = {**self.trace.ambient, COUNTERS[stream]: ar.within(drawn, 0, 2**31 - 1)}

    def _position(self, stream: int, drawn: Whole) -> Operand:
        offset = self._offset(drawn)
        start = (
            self.code.binary("add", self._start, self._skews[stream].load().ref)
            if stream in self._skews
            else self._start
        )
        return self.code.binary(
            "add", start, self.code.binary("add", offset, self._operand(stream * chance.STREAM_STEP))
        )

    def _word(self, stream: int, drawn: Whole) -> Operand:
        return self.hashed(self._position(stream, drawn))

    def hashed(self, position: Operand, key: Operand | None = None) -> Operand:
        """`key` is the high half of the game's key, if that is not each lane's own."""
        value = self.code.binary("xor", self._folded(position, 16), key or self._key(layout.KEYS_HIGH))
        value = self.code.binary("mul", value, chance.WORD_MULTIPLIERS[0])
        return self.code.binary("mul", self._folded(value, 15), chance.WORD_MULTIPLIERS[1])

    def faces(self, word: Operand, count: Operand) -> Operand:
        """As `scaled`, for counts up to FEW_FACES. By halves of 15 bits, which processors multiply quickest."""
        code, low_bits = self.code, chance.WORD_BITS - 15
        count = code.binary("and", count, FEW_FACES)
        low = code.binary("and", code.binary("lshr", word, 32 - chance.WORD_BITS), 2**low_bits - 1)
        carry = code.binary("lshr", code.binary("mul", low, count), low_bits)
        high = code.binary("mul", code.binary("lshr", word, 32 - 15), count)
        return code.binary("lshr", code.binary("add", high, carry), 15)

    def scaled(self, word: Operand, count: Whole) -> Num:
        """(word >> 3) * count >> WORD_BITS."""
        code, most = self.code, bounds(count)[1]
        is_product_narrow = most << chance.WORD_BITS <= 2**32
        if code.lanes > 1 and not is_product_narrow and most <= FEW_FACES:
            return self._narrowed(self.faces(word, self._operand(count)), most)
        word = code.binary("lshr", word, 32 - chance.WORD_BITS)
        if code.lanes > 1 and is_product_narrow:
            twos = (count & -count).bit_length() - 1 if isinstance(count, int) else 0
            product = code.binary("mul", word, self._operand(count >> twos if isinstance(count, int) else count))
            return self._narrowed(code.binary("lshr", product, chance.WORD_BITS - twos), most)
        word = code.binary("shl", word, 32 - chance.WORD_BITS)
        factors = [code.cast("zext", ref, code.type(I64)) for ref in (word, self._operand(count))]
        faces = code.binary("lshr", code.binary("mul", *factors), 32)
        if code.lanes > 1:
            return self._narrowed(code.cast("trunc", faces, self.type), most)
        return Num(code, faces, INT, 0, most - 1)

    def _narrowed(self, faces: Operand, count: int) -> Num:
        """Unfenced, LLVM would go on to compare the dice in wide lanes."""
        code, bits = self.code, bits_for(0, count - 1)
        if bits == 8:
            faces = code.shortcut("narrow", faces)
        elif bits == 16:
            faces = code.cast("trunc", code.fence(faces), code.type(I16))
        return Num(code, code.fence(faces), INT, 0, count - 1, varying=True)

    def _key(self, word: int) -> Operand:
        return self.code.load(self.type, self.code.word(word), is_aligned=False)

    def _operand(self, value: Whole) -> Operand:
        return convert(self.code, value & chance.MASK_32 if isinstance(value, int) else value, I32, True)

    def _folded(self, value: Operand, by: int) -> Operand:
        return self.code.binary("xor", value, self.code.binary("lshr", value, by))
