"""A saved bot outlives the compiler, and harmless rewrites of the rules."""

import json
import math
import shutil
from pathlib import Path

import pytest
from helpers import DATA, PIG, SIGMAS, YAHTZEE, row

import simulator as sim
from simulator._bots import store
from simulator._bots.jobs import Aim, TrainingJob
from simulator._compiler.stepper import stops
from simulator._compiler.stepper.tracer import StepTracer

pytestmark = pytest.mark.xdist_group("learning")
FORMAT_1, FORMAT_2, RESULT = DATA / "pig.bot", DATA / "pig-format-2.bot", DATA / "format-1" / "learned.json"
PIG_TEXT = Path(PIG).read_text(encoding="utf-8")
POT = """
from simulator import *

class Gambler(Player):
    coins = Count()

class Pot(Game):
    players = Seats(Gambler, min=2, max=2)
    go_on = Choice()
    keep = Subset()

    def turn(self, me):
        pot = throws = 0
        while True:
            dice = [self.roll(4), self.roll(4)]
            kept = self.keep(dice)
            dice = [die if is_kept else self.roll(4) for die, is_kept in zip(dice, kept)]
            if 1 in dice:
                return
            pot += sum(dice)
            throws += 1
            if not self.go_on():
                break
        me.coins += pot + throws
        if me.coins >= 30:
            self.win(me)
"""
BANKING = """        self.bank(me, pot + throws)

    def bank(self, player, gain):
        self.say(f"banks {gain}")
        me = player
        me.coins = me.coins + gain
"""
REWRITES = {
    "a comment": lambda text: text.replace("while True:", "# Until they stop.\n        while True:"),
    "other names": lambda text: text.replace("pot", "heap").replace("coins", "gold").replace("go_on", "dare"),
    "swapped names": lambda text: text.replace("pot", "X").replace("throws", "pot").replace("X", "throws"),
    "a helper": lambda text: text.replace("        me.coins += pot + throws\n", BANKING),
    "another order": lambda text: text.replace(
        "pot += sum(dice)\n", "throws += 1\n            pot += sum(dice)\n"
    ).replace("pot += sum(dice)\n            throws += 1", "pot += sum(dice)"),
    "an event": lambda text: text.replace("Count()", "Count()\n    busts = Event('busts')").replace(
        "if 1 in dice:", "if 1 in dice:\n                me.busts += 1"
    ),
}


@pytest.fixture
def retrained(monkeypatch):
    """Gets each job that is run. No bot comes from the cache."""
    found, run = [], TrainingJob.run
    monkeypatch.setattr(TrainingJob, "cached", lambda job: None)
    monkeypatch.setattr(TrainingJob, "run", lambda job, *given: found.append(job) or run(job, *given))
    return found


@pytest.fixture
def other_compiler(monkeypatch):
    """One that numbers its instructions otherwise, and counts its work otherwise."""
    start = StepTracer.__init__
    monkeypatch.setattr(StepTracer, "__init__", lambda t, *given: start(t, *given) or (t.code.label() and None))
    monkeypatch.setattr(stops, "_COUNTED_BLOCK", 9)


@pytest.fixture(scope="module")
def pot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pot")
    (folder / "pot.py").write_text(POT, encoding="utf-8")
    sim.learn(str(folder / "pot.py"), effort=0.003, out=folder / "pot.bot")
    return folder / "pot.bot", outcomes(folder / "pot.py", folder / "pot.bot")


def outcomes(game, bot, games=500):
    table = sim.run(str(game), strategy=str(bot), games=games).games()
    return table.turns.tolist(), table.seat1_win.tolist()


def test_its_inputs_have_the_names_of_the_rules(pot):
    names = {name for name, *_ in json.loads(pot[0].read_text())["bot"]["inputs"]}
    assert {"players.[].coins [0]", "local turn: pot", "local turn: throws"} <= names
    assert not any("%" in name for name in names)


@pytest.mark.parametrize("rewrite", REWRITES)
def test_it_plays_the_same_games_after_a_harmless_rewrite(rewrite, pot, write, retrained):
    text = REWRITES[rewrite](POT)
    assert text != POT
    assert outcomes(write("pot.py", text), pot[0]) == pot[1]
    assert not retrained


