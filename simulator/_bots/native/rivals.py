"""How the rivals choose that have no network, and so none of its blind spots."""

from simulator._bots.native.layout import MOST_CANDIDATES, RANKS, BotPolicy, Search
from simulator._bots.native.luck import luck, option_lot
from simulator._bots.native.reward import final_value
from simulator._machine.jit import routine
from simulator._machine.stepper_layout import FAULT, FIRST_SITE, PLAY
from simulator._position import native as position
from simulator._position.layout import Asked

_MOST_QUESTIONS, _WORK_A_QUESTION = 2000, 12


@routine
def value_by_playouts(s: Search, policy: BotPolicy, asked: Asked, answer: int) -> float:
    """By random games. Only where there are no dice or secrets, which it would see."""
    p, r, frame, total = s.position, s.position.registers, s.saved[s.saved_words :], 0.0
    position.copy(frame, p.frame, p.frame_words)
    for playout in range(policy.playouts):
        site, r.answer = asked.site, answer
        for question in range(_MOST_QUESTIONS):
            site, drawn = position.play_on(p, site), luck(s, (playout + 1 << 20) + question)
            r.work += _WORK_A_QUESTION
            if site < FIRST_SITE:
                break
            r.answer = drawn % max(r.options, 1)
            for at in range(r.options if p.sites[site].is_subset else 0):
                position.flags(p)[at] = drawn >> at % 60 & 1
        if site != FAULT:
            total += final_value(s, policy.reward[0], asked.seat, position.find_lead(p, asked.seat, PLAY))
        position.copy(p.frame, frame, p.frame_words)
        position.restore(p, asked.site, s.saved)
    return total / policy.playouts


@routine
def choose_by_rank(s: Search, policy: BotPolicy, asked: Asked) -> None:
    """It sees only the options. Of a subset it takes the items whose rank is above 0."""
    p, ranks = s.position, policy.rankings[RANKS * s.game * policy.has_rankings_by_game :]
    row, best, top = p.sites[asked.site], 0, 0.0
    stride = 1 if row.is_subset else 1 + asked.options // MOST_CANDIDATES
    for at in range(0, asked.options, stride):
        if row.is_subset:
            position.flags(p)[at] = ranks[(position.items(p)[at] + 67 * row.choice) % RANKS] > 0
        else:
            position.describe(p, asked, at)
            rank = ranks[option_lot(s, row.choice + 1) % RANKS]
            if at == 0 or rank > top:
                best, top = at, rank
    p.registers.work += _WORK_A_QUESTION * (asked.options // stride)
    position.give_answer(p, asked, best)
