"""Traces a game without its strategies and measures, and leaves markers for the later passes."""

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.dice import Draws
from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.recipe import Recipe
from simulator._compiler.game.state import StateRecord
from simulator._compiler.game.tables import RowAt
from simulator._compiler.game.tracer import GameTracer
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir import maths
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.emitter import WORK, word_of
from simulator._compiler.ir.instructions import F64, I8, I32, I64, POINTER, VOID, Instruction, Operand, Type
from simulator._compiler.ir.memory import Array, StackCell, repeat
from simulator._compiler.ir.number import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    Kind,
    Num,
    Number,
    Span,
    Truth,
    Whole,
    as_word,
    bounds,
    convert,
    kind_of,
)
from simulator._compiler.ir.widths import Slot, Widths
from simulator._compiler.python import sequences
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.lists import ListStorage, LocalList
from simulator._compiler.python.values import (
    Located,
    OneOf,
    Primitive,
    Storage,
    Value,
    View,
    cases_of,
    described,
    is_static,
    reached_from,
)
from simulator._compiler.stepper import markers
from simulator._machine import stepper_layout
from simulator._machine.stepper_layout import MOST_ITEMS, OPTION, OPTION_NUMBERS, Registers
from simulator._metrics.selection import Selection
from simulator._model import chance, referee
from simulator._model.declarations import Choice, Subset
from simulator._model.design import Design
from simulator._model.game import Game
from simulator._model.schema import PLAYER, Leaf, Owner, Path
from simulator._model.state import size_under

ENTRY, MODE = ir.FunctionParameter(I64, "entry"), ir.FunctionParameter(I64, "look")
NOBODY = -1  # As the owner of a secret.
_ITEM_CODES = 61  # Items of several numbers are folded into so many kinds.


class SourceKind(Enum):
    ANSWER = auto()
    DRAW = auto()
    HIDDEN = auto()


@dataclass(frozen=True)
class Source:
    kind: SourceKind
    choice: int = -1
    is_foreign: bool = False  # Of an answer: it may be asked of another than the player to move.


class _Code(Code):
    counts_entries = False

    def alloca(self, item: Type, count: int | None = None) -> Instruction:
        """Lists must outlast a stop, so none is on the stack."""
        if count is None:
            return super().alloca(item)
        return self.at_entry(ir.Offset(POINTER, (WORK, word_of(self.work_space(8 * count))), I8))


class _Unnoted(Widths):
    def note(self, value: Number, slot: Slot) -> None:
        """A stepper has no lanes to size."""


class _Column(StateColumn):
    def load(self, address: StateAddress, updating: bool = False) -> Whole:
        t, value = cast(StepTracer, self.board.t), super().load(address, updating)
        if self.leaf.is_event and not updating:
            t.read_events.add(self.leaf.path)
        if not (self.leaf.hidden and isinstance(value, Num)) or self.board.is_tidying:
            return value
        return t.derived(value, self._source(t, "read"), self._owner(address))

    def store(self, address: StateAddress, value: Whole, updating: bool = False) -> None:
        if self.leaf.hidden:
            t = cast(StepTracer, self.board.t)
            given = [number.ref for number in (value, *address.indices) if isinstance(number, Num)]
            t.mark(markers.Hide(VOID, (self._owner(address), *given), self._source(t, "write")))
        super().store(address, value, updating)

    def _source(self, t: "StepTracer", use: str) -> int:
        return t.source((use, t.code.where, self.leaf.path), Source(SourceKind.HIDDEN))

    def _owner(self, address: StateAddress) -> Operand:
        return as_word(self.code, address.indices[0] if self.leaf.owner is Owner.SEAT else NOBODY)


class _Board(StateBoard):
    is_checked = False  # An ordinary kernel plays each game beside the stepper, and does that.

    def _column(self, leaf: Leaf, levels: int) -> StateColumn:
        return _Column(self, leaf, levels)

    def array(self, leaf: Leaf, span: Span, snapshots: int = 0) -> Array:
        array = super().array(leaf, span, snapshots)
        if not snapshots and leaf in self.design.layout.offsets:
            cast(StepTracer, self.t).leaves[array.base] = leaf
        return array


