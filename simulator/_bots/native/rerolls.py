"""Shows the subsets of a reroll to the first layer, one after another.

A look ahead stops at once there, so from one subset to the next only the inputs change that tell of the answer.
"""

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
from simulator._machine.jit import count_of_bits, helper, routine
from simulator._machine.jit_structs import address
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
_WORK_A_SUBSET = 65


@helper
def can_follow(s: Search, policy: BotPolicy, asked: Asked) -> bool:
    """After one subset has been tried in the usual way."""
    if asked.traits & (_REROLLS | _SCORES_A_THROW) != _REROLLS or not address(policy.answer_inputs):
        return False
    return s.position.registers.seen_view == s.position.site_count + asked.site and asked.options <= EXACT_KNOTS


@helper
def _list_step(s: Search, given: AnswerInput, lower: int, factor: int, rows: int) -> int:
    """Lists the row that leads from a number to the next. Returns the new count of rows."""
    s.rows[rows], s.factors[rows] = given.first_row + (2 * STEPS * lower + STEPS if lower else 2 * STEPS), factor
    return rows + (lower < given.highest)


@routine
def find_outputs(s: Search, policy: BotPolicy, asked: Asked, subsets: int) -> None:
    """For so many listed ones. The first is empty, and has been shown."""
    items, inputs = position.items(s.position), policy.answer_inputs[SUBSET_WORDS * asked.site :]
    rows, last = list_all_rows(s, 1), 0
    for at in range(asked.options):
        s.of_kind[items[at] & KINDS_OF_ITEM - 1] = 0
    for at in range(asked.options):
        s.of_kind[items[at] & KINDS_OF_ITEM - 1] |= 1 << at
    for place in range(1, subsets):
        bits = s.subsets[place]
        at, factor = trailing_zeros(bits ^ last), BETWEEN_KNOTS if bits > last else -BETWEEN_KNOTS
        kind = items[at] & KINDS_OF_ITEM - 1
        rows = _list_step(s, inputs[CHOSEN + kind], count_of_bits(bits & last & s.of_kind[kind]), factor, rows)
        rows = _list_step(s, inputs[CHOSEN_COUNT], count_of_bits(bits & last), factor, rows)
        if inputs[LEFT + kind].highest:
            rows = _list_step(s, inputs[LEFT + kind], count_of_bits(~(bits | last) & s.of_kind[kind]), -factor, rows)
        if inputs[FIRST_FLAGS + at].highest:
            rows = _list_step(s, inputs[FIRST_FLAGS + at], 0, factor, rows)
        rows, last = whole_network.end_rows(s, place, rows), bits
    whole_network.find_outputs(s, policy, asked.seat, subsets, 0)
    s.position.registers.work += _WORK_A_SUBSET * (subsets - 1)
