"""Loops that run at run time, and the variables that they carry from one pass to the next."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.instructions import I64, VOID, Lines
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.number import BOOL, Num, Span, Truth, is_varying
from simulator._compiler.python.flow import Junction, Later, has_other_name, known, now
from simulator._compiler.python.lists import ListStorage, LocalList, common_length, with_lists_replaced
from simulator._compiler.python.shapes import ItemsShape, Shape, Union, loosened
from simulator._compiler.python.trace import Trace, Variables
from simulator._compiler.python.values import (
    CARRIED,
    CONSTANT,
    INSIDE,
    UNBOUND,
    Items,
    Site,
    Value,
    alternatives,
    cases_of,
    reached_from,
)
from simulator._machine import layout

ENDLESS = f"This loop never ends: the turn has taken {layout.MOST_LOOP_STEPS:,} steps. Check its way out."
_LONGEST_CARRIED_ROW = 64


class Pausing(Protocol):
    """Takes the last few lanes out of a loop, to bring them back in a later run of it."""

    def enter(self, changed_ambient: Sequence[str]) -> None: ...

    def carry(self, value: Value, cells: list[StackCell]) -> None:
        """Before the loop, where the cells of a variable have just been given their first values."""

    def goes_on(self) -> Truth: ...

    def leave(self) -> None: ...


class Loop:
    """`names` are the variables that its body assigns. `diverges` says that lanes may leave at different times."""

    def __init__(
        self,
        trace: Trace,
        key: Site,
        variables: Variables,
        names: Iterable[str],
        diverges: bool,
        outside: Sequence[Value],
        pause: Pausing | None = None,
    ) -> None:
        code, self.pause = trace.code, pause
        self.ambient = [name for name in trace.ambient if (key, name) in trace.facts.changed_ambient]
        if pause:
            pause.enter(self.ambient)
        self.trace, self.code, self.key, self.outside = trace, code, key, outside
        self.around = list(trace.loop_keys)
        self.entry, self.initial, self.entry_mask = code.reserve(), variables | trace.ambient, code.mask
        self._lanes = StackCell(code, Span(BOOL, varying=True)) if diverges and code.lanes > 1 else None
        self.done = Junction(trace, (key, "done"), variables, outside)  # By its condition, not by break.
        if self._lanes:
            self._lanes.store(code.mask)
        self._head = code.label()
        code.place(self._head)
        self.start = trace.effects.now()
        trace.loop_starts.append(self.start)
        trace.loop_keys.append(key)
        code.loops += 1
        trace.loops_made += 1
        if self._lanes:
            code.mask = self._lanes.load()
        self.top = code.reserve()
        self.final: Variables | None = None  # At the end of a pass, if any gets there.
        self.heirs: dict[ListStorage, list[ListStorage | None]] = {}  # What each list of a pass lives on in.
        self._carriers: list[_Carrier] = []
        self._laters = {
            name: Later(partial(self._carry, name), [self.initial.get(name)]) for name in [*names, *self.ambient]
        }
        self.variables = variables | {name: self._laters[name] for name in names}
        trace.ambient = self._ambient_at_top = trace.ambient | {name: self._laters[name] for name in self.ambient}

    def go_on_while(self, condition: Truth, variables: Variables) -> None:
        code, mask, stay = self.code, self.code.mask, self.code.label()
        if is_varying(condition):
            code.mask = ar.all_of(mask, ar.negate(condition))
            self.done.arrive(variables)
            mask = ar.all_of(mask, condition)
            code.jump_if(code.shared(mask), self.done.label, wanted=False)
        elif condition is not True:
            code.jump_if(code.shared(condition), stay)
            self.done.arrive(variables)
            code.jump(self.done.label)
            code.place(stay)
        code.mask = mask

    def burn_fuel(self) -> None:
        code = self.code
        left = code.binary("sub", code.load(I64, code.fuel), 1)
        code.store(left, code.fuel)
        empty = Num(code, code.compare("slt", left, 0), BOOL)
        if code.lanes == 1:
            code.check(empty, ENDLESS, is_limit=True)
        else:
            self.give_up_if(empty)

    def give_up_if(self, condition: Truth) -> None:
        """The lanes that are still in the loop are then in trouble."""
        code, fine = self.code, self.code.label()
        code.jump_if(code.shared(condition), fine, wanted=False)
        code.check(code.mask, ENDLESS)
        code.do(ir.Branch(VOID, (), (self.done.label,)))
        code.lines.append(fine)
        self.done.fallen_into = True

    def close(self, variables: Variables) -> Variables | None:
        """Ends the body. Returns the variables of the lanes that left by the loop's condition."""
        trace, code = self.trace, self.code
        if code.mask is not False:
            for name, value in self._ambient_at_top.items():
                if name not in self.ambient and known(value) is not known(trace.ambient[name]):
                    keys = trace.loop_keys if name in trace.counters else [self.key]  # That saves a trace for each.
                    trace.facts.changed_ambient.update((key, name) for key in keys)
                    trace.is_outdated = True
            # All that the next pass starts from is read before any of it is written.
            self.reading, self.writing, self.final_mask = code.reserve(), code.reserve(), code.mask
            self.final = variables | trace.ambient
            for carrier in list(self._carriers):
                carrier.pass_on()
            if self._lanes:
                self._lanes.store(code.mask)
                code.jump_if(code.shared(self.pause.goes_on() if self.pause else code.mask), self._head)
                if self.pause:
                    self.pause.leave()
            else:
                code.jump(self._head)
        trace.loop_starts.pop()
        trace.loop_keys.pop()
        return self.done.close()

    def _carry(self, name: str) -> Value:
        carrier = _Carrier(self, name)
        self._carriers.append(carrier)
        if self.final is not None:
            self._laters[name].settle(carrier.value)  # Working out the next value may need this one.
            carrier.pass_on()
        return carrier.value


