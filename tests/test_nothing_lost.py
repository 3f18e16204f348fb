"""No command writes over a file that it reads, and a file that is replaced loses nothing."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND, DATA, PIG, fairdice

import simulator as sim
from simulator._commands import saved
from simulator._commands.games.function import write_table
from simulator._commands.tune import function as tuning

GAME = """
    import json, pathlib
    from typing import NamedTuple
    from simulator import *
    from helper import Solo
    BONUS = json.loads((pathlib.Path(__file__).parent / "data.json").read_text())["bonus"]
    class Card(NamedTuple):
        name: str
        cost: int
    class Options(Rules):
        cards = Table(Card, "cards.csv")
        @property
        def extra(self):
            return len((pathlib.Path(__file__).parent / "extra.md").read_text())
    class Draw(Game):
        rules = Options()
        players = Seats(Solo, min=1, max=1)
        def turn(self, me):
            me.score = self.pick(self.rules.cards).cost + BONUS + self.rules.extra
            self.end()
"""
SHEET = "name,cost\nMill,3\nInn,4\n"
TUNE = {"vary": {"cards.inn.cost": "1..4"}, "max": {"score_mean": 3.2}, "games": 2000}


@pytest.fixture(autouse=True)
def folder(write, tmp_path, monkeypatch):
    write("game.py", GAME)
    write("helper.py", "from simulator import *\nclass Solo(Player):\n    score = Count()")
    write("data.json", '{"bonus": 1}')
    write("extra.md", "")
    write("cards.csv", SHEET)
    write("other.csv", SHEET)
    write("study.toml", 'game = "game.py"\ngames = 100\n[targets]\nscore_mean = { max = 9 }')
    monkeypatch.chdir(tmp_path)
    return tmp_path


def link(name, to):
    os.link(to, name)
    return name


def bot():
    return str(shutil.copy(DATA / "pig.bot", "bot.json"))


ATTEMPTS = {
    "the sheet": lambda: sim.run("game.py", out="cards.csv"),
    "the sheet by another name": lambda: sim.run("game.py", out=link("link.csv", "cards.csv")),
    "the sheet that another stands in for": lambda: sim.run("game.py", rules={"cards": "other.csv"}, out="cards.csv"),
    "a changed sheet": lambda: sim.compare("game.py", {"cards": "other.csv"}, out="other.csv"),
    "a varied sheet": lambda: sim.sweep("game.py", {"cards": ["cards.csv", "other.csv"]}, out="other.csv"),
    "a deck": lambda: sim.run("tierarzt", rules={"deck": shutil.copy(DATA / "format-1/deck.csv", ".")}, out="deck.csv"),
    "data": lambda: sim.run("game.py", out="data.json"),
    "data of a rule": lambda: sim.run("game.py", out="extra.md"),
    "a helper": lambda: sim.run("game.py", out=link("helper.md", "helper.py")),
    "the study": lambda: sim.tune("study.toml", TUNE["vary"], out="study.toml"),
    "a bot": lambda: sim.run(PIG, strategy=bot(), out="bot.json"),
    "later": lambda: sim.run("game.py", games=10).save("cards.csv"),
    "a saved result": lambda: saved.show(shutil.copy(DATA / "format-1/run.json", "."), ["run.json"]),
    "games --out": lambda: write_table("game.py", None, "cards.csv"),
    "results, in spite of overwrite": lambda: sim.tune("game.py", **TUNE, out="data.json", overwrite=True),
}


@pytest.mark.parametrize("what", ATTEMPTS)
def test_an_input_is_never_an_output(what, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(sim.FairdiceError, match=r"and would be lost\. Name another file"):
        ATTEMPTS[what]()
    assert {path: path.read_bytes() for path in before} == before


def test_what_one_command_read_the_next_may_write():
    sim.run("game.py", rules={"cards": "other.csv"}, games=10)
    sim.run("game.py", games=10, out="other.csv")
    assert "score_mean" in Path("other.csv").read_text()


def test_a_sheet_that_is_saved_during_the_search_is_left_alone(monkeypatch):
    search, edited = tuning.play_tuning, SHEET + "Farm,5\n"
    monkeypatch.setattr(tuning, "play_tuning", lambda *given: Path("cards.csv").write_text(edited) and search(*given))
    with pytest.warns(UserWarning, match="saved anew meanwhile"):
        result = sim.tune("game.py", **TUNE, out="cards.csv", overwrite=True)
    assert Path("cards.csv").read_text() == edited
    assert Path("cards-2.csv").read_text() == SHEET.replace("Inn,4", "Inn,1")
    assert "The corrected sheet is" in repr(result)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(mode):
    Path("cards.csv").chmod(mode)
    sim.tune("game.py", **TUNE, out="cards.csv", overwrite=True)
    assert (Path("cards.csv").stat().st_mode & 0o777, "Inn,1" in Path("cards.csv").read_text()) == (mode, True)


@pytest.mark.skipif(os.name == "nt", reason="It needs a POSIX shell")
def test_a_printed_command_works_in_a_shell():
    name = "Ann's $HOME (new) `x`;*.csv"
    result = sim.tune("game.py", **TUNE, out=name)
    (flags,) = [line.partition("To play it: ")[2] for line in result._document.lines if "To play it" in line]
    assert shlex.split(flags) == ["--set", f"cards={name}"]
    done = subprocess.run(f"{COMMAND} run game.py --games 10 {flags}", shell=True, capture_output=True, text=True)
    assert (done.returncode, name in done.stdout) == (0, True)
    assert shlex.split(fairdice("new", "my game&.py").stdout.partition("with: ")[2])[-1] == "my game&.py"


@pytest.mark.parametrize("games", [200, 50_000])
def test_a_saved_result_gives_its_own_games_or_none(games, write):
    first = sim.run("game.py", games=games, out="run.json").games(range(50))
    write("data.json", '{"bonus": 1, "note": "harmless"}')
    assert sim.load("run.json").games(range(50)).equals(first)
    write("data.json", '{"bonus": 9}')
    with pytest.raises(sim.FairdiceError, match=r"data\.json' has changed since this result was made"):
        sim.load("run.json").games(range(50))
    assert "data.json' has changed" in sim.run(**sim.load("run.json").settings).warnings[-1]


@pytest.mark.parametrize("games", [200, 50_000])
def test_nor_does_it_give_others_when_no_file_shows_the_change(games, write, monkeypatch):
    source = """
        import os
        from simulator import *
        ODDS = float(os.environ["ODDS"])
        class Coin(Game):
            def turn(self, me):
                self.win(self.players[self.chance(ODDS)])
    """
    monkeypatch.setenv("ODDS", "0.5")
    sim.run(write("coin.py", source), games=games, out="run.json")
    assert len(sim.load("run.json").games(range(5))) == 5
    monkeypatch.setenv("ODDS", "0.6")
    with pytest.raises(sim.FairdiceError, match="cannot be played again"):
        sim.load("run.json").games(range(5))
