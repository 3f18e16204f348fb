"""Trains the network on samples, in shuffled batches, with Adam.

Each layer learns as if its inputs had a mean of 0 in the batch: its biases make up for what a step does to the mean.
Otherwise all the weights that are in use would chase the same common error, and tell the inputs apart only slowly.
"""

from numba import float32, int64, uint64

from simulator._bots.config import SELF_PLAY
from simulator._bots.native.floats import BYTES, load, root, spread, store
from simulator._bots.native.gradient import add_gradient, add_to, clear
from simulator._bots.native.layout import (
    BIAS_ROW,
    FIRST_KNOT_ROW,
    FIRST_SAMPLE,
    NARROW,
    OUTPUT_ROW,
    PARTS,
    SAMPLES_AT_ONCE,
    SECOND_BIAS,
    USED,
    WIDE,
    Train,
)
from simulator._bots.native.network import ROW_BYTES
from simulator._machine.calls import Memory
from simulator._machine.jit import halves_at, helper, mix, routine
from simulator._machine.jit_structs import address

_TINY = 1e-15  # Keeps the moments of idle weights from becoming denormal, which is slow.
_WORK_A_ROW = 60


@routine
def _adam(call: Train, index: int, gradient: Memory, target: Memory, mean_input: float) -> None:
    """Adds a row's step to the target, and clears its gradient. A row is only as old as the batches that used it."""
    call.counts[index] += 1
    call.work += _WORK_A_ROW
    fresh, rate, share = spread(1 / min(call.counts[index], 1000)), spread(call.rate / PARTS / 1000), spread(mean_input)
    biases, common = address(call.weights) + BIAS_ROW * ROW_BYTES, address(call.gradient) + BIAS_ROW * ROW_BYTES
    for part in range(0, ROW_BYTES, BYTES):
        place = address(call.moments) + 2 * index * ROW_BYTES + part
        slope = load(gradient + part) - share * load(common + part) + spread(_TINY)
        mean, square = load(place), load(place + ROW_BYTES)
        mean, square = mean + spread(0.1) * (slope - mean), square + fresh * (slope * slope - square)
        step = rate * mean / (root(square) + spread(1e-6))
        store(place, mean)
        store(place + ROW_BYTES, square)
        store(target + part, load(target + part) - step)
        store(biases + part, load(biases + part) + share * step)
        store(gradient + part, spread(0))


@helper
def _step_knots_together(call: Train, given: int, samples: int) -> None:
    """All knots of a number move, each by its slope, so that what is learned of one carries over."""
    together, shift, total, is_used = address(call.sums), address(call.sums) + ROW_BYTES, 0.0, False
    first, last = call.spans[2 * given], call.spans[2 * given + 1]
    clear(together)
    for row in range(first, last):
        if call.uses[row]:
            add_to(together, call.slopes[row], address(call.gradient) + row * ROW_BYTES)
            total, is_used = total + call.slopes[row] * call.uses[row], True
    if is_used:
        clear(shift)
        _adam(call, call.rows + given, together, shift, total / samples)
        for row in range(first, last):
            add_to(address(call.weights) + row * ROW_BYTES, call.slopes[row], shift)
        call.work += _WORK_A_ROW * (last - first) // 4


@helper
def _step_second_layer(call: Train, samples: int) -> None:
    weights, gradient, steps = address(call.weights), address(call.gradient), address(call.sums)
    for wide in range(WIDE):
        call.wide_totals[wide] = mean_input = call.wide_totals[wide] / float32(samples)
        for narrow in range(NARROW):
            common = mean_input * call.gradient[SECOND_BIAS + narrow]
            call.gradient[wide * NARROW + narrow] = call.transposed_gradient[narrow * WIDE + wide] - common
            call.transposed_gradient[narrow * WIDE + wide] = 0
    for row in range(OUTPUT_ROW):
        clear(steps)
        _adam(call, row, gradient + row * ROW_BYTES, steps, 0.0)
        add_to(weights + row * ROW_BYTES, 1.0, steps)
        for at in range(WIDE // NARROW):
            on_the_mean = spread(call.wide_totals[row * WIDE // NARROW + at]) * load(steps + at * BYTES)
            store(weights + 4 * SECOND_BIAS, load(weights + 4 * SECOND_BIAS) - on_the_mean)
    clear(address(call.wide_totals))
    call.work += _WORK_A_ROW * 3 * NARROW


@helper
def _step(call: Train, samples: int) -> None:
    weights, gradient = address(call.weights), address(call.gradient)
    _step_second_layer(call, samples)
    for given in range(call.inputs):
        _step_knots_together(call, given, samples)
    for row in range(call.rows - 1, OUTPUT_ROW - 1, -1):  # The biases' gradient is needed to the last.
        if call.uses[row] or row < FIRST_KNOT_ROW:
            _adam(call, row, gradient + row * ROW_BYTES, weights + row * ROW_BYTES, call.uses[row] / samples)
            call.uses[row] = 0


@routine
def train(call: Train) -> int:
    order, count, call.work = call.order, 0, 0
    for buffer in range(call.buffers):
        start, at = address(call.samples) + 4 * call.room * buffer, FIRST_SAMPLE
        while at < halves_at(start)[USED]:
            other = int64(mix(uint64(call.seed + count)) % uint64(count + 1))
            order[count] = order[other]
            order[other] = start + 4 * at
            count, at = count + 1, at + 2 + halves_at(start)[at]
    batches = (count + SELF_PLAY.batch - 1) // SELF_PLAY.batch
    for batch in range(batches):
        for wide in range(WIDE):
            for narrow in range(NARROW):
                call.transposed[narrow * WIDE + wide] = call.weights[wide * NARROW + narrow]
        first, last = count * batch // batches, count * (batch + 1) // batches
        for at in range(first, last, SAMPLES_AT_ONCE):
            add_gradient(call, order[at:], min(last - at, SAMPLES_AT_ONCE))
        _step(call, last - first)
    return call.work
