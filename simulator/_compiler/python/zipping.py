"""zip, which asks each of its sources in turn for an item, and ends at the first that has none."""

from functools import reduce
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted, Refusal
from simulator._compiler.ir.number import Truth, Whole
from simulator._compiler.python import iterators, sequences
from simulator._compiler.python.flow import Junction, now
from simulator._compiler.python.iteration import Body, Lazy, Walk, can_index, collected_early, each, indexed, is_passive
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import UNSET, Computed, Items, Value, View

_UNEQUAL = "The lists differ in length."
_TANGLED = (
    "zip cannot take items in turn from two iterators that leave some out, and here the order matters. "
    "Make one of them a list first."
)


def zipped(t: Tracer, first: Value, /, *more: Value, strict: Value = False) -> Lazy:
    if not isinstance(is_strict := t.truth(strict), bool):
        raise Refusal("zip's strict must be True or False in every game.")
    return iterators.made(t, Zipped, [first, *more], is_strict)


def mapped(t: Tracer, function: Value, items: Value, /, *more: Value) -> Lazy:
    return iterators.made(t, iterators.Mapped, [zipped(t, items, *more) if more else items], function, bool(more))


def _reaches(t: Tracer, part: View, index: Whole) -> Truth:
    return ar.less(index, sequences.length(t, part)) if isinstance(part, Items) else part.reaches(index)


class Zipped(Lazy):
    """Its one setting is `strict`."""

    @property
    def keeps_all(self) -> bool:
        return all(map(is_passive, self.sources))

    def by_index(self, t: Tracer) -> View:
        parts = [indexed(t, source) for source in self.sources]
        for part in parts[1:] if self.settings[0] else ():
            t.code.check(ar.negate(ar.equal(sequences.length(t, parts[0]), sequences.length(t, part))), _UNEQUAL)
        fixed = [part for part in parts if isinstance(part, Items)]
        if len(fixed) == len(parts) and all(part.is_dense for part in fixed):
            return Items([Items(list(group)) for group in zip(*(part.items for part in fixed), strict=False)])
        return Computed(
            lambda: reduce(ar.smaller, [sequences.length(t, part) for part in parts]),
            lambda index: Items([sequences.item(t, part, index) for part in parts]),
            lambda index: ar.all_of(*(_reaches(t, part, index) for part in parts)),
        )

    def feed(self, t: Tracer, body: Body, walk: Walk) -> None:
        if self.keeps_all:
            super().feed(t, body, walk)
            return
        # One source drives the loop, and the others are read by index. Any that has no index is collected first.
        lead = min(range(len(self.sources)), key=lambda at: (can_index(self.sources[at]), is_passive(self.sources[at])))
        others = {at: source for at, source in enumerate(self.sources) if at != lead}
        start = t.effects.now()
        early = {at: collected_early(t, source) for at, source in others.items() if not can_index(source)}
        read_early, has_effects = t.effects.reads_since(start), t.effects.changes_since(start)
        parts = [early[at] if at in early else indexed(t, source) for at, source in others.items()]
        _Driven(t, parts[:lead], parts[lead:], bool(self.settings[0])).run(self.sources[lead], body, walk)
        if has_effects or read_early & t.effects.changes_since(start):
            raise Refusal(_TANGLED)


class _Driven:
    def __init__(self, t: Tracer, before: list[View], after: list[View], is_strict: bool) -> None:
        self._t, self._frame, self._before, self._after, self._is_strict = t, t.frame, before, after, is_strict
        self._counter, self._ahead = (f".{name}{len(t.in_use)}" for name in ("index", "ahead"))

    def run(self, lead: Value, body: Body, walk: Walk) -> None:
        t, frame = self._t, self._frame
        self._end = Junction(t, (walk.key, "end"), frame.variables, t.held_outside())

        def step(item: Value) -> None:
            index = cast(Whole, now(frame.variables[self._counter]))
            for part in self._before + self._after if self._is_strict else ():
                t.code.check(ar.negate(_reaches(t, part, index)), _UNEQUAL)
            ahead = sequences.unpacked(t, now(frame.variables[self._ahead]), len(self._before)) if self._before else []
            body(Items([*ahead, item, *self._take(self._after, index)]))
            if t.code.mask is not False:
                self._start_pass(ar.add(index, 1))

        try:
            self._start_pass(0)
            each(t, lead, step, Walk(walk.key, (*walk.names, self._counter, self._ahead), leaves_early=True))
            for part in self._before + self._after if self._is_strict and t.code.mask is not False else ():
                t.code.check(_reaches(t, part, cast(Whole, now(frame.variables[self._counter]))), _UNEQUAL)
        except Aborted:
            t.code.mask = False
        if t.code.mask is not False:
            self._end.arrive(frame.variables)
        frame.variables = self._end.close() or frame.variables

    def _start_pass(self, index: Whole) -> None:
        """As in Python, the sources before the leading one are asked for their items first."""
        t = self._t
        is_due = not self._is_strict or ar.all_of(*(_reaches(t, part, index) for part in self._before))
        ahead = t.either(is_due, lambda: Items(self._take(self._before, index)), lambda: UNSET)
        self._frame.variables |= {self._counter: index, self._ahead: ahead}

    def _take(self, parts: list[View], index: Whole) -> list[Value]:
        t, items = self._t, []
        for part in parts:
            if not self._is_strict:
                t.only_if(ar.negate(_reaches(t, part, index)), lambda: self._end.arrive(self._frame.variables))
            if t.code.mask is False:
                raise Aborted
            items.append(sequences.item(t, part, index))
        return items
