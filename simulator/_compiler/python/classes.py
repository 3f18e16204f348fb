"""The author's classes: looking up their members, and making their objects during play."""

import dataclasses
import inspect
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, cast

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python.tracer import Tracer, plain
from simulator._compiler.python.values import Bound, Instance, Items, Value, class_of
from simulator._errors import is_authors_file, suggest
from simulator._model import dice

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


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
    return method if is_ours or is_authors_file(method.__code__.co_filename) else None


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
    if issubclass(cls, tuple):
        return hasattr(cls, "_fields") and is_generated(cls.__new__)
    return dataclasses.is_dataclass(cls) and is_generated(inspect.getattr_static(cls, "__init__"))


def made(t: Tracer, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """Constructs a dataclass object or a named tuple."""
    try:
        given = inspect.signature(cls).bind(*arguments, **keywords)
    except TypeError as error:
        t.wrong(f"{cls.__name__}(...) does not fit the class: {error}.")
    named = dict(given.arguments)
    given.apply_defaults()
    if issubclass(cls, tuple):
        return Items(list(given.arguments.values()), [], cls)
    fields = dataclasses.fields(cast("type[DataclassInstance]", cls))
    if hasattr(cls, "__post_init__") or not all(field.init for field in fields):
        raise Refusal(f"A {cls.__name__} cannot be made in play, since it sets fields by itself. Use a @property.")
    for field in fields:
        if field.name not in named:
            factory = field.default_factory
            t.node, node = (t.node, field.name), t.node
            named[field.name] = field.default if factory is dataclasses.MISSING else t.call(factory)
            t.node = node
    return Instance(cls, {field.name: named[field.name] for field in fields})


def is_method(cls: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(cls, name, None), FunctionType)
