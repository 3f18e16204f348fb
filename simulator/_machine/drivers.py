"""The Numba kernels that feed games to the lanes and add up their rows. They know no game, and are compiled once.

Only `native.py` imports this, and only when the cache lacks them. `calls.py` says what each does.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba import int32, int64, types, uint32, uint64
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from simulator._machine import calls
from simulator._machine.layout import (
    FAILED_CHECK,
    FINISHED,
    KEYS_HIGH,
    KEYS_LOW,
    PAUSE,
    PLAYER_BITS,
    TROUBLE,
    TURNS,
    VISIT_GROUPS,
    WHOLE_WIN,
    WINNERS,
)
from simulator._model.chance import GAME_STEP, KEY_MULTIPLIERS
from simulator._model.order import FIRST_SEAT
from simulator._model.schema import SEAT

_STEP, _FIRST, _SECOND = uint64(GAME_STEP), uint64(KEY_MULTIPLIERS[0]), uint64(KEY_MULTIPLIERS[1])


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging one's own kernels. These cannot run as Python."""
    was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = was_disabled


def _helper(function: Callable[..., Any]) -> Any:
    with _jit_enabled():
        return numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function)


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


def play(pointer: Any) -> int:
    call = pointer[0]
    troubled, place_of, stop, words = (
        _words(call.troubled),
        _words(call.place_of_lane),
        _words(call.stop),
        _words(call.work),
    )
    idle, playing, started, troubles = -1 if call.lanes == 64 else (1 << call.lanes) - 1, 0, 0, 0
    while True:
        fresh = 0
        while idle and started < call.games:
            lane = trailing_zeros(idle)
            place_of[lane] = _words(call.places)[started] if call.places else started
            _set_key(call.work, lane, call.seed, call.first + place_of[lane])
            _prefetch(call.rows + (place_of[lane] + 1) * call.row_bytes)
            fresh |= 1 << lane
            idle &= idle - 1
            started += 1
        playing |= fresh
        if not playing:
            return troubles
        ended = _call(call.advance, (call.state, call.work, call.data, fresh, playing))
        playing &= ~ended
        idle |= ended
        trouble = words[TROUBLE] | (words[FAILED_CHECK] != 0)
        while ended:
            lane = trailing_zeros(ended)
            ended &= ended - 1
            if trouble >> lane & 1:
                troubled[troubles] = place_of[lane]
                troubles += 1
            else:
                _call(call.collect, (call.work, lane, call.rows + place_of[lane] * call.row_bytes))
        if stop[0] or troubles > call.most_troubled:
            return -1


def record(pointer: Any) -> int:
    call = pointer[0]
    chosen, out, words, cells = _words(call.chosen), _words(call.out), _words(call.work), _words(call.state)
    written = 0
    for game in range(call.games):
        _set_key(call.work, 0, call.seed, _words(call.numbers)[game])
        fresh, ended, turns = 1, 0, 0
        while not ended:
            seat, round_ = (FIRST_SEAT, 1) if fresh else (cells[SEAT], cells[call.round_word])
            ended, fresh = _call(call.advance, (call.state, call.work, call.data, fresh, 1)), 0
            if words[FAILED_CHECK] or _words(call.stop)[0]:
                return game
            if cells[call.turns_word] != turns if words[PAUSE] else ended != 0:
                turns, out[written], out[written + 1] = cells[call.turns_word], seat, round_
                for at in range(call.width):
                    out[written + 2 + at] = cells[chosen[at]]
                written += 2 + call.width
    return call.games


def add_up(pointer: Any) -> int:
    call = pointer[0]
    width = call.width
    sums, squares = _words(call.sums), _words(call.sums + 8 * width)
    lengths, winners = _words(call.lengths), _words(call.winners)
    # A stripe of many rows is one long row, which makes a vector loop whatever the width.
    cells, stripe, largest = call.games * width, call.stripe * width, 0
    stripe_sums, stripe_squares = _words(call.stripe_sums), _words(call.stripe_sums + 8 * stripe)
    start = 0
    while start < cells:
        values = _halves(call.rows + 4 * start)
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


def add_up_pairs(pointer: Any) -> int:
    call = pointer[0]
    width, sums, largest = call.width, _words(call.sums), 0
    for game in range(call.games):
        a, b = _halves(call.a + 4 * width * game), _halves(call.b + 4 * width * game)
        a_finished, b_finished = a[FINISHED], b[FINISHED]
        for column in range(width):
            sums[column] += int64(a[column]) * int64(b[column])
            sums[width + column] += a[column] * b_finished
            sums[2 * width + column] += b[column] * a_finished
            largest |= abs(a[column]) | abs(b[column])
    return largest


@_helper
def _share(winners: int) -> int:
    sharers = 0
    while winners:
        sharers, winners = sharers + 1, winners & winners - 1
    return WHOLE_WIN if sharers <= 1 else WHOLE_WIN // sharers


def add_up_leaders(pointer: Any) -> int:
    call = pointer[0]
    sums = _words(call.sums)
    for game in range(call.games):
        row = _halves(call.rows + 4 * call.width * game)
        if row[FINISHED]:
            winners = int64(row[WINNERS])
            share = _share(winners)
            for noted in range(call.rounds):
                leader = row[call.first_column + noted]
                sums[noted] += (leader != 0) + (share * (winners << 1 >> leader & 1) << PLAYER_BITS)
    return 0


def add_up_encounters(pointer: Any) -> int:
    call = pointer[0]
    sums = _words(call.sums)
    for game in range(call.games):
        row = _halves(call.rows + 4 * call.width * game)
        if row[FINISHED]:
            winners = int64(row[WINNERS])
            share = _share(winners)
            for seat in range(call.seats):
                group = min(row[call.first_column + seat], VISIT_GROUPS - 1)
                sums[group] += 1 + (share * (winners >> seat & 1) << PLAYER_BITS)
    return 0


_DRIVERS: dict[type[calls.Call], Callable[[Any], int]] = {
    calls.Play: play,
    calls.Record: record,
    calls.AddUp: add_up,
    calls.AddUpPairs: add_up_pairs,
    calls.AddUpLeaders: add_up_leaders,
    calls.AddUpEncounters: add_up_encounters,
}


def as_llvm() -> Iterator[tuple[str, str, str]]:
    """For each driver: the name of its call, its symbol, and its LLVM text."""
    for call, driver in _DRIVERS.items():
        signature = int64(types.CPointer(types.NamedUniTuple(int64, len(call._fields), call)))
        with _jit_enabled():
            compiled = numba.cfunc(signature, _nrt=False, error_model="numpy", boundscheck=False)(driver)
        yield call.__name__, compiled.native_name, compiled.inspect_llvm()
