"""The Numba kernels that feed games to the lanes and add up their rows. They know no game, and are compiled once.

Only `machine.py` imports this, and only when the cache lacks them.
"""

from typing import Any

import numba
from llvmlite import ir
from numba import int32, int64, types, uint32, uint64
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from simulator._engine.layout import (
    FAULT_SITE,
    FINISHED,
    KEYS_HIGH,
    KEYS_LOW,
    PAUSE,
    SEAT,
    TROUBLE,
    TURNS,
    VISIT_GROUPS,
    WHOLE_WIN,
    WINNERS,
)
from simulator._model.chance import GAME_STEP, KEY_MULTIPLIERS

_helper = numba.njit(forceinline=True, _nrt=False, error_model="numpy")
_STEP, _FIRST, _SECOND = uint64(GAME_STEP), uint64(KEY_MULTIPLIERS[0]), uint64(KEY_MULTIPLIERS[1])


def _pointer_to(item: Any) -> Any:
    @intrinsic
    def cast(typing_context: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(item)(int64), build

    return cast


_words, _halves = _pointer_to(int64), _pointer_to(int32)


@intrinsic
def _call(typing_context: Any, function: Any, arguments: Any) -> Any:
    """Calls the machine code at an address with 64-bit arguments."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = ir.IntType(64)
        target = builder.inttoptr(values[0], ir.FunctionType(word, [word] * len(arguments)).as_pointer())
        return builder.call(target, [builder.extract_value(values[1], at) for at in range(len(arguments))])

    return int64(int64, types.UniTuple(int64, len(arguments))), build


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Asks for the cache line at an address, to write to it soon."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(values[0], pointer), number(1), number(3), number(1)])

    return types.void(int64), build


@_helper
def _mix(value: Any) -> Any:
    value = (value ^ value >> uint64(30)) * _FIRST
    value = (value ^ value >> uint64(27)) * _SECOND
    return value ^ value >> uint64(31)


@_helper
def _set_key(work: int, lane: int, seed: Any, number: int) -> None:
    key = _mix(_mix(uint64(seed)) + uint64(number + 1) * _STEP)
    _halves(work + 8 * KEYS_LOW)[lane] = int32(uint32(key))
    _halves(work + 8 * KEYS_HIGH)[lane] = int32(uint32(key >> uint64(32)))


def play(arguments: Any) -> int:
    """Plays the games at `places` after game `first`, or with no places the first `count`, and writes their rows.

    Returns how many were in trouble, having listed their places; or -1 if it gave up, or was told to stop.
    """
    advance, collect, lanes = arguments[0], arguments[1], arguments[2]
    state, work, data, seed = arguments[3], arguments[4], arguments[5], arguments[6]
    first, places, count = arguments[7], arguments[8], arguments[9]
    rows, row_bytes, troubled, most_troubled = arguments[10], arguments[11], _words(arguments[12]), arguments[13]
    stop, place_of, words = _words(arguments[14]), _words(arguments[15]), _words(work)
    idle, playing, started, troubles = -1 if lanes == 64 else (1 << lanes) - 1, 0, 0, 0
    while True:
        fresh = 0
        while idle and started < count:
            lane = trailing_zeros(idle)
            place_of[lane] = _words(places)[started] if places else started
            _set_key(work, lane, seed, first + place_of[lane])
            _prefetch(rows + (place_of[lane] + 1) * row_bytes)
            fresh |= 1 << lane
            idle &= idle - 1
            started += 1
        playing |= fresh
        if not playing:
            return troubles
        ended = _call(advance, (state, work, data, fresh, playing))
        playing &= ~ended
        idle |= ended
        trouble = words[TROUBLE] | (words[FAULT_SITE] != 0)
        while ended:
            lane = trailing_zeros(ended)
            ended &= ended - 1
            if trouble >> lane & 1:
                troubled[troubles] = place_of[lane]
                troubles += 1
            else:
                _call(collect, (work, lane, rows + place_of[lane] * row_bytes))
        if stop[0] or troubles > most_troubled:
            return -1


def record(arguments: Any) -> int:
    """Plays games one at a time, and writes the seat that moved and chosen words of the state: at each game's end, or
    after each turn if the kernel pauses. The first chosen word is the number of turns.

    Returns the games it got through.
    """
    advance, state, work, data, seed = arguments[0], arguments[3], arguments[4], arguments[5], arguments[6]
    numbers, count, chosen, width = _words(arguments[7]), arguments[8], _words(arguments[9]), arguments[10]
    out, stop, words, cells = _words(arguments[11]), _words(arguments[12]), _words(work), _words(state)
    written = 0
    for game in range(count):
        _set_key(work, 0, seed, numbers[game])
        fresh, ended, turns = 1, 0, 0
        while not ended:
            seat = 0 if fresh else words[SEAT]
            ended, fresh = _call(advance, (state, work, data, fresh, 1)), 0
            if words[FAULT_SITE] or stop[0]:
                return game
            if cells[chosen[0]] != turns if words[PAUSE] else ended != 0:
                turns, out[written] = cells[chosen[0]], seat
                for at in range(width):
                    out[written + 1 + at] = cells[chosen[at]]
                written += 1 + width
    return count


def add_up(arguments: Any) -> int:
    """Each column's sum and sum of squares, and how often each length and each set of winners came up.

    Returns a bound on the numbers, by which the caller knows whether the squares fit.
    """
    rows, count, width = arguments[0], arguments[1], arguments[2]
    sums, squares = _words(arguments[3]), _words(arguments[3] + 8 * width)
    lengths, winners = _words(arguments[4]), _words(arguments[5])
    # A stripe of many rows is one long row, which makes a vector loop whatever the width.
    cells, stripe, largest = count * width, arguments[6] * width, 0
    stripe_sums, stripe_squares = _words(arguments[7]), _words(arguments[7] + 8 * stripe)
    start = 0
    while start < cells:
        values = _halves(rows + 4 * start)
        for at in range(min(stripe, cells - start)):
            value = int64(values[at])
            stripe_sums[at] += value
            stripe_squares[at] += value * value
            largest |= abs(value)
        for at in range(0, min(stripe, cells - start), width):
            lengths[values[at + TURNS]] += 1
            winners[values[at + WINNERS]] += values[at + FINISHED]
        start += stripe
    for at in range(stripe):
        sums[at % width] += stripe_sums[at]
        squares[at % width] += stripe_squares[at]
    return largest


def add_up_pairs(arguments: Any) -> int:
    """For the same games under two designs, by column: the sums of a * b, of a where b finished, and the reverse."""
    count, width, sums, largest = arguments[2], arguments[3], _words(arguments[4]), 0
    for game in range(count):
        a, b = _halves(arguments[0] + 4 * width * game), _halves(arguments[1] + 4 * width * game)
        a_finished, b_finished = a[FINISHED], b[FINISHED]
        for column in range(width):
            sums[column] += int64(a[column]) * int64(b[column])
            sums[width + column] += a[column] * b_finished
            sums[2 * width + column] += b[column] * a_finished
            largest |= abs(a[column]) | abs(b[column])
    return largest


def add_up_chances(arguments: Any) -> int:
    """Players and their shares of wins: the leader's at each noted round, and anyone's by events met."""
    rows, count, width, seats = arguments[0], arguments[1], arguments[2], arguments[3]
    first_round, rounds, columns, events = arguments[4], arguments[5], _words(arguments[6]), arguments[7]
    sums = _words(arguments[8])
    for game in range(count):
        row = _halves(rows + 4 * width * game)
        if row[FINISHED]:
            winners, sharers, left = int64(row[WINNERS]), 0, int64(row[WINNERS])
            while left:
                sharers, left = sharers + 1, left & left - 1
            share = WHOLE_WIN if sharers <= 1 else WHOLE_WIN // sharers
            for noted in range(rounds):
                leader = row[first_round + noted]
                sums[2 * noted] += leader != 0
                sums[2 * noted + 1] += share * (winners << 1 >> leader & 1)
            for event in range(events):
                for seat in range(seats):
                    group = rounds + event * VISIT_GROUPS + min(row[columns[event] + seat], VISIT_GROUPS - 1)
                    sums[2 * group] += 1
                    sums[2 * group + 1] += share * (winners >> seat & 1)
    return 0


def as_llvm() -> list[tuple[str, str, str]]:
    """For each kernel: its name, its symbol, and its LLVM text."""
    compile_ = numba.cfunc(int64(types.CPointer(int64)), _nrt=False, error_model="numpy", boundscheck=False)
    compiled = {kernel.__name__: compile_(kernel) for kernel in (play, record, add_up, add_up_pairs, add_up_chances)}
    return [(name, kernel.native_name, kernel.inspect_llvm()) for name, kernel in compiled.items()]
