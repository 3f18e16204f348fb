"""How long a game took, as people write that down."""

import re
import unicodedata
from collections.abc import Sequence

from simulator._model.cells import BadCell

_CLOCK = re.compile(r"(\d{1,3})[:](\d\d)(?::(\d\d))?")
_TIME_OF_DAY = re.compile(r"(?:\S+[ T])?(\d\d?)[:.h](\d\d)(?::\d\d)? ?([ap])?\.?m?\.?")
_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_IN_WORDS = re.compile(
    rf"(?:{_AMOUNT} ?(?:h|hrs?|hours?) ?)?(?:{_AMOUNT} ?(?:m|mins?|minutes?|')?\.? ?)?(?:{_AMOUNT} ?(?:s|secs?|"
    r"seconds?))?"
)
_LONGEST_HOURS = 9


class Durations:
    """Of one column. Whether 1:30 is an hour and a half goes by its title, or else by all its cells."""

    def __init__(self, title: str, cells: Sequence[str]) -> None:
        words = set(re.findall("[a-z]+", title.lower()))
        self._unit = 60 if words & {"h", "hh", "hrs", "hours"} else 1 / 60 if words & {"s", "sec", "seconds"} else 1
        firsts = [int(clock[1]) for cell in cells if (clock := _CLOCK.fullmatch(cell)) and not clock[3]] or [0]
        self._clock_unit: float | None = None
        if self._unit == 60 or (
            "ss" not in words and (max(firsts) <= 1 or (min(firsts) == 0 and max(firsts) <= _LONGEST_HOURS))
        ):
            self._clock_unit = 60
        elif "ss" in words or (max(firsts) > _LONGEST_HOURS and words != {"time"}):  # That may be the time of day.
            self._clock_unit = 1

    def minutes(self, text: str) -> float:
        if clock := _CLOCK.fullmatch(text):
            if not (unit := 60 if clock[3] else self._clock_unit):
                raise BadCell(
                    "That may be hours or minutes. Write plain minutes, or put h:mm or mm:ss in the column's title."
                )
            return (int(clock[1]) + int(clock[2]) / 60 + int(clock[3] or 0) / 3600) * unit
        plain = re.sub(r"^(~|ca\.?|about|approx\.?) ?", "", unicodedata.normalize("NFKC", text).lower())
        if re.fullmatch(rf"{_AMOUNT}(e[-+]?\d\d?)?", plain):
            return float(plain.replace(",", ".")) * self._unit
        if plain and (told := _IN_WORDS.fullmatch(plain)):
            hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in told.groups())
            return 60 * hours + minutes + seconds / 60
        raise BadCell("Write the minutes, as in 45 or 1h 10m.")


def minute_of_the_day(text: str) -> int:
    if not (time := _TIME_OF_DAY.fullmatch(text.lower())) or int(time[1]) > 24 or int(time[2]) > 59:
        raise BadCell("Write a time of day, as in 19:30.")
    hour = int(time[1]) % 12 + 12 * (time[3] == "p") if time[3] else int(time[1])
    return 60 * hour + int(time[2])
