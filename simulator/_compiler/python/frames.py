"""The variables of a call or a comprehension, and the functions that close over them."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Self

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python import source
from simulator._compiler.python.effects import Scratch
from simulator._compiler.python.flow import Junction, now
from simulator._compiler.python.trace import Variables
from simulator._compiler.python.values import (
    UNBOUND,
    Composite,
    Family,
    Items,
    OneOf,
    Value,
    reached_from,
)
from simulator._errors import is_authors_file

Scope = source.Definition | source.Comprehension


@dataclass(eq=False)
class Frame(Scratch):
    scope: Scope
    function: FunctionType  # The outermost function around the scope: it has the file and the globals.
    closure: "Closure | None"
    variables: Variables
    born: int
    returns: Junction | None = None
    # Variables that inner scopes assign are kept among the trace's ambient ones, under these names.
    ambient: dict[str, str] = field(default_factory=dict)
    loops: list[dict[type, Junction]] = field(default_factory=list)
    has_ended: bool = False

    def __post_init__(self) -> None:
        self.is_authors = is_authors_file(self.function.__code__.co_filename)

    def owner_of(self, name: str) -> "Frame | Closure | None":
        """Where a name is kept, unless it is global."""
        if name in source.local_names(self.scope):
            return self
        return self.closure.owner_of(name) if self.closure else None


@dataclass(eq=False)
class Closure(Composite):
    """A lambda, inner function or comprehension, with the frame that it was made in.

    If it is returned from there, it takes along the values that it needs as `captured`.
    """

    scope: Scope
    frame: Frame
    defaults: Variables = field(default_factory=dict)
    captured: Variables = field(default_factory=dict)
    identity: object = field(default_factory=object)

    @property
    def cls(self) -> type:
        return FunctionType

    @property
    def family(self) -> Family:
        return self.identity, len(self.captured)

    @property
    def outlasts_trace(self) -> bool:
        return False

    def inner(self) -> Sequence[Value]:
        return [*self.defaults.values(), *self.captured.values()]

    def with_inner(self, values: Sequence[Value]) -> Self:
        rest = iter(values)
        defaults = {name: next(rest) for name in self.defaults}
        return replace(self, defaults=defaults, captured={name: next(rest) for name in self.captured})

    def owner_of(self, name: str) -> "Frame | Closure | None":
        return self if name in self.captured else self.frame.owner_of(name)


def leaving(frame: Frame, value: Value, open_: tuple[object, ...] = ()) -> Value:
    """A value that is returned, with what its closures need of the frame."""
    if not any(isinstance(part, Closure) for part in reached_from(value)):
        return value
    if isinstance(value, Items):
        return replace(value, items=[leaving(frame, item, open_) for item in value.items])
    if isinstance(value, OneOf) or not isinstance(value, Composite):
        return value
    value = value.with_inner([leaving(frame, part, open_) for part in value.inner()])
    if not isinstance(value, Closure) or value.identity in open_:
        return value
    names = [name for name in source.used_names(value.scope) if value.owner_of(name) is frame]
    captured = {
        name: leaving(frame, now(frame.variables.get(name, UNBOUND)), (*open_, value.identity))
        for name in names
        if name not in frame.ambient and name not in source.local_names(value.scope)
    }
    return replace(value, captured=value.captured | captured)


def defaults_of(function: FunctionType, definition: source.Definition) -> Variables:
    by_place = [argument.arg for argument in definition.args.posonlyargs + definition.args.args]
    defaults = dict(zip(reversed(by_place), reversed(function.__defaults__ or ()), strict=False))
    return defaults | (function.__kwdefaults__ or {})


def bound_arguments(
    definition: source.Definition, arguments: Sequence[Value], keywords: Mapping[str, Value], defaults: Variables
) -> Variables | None:
    """None if the call does not fit."""
    declared = definition.args
    if declared.kwarg or source.holds(definition, ast.Yield, ast.YieldFrom):
        raise Refusal(
            f"{title_of(definition)} uses **keywords or yield, which cannot be compiled. Return a list instead."
        )
    by_place = [argument.arg for argument in declared.posonlyargs + declared.args]
    given: Variables = dict(zip(by_place, arguments, strict=False))
    if declared.vararg:
        given[declared.vararg.arg] = Items(list(arguments[len(by_place) :]))
    elif len(arguments) > len(by_place):
        return None
    variables = {**defaults, **given, **keywords}
    return (
        variables
        if given.keys().isdisjoint(keywords) and variables.keys() == set(source.parameters(definition))
        else None
    )


def title_of(definition: source.Definition) -> str:
    return f"'{definition.name}'" if isinstance(definition, ast.FunctionDef) else "The lambda"
