"""Answers a question: tries each answer as far as the chooser may look, and values the position that it leads to."""

import math

from simulator._bots.config import SEARCH
from simulator._bots.native import rerolls
from simulator._bots.native.deeper import leads_on, value_deeply
from simulator._bots.native.layout import MOST_BRANCHES, MOST_CANDIDATES, MOST_GROUPED, NOISES, PARTS, BotPolicy, Search
from simulator._bots.native.luck import luck
from simulator._bots.native.reward import earned, note_quiet, show_quiet
from simulator._bots.native.rivals import choose_by_rank, value_by_playouts
from simulator._bots.native.valuing import NEVER, Valued, entries_of, network_value, value_answer
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.stepper_layout import FIRST_SITE, LOOK, MOST_ITEMS, NOWHERE, START_ENTRY
from simulator._machine.structs import Words
from simulator._position import native as position
from simulator._position.layout import EVERYTHING, Asked, Trait

_NEEDS_MIXING, _REROLLS, _IGNORES_ORDER = int(Trait.NEEDS_MIXING), int(Trait.REROLLS), int(Trait.IGNORES_ORDER)
_IS_OPEN, _RESTLESS = int(Trait.IS_OPEN), int(SEARCH.restless * PARTS)
_MOST_NUMBERED = MOST_CANDIDATES.bit_length() - 1  # Items, whose subsets each have a number.


@routine
def step(s: Search, last_turn: int) -> None:
    """Plays for real, to the next question."""
    p = s.position
    site, seat = p.registers.site, p.registers.asked
    if site == START_ENTRY:
        s.decisions = s.longest_quiet = s.standoff_turns = 0
        s.turn = s.quiet_since = s.quiet_until = -1
        for each in range(p.players):  # The weights may have changed.
            s.policies[each] = 0
    position.step(p, last_turn)
    if site >= FIRST_SITE and s.traits[site] & _IS_OPEN:
        position.note_open_answer(p, seat, site)
    s.questions = s.questions + 1 if s.turn == p.state[p.turns] else 0
    s.turn = p.state[p.turns]


@helper
def _noise(s: Search, policy: BotPolicy, asked: Asked, tried: int) -> float:
    """With this added to each value, the best is drawn as by a softmax."""
    if not asked.traits & _NEEDS_MIXING:
        return 0.0
    return policy.reward[0].temperature * s.noise[luck(s, 8 + tried) % NOISES]


@helper
def _blurred(s: Search, policy: BotPolicy, value: float) -> float:
    """Chances near 0 and 1 are stretched apart, or a weak player's answers in a decided game would be random."""
    reward = policy.reward[0]
    size = value / reward.scale
    if reward.par == 0.5:
        within = min(max(size, -1), 1)
        size = within / math.sqrt(1.05 - within * within) + 100 * (size - within)
    noise = s.noise[luck(s, -1 - MOST_ITEMS - s.tried) % NOISES]
    return size + policy.greed * s.position.registers.seen_lead + policy.blur * noise


@helper
def _keep_entries(s: Search, policy: BotPolicy, seat: int) -> None:
    entries = entries_of(s, seat)
    for at in range(policy.observer.features if s.learns else 0):
        s.best_entries[at] = entries[at]


@helper
def _judge(s: Search, policy: BotPolicy, asked: Asked, answer: int, valued: Valued) -> bool:
    p, is_subset = s.position, s.position.sites[asked.site].is_subset
    score = valued.value + _noise(s, policy, asked, s.tried)
    score = _blurred(s, policy, score) if policy.blur else score
    s.tried += 1
    if answer < MOST_CANDIDATES:
        s.values[answer], s.leads[answer], s.appeals[answer] = valued.value, p.registers.seen_lead, score
    if not score > s.top_score:
        return False
    s.top_score, s.value, s.earned = score, valued.value, valued.certain
    s.best, s.best_ends, s.best_asks = answer, valued.ends, p.registers.seen_asked
    _keep_entries(s, policy, asked.seat)
    position.copy(s.best_flags, position.flags(p), asked.options if is_subset else 0)
    return True


@routine
def _try(s: Search, policy: BotPolicy, asked: Asked, answer: int) -> bool:
    """An option, or the subset in the flags. Returns whether it is the best so far."""
    valued = value_answer(s, policy, asked, answer, s.saved)
    if valued.has_moved:
        position.undo(s.position, asked.site, s.saved)
    return _judge(s, policy, asked, answer, valued)


