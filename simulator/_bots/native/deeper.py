"""Looks past an answer to the questions that follow it with no dice between, in a game without secrets.

It is an alpha-beta search, in which the network puts the options in order and values the last ones. It follows the
chooser's own side, and a single rival, who is taken to do what is worst for the chooser.
"""

from simulator._bots.native.layout import MOST_BRANCHES, NODE_WORDS, BotPolicy, Search
from simulator._bots.native.reward import earned, final_value
from simulator._bots.native.valuing import NEVER, look_at, output
from simulator._machine.jit import helper, routine
from simulator._machine.stepper_layout import FAULT, LOOK, Stop
from simulator._machine.structs import Doubles, Words
from simulator._position import native as position
from simulator._position.layout import Asked, Sides

_QUESTION, _RIVALS, _TOGETHER = int(Stop.QUESTION), int(Sides.RIVALS), int(Sides.TOGETHER)
# A node's values are those of its own chooser. After these words come its options' values, and which lead on.
_SITE, _SEAT, _OPTIONS, _SIGN, _BEST, _ALPHA, _BETA, _FOLLOWED, _VALUES = range(9)
_LEADS_ON = _VALUES + MOST_BRANCHES


@helper
def _saved(s: Search, level: int) -> Words:
    """First the frame, and then the position."""
    return s.saved[(level + 1) * s.saved_words :]


@helper
def _node(s: Search, level: int) -> Doubles:
    return s.nodes[level * NODE_WORDS :]


@helper
def _asked(policy: BotPolicy, node: Doubles) -> Asked:
    return Asked(int(node[_SITE]), int(node[_SEAT]), int(node[_OPTIONS]), policy.traits[int(node[_SITE])])


@helper
def leads_on(s: Search, seat: int, reached: int) -> bool:
    """Whether a look ahead has come to a question that the search for this seat can follow."""
    p, r = s.position, s.position.registers
    if reached >= p.site_count or p.sites[reached].kind != _QUESTION or p.sites[reached].is_subset:
        return False
    is_followed = r.asked == seat or p.sides == _TOGETHER or (p.sides == _RIVALS and p.players == 2)
    return is_followed and r.options <= MOST_BRANCHES


@routine
def _open(s: Search, policy: BotPolicy, seat: int, level: int, site: int, is_last: bool) -> None:
    """Takes up the question that a look ahead has reached, and values its options."""
    p, node, saved, reward = s.position, _node(s, level), _saved(s, level), policy.reward[0]
    node[_SITE], node[_SEAT], node[_OPTIONS] = site, p.registers.asked, p.registers.options
    node[_SIGN], node[_BEST] = 1 if p.registers.asked == seat or p.sides == _TOGETHER else -1, NEVER
    node[_FOLLOWED], asked = 0, _asked(policy, node)
    position.go_on_from_look(p, saved)
    position.save(p, site, saved[p.frame_words :])
    for answer in range(asked.options):
        looked = look_at(s, policy, asked, answer, saved[p.frame_words :])
        value = looked.certain + (0 if looked.ends else reward.scale * output(s, policy, asked.seat))
        goes_on = not is_last and leads_on(s, seat, looked.reached)
        if looked.reached == FAULT:  # It may never come about. If it does, the chooser's own look will find it.
            value = NEVER / 2
        elif node[_SIGN] < 0 and looked.ends:
            value = -final_value(s, reward, seat, position.find_lead(p, seat, LOOK))
        elif node[_SIGN] < 0:  # Time costs both.
            value -= 2 * earned(s, reward, 0)
        position.restore(p, site, saved[p.frame_words :])
        node[_VALUES + answer], node[_LEADS_ON + answer] = value, goes_on
        node[_BEST] = node[_BEST] if goes_on else max(node[_BEST], value)
        if node[_BEST] >= node[_BETA]:
            break
    position.show_answer(p, asked, False)


@helper
def _next_answer(policy: BotPolicy, node: Doubles) -> int:
    """The most promising that has not been followed, or -1. After the first few, only one that looks better."""
    best = -1
    for answer in range(0 if node[_BEST] >= node[_BETA] else int(node[_OPTIONS])):
        if node[_LEADS_ON + answer] and (best < 0 or node[_VALUES + answer] > node[_VALUES + best]):
            best = answer
    is_done = best >= 0 and node[_FOLLOWED] >= policy.branches and node[_VALUES + best] <= node[_BEST]
    return -1 if is_done else best


@routine
def value_deeply(s: Search, policy: BotPolicy, seat: int, site: int, least: float) -> float:
    """Of the question that this seat's look ahead has reached. A value below `least` may be told too high."""
    p, level, node = s.position, 0, _node(s, 0)
    is_own = p.registers.asked == seat or p.sides == _TOGETHER
    node[_ALPHA], node[_BETA] = (least, -NEVER) if is_own else (NEVER, -least)
    _open(s, policy, seat, 0, site, policy.depth == 2)
    while True:
        node, answer = _node(s, level), _next_answer(policy, _node(s, level))
        if answer >= 0:
            node[_LEADS_ON + answer], node[_FOLLOWED] = 0, node[_FOLLOWED] + 1
            reached = position.try_answer(p, _asked(policy, node), answer, _saved(s, level)).reached
            child, alpha = _node(s, level + 1), max(node[_ALPHA], node[_BEST])
            is_own = p.registers.asked == seat or p.sides == _TOGETHER
            is_same_side = is_own == (node[_SIGN] > 0)
            child[_ALPHA], child[_BETA] = (alpha, node[_BETA]) if is_same_side else (-node[_BETA], -alpha)
            level += 1
            _open(s, policy, seat, level, reached, level + 2 == policy.depth)
            continue
        position.back_from_look(p, _saved(s, level))
        if level == 0:
            return node[_SIGN] * node[_BEST]
        level -= 1
        parent = _node(s, level)
        parent[_BEST] = max(parent[_BEST], parent[_SIGN] * node[_SIGN] * node[_BEST])
        position.restore(p, int(parent[_SITE]), _saved(s, level)[p.frame_words :])
