"""fairdice: a balance simulator for dice games. The names in `__all__` are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulator._errors import FairdiceError
from simulator._model.declarations import Choice, Exact, Mechanic, Peak, Subset
from simulator._model.game import Game, Player, Seats
from simulator._model.options import Option, Rules
from simulator._model.roles import Role, Team
from simulator._model.state import Count, Event, Flag, List, Pile, Record
from simulator._model.strategy import RandomStrategy, Strategy
from simulator._model.tables import Table
from simulator._version import VERSION

if TYPE_CHECKING:
    from simulator._commands.functions import (
        check,
        choices,
        compare,
        exact,
        impact,
        learn,
        matchups,
        replay,
        report,
        run,
        sweep,
        tournament,
    )
    from simulator._commands.saved import load
    from simulator._commands.tuning import tune
    from simulator._present.result import Result

__version__ = VERSION
__all__ = [
    "Choice", "Count", "Event", "Exact", "FairdiceError", "Flag", "Game", "List", "Mechanic", "Option", "Peak", "Pile",
    "Player", "RandomStrategy", "Record", "Result", "Role", "Rules", "Seats", "Strategy", "Subset", "Table", "Team",
    "check", "choices", "compare", "exact", "impact", "learn", "load", "matchups", "replay", "report", "run", "sweep",
    "tournament", "tune",
]  # fmt: skip

# Loaded on first use, so that a game file or `--help` does not pay for the engine.
_FUNCTIONS = (
    "check", "choices", "compare", "exact", "impact", "learn", "matchups", "replay", "report", "run", "sweep",
    "tournament",
)  # fmt: skip
_LAZY = dict.fromkeys(_FUNCTIONS, "_commands.functions")
_LAZY |= {"tune": "_commands.tuning", "load": "_commands.saved", "Result": "_present.result"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'simulator' has no attribute {name!r}")
    return getattr(import_module(f"simulator.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
