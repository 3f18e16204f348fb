"""copy.copy, copy.deepcopy and dataclasses.replace, which make from a constant something that may be changed."""

import dataclasses
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, cast

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python import classes, constants, sequences
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.tracer import HeapObject, Thing, Tracer
from simulator._compiler.python.values import Instance, Items, Primitive, Value, class_of, described, is_a, is_static
from simulator._model.labels import fields_of

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_MET_TWICE = "deepcopy meets one object twice here, which cannot be compiled. Make the copy yourself, field by field."


def shallow(t: Tracer, value: Value, /) -> Value:
    def copy(case: Value) -> Value:
        if method := classes.special_method(case, "__copy__"):
            return t.call(method, case)
        if is_a(case, list, set, Mapping, deque):
            return t.call(t.attribute(case, "copy"))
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
    seen = LocalList.blank(t, (t.here(), "seen"))
    around: list[type] = []

    def copy(copies: dict[int, Value] | None, case: Value) -> Value:
        """`copies` has those of one constant's parts."""
        if not is_static(case):
            return anew(None, case)
        copies = {} if copies is None else copies
        if id(case) not in copies:
            copies[id(case)] = anew(copies, case)
        return copies[id(case)]

    def anew(copies: dict[int, Value] | None, case: Value) -> Value:
        def inner(part: Value) -> Value:
            return t.by_cases(part, partial(copy, copies))

        cls = class_of(case)
        if around.count(cls) > 3:
            raise Refusal(f"deepcopy cannot be compiled for a {cls.__name__} that leads to another. Use copy.copy.")
        if isinstance(case, HeapObject):
            t.run(lists.note_once, seen, case, _MET_TWICE)
        around.append(cls)
        try:
            return _deep_container(t, case, inner) if _is_container(case) else _with_fields(t, case, inner)
        finally:
            around.pop()

    return t.by_cases(value, partial(copy, None))


def _is_container(value: Value) -> bool:
    return is_a(value, list, tuple, set, Mapping, deque) and not isinstance(value, Thing)


def _deep_container(t: Tracer, value: Value, inner: Callable[[Value], Value]) -> Value:
    cls = class_of(value)
    if is_a(value, Mapping, deque):
        copy = cast(Instance, t.call(t.attribute(constants.as_instance(value), "copy")))
        values = cast(Instance, constants.as_instance(value)).fields["_values"]
        return Instance(copy.of, copy.fields | {"_values": _deep_container(t, values, inner)})
    if isinstance(value, list | tuple):
        items = Items(list(map(inner, value)), [], cls)
        return items if isinstance(value, tuple) else sequences.made(t, items, list)
    return sequences.recast(t.run(lists.each_changed, value, Primitive(lambda t, item: inner(item))), cls)
