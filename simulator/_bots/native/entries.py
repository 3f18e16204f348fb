"""From inputs' numbers to their entries, and from changed entries to the rows that the sums need. Eight at a time.

An input's number activates the one or two nearest of its knots. An entry says which, in parts of a row. It is 0 for a
number that activates nothing.
"""

from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.extending import intrinsic

from simulator._bots.native.layout import (
    BETWEEN_KNOTS,
    ENTRY_OF_ZERO,
    EVEN_UP_TO,
    EXACT_KNOTS,
    HIGHEST,
    KNOTS_AN_OCTAVE,
    LOWEST,
    PARTS_A_UNIT,
    STEPS,
)
from simulator._machine.jit_halves import Eight
from simulator._machine.jit_words import Written

_PARTS, _PARTS_AN_OCTAVE = BETWEEN_KNOTS - 1, KNOTS_AN_OCTAVE * BETWEEN_KNOTS
# A float's bits are its octave and then its place in that octave, just as the knots of large numbers are counted.
_FLOAT_SHIFT = 23 - _PARTS_AN_OCTAVE.bit_length() + 1
_FLOAT_BIAS = (127 + EXACT_KNOTS.bit_length() - 1) * _PARTS_AN_OCTAVE - EXACT_KNOTS * BETWEEN_KNOTS


def _entries(builder: ir.IRBuilder, words: ir.Value, knots: ir.Value) -> Eight:
    def of_knots(row: int) -> Eight:
        return Eight.at(builder, knots, row)

    number = Eight.of_words(builder, words).at_least(of_knots(LOWEST)).at_most(of_knots(HIGHEST))
    size = (-number).where(number < 0, number)
    by_octave = (size.float_bits() >> _FLOAT_SHIFT) - _FLOAT_BIAS
    place = by_octave.where(size > of_knots(EVEN_UP_TO), size.scaled(of_knots(PARTS_A_UNIT)))
    return (of_knots(ENTRY_OF_ZERO) + (-place).where(number < 0, place)).where(number.differs(0), 0)


@intrinsic
def enter_eight(typing_context: object, block: types.Type, changes: types.Type, count: types.Type) -> Written:
    """Of a block's words, knots and entries. Lists the old and new entries that differ, and returns their count."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        (words, knots, entries), (olds, news) = (cgutils.unpack_tuple(builder, each) for each in given[:2])
        old, new = Eight.at(builder, entries), _entries(builder, words, knots)
        new.store(entries)
        return new.differs(old).append(given[2], (olds, old), (news, new))

    return int64(block, changes, int64), write


@intrinsic
def list_rows(typing_context: object, changes: types.Type, lists: types.Type, counts: types.Type) -> Written:
    """Adds the rows and factors that lead from up to eight old entries to the new ones.

    It is given how many entries and rows there are, and returns the new count of rows.
    """

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        arrays, (rows, factors), (length, count) = (cgutils.unpack_tuple(builder, each) for each in given)
        old, new = (Eight.at(builder, each).first(length) for each in arrays)
        old_row, new_row, old_part, new_part = (old & ~_PARTS) * 2, (new & ~_PARTS) * 2, old & _PARTS, new & _PARTS
        lower, whole = old.at_most(new) & ~_PARTS, (new & 0) + BETWEEN_KNOTS
        is_far = old.at_least(new) - lower > BETWEEN_KNOTS  # Otherwise one row of steps leads there.
        for is_needed, row, factor in (
            (
                new.differs(old.where(~is_far, 0)),
                new_row.where(is_far, lower * 2 + STEPS),
                whole.where(is_far, new - old),
            ),
            (is_far & old.differs(0), old_row, -whole),
            (is_far & new_part.differs(0), new_row + STEPS, new_part),
            (is_far & old_part.differs(0), old_row + STEPS, -old_part),
        ):
            count = is_needed.append(count, (rows, row), (factors, factor))
        return count

    return int64(changes, lists, counts), write


@intrinsic
def list_entries(typing_context: object, target: types.Type, entries: types.Type, count: types.Type) -> Written:
    """Adds those of eight that are not 0, and returns the new count."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        found = Eight.at(builder, given[1])
        return found.differs(0).append(given[2], (given[0], found))

    return int64(target, entries, int64), write
