"""The Numba kernels that feed games to the lanes and add up their rows. They know no game, and are compiled once.

Only `native.py` imports this, and only when the cache lacks them. `calls.py` says what each does.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import int32, int64, types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from simulator._machine import calls
from simulator._machine.jit import call_at, halves_at, helper, set_key, words_at
from simulator._machine.layout import (
    AFTER_EACH_TURN,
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

_STRIPES_AT_ONCE, _SMALL = 4, 1 << 14
_GROUP_BYTES = 6 * 8
_GAMES_A_WORD = 4096  # The players of this many games can be counted in 16 bits.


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
    replays, place_of = words_at(call.replays), words_at(call.place_of_lane)
    stop, words = words_at(call.stop), words_at(call.work)
    idle, playing, started, replay_count = -1 if call.lanes == 64 else (1 << call.lanes) - 1, 0, 0, 0
    while True:
        fresh = 0
        while idle and started < call.games:
            lane = trailing_zeros(idle)
            place_of[lane] = words_at(call.places)[started] if call.places else started
            set_key(call.work, lane, call.seed, call.first + place_of[lane])
            for line in range(call.row_bytes, 0, -64):
                _prefetch(call.rows + place_of[lane] * call.row_bytes + line)
            fresh |= 1 << lane
            idle &= idle - 1
            started += 1
        playing |= fresh
        if not playing:
            return replay_count
        ended = call_at(call.advance, (call.state, call.work, call.data, fresh, playing))
        playing &= ~ended
        idle |= ended
        trouble = words[TROUBLE] | (words[FAILED_CHECK] != 0)
        while ended:
            lane = trailing_zeros(ended)
            ended &= ended - 1
            if trouble >> lane & 1:
                replays[replay_count] = place_of[lane]
                replay_count += 1
            else:
                call_at(call.collect, (call.work, lane, call.rows + place_of[lane] * call.row_bytes))
        if stop[0] or replay_count > call.most_replays:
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
            if cells[call.turns_word] != turns if words[PAUSE] == AFTER_EACH_TURN else ended != 0:
                turns, out[written], out[written + 1] = cells[call.turns_word], seat, round_
                for at in range(call.width):
                    out[written + 2 + at] = cells[chosen[at]]
                written += 2 + call.width
    return call.games


@helper
def _add_small(rows: int, stripe: int, sums: int) -> bool:
    """Adds some stripes in 32 bits, unless their numbers are too large for that."""
    values, bits = halves_at(rows), int32(0)
    for at in range(_STRIPES_AT_ONCE * stripe):
        bits = int32(bits | int32(values[at] + _SMALL))
    if not 0 <= bits < 2 * _SMALL:
        return False
    totals, squares = words_at(sums), words_at(sums + 8 * stripe)
    a, b, c, d = values, halves_at(rows + 4 * stripe), halves_at(rows + 8 * stripe), halves_at(rows + 12 * stripe)
    for at in range(stripe):
        totals[at] += int32(a[at] + b[at] + c[at] + d[at])
        squares[at] += int32(a[at] * a[at] + b[at] * b[at] + c[at] * c[at] + d[at] * d[at])
    return True


def add_up(pointer: Any) -> int:
    call = pointer[0]
    width = call.width
    sums, squares = words_at(call.sums), words_at(call.sums + 8 * width)
    lengths, winners = words_at(call.lengths), words_at(call.winners)
    # A stripe of many rows is treated as one long row, so the loop vectorises whatever the width.
    cells, stripe, largest = call.games * width, call.stripe * width, 0
    stripe_sums, stripe_squares = words_at(call.stripe_sums), words_at(call.stripe_sums + 8 * stripe)
    start = 0
    while start < cells:
        values, count = halves_at(call.rows + 4 * start), min(_STRIPES_AT_ONCE * stripe, cells - start)
        if count < _STRIPES_AT_ONCE * stripe or not _add_small(call.rows + 4 * start, stripe, call.stripe_sums):
            for first in range(0, count, stripe):
                stripe_values = halves_at(call.rows + 4 * (start + first))
                for at in range(min(stripe, count - first)):
                    value = int64(stripe_values[at])
                    stripe_sums[at] += value
                    stripe_squares[at] += value * value
                    largest |= abs(value)
        for at in range(0, count, width):
            lengths[values[at + TURNS]] += 1
            winners[values[at + WINNERS]] += values[at + FINISHED]
        start += count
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
            share = _share(winners) << PLAYER_BITS
            leaders = halves_at(call.rows + 4 * (call.width * game + call.first_column))
            for noted in range(call.rounds):
                leader = int64(leaders[noted])
                sums[noted] += (leader != 0) + (share if winners << 1 >> leader & 1 else 0)
    return 0


def add_up_encounters(pointer: Any) -> int:
    """Keeps the four groups' counts in the 16-bit quarters of one word, which stays in a register."""
    call = pointer[0]
    sums = words_at(call.sums)
    for first in range(0, call.games, _GAMES_A_WORD):
        players = sole_winners = 0
        for game in range(first, min(first + _GAMES_A_WORD, call.games)):
            row = halves_at(call.rows + 4 * call.width * game)
            if not row[FINISHED]:
                continue
            winners = int64(row[WINNERS])
            for seat in range(call.seats):
                players += 1 << 16 * min(row[call.first_column + seat], VISIT_GROUPS - 1)
            if winners & winners - 1:
                for seat in range(call.seats):
                    group = min(row[call.first_column + seat], VISIT_GROUPS - 1)
                    sums[group] += _share(winners) * (winners >> seat & 1) << PLAYER_BITS
            elif winners:
                sole_winners += 1 << 16 * min(row[call.first_column + trailing_zeros(winners)], VISIT_GROUPS - 1)
        for group in range(VISIT_GROUPS):
            wins = (sole_winners >> 16 * group & 0xFFFF) * WHOLE_WIN
            sums[group] += (players >> 16 * group & 0xFFFF) + (wins << PLAYER_BITS)
    return 0


