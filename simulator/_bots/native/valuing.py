"""Tries one answer as far as the chooser may look, and values the position that it leads to."""

from typing import NamedTuple

from simulator._bots.config import SEARCH
from simulator._bots.native.layout import BETWEEN_KNOTS, BIAS_ROW, BotPolicy, Search
from simulator._bots.native.network import ROW_BYTES, add_pairs, add_shift, entry_of, first_layer, output
from simulator._bots.native.reward import earned, final_value, show_quiet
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


@routine
def network_value(s: Search, policy: BotPolicy, seen: Words) -> float:
    """The later answers differ from the first in a few inputs, and only those are added up again."""
    first_seen, changed, knots, inputs = s.first_seen, s.changed, policy.knots, policy.observer.features
    weights, pairs, is_first, changes, count = address(policy.weights), address(s.pairs), not s.has_first, 0, 0
    for at in range(inputs):
        changed[changes] = at
        changes += seen[at] != (0 if is_first else first_seen[at])
    for index in range(changes):
        at = changed[index]
        new, old = entry_of(knots[at], seen[at]), 0 if is_first else entry_of(knots[at], first_seen[at])
        if knots[at].step and old and old // BETWEEN_KNOTS == new // BETWEEN_KNOTS:
            count = add_shift(pairs, count, old, new)
        else:
            count = add_pairs(pairs, add_pairs(pairs, count, new, 1.0), old, -1.0)
    start, sums = address(s.layers), address(s.layers) + 2 * ROW_BYTES
    if is_first:
        position.copy(first_seen, seen, inputs)
        start, sums, s.has_first = weights + BIAS_ROW * ROW_BYTES, start, 1
    first_layer(weights, pairs, count, start, sums)
    s.position.registers.work += _WORK_A_VALUE + _WORK_A_PAIR * count
    return output(weights, sums, policy.reward[0].squash != 0)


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
        value += reward.scale * network_value(s, policy, seen)
    p.registers.work += _WORK_A_LOOK
    return Valued(value, certain, ends, outlook.reached, outlook.has_moved)