class _Carrier:
    """One variable, in cells. A list made in a pass would be made anew in the next, so it is copied.

    A list from before the loop that has another name stays where it is.
    """

    def __init__(self, loop: Loop, name: str) -> None:
        self.loop, self.name, self.trace = loop, name, loop.trace
        self.key = key = loop.key, name
        trace, code, facts = loop.trace, loop.code, loop.trace.facts
        initial = now(loop.initial.get(name, UNBOUND))
        self._holders = [*(value for other, value in loop.initial.items() if other != name), *loop.outside]
        self._loops_around = loop.around if name in trace.counters else []
        self.list: LocalList | None = None
        with code.at(loop.entry, loop.entry_mask):
            if self._kind_of_list(initial):
                copied = [case for case in cases_of(initial) if self._is_copied(case)]
                self._make_list([case for case in copied if isinstance(case, LocalList | Items)])
                initial = self._with_list_copied(initial, loop.entry)
            shape = trace.shapes.join(trace.shapes.of(initial), trace.shapes.recalled(facts.carried_shapes.get(key)))
            self.shape = loosened(shape)
            # Draws are counted once for all lanes until that proves wrong, since most loops draw the same in each.
            self._is_shared = name in loop.ambient and key not in facts.varying_ambient
            spans = [trace.widths.span((key, at), span.kind) for at, span in enumerate(trace.shapes.spans(self.shape))]
            self._cells = [StackCell(code, replace(span, varying=not self._is_shared)) for span in spans]
            self._store(initial)
        with code.at(loop.top):
            value = trace.shapes.rebuild(self.shape, (cell.load() for cell in self._cells))
            if self.list:
                value = trace.shapes.choose(
                    [(holds, self.list if case is CARRIED else case) for holds, case in alternatives(value)]
                )
        self.value = value
        if loop.pause and name not in loop.ambient:
            with code.at(loop.entry):
                loop.pause.carry(value, self._cells)

    def _kind_of_list(self, initial: Value) -> type | None:
        known_kinds = self.trace.facts.carried_lists
        if (
            self.key not in known_kinds
            and isinstance(initial, LocalList)
            and not has_other_name(initial, self._holders)
        ):
            known_kinds[self.key] = initial.cls
        return known_kinds.get(self.key)

    def _make_list(self, first: list[LocalList | Items]) -> None:
        kind = self.trace.facts.carried_lists[self.key]
        self.list = LocalList.blank(self.trace, self.key, common_length(list(first)), kind)
        self.list.storage.stand_for_others(self.loop.start)

    def _is_young(self, items: LocalList) -> bool:
        return items.storage.born >= self.loop.start

    def _is_copied(self, case: Value) -> bool:
        if not isinstance(case, LocalList | Items) or case.cls is not self.trace.facts.carried_lists.get(self.key):
            return False
        if isinstance(case, LocalList):
            return self._is_young(case) or not has_other_name(case, self._holders)
        holds_lists = any(isinstance(part, LocalList) for part in reached_from(case))
        return not holds_lists and not has_other_name(case, self._holders)

    def _with_list_copied(self, value: Value, spot: Lines) -> Value:
        options = []
        for holds, case in alternatives(value):
            if isinstance(case, LocalList | Items) and self._is_copied(case):
                self._copy(holds, case, spot)
                case = CARRIED
            options.append((holds, case))
        return self.trace.shapes.choose(options)

    def _copy(self, holds: Truth, source: LocalList | Items, spot: Lines) -> None:
        loop, code, target = self.loop, self.loop.code, self.list
        assert target
        if not target.storage.grows and common_length([target, source]) is None:
            raise self.trace.facts.growing.learn(self.key)
        if isinstance(source, LocalList) and self._is_young(source):
            self._bequeath(source.storage, target.storage)
            if source.storage is target.storage:
                return
            if source.storage.born == loop.start:  # Another variable's, which is about to be overwritten.
                staged = LocalList.blank(self.trace, (self.key, "staged"), common_length([source]), source.cls)
                staged.become(source)
                source = staged
        with code.at(spot, code.mask), code.when(holds):
            target.become(source)

    def _bequeath(self, source: ListStorage, heir: ListStorage | None) -> None:
        """A list that lives on under two names has become two lists, which nobody may notice."""
        heirs = self.loop.heirs.setdefault(source, [])
        heirs.append(heir)
        if len(heirs) > 1 or source.is_shared:
            for storage in filter(None, heirs):
                storage.share()

    def _frozen_if_young(self, items: LocalList) -> Value:
        if not self._is_young(items):
            return items
        self._bequeath(items.storage, None)
        return items.frozen()

    def _store(self, value: Value) -> None:
        trace = self.trace
        for at, (cell, number) in enumerate(zip(self._cells, trace.shapes.flatten(value, self.shape), strict=True)):
            if self._is_shared and is_varying(number):
                trace.facts.varying_ambient.update((key, self.name) for key in [self.loop.key, *self._loops_around])
                trace.is_outdated = True
            elif number is None:
                cell.store(0)
            else:
                cell.store(trace.widths.admit(number, cell.span, (self.key, at)))

    def pass_on(self) -> None:
        loop, trace, facts = self.loop, self.trace, self.trace.facts
        assert loop.final is not None
        value = now(loop.final.get(self.name, UNBOUND))
        self._holders = [*(value for other, value in loop.final.items() if other != self.name), *loop.outside]
        with loop.code.at(loop.reading, loop.final_mask):
            if self.list:
                value = self._with_list_copied(value, loop.writing)
            elif young := [case for case in cases_of(value) if isinstance(case, LocalList) and self._is_young(case)]:
                facts.carried_shapes.pop(self.key, None)
                raise facts.carried_lists.learn(self.key, young[0].cls)
            value = with_lists_replaced(trace, value, self._frozen_if_young)
            shape = trace.shapes.of(value)
            if not trace.shapes.covers(self.shape, shape):
                self._check_growth(shape)
                raise facts.carried_shapes.learn(self.key, loosened(trace.shapes.join(self.shape, shape)))
            self._store(value)

    def _check_growth(self, shape: Shape) -> None:
        """Items that are longer after each pass never settle into one shape."""
        before = {row.kind: len(row.items) for row in _rows(self.shape)}
        for row in _rows(shape):
            if len(row.items) > before.get(row.kind, len(row.items)):
                if origins := row.origins - {CONSTANT, INSIDE} - self.trace.facts.growing:
                    self.trace.facts.carried_shapes.pop(self.key, None)
                    raise self.trace.facts.growing.learn(*origins)
                if len(row.items) > _LONGEST_CARRIED_ROW:
                    raise Refusal(
                        f"The {row.kind.__name__} '{self.name}' grows in this loop. Append to a list instead."
                    )


def _rows(shape: Shape) -> list[ItemsShape]:
    return [case for case in (shape.parts if isinstance(shape, Union) else [shape]) if isinstance(case, ItemsShape)]
