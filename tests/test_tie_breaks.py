"""A score that is a tuple, against Python's own comparison of the same tuples."""

import numpy as np
import pytest
from helpers import assert_near, row, rows_on_each_path

import simulator
from simulator._compiler.tracing import trace_stepper
from simulator._metrics.tally import FIRST_KEYS, WINNERS
from simulator._model.design import Plan
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame

GAME = """
from typing import NamedTuple
from simulator import *

WORDS = ["pear", "apple", "fig"]

class Rank(NamedTuple):
    points: int
    coins: int

def rank(p):
    return Rank(p.a, p.b)

class P(Player):
    a = Count()
    b = Count()
    c = Count()
    {player}

class G(Game):
    players = Seats(P, min=1, max=12, default=4)
    {members}

    def turn(self, me):
        me.a, me.b, me.c = self.roll({sides}), self.roll({sides}), self.roll(3)
        {turn}
        if me.index == len(self.players) - 1:
            self.end()

    def score(self, p):
        return {score}
"""
LEAVES = "if me.c == 3 and me.index < 2: self.eliminate(me)"
SCORES = [
    "(p.a, p.b, -p.c)",
    "[p.a, p.b]",
    "(p.a, p.b / p.c)",
    "(p.a, WORDS[p.c - 1], p.b > 1)",
    "(p.a, sorted([p.b, p.c]))",
    "(p.a, p.b) if p.c == 1 else (p.a, p.b, p.c)",
    "[p.a] + [p.b] * p.c",
    "p.a if p.c == 1 else (p.a, p.b)",
    "rank(p)",
]


def game_file(tmp_path, score, turn="", members="", player="", sides=2):
    file = tmp_path / "game.py"
    file.write_text(GAME.format(score=score, turn=turn, members=members, player=player, sides=sides))
    return str(file)


def tuples_of(game, score, players=4):
    """Each seat's score, from a row of games()."""
    names = {"WORDS": ["pear", "apple", "fig"], "rank": lambda p: (p.a, p.b)}
    seats = [type("P", (), {name: game[f"seat{seat + 1}_{name}"] for name in "abc"}) for seat in range(players)]
    scores = [eval(score, names | {"p": seat}) for seat in seats]
    return [tuple(score) if isinstance(score, tuple | list) else (score,) for score in scores]


def test_two_dice_break_all_ties_but_one_in_36(tmp_path):
    result = simulator.run(game_file(tmp_path, "(p.a, p.b)", sides=6), players=2, games=20_000, detail=True)
    assert_near(row(result, "win_rate", 1), 0.5)
    assert_near(row(result, "shared_win_rate"), 1 / 36)
    assert_near(row(result, "score_mean", 2), 3.5)


@pytest.mark.parametrize(("score", "is_low"), [(score, at % 2 == 1) for at, score in enumerate(SCORES)])
def test_winners_and_places_are_those_of_pythons_tuples(tmp_path, score, is_low):
    file = game_file(tmp_path, score, LEAVES, f"lowest_score_wins = {is_low}")
    result = simulator.run(file, games=200)
    games = result.games()
    for game in games.to_dict("records"):
        scores = tuples_of(game, score)
        out = [seat for seat in (0, 1) if game[f"seat{seat + 1}_c"] == 3]
        still_in = sorted((scores[seat] for seat in range(4) if seat not in out), reverse=not is_low)
        for seat, own in enumerate(scores):
            place = 4 - out.index(seat) if seat in out else still_in.index(own) + (still_in.count(own) + 1) / 2
            assert game[f"seat{seat + 1}_place"] == place
            assert game[f"seat{seat + 1}_score"] == own[0]
            assert (game[f"seat{seat + 1}_win"] > 0) == (seat not in out and own == still_in[0])
    assert row(result, "place_mean", 3)["value"] == pytest.approx(games.seat3_place.mean())


@pytest.mark.parametrize("score", [SCORES[3], SCORES[7]])
def test_lanes_and_the_stepper_break_ties_as_python_does(tmp_path, score):
    design = Plan.of(game_file(tmp_path, score), 3).design()
    rows, _ = rows_on_each_path(design, games=100, detail=True)
    assert trace_stepper(design).has_standing
    position = CompiledPosition(CompiledGame.of(design))
    for number in range(30):
        end = position.start(7, number).awaits
        assert sum(1 << seat for seat in end.winners) == rows[number][FIRST_KEYS.index(WINNERS)]


def test_the_best_tuple_wins_for_its_team(tmp_path):
    file = game_file(tmp_path, SCORES[0], player='team = Team(["red", "blue"])')
    for game in simulator.run(file, games=100).games().to_dict("records"):
        scores = tuples_of(game, SCORES[0])
        best = {game[f"seat{seat + 1}_team"] for seat in range(4) if scores[seat] == max(scores)}
        won = np.array([game[f"seat{seat}_win"] > 0 for seat in range(1, 5)])
        assert won.tolist() == [game[f"seat{seat}_team"] in best for seat in range(1, 5)]


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    ("score", "turn", "message"),
    [
        ("(p.a / 2, p.b)", "", "Put a whole number first"),
        ("(WORDS[p.a], p.b)", "", "Put a whole number first"),
        ("()", "", "Put a whole number first"),
        ("{0: (p.a, p.b)}[0]", LEAVES, r"Write it out: return tuple\("),
    ],
)
def test_a_tuple_that_cannot_be_used_is_refused(tmp_path, score, turn, message, interpret):
    with pytest.raises(simulator.FairdiceError, match=message):
        simulator.run(game_file(tmp_path, score, turn), games=20, interpret=interpret)


def test_a_plain_score_needs_no_state_for_ties(tmp_path):
    layout = Plan.of(game_file(tmp_path, "sum([p.a, p.b]) + max(rank(p))", LEAVES)).design().layout
    assert not [leaf for leaf in layout.schema.leaves if "_outscored_" in leaf.path]
