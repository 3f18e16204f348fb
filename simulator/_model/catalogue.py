"""Finds games and strategies: installed ones by their entry points, a user's by file or as classes."""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Iterable
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from simulator import _inputs
from simulator._errors import FairdiceError, blame, suggest, unknown
from simulator._model import proofread
from simulator._model.game import Game, collect_declarations
from simulator._model.learned import EXPERT, Learned
from simulator._model.loading import Workspace
from simulator._model.schema import Schema
from simulator._model.strategy import RandomStrategy, Strategy
from simulator._model.stubborn import Stubborn

_BUILT_IN: tuple[type[Strategy], ...] = (Learned, Stubborn)  # Every game has them, but they play only when named.
_FILE_STRATEGY = re.compile(r"(?P<file>.+?\.py)(?::(?P<rest>.*))?", re.IGNORECASE)
_BOT_FILE = re.compile(r"[^=]*(\.\w+|[/\\][^=:]*)")


_all_entry_points = cache(entry_points)  # Each call reads the files of every installed package.


@cache
def installed(kind: str) -> dict[str, str]:
    """Module names by game, for the kinds "games" and "strategies"."""
    return {point.name: point.value for point in _all_entry_points().select(group=f"fairdice.{kind}")}


@cache
def _import(name: str) -> ModuleType:
    """Imports an installed module, even where a file of the user's has its package's name."""
    package = name.partition(".")[0]
    if any(Path(folder, f"{package}.py").is_file() for folder in sys.path):
        for folder in sys.path:
            if (file := Path(folder, *name.split(".")).with_suffix(".py")).is_file():
                return Workspace().load(file)
    return importlib.import_module(name)


def _classes(names: dict[str, Any], base: type) -> list[Any]:
    ours = (Game, Strategy, RandomStrategy)
    found = [c for name, c in names.items() if inspect.isclass(c) and issubclass(c, base) and not name.startswith("_")]
    return [cls for cls in dict.fromkeys(found) if cls not in ours]


