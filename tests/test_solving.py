"""A position is enough to solve a game exactly. The solver knows no game, and the references know no position."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from helpers import PIG, ROOT

from simulator._model.design import Plan
from simulator._position.compiled import CompiledPosition
from simulator._position.contract import Draw, End
from simulator._position.game import CompiledGame


def solve(design):
    """Seat 0's chance to win if all play perfectly, by value iteration. Whoever can win at once does."""
    start = CompiledPosition(CompiledGame.of(design, stops_at_draws=True)).start()
    numbers, pending, nodes = {start.key(): 0}, [(0, start)], {}
    while pending:
        number, position = pending.pop()
        awaited = position.awaits
        children = [position.copy() for _ in range(0 if isinstance(awaited, End) else awaited.count)]
        for step, child in enumerate(children):
            child.step(step)
        if children and not isinstance(awaited, Draw):
            children = [child for child in children if awaited.seat in getattr(child.awaits, "winners", ())] or children
        keys = [child.key() for child in children]
        for key, child in zip(keys, children, strict=True):
            if key not in numbers:
                numbers[key] = len(numbers)
                pending.append((numbers[key], child))
        odds = [float(awaited.odds(step)) for step in range(awaited.count)] if isinstance(awaited, Draw) else None
        nodes[number] = awaited, [numbers[key] for key in keys], odds

    values, change = [0.0] * len(nodes), 1
    while change > 1e-13:
        before = list(values)
        for number, (awaited, children, odds) in reversed(nodes.items()):
            following = [values[child] for child in children]
            if isinstance(awaited, End):
                values[number] = float(0 in awaited.winners)
            elif odds:
                values[number] = sum(map(float.__mul__, odds, following))
            else:
                values[number] = min(following) if awaited.seat else max(following)
        change = max(map(abs, map(float.__sub__, values, before)))
    return values[0]


def test_pig_to_20():
    goal = 20
    rolling = np.zeros((goal, goal, goal))  # The mover's chance on rolling, by both scores and the stake.
    for _ in range(60):
        for mine, theirs, stake in product(reversed(range(goal)), repeat=3):
            if mine + stake < goal:
                chance = 1 - rolling[theirs, mine, 0]
                for more in range(stake + 2, stake + 7):
                    wins = mine + more >= goal
                    chance += 1 if wins else max(rolling[mine, theirs, more], 1 - rolling[theirs, mine + more, 0])
                rolling[mine, theirs, stake] = chance / 6
    assert solve(Plan.of(PIG, rules={"goal": goal}).design()) == pytest.approx(rolling[0, 0, 0], abs=1e-9)


def test_shut_the_box():
    @cache
    def chance(tiles):
        ways = [way for count in range(1, 5) for way in combinations(tiles, count)]
        totals = map(sum, product(range(1, 7), repeat=2))
        best = (max((chance(tiles - {*way}) for way in ways if sum(way) == total), default=0) for total in totals)
        return sum(best) / 36 if tiles else 1

    design = Plan.of(str(ROOT / "tests" / "games" / "shut_the_box.py")).design()
    assert solve(design) == pytest.approx(chance(frozenset(range(1, 10))), abs=1e-12)
