"""Tables: sheets as people keep them, rows in play, and cells as options."""

import io
import zipfile
from dataclasses import dataclass
from enum import Enum
from typing import Literal

import pandas as pd
import pytest
import xlsxwriter
from helpers import TOWN, assert_near, fairdice, row, rows_on_each_path

import simulator as sim
from simulator import Table
from simulator._compiler import tracing
from simulator._model.design import Plan


class Level(Enum):
    EASY = "I"
    HARD = "II"


@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    colour: Literal["blue", "dark_green"]
    pay_out: float = 0.5
    rolls: tuple[int, ...] = ()
    needs: tuple[str, ...] = ()
    rare: bool = False
    level: Level | None = None
    reach: range = range(0)


CARDS = [
    Card("Wheat Field", 1, "blue", 1.5, (2, 3), ("wood", "ore"), True, Level.HARD, range(2, 5)),
    Card("Żuraw", -2, "dark_green", 0.5, (1, 5, 6), ("ore", "ore")),
]
HEADER = "name;cost;colour;pay_out;rolls;needs;rare;level;reach\n"
BODY = "Wheat Field;1;blue;1.5;2-3;wood, ore;yes;hard;2-4\nŻuraw;-2;dark_green;;1, 5-6;2 ore;;;\n"
GRID = [line.split(";") for line in (HEADER + BODY).splitlines()]


def workbook(hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, grid in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(grid):
                for place, cell in enumerate(cells):
                    if isinstance(cell, tuple):
                        sheet.write_formula(number, place, cell[0], None, cell[1])
                    else:
                        sheet.write(number, place, cell)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def with_cost(cell):
    return [GRID[0], [GRID[1][0], cell, *GRID[1][2:]], GRID[2]]


SAVED = {
    "plain": (HEADER + BODY).encode(),
    "case, spacing and order": (
        " COLOUR ;Pay Out;Name;Reach;Level;Rare;Needs;Rolls;Cost\n"
        "Blue;1,5;Wheat Field;2 to 4;II;x;wood + ore;2–3;1,0\nDark Green;-;Żuraw;;;no;ore x2;1/5/6;−2\n"
    ).encode(),
    "title, other columns and a repeated header": (
        "My cards\n\n"
        + "".join(
            f"{own};{line}\n"
            for own, line in zip(
                ("Points", 7, "Points", 9), (HEADER + BODY.replace("\n", f"\n{HEADER}", 1)).splitlines(), strict=True
            )
        )
    ).encode("cp1250"),
    "several and hidden sheets": workbook(["old"], notes=[["idea", "cost"], ["a", "b"]], old=GRID[:2], deck=GRID),
    "a total": (HEADER + BODY.replace(";1;", ";１;") + "Total;-1;blue\n").encode(),
    "amounts in a row": (HEADER + BODY.replace("wood, ore", "1 wood 1 ore")).encode(),
    "a formula": workbook(cards=with_cost(("=3-2", 1))),
}


def read(source, **keywords):
    return [Card(**vars_of(own)) for own in Table(Card, source, **keywords).default]


def vars_of(card):
    return {name: getattr(card, name) for name in Card.__dataclass_fields__}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_keeping_a_sheet(way, tmp_path):
    (tmp_path / "cards").write_bytes(SAVED[way])
    assert read(tmp_path / "cards") == CARDS


def test_a_dataframe_a_list_and_a_named_sheet(tmp_path):
    assert read(pd.DataFrame(GRID[1:], columns=GRID[0])) == read(CARDS) == CARDS
    (tmp_path / "two.xlsx").write_bytes(workbook(base=GRID, extra=GRID[:2]))
    assert read(tmp_path / "two.xlsx", sheet="Extra") == CARDS[:1]
    with pytest.raises(sim.FairdiceError, match=r"several sheets \(base, extra\)"):
        read(tmp_path / "two.xlsx")


def test_merged_cells_hold_for_each_row_and_a_heading_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "cards.xlsx") as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([("name", "cost", "colour", "pay out"), ("A", 1, "blue"), ("B", 2, "blue")]):
            sheet.write_row(number, 0, cells)
        sheet.merge_range("D2:D4", 3)
    assert read(tmp_path / "cards.xlsx") == [Card("A", 1, "blue", 3), Card("B", 2, "blue", 3)]

    @dataclass(frozen=True)
    class Tile:
        name: str
        cost: int = 0

    (tmp_path / "tiles.csv").write_text("name,cost\nBASIC TILES,\nA,1\nB,2\n")
    assert "only one cell is filled: row 2 (“BASIC TILES”)" in Table(Tile, tmp_path / "tiles.csv").default.notes[0]


