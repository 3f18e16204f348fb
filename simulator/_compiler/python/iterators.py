"""Python's iterators: generator expressions, iter, map, filter, enumerate and reversed."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import Truth, Whole, bounds
from simulator._compiler.python import classes, sequences, source, targets
from simulator._compiler.python.flow import now
from simulator._compiler.python.frames import Closure, Frame
from simulator._compiler.python.iteration import (
    Body,
    Lazy,
    Usage,
    Walk,
    each,
    indexed,
    is_passive,
    source_of,
)
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Computed, Items, TaggedUnion, Value, View, cases_of, described

T = TypeVar("T")


def made(t: Tracer, kind: type[Lazy], sources: list[Value], *settings: Value) -> Lazy:
    iterables = tuple(source_of(t, value) for value in sources)
    return kind(Usage(t), iterables, settings)


def _each_of(t: Tracer, items: View, change: Callable[[Whole, Value], Value]) -> Computed:
    """A view that applies `change` to each item when it is read."""
    return Computed(
        partial(sequences.length, t, items),
        lambda index: change(index, sequences.item(t, items, index)),
        None if isinstance(items, Items) else items.reaches,
    )


class Plain(Lazy):
    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        each(t, self.sources[0], body, walk)

    def by_index(self, t: Tracer) -> View:
        return indexed(t, self.sources[0])


class Unordered(Plain):
    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        each(t, self.sources[0], body, replace(walk, any_order=True))


class Mapped(Lazy):
    runs_code = True

    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        each(t, self.sources[0], lambda item: body(self._applied(t, item)), walk)

    def by_index(self, t: Tracer) -> View:
        return _each_of(t, indexed(t, self.sources[0]), lambda index, item: self._applied(t, item))

    def _applied(self, t: Tracer, item: Value) -> Value:
        function, is_zipped = self.settings
        return t.call(function, *(sequences.unpacked(t, item) if is_zipped else [item]))


class Filtered(Lazy):
    runs_code = True

    @property
    def keeps_all(self) -> bool:
        return False

    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        (test,) = self.settings

        def offer(item: Value) -> None:
            t.only_if(t.truth(item if test is None else t.call(test, item)), partial(body, item))

        each(t, self.sources[0], offer, walk)


class Enumerated(Lazy):
    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        walk = replace(walk, any_order=False)
        if is_passive(self.sources[0]):
            super().feed(t, body, walk)
            return
        frame, counter = t.frame, f".count{len(t.in_use)}"
        frame.variables[counter] = self.settings[0]

        def count(item: Value) -> None:
            index = cast(Whole, now(frame.variables[counter]))
            frame.variables[counter] = ar.add(index, 1)
            body(Items([index, item]))

        each(t, self.sources[0], count, replace(walk, names=(*walk.names, counter)))

    def by_index(self, t: Tracer) -> View:
        items, start = indexed(t, self.sources[0]), cast(Whole, self.settings[0])
        if not isinstance(items, Items):
            return _each_of(t, items, lambda index, item: Items([ar.add(start, index), item]))
        numbered = zip(sequences.places(items), items.items, strict=False)
        return Items([Items([ar.add(start, place), item]) for place, item in numbered], items.guards)


class Reversed(Lazy):
    """Its one setting is the length of the list when the iterator was made."""

    def by_index(self, t: Tracer) -> View:
        items, count = indexed(t, self.sources[0]), cast(Whole, self.settings[0])
        if isinstance(items, Items):
            return Items(items.items[::-1], items.guards[::-1])

        def place(index: Whole) -> Whole:
            return ar.subtract(ar.subtract(count, 1), index)

        def goes_on(index: Whole) -> Truth:
            if (length := items.length()) is count:
                return ar.less(index, count)
            return ar.all_of(ar.less(index, count), ar.less(place(index), length))

        return Computed(
            lambda: count, lambda index: items.get(ar.within(place(index), 0, bounds(count)[1] - 1)), goes_on
        )


def backwards(t: Tracer, value: Value) -> Value:
    if any(classes.special_method(case, "__reversed__") for case in cases_of(value)):
        return t.by_cases(value, lambda case: t.call(classes.special_method(case, "__reversed__") or reversed, case))
    if not (isinstance(value, TaggedUnion) or sequences.is_sequence(value)):
        if sequences.is_set(value) or isinstance(value, Lazy):
            t.wrong(f"This is {described(value)}, which cannot be reversed. Make it a list.")
        value = sequences.view(t, value)
    return made(t, Reversed, [value], sequences.length(t, value))


class Generator(Lazy):
    """Any comprehension. Its one setting is the closure. As in Python, only the first iterable is evaluated at once."""

    runs_code = True

    @property
    def _closure(self) -> Closure:
        return cast(Closure, self.settings[0])

    @property
    def _clauses(self) -> list[ast.comprehension]:
        return cast(source.Comprehension, self._closure.scope).generators

    @property
    def keeps_all(self) -> bool:
        return len(self._clauses) == 1 and not self._clauses[0].ifs

    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        scope = _Scope(t, self._closure)

        def loop(at: int, iterable: Value) -> None:
            each(t, iterable, partial(step, at), walk.within(self._clauses[at]))

        def step(at: int, item: Value) -> None:
            scope.assign(self._clauses[at].target, item)
            go_on(at, self._clauses[at].ifs)

        def go_on(at: int, tests: list[ast.expr]) -> None:
            if tests:
                t.only_if(scope.within(lambda: t.condition(tests[0])), lambda: go_on(at, tests[1:]))
            elif at + 1 < len(self._clauses):
                loop(at + 1, scope.within(lambda: t.evaluate(self._clauses[at + 1].iter)))
            else:
                body(scope.element())

        loop(0, self.sources[0])
        scope.frame.has_ended = True

    def by_index(self, t: Tracer) -> View:
        def element(index: Whole, item: Value) -> Value:
            scope = _Scope(t, self._closure)
            scope.assign(self._clauses[0].target, item)
            value = scope.element()
            scope.frame.has_ended = True
            return value

        return _each_of(t, indexed(t, self.sources[0]), element)


class _Scope:
    """A comprehension's variables. Its frame is entered only while one of its expressions is evaluated."""

    def __init__(self, t: Tracer, closure: Closure) -> None:
        self._t, self._node, self._path = t, cast(source.Comprehension, closure.scope), (*t.path, t.node)
        self.frame = Frame(closure.scope, closure.frame.function, closure, {}, t.effects.now())

    def within(self, work: Callable[[], T]) -> T:
        t, where = self._t, self._t.code.where
        with t.inside(self.frame, self._path):
            t.visit(self._node)
            result = work()
        t.code.where = where
        return result

    def assign(self, target: ast.expr, item: Value) -> None:
        self.within(lambda: targets.assign(self._t, target, item))

    def element(self) -> Value:
        t, node = self._t, self._node
        if isinstance(node, ast.DictComp):
            return self.within(lambda: Items([t.evaluate(node.key), t.evaluate(node.value)]))
        return self.within(lambda: t.evaluate(node.elt))


def generator(t: Tracer, node: source.Comprehension) -> Lazy:
    first = t.evaluate(node.generators[0].iter)
    t.visit(node)
    return made(t, Generator, [first], Closure(node, t.frame))


def iterator(t: Tracer, value: Value) -> Value:
    value = source_of(t, value)
    return value if isinstance(value, Lazy) else made(t, Plain, [value])
