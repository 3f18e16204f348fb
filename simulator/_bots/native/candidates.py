"""Tries a question's answers, values them several at a time, and keeps notes on the best."""

import math

from simulator._bots.native import layout, whole_network
from simulator._bots.native.layout import CANDIDATE_WORDS, MOST_CANDIDATES, MOST_WAITING, NOISES, BotPolicy, Search
from simulator._bots.native.luck import luck
from simulator._bots.native.valuing import Looked, entries_of, list_all_rows, look_at
from simulator._machine.jit import helper, routine
from simulator._machine.stepper_layout import MOST_ITEMS
from simulator._machine.structs import Halves
from simulator._position import native as position
from simulator._position.layout import Asked, Trait

_NEEDS_MIXING = int(Trait.NEEDS_MIXING)


@helper
def noise(s: Search, policy: BotPolicy, asked: Asked, tried: int) -> float:
    """With this added to each value, the best is drawn as by a softmax."""
    if not asked.traits & _NEEDS_MIXING:
        return 0.0
    return policy.reward[0].temperature * s.noise[luck(s, 8 + tried) % NOISES]


@routine
def _blurred(s: Search, policy: BotPolicy, value: float, lead: int) -> float:
    """Chances near 0 and 1 are stretched apart, or a weak player's answers in a decided game would be random."""
    reward = policy.reward[0]
    size = value / reward.scale
    if reward.par == 0.5:
        within = min(max(size, -1), 1)
        size = within / math.sqrt(1.05 - within * within) + 100 * (size - within)
    return size + policy.greed * lead + policy.blur * s.noise[luck(s, -1 - MOST_ITEMS - s.tried) % NOISES]


@routine
def copy_entries(policy: BotPolicy, target: Halves, source: Halves) -> None:
    for at in range(policy.observer.slots):
        target[at] = source[at]


@helper
def note(s: Search, place: int, number: int, bits: int, looked: Looked) -> None:
    candidate, r = s.candidates[CANDIDATE_WORDS * place :], s.position.registers
    candidate[layout.NUMBER], candidate[layout.BITS], candidate[layout.ENDS] = number, bits, looked.ends
    candidate[layout.LEAD], candidate[layout.ASKS], s.certain[place] = r.seen_lead, r.seen_asked, looked.certain


@routine
def best_waiting(s: Search, policy: BotPolicy, asked: Asked) -> int:
    """Once they have their outputs. Returns the place of one that is the best answer so far, or -1."""
    best, top = -1, s.top_score
    for place in range(s.waiting):
        candidate = s.candidates[CANDIDATE_WORDS * place :]
        number, lead, scale = candidate[layout.NUMBER], candidate[layout.LEAD], policy.reward[0].scale
        s.outputs[place] = value = s.certain[place] + (0 if candidate[layout.ENDS] else scale * s.outputs[place])
        appeal = value + noise(s, policy, asked, s.tried)
        appeal = _blurred(s, policy, appeal, lead) if policy.blur else appeal
        s.tried += 1
        if number < MOST_CANDIDATES:
            s.values[number], s.leads[number], s.appeals[number] = value, lead, appeal
        best, top = place if appeal > top else best, max(top, appeal)
    s.top_score, s.waiting = top, 0
    if best >= 0:
        candidate, s.value, s.earned = s.candidates[CANDIDATE_WORDS * best :], s.outputs[best], s.certain[best]
        s.best, s.best_bits = candidate[layout.NUMBER], candidate[layout.BITS]
        s.best_ends, s.best_asks = candidate[layout.ENDS], candidate[layout.ASKS]
    return best


@routine
def weigh(s: Search, policy: BotPolicy, asked: Asked) -> bool:
    """Values those that wait. Returns whether one is the best answer so far."""
    list_all_rows(s, s.waiting)
    whole_network.find_outputs(s, policy, asked.seat, s.waiting, s.waiting - 1)
    best = best_waiting(s, policy, asked)
    if best >= 0 and s.learns:
        copy_entries(policy, s.best_entries, s.waiting_entries[best * policy.observer.slots :])
    return best >= 0


@routine
def consider(s: Search, policy: BotPolicy, asked: Asked, number: int, bits: int) -> None:
    """An option, or the subset in the flags. It waits for `weigh`."""
    if s.waiting == MOST_WAITING:
        weigh(s, policy, asked)
    looked = look_at(s, policy, asked, number, s.saved)
    if looked.has_moved:
        position.undo(s.position, asked.site, s.saved)
    if s.learns:
        copy_entries(policy, s.waiting_entries[s.waiting * policy.observer.slots :], entries_of(s, asked.seat))
    note(s, s.waiting, number, bits, looked)
    s.waiting += 1
