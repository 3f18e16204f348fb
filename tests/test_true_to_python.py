"""Ordinary Python that a compiler easily gets wrong. The judge, real Python with plain lists, says what is right."""

import re
import textwrap

import pytest
from helpers import assert_near, row, rows_on_each_path
from judge import plain_python

import simulator as sim
from simulator._model.design import Plan

TOP = """
import itertools, math, operator
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cache
from typing import NamedTuple
from simulator import *

class Side(str, Enum):
    HIT = "Hit"
    ONE = "1"
    TWO = "2"

class Size(IntEnum):
    SMALL = 1
    LARGE = 2

    def doubled(self):
        return 2 * self

@dataclass(frozen=True, order=True)
class Card:
    cost: int
    name: str = "card"

    @property
    def worth(self):
        return 10 - self.cost

@dataclass
class Tile:
    pips: int
    marks: list = field(default_factory=list)

class Move(NamedTuple):
    column: int
    steps: int = 1

CARDS = [Card(1, "farm"), Card(3, "mine"), Card(2, "mill")]
TILES = [Tile(1), Tile(2), Tile(2)]
PAIRS = [(1, 2), (3, 4), tuple([1, 2])]
FACES, NAMES, LANDMARKS = ("wood", "ore", "worm"), {0: "wood", 1: "ore"}, ("tower", "gate")
A, B = {1: 10, 2: 20}, {2: 5, 3: 30}

class Pouch(Record):
    coins = Count()
    spent = Event()

    def __bool__(self):
        return self.coins > 2

class P(Player):
    hand = Pile(12)
    goods = {"wood": 0, "ore": 2}
    buy_wood = Count()
    buy_ore = Count(start=[1, 5])
    tower = Flag()
    gate = Flag()
    seen = Event()
    boxes = List(3, Event())

class G(Game):
    players = Seats(P, min=2, max=2)
    hands = List(2, Pile(6))
    grid = List(3, List(2))
    row = List(3, Count(start=[3, 1, 2]))
    deck = Pile(12)
    coins = Count(start=1)
    prices = {"wood": 1, "ore": 3}
    take = Choice()

    def see(self, *values):
        for value in values:
            self.me.seen = (self.me.seen * 7 + int(value)) % 997

    def find(self, dice, face):
        for index, die in enumerate(dice):
            if die == face:
                return index
        return False

    def end_round(self):
        if self.round == 3:
            self.end()

    def turn(self, me):
        dice = [self.roll(), self.roll(), self.roll()]
"""


def game(turn):
    return TOP + textwrap.indent(textwrap.dedent(turn).strip("\n"), " " * 8) + "\n"


