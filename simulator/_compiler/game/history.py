"""After `old = me.hand; me.hand = []`, `old` still has the old cards.

A list of the game has one place in memory. If a trace shows that a reference to it outlives an assignment, the list
counts its generations, and an assignment first copies it to a snapshot. Games that keep no such reference pay nothing.
"""

from collections.abc import Sequence

from simulator._compiler.game.board import SNAPSHOTS, StateAddress, StateBoard, StateColumn
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.number import Truth, Whole
from simulator._compiler.python.values import Site
from simulator._model.schema import Leaf, Part, Path
from simulator._model.state import Count, Flag

Births = frozenset[tuple[Site, int]]
CURRENT = 0  # In place of a generation, for a reference that is never used after an assignment.
TOO_OLD = f"This list was replaced more than {SNAPSHOTS} times since it was taken. Take a copy there, with list(...)."


class History:
    def __init__(self, board: StateBoard) -> None:
        self._board, self._t = board, board.t
        self._replaced: dict[Path, int] = {}
        self._uses: list[tuple[int, Part, Births]] = []

    def forget(self) -> None:
        """No reference lasts from one turn to the next."""
        self._replaced, self._uses = {}, []

    # Finding the references that outlive their list.

    def note_use(self, part: Part, births: Births) -> None:
        if not births:
            return
        self._uses.append((self._t.effects.now(), part, births))
        for path, time in self._replaced.items():
            if part.path[: len(path)] == path and time > earliest(births):
                self._outlives(path, births)

    def note_replacement(self, part: Part) -> None:
        path = part.path
        self._replaced[path] = self._t.effects.now()
        for time, used, births in self._uses:  # A loop brings its earlier lines round again.
            if used.path[: len(path)] == path and any(earliest(births) < start < time for start in self._t.loop_starts):
                self._outlives(path, births)

    def was_replaced_since(self, part: Part, births: Births) -> bool:
        return self._replaced.get(part.path, 0) > earliest(births)

    def _outlives(self, path: Path, births: Births) -> None:
        facts, sites = self._board.facts, {site for site, _ in births}
        if path not in facts.outlived or not sites <= facts.holders:
            facts.outlived.add(path)
            facts.forget_shapes()  # A reference has one more number now.
            raise facts.holders.learn(*sites)

    # Generations.

    def _generation(self, part: Part) -> StateColumn:
        return self._beside(part, "generation", Count(1, max=2**31 - 1))

    def _is_held(self, part: Part) -> StateColumn:
        return self._beside(part, "is held", Flag())

    def _beside(self, part: Part, name: str, number: Count | Flag) -> StateColumn:
        return self._board.beside(part, name, number, levels=len(self._board.outlived_around(part.parent)))

    def take(self, part: Part, address: StateAddress) -> Whole:
        """The generation for a new reference to an outlived list."""
        if self._t.here() not in self._board.facts.holders:
            return CURRENT
        self._is_held(part).put(address, True)
        return self._generation(part).load(address)

    def address(self, part: Part, indices: Sequence[Whole], generations: Sequence[Whole]) -> StateAddress:
        """Of what a reference to the list `part` holds."""
        snapshots: list[Whole] = []
        for around, generation in zip(self._board.outlived_around(part), generations, strict=True):
            if isinstance(generation, int) and generation == CURRENT:
                snapshots.append(0)
                continue
            latest = self._generation(around).load(StateAddress(tuple(indices[: len(around.lists)]), tuple(snapshots)))
            age = ar.select(ar.equal(generation, CURRENT), 0, ar.subtract(latest, generation))
            self._t.code.check(ar.less(SNAPSHOTS, age), TOO_OLD, is_limit=True)
            snapshots.append(ar.select(ar.equal(age, 0), 0, self._snapshot(generation)))
        return StateAddress(tuple(indices), tuple(snapshots))

    def _snapshot(self, generation: Whole) -> Whole:
        return ar.add(maths.modulo(self._t.code, generation, SNAPSHOTS), 1)

    def hold(self, part: Part, address: StateAddress) -> None:
        """Has the list copied to a snapshot when it is replaced."""
        self._is_held(part).put(address, True)

    def snapshot_at(self, part: Part, address: StateAddress, age: Whole) -> tuple[Truth, Whole, StateAddress]:
        """Of the list that was there so many generations ago: whether there was one, its generation, and its place."""
        generation = ar.subtract(self._generation(part).load(address), age)
        kept = ar.larger(generation, 1)
        return ar.less(0, generation), kept, StateAddress(address.indices, (*address.snapshots, self._snapshot(kept)))

    def retire(self, part: Part, address: StateAddress) -> None:
        """Before an outlived list is assigned."""
        generations, is_held = self._generation(part), self._is_held(part)
        with self._t.code.when(ar.nonzero(is_held.load(address))):
            generation = generations.load(address)
            snapshot = self._snapshot(generation)
            for column in self._columns_in(part):
                self._copy(column, address, snapshot)
            generations.store(address, ar.add(generation, 1))
            is_held.put(address, False)

    def _columns_in(self, part: Part) -> list[StateColumn]:
        board = self._board
        columns = [board.identities(part), board.statuses(part)] if part.path in board.facts.sharing else []
        for inner in part.parts.values():
            columns += [self._board.column(inner)] if isinstance(inner, Leaf) else self._columns_in(inner)
            columns += [column for found in board.columns_beside[inner.path] for column in found()]
            if inner.path in self._board.facts.outlived:
                columns += [self._generation(inner), self._is_held(inner)]
        return columns

    def _copy(self, column: StateColumn, address: StateAddress, snapshot: Whole) -> None:
        sizes = [self._board.size(size) for size in column.leaf.sizes[len(address.indices) :]]
        inner_levels = column.levels - len(address.snapshots) - 1

        def copy(counters: tuple[Whole, ...]) -> None:
            indices, inner = address.indices + counters[inner_levels:], counters[:inner_levels]
            number = column.load(StateAddress(indices, (*address.snapshots, 0, *inner)))
            column.put(StateAddress(indices, (*address.snapshots, snapshot, *inner)), number)

        self._board.for_each([*[SNAPSHOTS + 1] * inner_levels, *sizes], copy)


def earliest(births: Births) -> int:
    return min(time for _, time in births)
