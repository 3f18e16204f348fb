"""Values the subsets of a reroll one after another.

A look ahead stops at once there, so from one subset to the next only the inputs change that tell of the answer.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._bots.native import whole_network
from simulator._bots.native.layout import BotPolicy, Search
from simulator._bots.native.network import entry_of
from simulator._bots.native.valuing import entries_of, value_with_rows
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._position import layout, observing
from simulator._position import native as position
from simulator._position.layout import Asked, Trait

_REROLLS, _SCORES_A_THROW = int(Trait.REROLLS), int(Trait.SCORES_A_THROW)
_WORK_A_SUBSET = 25


@helper
def can_follow(s: Search, policy: BotPolicy, asked: Asked) -> bool:
    """After one subset has been tried in the usual way."""
    if asked.traits & (_REROLLS | _SCORES_A_THROW) != _REROLLS or address(policy.observer.ranges):
        return False
    return s.position.registers.seen_view == s.position.site_count + asked.site


@helper
def _show(s: Search, policy: BotPolicy, asked: Asked, word: int, more: int, rows: int) -> int:
    """Adds to a word of the answer, as the position and the network have it. Returns the new count of rows."""
    p, observer, entries = s.position, policy.observer, entries_of(s, asked.seat)
    shown, given = (
        p.words[p.sites[asked.site].answer_words :],
        observer.of_answers[layout.SUBSET_WORDS * asked.site + word],
    )
    shown[word] += more
    if given < 0:
        return rows
    observing.slots_of(p, observer, asked.seat)[observer.slot_of[asked.seat * observer.features + given]] = shown[word]
    old, entries[given] = entries[given], entry_of(policy.knots[given], shown[word])
    return whole_network.add_change(s, rows, old, entries[given])


@routine
def value_next(s: Search, policy: BotPolicy, asked: Asked, turned: int) -> float:
    """Of the subset in the flags. `turned` has a bit for each that differs from the last one's."""
    p, rows, chosen = s.position, 0, 0
    while turned:
        at, turned = trailing_zeros(turned), turned & turned - 1
        more, kind = 2 * position.flags(p)[at] - 1, position.items(p)[at] & layout.KINDS_OF_ITEM - 1
        rows = _show(s, policy, asked, layout.CHOSEN + kind, more, rows)
        rows, chosen = _show(s, policy, asked, layout.LEFT + kind, -more, rows), chosen + more
        if at < layout.FLAGS_SEEN:
            rows = _show(s, policy, asked, layout.FIRST_FLAGS + at, more, rows)
    p.registers.work += _WORK_A_SUBSET
    if chosen:
        rows = _show(s, policy, asked, layout.CHOSEN_COUNT, chosen, rows)
    return s.earned + policy.reward[0].scale * value_with_rows(s, policy, asked.seat, rows)
