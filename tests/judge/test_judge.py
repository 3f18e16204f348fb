"""The judge must be right before it can judge, and its random games must be a fair test."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import CANT_STOP, ORCHARD, PIG, YAHTZEE, rows_on_each_path

from judge import plain_python, programs
from judge.features import FEATURES
from simulator._model.design import Plan


@pytest.mark.parametrize(
    ("file", "strategy", "rules", "mistakes"),
    [
        (PIG, ["HoldAt", "HoldAt:points=9", "random"], {"goal": 40}, [0.1, 0, 0.3]),
        (ORCHARD, ["Fullest", "Emptiest"], {"basket": 2}, 0.2),
        (CANT_STOP, ["RuleOf28", "RollsTwice", "random"], {"goal": 2}, 0),
        (YAHTZEE, ["HighPips", "random"], {}, 0.1),
    ],
    ids=["pig", "orchard", "cant_stop", "yahtzee"],
)
def test_it_plays_known_games_as_the_engine_does(file, strategy, rules, mistakes):
    settings = {"players": len(strategy), "strategy": strategy, "rules": rules, "mistakes": mistakes}
    rows, _ = rows_on_each_path(Plan.of(file, **settings).design(), games=100, interpreted=2)
    source = Path(file).read_text(encoding="utf-8")
    assert [plain_python.row(source, **settings, seed=7, number=n) for n in range(100)] == rows.tolist()


def test_it_needs_nothing_of_the_simulator():
    code = "import sys, judge.plain_python, judge.programs; assert 'simulator' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent.parent, check=True)


def one_round(turn, players=1, **settings):
    source = f"""
from simulator import *
class P(Player):
    hits = Event()
    faces = List(2, Event())
    purse = Count(start=[3, 5])
    goods = {{"wood": 0, "ore": 0}}
class G(Game):
    players = Seats(P)
    hands = List(2, Pile(5))
    row = List(2, Count(start=[1, 2]))
    def end_round(self):
        self.end()
    def turn(self, me):
{textwrap.indent(turn, " " * 8)}
"""
    return plain_python.play(source, players=players, strategy=["random"] * players, **settings)


@pytest.mark.parametrize(
    ("turn", "hits"),
    [
        ("self.hands = [[1], [10]]\nself.hands = self.hands[::-1]\nme.hits = sum(map(sum, self.hands))", 11),
        ("self.hands = [[7], [2]]\nself.hands.sort()\nme.hits = self.hands[0][0] * 10 + self.hands[1][0]", 27),
        ("self.row = reversed(self.row)\nme.hits = self.row[0] * 10 + self.row[1]", 21),
        ("old = self.row\nself.row = [0, 0]\nme.hits = sum(old)", 3),
        ("me.purse = True\nme.hits = me.purse is True", 0),
        ("new = [1]\nself.hands[0] = new\nnew.append(2)\nme.hits = len(self.hands[0])", 2),
        ("old = self.hands[0]\nself.hands.reverse()\nold.append(2)\nme.hits = len(self.hands[1])", 1),
    ],
)
def test_state_behaves_as_plain_lists_do(turn, hits):
    assert one_round(turn)["hits"] == hits


def test_dicts_lists_of_events_and_starts_by_seat():
    turn = 'me.goods["ore"] += 1\nme.hits += me.goods["ore"]\nme.faces[me.index] += me.purse'
    outcome = {"finished": 1, "turns": 2, "rounds": 1, "winners": 3, "hits": 2, "faces_0": 3, "faces_1": 5}
    for number in range(2):
        assert one_round(turn, players=2, number=number) == {**outcome, "scores": []}


def test_random_games_end_and_vary():
    for seed in range(max(int(os.environ.get("FAIRDICE_PROGRAMS", 0)), 200)):
        program = programs.write(seed)
        plain = [plain_python.row(program.source, **program.settings, number=n) for n in range(6)]
        assert all(row[0] for row in plain), seed
        assert any(row != plain[0] for row in plain), seed


def test_a_seed_names_one_program_and_features_can_be_chosen():
    assert programs.write(5) == programs.write(5)
    for seed, name in enumerate(FEATURES):
        assert programs.write(seed, features=[name]).features == [name]
