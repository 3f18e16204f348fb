"""Memory for values of any kind: an object's field, a lasting list's items, or state that holds objects.

What it must hold is known only from what the rules store there. That shape is a fact, which grows until a trace finds
nothing new.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn, any_number
from simulator._compiler.ir.number import Whole
from simulator._compiler.python.facts import USUAL_REVISIONS, Retrace, Unsettled
from simulator._compiler.python.shapes import ItemsShape, Shape, Union, loosened, origins_within, shapes_within
from simulator._compiler.python.values import Value
from simulator._model.schema import Part

_MOST_WIDENINGS = 30


class StoredValue:
    """One value for each place of a part. Its shape is that of all its `keys`, and grows under the first."""

    def __init__(
        self,
        board: StateBoard,
        part: Part,
        name: str,
        keys: Sequence[Hashable],
        on_widening: Callable[[Shape], None],
    ) -> None:
        self._board, self._t, self._part, self.name, self._keys = board, board.t, part, name, keys
        self._on_widening = on_widening
        self._shape: Shape = None
        self._is_recalled = self._is_used = self._has_grown = False

    @property
    def shape(self) -> Shape:
        """Code that has asked for it is outdated if it grows."""
        shape, self._is_used = self._known(), True
        return shape

    def _known(self) -> Shape:
        if not self._is_recalled:
            shapes, self._is_recalled = self._t.shapes, True
            for key in self._keys:
                known = self._board.facts.stored_shapes.get(key)
                for case in known.parts if isinstance(known, Union) else [known]:
                    self._shape = shapes.join(self._shape, None if self._is_stale(case) else shapes.recalled(case))
            self._on_widening(self._shape)
        return self._shape

    def _is_stale(self, shape: Shape) -> bool:
        """Whether it has the items of a list that has since moved into memory."""
        facts = self._board.facts
        origins = (site for part in shapes_within(shape) if isinstance(part, ItemsShape) for site in part.origins)
        return any(site in facts.changed or site in facts.growing or site in facts.lasting for site in origins)

    def columns(self) -> list[StateColumn]:
        return [
            self._board.beside(self._part, f"{self.name} {at} {span.kind.name}", any_number(span.kind))
            for at, span in enumerate(self._t.shapes.spans(self.shape))
        ]

    def get(self, address: StateAddress) -> Value:
        self._t.code.check(self.shape is None, f"'{self.name}' is read before it has a value.")
        return self._t.shapes.rebuild(self.shape, iter([column.load(address) for column in self.columns()]))

    def set(self, address: StateAddress, value: Value) -> None:
        """Of a value that can last."""
        t = self._t
        if not t.shapes.covers(self._known(), shape := t.shapes.of(value)):
            self._widen(shape)
        for column, number in zip(self.columns(), t.shapes.flatten(value, self.shape), strict=True):
            if (number := t.filler if number is None else number) is not None:
                column.store(address, cast(Whole, number))

    def _widen(self, shape: Shape) -> None:
        facts, key = self._board.facts, self._keys[0]
        self._shape = facts.stored_shapes[key] = loosened(self._t.shapes.join(self._shape, shape))
        self._t.is_outdated |= self._is_used
        facts.widenings[key] += not self._has_grown
        self._has_grown = True
        if facts.widenings[key] > USUAL_REVISIONS and facts.make_lasting(*origins_within(shape)):
            raise Retrace  # A tuple that keeps growing needs memory, like a list.
        if facts.widenings[key] > _MOST_WIDENINGS:
            raise Unsettled(f"What '{self.name}' holds nests ever deeper. Keep it to one kind, such as a flat list.")
        self._on_widening(self._shape)