AS_IN_PYTHON = {
    "nested lists change places": """
        self.hands[0], self.hands[1] = dice[:1], dice[1:]
        self.hands = [self.hands[1], self.hands[0]]
        self.see(sum(self.hands[0]), len(self.hands[1]))
        for index, die in enumerate(dice):
            self.grid[index] = [die, index]
        self.grid.sort()
        self.grid.reverse()
        self.shuffle(self.grid)
        self.grid = self.grid[1:] + self.grid[:1]
        self.see(*[cell for cells in self.grid for cell in cells])
    """,
    "players swap hands": """
        me.hand = dice[: dice[0] % 3 + 1]
        other = self.opponents[0]
        me.hand, other.hand = other.hand, me.hand
        self.see(sum(me.hand), sum(other.hand))
        hands = [player.hand for player in self.players]
        for index, player in enumerate(self.players):
            player.hand = hands[index - 1]
        self.see(len(me.hand), sum(other.hand))
    """,
    "an old name keeps the old list": """
        old = self.players[dice[0] % 2].hand
        me.hand = list(dice)
        self.see(sum(old), len(old))
        for card in me.hand:
            me.hand = [other for other in me.hand if other != card]
            self.see(card, len(me.hand))
        me.hand = dice[:2]
        rows, first = self.grid, self.grid[0]
        self.grid = [[die, self.round] for die in dice]
        first[0] += 1
        self.see(rows[0][0], rows[2][1], self.grid[0][0])
    """,
    "a list is assigned from its own iterator": """
        self.row[dice[0] % 3] = dice[1]
        self.row = reversed(self.row)
        self.row = map(lambda index: self.row[index - 1], range(3))
        self.see(*self.row)
    """,
    "iterators are lazy": """
        self.coins = 1
        for die in (die for die in dice if self.coins > 0 and die > 3):
            self.see(die)
            self.coins = 0
        least = 0
        rising = filter(lambda die: die > least, dice)
        for index, die in enumerate(rising):
            least = die
            self.see(index, self.roll())
        for a, b in zip((self.roll() for _ in range(3)), dice[: dice[0] % 3]):
            self.see(a, b, self.roll())
        for a, b in zip(dice, (self.roll() for _ in dice), strict=True):
            self.see(a, b, self.roll())
        self.see(sum(a * b for a, b in zip(dice[:2], (die for die in dice * 2 if self.roll() > 2))))
        self.see(6 in (self.roll() for _ in range(4)), self.roll())
    """,
    "an iterator is used up": """
        ones = filter(lambda die: die < 4, dice)
        if dice[0] > 2:
            self.see(len(list(ones)))
        self.see(sum(ones), sum(ones))
        pairs = zip(dice, dice[1:])
        for _ in range(dice[1]):
            self.see(sum(a * b for a, b in pairs))
    """,
    "a helper returns a generator or a list": """
        def above(dice):
            if dice[0] == 1:
                return []
            least = min(dice)
            return (die for die in dice if die > least)

        self.see(sum(above(dice)))
    """,
    "the walrus in a comprehension": """
        one = 0
        self.see(any((one := die) < 3 for die in dice), one)
        total = 0
        self.see(*[total := total + die for die in dice], total)
    """,
    "is": """
        self.see(self.find(dice, 6) is not False, self.find(dice, 1) is False, (dice[0] > 3) is True, dice[0] is True)
        same, other = dice, list(dice)
        self.see((same if dice[0] > 3 else other) is dice, me.hand is self.players[0].hand)
        self.see(self.pick(PAIRS) is PAIRS[1], self.pick(TILES) is TILES[1], self.pick([1, Size.SMALL]) is Size.SMALL)
    """,
    "is, between words": """
        self.see(self.roll([1, "worm", "ore"]) is FACES[2], self.roll(FACES) is NAMES[1])
    """,
    "a small set keeps its order as it shrinks": """
        left = set(dice)
        left.discard(dice[0])
        self.see(*[next(iter(own), 0) for own in (left, set(dice) - {2}, {9, *dice} & {1, 2, 3})])
    """,
    "values keep their types": """
        face = self.roll([1, 2, 0.5, True, Size.LARGE, (1,), [1], None])
        self.see(*[isinstance(face, kind) for kind in (int, float, bool, Size, tuple, list)], type(face) is int)
        if isinstance(face, int):
            self.coins += face
        self.see(self.coins, sorted(dice[:2]) == (1, 2), tuple(sorted(dice[:2])) == (1, 2), dice[:2] == [1, 2])
        size = Size(self.roll(2))
        self.see(size.name == "SMALL", size.doubled(), isinstance(size + 0, Size))
        self.see(isinstance(max(1, 0.5 * dice[0]), int))
    """,
    "changes in place reach every name": """
        twin, seen = dice, {1}
        also = seen
        twin *= 2
        twin += [1]
        seen |= set(dice)
        seen -= {6}
        self.see(len(dice), len(also))
        evens, odds = [], []
        for die in dice:
            (odds if die % 2 else evens).append(die)
        pile = self.deck if dice[0] > 3 else me.hand
        pile += odds[:1]
        self.see(sum(evens), len(self.deck), len(me.hand))
    """,
    "an event is multiplied, or changed while it is added to": """
        def both():
            self.opponents[0].seen += 1
            return dice[0]

        me.seen += both()
        me.seen *= 2
    """,
    "floats": """
        self.see(8 ** (dice[0] / 3), 1000 * 2.0 ** (dice[1] / 7), 1e15 * (dice[2] / 7) ** 0.5)
        self.see(sum(0.1 * die for die in dice * 3) * 2**49, sum([0.1] * 9, start=0.1 * dice[0]) == 1)
    """,
    "match": """
        match [die for die in dice if die > 3]:
            case []:
                self.see(1)
            case [6] | [_, 6]:
                self.see(2)
            case [first, *rest] if rest:
                self.see(first, len(rest))
        match self.pick([0, False, None, "ab", (1, 2), Move(3), CARDS[0]]):
            case False:
                self.see(3)
            case Card(cost=cost) | Move(cost, 1):
                self.see(cost)
            case (_, b):
                self.see(b)
    """,
    "Counter": """
        counts = Counter(dice)
        for face, times in counts.items():
            self.see(face, times)
        (face, times), *_ = counts.most_common(1)
        self.see(face, times, counts[6], len(counts), sorted(counts.values()) == [1, 2], counts.total())
        counts[1] += 2
        self.see(*[(counts - Counter([1, 2]))[face] for face in (1, 2)], Counter(dice) == Counter(reversed(dice)))
        self.see(max(set(dice), key=dice.count), Counter(self.roll(FACES) for _ in range(4))["ore"])
    """,
    "local dicts": """
        faces = [self.roll(FACES) for _ in range(4)]
        counts = {face: faces.count(face) for face in FACES}
        counts[faces[0]] += 1
        self.see(max(counts, key=counts.get) == "ore", *counts.values(), (A | B).get(dice[0], 0))
        groups, tally = {"low": [], "high": []}, defaultdict(int)
        for die in dice:
            groups["low" if die < 4 else "high"].append(die)
            tally[die % 3] += die
        self.see(sum(groups["low"]), sum(key * value for key, value in tally.items()), next(iter(tally)))
    """,
    "a player's goods": """
        good = self.roll(["wood", "ore"])
        me.goods[good] += self.prices[good]
        before = me.goods
        if dice[0] == 1:
            me.goods = {"wood": 0, "ore": before["wood"]}
        self.see(sum(me.goods.values()), before["ore"], self.opponents[0].goods.get(good), "worm" in me.goods)
    """,
    "dataclasses and named tuples": """
        card = self.take([card for card in CARDS if card.cost <= dice[0]])
        self.see(card.worth, card == Card(2, "mill"), card < CARDS[1], self.take(TILES).pips)
        move = self.take([Move(a + b, steps=a) for a, b in itertools.combinations(dice, 2)])
        self.see(move.column, move[1], max(Card(die) for die in dice).worth, len(Tile(dice[0]).marks))
        self.see(min(CARDS, key=operator.attrgetter("name")).cost)
    """,
    "words": """
        side = self.roll(list(Side))
        self.see(0 if side is Side.HIT else int(side), int(self.roll(["1", "2"])), len(side.value), side < "2")
        pick = self.take(["tower", "gate", "pass"])
        if pick in LANDMARKS:
            me[pick] = True
        me["buy_" + NAMES[dice[0] % 2]] += 1
        me[f"buy_{NAMES[dice[1] % 2]}"] += 2
        self.see(me.tower, me.gate, me.buy_wood, me.buy_ore, self.roll(["ab", "ac"]) in "abc")
    """,
    "a face that is a word or a number": """
        face = self.roll([1, 2, "worm"])
        worth = 5 if face == "worm" else face
        self.coins += dice[0]
        self.see(worth * self.coins, dice[1] * worth, self.coins - worth, worth % 2, -worth, self.coins // worth)
        self.see(worth > dice[0], max(worth, 2), self.row[worth % 3], sum([worth, worth]), len(range(worth)))
    """,
    "keys that are lists, and keyword defaults": """
        def worth(player, *, extra=dice[0]):
            return sorted(player.hand + [extra], reverse=True)

        me.hand.append(dice[1])
        self.see(max(self.players, key=worth).index, sorted(self.players, key=worth)[0].index)
        self.see(sorted(dice, key=lambda die: [die % 2, -die])[0])
    """,
    "the best list so far": """
        best = None
        for count in range(dice[0]):
            kept = sorted(self.roll() for _ in range(count % 3 + 1))
            if best is None or sum(kept) > sum(best):
                best = kept
        leader = None
        for _ in range(dice[1]):
            leader = self.pick(self.players)
        previous, current = [], [1]
        for _ in range(dice[2]):
            previous, current = current, [die for die in current if die > 1] + [self.roll()]
        self.see(sum(best), leader.index, sum(previous), len(current))
    """,
    "a list of events": """
        me.boxes[dice[0] % 3] += 1
        self.see(dice[1])
    """,
}


