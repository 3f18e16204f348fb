"""A list of words in one cell."""

import re
from collections.abc import Callable

from simulator._sheets.sheet import NOTHING

_AMOUNT_FIRST = re.compile(r"(?P<amount>\d{1,9})(?: ?[x×] | ?×| )(?P<item>\D.*)")
_AMOUNT_LAST = re.compile(r"(?P<item>.*\D) (?:[x×] ?|\()(?P<amount>\d{1,9})\)?")
_NEXT_AMOUNT = re.compile(r"(?<=[^\W\d]) (?=\d+ ?[x×]? [^\W\d])")  # As in "2 wood 1 ore".
_SEPARATOR = re.compile(r"[,;|\n]")
# A plus joins two things, as in "wood + 2 ore". In "Gold +2", "Pierce 3+", "Strike+" and "2d6+3" it is part of one.
_WORD = r"[^\W\d]"
_JOINING_PLUS = re.compile(
    rf"(?<=[^\s:]) \+ (?=[^+]*{_WORD})"
    rf"|(?<=\w)\+(?={_WORD}|\d+ ?[x×]? {_WORD}|\d+[x×]{_WORD})"
    rf"|(?<=\w) \+(?={_WORD}{{2}})"
)


def items_in(cell: str, most: int, is_known: Callable[[str], bool] = lambda item: False) -> list[str]:
    """Splits a cell into items. "2 wood", "2x wood" and "wood x2" are two items. One that `is_known` is not split."""

    def parts(text: str, *splitters: Callable[[str], list[str]]) -> list[str]:
        if not splitters or is_known(text):
            return [text]
        return [item for part in splitters[0](text) for item in parts(part.strip(), *splitters[1:])]

    def by_amounts(text: str) -> list[str]:
        return _NEXT_AMOUNT.split(text) if text[:1].isdigit() else [text]

    def repeated(text: str) -> list[str]:
        match = _AMOUNT_FIRST.fullmatch(text) or _AMOUNT_LAST.fullmatch(text)
        return [match["item"]] * min(int(match["amount"]), most) if match else [text]

    items = parts(cell, _SEPARATOR.split, _JOINING_PLUS.split, by_amounts, repeated)
    return [item for item in items if item.casefold() not in NOTHING or is_known(item)]
