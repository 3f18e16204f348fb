"""sweep, compare, impact, tournament, precision, detail and replay."""

import json
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, DATA, ORCHARD, PIG, assert_near, error_of, fairdice, row, small_game

import simulator as sim
from simulator._compiler import tracing
from simulator._engine import engine, tiers

COLUMNS = ["metric", "seat", "value", "low", "high", "games"]


def test_a_sweeps_point_is_that_run():
    vary = {"goal": "5..9..4", "players": [2, 3], "guarded.at": [3, 6]}
    table = sim.sweep("kurnik", vary, games=3000, seed=5).table
    point = table[(table.goal == 5) & (table.players == 3) & (table["guarded.at"] == 6)]
    alone = sim.run("kurnik", players=3, strategy="guarded:at=6", rules={"goal": 5}, games=3000, seed=5)
    assert point[COLUMNS].reset_index(drop=True).equals(alone.table)
    assert len(table.query("metric == 'turns_mean'")) == 8


def test_rule_values_share_one_kernel(monkeypatch):
    traced, trace = [], tracing.trace
    monkeypatch.setattr(tracing, "trace", lambda *arguments: traced.append(arguments[1]) or trace(*arguments))
    monkeypatch.setattr(engine.ENGINE, "_kept", type(engine.ENGINE._kept)())
    monkeypatch.setattr(tiers, "_VECTOR_BUILD_COST", 0)  # Or the machine's speed decides whether lanes are built.
    sim.sweep("tierarzt", {"dice": "3..5", "piles": [2, 7], "finish_round": [True, False]}, games=30_000)
    assert len(traced) == 2, "one plain and one vector kernel"


def test_a_line_up_follows_a_sweep_of_the_players():
    result = sim.sweep("kurnik", {"players": [2, 3, 4]}, strategy="swapper,eager,random", games=2000)
    for line_up in (["swapper", "eager"], ["swapper", "eager", "random", "random"]):
        alone = sim.run("kurnik", strategy=line_up, games=2000)
        assert row(result, "turns_mean", players=len(line_up))["value"] == alone["turns_mean"]
    assert "last seats' bots are left out.\nFurther seats play like seat 3." in str(result)
    assert sim.sweep(**result.settings).table.equals(result.table)


def test_senseless_points_are_skipped_but_typos_are_refused():
    result = sim.sweep("kurnik", {"goal": [0, 5, 40]}, games=100)
    assert set(result.table.goal) == {5}
    assert [warning.split(".")[0] for warning in result.warnings] == ["Skipped goal=0", "Skipped goal=40"]
    assert sim.sweep("kurnik", {"goal": [5, *range(40, 51)]}, games=100).warnings[-1] == "Skipped 1 more point."
    with pytest.raises(sim.FairdiceError, match="Did you mean 'off'"):
        sim.sweep("kurnik", {"fox": "of,all_hens"})