@pytest.mark.parametrize("name", AS_IN_PYTHON)
def test_as_in_python(name, write):
    source, settings = (
        game(AS_IN_PYTHON[name]),
        {"players": 2, "strategy": ["random"] * 2, "rules": {}, "mistakes": [0, 0]},
    )
    design = Plan.of(write("game.py", source), **settings).design()
    rows, _ = rows_on_each_path(design, games=200, interpreted=20, must_vectorise=name != "floats")
    expected = [plain_python.row(source, **settings, seed=7, number=number) for number in range(200)]
    assert rows.tolist() == expected
    assert len({own[4] for own in expected}) > 5, "the piece must depend on the dice"


def run(write, turn, top="", **settings):
    """The result, or else the message of its error; and how the line marked `# here` is named."""
    source = game(turn).replace("class P(Player):", textwrap.dedent(top) + "\nclass P(Player):").lstrip("\n")
    line = 1 + next((at for at, text in enumerate(source.splitlines()) if "# here" in text), -1)
    try:
        return sim.run(write("game.py", source), **{"games": 2000} | settings), f"game.py, line {line}:"
    except sim.FairdiceError as error:
        return str(error), f"game.py, line {line}:"


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("if self.roll(10**6) == 1:\n    self.say(f'{self.see(1)}')  # here", "on a line before"),
        ("print(dice.pop())  # here", "on a line before"),
        ("self.say(f'{(die := dice[0])}')  # here\nself.see(die)", "on a line before"),
        ("ones = iter(dice)\nself.say(f'{list(ones)}')  # here", "on a line before"),
        ("rest = iter(dice)\nnext(rest)\nself.see(sum(rest))  # here", "Make it a list"),
        ("self.see(len(die for die in dice))  # here", "Make it a list"),
        ("list(zip(filter(None, dice), (self.roll() for d in dice if d > 2)))  # here", "a list first"),
        ("self.see(any(self.roll() == die for die in set(dice)))  # here", "sorted("),
        ("self.see(list({5 * die for die in dice})[0])  # here", "sorted("),
        ("left = {8, *dice}\nleft.remove(8)\nself.see(list(left)[0])  # here", "sorted("),
        ("left = {1, 2, 6}\nleft -= set(dice)\nleft.add(1)\nself.see(list(left)[0])  # here", "sorted("),
        ("chain = [0]\nfor _ in range(dice[0]):  # here\n    chain = [chain]\nself.see(len(chain))", "one flat list"),
        ("self.see(round(dice[0] / 7, 1))  # here", "round(10 * x) / 10"),
        ("self.see(math.comb(self.coins, 2))  # here", "a table"),
        ("self.see(self.coins is Size.SMALL)  # here", "Use =="),
        ("self.see((dice[0], 1) is (dice[1], 1))  # here", "with =="),
        ("self.players.reverse()  # here", "sorted("),
        ("self.take(1, 2, 3)  # here", "self.take(options)"),
        ("self.take(die for die in dice)  # here", "a list, a tuple or a range"),
        ("self.see(me.goods + 1)  # here", "sum(goods.values())"),
        ("me.goods[self.roll(FACES)] = 1  # here", "no key 'worm'"),
        ("CARDS.append(CARDS[0])  # here", "Pile(10)"),
        ("A[1] += 1  # here", "constant"),
        ("TILES[0].pips = 2  # here", "deepcopy"),
        ("for _ in range(7 + dice[0]):\n    dice.append(me.hand)\n    me.hand = []\nlen(dice[3])  # here", "list(...)"),
    ],
)
def test_refused_with_the_line_and_what_to_write(turn, told, write):
    message, here = run(write, turn)
    assert here in message
    assert told in message


