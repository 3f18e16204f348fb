"""Reads and writes dice as text, such as 2d6+3, 4k6kh3 or 13 (2W8 + 4)."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

EXAMPLES = "2d6+3, d20, 4d6kh3 or 4"
_LONGEST_TEXT = 100
_MINUSES = str.maketrans("−–—‐‑", "-----")
_TERM = re.compile(
    r" ?(?P<sign>[-+]?) ?(?:(?P<count>\d*) ?(?P<letter>[dwk]) ?(?P<sides>\d+|%)"
    r"(?: ?(?P<mode>k[hl]?|d[hl]) ?(?P<how_many>\d*))?|(?P<number>\d+))",
    re.IGNORECASE | re.ASCII,
)
_AVERAGE = r"(?P<average>[-−–]?\d+(?:[.,]\d+)?)"
_WITH_AVERAGE = [
    re.compile(rf"{_AVERAGE} ?\( ?(?P<dice>[^()]*?) ?\)", re.ASCII),
    re.compile(rf"(?P<dice>[^()]+?) ?\( ?{_AVERAGE} ?\)", re.ASCII),
]
_ADVICE = {
    r"\d ?[dwk] ?([-+]|$)": "Say how many sides the dice have, as in 2d6.",
    r"[dwk]\d+ ?(!|e\b|r[o<>\d]|[<>=])": "For dice that explode, are rerolled or count hits, write a loop.",
    r"[dwk]\d.*([*/×]|x ?\d)|[*×x].*[dwk]\d": "Multiply or divide after the roll, as in 10 * self.roll(dice).",
    r"^\d*df\b": "For dice with other faces, write self.roll([-1, 0, 1]).",
    r"[dwk]\d.*[^\W\d]{3}": "Put words into a column of their own, and add what varies after the roll.",
}


class NoDice(ValueError):
    """A text is no dice notation. The message, if any, is advice."""


class Notation(NamedTuple):
    """The fields of Dice. No limit has been checked yet."""

    number_of_dice: int = 0
    sides: int = 0
    bonus: int = 0
    keep_highest: int = 0
    keep_lowest: int = 0
    others: tuple[tuple[int, int], ...] = ()


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MINUSES).split())


def _with_average(text: str) -> re.Match[str] | None:
    matches = (form.fullmatch(text) for form in _WITH_AVERAGE)
    return next((match for match in matches if match and re.search("[dwk]", match["dice"], re.IGNORECASE)), None)


def average_in(text: str) -> float | None:
    """The 13 of 13 (2d8+4)."""
    match = _with_average(_plain(text))
    return float(match["average"].replace(",", ".")) if match else None


def _terms(text: str) -> list[re.Match[str]]:
    if len(text := _plain(text)) > _LONGEST_TEXT:
        raise NoDice(f"Dice take up to {_LONGEST_TEXT} characters.")
    dice = match["dice"] if (match := _with_average(text)) else text
    terms, at = list[re.Match[str]](), 0
    while at < len(dice) or not terms:
        term = _TERM.match(dice, at)
        if not term or (terms and not term["sign"]):
            raise NoDice(next((advice for form, advice in _ADVICE.items() if re.search(form, dice.lower())), ""))
        terms.append(term)
        at = term.end()
    return terms


def _count_and_sides(term: re.Match[str]) -> tuple[int, int]:
    return int(term["sign"] + (term["count"] or "1")), 100 if term["sides"] == "%" else int(term["sides"])


def _kept(term: re.Match[str], count: int) -> tuple[int, int]:
    """How many of the highest count, and how many of the lowest. To drop the lowest is to keep the others."""
    if not term["mode"]:
        return 0, 0
    mode, how_many = term["mode"].lower(), int(term["how_many"] or 1)
    kept = count - how_many if mode.startswith("d") else how_many
    if kept < 1:
        raise NoDice("Keep at least one die.")
    return (0, kept) if mode in ("kl", "dh") else (kept, 0)


@lru_cache(maxsize=4096)
def read(text: str) -> Notation:
    terms = _terms(text)
    bonus = sum(int(term["sign"] + term["number"]) for term in terms if term["number"])
    groups = [term for term in terms if term["letter"]]
    if not groups:
        if terms[1:]:
            raise NoDice("Write one number, or for a range the dice that give it: 2-7 is 1d6+1.")
        return Notation(bonus=bonus)
    first, *others = groups
    if first["sign"] == "-":
        raise NoDice("The first dice must be added. Subtract after the roll, as in 10 - self.roll(dice).")
    if any(term["mode"] for term in others):
        raise NoDice("Only the first dice can have kh or kl. Write those first, or roll the two apart.")
    count, sides = _count_and_sides(first)
    return Notation(count, sides, bonus, *_kept(first, count), tuple(map(_count_and_sides, others)))


def has_dice(text: str) -> bool:
    """Whether it is dice notation, and more than a number."""
    try:
        return any(term["letter"] for term in _terms(text))
    except NoDice:
        return False


def written(dice: Notation, like: str = "") -> str:
    """With the letter, the spaces and the short forms of the text `like`, if that has dice."""
    model = next(term for term in _terms(like) if term["letter"]) if has_dice(like) else None
    letter = model["letter"] if model else "d"
    space = " " if model and re.search(r"\w [-+] ", _plain(like)) else ""
    minus = next((sign for sign in "−–" if model and sign in like), "-")

    def group(count: int, sides: int) -> str:
        is_bare, is_percent = model and not model["count"], model and model["sides"] == "%"
        return f"{'' if is_bare and count == 1 else count}{letter}{'%' if is_percent and sides == 100 else sides}"

    def added(number: int, text: str) -> str:
        return f"{space}{minus if number < 0 else '+'}{space}{text}"

    if not dice.sides:
        return str(dice.bonus)
    text = group(dice.number_of_dice, dice.sides)
    text += f"kh{dice.keep_highest}" if dice.keep_highest else f"kl{dice.keep_lowest}" if dice.keep_lowest else ""
    text += "".join(added(count, group(abs(count), sides)) for count, sides in dice.others)
    return text + (added(dice.bonus, str(abs(dice.bonus))) if dice.bonus else "")


def with_average(text: str, mean: float, like: str) -> str:
    """Adds the average where `like` has one: with decimals if that has them, or else rounded down as in stat blocks."""
    match = _with_average(" ".join(like.split()))
    if not match:
        return text
    mark = re.search("[.,]", match["average"])
    average = f"{round(mean, 2):g}".replace(".", mark[0]) if mark else str(math.floor(round(mean, 9)))
    filled = match.string
    for name, new in sorted({"dice": text, "average": average}.items(), key=lambda pair: -match.start(pair[0])):
        filled = filled[: match.start(name)] + new + filled[match.end(name) :]
    return filled
