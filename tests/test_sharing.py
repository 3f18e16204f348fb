"""A list that is assigned to the state is still the list that it was. Real Python says what is right."""

import textwrap

import pytest
from helpers import assert_near, row, rows_on_each_path
from judge import plain_python

import simulator as sim
from simulator._compiler.program import GameFacts, Recipe
from simulator._compiler.tracing import trace
from simulator._engine.match import Match
from simulator._metrics.selection import Selection
from simulator._model.design import Plan

GAME = """\
from simulator import *
START, SUPPLY = [1, 2, 3], {{"wood": 4, "ore": 2}}
class Table(Rules):
    size = Option(3)
    @property
    def cards(self):
        return list(range(self.size))
class P(Player):
    hand = Pile(9)
    goods = {{"wood": 0, "ore": 2}}
    seen = Event()
class G(Game):
    rules = Table()
    players = Seats(P, min=2, max=2)
    deck = Pile(9)
    discard = Pile(9)
    row = List(3)
    grid = List(2, List(2))
    def see(self, *lists):
        for values in lists:
            for value in values:
                self.me.seen = (self.me.seen * 7 + value) % 997
    def end_round(self):
        if self.round == 3:
            self.end()
    def setup(self):
{setup}
    def turn(self, me):
        other = self.players[1 - me.index]
        dice = [self.roll(), self.roll(), self.roll()]
{turn}
        self.see(me.hand, other.hand, self.deck, self.discard, self.row, me.goods.values())
"""
SETTINGS = {"players": 2, "strategy": ["random"] * 2, "rules": {}, "mistakes": [0, 0]}


def game(turn, setup="pass"):
    parts = {"turn": turn, "setup": setup}
    return GAME.format(**{name: textwrap.indent(textwrap.dedent(text), " " * 8) for name, text in parts.items()})


def pythons_rows(source, games):
    return [plain_python.row(source, **SETTINGS, seed=7, number=number) for number in range(games)]


AS_IN_PYTHON = {
    "a local name": """
        me.hand = dice
        dice.sort()
        me.hand.append(9)
        self.see(dice, [dice is me.hand, dice is other.hand])
        me.hand = [1]
        dice.pop(0)
        self.see(dice)
    """,
    "an old name of the state": """
        self.discard = dice
        cards = self.discard
        self.discard = []
        self.deck = cards
        self.shuffle(cards)
        self.deck.pop()
        self.see(cards)
    """,
    "a name that is taken while two places hold the list": """
        self.deck = dice
        self.discard = self.deck
        old = self.deck
        self.deck = []
        self.discard.append(1)
        self.see(old)
    """,
    "in a loop, and only in some games": """
        while sum(dice) < 12:
            if dice[0] > 2:
                self.row = dice
            dice[1] += 1
            if self.chance(0.3):
                dice = [die + 1 for die in dice]
    """,
    "dicts, and lists in lists": """
        goods = {"wood": dice[0], "ore": 1}
        me.goods = goods
        goods["ore"] += dice[1]
        line = dice[1:]
        self.grid = [line, [0, 1]]
        self.grid.reverse()
        line[0] += 1
        self.see(*self.grid)
    """,
    "the discards become the deck": """
        self.discard.extend(dice)
        self.deck = self.discard
        self.shuffle(self.deck)
        self.discard = []
        me.hand.append(self.deck.pop())
        me.hand, other.hand = other.hand, me.hand
    """,
    "one list in two places, unchanged": """
        me.hand = self.deck = dice
        if dice[0] > 3:
            self.deck = []
            me.hand.sort()
    """,
}


@pytest.mark.parametrize("name", AS_IN_PYTHON)
def test_as_in_python(name, write):
    source = game(AS_IN_PYTHON[name])
    design = Plan.of(write("game.py", source), **SETTINGS).design()
    rows, _ = rows_on_each_path(design, games=100, interpreted=30, lanes=16)
    assert rows.tolist() == pythons_rows(source, 100)
    assert len(set(rows[:, 4])) > 5, "the piece must depend on the dice"


