"""Traces a game without its strategies and measures, and tags what the later passes must find.

A tag is a comment, alone or after an instruction:

    ;@ask SOURCE SEAT    a question. The code after it reads the answer
    ;@draw               the next lines draw
    ;@from SOURCE OWNER  this value also stems from a source: a draw, or hidden state
    ;@told SOURCE        this value is an answer, and tells its chooser nothing new
    ;@hide SOURCE OWNER VALUES...   these are about to be put into hidden state
    ;@list ARRAY LENGTH  a local list is made
    ;@open, ;@close      between these, the options are read for their chooser
    ;@described          the chosen option's numbers are written
    ;@turn, ;@standing   a turn begins; the code that tells a player's standing begins
"""

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import cast

from simulator._compiler.game.board import Address, Board, Column
from simulator._compiler.game.dice import Dice
from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.recipe import Recipe
from simulator._compiler.game.state import StateRecord
from simulator._compiler.game.tables import RowAt
from simulator._compiler.game.tracer import GameTracer
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.memory import Array, Cell, repeat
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
    bounds,
    convert,
    kind_of,
)
from simulator._compiler.ir.widths import Slot, Widths
from simulator._compiler.python import sequences
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.lists import Storage
from simulator._compiler.python.values import Home, Primitive, Value, View, cases_of, described, reached_from
from simulator._machine.learner import words
from simulator._metrics.selection import Selection
from simulator._model import chance
from simulator._model.declarations import Choice, Subset
from simulator._model.design import Design
from simulator._model.schema import PLAYER, Leaf, Owner, Path
from simulator._model.state import size_under

NOBODY = -1  # As the owner of a secret.
_ITEM_CODES = 61  # Items of several numbers are folded into so many kinds.


class Origin(Enum):
    ANSWER = auto()
    DRAW = auto()
    HIDDEN = auto()


@dataclass(frozen=True)
class Source:
    origin: Origin
    choice: int = -1
    is_foreign: bool = False  # Of an answer: it may be asked of another than the player to move.


class _Code(Code):
    counts_entries = False

    def alloca(self, type_: str) -> str:
        """Lists must outlast a stop, so none is on the stack."""
        if not type_.startswith("["):
            return super().alloca(type_)
        name, offset = self.name(), self.work_space(8 * int(type_[1:].split()[0]))
        self.entry.append(f"{name} = getelementptr inbounds i8, ptr %work, i64 {offset}")
        return name


class _Unnoted(Widths):
    def note(self, value: Number, slot: Slot) -> None:
        """A stepper has no lanes to size."""


class _Column(Column):
    def load(self, address: Address, updating: bool = False) -> Whole:
        t, value = cast(StepTracer, self.board.t), super().load(address, updating)
        if self.leaf.is_event and not updating:
            t.read_events.add(self.leaf.path)
        if not (self.leaf.hidden and isinstance(value, Num)):
            return value
        return t.tagged(value, f"from {self._source(t, 'read')} {self._owner(address)}")

    def store(self, address: Address, value: Whole, updating: bool = False) -> None:
        if self.leaf.hidden:
            t = cast(StepTracer, self.board.t)
            given = " ".join(own.ref for own in (value, *address.indices) if isinstance(own, Num))
            t.tag(f"hide {self._source(t, 'write')} {self._owner(address)} {given}")
        super().store(address, value, updating)

    def _source(self, t: "StepTracer", use: str) -> int:
        return t.source((use, t.code.where, self.leaf.path), Source(Origin.HIDDEN))

    def _owner(self, address: Address) -> str:
        return convert(self.code, address.indices[0] if self.leaf.owner is Owner.SEAT else NOBODY, "i64", False)


class _Board(Board):
    is_checked = False  # An ordinary kernel plays each game beside the stepper, and does that.

    def _column(self, leaf: Leaf, levels: int) -> Column:
        return _Column(self, leaf, levels)

    def array(self, leaf: Leaf, span: Span, shelves: int = 0) -> Array:
        array = super().array(leaf, span, shelves)
        if not shelves and leaf in self.design.layout.offsets:
            cast(StepTracer, self.t).leaves[array.base] = leaf
        return array


