"""Objects, and state that holds them, in cases that once differed from Python or were refused. The judge decides."""

import textwrap

import pytest
from judge import trial
from judge.programs import Program

from simulator import FairdiceError

GAME = """
import copy
from collections import deque
from dataclasses import dataclass
from functools import total_ordering
from simulator import *

class Unit:
    def __init__(self, hp):
        self.hp = hp
    @classmethod
    def make(cls, hp):
        return cls(hp)
    def power(self):
        return self.hp

class Troll(Unit):
    keeper = None
    def power(self):
        return self.hp + 10
{top}
class Seat(Player):
    out = Event()

class Trial(Game):
    players = Seats(Seat)
    trace = Count()
    kept = OneOf(object)
    army = Pile(30)
    def see(self, value):
        self.trace = (self.trace * 7 + value) % 4093
        self.me.out += self.trace
    def end_round(self):
        if self.round == 4:
            self.end()
    def turn(self, me):
{turn}
"""


@pytest.fixture
def judge(write):
    def compare(turn, top="", in_lanes=True):
        source = GAME.format(top=textwrap.dedent(top), turn=textwrap.indent(textwrap.dedent(turn), " " * 8))
        program = Program(source, [], 2, ["random"] * 2, {}, [0, 0])
        assert trial.compare(program, write("game.py", source), 16, trial.QUICK) == in_lanes

    return compare


TURNS = {
    "a pile is read above the line that fills it": """
        for unit in self.army[:]:
            self.see(unit.hp)
        self.army.append(Unit(self.roll()))
    """,
    "a list is read above the line that fills it": """
        units = []
        while len(units) < self.roll():
            self.see(sum(unit.hp for unit in units))
            units.append(Unit(self.roll()))
    """,
    "a pile is never filled": """
        self.see(self.roll() + sum(unit.hp for unit in self.army))
    """,
    "a dict that starts as None": """
        self.kept = self.kept or {"ore": 1}
        self.kept[self.pick(["ore", "wool"])] = self.roll()
        self.see(len(dict(self.kept)) + sum({**self.kept, "ore": 2}.values()))
    """,
    "a list that starts as None": """
        if self.round == 1:
            self.kept = [1, 2]
        self.kept[1:] = [self.roll()]
        del self.kept[3:]
        self.see(sum(self.kept))
    """,
    "members that depend on the class": """
        for first, second in ((Unit, Troll), (Troll, Unit)):
            unit = first(1) if self.roll() > 3 else second(2)
            self.see(unit.make(3).power() + (unit.__class__ is Troll))
            if isinstance(unit, Troll):
                self.see(unit.keeper is None)
    """,
    "a tuple that grows from turn to turn": """
        self.kept = (self.kept or ()) + (self.roll(),)
        self.see(sum(self.kept))
    """,
    "lists that grow inside a list": """
        paths = [[0]]
        while len(paths) < 5:
            paths.append([*self.pick(paths), self.roll()])
        self.see(sum(paths[-1]))
    """,
    "the class of state that starts as None": """
        self.kept = type(self.kept)(self.roll()) if self.kept else Troll(1)
        self.see(self.kept.power())
    """,
    "a die that starts as None": """
        if self.round == 1:
            self.kept = [1, 5]
        self.see(self.roll(self.kept))
    """,
    "methods are equal if their objects are one": """
        units = [Unit(1), Unit(1)]
        self.kept = self.pick(units).power
        self.see((self.kept == units[0].power) + 2 * (self.kept == self.see))
    """,
    "a kept function binds the variable of a loop": """
        for step in range(2):
            self.army.append(lambda by=step: sum(step * by for step in range(3)))
        self.see(self.pick(self.army)())
    """,
    "deepcopy copies keys and a method's object, and equal lists apart": """
        unit = Unit(1)
        keyed, method, rows = copy.deepcopy({unit: 1}), copy.deepcopy(unit.power), copy.deepcopy([[0], [0]])
        unit.hp = self.roll()
        rows[0].append(1)
        self.see((unit in keyed) + 2 * method() + 20 * len(rows[1]))
    """,
}


@pytest.mark.parametrize("name", TURNS)
def test_a_turn_plays_as_in_python(judge, name):
    judge(TURNS[name])


