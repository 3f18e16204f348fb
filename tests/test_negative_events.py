"""Events that may fall below 0."""

import math

import pytest
from helpers import assert_near, row, rows_on_each_path

import simulator
from simulator._model.design import Plan

TOLLS = """
from simulator import *

class R(Rules):
    toll = Option(2, "coins of toll")

class P(Player):
    net = Event("coins gained"{lowest})

class G(Game):
    rules = R()
    players = Seats(P, min=2, max=2)
    mechanics = {{"toll": Mechanic("the toll", {{"off": {{"toll": 0}}}}, event="net")}}

    def turn(self, me):
        me.net += self.roll() - 3 - self.rules.toll
        if self.round == 3 and me.index == 1:
            self.win(self.pick(self.players))
"""


@pytest.fixture
def tolls(write):
    return write("game.py", TOLLS.format(lowest=", min=None"))


def test_the_mean_and_its_interval_are_those_of_six_dice(tolls):
    result = simulator.run(tolls, games=4000, detail=True)
    net = row(result, "net")
    assert_near(net, 6 * -1.5)
    assert_near(row(result, "net", 2), 3 * -1.5)
    half = 1.96 * math.sqrt(6 * 35 / 12 / 4000)
    assert (net["value"] - net["low"], net["high"] - net["value"]) == pytest.approx((half, half), rel=0.05)
    assert not result.table.metric.str.startswith("win_rate_after").any()
    rows_on_each_path(Plan.of(tolls).design())


def test_no_game_is_said_to_have_a_negative_number_of_things(tolls):
    finding = simulator.impact(tolls, "toll", games=4000).finding
    assert "On average “coins gained” comes to -9." in finding or "comes to -8.9" in finding
    assert "Coins gained rise from -" in finding


def test_without_min_none_the_message_says_to_add_it(write):
    with pytest.raises(simulator.FairdiceError, match="Declare it with min=None"):
        simulator.run(write("game.py", TOLLS.format(lowest="")), games=100)
