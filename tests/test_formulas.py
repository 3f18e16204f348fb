"""Formulas follow a changed cell, in play and in the corrected sheet. LibreOffice says what is right."""

import io
import json
import re
import zipfile

import pytest
import xlsxwriter
from helpers import assert_near, fairdice, row
from office import needs_libreoffice, saved_as, values_in

import simulator as sim
from simulator._commands.sheet_copy.copy import SheetCopy
from simulator._model.design import Plan

pytestmark = pytest.mark.xdist_group("formulas")
# Each is filled down a column of the cards; {r} is the row.
FORMULAS = {
    "plus": "=B{r}+2",
    "chained": "=D{r}*2-B$2",
    "rounded": "=ROUND(B{r}*1.1,0)+ROUNDUP(B{r}/3,0)+MOD(B{r},4)",
    "elsewhere": "=B{r}*'Ann''s knobs'!$B$1",
    "there_and_back": "='Ann''s knobs'!$B$2-B{r}",
    "named": "=B{r}*Rate+Dearest",
    "looked_up": "=VLOOKUP(B{r},'Ann''s knobs'!$D$1:$E$3,2,TRUE)",
    "matched": '=INDEX($B$2:$B$4,MATCH("Mine",$A$2:$A$4,0))',
    "running": "=SUM(B$2:B{r})",
    "whole_column": '=COUNTIF(B:B,">3")+MAX(B:B)',
    "ranked": "=RANK(B{r},$B$2:$B$4)",
    "if_rare": '=IF(C{r}="yes",10,0)+B{r}',
    "caught": "=IFERROR(12/(B{r}-9),-1)",
    "indirect": '=INDIRECT("B"&ROW())+OFFSET(A{r},0,1)',
    "weighted": "=SUMPRODUCT($B$2:$B$4,$D$2:$D$4)",
    "share": "=B{r}/SUM($B$2:$B$4)",
}
GAME = f"""
from dataclasses import dataclass
from typing import Literal
from simulator import *
@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    rare: bool
    {"; ".join(f"{name}: float" for name in FORMULAS)}
    array: int
    tier: Literal["cheap", "dear"]
@dataclass(frozen=True)
class Boss:
    name: str
    health: int
class Options(Rules):
    cards = Table(Card, "book.xlsx", sheet="Cards")
    bosses = Table(Boss, "book.xlsx", sheet="Bosses")
class Solo(Player):
    score = Count(min=None)
class Draw(Game):
    rules = Options()
    players = Seats(Solo, min=1, max=1)
    def turn(self, me):
        card = self.pick(self.rules.cards)
        me.score = int(card.plus) + 100 * (card.tier == "dear") + self.rules.bosses[0].health
        self.end()
"""
CHANGES = {"cards.farm.cost": 9, "cards.keep.cost": 1, "cards.mine.rare": True}


def design_book(path, costs=(2, 3, 6), rare=("yes", "no", "no")):
    """Without saved values, as a script writes it."""
    with xlsxwriter.Workbook(path) as book:
        cards, knobs, bosses = (book.add_worksheet(name) for name in ("Cards", "Ann's knobs", "Bosses"))
        cards.write_row("A1", ["Name", "Cost", "Rare", *FORMULAS, "array", "tier", "Label"])
        for line, cells in enumerate(zip(("Farm", "Mine", "Keep"), costs, rare, strict=True), 1):
            cards.write_row(line, 0, cells)
            texts = [*FORMULAS.values(), None, '=IF(B{r}>4,"dear","cheap")', '=A{r}&" costs "&B{r}']
            for column, text in enumerate(texts, 3):
                if text:
                    cards.write_formula(line, column, text.format(r=line + 1), None, "")
        cards.write_array_formula(1, 3 + len(FORMULAS), 3, 3 + len(FORMULAS), "{=B2:B4*3}", None, "")
        knobs.write_row("A1", ["rate", 1.5])
        knobs.write("A2", "sum")
        knobs.write_formula("B2", "=SUM(Cards!B2:B4)", None, "")
        knobs.write_column("D1", [0, 3, 7])
        knobs.write_column("E1", [10, 20, 30])
        book.define_name("Rate", "='Ann''s knobs'!$B$1")
        book.define_name("Dearest", "=MAX(Cards!$B$2:$B$4)")
        bosses.write_row("A1", ["Name", "Health"])
        bosses.write("A2", "Ogre")
        bosses.write_formula("B2", "=10*MIN(Cards!B2:B4)", None, "")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Cards!$B$2:$B$4"})
        bosses.insert_chart("G2", chart)
    return path


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """The same workbook as a script and LibreOffice save it, and what LibreOffice makes of the changes."""
    folder = tmp_path_factory.mktemp("books")
    script, changed = (
        design_book(folder / "book.xlsx"),
        design_book(folder / "changed.xlsx", (9, 3, 1), ["yes", "yes", "no"]),
    )
    xlsx, right = saved_as("xlsx", [script, changed], folder / "saved")
    (ods,), (xls,) = (saved_as(ending, [script], folder / "saved") for ending in ("ods", "xls"))
    (folder / "saved" / "game.py").write_text(GAME)
    return {"script": script, "xlsx": xlsx, "ods": ods, "xls": xls, "right": right, "game": folder / "saved/game.py"}


