"""Loops that run at run time, and the variables that they carry from one pass to the next."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import shapes
from simulator._compiler.code import Code, Refusal
from simulator._compiler.flow import Arrival, Junction, Later, Variables, common_length, copy_list, known, now
from simulator._compiler.lists import LocalList
from simulator._compiler.memory import Cell, any_lane
from simulator._compiler.shapes import Span
from simulator._compiler.values import UNBOUND, UNSET, Items
from simulator._compiler.widths import admit, slot_span
from simulator._machine import layout

ENDLESS = f"This loop never ends: the turn has taken {layout.MOST_LOOP_STEPS:,} steps. Check its way out."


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
        self._back: Arrival | None = None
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
                if name not in self._ambient and known(value) is not known(self._ambient_at_top[name]):
                    code.facts["changes", self.key, name] = code.is_outdated = True
            self._back = Arrival(code.reserve(), code.mask, variables | code.ambient, False, True, None)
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
            carried = LocalList.blank(code, origin, common_length([initial]))
            copy_list(carried, initial, [v for other, v in self._initial.items() if other != name], self.outside)

        def pass_on(value: Any, variables: Variables) -> None:
            if isinstance(value, LocalList) and value.home is carried.home:
                return
            if isinstance(value, LocalList) and value.home.origin in [(self.key, other) for other in self._carried]:
                raise Refusal(f"'{name}' takes over a list that this loop also replaces. Copy it with list(...).")
            if not carried.home.grows and common_length([carried, value]) is None:
                raise code.learn(("grows", origin))
            copy_list(carried, value, [v for other, v in variables.items() if other != name])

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
