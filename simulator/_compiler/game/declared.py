"""Values on their way into and out of declared state: checked against the declaration, and turned into its number."""

from functools import partial
from typing import cast

from simulator._compiler.game import rule_labels
from simulator._compiler.game.board import StateBoard
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import FLOAT, Num, Truth, Whole, bounds, is_number, kind_of, types_of
from simulator._compiler.python import classes, comparisons, constants, sequences
from simulator._compiler.python.values import (
    Instance,
    Items,
    TaggedUnion,
    Value,
    alternatives,
    cases_of,
    class_of,
    described,
    is_a,
    is_static,
)
from simulator._model.labels import fields_of, place_among
from simulator._model.state import COLLECTIONS, Anything, Count, Field, Flag, Labelled
from simulator._model.state_messages import no_flag_message, no_number_message


def class_of_any(value: Value) -> type:
    """A class that all its cases are of, None aside."""
    cases = [case for case in cases_of(value) if case is not None] or [None]
    first, *others = (cls for case in cases for cls in (types_of(case) if is_number(case) else [class_of(case)]))
    return next(base for base in first.__mro__ if all(issubclass(other, base) for other in others))


def as_held(board: StateBoard, field: Field, name: str, value: Value) -> Value:
    """What a field of a record that was made in play holds, once it is assigned this."""
    if isinstance(field, Labelled):
        return label_at(board, field, place_of(board, field, name, value))
    if isinstance(field, Anything):
        return of_its_class(board, field, name, value)
    if isinstance(field, Flag):
        return flag(board, name, value)
    if not isinstance(field, Count):
        return value
    number = ar.as_count(whole(board, name, value))
    board.code.check(ar.outside(number, field._min, field._max), f"'{name}' is out of its range.")
    return as_plain_int(number)


def as_plain_int(number: Whole) -> Whole:
    return number.typed(frozenset([int])) if isinstance(number, Num) else int(number)


def whole(board: StateBoard, name: str, value: Value) -> Whole:
    others = [case for case in cases_of(value) if not is_number(case) or kind_of(case) == FLOAT]
    cls = float if any(map(sequences.is_fraction, others)) else class_of(others[0]) if others else int
    return board.t.whole(value, no_number_message(name, "{}", cls))


def flag(board: StateBoard, name: str, value: Value) -> Truth:
    for holds, case in alternatives(value) if board.is_checked else ():
        if is_number(case):
            is_other = ar.all_of(ar.nonzero(case), ar.negate(ar.equal(case, 1)))
            if kind_of(case) == FLOAT or bounds(case)[0] < 0 or bounds(case)[1] > 1:
                board.code.check(ar.all_of(holds, is_other), no_flag_message(name, "another number"))
        elif case is not None and not is_a(case, *COLLECTIONS):
            board.code.check(holds, no_flag_message(name, described(case)))
    return board.t.truth(value)


def of_its_class(board: StateBoard, field: Anything, name: str, value: Value) -> Value:
    t, fitting = board.t, []
    for holds, case in alternatives(value):
        if case is None or comparisons.is_instance(t, case, field._classes):
            fitting.append((holds, case))
        elif holds is True:
            t.wrong(field._wrong_message(name).format(described(case)))
        else:
            t.code.check(holds, field._wrong_message(name).format(described(case)))
    t.code.check(not fitting, field._wrong_message(name).format(described(value)))
    return value if len(fitting) == len(cases_of(value)) else t.shapes.choose(fitting)


def label_at(board: StateBoard, field: Labelled, place: Whole) -> Value:
    if field._table and field._table not in board.design.tables:
        return rule_labels.by_labels(board, field, lambda: place, lambda listing: label_at(board, listing, place))
    if field._table:
        return board.tables[field._table].row(place)
    if len(field._labels) > sequences.SHORT:
        return board.t.picked(field._labels, ar.within(place, 0, len(field._labels) - 1))
    return board.t.shapes.choose([(ar.equal(place, at), label) for at, label in enumerate(field._labels)])


def place_of(board: StateBoard, field: Labelled, name: str, value: Value) -> Whole:
    t, reason = board.t, field._wrong_message(name)
    if field._table and field._table not in board.design.tables:
        as_number = partial(rule_labels.checked_number, board, field, value, name)
        return cast(
            Whole, rule_labels.by_labels(board, field, as_number, partial(place_of, board, name=name, value=value))
        )
    if field._table:
        return board.tables[field._table].index_of(value, reason)

    def of_constant(case: Value) -> int:
        return -1 if (place := place_among(field._labels, case)) is None else place

    def of_case(case: Value) -> Whole:
        if is_static(case) and of_constant(case) < 0:
            t.wrong(f"{reason.format(described(case))} {field._advice(case)}")
        if is_static(case):
            return of_constant(case)
        hits = [(_is_label(board, case, label), at) for at, label in enumerate(field._labels)]
        return cast(Whole, t.shapes.choose([*hits, (True, -1)]))

    if isinstance(value, TaggedUnion) and all(map(is_static, value.inner())):
        place = cast(Whole, constants.for_each_constant(t, value, of_constant))
    else:
        place = cast(Whole, t.by_cases(value, of_case))
    t.code.check(ar.less(place, 0), reason.format("this"))
    return ar.within(place, 0, len(field._labels) - 1)


def _is_label(board: StateBoard, value: Value, label: Value) -> Truth:
    if isinstance(value, Instance) and classes.is_frozen(value.cls) and type(label) is value.cls:
        return comparisons.equals(board.t, Items(list(value.inner())), tuple(fields_of(label, True).values()))
    return (is_number(value) or is_a(value, tuple)) and comparisons.equals(board.t, value, label)
