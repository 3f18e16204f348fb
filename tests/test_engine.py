"""The engine outlives a command: it keeps what it has traced, tells tallies as they grow, and can be stopped."""

import pytest
from helpers import PIG, row, small_game

import simulator as sim
from simulator._compiler import tracing
from simulator._engine.session import Job, Session
from simulator._model.design import Plan

SCORING = "def score(self, player):\n    return player.points"


@pytest.fixture
def traces(monkeypatch):
    traced, trace = [], tracing.trace
    monkeypatch.setattr(tracing, "trace", lambda *arguments: traced.append(arguments) or trace(*arguments))
    return traced


def score(game, **settings):
    return row(sim.run(game, games=10, **settings), "score_mean", seat=1)["value"]


def test_another_call_traces_nothing(write, traces):
    game = write("game.py", small_game("me.points += 1", SCORING))
    assert score(game) == 6
    assert traces
    traces.clear()
    assert (score(game), score(game, rules={"goal": 3})) == (6, 3)
    assert not traces


@pytest.mark.parametrize(
    ("turn", "top"),
    [
        ("me.points += @", ""),
        ("me.points += STEP", "STEP = @"),
        ("me.points += step()", "def step(by=@):\n    return by"),
        ("me.points += TABLE['a'][0]", "TABLE = {'a': [@]}"),
        ("me.points += Steps.walk.size", "class Steps:\n    class walk:\n        size = @"),
        ("me.points += STEPS[0]", "import numpy\nSTEPS = numpy.array([@])"),
        ("me.points += beside.STEP", "import beside"),
        ("me.points += beside.step()", "import beside"),
        ("me.points += STEP", "from pathlib import Path\nSTEP = int(Path(__file__).with_name('step').read_text())"),
    ],
)
def test_any_edit_counts_at_once(turn, top, write):
    for step in "12":
        write("step", step)
        write("beside.py", f"STEP = {step}\ndef step():\n    return {step}")
        assert score(write("game.py", small_game(turn, SCORING, top).replace("@", step))) == 6 * int(step)


def test_a_constant_changed_between_two_calls_counts():
    steps = [1]

    class Walker(sim.Player):
        score = sim.Count()

    class Walk(sim.Game):
        players = sim.Seats(Walker, min=1, max=1, default=1)

        def turn(self, me):
            me.score += steps[0]
            self.end()

    assert score(Walk) == 1
    steps[0] = 2
    assert score(Walk) == 2


def test_a_partial_tally_is_that_of_the_first_games():
    design = Plan.of(PIG).design()
    with Session(2) as session:
        seen = []
        for so_far in session.start([Job((design,), 3, 100_000)]):
            (tally,) = so_far.played.tallies
            (alone,) = session.play_one(Job((design,), 3, tally.games)).tallies
            assert tally == alone
            seen.append((tally.games, so_far.is_whole))
    assert len(seen) > 3
    assert [is_whole for _, is_whole in seen] == [False] * (len(seen) - 1) + [True]
    assert seen[-1][0] == 100_000


def test_one_task_is_cancelled_and_another_goes_on():
    design = Plan.of(PIG).design()
    with Session(2) as session:
        endless = session.start([Job((design,), 3, 10**12)])
        steps, others = iter(endless), iter(session.start([Job((design,), 3, 100_000)]))
        next(steps), next(others)
        endless.cancel()
        assert not list(steps)
        *_, last = others
        assert last.played.tallies == session.play_one(Job((design,), 3, 100_000)).tallies
