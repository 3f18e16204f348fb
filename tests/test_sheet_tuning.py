"""Targets on options, the search over a whole sheet, and the copy of it that `tune` writes."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import xlsxwriter
from helpers import ADVICE, BRAWL, PIG, ROOT, TOWN, assert_near, fairdice, row
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

import simulator as sim
from simulator._analysis.checkpoint import Checkpoint
from simulator._bots.jobs import TrainingJob
from simulator._commands.sheet_copy.copy import SheetCopy
from simulator._model.design import Plan

SHOP = f"{ROOT}/tests/games/options.py:Shop"
COSTS = [4, 4, 1, 4, 4, 9, 4, 4]
TARGETS = {"max": {"worth": 0.08}, "min": {"pick_rate": 0.15}}
VARY = {"wares.*.cost": "1..9"}


def sheet_text(costs):
    return "Name,Cost,Note\n" + "".join(f"Ware {at},{cost},no. {at}\n" for at, cost in enumerate(costs, 1))


@pytest.fixture
def broken(write):
    return write("wares.csv", sheet_text(COSTS))


def assert_sound(sheet, **settings):
    table = sim.choices(SHOP, rules={"wares": sheet}, seed=77, games=20_000, **settings).wide().drop("None", level=1)
    assert table.worth.max() <= 0.08
    assert table.pick_rate.min() >= 0.15


def test_it_mends_just_the_broken_rows_and_another_run_agrees(broken, tmp_path):
    out, study = tmp_path / "new.csv", tmp_path / "new.toml"
    result = sim.tune(
        SHOP, VARY, **TARGETS, strategy="thrifty", rules={"wares": broken}, out=[out, study], games=30_000
    )
    changes = {
        int(at): (int(old), int(new)) for at, old, new in re.findall(r"Ware (\d): cost (\d) → (\d)", result.finding)
    }
    assert result.ok
    assert {at: old for at, (old, _) in changes.items()} == {3: 1, 6: 9}
    assert out.read_text() == sheet_text([changes.get(at, (0, cost))[1] for at, cost in enumerate(COSTS, 1)])
    assert Path(broken).read_text() == sheet_text(COSTS)
    assert set(result.table.option) == {f"Ware {at}" for at in range(1, 9)}, "passing is no row of the table"
    assert_sound(out, strategy="thrifty")
    assert sim.check(study, seed=5).ok
    result.save(tmp_path / "tune.json")
    loaded = sim.load(tmp_path / "tune.json")
    assert repr(loaded) == repr(result)
    assert len(loaded.plot().axes) == 2


def test_with_a_learned_bot_it_confirms_after_a_long_lesson(broken, tmp_path, monkeypatch):
    taught, run = [], TrainingJob.run
    monkeypatch.setenv("FAIRDICE_PROGRESS", "0")
    monkeypatch.setattr(TrainingJob, "cached", lambda self: None)
    monkeypatch.setattr(TrainingJob, "run", lambda self, *given: taught.append(self) or run(self, *given))
    settings = {"strategy": "learned:effort=0.01", "rules": {"wares": broken}, "games": 20_000}
    result = sim.tune(SHOP, VARY, max={"worth": 0.1}, out=tmp_path / "new.xlsx", **settings)
    assert result.ok
    assert "Ware 3: cost 1 → " in result.finding
    assert [(job.parent is None, job.aim) for job in (taught[0], taught[1], taught[-1])] == [
        (True, "adapt"), (False, "adapt"), (False, "relearn")
    ]  # fmt: skip
    again = sim.choices(
        SHOP, rules={"wares": tmp_path / "new.xlsx"}, strategy="learned:effort=0.01:seed=3", seed=4, games=10_000
    )
    assert again["worth"].drop("None", level=1).max() <= 0.1


def test_it_evens_out_characters(tmp_path):
    table = {"players": 4, "strategy": "random", "games": 200_000}
    vary = {"fighters.*.health": "4..24", "fighters.*.rerolls": "0..3"}
    result = sim.tune(BRAWL, vary, max={"role_gap": 0.05}, out=tmp_path / "new.csv", **table)
    assert result.ok
    assert sim.run(BRAWL, **table)["role_gap"] > 0.2
    assert sim.run(BRAWL, rules={"fighters": tmp_path / "new.csv"}, seed=9, **table)["role_gap"] < 0.05
    assert "rerolls" not in result.finding, "they do nothing for a player who keeps dice at random"


def test_a_stopped_search_goes_on_to_the_same_end(broken, monkeypatch):
    settings = {**TARGETS, "strategy": "thrifty", "rules": {"wares": broken}, "games": 10_000, "seed": 3}
    whole, keep = sim.tune(SHOP, VARY, **settings), Checkpoint.keep

    def stopping(self, point, figures):
        keep(self, point, figures)
        if point == 4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "keep", stopping)
        sim.tune(SHOP, VARY, **settings)
    resumed = sim.tune(SHOP, VARY, **settings)
    assert resumed.table.equals(whole.table)
    assert resumed.timing["games_played"] < whole.timing["games_played"]


def test_where_nothing_meets_the_targets_it_shows_the_nearest_and_writes_no_sheet(broken, tmp_path):
    flags = ["--vary", "wares.*.cost=1..9", "--min", "pick_rate=0.99", "--set", f"wares={broken}", "--games", "2000"]
    told = fairdice("tune", SHOP, *flags, "--strategy", "thrifty", "--out", tmp_path / "new.csv", status=1).stdout
    assert "The nearest miss" in told
    assert "below the minimum of 99%" in told
    assert not (tmp_path / "new.csv").exists()


def test_with_no_solution_it_says_what_else_to_vary():
    result = sim.tune(SHOP, {"wares.*.cost": "3..5"}, max={"turns_mean": 12}, strategy="thrifty", games=300)
    assert not result.ok
    assert "rounds" in " ".join(result._document.lines)


def test_a_target_for_the_whole_game_moves_a_large_sheet_as_one():
    rules = {"cards": ADVICE / "town-180-cards.csv"}
    result = sim.tune(TOWN, {"cards.*.cost": "1..9"}, max={"minutes_mean": 16.5}, rules=rules, games=300)
    assert result.ok
    assert sim.run(TOWN, rules=rules, games=300)["minutes_mean"] > 16.5


def test_the_input_is_overwritten_only_when_asked(broken):
    settings = {"max": {"worth": 0.1}, "strategy": "thrifty", "rules": {"wares": broken}, "games": 5000, "out": broken}
    with pytest.raises(sim.FairdiceError, match="--overwrite"):
        sim.tune(SHOP, {"wares.ware_3.cost": "1..4"}, **settings)
    assert Path(broken).read_text() == sheet_text(COSTS)
    result = sim.tune(SHOP, {"wares.ware_3.cost": "1..4"}, **settings, overwrite=True)
    cost = int(re.search(r"Ware 3: cost 1 → (\d)", result.finding)[1])
    assert Path(broken).read_text() == sheet_text([*COSTS[:2], cost, *COSTS[3:]])


def test_check_catches_a_broken_card_and_leaves_what_is_required(write):
    study = f"game = '{SHOP}'\nstrategy = 'thrifty'\ngames = 5000\n[rules]\nwares = 'wares.csv'\n[targets]\n"
    study += "wares.worth = { max = 0.08, max_increase = 0.1 }\npick_rate = { min = 0.15, max = 0.99 }"
    old, new = write("old/study.toml", study), write("new/study.toml", study)
    write("old/wares.csv", sheet_text([4] * 8))
    write("new/wares.csv", sheet_text(COSTS))
    assert sim.check(old).ok
    result = sim.check(new, old, out=Path(new).with_suffix(".xml"))
    failed = result.table[result.table.verdict == "fail"]
    assert {("worth", "Ware 3"), ("pick_rate", "Ware 6")} == set(zip(failed.metric, failed.option, strict=True))
    assert re.search(r"the worth of Ware 3 is .* wins in 100, above the maximum of 8 wins in 100", result.finding)
    assert "worth of Ware 3 in buy" in Path(new).with_suffix(".xml").read_text()
    assert result.plot().axes


@pytest.mark.parametrize(
    ("game", "vary", "target", "told"),
    [
        (SHOP, VARY, {"worth": 8}, "For 8%, write 0.08"),
        (SHOP, VARY, {"ware.worth": 0.1}, "Did you mean 'wares'"),
        (BRAWL, {"fighters.*.health": "6..24"}, {"worth": 0.1}, "No player was offered any of “fighters”"),
    ],
)
def test_a_target_that_cannot_be_judged_is_refused(game, vary, target, told):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.tune(game, vary, max=target, strategy="random", games=200)


def test_the_report_has_the_cards_and_the_characters(broken, tmp_path):
    def pages(game, **settings):
        sim.report(game, tmp_path / "report.pdf", games=4000, **settings)
        first, *rest = (" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages)
        return first, " ".join(rest)

    first, rest = pages(SHOP, players=2, strategy="thrifty", rules={"wares": broken})
    assert "Is any card broken? Perhaps. Ware 3 is dominant" in first
    assert "Change its cost from 1 to 4." in first
    assert "The cards" in rest
    assert "Ware 6" in first
    first, rest = pages(BRAWL, players=3, strategy="bully")
    rates = sim.run(BRAWL, games=4000)["role_win_rate"]
    assert rates.idxmax() in first
    assert rates.idxmin() in first
    assert "The characters" in rest


def test_the_best_parameter_is_that_of_the_tournament():
    result = sim.tune(PIG, {"hold_at.points": "5..50..15"}, strategy="hold_at:points=10", games=40_000)
    rivals = [f"hold_at:points={points}" for points in (10, 5, 35, 50)]
    rates = sim.tournament(PIG, strategy=[*rivals, "hold_at"], games=40_000, seed=1)
    best = row(rates, "win_rate", strategy="hold_at", opponent=rivals[0])
    assert best["value"] == rates["win_rate"].xs(rivals[0], level="opponent").max()
    assert "with points 20" in result.finding
    assert_near(row(result, "win_rate", rank=1), best["value"], (best["high"] - best["low"]) / 4)
    assert sim.tune(**result.settings).table.equals(result.table)
    assert result.plot().axes


def test_alone_the_best_parameters_are_the_quickest_and_many_are_searched_one_at_a_time(write):
    game = """
        from simulator import *
        class Hill(Game):
            players = Seats(min=1, max=1)
            aim = Choice()
            def turn(self, me):
                if self.roll(100) > 3 * (abs(self.aim(range(30)) - 7) + abs(self.aim(range(29)) - 21)):
                    self.win(me)
        class Climber(Strategy):
            x, y = 12, 12
            def aim(self, view, options):
                return self.x if len(options) == 30 else self.y
    """
    result = sim.tune(write("hill.py", game), {"climber.x": "0..28", "climber.y": "0..28"}, games=20_000)
    assert "with x 7, y 21" in result.finding


def copied(source, target, changes, varied=("wares.ware_1.cost", "wares.ware_2.cost")):
    plan = Plan.of(SHOP, rules={"wares": source})
    target.write_bytes(SheetCopy(plan, varied, target).of(plan.changed(changes)).content)
    return target


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize(("delimiter", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r\n")])
def test_a_text_sheet_keeps_every_other_byte(encoding, delimiter, ending, tmp_path):
    lines = ["Żółta gra|", "", 'Note|Name|"Cost"', '"a|""b""', 'c"|Ware 1| {0}', '=1+1|Ware 2|"{1}"', "|Ware 3|4"]
    text = ending.join(lines).replace("|", delimiter)
    (tmp_path / "old.csv").write_bytes(text.format(4, 5).encode(encoding))
    new = copied(tmp_path / "old.csv", tmp_path / "new.csv", {"wares.ware_1.cost": 12, "wares.ware_2.cost": 1})
    assert new.read_bytes() == text.format(12, 1).encode(encoding)


def workbook(path, merged=False):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write("A1", "keep me")
        sheet, red = book.add_worksheet("Wares"), book.add_format({"font_color": "red", "num_format": "0.0"})
        sheet.write_row("B3", ["Name", "Cost", "Double"])
        sheet.write_column("B4", ["Ware 1", "Ware 2"])
        sheet.write_formula("D4", "=2*C4", None, 8)
        if merged:
            sheet.merge_range("C4:C5", 4, red)
        else:
            sheet.write("C4", 4, red)
            sheet.write_string("C5", "5")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Wares!$C$4:$C$5"})
        sheet.insert_chart("G2", chart)
    return path


def test_a_workbook_keeps_its_formats_formulas_charts_and_other_sheets(tmp_path):
    changes = {"wares.ware_1.cost": 7, "wares.ware_2.cost": 2, "wares.ware_2.points": 9}
    new = copied(workbook(tmp_path / "old.xlsx"), tmp_path / "new.xlsx", changes)
    cells = CalamineWorkbook.from_path(new).get_sheet_by_name("Wares").to_python()
    assert cells == [["Name", "Cost", "Double", "points"], ["Ware 1", 7, 14, ""], ["Ware 2", 2, "", 9]]
    with zipfile.ZipFile(tmp_path / "old.xlsx") as before, zipfile.ZipFile(new) as after:
        assert before.namelist() == after.namelist()
        changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
        assert changed == {"xl/worksheets/sheet2.xml"}
        assert re.search(rb'<c r="C4" s="1".*<f>2\*C4</f>.*<drawing r:id', after.read("xl/worksheets/sheet2.xml"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Name;Cost;Weight\nA;1;0,5\nB;2;2\n", "Name;Cost;Weight\nA;1;0,125\nB;2;1,1250\n"),
        ("Name;Cost;Weight\nA;1;0.5\nB;2;2\n", "Name;Cost;Weight\nA;1;0.125\nB;2;1.125\n"),
        ('Name,Cost,Weight\nA,1,"0,5"\nB,2,2\n', 'Name,Cost,Weight\nA,1,"0,125"\nB,2,"1,1250"\n'),
        ("Name\tWeight\tPrice\nA\t1\t2,50\nB\t50 %\t\n", "Name\tWeight\tPrice\nA\t0,125\t2,50\nB\t112,5 %\t\n"),
        ("Name,Rare,Weight\nA,Ja,1\nB,Ja,2\n", "Name,Rare,Weight\nA,Ja,0.125\nB,Nein,1.125\n"),
    ],
)
def test_a_text_sheet_keeps_its_style_of_numbers_and_switches(old, new, tmp_path):
    @dataclass(frozen=True)
    class Card:
        name: str
        weight: float
        rare: bool = False

    class Options(sim.Rules):
        cards = sim.Table(Card, tmp_path / "old.csv")

    class Weighing(sim.Game):
        rules = Options()

        def turn(self, me):
            self.end()

    (tmp_path / "old.csv").write_text(old)
    changes, plan = {"cards.a.weight": 0.125, "cards.b.weight": 1.125, "cards.b.rare": False}, Plan.of(Weighing)
    content = SheetCopy(plan, changes, tmp_path / "new.csv").of(plan.changed(changes)).content
    assert content.decode() == new
    (tmp_path / "new.csv").write_bytes(content)
    assert [card.weight for card in Plan.of(Weighing, rules={"cards": tmp_path / "new.csv"}).rule("cards")] == [
        0.125,
        1.125,
    ]


def test_another_kind_of_file_gets_all_the_values(write, tmp_path):
    source = write("old.csv", "Name,Cost,Note\nWare 1,4,=1+1\nWare 2,5,007\n")
    new = copied(source, tmp_path / "new.xlsx", {"wares.ware_2.cost": 2})
    cells = CalamineWorkbook.from_path(new).get_sheet_by_index(0).to_python()
    assert cells == [["Name", "Cost", "Note"], ["Ware 1", 4, "=1+1"], ["Ware 2", 2, "007"]]
    back = copied(new, tmp_path / "back.tsv", {"wares.ware_1.cost": 3})
    assert [ware.cost for ware in Plan.of(SHOP, rules={"wares": back}).design().rules.wares] == [3, 2]


def test_a_merged_cell_is_refused_before_the_search(tmp_path):
    with pytest.raises(sim.FairdiceError, match="cell C4 is merged"):
        copied(workbook(tmp_path / "old.xlsx", merged=True), tmp_path / "new.xlsx", {})
