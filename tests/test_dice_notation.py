"""Dice such as 2d6+3, and words such as X among numbers: as text, in play, in cells and options, and in commands."""

import itertools
import re
import tomllib
from collections import Counter
from dataclasses import astuple, dataclass
from enum import Enum
from typing import Literal

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from helpers import SIGMAS, Scripted, assert_near, row, rows_on_each_path, small_game
from office import values_in

import simulator as sim
from simulator import Dice, FairdiceError, Table
from simulator._commands.sheet_copy.copy import SheetCopy
from simulator._engine.session import Session
from simulator._model.design import Plan
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame
from simulator._present.controls import form_of, values_to_sweep

pytestmark = pytest.mark.xdist_group("dice notation")


@pytest.mark.parametrize(
    ("texts", "fields"),
    [
        (["2d6+3", "2D6 + 3", "2W6+3", "2k6+3", "3+2d6", "2d6+4-1", " 2 d 6 +3", "２ｄ６＋３"], (2, 6, 3, 0, 0, ())),
        (["2d6-1", "2d6 − 1", "2d6–1", "-1+2d6"], (2, 6, -1, 0, 0, ())),
        (["d20", "1d20", "W20", "k20"], (1, 20, 0, 0, 0, ())),
        (["d%", "1d100"], (1, 100, 0, 0, 0, ())),
        (["4", "+4", 4, np.int64(4)], (0, 0, 4, 0, 0, ())),
        (["13 (2d8+4)", "13(2W8 + 4)", "2d8+4 (13)"], (2, 8, 4, 0, 0, ())),
        (["4d6kh3", "4k6kh3", "4k6k3", "4W6KH3", "4d6dl1"], (4, 6, 0, 3, 0, ())),
        (["2d20kl1+5", "2d20kl + 5", "2d20dh1+5"], (2, 20, 5, 0, 1, ())),
        (["1d8+2d6-d4+3", "d8 + 3 + 2d6 − 1d4"], (1, 8, 3, 0, 0, ((2, 6), (-1, 4)))),
    ],
)
def test_the_ways_to_write_dice(texts, fields):
    assert {astuple(Dice(text)) for text in texts} == {fields}
    assert str(Dice(texts[-1])) in (texts[0], f"1{texts[0]}", "1d100", "2d8+4", "1d8+2d6-1d4+3")
    assert Dice(str(Dice(texts[0]))) == Dice(texts[0])


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "Expected dice such as"),
        ("2x6", "Expected dice such as"),
        ("2d6 3", "Expected dice such as"),
        ("2d6+", "Expected dice such as"),
        ("3W+1", "how many sides"),
        ("3d6!", "explode"),
        ("1d6×10", "Multiply or divide after the roll"),
        ("2d6 fire", "column of their own"),
        ("2-7", "1d6\\+1"),
        ("10-1d4", "first dice must be added"),
        ("1d4+2d20kh1", "Write those first"),
        ("4d6kh0", "at least one"),
        ("4d6kh5", "Of 4 dice, 5 cannot be kept"),
        ("1001d6", "0 to 1,000 dice"),
        ("9" * 40 + "d6", "0 to 1,000 dice"),
        ("1d6+1001d4", "up to 1,000 dice"),
        ("1d0", "1 to 10,000 sides"),
        ("1d10001", "1 to 10,000 sides"),
        ("1d6-10001", "±10,000"),
        ("101d6kh1", "up to 100 dice"),
        ("d4+d6+d8+d10+d12", "up to 4 kinds"),
        ("d6+" * 100_000, "up to 100 characters"),
        (2.5, "whole numbers"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_dice_is_refused_with_advice(text, told):
    with pytest.raises(FairdiceError, match=told):
        Dice(text)


def totals(sides, total):
    """The exact distribution, from all throws."""
    return Counter(total(*faces) for faces in itertools.product(*(range(1, size + 1) for size in sides)))


EXACT = {
    "2d6+3": totals([6, 6], lambda a, b: a + b + 3),
    "4": totals([], lambda: 4),
    "4d6kh3": totals([6] * 4, lambda *faces: sum(faces) - min(faces)),
    "2d20kl1-1d4": totals([20, 20, 4], lambda a, b, c: min(a, b) - c),
    "5d4kl2+1": totals([4] * 5, lambda *faces: sum(sorted(faces)[:2]) + 1),
    "1d8+2d6+1d4-2": totals([8, 6, 6, 4], lambda *faces: sum(faces) - 2),
}


def mean_of(counts):
    return sum(total * ways for total, ways in counts.items()) / counts.total()


def test_the_mean_is_exact():
    for text, counts in EXACT.items():
        assert Dice(text).mean == pytest.approx(mean_of(counts), rel=1e-12)
    highest_of_100 = sum(1 - (face / 1000) ** 100 for face in range(1000))
    assert Dice("100d1000kh1").mean == pytest.approx(highest_of_100, rel=1e-9)


ONE_ROLL = """
from simulator import *
class R(Rules):
    attack = Option(Dice("2d6"), "the attack")
class Solo(Player):
    score = Count(min=None)
class OneRoll(Game):
    rules = R()
    players = Seats(Solo, min=1, max=1)
    def turn(self, me):
        me.score = self.roll(self.rules.attack)
        self.end()
"""


def test_each_die_is_one_roll_from_left_to_right(write):
    game = write("one.py", ONE_ROLL)
    for text, faces, total in [("4d6kh3+1", [2, 6, 1, 5], 14), ("4", [], 4), ("2d20kl1+1d6-1d4", [17, 9, 6, 2], 13)]:
        match = Scripted(game, attack=text)
        match.turn(*faces)
        assert match.game.players[0].score == total


def test_rolls_have_their_exact_odds(write):
    plan, games = Plan.of(write("one.py", ONE_ROLL)), 20_000
    sim.sweep(plan.catalogue, {"attack": list(EXACT)}, games=10, threads=1)  # Its kernel serves all of these.
    for text, counts in EXACT.items():
        scores = sim.run(plan.catalogue, rules={"attack": text}, games=games, threads=1).games().filter(like="score")
        seen = Counter(scores.iloc[:, 0])
        assert seen.keys() <= counts.keys()
        for total, ways in counts.items():
            chance = ways / counts.total()
            assert abs(seen[total] - games * chance) <= SIGMAS * (games * chance * (1 - chance)) ** 0.5, (text, total)


FIGHT = """
from dataclasses import dataclass
from typing import Literal
from simulator import *
@dataclass(frozen=True)
class Monster:
    name: str
    damage: Dice
    cost: int | Literal["X"]
    breath: Dice | None = None
    bite: str = "0"
class R(Rules):
    monsters = Table(Monster, "monsters.csv")
    attack = Option(Dice("2d6"), "the attack")
class Hero(Player):
    score = Count(min=None)
class Fight(Game):
    rules = R()
    players = Seats(Hero, min=1, max=1)
    def turn(self, me):
        foe = self.pick(self.rules.monsters)
        me.score += self.roll(foe.damage) + self.roll(self.rules.attack)
        me.score -= 10 if foe.cost == "X" else foe.cost
        self.end()
"""
MONSTERS = (
    "Name;Damage;Cost;Breath;Bite\nOgre;13 (2W8 + 4);2;;d4\nGoblin;W6−1;X;;2d6+1\nRat;1;0;;\nDrake;4W6kh3;3;1W8+2W4;3\n"
)
DRAKE = mean_of(EXACT["4d6kh3"])


@pytest.fixture(scope="module")
def fight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fight")
    (folder / "monsters.csv").write_text(MONSTERS, encoding="utf-8")
    (folder / "fight.py").write_text(FIGHT, encoding="utf-8")
    return str(folder / "fight.py")


def mean_score(ogre=13, goblin=2.5, rat=1, drake=DRAKE, attack=7, costs=15):
    return (ogre + goblin + rat + drake - costs) / 4 + attack


WITH_DICE = """
is_critical = self.roll(4) == 4
me.score += self.roll(foe.damage.times(2) if is_critical else foe.damage)
me.score += self.roll(foe.breath) if foe.breath else 0
me.score += self.roll(foe.bite) + self.roll("1d4-2") + self.roll(Dice(foe.damage.count + 1, 4, keep_lowest=1))
me.score += self.roll(self.rules.attack) * (7 if foe.cost == "X" else foe.cost)
"""
BY_HAND = """
def throw(count, sides):
    return [self.roll(sides) for _ in range(count)]
twice = 2 if self.roll(4) == 4 else 1
if foe.name == "Ogre":
    me.score += sum(throw(2 * twice, 8)) + 4 + self.roll(4) + self.roll(4) - 2 + min(throw(3, 4))
elif foe.name == "Goblin":
    me.score += sum(throw(twice, 6)) - 1 + sum(throw(2, 6)) + 1 + self.roll(4) - 2 + min(throw(2, 4))
elif foe.name == "Rat":
    me.score += 1 + self.roll(4) - 2 + self.roll(4)
else:
    me.score += sum(sorted(throw(4 * twice, 6))[twice:]) + self.roll(8) + sum(throw(2, 4)) + 3
    me.score += self.roll(4) - 2 + min(throw(5, 4))
me.score += sum(throw(2, 6)) * {"Ogre": 2, "Goblin": 7, "Rat": 0, "Drake": 3}[foe.name]
"""


def fight_with(turn, write, name="fight.py"):
    write("monsters.csv", MONSTERS)
    head = FIGHT[: FIGHT.index("        me.score +=")]
    return write(name, head + "".join(f"        {line}\n" for line in [*turn.strip().splitlines(), "self.end()"]))


def test_dice_give_the_same_games_as_rolling_by_hand(write):
    compiled, _ = rows_on_each_path(Plan.of(fight_with(WITH_DICE, write)).design())
    by_hand = sim.run(fight_with(BY_HAND, write, "by_hand.py"), games=300, seed=7, interpret=True).games()
    with_dice = sim.run(fight_with(WITH_DICE, write), games=300, seed=7, threads=1).games()
    pd.testing.assert_frame_equal(with_dice, by_hand)
    assert len(np.unique(compiled, axis=0)) > 30


def test_the_stepper_draws_each_die(write):
    game = CompiledGame.of(Plan.of(fight_with("me.score = self.roll(foe.damage)", write)).design(), stops_at_draws=True)
    position = CompiledPosition(game).start()
    for outcome in (3, 1, 5, 0, 4):  # The Drake, and its four dice.
        position.step(outcome)
    assert position.seen_by(0)["players[0].score"] == 2 + 6 + 5


TOP = """
from dataclasses import dataclass
@dataclass(frozen=True)
class Weapon:
    dice: Dice
    reach: int = 1
SWORD = Dice("1d8+1")
BAG = [Dice("d4"), Dice(0), Dice("2d6kh1"), Dice("1d6+1d4"), SWORD]
BY_WORD = {"a": Dice("3d4"), "b": Dice(2)}
WORTH = {SWORD: 5, Dice("d4"): 2}
"""
PYTHON = """
dice = self.weapon([self.pick(BAG), BY_WORD[self.rules.mode], Dice(self.roll(3), 6, 1)])
me.points += self.roll(dice) + int(10 * dice.mean) + dice.count + dice.sides + dice.bonus
me.points += bool(dice) + 2 * (dice == SWORD) + 4 * (dice in BAG) + 8 * (dice != Dice(2, 6, 1)) + WORTH.get(dice, 0)
me.points += self.roll(Weapon(dice).dice.times(2)) + len(str(self.pick(BAG))) + isinstance(dice, Dice)
pool = Dice("1d6")
while self.roll() > 4 and pool.count < 5:
    pool = Dice(pool.count + 1, pool.sides)
me.points += self.roll(self.pick([pool, 20, "2d4", (7, 9)])) + self.roll(f"{self.roll(3)}d4")
me.points += self.roll(self.held or 4)
self.held = pool
self.say(f"{dice} and {pool}")
"""


def test_dice_are_values_like_any_other(write):
    game = write("game.py", small_game(PYTHON, 'weapon = Choice("the dice to roll")\nheld = OneOf(Dice)', TOP))
    rows_on_each_path(Plan.of(game, strategy="random", rules={"goal": 2}).design(), games=100, interpreted=100)


def test_a_text_of_faces_rolls_as_it_always_has(write):
    turn = 'me.points += (self.roll({}) == "H") + 2 * (self.roll({}) == "W")'
    texts, lists = (
        sim.run(write(f"{name}.py", small_game(turn.format(*dice))), games=50, threads=1)
        for name, dice in {"texts": ['"HT"', '"12345W"'], "lists": ['["H", "T"]', '[1, 2, 3, 4, 5, "W"]']}.items()
    )
    pd.testing.assert_frame_equal(texts.games(), lists.games())
    assert any("write list('HT')" in warning for warning in texts.warnings)


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("me.score += foe.damage", "Dice are no number. Roll them"),
        ("me.score += self.roll(foe.breath)", "no dice to roll"),
        ('me.score += self.roll("5000d6")', "0 to 1,000 dice"),
        ('me.score += self.roll("1000000")', "up to ±10,000"),
        ('me.score += self.roll("2x6")', "Expected dice such as"),
        ("me.score += self.roll(Dice(999 + self.roll(), 6))", "0 to 1,000 dice"),
        ("me.score += self.roll(Dice(2, 6.5))", "whole numbers"),
    ],
)
def test_a_slip_in_play_is_told_with_its_line(turn, told, interpret, write):
    with pytest.raises(FairdiceError, match=rf"fight.py, line 21.*{told}"):
        sim.run(fight_with(turn, write), games=50, threads=1, interpret=interpret)


