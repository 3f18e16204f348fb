"""The network that values a position: sparse inputs, two layers, and one output. In floats, as it is trained."""

from typing import Any

from numba import float32, int32
from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._bots.native.floats import (
    BYTES,
    LANES,
    floats_at,
    load,
    positive_bits,
    spread,
    store,
    total,
    where_positive,
)
from simulator._bots.native.layout import (
    BETWEEN_KNOTS,
    BIAS_ROW,
    SECOND_BIAS,
    THIRD,
    THIRD_BIAS,
    WIDE,
)
from simulator._machine.calls import Memory
from simulator._machine.jit import halves_at, helper

ROW_BYTES = 4 * WIDE


@helper
def add_pairs(pairs: Memory, count: int, entry: int) -> int:
    """Lists an entry's rows with their factors, and returns the new count."""
    row, part = entry >> 8, entry & BETWEEN_KNOTS - 1
    upper = float32(part) * float32(1 / BETWEEN_KNOTS)
    halves_at(pairs)[2 * count], floats_at(pairs)[2 * count + 1] = int32(row), float32(1) - upper
    halves_at(pairs)[2 * count + 2], floats_at(pairs)[2 * count + 3] = int32(row + 1), upper
    return count + (entry != 0) + (part != 0)


@helper
def first_layer(weights: Memory, pairs: Memory, count: int, sums: Memory) -> None:
    start = weights + BIAS_ROW * ROW_BYTES
    for half in (0, 2 * BYTES):
        low, high = load(start + half), load(start + half + BYTES)
        for at in range(count):
            row, factor = weights + half + halves_at(pairs)[2 * at] * ROW_BYTES, spread(floats_at(pairs)[2 * at + 1])
            low, high = low + factor * load(row), high + factor * load(row + BYTES)
        store(sums + half, low)
        store(sums + half + BYTES, high)


@helper
def _squashed(sum_: float) -> float:
    """Much like tanh, but it never goes flat. By plain arithmetic, which every processor rounds alike."""
    size = 1 + min(abs(sum_), 16) / 32
    for _ in range(6):
        size *= size
    bent = 1.02 * (size - 1) / (size + 1)
    return (bent if sum_ > 0 else -bent) + 0.01 * sum_


@helper
def output(weights: Memory, sums: Memory, squashes: bool) -> float:
    """Leaves the second layer's outputs behind the first layer's sums."""
    narrow = load(weights + 4 * SECOND_BIAS)
    for first in (0, 2 * LANES):
        active = positive_bits(load(sums + 4 * first)) | positive_bits(load(sums + 4 * first + BYTES)) << LANES
        while active:
            unit = first + trailing_zeros(active)
            active &= active - 1
            narrow = narrow + spread(floats_at(sums)[unit]) * load(weights + unit * BYTES)
    narrow = where_positive(narrow, narrow)
    store(sums + ROW_BYTES, narrow)
    return last_layer(weights, narrow, squashes)


@helper
def last_layer(weights: Memory, narrow: Any, squashes: bool) -> float:
    sum_ = total(narrow * load(weights + 4 * THIRD)) + floats_at(weights)[THIRD_BIAS]
    return _squashed(sum_) if squashes else sum_
