"""Logs what goes into each shuffle and who then sees which card, so that a bot can count cards."""

from simulator._compiler.game.state import Node
from simulator._compiler.game.tables import RowAt
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.memory import Array
from simulator._compiler.ir.number import FLOAT, INT, Span, Whole, kind_of
from simulator._compiler.python.values import Storage, Value
from simulator._compiler.stepper.code import StepCode
from simulator._compiler.stepper.sources import Sources
from simulator._compiler.stepper.stepper import NUMBERS, THINGS
from simulator._machine.stepper_layout import CARD, MOST_CARD_EVENTS, CardEvent
from simulator._model.state import Labelled

_THING_CODES = 61


def labelled_leaf(holder: Storage) -> Labelled | None:
    field = holder.part.field if isinstance(holder, Node) else None
    return field if isinstance(field, Labelled) else None


class CardLog:
    """A family is the cards whose kinds are numbered alike, such as the rows of one table."""

    def __init__(self, code: StepCode, sources: Sources, is_needed: bool) -> None:
        self._code, self._sources, self.families = code, sources, list[str]()
        self.first_word = code.work_space(8 * (3 * MOST_CARD_EVENTS + 4)) // 8 if is_needed else -1

    def add(self, event: CardEvent, word: Whole, number: Whole) -> None:
        """A full log only counts on."""
        if self.first_word < 0:
            return
        with self._code.privately():
            words = Array(self._code, self._code.word(self.first_word), [3 * MOST_CARD_EVENTS + 4], Span(INT))
            self._code.private.add(words.base)
            count = ar.within(words.load([0]), 0, MOST_CARD_EVENTS)
            for at, part in enumerate((int(event), word, number), 1):
                words.store([ar.add(ar.multiply(count, 3), at)], part)
            words.store([0], ar.smaller(ar.add(count, 1), MOST_CARD_EVENTS))

    def seen(self, word: Whole, seats: Whole) -> None:
        if self.first_word >= 0 and not isinstance(word, int):
            with self._code.privately():
                is_news = ar.negate(ar.equal(ar.bitwise("and", word, seats), seats))
                is_logged = ar.all_of(is_news, ar.less(CARD, word, or_equal=True))
            with self._code.when(is_logged):
                self.add(CardEvent.SEEN, word, seats)

    def number_of(self, family: str) -> int:
        if family not in self.families:
            self.families.append(family)
        return self.families.index(family)

    def family_of(self, card: Value) -> str:
        if isinstance(card, RowAt):
            return card.storage.name
        return NUMBERS if self._sources.parts(card) == [card] else THINGS

    def kind_of(self, card: Value) -> Whole:
        """A card of several numbers gets a code, which it may share with others."""
        first, *rest = [ar.as_count(n) for n in self._sources.parts(card) if kind_of(n) != FLOAT] or [0]
        for number in rest:
            folded = [maths.modulo(self._code, part, _THING_CODES) for part in (first, number)]
            first = maths.modulo(self._code, ar.add(ar.multiply(folded[0], 13), folded[1]), _THING_CODES)
        return first
