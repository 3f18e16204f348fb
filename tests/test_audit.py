"""A run of a user's code plays some games again as plain Python. Faults are put into the compiler to try that."""

import re

import pytest
from helpers import PIG, small_game

import simulator as sim
from simulator._compiler.ir import arithmetic
from simulator._engine.audit import auditor, lockstep


@pytest.fixture(autouse=True)
def fresh_audit_logs(tmp_path, monkeypatch):
    monkeypatch.setattr(auditor._LOGS, "folder", lambda: tmp_path / "audits")


def marked(write, turn, members="", top=""):
    """The game's file, and how the line marked `# here` is named."""
    source = small_game(turn, members, top).lstrip("\n")
    line = 1 + next(at for at, text in enumerate(source.splitlines()) if "# here" in text)
    return write("game.py", source), f"game.py, line {line}"


@pytest.fixture
def faulty_xor(monkeypatch):
    right = arithmetic.bitwise
    monkeypatch.setattr(arithmetic, "bitwise", lambda name, a, b: right("or" if name == "xor" else name, a, b))


@pytest.mark.parametrize(
    ("turn", "what"),
    [
        ("self.pot += 1\nme.points += self.roll() ^ 3  # here\nself.pot += 1", "'points' of seat"),
        ("if self.roll(300) == 1:\n    self.cells[2] = self.round ^ 7  # here", "'cells_2'"),
        ("if (self.roll() ^ 7) == 7:  # here\n    self.pot += 1\nelse:\n    self.pot += 2", "'pot'"),
        ("if self.round == 6 and me.index:\n    me.hand.append(self.roll() ^ 7)  # here", "'hand_0' of seat 2"),
    ],
)
def test_a_difference_stops_the_run_and_names_the_line(turn, what, write, faulty_xor):
    game, here = marked(write, turn)
    for _ in "12":
        with pytest.raises(sim.FairdiceError, match=re.escape(f"{here}: G plays differently compiled")) as stop:
            sim.run(game, games=10)
        assert what in str(stop.value)


def test_a_strategy_is_audited_too(write, faulty_xor):
    source = """
    from simulator import RandomStrategy
    class Odd(RandomStrategy):
        def roll_again(self, view):
            return (view.at_stake ^ 255) > 250
    """
    with pytest.raises(sim.FairdiceError, match="plays differently compiled"):
        sim.run(PIG, strategy=write("odd.py", source) + ":Odd", games=10)


def test_numpy_wraps_where_a_kernel_does_not(write):
    top = "import numpy\nSTEPS = numpy.array([200, 100], numpy.uint8)"
    game, here = marked(write, "me.points += STEPS[self.roll(2) - 1] * 2  # here", top=top)
    with pytest.warns(RuntimeWarning), pytest.raises(sim.FairdiceError, match=re.escape(here)):
        sim.run(game, games=10)


def test_an_effect_that_only_python_shows_on_a_rare_line_of_say(write):
    top = "class Tip:\n    def __init__(self, player):\n        self.player = player\n\n"
    top += "    def __str__(self):\n        self.player.points += 1\n        return 'a tip'"
    game, here = marked(write, "if self.roll(200) == 1:\n    self.say(f'{Tip(me)}')  # here", top=top)
    with pytest.raises(sim.FairdiceError, match=re.escape(f"{here}: This rolls, chooses or changes")):
        sim.run(game, games=10)


def test_once_for_each_version_of_the_code(write, monkeypatch):
    steps, step = [], lockstep.AuditedMatch.step
    monkeypatch.setattr(lockstep.AuditedMatch, "step", lambda self: steps.append(self) or step(self))

    def is_audited(game):
        steps.clear()
        sim.run(game, games=10)
        return bool(steps)

    assert [is_audited(write("game.py", small_game(f"self.pot += {by}"))) for by in "1121"] == [
        True,
        False,
        True,
        False,
    ]
    assert not is_audited("kurnik")


def test_a_line_that_only_other_rules_reach_is_audited_when_they_are_played(write, faulty_xor):
    game, here = marked(write, "if self.rules.mode == 'b':\n    me.points += self.roll() ^ 3  # here")
    sim.run(game, games=10)
    with pytest.raises(sim.FairdiceError, match=re.escape(here)):
        sim.run(game, rules={"mode": "b"}, games=10)


def test_the_result_says_where_the_audit_was_cut_short(write):
    turn = "for step in range(30_000):\n    self.pot = (self.pot + step) % 7"
    game, here = marked(write, turn + "\nif self.round == 5:\n    self.lose()  # here")
    for _ in "12":
        result = sim.run(game, games=10)
        assert [warning for warning in result.warnings if "cut short" in warning and here in warning], result.warnings
    assert "cut short" in str(result)
    assert not [warning for warning in sim.run(PIG, games=10).warnings if "audit" in warning]
