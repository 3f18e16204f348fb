"""Answers a question: tries each answer as far as the chooser may look, and values the position that it leads to."""

from numba import int64, uint64

from simulator._bots.config import SEARCH
from simulator._bots.native.layout import BIAS_ROW, MOST_CANDIDATES, MOST_GROUPED, NOISES, PARTS, BotPolicy, Search
from simulator._bots.native.network import ROW_BYTES, add_pairs, entry_of, first_layer, output
from simulator._bots.native.reward import earned, final_value, note_quiet, show_quiet
from simulator._machine.jit import helper, mix, routine
from simulator._machine.jit_structs import address
from simulator._machine.stepper_layout import END, FAULT, LOOK, NOWHERE, START_ENTRY
from simulator._machine.structs import Words
from simulator._position import native as position
from simulator._position.layout import Asked, Trait

_NEEDS_MIXING, _REROLLS, _IGNORES_ORDER = int(Trait.NEEDS_MIXING), int(Trait.REROLLS), int(Trait.IGNORES_ORDER)
_RESTLESS = int(SEARCH.restless * PARTS)
_WORK_A_LOOK, _WORK_A_VALUE, _WORK_A_PAIR = 30, 75, 8
_NEVER = -1e300


@helper
def step(s: Search, last_turn: int) -> None:
    """Plays for real, to the next question."""
    p = s.position
    if p.registers.site == START_ENTRY:
        s.decisions = s.longest_quiet = s.standoff_turns = 0
        s.turn = s.quiet_since = s.quiet_until = -1
    position.step(p, last_turn)
    s.questions = s.questions + 1 if s.turn == p.state[p.turns] else 0
    s.turn = p.state[p.turns]


@helper
def luck(s: Search, draw: int) -> int:
    """Chance of the player's own, below 2**62. It tells nothing of the dice."""
    question = mix(mix(uint64(position.dice_key(s.position))) + uint64(s.turn << 32 ^ s.questions))
    return int64(mix(question + uint64(draw)) >> uint64(2))


@helper
def _noise(s: Search, policy: BotPolicy, tried: int) -> float:
    """With this added to each value, the best is drawn as by a softmax."""
    return policy.reward[0].temperature * s.noise[luck(s, 8 + tried) % NOISES]


@helper
def _network(s: Search, policy: BotPolicy, seen: Words) -> float:
    """The later answers differ from the first in a few inputs, and only those are added up again."""
    first_seen, changed, knots, inputs = s.first_seen, s.changed, policy.knots, policy.observer.features
    weights, pairs, is_first, changes, count = address(policy.weights), address(s.pairs), not s.has_first, 0, 0
    for at in range(inputs):
        changed[changes] = at
        changes += seen[at] != (0 if is_first else first_seen[at])
    for index in range(changes):
        at = changed[index]
        count = add_pairs(pairs, count, entry_of(knots[at], seen[at]), 1.0)
        if not is_first:
            count = add_pairs(pairs, count, entry_of(knots[at], first_seen[at]), -1.0)
    start, sums = address(s.layers), address(s.layers) + 2 * ROW_BYTES
    if is_first:
        position.copy(first_seen, seen, inputs)
        start, sums, s.has_first = weights + BIAS_ROW * ROW_BYTES, start, 1
    first_layer(weights, pairs, count, start, sums)
    s.position.registers.work += _WORK_A_VALUE + _WORK_A_PAIR * count
    return output(weights, sums, policy.reward[0].squash != 0)


