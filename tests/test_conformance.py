"""What every game and every strategy must do, also under extreme rules."""

import numpy as np
import pytest
from helpers import CANT_STOP, ORCHARD, PIG, YAHTZEE, Match, rows_on_each_path
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import simulator as sim
from simulator._model.catalogue import Catalogue, installed
from simulator._model.design import Plan

GAMES = [*installed("games"), PIG, ORCHARD, CANT_STOP, YAHTZEE]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.replace("\\", "/").rpartition("/")[2])
def test_all_strategies_play_legally_and_alike_on_every_path(game):
    catalogue = Catalogue(game)
    names, most = list(catalogue.strategies), catalogue.game._seats._most
    for start in range(0, len(names), most):
        line_up = names[start : start + most]
        design = Plan.of(catalogue, len(line_up), line_up, mistakes=0.1).design()
        rows, feedback = rows_on_each_path(design, games=2000, interpreted=20, detail=True)
        assert rows[:, 0].all(), "every game ends"
        assert feedback.replayed < 40
        assert np.all((rows[:, 1] - 1) // design.players + 1 == rows[:, 2]), "a round that was begun counts"


@pytest.mark.parametrize(
    ("game", "players", "strategy", "rules"),
    [
        ("kurnik", 3, "eager", {"goal": 300, "eggs": 900, "chickens": 700, "hens": 800, "fox": "off", "flu": False}),
        ("kurnik", 6, "random", {"eggs": 0, "chickens": 2, "hens": 9, "roosters": 1, "head_start": 200}),
        ("kurnik", 2, "finisher", {"supply": "unlimited", "hen_price": 150, "fox": "by_value", "head_start": 500}),
        ("tierarzt", 6, "focused", {"dice": 2, "piles": 20, "moves": 150, "rolls": 7}),
        ("tierarzt", 1, "random", {"dice": 130, "jokers": 200, "piles": 1, "goal": 2}),
    ],
)
def test_extreme_rules(game, players, strategy, rules):
    rows_on_each_path(Plan.of(game, players, strategy, rules, max_turns=1500).design(), games=200, interpreted=1)


@pytest.mark.parametrize("game", installed("games"))
def test_threads_and_the_number_of_games_change_nothing(game):
    one, two = (sim.run(game, games=70_001, threads=threads, seed=2**64 - 1) for threads in (1, 2))
    assert one.table.equals(two.table)
    assert one.games([5, 70_000]).equals(sim.run(game, games=1, seed=2**64 - 1).games([5, 70_000]))
    assert not one.table.equals(sim.run(game, games=70_001, seed=2**64 - 2).table)


def test_interpreting_gives_the_same_table_and_rows():
    compiled, interpreted = (sim.run("tierarzt", games=60, detail=True, interpret=flag) for flag in (False, True))
    assert compiled.table.equals(interpreted.table)
    assert compiled.games().equals(interpreted.games())
    assert compiled.turns([3, 4]).equals(interpreted.turns([3, 4]))


class Auditor(Match):
    def take_turn(self):
        super().take_turn()
        self.audit(self.game, self.rules)


def play_audited(game, audit, players, strategy, rules, number):
    try:
        design = Plan.of(game, players, strategy, rules, mistakes=0.2, max_turns=150).design()
    except sim.FairdiceError:
        assume(False)
    auditor = Auditor(design, 3, number)
    auditor.audit = audit
    auditor.play()


SMALL = st.integers(1, 5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 6),
    st.sampled_from(["random", "eager", "guarded"]),
    st.fixed_dictionaries(
        dict.fromkeys(["eggs", "chickens", "hens", "roosters", "head_start"], st.integers(0, 15))
        | dict.fromkeys(["goal", "chicken_price", "hen_price", "rooster_price"], SMALL)
        | {
            "fox": st.sampled_from(["one_for_one", "by_value", "all_hens"]),
            "rooster": st.sampled_from(["kept", "spent"]),
        }
    ),
    st.integers(0, 10**6),
)
def test_kurnik_keeps_every_tile_in_the_box(players, strategy, rules, number):
    def audit(game, rules):
        for tile in ("eggs", "chickens", "hens", "roosters"):
            assert sum(farm[tile] for farm in game.players) == game.in_use[tile] <= getattr(rules, tile)
        assert all(farm.roosters <= 1 and farm._won == (farm.hens >= rules.goal) for farm in game.players)

    play_audited("kurnik", audit, players, strategy, rules, number)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 6),
    st.sampled_from(["random", "focused"]),
    st.fixed_dictionaries(
        dict.fromkeys(["goal", "piles", "dice", "rolls", "moves"], SMALL) | {"finish_round": st.booleans()}
    ),
    st.integers(0, 10**6),
)
def test_tierarzt_loses_no_tile(players, strategy, rules, number):
    def audit(game, rules):
        left = [tile for pile in game.piles for tile in pile.tiles]
        assert len(set(left)) + sum(vet.treatments + vet.removed for vet in game.players) == 30
        assert all(sum(vet.treated) == vet.animals == vet.treatments for vet in game.players)
        assert all(pile.is_empty if not pile.tiles else pile.top == pile.tiles[-1] for pile in game.piles)

    play_audited("tierarzt", audit, players, strategy, rules, number)
