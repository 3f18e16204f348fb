"""Dice as a rulebook writes them, such as 2d6+3.

`rolled`, `check_limits` and the members of Dice are compiled along with the game, so they keep to what the compiler
takes. The constructor and the text forms are not: see `_compiler/game/dice_values.py`.
"""

import numbers
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any, NoReturn, Protocol

from simulator._errors import FairdiceError, SenselessRules
from simulator._model import dice_notation
from simulator._model.dice_notation import EXAMPLES, NoDice, Notation
from simulator._sheets.sheet import NOTHING

MOST_DICE, MOST_SIDES, LARGEST_BONUS, MOST_KINDS = 1_000, 10_000, 10_000, 4
MOST_DICE_TO_KEEP_FROM, MOST_SIDES_TO_KEEP_FROM = 100, 1_000  # Beyond these, the chances in `mean` would underflow.
PARTS = {"count": (0, MOST_DICE), "sides": (1, MOST_SIDES), "bonus": (-LARGEST_BONUS, LARGEST_BONUS)}  # Can be set.
USAGE = 'Write Dice("2d6+3"), or with whole numbers Dice(count, sides, bonus).'
NO_DICE = "This is None, so there are no dice to roll. Test for that first, as in `if row.damage:`."
_FACES = re.compile(r"[^\s\d%]{2,}|(?!.*[dwk]\d)\w{5,}", re.IGNORECASE)


class Roller(Protocol):
    def roll(self, die: Any) -> Any: ...


class PastLimits(SenselessRules):
    """Dice that can be written, but not rolled."""


@dataclass(frozen=True, init=False, repr=False)
class Dice:
    """Dice to roll and add up with `self.roll`: Dice("2d6+3"), or Dice(2, 6, 3). Dice(4) is always 4.

    `count` and `sides` are those of the first dice. Any unlike ones are in `others`, each as its count and its sides:
    1d20+2d6-1d4 has ((2, 6), (-1, 4)).
    """

    __module__ = "simulator"

    count: int
    sides: int
    bonus: int
    keep_highest: int  # 0 where all count.
    keep_lowest: int
    others: tuple[tuple[int, int], ...]

    def __init__(
        self,
        count: "int | str | Dice",
        sides: int | None = None,
        bonus: int = 0,
        *,
        keep_highest: int = 0,
        keep_lowest: int = 0,
        others: Sequence[tuple[int, int]] = (),
    ) -> None:
        if sides is not None:
            further = tuple((_whole(number), _whole(size)) for number, size in others)
            kept = _whole(keep_highest), _whole(keep_lowest)
            notation = Notation(_whole(count), _whole(sides), _whole(bonus), *kept, further)
        elif bonus or keep_highest or keep_lowest or others:
            raise FairdiceError(USAGE)
        else:
            notation = _read(str(count)) if isinstance(count, str | Dice) else Notation(bonus=_whole(count))
        check_limits(*notation)
        vars(self).update(zip((field.name for field in fields(self)), notation, strict=True))

    @property
    def mean(self) -> float:
        """The exact average of a roll."""
        total = self.count * (self.sides + 1) / 2
        if self.keep_highest or self.keep_lowest:
            highest = _mean_of_highest(self.count, self.sides, self.keep_highest + self.keep_lowest)
            total = highest if self.keep_highest else self.keep_lowest * (self.sides + 1) - highest
        for count, sides in self.others:
            total += count * (sides + 1) / 2
        return total + self.bonus

    def times(self, factor: int) -> "Dice":
        """So many times the dice, with the same bonus: for a critical hit, 2d6+3 times 2 is 4d6+3."""
        return Dice(
            self.count * factor,
            self.sides,
            self.bonus,
            keep_highest=self.keep_highest * factor,
            keep_lowest=self.keep_lowest * factor,
            others=[(count * factor, sides) for count, sides in self.others],
        )

    def __bool__(self) -> bool:
        """False where there is nothing to roll and nothing to add, as in Dice(0)."""
        return bool(self.count or self.bonus or self.others)

    def __repr__(self) -> str:
        return dice_notation.written(Notation(*astuple(self)))

    def __add__(self, other: object) -> NoReturn:
        raise FairdiceError("Dice are no number. Roll them, as in self.roll(dice) + 1, or take dice.mean.")

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __floordiv__ = __truediv__ = __add__


