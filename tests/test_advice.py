"""Each refusal's advice is followed to the letter, and the game must then play.

In a case, «this|that» is what was written and what the advice makes of it. The first line is part of the message.
Lines after `top:`, `game:` and `strategy:` stand at the top of the file, in the game's class and in a strategy's.
"""

import re
import textwrap

import pytest

import simulator as sim

GAME = """
import copy, itertools, math
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, IntEnum, IntFlag
from functools import cache, cached_property
from typing import NamedTuple
import numpy as np
from simulator import *

class Troll:
    def __init__(self, health=7):
        self.health, self.loot = health, [1]

class Row(NamedTuple):
    name: str
    cost: int

{top}

class R(Rules):
    goal = Option(3)
    cards = Table(Row, [Row("Mine", 2), Row("Mill", 3)])

class P(Player):
    score = Count(min=None)
    hand = Pile(9)
    falls = Event()

class G(Game):
    rules = R()
    players = Seats(P)
    take = Choice()
{game}

    def turn(self, me):
        self.end()
        dice = [self.roll(), self.roll()]
        self.take(dice)
{turn}

class S(RandomStrategy):
    limit = 1
{strategy}
"""
CASES = """
    `boss = OneOf(Troll)`
    self.boss = Troll()
    game: «pass|boss = OneOf(Troll)»

    `pack = Pile(100)`
    self.pack = [Troll(die) for die in dice]
    game: «pass|pack = Pile(100)»

    `goods = OneOf(dict)`
    self.goods = {"ore": dice[0]}
    game: «pass|goods = OneOf(dict)»

    `mood = OneOf(str)`
    self.mood = self.pick(["calm", "angry"])
    game: «pass|mood = OneOf(str)»

    `odds = OneOf(float)`
    self.odds = dice[0] / 6
    game: «pass|odds = OneOf(float)»

    `target = OneOf(object)`
    self.target = None
    game: «pass|target = OneOf(object)»

    `leader = OneOf(P)`
    self.leader = me
    game: «pass|leader = OneOf(P)»

    declare it with OneOf(Troll)
    self.boss = Troll()
    game: boss = «Count()|OneOf(Troll)»

    declare it with `object`
    self.boss = "nobody"
    game: boss = OneOf(«Troll|object»)

    list them all where it is declared
    word = "sad"
    self.mood = word
    game: mood = «"calm"|OneOf(["calm", "sad"])»

    of=object
    self.faces.append(self.roll([1, 2, "worm"]))
    game: faces = Pile(9«|, of=object»)

    `queue = OneOf(deque)`
    self.queue = deque(dice)
    self.queue.rotate()
    game: queue = «Pile(9)|OneOf(deque)»

    copy.deepcopy(...)
    troll = «BOSS|copy.deepcopy(BOSS)»
    troll.health -= 1
    troll.loot.append(2)
    top: BOSS = Troll()

    change a copy made with list(...)
    loot = «BOSS.loot|list(BOSS.loot)»
    loot.append(2)
    top: BOSS = Troll()

    `made = Count()`
    «Troll.made|self.made» += 1
    top: Troll.made = 0
    game: «pass|made = Count()»

    Keep a copy there, made with list(...)
    Troll().loot = «me.hand|list(me.hand)»

    Assign a copy: list(...)
    me.hand = «Troll().loot|list(Troll().loot)»

    Add to what is rolled
    blow = Dice("2d6")
    «blow.bonus = 1|me.score = self.roll(blow) + 1»

    Write a method that copies it
    twin = «copy.deepcopy(Imp(dice[0]))|Imp(dice[0]).copied()»
    top: class Imp(Troll):
    top:     def «__deepcopy__(self, memo)|copied(self)»: return Imp(self.health)

    Remove frozen=True
    Card(1).pips += 1
    top: @dataclass(«frozen=True|»)
    top: class Card:
    top:     pips: int

    @dataclass(eq=False)
    first, second = Wolf(), Wolf()
    first.rival, second.rival = second, Wolf()
    me.score += first == second
    top: @dataclass(«|eq=False»)
    top: class Wolf:
    top:     rival: object = None

    keep the list in a field
    Deck(dice)
    top: class Deck«(list)|»:
    top:     «pass|def __init__(self, cards): self.cards = cards»

    write a class that is no Player
    Ghost()
    top: class Ghost«(Player)|»:
    top:     pass

    Remove that method
    Wolf()
    top: class Wolf:
    top:     «def __getattr__(self, name): return 0|pass»

    Give it an __init__
    Wolf(3)
    top: class Wolf:
    top:     «pass|def __init__(self, health): self.health = health»

    wolves.index(wolf)
    wolves = [wolf := Wolf()]
    me.score += «wolf.index|wolves.index(wolf)»
    top: class Wolf(Record):
    top:     health = Count()

    `claws = Count(min=None)`
    Wolf().claws = 4
    top: class Wolf(Record):
    top:     «pass|claws = Count(min=None)»

    Declare it in the Player
    «Wolf()|me».falls += 1
    top: class Wolf(Record):
    top:     falls = Event()

    Make it a property
    me.score += Wolf().bite
    top: class Wolf:
    top:     @«cached_property|property»
    top:     def bite(self): return 2

    lambda die=die
    troll = Troll()
    for die in dice:
        troll.hit = lambda«| die=die»: die
    me.score += troll.hit()

    Make it a list
    Troll().loot = «iter(dice)|list(dice)»

    Set it to None
    troll = Troll()
    «del troll.loot|troll.loot = None»

    an iter(...) of one
    me.score += sum(Bag())
    top: class Bag:
    top:     def __iter__(self): «yield 1|return iter([1])»

    set a flag and return
    «try: fall(me)|fall(me)»
    «except ValueError: me.falls += 1|me.falls += me.sits_out»
    top: def fall(me):
    top:     «raise ValueError|me.sits_out = True»

    Use copy.copy
    troll = Troll()
    troll.rival = Troll()
    copy.«deepcopy|copy»(troll)

    field by field
    troll = Troll()
    pair = [troll, troll]
    twins = «copy.deepcopy(pair)|[Troll(troll.health)] * 2»

    Copy the numbers and lists that you need
    before = «copy.deepcopy(me)|(me.score, list(me.hand))»

    Name the arguments
    Troll(«**{self.pick(["health", "armour"]): 3}|health=3»)

    `seen = Count(min=None)`
    strategy: «pass|seen = Count(min=None)»
    strategy: def take(self, view, options):
    strategy:     self.seen = options[0]
    strategy:     return self.seen

    Change a copy, made with list(...)
    strategy: def take(self, view, options):
    strategy:     «pass|options = list(options)»
    strategy:     options.sort()
    strategy:     return options[0]

    from simulator import random
    me.score += random.randint(1, 6)
    top: «import random|from simulator import random»

    min=None
    me.score += 1
    self.debts[0].owed -= 1
    top: class Debt(Record):
    top:     owed = Event("owed"«|, min=None»)
    game: debts = List(1, Debt())

    Keep 'goal' in a Count of the game
    self«.rules|».goal = 4
    game: «pass|goal = Count()»

    cost = List("cards")
    card = self.pick(self.rules.cards)
    «card.cost|self.cost[card]» += 1
    game: «pass|cost = List("cards")»

    Add the ()
    me.score += 1 if self.is_late«|()» else 0
    game: def is_late(self): return self.round > 3

    Remove its @cache
    me.score += throw(self)
    top: «@cache|»
    top: def throw(game): return game.roll()

    Use a while loop
    «for _ in itertools.count():|while True:»
        if self.roll() > 1:
            break

    round(10 * x) / 10
    x = dice[0] / 7
    me.score += «round(x, 1)|round(10 * x) / 10» > 0.5

    Make a table of it at the top of the file
    me.score += «math.factorial(me.score)|FACTORIALS[me.score]»
    top: FACTORIALS = [math.factorial(n) for n in range(12)]

    Use a list, as in [0] * 6
    counts = «np.zeros(6)|[0] * 6»
    counts[dice[0] - 1] += 1

    math.floor(a / b)
    me.score += «dice[0] * 1.5 // 2|math.floor(dice[0] * 1.5 / 2)» > 1

    Use ==
    me.score += me.score «is|==» Size.SMALL
    top: class Size(IntEnum):
    top:     SMALL = 0

    Make them a set or a list
    me.score += «{dice[0]: 1}.keys()|set({dice[0]: 1}.keys())» == {1}

    Write loops
    me.hand = dice[: dice[0] % 3]
    «list(itertools.combinations(me.hand, 2))|[(a, b) for at, a in enumerate(me.hand) for b in me.hand[at + 1 :]]»

    ALL ^ flags
    me.score += «~Side(dice[0] % 4)|(Side.LEFT + Side.RIGHT) ^ Side(dice[0] % 4)»
    top: class Side(IntFlag):
    top:     LEFT = 1
    top:     RIGHT = 2

    Use sorted(...)
    me.score += «list|sorted»({5 * die for die in dice})[0]

    on a line before
    «pass|die = self.roll()»
    self.say(f"{«self.roll()|die»}")

    Write it as a loop
    me.score += down(self)
    top: def down(game):
    top:     «return 1 + down(game) if game.roll() > 3 else 0|steps = 0»
    top:     «pass|while game.roll() > 3: steps += 1»
    top:     return steps

    Keep what must last in the game's declared state
    «global TOTAL|pass»
    «TOTAL|self.total» += 1
    top: TOTAL = 0
    game: total = Count()

    Define classes at the top of the file
    «class Wolf: pass|pass»
    Wolf()
    top: «|class Wolf: pass»

    Use if/elif
    goods = {"ore": dice[0]}
    «match goods:|if goods["ore"] == 1:»
        «case {"ore": 1}: pass|pass»

    Assign to the whole list, or item by item
    dice«[::2] = [1]|[0] = 1»

    loop over sorted(...)
    «self.players.sort(key=lambda p: p.score)|order = sorted(self.players, key=lambda p: p.score)»

    Declare a Pile to add and remove
    self.row.append(1)
    game: row = «List|Pile»(2)

    Make it a list
    rest = «iter(dice)|list(dice)»
    me.score += «next(rest)|rest.pop(0)» + sum(rest)

    Assign a copy: list(...)
    for player in self.players:
        player.hand = «START|list(START)»
    me.hand.pop()
    top: START = [1, 2]
"""


def source(case, side):
    parts = {"turn": [], "top": [], "game": [], "strategy": []}
    for line in re.sub(r"«(.*?)\|(.*?)»", lambda found: found[side], case).splitlines()[1:]:
        where, text = re.fullmatch(r"(?:(top|game|strategy): ?)?(.*)", line).groups()
        parts[where or "turn"].append(text)
    margins = {"turn": 8, "top": 0, "game": 4, "strategy": 4}
    return GAME.format(**{name: textwrap.indent("\n".join(parts[name]), " " * margins[name]) for name in parts})


@pytest.mark.parametrize("case", textwrap.dedent(CASES).strip().split("\n\n"), ids=lambda case: case.split("\n")[0])
def test_advice_works_when_it_is_followed(case, write):
    with pytest.raises(sim.FairdiceError, match=r"refused.py, line \d+: ") as refusal:
        sim.run(write("refused.py", source(case, 1)), games=50, threads=1)
    assert case.split("\n")[0] in str(refusal.value)
    result = sim.run(write("mended.py", source(case, 2)), games=50, threads=1)
    assert result.games().finished.all()