@helper
def _add_up_repeating(call: Any, member: int) -> None:
    groups, amounts, games = halves_at(call.groups), halves_at(call.amounts), call.games
    for game in range(games):
        group, amount, size, is_first = groups[member * games + game], 0, 0, True
        for other in range(call.members):
            is_same = groups[other * games + game] == group
            is_first &= other >= member or not is_same
            amount, size = amount + amounts[other * games + game] * is_same, size + is_same
        if is_first:
            sums = words_at(call.sums + _GROUP_BYTES * group)
            sums[0], sums[1], sums[2] = sums[0] + 1, sums[1] + amount, sums[2] + amount * amount
            sums[3], sums[4], sums[5] = sums[3] + size, sums[4] + size * amount, sums[5] + size * size


def add_up_groups(pointer: Any) -> int:
    call = pointer[0]
    for member in range(call.members if call.games else 0):
        groups, amounts = (
            halves_at(call.groups + 4 * member * call.games),
            halves_at(call.amounts + 4 * member * call.games),
        )
        if call.may_repeat:
            _add_up_repeating(call, member)
        elif call.is_by_member:
            total = squares = 0
            for game in range(call.games):
                total, squares = total + amounts[game], squares + int64(amounts[game]) * amounts[game]
            sums = words_at(call.sums + _GROUP_BYTES * halves_at(call.groups)[member])
            sums[0], sums[1], sums[2] = sums[0] + call.games, sums[1] + total, sums[2] + squares
        else:
            for game in range(call.games):
                sums, amount = words_at(call.sums + _GROUP_BYTES * groups[game]), int64(amounts[game])
                sums[0], sums[1], sums[2] = sums[0] + 1, sums[1] + amount, sums[2] + amount * amount
    return 0


def count_values(pointer: Any) -> int:
    call = pointer[0]
    counts, outside = words_at(call.counts), 0
    for game in range(call.games):
        values = halves_at(call.rows + 4 * (call.width * game + call.first_column))
        for column in range(call.columns):
            if 0 <= values[column] < call.limit:
                counts[column * call.limit + values[column]] += 1
            else:
                outside += 1
    return outside


DRIVERS: dict[type[calls.Call], Callable[[Any], int]] = {
    calls.Play: play,
    calls.RecordStates: record,
    calls.AddUp: add_up,
    calls.AddUpPairs: add_up_pairs,
    calls.AddUpLeaders: add_up_leaders,
    calls.AddUpEncounters: add_up_encounters,
    calls.AddUpGroups: add_up_groups,
    calls.CountValues: count_values,
}