@routine
def _try(s: Search, policy: BotPolicy, asked: Asked, answer: int) -> bool:
    """An option, or the subset in the flags. Returns whether it is the best so far."""
    p, reward = s.position, policy.reward[0]
    outlook = position.try_answer(p, asked, answer, s.saved)
    if outlook.has_moved or not s.tried:
        position.find_lead(p, asked.seat, LOOK)
    ends = outlook.reached == FAULT or (outlook.reached == END and p.state[p.over] != 0)
    certain = value = earned(s, reward, p.registers.seen_lead)
    if outlook.reached == FAULT:  # Chosen, so that the designer hears of it.
        value = -_NEVER
    elif ends:
        value = final_value(s, reward, asked.seat, p.registers.seen_lead)
    else:
        seen = s.seen[s.width * (1 - s.best_row) :]
        show_quiet(s, reward)
        position.show_answer(p, asked, outlook.shows_answer)
        position.observe(p, policy.observer, asked.seat, max(outlook.reached, NOWHERE), outlook.barred, seen)
        value += reward.scale * _network(s, policy, seen)
    if outlook.has_moved:
        position.restore(p, asked.site, s.saved)

    score = value + _noise(s, policy, s.tried) if asked.traits & _NEEDS_MIXING else value
    s.tried += 1
    p.registers.work += _WORK_A_LOOK
    if answer < MOST_CANDIDATES:
        s.values[answer] = value
    if not score > s.top_score:
        return False
    s.top_score, s.value, s.earned = score, value, certain
    s.best, s.best_ends, s.best_asks, s.best_row = answer, ends, p.registers.seen_asked, 1 - s.best_row
    position.copy(s.best_flags, position.flags(p), asked.options if p.sites[asked.site].is_subset else 0)
    return True


