"""The network as it plays: its two layers in whole numbers, with weights of 16 bits.

Whole numbers add up alike in any order. So the first layer's sums are kept, and only what changes is added.
"""

from numba import float32, int32
from numba.cpython.unsafe.numbers import leading_zeros

from simulator._bots.native.floats import BYTES, LANES, load, spread, where_positive
from simulator._bots.native.layout import BETWEEN_KNOTS, BIAS_ROW, SECOND_BIAS, WIDE, BotPolicy
from simulator._bots.native.network import last_layer
from simulator._bots.native.wholes import (
    all_bits,
    as_floats,
    either,
    halved,
    load_wholes,
    not_negative,
    pairs_times,
    plus,
    store_shorts,
    store_wholes,
    times,
)
from simulator._machine.calls import Memory
from simulator._machine.jit import halves_at, helper
from simulator._machine.jit_structs import address
from simulator._machine.structs import Halves

SUMS_BYTES, _PART = 4 * WIDE, 2 * LANES
_STEPS = 2 * WIDE  # In bytes, after a row's weights. So an entry without its part is half the offset of its row.
_PARTS = BETWEEN_KNOTS - 1


@helper
def add_change(pairs: Halves, count: int, old: int, new: int) -> int:
    """Lists the rows and factors that lead from one entry to another, and returns the new count of numbers."""
    lower = min(old, new) & ~_PARTS
    are_near = max(old, new) - lower <= BETWEEN_KNOTS
    pairs[count] = 2 * lower + _STEPS if are_near else 2 * (new & ~_PARTS)
    pairs[count + 1] = new - old if are_near else BETWEEN_KNOTS
    count += 2 * ((new != 0) & (new != old))
    pairs[count], pairs[count + 1] = 2 * (old & ~_PARTS), -BETWEEN_KNOTS
    count += 2 * ((old != 0) & ~are_near)
    if (old | new) & (0 if are_near else _PARTS):
        pairs[count], pairs[count + 1] = 2 * (new & ~_PARTS) + _STEPS, new & _PARTS
        count += 2 * (new & _PARTS != 0)
        pairs[count], pairs[count + 1] = 2 * (old & ~_PARTS) + _STEPS, -(old & _PARTS)
        count += 2 * (old & _PARTS != 0)
    return count


@helper
def start_sums(policy: BotPolicy, sums: Memory) -> None:
    for part in range(WIDE // LANES):
        store_wholes(
            sums + part * BYTES,
            times(address(policy.first_layer) + BIAS_ROW * 2 * _STEPS + part * _PART, BETWEEN_KNOTS),
        )


@helper
def value(policy: BotPolicy, pairs: Halves, count: int, sums: Memory, units: Memory) -> float:
    """Adds the listed rows to the sums."""
    a, b = load_wholes(sums), load_wholes(sums + BYTES)
    c, d = load_wholes(sums + 2 * BYTES), load_wholes(sums + 3 * BYTES)
    for at in range(0, count, 2):
        row, factor = address(policy.first_layer) + pairs[at], pairs[at + 1]
        a, b = plus(a, times(row, factor)), plus(b, times(row + _PART, factor))
        c, d = plus(c, times(row + 2 * _PART, factor)), plus(d, times(row + 3 * _PART, factor))
    store_wholes(sums, a)
    store_wholes(sums + BYTES, b)
    store_wholes(sums + 2 * BYTES, c)
    store_wholes(sums + 3 * BYTES, d)
    a, b, c, d = not_negative(a), not_negative(b), not_negative(c), not_negative(d)
    shift = int32(49 - leading_zeros(all_bits(either(either(a, b), either(c, d))) | 1 << 14))  # To fit 15 bits.
    store_shorts(units, halved(a, shift))
    store_shorts(units + _PART, halved(b, shift))
    store_shorts(units + 2 * _PART, halved(c, shift))
    store_shorts(units + 3 * _PART, halved(d, shift))
    return _from_units(policy, units, float32(policy.unit * (1 << shift)))


@helper
def _from_units(policy: BotPolicy, units: Memory, unit: float) -> float:
    """The weights are so scaled that the sums over half of the units fit 32 bits."""
    rows, pairs, half = address(policy.second_layer), halves_at(units), WIDE // 4
    a, b = pairs_times(rows, pairs[0]), pairs_times(rows + BYTES, pairs[1])
    c, d = pairs_times(rows + half * BYTES, pairs[half]), pairs_times(rows + (half + 1) * BYTES, pairs[half + 1])
    for at in range(2, half, 2):
        row = rows + at * BYTES
        a, b = plus(a, pairs_times(row, pairs[at])), plus(b, pairs_times(row + BYTES, pairs[at + 1]))
        row += half * BYTES
        c, d = plus(c, pairs_times(row, pairs[half + at])), plus(d, pairs_times(row + BYTES, pairs[half + at + 1]))
    weights = address(policy.weights)
    narrow = load(weights + 4 * SECOND_BIAS) + spread(unit) * (as_floats(plus(a, b)) + as_floats(plus(c, d)))
    return last_layer(weights, where_positive(narrow, narrow), policy.reward[0].squash != 0)
