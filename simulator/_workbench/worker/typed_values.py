"""The values that a designer types to try, such as "5 to 8", "10%" or "no fox", as --vary takes them."""

import re
from decimal import Decimal

from simulator._errors import FairdiceError
from simulator._model.design import Plan
from simulator._model.dice import Dice
from simulator._model.parsing import spell
from simulator._present.terms import Terms, words_for_values

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?: ?%)?"
_RANGE = re.compile(
    rf"(?:from )?({_NUMBER}) ?(?:to|\.\.\.?|…|[-–—]) ?({_NUMBER})(?:(?: in steps of | step | by |\.\.)({_NUMBER}))?"
)
_BETWEEN = re.compile(r"\s*(?:[,;]| and | or )\s*")
_PARTS_OF_A_RANGE = 5


def values_typed(plan: Plan, name: str, text: str) -> str:
    option, terms = plan.option(name), Terms(values=words_for_values(plan.game))
    if option and (option.choices or isinstance(option.default, bool)):
        by_words = {terms.value(name, value).casefold(): spell(value) for value in option.choices or (True, False)}
        parts = [text] if text.strip().casefold() in by_words else re.split("[,;]", text)
        return ",".join(by_words.get(part.strip().casefold(), part.strip()) for part in parts)
    if option and isinstance(plan.rule(name), Dice):
        return text
    is_fraction = name == "mistakes" or bool(option and isinstance(option.default, float))
    parts = _BETWEEN.split(" ".join(text.lower().replace("−", "-").split()))
    return ",".join(_part(part, is_fraction, name == "mistakes") for part in parts if part)


def _part(text: str, is_fraction: bool, is_in_percent: bool) -> str:
    found = _RANGE.fullmatch(text)
    if not (found or _is_a_number(text)):
        if re.match(r"[-+]?\.?\d", text):
            raise FairdiceError(f"“{text}” is no number or range. Write values such as 5 to 8, or 2, 4, 6.")
        return text
    typed = [each for each in (found.groups() if found else [text]) if each]
    numbers = [Decimal(each.rstrip("% ")) for each in typed]
    if "%" in text or (is_in_percent and max(numbers) > 1):  # The page shows careless play in percent.
        numbers = [number / 100 for number in numbers]
    numbers[:2] = sorted(numbers[:2])
    if len(numbers) == 2 and is_fraction and numbers[0] != numbers[1]:
        numbers.append((numbers[1] - numbers[0]) / _PARTS_OF_A_RANGE)
    return "..".join(f"{number.normalize():f}" for number in numbers)


def _is_a_number(text: str) -> bool:
    return bool(re.fullmatch(_NUMBER, text))
