"""The variables of a call or a comprehension, and the functions that close over them."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Self

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python import source
from simulator._compiler.python.effects import Scratch
from simulator._compiler.python.flow import Junction, now
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.trace import Trace, Variables
from simulator._compiler.python.values import (
    UNBOUND,
    Composite,
    Dynamic,
    Family,
    Items,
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
    # In an arm that is written once for its twins: what each of its constants is, lane by lane.
    stand_ins: dict[ast.Constant, Callable[[], Value]] = field(default_factory=dict)
    has_ended: bool = False

    def __post_init__(self) -> None:
        self.file, self._names = self.function.__code__.co_filename, source.local_names(self.scope)
        self.is_authors = is_authors_file(self.file)

    def owner_of(self, name: str) -> "Frame | Closure | None":
        """Where a name is kept, unless it is global."""
        if name in self._names:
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
    boxed: frozenset[str] = frozenset()  # Captured in a list of one item, since they are assigned again.
    identity: object = field(default_factory=object)

    @property
    def cls(self) -> type:
        return FunctionType

    @property
    def family(self) -> Family:
        return self.identity, len(self.captured)

    @property
    def outlasts_trace(self) -> bool:
        return self.identity is self.scope

    def inner(self) -> Sequence[Value]:
        return [*self.defaults.values(), *self.captured.values()]

    def with_inner(self, values: Sequence[Value]) -> Self:
        rest = iter(values)
        defaults = {name: next(rest) for name in self.defaults}
        return replace(self, defaults=defaults, captured={name: next(rest) for name in self.captured})

    def owner_of(self, name: str) -> "Frame | Closure | None":
        return self if name in self.captured else self.frame.owner_of(name)


def detached(closure: Closure) -> Closure:
    """The function with the values of the variables that it uses, so that it can outlast the turn."""
    captured = {}
    for name in sorted(source.free_names(closure.scope)):
        owner = closure.owner_of(name)
        if isinstance(owner, Closure) and name not in owner.boxed:
            captured[name] = owner.captured[name]
        elif isinstance(owner, Frame) and name in owner.variables and source.is_assigned_once(owner.scope, name):
            captured[name] = now(owner.variables[name])
        elif owner:
            raise Refusal(
                f"This function is kept, but uses '{name}', which may change later. Bind it, as in "
                f"lambda {name}={name}: ..."
            )
    frame = Frame(closure.scope, closure.frame.function, None, {}, 0)
    return Closure(closure.scope, frame, closure.defaults, captured, identity=closure.scope)


class Farewell:
    """Gives the closures in a returned value what they need of the frame."""

    def __init__(self, trace: Trace, frame: Frame) -> None:
        self._trace, self._frame = trace, frame
        self._boxes: dict[str, LocalList] = {}

    def equipped(self, value: Value, open_: tuple[object, ...] = ()) -> Value:
        if not isinstance(value, Dynamic) or not any(isinstance(part, Closure) for part in reached_from(value)):
            return value
        if isinstance(value, Items):
            return replace(value, items=[self.equipped(item, open_) for item in value.items])
        if not isinstance(value, Composite):
            return value
        value = value.with_inner([self.equipped(part, open_) for part in value.inner()])
        if not isinstance(value, Closure) or value.identity in open_:
            return value
        free = (name for name in source.used_names(value.scope) if name not in source.local_names(value.scope))
        names = [name for name in free if value.owner_of(name) is self._frame]
        captured = {name: self._captured(name, (*open_, value.identity)) for name in names}
        return replace(value, captured=value.captured | captured, boxed=value.boxed | (self._boxes.keys() & names))

    def _captured(self, name: str, open_: tuple[object, ...]) -> Value:
        frame, trace = self._frame, self._trace
        if name not in frame.ambient:
            return self.equipped(now(frame.variables.get(name, UNBOUND)), open_)
        if name not in self._boxes:
            self._boxes[name] = LocalList.blank(trace, (frame.scope, name), 1)
            self._boxes[name].set(0, now(trace.ambient[frame.ambient[name]]))
        return self._boxes[name]


def defaults_of(function: FunctionType, definition: source.Definition) -> Variables:
    by_place = [argument.arg for argument in definition.args.posonlyargs + definition.args.args]
    defaults = dict(zip(reversed(by_place), reversed(function.__defaults__ or ()), strict=False))
    return defaults | (function.__kwdefaults__ or {})


def bound_arguments(
    definition: source.Definition,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    defaults: Variables,
    as_dict: Callable[[Mapping[str, Value]], Value],
) -> Variables | None:
    """None if the call does not fit."""
    declared = definition.args
    if source.holds(definition, ast.Yield, ast.YieldFrom):
        raise Refusal(
            f"{title_of(definition)} uses yield, which cannot be compiled. Return a list instead, or in __iter__ "
            "an iter(...) of one."
        )
    if declared.kwarg:
        named = {argument.arg for argument in declared.args + declared.kwonlyargs}
        rest = as_dict({name: value for name, value in keywords.items() if name not in named})
        keywords = {name: value for name, value in keywords.items() if name in named} | {declared.kwarg.arg: rest}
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
