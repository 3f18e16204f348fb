"""Branches and merges. Where all lanes agree these are jumps; where they may differ, both ways are taken under masks.

Variables merge lazily: room is reserved at each edge, and filled only if the variable is read afterwards.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import shapes
from simulator._compiler.code import Aborted, Code, Lines, Refusal
from simulator._compiler.lists import LocalList
from simulator._compiler.memory import Cell
from simulator._compiler.shapes import Span
from simulator._compiler.values import UNBOUND, UNSET, Items, is_static

Variables = dict[str, Any]
# Instructions. Among so many lanes a branch is nearly always needed, and a jump around it spoils the use of registers.
_WORTH_SKIPPING = 5000


class Later:
    """A variable's value after a merge, worked out when it is first read."""

    def __init__(self, work_out: Callable[[], Any]) -> None:
        self._work_out: Callable[[], Any] | None = work_out
        self._value: Any = None

    def value(self) -> Any:
        if self._work_out:
            self.settle(self._work_out())
        return self._value

    def settle(self, value: Any) -> None:
        self._value, self._work_out = value, None


def now(value: Any) -> Any:
    return value.value() if isinstance(value, Later) else value


def known(value: Any) -> Any:
    return value.value() if isinstance(value, Later) and not value._work_out else value


@dataclass
class Arrival:
    spot: Lines
    mask: Any
    variables: Variables
    together: bool  # All the junction's lanes came at once.
    repeats: bool  # From inside a loop, so different lanes may come at different times.
    selector: Any  # Tells these lanes from those that came before, if that is simpler than the mask.


class Junction:
    """A place where paths meet: after an if, after a loop, or on returning."""

    def __init__(self, code: Code, key: Hashable, before: Variables, outside: Iterable[Any] = ()) -> None:
        self.code, self.key, self.before, self.outside = code, key, before | code.ambient, outside
        self.mask, self.depth = code.mask, code.loop_depth
        self.opening, self.label = code.reserve(), code.label()
        self.arrivals: list[Arrival] = []
        self.lost_lanes = False  # Some left for a junction further out.
        self.fallen_into = False  # It may be reached with no lane arriving.
        code.junctions.append(self)

    def arrive(self, variables: Variables, selector: Any = None) -> None:
        code = self.code
        together, repeats = code.mask is self.mask, code.loop_depth > self.depth
        spot = code.reserve()
        self.arrivals.append(
            Arrival(spot, code.mask, variables | code.ambient, together, repeats and not together, selector)
        )
        if together:
            code.jump(self.label)
        else:
            for inner in code.junctions[code.junctions.index(self) + 1 :]:
                inner.lost_lanes = True
        code.mask = False

    def close(self) -> Variables | None:
        """Goes on from here with the merged variables. None if no path arrives."""
        code = self.code
        del code.junctions[code.junctions.index(self) :]
        fallen_into = code.reachable or self.fallen_into
        only_way = len(self.arrivals) == 1 and self.arrivals[0].together and not fallen_into
        code.place(self.label)
        if not self.arrivals:
            code.mask, code.reachable = False, fallen_into
            return None
        code.mask = self._lanes_arrived() if self.lost_lanes and not only_way else self.mask
        if only_way:
            merged = dict(self.arrivals[0].variables)
        else:
            self._after = code.reserve()
            merged = {
                name: self._variable(name) for name in {name: None for a in self.arrivals for name in a.variables}
            }
        code.ambient = {name: merged.pop(name) for name in code.ambient}
        return merged

    def _lanes_arrived(self) -> Any:
        cell = Cell(self.code, Span(ar.BOOL, varying=True))
        with self.code.at(self.opening):
            cell.store(False)
        for arrival in self.arrivals:
            with self.code.at(arrival.spot):
                cell.store(cell.load() | arrival.mask)
        return cell.load()

    def _variable(self, name: str) -> Any:
        values = [known(arrival.variables.get(name, UNBOUND)) for arrival in self.arrivals]
        first = values[0]
        if all(value is first for value in values):
            if first is known(self.before.get(name)) or (is_static(first) and not isinstance(first, Later)):
                return first
        elif all(isinstance(value, LocalList | Items) for value in values) and _need_copying(values):
            return self._copied(name, values)  # At once, while it is known who else holds these lists.
        return Later(lambda: self._merged(name, [now(value) for value in values]))

    def _merged(self, name: str, values: list[Any]) -> Any:
        code = self.code
        if _need_copying(values):
            return self._copied(name, values)
        shape = shapes.join_all(values)
        columns = zip(*(shapes.flatten(code, value, shape) for value in values), strict=True)
        cells = [self._cell(span, numbers) for span, numbers in zip(shapes.spans(code, shape), columns, strict=True)]
        with code.at(self._after):
            return shapes.rebuild(shape, (cell.load() for cell in cells))

    def _cell(self, span: Span, numbers: tuple[Any, ...]) -> Cell:
        given = [(arrival, n) for arrival, n in zip(self.arrivals, numbers, strict=True) if n is not UNSET]
        differ = any(arrival.repeats or number is not given[0][1] for arrival, number in given)
        varying = any(ar.is_varying(number) or (differ and not arrival.together) for arrival, number in given)
        cell = Cell(self.code, replace(span, varying=varying))
        with self.code.at(self.opening):
            cell.store(0)
        for at, (arrival, number) in enumerate(given):
            whole = arrival.together or not differ or (at == 0 and not arrival.repeats)
            with self.code.at(arrival.spot):
                cell.store(number, True if whole else arrival.mask if arrival.selector is None else arrival.selector)
        return cell

    def _copied(self, name: str, values: list[Any]) -> LocalList:
        with self.code.at(self.opening, self.mask):
            merged = LocalList.blank(self.code, (self.key, name), common_length(values))
        for arrival, value in zip(self.arrivals, values, strict=True):
            with self.code.at(arrival.spot, arrival.mask):
                copy_list(merged, value, [v for other, v in arrival.variables.items() if other != name], self.outside)
        return merged


