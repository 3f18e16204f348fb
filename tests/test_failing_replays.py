"""A game that fails is told up to its fault."""

import shlex

import pytest
from helpers import fairdice

import simulator
from simulator._commands.replay.interactive import play_interactively
from simulator._commands.replay.interactive_words import tell_interactive
from simulator._model.design import Plan

GAME = """
from simulator import *

class R(Rules):
    cards = Option(7)

class P(Player):
    points = Count()

class G(Game):
    rules = R()
    players = Seats(P, min=2, max=3)
    deck = Pile(20, hidden=True)
    draw = Choice("how many to draw")

    def setup(self):
        self.deck = [1] * self.rules.cards
        {setup}

    def turn(self, me):
        self.roll([9])
        for _ in range(self.draw([2])):
            me.points += self.deck.pop()
        {turn}
        if self.round == 3:
            self.end()

    def score(self, player):
        return {score}

class Steady(Strategy):
    def draw(self, view, options):
        return {answer}
"""


def source(setup="", turn="", score="player.points", answer="2"):
    return GAME.format(setup=setup, turn=turn, score=score, answer=answer)


def failure(file, **settings):
    with pytest.raises(simulator.FairdiceError) as caught:
        simulator.replay(file, **settings)
    return str(caught.value), caught.value.result


def test_the_turns_before_the_fault_and_the_steps_of_the_failing_one_are_told(write):
    message, result = failure(write("game.py", source()))
    assert "pop from empty list. (In game 0, turn 4.)" in message
    assert result.finding == "Game 0 is stopped by a fault at turn 4."
    assert result.table.text[2] == "rolls 9; chooses draw: 2. [points 4]"
    assert result.table.text[3] == "rolls 9; chooses draw: 2; then comes the fault. [points 3]"


@pytest.mark.parametrize(
    ("parts", "turns", "told"),
    [
        ({"setup": "self.deck[self.roll([30])] = 1"}, 0, "Setup: rolls 30"),
        ({"answer": "options[view.round - 1]"}, 3, "3. Seat 1 rolls 9; then comes the fault."),
        ({"score": "1 // (player.points - 4)"}, 5, "5. Seat 1 rolls 9; chooses draw: 2. [points 6]"),
        ({"turn": "me.points += (self.roll([9, 10]) * 10**17 * self.round**4) % 1"}, 3, "stopped by a fault at turn 3"),
    ],
    ids=["setup", "strategy", "score", "a limit of compiled games"],
)
def test_a_fault_anywhere_leaves_what_came_before(write, parts, turns, told):
    _, result = failure(write("game.py", source(**parts)), rules={"cards": 20})
    assert len(result.table) == turns
    assert told in str(result)


def test_a_run_names_the_command_that_shows_its_fault(write):
    file = write("game.py", source(turn="assert self.roll(50) > 1"))
    error = fairdice("run", file, "--seed", 5, "--players", 3, "--set", "cards=20", "--games", 500, status=2).stderr
    message, command = error.strip().split(" To see that game: ")
    replayed = fairdice(*shlex.split(command)[1:], status=2)
    assert replayed.stderr.strip() == message
    assert "then comes the fault" in replayed.stdout.splitlines()[-1]


def test_a_watched_game_is_shown_up_to_its_fault(write):
    told = tell_interactive(play_interactively(Plan.of(write("game.py", source())).design(), 0, 0))
    assert [scene.heading for scene in told.scenes][-2:] == ["Turn 3, seat 1", "Turn 4, seat 2"]
    assert told.ending.startswith("Game 0 is stopped by a fault at turn 4.")
    assert "pop from empty list" in told.ending


def test_a_turn_that_says_nothing_tells_its_choices(write):
    _, result = failure(write("game.py", source(turn='if self.round == 1: self.say("takes two")')))
    assert list(result.table.text[1:3]) == ["rolls 9; takes two. [points 2]", "rolls 9; chooses draw: 2. [points 4]"]
