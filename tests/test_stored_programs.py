"""Traced games are kept on disk: a new process traces nothing, and still any change counts at once."""

import json
import os
import sys
from pathlib import Path

import pytest
from helpers import NEWCOMERS, python, row, small_game

import simulator as sim
from simulator._cache import cache_folder
from simulator._compiler import tracing
from simulator._engine import engine

SCORING = "def score(self, player):\n    return player.points"


@pytest.fixture
def afresh(monkeypatch):
    """Plays as a new process would, with nothing in memory. Returns the score, and whether anything was traced."""
    traced, trace = [], tracing.trace
    monkeypatch.setattr(tracing, "trace", lambda *arguments: traced.append(arguments) or trace(*arguments))

    def play(game, **settings):
        engine.ENGINE._kept.clear()
        traced.clear()
        return row(sim.run(game, games=10, **settings), "score_mean", seat=1)["value"], bool(traced)

    return play


def test_a_new_process_traces_nothing_and_plays_the_same_games(write):
    game = write("deckbuilder.py", (NEWCOMERS / "deckbuilder.py").read_text(encoding="utf-8"))
    for sheet in NEWCOMERS.glob("*.csv"):
        write(sheet.name, sheet.read_text(encoding="utf-8"))
    code = f"""
        import json, simulator as sim
        from simulator._compiler import tracing
        traced, trace = [], tracing.trace
        tracing.trace = lambda *arguments: traced.append(1) or trace(*arguments)
        result = sim.run({game!r}, strategy="witch", games=300)
        print(json.dumps([bool(traced), result.table.value.tolist()]))
        """
    first, second = (json.loads(python("\n" * n + code, env=os.environ | {"PYTHONHASHSEED": str(n)})) for n in (1, 2))
    assert (first[0], second[0]) == (True, False)
    assert first[1] == second[1]


def test_other_rule_values_need_no_trace_and_nor_do_names_that_are_also_those_of_modules(write, afresh):
    game = write("game.py", small_game("me.points += self.time + self.token", f"time, token = 1, 0\n{SCORING}"))
    assert [afresh(game), afresh(game), afresh(game, rules={"goal": 3})] == [(6, True), (6, False), (3, False)]


READ = "from pathlib import Path\nFILE = Path(__file__).with_name('step')"
SHEET = "from typing import NamedTuple\nclass Card(NamedTuple):\n    name: str\n    size: int\n    kind: str"


@pytest.mark.parametrize(
    ("turn", "top", "rule"),
    [
        ("me.points += STEP_HERE", "", ""),
        ("me.points += step()", "def step(by=STEP_HERE):\n    return by", ""),
        ("me.points += beside.step()", "import beside", ""),
        ("me.points += STEP", f"{READ}\nSTEP = int(FILE.read_text())", ""),
        ("me.points += self.rules.step", READ, "step = property(lambda self: int(FILE.read_text()))"),
        ("me.points += self.rules.step", "import os", "step = property(lambda self: int(os.environ['STEP']))"),
        ("me.points += self.rules.step", "from os import getenv", "step = property(lambda self: int(getenv('STEP')))"),
        (
            "me.points += self.rules.step",
            "def read():\n    import late\n    return late.STEP",
            "step = property(lambda self: read())",
        ),
        ("me.points += self.rules.cards[0].size", SHEET, "cards = Table(Card, 'cards.csv')"),
        ("me.points += len(self.rules.cards[0].kind)", SHEET, "cards = Table(Card, 'cards.csv')"),
        ("me.points += len(self.rules.cards) - 1", SHEET, "cards = Table(Card, 'cards.csv')"),
    ],
)
def test_a_change_to_anything_that_the_game_reads_counts_at_once(turn, top, rule, write, afresh, monkeypatch):
    for step in (1, 2, 1):
        monkeypatch.setenv("STEP", str(step))
        write("step", str(step))
        monkeypatch.syspath_prepend(Path(write(f"{step}/late.py", f"STEP = {step}")).parent)
        sys.modules.pop("late", None)
        write("beside.py", f"def step():\n    return {step}")
        write("cards.csv", "name,size,kind\n" + "".join(f"card {n},{step},{'x' * step}\n" for n in range(step + 1)))
        source = small_game(turn, SCORING, top).replace("    goal =", f"    {rule}\n    goal =")
        assert afresh(write("game.py", source.replace("STEP_HERE", str(step))))[0] == 6 * step


def test_a_damaged_program_is_traced_again(write, afresh):
    game, folder = write("game.py", small_game("me.points += 2", SCORING)), cache_folder("programs")
    before = set(folder.glob("*.bin"))
    afresh(game)
    for file in set(folder.glob("*.bin")) - before:
        file.write_bytes(file.read_bytes()[:-9])
    assert [afresh(game), afresh(game)] == [(12, True), (12, False)]