def test_an_empty_cell_may_stand_where_no_game_rolls_it(write):
    turn = "for other in self.rules.monsters:\n    if other.cost == 3:\n        me.score += self.roll(other.breath)"
    result = sim.run(fight_with(f"{turn} + self.roll(other.bite)", write), games=5000, threads=1)
    assert_near(row(result, "score_mean", 1), 4.5 + 5 + 3)


class Mark(Enum):
    X = "x"
    STAR = "*"


def cells_of(kind, texts, **default):
    row_class = dataclass(frozen=True)(type("Card", (), {"__annotations__": {"name": str, "cell": kind}, **default}))
    sheet = pd.DataFrame({"Name": [f"card {at}" for at in range(len(texts))], "Cell": texts})
    table = Table(row_class, sheet)
    assert table._parse("cards", table._stored(table.default)) == table.default
    return [card.cell for card in table.default]


def test_a_cell_is_of_either_kind():
    assert cells_of(int | Literal["X", "2X"], ["1", "X", "x", "2x", "−2"]) == [1, "X", "X", "2X", -2]
    assert cells_of(int | str | None, ["1", "X", "1+X", "(2 or 3)", "3x", "-"]) == [
        1,
        "X",
        "1+X",
        "(2 or 3)",
        "3x",
        None,
    ]
    assert cells_of(float | Mark, ["1,5", "*", "X"]) == [1.5, Mark.STAR, Mark.X]
    assert cells_of(Dice | Literal["special"], ["d6", "Special", "3"]) == [Dice(1, 6), "special", Dice(3)]
    assert cells_of(Dice | None, ["2d6", "", "—"]) == [Dice(2, 6), None, None]
    assert cells_of(Dice, ["2", ""], cell="1d4") == [Dice(2), Dice(1, 4)]


