"""Small games in which a compiler can silently go wrong. Their right values are worked out by hand."""

import textwrap
from itertools import product

import pytest
from helpers import assert_near, row

import simulator as sim

TOP = """
from collections import Counter
from simulator import *

class P(Player):
    hits = Event()

class G(Game):
    players = Seats(P, min=1, max=1, default=1)
    hands = List(2, Pile(5))
    rows = List(2, List(1))
    row = List(2, Count(start=[1, 2]))
    coins = Count(start=1)

    def turn(self, me):
        self.win(me)
        a, b = dice = [self.roll(), self.roll()]
"""
A_SIX = 11 / 36
TRAPS = {
    "passed hands": (
        11,
        """
        self.hands[0], self.hands[1] = [1], [10]
        self.hands = [self.hands[1], self.hands[0]]
        me.hits += sum(self.hands[0]) + sum(self.hands[1])
        """,
    ),
    "sorted rows": (
        0,
        """
        self.rows[0][0], self.rows[1][0] = dice
        self.rows.sort()
        me.hits += self.rows[0][0] + self.rows[1][0] != a + b
        """,
    ),
    "reversed in place": (3, "if a == 1:\n    self.row = reversed(self.row)\nme.hits += sum(self.row)"),
    "walrus": (A_SIX, "one = 0\nif any((one := die) == 1 for die in dice):\n    me.hits += one"),
    "is False": (A_SIX, "me.hits += (0 if a == 6 else 1 if b == 6 else False) is not False"),
    "lazy": (A_SIX, "for _ in (die for die in dice if self.coins and die == 6):\n    me.hits += 1\n    self.coins = 0"),
    "used up": (0, "ones = filter(lambda die: die == 1, dice)\nif list(ones):\n    me.hits += sum(ones)"),
    "list or tuple": (0, "me.hits += sorted(dice) == (1, 2)"),
    "isinstance": (1 / 6, "face = self.roll([1, 2, 3, 4, 5, 0.5])\nme.hits += isinstance(face, int) and face == 1"),
    "match by length": (
        12 / 36,
        """
        match [die for die in dice if die == 6]:
            case []:
                pass
            case [6]:
                me.hits += 1
            case _:
                me.hits += 2
        """,
    ),
    "a float power": (sum(int(8 ** (die / 3)) for die in range(1, 7)) / 6, "me.hits += int(8 ** (a / 3))"),
    "Counter": (
        sum(max(map(roll.count, roll)) for roll in product(range(6), repeat=4)) / 6**4,
        "me.hits += max(Counter(dice + [self.roll(), self.roll()]).values())",
    ),
    "words as numbers": (1, "face = self.roll(['hit', '1', '2'])\nif face != 'hit':\n    me.hits += int(face)"),
}


@pytest.mark.parametrize("name", TRAPS)
def test_compiled_and_interpreted(name, write):
    right, turn = TRAPS[name]
    game = write("game.py", TOP + textwrap.indent(textwrap.dedent(turn), " " * 8))
    figure = row(sim.run(game, games=200_000), "hits")
    assert_near(figure, right)
    assert isinstance(right, float) or name == "words as numbers" or figure["value"] == right
    assert sim.run(game, games=100, interpret=True).table.equals(sim.run(game, games=100).table)
