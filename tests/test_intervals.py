"""95% intervals must cover the truth about 95% of the time, over many seeds."""

import math
import re
from collections import Counter

import pytest
from helpers import BRAWL, row

import simulator as sim
from simulator._analysis.verdicts import spread_of
from simulator._model.catalogue import Catalogue

SEEDS = 200
SLACK = 3.5 * math.sqrt(0.95 * 0.05 / SEEDS)


def coverage(results, truth, metric, seat=None, **labels):
    figures = [row(result, metric, seat, **labels) for result in results]
    return sum(
        figure["low"] <= truth <= (math.inf if figure["high"] is None else figure["high"]) for figure in figures
    ) / len(figures)


def assert_covers(results, large, exactly, at_least):
    """The truth is a run so large that its own error does not count."""
    for figure in exactly:
        assert abs(coverage(results, row(large, *figure)["value"], *figure) - 0.95) < SLACK, figure
    for figure in at_least:
        assert coverage(results, row(large, *figure)["value"], *figure) > 0.95 - SLACK, figure


@pytest.mark.parametrize("games", [10, 1000])
def test_rates_and_means(games):
    results = [sim.run("kurnik", games=games, seed=seed, threads=1) for seed in range(SEEDS)]
    tight = [("win_rate", 1), ("turns_mean",), ("fox_visits",)]
    loose = [("turns_median",), ("turns_p95",), ("seat_gap",), ("hens_lost_to_flu",)]
    large = sim.run("kurnik", games=10_000_000, seed=999)
    assert_covers(results, large, *((tight, loose) if games > 100 else ([], tight + loose)))


def test_shared_wins():
    settings = {"players": 2, "rules": {"finish_round": True}}
    results = [sim.run("tierarzt", games=500, seed=seed, threads=1, **settings) for seed in range(SEEDS)]
    assert_covers(results, sim.run("tierarzt", games=2_000_000, seed=999, **settings), [("win_rate", 1)], [])


@pytest.mark.parametrize("max_turns", [10_000, 80], ids=["all finish", "many do not"])
def test_paired_differences(max_turns):
    def compare(games, seed):
        return sim.compare("kurnik", {"fox": "off"}, games=games, seed=seed, max_turns=max_turns, threads=1)

    results = [compare(1000, seed) for seed in range(SEEDS)]
    tight = [("win_rate", 1), ("turns_mean",), ("gifts",)]
    assert_covers(results, compare(5_000_000, 999), tight, [("seat_gap",), ("turns_p95",), ("unfinished_rate",)])


def test_the_gap_of_a_fair_game_reaches_zero(write):
    game = write(
        "lottery.py",
        """
        from simulator import Game, Seats

        class Lottery(Game):
            players = Seats(default=5)

            def turn(self, me):
                self.win(self.pick(self.players))
        """,
    )
    results = [sim.run(game, games=400, seed=seed, threads=1) for seed in range(SEEDS)]
    assert coverage(results, 0, "seat_gap") > 0.95 - SLACK


@pytest.mark.parametrize("games", [1, 10])
def test_few_games_cannot_tell(games):
    results = [
        sim.run("tierarzt", games=games),
        sim.compare("kurnik", {"goal": 3}, games=games),
        sim.sweep("kurnik", {"goal": [3, 9]}, games=games),
        sim.tournament("kurnik", strategy="swapper,random", games=games),
    ]
    assert all("cannot tell" in result.finding for result in results)
    rate, turns = row(results[0], "win_rate", 1), row(results[0], "turns_mean")
    assert rate["high"] - rate["low"] > 0.4
    assert turns["low"] < turns["value"] < turns["high"]


FLIP = """
    from simulator import *
    class Options(Rules):
        hunter = Option(1, min=1, max=2)
    class Seat(Player):
        PARTY
        steps = Count()
    class Flip(Game):
        rules = Options()
        players = Seats(Seat, min=2, max=2)
        def setup(self):
            for player in self.players:
                player.side = "hunter" if player.index + 1 == self.rules.hunter else "prey"
        def turn(self, me):
            self.win(self.pick(self.players))
"""


