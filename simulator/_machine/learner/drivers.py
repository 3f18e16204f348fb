"""The learner's three drivers. `words.py` says what each does. Run as a program, it prints them as LLVM text."""

import json
from typing import Any

from numba import float32, int32, int64

from simulator._machine.jit import as_llvm, fields_at, halves_at, helper, routine, set_key, words_at
from simulator._machine.layout import KEYS_HIGH, KEYS_LOW, WHOLE_WIN
from simulator._machine.learner import position, training
from simulator._machine.learner import words as w
from simulator._machine.learner.choosing import best_of_flagged, choose, take_stock
from simulator._machine.learner.floats import doubles_at, floats_at
from simulator._machine.learner.network import entry_of
from simulator._machine.learner.position import go_on
from simulator._machine.learner.words import Brain, Practice, Stage
from simulator._model.chance import MASK_32

stage_at, brain_at = fields_at(Stage), fields_at(Brain)
# A step is a decision that waits for its target. Before the steps stands each seat's return so far.
_SEAT, _SAMPLE, _CERTAIN, _WORTH, _INTENDED, _TRACE, _STEP_WORDS = range(7)
_FIRST_STEP = 12
_UNKNOWN = 1e300
_INSTRUCTIONS_A_WORK, _WORK_A_QUESTION = 12, 25


@helper
def _write_sample(call: Practice, s: Stage, b: Brain, seat: int) -> int:
    """Returns its place, or 0 if it is not kept."""
    cells, samples = words_at(s.cells), halves_at(call.samples)
    start = int64(samples[w.USED])
    if (
        cells[w.BEST_ENDS]
        or start + 3 + b.inputs > call.room
        or position.luck(s, 2 + (seat != cells[w.ASKED])) % w.PARTS >= call.kept
    ):
        return 0
    seen, end = words_at(s.seen + 8 * s.width * cells[w.BEST_SEEN]), start + 2
    for at in range(b.inputs):
        samples[end] = entry = int32(entry_of(position.ladders_at(b.ladders)[at], seen[at]))
        end += entry != 0
    samples[start], samples[w.USED] = end - start - 2, end
    samples[w.SAMPLE_COUNT] += 1
    cells[w.WORK] += 2 * b.inputs
    return start


@routine
def _write_targets(call: Practice, s: Stage, b: Brain, steps: int, has_ended: bool) -> None:
    """Each seat's positions are trained toward its lambda-return, less what exploring has cost it."""
    returns, aims = doubles_at(call.steps), position.aims_of(b)
    for seat in range(s.players):
        returns[seat] = _UNKNOWN
        if has_ended:
            returns[seat] = position.final_worth(s, aims, seat, position.find_lead(s, seat, w.PLAY))
    for at in range(steps - 1, -1, -1):
        own = doubles_at(call.steps + 8 * (_FIRST_STEP + _STEP_WORDS * at))
        seat, sample = int64(own[_SEAT]), int64(own[_SAMPLE])
        returned = own[_WORTH] if returns[seat] == _UNKNOWN else returns[seat]
        returns[seat] = own[_INTENDED] + own[_TRACE] * (returned - own[_WORTH])
        if sample:
            floats_at(call.samples)[sample + 1] = float32((returned - own[_CERTAIN]) / aims.scale)


@routine
def _note_step(call: Practice, s: Stage, b: Brain, steps: int, seat: int, trace: int) -> int:
    """Returns how many steps wait now."""
    own, notes = doubles_at(call.steps + 8 * (_FIRST_STEP + _STEP_WORDS * steps)), doubles_at(s.notes)
    own[_SEAT], own[_SAMPLE], own[_TRACE] = seat, _write_sample(call, s, b, seat), trace / w.PARTS
    own[_CERTAIN], own[_WORTH], own[_INTENDED] = notes[w.CERTAIN], notes[w.WORTH], notes[w.INTENDED_WORTH]
    if steps + 1 < w.MOST_STEPS:
        return steps + 1
    _write_targets(call, s, b, steps + 1, False)
    return 0


