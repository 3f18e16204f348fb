"""Words in the state read as words in tables of games, in replays and on the workbench's board."""

import csv
from importlib.resources import files

import pandas as pd
import pytest
from helpers import rows_on_each_path

import simulator
from simulator._commands.replay.interactive import play_interactively
from simulator._commands.replay.interactive_words import tell_interactive
from simulator._model.design import Plan

GAME = """
from enum import Enum
from simulator import *

class Colour(Enum):
    RED = 1
    BLUE = 2

class R(Rules):
    kinds = Option(2)

    @property
    def goods(self):
        return ["wool", "ore", "salt"][-self.kinds :]

class Stall(Record):
    good = OneOf("goods")
    price = Count(hidden=True)

    def __str__(self):
        return f"{self.good} for {self.price}"

class P(Player):
    mood = OneOf(["calm", "angry"])
    colour = OneOf(Colour, start=Colour.BLUE)
    has = List("goods", Flag())
    salted = Event()

class G(Game):
    rules = R()
    players = Seats(P, min=2, max=2)
    stall = Stall()
    row = List(2, OneOf(["low", "high"]))
    go = Choice("whether to go")

    def turn(self, me):
        self.go()
        self.stall.good, self.stall.price = self.pick(self.rules.goods), 3
        me.salted += self.stall.good == "salt"
        me.mood, self.row[1] = "angry", "high"
        me.has[0] = True
        if me.index == 1:
            self.end()
"""
WORDS = {"seat1_mood": "angry", "seat1_colour": "BLUE", "row_0": "low", "row_1": "high"}


def board(game, **sitting):
    """After the last scene, by group and name."""
    scenes = tell_interactive(play_interactively(Plan.of(game).design(), 0, 0, **sitting)).scenes
    spots = {(group, name): text for scene in scenes for group, name, text in scene.changes}
    return {spot: text for spot, text in spots.items() if text is not None}


def test_tables_files_and_replays_have_the_words(write, tmp_path):
    file = write("game.py", GAME)
    result = simulator.run(file, games=20, games_out=tmp_path / "games.parquet")
    replayed = simulator.replay(file, quick=True).table.state.iloc[-1]
    for game in (result.games().iloc[0], pd.read_parquet(tmp_path / "games.parquet").iloc[0], replayed):
        assert {name: game[name] for name in WORDS} == WORDS
    assert result.turns([0]).mood.tolist() == ["angry", "calm", "angry", "angry"]


def test_a_property_of_the_rules_lists_the_words(write):
    file = write("game.py", GAME)
    for kinds, goods in ((2, {"ore", "salt"}), (3, {"wool", "ore", "salt"})):
        games = simulator.run(file, games=60, rules={"kinds": kinds}).games()
        assert set(games.stall_good) == goods
        assert ((games.stall_good == "salt") == games.seat2_salted).all()
    rows_on_each_path(Plan.of(file).design(), games=100)
    swept = simulator.sweep(file, vary={"kinds": [1, 2]}, games=50).table
    assert swept.query("metric == 'salted' and kinds == 1").value.tolist() == [2]


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(("goods", "value"), [("['ore', 'salt']", "'slat'"), ("[0, 1]", "1 + self.roll()")])
def test_what_the_property_does_not_list_is_reported(write, goods, value, interpret):
    text = GAME.replace('["wool", "ore", "salt"]', goods).replace("self.pick(self.rules.goods)", value)
    with pytest.raises(simulator.FairdiceError, match=r"'good' holds one of (rules\.goods|its words), not"):
        simulator.run(write("game.py", text), games=20, interpret=interpret)


def test_a_record_reads_as_its_own_text_unless_that_tells_a_secret(write):
    file = write("game.py", GAME)
    watched = board(file)
    assert watched["", "stall"] in ("ore for 3", "salt for 3")
    assert [watched["Seat 1", name] for name in ("mood", "colour", "has")] == ["angry", "BLUE", "ore"]
    assert watched["", "row"] == "low, high"
    seated = board(file, seat=1)
    assert seated["Stall", "price"] == "hidden"
    assert ("", "stall") not in seated


def test_tierarzt_shows_the_tiles_of_its_deck():
    _, *rows = csv.reader((files("simulator.games.tierarzt") / "assumed-deck.csv").read_text().splitlines())
    tiles = [f"{animal}: {', '.join(filter(None, medicines))}" for animal, *medicines in rows]
    faces = {medicine for _, *medicines in rows for medicine in medicines if medicine} | {"star"}
    turns = simulator.run("tierarzt", games=30).turns()
    assert set(turns.piles_0_top) <= set(tiles)
    assert (turns.piles_0_top.str.partition(":")[0] == turns.piles_0_animal.astype(str)).all()
    assert set(turns.dice_0) == faces
    first = board("tierarzt", seat=0)
    assert first["", "piles 1"] == tiles[11] == "hedgehog: pill, syringe, bandage"
    assert set(first["", "dice"].split(", ")) <= faces
