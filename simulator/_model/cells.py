"""The types of a table's cells. Each parses a sheet's text, and converts to and from JSON."""

import re
import types
import typing
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Any

from simulator._model import dice_notation
from simulator._model.dice import Dice, PastLimits
from simulator._model.options import LARGEST_OPTION
from simulator._model.parsing import exact_number
from simulator._sheets.lists import items_in
from simulator._sheets.names import Names
from simulator._sheets.sheet import NOTHING

_DASH = r"(?:[-–—]| [-–—] |[-–—] | ?\.\. ?| ?\bto\b ?)"  # After a space and before a digit, it is a minus.
_RANGE = re.compile(rf"(-?\d+){_DASH}(-?\d+)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d( [\d:]+)?"
    r"|(?=.*\b(0\d|(19|20)\d\d)\b)\d{1,4}([/.-])\d\d?\4\d{1,4}"  # 1/5/6 is a list, and 01/05/26 is not.
    r"|\d\d?(-|\. ?)[^\W\d]{3,4}\.?(-\d+)?|[^\W\d]{3}[- ]\d\d"
)
# The words for yes, each with its word for no.
SWITCH_WORDS = {
    "true": "false", "yes": "no", "y": "n", "t": "f", "1": "0", "on": "off", "x": "", "✓": "", "✔": "", "ja": "nein",
    "wahr": "falsch", "tak": "nie", "prawda": "fałsz", "oui": "non", "vrai": "faux",
}  # fmt: skip
_TOLERANCE = Decimal("1e-12")  # The relative rounding error that a formula may leave in a whole number.
_LONGEST_LIST = 64
_LONGEST_SYMBOL = 3  # As in X or 1+X.


class BadCell(ValueError):
    """A cell does not parse. The message, if any, is advice to append to "expected ..."."""


def is_amount(value: object) -> bool:
    """Whether the value of a cell that can be set is passed to kernels as run-time data. A word or None is not."""
    return isinstance(value, int | float | Dice) and not isinstance(value, Enum)


class CellKind(ABC):
    expected: str
    is_settable = False  # Like an option.
    has_dice = False

    @abstractmethod
    def from_text(self, text: str) -> object: ...

    def advice(self, text: str, or_none: str = "") -> str:
        """Names the type that would take a text which this one does not. `or_none` is to follow that type."""
        return ""

    def is_blank(self, text: str) -> bool:
        return text.casefold() in NOTHING

    def blank(self) -> object:
        """The value of an empty cell whose field has no default."""
        raise BadCell("Fill it in, or give the field a default.")

    def to_json(self, value: Any) -> object:
        return value

    def from_json(self, stored: Any) -> object:
        return self.from_text(str(stored))


@dataclass
class Number(CellKind):
    is_whole: bool
    is_settable = True

    def __post_init__(self) -> None:
        self.expected = "a whole number" if self.is_whole else "a number"

    def from_text(self, text: str) -> int | float:
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
        if match := re.fullmatch(r"[x×]\s?(\d+)|(\d+)\s?[x×]", text):  # A quantity, such as x3.
            text = match[1] or match[2]
        if match := _GROUPED.fullmatch(text):
            if match[1] in ",." and not match[2] and (self.is_whole or match[1] == ","):
                raise BadCell(
                    f"It could mean {text.replace(match[1], '')} or {float(text.replace(',', '.')):g}. Write the one."
                )
            text = text if match[1] == "." and not match[2] else text.replace(match[1], "")
        digits = text.removesuffix("%").strip().replace(",", ".")
        number = None if digits[-1:].isalpha() else exact_number(digits)
        if number is not None and text.endswith("%"):
            number = None if self.is_whole else number / 100
        if number is None or (self.is_whole and abs(number - round(number)) > _TOLERANCE * (abs(number) + 1)):
            raise BadCell
        if abs(number) > LARGEST_OPTION:
            raise BadCell(f"The limit is {LARGEST_OPTION:,}.")
        return round(number) if self.is_whole else float(number)

    def from_json(self, stored: Any) -> object:
        return self.from_text(str(int(stored) if isinstance(stored, bool) else stored))

    def advice(self, text: str, or_none: str = "") -> str:
        if dice_notation.has_dice(text):
            return f"For dice, declare the field as `Dice{or_none}`, and roll it with self.roll(...)."
        return _advice_on_words("int" if self.is_whole else "float", text, or_none)


