"""Dice as a row of numbers, which is how a kernel reads them."""

from collections.abc import Iterable
from dataclasses import dataclass

from simulator._model.dice import Dice


@dataclass(frozen=True)
class DiceLayout:
    """What some dice need beside their count, sides and bonus. A kernel has code only for that."""

    keeps: bool
    others: int

    @classmethod
    def of(cls, values: Iterable[object]) -> "DiceLayout":
        dice = [value for value in values if isinstance(value, Dice)]
        keeps = any(each.keep_highest or each.keep_lowest for each in dice)
        return cls(keeps, max((len(each.others) for each in dice), default=0))

    def holds(self, dice: Dice) -> bool:
        needed = DiceLayout.of([dice])
        return needed.keeps <= self.keeps and needed.others <= self.others

    def numbers(self, dice: Dice) -> list[int]:
        """Other dice that it lacks have 0 sides."""
        kept = [dice.keep_highest, dice.keep_lowest] if self.keeps else []
        others = [*dice.others, *[(0, 0)] * (self.others - len(dice.others))]
        return [dice.count, dice.sides, dice.bonus, *kept, *(number for pair in others for number in pair)]
