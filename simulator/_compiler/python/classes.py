"""The author's classes: looking up their members, and making their objects during play."""

import dataclasses
import dis
import inspect
from abc import ABC, ABCMeta
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, Generic, Protocol, cast

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python.facts import Retrace
from simulator._compiler.python.tracer import HeapObject, Tracer, plain
from simulator._compiler.python.values import Bound, Instance, Items, Primitive, Value, cases_of, class_of, is_a
from simulator._errors import is_authors_file, suggest
from simulator._model import dice
from simulator._model.fingerprint import is_authors_class
from simulator._model.state import Field, Record

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_PLAIN_BASES = (object, ABC, Generic, Protocol, Record, Field)
_PLAIN_TYPES = (type, ABCMeta, type(Protocol))


def traced_class(value: Value) -> type:
    """The class whose members the compiler traces."""
    return value.of if isinstance(value, Instance) else class_of(value)


def missing(owner: str, name: str, names: Iterable[str]) -> str:
    return f"{owner} has no '{name}'. {suggest(name, [other for other in names if not other.startswith('_')])}"


def member(t: Tracer, owner: Value, name: str, classes: Sequence[type]) -> Value:
    """Looks up an attribute in the first of the classes that declares it, and binds it as Python would."""
    declarer = next((cls for cls in classes if name in vars(cls)), None)
    if declarer is None:
        t.wrong(missing(class_of(owner).__name__, name, dir(classes[0])))
    found = vars(declarer)[name]
    if isinstance(found, FunctionType) or hasattr(found, "cache_info"):
        return Bound(found, (owner,))
    if isinstance(found, property):
        return t.call(found.fget, owner)
    if isinstance(found, staticmethod | classmethod):
        return found.__get__(None, traced_class(owner))
    if found is object.__init__:
        return Primitive(lambda t: None)
    if isinstance(found, cached_property):
        raise Refusal(f"'{name}' is a cached_property, which would go stale in play. Make it a property.")
    if hasattr(type(found), "__get__") and not isinstance(found, type):
        raise Refusal(f"'{name}' of {class_of(owner).__name__} cannot be compiled. Use a plain method or property.")
    return plain(found)


def special_method(value: Value, name: str) -> FunctionType | None:
    """A method such as __eq__ that the author or the prelude has written for the value's class."""
    method = getattr(traced_class(value), name, None)
    if not isinstance(method, FunctionType) or is_generated(method):
        return None
    is_ours = method.__module__.startswith((__package__, dice.__name__))
    return method if is_authors_file(method.__code__.co_filename) or is_ours or is_derived_order(method) else None


def is_derived_order(function: FunctionType) -> bool:
    """Whether @total_ordering has added it."""
    return function.__module__ == "functools" and function.__name__ in ("__lt__", "__le__", "__gt__", "__ge__")


def answer_of_either(
    t: Tracer, a: Value, b: Value, names: tuple[str, str], otherwise: Callable[[], Value], is_comparison: bool
) -> Value:
    """Asks the operands of an operator in Python's order. `names` are its method and the reflected one."""
    asked = [(special_method(a, names[0]), a, b), (special_method(b, names[1]), b, a)]
    is_subclass = class_of(a) is not class_of(b) and is_a(b, class_of(a))
    if is_subclass and (is_comparison or asked[1][0] is not special_method(a, names[1])):
        asked.reverse()
    pending = [call for call in asked if call[0]]

    def ask(at: int) -> Value:
        if at == len(pending):
            return otherwise()
        answer = t.call(*pending[at])
        if not any(case is NotImplemented for case in cases_of(answer)):
            return answer
        return t.by_cases(answer, lambda case: ask(at + 1) if case is NotImplemented else case)

    return ask(0)


def is_generated(function: Value) -> bool:
    """Whether @dataclass or NamedTuple generated the function, which then has no source."""
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    if code is None or code.co_filename != "<string>":
        return False
    return code.co_qualname.startswith("__create_fn__") or code.co_qualname == "<lambda>"


def compared_fields(t: Tracer, value: Value) -> Items:
    fields: Iterable[dataclasses.Field[object]] = inspect.getattr_static(
        traced_class(value), "__dataclass_fields__"
    ).values()
    return Items([t.attribute(value, field.name) for field in fields if field.compare])


def can_make(cls: type) -> bool:
    """As a plain value, made of its fields."""
    if issubclass(cls, tuple):
        return hasattr(cls, "_fields") and is_generated(cls.__new__)
    return (
        dataclasses.is_dataclass(cls)
        and is_generated(inspect.getattr_static(cls, "__init__"))
        and not hasattr(cls, "__post_init__")
        and all(field.init for field in dataclasses.fields(cls))
    )


