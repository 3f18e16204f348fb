"""The count, sides and bonus of dice in an option or a cell, which are named as in attack.bonus."""

from dataclasses import replace

from simulator._errors import FairdiceError, SenselessRules, unknown
from simulator._model.dice import PARTS, Dice, PastLimits
from simulator._model.options import Option, Rules
from simulator._model.tables import Table


def split_part(rules: Rules, name: str) -> tuple[str, str]:
    """The name of the option or cell, and of its part. For any other name, that name and ""."""
    whole, _, part = name.rpartition(".")
    option = rules._options.get(whole.partition(".")[0])
    if isinstance(option, Table):
        kinds = option._form.kinds
        kind = kinds.get(whole.rpartition(".")[2]) if whole.count(".") > 1 else None
        if kind and kind.has_dice and (part in PARTS or part not in kinds):
            if part not in PARTS:
                raise unknown("part of dice", part, PARTS)
            return whole, part
    elif part in PARTS and is_dice_option(rules, whole):
        return whole, part
    return name, ""


def is_dice_option(rules: Rules, name: str) -> bool:
    option = rules._options.get(name)
    return option is not None and not option._is_file and isinstance(option.default, Dice)


def has_part(value: object, part: str) -> bool:
    """A plain number has only a bonus."""
    return isinstance(value, Dice) and (part == "bonus" or value.sides > 0)


def part_option(whole: Option[object], part: str) -> Option[int]:
    least, most = PARTS[part]
    return Option(getattr(whole.default, part, least), min=least, max=most)


def with_part(name: str, dice: object, part: str, number: int) -> Dice:
    """`name` is that of the option or cell."""
    if not (isinstance(dice, Dice) and has_part(dice, part)):
        now = "empty" if dice is None else dice
        raise FairdiceError(f"{name} is {now}, which has no {part}. Set all of it, as in {name}=2d6+1.")
    try:
        return replace(dice, **{part: number})  # type: ignore[arg-type]
    except PastLimits as error:
        raise SenselessRules(f"{name} is {dice}, so its {part} cannot be {number}. {error}") from None
