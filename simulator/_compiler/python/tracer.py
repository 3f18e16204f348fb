"""Calls, names and branches: what each part of Python builds on. `python_tracer.py` puts the parts together."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import FunctionType
from typing import NoReturn, cast

import numpy as np

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted, Place, Refusal
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.number import FLOAT, Num, Number, Truth, Whole, is_number, kind_of, types_of
from simulator._compiler.ir.widths import Profile
from simulator._compiler.python import flow, source
from simulator._compiler.python.dead_comparisons import DeadComparisons
from simulator._compiler.python.facts import Facts
from simulator._compiler.python.flow import Junction
from simulator._compiler.python.frames import Closure, Farewell, Frame, bound_arguments, defaults_of, title_of
from simulator._compiler.python.loops import Pausing
from simulator._compiler.python.trace import Trace, Variables
from simulator._compiler.python.values import (
    UNBOUND,
    Changeable,
    Indexable,
    Located,
    Primitive,
    Site,
    TaggedUnion,
    Value,
    alternatives,
    cases_of,
    described,
)
from simulator._errors import is_authors_file, suggest

_DEEPEST = 64
Node = ast.expr | ast.stmt | ast.pattern


def plain(value: Value) -> Value:
    return value.item() if isinstance(value, np.generic) else value


@lru_cache(maxsize=1 << 16)
def _place_of(file: str, node: Node) -> Place:
    return Place(file, node.lineno, node.col_offset)


class Thing(Located):
    """An object that the game provides, with attributes of its own."""

    @abstractmethod
    def read(self, name: str, updating: bool) -> Value:
        """`updating` says that the value is only read to be added to."""

    @abstractmethod
    def write(self, name: str, value: Value, updating: bool) -> None: ...

    def has(self, name: str) -> Truth:
        return hasattr(self.cls, name)

    @property
    def as_index(self) -> Whole | None:
        """If it can stand for an index, as Python's __index__ says. Then it equals only itself."""
        return None

    def may_be_called(self, word: str) -> bool:
        """Whether the word is the name of such a thing."""
        return False


class HeapObject(Thing):
    """An object that is made in play and may change. Its one number is its place in its heap."""

    @abstractmethod
    def fields(self) -> Mapping[str, Truth]:
        """Each that it may have, with whether it does."""

    @abstractmethod
    def may_have(self, name: str) -> bool:
        """As a field."""

    @abstractmethod
    def set_field(self, name: str, value: Value) -> None:
        """Whatever its class says."""