def _advice_on_words(declared: str, text: str, or_none: str) -> str:
    if text.casefold() in NOTHING:
        return "" if or_none else f"For an empty cell, declare the field as `{declared} | None`."
    if not re.search(r"[^\W\d]|[*?∞]", text) or _DATE.fullmatch(text):
        return ""
    any_text = f"`{declared} | str{or_none}`"
    if len(text) > _LONGEST_SYMBOL or '"' in text:
        return f"If that is meant, declare the field as {any_text}."
    return (
        f'If that is meant, declare the field as `{declared} | Literal["{text}"]{or_none}`, or for any text {any_text}.'
    )


class DiceCell(CellKind):
    expected, is_settable, has_dice = f"dice such as {dice_notation.EXAMPLES}", True, True

    def from_text(self, text: str) -> Dice:
        _refuse_date(text)
        try:
            dice_notation.read(text)
            return Dice(text)
        except (dice_notation.NoDice, PastLimits) as error:
            raise BadCell(str(error)) from None

    def advice(self, text: str, or_none: str = "") -> str:
        return "" if re.search(r"\d", text) else _advice_on_words("Dice", text, or_none)

    def blank(self) -> object:
        raise BadCell("Fill it in, give the field a default such as Dice(0), or declare it as `Dice | None`.")

    def to_json(self, value: Any) -> str:
        return str(value)


class Switch(CellKind):
    expected, is_settable = "yes or no", True

    def from_text(self, text: str) -> bool:
        word = text.casefold().removesuffix("\ufe0f")
        if word not in (*SWITCH_WORDS, *SWITCH_WORDS.values()):
            raise BadCell
        return word in SWITCH_WORDS

    def blank(self) -> bool:
        return False


class FreeText(CellKind):
    expected = "some text"

    def from_text(self, text: str) -> str:
        return text.replace("\n", " ")

    def is_blank(self, text: str) -> bool:
        return not text

    def from_json(self, stored: Any) -> str:
        return str(stored)


class OneWord(CellKind):
    """One value of a Literal, or one member of an enum."""

    def __init__(self, values: Sequence[object]) -> None:
        by_word: dict[str, object] = {str(value.value): value for value in values if isinstance(value, Enum)}
        by_word |= {str(self.to_json(value)): value for value in values}
        self.values, self._by_word, self._spellings = values, by_word, Names(list(by_word))
        self.expected = f"one of {', '.join(str(self.to_json(value)) for value in values)}"

    def knows(self, text: str) -> bool:
        return len(self._fitting(text)) == 1

    def _fitting(self, text: str) -> list[object]:
        """The values that the text may spell, by an enum member's name or by its value."""
        fitting = (self._by_word[self._spellings.names[at]] for at in self._spellings.fitting(text))
        return list(dict.fromkeys(fitting))

    def from_text(self, text: str) -> object:
        if len(fitting := self._fitting(text)) != 1:
            raise BadCell("That could be more than one of them. Spell it exactly." if fitting else "")
        return fitting[0]

    def is_blank(self, text: str) -> bool:
        """A word such as "none" may be a value of its own."""
        return super().is_blank(text) and not self.knows(text)

    def to_json(self, value: Any) -> object:
        return value.name if isinstance(value, Enum) else value

    def from_json(self, stored: object) -> object:
        return self.from_text(str(self.to_json(stored)))


