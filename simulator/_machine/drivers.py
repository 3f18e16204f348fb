"""The Numba kernels that feed games to the lanes and add up their rows. They know no game, and are compiled once.

Only `native.py` imports this, and only when the cache lacks them. `calls.py` says what each does.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from simulator._machine import calls
from simulator._machine.jit import call_at, halves_at, helper, set_key, words_at
from simulator._machine.layout import (
    FAILED_CHECK,
    FINISHED,
    PAUSE,
    PLAYER_BITS,
    TROUBLE,
    TURNS,
    VISIT_GROUPS,
    WHOLE_WIN,
    WINNERS,
)
from simulator._model.order import FIRST_SEAT
from simulator._model.schema import SEAT


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Asks for the cache line at an address, to write to it soon."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(values[0], pointer), number(1), number(3), number(1)])

    return types.void(int64), build


def play(pointer: Any) -> int:
    call = pointer[0]
    troubled, place_of, stop, words = (
        words_at(call.troubled),
        words_at(call.place_of_lane),
        words_at(call.stop),
        words_at(call.work),
    )
    idle, playing, started, troubles = -1 if call.lanes == 64 else (1 << call.lanes) - 1, 0, 0, 0
    while True:
        fresh = 0
        while idle and started < call.games:
            lane = trailing_zeros(idle)
            place_of[lane] = words_at(call.places)[started] if call.places else started
            set_key(call.work, lane, call.seed, call.first + place_of[lane])
            _prefetch(call.rows + (place_of[lane] + 1) * call.row_bytes)
            fresh |= 1 << lane
            idle &= idle - 1
            started += 1
        playing |= fresh
        if not playing:
            return troubles
        ended = call_at(call.advance, (call.state, call.work, call.data, fresh, playing))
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
                call_at(call.collect, (call.work, lane, call.rows + place_of[lane] * call.row_bytes))
        if stop[0] or troubles > call.most_troubled:
            return -1


def record(pointer: Any) -> int:
    call = pointer[0]
    chosen, out, words, cells = words_at(call.chosen), words_at(call.out), words_at(call.work), words_at(call.state)
    written = 0
    for game in range(call.games):
        set_key(call.work, 0, call.seed, words_at(call.numbers)[game])
        fresh, ended, turns = 1, 0, 0
        while not ended:
            seat, round_ = (FIRST_SEAT, 1) if fresh else (cells[SEAT], cells[call.round_word])
            ended, fresh = call_at(call.advance, (call.state, call.work, call.data, fresh, 1)), 0
            if words[FAILED_CHECK] or words_at(call.stop)[0]:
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
    sums, squares = words_at(call.sums), words_at(call.sums + 8 * width)
    lengths, winners = words_at(call.lengths), words_at(call.winners)
    # A stripe of many rows is one long row, which makes a vector loop whatever the width.
    cells, stripe, largest = call.games * width, call.stripe * width, 0
    stripe_sums, stripe_squares = words_at(call.stripe_sums), words_at(call.stripe_sums + 8 * stripe)
    start = 0
    while start < cells:
        values = halves_at(call.rows + 4 * start)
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
    width, sums, largest = call.width, words_at(call.sums), 0
    for game in range(call.games):
        a, b = halves_at(call.a + 4 * width * game), halves_at(call.b + 4 * width * game)
        a_finished, b_finished = a[FINISHED], b[FINISHED]
        for column in range(width):
            sums[column] += int64(a[column]) * int64(b[column])
            sums[width + column] += a[column] * b_finished
            sums[2 * width + column] += b[column] * a_finished
            largest |= abs(a[column]) | abs(b[column])
    return largest


@helper
def _share(winners: int) -> int:
    sharers = 0
    while winners:
        sharers, winners = sharers + 1, winners & winners - 1
    return WHOLE_WIN if sharers <= 1 else WHOLE_WIN // sharers


def add_up_leaders(pointer: Any) -> int:
    call = pointer[0]
    sums = words_at(call.sums)
    for game in range(call.games):
        row = halves_at(call.rows + 4 * call.width * game)
        if row[FINISHED]:
            winners = int64(row[WINNERS])
            share = _share(winners)
            for noted in range(call.rounds):
                leader = row[call.first_column + noted]
                sums[noted] += (leader != 0) + (share * (winners << 1 >> leader & 1) << PLAYER_BITS)
    return 0


def add_up_encounters(pointer: Any) -> int:
    call = pointer[0]
    sums = words_at(call.sums)
    for game in range(call.games):
        row = halves_at(call.rows + 4 * call.width * game)
        if row[FINISHED]:
            winners = int64(row[WINNERS])
            share = _share(winners)
            for seat in range(call.seats):
                group = min(row[call.first_column + seat], VISIT_GROUPS - 1)
                sums[group] += 1 + (share * (winners >> seat & 1) << PLAYER_BITS)
    return 0


DRIVERS: dict[type[calls.Call], Callable[[Any], int]] = {
    calls.Play: play,
    calls.Record: record,
    calls.AddUp: add_up,
    calls.AddUpPairs: add_up_pairs,
    calls.AddUpLeaders: add_up_leaders,
    calls.AddUpEncounters: add_up_encounters,
}
