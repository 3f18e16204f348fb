"""95% intervals must cover the truth about 95% of the time, over many seeds."""

import math

import pytest
from helpers import row

import simulator as sim

SEEDS = 400
SLACK = 3.5 * math.sqrt(0.95 * 0.05 / SEEDS)


def coverage(results, truth, metric, seat=None):
    figures = [row(result, metric, seat) for result in results]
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
