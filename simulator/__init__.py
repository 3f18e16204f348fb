"""fairdice: a balance simulator for dice and card games. The names in `__all__` are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulator import _commands
from simulator._errors import FairdiceError
from simulator._model.declarations import Choice, Exact, Mechanic, Peak, Subset
from simulator._model.dice import Dice
from simulator._model.game import Game, Player, Seats
from simulator._model.options import Option, Rules
from simulator._model.roles import Role, Team
from simulator._model.state import Count, Event, Flag, List, OneOf, Pile, Record
from simulator._model.strategy import RandomStrategy, Strategy
from simulator._model.tables import Table
from simulator._version import VERSION

if TYPE_CHECKING:  # For editors and type checkers.
    from simulator._commands.check.function import check as check
    from simulator._commands.choices.function import choices as choices
    from simulator._commands.compare.function import compare as compare
    from simulator._commands.exact.function import exact as exact
    from simulator._commands.explain.function import explain as explain
    from simulator._commands.feel.function import feel as feel
    from simulator._commands.impact.function import impact as impact
    from simulator._commands.learn.function import learn as learn
    from simulator._commands.matchups.function import matchups as matchups
    from simulator._commands.playtests.function import playtests as playtests
    from simulator._commands.replay.function import replay as replay
    from simulator._commands.report.function import report as report
    from simulator._commands.run.function import run as run
    from simulator._commands.saved import load
    from simulator._commands.sweep.function import sweep as sweep
    from simulator._commands.tournament.function import tournament as tournament
    from simulator._commands.tune.function import tune as tune
    from simulator._present.result import Result

__version__ = VERSION
__all__ = [
    "Choice", "Count", "Dice", "Event", "Exact", "FairdiceError", "Flag", "Game", "List", "Mechanic", "OneOf", "Option",
    "Peak", "Pile", "Player", "RandomStrategy", "Record", "Result", "Role", "Rules", "Seats", "Strategy", "Subset",
    "Table", "Team", "load",
]  # fmt: skip
__all__ += _commands.NAMES

# Loaded on first use, so that a game file or `--help` does not pay for the engine.
_LAZY = {name: f"_commands.{name}.function" for name in _commands.NAMES}
_LAZY |= {"load": "_commands.saved", "Result": "_present.result"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'simulator' has no attribute {name!r}")
    return getattr(import_module(f"simulator.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
