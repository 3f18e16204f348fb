"""Loops over any iterable. As in Python, an iterator does its work only when an item is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted, Refusal
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.number import INT, Span, bounds, is_varying
from simulator._compiler.python import bulk, joins, sequences
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.loops import Loop, Pausing
from simulator._compiler.python.prelude import lists, sets
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import (
    Composite,
    Family,
    Indexable,
    Items,
    Site,
    TaggedUnion,
    Value,
    View,
    cases_of,
    constant,
    is_static,
)

Body = Callable[[Value], None]
_MOST_WRITTEN_OUT = 6000  # The most instructions of one unrolled loop.
_FRESH, _BEGUN, _USED_UP = range(3)
_PARTLY_USED = "This iterator is partly used, and compiled games cannot take it up again. Make it a list."


@dataclass(frozen=True)
class Walk:
    """Describes a loop's body. An iterator may need several nested loops, which all run in the body's frame."""

    key: Site
    names: tuple[str, ...]  # The variables that it assigns.
    leaves_early: bool
    any_order: bool = False

    def within(self, step: Site) -> "Walk":
        return replace(self, key=(self.key, step))


class Usage:
    """Tracks how far an iterator has been consumed. Nearly all are used once, which needs no run-time code."""

    def __init__(self, t: Tracer) -> None:
        self._t, self._site, self._born, self._is_used = t, t.here(), t.effects.now(), False
        self.state = (
            StackCell(t.code, Span(INT, _FRESH, _USED_UP, varying=True))
            if self._site in t.facts.reused_iterators
            else None
        )
        self.become(_FRESH)

    def become(self, state: int) -> None:
        if self.state and self._t.code.mask is not False:
            self.state.store(state, self._t.code.mask)

    def claim(self) -> None:
        """Marks the iterator as used. On a second use, the trace restarts with run-time tracking."""
        if self._is_used or any(start > self._born for start in self._t.loop_starts):
            raise self._t.facts.reused_iterators.learn(self._site)
        self._is_used = True


@dataclass(eq=False)
class Lazy(Composite):
    """An iterator over some `sources`, with other values as its `settings`."""

    usage: Usage
    sources: tuple[Value, ...]
    settings: tuple[Value, ...] = field(default=())
    runs_code = False  # Whether asking for an item runs the author's code.

    @property
    def cls(self) -> type:
        return Iterator

    @property
    def family(self) -> Family:
        return self.usage

    @property
    def outlasts_trace(self) -> bool:
        return False

    def inner(self) -> Sequence[Value]:
        return self.sources + self.settings

    def with_inner(self, values: Sequence[Value]) -> Self:
        count = len(self.sources)
        return replace(self, sources=tuple(values[:count]), settings=tuple(values[count:]))

    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        each(t, self.by_index(t), body, walk)

    @property
    def keeps_all(self) -> bool:
        """Whether it has one item for each of its sources' items."""
        return True

    def by_index(self, t: Tracer) -> View:
        """Its items, to be read once each and in order. Only valid if `keeps_all`."""
        raise NotImplementedError


def can_index(value: Value) -> bool:
    if isinstance(value, Lazy):
        return value.keeps_all and not value.usage.state and all(map(can_index, value.sources))
    return not any(isinstance(case, Lazy) for case in cases_of(value))


def is_passive(value: Value) -> bool:
    """Whether its items can be read in any order, or not at all."""
    return can_index(value) and not (
        isinstance(value, Lazy) and (value.runs_code or not all(map(is_passive, value.sources)))
    )


def indexed(t: Tracer, value: Value) -> View:
    if not isinstance(value, Lazy):
        return sequences.view(t, value)
    value.usage.claim()
    return value.by_index(t)


def source_of(t: Tracer, value: Value) -> Value:
    """What `iter` gives, except that a list or set is left as it is."""
    if isinstance(value, TaggedUnion):
        if any(_has_iter_method(case) for case in value.inner()):
            return t.by_cases(value, partial(source_of, t))
        return value
    return t.call(t.attribute(value, "__iter__")) if _has_iter_method(value) else value


def _has_iter_method(value: Value) -> bool:
    return not (is_static(value) or isinstance(value, Lazy | Items | Indexable)) and sequences.is_iterable(value)


def each(t: Tracer, iterable: Value, body: Body, walk: Walk) -> None:
    iterable = source_of(t, iterable)
    t.in_use.append(iterable)
    try:
        if isinstance(iterable, Lazy):
            _each_lazily(t, iterable, body, walk)
        elif not can_index(iterable):
            t.by_cases(iterable, lambda case: each(t, case, body, walk))
        elif walk.any_order and any(map(sequences.is_set, cases_of(iterable))):
            start = t.effects.now()
            _each_item(t, sequences.members(t, iterable), body, walk)
            if any(_is_lasting(thing) for thing in t.effects.changes_since(start)):
                raise Refusal(sets.NO_ORDER)
        else:
            _each_item(t, sequences.view(t, iterable), body, walk)
    finally:
        t.in_use.pop()


def _is_lasting(thing: object) -> bool:
    """Whether a change outlasts the loop, unlike one to the list that the loop is building."""
    return isinstance(thing, str | tuple)


def _each_lazily(t: Tracer, lazy: Lazy, body: Body, walk: Walk) -> None:
    usage = lazy.usage
    if not usage.state:
        usage.claim()
        lazy.feed(t, body, walk)
        return

    def use() -> None:
        usage.become(_BEGUN)
        lazy.feed(t, body, walk)
        usage.become(_USED_UP)

    state = usage.state.load()
    t.code.check(ar.equal(state, _BEGUN), _PARTLY_USED, is_limit=True)
    t.only_if(ar.equal(state, _FRESH), use)


