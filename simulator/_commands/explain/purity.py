"""Reads the game's source: which methods only look, so that a rule may call them, and which numbers it adds up."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from types import FunctionType

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python.source import definition
from simulator._model.game import Game

_LOOKING = {"count", "index", "get", "items", "keys", "values", "copy", "startswith", "endswith", "total"}
_STANDINGS = ("score", "progress")


class Lookers:
    def __init__(self, game: type[Game]) -> None:
        self._by_name: dict[str, list[FunctionType]] = defaultdict(list)
        found = [game, game._seats._player, *game.turn.__globals__.values()]
        for owner in found:
            for name, function in _functions_of(owner):
                self._by_name[name].append(function)
        self._known: dict[FunctionType, bool] = {}

    def methods(self, cls: type, arguments: int) -> list[str]:
        """The public ones that take so many. With -1, the properties."""
        found = []
        for name, function in _functions_of(cls):
            takes = -1 if isinstance(getattr(cls, name), property) else function.__code__.co_argcount - 1
            is_the_referees = hasattr(Game, name) and name not in _STANDINGS and issubclass(cls, Game)
            if takes == arguments and name[0] != "_" and not is_the_referees and self._only_looks(function):
                found.append(name)
        return list(dict.fromkeys(found))

    def adds(self, first: str, second: str) -> bool:
        """Whether the rules add these two pieces of state, so that their sum means something."""
        return any({first, second} <= names for names in self._sums)

    @cached_property
    def _sums(self) -> list[set[str]]:
        found = []
        for function in chain.from_iterable(self._by_name.values()):
            with suppress(Refusal):
                nodes = ast.walk(definition(function))
                sums = [
                    node
                    for node in nodes
                    if isinstance(node, ast.AugAssign | ast.BinOp) and isinstance(node.op, ast.Add)
                ]
                found += [{node.attr for node in ast.walk(each) if isinstance(node, ast.Attribute)} for each in sums]
        return found

    def _only_looks(self, function: FunctionType) -> bool:
        if function not in self._known:
            self._known[function] = False  # While it is read, so that one that calls itself is left out.
            try:
                self._known[function] = all(map(self._is_harmless, ast.walk(definition(function))))
            except Refusal:
                return False
        return self._known[function]

    def _is_harmless(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute | ast.Subscript):
            return isinstance(node.ctx, ast.Load)
        if not isinstance(node, ast.Call):
            return not isinstance(node, ast.While | ast.Global)
        if isinstance(node.func, ast.Name):
            called = self._by_name.get(node.func.id, [])
            return node.func.id not in ("setattr", "getattr", "print") and all(map(self._only_looks, called))
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        called = self._by_name.get(name, [])
        return bool(called or name in _LOOKING) and all(map(self._only_looks, called))


def _functions_of(owner: object) -> Iterator[tuple[str, FunctionType]]:
    """A class's own, without those of fairdice's base classes; or a function itself."""
    if isinstance(owner, FunctionType):
        yield owner.__name__, owner
    for cls in owner.__mro__ if inspect.isclass(owner) else ():
        for name, member in vars(cls).items() if not cls.__module__.startswith("simulator._") else ():
            function = member.fget if isinstance(member, property) else member
            if isinstance(function, FunctionType) and not name.startswith("__"):
                yield name, function
