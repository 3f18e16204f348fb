"""A bot's answer follows from the dice and the answers so far. So a game that is played again with one answer changed
needs no thought up to there."""

from numba import int64, uint64

from simulator._bots.native.layout import BotPolicy, Search
from simulator._bots.native.search import answer_again, choose
from simulator._machine.consulting import REMEMBERED, Consult
from simulator._machine.jit import helper, mix
from simulator._machine.jit_structs import address

_ANSWER = REMEMBERED - 1  # The bits of an entry that its place need not repeat.


@helper
def note_answer(call: Consult, items: int) -> None:
    history = mix(uint64(call.history) + uint64(call.argument + 1))
    for at in range(items):
        history = mix(history + uint64(call.flags[at] + 1))
    call.history = int64(history)


@helper
def recall_or_choose(call: Consult, s: Search, policy: BotPolicy, is_subset: bool) -> None:
    """The first games keep their places, since they are the ones that are played again."""
    r, place = s.position.registers, call.history & _ANSWER
    is_kept = address(call.answers) != 0 and not is_subset and 1 < r.options <= _ANSWER
    call.has_recalled = is_kept and call.answers[place] != 0 and not (call.answers[place] ^ call.history) & ~_ANSWER
    if call.has_recalled:
        answer_again(s, policy, call.answers[place] & _ANSWER)
        return
    choose(s, policy, 0)
    if is_kept and not call.answers[place]:
        call.answers[place] = call.history & ~_ANSWER | r.answer


@helper
def value_options(call: Consult, s: Search, policy: BotPolicy) -> None:
    if call.has_recalled:
        call.has_recalled, s.decisions = 0, s.decisions - 1
        choose(s, policy, 0)
