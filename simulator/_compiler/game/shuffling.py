"""`Game.shuffle` in lanes, with the same draws and swaps, in one of two ways.

Short lists in many lanes are shuffled all at once: a swap tries every place. Otherwise each lane takes its turn, and
the register holds several draws of that lane.
"""

from collections.abc import Sequence

from simulator._compiler.game.dice import Draws
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.instructions import I8, I32, I64, Operand, Ramp, in_lanes
from simulator._compiler.ir.memory import Row, by_lane, each_lane, repeat
from simulator._compiler.ir.number import BOOL, Num, Truth, Whole, as_word, bounds, convert, is_varying
from simulator._machine import layout
from simulator._model import chance

MOST_ITEMS = 4096
# In cycles. For each lane: its turn, and each of its items. For all at once: each draw, and each pair of places.
_A_LANE, _AN_ITEM, _A_DRAW, _A_PAIR = 40, 3, 16, 1


def shuffle(dice: Draws, rows: Sequence[Row], length: Whole, stream: int) -> None:
    """`rows` hold the numbers that a list's items are made of."""
    _Shuffle(dice, rows, length, stream).write()


class _Shuffle:
    def __init__(self, dice: Draws, rows: Sequence[Row], length: Whole, stream: int) -> None:
        self._dice, self._code, self._rows, self._length = dice, dice.code, rows, length
        self._swaps = ar.larger(ar.subtract(length, 1), 0)
        self._position = dice.take_many(self._swaps, stream)

    def write(self) -> None:
        code = self._code
        lanes = ar.all_of(code.mask, ar.less(0, self._swaps))
        if any(is_varying(index) for row in self._rows for index in row.indices):
            self._lane_by_lane(lanes)
            return
        swaps = code.greatest(self._swaps)
        registers = sum(row.array.stored.bits // 8 for row in self._rows)
        at_once = ar.multiply(swaps, ar.add(_A_DRAW, ar.multiply(swaps, _A_PAIR * registers)))
        in_turn = ar.multiply(code.count(lanes), ar.add(_A_LANE, ar.multiply(swaps, _AN_ITEM)))
        is_quicker_at_once = ar.all_of(ar.less(at_once, in_turn), ar.less(swaps, 256))
        with code.when(is_quicker_at_once):
            repeat(code, swaps, self._swap_in_all_lanes, unrolled=0)
        with code.when(ar.negate(is_quicker_at_once)):
            self._lane_by_lane(lanes)

    def _swap_in_all_lanes(self, step: Whole) -> None:
        code, dice, last = self._code, self._dice, ar.add(step, 1)
        offset = convert(code, ar.multiply(step, chance.DRAW_STEP), I32, True)
        drawn = dice.scaled(dice.hashed(code.binary("add", self._position, offset)), ar.add(last, 1))
        other = ar.select(ar.all_of(code.mask, ar.less(step, self._swaps)), drawn, last)
        for row in self._rows:
            self._swap_by_trying(row, last, other)

    def _swap_by_trying(self, row: Row, last: Whole, other: Whole) -> None:
        code, array, vector = self._code, row.array, self._code.type(row.array.stored)
        first, found = array.pointer([*row.indices, 0], ar.add(last, 1)), [code.alloca(vector) for _ in range(2)]
        end = code.offset(first, vector, as_word(code, last))
        item = array.read(end)
        for cell in found:  # One for the even places and one for the odd, so that neither waits for the other.
            code.store(item, cell)

        left = code.alloca(places := code.type(I8))
        code.store(convert(code, other, I8, True), left)

        def try_two(pair: Whole) -> None:
            """The second may be the last place itself, where nothing changes."""
            distance = code.load(places, left)
            for at in range(2):
                pointer = code.offset(code.offset(first, vector, as_word(code, ar.add(pair, pair))), vector, at)
                hit, held = Num(code, code.compare("eq", distance, at), BOOL, varying=True), array.read(pointer)
                array.write(array.merged(hit, item, held), pointer)
                code.store(array.blend(hit, held, code.load(vector, found[at])), found[at])
            code.store(code.binary("add", distance, -2), left)

        repeat(code, maths.floor_divide(code, ar.add(last, 1), 2), try_two, unrolled=0)
        even, odd = (code.load(vector, cell) for cell in found)
        array.write(array.blend(ar.nonzero(ar.bitwise("and", other, 1)), odd, even), end)

    def _lane_by_lane(self, lanes: Truth) -> None:
        code, most = self._code, bounds(self._swaps)[1]
        code.store(self._position, positions := code.alloca(self._position.type))
        own_swaps, own_indices = (
            by_lane(code, self._swaps),
            [[by_lane(code, i) for i in row.indices] for row in self._rows],
        )
        with each_lane(code, lanes) as lane:
            swaps = ar.smaller(own_swaps(lane), most)
            for row in self._rows:  # A lane in trouble may have any length.
                swaps = ar.smaller(swaps, ar.subtract(row.array.dimensions[-1], 1))
            drawn = self._draws_of(lane, code.load(I32, code.offset(positions, I32, lane)), swaps)
            for row, indices in zip(self._rows, own_indices, strict=True):
                first = row.array.pointer([*(index(lane) for index in indices), 0], ar.add(swaps, 1))
                self._swap_in_one_lane(row, code.offset(first, row.array.stored, lane), drawn, swaps)

    def _draws_of(self, lane: Operand, position: Operand, swaps: Whole) -> Operand:
        """Returns where they are, at 32 bits each."""
        code, dice, width = self._code, self._dice, self._code.lanes // 4
        vector, drawn = in_lanes(I32, width), code.scratch(0, 4 * (MOST_ITEMS + width))
        key = code.broadcast(code.load(I32, code.offset(code.word(layout.KEYS_HIGH), I32, lane)), width)
        positions, counts = code.alloca(vector), code.alloca(vector)
        steps = code.binary("mul", Ramp(vector), chance.DRAW_STEP)
        code.store(code.binary("add", code.broadcast(position, width), steps), positions)
        code.store(code.binary("add", Ramp(vector), 2), counts)

        def draw_some(part: Whole) -> None:
            faces = dice.faces(dice.hashed(code.load(vector, positions), key), code.load(vector, counts))
            code.store(faces, code.offset(drawn, I32, as_word(code, ar.multiply(part, width))))
            for cell, step in ((positions, width * chance.DRAW_STEP), (counts, width)):
                code.store(code.fence(code.binary("add", code.load(vector, cell), step)), cell)

        repeat(code, maths.floor_divide(code, ar.add(ar.larger(swaps, 0), width - 1), width), draw_some, unrolled=0)
        return drawn

    def _swap_in_one_lane(self, row: Row, first: Operand, drawn: Operand, swaps: Whole) -> None:
        code, array = self._code, row.array

        def swap(step: Whole) -> None:
            other = code.cast("zext", code.load(I32, code.offset(drawn, I32, as_word(code, step))), I64)
            places = as_word(code, ar.add(step, 1)), other
            pointers = [code.offset(first, code.type(array.stored), place) for place in places]
            items = [array.read(pointer, array.stored) for pointer in pointers]
            for item, pointer in zip(items, reversed(pointers), strict=True):
                array.write(item, pointer)

        repeat(code, swaps, swap, unrolled=0)
