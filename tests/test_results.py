"""Saving, loading, showing and plotting results."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import DATA, ORCHARD, PIG, fairdice
from matplotlib.figure import Figure
from python_calamine import CalamineWorkbook

import simulator as sim
from simulator._engine.session import Session

SEED = 2**64 - 1
FEW = {"games": 400, "seed": SEED}
STUDY = DATA / "format-1" / "study.toml"
MAKERS = {
    "run": lambda: sim.run("kurnik", detail=True, players=3, **FEW),
    "run alone": lambda: sim.run(PIG, players=1, games=1),
    "run together": lambda: sim.run(ORCHARD, detail=True, **FEW),
    "run unfinished": lambda: sim.run("kurnik", detail=True, players=3, max_turns=3, **FEW),
    "sweep": lambda: sim.sweep("kurnik", {"fox": "off,all_hens"}, **FEW),
    "sweep of three": lambda: sim.sweep("kurnik", {"goal": "3,4", "flu": "true,false", "hen_price": "2,3"}, **FEW),
    "compare unfinished": lambda: sim.compare("kurnik", {"goal": 30}, max_turns=90, **FEW),
    "impact": lambda: sim.impact(ORCHARD, **FEW),
    "tournament": lambda: sim.tournament(PIG, **FEW),
    "tournament together": lambda: sim.tournament(ORCHARD, **FEW),
    "exact": lambda: sim.exact("tierarzt"),
    "check": lambda: sim.check(STUDY),
    "check against": lambda: sim.check(STUDY, STUDY),
    "tune": lambda: sim.tune("kurnik", {"goal": "3..9"}, max={"turns_mean": 50}, **FEW),
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_saved_result_opens_whole_and_plots_again(name, tmp_path):
    result = MAKERS[name]()
    for ending in (".json", ".parquet", ".csv", ".xlsx", ".md", ".svg"):
        result.save(tmp_path / f"result{ending}")
    for ending in (".json", ".parquet"):
        loaded = sim.load(tmp_path / f"result{ending}")
        assert loaded._document == result._document
    loaded.save(tmp_path / "again.svg")
    assert (tmp_path / "again.svg").read_bytes() == (tmp_path / "result.svg").read_bytes()
    for read, ending in ((pd.read_parquet, ".parquet"), (pd.read_csv, ".csv")):
        assert list(read(tmp_path / f"result{ending}").value) == pytest.approx(list(result.table.value), nan_ok=True)
    assert "<table>" in result._repr_html_()


def test_the_largest_seed_survives_every_format(tmp_path):
    files = {
        ending: tmp_path / f"result{ending}" for ending in (".json", ".parquet", ".csv", ".xlsx", ".md", ".svg", ".png")
    }
    sim.run("tierarzt", **FEW, out=list(files.values()))
    assert dict(CalamineWorkbook.from_path(files.pop(".xlsx")).get_sheet_by_name("settings").to_python())[
        "seed"
    ] == str(SEED)
    for file in files.values():
        assert str(SEED).encode() in file.read_bytes()
        assert b"deck is assumed" in file.read_bytes()


def test_a_saved_run_plays_again_without_its_deck_file(write, tmp_path):
    deck = write("deck.csv", "animal,medicine,count\n=owl,pill,9\n@bat,syrup,9\n")
    result = sim.run("tierarzt", rules={"deck": deck, "goal": 2}, games=300, out=tmp_path / "run.json")
    Path(deck).unlink()
    loaded = sim.load(tmp_path / "run.json")
    assert loaded.games().equals(result.games())
    again = {name: value for name, value in loaded.settings.items() if name not in ("code", "version")}
    assert sim.run(**again).table.equals(result.table)


def test_users_text_stays_text(write, tmp_path):
    deck = write("deck.csv", "animal,medicine,count\n=1+1,<b>$x$,9\n")
    result = sim.exact(
        "tierarzt", rules={"deck": deck, "goal": 1}, out=[tmp_path / f"t.{e}" for e in ("xlsx", "csv", "md", "svg")]
    )
    assert CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0).to_python()[1][-1] == "=1+1 (<b>$x$)"
    assert pd.read_csv(tmp_path / "t.csv").tile[0] == "'=1+1 (<b>$x$)"
    assert "=1+1 (&lt;b&gt;$x$)" in (tmp_path / "t.svg").read_text(encoding="utf-8")
    assert "&lt;b&gt;" in (tmp_path / "t.md").read_text(encoding="utf-8")
    assert "&lt;b&gt;" in result._repr_html_()


@pytest.fixture
def project(tmp_path, write):
    """A folder with a game, its helper, a strategy and a saved comparison; and the games of that."""
    write("old/rules/helper.py", "BUST = 1  # Loses the turn.\n")
    text = Path(PIG).read_text(encoding="utf-8").replace("die == 1", "die == BUST")
    game = write("old/rules/pig.py", text.replace("from simulator", "from helper import BUST\nfrom simulator"))
    bold = write(
        "old/bold.py",
        "from simulator import *\nclass Bold(Strategy):\n  def roll_again(s, v): return v.at_stake < 30",
    )
    (tmp_path / "old" / "results").mkdir()
    result = sim.compare(game, {"strategy": bold}, games=50, out=tmp_path / "old" / "results" / "run.json")
    return tmp_path / "old", result.games()


def test_a_result_plays_again_after_its_folder_has_moved(project, tmp_path):
    folder = project[0].rename(tmp_path / "new place")
    assert sim.load(folder / "results" / "run.json").games().equals(project[1])
    (folder / "rules" / "helper.py").write_text("BUST = 2")
    with pytest.raises(sim.FairdiceError, match="gone or has changed"):
        sim.load(folder / "results" / "run.json").games()


@pytest.mark.parametrize("has_syntax", [True, False], ids=["new", "as format 1 was first written"])
@pytest.mark.parametrize(
    "comment", ["while True:  # Until a 1.", "# Until a 1,\n\n        # or they hold.\n        while True:"]
)
def test_a_result_plays_again_after_its_game_has_gained_a_comment(project, comment, has_syntax):
    game, file = project[0] / "rules" / "pig.py", project[0] / "results" / "run.json"
    stored = json.loads(file.read_text())
    if not has_syntax:
        del stored["settings"]["syntax"]
    file.write_text(json.dumps(stored))
    game.write_text(game.read_text().replace("while True:", comment))
    assert sim.load(file).games().equals(project[1])
    game.write_text(game.read_text().replace("self.at_stake += die", "self.at_stake += 2"))
    with pytest.raises(sim.FairdiceError, match="gone or has changed"):
        sim.load(file).games()


def test_loading_runs_no_code_and_changed_code_is_not_played(tmp_path):
    game = shutil.copy(PIG, tmp_path)
    expected = sim.run(game, games=50, out=tmp_path / "run.json").games()
    assert sim.load(tmp_path / "run.json").games().equals(expected)
    Path(game).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    fairdice("show", tmp_path / "run.json", "--out", tmp_path / "run.png")
    with pytest.raises(sim.FairdiceError, match="has changed"):
        sim.load(tmp_path / "run.json").games()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "told"),
    [('{"format": 2}', "newer"), ('{"format": 1}', "damaged"), ("[1", "damaged"), ("PAR1", "damaged")],
)
def test_other_files_are_refused(content, told, write):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.load(write("result.json", content))


@pytest.mark.parametrize("file", sorted((DATA / "format-1").glob("*.[jp]*")), ids=lambda file: file.name)
def test_format_1_still_opens(file):
    result = sim.load(file)
    assert result.finding in repr(result)
    assert result.plot().axes
    if file.stem == "run":
        assert result.games().turns.mean() == pytest.approx(result.table.set_index("metric").value["turns_mean"])


@pytest.mark.parametrize("file", sorted((DATA / "format-1").glob("*.json")), ids=lambda file: file.name)
def test_format_1_is_saved_again_as_it_was(file, tmp_path):
    sim.load(file).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(file.read_bytes())


def test_a_saved_replay_and_report_open_whole(tmp_path):
    replay = sim.replay("tierarzt", 3, out=tmp_path / "replay.parquet")
    report = sim.report(ORCHARD, tmp_path / "report.pdf", players=2, games=50)
    assert sim.load(tmp_path / "replay.parquet")._document == replay._document
    assert sim.load(tmp_path / "replay.parquet").turns().equals(replay.turns())
    assert sim.load(tmp_path / "report.figures.json")._document == report._document


def test_every_result_that_played_shows_the_warnings_about_the_code(write, tmp_path, monkeypatch):
    prepare, game, few = Session.prepare, shutil.copy(ORCHARD, tmp_path), {"games": 50, "players": 2}

    def prepare_and_warn(session, *arguments):
        prepare(session, *arguments)
        session.warnings = ["About the code."]

    monkeypatch.setattr(Session, "prepare", prepare_and_warn)
    results = [
        sim.run(game, **few),
        sim.replay(game, quick=True, **few),
        sim.sweep(game, {"raven": "4,5"}, **few),
        sim.compare(game, {"raven": 4}, **few),
        sim.impact(game, **few),
        sim.tournament(game, **few),
        sim.tune(game, {"raven": "4,5"}, max={"turns_mean": 99}, **few),
        sim.check(write("study.toml", "game = 'orchard.py'\n[targets]\nturns_mean = { max = 99 }"), **few),
        sim.report(game, tmp_path / "report.pdf", **few),
    ]
    assert [result.warnings for result in results] == [["About the code."]] * len(results)


def test_a_bad_path_is_noticed_before_playing_and_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    with pytest.raises(sim.FairdiceError, match="no folder"):
        sim.run("kurnik", games=10**13, out=tmp_path / "missing" / "run.json")
    result, file = sim.run("kurnik", games=10), tmp_path / "run.json"
    file.write_text("earlier")

    def run_out_of_space(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", run_out_of_space)
    with pytest.raises(sim.FairdiceError, match="No space"):
        result.save(file)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_games_out_streams_the_rows_of_games(tmp_path):
    done = fairdice("run", "kurnik", "--games", "130k", "--games-out", tmp_path / "games.parquet", "--json")
    games = pd.read_parquet(tmp_path / "games.parquet")
    assert games.equals(sim.run("kurnik", games=130_000).games())
    assert json.loads(done.stdout)["rows"][0]["value"] == pytest.approx(games.seat1_win.mean())


def test_a_single_plot_goes_on_the_given_axes():
    ax = Figure().subplots()
    assert sim.run("tierarzt", games=50_000).plot("seats", ax=ax) is ax.figure
    assert ax.get_title("left") == "Going first is a large advantage"
    assert len(ax.patches) == 4
