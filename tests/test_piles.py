"""Piles are copied, searched and shuffled in bulk. Each way must leave what Python's own lists would hold."""

import random
import textwrap
from pathlib import Path

import pytest
from helpers import rows_on_each_path
from judge import plain_python

from simulator._model.design import Plan

GAME = """
from simulator import *

class P(Player):
    deck = Pile(90, hidden=True)
    hand = Pile(90, hidden=True)
    discard = Pile(90, hidden=True)
    seen = Event()

class G(Game):
    players = Seats(P, min=2, max=3, default=2)

    def setup(self):
        for player in self.players:
            player.deck = [self.roll(7) for _ in range(self.roll({cards}))]
            player.discard = [self.roll(7) for _ in range(self.roll(6))]

    def end_round(self):
        if self.round >= 4:
            self.end()

    def turn(self, me):
        other, n, card = self.players[self.roll(2) - 1], self.roll(6) - 1, self.roll(7)
{steps}
        for number, pile in enumerate([me.deck, me.hand, me.discard]):
            me.seen += sum((number + 3 * place + 1) * item for place, item in enumerate(pile))
"""
# Each keeps the number of cards, or adds one.
STEPS = [
    "self.shuffle({a})",
    "{a}, {b} = {b}, {a}",
    "{a} += {b}\n{b} = []",
    "{a} = {b} + {a}\n{b}.clear()",
    "{a} = {a} + {b} + {c}\n{b}, {c} = [], []",
    "{a} = [*{b}, card, *{a}]\n{b} = []",
    "if not {a}:\n    {a}, {b} = {b}, []\n    self.shuffle({a})",
    "{a}.extend({b}[:n])\ndel {b}[:n]",
    "{a} += {b}[n:]\n{b} = {b}[:n]",
    "{a} = {a}[n:] + {a}[:n]",
    "{a}.insert(n, card)",
    "if {a}:\n    {b}.insert(0, {a}.pop(0))",
    "if len({a}) > n:\n    {b}.append({a}.pop(n))",
    "if card in {a}:\n    me.seen += {a}.index(card)\n    {a}.remove(card)\n    {b}.append(card)",
    "me.seen += ({a} + {b}).count(card) + {c}.count(n)",
    "me.seen += sum(item * item for item in {a} + {b} + other.deck)",
    "for item in {a} + {b}:\n    if item == card:\n        break\n    me.seen += item",
    "for item in {a} + {b}:\n    if item == card and {b}:\n        {c}.append({b}.pop())\n    me.seen += item",
    "both = {a} + {b}\n{b}.reverse()\nfor place, item in enumerate(both):\n    me.seen += place * item",
    "if other is not me and other.deck:\n    self.shuffle(other.deck)\n    other.hand += other.deck[:n]\n"
    "    other.deck = other.deck[n:]",
]


@pytest.mark.parametrize(("seed", "cards", "lanes"), [(0, 8, 64), (1, 50, 32), (2, 30, 16), (3, 50, 64)])
def test_piles_hold_what_python_lists_would(seed, cards, lanes, write):
    luck, steps = random.Random(seed), []
    for step in luck.sample(STEPS[seed % 2 :: 2], len(STEPS) // 2):
        a, b, c = luck.sample(["me.deck", "me.hand", "me.discard"], 3)
        condition = luck.choice(["True", "self.roll() > 2"])
        steps.append(f"if {condition}:\n" + textwrap.indent(step.format(a=a, b=b, c=c), "    "))
    file = write("game.py", GAME.format(cards=cards, steps=textwrap.indent("\n".join(steps), " " * 8)))
    settings, source = {"players": 2, "strategy": ["random"] * 2}, Path(file).read_text(encoding="utf-8")
    rows, feedback = rows_on_each_path(Plan.of(file, **settings).design(), 200, 2, lanes=lanes, optimises=seed == 0)
    assert rows.tolist() == [plain_python.row(source, **settings, seed=7, number=n) for n in range(200)]
    assert feedback.replayed < 20