def plan_of(books, kind, changes=None):
    return Plan.of(books["game"], rules={"cards": books[kind], "bosses": books[kind], **(changes or {})})


def cells_of(plan):
    rows = [own for table in plan.design().tables.values() for own in table]
    return [[round(v, 9) if isinstance(v, float) else v for v in own._form_.values(own).values()] for own in rows]


@needs_libreoffice
@pytest.mark.parametrize("kind", ["xlsx", "ods", "script"])
def test_formulas_follow_as_in_libreoffice(kind, books):
    assert cells_of(plan_of(books, kind)) == cells_of(plan_of(books, "xlsx"))
    assert cells_of(plan_of(books, kind, CHANGES)) == cells_of(plan_of(books, "right"))
    assert cells_of(plan_of(books, kind, {"cards.farm.cost": 2})) == cells_of(plan_of(books, "xlsx"))


@needs_libreoffice
def test_the_corrected_sheet_holds_the_new_values_and_libreoffice_agrees(books, tmp_path):
    copies = {"xlsx": tmp_path / "a.xlsx", "ods": tmp_path / "b.ods", "script": tmp_path / "c.xlsx"}
    for kind, path in copies.items():
        plan = plan_of(books, kind)
        copied = SheetCopy(plan, CHANGES, path).of(plan.changed(CHANGES))
        path.write_bytes(copied.content)
        assert not copied.warnings
    right = values_in(books["right"])
    for path in (*copies.values(), *(opened := saved_as("xlsx", copies.values(), tmp_path / "opened"))):
        assert values_in(path) == right, path
    for path in opened:  # The formulas and the chart are still there.
        back = {"cards.farm.cost": 2, "cards.keep.cost": 6, "cards.mine.rare": False}
        assert cells_of(plan_of(books | {"copy": path}, "copy", back)) == cells_of(plan_of(books, "xlsx"))
        assert any("chart" in name for name in zipfile.ZipFile(path).namelist())


@needs_libreoffice
def test_a_copy_of_another_kind_has_the_new_values(books, tmp_path):
    plan = plan_of(books, "ods")
    (path := tmp_path / "new.xlsx").write_bytes(SheetCopy(plan, CHANGES, path).of(plan.changed(CHANGES)).content)
    assert values_in(path) == values_in(books["right"])


@needs_libreoffice
def test_an_xls_is_read_but_its_formulas_cannot_follow(books):
    assert cells_of(plan_of(books, "xls")) == cells_of(plan_of(books, "xlsx"))
    with pytest.raises(sim.FairdiceError, match=r"sheet 'Cards', cell D2: .* as .xlsx"):
        plan_of(books, "xls", CHANGES).design()


@needs_libreoffice
def test_commands_and_saved_results_follow(books, tmp_path):
    game, change = books["game"], {"cards.farm.cost": 9}
    before, after = (4 + 5 + 108) / 3 + 20, (111 + 5 + 108) / 3 + 30
    sweep = sim.sweep(game, {"cards.farm.cost": [2, 9]}, games=20_000)
    for cost, exact in ((2, before), (9, after)):
        assert_near(row(sweep, "score_mean", 1, **{"cards.farm.cost": cost}), exact)
    result = sim.run(game, rules=change, games=500, out=tmp_path / "run.json")
    assert any(note.startswith("Formulas in book.xlsx follow") for note in result.notes)
    assert sim.load(tmp_path / "run.json").games().equals(result.games())
    stored = json.loads(json.dumps(sweep.settings))
    assert sim.sweep(**stored).table.equals(sweep.table)