def test_a_special_method_is_given_state_that_starts_as_none(judge):
    top = """
        class Hoard(Unit):
            def __len__(self):
                return self.hp
            def __lt__(self, other):
                return len(self) < len(other)
    """
    turn = """
        if self.round == 1:
            self.kept = Hoard(3)
        self.see(Hoard(self.roll()) < self.kept)
    """
    judge(turn, top)


def test_calls_and_operators_of_an_object(judge):
    top = """
        @total_ordering
        class Purse(Unit):
            def __call__(self, times):
                return self.hp * times
            def __neg__(self):
                return Purse(-self.hp)
            def __abs__(self):
                return abs(self.hp)
            def __iadd__(self, coins):
                self.hp += coins
                return self
            def __lt__(self, other):
                return self.hp < other.hp
    """
    turn = """
        purse = same = Purse(self.roll())
        purse += 2
        self.see(same(2) + callable(purse) + abs(-purse) + 50 * (purse >= Purse(5)))
    """
    judge(turn, top)


def test_operands_are_asked_in_pythons_order(judge):
    top = """
        class Shy(Unit):
            def __eq__(self, other):
                return NotImplemented if self.hp > 3 else self.hp == 1
            def __lt__(self, other):
                return NotImplemented
            def __gt__(self, other):
                return self.hp > other.hp
        class Eager(Shy):
            def __eq__(self, other):
                return True
    """
    judge("self.see((Shy(self.roll()) == Shy(2)) + 2 * (Shy(2) == Eager(1)) + 4 * (Shy(self.roll()) < Shy(3)))", top)


def test_adding_to_a_list_calls_the_setter(judge):
    top = """
        class Bag(Unit):
            @property
            def coins(self):
                return [self.hp]
            @coins.setter
            def coins(self, coins):
                self.hp = sum(coins)
    """
    judge("bag = Bag(1)\nbag.coins += [self.roll()]\nself.see(bag.hp)", top)


def test_an_object_lacks_a_field_until_its_init_sets_it(judge):
    top = """
        class Recruit:
            def __init__(self, game):
                game.army.append(self)
                game.see(hasattr(game.army[-1], "hp"))
                self.hp = 3
    """
    judge("self.see(Recruit(self).hp)", top)


def test_private_names_belong_to_their_class(judge):
    top = """
        class Outer:
            def __init__(self, hp):
                self.__hp = hp
            def __doubled(self):
                return 2 * self.__hp
            def __reversed__(self):
                return iter([self.__doubled()])
        class Inner(Outer):
            def __init__(self, hp):
                super().__init__(hp)
                self.__hp = 0
    """
    judge("self.see(sum(reversed(Inner(self.roll()))))", top)


def test_frozen_objects_without_eq_are_told_apart(judge):
    top = "@dataclass(frozen=True, eq=False)\nclass Seal:\n    number: int\n"
    judge("self.army += [Seal(1), Seal(self.roll(2))]\nself.see(self.army.index(self.pick(self.army)))", top)


def test_too_many_objects_for_lanes_are_played_without(judge):
    judge("self.kept = [Unit(self.roll()) for _ in range(400)]\nself.see(self.pick(self.kept).hp)", in_lanes=False)


OWN_COPY = "class Odd(Unit):\n    def __deepcopy__(self, memo):\n        return self\n"


@pytest.mark.parametrize(
    ("turn", "reason"),
    [
        ("copy.deepcopy([[self.roll()]] * 2)", "meets one object or list twice"),
        ("unit = Unit([self.roll()])\nunit.other = unit.hp\ncopy.deepcopy(unit)", "meets one object or list twice"),
        ("copy.deepcopy(Odd(self.roll()))", "__deepcopy__ cannot be compiled"),
        ("line = deque([1, 2])\nself.say(f'{line.popleft()}')", "changes something inside say"),
        ("x = 1\nself.kept = lambda: x\nmatch self.roll():\n    case x:\n        pass", "which may change later"),
    ],
)
def test_what_would_differ_is_stopped(judge, turn, reason):
    with pytest.raises(FairdiceError, match=reason):
        judge(turn, OWN_COPY)
