"""State whose labels a property of the rules lists, so that they may differ from design to design."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial

from simulator._compiler.game.board import StateBoard
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import Whole
from simulator._compiler.python.values import Value
from simulator._model.design import Design
from simulator._model.state import Labelled


def are_numbered(labels: Sequence[object]) -> bool:
    """Whole numbers from 0, perhaps with a text of their own. Each is its place, so a kernel needs none of them."""
    return all(
        isinstance(label, int) and not isinstance(label, bool | Enum) and label == at for at, label in enumerate(labels)
    )


def _key_of(field: Labelled, design: Design) -> str:
    labels = field._among(design.rules)
    return "" if are_numbered(labels) else repr(labels)


def by_labels(
    board: StateBoard, field: Labelled, if_numbered: Callable[[], Value], if_listed: Callable[[Labelled], Value]
) -> Value:
    """`if_listed` gets the field as if it had listed the labels itself. Other labels then need another kernel."""

    key = partial(_key_of, field)

    def case(found: Value) -> Value:
        if not found:
            return if_numbered()
        listing = Labelled(())
        listing._labels = next(tuple(field._among(design.rules)) for design in board.designs if key(design) == found)
        return if_listed(listing)

    return board.t.by_cases(board.inputs.shared(("labels", field._table), key), case)


def checked_number(board: StateBoard, field: Labelled, value: Value, name: str) -> Whole:
    reason = f"'{name}' holds one of rules.{field._table}, not {{}}."
    number = board.t.whole(value, reason)
    board.code.check(ar.outside(number, 0, ar.subtract(board.size(field._table), 1)), reason.format("this number"))
    return number