@helper
def _try_options(s: Search, policy: BotPolicy, asked: Asked) -> None:
    """Of very many, as in a bid of any size, it tries some evenly spaced and then closes in on the best."""
    low, high = 0, asked.options
    while True:
        stride = 1 if high - low <= MOST_CANDIDATES else (high - low) // 64
        for index in range((high - low + 2 * stride - 2) // stride):
            _try(s, policy, asked, min(low + index * stride, high - 1))
        if stride == 1:
            return
        low, high = max(s.best - stride, 0), min(s.best + stride, asked.options)


@helper
def _subset_number(flags: Words, count: int) -> int:
    """Under which its value is noted."""
    if count > 10:
        return MOST_CANDIDATES
    number = 0
    for at in range(count):
        number |= flags[at] << at
    return number


@helper
def _try_all_subsets(s: Search, policy: BotPolicy, asked: Asked) -> bool:
    """Of equal items it chooses the first ones. Returns False if there are too many subsets."""
    items, flags, count, subsets = position.items(s.position), position.flags(s.position), asked.options, 1
    if count > MOST_GROUPED:
        return False
    head, rank = s.groups, s.groups[MOST_GROUPED:]
    size, taken = s.groups[2 * MOST_GROUPED :], s.groups[3 * MOST_GROUPED :]
    for at in range(count):
        first = 0 if asked.traits & _IGNORES_ORDER else at
        while items[first] != items[at]:
            first += 1
        size[at] = taken[at] = 0
        head[at], rank[at] = first, size[first]
        size[first] += 1
    for at in range(count):
        subsets = min(subsets * (size[at] + 1), SEARCH.most_subsets + 1)
    for _ in range(subsets if subsets <= SEARCH.most_subsets else 0):
        for at in range(count):
            flags[at] = rank[at] < taken[head[at]]
        _try(s, policy, asked, _subset_number(flags, count))
        for at in range(count):
            taken[at] = taken[at] + 1 if taken[at] < size[at] else 0
            if taken[at]:
                break
    return subsets <= SEARCH.most_subsets


@helper
def _climb(s: Search, policy: BotPolicy, asked: Asked) -> None:
    """From none or all of the items, it changes one at a time while that helps."""
    flags, count = position.flags(s.position), asked.options
    for flag in range(2):
        for at in range(count):
            flags[at] = flag
        _try(s, policy, asked, _subset_number(flags, count))
    position.copy(flags, s.best_flags, count)
    for _ in range(SEARCH.climbing_passes):
        has_improved = False
        for at in range(count):
            flags[at] ^= 1
            if _try(s, policy, asked, _subset_number(flags, count)):
                has_improved = True
            else:
                flags[at] ^= 1
        if not has_improved:
            return


@routine
def value_for(s: Search, policy: BotPolicy, seat: int) -> None:
    """Values the present position for a seat that is not asked, and leaves the same notes as for an answer."""
    p, r, reward = s.position, s.position.registers, policy.reward[0]
    s.earned = earned(s, reward, position.find_lead(p, seat, LOOK))
    position.show_locals(p)
    r.seen_asked, r.seen_choice = 1 + position.counted_from(seat, r.asked, p.players), 0
    s.has_first = s.best_ends = s.best_row = 0
    show_quiet(s, reward)
    position.observe(p, policy.observer, seat, r.site, position.barred_to(p, seat), s.seen)
    s.value = s.intended_value = s.earned + reward.scale * _network(s, policy, s.seen)


@helper
def _asked(s: Search, policy: BotPolicy) -> Asked:
    r = s.position.registers
    r.answer = s.best = s.tried = s.has_first = 0
    return Asked(r.site, r.asked, r.options, policy.traits[r.site])


@routine
def _before_trying(s: Search, policy: BotPolicy, asked: Asked) -> int:
    """Returns for how many turns no standing has changed."""
    p = s.position
    s.decisions, s.top_score = s.decisions + 1, _NEVER
    p.registers.last_turn = max(p.state[p.turns], p.state[p.round]) + SEARCH.turns_ahead
    position.save(p, asked.site, s.saved)
    quiet = note_quiet(s, policy.reward[0])
    if asked.traits & _REROLLS:
        position.show_locals(p)
    return quiet


@routine
def _give_best(s: Search, asked: Asked) -> None:
    p = s.position
    position.restore(p, asked.site, s.saved)
    position.show_answer(p, asked, False)
    position.copy(position.flags(p), s.best_flags, asked.options if p.sites[asked.site].is_subset else 0)
    position.give_answer(p, asked, s.best)


@routine
def choose(s: Search, policy: BotPolicy, exploring: int) -> bool:
    """Gives the position its answer, and leaves notes on it. Returns False if there was nothing to choose."""
    p, asked, reward = s.position, _asked(s, policy), policy.reward[0]
    is_subset, flags = p.sites[asked.site].is_subset, position.flags(p)
    if asked.options + is_subset <= 1:
        return False
    is_stuck = _before_trying(s, policy, asked) > SEARCH.stuck_after * reward.quiet_turns and reward.standoff > 0
    if not is_subset:
        _try_options(s, policy, asked)
    elif not _try_all_subsets(s, policy, asked):
        _climb(s, policy, asked)
    s.intended_value = s.value

    if exploring and asked.traits & _NEEDS_MIXING:  # The value of an answer that has gone out of use must not go stale.
        temperature = reward.temperature / (2 * reward.scale)  # In wins.
        exploring = max(exploring, int(SEARCH.exploring_when_mixing * temperature * PARTS))
    if exploring and asked.options == 2 and not is_subset and s.questions:
        exploring = max(exploring, min(SEARCH.exploring_to_go_on * exploring, _RESTLESS))
    if is_stuck or p.state[p.turns] > policy.patience or s.questions > SEARCH.long_turn:
        exploring = max(exploring, _RESTLESS)
    if exploring and luck(s, 0) % PARTS < exploring and s.value < -_NEVER:
        for at in range(asked.options if is_subset else 0):
            flags[at] = luck(s, -1 - at) & 1
        s.top_score = _NEVER
        _try(s, policy, asked, _subset_number(flags, asked.options) if is_subset else luck(s, 1) % asked.options)
    _give_best(s, asked)
    return True


@helper
def evaluate(s: Search, policy: BotPolicy, answer: int) -> None:
    """As `choose`, if this were the only answer."""
    asked = _asked(s, policy)
    _before_trying(s, policy, asked)
    _try(s, policy, asked, answer)
    _give_best(s, asked)


@helper
def best_of_flagged(s: Search, policy: BotPolicy, flags: Words) -> int:
    """After `choose`, and with the same noise."""
    r, best, top = s.position.registers, 0, _NEVER
    for at in range(r.options):
        score = s.values[at] + (_noise(s, policy, at) if policy.traits[r.site] & _NEEDS_MIXING else 0.0)
        if flags[at] and score > top:
            best, top = at, score
    return best