@helper
def _play(call: Practice, s: Stage, hero: int) -> bool:
    """A chooser takes stock once another is asked, so that the others' luck does not drown what its choice did."""
    cells, b, steps, waiting = words_at(s.cells), brain_at(call.brain), 0, -1
    go_on(s, w.START_ENTRY, call.last_turn)
    while cells[w.SITE] >= w.FIRST_SITE and not words_at(call.stop)[0]:
        seat = cells[w.ASKED]
        if 0 <= waiting != seat:
            take_stock(s, b, waiting)
            steps, waiting = _note_step(call, s, b, steps, waiting, call.trace), -1
        if call.others and seat != hero:
            choose(s, brain_at(call.others), 0)
        elif choose(s, b, call.explore) and call.samples:
            is_asked_again = (
                cells[w.BEST_ASKS] == 1
            )  # With no luck between, so the next answer's worth is the better guess.
            steps = _note_step(call, s, b, steps, seat, w.PARTS if is_asked_again else call.trace)
            waiting = -1 if cells[w.BEST_ASKS] > 1 else seat
        cells[w.WORK] += _WORK_A_QUESTION
        go_on(s, cells[w.SITE], call.last_turn)
    if cells[w.SITE] == w.END and steps:
        _write_targets(call, s, b, steps, True)
    return cells[w.SITE] == w.END and not words_at(call.stop)[0]


def practise(pointer: Any) -> int:
    call = pointer[0]
    s, played = stage_at(call.stage), 0
    cells = words_at(s.cells)
    cells[w.WORK] = cells[w.SPENT] = 0
    if call.samples:
        halves_at(call.samples)[w.USED], halves_at(call.samples)[w.SAMPLE_COUNT] = w.FIRST_SAMPLE, 0
    while played < call.games and cells[w.WORK] < call.work:
        hero = (call.first + played) % s.players
        set_key(s.cells, 0, call.seed, call.first + played)
        if not _play(call, s, hero):
            return -1
        if call.outcomes:
            row = words_at(call.outcomes + 8 * w.OUTCOME_WORDS * played)
            row[w.SHARE] = int64(position.share_of_win(s, hero) * WHOLE_WIN + 0.5)
            row[w.FINAL_LEAD], row[w.TURNS] = position.find_lead(s, hero, w.PLAY), cells[s.turns]
            row[w.FINISHED], row[w.DECIDED], row[w.CHOICES_MADE] = cells[s.over], cells[s.decided], cells[w.DECISIONS]
            row[w.QUIET] = cells[w.LONGEST_QUIET]
        cells[w.WORK] += _WORK_A_QUESTION + cells[s.turns] + cells[w.SPENT] // _INSTRUCTIONS_A_WORK
        cells[w.SPENT], played = 0, played + 1
    return played


def train(pointer: Any) -> int:
    return training.train(pointer[0])


def consult(pointer: Any) -> int:
    """It moves on only when it is asked or told again, so it never has to play a game's end."""
    call = pointer[0]
    s, is_heard = stage_at(call.stage), words_at(call.is_heard)
    cells = words_at(s.cells)
    if call.request == w.START:
        cells[KEYS_LOW], cells[KEYS_HIGH] = call.argument & MASK_32, call.argument >> 32 & MASK_32
        cells[w.SITE], is_heard[0] = w.START_ENTRY, 1
        return 0
    if call.request == w.LOAD:
        position.copy(s.cells + 8 * s.state, call.argument, s.position_words)
        cells[w.SITE] = w.TURN_ENTRY
        return 0
    if is_heard[0]:
        go_on(s, cells[w.SITE], call.last_turn)
        is_heard[0] = 0
    if cells[w.SITE] < w.FIRST_SITE:
        return w.LOST
    if call.request == w.THINK_AGAIN:
        return best_of_flagged(s, brain_at(words_at(call.brains)[cells[w.ASKED]]), call.flags)
    items = cells[w.OPTIONS] if position.sites_at(s.sites)[cells[w.SITE]].is_subset else 0
    if call.request != w.THINK:
        position.copy(s.cells + 8 * w.FLAGS, call.flags, items)
        cells[w.ANSWER], is_heard[0] = call.argument, 1
        return 0
    if cells[w.OPTIONS] != call.argument or not words_at(call.brains)[cells[w.ASKED]]:
        return w.LOST
    choose(s, brain_at(words_at(call.brains)[cells[w.ASKED]]), 0)
    position.copy(call.flags, s.cells + 8 * w.FLAGS, items)
    return cells[w.ANSWER]


if __name__ == "__main__":
    print(json.dumps(list(as_llvm({w.Practice: practise, w.Lesson: train, w.Consult: consult}))))
