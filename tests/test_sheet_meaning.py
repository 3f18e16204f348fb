"""A sheet means what it says: its names, its lists, which rows are rows, and its letters."""

import zipfile
from dataclasses import dataclass, make_dataclass
from enum import IntEnum
from typing import Literal

import pytest
import xlsxwriter
from helpers import DATA, python

import simulator as sim
from simulator import Table
from simulator._commands.sheet_copy.copy import SheetCopy
from simulator._model.design import Plan
from simulator.games.tierarzt._deck_reader import read_deck


@dataclass(frozen=True)
class Card:
    name: str
    points: int


@pytest.fixture
def table(tmp_path):
    def table(content, row=Card, **keywords):
        (tmp_path / "cards.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return Table(row, tmp_path / "cards.csv", **keywords).default

    return table


def game_of(source, **keywords):
    class Options(sim.Rules):
        cards = Table(Card, source, **keywords)

    class Sheet(sim.Game):
        rules = Options()

        def turn(self, me):
            self.end()

    return Sheet


def names(rows):
    return [row.name for row in rows]


Slot = IntEnum("Slot", ["NONE", "HAND"], start=0)
CELLS = [
    (Literal["+1", "-1"], ["+1", "-1", "−1", "1"], ["+1", "-1", "-1", "+1"]),
    (Literal["A♠", "A♥"], ["A♠", "a ♥\ufe0f"], ["A♠", "A♥"]),
    (Literal["a", "A", "dark_green"], ["a", "A", "Dark-Green"], ["a", "A", "dark_green"]),
    (Literal["काल", "कील"], ["कील", "काल"], ["कील", "काल"]),
    (str, ["👨\u200d🔬", "\u200dMill\u200b"], ["👨\u200d🔬", "Mill"]),
    (Slot | None, ["none", "-", "Hand"], [Slot.NONE, None, Slot.HAND]),
    (bool, ["T", "F", "✔\ufe0f"], [True, False, True]),
    (int, ["55.000000000000007", "2.9999999999999996"], [55, 3]),
    (
        tuple[int, ...],
        ["-2 -1 0 1 2", "-2 - 1", "+1 +2", "1/5/6", "2\n4"],
        [(-2, -1, 0, 1, 2), (-2, -1, 0, 1), (1, 2), (1, 5, 6), (2, 4)],
    ),
    (
        tuple[str, ...],
        ["Gold: +2, Food: -1", "Pierce 3+|Slow", "Heavy\nSlow", "Strike+ + 2d6+3", "+1 Card +2 Actions", "ore+2 wood"],
        [
            ("Gold: +2", "Food: -1"),
            ("Pierce 3+", "Slow"),
            ("Heavy", "Slow"),
            ("Strike+", "2d6+3"),
            ("+1 Card +2 Actions",),
            ("ore", "wood", "wood"),
        ],
    ),
    (tuple[Literal["2 Handed", "A+B", "none"], ...], ["2 handed, A+B", "none"], [("2 Handed", "A+B"), ("none",)]),
]


def cells_as(table, kind, cells):
    row = make_dataclass("Row", [("name", str), ("cell", kind)], frozen=True)
    return [own.cell for own in table("name,cell\n" + "".join(f'x,"{cell}"\n' for cell in cells), row)]


@pytest.mark.parametrize(("kind", "cells", "meant"), CELLS, ids=range(len(CELLS)))
def test_a_cell_is_what_was_typed(kind, cells, meant, table):
    assert cells_as(table, kind, cells) == meant


@pytest.mark.parametrize(
    ("kind", "cell", "told"),
    [
        (Literal["-1", "2"], "1", "expected one of"),
        (Literal["Strike"], "Strike+", "expected one of"),
        (Literal["ab", "AB"], "Ab", "more than one"),
        (tuple[int, ...], "01/05/26", "made a date of it"),
        (tuple[int, ...], "1/5/2026", "made a date of it"),
        (tuple[int, ...], "2-Mar", "made a date of it"),
        (range, "02.03.26", "made a date of it"),
        (tuple[str, ...], "#REF!", "a formula without a value"),
        (int, "55.001", "a whole number"),
    ],
)
def test_a_cell_that_would_be_a_guess_is_refused(kind, cell, told, table):
    with pytest.raises(sim.FairdiceError, match=f"row 2, column B .*{told}"):
        cells_as(table, kind, [cell])


def test_a_point_among_decimal_commas_is_refused(table):
    with pytest.raises(sim.FairdiceError, match=r"row 3, column B: 1\.500 could have thousands"):
        cells_as(table, float, ["2,5", "1.500"])


def test_names_that_differ_in_a_sign_or_a_mark_are_different_rows(table, tmp_path):
    typed = ["Strike", "Strike+", "काल", "कील", "+1", "-1", "K♠", "K♥", "Ace", "ace", "Fire-Ball!"]
    rows = table("name,points\n" + "".join(f"{name},{at * at}\n" for at, name in enumerate(typed)))
    assert [repr(rows[name]) for name in typed] == typed
    assert [rows[key] for key in rows.keys] == list(rows)
    assert [rows[name].name for name in ("STRIKE+", "fire_ball", "strike_2")] == ["Strike+", "Fire-Ball!", "Strike+"]
    for name in ("Strike-", "k", "कुल", "ACE"):
        with pytest.raises(sim.FairdiceError, match="no row called"):
            rows[name]
    cards = Plan.of(game_of(tmp_path / "cards.csv"), rules={"cards.Strike+.points": 99}).design().rules.cards
    assert [card.points for card in cards[:2]] == [0, 99]


def test_a_column_with_a_sign_serves_only_where_there_is_no_plain_one(table):
    assert table("Name,Points+,Points\nA,1,2\n")[0].points == 2
    assert table("Name,+Points\nA,1\n")[0].points == 1


@pytest.mark.parametrize(
    ("body", "played", "note"),
    [
        ("Pair,2\nRun,5\nGrand Total,7", "Pair Run", "as a total of the rows above: row 4 (“Grand Total”)"),
        ("Pair,2\nRun,5\nSum,7", "Pair Run Sum", "though it looks like a total: row 4 (“Sum”)"),
        ("A,2\nB,5\nC,1\nSumme,8", "A B C", "as a total of the rows above: row 5"),
        (
            "A,1\nB,2\nSubtotal,3\nC,4\nSubtotal,4\nTOTAL:,7",
            "A B C",
            "rows 4 (“Subtotal”), 6 (“Subtotal”), 7 (“TOTAL:”)",
        ),
        ("A,2\nB,4\nAverage,3", "A B", "row 4 (“Average”)"),
        ("A,2\nB,5\nC,1\nYhteensä,8", "A B C Yhteensä", "though it looks like a total: row 5"),
        ("A,2\nB,5\n,7", "A B", "as a total of the rows above: row 4"),
        ("A,2\nTotal,5\nB,1", "A Total B", "though it looks like a total: row 3"),
        ("A,2\n# later\nB,1", "A B", "as a comment: row 3 (“# later”)"),
        ("A,2\nTotal War,3\n#1,4\n# 1 Fan,5", "A Total War #1 # 1 Fan", None),
    ],
)
def test_no_row_is_dropped_or_added_without_a_word(body, played, note, table):
    rows = table(f"Name,Points\n{body}\n")
    assert " ".join(names(rows)) == played
    assert [note in own for own in rows.notes] == [True] if note else not rows.notes


def test_typed_totals_still_add_up_in_the_corrected_sheet(table, tmp_path):
    text = "Name,Points\nA,{}\nB,2\nSubtotal,{}\nC,6\nSubtotal,6\nTotal,{}\nAverage,{}\n"
    table(text.format(1, 3, 9, 3))
    plan, change = Plan.of(game_of(tmp_path / "cards.csv")), {"cards.a.points": 4}
    copied = SheetCopy(plan, change, tmp_path / "new.csv").of(plan.changed(change))
    assert copied.content.decode() == text.format(4, 6, 12, 4)


def test_rows_outside_the_table_are_named(table):
    notes = " ".join(table("My game\nOld,1,\nName,Points,Art\nA,2,\n,,to do\n").notes)
    assert "above the header: row 2 (“Old”)" in notes
    assert "empty in the game's columns: row 5 (“to do”)" in notes


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Name,Points\nA,2\nB,5\nTotal,9\n", "row 4: is “Total” a row to play, or a total"),
        ('Name,Points,Text\nPair,2,"Nice\nRun,5,ok\nSet,7,fine\n', "line 2: a quote opens here"),
        ('Name,Points,Text\nA,1,ok\nPair,2,"Nice\nRun,5,ok\nSet,7,"fine"\n', "line 3: a quote opens here"),
    ],
)
def test_an_ambiguous_row_is_refused(text, told, table):
    with pytest.raises(sim.FairdiceError, match=told):
        table(text)