def _whole(number: object) -> int:
    if not isinstance(number, numbers.Integral):
        raise FairdiceError(f"Dice cannot be made of {number!r}. {USAGE}")
    return int(number)


def _read(text: str) -> Notation:
    try:
        return dice_notation.read(text)
    except NoDice as advice:
        raise FairdiceError(f"Expected dice such as {EXAMPLES}, and found {text[:60]!r}. {advice}".strip()) from None


def check_limits(
    count: int, sides: int, bonus: int, keep_highest: int, keep_lowest: int, others: Sequence[tuple[int, int]]
) -> None:
    if count < 0 or count > MOST_DICE:
        raise PastLimits(f"A roll takes 0 to {MOST_DICE:,} dice of a kind, not {count:,}.")
    if sides < 0 or sides > MOST_SIDES or (sides == 0 and (count > 0 or len(others) > 0)):
        raise PastLimits(f"A die has 1 to {MOST_SIDES:,} sides, not {sides:,}.")
    if abs(bonus) > LARGEST_BONUS:
        raise PastLimits(f"Dice take a bonus of up to ±{LARGEST_BONUS:,}, not {bonus:,}. Add more after the roll.")
    if keep_highest or keep_lowest:
        if keep_highest and keep_lowest:
            raise PastLimits("Keep the highest dice or the lowest, not both.")
        if not 0 < keep_highest + keep_lowest <= count:
            raise PastLimits(f"Of {count:,} dice, {keep_highest + keep_lowest:,} cannot be kept.")
        if count > MOST_DICE_TO_KEEP_FROM or sides > MOST_SIDES_TO_KEEP_FROM:
            raise PastLimits(
                f"kh and kl take up to {MOST_DICE_TO_KEEP_FROM} dice of up to {MOST_SIDES_TO_KEEP_FROM:,} sides."
            )
    if len(others) >= MOST_KINDS:
        raise PastLimits(f"A roll takes up to {MOST_KINDS} kinds of dice. Roll the others apart, and add them.")
    for number, size in others:
        if abs(number) > MOST_DICE or size < 1 or size > MOST_SIDES:
            raise PastLimits(f"A roll takes up to {MOST_DICE:,} dice of a kind, each with 1 to {MOST_SIDES:,} sides.")


def _mean_of_highest(count: int, sides: int, kept: int) -> float:
    """Each face adds 1 for each kept die that reaches it. How many dice reach it is binomial."""
    total = 0.0
    for face in range(1, sides + 1):
        reaches, chance = (sides + 1 - face) / sides, 1.0
        for _ in range(count):  # A float power would keep a game off the vector path.
            chance *= reaches
        for hits in range(count, 0, -1):
            total += chance * min(hits, kept)
            chance *= hits / (count + 1 - hits) * (1 - reaches) / reaches
    return total


def in_style_of(dice: Dice, like: str) -> str:
    """As the author of the text `like` would write them."""
    text = dice_notation.written(Notation(*astuple(dice)), like)
    return dice_notation.with_average(text, dice.mean, like) if dice.sides else text


def are_faces(text: str) -> bool:
    """Whether a text to roll lists a die's faces, as "HT", "12345W" and "112233" do."""
    is_number = text.isdecimal() and (text[0] == text[-1] or list(text) != sorted(text))
    return bool(_FACES.fullmatch(text)) and not is_number and text.casefold() not in NOTHING


def rolled(game: Roller, dice: Dice | str | None) -> Any:
    """The dice's sum. Each die is one `game.roll(sides)`, from left to right."""
    if dice is None:
        raise FairdiceError(NO_DICE)
    if isinstance(dice, str):
        return game.roll(tuple(dice) if are_faces(dice) else Dice(dice))
    total = dice.bonus
    if dice.keep_highest or dice.keep_lowest:
        total += _kept_sum([game.roll(dice.sides) for _ in range(dice.count)], dice.keep_highest, dice.keep_lowest)
    else:
        for _ in range(dice.count):
            total += game.roll(dice.sides)
    for count, sides in dice.others:
        for _ in range(abs(count)):
            face = game.roll(sides)
            total += face if count > 0 else -face
    return total


def _kept_sum(faces: list[int], highest: int, lowest: int) -> int:
    total = 0
    for rank, face in enumerate(sorted(faces)):
        total += face if rank < lowest or rank >= len(faces) - highest else 0
    return total
