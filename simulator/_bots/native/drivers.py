"""The bots' three entries into machine code. Run as a program, it prints them as LLVM text."""

from simulator._bots.native import recall, self_play, training
from simulator._bots.native.layout import BotPolicy, PlayGames, Search, Train
from simulator._bots.native.search import best_of_flagged, evaluate, step
from simulator._machine import consulting
from simulator._machine.consulting import LOST, Consult
from simulator._machine.jit import helper, print_as_llvm
from simulator._machine.jit_structs import address as address_of
from simulator._machine.jit_structs import struct_at
from simulator._machine.stepper_layout import FIRST_SITE
from simulator._position import native as position

play_at, train_at, consult_at = struct_at(PlayGames), struct_at(Train), struct_at(Consult)
search_at, policy_at = struct_at(Search), struct_at(BotPolicy)


def play(address: int) -> int:
    return self_play.play(play_at(address))


def train(address: int) -> int:
    return training.train(train_at(address))


@helper
def _write(call: Consult, number: int) -> None:
    if call.written < call.room:
        call.transcript[call.written] = number
    call.written += 1


def consult(address: int) -> int:
    """It plays on only when it is asked or told again, so it never has to play a game's end."""
    call = consult_at(address)
    s, request = search_at(call.search), call.request
    p, r = s.position, s.position.registers
    if request == consulting.START:
        position.restart(p, call.argument)
        call.has_heard, call.history = 1, call.argument
        _write(call, consulting.NEW_GAME)
        return 0
    if call.has_heard:
        step(s, call.last_turn)
        call.has_heard = 0
    if request == consulting.CATCH_UP or r.site < FIRST_SITE:
        return 0 if request == consulting.CATCH_UP else LOST
    policy, items = policy_at(call.policies[r.asked]), r.options if p.sites[r.site].is_subset else 0
    if request == consulting.THINK_AGAIN:
        recall.value_options(call, s, policy)
        return best_of_flagged(s, policy, call.flags)
    if request == consulting.THINK:
        if r.options != call.argument or not call.policies[r.asked]:
            return LOST
        recall.recall_or_choose(call, s, policy, p.sites[r.site].is_subset != 0)
        position.copy(call.flags, position.flags(p), items)
        return r.answer
    position.copy(position.flags(p), call.flags, items)
    if request == consulting.EVALUATE:
        evaluate(s, policy, call.argument)
    else:
        r.answer, call.has_heard = call.argument, 1
        if address_of(call.answers):
            recall.note_answer(call, items)
        for at in range(items if p.sites[r.site].is_subset else 1):
            _write(call, call.flags[at] if items else call.argument)
    return 0


if __name__ == "__main__":
    print_as_llvm({PlayGames: play, Train: train, Consult: consult})