@pytest.mark.parametrize(
    ("kind", "text", "told"),
    [
        (int, "2d6+3", "declare the field as `Dice`"),
        (int, "X", '`int | Literal["X"]`'),
        (int | None, "(2 or 3)", "`int | str | None`"),
        (int | Literal["X"], "1+X", "a whole number, or X, and found '1+X'. If that is meant, add it to"),
        (int | str, "1,500", "It could mean 1500 or 1.5"),
        (int | str, "2.5", "a whole number"),
        (Dice | str, "2000d6", "0 to 1,000 dice"),
        (Dice, "", "`Dice | None`"),
        (int | Dice, "4", "Use Dice alone"),
    ],
)
def test_a_cell_that_does_not_fit_names_the_type_that_would(kind, text, told):
    with pytest.raises(FairdiceError, match=re.escape(told)):
        cells_of(kind, [text])


def test_a_wrong_average_is_named(fight, write):
    sheet = write("other.csv", MONSTERS.replace("13 (", "15 ("))
    assert not any("average" in note for note in Plan.of(fight).rule("monsters").notes)
    assert any(
        "average" in note and "2" in note for note in Plan.of(fight, rules={"monsters": sheet}).rule("monsters").notes
    )


def test_cells_options_and_parts_are_set_and_saved(fight, tmp_path):
    rules = {"attack.bonus": 2, "attack": "1W4", "monsters.Ogre.damage": "2d6+1", "monsters.goblin.damage.sides": "8"}
    rules |= {"monsters.goblin.cost": 1, "monsters.rat.cost": "x", "monsters.drake.breath": "none"}
    result = sim.run(fight, rules=rules, games=20_000, threads=1, out=tmp_path / "run.json")
    assert_near(row(result, "score_mean", 1), mean_score(ogre=8, goblin=3.5, attack=4.5, costs=16))
    for told in (
        "“the attack” set to 1d4+2",
        "damage of Ogre at 2d6+1",
        "cost of Rat at X",
        "breath of Drake left empty",
    ):
        assert told in str(result)
    pd.testing.assert_frame_equal(sim.run(**sim.load(tmp_path / "run.json").settings).table, result.table)


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("attack", "2d", "how many sides"),
        ("attack.count", 1001, "from 0 to 1,000"),
        ("monsters.rat.damage.sides", 6, "is 1, which has no sides. Set all of it"),
        ("monsters.rat.breath.bonus", 1, "is empty"),
        ("monsters.drake.damage.count", 2, "Of 2 dice, 3 cannot be kept"),
        ("monsters.ogre.damage.bons", 1, "Did you mean 'bonus'"),
    ],
)
def test_a_bad_setting_is_refused(fight, name, value, told):
    with pytest.raises(FairdiceError, match=told):
        Plan.of(fight, rules={name: value})