class AmountOrWord(CellKind):
    """A number or dice in some cells, and a word such as X in others."""

    is_settable = True

    def __init__(self, amount: Number | DiceCell, word: OneWord | FreeText) -> None:
        self.amount, self.word, self.has_dice = amount, word, amount.has_dice
        words = word.expected if "," in word.expected else word.expected.removeprefix("one of ")
        self.expected = f"{amount.expected}, or {words}"

    def _knows(self, text: str) -> bool:
        return isinstance(self.word, OneWord) and self.word.knows(text)

    def _is_meant_as_amount(self, text: str) -> bool:
        """Then a slip in it is refused, and does not become a word. Beside an X, 2x is no quantity."""
        return bool(re.fullmatch(r"[-+−–]?[\d.,' ]*\d ?%?", text)) or (self.has_dice and dice_notation.has_dice(text))

    def from_text(self, text: str) -> object:
        text = text.strip()
        is_amount = self._is_meant_as_amount(unicodedata.normalize("NFKC", text))
        if is_amount and not (self._knows(text) and re.search(r"^[-+]|\D$", text)):  # A word may be +1 or 50%.
            return self.amount.from_text(text)
        if not text:
            raise BadCell
        return self.word.from_text(text)

    def advice(self, text: str, or_none: str = "") -> str:
        if self._is_meant_as_amount(text) or not text:
            return ""
        if dice_notation.has_dice(text):
            return "For dice, declare the field with `Dice` in place of the number."
        declared = "Dice" if not isinstance(self.amount, Number) else "int" if self.amount.is_whole else "float"
        return f"If that is meant, add it to the field's words, or for any text declare `{declared} | str{or_none}`."

    def is_blank(self, text: str) -> bool:
        return super().is_blank(text) and not self._knows(text)

    def to_json(self, value: Any) -> object:
        return (self.amount if is_amount(value) else self.word).to_json(value)

    def from_json(self, stored: Any) -> object:
        if is_amount(stored):
            return self.amount.from_json(stored)
        return self.from_text(str(self.word.to_json(stored)))


class Optional(CellKind):
    def __init__(self, inner: CellKind) -> None:
        self.inner, self.expected = inner, f"{inner.expected}, or nothing"
        self.is_settable, self.has_dice = inner.is_settable, inner.has_dice

    def from_text(self, text: str) -> object:
        return self.inner.from_text(text)

    def advice(self, text: str, or_none: str = "") -> str:
        return self.inner.advice(text, " | None")

    def is_blank(self, text: str) -> bool:
        return self.inner.is_blank(text)

    def blank(self) -> None:
        return None

    def to_json(self, value: Any) -> object:
        return None if value is None else self.inner.to_json(value)

    def from_json(self, stored: Any) -> object:
        return None if stored is None else self.inner.from_json(stored)


def _refuse_date(text: str) -> None:
    if _DATE.fullmatch(text):
        raise BadCell("The spreadsheet has made a date of it. Format the column as text, and type it again.")


class NumberRange(CellKind):
    """A range of whole numbers that includes both ends."""

    expected = "a range such as 2-3"

    def from_text(self, text: str) -> range:
        _refuse_date(text)
        match = _RANGE.fullmatch(text)
        first, last = map(int, match.groups()) if match else [int(Number(True).from_text(text))] * 2
        if last < first:
            raise BadCell("Write it upward.")
        return range(first, last + 1)

    def blank(self) -> range:
        return range(0)

    def to_json(self, value: Any) -> object:
        return [value.start, value.stop, value.step]

    def from_json(self, stored: Any) -> range:
        return range(*stored)