class _StepDraws(Draws):
    """Keeps the key and the count of draws in cells of its own, which no seat is shown."""

    def __init__(self, t: "StepTracer") -> None:
        super().__init__(t)
        self._t, self._first, self._drawn = t, self.code.alloca(I32), StackCell(self.code, Span(INT, 0, 2**31))
        t.private |= {self._first, self._drawn.pointer}

    def restart(self, round_: Whole, seat: Whole, extra_turns: Whole, is_new_round: Truth = True) -> None:
        super().restart(round_, seat, extra_turns, is_new_round)
        self.code.store(self._start, self._first)
        self._drawn.store(0)

    def draw(self, count: Whole, stream: int) -> Whole:
        code, t = self.code, self._t
        t.effects.change(DICE)
        code.check(ar.outside(count, 1, chance.MOST_FACES), "There is nothing to draw from.")
        count = ar.within(ar.as_count(count), 1, chance.MOST_FACES)
        if isinstance(count, int) and count == 1:
            self._drawn.store(ar.add(self._drawn.load(), 1))
            return 0
        if t.stops_at_draws:
            t.put_word(Registers.options, count)
        t.mark(markers.BeforeDraw(VOID, (), t.function))
        self._start, drawn = code.load(I32, self._first), self._drawn.load()
        self._drawn.store(ar.add(drawn, 1))
        loaded = code.load(I32, code.word(Registers.loaded_dice))
        word = code.select(code.compare("eq", loaded, 0), self._word(stream, drawn), loaded)
        source, outcome = t.source((SourceKind.DRAW, t.here()), Source(SourceKind.DRAW)), self._scaled(word, count)
        if t.stops_at_draws:
            given = t.word(Registers.outcome, outcome.high + 1)
            outcome = cast(
                Num, ar.select(ar.equal(given, 0), outcome, ar.within(ar.subtract(given, 1), 0, outcome.high))
            )
            t.put_word(Registers.outcome, 0)
            t.put_word(Registers.threshold, 0)
        return t.derived(outcome, source, word_of(NOBODY))


def _threshold(probability: float) -> int:
    return 1 + min(max(int(probability * referee.CERTAIN), 0), referee.CERTAIN)


def _flags(flag: Callable[[int], bool], count: int) -> list[bool]:
    return [flag(index) for index in range(count)]