def test_other_numbers_and_dice_fit_the_same_kernel(fight):
    changes = [
        {},
        {"monsters.*.damage.bonus": 5, "attack": "d20"},
        {"monsters.rat.damage": "9d12", "monsters.rat.cost": 7},
    ]
    programs = set()
    for change in changes:
        with Session(1) as session:
            programs.add(session.kernels(Plan.of(fight, rules=change).design()).scalar.text)
    assert len(programs) == 1


def test_sweeps_over_dice_their_parts_and_words(fight, tmp_path):
    vary = {"monsters.Ogre.damage.bonus": "0..8..8", "attack": "1d6,2W6", "monsters.goblin.cost": "2,X"}
    result = sim.sweep(fight, vary, games=20_000, threads=1, out=tmp_path / "sweep.parquet")
    for bonus, (attack, mean), (cost, paid) in itertools.product(
        [0, 8], [("1d6", 3.5), ("2d6", 7)], [(2, 2), ("X", 10)]
    ):
        figure = row(result, "score_mean", 1, **dict(zip(vary, (bonus, attack, cost), strict=True)))
        assert_near(figure, mean_score(ogre=9 + bonus, attack=mean, costs=5 + paid))
    assert "the bonus on the damage of Ogre at 8" in result.finding
    pd.testing.assert_frame_equal(sim.sweep(**sim.load(tmp_path / "sweep.parquet").settings).table, result.table)
    with pytest.raises(FairdiceError, match="both cannot vary"):
        sim.sweep(fight, {"attack": "1d6,2d6", "attack.bonus": "0..1"})


