"""The network as it plays: its two layers in whole numbers, with weights of 16 bits.

Whole numbers add up alike in any order. So the first layer's sums are kept, and only what changes is added.
"""

from typing import Any

from numba import float32, int32

from simulator._bots.native.floats import BYTES, LANES, load, spread, store, where_positive
from simulator._bots.native.layout import BETWEEN_KNOTS, BIAS_ROW, SECOND_BIAS, STEPS, WIDE, BotPolicy, Search
from simulator._bots.native.network import last_layer
from simulator._bots.native.wholes import (
    as_floats,
    halved,
    load_wholes,
    pairs_times,
    plus,
    store_units,
    store_wholes,
    two_times,
)
from simulator._machine.calls import Memory
from simulator._machine.jit import halves_at, helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.structs import Halves

SUMS_BYTES, _PART, _PAIRS, _HALF = 4 * WIDE, 2 * LANES, WIDE // 2, WIDE // 4


@helper
def start_sums(policy: BotPolicy, sums: Memory) -> None:
    for part in range(WIDE // LANES):
        biases = address(policy.first_layer) + BIAS_ROW * 2 * STEPS + part * _PART
        store_wholes(sums + part * BYTES, two_times((biases, biases), BETWEEN_KNOTS))


@helper
def end_rows(s: Search, place: int, rows: int) -> int:
    """Of the list, those up to here lead to that place. They are added in pairs, so it returns an even count."""
    s.rows[rows] = s.factors[rows] = 0
    s.pairs_up_to[place] = rows + 1 >> 1
    return rows + (rows & 1)


@helper
def _find_units(s: Search, policy: BotPolicy, sums: Memory, count: int, kept: int) -> None:
    a, b = load_wholes(sums), load_wholes(sums + BYTES)
    c, d = load_wholes(sums + 2 * BYTES), load_wholes(sums + 3 * BYTES)
    first, shift, at = address(policy.first_layer), int32(policy.shift), 0
    for place in range(count):
        while at < s.pairs_up_to[place]:
            one, two, factors = first + s.rows[2 * at], first + s.rows[2 * at + 1], halves_at(address(s.factors))[at]
            a = plus(a, two_times((one, two), factors))
            b = plus(b, two_times((one + _PART, two + _PART), factors))
            c = plus(c, two_times((one + 2 * _PART, two + 2 * _PART), factors))
            d = plus(d, two_times((one + 3 * _PART, two + 3 * _PART), factors))
            at += 1
        if place == kept:
            store_wholes(sums, a)
            store_wholes(sums + BYTES, b)
            store_wholes(sums + 2 * BYTES, c)
            store_wholes(sums + 3 * BYTES, d)
        units = address(s.units) + place * 2 * WIDE
        store_units(units, halved(a, shift))
        store_units(units + _PART, halved(b, shift))
        store_units(units + 2 * _PART, halved(c, shift))
        store_units(units + 3 * _PART, halved(d, shift))


@helper
def _find_second_sums(s: Search, policy: BotPolicy, place: int) -> None:
    """The weights are so scaled that the sums over half of the units fit 32 bits."""
    rows, pairs = address(policy.second_layer), halves_at(address(s.units))[place * _PAIRS :]
    a, b = pairs_times(rows, pairs[0]), pairs_times(rows + BYTES, pairs[1])
    c, d = pairs_times(rows + _HALF * BYTES, pairs[_HALF]), pairs_times(rows + (_HALF + 1) * BYTES, pairs[_HALF + 1])
    for at in range(2, _HALF, 2):
        row = rows + at * BYTES
        a, b = plus(a, pairs_times(row, pairs[at])), plus(b, pairs_times(row + BYTES, pairs[at + 1]))
        row += _HALF * BYTES
        c, d = plus(c, pairs_times(row, pairs[_HALF + at])), plus(d, pairs_times(row + BYTES, pairs[_HALF + at + 1]))
    store(address(s.second_sums) + place * BYTES, as_floats(plus(a, b)) + as_floats(plus(c, d)))


@helper
def _half_of_three(rows: Memory, pairs: Halves) -> tuple[Any, Any, Any]:
    a, b, c = pairs_times(rows, pairs[0]), pairs_times(rows, pairs[_PAIRS]), pairs_times(rows, pairs[2 * _PAIRS])
    for at in range(1, _HALF):
        row = rows + at * BYTES
        a, b = plus(a, pairs_times(row, pairs[at])), plus(b, pairs_times(row, pairs[_PAIRS + at]))
        c = plus(c, pairs_times(row, pairs[2 * _PAIRS + at]))
    return as_floats(a), as_floats(b), as_floats(c)


@helper
def _find_three_second_sums(s: Search, policy: BotPolicy, place: int) -> None:
    """Three places share each read of a weight, and their sums still fit the registers of AVX2."""
    rows, pairs = address(policy.second_layer), halves_at(address(s.units))[place * _PAIRS :]
    low, high = _half_of_three(rows, pairs), _half_of_three(rows + _HALF * BYTES, pairs[_HALF:])
    sums = address(s.second_sums) + place * BYTES
    store(sums, low[0] + high[0])
    store(sums + BYTES, low[1] + high[1])
    store(sums + 2 * BYTES, low[2] + high[2])


@routine
def find_outputs(s: Search, policy: BotPolicy, seat: int, count: int, kept: int) -> None:
    """For so many places, whose rows are listed. The seat's sums are left as they are at the kept one."""
    _find_units(s, policy, address(s.sums) + seat * SUMS_BYTES, count, kept)
    weights, sums, place = address(policy.weights), address(s.second_sums), 0
    while place + 3 <= count:
        _find_three_second_sums(s, policy, place)
        place += 3
    for rest in range(place, count):
        _find_second_sums(s, policy, rest)
    for each in range(count):
        narrow = load(weights + 4 * SECOND_BIAS) + spread(float32(policy.unit)) * load(sums + each * BYTES)
        s.outputs[each] = last_layer(weights, where_positive(narrow, narrow), policy.reward[0].squash != 0)
