"""Traces a game without its strategies and measures, and leaves markers for the later passes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.dice import Draws
from simulator._compiler.game.recipe import Recipe
from simulator._compiler.game.state import StateRecord
from simulator._compiler.game.tables import RowAt
from simulator._compiler.game.tracer import GameTracer
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir import maths
from simulator._compiler.ir.emitter import WORK
from simulator._compiler.ir.instructions import F64, I32, I64, VOID, Operand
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
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.tracer import HeapObject
from simulator._compiler.python.values import (
    Located,
    Primitive,
    Storage,
    TaggedUnion,
    Value,
    View,
    cases_of,
    described,
    is_static,
    reached_from,
)
from simulator._compiler.stepper import markers
from simulator._compiler.stepper.code import StepCode
from simulator._compiler.stepper.face_down import SeeingFacts
from simulator._compiler.stepper.knowledge import Knowledge
from simulator._compiler.stepper.objects import FieldList
from simulator._compiler.stepper.showing import Showing
from simulator._compiler.stepper.sources import NOBODY, Source, SourceKind, Sources
from simulator._machine import stepper_layout
from simulator._machine.stepper_layout import MOST_ITEMS, OPTION, OPTION_NUMBERS, Registers
from simulator._metrics.selection import Selection
from simulator._model import chance, referee
from simulator._model.declarations import Choice, Subset
from simulator._model.design import Design
from simulator._model.game import Game
from simulator._model.schema import PLAYER, Leaf, Path
from simulator._model.state import size_under

ENTRY, MODE = ir.FunctionParameter(I64, "entry"), ir.FunctionParameter(I64, "look")
_ITEM_CODES = 61  # Items of several numbers are folded into so many kinds.
_MOST_OF_OBJECTS, _MOST_OF_OPTIONS = 1200, 200  # Numbers that bots are shown.


class _Unnoted(Widths):
    def note(self, value: Number, slot: Slot) -> None:
        """A stepper has no lanes to size."""


class _Column(StateColumn):
    def load(self, address: StateAddress, updating: bool = False) -> Whole:
        if self.leaf.is_event and not updating:
            cast(StepTracer, self.board.t).read_events.add(self.leaf.path)
        return super().load(address, updating)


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
        source, outcome = t.sources_of_secrets.number(t.here(), Source(SourceKind.DRAW)), self.scaled(word, count)
        if t.stops_at_draws:
            given = t.word(Registers.outcome, outcome.high + 1)
            outcome = cast(
                Num, ar.select(ar.equal(given, 0), outcome, ar.within(ar.subtract(given, 1), 0, outcome.high))
            )
            t.put_word(Registers.outcome, 0)
            t.put_word(Registers.threshold, 0)
        return t.showing.drawn(cast(Whole, t.sources_of_secrets.derived(outcome, source, NOBODY)))


def _threshold(probability: float) -> int:
    return 1 + min(max(int(probability * referee.CERTAIN), 0), referee.CERTAIN)


def _flags(flag: Callable[[int], bool], count: int) -> list[bool]:
    return [flag(index) for index in range(count)]


class StepTracer(GameTracer):
    board_type = _Board
    moves_in_bulk = False  # It follows who knows each item.

    def __init__(self, facts: SeeingFacts, design: Design, stops_at_draws: bool) -> None:
        recipe, code = Recipe([design], Selection(design, detail=False)), StepCode()
        recipe.strategies, recipe.has_mistakes, recipe.has_bots, recipe.intervention = (), False, False, None
        recipe.sizes |= {name: size_under(design.rules, name) for name in design.layout.schema.size_names}
        self.stops_at_draws, self.private = stops_at_draws, code.private
        self.leaves: dict[Operand, Leaf] = {}  # By their pointers.
        self.names: dict[Operand | Storage, str] = {}  # As in the author's code.
        self.lists: list[ListStorage] = []
        self.read_events: set[Path] = set()
        self.choices_with_rows: set[int] = set()
        super().__init__(code, facts, {}, recipe)
        self.widths, self.dice = _Unnoted(code, {}), _StepDraws(self)
        self.sources_of_secrets = sources = Sources(self)
        self.knowledge = Knowledge(self.board, sources, list(self.state.nodes.values()))
        self.showing = showing = Showing(self.state, sources, self.knowledge)
        self.option_fields: FieldList | None = None
        self.primitives |= {
            Game.shuffle: Primitive(lambda t, game, items: showing.shuffle(game, items)),
            Game.reveal: Primitive(lambda t, game, shown, to=None: showing.reveal(game, shown, to)),
            lists.append: Primitive(lambda t, items, value: showing.append(items, value)),
            lists.pop: Primitive(lambda t, items, index=None: showing.pop(items, index)),
            lists.remove: Primitive(lambda t, items, value: showing.remove(items, value)),
        }
        if stops_at_draws:
            self.primitives[Game._note] = Primitive(StepTracer._note_odds)

    @cached_property
    def object_fields(self) -> FieldList:
        return FieldList(self.state, self.knowledge, _MOST_OF_OBJECTS if self.state.stored else 0)

    def _in_secret_(self, game: Value, draw: Value, argument: Value) -> Value:
        return self.showing.unseen(super()._in_secret_(game, draw, argument))

    def _show_(self, game: Value, shown: Value, seats: Whole) -> None:
        self.showing.show(shown, seats)

    def item_read(self, holder: Storage, place: Sequence[Whole], value: Value) -> Value:
        return self.knowledge.read(holder, place, value)

    def before_putting(self, holder: Storage, place: Sequence[Whole], value: Value) -> None:
        self.knowledge.before_putting(holder, place, value)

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
        if self.frame.is_authors:
            self.knowledge.note_name(value)
        super().bind(name, self._named(name, value))

    def _named(self, name: str, value: Value) -> Value:
        """What has several names keeps its first."""
        if self.frame.is_authors and not is_static(value):
            title = f"{self.frame.function.__name__}: {name}"
            for part in reached_from(value):
                numbers = (
                    part.numbers if isinstance(part, Located) else [part.tag if isinstance(part, TaggedUnion) else part]
                )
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

    def mark(self, marker: ir.Annotation) -> None:
        self.code.lines.append(marker)

    def word(self, index: int, high: int, buffer: Operand = WORK) -> Num:
        return Num(self.code, self.code.load(I64, self.code.word(index, buffer)), INT, 0, high)

    def put_word(self, index: int, value: Whole, buffer: Operand = WORK) -> None:
        self.code.store_word(index, as_word(self.code, value), buffer)

    def note_list(self, storage: Storage, length: Whole) -> None:
        assert isinstance(storage, ListStorage)
        storage.count.store(length)
        self.knowledge.note_list(storage)
        self.mark(markers.NewList(VOID, (as_word(self.code, length),), storage))
        self.lists.append(storage)

    def ask(self, choice: Choice, given: Mapping[str, Value]) -> Value:
        seat = cast(Whole, self.by_cases(given.get("player"), self._seat_of))
        options = sequences.view(self, given.get("items", given.get("options", (True, False))))
        count, number = sequences.length(self, options), list(self.board.design.game._choices).index(choice.name)
        is_foreign, sources = seat is not self.seat, self.sources_of_secrets
        source = sources.number(object(), Source(SourceKind.ANSWER, number, is_foreign))
        self.showing.offer(given.get("items", given.get("options")), seat)
        self.effects.change(DICE)
        if isinstance(choice, Subset):
            return self._subset(source, seat, options, count)
        self.code.check(ar.equal(count, 0), f"The choice '{choice.name}' was put with no options.")
        self._stop(source, seat, count)
        with self._opened():
            index = ar.within(self.word(Registers.answer, HIGHEST), 0, bounds(count)[1] - 1)
            option = sequences.item(self, options, index)
            answer = self.showing.chosen(option, sources.answered(option, source), seat)
            self._list_fields(choice, answer, seat)
            if any(isinstance(self.lifted(part), RowAt) for part in reached_from(answer)):
                self.choices_with_rows.add(number)
            numbers = [*self._numbers_of(answer, seat), *[0] * OPTION_NUMBERS]
            for at in range(OPTION_NUMBERS):
                self.put_word(OPTION + at, numbers[at])
        self.mark(markers.Described(VOID, ()))
        return answer

    def _list_fields(self, choice: Choice, answer: Value, seat: Whole) -> None:
        """An object's place tells nothing, so a look ahead shows its fields."""
        if any(isinstance(part, HeapObject) for part in reached_from(answer)):
            self.option_fields = self.option_fields or FieldList(self.state, self.knowledge, _MOST_OF_OPTIONS)
            with self.code.when(ar.nonzero(Num(self.code, MODE, INT, 0, 2))):
                self.option_fields.list_option(choice.name, answer, seat)

    def _subset(self, source: int, seat: Whole, items: View, count: Whole) -> Value:
        def list_item(index: Whole) -> None:
            first, *rest = self._numbers_of(sequences.item(self, items, index), seat) or [0]
            for number in rest:
                folded = [maths.modulo(self.code, part, _ITEM_CODES) for part in (first, number)]
                first = maths.modulo(self.code, ar.add(ar.multiply(folded[0], 7), folded[1]), _ITEM_CODES)
            self._area(stepper_layout.ITEMS, INT).store([index], first)

        def flag(t: StepTracer, index: Whole) -> Value:
            return t.sources_of_secrets.answered(t._area(stepper_layout.FLAGS, BOOL).load([index]), source)

        self.code.check(ar.less(MOST_ITEMS, count), stepper_layout.TOO_MANY_ITEMS, is_limit=True)
        with self._opened(), self.code.when(ar.equal(Num(self.code, MODE, INT, 0, 2), 0)):
            repeat(self.code, count, list_item)
        self._stop(source, seat, count)
        with self._opened():
            return self.run(_flags, Primitive(flag), self.sources_of_secrets.answered(count, source))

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
