"""Objects, words and a strategy's memory in a game: exact values, limits, and what results show of them."""

import itertools
import math
import textwrap
from collections import Counter

import pytest
from helpers import SIGMAS, assert_near, row, rows_on_each_path

import simulator as sim
from simulator._model.design import Plan

GAME = """
from collections import deque
from dataclasses import dataclass
from enum import Enum
from simulator import *
from simulator import random

class Troll:
    def __init__(self, health, name="troll"):
        self.health, self.name, self.loot = health, name, []

@dataclass
class Ogre:
    health: int

class Wolf(Record):
    health = Count(3)

@dataclass(frozen=True)
class Card:
    value: int

class Colour(Enum):
    RED = "r"
    BLUE = "b"

DECK = [Card(value) for value in range(1, 41)]

class Solo(Player):
    score = Count(min=None)
    hand = Pile(5)
    cards = Pile(5, of=DECK)
    mood = "calm"
    colour = OneOf(Colour, start=Colour.BLUE)

class Trial(Game):
    players = Seats(Solo, min=1, max=3, default=1)
    trolls = Pile(2000, of=Troll)
    wolves = Pile(6, of=Wolf)
    take = Choice()

    def turn(self, me):
{turn}
{rest}
"""
BLOWS = "while foe.health > 0:\n    foe.health -= self.roll()\n    me.score += 1"
MEAN_BLOWS = (7 / 6) ** 6  # For a foe of 7 health.


def game(write, turn, rest="", ends="self.end()"):
    return write("game.py", GAME.format(turn=textwrap.indent(f"{textwrap.dedent(turn)}\n{ends}", " " * 8), rest=rest))


@pytest.mark.parametrize(
    ("turn", "exact"),
    [
        (f"foe = Troll(7)\n{BLOWS}", MEAN_BLOWS),
        (f"foe = Ogre(7)\n{BLOWS}", MEAN_BLOWS),
        (f"foe = Wolf(health=7)\n{BLOWS.replace('-= self.roll()', '= max(foe.health - self.roll(), 0)')}", MEAN_BLOWS),
        ("me.hand.append(self.pick(DECK[:5]))\nme.score += me.hand[0].value", 3),
        (
            "me.cards.append(self.pick(DECK))\nme.cards.append(Card(2))\nme.score += sum(c.value for c in me.cards)",
            22.5,
        ),
        (
            "for _ in range(self.roll()):\n    self.wolves.append(Wolf(health=self.roll(4)))\n"
            "me.score += sum(wolf.health for wolf in self.wolves)",
            8.75,
        ),
        ('if self.roll() == 6:\n    me.mood = "angry"\nme.score += 6 * (me.mood == "angry")', 1),
        ("deck = deque([1, 2, 3, 4, 5])\nself.shuffle(deck)\ndeck.append(deck.popleft())\nme.score += deck[0]", 3),
        ("cards = [1, 2, 3, 4, 5]\nself.shuffle(cards)\ndel cards[:2]\nme.score += sum(cards)", 9),
        ('effect = getattr(self, self.pick(["lose", "blank"]), None)\nif effect:\n    me.score += 2', 1),
    ],
    ids=["class", "dataclass", "record", "constants", "deck", "wolves", "word", "deque", "del", "getattr"],
)
def test_small_games_have_their_exact_means(turn, exact, write):
    assert_near(row(sim.run(game(write, turn), games=20_000, threads=1), "score_mean", 1), exact)


def test_a_record_that_is_made_in_play_keeps_its_range(write):
    with pytest.raises(sim.FairdiceError, match=r"line \d+: 'health' would be -1, below its lowest value 0"):
        sim.run(game(write, "Wolf().health -= 4"), games=10)


def test_words_are_shown_as_words(write):
    file = game(write, 'if self.roll() > 3:\n    me.mood, me.colour = "angry", Colour.RED')
    games = sim.run(file, games=50).games()
    assert set(zip(games.seat1_mood, games.seat1_colour, strict=True)) == {("calm", "BLUE"), ("angry", "RED")}


def test_the_stated_numbers_of_objects_and_lists_fit_turn_after_turn(write):
    turn = """
        self.trolls = [Troll(self.round) for _ in range(500)]
        for troll in self.trolls[:2]:
            troll.loot += [self.round] * 500
        me.score += sum(troll.health + sum(troll.loot) for troll in self.trolls)
    """
    file = game(write, turn, ends="if self.round == 6:\n    self.end()")
    assert set(sim.run(file, games=5).games().seat1_score) == {1500 * 21}


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("while True:\n    Troll(1)", "too many objects of the class Troll: the state can keep 500"),
        ("self.trolls += [Troll(1) for _ in range(300)]", "too many objects of the class Troll"),
        ("troll = Troll(1)\nwhile True:\n    troll.loot = [1]", "too many lists in objects"),
        ("troll = Troll(1)\nwhile True:\n    troll.loot.append(1)", "holds up to 500 items. Keep more in a Pile"),
        ("troll = Troll(1)\nwhile True:\n    troll.name = (troll.name, 1)", "'name' holds nests ever deeper"),
        ('self.roll("2000d6")', "1,000"),
    ],
    ids=["made", "kept", "lists", "items", "nesting", "dice"],
)
def test_past_a_limit_comes_a_refusal_with_the_line(turn, told, write):
    with pytest.raises(sim.FairdiceError, match=rf"game.py, line \d+: .*{told}"):
        sim.run(game(write, turn, ends=""), games=10**9)


