"""The gradient of half the squared error, for up to 64 samples at a time.

Each row of weights has a bit for each sample that uses it. So its gradient is added up in registers, and written once.
"""

from numba import float32, int64
from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._bots.native.floats import BYTES, floats_at, load, positive_bits, spread, store, where_positive
from simulator._bots.native.layout import (
    BIAS_ROW,
    NARROW,
    SECOND_BIAS,
    THIRD,
    THIRD_BIAS,
    Train,
)
from simulator._bots.native.network import ROW_BYTES, add_pairs, first_layer, output
from simulator._machine.calls import Memory
from simulator._machine.jit import count_of_bits, halves_at, helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.structs import Words

_WORK_A_SAMPLE, _WORK_A_PAIR = 330, 9


@helper
def add_to(row: Memory, factor: float, source: Memory) -> None:
    times = spread(factor)
    store(row, load(row) + times * load(source))
    store(row + BYTES, load(row + BYTES) + times * load(source + BYTES))
    store(row + 2 * BYTES, load(row + 2 * BYTES) + times * load(source + 2 * BYTES))
    store(row + 3 * BYTES, load(row + 3 * BYTES) + times * load(source + 3 * BYTES))


@helper
def clear(row: Memory) -> None:
    for part in range(0, ROW_BYTES, BYTES):
        store(row + part, spread(0))


@routine
def _add_rows(target: Memory, rows: Memory, bits: int) -> None:
    for half in (0, 2 * BYTES):
        low, high, left = load(target + half), load(target + half + BYTES), bits
        while left:
            row, left = rows + half + trailing_zeros(left) * ROW_BYTES, left & left - 1
            low, high = low + load(row), high + load(row + BYTES)
        store(target + half, low)
        store(target + half + BYTES, high)


@routine
def _add_multiples(target: Memory, rows: Memory, bits: int, factors: Memory, stride: int) -> None:
    for half in (0, 2 * BYTES):
        low, high, left = load(target + half), load(target + half + BYTES), bits
        while left:
            at, left = trailing_zeros(left), left & left - 1
            row, times = rows + half + at * ROW_BYTES, spread(floats_at(factors)[at * stride])
            low, high = low + times * load(row), high + times * load(row + BYTES)
        store(target + half, low)
        store(target + half + BYTES, high)


@helper
def _go_back(call: Train, place: int, error: float) -> None:
    """From the output to the first layer's sums. The squashing counts as a straight line."""
    weights, gradient, sums = address(call.weights), address(call.gradient), address(call.sums)
    wide, back = address(call.wide_outputs) + place * ROW_BYTES, address(call.wide_errors) + place * ROW_BYTES
    narrow, errors = load(sums + ROW_BYTES), address(call.narrow_errors) + place * BYTES
    floats_at(gradient)[THIRD_BIAS] += error
    store(gradient + 4 * THIRD, load(gradient + 4 * THIRD) + spread(error) * narrow)
    # Where no narrow unit is active, all learn. Or else such a position would keep its value for good.
    gates = narrow if positive_bits(narrow) else spread(1)
    store(errors, where_positive(gates, spread(error) * load(weights + 4 * THIRD)))
    store(gradient + 4 * SECOND_BIAS, load(gradient + 4 * SECOND_BIAS) + load(errors))
    active = positive_bits(gates)
    for unit in range(NARROW):
        call.users[unit] |= (active >> unit & 1) << place
    clear(back)
    _add_multiples(back, address(call.transposed), active, errors, 1)
    for part in range(0, ROW_BYTES, BYTES):
        store(wide + part, where_positive(load(sums + part), load(sums + part)))
        store(back + part, where_positive(load(sums + part), load(back + part)))


@helper
def _add_sample(call: Train, sample: Memory, place: int, used: int) -> int:
    """Lists the rows that it is the first to use, after so many. Returns their new count."""
    entries, pairs, count = halves_at(sample)[2:], address(call.pairs), 0
    for at in range(halves_at(sample)[0]):
        count = add_pairs(pairs, count, int64(entries[at]))
    first_layer(address(call.weights), pairs, count, address(call.sums))
    value = output(address(call.weights), address(call.sums), call.squashes != 0)
    _go_back(call, place, float32(min(max(value - floats_at(sample)[1], -8), 8)))
    for at in range(count):
        row, factor = int64(call.pairs[2 * at]), floats_at(pairs)[2 * at + 1]
        if factor == 1:
            call.used_rows[used] = row
            used += not call.users[row]
            call.users[row] |= 1 << place
        else:
            call.uses[row] += factor
            add_to(address(call.gradient) + row * ROW_BYTES, factor, address(call.wide_errors) + place * ROW_BYTES)
    call.work += _WORK_A_SAMPLE + _WORK_A_PAIR * count
    return used


@routine
def add_gradient(call: Train, samples: Words, count: int) -> None:
    """Also adds up how much each row is used, and the first layer's outputs."""
    gradient, outputs, errors, used = address(call.gradient), address(call.wide_outputs), address(call.wide_errors), 0
    for place in range(count):
        used = _add_sample(call, samples[place], place, used)
    everyone = (2 << count - 1) - 1
    _add_rows(address(call.wide_totals), outputs, everyone)
    for unit in range(NARROW):
        target = address(call.transposed_gradient) + unit * ROW_BYTES
        _add_multiples(target, outputs, call.users[unit], address(call.narrow_errors) + 4 * unit, NARROW)
        call.users[unit] = 0
    _add_rows(gradient + BIAS_ROW * ROW_BYTES, errors, everyone)
    for at in range(used):
        row = int64(call.used_rows[at])
        _add_rows(gradient + row * ROW_BYTES, errors, call.users[row])
        call.uses[row], call.users[row] = call.uses[row] + count_of_bits(call.users[row]), 0
