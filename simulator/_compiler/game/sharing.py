"""After `self.deck = cards`, both names mean one list, though each has its own memory.

Where a trace shows that this matters (`alias_review.py`), such lists carry an identity. An old name then looks its list
up, among the state's places and their snapshots. A change in one place makes the others stale, and a piece of state
that is stale is a fault. Other games pay nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from simulator._compiler.game.board import SNAPSHOTS, ListStatus, StateAddress, StateBoard, StateColumn
from simulator._compiler.game.history import CURRENT, TOO_OLD, History
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.number import INT, Span, Truth, Whole, bounds
from simulator._compiler.python.lists import MOST_IDENTITIES
from simulator._compiler.python.shared_lists import Finder
from simulator._compiler.python.values import Value, View
from simulator._model.schema import Part, Path

ONE_LIST = (
    "Two pieces of the state are one list here, and it is changed, which would change both. "
    "Where one is assigned from the other, or both from the same list, assign a copy: list(...)."
)
_NOWHERE = StateAddress(())
_ALONE, _SHARED, _STALE = map(int, ListStatus)


class Holder(NamedTuple):
    """A place that may hold a list."""

    part: Part
    address: StateAddress
    generation: Whole = CURRENT


class Sharing(Finder):
    """Of some lists of the state, between which a list may move."""

    def __init__(
        self,
        board: StateBoard,
        history: History,
        paths: frozenset[Path],
        list_at: Callable[[Path, Sequence[Whole]], Value],
    ) -> None:
        self.t, self.key, self._board, self._code = board.t, paths, board, board.code
        self._history, self._list_at = history, list_at
        self._parts = [part for part in board.parts if part.path in paths]
        self.is_followed = not paths.isdisjoint(board.facts.followed)
        # Lists that were just assigned to another, and are probably about to be replaced: the discards of a new deck.
        self._lent: set[Path] = set()
        board.t.shapes.storages[self.key] = self

    @property
    def _may_be_stale(self) -> bool:
        """Otherwise a change is a fault at once, which takes far less code."""
        return self.is_followed or bool(self._lent)

    def _highest(self, what: str) -> StateColumn:
        return self._board.identities(self._board.schema.root, what)

    def _raise(self, what: str, identity: Whole) -> None:
        self._highest(what).put(_NOWHERE, ar.larger(self._highest(what).load(_NOWHERE), identity))

    def new_identity(self) -> Whole:
        identity = ar.add(ar.within(self._highest("made").load(_NOWHERE), 0, MOST_IDENTITIES), 1)
        self._highest("made").put(_NOWHERE, identity)
        return identity

    def _has(self, holder: Holder, status: int) -> Truth:
        return ar.equal(self._board.statuses(holder.part).load(holder.address), status)

    def _set(self, holder: Holder, status: Whole) -> None:
        self._board.statuses(holder.part).put(holder.address, status)

    def identity(self, holder: Holder) -> Whole:
        return self._board.identities(holder.part).load(holder.address)

    # Going through the places.

    def _each_place(self, step: Callable[[Holder], None]) -> None:
        for part in self._parts:
            snapshots = (0,) * len(self._board.outlived_around(part))

            def at(indices: tuple[Whole, ...], part: Part = part, snapshots: tuple[Whole, ...] = snapshots) -> None:
                step(Holder(part, StateAddress(indices, snapshots)))

            self._board.for_each([self._board.size(size) for size in part.sizes], at)

    def _each_snapshot(self, step: Callable[[Holder], None]) -> None:
        def snapshots_of(place: Holder) -> None:
            def at(counters: tuple[Whole, ...]) -> None:
                exists, generation, address = self._in_snapshot(place, ar.add(counters[0], 1))
                with self._code.when(exists):
                    step(Holder(place.part, address, generation))

            self._board.for_each([SNAPSHOTS], at)

        self._each_place(snapshots_of)

    def _in_snapshot(self, place: Holder, age: Whole) -> tuple[Truth, Whole, StateAddress]:
        return self._history.snapshot_at(place.part, _around(place.address), age)

    def _holding(self, identity: Whole, step: Callable[[Holder], None]) -> Callable[[Holder], None]:
        def if_it_holds(holder: Holder) -> None:
            with self._code.when(
                ar.all_of(ar.equal(self.identity(holder), identity), ar.negate(self._has(holder, _STALE)))
            ):
                step(holder)

        return if_it_holds

    def _each_holder(self, identity: Whole, step: Callable[[Holder], None]) -> None:
        self._each_place(self._holding(identity, step))
        if self.is_followed:
            self._each_snapshot(self._holding(identity, step))

    def found(self, identity: Whole, otherwise: View) -> Value:
        if not self.is_followed:
            return otherwise
        code, board = self._code, self._board
        which = self._cell(len(self._parts))  # Counted from 1.
        generation = self._cell(2**31 - 1)
        indices = {part: [self._cell(bounds(board.size(size))[1] - 1) for size in part.sizes] for part in self._parts}

        def note(holder: Holder) -> None:
            with code.when(ar.equal(which.load(), 0)):
                numbers = [*holder.address.indices, holder.generation, self._parts.index(holder.part) + 1]
                for cell, number in zip([*indices[holder.part], generation, which], numbers, strict=True):
                    cell.store(number, code.mask)

        was_assigned = ar.less(identity, self._highest("assigned").load(_NOWHERE), or_equal=True)
        with self._code.rarely(ar.all_of(ar.nonzero(identity), was_assigned)):
            self._each_place(self._holding(identity, note))
            with self._code.rarely(ar.equal(which.load(), 0)):
                self._each_snapshot(self._holding(identity, note))
                is_lost = ar.less(identity, self._highest("dropped").load(_NOWHERE), or_equal=True)
                code.check(ar.all_of(ar.equal(which.load(), 0), is_lost), TOO_OLD, is_limit=True)
        options: list[tuple[Truth, Value]] = []
        for at, part in enumerate(self._parts, 1):
            around = [CURRENT] * len(board.outlived_around(part.parent))
            numbers: list[Whole] = [*(cell.load() for cell in indices[part]), *around, generation.load()]
            options.append((ar.equal(which.load(), at), self._list_at(part.path, numbers)))
        return self.t.shapes.choose([*options, (True, otherwise)])

    def _cell(self, most: int) -> StackCell:
        cell = StackCell(self._code, Span(INT, 0, max(most, 1), varying=True))
        cell.store(0)
        return cell

    # What the rules do.

    def before_use(self, holder: Holder) -> None:
        if self._may_be_stale:
            self._code.check(self._has(holder, _STALE), ONE_LIST)

    def before_keeping(self, holder: Holder) -> None:
        """A name is about to outlast the list's place. Unless it is followed, it would miss changes to another."""
        if not self.is_followed:
            self._code.check(ar.negate(self._has(holder, _ALONE)), ONE_LIST)

    def before_change(self, holder: Holder) -> None:
        if not self._may_be_stale:
            self._code.check(ar.negate(self._has(holder, _ALONE)), ONE_LIST)
            return
        self.before_use(holder)
        with self._code.rarely(self._has(holder, _SHARED)):
            self._each_holder(self.identity(holder), lambda other: self._set(other, _STALE))
            self._set(holder, _ALONE)

    def identified(self, holder: Holder) -> Whole:
        """The identity of a list of the state that is about to be assigned to another."""
        with self._code.when(ar.equal(self.identity(holder), 0)):
            self._board.identities(holder.part).put(holder.address, self.new_identity())
            if self.is_followed:
                self._history.hold(holder.part, _around(holder.address))
        return self.identity(holder)

    def is_at(self, place: Holder, identity: Whole) -> Truth:
        holds = ar.all_of(ar.nonzero(identity), ar.equal(self.identity(place), identity))
        return ar.all_of(holds, ar.negate(self._has(place, _STALE)))

    @contextmanager
    def replacing(self, place: Holder, identity: Whole) -> Iterator[None]:
        """Around an assignment."""
        self._check_unless_lent(place)
        old, was_shared = self.identity(place), self._has(place, _SHARED)
        if self.is_followed:
            exists, _, oldest = self._in_snapshot(place, SNAPSHOTS)
            self._raise("dropped", ar.select(exists, self.identity(Holder(place.part, oldest)), 0))
        yield
        self._board.identities(place.part).put(place.address, identity)
        self._set(place, _ALONE)
        if not self.is_followed:
            with self._code.rarely(was_shared):
                self._recount(old)
        if not isinstance(identity, int):
            with self._code.rarely(ar.nonzero(identity)):
                self._recount(identity)
                if self.is_followed:
                    self._history.hold(place.part, _around(place.address))
                    self._raise("assigned", identity)

    def _check_unless_lent(self, place: Holder) -> None:
        if not self._may_be_stale:
            self._code.check(self._has(place, _STALE), ONE_LIST)

    def _recount(self, identity: Whole) -> None:
        count = self._cell(2)
        self._each_holder(identity, lambda _: count.store(ar.smaller(ar.add(count.load(), 1), 2), self._code.mask))
        self._each_holder(
            identity, lambda holder: self._set(holder, ar.select(ar.less(1, count.load()), _SHARED, _ALONE))
        )

    def after_assignment(self, target: Path, lenders: Sequence[Path]) -> None:
        was_lent = bool(self._lent)
        self._lent = self._lent - {target} | set(lenders)
        if self._lent and not was_lent and not self.is_followed:
            self._check_all()

    def after_turn(self) -> None:
        self._lent = set()
        self._check_all()

    def _check_all(self) -> None:
        self._each_place(lambda place: self._code.check(self._has(place, _STALE), ONE_LIST))


def _around(address: StateAddress) -> StateAddress:
    """Without the list's own snapshot."""
    return StateAddress(address.indices, address.snapshots[:-1])
