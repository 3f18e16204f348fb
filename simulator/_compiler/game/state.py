"""The game's records, lists and dicts, as the rules see them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NoReturn, cast

from simulator._compiler.game import rule_labels
from simulator._compiler.game.alias_review import ListAssignment, Review
from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.history import CURRENT, Births, History
from simulator._compiler.game.sharing import Holder, Sharing
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import FLOAT, Truth, Whole, bounds, is_number, kind_of
from simulator._compiler.python import classes, sequences
from simulator._compiler.python.facts import Retrace
from simulator._compiler.python.prelude import dicts, lists
from simulator._compiler.python.shared_lists import ChangeableOldName
from simulator._compiler.python.tracer import Thing, Tracer
from simulator._compiler.python.values import (
    Changeable,
    Indexable,
    Instance,
    Located,
    Storage,
    Value,
    View,
    alternatives,
    cases_of,
    described,
    is_a,
)
from simulator._errors import suggest
from simulator._model.game import Game
from simulator._model.proofread import misplaced_message
from simulator._model.schema import HEIGHT, ITEM, Leaf, Owner, Part, Path
from simulator._model.state import (
    COLLECTIONS,
    READ_ONLY,
    Field,
    Keyed,
    Labelled,
    List,
    Pile,
    Record,
    fixed_size_message,
    hidden_message,
    no_flag_message,
    other_order_message,
    undeclared_message,
    whole_record_message,
)


class State:
    def __init__(self, board: StateBoard, members: Mapping[str, Value]) -> None:
        """`members` are what the game has beside its state and methods: its rules and choices."""
        self.board, self.t, self.history, self.members = board, board.t, History(board), members
        self.asked: Whole | None = None  # The seat whose strategy is choosing.
        self.nodes: dict[Path, Node] = {}
        groups = {paths: Sharing(board, self.history, paths, self._list_at) for paths in board.facts.sharing.values()}
        self.sharing = {path: groups[paths] for path, paths in sorted(board.facts.sharing.items())}
        self.root = Node(self, board.schema.root)
        self.assignments: list[ListAssignment] = []
        self.is_copying = False  # The list that is assigned next stands for a copy of itself.
        self._turn_starts: list[int] = []

    def _list_at(self, path: Path, numbers: Sequence[Whole]) -> "StateList":
        return StateList(self.nodes[path], numbers, frozenset([(self.t.here(), self.t.effects.now())]))

    def before_turn(self) -> None:
        """Or before the setup or the scoring. No name lasts from one to the next."""
        self.history.forget()
        self._turn_starts.append(self.t.effects.now())

    def after_turn(self) -> None:
        for sharing in dict.fromkeys(self.sharing.values()):
            sharing.after_turn()

    def review(self) -> None:
        """Of all that has been traced."""
        parts = {id(node): node.part for node in self.nodes.values()}
        if self.assignments and Review(self.board, self.assignments, self._turn_starts, parts).learns_something():
            raise Retrace

    def before_changing(self, constant: Mapping[Value, Value]) -> NoReturn:
        """A dict in a class is a constant, until the rules turn out to change it."""
        parts = (leaf.parent for leaf in self.board.schema.leaves)
        paths = {
            part.path for part in parts if part and isinstance(part.field, Keyed) and part.field._declared is constant
        }
        if not paths - self.board.facts.changed_dicts:
            raise Refusal(sequences.IS_CONSTANT)
        raise self.board.facts.changed_dicts.learn(*paths)


class Node(Storage):
    """A part of the schema, in this trace."""

    def __init__(self, state: State, part: Part) -> None:
        self.state, self.part, self.key = state, part, ("state", part.path)
        self.inner = {step: Node(state, inner) for step, inner in part.parts.items()}
        self.is_outlived = part.path in state.board.facts.outlived
        self.sharing = state.sharing.get(part.path)
        state.t.shapes.storages[self.key] = state.nodes[part.path] = self

    @property
    def column(self) -> StateColumn:
        assert isinstance(self.part, Leaf)
        return self.state.board.column(self.part)

    def value(self, address: StateAddress, within: "StateList | None" = None, updating: bool = False) -> Value:
        field, t = self.part.field, self.state.t
        if isinstance(field, Labelled):
            return self._labelled(field, self.column.load(address))
        if isinstance(self.part, Leaf):
            return self.column.load(address, updating)
        if isinstance(field, Record):
            return StateRecord(self, address.indices)
        if isinstance(field, Keyed) and self._is_constant(field):
            return field._declared
        generations = list(within.generations if within else ())
        if self.is_outlived:
            generations.append(self.state.history.take(self.part, address))
        births: Births = frozenset([(t.here(), t.effects.now())]) | (within.births if within else frozenset())
        kind = FollowedList if self.sharing and self.sharing.is_followed else StateList
        items = kind(self, [*address.indices, *generations], births)
        if self.sharing and t.here() in self.state.board.facts.holders:
            self.sharing.before_keeping(self._place(address))
        if isinstance(field, Keyed):
            return Instance(dicts.DeclaredDict, {"_keys": tuple(field._declared), "_values": items})
        return items

    def _place(self, address: StateAddress) -> Holder:
        return Holder(
            self.part, StateAddress(address.indices, (*address.snapshots, *([0] if self.is_outlived else [])))
        )

    def _labelled(self, field: Labelled, place: Whole) -> Value:
        board = self.state.board
        if field._table and field._table not in board.design.tables:
            return rule_labels.by_labels(board, field, lambda: place, lambda listing: self._labelled(listing, place))
        if field._table:
            return board.tables[field._table].row(place)
        return board.t.shapes.choose([(ar.equal(place, at), word) for at, word in enumerate(field._labels)])

    def _place_of(self, field: Labelled, value: Value) -> Whole:
        t, reason = self.state.t, field._wrong_message(self.part.name)
        if field._table and field._table not in (board := self.state.board).design.tables:
            as_number = partial(rule_labels.checked_number, board, field, value, self.part.name)
            return cast(Whole, rule_labels.by_labels(board, field, as_number, partial(self._place_of, value=value)))
        if field._table:
            return self.state.board.tables[field._table].index_of(value, reason)

        def place(word: Value) -> int:
            if not isinstance(word, str) or word not in field._labels:
                t.wrong(f"{reason.format(described(word))} {suggest(word, field._labels)}")
            return field._labels.index(word)

        return cast(Whole, t.by_cases(value, place))

    def _flag(self, value: Value) -> Truth:
        t = self.state.t
        for holds, case in alternatives(value) if self.state.board.is_checked else ():
            if is_number(case):
                is_other = ar.all_of(ar.nonzero(case), ar.negate(ar.equal(case, 1)))
                if kind_of(case) == FLOAT or bounds(case)[0] < 0 or bounds(case)[1] > 1:
                    t.code.check(ar.all_of(holds, is_other), no_flag_message(self.part.name, "another number"))
            elif case is not None and not is_a(case, *COLLECTIONS):
                t.code.check(holds, no_flag_message(self.part.name, described(case)))
        return t.truth(value)

    def _is_constant(self, field: Keyed) -> bool:
        is_declared = any(isinstance(value, Field) for value in field._declared.values())
        return not is_declared and self.part.path not in self.state.board.facts.changed_dicts

    def assign(
        self, address: StateAddress, value: Value, within: "StateList | None" = None, updating: bool = False
    ) -> None:
        t, part = self.state.t, self.part
        if isinstance(part.field, Labelled):
            self.column.store(address, self._place_of(part.field, value))
            return
        if isinstance(part, Leaf):
            reason = f"'{part.name}' holds whole numbers, not {{}}."
            if any(map(sequences.is_fraction, cases_of(value))):
                reason += " Use // or round()."
            self.column.store(address, self._flag(value) if part.is_flag else t.whole(value, reason), updating)
            return
        if not isinstance(part.field, List) or _holds_records(part):
            raise Refusal(whole_record_message(part.name))
        self._assign_list(address, value, within)

    def _assign_list(self, address: StateAddress, value: Value, within: "StateList | None") -> None:
        t, part, history, sharing = self.state.t, self.part, self.state.history, self.sharing
        if isinstance(part.field, Keyed):
            if self._is_constant(part.field):
                self.state.before_changing(part.field._declared)
            is_declared_dict = isinstance(value, Instance) and value.of is dicts.DeclaredDict
            is_itself = _is_at(self, address, _items_of(value) if is_declared_dict else None)
            source = sequences.view(t, t.run(dicts.values_for, tuple(part.field._declared), value))
        else:
            is_itself = cast(Truth, t.by_cases(value, lambda case: _is_at(self, address, case)))
            source = sequences.view(t, value)
        generations = [*(within.generations if within else ()), *([CURRENT] if self.is_outlived else [])]
        target = StateList(self, [*address.indices, *generations])
        lenders = [
            items.storage.part.path
            for items in map(_items_of, cases_of(value))
            if isinstance(items, StateList) and not history.was_replaced_since(items.storage.part, items.births)
        ]
        identity = cast(Whole, t.by_cases(value, self._identity_of)) if sharing else 0

        def replace() -> None:
            with sharing.replacing(self._place(address), identity) if sharing else nullcontext():
                if self.is_outlived:
                    history.retire(part, address)
                t.run(lists.refill, target, source)

        if sharing:
            is_itself = ar.any_of(is_itself, sharing.is_at(self._place(address), identity))
        t.only_if(ar.negate(is_itself), replace)
        history.note_replacement(part)
        if not self.state.is_copying:
            self.state.assignments.append(ListAssignment(t.aliases.event(value), part, t.code.where))
        self.state.is_copying = False
        if sharing:
            sharing.after_assignment(part.path, lenders)

    def _identity_of(self, value: Value) -> Whole:
        t, items = self.state.t, _items_of(value)
        if isinstance(items, StateList) and items.storage.sharing:
            identity = items.storage.sharing.identified(items.holder())
        else:
            identity = items.identity() if isinstance(items, Indexable) else 0
        is_followed = self.sharing and self.sharing.is_followed and not isinstance(identity, int)
        if is_followed and isinstance(self.part.field, Keyed):
            keys = tuple(self.part.field._declared)
            t.code.check(ar.negate(t.truth(t.run(dicts.has_order, keys, value))), other_order_message(self.part.name))
        return identity


def _items_of(value: Value) -> Value:
    return value.fields["_values"] if isinstance(value, Instance) and is_a(value, dict) else value


def _holds_records(part: Part) -> bool:
    return isinstance(part.field, Record) or (ITEM in part.parts and _holds_records(part.parts[ITEM]))


def _is_at(node: Node, address: StateAddress, value: Value) -> Truth:
    """Whether the value is the very list that is there now."""
    if not (isinstance(value, StateList) and value.storage is node):
        return False
    theirs, snapshots = value.address(), [*address.snapshots, *([0] if node.is_outlived else [])]
    return ar.all_equal([*theirs.indices, *theirs.snapshots], [*address.indices, *snapshots])


class StateRecord(Thing):
    storage: Node

    @property
    def cls(self) -> type[Record]:
        return cast(type[Record], type(self.storage.part.field))

    def read(self, name: str, updating: bool) -> Value:
        node, state, cls = self.storage.inner.get(name), self.storage.state, self.cls
        if node:
            is_own = node.part.owner is Owner.SEAT and self.numbers[0] is state.asked
            if node.part.hidden and state.asked is not None and not is_own:
                raise Refusal(hidden_message(name))
            return node.value(StateAddress(self.numbers), updating=updating)
        if name == "index" and self.storage.part.path[-1:] == (ITEM,) and cls.index is Record.index:
            return self.numbers[-1]
        if issubclass(cls, Game):
            if name in state.members:
                return state.members[name]
            for part, storage in (("me", cls._seats._player), ("rules", type(cls.rules))):
                if hasattr(storage, name) and not hasattr(cls, name):
                    state.t.wrong(f"{cls.__name__} has no '{name}'. Did you mean '{part}.{name}'?")
        member = classes.member(state.t, self, name, cls.__mro__)
        if isinstance(member, list | tuple | dict) and (message := misplaced_message(cls, name, member)):
            raise Refusal(message)
        return member

    def write(self, name: str, value: Value, updating: bool) -> None:
        state = self.storage.state
        if state.asked is not None:
            raise Refusal(READ_ONLY)
        if setter := getattr(getattr(self.cls, name, None), "fset", None):
            state.t.call(setter, self, value)
        elif name in self.storage.inner:
            self.storage.inner[name].assign(StateAddress(self.numbers), value, updating=updating)
        else:
            state.t.wrong(undeclared_message(self.cls, name))


class StateList(Located, Changeable):
    """Its numbers are its indices, and then a generation for each outlived list that it is or lies in."""

    storage: Node

    @property
    def cls(self) -> type:
        return list

    @property
    def can_resize(self) -> bool:
        return isinstance(self.storage.part.field, Pile)

    @property
    def generations(self) -> Sequence[Whole]:
        return self.numbers[len(self.storage.part.lists) :]

    def address(self, *index: Whole) -> StateAddress:
        history, part = self.storage.state.history, self.storage.part
        history.note_use(part, self.births)
        if self.generations:  # Otherwise it never outlasts its place.
            self.storage.state.t.aliases.note_use(self)
        return history.address(part, [*self.numbers[: len(part.lists)], *index], self.generations)

    def holder(self) -> Holder:
        return Holder(self.storage.part, self.address())

    def identity(self) -> Whole:
        return self.storage.sharing.identity(self.holder()) if self.storage.sharing else 0

    def _before_use(self) -> None:
        if self.storage.sharing and self.births:
            self.storage.sharing.before_use(self.holder())

    def _capacity(self) -> Whole:
        return self.storage.state.board.size(cast(List, self.storage.part.field)._size)

    def length(self) -> Whole:
        if not self.can_resize:
            return self._capacity()
        self._before_use()
        return ar.within(self.storage.inner[HEIGHT].column.load(self.address()), 0, bounds(self._capacity())[1])

    def get(self, index: Whole) -> Value:
        self._before_use()
        return self.storage.inner[ITEM].value(self.address(index), self)

    def allow_change(self, grows: bool) -> None:
        if self.storage.state.asked is not None:
            raise Refusal(READ_ONLY)
        if grows and not self.can_resize:
            self.storage.state.t.wrong(fixed_size_message(self.storage.part.name))
        if self.births:  # Otherwise it is being assigned.
            self.storage.state.t.aliases.note_change(self)
            if self.storage.sharing:
                self.storage.sharing.before_change(self.holder())

    def set(self, index: Whole, value: Value) -> None:
        self.storage.inner[ITEM].assign(self.address(index), value, self)

    def resize(self, length: Whole) -> None:
        self.storage.state.t.code.check(ar.less(self._capacity(), length), f"'{self.storage.part.name}' overflows.")
        self.storage.inner[HEIGHT].column.store(self.address(), length)

    def swap_in_lanes(self, first: Whole, second: Whole) -> bool:
        items = self.storage.inner[ITEM]
        if (
            self.generations
            or not isinstance(items.part, Leaf)
            or items.part.path not in self.storage.state.board.facts.written
        ):
            return False
        self.storage.state.t.effects.change(items.part.path)
        items.column.array.swap(self.address(first).indices, self.address(second).indices)
        return True

    def is_same(self, other: Changeable) -> Truth:
        if not isinstance(other, StateList) or other.storage is not self.storage:
            return False
        ours, theirs = self.address(), other.address()
        return ar.all_equal(ours.indices + ours.snapshots, theirs.indices + theirs.snapshots)


class FollowedList(ChangeableOldName, StateList):
    """Once it has been replaced, it may have become another list of the state."""

    @property
    def _tracer(self) -> Tracer:
        return self.storage.state.t

    @property
    def can_resize(self) -> bool:
        return self._may_have_snapshots or super().can_resize

    @property
    def _may_have_snapshots(self) -> bool:
        return not all(isinstance(generation, int) for generation in self.generations)

    def where_it_is(self, use: Callable[[View], Value]) -> Value:
        in_place = StateList(self.storage, self.numbers, self.births)
        if not self._may_have_snapshots:
            return use(in_place)
        assert self.storage.sharing
        has_snapshots = ar.any_of(*map(ar.nonzero, self.address().snapshots))
        found = self.storage.sharing.found(ar.select(has_snapshots, self.identity(), 0), in_place)
        return self._tracer.by_cases(found, lambda items: use(cast(View, items)))

    def allow_change(self, grows: bool) -> None:
        """Each change asks the place that it goes to."""