def test_a_rare_change_by_the_old_name_counts(write):
    turn = "self.row = dice\ndice[0] += sum(dice) // 18\nme.seen = 1000 * (sum(self.row) // 19)\nself.end()\nreturn"
    result = sim.run(write("game.py", game(turn)), games=100_000)
    assert_near(row(result, metric="seen"), 1000 / 216)


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    ("turn", "setup", "told"),
    [
        ("self.deck = me.hand  # here\nme.hand.append(1)", "pass", "'deck' and 'hand'"),
        (
            "me.hand.append(1)",
            "cards = []\nfor player in self.players:\n    player.hand = cards  # here",
            "'hand' more",
        ),
        (
            "if self.round > 2:\n    self.deck.pop()\nelse:\n    self.deck = self.discard = dice  # here",
            "pass",
            "'deck'",
        ),
        ("self.grid[0][0] = 5", "self.grid = [[0] * 2] * 2  # here", "'grid' more than once"),
        ("other.goods = me.goods  # here\nme.goods['ore'] += 1", "pass", "dict(...)"),
        ("me.hand.pop()\nme.hand.append(7)", "for player in self.players:\n    player.hand = START  # here", "list("),
        ("goods = {'ore': 1, 'wood': 2}\nme.goods = goods\ngoods['ore'] = 5  # here", "pass", "another order"),
        ("self.row = dice\ndice.append(1)  # here", "pass", "'row' has 3 items"),
        ("me.hand = dice\ndice.extend(dice * 3)  # here", "pass", "'hand' overflows"),
    ],
)
def test_refused_with_the_line(turn, setup, told, interpret, write):
    source = game(turn, setup)
    line = 1 + next(at for at, text in enumerate(source.splitlines()) if "# here" in text)
    with pytest.raises(sim.FairdiceError) as refusal:
        sim.run(write("game.py", source), games=20, interpret=interpret)
    assert f"game.py, line {line}:" in str(refusal.value)
    assert told in str(refusal.value)


def test_a_game_in_a_thousand_that_changes_one_list_in_two_places_is_refused(write):
    turn = "self.deck = self.discard = dice\nif self.roll(5000) == 1:\n    self.deck.pop()"
    with pytest.raises(sim.FairdiceError, match="one list is in 'deck' and 'discard'"):
        sim.run(write("game.py", game(turn)), games=100_000)


def test_a_constant_that_would_be_seen_to_change_is_refused(write):
    with pytest.raises(sim.FairdiceError, match=r"puts a constant into 'deck'.*list\(\.\.\.\)"):
        sim.run(write("game.py", game("self.deck.pop()\nif not self.deck:\n    self.deck = START", "self.deck = [1]")))


def test_no_game_changes_a_constant_for_the_next(write):
    setup = "self.deck = START\nself.players[0].goods = SUPPLY\nfor p in self.players:\n    p.hand = self.rules.cards"
    source = game("self.deck.reverse()\nself.deck[0] += dice[0]\nme.goods['ore'] += 1\nme.hand.pop()", setup)
    design = Plan.of(write("game.py", source), **SETTINGS).design()
    fresh = source.replace("= START", "= list(START)").replace("= SUPPLY", "= dict(SUPPLY)")
    assert rows_on_each_path(design, games=20, interpreted=20, lanes=16)[0].tolist() == pythons_rows(fresh, 20)
    assert design.rules.cards == [0, 1, 2]


def test_a_strategy_cannot_change_a_list_that_was_just_assigned(write):
    source = game("self.row = dice\nself.take()").replace("    def see(", "    take = Choice()\n    def see(")
    source += "class Cheat(Strategy):\n    def take(self, view):\n        view.row[0] = 9\n        return True\n"
    with pytest.raises(sim.FairdiceError, match=f"line {len(source.splitlines()) - 1}: A strategy"):
        Match(Plan.of(write("game.py", source)).design()).play()


@pytest.mark.parametrize(
    "turn",
    [
        "me.hand = dice\nself.see(dice)\nme.hand.sort()",
        "for p in self.players:\n    cards = [self.roll(), 1]\n    p.hand = cards\n    self.shuffle(p.hand)",
        "dice.sort()\nme.hand = dice\nme.hand.pop()",
        "old = me.hand\nme.hand = list(dice)\nme.hand.extend(old[:2])",
        "me.hand, other.hand = other.hand, me.hand",
    ],
)
def test_a_game_that_cannot_tell_a_copy_pays_nothing(turn, write):
    design, facts = Plan.of(write("game.py", game(turn))).design(), GameFacts()
    trace(Recipe([design], Selection(design, detail=False)), 1, {}, facts)
    assert not facts.sharing


@pytest.mark.parametrize("size", ["2", "'size'"])
def test_plain_python_keeps_a_change_however_many_lists_a_turn_has_assigned(size, write):
    source = f"""
        from simulator import *
        class R(Rules):
            size = property(lambda self: 2)
        class P(Player):
            score = Count()
        class G(Game):
            rules = R()
            players = Seats(P, min=1, max=1)
            stacks = List(3, Pile({size}))
            def turn(self, me):
                me.score += self.round > 1 and self.stacks[0][0] == 3
                for _ in range(self.round):
                    self.stacks = [[self.roll(2)], [2], [0]]
                    self.stacks[0][0] = 3
                if self.round == 21:
                    self.end()
    """
    assert sim.run(write("game.py", source), games=1, interpret=True).games().seat1_score[0] == 20
