"""The network as it plays: its two layers in whole numbers, with weights of 16 bits.

Whole numbers add up alike in any order. So the first layer's sums are kept, and only what changes is added.
"""

from numba import float32, int32
from numba.cpython.unsafe.numbers import leading_zeros

from simulator._bots.native.floats import BYTES, LANES, load, spread, where_positive
from simulator._bots.native.layout import BETWEEN_KNOTS, BIAS_ROW, SECOND_BIAS, WIDE, BotPolicy, Search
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
    store_pairs,
    store_wholes,
    two_times,
)
from simulator._machine.calls import Memory
from simulator._machine.jit import halves_at, helper
from simulator._machine.jit_structs import address

SUMS_BYTES, _PART = 4 * WIDE, 2 * LANES
_STEPS = 2 * WIDE  # In bytes, after a row's weights. So an entry without its part is half the offset of its row.
_PARTS = BETWEEN_KNOTS - 1


@helper
def _add(s: Search, count: int, offset: int, factor: int) -> int:
    s.rows[count], s.factors[count] = offset, factor
    return count + 1


@helper
def add_change(s: Search, count: int, old: int, new: int) -> int:
    """Lists the rows and factors that lead from one entry to another, and returns the new count."""
    lower = min(old, new) & ~_PARTS
    if max(old, new) - lower <= BETWEEN_KNOTS:
        return _add(s, count, 2 * lower + _STEPS, new - old) - (new == old)
    count = _add(s, count, 2 * (new & ~_PARTS), BETWEEN_KNOTS) - (new == 0)
    count = _add(s, count, 2 * (old & ~_PARTS), -BETWEEN_KNOTS) - (old == 0)
    if (old | new) & _PARTS:
        count = _add(s, count, 2 * (new & ~_PARTS) + _STEPS, new & _PARTS) - (new & _PARTS == 0)
        count = _add(s, count, 2 * (old & ~_PARTS) + _STEPS, -(old & _PARTS)) - (old & _PARTS == 0)
    return count


@helper
def start_sums(policy: BotPolicy, sums: Memory) -> None:
    for part in range(WIDE // LANES):
        biases = address(policy.first_layer) + BIAS_ROW * 2 * _STEPS + part * _PART
        store_wholes(sums + part * BYTES, two_times((biases, biases), BETWEEN_KNOTS))


@helper
def value(s: Search, policy: BotPolicy, count: int, sums: Memory) -> float:
    """Adds the listed rows to the sums."""
    a, b = load_wholes(sums), load_wholes(sums + BYTES)
    c, d = load_wholes(sums + 2 * BYTES), load_wholes(sums + 3 * BYTES)
    first, units = address(policy.first_layer), address(s.units)
    for at in range(_add(s, count, 0, 0) >> 1):
        one, two, factors = first + s.rows[2 * at], first + s.rows[2 * at + 1], halves_at(address(s.factors))[at]
        a = plus(a, two_times((one, two), factors))
        b = plus(b, two_times((one + _PART, two + _PART), factors))
        c = plus(c, two_times((one + 2 * _PART, two + 2 * _PART), factors))
        d = plus(d, two_times((one + 3 * _PART, two + 3 * _PART), factors))
    store_wholes(sums, a)
    store_wholes(sums + BYTES, b)
    store_wholes(sums + 2 * BYTES, c)
    store_wholes(sums + 3 * BYTES, d)
    a, b, c, d = not_negative(a), not_negative(b), not_negative(c), not_negative(d)
    shift = int32(49 - leading_zeros(all_bits(either(either(a, b), either(c, d))) | 1 << 14))  # To fit 15 bits.
    store_pairs(units, halved(a, shift))
    store_pairs(units + _PART, halved(b, shift))
    store_pairs(units + 2 * _PART, halved(c, shift))
    store_pairs(units + 3 * _PART, halved(d, shift))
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
