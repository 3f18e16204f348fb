"""Branches and merges. Where all lanes agree these are jumps; where they may differ, both ways are taken under masks.

Variables merge lazily: room is reserved at each edge, and filled only if the variable is read afterwards.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted
from simulator._compiler.ir.instructions import Lines
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.names import name_of
from simulator._compiler.ir.number import BOOL, Num, Number, Span, Truth, is_varying
from simulator._compiler.python.lists import LocalList, common_length
from simulator._compiler.python.trace import Trace, Variables
from simulator._compiler.python.values import (
    CONSTANT,
    INSIDE,
    UNBOUND,
    Dynamic,
    Items,
    Site,
    Value,
    is_static,
    reached_from,
)

_WORTH_SKIPPING = 5000  # Instructions, however often the pilot has needed them.


class Later(Dynamic):
    """A variable's value after a merge, worked out from its `sources` when it is first read."""

    def __init__(self, work_out: Callable[[], Value], sources: Sequence[Value]) -> None:
        self._work_out: Callable[[], Value] | None = work_out
        self._sources = sources

    @property
    def cls(self) -> type:
        return object

    @property
    def is_settled(self) -> bool:
        return self._work_out is None

    def inner(self) -> Sequence[Value]:
        return self._sources

    def value(self) -> Value:
        if self._work_out:
            self.settle(self._work_out())
        return self._sources[0]

    def settle(self, value: Value) -> None:
        self._sources, self._work_out = [value], None


def now(value: Value) -> Value:
    return value.value() if isinstance(value, Later) else value


def known(value: Value) -> Value:
    return value.value() if isinstance(value, Later) and value.is_settled else value


def has_other_name(items: LocalList | Items, holders: Iterable[Value]) -> bool:
    """If not, nobody can tell the list from a copy."""
    if isinstance(items, Items) and not items.origins.isdisjoint([CONSTANT, INSIDE]):
        return True
    others = reached_from(Items(list(holders)))
    if isinstance(items, LocalList):
        return items.storage.is_shared or any(
            isinstance(other, LocalList) and other.storage is items.storage for other in others
        )
    return any(isinstance(other, Items) and not other.origins.isdisjoint(items.origins) for other in others)


@dataclass
class Arrival:
    spot: Lines
    mask: Truth
    variables: Variables
    together: bool  # All the junction's lanes came at once.
    repeats: bool  # From inside a loop, so different lanes may come at different times.
    selector: Truth | None  # Tells these lanes from those that came before, if that is simpler than the mask.

    def beside(self, name: str) -> list[Value]:
        return [value for other, value in self.variables.items() if other != name]