MEMORY = """
class Counting(Strategy):
    asked = Count()
    seen = Pile(9)
    last = OneOf(Troll)

    def take(self, view, options):
        self.asked += 1
        self.seen.append(view.round)
        self.last = self.last or Troll(0)
        self.last.health += 100
        return self.asked + 10 * sum(self.seen) + self.last.health
"""


def test_a_strategy_remembers_for_each_seat_and_starts_each_game_afresh(write):
    turn = "for _ in range(me.index + 1):\n    me.score = self.take(range(1000))"
    file = game(write, turn, MEMORY, ends="if self.round == 2 and me.index == 1:\n    self.end()")
    rows, _ = rows_on_each_path(Plan.of(file, players=2).design(), games=70, interpreted=3, optimises=False)
    assert set(map(tuple, rows[:, -2:].tolist())) == {(2 + 30 + 200, 4 + 60 + 400)}


@pytest.mark.parametrize("change", ["view.trolls[0].health = 0", "view.trolls[0].loot.append(1)"])
def test_a_strategy_cannot_change_the_games_objects(change, write):
    cheat = f"class Cheat(Strategy):\n    def take(self, view, options):\n        {change}\n        return True"
    with pytest.raises(sim.FairdiceError, match="may look at the game but not change it"):
        sim.run(game(write, "self.trolls.append(Troll(3))\nself.take()", cheat), games=10)


def test_choices_counts_objects_by_their_names(write):
    turn = """
        self.trolls = [Troll(1, "runt"), Troll(5, "chief"), Troll(3, "cook")]
        self.shuffle(self.trolls)
        me.score += self.take(self.trolls).health
    """
    strategy = "class Bold(Strategy):\n    def take(self, view, options): return max(options, key=lambda t: t.health)"
    table = sim.choices(game(write, turn, strategy), games=400, effort=0).table
    picks = table[table.metric == "pick_rate"].set_index("option").value
    assert picks[["runt", "cook", "chief"]].tolist() == [0, 0, 1]


def test_the_learned_bot_tells_objects_by_their_fields(write):
    """The roll stops its look ahead, so it must see that the weakest troll is the likeliest to fall."""
    turn = """
        self.trolls = [Troll(self.roll()) for _ in range(3)]
        target = self.take(self.trolls)
        me.score += self.roll() >= target.health
    """
    file = game(write, turn, ends="if self.round == 4:\n    self.end()")
    best = 4 * sum(7 - min(dice) for dice in itertools.product(range(1, 7), repeat=3)) / 6**4
    assert_near(row(sim.run(file, strategy="learned:effort=0.003", games=3000), "score_mean", 1), best)


DRAWS = {
    "random.randint(-1, 2)": dict.fromkeys([-1, 0, 1, 2], 1 / 4),
    "random.randrange(2, 9, 3)": dict.fromkeys([2, 5, 8], 1 / 3),
    "random.choice([4, 4, 7])": {4: 2 / 3, 7: 1 / 3},
    "int(random.random() < 0.2)": {0: 0.8, 1: 0.2},
    "int(random.uniform(2, 4.5))": {2: 0.4, 3: 0.4, 4: 0.2},
    "sum(random.choices([0, 9, 1], weights=[3, 0, 1], k=2))": {0: 9 / 16, 1: 6 / 16, 2: 1 / 16},
    "sum(random.sample([1, 2, 4], 2))": dict.fromkeys([3, 5, 6], 1 / 3),
}


def test_random_draws_as_pythons_does(write):
    file = game(write, f"self.drawn = [{', '.join(DRAWS)}]", rest=f"    drawn = List({len(DRAWS)}, Count(min=None))")
    games = sim.run(file, games=20_000, threads=1).games()
    for at, odds in enumerate(DRAWS.values()):
        counts = Counter(games[f"drawn_{at}"])
        assert counts.keys() == odds.keys()
        for value, chance in odds.items():
            assert abs(counts[value] / 20_000 - chance) < SIGMAS * math.sqrt(chance * (1 - chance) / 20_000)


def test_random_has_no_dice_outside_play(write):
    with pytest.raises(sim.FairdiceError, match=r"line \d+: There are dice only in play"):
        sim.run(game(write, "pass", rest="FIRST = random.randint(1, 6)"), games=10)


def test_a_replay_tells_an_object_by_its_name_and_what_else_it_has(write):
    source = """
        from simulator import *
        class Crate:
            def __init__(self, name, value):
                self.name, self.kind, self.value, self.stamps = name, name, value, []
        class Port(Game):
            players = Seats(Player, min=1, max=1)
            load = Choice()
            def turn(self, me):
                self.load([Crate("wool", 2), Crate("wool", 2)])
                self.end()
    """
    assert sim.replay(write("port.py", source), quick=True).table.text[0] == "chooses load: wool (value 2)."
