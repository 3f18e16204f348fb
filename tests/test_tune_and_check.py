"""Targets: tuning to them, and checking a study against them."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DATA, PIG, fairdice, row

import simulator as sim


def test_tune_names_the_winner_of_the_full_sweep():
    vary, defaults = {"goal": range(5, 11), "hen_price": range(1, 5), "head_start": [0, 1]}, (9, 3, 0)
    table = sim.sweep("kurnik", vary, games=100_000).table
    figures = table[table.seat.isna()].pivot(index=list(vary), columns="metric", values="value")
    meeting = figures.query("turns_mean <= 66 and seat_gap <= 0.025").index

    def rank(point):
        sizes = [abs(new - old) / (old or 1) for new, old in zip(point, defaults, strict=True)]
        return sum(map(bool, sizes)), sum(sizes)

    tuned = sim.tune("kurnik", vary, max={"turns_mean": 66, "seat_gap": 0.025}, games=100_000)
    assert 1 < len(meeting) < 24
    assert tuple(tuned.table.query("rank == 1")[list(vary)].iloc[0]) == min(meeting, key=rank)


def test_a_thousand_candidates_cost_under_a_tenth_of_a_sweep_and_are_confirmed_on_fresh_dice():
    vary = {"goal": range(3, 13), "hen_price": range(1, 11), "head_start": range(10)}
    tuned = sim.tune("kurnik", vary, min={"turns_mean": 40}, max={"turns_mean": 43, "seat_gap": 0.02}, games=50_000)
    assert tuned.ok
    assert tuned.timing["games_played"] < 1000 * 50_000 / 10
    figure = row(tuned, "turns_mean", rank=1)
    searched = sim.run("kurnik", rules={name: figure[name] for name in vary}, games=50_000)
    assert 0 < abs(row(searched, "turns_mean")["value"] - figure["value"]) < 0.5


def test_the_winner_by_player_count_becomes_a_study_that_passes(tmp_path):
    done = fairdice(
        "tune", "kurnik", "--players", "2,4", "--vary", "goal=4..12", "--per-players", "goal", "--games", "50k",
        "--min", "minutes_mean=10", "--max", "minutes_mean=15", "--out", tmp_path / "study.toml",
    )  # fmt: skip
    assert "--players 4 --set goal=7" in done.stdout
    assert sim.check(tmp_path / "study.toml").ok


def test_where_nothing_meets_the_targets_the_nearest_miss_shows(tmp_path):
    arguments = ["--vary", "goal=5..9", "--max", "turns_mean=20", "--games", 2000, "--out", tmp_path / "study.toml"]
    assert "nearest miss is 5 hens needed to win" in fairdice("tune", "kurnik", *arguments, status=1).stdout
    assert not list(tmp_path.iterdir())


def test_a_lone_candidate_is_told_in_the_singular():
    told = fairdice("tune", "kurnik", "--vary", "goal=9", "--max", "turns_mean=20", "--games", 2000, status=1).stdout
    assert "The only candidate is not shown to meet" in told
    assert "Tried 1 of 1 candidate," in told


@pytest.mark.parametrize(
    ("goals", "warning"), [([9, 40], "Skipped goal=40"), ([9, 40, 41], "Skipped 2 settings, such as goal=40")]
)
def test_senseless_candidates_are_skipped_and_counted(goals, warning):
    result = sim.tune("kurnik", {"goal": goals}, max={"turns_mean": 200}, games=2000)
    assert warning in [told.split(".")[0] for told in result.warnings]


def test_tune_is_not_fooled_by_games_that_never_end():
    result = sim.tune("kurnik", {"goal": [2, 9]}, max={"turns_mean": 70}, max_turns=70, games=2000)
    assert result.table[["goal", "meets"]].to_numpy().tolist() == [[2, True]]


TIERARZT = 'game = "tierarzt"\nplayers = 4\ngames = 50_000\n[targets]\nseat_gap = { max = 0.05 }\n'


def test_check_fails_the_printed_tierarzt_and_passes_it_with_finish_round(write, tmp_path):
    fairdice("check", write("a.toml", TIERARZT), "--out", tmp_path / "a.xml", "--out", tmp_path / "a.md", status=1)
    assert ElementTree.parse(tmp_path / "a.xml").find(".//failure").get("type") == "fail"
    message = ElementTree.parse(tmp_path / "a.xml").find(".//failure").get("message")
    assert re.search(r"worst seat is 2\d\.\d ±[\d.]+ wins in 100, above the maximum of 5 wins in 100", message)
    assert "| fail |" in (tmp_path / "a.md").read_text(encoding="utf-8")
    fairdice("check", write("b.toml", TIERARZT + "[rules]\nfinish_round = true\n"))


def check(write, targets, head="games = 1000"):
    return sim.check(write("study.toml", f'game = "kurnik"\n{head}\n[targets]\n{targets}\n'))


def test_check_plays_on_while_a_target_is_open(write):
    figure = row(check(write, "turns_mean = { max = 78.9 }", "games = 100\nmax_games = 1_000_000"), "turns_mean")
    assert figure["verdict"] == "pass"
    assert 100 < figure["games"] < 1_000_000
    result = check(write, "turns_mean = { max = 78.41 }")
    assert (result.ok, row(result, "turns_mean")["verdict"], row(result, "turns_mean")["games"]) == (
        False,
        "undecided",
        16_000,
    )


def test_unfinished_games_cannot_make_a_target_pass(write):
    assert list(check(write, "turns_mean = { max = 70 }", "games = 9000\nmax_turns = 70").table.verdict) == [
        "undecided"
    ]
    assert list(check(write, "turns_mean = { max = 70 }", "games = 100\nmax_turns = 5").table.verdict) == ["fail"]
    assert check(write, "unfinished_rate = { max = 0 }").ok


def test_against_plays_the_other_checkouts_code(write, tmp_path):
    study = 'game = "pig.py"\ngames = 20_000\n[targets]\nturns_mean = { max_increase = 1, max_decrease = 1 }\n'
    new, old = write("new/study.toml", study), write("old/study.toml", study)
    for folder in ("new", "old"):
        shutil.copy(PIG, tmp_path / folder)
    assert row(sim.check(new, old), "turns_mean")["value"] == 0
    write("new/pig.py", Path(PIG).read_text().replace("points = 20", "points = 6"))
    longer, shorter = sim.check(new, against=old), sim.check(old, against=new)
    assert (longer.ok, shorter.ok) == (False, False)
    assert row(longer, "turns_mean")["value"] == -row(shorter, "turns_mean")["value"] > 1
    assert "turns longer" in repr(longer)


@pytest.mark.parametrize(
    ("ends", "told"),
    [
        ("min = 80, max = 90", "is 78.\\d ±[\\d.]+, below the minimum of 80\\."),
        ("min = 10, max = 70", "is 78.\\d ±[\\d.]+, above the maximum of 70\\."),
    ],
)
def test_check_names_the_bound_that_broke(ends, told, write):
    assert re.search(told, check(write, f"turns_mean = {{ {ends} }}", "games = 20_000").finding)


def test_against_names_the_broken_bound_on_a_change_and_each_target_that_was_eased(write, tmp_path):
    head = 'game = "kurnik"\ngames = 5000\n'
    targets = "turns_mean = { min = 20, max = 90, max_increase = 2 }\nseat_gap = { max = 0.2 }\ngifts = { max = 9 }"
    old = write("old.toml", f"{head}players = [2, 4]\n[rules]\ngoal = 8\n[targets]\n{targets}")
    eased = "turns_mean = { min = 30, max = 95, max_increase = 2 }\ngifts = { max = 9 }"
    result = sim.check(write("new.toml", f"{head}[targets]\n{eased}"), old, out=tmp_path / "check.xml")
    assert re.search(r"has changed by \+10\.\d ±[\d.]+, beyond the largest rise allowed, 2\.$", result.finding)
    assert [warning.partition(": ")[2] for warning in result.warnings] == [
        "the maximum for the average length in turns, from 90 to 95.",
        "the maximum for the gap between the best and the worst seat, 20 wins in 100.",
        "they are no longer checked with 2 players.",
    ]
    assert "A target was removed" in (tmp_path / "check.xml").read_text(encoding="utf-8")
    assert not sim.check(old, old).warnings


def test_a_study_from_windows_and_from_format_1_reads_the_same(tmp_path):
    folder = Path(shutil.copytree(DATA / "format-1", tmp_path / "copy"))
    text = (folder / "study.toml").read_text(encoding="utf-8")
    (folder / "windows.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    result = sim.check(folder / "windows.toml")
    assert result.table.equals(sim.check(folder / "study.toml").table)
    assert [result.settings["rules_by_players"][count]["goal"] for count in "23"] == [4, 3]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("player = 3", r"line 3 \(player\).*'players'"),
        ("[rules]\ngoal = 5\nfoxx = 'off'", r"line 5 \(rules.foxx\).*'fox'"),
        ("[rules.players.3]\ngoal = 'many'", r"line 4 \(rules.players.3.goal\).*whole number"),
        ("[targets]\nseat_gp = { max = 1 }", r"line 4 \(targets.seat_gp\).*'seat_gap'"),
        ("[targets]\nseat_gap = { maximum = 1 }", r"line 4 \(targets.seat_gap.maximum\).*'max'"),
        ("[targets]\nseat_gap = 0.05", "line 4.*must be a table"),
        ("[[sweep]]\nhen_prize = '2..5'", r"line 4 \(sweep.hen_prize\).*'hen_price'"),
        ("strategy = 'swaper'", r"line 3 \(strategy\).*'swapper'"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_faulty_study_is_refused_with_its_place_before_any_game(text, told, write):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.check(write("study.toml", f'game = "kurnik"\ngames = 10_000_000_000_000\n{text}\n'))
