"""State, constants and helpers. A game declares only those that it mentions, which keeps it small."""

import re
from typing import NamedTuple

from judge.templates import paragraphs


class Declaration(NamedTuple):
    word: str  # Declared if the game mentions this.
    home: str  # "module", "player", "game", "strategy", "unit" (a line of its __init__) or "unit_class".
    text: str
    fold: str = ""  # Shows all of it to `see`. A player's is `player`, and a unit's `unit`.
    deal: str = ""  # Fills it in the setup, as little can go wrong with zeros and empty piles.


def state(home, text, fold="", deal=""):
    return Declaration(text.split()[0], home, text, fold, deal)


def definitions(home, text):
    name = re.compile(r"^(?:class |def |import |from \w+ import )?(\w+)", re.MULTILINE)
    return [Declaration(name.search(paragraph)[1], home, paragraph) for paragraph in paragraphs(text)]


STATE = [
    state("player", "points = Count()", "self.see(player.points)"),
    state("player", "debt = Count(min=None)", "self.see(player.debt)"),
    state("player", "score = Count(min=None)", "self.see(player.score)"),
    state("player", "ready = Flag()", "self.see(player.ready)"),
    state("player", "purse = Count(start=[3, 5, 0, 8])", "self.see(player.purse)"),
    state("player", "marks = List(3, Flag())", "self.see_all(player.marks)"),
    state("player", "hand = Pile(6, hidden=True)", "self.see_all(player.hand)", "player.hand = [self.roll(), 2]"),
    state("player", "home = Board()", "self.see_all([player.home.level, *player.home.slots, *player.home.stack])"),
    state("player", 'goods = {"wood": 0, "ore": 2, "wool": 1}', "self.see_all(player.goods.values())"),
    state("player", 'built = {"wood": False, "ore": True, "wool": False}', "self.see_all(player.built.values())"),
    state("player", "faces = List(3, Event())"),
    state("player", "lucky = Event()"),
    Declaration(
        "buy_",
        "player",
        "buy_wood = Event()\nbuy_ore = Event()\nbuy_wool = Event()",
    ),
    Declaration("sits_out", "player", "", "self.see(player.sits_out)"),
    state("game", "pot = Count(2)", "self.see(self.pot)"),
    state("game", "extras = Count()", "self.see(self.extras)"),
    state("game", "cells = List(6)", "self.see_all(self.cells)"),
    state("game", "prices = List(3, Count(start=[4, 1, 6]))", "self.see_all(self.prices)"),
    state("game", "supply = {1: 4, 2: 0, 5: 2}", "self.see_all(self.supply.values())"),
    state(
        "game", 'row = List("size")', "self.see_all(self.row)", "self.row = [self.roll() for _ in range(len(self.row))]"
    ),
    state("game", "deck = Pile(6, hidden=True)", "self.see_all(self.deck)", "self.deck = [4, self.roll(), 1]"),
    state(
        "game",
        "grid = List(3, List(2))",
        "for line in self.grid:\n    self.see_all(line)",
        "self.grid = [[self.roll(), 1], [3, self.roll()], [3, 4]]",
    ),
    state(
        "game",
        "stacks = List(3, Pile(6))",
        "for stack in self.stacks:\n    self.see_all(stack)",
        "self.stacks = [[self.roll()], [3, self.roll(), 5], []]",
    ),
    state(
        "game",
        "boards = List(2, Board())",
        "for board in self.boards:\n    self.see_all([board.level, *board.slots, *board.stack])",
        "self.boards[1].stack = [self.roll(), 6]",
    ),
    state(
        "game", "farms = List(2, Farm())", "for farm in self.farms:\n    self.see_all([farm.age, *farm.crops.values()])"
    ),
]

METHODS = definitions(
    "game",
    """
    def see_all(self, values):
        for value in values:
            self.see(value)
        self.see(11)

    def bump(self, by=1):
        self.pot = (self.pot + by) % 10
        return self.pot

    def draw_card(self):
        return self.deck.pop() if self.deck else 0

    def fresh_hand(self, player):
        old = player.hand
        player.hand = [self.roll()]
        return old

    def shorter(self, first, second):
        return first if len(first) < len(second) else second

    @property
    def richest(self):
        return max(self.players, key=lambda player: player.points)
    """,
)

MODULE = definitions(
    "module",
    """
    import math

    from collections import Counter

    from dataclasses import dataclass

    from enum import Enum

    from enum import IntEnum

    from typing import NamedTuple

    TABLE = [n * n % 41 for n in range(30)]

    NAMES = ["wood", "ore", "wool"]

    COSTS = {"wood": 1, "ore": 4}

    PREMIUMS = {"ore": 6, "wool": 3}

    LADDERS = {1: 9, 3: 2, 4: 7}

    class Colour(Enum):
        RED = 1
        GREEN = 2
        BLUE = 5
        def worth(self, times=1):
            return 7 if self is Colour.RED else self.value * times
        @property
        def is_warm(self):
            return self is not Colour.BLUE

    class Size(IntEnum):
        NONE = 0
        SMALL = 1
        LARGE = 2
        def larger(self):
            return Size(min(self + 1, 2))

    class Side(str, Enum):
        HIT = "hit"
        ONE = "1"
        THREE = "3"
        def pips(self):
            return 0 if self is Side.HIT else int(self.value)

    @dataclass(`frozen=True ~ frozen=False`)
    class Card:
        title: str
        cost: int
        gain: int = 1
        def profit(self):
            return self.gain - self.cost

    CARDS = [Card("mill", 1, 3), Card("farm", 2), Card("mine", 2, 7), Card("well", 0, 0)]

    class Tile(NamedTuple):
        cost: int
        gain: int = 2
        def profit(self):
            return self.gain - self.cost

    TILES = [Tile(1), Tile(2, 5), Tile(0, 1)]

    @dataclass(`frozen=True ~ frozen=False`)
    class Move:
        cost: int
        gain: int = 0
        @property
        def is_free(self):
            return self.cost == 0

    class Board(Record):
        level = Count(1)
        slots = List(2)
        stack = Pile(6)
        def climb(self, steps):
            self.level = (self.level + steps) % 9
            return self.level

    class Farm(Record):
        age = Count(start=[2, 7])
        crops = {"wood": 1, "ore": 0, "wool": 0}

    def find(values, wanted, otherwise):
        for place, value in enumerate(values):
            if value == wanted:
                return place
        return otherwise

    def push(values, value):
        values += [value]
        return values

    def evens_of(values):
        return (value for value in values if value % 2 == 0)
    """,
)

DECLARATIONS = [*MODULE, *STATE, *METHODS]