class StepTracer(GameTracer):
    board_type = _Board
    filler = 0  # Or what an earlier game left there would be seen.

    def __init__(self, facts: GameFacts, design: Design, stops_at_draws: bool) -> None:
        recipe, code = Recipe([design], Selection(design, detail=False)), _Code(1)
        recipe.strategies, recipe.has_mistakes, recipe.has_bots, recipe.intervention = (), False, False, None
        recipe.sizes |= {name: size_under(design.rules, name) for name in design.layout.schema.size_names}
        code.work_bytes, self.stops_at_draws = 8 * stepper_layout.FIRST_FREE, stops_at_draws
        self.leaves: dict[Operand, Leaf] = {}  # By their pointers.
        self.private: set[Operand] = {code.fuel}  # Locals of our own, which no seat is shown.
        self.names: dict[Operand | Storage, str] = {}  # As in the author's code.
        self.lists: list[ListStorage] = []
        self.secret_sources: list[Source] = []
        self.read_events: set[Path] = set()
        self.choices_with_rows: set[int] = set()
        self._source_numbers: dict[Hashable, int] = {}
        super().__init__(code, facts, {}, recipe)
        self.widths, self.dice = _Unnoted(code, {}), _StepDraws(self)
        if stops_at_draws:
            self.primitives[Game._note] = Primitive(StepTracer._note_odds)

    def _note_odds(self, game: Value, what: str, value: Value, player: Value = None) -> None:
        if what == "chance" and player is None:
            self.put_word(Registers.threshold, cast(Whole, self.run(_threshold, value)))

    @property
    def function(self) -> str:
        """The author's that is running."""
        names = (frame.function.__name__ for frame in reversed(self.frames) if frame.is_authors)
        return next(names, "the referee")

    def look_up(self, name: str) -> Value:
        return self._named(name, super().look_up(name))

    def bind(self, name: str, value: Value) -> None:
        super().bind(name, self._named(name, value))

    def _named(self, name: str, value: Value) -> Value:
        """What has several names keeps its first."""
        if self.frame.is_authors and not is_static(value):
            title = f"{self.frame.function.__name__}: {name}"
            for part in reached_from(value):
                numbers = part.numbers if isinstance(part, Located) else [part.tag if isinstance(part, OneOf) else part]
                for number in numbers:
                    if isinstance(number, Num):
                        self.names.setdefault(number.ref, title)
                if isinstance(part, LocalList):
                    self.names.setdefault(part.storage, title)
        return value

    def collect_garbage(self) -> None:
        """A look ahead leaves it for later."""
        if self.state.heaps.all:
            with self.code.when(ar.equal(Num(self.code, MODE, INT, 0, 2), stepper_layout.PLAY)):
                self.state.collect_garbage()

    def source(self, key: Hashable, source: Source) -> int:
        if key not in self._source_numbers:
            self._source_numbers[key] = len(self.secret_sources)
            self.secret_sources.append(source)
        return self._source_numbers[key]

    def mark(self, marker: ir.Annotation) -> None:
        self.code.lines.append(marker)

    def derived(self, number: Num, source: int, owner: Operand) -> Num:
        return self._through(number, markers.Derived(number.ref.type, (number.ref, owner), source))

    def _answered(self, number: Num, source: int) -> Num:
        return self._through(number, markers.AnswerCopy(number.ref.type, (number.ref,), source))

    def _through(self, number: Num, instruction: Instruction) -> Num:
        twin = copy.copy(number)
        twin.ref = self.code.emit(instruction)
        return twin

    def word(self, index: int, high: int, buffer: Operand = WORK) -> Num:
        return Num(self.code, self.code.load(I64, self.code.word(index, buffer)), INT, 0, high)

    def put_word(self, index: int, value: Whole, buffer: Operand = WORK) -> None:
        self.code.store_word(index, as_word(self.code, value), buffer)

    def note_list(self, storage: Storage, length: Whole) -> None:
        assert isinstance(storage, ListStorage)
        storage.count.store(length)
        self.mark(markers.NewList(VOID, (as_word(self.code, length),), storage))
        self.lists.append(storage)

    def ask(self, choice: Choice, given: Mapping[str, Value]) -> Value:
        seat = cast(Whole, self.by_cases(given.get("player"), self._seat_of))
        options = sequences.view(self, given.get("items", given.get("options", (True, False))))
        count, number = sequences.length(self, options), list(self.board.design.game._choices).index(choice.name)
        source = self.source(object(), Source(SourceKind.ANSWER, number, is_foreign=seat is not self.seat))
        self.effects.change(DICE)
        if isinstance(choice, Subset):
            return self._subset(source, seat, options, count)
        self.code.check(ar.equal(count, 0), f"The choice '{choice.name}' was put with no options.")
        self._stop(source, seat, count)
        with self._opened():
            index = ar.within(self.word(Registers.answer, HIGHEST), 0, bounds(count)[1] - 1)
            answer = self._told(sequences.item(self, options, index), source)
            if any(isinstance(self.lifted(part), RowAt) for part in reached_from(answer)):
                self.choices_with_rows.add(number)
            numbers = [*self._numbers_of(answer, seat), *[0] * OPTION_NUMBERS]
            for at in range(OPTION_NUMBERS):
                self.put_word(OPTION + at, numbers[at])
        self.mark(markers.Described(VOID, ()))
        return answer

    def _subset(self, source: int, seat: Whole, items: View, count: Whole) -> Value:
        def list_item(index: Whole) -> None:
            first, *rest = self._numbers_of(sequences.item(self, items, index), seat) or [0]
            for number in rest:
                folded = [maths.modulo(self.code, part, _ITEM_CODES) for part in (first, number)]
                first = maths.modulo(self.code, ar.add(ar.multiply(folded[0], 7), folded[1]), _ITEM_CODES)
            self._area(stepper_layout.ITEMS, INT).store([index], first)

        def flag(t: StepTracer, index: Whole) -> Num:
            return t._answered(t._area(stepper_layout.FLAGS, BOOL).load([index]), source)

        self.code.check(ar.less(MOST_ITEMS, count), stepper_layout.TOO_MANY_ITEMS, is_limit=True)
        with self._opened(), self.code.when(ar.equal(Num(self.code, MODE, INT, 0, 2), 0)):
            repeat(self.code, count, list_item)
        self._stop(source, seat, count)
        with self._opened():
            return self.run(_flags, Primitive(flag), self._told(count, source))

    def _stop(self, source: int, seat: Whole, count: Whole) -> None:
        self.put_word(Registers.options, count)
        self.mark(markers.Ask(VOID, (as_word(self.code, seat),), source, self.function))

    def _area(self, first: int, kind: Kind) -> Array:
        return Array(self.code, self.code.word(first), [MOST_ITEMS], Span(kind))

    @contextmanager
    def _opened(self) -> Iterator[None]:
        self.mark(markers.OptionsOpen(VOID, ()))
        try:
            yield
        finally:
            self.mark(markers.OptionsClose(VOID, ()))

    def _seat_of(self, player: Value) -> Whole:
        if player is None:
            return self.seat
        if not _is_player(player):
            self.wrong(f"A choice is put to a player, not to {described(player)}.")
        return cast(StateRecord, player).numbers[0]

    def _told(self, value: Value, source: int) -> Value:
        shape = self.shapes.of(value)
        numbers = cast(Sequence[Number], self.shapes.flatten(value, shape))
        if not numbers:
            return value
        told = [self._answered(number, source) if isinstance(number, Num) else number for number in numbers]
        return self.shapes.rebuild(shape, iter(told))

    def _numbers_of(self, option: Value, chooser: Whole) -> list[Whole]:
        """A player is counted round the table from the chooser."""
        if isinstance(option, int):
            return [option]
        numbers: list[Whole] = []
        for number in self.shapes.flatten(option, self.shapes.of(option)):
            if number is not None and kind_of(number) == FLOAT:
                scaled = self.code.binary("fmul", convert(self.code, number, F64, False), 16)
                number = Num(self.code, self.code.intrinsic("fptosi.sat.i64", I64, scaled), INT, LOWEST, HIGHEST)
            numbers.append(cast(Whole, 0 if number is None else number))
        if numbers and any(map(_is_player, cases_of(option))):
            numbers[-1] = maths.modulo(self.code, ar.subtract(numbers[-1], chooser), self.board.design.players)
        return numbers


def _is_player(value: Value) -> bool:
    return isinstance(value, StateRecord) and value.storage.part.path == PLAYER