@pytest.mark.parametrize(
    "text",
    [
        "# of copies,Name,Points\n2,Mill,3\n1,Inn,4\n",
        'Name;Points;Text\nMill;3;"On a 1, gain.\nOn a 6, draw."\nInn;4;"On a 1, gain.\nOn a 6, draw."\n',
        "My game, v2\nBy me, today\nName;Points;Price\nMill;3;1,5\nInn;4;2,5\n",
        'Name,Points,Text\nMill,3,a 6" board; or a|b\nInn,4,"Big" one; or c|d\n',
        "sep=:\rName:Points\rMill:3\rInn:4\r\x1a",
    ],
)
def test_the_separator_and_the_header_are_found(text, table):
    assert [(row.name, row.points) for row in table(text)] == [("Mill", 3), ("Inn", 4)]


@pytest.mark.parametrize(
    ("encoding", "typed"),
    [
        ("cp1252", "Leñador Montaña Forêt"), ("cp1252", "Bonus±1 Miner’s"), ("cp1252", "Mühle Bäcker Straße"),
        ("cp1250", "Młyn Kuźnia Łąka"), ("cp1250", "Łąka Świątynia Wąż"), ("cp1251", "Мельница Кузница"),
        ("cp932", "ドラゴン 剣士"), ("mac-roman", "Mühle Bäcker"), ("utf-16", "Żuraw"), ("utf-16-be", "Żuraw"),
    ],
)  # fmt: skip
def test_letters_are_as_typed_also_in_the_corrected_sheet(encoding, typed, table, tmp_path):
    text = "Name;Points\r\n" + "".join(f"{name};2{at}\r\n" for at, name in enumerate(typed.split()))
    rows = table(text.encode(encoding))
    assert names(rows) == typed.split()
    assert [encoding in note for note in rows.notes] == [True] * (not encoding.startswith("utf"))
    plan, change = Plan.of(game_of(tmp_path / "cards.csv")), {f"cards.{rows[0].name}.points": 7}
    copied = SheetCopy(plan, change, tmp_path / "new.csv").of(plan.changed(change))
    assert copied.content == text.replace(";20", ";7").encode(encoding)


