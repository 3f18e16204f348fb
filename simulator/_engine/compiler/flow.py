"""Branches and loops. Where all lanes agree these are jumps; where they may differ, both ways are taken under masks.

Variables merge lazily: room is reserved at each edge, and filled only if the variable is read afterwards.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from simulator._engine import layout
from simulator._engine.compiler import arithmetic as ar
from simulator._engine.compiler import shapes
from simulator._engine.compiler.code import Aborted, Code, Lines, Refusal
from simulator._engine.compiler.lists import LocalList
from simulator._engine.compiler.memory import Cell, any_lane
from simulator._engine.compiler.shapes import Span
from simulator._engine.compiler.values import UNBOUND, UNSET, Items, is_static
from simulator._engine.compiler.widths import admit, slot_span

Variables = dict[str, Any]
ENDLESS = f"This loop never ends: the turn has taken {layout.MOST_LOOP_STEPS:,} steps. Check its way out."
_WORTH_SKIPPING = 400  # Instructions. Below this, testing whether any lane needs a branch costs more than running it.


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


def _known(value: Any) -> Any:
    return value.value() if isinstance(value, Later) and not value._work_out else value


@dataclass
class _Arrival:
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
        self.arrivals: list[_Arrival] = []
        self.lost_lanes = False  # Some left for a junction further out.
        self.fallen_into = False  # It may be reached with no lane arriving.
        code.junctions.append(self)

    def arrive(self, variables: Variables, selector: Any = None) -> None:
        code = self.code
        together, repeats = code.mask is self.mask, code.loop_depth > self.depth
        spot = code.reserve()
        self.arrivals.append(
            _Arrival(spot, code.mask, variables | code.ambient, together, repeats and not together, selector)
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
        values = [_known(arrival.variables.get(name, UNBOUND)) for arrival in self.arrivals]
        first = values[0]
        if all(value is first for value in values):
            if first is _known(self.before.get(name)) or (is_static(first) and not isinstance(first, Later)):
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
            merged = LocalList.blank(self.code, (self.key, name), _common_length(values))
        for arrival, value in zip(self.arrivals, values, strict=True):
            with self.code.at(arrival.spot, arrival.mask):
                _copy(merged, value, [v for other, v in arrival.variables.items() if other != name], self.outside)
        return merged


def _need_copying(values: list[Any]) -> bool:
    homes = {value.home if isinstance(value, LocalList) else None for value in values}
    return len(homes) > 1


def _common_length(values: list[Any]) -> int | None:
    lengths = [
        len(v.items) if isinstance(v, Items) and v.is_dense else [*getattr(v, "numbers", ()), None][0] for v in values
    ]
    return lengths[0] if all(isinstance(length, int) and length == lengths[0] for length in lengths) else None


def _copy(target: LocalList, source: Any, *holders: Iterable[Any]) -> None:
    """Python would share the list. A copy is the same for as long as nobody changes a list that has two names."""
    if isinstance(source, tuple | list):
        source = Items(list(source))
    if not isinstance(source, LocalList | Items):
        raise Refusal("This is a list of your own on one path and something else on another. Start it as [].")
    target.become(source)
    if isinstance(source, LocalList):
        target.home.maker = source.home.maker
        others = [_known(value) for values in holders for value in values]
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


class Loop:
    """A loop that runs at run time. `names` are the variables that its body assigns.

    `diverges` says that lanes may leave at different times.
    """

    def __init__(
        self, code: Code, key: Hashable, variables: Variables, names: Iterable[str], diverges: bool, outside: Any
    ) -> None:
        self.code, self.key, self.outside = code, key, outside
        self._entry, self._initial, self._entry_mask = code.reserve(), variables | code.ambient, code.mask
        self._lanes = Cell(code, Span(ar.BOOL, varying=True)) if diverges and code.lanes > 1 else None
        self.done = Junction(code, (key, "done"), variables, outside)  # By its condition, not by break.
        if self._lanes:
            self._lanes.store(code.mask)
        self._head = code.label()
        code.place(self._head)
        code.loop_depth += 1
        code.loops += 1
        if self._lanes:
            code.mask = self._lanes.load()
        self._top = code.reserve()
        self._back: _Arrival | None = None
        self._carried: dict[str, Callable[[Any, Variables], None]] = {}
        self._ambient = [name for name in code.ambient if ("changes", key, name) in code.facts]
        self._laters = {name: Later(partial(self._carry, name)) for name in [*names, *self._ambient]}
        self.variables = variables | {name: self._laters[name] for name in names}
        code.ambient = self._ambient_at_top = code.ambient | {name: self._laters[name] for name in self._ambient}

    def go_on_while(self, condition: Any, variables: Variables) -> None:
        code, mask, stay = self.code, self.code.mask, self.code.label()
        if ar.is_varying(condition):
            code.mask = mask & ar.negate(condition)
            self.done.arrive(variables)
            mask = mask & condition
            code.jump_if(code.any_lane(mask.ref), self.done.label, wanted=False)
        elif condition is not True:
            code.jump_if(ar.convert(code, condition, "i1", False), stay)
            self.done.arrive(variables)
            code.jump(self.done.label)
            code.place(stay)
        code.mask = mask

    def burn_fuel(self) -> None:
        code = self.code
        left = code.emit(f"sub i64 {code.emit(f'load i64, ptr {code.fuel}')}, 1")
        code.do(f"store i64 {left}, ptr {code.fuel}")
        empty = ar.Num(code, code.emit(f"icmp slt i64 {left}, 0"), ar.BOOL)
        if code.lanes == 1:
            code.check(empty, ENDLESS, is_limit=True)
            return
        fine = code.label()
        code.jump_if(empty.ref, fine, wanted=False)
        code.check(code.mask, ENDLESS)
        code.do(f"br label %{self.done.label}\n{fine}:")
        self.done.fallen_into = True

    def close(self, variables: Variables) -> Variables | None:
        """Ends the body. Returns the variables of the lanes that left by the loop's condition."""
        code = self.code
        if code.mask is not False:
            for name, value in code.ambient.items():
                if name not in self._ambient and _known(value) is not _known(self._ambient_at_top[name]):
                    code.facts["changes", self.key, name] = code.is_outdated = True
            self._back = _Arrival(code.reserve(), code.mask, variables | code.ambient, False, True, None)
            for name in list(self._carried):
                self._pass_on(name)
            if self._lanes:
                self._lanes.store(code.mask)
                code.jump_if(any_lane(code.mask).ref, self._head)
            else:
                code.jump(self._head)
        code.loop_depth -= 1
        return self.done.close()

    def _carry(self, name: str) -> Any:
        code, initial = self.code, now(self._initial.get(name, UNBOUND))
        as_list = ("list", self.key, name)
        if isinstance(initial, LocalList) and name == "_items":  # A comprehension's own list is only appended to.
            return initial
        is_list = isinstance(initial, LocalList) or as_list in code.facts
        value = self._carry_list(name, initial) if is_list else self._carry_numbers(name, initial)
        if self._back:
            self._laters[name].settle(value)  # Working out the next value may need this one.
            self._pass_on(name)
        return value

    def _pass_on(self, name: str) -> None:
        assert self._back
        variables = self._back.variables
        with self.code.at(self._back.spot, self._back.mask):
            self._carried[name](now(variables.get(name, UNBOUND)), variables)

    def _carry_list(self, name: str, initial: Any) -> LocalList:
        code, origin = self.code, (self.key, name)
        with code.at(self._entry, self._entry_mask):
            carried = LocalList.blank(code, origin, _common_length([initial]))
            _copy(carried, initial, [v for other, v in self._initial.items() if other != name], self.outside)

        def pass_on(value: Any, variables: Variables) -> None:
            if isinstance(value, LocalList) and value.home is carried.home:
                return
            if isinstance(value, LocalList) and value.home.origin in [(self.key, other) for other in self._carried]:
                raise Refusal(f"'{name}' takes over a list that this loop also replaces. Copy it with list(...).")
            if not carried.home.grows and _common_length([carried, value]) is None:
                raise code.learn(("grows", origin))
            _copy(carried, value, [v for other, v in variables.items() if other != name])

        self._carried[name] = pass_on
        return carried

    def _carry_numbers(self, name: str, initial: Any) -> Any:
        code, fact = self.code, ("shape", self.key, name)
        shape = shapes.loosened(shapes.join(shapes.shape_of(initial), code.facts.get(fact)))
        slots = [(self.key, name, at) for at, _ in enumerate(shapes.spans(code, shape))]
        spans = [slot_span(code, slot, span.kind) for slot, span in zip(slots, shapes.spans(code, shape), strict=True)]
        # Draws are counted once for all lanes until that proves wrong, since most loops draw the same in each.
        shared = name in self._ambient and ("varies", self.key, name) not in code.facts
        cells = [Cell(code, replace(span, varying=not shared)) for span in spans]

        def store(value: Any) -> None:
            for cell, slot, number in zip(cells, slots, shapes.flatten(code, value, shape), strict=True):
                if shared and ar.is_varying(number):
                    code.facts["varies", self.key, name] = code.is_outdated = True
                cell.store(0 if number is UNSET else admit(code, number, cell.span, slot))

        def pass_on(value: Any, variables: Variables) -> None:
            if isinstance(value, LocalList):
                raise code.learn(("list", self.key, name))
            if isinstance(value, Items) and isinstance(shape, shapes.Row) and len(value.items) > len(shape.items):
                if not value.origins:
                    raise Refusal(f"The tuple '{name}' grows in this loop. Use a list.")
                code.facts.update({("grows", origin): True for origin in value.origins})
                raise code.learn(("list", self.key, name))
            if not shapes.covers(shape, shapes.shape_of(value)):
                raise code.learn(fact, shapes.join(shape, shapes.shape_of(value)))
            store(value)

        self._carried[name] = pass_on
        with code.at(self._entry, self._entry_mask):
            store(initial)
        with code.at(self._top):
            return shapes.rebuild(shape, (cell.load() for cell in cells))
