"""Replays transcripts in machine code. Run as a program, it prints that as LLVM text."""

from numba import float32, int64, uint64

from simulator._bots.native.floats import floats_at
from simulator._bots.native.layout import FIRST_SAMPLE, PARTS, SAMPLE_COUNT, USED
from simulator._bots.native.search import step
from simulator._bots.native.valuing import entries_of, network_value, write_entries
from simulator._bots.win_chances.layout import ALMOST_HOPELESS, MOST_TRIED, Replay
from simulator._machine.jit import game_key, helper, mix, print_as_llvm, routine
from simulator._machine.jit_structs import address, struct_at
from simulator._machine.layout import KEYS_HIGH, SEEN
from simulator._machine.stepper_layout import END, FIRST_SITE, ITEMS, LOOK, NEXT_TURN_ENTRY, NOWHERE
from simulator._machine.structs import STRIDE
from simulator._model.chance import MASK_32
from simulator._position import native as position
from simulator._position.layout import EVERYTHING

replay_at = struct_at(Replay)
_FEW_THROWS, _MORE_THROWS, _MANY_THROWS, _WORTH_MORE, _SURE = 3, 32, 400, 0.12, 0.7
_REGISTERS, _MOST_QUESTIONS = ITEMS - SEEN, 300


@routine
def _chance(call: Replay, seat: int) -> float:
    """Between two turns, from what this seat has seen. Its inputs are left in the search."""
    s, p, r = call.search, call.search.position, call.search.position.registers
    if p.state[p.over]:
        return position.share_of_win(p, seat)
    r.viewer = seat
    position.find_lead(p, seat, LOOK)
    r.seen_asked = r.seen_choice = r.seen_quiet = 0
    r.undone = EVERYTHING
    return min(max(0.5 + 0.5 * network_value(s, call.policy, seat, NOWHERE, position.barred_to(p, seat)), 0), 1)


@helper
def _write_sample(call: Replay, seat: int, lot: int) -> int:
    """Returns its place, or 0 if it is not kept."""
    samples, inputs, start = call.samples, call.policy.observer.features, int64(call.samples[USED])
    if start + 2 + inputs + STRIDE > call.room or int64(mix(uint64(lot)) % uint64(PARTS)) >= call.kept:
        return 0
    write_entries(samples, start, entries_of(call.search, seat), call.policy.observer.slots)
    return start


@helper
def _write_row(call: Replay, row: int) -> None:
    p = call.search.position
    for seat in range(p.players):
        at = row * p.players + seat
        call.chances[at] = _chance(call, seat)
        if address(call.samples):
            call.places[at] = 0 if p.state[p.over] else _write_sample(call, seat, position.dice_key(p) + at)
    for at in range(call.width):
        call.states[row * call.width + at] = p.state[call.words[at]]


@helper
def _write_targets(call: Replay, first: int, last: int) -> None:
    players = call.search.position.players
    for seat in range(players):
        returned = call.chances[last * players + seat]
        for row in range(last - 1, first - 1, -1):
            at = row * players + seat
            if call.places[at]:
                floats_at(address(call.samples))[call.places[at] + 1] = float32(2 * returned - 1)
            returned = call.chances[at] + call.trace * (returned - call.chances[at])


@helper
def _answer(call: Replay, site: int, at: int) -> int:
    """As the transcript has it from this place. Returns the next place."""
    p = call.search.position
    if p.sites[site].is_subset:
        position.copy(position.flags(p), call.transcript[at:], p.registers.options)
        return at + p.registers.options
    p.registers.answer = call.transcript[at]
    return at + 1


@helper
def _answer_if_legal(call: Replay, site: int, at: int) -> int:
    """A turn that has gone another way gets the transcript's answers while they fit, and then the first options."""
    p, r = call.search.position, call.search.position.registers
    is_subset, fits = p.sites[site].is_subset, at >= 0
    for step_ in range(r.options if is_subset else 1):
        fits = fits and 0 <= call.transcript[at + step_] < (2 if is_subset else r.options)
    if fits:
        return _answer(call, site, at)
    r.answer = 0
    for item in range(r.options if is_subset else 0):
        position.flags(p)[item] = 0
    return -1


