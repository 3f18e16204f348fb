"""Numbers and switches, as typed on a command line or passed in Python."""

import math
import numbers
import re
from decimal import Decimal
from typing import Any

from simulator._errors import FairdiceError, suggest

_NUMBER = re.compile(r"([+-]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?)([kmb]?)", re.IGNORECASE | re.ASCII)
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def exact_number(value: Any) -> Decimal | None:
    """Parses a number without a float's rounding, so that a 64-bit seed survives. None if it is no finite number."""
    if isinstance(value, str):
        value = value.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3}){2,}|[1-9]\d{0,2},000", value) else value
        match = _NUMBER.fullmatch(value.strip()) if len(value) < 28 else None
        return match and Decimal(match[1].replace("_", "")) * _SCALES[match[2].lower()]
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    return Decimal(repr(float(value))) if math.isfinite(value) else None


def whole_number(name: str, value: Any, low: float, high: float) -> int:
    number = exact_number(value)
    if number is None or number != int(number) or not low <= number <= high:
        raise FairdiceError(f"{name} must be a whole number from {low:,} to {high:,}, not '{value}'.")
    return int(number)


def real_number(name: str, value: Any, low: float, high: float) -> float:
    number = exact_number(value)
    if number is None or not low <= float(number) <= high:
        raise FairdiceError(f"{name} must be a number from {low:,} to {high:,}, not '{value}'.")
    return float(number)


def switch(name: str, value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _SWITCHES:
        raise FairdiceError(f"{name} cannot be '{value}'. {suggest(value, ['true', 'false'])}")
    return _SWITCHES[word]


def as_list(value: Any) -> list[Any]:
    """A list from one value, several values, or text with commas."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [] if value is None else list(value) if hasattr(value, "__iter__") else [value]


def spell(value: Any) -> str:
    """A value as it would be typed."""
    if isinstance(value, list | tuple):
        return ",".join(spell(item) for item in value)
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
