"""Whatever is written opens again, no finished run is lost, and no file of a user's is taken for our fault."""

import errno
import io
import json
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from helpers import DATA, ORCHARD, fairdice

import simulator as sim
from simulator._cli.commands import fairdice as commands
from simulator._present import parquet

TOO_LONG_FOR_A_FOOTER = 101_000_000
NEVER_DONE = 10**13


@pytest.fixture
def huge_result():
    data = json.loads((DATA / "format-1" / "sweep.json").read_text(encoding="utf-8"))
    return json.dumps(data | {"lines": ["x" * TOO_LONG_FOR_A_FOOTER]})


def test_a_result_too_large_for_a_footer_opens_here_and_in_pandas(huge_result, write, tmp_path):
    result, file = sim.load(write("huge.json", huge_result)), tmp_path / "huge.parquet"
    result.save(file)
    assert pq.read_metadata(file).serialized_size < 100_000
    assert pd.read_parquet(file).equals(result.table)
    assert sim.load(file)._document == result._document
    assert json.loads(pq.read_schema(file).metadata[b"fairdice"])["format"] > 1, "the first release asks for an upgrade"


def test_the_first_releases_oversized_footer_opens(huge_result, tmp_path):
    file = tmp_path / "old.parquet"
    pq.write_table(pa.table({"value": [1.0]}).replace_schema_metadata({b"fairdice": huge_result}), file)
    assert sim.load(file)._document.rows == json.loads(huge_result)["rows"]


def test_a_small_result_stays_whole_in_the_footer(tmp_path):
    result = sim.run("kurnik", games=10, out=tmp_path / "run.parquet")
    stored = json.loads(pq.read_schema(tmp_path / "run.parquet").metadata[b"fairdice"])
    assert (stored["format"], stored["rows"]) == (1, result._document.rows)


def test_parquet_without_a_result_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_IN_FOOTER", 0)
    sim.run("kurnik", games=10, out=tmp_path / "run.parquet")
    pq.write_table(pq.read_table(tmp_path / "run.parquet"), tmp_path / "without its appendix.parquet")
    pq.write_table(pa.table({"value": [1.0]}), tmp_path / "bare.parquet", store_schema=False)
    for name in ("without its appendix.parquet", "bare.parquet"):
        with pytest.raises(sim.FairdiceError, match="damaged"):
            sim.load(tmp_path / name)


@pytest.fixture
def held_open(tmp_path, monkeypatch):
    """Makes files that cannot be replaced, as on Windows once Excel has opened them during a run."""
    held, replace = set(), Path.replace

    def refuse(path, target):
        if target in held:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    def hold(name, content="earlier"):
        (tmp_path / name).write_text(content)
        held.add((tmp_path / name).resolve())
        return tmp_path / name

    monkeypatch.setattr(Path, "replace", refuse)
    return hold


def test_a_run_is_kept_beside_files_that_cannot_be_replaced(held_open, tmp_path):
    table, games = held_open("run.csv"), held_open("games.parquet")
    (tmp_path / "run-2.csv").write_text("earlier")
    with pytest.warns(UserWarning, match="saved as"):
        result = sim.run("kurnik", games=50, out=[table, tmp_path / "run.json"], games_out=games)
    assert [re.findall(r"saved as '.*[/\\](.*)'", warning) for warning in result.warnings] == [
        ["run-3.csv"],
        ["games-2.parquet"],
    ]
    assert list(pd.read_csv(tmp_path / "run-3.csv").value) == pytest.approx(list(result.table.value))
    assert pd.read_parquet(tmp_path / "games-2.parquet").equals(result.games())
    assert sim.load(tmp_path / "run.json").table.equals(result.table)
    assert {file.read_text() for file in (table, games, tmp_path / "run-2.csv")} == {"earlier"}
    assert len(list(tmp_path.iterdir())) == 6


def test_a_report_names_the_file_that_it_was_kept_as(held_open, tmp_path):
    held_open("report.figures.json")
    with pytest.warns(UserWarning, match="saved as"):
        result = sim.report(ORCHARD, held_open("report.pdf"), players=2, games=50)
    assert "The report is report-2.pdf." in repr(result)
    assert (tmp_path / "report-2.pdf").read_bytes().startswith(b"%PDF")
    assert sim.load(tmp_path / "report.figures-2.json").finding == result.finding


def test_a_deck_is_kept_beside_a_file_that_cannot_be_replaced(held_open, tmp_path, capsys):
    commands.main(["games", "tierarzt", "--out", str(held_open("deck.csv", ""))], standalone_mode=False)
    assert f"--set deck={tmp_path / 'deck-2.csv'}" in capsys.readouterr().out
    assert len(pd.read_csv(tmp_path / "deck-2.csv")) == 30


