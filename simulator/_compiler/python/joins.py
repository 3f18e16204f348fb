"""`a + b` and `[*a, b]` of lists in memory.

Many such lists are only looped over, as in `sum(card.points for card in deck + hand)`. The scalar trace finds out
which, and lanes then loop over their pieces and never build them.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import Whole, bounds
from simulator._compiler.python import bulk, sequences
from simulator._compiler.python.lists import LocalList, Pieces
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.shapes import loosened
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Changeable, Items, Made, Site, Value, View, is_a, reached_from

_MOST_WRITTEN_OUT = 1200  # Instructions of the loops over all the pieces.


def joined(t: Tracer, a: Value, b: Value) -> Value:
    first, second, kind = sequences.view(t, a), sequences.view(t, b), sequences.plain_kind(a)
    if isinstance(first, Items) and isinstance(second, Items):
        return sequences.made(t, Items(first.items + second.items, first.guards + second.guards), kind)
    if can_chain(t, [first, second]):
        return sequences.recast(chained(t, [first, second]), kind)
    return sequences.recast(t.run(lists.joined, first, second), kind)


def can_chain(t: Tracer, pieces: Sequence[View]) -> bool:
    in_memory = [piece for piece in pieces if not isinstance(piece, Items)]
    items = [item for piece in pieces if isinstance(piece, Items) for item in piece.items]
    has_lists = any(is_a(part, list, set, dict) for part in reached_from(Items(items)))
    return bool(in_memory) and not has_lists and all(bulk.can_move(t, piece) for piece in in_memory)


def chained(t: Tracer, pieces: Sequence[View]) -> Made:
    """A new list of their items. In `a + b + c`, the list that `a + b` has just made is used for the whole."""
    first = pieces[0]
    if type(first) is LocalList and first.pieces and first.storage.origin in _sums_to_the_left(t):
        result, start, pieces = cast(Made, first), cast(Whole, first.length()), pieces[1:]
    else:
        result, start = sequences.blank(t), 0
    target = result.unshared() if isinstance(result, LocalList) else result
    if isinstance(result, LocalList):
        _note_pieces(t, result, pieces)
    for piece in pieces:
        count = sequences.length(t, piece)
        target.resize(end := ar.add(start, count))
        if not (isinstance(result, LocalList) and result.storage.is_unbuilt):
            _copy(t, target, start, piece, count)
        start = ar.within(end, 0, bounds(target.length())[1])
    return result


def _sums_to_the_left(t: Tracer) -> Iterator[Site]:
    node = t.node
    while isinstance(node, ast.BinOp) and isinstance(node := node.left, ast.BinOp):
        yield t.path, node


def _copy(t: Tracer, target: Changeable, start: Whole, piece: View, count: Whole) -> None:
    if not isinstance(piece, Items):
        bulk.copy(t, target, start, piece, 0, count)
        return
    last = bounds(target.length())[1] - 1
    for item, guard, place in zip(piece.items, piece.guards, sequences.places(piece), strict=False):
        with t.code.when(guard):
            target.set(ar.within(ar.add(start, place), 0, last), item)


def _note_pieces(t: Tracer, result: LocalList, pieces: Sequence[View]) -> None:
    storage, start = result.storage, t.effects.now()
    shapes = [
        t.shapes.of_all(piece.items) if isinstance(piece, Items) else bulk.item_shape(t, piece) for piece in pieces
    ]
    if shape := reduce(t.shapes.join, shapes):  # Item by item, a second kind of item would cost another trace.
        storage.expect(shape)
    known = result.pieces or Pieces([], frozenset(), type(result) is LocalList)
    are_alike = known.are_alike and all(loosened(shape) == storage.shape for shape in shapes)
    are_alike &= not any(isinstance(piece, Items) for piece in pieces)
    result.pieces = Pieces([*known.lists, *pieces], known.read | t.effects.reads_since(start), are_alike)
    if not are_alike:
        storage.need_items()
    storage.is_unbuilt = t.code.lanes > 1 and storage.origin not in t.facts.needed_lists


def loop_over(t: Tracer, items: LocalList, loop: Callable[[View], None]) -> None:
    """`loop` writes a loop over some items."""
    assert items.pieces
    storage, size = items.storage, t.code.size
    if any(start > storage.born for start in t.loop_starts):  # That loop's later lines may change the pieces.
        storage.need_items()
    if storage.is_unbuilt:
        for piece in items.pieces.lists:
            if t.code.mask is not False:
                loop(piece)
    else:
        walked = LocalList(storage, items.numbers)
        walked.is_walked = True
        loop(walked if type(items) is LocalList else items)
        if (t.code.size - size) * len(items.pieces.lists) > _MOST_WRITTEN_OUT:
            storage.need_items()
    if items.pieces.read & t.effects.changes_since(storage.born):
        storage.need_items()