class Catalogue:
    """A game, with the strategies that can play it and the user's files that they came from."""

    def __init__(self, game: Any) -> None:
        self.workspace = Workspace()
        self._files: dict[type, str] = {}
        self._namespace: dict[str, Any] = {}
        self.game: type[Game] = self._find_game(os.fspath(game) if isinstance(game, Path) else game)
        collect_declarations(self.game)
        proofread.check_game(self.game)
        self.schema = Schema(self.game)

    def _find_game(self, game: Any) -> type[Game]:
        if inspect.isclass(game) and issubclass(game, Game):
            if game.__module__.startswith(installed("games").get(game.name, "?")):
                return self._find_game(game.name)
            self.reference = self._remember_file(game) or game.__name__
            module = sys.modules.get(game.__module__)
            self._namespace = vars(module) if module else game.turn.__globals__
            return game
        if not isinstance(game, str):
            raise FairdiceError(f"The game must be a name, a .py file or a subclass of Game, not {game!r}.")
        if match := _FILE_STRATEGY.fullmatch(game):
            module = self.workspace.load(match["file"])
            self.reference = str(module.__file__) + (f":{match['rest']}" if match["rest"] else "")
            self._namespace = vars(module)
            return self._only_game(module, game, match["rest"])
        if game.lower() not in installed("games"):
            hint = f"Did you mean '{game}.py'?" if Path(f"{game}.py").is_file() else suggest(game, installed("games"))
            raise FairdiceError(f"Unknown game '{game}'. {hint} A game of your own is a .py file.")
        self.reference = game.lower()
        return self._only_game(_import(installed("games")[self.reference]), game, None)

    def _only_game(self, module: ModuleType, label: str, name: str | None) -> type[Game]:
        games = _classes(vars(module), Game)
        if name:
            games = [game for game in games if game.__name__ == name]
        games = [game for game in games if game.__module__ == module.__name__] or games
        if not games:
            raise FairdiceError(f"{label} holds no such subclass of Game. `fairdice new FILE.py` writes one.")
        if len(games) > 1:
            raise FairdiceError(f"{label} holds several games. Name one, as in {label}:{games[-1].__name__}.")
        return games[0]

    def _remember_file(self, cls: type) -> str | None:
        """Records the file that a class came from. Returns "file:Class" if that is enough to load the class again."""
        module = sys.modules.get(cls.__module__)
        file = getattr(module, "__file__", None)
        if not (file and Path(file).is_file()):
            return None
        path = Path(file).resolve()
        self.workspace.hashes[str(path)] = _inputs.digest(path.read_bytes())
        _inputs.note(path, "code of the game")
        is_alone = cls.__module__ != "__main__" and "." not in cls.__module__ + cls.__qualname__
        return f"{path}:{cls.__name__}" if is_alone else None

    def is_shipped(self, strategies: Iterable[Strategy]) -> bool:
        """Whether the game and these strategies are all installed code, which nobody edits between runs."""
        shipped = (*self.strategies.values(), *_BUILT_IN)
        return self.reference in installed("games") and all(type(strategy) in shipped for strategy in strategies)

    @cached_property
    def _candidates(self) -> dict[str, type[Strategy]]:
        # A game built on an installed one inherits its strategies.
        found: list[type[Strategy]] = []
        for base in reversed(self.game.__mro__):
            name = vars(base).get("name", "")
            if base.__module__.startswith(installed("games").get(name, "?")) and name in installed("strategies"):
                found += _classes(vars(_import(installed("strategies")[name])), Strategy)
        return {cls.name: cls for cls in [*found, *_classes(self._namespace, Strategy)]}

    @cached_property
    def strategies(self) -> dict[str, type[Strategy]]:
        """The game's own strategies, and `random`, which every game has."""
        named = {name: cls for name, cls in self._candidates.items() if not cls._unanswered(self.game)}
        return named if "random" in named else {**named, "random": RandomStrategy}

    @property
    def default_strategy(self) -> str:
        first = next(iter(self.strategies))
        if first == "random" and "random" not in self._candidates and self.reference.endswith(".py"):
            first = next(iter(self._candidates), first)  # So that its missing method is reported.
        return self.game.default_strategy or first

    def line_up(self, strategy: Any) -> tuple[Strategy, ...]:
        if strategy is None:
            strategy = self.default_strategy
        if isinstance(strategy, str):
            strategy = split_strategies(strategy)
        seats = list(strategy) if isinstance(strategy, list | tuple) else [strategy]
        if not seats:
            raise FairdiceError(f"No strategy given. Choose from: {', '.join(self.strategies)}.")
        return tuple(self.strategy(seat) for seat in seats)

    def strategy(self, given: Any) -> Strategy:
        if isinstance(given, str):
            given = self._from_text(given.strip())
        elif inspect.isclass(given) and issubclass(given, Strategy):
            given = _construct(given, {})
        if not isinstance(given, Strategy):
            raise FairdiceError(f"A strategy must be a name, a subclass of Strategy or an instance, not {given!r}.")
        cls = type(given)
        proofread.check_strategy(cls, self.game)
        is_known = cls in self._files or cls in (*self.strategies.values(), *_BUILT_IN)
        if not is_known and (reference := self._remember_file(cls)):
            self._files[cls] = reference
        return given

    def _from_text(self, text: str) -> Strategy:
        if match := _FILE_STRATEGY.fullmatch(text):
            module = self.workspace.load(match["file"])
            name, *settings = (match["rest"] or "").split(":")
            classes = {cls.__name__: cls for cls in _classes(vars(module), Strategy)}
            defined_here = [key for key, cls in classes.items() if cls.__module__ == module.__name__]
            name = name or (defined_here[0] if len(defined_here) == 1 else "")
            cls = classes.get(name) or next((cls for cls in classes.values() if cls.name == name), None)
            if cls is None:
                raise FairdiceError(
                    f"{match['file']} has no subclass of Strategy called '{name}'. {suggest(name, defined_here)}"
                )
            self._files[cls] = f"{module.__file__}:{cls.__name__}"
        else:
            name, *settings = text.split(":")
            known: dict[str, type[Strategy]] = {cls.name: cls for cls in _BUILT_IN} | self._candidates | self.strategies
            cls = known.get(name.lower()) or next(
                (cls for cls in known.values() if name in (cls.name, cls.__name__)), None
            )
            file, _, level = text.partition(":level=")
            if cls is None and (_BOT_FILE.fullmatch(file) or os.path.isfile(file)):  # noqa: PTH113  # Path would raise for a long name.
                return Learned._saved_in(file)._at(level or EXPERT)
            if cls is None:
                raise unknown("strategy", name, {**self.strategies, Learned.name: Learned})
        for setting in settings:
            if "=" not in setting:
                raise FairdiceError(f"In '{text}', a parameter is written name=value, not '{setting}'.")
        return _construct(cls, dict(setting.split("=", 1) for setting in settings))

    def reference_to(self, strategy: Strategy) -> str:
        """The text that loads this strategy again. A class defined in a notebook has only its name."""
        cls = type(strategy)
        if isinstance(strategy, Learned):
            return f"{strategy._file}{strategy._suffix()}" if strategy._file else repr(strategy)
        if cls in self._files:
            return self._files[cls] + strategy._suffix()
        return repr(strategy) if cls in (*self.strategies.values(), *_BUILT_IN) else cls.__name__ + strategy._suffix()


def _construct(cls: type[Strategy], parameters: dict[str, str]) -> Strategy:
    try:
        strategy = cls()
    except Exception as error:
        raise FairdiceError(
            f"{cls.__name__} cannot be created: {blame(error)} Give each parameter a default."
        ) from error
    for name, value in parameters.items():
        strategy = strategy._with(name, value)
    return strategy


def split_strategies(text: str) -> list[str]:
    """Splits at commas, except those between one strategy's parameters, as in `mine:a=1,b=2`."""
    seats: list[str] = []
    for part in text.split(","):
        if seats and re.fullmatch(r"\s*\w+=[^:]*", part):
            seats[-1] += f":{part.strip()}"
        else:
            seats.append(part)
    return seats