def test_a_star_leaves_out_the_rows_that_have_nothing_to_vary(fight):
    result = sim.sweep(fight, {"monsters.*.cost": [1], "monsters.*.damage.count": [3]}, games=10, interpret=True)
    assert [name.removeprefix("monsters.") for name in result.settings["vary"]] == [
        *("ogre.cost", "rat.cost", "drake.cost"),
        *("ogre.damage.count", "goblin.damage.count", "drake.damage.count"),
    ]


def test_a_study_holds_dice_and_their_parts(fight, write):
    study = write("study.toml", f"game = '{fight}'\n[rules]\nattack.count = 3\nmonsters.ogre.damage.bonus = 0\n")
    assert_near(row(sim.run(study, games=20_000, threads=1), "score_mean", 1), mean_score(ogre=9, attack=10.5))
    assert sim.run(study, rules={"attack": "d4"}, games=10, threads=1).settings["rules"]["attack"] == "1d4"


def test_tune_takes_the_least_change_of_dice_by_their_mean(fight, tmp_path):
    wanted = {"score_mean": mean_score(attack=8)}
    result = sim.tune(
        fight, {"attack": "5d6,4d6,2d8,1d6"}, min=wanted, games=4000, threads=1, out=tmp_path / "new.toml"
    )
    assert "“the attack” set to 2d8" in result.finding
    assert tomllib.loads((tmp_path / "new.toml").read_text(encoding="utf-8"))["rules"] == {"attack": "2d8"}


