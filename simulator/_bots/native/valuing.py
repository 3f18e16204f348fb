"""Tries one answer as far as the chooser may look, and values the position that it leads to."""

from typing import NamedTuple

from simulator._bots.config import SEARCH
from simulator._bots.native import whole_network
from simulator._bots.native.layout import SAMPLE_COUNT, USED, BotPolicy, Search
from simulator._bots.native.network import entry_of
from simulator._bots.native.reward import earned, final_value, show_quiet
from simulator._bots.native.whole_network import SUMS_BYTES
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.stepper_layout import END, FAULT, LOOK, NOWHERE, OPTION, OPTION_NUMBERS
from simulator._machine.structs import Halves, Words
from simulator._position import native as position
from simulator._position import observing
from simulator._position.layout import Asked

_WORK_A_LOOK, _WORK_A_VALUE, _WORK_A_CHANGE, _WORK_A_ROW = 30, 70, 6, 5
NEVER = -1e300


class Valued(NamedTuple):
    value: float
    certain: float  # The part of it that has been earned.
    ends: bool  # The game.
    reached: int  # A view.
    has_moved: bool  # Then the position must be restored.


@helper
def entries_of(s: Search, seat: int) -> Halves:
    """By input, of what the network was last shown for this seat."""
    return s.entries[seat * s.width :]


@routine
def _start_anew(s: Search, policy: BotPolicy, seat: int) -> None:
    s.policies[seat], entries = address(policy), entries_of(s, seat)
    for at in range(policy.observer.features):
        entries[at] = 0
    observing.start(s.position, policy.observer, seat)
    whole_network.start_sums(policy, address(s.sums) + seat * SUMS_BYTES)


@routine
def value_with_rows(s: Search, policy: BotPolicy, seat: int, rows: int) -> float:
    """Once so many listed rows are added to the seat's sums."""
    s.position.registers.work += _WORK_A_VALUE + _WORK_A_ROW * rows
    return whole_network.value(s, policy, rows, address(s.sums) + seat * SUMS_BYTES)


@routine
def network_value(s: Search, policy: BotPolicy, seat: int, view: int, barred: int) -> float:
    """Observes the position, and adds up only the inputs that differ from what this seat was last shown."""
    p, observer, count = s.position, policy.observer, 0
    if s.policies[seat] != address(policy):
        _start_anew(s, policy, seat)
    changes, entries = observing.observe(p, observer, seat, view, barred), entries_of(s, seat)
    slots, input_of = observing.slots_of(p, observer, seat), observer.feature_of[seat * observer.slots :]
    for at in range(changes):
        slot = p.changed[at]
        given = input_of[slot]
        entry = entry_of(policy.knots[given], slots[slot])
        count, entries[given] = whole_network.add_change(s, count, entries[given], entry), entry
    p.registers.work += _WORK_A_CHANGE * changes
    return value_with_rows(s, policy, seat, count)


@helper
def write_entries(samples: Halves, start: int, entries: Halves, inputs: int) -> None:
    """As the sample that starts there, which is the last so far."""
    end = start + 2
    for at in range(inputs):
        samples[end] = entry = entries[at]
        end += entry != 0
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
def value_answer(s: Search, policy: BotPolicy, asked: Asked, answer: int, saved: Words) -> Valued:
    """An option, or the subset in the flags."""
    p, reward = s.position, policy.reward[0]
    if policy.ban_count and _is_banned(s, policy, asked, answer):
        return Valued(NEVER, 0.0, False, NOWHERE, False)
    outlook = position.try_answer(p, asked, answer, saved)
    ends = outlook.reached == FAULT or (outlook.reached == END and p.state[p.over] != 0)
    if ends or not s.has_lead:
        p.registers.unknown_standings = 0
    if outlook.has_moved or not s.has_lead:
        position.find_lead_again(p, asked.seat, LOOK)
    s.has_lead = 1
    certain = value = earned(s, reward, p.registers.seen_lead)
    if outlook.reached == FAULT:  # Chosen, so that the designer hears of it.
        value = -NEVER
    elif ends:
        value = final_value(s, reward, asked.seat, p.registers.seen_lead)
    else:
        show_quiet(s, reward)
        position.show_answer(p, asked, outlook.shows_answer)
        value += reward.scale * network_value(s, policy, asked.seat, max(outlook.reached, NOWHERE), outlook.barred)
    p.registers.work += _WORK_A_LOOK
    return Valued(value, certain, ends, outlook.reached, outlook.has_moved)