@pytest.mark.parametrize("declared", ["{'a': Pile(3)}", "{'a': Count(max=3), 'b': Count()}", "[Count(), Count()]"])
def test_state_that_was_never_declared_cannot_be_used(declared, write):
    source = game("self.see(len(me.rows))").replace("    tower = Flag()", f"    rows = {declared}")
    with pytest.raises(sim.FairdiceError, match=r"line \d+: P.rows has no effect where it stands. Declare several as"):
        sim.run(write("game.py", source), games=10)


def test_a_cached_function_may_not_use_the_dice(write):
    message, here = run(write, "self.see(luck(self))  # here", "@cache\ndef luck(game):\n    return game.roll()")
    assert here in message
    assert "Remove its @cache" in message


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("self.see(self.chance(30))  # here", "write 0.3"),
        ("self.see(self.chance(dice[0] * 10))  # here", "divide it by 100"),
        ("self.see(self.chance(dice[0] * 10.0))  # here", "is always true"),
        ("self.see(self.roll(FACES) == 'wrom')  # here", "Did you mean 'worm'"),
        ("self.see(self.roll(FACES) in ('ore', 'wod'))  # here", "Did you mean 'wood'"),
        ("self.see([self.roll(FACES) for _ in dice].count('oer'))  # here", "Did you mean 'ore'"),
        ("match self.roll(FACES):\n    case 'wrom':  # here\n        pass", "Did you mean 'worm'"),
        ("self.see(sorted(dice) in [(1, 2, 3)])  # here", "never equals a tuple"),
    ],
)
def test_warned_of_with_the_line(turn, told, write):
    result, here = run(write, turn + "\nself.coins += 1")
    assert [warning for warning in result.warnings if here in warning and told in warning], result.warnings
    assert sum(here in warning for warning in result.warnings) == 1