def test_a_declared_encoding_replaces_the_guess_but_not_unicode(table):
    for encoding in ("cp1252", "utf-8"):
        assert names(table("Name,Points\nForêt,1\n".encode(encoding), encoding="windows-1252")) == ["Forêt"]
    with pytest.raises(sim.FairdiceError, match="no encoding 'ansi-ish'"):
        table("", encoding="ansi-ish")


def test_an_error_in_an_xls_is_no_blank():
    row = make_dataclass("Row", [("name", str), ("copies", int, 1)], frozen=True)
    with pytest.raises(sim.FairdiceError, match=r"row 2, column C \(Copies\).* a formula without a value"):
        _ = Table(row, DATA / "error.xls").default


def test_several_worksheets_make_one_table_and_are_corrected_in_place(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "cards.xlsx") as book:
        for name, grid in {
            "Elves": [["Name", "Points"], ["Archer", 2]],
            "Dwarves": [["Points", "Name"], [4, "Miner"]],
        }.items():
            sheet = book.add_worksheet(name)
            for line, cells in enumerate(grid):
                sheet.write_row(line, 0, cells)
    plan, change = Plan.of(game_of(tmp_path / "cards.xlsx", sheet=["dwarves", "Elves"])), {"cards.*.points": 9}
    assert [(own.name, own.points) for own in plan.rule("cards")] == [("Miner", 4), ("Archer", 2)]
    copy = SheetCopy(plan, ["cards.miner.points", "cards.archer.points"], tmp_path / "new.xlsx")
    copy.path.write_bytes(copy.of(plan.changed(change)).content)
    assert [own.points for own in plan.changed({"cards": copy.path}).rule("cards")] == [9, 9]
    with pytest.raises(sim.FairdiceError, match="can hold one sheet, and 2"):
        SheetCopy(plan, ["cards.miner.points"], tmp_path / "new.csv")