def is_frozen(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen  # type: ignore[attr-defined]


def frozen_message(thing: str) -> str:
    return f"{thing.capitalize()} is frozen, and cannot be changed. Remove frozen=True from its class."


def is_ordinary(cls: type) -> bool:
    """Whether it is a class of the author's whose objects are nothing but their fields."""
    bases = [base for base in cls.__mro__ if base not in _PLAIN_BASES]
    return bool(bases) and all(map(is_authors_class, bases)) and type(cls) in _PLAIN_TYPES


def root_of(cls: type) -> type:
    """The class that it shares a heap with."""
    return [base for base in cls.__mro__ if base not in _PLAIN_BASES][-1]


def is_changed(t: Tracer, cls: type) -> bool:
    """Of a dataclass: whether its objects are known to be changed, or its own methods assign to an attribute."""
    if root_of(cls) in t.facts.changed_classes:
        return True
    methods = (member for base in cls.__mro__ for member in vars(base).values() if isinstance(member, FunctionType))
    steps = (step for method in methods if _is_authors(method) for step in dis.get_instructions(method))
    return not is_frozen(cls) and any(step.opname == "STORE_ATTR" for step in steps)


def make_changeable(t: Tracer, cls: type) -> Retrace:
    """The objects of this dataclass turn out to be more than their values."""
    t.facts.forget_shapes()
    return t.facts.changed_classes.learn(root_of(cls))


def _given(t: Tracer, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> inspect.BoundArguments:
    try:
        return inspect.signature(cls).bind(*arguments, **keywords)
    except TypeError as error:
        t.wrong(f"{cls.__name__}(...) does not fit the class: {error}.")


def _field_values(t: Tracer, cls: type, named: Mapping[str, Value]) -> dict[str, Value]:
    values, node = {}, t.node
    for field in dataclasses.fields(cast("type[DataclassInstance]", cls)):
        t.node = node, field.name
        if field.name in named:
            values[field.name] = named[field.name]
        elif field.default_factory is not dataclasses.MISSING:
            values[field.name] = t.call(field.default_factory)
        elif field.default is not dataclasses.MISSING:
            values[field.name] = field.default
    t.node = node
    return values


def made(t: Tracer, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """Constructs a named tuple, or a dataclass's object that never changes."""
    given = _given(t, cls, arguments, keywords)
    if not issubclass(cls, tuple):
        return Instance(cls, _field_values(t, cls, given.arguments))
    given.apply_defaults()
    return Items(list(given.arguments.values()), [], cls)


def made_in_heap(t: Tracer, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    for name in ("__new__", "__getattr__", "__getattribute__", "__setattr__", "__del__"):
        method = inspect.getattr_static(cls, name, None)
        if isinstance(method := getattr(method, "__func__", method), FunctionType) and _is_authors(method):
            raise Refusal(f"A {cls.__name__} cannot be made in play, since it has a {name}. Remove that method.")
    if inspect.isabstract(cls):
        t.wrong(f"{cls.__name__} is abstract, and cannot be made. Write its abstract methods.")

    def initialise(new: HeapObject) -> None:
        if cls.__init__ is Record.__init__ and not arguments:  # type: ignore[misc]
            initialise_record(t, new, **keywords)
        elif cls.__init__ in (object.__init__, Record.__init__) and (arguments or keywords):  # type: ignore[misc]
            t.wrong(f"{cls.__name__}(...) takes no such arguments. Give it an __init__ that does.")
        else:
            t.call(member(t, new, "__init__", cls.__mro__), *arguments, **keywords)

    return t.new_object(cls, initialise)


def initialise_record(t: Tracer, new: Value, /, **values: Value) -> None:
    for name, value in values.items():
        t.by_cases(new, lambda case: cast(HeapObject, case).write(name, value, False))  # noqa: B023


def initialise_dataclass(t: Tracer, init: Value, new: HeapObject, /, *arguments: Value, **keywords: Value) -> None:
    """Does what the __init__ does that @dataclass has generated."""
    cls = next(base for base in new.cls.__mro__ if vars(base).get("__init__") is init)
    given = _given(t, cls, arguments, keywords)
    values = _field_values(t, cls, given.arguments)
    for name, value in values.items():
        new.set_field(name, value) if is_frozen(cls) else new.write(name, value, False)
    if hasattr(cls, "__post_init__"):
        given.apply_defaults()
        only_for_init = [value for name, value in given.arguments.items() if name not in values]
        t.call(member(t, new, "__post_init__", new.cls.__mro__), *only_for_init)


def _is_authors(function: FunctionType) -> bool:
    return is_authors_file(function.__code__.co_filename) and not is_generated(function)


def is_method(cls: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(cls, name, None), FunctionType)