class _Dice(Dice):
    """Keeps the key and the count of draws in cells of its own, which no learner is shown."""

    def __init__(self, t: "StepTracer") -> None:
        super().__init__(t)
        self._t, self._first, self._drawn = t, self.code.alloca("i32"), Cell(self.code, Span(INT, 0, 2**31))
        t.private |= {self._first, self._drawn.pointer}

    def restart(self, round_: Whole, seat: Whole, extra_turns: Whole, is_new_round: Truth = True) -> None:
        super().restart(round_, seat, extra_turns, is_new_round)
        self.code.do(f"store i32 {self._start}, ptr {self._first}")
        self._drawn.store(0)

    def draw(self, count: Whole, stream: int) -> Whole:
        code, t = self.code, self._t
        t.effects.change(DICE)
        code.check(ar.outside(count, 1, chance.MOST_FACES), "There is nothing to draw from.")
        count = ar.within(ar.as_count(count), 1, chance.MOST_FACES)
        if isinstance(count, int) and count == 1:
            self._drawn.store(ar.add(self._drawn.load(), 1))
            return 0
        t.tag("draw")
        self._start, drawn = code.emit(f"load i32, ptr {self._first}"), self._drawn.load()
        self._drawn.store(ar.add(drawn, 1))
        loaded = code.emit(f"load i32, ptr {code.word(words.LOADED)}")
        is_fair = code.emit(f"icmp eq i32 {loaded}, 0")
        word = code.emit(f"select i1 {is_fair}, i32 {self._word(stream, drawn)}, i32 {loaded}")
        source = t.source((Origin.DRAW, t.here()), Source(Origin.DRAW))
        return t.tagged(self._scaled(word, count), f"from {source} {NOBODY}")


def _flags(flag: Callable[[int], bool], count: int) -> list[bool]:
    return [flag(index) for index in range(count)]