def write_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"' for own in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="Cards">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as file:
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )


def ods_row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def ods_cell(value, times=1):
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    held = "" if value is None else f" office:value-type={kind}"
    text = (
        ""
        if value is None
        else f"<office:annotation><text:p>a note</text:p></office:annotation><text:p>{value}</text:p>"
    )
    return f'<table:table-cell table:number-columns-repeated="{times}"{held}>{text}</table:table-cell>'


def test_an_ods_saves_alike_rows_and_cells_as_one(tmp_path):
    header = ods_row(*map(ods_cell, ("Name", "Other", "Points")))
    write_ods(tmp_path / "cards.ods", header + ods_row(ods_cell("Copper"), ods_cell(1, times=2), times=3))
    plan, change = Plan.of(game_of(tmp_path / "cards.ods")), {"cards.copper_2.points": 5}
    assert list(map(repr, plan.rule("cards"))) == ["Copper", "Copper 2", "Copper 3"]
    (tmp_path / "new.ods").write_bytes(SheetCopy(plan, change, tmp_path / "new.ods").of(plan.changed(change)).content)
    assert [own.points for own in plan.changed({"cards": tmp_path / "new.ods"}).rule("cards")] == [1, 5, 1]


def test_a_stray_far_cell_takes_no_memory(tmp_path):
    for name, far in (("low.xlsx", "Z1048576"), ("corner.xlsx", "XFD1048576")):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column("B3", ["Name", "Mill"])
            sheet.write_column("D3", ["Points", 3])
            sheet.write(far, "oops")
    rows = ods_row(ods_cell("Name"), ods_cell("Points")) + ods_row(ods_cell("Mill"), ods_cell(3))
    gap = ods_row(ods_cell(None, 16_384), times=1_000_000) + ods_row(ods_cell(None, 16_000), ods_cell("oops"))
    write_ods(tmp_path / "far.ods", rows + gap)
    code = f"""
        import pathlib, psutil, typing, simulator as sim
        Card = typing.NamedTuple("Card", [("name", str), ("points", int)])
        print([tuple(sim.Table(Card, file).default[0]) for file in pathlib.Path({str(tmp_path)!r}).iterdir()])
        memory = psutil.Process().memory_info()
        status = pathlib.Path("/proc/self/status")
        peak = [line for line in status.read_text().splitlines() if "VmHWM" in line] if status.exists() else []
        print(int(peak[0].split()[1]) * 1024 if peak else getattr(memory, "peak_wset", memory.rss))
    """
    found, peak = python(code).splitlines()
    assert found == repr([("Mill", 3)] * 3)
    assert int(peak) < 120e6


def test_a_deck_names_the_rows_that_it_leaves_out(write):
    deck = read_deck(write("deck.csv", "animal,medicine,count\nowl,pill,2\n# 1 bat,syrup,3\nTotal,,5\n"))
    assert len(deck.tiles) == 5
    assert "as a total of the rows above: row 4" in deck.notes[0]