@pytest.mark.parametrize(("party", "metric"), [("Team", "team_win_rate"), ("Role", "role_win_rate")])
def test_a_difference_that_the_same_dice_widen(party, metric, write):
    """The sides change seats, so each game that one won it now loses. In truth nothing changes."""
    game = Catalogue(write("flip.py", FLIP.replace("PARTY", f"side = {party}(['hunter', 'prey'])"))).game
    results = [sim.compare(game, {"hunter": 2}, games=1000, seed=seed, threads=1) for seed in range(SEEDS)]
    assert abs(coverage(results, 0, metric, **{party.lower(): "hunter"}) - 0.95) < SLACK
    assert coverage(results, 0, "role_gap" if party == "Role" else "seat_gap") > 0.95 - SLACK


def test_a_sweep_on_the_same_dice_claims_no_effect_that_is_not_there(write):
    game = Catalogue(write("flip.py", FLIP.replace("PARTY", "side = Team(['hunter', 'prey'])"))).game
    results = (sim.sweep(game, {"hunter": [1, 2]}, games=1000, seed=seed, threads=1) for seed in range(SEEDS))
    rates = ([figure for figure in result._document.figures if figure.who == "hunter"] for result in results)
    assert sum(spread_of(pair).effect == "real" for pair in rates) / SEEDS < 0.05 + SLACK


def test_paired_differences_of_roles_and_places():
    def compare(games, seed):
        return sim.compare(brawl, change, players=3, strategy="random", games=games, seed=seed, threads=1)

    brawl, change = Catalogue(BRAWL).game, {"fighters.otter.health": 16}
    large = compare(2_000_000, 999)  # First, so that the others find its fast kernel.
    results = [compare(500, seed) for seed in range(SEEDS)]
    for metric in ("role_win_rate", "place_mean", "eliminated_rate"):
        truth = row(large, metric, role="Otter")["value"]
        assert abs(coverage(results, truth, metric, role="Otter") - 0.95) < SLACK, metric
    assert abs(coverage(results, row(large, "minutes_out_mean")["value"], "minutes_out_mean") - 0.95) < SLACK
    assert coverage(results, row(large, "role_gap")["value"], "role_gap") > 0.95 - SLACK


@pytest.mark.parametrize("max_games", [3200, 200_000], ids=["3 looks", "6 looks"])
def test_check_is_wrong_once_in_forty_however_often_it_looks(max_games, write):
    """The truth is on the bound, so that a pass is as wrong as a fail."""
    write("flip.py", FLIP.replace("PARTY", "side = Team(['hunter', 'prey'])"))
    targets = "[targets]\nwin_rate = { max = 0.5 }"
    study = write("study.toml", f"game = 'flip.py'\ngames = 200\nmax_games = {max_games}\n{targets}")
    verdicts = Counter(row(sim.check(study, seed=seed, threads=1), "win_rate", 1)["verdict"] for seed in range(SEEDS))
    most = SEEDS * 0.025 + 2.5 * math.sqrt(SEEDS * 0.025 * 0.975)
    assert 0 < verdicts["pass"] < most
    assert 0 < verdicts["fail"] < most


def test_an_event_is_a_count_whatever_it_is_called(write, tmp_path):
    source = """
        from simulator import *
        class Options(Rules):
            bonus = Option(0)
        class Gunner(Player):
            fire_rate = Event("shots")
        class Range(Game):
            rules = Options()
            players = Seats(Gunner, min=1, max=1)
            def turn(self, me):
                me.fire_rate += 3 + self.rules.bonus + (self.roll(5) == 1)
                self.win(me)
    """
    game = write("range.py", source)
    compared = sim.compare(game, {"bonus": 2}, games=50_000, out=tmp_path / "saved.json")
    assert [row(compared, "fire_rate")[end] for end in ("low", "high")] == pytest.approx([2, 2], abs=0.001)
    tuned = sim.tune(game, {"bonus": "0..3"}, min={"fire_rate": 5}, games=50_000)
    assert "shots at least 5)" in tuned.finding
    for result in (sim.run(game, games=50_000), compared, sim.load(tmp_path / "saved.json")):
        assert re.search(r"shots.* 3\.2\b(?!%)", repr(result))
        assert "320" not in repr(result).replace(str(tmp_path), "")