class StepTracer(GameTracer):
    board_type = _Board
    filler = 0  # Or what an earlier game left there would be seen.

    def __init__(self, facts: GameFacts, design: Design) -> None:
        recipe, code = Recipe([design], Selection(design, detail=False)), _Code(1)
        recipe.strategies, recipe.has_mistakes, recipe.has_mind, recipe.notebook = (), False, False, None
        recipe.sizes |= {name: size_under(design.rules, name) for name in design.layout.schema.size_names}
        code.work_bytes = 8 * words.FIRST_FREE
        self.leaves: dict[str, Leaf] = {}  # By their pointers.
        self.private = {code.fuel}
        self.lists: list[Storage] = []
        self.origins: list[Source] = []
        self.read_events: set[Path] = set()
        self.choices_with_rows: set[int] = set()
        self._source_numbers: dict[Hashable, int] = {}
        super().__init__(code, facts, {}, recipe)
        self.widths, self.dice = _Unnoted(code, {}), _Dice(self)

    def source(self, key: Hashable, source: Source) -> int:
        if key not in self._source_numbers:
            self._source_numbers[key] = len(self.origins)
            self.origins.append(source)
        return self._source_numbers[key]

    def tag(self, tag: str) -> None:
        self.code.lines.append(f";@{tag}")

    def tagged(self, number: Num, tag: str) -> Num:
        twin = copy.copy(number)
        twin.ref = self.code.emit(f"freeze {number.type} {number.ref} ;@{tag}")
        return twin

    def word(self, index: int, high: int, buffer: str = "%work") -> Num:
        return Num(self.code, self.code.emit(f"load i64, ptr {self.code.word(index, buffer)}"), INT, 0, high)

    def put_word(self, index: int, value: Whole, buffer: str = "%work") -> None:
        self.code.store_word(index, convert(self.code, value, "i64", False), buffer)

    def note_list(self, home: Home, length: Whole) -> None:
        assert isinstance(home, Storage)
        home.count.store(length)
        self.tag(f"list {len(self.lists)} {convert(self.code, length, 'i64', False)}")
        self.lists.append(home)

    def ask(self, choice: Choice, given: Mapping[str, Value]) -> Value:
        seat = cast(Whole, self.by_cases(given.get("player"), self._seat_of))
        options = sequences.view(self, given.get("items", given.get("options", (True, False))))
        count, number = sequences.length(self, options), list(self.board.design.game._choices).index(choice.name)
        source = self.source(object(), Source(Origin.ANSWER, number, is_foreign=seat is not self.seat))
        self.effects.change(DICE)
        if isinstance(choice, Subset):
            return self._subset(source, seat, options, count)
        self.code.check(ar.equal(count, 0), f"The choice '{choice.name}' was put with no options.")
        self._stop(source, seat, count)
        with self._opened():
            index = ar.within(self.word(words.ANSWER, HIGHEST), 0, bounds(count)[1] - 1)
            answer = self._told(sequences.item(self, options, index), source)
            if any(isinstance(self.lifted(part), RowAt) for part in reached_from(answer)):
                self.choices_with_rows.add(number)
            numbers = [*self._numbers_of(answer, seat), *[0] * words.OPTION_NUMBERS]
            for at in range(words.OPTION_NUMBERS):
                self.put_word(words.OPTION + at, numbers[at])
        self.tag("described")
        return answer

    def _subset(self, source: int, seat: Whole, items: View, count: Whole) -> Value:
        def list_item(index: Whole) -> None:
            first, *rest = self._numbers_of(sequences.item(self, items, index), seat) or [0]
            for number in rest:
                folded = [maths.modulo(self.code, own, _ITEM_CODES) for own in (first, number)]
                first = maths.modulo(self.code, ar.add(ar.multiply(folded[0], 7), folded[1]), _ITEM_CODES)
            self._area(words.ITEMS, INT).store([index], first)

        def flag(t: StepTracer, index: Whole) -> Num:
            return t.tagged(t._area(words.FLAGS, BOOL).load([index]), f"told {source}")

        self.code.check(ar.less(words.MOST_ITEMS, count), words.TOO_MANY_ITEMS, is_limit=True)
        with self._opened(), self.code.when(ar.equal(Num(self.code, "%look", INT, 0, 2), 0)):
            repeat(self.code, count, list_item)
        self._stop(source, seat, count)
        with self._opened():
            return self.run(_flags, Primitive(flag), self._told(count, source))

    def _stop(self, source: int, seat: Whole, count: Whole) -> None:
        self.put_word(words.OPTIONS, count)
        self.tag(f"ask {source} {convert(self.code, seat, 'i64', False)}")

    def _area(self, first: int, kind: Kind) -> Array:
        return Array(self.code, self.code.word(first), [words.MOST_ITEMS], Span(kind))

    @contextmanager
    def _opened(self) -> Iterator[None]:
        self.tag("open")
        try:
            yield
        finally:
            self.tag("close")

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
        told = [self.tagged(own, f"told {source}") if isinstance(own, Num) else own for own in numbers]
        return self.shapes.rebuild(shape, iter(told))

    def _numbers_of(self, option: Value, chooser: Whole) -> list[Whole]:
        """A player is counted round the table from the chooser."""
        if isinstance(option, int):
            return [option]
        numbers: list[Whole] = []
        for own in self.shapes.flatten(option, self.shapes.of(option)):
            if own is not None and kind_of(own) == FLOAT:
                scaled = self.code.emit(f"fmul double {convert(self.code, own, 'double', False)}, 16.0")
                own = Num(
                    self.code, self.code.intrinsic("fptosi.sat.i64", "i64", ("double", scaled)), INT, LOWEST, HIGHEST
                )
            numbers.append(cast(Whole, 0 if own is None else own))
        if numbers and any(map(_is_player, cases_of(option))):
            numbers[-1] = maths.modulo(self.code, ar.subtract(numbers[-1], chooser), self.board.design.players)
        return numbers


def _is_player(value: Value) -> bool:
    return isinstance(value, StateRecord) and value.home.part.path == PLAYER
