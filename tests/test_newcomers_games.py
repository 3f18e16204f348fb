"""Games that were written from the manual alone. All but encounter_objects.py stay as their author left them."""

import numpy as np
import pytest
from helpers import ROOT, SIGMAS, assert_near, error_of, row, rows_on_each_path

import simulator as sim
from simulator._model.design import Plan

ROUNDING = 0.005 / 3**0.5  # The standard error of a rate that is given in whole percent.
DECKBUILDER, LOVELETTER, ENCOUNTER, OBJECTS, CHAPEL = (
    str(ROOT / "tests" / "games" / "newcomers" / f"{name}.py")
    for name in ("deckbuilder", "loveletter", "encounter", "encounter_objects", "chapel")
)


def alike(game, **settings):
    design = Plan.of(game, **settings).design()
    return rows_on_each_path(design, games=200, interpreted=10, must_vectorise=False, optimises=False)[0]


def test_the_fight_with_dice_and_objects_plays_the_same_games():
    settings = {"mistakes": 0.2, "rules": {"potions": 2}}  # So that every action and target comes up.
    np.testing.assert_array_equal(alike(OBJECTS, **settings), alike(ENCOUNTER, **settings))


def test_the_party_wins_69_in_100():
    assert_near(row(sim.run(OBJECTS, games=10_000, threads=1), "team_win_rate"), 0.69, ROUNDING)


def test_the_deck_builder_agrees_with_python_and_the_chapel_beats_the_witch_62_times_in_100():
    seats = [f"{CHAPEL}:ChapelWitch", "witch"]
    alike(DECKBUILDER, strategy=seats)
    first = row(sim.run(DECKBUILDER, strategy=seats, games=3000, threads=1), "win_rate", 1)
    second = row(sim.run(DECKBUILDER, strategy=seats[::-1], games=3000, seed=1, threads=1), "win_rate", 2)
    error = np.hypot(np.hypot(error_of(first), error_of(second)) / 2, ROUNDING)
    assert abs((first["value"] + second["value"]) / 2 - 0.62) < SIGMAS * error


@pytest.mark.parametrize(("copies", "turns"), [(0, 17), (1, 14)], ids=["money", "smithy"])
def test_four_provinces_take_about_as_many_turns_as_players_have_found(copies, turns):
    strategy = f"smithy:copies={copies}:duchy_at=0:estate_at=0"
    result = sim.run(
        DECKBUILDER, players=1, strategy=strategy, rules={"cards.province.supply": 4}, games=3000, threads=1
    )
    figure = row(result, "turns_mean")
    assert abs(figure["value"] - turns) < 1 + SIGMAS * error_of(figure)  # The known figures are rules of thumb.


def test_the_love_letter_agrees_with_python_and_a_player_who_notes_a_card_names_it():
    alike(LOVELETTER, rules={"notebook": True})
    with_notes = sim.run(LOVELETTER, rules={"notebook": True}, games=2000, threads=1)
    assert with_notes["sure_hits"] == with_notes["sure"] > 0