def without_values(content):
    """As a program writes it that does not work formulas out."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f><v>1</v>", b"</f><v></v>"))
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (
            workbook(cards=with_cost("cheap")),
            r"sheet 'cards', row 2, column B \(cost\): expected a whole number, and found 'cheap'",
        ),
        (workbook(cards=with_cost(("=1/0", "#DIV/0!"))), "row 2, column B .* a formula without a value"),
        (without_values(workbook(cards=with_cost(("=MYMACRO()", 1)))), "row 2, column B .* a formula without a value"),
        (HEADER + BODY.replace(";1;", ";;"), "row 2, column B .* found nothing.* default"),
        (HEADER + BODY.replace(";1;", ";1,500;"), "could mean 1500 or 1.5"),
        (HEADER + BODY.replace("blue", "bleu"), "expected one of blue, dark_green, and found 'bleu'"),
        (HEADER + BODY.replace("2-3", "2026-02-03"), "made a date of it"),
        (HEADER.replace("cost", "price") + BODY, "has no column 'cost'. Its header has name, price"),
        (HEADER.replace("rare", "Cost") + BODY, "columns B and G are both 'cost'"),
        (HEADER + BODY.replace("2-3", "5+"), "found '5\\+'. Say where it ends"),
        (HEADER + BODY.replace("2-3", "2;3"), "row 2 has more cells than the header"),
        (HEADER, "0 rows below its header"),
        ("", "has no column"),
    ],
    ids=range(13),
)
def test_a_bad_cell_is_named(content, told, tmp_path):
    (tmp_path / "cards").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(sim.FairdiceError, match=told):
        read(tmp_path / "cards")


DRAW = """
    from dataclasses import dataclass
    from typing import Literal, NamedTuple
    from simulator import *
    @dataclass(frozen=True)
    class Card:
        name: str
        pay: int
        colour: Literal["blue", "red"] = "blue"
        rolls: tuple[int, ...] = ()
        bonus: int | None = None
        share: float = 0.5
        @property
        def twice(self):
            return 2 * self.pay
    class Options(Rules):
        cards = Table(Card, "cards.csv")
        @property
        def dear(self):
            return [card for card in self.cards if card.pay > 1]
        @property
        def by_colour(self):
            return {"red": [card for card in self.cards if card.colour == "red"]}
    class Seat(Player):
        score = Count()
        hand = Pile(6, of="cards")
        drawn = List("cards", Event("draws"))
    class Draw(Game):
        rules = Options()
        players = Seats(Seat, min=1, max=2, default=1)
        shelf = List(2, of="cards")
        take = Choice()
        def turn(self, me):
            cards = self.rules.cards
            card = self.pick(cards)
            TURN
            self.end()