SMALL_GAME = """
    from dataclasses import dataclass
    from simulator import *
    @dataclass(frozen=True)
    class Card:
        name: str
        cost: int
        points: int
    class Options(Rules):
        cards = Table(Card, "cards.xlsx")
    class Solo(Player):
        score = Count(min=None)
    class Draw(Game):
        rules = Options()
        players = Seats(Solo, min=1, max=1)
        def turn(self, me):
            card = self.pick(self.rules.cards)
            me.score = card.points - card.cost
            self.end()
"""


@pytest.fixture
def small(write, tmp_path):
    """Writes a game whose points are formulas of the costs 2, 3 and 4, with these saved values."""

    def small(formula="=B{r}+2", saved=(4, 5, 6), more=lambda book, sheet: None, edit=lambda name, part: part):
        content = io.BytesIO()
        with xlsxwriter.Workbook(content) as book:
            sheet = book.add_worksheet("Cards")
            sheet.write_row("A1", ["Name", "Cost", "Points"])
            for line, (name, value) in enumerate(zip(("Farm", "Mine", "Keep"), saved, strict=True), 1):
                sheet.write_row(line, 0, [name, line + 1])
                sheet.write_formula(line, 2, formula.format(r=line + 1), None, value)
            more(book, sheet)
        with zipfile.ZipFile(content) as old, zipfile.ZipFile(tmp_path / "cards.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, edit(name, old.read(name).decode()))
            if "calcChain" in new.read("[Content_Types].xml").decode():
                new.writestr("xl/calcChain.xml", CHAIN)
        return write("game.py", SMALL_GAME)

    return small


def points(game, **rules):
    return [card.points for card in Plan.of(game, rules=rules).design().rules.cards]


def test_tune_cannot_meet_a_target_by_forgetting_a_formula(small, tmp_path):
    flags = ["--vary", "cards.farm.cost=1..9", "--max", "score_mean=1", "--games", 2000, "--out", tmp_path / "o.xlsx"]
    assert "nearest miss" in fairdice("tune", small(), *flags, status=1).stdout
    assert not (tmp_path / "o.xlsx").exists()


def test_a_set_formula_stays_at_its_number(small):
    assert points(small(), **{"cards.*.cost": 7, "cards.farm.points": 4}) == [4, 9, 9]


def test_a_placeholder_is_worked_out_and_a_doubtful_value_is_named(small):
    assert points(small(saved=(0, 0, 0))) == points(small(saved=("", 5, 0))) == [4, 5, 6]
    design = Plan.of(small(saved=(4, 9, 6))).design()
    assert design.rules.cards[1].points == 9
    assert "cell C3 is played as it was saved, but its formula seems to give 5" in design.rules.cards.notes[-1]
    with pytest.raises(sim.FairdiceError, match=r"row 2, column C .* a formula without a value"):
        points(small("=MYMACRO(B{r})", saved=(0, 0, 0)))


@pytest.mark.parametrize(
    ("formula", "saved", "why"),
    [
        ("=MYMACRO(B{r})", 4, "function MYMACRO is not supported"),
        ("=IFERROR(MYMACRO(B{r}),4)", 4, "function MYMACRO is not supported"),
        ('=LEN(WEBSERVICE("http://127.0.0.1:9/"&B{r}))', 4, "function WEBSERVICE is not supported"),
        ("=B{r}+[1]Prices!A1", 4, "it reads another file"),
        ("=B{r}+RANDBETWEEN(2,2)", 4, "another value each time"),
        ("=B{r}+2", 7, "it gives 4 here, and was saved as 7"),
        ("=B{r}+C{r}", 4, "refers to itself"),
        ('=IFERROR(__xludf.DUMMYFUNCTION("B2+2"),4)', 4, "only Google Sheets"),
        ('=__import__("os").getpid()+B{r}', 4, "not supported|cannot be read"),
    ],
)
def test_a_formula_that_cannot_be_worked_out_is_refused_by_cell(formula, saved, why, small):
    game = small(formula, (saved, 5, 6))
    assert points(game) == [saved, 5, 6]
    with pytest.raises(sim.FairdiceError, match=rf"sheet 'Cards', cell C2: .*({why})"):
        points(game, **{"cards.farm.cost": 3})


def test_it_is_no_obstacle_where_it_does_not_depend_on_the_change(small):
    def more(book, sheet):
        sheet.write_formula("F1", "=MYMACRO()", None, 2)

    assert points(small("=B{r}+$F$1", more=more), **{"cards.farm.cost": 7}) == [9, 5, 6]


def test_a_result_that_fits_no_cell_skips_its_point(small):
    result = sim.sweep(small("=12/B{r}", (6, 4, 3)), {"cards.farm.cost": [0, 4, 5]}, games=100)
    assert set(result.table["cards.farm.cost"]) == {4}
    assert re.search("cell C2 follows the changed cells, and then: it gives #DIV/0!", " ".join(result.warnings))


def test_a_table_of_excel_follows_by_its_column_names(small):
    def more(book, sheet):
        columns = [{"header": "Name", "total_string": "Ergebnis"}, {"header": "Cost", "total_function": "sum"}]
        sheet.add_table("A1:C5", {"name": "Deck", "total_row": True, "columns": [*columns, {"header": "Points"}]})
        sheet.write_formula("B5", "=SUBTOTAL(109,[Cost])", None, 9)

    game = small("=Deck[[#This Row],[Cost]]+Deck[[#Totals],[Cost]]-MIN(Deck[Cost])", (9, 10, 11), more)
    assert points(game, **{"cards.farm.cost": 7}) == [18, 14, 15]


def test_a_saved_result_holds_only_what_the_formulas_read(small):
    def more(book, sheet):
        hidden = book.add_worksheet("Deal")
        hidden.write_row("A1", [2, "royalty 12%"])
        hidden.hide()

    assert "royalty" not in json.dumps(sim.run(small("=B{r}+Deal!$A$1", more=more), games=10).settings)


CHAIN = (
    '<calcChain xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    '<c r="C2" i="1"/><c r="C3" i="1"/><c r="C4" i="1"/></calcChain>'
)


def as_excel_fills_down(name, part):
    chain = '<Override PartName="/xl/calcChain.xml" ContentType="application/xml"/></Types>'
    link = '<Relationship Id="rId99" Type="http://x/calcChain" Target="calcChain.xml"/></Relationships>'
    part = part.replace("<f>B2+2</f>", '<f t="shared" ref="C2:C4" si="0">B2+2</f>').replace("</Types>", chain)
    part = re.sub(r"<f>B[34]\+2</f>", '<f t="shared" si="0"/>', part).replace(' fullCalcOnLoad="1"', "")
    return part.replace("</Relationships>", link) if name == "xl/_rels/workbook.xml.rels" else part


def copy_of(game, changes, path):
    plan = Plan.of(game)
    copied = SheetCopy(plan, changes, path).of(plan.changed(changes))
    path.write_bytes(copied.content)
    return copied


@needs_libreoffice
def test_overwriting_the_first_of_a_filled_down_formula_leaves_a_sound_workbook(small, tmp_path):
    def more(book, sheet):
        sheet.write_formula("F1", '=LEN(INFO("system"))*0+B3', None, 3)

    game, path = small(edit=as_excel_fills_down, more=more), tmp_path / "new.xlsx"
    assert points(game, **{"cards.keep.cost": 1}) == [4, 5, 3]
    warnings = copy_of(game, {"cards.farm.points": 20, "cards.mine.cost": 8}, path).warnings
    assert [own.rpartition(" ")[2] for own in warnings] == ["Cards!F1.", "Cards!C2."]
    with zipfile.ZipFile(path) as book:
        assert not [name for name in book.namelist() if "calcChain" in name or b"calcChain" in book.read(name)]
    (opened,) = saved_as("xlsx", [path], tmp_path / "opened")
    assert [line[1:3] for line in values_in(opened)["Cards"][1:]] == [[2, 20], [8, 10], [4, 6]]
    assert values_in(opened)["Cards"][0][5] == 8, "what we cannot work out, the spreadsheet does"
    assert points(game, cards=opened, **{"cards.keep.cost": 1}) == [20, 10, 3]


def test_tune_overwrites_no_formula_and_no_part_of_an_array(small, tmp_path):
    settings = {"max": {"score_mean": 9}, "games": 100, "out": tmp_path / "new.xlsx"}
    with pytest.raises(sim.FairdiceError, match="cell C2: the points of Farm is a formula"):
        sim.tune(small(), {"cards.farm.points": "1..9"}, **settings)
    game = small(more=lambda book, sheet: sheet.write_array_formula("C2:C4", "{=B2:B4+2}", None, 4))
    with pytest.raises(sim.FairdiceError, match="cell C3 is part of an array formula"):
        sim.tune(game, {"cards.farm.cost": "1..9"}, rules={"cards.mine.points": 1}, **settings)