@dataclass
class Several(CellKind):
    """A list in one cell. 2-4 stands for 2, 3, 4; or for 2, 4 if the field holds exactly two items."""

    holder: type
    item: CellKind
    count: int | None

    def __post_init__(self) -> None:
        example = "2-3 or 1, 5" if isinstance(self.item, Number) else "a, b"
        self.expected = f"{self.count or 'a list of'} items such as {example}, each {self.item.expected}"

    def from_text(self, text: str) -> object:
        items: list[object] = []
        if isinstance(self.item, Number) and self.item.is_whole:
            _refuse_date(text)
            text = text.replace("\n", ",")
            if re.search(r"\d\s*\+\s*($|[,;/|])|\d\+ ", text):
                raise BadCell("Say where it ends, as in 5-6.")
            for part in re.split(r"\s*[,;/|&+]\s*|\s+", re.sub(rf"(?<=\d){_DASH}(?=-?\d)", "..", text)):
                span = NumberRange().from_text(part) if part else range(0)
                is_pair = self.count == 2 and _RANGE.fullmatch(part)
                items += [span[0], span[-1]] if is_pair else span[: _LONGEST_LIST + 1]
            items *= 2 if self.count == 2 and len(items) == 1 else 1
        elif isinstance(self.item, Number):
            items = [self.item.from_text(part.strip()) for part in re.split(r"[;|\n]|,\s", text)]
        else:
            items = [self.item.from_text(part) for part in items_in(text, _LONGEST_LIST + 1, self._knows)]
        return self._holding(items)

    def _knows(self, text: str) -> bool:
        return isinstance(self.item, OneWord) and self.item.knows(text)

    def is_blank(self, text: str) -> bool:
        return super().is_blank(text) and not self._knows(text)

    def _holding(self, items: list[object]) -> object:
        if len(items) > _LONGEST_LIST:
            raise BadCell(
                f"A list holds up to {_LONGEST_LIST} items. For a longer range, declare the field as `range`."
            )
        if self.count not in (None, len(items)):
            raise BadCell
        return self.holder(items)

    def blank(self) -> object:
        return super().blank() if self.count else self.holder()

    def to_json(self, value: Any) -> object:
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return [self.item.to_json(item) for item in items]

    def from_json(self, stored: Any) -> object:
        return self._holding([self.item.from_json(item) for item in stored])


def _amount_or_word(hints: Sequence[object]) -> CellKind | None:
    amounts = [hint for hint in hints if hint in (int, float, Dice)]
    rest = [hint for hint in hints if hint not in amounts]
    word = kind_of(rest[0]) if len(rest) == 1 else None
    if rest and all(typing.get_origin(hint) is typing.Literal for hint in rest):
        word = OneWord([value for hint in rest for value in typing.get_args(hint)])
    amount = kind_of(amounts[0]) if len(amounts) == 1 else None
    if isinstance(amount, Number | DiceCell) and isinstance(word, OneWord | FreeText):
        return AmountOrWord(amount, word)
    return None


def without_none(kind: CellKind) -> CellKind:
    return kind.inner if isinstance(kind, Optional) else kind


def kind_of(hint: object) -> CellKind | None:
    """The cell type for a field's annotation, or None if a cell cannot hold it."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    plain: dict[object, CellKind] = {
        int: Number(True),
        float: Number(False),
        bool: Switch(),
        str: FreeText(),
        range: NumberRange(),
        Dice: DiceCell(),
    }
    if origin is None:
        return OneWord(list(hint)) if isinstance(hint, type) and issubclass(hint, Enum) else plain.get(hint)
    if origin is typing.Literal:
        return OneWord(arguments)
    if origin in (typing.Union, types.UnionType):
        others = [argument for argument in arguments if argument is not type(None)]
        inner = kind_of(others[0]) if len(others) == 1 else _amount_or_word(others)
        return Optional(inner) if inner and len(others) < len(arguments) else inner
    items = set(arguments) - {...}
    item = kind_of(items.pop()) if len(items) == 1 else None
    if origin not in (tuple, list, set, frozenset, Sequence) or not isinstance(item, Number | FreeText | OneWord):
        return None
    count = len(arguments) if origin is tuple and ... not in arguments else None
    return Several({Sequence: tuple, set: frozenset}.get(origin, origin), item, count)