def collected_early(t: Tracer, lazy: Value) -> View:
    """Collects all of an iterator's items at once, although Python might have asked for only some."""
    items = sequences.view(t, t.collected(lazy))
    for case in cases_of(lazy):
        if isinstance(case, Lazy):
            case.usage.become(_BEGUN)
    return items


def _each_item(t: Tracer, items: View, body: Body, walk: Walk) -> None:
    if isinstance(items, LocalList) and items.pieces:
        joins.loop_over(t, items, lambda piece: _each_of_one(t, piece, body, walk))
    else:
        _each_of_one(t, items, body, walk)


def _each_of_one(t: Tracer, items: View, body: Body, walk: Walk) -> None:
    is_long = walk.key in t.facts.long_loops
    if is_long and (rolled := _by_index(t, items)):
        items = rolled
    if not sequences.unrolls(t, items) or (is_long and isinstance(items, Indexable)):
        _each_at_run_time(t, items, body, walk)
        return
    count = len(items.items) if isinstance(items, Items) else bounds(items.length())[1]
    copies, node, size = t.copies, t.node, t.code.size
    t.copies *= max(count, 1)
    try:
        for index in range(count):
            if t.code.mask is not False:
                t.node = node
                t.aliases.note_use(items)
                if isinstance(items, Items):
                    t.only_if(items.guards[index], partial(body, items.items[index]))
                else:
                    body(items.get(index))
            is_too_large = (t.code.size - size) * count > _MOST_WRITTEN_OUT * (index + 1) and index + 1 < count
            if is_too_large and not is_long and t.code.lanes == 1 and _by_index(t, items):
                raise t.facts.long_loops.learn(walk.key)
    finally:
        t.copies, t.node = copies, node


def _by_index(t: Tracer, items: View) -> Indexable | None:
    """The same items in a form that a run-time loop can index, or None."""
    if isinstance(items, Items):
        return t.looked_up([constant(item) for item in items.items]) if items.is_dense else None
    t.facts.has_guesses = True
    return None if t.facts.is_literal else items


def _each_at_run_time(t: Tracer, items: View, body: Body, walk: Walk) -> None:
    assert isinstance(items, Indexable)
    count = items.length()
    longest = bounds(count)[1]
    counter = StackCell(t.code, Span(INT, 0, max(longest, 1)))
    counter.store(0)

    def one_pass(loop: Loop) -> None:
        index = counter.load()
        loop.go_on_while(items.reaches(index), t.frame.variables)
        if longest > 127 or len(t.loop_starts) > 3:
            loop.burn_fuel()
        elif is_varying(count):  # A lane in trouble may have any count.
            loop.give_up_if(ar.negate(ar.less(index, longest)))
        counter.store(ar.add(index, 1))
        body(items.get(ar.within(index, 0, longest - 1)))

    run_loop(t, replace(walk, leaves_early=walk.leaves_early or is_varying(count)), one_pass)


def run_loop(t: Tracer, walk: Walk, one_pass: Callable[[Loop], None], pause: Pausing | None = None) -> None:
    frame, node, where = t.frame, t.node, t.code.where
    loop = Loop(t, walk.key, frame.variables, walk.names, walk.leaves_early, t.held_outside(), pause)
    frame.variables = dict(loop.variables)
    try:
        with t.code.region(walk.key, is_loop=True):
            one_pass(loop)
    except Aborted:
        t.code.mask = False
    t.node, t.code.where = node, where
    frame.variables = loop.close(frame.variables) or frame.variables


def _is_short(t: Tracer, iterable: Value) -> bool:
    """Whether a loop over it is likely to be unrolled. If that proves wrong, the trace restarts."""
    if isinstance(iterable, Lazy):
        return all(_is_short(t, source) for source in iterable.sources)
    if isinstance(iterable, TaggedUnion):
        return all(_is_short(t, case) for case in iterable.inner())
    if not sequences.is_iterable(iterable):
        return True
    return sequences.unrolls(t, sequences.members(t, iterable))


def collected(t: Tracer, iterable: Value) -> Value:
    origin, iterable = t.here(), source_of(t, iterable)
    is_short = _is_short(t, iterable)
    if t.frame.function is lists.joined:  # It appends to this, and finding that out would take a trace.
        t.facts.growing.add(origin)
    if is_short and origin not in t.facts.growing:
        items = t.run(lists.gathered, iterable, Items([], [], list, frozenset([origin])))
        return sequences.made(t, items, list) if isinstance(items, Items) else items
    if is_short or not can_index(iterable) or origin in t.facts.unsteady_sources or _meets_set(iterable):
        return t.run(lists.appended, iterable, sequences.blank(t))
    if bulk.can_move(t, iterable):
        return sequences.part_copied(t, cast(Indexable, iterable), 0, sequences.length(t, iterable))
    start = t.effects.now()
    items = indexed(t, iterable)
    count = sequences.length(t, items)
    measured = t.effects.reads_since(start)
    result = t.run(lists.filled, items, sequences.blank(t, count))
    if not isinstance(count, int) and measured & t.effects.changes_since(start):
        raise t.facts.unsteady_sources.learn(origin)
    return result


def _meets_set(iterable: Value) -> bool:
    """Whether a set feeds this iterable. Only `each` can tell whether the set's order matters."""
    if isinstance(iterable, Lazy):
        return any(map(_meets_set, iterable.sources))
    return any(map(sequences.is_set, cases_of(iterable)))
