"""Finds the best subset of a question's items, and leaves it in the search's best flags."""

from simulator._bots.config import SEARCH
from simulator._bots.native import rerolls
from simulator._bots.native.candidates import best_waiting, consider, copy_entries, note, weigh
from simulator._bots.native.layout import MOST_CANDIDATES, MOST_GROUPED, BotPolicy, Search
from simulator._bots.native.valuing import Looked, entries_of, network_value
from simulator._machine.jit import helper, routine
from simulator._machine.structs import Words
from simulator._position import native as position
from simulator._position.layout import Asked, Trait

_IGNORES_ORDER = int(Trait.IGNORES_ORDER)
_MOST_NUMBERED = MOST_CANDIDATES.bit_length() - 1  # Items, whose subsets each have a number.


@helper
def _flag(flags: Words, bits: int, count: int) -> None:
    for at in range(count):
        flags[at] = bits >> at & 1


@helper
def _list_all(s: Search, asked: Asked) -> int:
    """Of equal items it chooses the first ones. Returns how many subsets there are, or 0 if they are too many.

    The first is empty, and each differs from the last in one item: with each item that joins, all the subsets of the
    earlier kinds come again, in the opposite order.
    """
    items, subsets, count, listed = position.items(s.position), s.subsets, 1, 0
    subsets[0] = 0
    for first in range(asked.options):
        earlier = count
        for at in range(first, asked.options if asked.traits & _IGNORES_ORDER else first + 1):
            if items[at] == items[first] and not listed >> at & 1:
                if count + earlier > SEARCH.most_subsets:
                    return 0
                for step in range(earlier):
                    subsets[count + step] = subsets[count - 1 - step] | 1 << at
                count, listed = count + earlier, listed | 1 << at
    return count


@helper
def _number(asked: Asked, bits: int) -> int:
    """Under which its value is noted."""
    return bits if asked.options <= _MOST_NUMBERED else MOST_CANDIDATES


@helper
def _try_rerolls(s: Search, policy: BotPolicy, asked: Asked, count: int) -> None:
    p = s.position
    rerolls.find_outputs(s, policy, asked, count)
    for place in range(1, count):
        note(s, place, _number(asked, s.subsets[place]), s.subsets[place], Looked(s.certain[0], False, 0, False))
    s.waiting = count
    best_waiting(s, policy, asked)
    if s.learns:
        _flag(position.flags(p), s.best_bits, asked.options)
        position.show_answer(p, asked, True)
        network_value(s, policy, asked.seat, p.registers.seen_view, position.barred_to(p, asked.seat))
        copy_entries(policy, s.best_entries, entries_of(s, asked.seat))


@routine
def try_flagged(s: Search, policy: BotPolicy, asked: Asked) -> bool:
    """Returns whether it is the best so far."""
    flags, bits = position.flags(s.position), 0
    for at in range(min(asked.options, _MOST_NUMBERED)):
        bits |= flags[at] << at
    consider(s, policy, asked, _number(asked, bits), bits)
    is_best = weigh(s, policy, asked)
    position.copy(s.best_flags, flags, asked.options if is_best else 0)
    return is_best


@helper
def _climb(s: Search, policy: BotPolicy, asked: Asked) -> None:
    """From none or all of the items, it changes one at a time while that helps."""
    flags, count = position.flags(s.position), asked.options
    for flag in range(2):
        for at in range(count):
            flags[at] = flag
        try_flagged(s, policy, asked)
    position.copy(flags, s.best_flags, count)
    for _ in range(SEARCH.climbing_passes):
        has_improved = False
        for at in range(count):
            flags[at] ^= 1
            if try_flagged(s, policy, asked):
                has_improved = True
            else:
                flags[at] ^= 1
        if not has_improved:
            return


@routine
def try_subsets(s: Search, policy: BotPolicy, asked: Asked) -> None:
    count = _list_all(s, asked) if asked.options <= MOST_GROUPED else 0
    if not count:
        _climb(s, policy, asked)
        return
    for place in range(count):
        _flag(position.flags(s.position), s.subsets[place], asked.options)
        consider(s, policy, asked, _number(asked, s.subsets[place]), s.subsets[place])
        if rerolls.can_follow(s, policy, asked):
            _try_rerolls(s, policy, asked, count)
            break
    else:
        weigh(s, policy, asked)
    _flag(s.best_flags, s.best_bits, asked.options)
