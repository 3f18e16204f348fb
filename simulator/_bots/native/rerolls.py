"""Shows the subsets of a reroll to the first layer, one after another.

A look ahead stops at once there, so from one subset to the next only the inputs change that tell of the answer.
"""

from typing import Annotated

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._bots.native import whole_network
from simulator._bots.native.layout import (
    BETWEEN_KNOTS,
    EXACT_KNOTS,
    STEPS,
    AnswerInput,
    BotPolicy,
    Search,
)
from simulator._bots.native.valuing import list_all_rows
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.structs import Words
from simulator._position import native as position
from simulator._position.layout import (
    CHOSEN,
    CHOSEN_COUNT,
    FIRST_FLAGS,
    KINDS_OF_ITEM,
    LEFT,
    SUBSET_WORDS,
    Asked,
    Trait,
)

_REROLLS, _SCORES_A_THROW = int(Trait.REROLLS), int(Trait.SCORES_A_THROW)
_WORK_A_SUBSET = 70


@helper
def can_follow(s: Search, policy: BotPolicy, asked: Asked) -> bool:
    """After one subset has been tried in the usual way."""
    if asked.traits & (_REROLLS | _SCORES_A_THROW) != _REROLLS or not address(policy.answer_inputs):
        return False
    return s.position.registers.seen_view == s.position.site_count + asked.site and asked.options <= EXACT_KNOTS


@helper
def _list_step(s: Search, given: AnswerInput, number: Words, more: int, rows: int) -> int:
    """Adds 1 or -1 to a number, and lists the row that leads there. Returns the new count of rows."""
    lower, number[0] = number[0] + (more >> 1), number[0] + more
    s.rows[rows] = given.first_row + (2 * STEPS * lower + STEPS if lower else 2 * STEPS)
    s.factors[rows] = BETWEEN_KNOTS * more
    return rows + (lower < given.highest)


@routine
def _list_steps(s: Search, inputs: Annotated[np.ndarray, AnswerInput], shown: Words, subsets: int, rows: int) -> None:
    items = position.items(s.position)
    for place in range(1, subsets):
        at = trailing_zeros(s.subsets[place] ^ s.subsets[place - 1])
        more, kind = 2 * (s.subsets[place] >> at & 1) - 1, items[at] & KINDS_OF_ITEM - 1
        rows = _list_step(s, inputs[CHOSEN + kind], shown[CHOSEN + kind :], more, rows)
        rows = _list_step(s, inputs[CHOSEN_COUNT], shown[CHOSEN_COUNT:], more, rows)
        if inputs[LEFT + kind].highest:
            rows = _list_step(s, inputs[LEFT + kind], shown[LEFT + kind :], -more, rows)
        if inputs[FIRST_FLAGS + at].highest:
            rows = _list_step(s, inputs[FIRST_FLAGS + at], shown[FIRST_FLAGS + at :], more, rows)
        rows = whole_network.end_rows(s, place, rows)


@helper
def find_outputs(s: Search, policy: BotPolicy, asked: Asked, subsets: int) -> None:
    """For so many listed ones. The first is empty, and has been shown."""
    p, inputs = s.position, policy.answer_inputs[SUBSET_WORDS * asked.site :]
    _list_steps(s, inputs, p.words[p.sites[asked.site].answer_words :], subsets, list_all_rows(s, 1))
    whole_network.find_outputs(s, policy, asked.seat, subsets, 0)
    p.registers.work += _WORK_A_SUBSET * (subsets - 1)