@routine
def _think_deeper(s: Search, policy: BotPolicy, asked: Asked) -> None:
    """Values the options anew, the most promising first. None that is left out may then seem better than those."""
    p, left, least = s.position, s.groups, -NEVER
    margin, s.top_score = SEARCH.close_answers * policy.reward[0].temperature, NEVER
    position.show_answer(p, asked, False)
    for answer in range(asked.options):
        left[answer] = NEVER < s.values[answer] < -NEVER
    for _ in range(
        min(asked.options, MOST_BRANCHES if policy.playouts else max(SEARCH.first_branches, policy.branches))
    ):
        answer = -1
        for other in range(asked.options):
            answer = other if left[other] and (answer < 0 or s.values[other] > s.values[answer]) else answer
        if answer < 0:
            break
        outlook, left[answer] = position.try_answer(p, asked, answer, s.saved), 0
        if policy.depth > 1 and leads_on(s, asked.seat, outlook.reached):
            s.values[answer] = value_deeply(s, policy, asked.seat, outlook.reached, s.top_score - margin)
        position.undo(p, asked.site, s.saved)
        if policy.playouts:
            s.values[answer] = value_by_playouts(s, policy, asked, answer)
        score, least = s.values[answer] + _noise(s, policy, asked, answer), min(least, s.values[answer])
        if score > s.top_score:
            s.top_score, s.value, s.best = score, s.values[answer], answer
    for answer in range(asked.options):
        s.values[answer] = min(s.values[answer], least) if left[answer] else s.values[answer]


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
    if count > _MOST_NUMBERED:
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
    flagged, can_follow = 0, False
    for _ in range(subsets if subsets <= SEARCH.most_subsets else 0):
        before, flagged = flagged, 0
        for at in range(count - 1, -1, -1):
            flags[at] = flag = rank[at] < taken[head[at]]
            flagged = 2 * flagged + flag
        number = flagged if count <= _MOST_NUMBERED else MOST_CANDIDATES
        if can_follow:
            value = rerolls.value_next(s, policy, asked, before ^ flagged)
            _judge(s, policy, asked, number, Valued(value, s.earned, False, NOWHERE, False))
        else:
            _try(s, policy, asked, number)
            can_follow = rerolls.can_follow(s, policy, asked)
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
    s.best_ends, r.undone = 0, EVERYTHING
    show_quiet(s, reward)
    value = network_value(s, policy, seat, r.site, position.barred_to(p, seat))
    s.value = s.intended_value = s.earned + reward.scale * value
    _keep_entries(s, policy, seat)


@helper
def _asked(s: Search, policy: BotPolicy) -> Asked:
    r = s.position.registers
    r.answer = s.best = s.tried = s.has_lead = 0
    s.chooser = r.asked
    return Asked(r.site, r.asked, r.options, policy.traits[r.site])


@routine
def _before_trying(s: Search, policy: BotPolicy, asked: Asked) -> int:
    """Returns for how many turns no standing has changed."""
    p = s.position
    s.decisions, s.top_score = s.decisions + 1, NEVER
    p.registers.last_turn = max(p.state[p.turns], p.state[p.round]) + SEARCH.turns_ahead
    position.start_trials(p, asked.site, s.saved)
    quiet = note_quiet(s, policy.reward[0])
    if asked.traits & _REROLLS:
        position.show_locals(p)
    return quiet


@routine
def _give_best(s: Search, asked: Asked) -> None:
    p = s.position
    position.undo(p, asked.site, s.saved)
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
    if address(policy.rankings):
        choose_by_rank(s, policy, asked)
        if s.questions > SEARCH.long_turn:
            answer_at_random(s)
        return True
    is_stuck = _before_trying(s, policy, asked) > SEARCH.stuck_after * reward.quiet_turns and reward.standoff > 0
    if not is_subset:
        _try_options(s, policy, asked)
    elif not _try_all_subsets(s, policy, asked):
        _climb(s, policy, asked)
    if (policy.depth > 1 or policy.playouts) and not is_subset and asked.options <= MOST_BRANCHES and s.value < -NEVER:
        _think_deeper(s, policy, asked)
    s.intended_value = s.value

    if exploring and asked.traits & _NEEDS_MIXING:  # The value of an answer that has gone out of use must not go stale.
        temperature = reward.temperature / (2 * reward.scale)  # In wins.
        exploring = max(exploring, int(SEARCH.exploring_when_mixing * temperature * PARTS))
    if exploring and asked.options == 2 and s.questions and not (is_subset or p.sites[asked.site].has_rows):
        exploring = max(exploring, min(SEARCH.exploring_to_go_on * exploring, _RESTLESS))
    if is_stuck or p.state[p.turns] > policy.patience or s.questions > SEARCH.long_turn:
        exploring = max(exploring, _RESTLESS)
    exploring = max(exploring, policy.slips)
    if exploring and luck(s, 0) % PARTS < exploring and s.value < -NEVER:
        for at in range(asked.options if is_subset else 0):
            flags[at] = luck(s, -1 - at) & 1
        s.top_score = NEVER
        _try(s, policy, asked, _subset_number(flags, asked.options) if is_subset else luck(s, 1) % asked.options)
    _give_best(s, asked)
    return True


@helper
def answer_again(s: Search, policy: BotPolicy, answer: int) -> None:
    """As `choose` did in this very position, without weighing the options."""
    asked = _asked(s, policy)
    _before_trying(s, policy, asked)
    s.best = answer
    _give_best(s, asked)


@helper
def answer_at_random(s: Search) -> None:
    p, r = s.position, s.position.registers
    r.answer = luck(s, 1) % max(r.options, 1)
    for at in range(r.options if p.sites[r.site].is_subset else 0):
        position.flags(p)[at] = luck(s, -1 - at) & 1


@routine
def evaluate(s: Search, policy: BotPolicy, answer: int) -> None:
    """As `choose`, if this were the only answer."""
    asked = _asked(s, policy)
    _before_trying(s, policy, asked)
    _try(s, policy, asked, answer)
    _give_best(s, asked)


@helper
def best_of_flagged(s: Search, policy: BotPolicy, flags: Words) -> int:
    """After `choose`, and with the same noise."""
    r, best, top = s.position.registers, 0, NEVER
    for at in range(r.options):
        score = s.values[at] + _noise(s, policy, Asked(r.site, r.asked, r.options, policy.traits[r.site]), at)
        score = s.appeals[at] if policy.blur else score
        if flags[at] and score > top:
            best, top = at, score
    return best