def _need_copying(values: list[Any]) -> bool:
    homes = {value.home if isinstance(value, LocalList) else None for value in values}
    return len(homes) > 1


def common_length(values: list[Any]) -> int | None:
    lengths = [
        len(v.items) if isinstance(v, Items) and v.is_dense else [*getattr(v, "numbers", ()), None][0] for v in values
    ]
    return lengths[0] if all(isinstance(length, int) and length == lengths[0] for length in lengths) else None


def copy_list(target: LocalList, source: Any, *holders: Iterable[Any]) -> None:
    """Python would share the list. A copy is the same for as long as nobody changes a list that has two names."""
    if isinstance(source, tuple | list):
        source = Items(list(source))
    if not isinstance(source, LocalList | Items):
        raise Refusal("This is a list of your own on one path and something else on another. Start it as [].")
    target.become(source)
    if isinstance(source, LocalList):
        target.home.maker = source.home.maker
        others = [known(value) for values in holders for value in values]
        if source.home.is_shared or any(isinstance(v, LocalList) and v.home is source.home for v in others):
            source.home.is_shared = target.home.is_shared = True


def branch(
    code: Code,
    key: Hashable,
    condition: Any,
    before: Variables,
    then: Callable[[], Variables],
    otherwise: Callable[[], Variables],
    outside: Iterable[Any] = (),
) -> Variables | None:
    """Runs both arms and merges the variables that they return."""
    junction, mask, ambient = Junction(code, key, before, outside), code.mask, code.ambient
    for arm, wanted in ((then, True), (otherwise, False)):
        skip, selector = code.label(), None
        code.mask, code.ambient = mask, ambient
        if condition.varying:
            selector = condition if wanted else ar.negate(condition)
            code.mask = mask & selector
        elif wanted:
            code.jump_if(condition.ref, skip, wanted=False)
        arm_mask, guard, size, loops = code.mask, code.reserve(), code.size, code.loops
        try:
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
        elif code.size - size > _WORTH_SKIPPING or code.loops > loops:
            with code.at(guard):
                code.jump_if(code.any_lane(arm_mask.ref), skip, wanted=False)
            code.place(skip)
    return junction.close()
