"""Answers a question: tries each answer as far as the chooser may look, and values the position that it leads to."""

from simulator._bots.config import SEARCH
from simulator._bots.native.candidates import consider, copy_entries, noise, weigh
from simulator._bots.native.deeper import leads_on, value_deeply
from simulator._bots.native.layout import MOST_BRANCHES, MOST_CANDIDATES, PARTS, BotPolicy, Search
from simulator._bots.native.luck import luck
from simulator._bots.native.reward import earned, note_quiet, show_quiet
from simulator._bots.native.rivals import choose_by_rank, value_by_playouts
from simulator._bots.native.subsets import try_flagged, try_subsets
from simulator._bots.native.valuing import NEVER, entries_of, network_value
from simulator._machine.jit import helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.stepper_layout import FIRST_SITE, LOOK, START_ENTRY
from simulator._machine.structs import Words
from simulator._position import native as position
from simulator._position.layout import EVERYTHING, Asked, Trait

_NEEDS_MIXING, _REROLLS = int(Trait.NEEDS_MIXING), int(Trait.REROLLS)
_IS_OPEN, _RESTLESS = int(Trait.IS_OPEN), int(SEARCH.restless * PARTS)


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
def _try(s: Search, policy: BotPolicy, asked: Asked, answer: int) -> None:
    """An option, or the subset in the flags."""
    if s.position.sites[asked.site].is_subset:
        try_flagged(s, policy, asked)
    else:
        consider(s, policy, asked, answer, 0)
        weigh(s, policy, asked)


@routine
def _think_deeper(s: Search, policy: BotPolicy, asked: Asked) -> None:
    """Values the options anew, the most promising first. None that is left out may then seem better than those."""
    p, left, least = s.position, s.untried, -NEVER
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
        score, least = s.values[answer] + noise(s, policy, asked, answer), min(least, s.values[answer])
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
            consider(s, policy, asked, min(low + index * stride, high - 1), 0)
        weigh(s, policy, asked)
        if stride == 1:
            return
        low, high = max(s.best - stride, 0), min(s.best + stride, asked.options)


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
    copy_entries(policy, s.best_entries, entries_of(s, seat))


@helper
def _asked(s: Search, policy: BotPolicy) -> Asked:
    r = s.position.registers
    r.answer = s.best = s.tried = s.has_lead = 0
    s.chooser = r.viewer = r.asked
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
    if is_subset:
        try_subsets(s, policy, asked)
    else:
        _try_options(s, policy, asked)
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
        _try(s, policy, asked, luck(s, 1) % asked.options)
    _give_best(s, asked)
    return True


@helper
def answer_again(s: Search, policy: BotPolicy, answer: int) -> None:
    """As `choose` did in this very position, without weighing the options."""
    asked, s.decisions = _asked(s, policy), s.decisions + 1
    note_quiet(s, policy.reward[0])
    position.give_answer(s.position, asked, answer)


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
        score = s.values[at] + noise(s, policy, Asked(r.site, r.asked, r.options, policy.traits[r.site]), at)
        score = s.appeals[at] if policy.blur else score
        if flags[at] and score > top:
            best, top = at, score
    return best
