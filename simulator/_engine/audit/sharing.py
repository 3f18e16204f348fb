"""State as Python itself would keep it: an assigned list is shared, not copied."""

import copy
from collections.abc import Callable

from simulator._engine.live import LiveState
from simulator._errors import authors_line
from simulator._model.rows import Row
from simulator._model.schema import ITEM, Layout, Leaf, Part
from simulator._model.state import InPlay, Keyed, Labelled, List, Pile, size_under

Line = tuple[str, int]


class SharingState(LiveState):
    def __init__(self, match: InPlay, layout: Layout, shares_at: Callable[[Line], bool]) -> None:
        super().__init__(match, layout)
        self._shares_at = shares_at
        self.shared_at: dict[Line, None] = {}
        self._as_given: dict[int, tuple[list[object] | dict[object, object], object]] = {}

    def replacing(self, part: Part, old: object, new: object) -> object:
        if (
            new is old
            or isinstance(part, Leaf)
            or not self._fits(part, new)
            or not self._shares_at(line := authors_line())
        ):
            return super().replacing(part, old, new)
        self.shared_at[line] = None
        self._remember(new)
        return new

    def _fits(self, part: Part, new: object) -> bool:
        """Whether it is what a copy would be."""
        field = part.field
        if isinstance(part, Leaf):
            return isinstance(new, Row) if isinstance(field, Labelled) else type(new) is (bool if part.is_flag else int)
        if isinstance(field, Keyed):
            is_alike = isinstance(new, dict) and list(new) == list(field._declared)
            return (
                is_alike and isinstance(new, dict) and all(self._fits(part.parts[ITEM], item) for item in new.values())
            )
        if not isinstance(field, List) or not isinstance(new, list):
            return False
        size = size_under(self.match.rules, field._size)
        has_room = len(new) <= size if isinstance(field, Pile) else len(new) == size
        return has_room and all(self._fits(part.parts[ITEM], item) for item in new)

    def _remember(self, given: object) -> None:
        if isinstance(given, list | dict) and type(given) in (list, dict):
            self._as_given.setdefault(id(given), (given, copy.copy(given)))
            for item in given:
                self._remember(item)

    def restore(self) -> None:
        """What was shared may be a constant of the game, which must stay as it was."""
        for given, content in self._as_given.values():
            given.clear()
            if isinstance(given, list) and isinstance(content, list):
                given.extend(content)
            elif isinstance(given, dict) and isinstance(content, dict):
                given.update(content)
