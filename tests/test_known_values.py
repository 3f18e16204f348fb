"""Against what this code did not produce: an independent implementation's runs, and exact values."""

import itertools
import json
import math

import pytest
from helpers import CANT_STOP, DATA, ORCHARD, PIG, YAHTZEE, assert_near, row

import simulator as sim

REFERENCE = [json.loads(line) for line in (DATA / "reference-runs.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    "case", REFERENCE, ids=lambda case: f"{case['game']}-{case['players']}-{'-'.join(case['rules'])}"
)
def test_reference_run(case):
    result = sim.run(case["game"], players=case["players"], strategy=case["strategy"], rules=case["rules"], seed=1)
    root = math.sqrt(case["games"])
    assert row(result, "unfinished_rate")["value"] == case["unfinished"] == 0
    for seat, rate in enumerate(case["win_rate"], 1):
        assert_near(row(result, "win_rate", seat), rate, math.sqrt(rate * (1 - rate)) / root)
    for metric, (mean, deviation) in {"turns_mean": case["turns"], **case["events"]}.items():
        assert_near(row(result, metric), mean, deviation / root)


def test_six_swappers_without_fox_and_flu_stall_in_72_percent():
    result = sim.run("kurnik", players=6, rules={"fox": "off", "flu": False}, games=20_000)
    assert_near(row(result, "unfinished_rate"), 0.72, 0.003)
    assert "unfinished" in result.warnings[0]


def test_pig():
    assert_near(row(sim.run(PIG), "win_rate", 1), 0.534698)
    assert_near(row(sim.run(PIG, players=1), "turns_mean"), 12.636769)


@pytest.mark.parametrize(("strategy", "chance"), [("fullest", 0.631357), ("random", 0.596632), ("emptiest", 0.554936)])
def test_orchard(strategy, chance):
    result = sim.run(ORCHARD, strategy=strategy)
    assert_near(row(result, "team_win_rate"), chance)
    assert not {"win_rate", "seat_gap"} & set(result.table.metric)


def test_yahtzee():
    # Five of a kind in three rolls, keeping the most common face: 2,783,176 / 6**10.
    # A die rolled up to three times: 14/3.
    assert_near(row(sim.run(YAHTZEE, games=300_000), "five_of_a_kind"), 13 * 2_783_176 / 6**10)
    assert_near(row(sim.run(YAHTZEE, strategy="high_pips", games=100_000), "pips"), 13 * 5 * 14 / 3)


def test_cant_stop_falls_as_often_as_counting_the_dice_says(write):
    game = write(
        "only_three.py",
        f"""
        import runpy
        CantStop, RollsTwice = map(runpy.run_path({CANT_STOP!r}).get, ["CantStop", "RollsTwice"])

        class OnlyThree(CantStop):
            def setup(self):
                self.closed = [column not in (2, 7, 11) for column in range(13)]

            def end_round(self):
                self.end()

        class Once(RollsTwice):
            def roll_again(self, view):
                return False
        """,
    )
    rolls = itertools.product(range(1, 7), repeat=4)
    falls = sum(not {a + b for a, b in itertools.combinations(dice, 2)} & {2, 7, 11} for dice in rolls) / 6**4
    assert_near(row(sim.run(game, players=1, strategy="once", games=200_000), "falls"), falls)


@pytest.mark.parametrize(
    ("jokers", "two", "three"), [(0, 0.535801, 0.228111), (1, 0.859959, 0.543219), (3, 0.892316, 0.651876)]
)
def test_exact_treat_chances(jokers, two, three):
    table = sim.exact("tierarzt", rules={"jokers": jokers}).table
    expected = [two if tile.count("+") == 1 else three for tile in table.tile]
    assert len(table) == 30
    assert list(table.value) == list(table.low) == list(table.high) == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize(
    ("fox", "turns"), [("one_for_one", [52.0625, 31.4323, 30.0188]), ("all_hens", [60.2126, 34.2635, 29.9104])]
)
def test_exact_solo_kurnik(fox, turns):
    table = sim.exact("kurnik", rules={"fox": fox}).table
    assert dict(zip(table.strategy, table.value, strict=True)) == pytest.approx(
        dict(zip(["roller", "swapper", "expert"], turns, strict=True)), abs=5e-5
    )


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"fox": "all_hens", "rooster_price": 1, "goal": 12},
        {
            "fox": "by_value",
            "rooster": "spent",
            "empty_gift": "lower",
            "rooster_price": 1,
            "chicken_price": 1,
            "goal": 14,
        },
        {"fox": "off", "flu": False, "egg_faces": 1, "chicken_faces": 3, "hen_price": 2},
    ],
)
def test_solo_kurnik_plays_as_the_solver_says(rules):
    rules = {**rules, "supply": "unlimited"}
    played = sim.sweep("kurnik", {"strategy": "roller,swapper,expert"}, players=1, rules=rules)
    for exact in sim.exact("kurnik", rules=rules).table.itertuples():
        assert_near(row(played, "turns_mean", strategy=exact.strategy), exact.value)


def test_best_odds_treats_a_lone_tile_as_often_as_the_table_says(write):
    deck = write("deck.csv", "animal,medicine_1,medicine_2,medicine_3\nowl,pill,pill,syrup\n")
    settings = {"rules": {"deck": deck, "goal": 1, "dice": 4}, "players": 1}
    chance = sim.exact("tierarzt", **settings).table.value[0]
    assert_near(row(sim.run("tierarzt", strategy="best_odds", games=300_000, **settings), "turns_mean"), 1 / chance)


def test_nobody_beats_the_expert_one_on_one():
    table = sim.tournament("kurnik", players=2, games=200_000).table
    assert (table.query("strategy == 'expert' and opponent != 'expert'").low > 0.5).all()


def test_solvers_say_why_they_stop():
    with pytest.raises(sim.FairdiceError, match="too large"):
        sim.run("kurnik", strategy="expert", rules={"goal": 300, "hens": 999})
    with pytest.raises(sim.FairdiceError, match="does not converge"):
        sim.exact(
            "kurnik", rules={"goal": 2, "egg_faces": 6, "chicken_faces": 0, "chicken_price": 1500, "hen_price": 1}
        )
    with pytest.raises(sim.FairdiceError, match="too many ways"):
        sim.run("tierarzt", strategy="best_odds", rules={"dice": 40})
    assert "no exact values" in sim.exact(PIG).finding
