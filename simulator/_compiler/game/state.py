"""The game's records, lists and dicts, as the rules see them."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import NoReturn, cast

from simulator._compiler.game import declared
from simulator._compiler.game.alias_review import ListAssignment, Review
from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.collector import Collector
from simulator._compiler.game.history import CURRENT, Births, History
from simulator._compiler.game.lasting import Heaps
from simulator._compiler.game.lasting_lists import LastingList
from simulator._compiler.game.sharing import Holder, Sharing
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.memory import Row
from simulator._compiler.ir.number import Truth, Whole, bounds, is_number
from simulator._compiler.python import classes, sequences
from simulator._compiler.python.facts import Retrace
from simulator._compiler.python.lists import OUT_OF_RANGE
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
from simulator._model.game import Game
from simulator._model.proofread import misplaced_message
from simulator._model.schema import HEIGHT, ITEM, Leaf, Owner, Part, Path
from simulator._model.state import Anything, Field, Keyed, Labelled, List, Pile, Purpose, Record, holds_piles
from simulator._model.state_messages import (
    READ_ONLY,
    declaration_for,
    fixed_size_message,
    hidden_message,
    no_list_message,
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
        self.heaps, self.stored = Heaps(board), list[tuple[Leaf, StoredValue]]()
        self.root = Node(self, board.schema.root)
        for memory in board.memories:
            Node(self, memory)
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

    def start(self) -> None:
        """As a game begins. State that holds an object starts as None."""
        for leaf, stored in (pair for pair in self.stored if not pair[0].in_pile):
            snapshots = (0,) * len(self.board.outlived_around(leaf))

            def clear(
                indices: tuple[Whole, ...], stored: StoredValue = stored, snapshots: tuple[int, ...] = snapshots
            ) -> None:
                stored.set(StateAddress(indices, snapshots), None)

            self.board.for_each(list(map(self.board.size, leaf.sizes)), clear)

    def collect_garbage(self) -> None:
        """After a turn."""
        if grown := [heap for heap in self.heaps.all if heap.last_made > self._turn_starts[-1]]:
            Collector(self.board, self.stored).collect(grown)

    def allow_change(self, part: Part) -> None:
        if self.asked is not None and part.purpose is not Purpose.MEMORY:
            raise Refusal(READ_ONLY)

    def review(self) -> None:
        """Of all that has been traced."""
        parts = {id(node): node.part for node in self.nodes.values()}
        if self.assignments and Review(self.board, self.assignments, self._turn_starts, parts).learns_something():
            raise Retrace

    def before_changing(self, constant: Mapping[Value, Value]) -> NoReturn:
        """A dict in a class is a constant, until the rules turn out to change it."""
        parts = (
            part for part in self.board.parts if isinstance(part.field, Keyed) and part.field._declared is constant
        )
        paths = {part.path for part in parts}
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
        self.stored: StoredValue | None = None
        self._was_taken_for_empty = False
        if isinstance(part.field, Anything) and (part.field._cls or part.path in state.board.facts.mixed_piles):
            self.stored = state.heaps.stored_in_state(part)
            state.stored.append((cast(Leaf, part), self.stored))
            state.board.columns_beside[part.path].append(self.stored.columns)

    @property
    def column(self) -> StateColumn:
        assert isinstance(self.part, Leaf)
        return self.state.board.column(self.part)

    def value(self, address: StateAddress, within: "StateList | None" = None, updating: bool = False) -> Value:
        field, t = self.part.field, self.state.t
        if isinstance(self.part, Leaf):
            return t.item_read(self, [*address.indices, *address.snapshots], self._held(address, updating))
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

    def _held(self, address: StateAddress, updating: bool) -> Value:
        if isinstance(self.part.field, Labelled):
            return declared.label_at(self.state.board, self.part.field, self.column.load(address))
        if self.stored:
            return self.stored.get(address)
        t, facts = self.state.t, self.state.board.facts
        if isinstance(self.part.field, Anything) and self.part.path not in facts.filled_piles:
            t.has_assumed_numbers, self._was_taken_for_empty = facts.assumes_numbers, not facts.assumes_numbers
            t.code.check(self._was_taken_for_empty, OUT_OF_RANGE)
        return self.column.load(address, updating)

    def _place(self, address: StateAddress) -> Holder:
        return Holder(
            self.part, StateAddress(address.indices, (*address.snapshots, *([0] if self.is_outlived else [])))
        )

    def _is_constant(self, field: Keyed) -> bool:
        is_declared = any(isinstance(value, Field) for value in field._declared.values())
        return not is_declared and self.part.path not in self.state.board.facts.changed_dicts

    def assign(
        self, address: StateAddress, value: Value, within: "StateList | None" = None, updating: bool = False
    ) -> None:
        board, part = self.state.board, self.part
        if isinstance(part, Leaf):
            self.state.t.before_putting(self, [*address.indices, *address.snapshots], value)
        if isinstance(part.field, Labelled):
            self.column.store(address, declared.place_of(board, part.field, part.name, value))
        elif isinstance(part.field, Anything) and part.field._cls:
            value = declared.of_its_class(board, part.field, part.name, value)
            cast(StoredValue, self.stored).set(address, self.state.heaps.lasting(value))
        elif isinstance(part.field, Anything):
            self._assign_to_plain_pile(address, value)
        elif isinstance(part, Leaf):
            convert = declared.flag if part.is_flag else declared.whole
            self.column.store(address, convert(board, part.name, value), updating)
        elif not isinstance(part.field, List) or _holds_records(part):
            raise Refusal(whole_record_message(part.name))
        else:
            self._assign_list(address, value, within)

    def _assign_to_plain_pile(self, address: StateAddress, value: Value) -> None:
        """It is taken for a pile of numbers, until it is given something that cannot be one."""
        board, t, name = self.state.board, self.state.t, self.part.name
        numbers = [case for case in cases_of(value) if is_number(case)]
        if not (self.stored or numbers):
            board.facts.forget_shapes()
            raise board.facts.mixed_piles.learn(self.part.path)
        if not self.stored:
            if not t.has_assumed_numbers:
                board.facts.filled_piles.add(self.part.path)
                t.is_outdated |= self._was_taken_for_empty
            reason = f"'{name}' is given numbers and also {{}}. Declare that, with Pile(..., of=object)."
            for holds, case in alternatives(value):
                t.code.check(not is_number(case) and holds, reason.format(described(case)), is_limit=True)
            self.column.store(address, declared.whole(board, name, value))
            return

        def as_held(case: Value) -> Value:
            number = ar.as_count(declared.whole(board, name, case)) if is_number(case) else 0
            self.column.store(address, number)
            return declared.as_plain_int(number) if is_number(case) else case

        self.stored.set(address, self.state.heaps.lasting(t.by_cases(value, as_held) if numbers else value))
        if not numbers:
            self.column.store(address, 0)

    def _assign_list(self, address: StateAddress, value: Value, within: "StateList | None") -> None:
        t, part, history, sharing = self.state.t, self.part, self.state.history, self.sharing
        is_move = isinstance(value, StateList) and t.moves.get(t.node) in value.storage.part.path[-2:]
        for case in cases_of(value):
            if is_a(case, deque):
                raise Refusal(no_list_message(part.name))
            if isinstance(_items_of(case), LastingList) and is_a(case, list, dict):
                raise Refusal(
                    f"This also lies in an object or in a list, so it cannot become '{part.name}'. Assign a copy: "
                    f"{'list' if is_a(case, list) else 'dict'}(...)."
                )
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
            self.state.assignments.append(ListAssignment(t.aliases.event(value), part, t.code.where, is_move))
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
                return _covered(node, self.numbers)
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
        state.allow_change(self.storage.part)
        if setter := getattr(getattr(self.cls, name, None), "fset", None):
            state.t.call(setter, self, value)
        elif name in self.storage.inner:
            self.storage.inner[name].assign(StateAddress(self.numbers), value, updating=updating)
        else:
            state.t.wrong(undeclared_message(self.cls, name, declaration_for(declared.class_of_any(value))))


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
    def is_permanent(self) -> bool:
        return _holds_records(self.storage.part)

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
        self.storage.state.allow_change(self.storage.part)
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

    def rows_to_reorder(self) -> list[Row] | None:
        items, address = self.storage.inner[ITEM], self.address()
        if not isinstance(items.part, Leaf) or any(ar.nonzero(number) is not False for number in address.snapshots):
            return None
        is_written = items.part.path in self.storage.state.board.facts.written
        columns = [*([items.column] if is_written else []), *(items.stored.columns() if items.stored else [])]
        return [column.row_to_reorder(address) for column in columns] or None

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


def _covered(node: Node, indices: Sequence[Whole]) -> "CoveredList":
    if not holds_piles(node.part.field):
        raise Refusal(hidden_message(node.part.name))
    return CoveredList(node, indices)


class CoveredList(Located, Indexable):
    """A hidden pile, or a list of them, as a strategy has it: only heights can be read."""

    storage: Node

    @property
    def cls(self) -> type:
        return list

    def length(self) -> Whole:
        current = [CURRENT] * len(self.storage.state.board.outlived_around(self.storage.part))
        return StateList(self.storage, [*self.numbers, *current]).length()

    def get(self, index: Whole) -> Value:
        return _covered(self.storage.inner[ITEM], [*self.numbers, index])
