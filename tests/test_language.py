"""The Python that the docs promise: each piece must compile, take the vector path, and do what Python does."""

import pytest
from helpers import rows_on_each_path, small_game

from simulator._model.design import Plan

TOP = """
import itertools
from enum import Enum, IntEnum
from functools import cache
from typing import NamedTuple
import numpy as np

LADDERS = {3: 22, 5: 8, 11: 26, 20: 29}
VALUES = {"worm": 5, "pip": 1, None: 0}
PAIRS = {(1, 1): 7, (2, 3): 4}
NEIGHBOURS = [[1], [0, 2, 3], [1, 3], [], [2], [4, 0]]
ODDS = np.arange(36).reshape(6, 6) / 36
CUBE = [[[x + y * z for z in range(3)] for y in range(3)] for x in range(6)]

class Colour(Enum):
    RED = "red"
    BLUE = "blue"

class Size(IntEnum):
    SMALL = 1
    LARGE = 2

class Card(NamedTuple):
    cost: int
    gain: int

CARDS = [Card(1, 2), Card(2, 5), Card(3, 9)]

@cache
def triangle(n):
    return n * (n + 1) // 2

def split(total, parts=2, *, up=False):
    return (total + up) // parts, total % parts

def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)
"""

PIECES = {
    "constant dicts": """
        spot = self.roll(20)
        me.out += LADDERS.get(spot, spot) + (LADDERS[spot] if spot in LADDERS else 1)
        me.out += VALUES[self.roll(["worm", "pip", None])] + PAIRS.get((self.roll(2), self.roll(3)), 0)
        me.out += sum(end for start, end in LADDERS.items() if start > spot)
    """,
    "faces that are words, numbers, enums and cards": """
        face = self.roll([1, 2, "worm", "worm", 5])
        me.out += 5 if face == "worm" else face
        faces = [self.roll(["a", "b", "c"]) for _ in range(self.rules.size)]
        me.out += faces.count("a") + ("c" in faces)
        me.out += 2 if self.pick(list(Colour)) is Colour.RED else Size(self.roll(2)).value
        card = self.pick(CARDS)
        me.out += card.gain - card.cost
        me[self.roll(["points", "debt"])] += 1
        me.out += me.points
    """,
    "tables": """
        die = self.roll() - 1
        me.out += sum(NEIGHBOURS[die]) + len(NEIGHBOURS[die]) + CUBE[die][self.roll(3) - 1][2] + max(CUBE[die][1])
        me.out += self.chance(ODDS[die, self.roll() - 1]) + int(ODDS[die][2] > 0.5)
    """,
    "None and floats": """
        best, best_worth = None, -math.inf
        for index in range(self.rules.size):
            worth = self.roll() / 3 - math.sqrt(index)
            if worth > best_worth and worth > 0.9:
                best, best_worth = index, worth
        if best is not None:
            me.out += best + math.ceil(best_worth)
        total = 0
        while total < 3:
            total += self.roll() * self.rules.rate
        me.out += int(total * 10) + round(float(self.roll()) ** 2 / 2)
    """,
    "sorting and slices": """
        dice = sorted((self.roll() for _ in range(5)), reverse=True)
        me.out += sum(dice[:2]) + dice[-1] + dice.index(min(dice))
        more = [self.roll() for _ in range(self.roll(4))]
        more.sort()
        me.out += sum(a > b for a, b in zip(dice, more[::-1])) + sum(more[1:]) + (dice[:1] == more[:1])
        ranked = sorted(self.players, key=lambda p: (-p.points, p.index))
        ranked[0].points += self.roll(2) - 1
        ranked[-1].points += 1
        me.out += me.points + (tuple(dice) < (6, 4, 4, 2, 1))
    """,
    "lists that change": """
        dice = [self.roll() for _ in range(6)]
        counts = [0] * 7
        for die in dice:
            counts[die] += 1
        while 1 in dice:
            dice.remove(1)
        dice.insert(0, 3)
        dice += [2, 2]
        dice.extend(counts[5:])
        dice.reverse()
        self.shuffle(dice)
        me.out += sum(place * die for place, die in enumerate(dice, start=1)) + dice.pop(1)
    """,
    "lists replaced in loops": """
        dice, kept = [self.roll() for _ in range(5)], []
        while dice and len(kept) < 4:
            kept = kept + [die for die in dice if die > 4]
            dice = [self.roll() for die in dice if 1 < die <= 4]
        hand = [self.roll() for _ in range(3)]
        for _ in range(self.rules.size):
            hand = sorted(hand)
            hand[0] = self.roll()
        me.out += sum(kept) + len(dice) + hand[0] + 2 * hand[2]
    """,
    "sets": """
        dice = [self.roll() for _ in range(5)]
        faces = set(dice)
        me.out += len(faces) + ({1, 2} <= faces) + (faces == {2, 3, 4}) + len(faces & {5, 6}) + sum(faces - {1})
        me.out += sorted({die // 2 for die in dice})[0] + faces.issuperset([3])
    """,
    "piles": """
        if not self.deck:
            self.deck = [card % 5 for card in range(7)]
            self.shuffle(self.deck)
        me.hand.append(self.deck.pop())
        if me.hand.count(me.hand[-1]) > 1:
            me.out += sum(me.hand)
            me.hand.clear()
        me.marks[self.roll(4) - 1] = True
        me.out += all(me.marks) + sum(me.marks)
    """,
    "functions": """
        def bonus(die, extra=1):
            return die * extra + me.index

        half, rest = split(self.roll(), up=True)
        me.out += half + rest + bonus(self.roll(), extra=2) + triangle(self.roll())
        me.out += factorial(4) + sum(divmod(self.roll(20), 3))
        me.out += sum(map(lambda die: die * 2, [self.roll(), self.roll()]))
        me.out += math.gcd(self.roll(), 4) + 3 ** self.roll(3)
        me.out += max(a * b for a, b in itertools.combinations(range(4), 2)) + self.roll(50).bit_count()
    """,
    "chance drawn only as far as Python would": """
        me.out += any(self.roll() == 6 for _ in range(4)) + next((n for n in range(9) if self.roll() == 1), 20)
        me.out += max(range(3), key=lambda _: self.roll()) + (1 < self.roll() < self.roll())
        if (die := self.roll()) > 4 or self.roll() == die:
            me.out += die
        me.out += self.roll()
    """,
    "match and for-else": """
        match self.roll(2), self.roll(3):
            case (1, 1) | (2, 2):
                me.out += 10
            case (_, 3) if self.roll() > 2:
                me.out += 3
        for attempt in range(self.rules.size):
            if self.roll() == 6:
                break
        else:
            me.out += 100
        me.out += attempt
    """,
    "extra turns, sitting out and shared wins": """
        die = self.roll()
        me.points += die
        me.out += 1
        if die == 6:
            self.extra_turn()
        elif die == 1:
            me.sits_out = True
        else:
            self.opponents[0].sits_out = False
        if me.points > 18:
            for player in self.players:
                if player.points > 12:
                    self.win(player)
    """,
    "events that are read, and counts in the millions": """
        me.out += self.roll()
        self.pot += me.out * 50_000
        me.debt -= self.pot // 7
        if me.out > 15:
            me.out = -me.debt % 10
    """,
}