@pytest.mark.parametrize(
    "vary", [{"monsters.*.damage.bonus": "-1..9"}, {"monsters.*.damage": [f"{n}d8" for n in range(1, 9)]}]
)
def test_tune_searches_a_sheet_of_dice(fight, vary, tmp_path):
    wanted = mean_score() + 2
    assert sim.tune(fight, vary, min={"score_mean": wanted}, games=4000, threads=1, out=tmp_path / "new.csv").ok
    monsters = Plan.of(fight, rules={"monsters": tmp_path / "new.csv"}).rule("monsters")
    assert mean_score(*(monster.damage.mean for monster in monsters)) > wanted
    pairs = zip(monsters, Plan.of(fight).rule("monsters"), strict=True)
    assert sum(new.damage != old.damage for new, old in pairs) <= 2


def test_the_corrected_sheet_has_each_cells_own_style(fight, tmp_path):
    changes = {"ogre.damage.count": 3, "goblin.damage.sides": 8, "rat.damage": "1d4-1", "drake.damage": 5}
    changes |= {"goblin.cost": 4, "rat.cost": "X", "drake.breath.bonus": 1, "ogre.breath": "2d4"}
    plan = Plan.of(fight, rules={f"monsters.{name}": value for name, value in changes.items()})
    copy = SheetCopy(plan, ["monsters.ogre.damage.count"], tmp_path / "new.csv").of(plan)
    assert copy.content.decode().splitlines()[1:] == [
        "Ogre;17 (3W8 + 4);2;2W4;d4",
        "Goblin;W8−1;4;;2d6+1",
        "Rat;1 (1W4 - 1);X;;",
        "Drake;5;3;1W8+2W4+1;3",
    ]


def test_formulas_follow_dice_and_give_them(fight, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet("Monsters")
        sheet.write_row(0, 0, ["Name", "Damage", "Cost", "Breath"])
        sheet.write_row(1, 0, ["Ogre", "2W8"])
        sheet.write_formula("C2", '=VALUE(LEFT(B2,FIND("W",B2)-1))', value=2)
        sheet.write_formula("D2", '=C2&"W4"', value="2W4")
    plan = Plan.of(fight, rules={"monsters": tmp_path / "book.xlsx", "monsters.ogre.damage.count": 5})
    (ogre,) = plan.design().rules.monsters
    assert (ogre.cost, ogre.breath) == (5, Dice(5, 4))
    (tmp_path / "new.xlsx").write_bytes(
        SheetCopy(plan, ["monsters.ogre.damage"], tmp_path / "new.xlsx").of(plan).content
    )
    assert values_in(tmp_path / "new.xlsx")["Monsters"][1] == ["Ogre", "5W8", 5, "5W4"]


def test_the_workbench_gets_dice_as_text(fight):
    plan = Plan.of(fight, rules={"attack.bonus": 1})
    form = form_of(plan, 1)
    (attack,), goblin = form.options, form.grids[0].rows[1]
    assert (attack.printed, attack.base, attack.bonus, attack.is_text) == ("2d6", "2d6+1", 1, True)
    assert [(cell.control.base, cell.control.is_text) for cell in goblin[1:4]] == [
        ("1d6-1", True),
        ("X", True),
        (None, True),
    ]
    assert values_to_sweep(plan, "attack") == ["2d6", *(f"2d6+{bonus}" for bonus in range(1, 6))]
