"""`plays_for = "score"`, in a game where the best play for the win, for the lead and for the score all differ."""

from pathlib import Path

import pytest
from helpers import ROOT, assert_near, row

import simulator

STAKES = ROOT / "tests" / "games" / "learning" / "stakes.py"
LEARNED = "learned:effort=0.002"


def variant(tmp_path, old, new):
    file = tmp_path / "stakes.py"
    file.write_text(STAKES.read_text().replace(old, new))
    return str(file)


def low(tmp_path):
    return variant(tmp_path, 'plays_for = "score"', 'plays_for = "score"\n    lowest_score_wins = True')


def test_the_bot_plays_for_its_own_score_and_is_appraised_by_it():
    result = simulator.learn(str(STAKES), effort=0.002, games=3000)
    assert_near(row(result, "score_mean", strategy="learned", opponent="safe"), 4)
    assert_near(row(result, "win_rate", strategy="learned", opponent="safe"), 1 / 3)
    assert "playing for the best score" in result.finding
    assert "The bot beats every strategy" in result.finding
    assert not result.warnings
    worths = dict(simulator.replay(str(STAKES), strategy=LEARNED, quick=True).table.choices[0][0]["worths"])
    assert worths == pytest.approx({"bold": 4, "safe": 2, "spite": 0}, abs=0.4)


def test_an_option_is_worth_the_points_of_the_one_who_chooses():
    result = simulator.choices(str(STAKES), strategy="random", games=4000)
    for option, worth in {"bold": 1, "safe": 0, "spite": -1}.items():  # At random one gets (4 + 2 + 0) / 3.
        assert_near(row(result, "worth", option=option), worth)
    assert "“bold” is dominant, though these bots miss it" in result.finding
    assert "“spite” is a trap: a player who may never take it scores" in result.finding


def test_a_tournament_ranks_by_the_score(tmp_path):
    result = simulator.tournament(str(STAKES), games=3000, out=tmp_path / "scores.svg")
    assert result.finding.startswith("The strategy “daring”")
    assert_near(row(result, "score_mean", strategy="daring", opponent="spiteful"), 3 - 6)
    assert_near(row(result, "score_mean", strategy="daring", opponent="daring"), 3)
    for_wins = simulator.tournament(variant(tmp_path, '"score"', '"win"'), games=3000, strategy="safe,daring")
    assert for_wins.finding.startswith("The strategy “safe”")


def test_where_the_lowest_score_wins_less_is_better(tmp_path):
    result = simulator.tournament(low(tmp_path), games=3000, strategy="safe,daring", out=tmp_path / "low.json")
    assert result.finding.startswith("The strategy “safe” dominates")
    assert str(simulator.load(tmp_path / "low.json")) in str(result)
    assert "with sixths 0" in simulator.tune(low(tmp_path), vary={"daring.sixths": [0, 6]}, games=2000).finding


def test_tune_finds_the_values_that_score_most():
    result = simulator.tune(str(STAKES), vary={"daring.sixths": [0, 3, 6]}, games=2000)
    assert "with sixths 6: the average score is" in result.finding


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"score"', '"points"', 'Write "win" or "score"'), ("score = Count", "coins = Count", "but no score")],
)
def test_what_cannot_be_played_for_is_refused(tmp_path: Path, old, new, message):
    with pytest.raises(simulator.FairdiceError, match=message):
        simulator.run(variant(tmp_path, old, new), games=10)
