"""Moves many items of a list at once, in plain loops. In lanes, whole registers move.

The prelude does the same item by item, for any sequence.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.builder import Aborted
from simulator._compiler.ir.memory import Array, StackCell, cell_bytes, repeat
from simulator._compiler.ir.number import INT, Span, Truth, Whole, bounds, is_number, is_varying
from simulator._compiler.ir.sweeps import sweep
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.tracer import Thing, Tracer
from simulator._compiler.python.values import Changeable, Indexable, Value, cases_of, is_a, reached_from

_MOST_STAGED = 1024
_WRITTEN_OUT = 5  # Lanes go through a list that can be no longer without a loop.


@contextmanager
def _probing(t: Tracer) -> Iterator[None]:
    t.is_probing = True
    try:
        with t.code.at([], t.code.mask), t.aliases.ignoring_uses():
            yield
    finally:
        t.is_probing = False


def can_move(t: Tracer, items: Value) -> bool:
    """Whether it is a list or tuple in memory, of changing length, whose items hold no lists."""
    if not (t.moves_in_bulk and isinstance(items, Indexable) and items.lies_in_place and is_a(items, list, tuple)):
        return False
    with suppress(Aborted), _probing(t):
        is_short = isinstance(length := items.length(), int) and length <= 16
        return not is_short and not any(is_a(part, list, set, dict) for part in reached_from(items.get(0)))
    return False


def item_shape(t: Tracer, items: Indexable) -> Shape:
    with _probing(t):
        return t.shapes.of(items.get(StackCell(t.code, Span(INT, 0, max(bounds(items.length())[1] - 1, 1))).load()))


def copy(t: Tracer, target: Changeable, start: Whole, source: Indexable, first: Whole, count: Whole) -> None:
    """Of `count` items from `first` on, to a target that is long enough. All lanes share `first`."""

    def item(step: Whole) -> Value:
        return source.get(_index(ar.add(first, step), source))

    if is_varying(start) and bounds(start)[1] + bounds(count)[1] < _MOST_STAGED:
        _copy_staged(t, target, start, item_shape(t, source), item, count)
    else:
        _each(t, 0, count, lambda step: target.set(_index(ar.add(start, step), target), item(step)))


def _index(index: Whole, items: Indexable) -> Whole:
    return ar.within(index, 0, max(bounds(items.length())[1] - 1, 1))


def _each(t: Tracer, start: Whole, stop: Whole, step: Callable[[Whole], None], backwards: bool = False) -> None:
    """Calls `step` with indices that all lanes share, in the lanes that have them between their start and stop."""
    code, lowest, highest = t.code, bounds(start)[0], bounds(stop)[1]
    is_short = code.lanes > 1 and highest - lowest <= _WRITTEN_OUT
    code.loops += not is_short
    if (
        not is_short
        and (is_varying(start) or is_varying(stop))
        and lowest >= 0
        and max(highest, bounds(start)[1]) < 128
    ):
        sweep(code, (lowest, highest), (start, stop), step, backwards)
        return
    first, end = (lowest, highest) if is_short else (code.least(start), code.greatest(stop))

    def at(done: Whole) -> None:
        index = ar.subtract(ar.subtract(end, 1), done) if backwards else ar.add(first, done)
        index = ar.within(index, lowest, max(highest - 1, 1))
        is_begun = ar.less(start, index, or_equal=True) if is_varying(start) or is_short else True
        with code.when(ar.all_of(is_begun, ar.less(index, stop) if is_varying(stop) or is_short else True)):
            step(index)

    repeat(code, ar.larger(ar.subtract(end, first), 0), at, unrolled=_WRITTEN_OUT)


def _copy_staged(
    t: Tracer, target: Changeable, start: Whole, shape: Shape, item: Callable[[Whole], Value], count: Whole
) -> None:
    """Each lane has its own start. The items are put aside, and each bit of the start moves them that much further."""
    code, longest = t.code, t.code.greatest(count)
    with code.when(ar.less(0, longest)), code.when(ar.less(0, count)):
        room = bounds(start)[1] + bounds(count)[1]
        staged = [_staging(t, number, span, room) for number, span in enumerate(t.shapes.spans(shape))]
        lowest = code.least(start)
        distance = ar.within(ar.subtract(start, lowest), 0, bounds(start)[1])

        def put_aside(step: Whole) -> None:
            numbers = t.shapes.flatten(item(step), shape)
            with code.in_lanes(True):
                for array, number in zip(staged, numbers, strict=True):
                    array.store([step], 0 if number is None else number)

        repeat(code, longest, put_aside, unrolled=0)
        _move_on(t, staged, longest, distance)

        def put_back(index: Whole) -> None:
            numbers = (array.load([ar.subtract(index, lowest)]) for array in staged)
            target.set(_index(index, target), t.shapes.rebuild(shape, numbers))

        _each(t, start, ar.within(ar.add(start, count), 0, bounds(target.length())[1]), put_back)


def _staging(t: Tracer, number: int, span: Span, room: int) -> Array:
    span, room = replace(span, varying=True), 1 << room.bit_length()
    array = Array(t.code, t.code.scratch(number, room * cell_bytes(t.code, span)), [room], span)
    array.tag = 0  # Other arrays lie there too.
    return array


def _move_on(t: Tracer, staged: Sequence[Array], count: Whole, distance: Whole) -> None:
    code = t.code
    furthest = code.greatest(distance)

    def by_one_bit(bit: Whole) -> None:
        step = ar.within(maths.shift_left(code, 1, bit), 1, bounds(distance)[1])
        moves = ar.nonzero(ar.bitwise("and", distance, step))
        moved = ar.add(count, ar.smaller(ar.subtract(step, 1), ar.subtract(furthest, step)))

        def move(done: Whole) -> None:
            index = ar.subtract(ar.subtract(moved, 1), done)
            with code.in_lanes(moves):
                for array in staged:
                    array.store([ar.add(index, step)], array.load([index]))

        repeat(code, moved, move, unrolled=0)

    repeat(code, maths.bit_length(code, furthest), by_one_bit, unrolled=0)


def shift(t: Tracer, items: Changeable, start: Whole, stop: Whole, by: int) -> None:
    """Moves the items from `start` up to `stop` by one place, in a list that is long enough."""

    def move(index: Whole) -> None:
        items.set(_index(ar.add(index, by), items), items.get(index))

    _each(t, ar.within(start, int(by < 0), bounds(start)[1]), ar.larger(stop, 0), move, backwards=by > 0)


def can_search(t: Tracer, items: Value, value: Value) -> bool:
    """Whether comparing its items with the value runs none of the author's code."""
    if not can_move(t, items) or (isinstance(items, LocalList) and items.pieces and items.pieces.are_alike):
        return False  # A join may never have to be built.
    with _probing(t):
        cases = [*cases_of(cast(Indexable, items).get(0)), *cases_of(value)]
    return all(is_number(case) or case is None or type(case) is str or _is_row(t.lifted(case)) for case in cases)


def _is_row(value: Value) -> bool:
    return isinstance(value, Thing) and value.as_index is not None


def count(t: Tracer, items: Indexable, is_wanted: Callable[[Value], Truth]) -> Whole:
    length = items.length()
    most = max(bounds(length)[1], 1)
    found = StackCell(t.code, Span(INT, 0, most, varying=True))
    found.store(0)

    def try_item(index: Whole) -> None:
        found.store(ar.add(found.load(), 1), ar.all_of(t.code.mask, is_wanted(items.get(index))))

    _each(t, 0, length, try_item)
    return found.load()


def first_place(t: Tracer, items: Indexable, is_wanted: Callable[[Value], Truth]) -> Whole:
    """Its length, if no item is wanted."""
    length = items.length()
    found = StackCell(t.code, Span(INT, 0, max(bounds(length)[1], 1), varying=True))
    found.store(length)

    def try_item(index: Whole) -> None:
        found.store(index, ar.all_of(t.code.mask, is_wanted(items.get(index))))

    _each(t, 0, length, try_item, backwards=True)
    return found.load()