@pytest.mark.parametrize("name", PIECES)
@pytest.mark.parametrize("size", [4, 5], ids=["size compiled in", "size at run time"])
def test_piece(name, size, write):
    design = Plan.of(write("game.py", small_game(PIECES[name], top=TOP)), rules={"size": size}).design()
    rows, feedback = rows_on_each_path(design)
    assert len(set(rows[:, 4])) > 3, "the piece must depend on the dice"
    assert feedback.replayed < 30


def test_a_choice_can_be_put_to_another_player(write):
    members = "offer = Choice()"
    turn = "me.out += self.offer(range(1, 7), player=self.players[self.roll(3) - 1])"
    strategies = """
class Fixed(Strategy):
    number = 1
    mood = "calm"

    def offer(self, view, options):
        return self.number + view.me.index + (self.mood == "wild") + len(view.me.hand)

class Above(Fixed):
    def offer(self, view, options):
        return super().offer(view, options) + view.chance(0.5)
"""
    game = write("game.py", small_game(turn, members) + strategies)
    rows_on_each_path(Plan.of(game, 3, "fixed:mood=wild,above:number=2,fixed", mistakes=[0, 0.2, 0]).design())


def test_rare_large_numbers_are_played_again_on_the_plain_path(write):
    turn = "me.points += 1000 if self.roll(40_000) == 1 else 1\nme.out += me.points"
    rows, feedback = rows_on_each_path(Plan.of(write("game.py", small_game(turn))).design(), games=50_000)
    assert feedback.replayed == (rows[:, 4] > 1000).sum() > 0
