"""copy.copy, copy.deepcopy and dataclasses.replace, which make from a constant something that may be changed."""

import dataclasses
from collections import deque
from collections.abc import Callable, Mapping
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, cast

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python import classes, constants, sequences
from simulator._compiler.python.facts import Retrace
from simulator._compiler.python.lists import LocalList, make_lasting, origins_of
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.tracer import HeapObject, Thing, Tracer
from simulator._compiler.python.values import (
    Bound,
    Instance,
    Items,
    Primitive,
    Value,
    class_of,
    described,
    is_a,
    is_static,
)
from simulator._model.labels import fields_of

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_MET_TWICE = (
    "deepcopy meets one object or list twice here, which cannot be compiled. Make the copy yourself, field by field."
)


def shallow(t: Tracer, value: Value, /) -> Value:
    def copy(case: Value) -> Value:
        if method := classes.special_method(case, "__copy__"):
            return t.call(method, case)
        if is_a(case, list, set, Mapping, deque):
            return t.call(t.attribute(case, "copy"))
        _refuse_own_copying(case)
        return _with_fields(t, case, lambda field: field)

    return t.by_cases(value, copy)


def replaced(t: Tracer, value: Value, /, **changes: Value) -> Value:
    def replace(case: Value) -> Value:
        cls = class_of(case)
        if not dataclasses.is_dataclass(cls):
            t.wrong(f"replace takes an object of a dataclass, and this is {described(case)}.")
        names = [field.name for field in dataclasses.fields(cast("type[DataclassInstance]", cls)) if field.init]
        return t.call(cls, **{name: t.attribute(case, name) for name in names if name not in changes}, **changes)

    return t.by_cases(value, replace)


def _with_fields(t: Tracer, value: Value, change: Callable[[Value], Value]) -> Value:
    """A new object like this one. Anything that is no object, and cannot change, stands for its own copy."""
    cls, node = class_of(value), t.node

    def changed(name: str, field: Value) -> Value:
        t.node = node, name  # So that the lists of different fields are told apart.
        return change(field)

    def fill(new: HeapObject) -> None:
        if isinstance(value, HeapObject):
            for name, is_there in value.fields().items():
                t.only_if(is_there, lambda: new.set_field(name, changed(name, value.read(name, False))))  # noqa: B023
        else:
            for name, field in (value.fields if isinstance(value, Instance) else fields_of(value, True)).items():
                new.set_field(name, changed(name, field))
        t.node = node

    if isinstance(value, Thing) and not isinstance(value, HeapObject) and value.as_index is None:
        raise Refusal(f"This is {described(value)}, which cannot be copied. Copy the numbers and lists that you need.")
    if isinstance(value, Instance) and not classes.is_changed(t, cls):
        return Instance(value.of, {name: changed(name, field) for name, field in value.fields.items()})
    return t.new_object(cls, fill) if classes.is_ordinary(cls) and not _is_frozen_constant(value) else value


def _is_frozen_constant(value: Value) -> bool:
    if not (is_static(value) and classes.is_frozen(type(value))):
        return False
    return all(field.__hash__ for field in fields_of(value, True).values())


def deep(t: Tracer, value: Value, /) -> Value:
    return t.by_cases(value, _DeepCopy(t).of)


class _DeepCopy:
    """Python copies a part once, however many names it has. In a constant that is done too; elsewhere it is a limit."""

    def __init__(self, t: Tracer) -> None:
        self._t, self._met = t, LocalList.blank(t, (t.here(), "met"))
        self._around: list[Value] = []
        self._of_constant: dict[int, Value] = {}

    def of(self, value: Value) -> Value:
        if not is_static(value):
            return self._anew(value)
        if not any(map(is_static, self._around)):
            self._of_constant = {}
        if id(value) not in self._of_constant:
            self._of_constant[id(value)] = self._anew(value)
        return self._of_constant[id(value)]

    def _of_part(self, part: Value) -> Value:
        return self._t.by_cases(part, self.of)

    def _anew(self, value: Value) -> Value:
        t, cls = self._t, class_of(value)
        if sum(class_of(outer) is cls for outer in self._around) > 3:
            raise Refusal(f"deepcopy cannot be compiled for a {cls.__name__} that leads to another. Use copy.copy.")
        _refuse_own_copying(value, "__deepcopy__")
        if isinstance(value, HeapObject) or not all(map(is_static, self._around)):
            self._note(value)
        self._around.append(value)
        try:
            if isinstance(value, MethodType):
                return Bound(value.__func__, (self._of_part(value.__self__),))
            if isinstance(value, Bound) and _is_written_method(value.function):
                return value.with_inner(list(map(self._of_part, value.arguments)))
            return self._of_container(value) if _is_container(value) else _with_fields(t, value, self._of_part)
        finally:
            self._around.pop()

    def _note(self, value: Value) -> None:
        """Only in a heap can a list that was made in play be told from an equal one."""
        t = self._t
        if isinstance(value, Instance) and is_a(value, Mapping, deque):
            value = value.fields["_values"]
        if isinstance(value, Items | LocalList) and is_a(value, list, set) and make_lasting(t, origins_of(value)):
            raise Retrace
        is_object = is_static(value) and classes.is_ordinary(type(value)) and not _is_frozen_constant(value)
        if is_object or isinstance(value, HeapObject) or is_a(value, list, set, Mapping, deque):
            t.run(lists.note_once, self._met, value, _MET_TWICE)

    def _of_container(self, value: Value) -> Value:
        t = self._t
        if not is_a(value, Mapping, deque):
            return self._of_items(value, class_of(value))
        original = cast(Instance, constants.as_instance(value))
        copy = cast(Instance, t.call(t.attribute(original, "copy")))
        parts, node = {}, t.node
        for name in sorted(original.fields.keys() & {"_keys", "_values"}):
            t.node = node, name
            parts[name] = self._of_items(original.fields[name], list)
        t.node = node
        return Instance(copy.of, copy.fields | parts)

    def _of_items(self, value: Value, cls: type) -> Value:
        t, node = self._t, self._t.node
        if isinstance(value, list | tuple):
            items = Items(list(map(self._of_part, value)), [], cls)
            t.node = node
            return items if issubclass(cls, tuple) else sequences.made(t, items, list)
        if isinstance(value, Items) and issubclass(cls, tuple) and value.is_dense:
            return Items(list(map(self._of_part, value.items)), [], cls)
        return sequences.recast(t.run(lists.each_changed, value, Primitive(lambda t, item: self._of_part(item))), cls)


def _is_container(value: Value) -> bool:
    return is_a(value, list, tuple, set, Mapping, deque) and not isinstance(value, Thing)


def _is_written_method(function: Value) -> bool:
    """Unlike one of a list or dict, which deepcopy leaves bound to the original."""
    return isinstance(function, FunctionType) and not function.__module__.startswith(__package__)


def _refuse_own_copying(value: Value, *names: str) -> None:
    for name in (*names, "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"):
        if classes.special_method(value, name):
            raise Refusal(
                f"This is {described(value)}, whose {name} cannot be compiled. Write a method that copies it."
            )
