"""Plays games, and turns their decisions into samples to learn from."""

from numba import float32, int64

from simulator._bots.native import layout
from simulator._bots.native.floats import floats_at
from simulator._bots.native.layout import PARTS, SAMPLE_COUNT, STEP_WORDS, USED, PlayGames
from simulator._bots.native.luck import game_luck, luck
from simulator._bots.native.reward import final_value
from simulator._bots.native.search import answer_at_random, choose, step, value_for
from simulator._bots.native.valuing import write_entries
from simulator._machine.jit import game_key, helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.layout import WHOLE_WIN
from simulator._machine.stepper_layout import END, FIRST_SITE, PLAY
from simulator._machine.structs import STRIDE
from simulator._model.game import MOST_SEATS
from simulator._position import native as position

# A step is a decision that waits for its target. Before the steps stands each seat's return so far.
_SEAT, _SAMPLE, _EARNED, _VALUE, _INTENDED, _TRACE = range(STEP_WORDS)
_UNKNOWN = 1e300
_INSTRUCTIONS_A_WORK, _WORK_A_QUESTION = 12, 25


@helper
def _write_sample(call: PlayGames, seat: int) -> int:
    """Returns its place, or 0 if it is not kept."""
    s, samples, inputs = call.search, call.samples, call.policy.observer.features
    start, registers = int64(samples[USED]), s.position.registers
    if (
        s.best_ends
        or start + 2 + inputs + STRIDE > call.room
        or luck(s, 2 + (seat != registers.asked)) % PARTS >= call.kept
    ):
        return 0
    write_entries(samples, start, s.best_entries, call.policy.observer.slots)
    registers.work += inputs // 2
    return start


@routine
def _write_targets(call: PlayGames, steps: int, has_ended: bool) -> None:
    """Each seat's positions are trained toward its lambda-return, less what exploring has cost it."""
    p, returns, reward = call.search.position, call.steps, call.policy.reward[0]
    for seat in range(p.players):
        returns[seat] = _UNKNOWN
        if has_ended:
            returns[seat] = final_value(call.search, reward, seat, position.find_lead(p, seat, PLAY))
    for at in range(steps - 1, -1, -1):
        noted = call.steps[MOST_SEATS + STEP_WORDS * at :]
        seat, sample = int64(noted[_SEAT]), int64(noted[_SAMPLE])
        returned = noted[_VALUE] if returns[seat] == _UNKNOWN else returns[seat]
        returns[seat] = noted[_INTENDED] + noted[_TRACE] * (returned - noted[_VALUE])
        if sample:
            floats_at(address(call.samples))[sample + 1] = float32((returned - noted[_EARNED]) / reward.scale)


@routine
def _note_step(call: PlayGames, steps: int, seat: int, trace: int) -> int:
    """Returns how many steps wait now."""
    s, noted = call.search, call.steps[MOST_SEATS + STEP_WORDS * steps :]
    noted[_SEAT], noted[_SAMPLE], noted[_TRACE] = seat, _write_sample(call, seat), trace / PARTS
    noted[_EARNED], noted[_VALUE] = s.earned, s.value
    noted[_INTENDED] = s.intended_value if call.forgives else s.value
    if steps + 1 < layout.MOST_STEPS:
        return steps + 1
    _write_targets(call, steps + 1, False)
    return 0


@helper
def _open_at_random(call: PlayGames) -> None:
    """Or else games without dice would all take the same few paths."""
    s = call.search
    count = min(game_luck(s, 0) % (call.opening + 1), game_luck(s, 1) % (call.opening + 1))
    for _ in range(count if game_luck(s, 2) & 1 else 0):
        if s.position.registers.site >= FIRST_SITE:
            answer_at_random(s)
            step(s, call.last_turn)


@helper
def _play_one(call: PlayGames, own_seat: int) -> bool:
    """A chooser values the position once another is asked, so that the others' luck does not drown what it did."""
    s, r, steps, waiting = call.search, call.search.position.registers, 0, -1
    probe = (
        1 + min(game_luck(s, 4) % call.probes, game_luck(s, 5) % call.probes)
        if game_luck(s, 3) % PARTS < call.probing
        else 0
    )
    left = probe
    step(s, call.last_turn)
    _open_at_random(call)
    while r.site >= FIRST_SITE and not call.stop[0]:
        seat = r.asked
        if 0 <= waiting != seat:
            value_for(s, call.policy, waiting)
            steps, waiting = _note_step(call, steps, waiting, call.trace), -1
        is_other = address(call.others) != 0 and seat != own_seat
        policy, exploring = (call.others, 0) if is_other else (call.policy, 0 if call.probing else call.exploring)
        if probe and seat == own_seat and r.options > 1:
            left -= 1
            exploring = PARTS if left == 0 else PARTS // 2 if left > 0 else 0
        has_chosen = choose(s, policy, exploring)
        if has_chosen and address(call.samples) and not is_other and (not probe or (seat == own_seat and left <= 0)):
            # If it is asked again with no luck between, the next answer's value is the better guess.
            steps = _note_step(call, steps, seat, PARTS if s.best_asks == 1 else call.trace)
            waiting = -1 if s.best_asks > 1 else seat
        r.work += _WORK_A_QUESTION
        step(s, call.last_turn)
    if r.site == END and steps:
        _write_targets(call, steps, True)
    return r.site == END and not call.stop[0]


@helper
def play(call: PlayGames) -> int:
    s, p, played = call.search, call.search.position, 0
    r, state = p.registers, p.state
    r.work, r.instructions, s.learns = 0, 0, address(call.samples) != 0
    if address(call.samples):
        call.samples[USED], call.samples[SAMPLE_COUNT] = layout.FIRST_SAMPLE, 0
    while played < call.games and r.work < call.work:
        s.game = call.first + played
        seat = s.game % p.players
        position.restart(p, int64(game_key(call.seed, call.first + played)))
        if not _play_one(call, seat):
            return -1
        if address(call.outcomes):
            row = call.outcomes[layout.OUTCOME_WORDS * played :]
            row[layout.SHARE] = int64(position.share_of_win(p, seat) * WHOLE_WIN + 0.5)
            row[layout.FINAL_LEAD], row[layout.TURNS] = position.find_lead(p, seat, PLAY), state[p.turns]
            row[layout.FINISHED], row[layout.DECIDED] = state[p.over], state[p.decided]
            row[layout.DECISIONS], row[layout.QUIET] = s.decisions, s.longest_quiet
            for each in range(p.players):
                row[layout.WINNERS] += state[p.won + each] * state[p.over]
        r.work += _WORK_A_QUESTION + state[p.turns] + r.instructions // _INSTRUCTIONS_A_WORK
        r.instructions, played = 0, played + 1
    return played
