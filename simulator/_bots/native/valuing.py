"""Tries one answer as far as the chooser may look, and values the position that it leads to."""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._bots.config import SEARCH
from simulator._bots.native import whole_network
from simulator._bots.native.layout import BotPolicy, Search
from simulator._bots.native.network import entry_of
from simulator._bots.native.reward import earned, final_value, show_quiet
from simulator._bots.native.whole_network import SUMS_BYTES
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.stepper_layout import END, FAULT, LOOK, NOWHERE, OPTION, OPTION_NUMBERS
from simulator._machine.structs import Words
from simulator._position import native as position
from simulator._position.layout import Asked

_WORK_A_LOOK, _WORK_A_VALUE, _WORK_A_PAIR = 30, 75, 8
NEVER = -1e300


class Valued(NamedTuple):
    value: float
    certain: float  # The part of it that has been earned.
    ends: bool  # The game.
    reached: int  # A view.
    has_moved: bool  # Then the position must be restored.


@helper
def _start_from(s: Search, policy: BotPolicy, seat: int) -> None:
    """From what this seat was last shown first, or else from nothing."""
    s.first_of = seat
    if s.first_policies[seat] != address(policy):
        s.first_policies[seat], sums = address(policy), address(s.first_sums) + seat * SUMS_BYTES
        for at in range(seat * s.width, seat * s.width + policy.observer.features):
            s.first_seen[at] = s.first_entries[at] = 0
        whole_network.start_sums(policy, sums)


@routine
def network_value(s: Search, policy: BotPolicy, seat: int, seen: Words) -> float:
    """Adds up only the inputs that differ: from the seat's last question for a first answer, and else from that."""
    is_first, inputs, pairs, count = not s.has_first, policy.observer.features, s.pairs, 0
    if is_first:
        _start_from(s, policy, seat)
    first_seen, first_entries = s.first_seen[s.first_of * s.width :], s.first_entries[s.first_of * s.width :]
    for first in range(0, inputs, 64):
        changed = position.differences(seen[first:], first_seen[first:], inputs - first)
        while changed:
            at, changed = first + trailing_zeros(changed), changed & changed - 1
            entry = entry_of(policy, at, seen[at])
            count = whole_network.add_change(pairs, count, first_entries[at], entry)
            if is_first:
                first_seen[at], first_entries[at] = seen[at], entry
    sums, s.has_first = address(s.first_sums) + s.first_of * SUMS_BYTES, 1
    s.position.registers.work += _WORK_A_VALUE + _WORK_A_PAIR * count // 2
    return whole_network.value(policy, pairs, count, sums, sums if is_first else 0, address(s.units))


@helper
def _is_listed(s: Search, policy: BotPolicy, asked: Asked, answer: int) -> bool:
    p = s.position
    position.describe(p, asked, answer)
    for index in range(policy.ban_count):
        ban = policy.bans[(1 + OPTION_NUMBERS) * index :]
        differences = ban[0] ^ p.sites[asked.site].choice
        for at in range(OPTION_NUMBERS):
            differences |= ban[1 + at] ^ p.words[OPTION + at]
        if not differences:
            return True
    return False


@routine
def _is_banned(s: Search, policy: BotPolicy, asked: Asked, answer: int) -> bool:
    """A ban is lifted where it leaves no option, or keeps a turn from ending."""
    if asked.seat != s.chooser or s.position.sites[asked.site].is_subset or s.questions > SEARCH.long_turn:
        return False
    for step in range(asked.options):
        if not _is_listed(s, policy, asked, (answer + step) % asked.options):
            return step > 0
    return False


@routine
def value_answer(s: Search, policy: BotPolicy, asked: Asked, answer: int, saved: Words, seen: Words) -> Valued:
    """An option, or the subset in the flags."""
    p, reward = s.position, policy.reward[0]
    if policy.ban_count and _is_banned(s, policy, asked, answer):
        return Valued(NEVER, 0.0, False, NOWHERE, False)
    outlook = position.try_answer(p, asked, answer, saved)
    if outlook.has_moved or not s.has_lead:
        position.find_lead(p, asked.seat, LOOK)
    s.has_lead = 1
    ends = outlook.reached == FAULT or (outlook.reached == END and p.state[p.over] != 0)
    certain = value = earned(s, reward, p.registers.seen_lead)
    if outlook.reached == FAULT:  # Chosen, so that the designer hears of it.
        value = -NEVER
    elif ends:
        value = final_value(s, reward, asked.seat, p.registers.seen_lead)
    else:
        show_quiet(s, reward)
        position.show_answer(p, asked, outlook.shows_answer)
        position.observe(p, policy.observer, asked.seat, max(outlook.reached, NOWHERE), outlook.barred, seen)
        value += reward.scale * network_value(s, policy, asked.seat, seen)
    p.registers.work += _WORK_A_LOOK
    return Valued(value, certain, ends, outlook.reached, outlook.has_moved)