def test_it_plays_the_same_games_under_another_compiler(pot, write, retrained, other_compiler):
    assert outcomes(write("pot.py", POT), pot[0]) == pot[1]
    assert not retrained


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("if 1 in dice", "if 2 in dice", "The game has changed"),
        (">= 30", ">= 31", "The game has changed"),
        ("pot += sum(dice)\n            throws += 1", "pot += sum(dice) + 1", "no longer shows"),
    ],
)
def test_where_it_does_not_fit_it_is_trained_again_and_the_result_says_so(old, new, cause, pot, write, retrained):
    result = sim.run(write("pot.py", POT.replace(old, new)), strategy=str(pot[0]), games=50)
    assert [job.aim for job in retrained] == [Aim.RESTORE]
    assert any(cause in warning and "'pot.bot'" in warning for warning in result.warnings)


@pytest.mark.parametrize("file", [FORMAT_1, FORMAT_2], ids=["format 1", "format 2"])
def test_a_stored_bot_plays_the_games_that_it_played(file, retrained):
    assert [sum(column) for column in outcomes(PIG, file)] == [10048, 250]
    assert not retrained


def test_a_format_1_bot_is_saved_again_as_format_2(tmp_path, write, retrained):
    sim.run(PIG, strategy=str(FORMAT_1), games=10, out=tmp_path / "run.json")
    rewritten = write("pig.py", PIG_TEXT.replace("die == 1", "die < 2").replace("at_stake", "risked"))
    assert [sum(column) for column in outcomes(rewritten, tmp_path / "run.json")] == [10048, 250]
    assert not retrained


def test_a_format_1_bot_regains_its_strength_under_another_compiler(request):
    def wins():
        result = sim.run(PIG, strategy=f"{FORMAT_1},hold_at", games=games)
        return row(result, "win_rate", 1)["value"], any("trained again" in warning for warning in result.warnings)

    games = 40_000
    before, was_told = wins()
    request.getfixturevalue("other_compiler")
    after, is_told = wins()
    assert (was_told, is_told) == (False, True)
    assert after >= before - SIGMAS * math.sqrt(0.5 / games)


def test_a_format_1_result_gives_its_games(retrained):
    result = sim.load(RESULT)
    assert result.games().turns.mean() == pytest.approx(result["turns_mean"], abs=1e-9)
    assert not retrained


def test_a_format_1_result_says_when_its_games_are_others(other_compiler):
    result = sim.load(RESULT)
    with pytest.warns(UserWarning, match="not the games that the figures came from"):
        assert len(result.games(range(20))) == 20
    assert "trained again" in result.warnings[-1]


def test_a_bot_with_subsets_fits_under_another_compiler(tmp_path, request):
    sim.learn(YAHTZEE, effort=0.001, games=240, out=tmp_path / "yahtzee.bot")
    game = shutil.copy(YAHTZEE, tmp_path)
    before = sim.run(game, strategy=str(tmp_path / "yahtzee.bot"), games=100)
    request.getfixturevalue("other_compiler")
    assert sim.run(game, strategy=str(tmp_path / "yahtzee.bot"), games=100).table.equals(before.table)


def test_a_bot_for_other_rules_is_a_head_start(retrained):
    result = sim.run(PIG, strategy=str(FORMAT_2), rules={"goal": 90}, games=10)
    assert [(job.parent.taught_for, job.aim) for job in retrained] == [("Pig with players=2", Aim.ADAPT)]
    assert "learned Pig with players=2, so it was first adapted to these rules" in " ".join(result.warnings)


def test_a_bot_for_another_game_or_a_damaged_one_is_refused(pot, write):
    def refusal(bot):
        with pytest.raises(sim.FairdiceError) as error:
            sim.run(PIG, strategy=str(bot), games=10)
        return str(error.value)

    assert "another game: it learned Pot with players=2, and this is Pig with players=2." in refusal(pot[0])
    assert "Cannot read the saved bot" in refusal(pot[0].with_name("none.bot"))
    for file, weights, reward in ((FORMAT_1, "weights", "aims"), (FORMAT_2, "half_floats", "reward")):
        content, data = file.read_text(), json.loads(file.read_text())
        bot = data["bot"]
        changes = {"inputs": bot["inputs"][1:]}, {weights: bot[weights][:400]}, {reward: {"win": 1}}, {"patience": -1}
        resealed = [json.dumps(store.sealed(data | {"bot": bot | change})) for change in changes]
        for text in (content[:500], content.replace(f'"{weights}": "', f'"{weights}": "AAAA'), "[]", *resealed):
            assert "is damaged" in refusal(write("bad.bot", text))
    assert "newer fairdice" in refusal(write("new.bot", json.dumps(data | {"format": 3})))