def test_a_locked_file_is_refused_before_playing_but_not_after(tmp_path, monkeypatch):
    result, file, open_ = sim.run("kurnik", games=10), tmp_path / "run.json", Path.open
    file.write_text("earlier")

    def refuse(path, mode="r", *arguments, **keywords):
        if path == file and mode != "r":
            raise PermissionError(errno.EACCES, "Permission denied")
        return open_(path, mode, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(sim.FairdiceError, match="close the file"):
        sim.run("kurnik", games=NEVER_DONE, out=file)
    with pytest.warns(UserWarning, match=r"saved as '.*run-2\.json'"):
        result.save(file)
    assert (file.read_text(), sim.load(tmp_path / "run-2.json").finding) == ("earlier", result.finding)


def test_one_output_that_fails_costs_neither_the_others_nor_the_printed_result(tmp_path):
    done = fairdice("exact", ORCHARD, "--out", "plot.png", "--out", "exact.json", status=2, cwd=tmp_path)
    assert sim.load(tmp_path / "exact.json").finding in done.stdout
    assert (done.stderr.count("\n"), "nothing to plot" in done.stderr) == (1, True)
    assert [file.name for file in tmp_path.iterdir()] == ["exact.json"]


def test_a_full_disk_leaves_the_result_with_the_error(tmp_path, monkeypatch):
    def run_out_of_space(writer, table):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pq.ParquetWriter, "write_table", run_out_of_space)
    with pytest.raises(sim.FairdiceError, match="No space") as raised:
        sim.run("kurnik", games=50, out=tmp_path / "run.json", games_out=tmp_path / "games.parquet")
    assert raised.value.result.table.equals(sim.load(tmp_path / "run.json").table)
    assert [file.name for file in tmp_path.iterdir()] == ["run.json"]


def brackets(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (f"players = {brackets(5000)}", "nests"),
        (f"players = {brackets(300)}", "nests"),
        (f"title = {'{ a = ' * 5000}1{' }' * 5000}", "nests"),
        (f"title{'.a' * 2000} = 1", "nests"),
        (f"seed = {'9' * 5000}", "digits"),
    ],
    ids=["lists", "lists that parse", "tables", "dotted keys", "digits"],
)
def test_an_absurd_study_is_bad_input(line, told, write):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.check(write("study.toml", f'game = "kurnik"\n{line}\n'))


@pytest.mark.parametrize("depth", [600, 5000])
def test_a_deeply_nested_result_is_bad_input(depth, write):
    text = (DATA / "format-1" / "run.json").read_text(encoding="utf-8")
    with pytest.raises(sim.FairdiceError, match="damaged"):
        sim.load(write("run.json", text.replace('"rules": {', f'"rules": {{"deep": {brackets(depth)}, ', 1)))


@pytest.mark.parametrize("source", [f"x = {brackets(5000)}", f"x = {'-' * 5000}1", f"x = 1{' + 1' * 50_000}"], ids=len)
def test_a_deeply_nested_game_file_is_bad_input(source, write):
    with pytest.raises(sim.FairdiceError, match=r"deep\.py"):
        sim.run(write("deep.py", source))


def test_a_stray_far_cell_in_a_deck_is_bad_input(tmp_path):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for at, cells in enumerate([["animal", "medicine"], ["owl", "pill"], ["bat", "syrup"]]):
            sheet.write_row(at, 0, cells)
        sheet.write("XFD1048576", "stray")
    (tmp_path / "deck.xlsx").write_bytes(content.getvalue())
    assert "deck.xlsx" in fairdice("run", "tierarzt", "--set", "deck=deck.xlsx", status=2, cwd=tmp_path).stderr


WIDE = """
    from simulator import Count, Game, List, Player, Seats

    class Walker(Player):
        steps = Count()

    class Wide(Game):
        players = Seats(Walker, default=2)
        NAME = List(SIZE)

        def turn(self, me):
            self.NAME[self.roll(SIZE) - 1] += 1
            me.steps += 1
            if self.round == 3:
                self.win(me)
"""


def wide_game(write, name="cells", size=990_000):
    return write("wide.py", WIDE.replace("NAME", name).replace("SIZE", str(size)))


def test_state_too_wide_for_a_table_is_refused_before_playing(write, tmp_path):
    game, told = wide_game(write), "Rename 'cells' to '_cells'"
    with pytest.raises(sim.FairdiceError, match=told):
        sim.run(game, games=NEVER_DONE, games_out=tmp_path / "games.parquet")
    result = sim.run(game, games=2)
    for table in (result.games, result.turns):
        with pytest.raises(sim.FairdiceError, match=told):
            table()


def test_the_renamed_state_is_left_out(write, tmp_path):
    result = sim.run(wide_game(write, "_cells"), games=3, games_out=tmp_path / "games.parquet")
    assert list(pd.read_parquet(tmp_path / "games.parquet").seat1_steps) == [3, 3, 3]
    assert list(result.turns([0])) == ["game", "turn", "round", "seat", "moved", "sits_out", "steps"]


def test_more_wide_games_than_a_file_can_list_are_refused_before_playing(write, tmp_path):
    with pytest.raises(sim.FairdiceError, match="holds at most 499,000 games"):
        sim.run(wide_game(write, size=10_000), games=NEVER_DONE, games_out=tmp_path / "games.parquet")


def test_a_replay_leaves_out_state_that_is_too_wide(write):
    result = sim.replay(wide_game(write), quick=True)
    assert result.table.state.iloc[-1] == {"seat1_sits_out": 0, "seat1_steps": 3, "seat2_sits_out": 0, "seat2_steps": 2}
    assert "leaves out 'cells'" in result.warnings[-1]