class Junction:
    """A place where paths meet: after an if, after a loop, or on returning. `outside` is what the callers hold."""

    def __init__(self, trace: Trace, key: Site, before: Variables, outside: Sequence[Value]) -> None:
        self.trace, self.code, self.key, self.outside = trace, trace.code, key, outside
        self.before, self._ambient = before | trace.ambient, list(trace.ambient)
        self.mask, self.depth = self.code.mask, len(trace.loop_starts)
        self.opening, self.label = self.code.reserve(), self.code.label()
        self.arrivals: list[Arrival] = []
        self.lost_lanes = False  # Some left for a junction further out.
        self.fallen_into = False  # It may be reached with no lane arriving.
        trace.junctions.append(self)

    def arrive(self, variables: Variables, selector: Truth | None = None) -> None:
        trace, code = self.trace, self.code
        together = code.mask is self.mask
        repeats = len(trace.loop_starts) > self.depth and not together
        ambient = {name: trace.ambient[name] for name in self._ambient}
        if len(trace.loop_starts) > self.depth and trace.latest_list > (start := trace.loop_starts[self.depth]):
            for held in reached_from(Items([*variables.values(), *ambient.values()])):
                if isinstance(held, LocalList) and held.storage.made_at > start:
                    held.storage.leave_loop()
        self.arrivals.append(Arrival(code.reserve(), code.mask, variables | ambient, together, repeats, selector))
        if together:
            code.jump(self.label)
        else:
            for inner in trace.junctions[trace.junctions.index(self) + 1 :]:
                inner.lost_lanes = True
        code.mask = False

    def close(self) -> Variables | None:
        """Goes on from here with the merged variables. None if no path arrives."""
        trace, code = self.trace, self.code
        del trace.junctions[trace.junctions.index(self) :]
        fallen_into = code.reachable or self.fallen_into
        only_way = len(self.arrivals) == 1 and self.arrivals[0].together and not fallen_into
        code.place(self.label)
        if not self.arrivals:
            code.mask, code.reachable = False, fallen_into
            trace.ambient = {name: self.before[name] for name in self._ambient}
            return None
        code.mask = self._lanes_arrived() if self.lost_lanes and not only_way else self.mask
        if only_way:
            merged = dict(self.arrivals[0].variables)
        else:
            self._after, self._closed = code.reserve(), trace.effects.now()
            names = dict.fromkeys(name for arrival in self.arrivals for name in arrival.variables)
            merged = {name: self._variable(name) for name in names}
        trace.ambient = {name: merged.pop(name) for name in self._ambient}
        return merged

    def _lanes_arrived(self) -> Num:
        cell = StackCell(self.code, Span(BOOL, varying=True))
        with self.code.at(self.opening):
            cell.store(False)
        for arrival in self.arrivals:
            with self.code.at(arrival.spot):
                cell.store(ar.any_of(cell.load(), arrival.mask))
        return cell.load()

    def _variable(self, name: str) -> Value:
        values = [known(arrival.variables.get(name, UNBOUND)) for arrival in self.arrivals]
        first = values[0]
        if all(value is first for value in values) and (first is known(self.before.get(name)) or is_static(first)):
            return first
        return Later(lambda: self._merged(name, [now(value) for value in values]), values)

    def _merged(self, name: str, values: list[Value]) -> Value:
        lists = [value for value in values if isinstance(value, LocalList | Items)]
        if len(lists) == len(values) and self._are_best_copied(name, lists):
            return self._copied(name, lists)
        shapes = self.trace.shapes
        shape = shapes.of_all(values)
        columns = zip(*(shapes.flatten(value, shape) for value in values), strict=True)
        cells = [self._cell(span, numbers) for span, numbers in zip(shapes.spans(shape), columns, strict=True)]
        with self.code.at(self._after):
            return shapes.rebuild(shape, (cell.load() for cell in cells))

    def _cell(self, span: Span, numbers: tuple[Number | None, ...]) -> StackCell:
        given = [(arrival, n) for arrival, n in zip(self.arrivals, numbers, strict=True) if n is not None]
        differ = any(arrival.repeats or number is not given[0][1] for arrival, number in given)
        varying = any(is_varying(number) or (differ and not arrival.together) for arrival, number in given)
        cell = StackCell(self.code, replace(span, varying=varying))
        with self.code.at(self.opening):
            cell.store(0)
        for at, (arrival, number) in enumerate(given):
            whole = arrival.together or not differ or (at == 0 and not arrival.repeats)
            with self.code.at(arrival.spot):
                cell.store(number, True if whole else arrival.mask if arrival.selector is None else arrival.selector)
        return cell

    def _are_best_copied(self, name: str, lists: list[LocalList | Items]) -> bool:
        """Otherwise each stays where it is, and every later use asks which one it was."""
        storages = {items.storage if isinstance(items, LocalList) else None for items in lists}
        if len(storages) == 1 or len({items.cls for items in lists}) > 1:
            return False
        if any(isinstance(part, LocalList) for items in lists for part in reached_from(Items(list(items.inner())))):
            return False
        pairs = zip(self.arrivals, lists, strict=True)
        return not any(has_other_name(items, [*arrival.beside(name), *self.outside]) for arrival, items in pairs)

    def _copied(self, name: str, lists: list[LocalList | Items]) -> LocalList:
        with self.code.at(self.opening, self.mask):
            merged = LocalList.blank(self.trace, (self.key, name), common_length(list(lists)), lists[0].cls)
        merged.storage.stand_for_others(self._closed)
        for arrival, items in zip(self.arrivals, lists, strict=True):
            with self.code.at(arrival.spot, arrival.mask):
                merged.become(items)
        return merged


def branch(junction: Junction, condition: Num, *arms: Callable[[], Variables]) -> Variables | None:
    """Runs both arms and merges the variables that they return."""
    trace, code = junction.trace, junction.code
    mask, ambient, rare_arms = code.mask, trace.ambient, code.advice.rare_arms
    for arm, wanted in zip(arms, (True, False), strict=True):
        skip, selector = code.label(), None
        code.mask, trace.ambient = mask, ambient
        if condition.varying:
            selector = condition if wanted else ar.negate(condition)
            code.mask = ar.all_of(mask, selector)
        elif wanted:
            code.jump_if(condition.ref, skip, wanted=False)
        arm_mask, guard, size, loops = code.mask, code.reserve(), code.size, code.loops
        try:
            with code.region((junction.key, wanted)):
                variables = arm()
            if code.mask is not False:
                junction.arrive(variables, selector)
        except Aborted:
            pass
        if not condition.varying:
            if code.reachable:
                code.jump(junction.label)
                junction.fallen_into = True
            if wanted:
                code.place(skip)
        elif code.size - size > _WORTH_SKIPPING or code.loops > loops or name_of((junction.key, wanted)) in rare_arms:
            with code.at(guard):
                code.jump_if(code.shared(arm_mask), skip, wanted=False)
            code.place(skip)
    return junction.close()
