"""Tries one answer as far as the chooser may look, and values the position that it leads to."""

from typing import NamedTuple

from simulator._bots.config import SEARCH
from simulator._bots.native import whole_network
from simulator._bots.native.entries import enter_eight, list_entries, list_rows
from simulator._bots.native.layout import KNOT_NUMBERS, SAMPLE_COUNT, USED, BotPolicy, Search
from simulator._bots.native.reward import earned, final_value, show_quiet
from simulator._bots.native.whole_network import SUMS_BYTES
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.stepper_layout import END, FAULT, LOOK, NOWHERE, OPTION, OPTION_NUMBERS
from simulator._machine.structs import STRIDE, Halves, Words
from simulator._position import native as position
from simulator._position import observing
from simulator._position.layout import Asked

_WORK_A_LOOK, _WORK_A_VALUE, _WORK_A_ROW = 30, 70, 10
NEVER = -1e300


class Looked(NamedTuple):
    certain: float  # What has been earned. Or all of the value,
    ends: bool  # if the game ends or the answer is banned.
    reached: int  # A view.
    has_moved: bool  # Then the position must be restored.


@helper
def entries_of(s: Search, seat: int) -> Halves:
    """By slot, of what the network was last shown for this seat."""
    return s.entries[seat * s.width :]


@routine
def _start_anew(s: Search, policy: BotPolicy, seat: int) -> None:
    s.policies[seat], entries = address(policy), entries_of(s, seat)
    for at in range(policy.observer.slots):
        entries[at] = 0
    observing.start(s.position, policy.observer, seat)
    whole_network.start_sums(policy, address(s.sums) + seat * SUMS_BYTES)


@routine
def show(s: Search, policy: BotPolicy, seat: int, view: int, barred: int) -> None:
    """Observes the position, and lists the entries that differ from what this seat was last shown.

    They lead to the place after those that wait.
    """
    p, observer, changes = s.position, policy.observer, s.changes_up_to[s.waiting - 1]
    if s.policies[seat] != address(policy):
        _start_anew(s, policy, seat)
    blocks, entries = observing.observe(p, observer, seat, view, barred), entries_of(s, seat)
    slots, knots = observing.slots_of(p, observer, seat), policy.knots[seat * observer.slots * KNOT_NUMBERS :]
    for at in range(blocks):
        slot = p.changed[at]
        block = slots[slot:], knots[slot * KNOT_NUMBERS :], entries[slot:]
        changes = enter_eight(block, (s.old_entries, s.new_entries), changes)
    s.changes_up_to[s.waiting] = changes


@routine
def list_all_rows(s: Search, places: int) -> int:
    """Returns how many they are."""
    rows = 0
    for place in range(places):
        first, last = s.changes_up_to[place - 1], s.changes_up_to[place]
        while first < last:
            rows = list_rows((s.old_entries[first:], s.new_entries[first:]), (s.rows, s.factors), (last - first, rows))
            first += STRIDE
        rows = whole_network.end_rows(s, place, rows)
    s.position.registers.work += _WORK_A_VALUE * places + _WORK_A_ROW * rows
    return rows


@helper
def output(s: Search, policy: BotPolicy, seat: int) -> float:
    """Of what has just been shown, while no answer waits."""
    list_all_rows(s, 1)
    whole_network.find_outputs(s, policy, seat, 1, 0)
    return s.outputs[0]


@helper
def network_value(s: Search, policy: BotPolicy, seat: int, view: int, barred: int) -> float:
    show(s, policy, seat, view, barred)
    return output(s, policy, seat)


@helper
def write_entries(samples: Halves, start: int, entries: Halves, slots: int) -> None:
    """As the sample that starts there, which is the last so far. It needs room for a stride more."""
    end = start + 2
    for at in range(slots >> 3):
        end = list_entries(samples, entries[STRIDE * at :], end)
    samples[start], samples[USED] = end - start - 2, end
    samples[SAMPLE_COUNT] += 1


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


@helper
def look_at(s: Search, policy: BotPolicy, asked: Asked, answer: int, saved: Words) -> Looked:
    """An option, or the subset in the flags. Unless the game ends, the first layer is shown what it leads to."""
    p, reward = s.position, policy.reward[0]
    s.changes_up_to[s.waiting] = s.changes_up_to[s.waiting - 1]
    if policy.ban_count and _is_banned(s, policy, asked, answer):
        return Looked(NEVER, True, NOWHERE, False)
    outlook = position.try_answer(p, asked, answer, saved)
    ends = outlook.reached == FAULT or (outlook.reached == END and p.state[p.over] != 0)
    if ends or not s.has_lead:
        p.registers.unknown_standings = 0
    if outlook.has_moved or not s.has_lead:
        position.find_lead_again(p, asked.seat, LOOK)
    s.has_lead = 1
    certain = earned(s, reward, p.registers.seen_lead)
    if outlook.reached == FAULT:  # Chosen, so that the designer hears of it.
        certain = -NEVER
    elif ends:
        certain = final_value(s, reward, asked.seat, p.registers.seen_lead)
    else:
        show_quiet(s, reward)
        position.show_answer(p, asked, outlook.shows_answer)
        show(s, policy, asked.seat, max(outlook.reached, NOWHERE), outlook.barred)
    p.registers.work += _WORK_A_LOOK
    return Looked(certain, ends, outlook.reached, outlook.has_moved)