@routine
def _outlooks(call: Replay, at: int, answers: int, throws: int) -> float:
    """Ends the turn after each answer, with other dice. Returns the most that moves between two other seats.

    Of a subset it tries none of the items and all of them, and in any case the given answer last.
    """
    p, r, saved = call.search.position, call.search.position.registers, call.saved
    site, seat, players, key = r.site, r.asked, p.players, p.words[KEYS_HIGH]
    frame, state = saved[_REGISTERS:], saved[_REGISTERS + p.frame_words :]
    position.copy(saved, p.words[SEEN:], _REGISTERS)
    position.copy(frame, p.frame, p.frame_words)
    position.save(p, site, state)
    for index in range((answers + 1) * players):
        call.outlooks[index] = 0
    for trial in range((answers + 1) * throws):
        answer, reached, following = trial // throws, site, _answer(call, site, at)
        if answer < answers:
            r.answer = answer
            for item in range(r.options if p.sites[site].is_subset else 0):
                position.flags(p)[item] = answer
        p.words[KEYS_HIGH] = int64(mix(uint64(key + trial % throws))) & MASK_32
        for _ in range(_MOST_QUESTIONS):
            if address(p.counts):
                p.counts.log[0] = 0
            reached = position.play_on(p, reached)
            if reached < FIRST_SITE:
                break
            following = _answer_if_legal(call, reached, following)
        for other in range(players):
            call.outlooks[answer * players + other] += _chance(call, other) / throws if reached == END else 0
        position.copy(p.words[SEEN:], saved, _REGISTERS)
        position.copy(p.frame, frame, p.frame_words)
        position.restore(p, site, state)
    p.words[KEYS_HIGH], shift = key, 0.0
    for first in range(answers + 1):
        for second in range(first):
            gain = loss = 0.0
            for other in range(players):
                change = call.outlooks[first * players + other] - call.outlooks[second * players + other]
                gain, loss = (gain, loss) if other == seat else (max(gain, change), max(loss, -change))
            shift = max(shift, min(gain, loss))
    return shift


@helper
def _shift(call: Replay, at: int) -> float:
    """What the chooser could move between two others, if it is hopeless."""
    p, r = call.search.position, call.search.position.registers
    answers = min(r.options + 1, 2) if p.sites[r.site].is_subset else min(r.options, MOST_TRIED)
    rough = _outlooks(call, at, answers, _FEW_THROWS) if answers > 1 else 0.0
    if rough < _WORTH_MORE:
        return 0.0
    shift = _outlooks(call, at, answers, _MORE_THROWS)
    if abs(shift - rough) > 1e-6 and _WORTH_MORE < shift < _SURE:  # Luck plays a part, and may have misled.
        shift = _outlooks(call, at, answers, _MANY_THROWS)
    return shift if call.outlooks[answers * p.players + r.asked] < call.hopeless else 0.0


@helper
def _replay_one(call: Replay, game: int, first: int) -> bool:
    s, p, r = call.search, call.search.position, call.search.position.registers
    at, last_turn = call.starts[game], 0
    position.restart(p, int64(game_key(call.seed, call.numbers[game])))
    while last_turn <= call.turns[game] + 1:
        step(s, last_turn)
        while r.site >= FIRST_SITE:
            before = call.chances[(first + max(last_turn - 1, 0)) * p.players + r.asked]
            if address(call.shifts) and last_turn and before < ALMOST_HOPELESS:
                call.shifts[game] = max(call.shifts[game], _shift(call, at))
            at = _answer(call, r.site, at)
            step(s, last_turn)
        if r.site != END or p.state[p.turns] > call.turns[game]:
            return False
        _write_row(call, first + p.state[p.turns])
        if p.state[p.over]:
            return p.state[p.turns] == call.turns[game]
        p.state[call.stopped_word], r.site, last_turn = 0, NEXT_TURN_ENTRY, p.state[p.turns] + 1
    return False


def replay(address_of_call: int) -> int:
    call, row = replay_at(address_of_call), 0
    if address(call.samples):
        call.samples[USED], call.samples[SAMPLE_COUNT] = FIRST_SAMPLE, 0
    for game in range(call.games):
        if call.stop[0] or not _replay_one(call, game, row):
            return -1
        if address(call.samples):
            _write_targets(call, row, row + call.turns[game])
        row += call.turns[game] + 1
    return call.games


if __name__ == "__main__":
    print_as_llvm({Replay: replay})
