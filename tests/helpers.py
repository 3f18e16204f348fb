import subprocess
import sys
import sysconfig
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np

from simulator._engine.chunks import Feedback
from simulator._engine.match import Match
from simulator._engine.session import Session
from simulator._model import referee
from simulator._model.design import Plan

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PIG, ORCHARD = (str(ROOT / "examples" / name) for name in ("pig.py", "orchard.py"))
TOWN, BRAWL = (str(ROOT / "examples" / name) for name in ("town.py", "brawl.py"))
CIRCUS, BARROW = (str(ROOT / "examples" / name) for name in ("circus.py", "barrow.py"))
CANT_STOP, YAHTZEE = (str(ROOT / "tests" / "games" / name) for name in ("cant_stop.py", "yahtzee.py"))
ADVICE, NEWCOMERS = (ROOT / "tests" / "games" / name for name in ("advice", "newcomers"))
COMMAND = str(Path(sysconfig.get_path("scripts"), "fairdice"))
SIGMAS = 4.5  # Among the few hundred comparisons in these tests, chance alone fails one about once in 500 seeds.


def fairdice(*arguments, status=0, **options):
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def row(result, metric, seat=None, **labels):
    wanted = {"metric": metric, "seat": seat, **labels}
    (found,) = [r for r in result._document.rows if all(r[name] == value for name, value in wanted.items())]
    return found


def error_of(figure):
    return (figure["high"] - figure["low"]) / (2 * 1.96)


def assert_near(figure, exact, its_error=0.0):
    assert abs(figure["value"] - exact) <= SIGMAS * np.hypot(error_of(figure), its_error), (figure, exact)


def rows_on_each_path(design, games=300, interpreted=25, detail=False, lanes=0, must_vectorise=True, optimises=True):
    """Asserts that Python and all kernels agree, rough or good. Returns the rows and how the lanes fared."""
    with Session(1, lanes=lanes) as session:
        kernels, feedback = session.kernels(design, detail), Feedback()
        rough = kernels.tiers.source(design, kernels.tiers.top_tier(is_unoptimised=True))
        good = kernels.tiers.source(design, kernels.tiers.top_tier()) if optimises else rough
        assert good.vector or not must_vectorise, kernels.tiers.obstacle
        vector = good.rows(7, 0, games, session.stop, feedback)
        plain = replace(good, vector=None).rows(7, 0, games, session.stop, Feedback())
        for source in (rough, replace(rough, vector=None)) if optimises else ():
            np.testing.assert_array_equal(source.rows(7, 0, games, session.stop, Feedback()), plain)
    np.testing.assert_array_equal(
        plain[:interpreted], [Match(design, 7, n, kernels.recipe.selection).play() for n in range(interpreted)]
    )
    np.testing.assert_array_equal(vector, plain)
    return plain, feedback


class Scripted(Match):
    """A game whose dice, and perhaps whose choices, are given. Dice count from 1."""

    def __init__(self, game, players=None, strategy=None, **rules):
        super().__init__(Plan.of(game, players, strategy, rules).design())
        self.dice, self.answers, self.offered = None, {}, {}
        self.begin()

    def draw(self, count, stream):
        if self.dice is None or self.asked is not None or stream not in (None, referee.DICE):
            return super().draw(count, stream)
        return self.dice.pop(0) - 1

    def consult(self, choice, options, player):
        self.offered[choice] = list(options)
        if self.answers.get(choice):
            return self.answers[choice].pop(0)
        return super().consult(choice, options, player)

    def turn(self, *dice, **answers):
        self.dice, self.answers = list(dice), {name: list(given) for name, given in answers.items()}
        self.take_turn()
        assert not self.dice, "the turn left dice unused"

    @property
    def winners(self):
        return [player.index + 1 for player in self.game.players if player._won]


def small_game(turn, members="", top=""):
    """The source of a two-player game with some of every kind of state."""
    return f"""
import math
from simulator import *
{textwrap.dedent(top)}
class R(Rules):
    size = Option(4, min=1)
    goal = Option(6)
    rate = Option(0.25)
    mode = Option("a", choices=["a", "b"])

class P(Player):
    points = Count()
    debt = Count(min=None)
    hand = Pile(8, hidden=True)
    marks = List("size", Flag())
    out = Event()

class G(Game):
    rules = R()
    players = Seats(P, min=1, max=12, default=2)
    cells = List(6)
    row = List("size")
    grid = List(3, List("size"))
    deck = Pile(40, hidden=True)
    pot = Count()
{textwrap.indent(textwrap.dedent(members), "    ")}
    def end_round(self):
        if self.round >= self.rules.goal:
            self.end()

    def turn(self, me):
{textwrap.indent(textwrap.dedent(turn).strip(chr(10)), "        ")}
"""


def pdf_pages(path):
    from pypdf import PdfReader

    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]
