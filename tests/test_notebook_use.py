"""A result in an analyst's hands: pandas, playing it again, and a notebook's output."""

import os
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from helpers import DATA, ORCHARD, PIG, fairdice, row
from nbclient import NotebookClient

import simulator as sim

FEW = {"games": 500, "seed": 3}
STUDY = DATA / "format-1" / "study.toml"


def test_a_metric_by_its_name():
    run = sim.run("kurnik", detail=True, **FEW)
    assert run["turns_mean"] == row(run, "turns_mean")["value"]
    assert run["gifts"] == row(run, "gifts")["value"], "the table's, not a seat's"
    assert run["win_rate"].to_dict() == {seat: row(run, "win_rate", seat)["value"] for seat in (1, 2, 3, 4)}
    with pytest.raises(KeyError, match="Did you mean 'turns_mean'"):
        run["turn_mean"]
    assert len(pd.Series([run, run])) == 2
    sweep = sim.sweep(PIG, {"goal": [20, 30], "players": [2, 3]}, **FEW)
    assert sweep["turns_mean"][30, 3] == row(sweep, "turns_mean", goal=30, players=3)["value"]


def test_the_wide_view_holds_every_figure():
    sweep = sim.sweep(PIG, {"goal": [20, 30], "players": [2, 3]}, **FEW)
    wide = sweep.wide()
    assert wide.count().sum() == len(sweep.table)
    assert wide.seat3_win_rate[20, 3] == row(sweep, "win_rate", 3, goal=20, players=3)["value"]
    impact = sim.impact(ORCHARD, **FEW)
    changed = impact.wide("changed").team_win_rate["basket", "double"]
    assert changed == row(impact, "team_win_rate", variant="double")["changed"]
    assert sim.run(PIG, **FEW).wide().shape[0] == 1


@pytest.mark.parametrize("change", [{"goal": 50}, {"players": 3}, {"strategy": "random"}])
def test_a_comparison_has_rows_of_games_also_when_loaded(change, tmp_path):
    result = sim.compare(PIG, change, out=tmp_path / "result.json", **FEW)
    games, move = result.games(), row(result, "turns_mean")
    means = games.groupby("variant").turns.mean()
    assert means.to_dict() == pytest.approx({"base": move["base"], "changed": move["changed"]})
    assert sim.load(tmp_path / "result.json").games().equals(games)
    assert set(result.turns(0).variant) == {"base", "changed"}


def test_an_impact_has_rows_of_games_also_when_loaded(tmp_path):
    result = sim.impact(ORCHARD, out=tmp_path / "result.json", **FEW)
    games = sim.load(tmp_path / "result.json").games()
    won = (games.winner_count > 0).groupby(games.variant).mean()
    assert won["empty"] == pytest.approx(row(result, "team_win_rate", variant="empty")["changed"])
    assert games.equals(result.games())


AGAIN = {
    "run": lambda: sim.run(PIG, strategy="random", mistakes=0.1, precision=0.02),
    "replay": lambda: sim.replay(PIG, "longest", **FEW),
    "sweep": lambda: sim.sweep(PIG, {"goal": "20,30", "players": "2,3"}, **FEW),
    "sweep of a parameter": lambda: sim.sweep("kurnik", {"guarded.at": "3,4"}, **FEW),
    "sweep of a study": lambda: sim.sweep(STUDY, {"players": "2,3"}, **FEW),
    "compare": lambda: sim.compare(PIG, {"goal": 50}, precision=0.05),
    "impact": lambda: sim.impact(ORCHARD, "basket", **FEW),
    "tournament": lambda: sim.tournament(PIG, **FEW),
    "exact": lambda: sim.exact("tierarzt", rules={"jokers": 2}),
    "tune": lambda: sim.tune(PIG, {"goal": "20,30"}, max={"turns_mean": 99}, players=[2, 3], **FEW),
    "check": lambda: sim.check(STUDY, rules={"rolls": 2}),
    "check against": lambda: sim.check(STUDY, STUDY),
}


@pytest.mark.parametrize("name", AGAIN)
def test_a_saved_results_settings_run_again(name, tmp_path):
    result = AGAIN[name]()
    result.save(tmp_path / "result.json")
    again = getattr(sim, name.split()[0])(**sim.load(tmp_path / "result.json").settings)
    assert again.table.equals(result.table)
    assert again.warnings == result.warnings


def test_a_reports_settings_run_again(write, tmp_path):
    study = write("study.toml", f"game = '{ORCHARD}'\nplayers = 2\ngames = 200\n[rules]\nraven = 4")
    first = sim.report(study, tmp_path / "first.pdf")
    assert sim.report(**first.settings, out=tmp_path / "second.pdf").table.equals(first.table)


def test_running_again_warns_of_changed_code(tmp_path):
    game = Path(shutil.copy(PIG, tmp_path))
    settings = sim.run(game, **FEW).settings
    game.write_text(game.read_text() + "\n# Edited.\n")
    assert "has changed since" in sim.run(**settings).warnings[0]


def test_any_command_takes_a_study(write):
    text = "game = 'kurnik'\nplayers = [2, 4]\nseed = 5\ngames = 300\nmistakes = [0.1, 0.3]\n[rules]\ngoal = 6\n"
    study = write("study.toml", f"{text}[rules.players.2]\ngoal = 8\n[[sweep]]\nhen_price = '2,3'\n")
    same = {"seed": 5, "games": 300, "mistakes": 0.1}
    four, two = sim.run("kurnik", rules={"goal": 6}, **same), sim.run("kurnik", players=2, rules={"goal": 8}, **same)
    assert sim.run(study).table.equals(four.table)
    assert sim.run(study, players=2).table.equals(two.table)
    assert sim.run(study, seed=0, mistakes=0).table.equals(sim.run("kurnik", rules={"goal": 6}, games=300).table)
    assert sim.sweep(study)["turns_mean"][3] == four["turns_mean"]
    assert sim.sweep(study, {"players": "2,4"})["turns_mean"][2] == two["turns_mean"]
    assert row(sim.compare(study, {"players": 2}), "turns_mean")["changed"] == two["turns_mean"]
    assert "6 hens needed to win" in fairdice("replay", study, "--quick").stdout


def test_a_sweep_says_when_it_drops_a_repeated_point():
    result = sim.sweep(PIG, {"goal": "20,30,20.0", "players": iter([2, 3])}, **FEW)
    assert result.warnings == ["Dropped 2 repeated points: equal settings are played once."]


def test_a_notebook_shows_each_plot_once_and_progress_in_one_line():
    slow = "Progress.advance = lambda self, games: time.sleep(1)"
    cells = [
        f"import time, simulator as sim\nfrom simulator._engine.progress import Progress\n{slow}",
        "result = sim.run('kurnik', games=10)",
        "result = sim.run('kurnik', games=10, progress=False)",
        "for kind in ('length', 'seats'):\n    result.plot(kind)",
        "result.plot()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook).execute(env={name: text for name, text in os.environ.items() if name != "MPLBACKEND"})
    _, watched, silenced, loop, value = (cell.outputs for cell in notebook.cells)
    assert [output.data["text/plain"].split()[0] for output in watched] == ["Played"]
    assert not silenced
    assert [sum("image/png" in output.get("data", {}) for output in outputs) for outputs in (loop, value)] == [2, 1]
