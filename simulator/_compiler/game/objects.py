"""Objects that are made in play and may change. Those of one class, its bases and its subclasses share a heap."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import MemberDescriptorType

from simulator._compiler.game import declared
from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.facts import ClassFacts
from simulator._compiler.game.heaps import Heap
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.ir.builder import Aborted, Refusal
from simulator._compiler.ir.number import Truth, Whole
from simulator._compiler.python import classes
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.tracer import HeapObject
from simulator._compiler.python.values import Storage, Value
from simulator._model.state import Field, Flag, Record
from simulator._model.state_messages import declaration_for, undeclared_message

_ABSENT = object()


@dataclass
class _Construction:
    """An object whose __init__ is running."""

    place: Whole
    frames: int
    junctions: int
    fields: set[str] = field(default_factory=set)  # Those that it has by now, whichever way it has come.


class ObjectHeap(Heap):
    def __init__(
        self,
        board: StateBoard,
        key: tuple[type, bool],
        lasting: Callable[[Value], Value],
        on_widening: Callable[[Shape], None],
    ) -> None:
        root, is_of_strategy = key
        self.known = board.facts.objects.setdefault(key, ClassFacts())
        name = f"{root.__name__} {list(board.facts.objects).index(key)}"
        super().__init__(board, name, f"objects of the class {root.__name__}", is_of_strategy, on_widening)
        self.root = root
        self.lasting, self.classes = lasting, {cls: ClassInHeap(self, cls) for cls in self.known.classes}
        self._fields: dict[str, StoredValue] = {}
        self._constructions: list[_Construction] = []
        self._missed: set[str] = set()  # Names that were taken for no field.
        self._has_made = False
        self.is_listed = False  # Code has gone through all its fields.

    def contents(self) -> Iterable[StoredValue]:
        return map(self.field, self.known.fields)

    def field(self, name: str) -> StoredValue:
        if name not in self._fields:
            self._fields[name] = self.stored_at(self.part, name, [(self.key, name)])
        return self._fields[name]

    def _presence(self, name: str) -> StateColumn:
        return self.beside(f"has {name}", Flag())

    def new(self, cls: type, initialise: Callable[[HeapObject], object]) -> HeapObject:
        t = self.t
        if cls not in self.classes:
            self.known.classes.append(cls)
            self.classes[cls] = ClassInHeap(self, cls)
        made = MadeObject(self.classes[cls], [place := self.take_place()])
        for name in (name for name, is_sure in self.known.fields.items() if not is_sure):
            self._presence(name).store(made.address, False)
        self._constructions.append(construction := _Construction(place, len(t.frames), len(t.junctions)))
        try:
            initialise(made)
        finally:
            self._constructions.pop()
        for name in self.known.fields.keys() - construction.fields:
            self._make_optional(name)
        self._has_made = True
        return made

    def _make_optional(self, name: str) -> None:
        if self.known.fields[name]:
            self.known.fields[name], self.t.is_outdated = False, True

    def _construction_of(self, made: "MadeObject") -> _Construction | None:
        return next((found for found in self._constructions if found.place is made.numbers[0]), None)

    def _is_unconditional(self, construction: _Construction) -> bool:
        """Whether every way through the construction comes by here: only calls are open, and none has returned."""
        frames, junctions = self.t.frames[construction.frames :], self.t.junctions[construction.junctions :]
        returns = [frame.returns for frame in frames if frame.returns and not frame.returns.arrivals]
        return junctions == returns

    def is_field(self, name: str) -> bool:
        if name not in self.known.fields:
            self._missed.add(name)
        return name in self.known.fields

    def has(self, made: "MadeObject", name: str) -> Truth:
        if not self.is_field(name):
            return False
        if (construction := self._construction_of(made)) and name in construction.fields:
            return True
        if any(name not in other.fields for other in self._constructions):  # It may be that one, under another name.
            self._make_optional(name)
        return self.known.fields[name] or self._presence(name).load(made.address)  # type: ignore[return-value]

    def set(self, made: "MadeObject", name: str, value: Value) -> None:
        value, construction = self.lasting(value), self._construction_of(made)
        if name not in self.known.fields:
            self.known.fields[name] = not self._has_made
            self.t.is_outdated |= self._has_made or self.is_listed or name in self._missed
        if construction and self._is_unconditional(construction):
            construction.fields.add(name)
        if not self.known.fields[name]:
            self._presence(name).store(made.address, True)
        self.field(name).set(made.address, value)


class ClassInHeap(Storage):
    heap: ObjectHeap

    def __init__(self, heap: ObjectHeap, cls: type) -> None:
        self.heap, self.cls, self.key = heap, cls, (heap.key, cls)
        heap.t.shapes.storages[self.key] = self
        heap.t.classes.append(cls)


class MadeObject(HeapObject):
    storage: ClassInHeap

    @property
    def cls(self) -> type:
        return self.storage.cls

    @property
    def address(self) -> StateAddress:
        return StateAddress((self.storage.heap.place(self.numbers[0]),))

    def _member(self, name: str) -> object:
        """What its class has under this name, unless that only declares a field."""
        member = inspect.getattr_static(self.cls, name, _ABSENT)
        return _ABSENT if isinstance(member, MemberDescriptorType | Field) else member

    def fields(self) -> Mapping[str, Truth]:
        heap = self.storage.heap
        heap.is_listed = True
        return {name: heap.has(self, name) for name in list(heap.known.fields)}

    def may_have(self, name: str) -> bool:
        return self.storage.heap.is_field(name)

    def has(self, name: str) -> Truth:
        return self._member(name) is not _ABSENT or self.storage.heap.has(self, name)

    def read(self, name: str, updating: bool) -> Value:
        heap, t, member = self.storage.heap, self.storage.heap.t, self._member(name)
        if name == "__class__":
            return self.cls
        if member is Record.index:
            raise Refusal("A record that is made in play has no index. Look for it, as in wolves.index(wolf).")

        def of_class() -> Value:
            if member is not _ABSENT:
                return classes.member(t, self, name, self.cls.__mro__)
            t.code.check(True, f"{self.described().capitalize()} has no '{name}'.")
            raise Aborted

        is_field = not isinstance(member, property) and heap.has(self, name)
        return t.either(is_field, lambda: heap.field(name).get(self.address), of_class)

    def write(self, name: str, value: Value, updating: bool) -> None:
        heap, t, member = self.storage.heap, self.storage.heap.t, self._member(name)
        if isinstance(member, property):
            t.code.check(member.fset is None, f"'{name}' is a property without a setter.")
            t.call(member.fset, self, value)
            return
        if classes.is_frozen(self.cls):
            t.wrong(classes.frozen_message(self.described()))
        if issubclass(self.cls, Record):
            if name not in self.cls._fields:
                t.wrong(undeclared_message(self.cls, name, declaration_for(declared.class_of_any(value))))
            value = declared.as_held(heap.board, self.cls._fields[name], name, value)
        self.set_field(name, value)

    def set_field(self, name: str, value: Value) -> None:
        heap = self.storage.heap
        heap.allow_change(by_strategy=heap.t.read_only_before is not None)
        heap.set(self, name, value)
