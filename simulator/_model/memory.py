"""State that is declared in a strategy: its own memory, for each seat, fresh in each game."""

from typing import Any

from simulator._errors import FairdiceError
from simulator._model.in_play import PLAYING
from simulator._model.schema import Part
from simulator._model.state import Field, List, Purpose, Record, kept_for, members_of


def no_memory_message(name: str, declaration: str) -> str:
    return f"A strategy remembers only what it declares. Write `{name} = {declaration}` in its class."


class Remembered:
    """Stands for a declaration in a strategy's class, and leads to the memory of the seat that is choosing."""

    def __init__(self, name: str, field: Field) -> None:
        self.name, self.field = name, field

    def __get__(self, strategy: object, owner: type) -> Any:
        return self if strategy is None else getattr(self._memory(), self.name)

    def __set__(self, strategy: object, value: object) -> None:
        setattr(self._memory(), self.name, value)

    def _memory(self) -> Record:
        if not (match := PLAYING.get()) or match.asked is None:
            raise FairdiceError(f"'{self.name}' is the strategy's memory, which is there only while it chooses.")
        memory: Record = match.memory_of(match.asked.index)
        return memory


def declared_memory(strategy: type) -> Part | None:
    """A list with a record for each seat. It is no part of the game's schema, so that no result or bot shows it."""
    fields = {name: member.field for name, member in members_of(strategy).items() if isinstance(member, Remembered)}
    if not fields:
        return None
    if hidden := [name for name, field in fields.items() if field._hidden]:
        raise FairdiceError(f"Nobody else sees a strategy's memory. Remove hidden=True from '{hidden[0]}'.")
    record: Record = object.__new__(type(strategy.__name__, (Record,), fields))
    return Part(
        kept_for(Purpose.MEMORY, List("players", record)), (f".{strategy.__module__}.{strategy.__qualname__}",), None
    )