def test_a_killed_sweep_goes_on_unless_the_code_has_changed(write, tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRDICE_CACHE", str(tmp_path / "cache"))
    source = Path(PIG).read_text()
    command = [
        "sweep",
        write("pig.py", source),
        "--vary",
        "goal=100..111",
        "--games",
        "500000",
        "--threads",
        "1",
        "--json",
    ]

    with subprocess.Popen([COMMAND, *command], stdout=subprocess.DEVNULL) as process:
        while not any(file.read_text().count("\n") > 1 for file in tmp_path.glob("cache/sweeps/*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    write("pig.py", source.replace("die == 1", "die == 2"))
    edited = json.loads(fairdice(*command).stdout)
    write("pig.py", source)
    resumed, fresh = (json.loads(fairdice(*command).stdout) for _ in range(2))
    assert resumed["rows"] == fresh["rows"] != edited["rows"]
    assert resumed["timing"]["games_played"] < fresh["timing"]["games_played"] == edited["timing"]["games_played"]


def test_a_design_against_itself_is_exactly_zero():
    result = sim.compare("kurnik", {"goal": 9}, games=2000, detail=True)
    assert (result.table[["value", "low", "high"]].dropna() == 0).all(axis=None)
    assert "same design" in result.finding


def test_the_fox_on_the_same_dice():
    change = row(sim.impact("kurnik", "fox"), "turns_mean", variant="off")
    on, off = (row(sim.run("kurnik", rules={"fox": fox}), "turns_mean") for fox in ("one_for_one", "off"))
    assert (change["base"], change["changed"], change["effect"]) == (on["value"], off["value"], "real")
    assert_near(change, 74.15 - 78.41, 0.01)
    assert error_of(change) < 0.6 * np.hypot(error_of(on), error_of(off))


@pytest.mark.parametrize(
    ("change", "games", "told"),
    [
        ({"goal": 7}, 5000, "a real effect"),
        ({"flu": False}, 200_000, "a real effect. The length and the seats' chances hardly change"),
        ({"eggs": 55}, 200_000, "too small"),
        ({"rooster": "spent"}, 5000, "never came up in these games"),
        ({"eggs": 45}, 100, "cannot tell"),
    ],
)
def test_verdicts(change, games, told):
    assert told in sim.compare("kurnik", change, games=games).finding


def test_the_declared_variants():
    variants = sim.impact("kurnik", games=100).table[["mechanic", "variant"]].drop_duplicates().to_numpy().tolist()
    assert variants == [
        ["fox", "off"],
        ["fox", "by_value"],
        ["fox", "all_hens"],
        ["flu", "off"],
        ["rooster", "guarded"],
    ]
    unlimited = row(sim.impact("tierarzt", "joker", games=2000), "jokers_refused", variant="unlimited")
    assert unlimited["changed"] == 0 < unlimited["base"]


def test_other_player_counts_can_be_compared():
    change = row(sim.compare("kurnik", {"players": 2}, games=100_000), "turns_mean")
    assert_near(change, 44.59232 - 78.41117, 0.01)


def test_a_tournament_goes_through_every_seat():
    result = sim.tournament("kurnik", players=3, strategy="swapper,random", games=90_000)
    by_seat = [["random"] * seat + ["swapper"] + ["random"] * (2 - seat) for seat in range(3)]
    rates = [
        row(sim.run("kurnik", strategy=line_up, seed=9), "win_rate", at + 1)["value"]
        for at, line_up in enumerate(by_seat)
    ]
    assert_near(row(result, "win_rate", strategy="swapper", opponent="random"), np.mean(rates), 0.0003)
    assert row(result, "win_rate", strategy="swapper", opponent="swapper")["value"] == 1 / 3
    assert "“swapper” (swaps chickens for a hen whenever it may) dominates" in result.finding


def test_a_cooperative_tournament_ranks_the_strategies():
    assert (
        "“fullest” (picks from the tree with the most fruit), the best"
        in sim.tournament(ORCHARD, games=100_000).finding
    )


def test_always_mistaken_is_random_and_mistakes_are_by_seat():
    careless = sim.run("kurnik", rules={"goal": 7}, mistakes=1, games=200_000)
    child = row(sim.run("kurnik", rules={"goal": 7}, strategy="random", games=200_000, seed=1), "turns_mean")
    assert_near(row(careless, "turns_mean"), child["value"], error_of(child))
    assert round(child["value"]) == 93
    one_child = sim.run("kurnik", mistakes=[1, 0], detail=True, games=5000)
    assert row(one_child, "egg_swaps", 1)["value"] > 0 == row(one_child, "egg_swaps", 2)["value"]


def test_precision_is_met_without_waste_and_at_the_same_game_on_any_threads():
    one, two = (sim.run("kurnik", precision=0.002, threads=threads) for threads in (1, 2))
    rates = one.table.query("metric == 'win_rate'")
    assert 0.0019 < (rates.high - rates.value).max() <= 0.002
    assert one.table.equals(two.table)
    assert one.table.equals(sim.run("kurnik", games=one.settings["games"]).table)


@pytest.fixture(scope="module")
def detailed():
    return sim.run("kurnik", players=3, games=1500, detail=True, seed=4)


def test_the_rows_of_games_add_up_to_the_table(detailed):
    games = detailed.games()
    assert list(games.game) == list(range(1500))
    assert row(detailed, "turns_mean")["value"] == pytest.approx(games.turns.mean())
    assert row(detailed, "rounds_mean")["value"] == pytest.approx(games["rounds"].mean())
    assert row(detailed, "turns_p95")["value"] == games.turns.quantile(0.95, interpolation="lower")
    for seat in (1, 2, 3):
        assert row(detailed, "win_rate", seat)["value"] == pytest.approx(games[f"seat{seat}_win"].mean())
        assert row(detailed, "gifts", seat)["value"] == pytest.approx(games[f"seat{seat}_gifts"].mean())
    unvisited = [games[f"seat{seat}_win"][games[f"seat{seat}_fox_visits"] == 0] for seat in (1, 2, 3)]
    assert row(detailed, "win_rate_after_0_fox_visits")["value"] == pytest.approx(np.concatenate(unvisited).mean())


def test_detail_agrees_with_working_it_out_from_the_turns(detailed):
    turns, winners = detailed.turns(range(1500)), detailed.games().winner
    changes = comebacks = 0
    for number, game in turns.groupby("game"):
        hens, leader = game.hens.to_numpy().reshape(-1, 3), None
        for standing in hens[2::3]:
            if (standing == standing.max()).sum() == 1:
                changes += leader not in (None, standing.argmax())
                leader = standing.argmax()
        halfway = next((counts for counts in hens[2::3] if 4.5 <= counts.max() < 9), None)
        comebacks += halfway is not None and halfway[winners[number] - 1] < halfway.max()
    assert row(detailed, "lead_changes")["value"] == pytest.approx(changes / 1500)
    assert row(detailed, "comeback_rate")["value"] == pytest.approx(comebacks / 1500)
    assert row(detailed, "hens_peak_mean")["value"] == pytest.approx(turns.groupby("game").in_use_hens.max().mean())
    assert ((turns.turn - 1) // 3 + 1 == turns["round"]).all()


@pytest.mark.parametrize("number", [17, "longest", "shortest"])
def test_a_replay_is_the_game_that_the_run_played(number, detailed):
    replay, games = sim.replay("kurnik", number, players=3, games=1500, seed=4, quick=True), detailed.games()
    game = games.loc[{"longest": games.turns.idxmax(), "shortest": games.turns.idxmin()}.get(number, number)]
    assert replay.finding == f"Game {game.game} is won by seat {game.winner} after {game.turns} turns."
    assert all(game[name] == value for name, value in replay.table.state.iloc[-1].items())


@pytest.mark.parametrize("game", ["kurnik", "tierarzt"])
def test_the_stored_replay(game):
    """Any change to the rules or the dice shows here. It would change every saved run, so it must be meant."""
    assert f"{sim.replay(game, 3, quick=True)!r}\n" == (DATA / f"{game}-replay.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [sim.run, sim.replay])
def test_a_story_that_rolls_dice_is_caught(command, write):
    with pytest.raises(sim.FairdiceError, match="inside say"):
        command(write("game.py", small_game("self.say(self.roll())\nme.out += self.roll(1000)")))