"""
SHEET = 'name,pay,colour,rolls,bonus\nCopper,1,,1-2,\nSilver Bar,3,red,"2, 4, 6",10\nGold,8,red,,\n'


def draw_game(write, turn, sheet=SHEET, source=DRAW):
    write("cards.csv", sheet)
    return write("draw.py", source.replace("TURN", turn.replace("\n", "\n            ")))


TURNS = {
    "me.score = card.twice": 8,
    "me.score = card['pay'] * (card.colour == 'red') + 30 * (card.name == 'Copper')": 41 / 3,
    "me.score = 18 * (self.roll() in card.rolls) + len(card.rolls)": 5 + 5 / 3,
    "me.score = (card.bonus or 1) + int(4 * card.share)": 6,
    "me.score = 3 * (card is cards['silver bar']) + 6 * (card in self.rules.dear) + cards.index(card)": 6,
    "me.score = 3 * (card in self.rules.by_colour['red']) + self.rules.by_colour['red'][1].pay": 10,
    "me.hand = [card, cards[0]]\nme.hand.sort(key=lambda own: own.pay)\nme.score = me.hand.pop().pay": 4,
    "self.shelf[1] = card\nme.score = [10, 20, 60][self.shelf[1]] + self.shelf[0].pay + isinstance(card, Card)": 32,
    "me.score = (self.take([None, card]) or cards[-1]).pay": 6,
    "me.score = sorted({card, cards[1]}, key=lambda own: -own.pay)[0].pay": 14 / 3,
    "seen = {card: 2}\nme.score = 3 * seen.get(cards[1], 0) + max(cards, key=lambda own: own.pay).pay": 10,
}


@pytest.mark.parametrize("turn", TURNS)
def test_rows_are_values_in_play(turn, write):
    game = draw_game(write, turn)
    rows_on_each_path(Plan.of(game).design(), interpreted=60, lanes=16)
    assert_near(row(sim.run(game, games=30_000, interpret=False), "score_mean", 1), TURNS[turn])


def test_a_row_compared_with_its_name_is_warned_of(write):
    warnings = sim.run(draw_game(write, "me.score = card == 'Gold'"), games=3000).warnings
    assert any("A row never equals its name" in warning for warning in warnings)


def test_named_tuples_unpack(write):
    source = DRAW.replace("@dataclass(frozen=True)\n    class Card:", "class Card(NamedTuple):")
    game = draw_game(
        write, "name, pay, *rest = card\nme.score = pay + card[1] + card.twice + (card == cards[0])", source=source
    )
    rows_on_each_path(Plan.of(game).design(), lanes=16)
    assert_near(row(sim.run(game, games=30_000), "score_mean", 1), 16 + 1 / 3)


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("me.hand.append(2)", "'hand' holds rows of the table cards, not"),
        ("me.score = card == Card('Gold', 8)", "cannot be compared with an object made elsewhere"),
        ("me.score = cards['Glod'].pay", "no row called 'Glod'. Did you mean 'gold'"),
        ("me.score = card.pya", "pya"),
    ],
)
@pytest.mark.parametrize("interpret", [False, True])
def test_a_slip_with_a_row_names_its_line(turn, told, interpret, write):
    with pytest.raises(sim.FairdiceError, match=rf"draw.py, line \d+: .*{told}"):
        sim.run(draw_game(write, turn), games=10, interpret=interpret)


def test_rows_are_named_in_results_and_replays(write):
    game = draw_game(write, "me.drawn[self.take([card])] += 1")
    result = sim.run(game, games=3000)
    assert_near(row(result, "drawn_silver_bar"), 1 / 3)
    assert result.games().seat1_drawn_gold.mean() == pytest.approx(result["drawn_gold"])
    assert sim.replay(game, quick=True).table.choices[0][0]["answer"] in ("Copper", "Silver Bar", "Gold")


def test_a_cell_is_an_option_that_compiles_nothing(write, tmp_path, monkeypatch):
    game = draw_game(write, "me.score = card.pay + (card in self.rules.dear)")
    rows_on_each_path(Plan.of(game).design())
    rows_on_each_path(Plan.of(game, rules={"cards.*.pay": 9}).design())  # `dear` has another length here.
    traced, trace = [], tracing.trace
    monkeypatch.setattr(tracing, "trace", lambda *arguments: traced.append(arguments) or trace(*arguments))
    sweep = sim.sweep(game, {"cards.gold.pay": "1..3", "cards.Silver Bar.pay": [0, 6]}, games=30_000)
    assert_near(row(sweep, "score_mean", 1, **{"cards.gold.pay": 3, "cards.Silver Bar.pay": 6}), 4)
    assert_near(row(sim.compare(game, {"cards.copper.pay": 4}, games=30_000), "score_mean", 1), 4 / 3)
    assert sim.run(game, rules={"cards.*.pay": 5}, games=100)["score_mean"][1] == 6
    write("cards.csv", SHEET.replace("Gold,8", "Gold,11"))
    assert_near(row(sim.run(game, games=30_000), "score_mean", 1), 17 / 3)
    assert not traced
    tuned = sim.tune(
        game, {"cards.*.pay": "1,3,11"}, max={"score_mean": 3.5}, games=20_000, out=tmp_path / "study.toml"
    )
    assert "the pay of Gold at 3" in tuned.finding
    assert sim.run(tmp_path / "study.toml").settings["rules"]["cards.gold.pay"] == 3


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("cards.golf.pay=1", "Did you mean 'gold'"),
        ("cards.gold.pya=1", "Did you mean 'pay'"),
        ("cards.gold.rolls=2", "is a name or a list"),
        ("cards.gold.pay=1.5", "must be a whole number"),
        ("cards.gold=1", "by its table, row and column"),
    ],
)
def test_a_wrong_cell_is_refused(name, told, write):
    assert told in fairdice("run", draw_game(write, "pass"), "--set", name, status=2).stderr


def test_a_saved_result_keeps_its_table(write, tmp_path):
    game = draw_game(write, "me.score = card.pay + len(card.rolls)")
    result = sim.run(game, rules={"cards.gold.pay": 20}, games=300, out=tmp_path / "run.json")
    write("cards.csv", SHEET.replace("Copper,1", "Tin,50"))
    assert sim.load(tmp_path / "run.json").games().equals(result.games())
    (tmp_path / "cards.csv").unlink()
    assert sim.run(**sim.load(tmp_path / "run.json").settings).table.equals(result.table)


def test_another_table_can_be_swapped_in(write, tmp_path):
    game = draw_game(write, "me.score = card.pay")
    (tmp_path / "other.xlsx").write_bytes(workbook(cards=[["Name", "Pay", "Art"], ["Lead", 7, "x.png"]]))
    result = sim.compare(game, {"cards": tmp_path / "other.xlsx"}, games=100)
    assert row(result, "score_mean", 1)["changed"] == 7
    assert any("the column “Art”" in note for note in result.notes)
    study = write("study.toml", "game = 'draw.py'\n[rules]\ncards = 'other.xlsx'\n'cards.lead.pay' = 9\n")
    assert sim.run(study, games=10)["score_mean"][1] == 9


def test_a_thousand_rows_play_and_too_many_are_refused(write):
    def sheet(rows):
        return "name,pay,colour\n" + "".join(f"card {n},{n},{('blue', 'red')[n % 2]}\n" for n in range(rows))

    turn = "me.score = card.pay * (card.colour == 'red') + (card.name == 'card 7') + sum(own.pay == 3 for own in cards)"
    source = DRAW.replace('drawn = List("cards", Event("draws"))', 'drawn = List("cards")')
    game = draw_game(write, f"me.drawn[card] += 1\n{turn}", sheet(1000), source)
    assert_near(row(sim.run(game, games=50_000), "score_mean", 1), 251.001)
    heading = repr(sim.run(game, games=100, rules={"cards.*.pay": 2})).partition("\n")[0]
    assert "with the pay changed to 2 in 999 rows of “cards”;" in heading
    with pytest.raises(sim.FairdiceError, match=r"2,001 rows .* 1 to 2,000"):
        sim.run(draw_game(write, turn, sheet(2001), source))


@pytest.mark.parametrize(("example", "count"), [("town", 1), ("brawl", 1), ("circus", 1), ("barrow", 2)])
def test_new_starts_from_an_example_with_its_sheets(example, count, tmp_path):
    said = fairdice("new", tmp_path / "my_game.py", "--from", example).stdout
    sheets = sorted(tmp_path.glob("my_game-*.csv"))
    assert len(sheets) == count
    assert f"its sheet{'s' * (count > 1)} {' and '.join(sheet.name for sheet in sheets)}." in said
    assert "Seat 1" in fairdice("replay", tmp_path / "my_game.py", "--interpret").stdout
    (tmp_path / "my_game.py").unlink()
    assert "exists already" in fairdice("new", tmp_path / "my_game.py", "--from", example, status=2).stderr
    assert sorted(tmp_path.iterdir()) == sheets


def test_the_town_plays_alike_on_each_path_and_conserves_its_cards(tmp_path):
    rows_on_each_path(Plan.of(TOWN, strategy="builder,showoff,random", mistakes=0.1).design(), interpreted=10)
    games = sim.run(TOWN, games=500).games()
    on_the_table = games.deck_height + games.market_height
    assert set(games.filter(like="_owned_").sum(axis=1) + on_the_table) == {48}
    assert sim.run(TOWN, strategy="showoff", games=500)["unfinished_rate"] == 0
    fairdice("games", TOWN, "--out", tmp_path / "again.xlsx")
    assert sim.run(TOWN, rules={"cards": tmp_path / "again.xlsx"}, games=500).games().equals(games)
