"""Five scripts that a model wrote as hobbyists would, knowing nothing of fairdice. Each is ported as the how-to says:
its `random` is ours, and a game's class takes the place of its `play_game`.
"""

import math
import random
import re
import runpy

import numpy as np
import pytest
from helpers import ROOT, SIGMAS, rows_on_each_path

import simulator as sim
from simulator._model.design import Plan

HOBBY = ROOT / "tests" / "games" / "hobby"
# From what a script's game returns, whether it went one way; and the column of `games()` that says the same.
WINS = {
    "party": (lambda won: won, "seat1_win"),
    "duel": (lambda winner: winner == "Cinder", "cinder"),
    "bag": (lambda winner: winner == "timid", "timid"),
    "market": (lambda style: style == "wide", "wide"),
    "crawl": (lambda ending: ending == "escaped", "seat1_win"),
}
WITHOUT_RAISE = {
    "raise GameOver(cause)": "self.killed_by = cause",
    "self.hp = 20": "self.hp, self.killed_by = 20, None",
}


def ported(name):
    script = (HOBBY / f"{name}.py").read_text().partition("def play_game")[0]
    script = re.sub(r"^import random$", "from simulator import random", script, flags=re.MULTILINE)
    script = script.replace("from random import", "from simulator.random import")
    for old, new in WITHOUT_RAISE.items() if name == "crawl" else ():
        script = script.replace(old, new)
    return f"{script}\nimport simulator as sim\n\n{(HOBBY / f'{name}.port').read_text()}"


@pytest.mark.parametrize("name", WINS)
def test_a_ported_script_gives_the_figures_of_the_script(name, write):
    random.seed(1)
    play, (is_win, column) = runpy.run_path(str(HOBBY / f"{name}.py"))["play_game"], WINS[name]
    theirs = np.array([(is_win(ending), length) for ending, length in (play() for _ in range(1500))], float)
    file = write("game.py", ported(name))
    games = sim.run(file, games=6000, threads=1).games()
    ours = games.filter(regex=f"{column}$").sum(axis=1), games["turns" if name == "duel" else "rounds"]
    for our, their in zip(ours, theirs.T, strict=True):
        assert abs(our.mean() - their.mean()) < SIGMAS * math.sqrt(our.var() / len(our) + their.var() / len(their))
    if name in ("market", "crawl"):
        _, lanes = rows_on_each_path(Plan.of(file).design(), games=100, interpreted=5, lanes=16, optimises=False)
        assert lanes.replayed < 10