@pytest.mark.parametrize(
    "turn",
    [
        "self.see(self.roll(FACES[:2]) == 'worm', self.chance(dice[0] / 4), self.chance(1))",
        "self.see(self.pick([(1,), [1]]) == [1])",
        "me.hand = dice\nself.see(dice[0])\nself.deck = me.hand\nme.hand = []\nself.deck.pop()",
        "def told():\n    parts = []\n    parts.append(str(me))\n    return parts\nself.say(told())",
    ],
)
def test_sound_code_gets_no_warning(turn, write):
    result, _ = run(write, turn)
    assert not [warning for warning in result.warnings if ", line " in warning]


def test_each_item_of_a_list_of_events_is_a_figure(write):
    turn = "me.boxes[min(dice[0], 3) - 1] += 1\nme.pouch.spent += bool(me.pouch)\nme.pouch.coins += 2"
    result, _ = run(write, turn, "Player = type('Rich', (Player,), {'pouch': Pouch()})", detail=True)
    for box, chance in enumerate([1 / 6, 1 / 6, 4 / 6]):
        assert_near(row(result, f"boxes_{box}"), 6 * chance)
        assert_near(row(result, f"boxes_{box}", seat=2), 3 * chance)
    assert row(result, "pouch_spent")["value"] == 2
    assert result.games().seat1_boxes_2.mean() == pytest.approx(row(result, "boxes_2", seat=1)["value"])


def test_goods_are_each_players_own_and_have_columns(write):
    for interpret in (False, True):
        result, _ = run(write, "me.goods['ore'] += me.index", games=3, interpret=interpret)
        assert result.games()[["seat1_goods_ore", "seat2_goods_ore"]].values.tolist() == [[2, 5]] * 3


DECLARED = """
from simulator import *
class R(Rules):
    goal = Option(1)
class P(Player):
    hits = Event()
class G(Game):
    rules = R()
    players = Seats(P, min=1, max=3, default=1)
    def turn(self, me):
        {turn}
        self.win(me)
{after}
"""


@pytest.mark.parametrize(
    ("turn", "after", "settings", "hits"),
    [
        ("me.hits += self.rules.cost", "setattr(R, 'cost', Option(2))", {"rules": {"cost": 5}}, 5),
        ("me.hits += me.coins", "setattr(P, 'coins', Count(4))", {}, 4),
        ("me.hits += self.pay([3])", "setattr(G, 'pay', Choice())", {}, 3),
        ("me.wood += 2; me.hits += me.wood + me.ore", "P.wood = P.ore = Count(1)", {}, 4),
        ("me.hits += self.rules.goal", "class Longer(R): goal = 7\nG.rules = Longer()", {}, 7),
        ("me.hits += me.ready", "P.ready = Flag('goal')", {"rules": {"goal": 0}}, 0),
    ],
)
@pytest.mark.parametrize("interpret", [False, True])
def test_what_is_declared_counts(turn, after, settings, hits, interpret, write):
    file = write("game.py", DECLARED.format(turn=turn, after=after))
    assert row(sim.run(file, games=5, interpret=interpret, **settings), "hits")["value"] == hits


@pytest.mark.parametrize(
    ("after", "told"),
    [
        ("G.pot = Count(start=[1, 2])", r"line 12: .*List\(2, Count\(start=\[1, 2\]\)\)"),
        ("G.pots = List(3, Count(start=[1, 2]))", "line 12: .*2 start values for 3 items"),
        ("G.pots = List('size')", "line 12: .*'size', which the rules lack"),
        ("class S(Rules):\n    costs = Option([1, 2])", "line 12: The option costs holds one number.*@property"),
        ("P.hits_0 = Event(); P.hits = List(1, Event())", "Two figures would be called 'hits_0'"),
    ],
)
def test_a_wrong_declaration_is_placed(after, told, write):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.run(write("game.py", DECLARED.format(turn="pass", after=after)), games=5)


@pytest.mark.parametrize(
    ("after", "told"),
    [
        ("R.coins = Count()", "R.coins.* in the Game, a Player, a Record or a Strategy"),
        ("P.cost = Option(1)", "P.cost.* in the Rules"),
        ("P.pay = Choice()", "P.pay.* in the Game"),
        ("G.pots = [Count(), Count()]", r"G.pots.*List\("),
        ("G.fox = Mechanic('the fox', {})", "G.fox.*mechanics = "),
        ("class S(Strategy):\n    limit = Option(3)", "S.limit.*plain number"),
    ],
)
def test_a_declaration_in_the_wrong_place_is_not_passed_over(after, told, write):
    warnings = sim.run(write("game.py", DECLARED.format(turn="pass", after=after)), games=5).warnings
    assert any(re.search(told, warning) for warning in warnings), warnings
