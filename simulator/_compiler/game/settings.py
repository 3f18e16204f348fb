"""The rules in force and the seated strategies, as the compiled code sees them."""

import inspect
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Generic, TypeVar, cast

from simulator._compiler.game.board import StateBoard
from simulator._compiler.game.declared import class_of_any
from simulator._compiler.game.inputs import ABSENT
from simulator._compiler.game.recipe import Strategies
from simulator._compiler.game.state import Node, StateRecord
from simulator._compiler.game.tables import AllRows
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Truth
from simulator._compiler.python import classes
from simulator._compiler.python.tracer import Thing
from simulator._compiler.python.values import Storage, Value
from simulator._errors import FairdiceError, blame
from simulator._model.design import Design
from simulator._model.memory import Remembered, no_memory_message
from simulator._model.options import Option, Rules
from simulator._model.schema import ITEM
from simulator._model.state_messages import declaration_for
from simulator._model.strategy import Strategy

T = TypeVar("T")


@dataclass(eq=False)
class RuntimeSetting(Storage, Generic[T]):
    """The class of the rules, or the one at `position` among the strategies."""

    board: StateBoard
    of: type[T]
    position: int = -1

    def __post_init__(self) -> None:
        self.key = "setting", self.position
        self.board.t.shapes.storages[self.key] = self


class RulesInForce(Thing):
    storage: RuntimeSetting[Rules]

    @property
    def cls(self) -> type[Rules]:
        return self.storage.of

    def described(self) -> str:
        return "the rules"

    def has(self, name: str) -> Truth:
        return name == "players" or super().has(name)

    def read(self, name: str, updating: bool) -> Value:
        board, declared = self.storage.board, inspect.getattr_static(self.cls, name, None)
        if name in board.known_sizes and type(getattr(board.design.rules, name)) is int:
            return board.known_sizes[name]
        if name in board.design.tables:
            return AllRows(board.tables[name])
        if isinstance(declared, cached_property) and (
            rows := board.tables.selected(("rules", name), partial(_rule_value, name=name))
        ):
            return rows
        if isinstance(declared, Option | cached_property):
            words = declared.choices if isinstance(declared, Option) else ()
            value = board.inputs.shared(("rules", name), partial(_rule_value, name=name), words)
            board.t.aliases.renewals.append(board.t.aliases.event(value))
            return value
        return classes.member(board.t, self, name, self.cls.__mro__)

    def write(self, name: str, value: Value, updating: bool) -> None:
        raise Refusal(f"The rules cannot change during a game. Keep '{name}' in a Count of the game.")


def _rule_value(design: Design, name: str) -> Value:
    if name in vars(design.rules):
        return vars(design.rules)[name]
    try:
        return getattr(design.rules, name)
    except Exception as error:
        raise FairdiceError(blame(error)) from error


def _by_seat(position: int, name: str, design: Design, strategies: Strategies) -> list[Value]:
    return [getattr(other, name, None) if type(other) is strategies[position] else ABSENT for other in design.prepared]


class Seated(Thing):
    """A strategy in the seat that is its one number."""

    storage: RuntimeSetting[Strategy]

    @property
    def cls(self) -> type[Strategy]:
        return self.storage.of

    def described(self) -> str:
        return "a strategy"

    def _all_seated(self) -> list[Strategy]:
        return [other for design in self.storage.board.designs for other in design.prepared if type(other) is self.cls]

    def has(self, name: str) -> bool:
        return any(hasattr(other, name) for other in self._all_seated())

    def read(self, name: str, updating: bool) -> Value:
        if memory := self._memory(name):
            return memory.read(name, updating)
        board, position, seated = self.storage.board, self.storage.position, self._all_seated()
        if name not in self.cls._defaults() and not any(name in vars(other) for other in seated):
            return classes.member(board.t, self, name, self.cls.__mro__)

        values = (getattr(other, name, None) for other in seated)
        board.t.dead_comparisons.free_words.update(value for value in values if isinstance(value, str))
        return board.inputs.by_seat((position, name), partial(_by_seat, position, name), self.numbers[0])

    def write(self, name: str, value: Value, updating: bool) -> None:
        if not (memory := self._memory(name)):
            raise Refusal(no_memory_message(name, declaration_for(class_of_any(value))))
        memory.write(name, value, updating)

    def _memory(self, name: str) -> StateRecord | None:
        """The record of this seat, if the name is in it."""
        if not isinstance(inspect.getattr_static(self.cls, name, None), Remembered):
            return None
        assert self.cls._memory_
        seats = cast(Node, self.storage.board.t.shapes.storages["state", self.cls._memory_.path])
        return StateRecord(seats.inner[ITEM], self.numbers)