class Tracer(Trace, ABC):
    """Walks the rules as Python would run them, writing code as it goes. Every call is written out in place."""

    moves_in_bulk = True  # Otherwise the prelude moves a list's items one by one.

    def __init__(self, code: Code, facts: Facts, profile: Profile) -> None:
        super().__init__(code, facts, profile)
        self.frames: list[Frame] = []
        self.path: tuple[Hashable, ...] = ()  # The calls that led here.
        self.node: Hashable = None
        self.copies = 1  # How often the loops around have been unrolled.
        self.in_use: list[Value] = []  # What the loops around are going through.
        self.sources: dict[str, str] = {}  # The text of each author's file that was met.
        self.moves: dict[Hashable, str] = {}  # See `moves.py`.
        self.dead_comparisons = DeadComparisons()
        self.compared_classes: list[type] = []  # The dataclasses whose fields are being compared.
        self._open_cases = 0  # Since the last call of an author's function.
        # What the game adds to Python.
        self.primitives: dict[Value, Primitive] = {}
        self.narration_calls: list[Value] = [print]  # Functions that compiled games skip, with their arguments.
        self.classes: list[type] = []

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def condition(self, node: ast.expr) -> Truth: ...

    @abstractmethod
    def execute(self, body: Sequence[ast.stmt]) -> None: ...

    @abstractmethod
    def call(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str, updating: bool = False) -> Value: ...

    @abstractmethod
    def truth(self, value: Value) -> Truth: ...

    @abstractmethod
    def collected(self, iterable: Value) -> Value:
        """A new list of its items."""

    @abstractmethod
    def keyword_dict(self, keywords: Mapping[str, Value]) -> Value: ...

    @abstractmethod
    def table(self, constant: Value) -> Indexable | None:
        """A constant as a table in memory, if it is best read so."""

    @abstractmethod
    def before_changing(self, constant: Mapping[Value, Value]) -> NoReturn:
        """A dict that was taken for a constant is about to be changed."""

    @abstractmethod
    def looked_up(self, constants: Sequence[Value]) -> Indexable | None:
        """Constants of other kinds, read from tables, if they are made of numbers and words."""

    @abstractmethod
    def picked(self, constants: Sequence[Value], index: Whole) -> Value:
        """One of many constants of any kind."""

    @abstractmethod
    def new_object(self, cls: type, initialise: Callable[[HeapObject], object]) -> HeapObject: ...

    def ambient_changed_by(self, node: ast.AST) -> Sequence[str]:
        """As far as its source shows."""
        return ()

    def pause_in(self, node: ast.While) -> Pausing | None:
        """Just before a loop. If lanes may pause in it, those that have are active again."""
        return None

    def lifted(self, value: Value) -> Value:
        """A constant that the game also knows as a Thing, as that."""
        return value

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def here(self) -> Site:
        return self.path, self.node

    def visit(self, node: Node) -> None:
        self.node = node
        if (frame := self.frames[-1]).is_authors:
            self.code.where = _place_of(frame.file, node)

    def wrong(self, reason: str) -> NoReturn:
        """Python would raise here. Of a value that may be several things, the games may never bring this one."""
        if self.has_assumed_numbers and not self._open_cases:
            raise self.stop_assuming_numbers()
        if not self._open_cases:
            raise Refusal(reason)
        self.code.check(True, reason)
        raise Aborted

    def number(self, value: Value) -> Number:
        return self._narrowed(value, is_number, "A number is needed here, but this is {}.")

    def whole(self, value: Value, reason: str) -> Whole:
        """`reason` may have {} for what the value is instead."""
        if is_number(value) and kind_of(value) != FLOAT:
            return cast(Whole, value)
        for case in cases_of(value):
            if (
                is_number(case)
                and kind_of(case) == FLOAT
                and types_of(case) != {float}
                and not self.facts.keeps_identities
            ):
                raise self.keep_identities()
        return cast(Whole, self._narrowed(value, lambda case: is_number(case) and kind_of(case) != FLOAT, reason))

    def _narrowed(self, value: Value, is_wanted: Callable[[Value], bool], reason: str) -> Number:
        if is_wanted(value):
            return cast(Number, value)
        others = [case for case in cases_of(value) if not is_wanted(case)]
        if others:
            reason = reason.format("a fraction" if is_number(others[0]) else described(others[0]))
        if len(others) == len(cases_of(value)):
            # A test on the way here may let only one of its cases through, which the games never bring.
            self.code.check(isinstance(value, TaggedUnion) and any(case is None for case in others), reason)
            self.wrong(reason)
        options = alternatives(value)
        self.code.check(ar.any_of(*(holds for holds, case in options if not is_wanted(case))), reason)
        *earlier, (_, number) = [(holds, cast(Number, case)) for holds, case in options if is_wanted(case)]
        for holds, case in earlier:
            number = ar.select(holds, case, number)
        return number

    # Names.

    def look_up(self, name: str) -> Value:
        owner = self.frame.owner_of(name)
        if isinstance(owner, Closure):
            value = owner.captured[name]
            return self._bound(name, cast(Changeable, value).get(0) if name in owner.boxed else value)
        if owner:
            self._check_open(owner, name)
            self.effects.read((owner, name))
            value = self.ambient[owner.ambient[name]] if name in owner.ambient else owner.variables.get(name, UNBOUND)
            return self._bound(name, flow.now(value))
        function = self.frame.function
        if name in function.__code__.co_freevars and function.__closure__:
            return plain(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents)
        for names in (function.__globals__, vars(builtins)):
            if name in names:
                return plain(names[name])
        near = [*self.frame.variables, *(name for name in function.__globals__ if not name.startswith("_"))]
        raise Refusal(f"The name '{name}' is not defined. {suggest(name, near).partition(' Choose')[0]}".strip())

    def bind(self, name: str, value: Value) -> None:
        owner = self.frame.owner_of(name)
        if isinstance(owner, Closure):
            box = cast(Changeable, owner.captured[name])
            box.allow_change(grows=False)
            box.set(0, value)
            return
        assert owner
        self._check_open(owner, name)
        if owner.is_authors and owner.returns:  # A comprehension's own variables are nobody else's concern.
            self.effects.change((owner, name))
        if name in owner.ambient:
            self.ambient = self.ambient | {owner.ambient[name]: value}
        else:
            owner.variables[name] = value

    def _check_open(self, owner: Frame, name: str) -> None:
        if owner.has_ended:
            raise Refusal(
                f"'{name}' is used after its function or comprehension has ended. "
                f"Pass it as an argument, or bind it as in lambda {name}={name}: ..."
            )

    def _bound(self, name: str, value: Value) -> Value:
        if value is not UNBOUND and not (
            isinstance(value, TaggedUnion) and any(case is UNBOUND for case in value.inner())
        ):
            return value
        reason = f"'{name}' is read before it has a value."
        self.code.check(next(holds for holds, case in alternatives(value) if case is UNBOUND), reason)
        assert isinstance(value, TaggedUnion)
        cases = {tag: case for tag, case in value.cases.items() if case is not UNBOUND}
        return TaggedUnion(value.tag, cases) if len(cases) > 1 else next(iter(cases.values()))

    def held_outside(self) -> list[Value]:
        """What the callers and the loops around hold."""
        return [*self.in_use, *(value for frame in self.frames[:-1] for value in frame.variables.values())]

    # Calls.

    def run(self, function: Closure | Callable[..., object], /, *arguments: Value, **keywords: Value) -> Value:
        """Traces a call of a Closure, or of a function written in Python."""
        code, where = self.code, self.code.where
        frame = self._frame_for(
            function if isinstance(function, Closure) else cast(FunctionType, function), arguments, keywords
        )
        definition = cast(source.Definition, frame.scope)
        path, node = (*self.path, self.node), self.node
        outside = [*self.in_use, *(value for caller in self.frames for value in caller.variables.values())]
        frame.returns = Junction(self, (path, definition), {}, outside)
        frame.ambient = {name: f".{len(self.frames)}.{name}" for name in sorted(source.set_from_inside(definition))}
        self.ambient = self.ambient | {key: frame.variables.pop(name, UNBOUND) for name, key in frame.ambient.items()}
        with self.inside(frame, path):
            if isinstance(definition, ast.Lambda):
                self.execute([ast.copy_location(ast.Return(definition.body), definition)])
            else:
                self.execute(definition.body)
            if code.mask is not False:
                self.return_(None)
            result = frame.returns.close()
            value = result and flow.now(result["value"])
        frame.has_ended, self.node = True, node
        if (
            self.frames and self.frame.is_authors
        ):  # Otherwise a fault in what was returned is best placed at its return.
            code.where = where
        if result is None:
            raise Aborted
        return value

    def _frame_for(
        self, function: Closure | FunctionType, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Frame:
        if isinstance(function, Closure):
            definition = cast(source.Definition, function.scope)
            storage, closure, defaults = function.frame.function, function, function.defaults
        else:
            file = function.__code__.co_filename
            if is_authors_file(file) and not self.code.where.file:
                self.code.where = Place(file, function.__code__.co_firstlineno)
            definition, storage, closure = source.definition(function), function, None
            defaults = {name: plain(value) for name, value in defaults_of(function, definition).items()}
            if is_authors_file(file) and file not in self.sources:
                self.sources[file] = source.text_of(function)
        is_authors = is_authors_file(storage.__code__.co_filename)
        if len(self.frames) > _DEEPEST or (is_authors and sum(frame.scope is definition for frame in self.frames) > 5):
            raise Refusal("A function that calls itself cannot be compiled. Write it as a loop.")
        variables = bound_arguments(definition, arguments, keywords, defaults, self.keyword_dict)
        if variables is None and storage.__module__.startswith(__package__):
            raise Refusal("This call cannot be compiled with these arguments. Keep to its plainest form.")
        if variables is None:
            names = [name for name in source.parameters(definition) if name != "self"]
            raise Refusal(f"{title_of(definition)} takes ({', '.join(names)}), which does not fit how it is called.")
        return Frame(definition, storage, closure, variables, self.effects.now())

    def return_(self, value: Value) -> None:
        assert self.frame.returns
        self.frame.returns.arrive({"value": Farewell(self, self.frame).equipped(value)})

    @contextmanager
    def inside(self, frame: Frame, path: tuple[Hashable, ...]) -> Iterator[None]:
        saved = self.path, self.node, self._open_cases
        self.frames.append(frame)
        self.path = path
        # A function that is given the None of a value that may be None is still in that case.
        if frame.is_authors and not any(value is None for value in frame.variables.values()):
            self._open_cases = 0
        try:
            yield
        finally:
            self.frames.pop()
            self.path, self.node, self._open_cases = saved

    # Branches.

    def either(self, condition: Truth, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """The value of one of two expressions."""
        if not isinstance(condition, Num):
            return then() if condition else otherwise()
        frame, node = self.frame, self.node
        before = frame.variables

        def arm(compute: Callable[[], Value]) -> Variables:
            frame.variables, self.node = dict(before), node
            value = compute()
            return {**frame.variables, ".value": value}

        junction = Junction(self, self.here(), before, self.held_outside())
        merged = flow.branch(junction, condition, lambda: arm(then), lambda: arm(otherwise))
        self.node, frame.variables = node, before if merged is None else merged
        if merged is None:
            raise Aborted
        return flow.now(merged.pop(".value"))

    def test(self, condition: Truth, then: Callable[[], Truth], otherwise: bool = False) -> Truth:
        return cast(Truth, self.either(condition, then, lambda: otherwise))

    def only_if(self, condition: Truth, then: Callable[[], None], otherwise: Callable[[], None] = lambda: None) -> None:
        try:
            self.either(condition, then, otherwise)
        except Aborted:
            self.code.mask = False

    def by_cases(self, value: Value, compute: Callable[[Value], Value]) -> Value:
        """Applies `compute` to whichever of its cases the value is."""
        if not isinstance(value, TaggedUnion):
            return compute(value)
        return self.by_groups(value, lambda case: None, compute)

    def by_groups(
        self, value: TaggedUnion, group_of: Callable[[Value], Hashable], compute: Callable[[Value], Value]
    ) -> Value:
        """Like `by_cases`, but the cases of one group stay together. Those of the group None are each alone."""
        groups: dict[Hashable, dict[int, Value]] = {}
        for tag, case in value.cases.items():
            groups.setdefault((group,) if (group := group_of(case)) is not None else tag, {})[tag] = case

        def from_(rest: list[dict[int, Value]]) -> Value:
            part = TaggedUnion(value.tag, rest[0]) if len(rest[0]) > 1 else next(iter(rest[0].values()))
            if len(rest) == 1:
                return compute(part)
            holds = ar.any_of(*(ar.equal(value.tag, tag) for tag in rest[0]))
            return self.either(holds, lambda: compute(part), lambda: from_(rest[1:]))

        self._open_cases += 1
        try:
            return from_(sorted(groups.values(), key=len))  # The last needs no test.
        finally:
            self._open_cases -= 1
