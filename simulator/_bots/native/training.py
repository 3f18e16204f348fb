"""Trains the network on samples, in shuffled batches, with Adam."""

from numba import float32, int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._bots.config import SELF_PLAY
from simulator._bots.native.floats import (
    BYTES,
    floats_at,
    load,
    positive_bits,
    root,
    spread,
    store,
    where_positive,
)
from simulator._bots.native.layout import (
    BIAS_ROW,
    FIRST_KNOT_ROW,
    FIRST_SAMPLE,
    NARROW,
    PARTS,
    SECOND_BIAS,
    THIRD,
    THIRD_BIAS,
    USED,
    WIDE,
    Train,
)
from simulator._bots.native.network import ROW_BYTES, add_pairs, first_layer, output
from simulator._machine.calls import Memory
from simulator._machine.jit import halves_at, helper, mix, routine
from simulator._machine.jit_structs import address

_TINY = 1e-15  # Keeps the moments of idle weights from becoming denormal, which is slow.
# The scratch: the second layer by narrow unit, its gradient likewise, both layers' outputs, and a row to spare.
_TRANSPOSED, _TRANSPOSED_GRADIENT, _SUMS, _SPARE = (
    rows * ROW_BYTES for rows in (0, NARROW, 2 * NARROW, 2 * NARROW + 2)
)
_WORK_A_SAMPLE, _WORK_A_PAIR, _WORK_A_ROW = 330, 14, 45


@helper
def _add_to(row: Memory, factor: float, source: Memory) -> None:
    times = spread(factor)
    for part in (0, BYTES, 2 * BYTES, 3 * BYTES):
        store(row + part, load(row + part) + times * load(source + part))


@helper
def _clear(row: Memory) -> None:
    for part in (0, BYTES, 2 * BYTES, 3 * BYTES):
        store(row + part, spread(0))


@helper
def _add_gradient(call: Train, sample: int) -> int:
    """Of half the squared error, for one sample. The squashing counts as a straight line."""
    weights, gradient, sums, count = address(call.weights), address(call.gradient), address(call.scratch) + _SUMS, 0
    for at in range(halves_at(sample)[0]):
        count = add_pairs(address(call.pairs), count, int64(halves_at(sample)[2 + at]))
    first_layer(weights, address(call.pairs), count, sums)
    error = float32(min(max(output(weights, sums, call.squashes != 0) - floats_at(sample)[1], -8), 8))

    narrow, errors, back = load(sums + ROW_BYTES), sums + ROW_BYTES + BYTES, address(call.scratch) + _SPARE
    floats_at(gradient)[THIRD_BIAS] += error
    store(gradient + 4 * THIRD, load(gradient + 4 * THIRD) + spread(error) * narrow)
    store(errors, where_positive(narrow, spread(error) * load(weights + 4 * THIRD)))
    store(gradient + 4 * SECOND_BIAS, load(gradient + 4 * SECOND_BIAS) + load(errors))
    for part in (0, BYTES, 2 * BYTES, 3 * BYTES):
        wide, summed, active = load(sums + part), spread(0), positive_bits(narrow)
        wide = where_positive(wide, wide)
        while active:
            unit = trailing_zeros(active)
            active &= active - 1
            factor, row = spread(floats_at(errors)[unit]), address(call.scratch) + unit * ROW_BYTES + part
            summed = summed + factor * load(row + _TRANSPOSED)
            store(row + _TRANSPOSED_GRADIENT, load(row + _TRANSPOSED_GRADIENT) + factor * wide)
        store(back + part, where_positive(wide, summed))

    _add_to(gradient + BIAS_ROW * ROW_BYTES, 1.0, back)
    for at in range(count):
        row = int64(call.pairs[2 * at])
        call.touched[row] = 1
        _add_to(gradient + row * ROW_BYTES, floats_at(address(call.pairs))[2 * at + 1], back)
    return _WORK_A_SAMPLE + _WORK_A_PAIR * count


@routine
def _adam(call: Train, index: int, gradient: Memory, target: Memory, rate: float) -> None:
    """Adds a row's step to the target, and clears its gradient. A row is only as old as the batches that touched it."""
    call.counts[index] += 1
    fresh = spread(1 / min(call.counts[index], 1000))
    for part in range(0, ROW_BYTES, BYTES):
        place, slope = address(call.moments) + 2 * index * ROW_BYTES + part, load(gradient + part) + spread(_TINY)
        mean, square = load(place), load(place + ROW_BYTES)
        mean, square = mean + spread(0.1) * (slope - mean), square + fresh * (slope * slope - square)
        store(place, mean)
        store(place + ROW_BYTES, square)
        store(target + part, load(target + part) - spread(rate) * mean / (root(square) + spread(1e-6)))
        store(gradient + part, spread(0))


@helper
def _step(call: Train) -> int:
    """All knots of a number also move together, each by its slope, so that what is learned of one carries over."""
    rate, touched, slopes = call.rate / PARTS / 1000, call.touched, call.slopes
    together, shift, rows = address(call.scratch) + _SPARE, address(call.scratch) + _SUMS, 0
    _clear(together)
    for at in range(call.inputs):
        first, last, is_touched = call.spans[2 * at], call.spans[2 * at + 1], False
        for row in range(first, last):
            if touched[row]:
                _add_to(together, slopes[row], address(call.gradient) + row * ROW_BYTES)
                is_touched = True
        if is_touched:
            _clear(shift)
            _adam(call, call.rows + at, together, shift, rate)
            for row in range(first, last):
                _add_to(address(call.weights) + row * ROW_BYTES, slopes[row], shift)
            rows += 1 + (last - first) // 3
    transposed = floats_at(address(call.scratch) + _TRANSPOSED_GRADIENT)
    for wide in range(WIDE):
        for narrow in range(NARROW):
            call.gradient[wide * NARROW + narrow] = transposed[narrow * WIDE + wide]
            transposed[narrow * WIDE + wide] = 0
    for row in range(call.rows):
        if touched[row] or row < FIRST_KNOT_ROW:
            _adam(call, row, address(call.gradient) + row * ROW_BYTES, address(call.weights) + row * ROW_BYTES, rate)
            touched[row] = 0
            rows += 1
    return _WORK_A_ROW * (rows + 4 * NARROW)


@routine
def train(call: Train) -> int:
    order, count, work = call.order, 0, 0
    for buffer in range(call.buffers):
        start, at = address(call.samples) + 4 * call.room * buffer, FIRST_SAMPLE
        while at < halves_at(start)[USED]:
            other = int64(mix(uint64(call.seed + count)) % uint64(count + 1))
            order[count] = order[other]
            order[other] = start + 4 * at
            count, at = count + 1, at + 2 + halves_at(start)[at]
    batches = (count + SELF_PLAY.batch - 1) // SELF_PLAY.batch
    for batch in range(batches):
        transposed = floats_at(address(call.scratch) + _TRANSPOSED)
        for wide in range(WIDE):
            for narrow in range(NARROW):
                transposed[narrow * WIDE + wide] = call.weights[wide * NARROW + narrow]
        for at in range(count * batch // batches, count * (batch + 1) // batches):
            work += _add_gradient(call, order[at])
        work += _step(call)
    return work
