"""Grammar: lists, plurals and the starts of sentences."""

import inspect
import os
import re
import shlex
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from simulator._model.parsing import spell

_PLAIN = re.compile(r"[\w+=:,./-]+")  # To any shell.


def short_listing(names: Sequence[str], most: int, last: str = "and") -> str:
    """The first so many, and how many more there are, unless that is just one."""
    return listing([*names[:most], f"{len(names) - most:,} more"] if names[most + 1 :] else names, last)


def listing(parts: Iterable[object], last: str = "and") -> str:
    """Parts that are clauses with a comma or an "and" of their own get a comma before the last."""
    words = [str(part) for part in parts]
    if len(words) < 2:
        return "".join(words)
    comma = "," if any(", " in word or " and " in word for word in words) else ""
    return f"{', '.join(words[:-1])}{comma} {last} {words[-1]}"


def by_players(values: Mapping[int, str]) -> str:
    """One value, or as in "9 for 2 or 3 players and 7 for 4 players"."""
    counts: dict[str, list[int]] = {}
    for count, value in values.items():
        counts.setdefault(value, []).append(count)
    if len(counts) == 1:
        return next(iter(counts))
    return listing(f"{value} for {players(alike, 'or')}" for value, alike in counts.items())


def players(counts: Iterable[int], last: str = "and") -> str:
    listed = list(counts)
    return f"{listing(listed, last)} {plural('player', max(listed))}"


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(noun, count)}"


def assignments(values: Mapping[str, object]) -> str:
    """Names and values as they would be typed."""
    return ", ".join(f"{name}={spell(value)}" for name, value in values.items())


def command(*parts: str) -> str:
    """As a line for this platform's shell."""
    if os.name != "nt":
        return " ".join(part if _PLAIN.fullmatch(part) else shlex.quote(part) for part in parts)
    doubled = (part.replace('"', '""') for part in parts)
    return " ".join(part if _PLAIN.fullmatch(part.replace("\\", "/")) else f'"{part}"' for part in doubled)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def mid_sentence(text: str) -> str:
    return text[:1].lower() + text[1:]


def paragraphs(doc: str | None) -> list[str]:
    """Of a docstring, each on one line. There is always a first."""
    return [" ".join(each.split()) for each in inspect.cleandoc(doc or "").split("\n\n")]


def first_sentence(text: str) -> str:
    """The first sentence, without its full stop."""
    return text.partition(". ")[0].rstrip(".")


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def broken(text: str, room: int, most_lines: int | None = None, inside_words: bool = False) -> str:
    """Into lines, of which a short remark in brackets takes just one."""
    glued = re.sub(r"\([^()]{1,12}\)", lambda remark: remark[0].replace(" ", "\0"), text)
    fitting = max(room * len(text) // (width(text) or 1), 4)
    lines = textwrap.fill(
        glued, fitting, max_lines=most_lines, placeholder="…", break_long_words=inside_words, break_on_hyphens=False
    )
    return lines.replace("\0", " ")


def abridged(name: str, room: int) -> str:
    """On one line, without its middle: names that start alike mostly end differently."""
    name = " ".join(name.split())
    if width(name) <= room:
        return name
    kept = max(room * len(name) // width(name) - 1, 2)
    return f"{name[: kept // 2].rstrip()}…{name[kept // 2 - kept :].lstrip()}"


def width(text: str) -> int:
    """In letters. A Chinese or Japanese one takes two."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def sentences(*texts: str) -> str:
    """Each gets its capital only here, so that a caller can still put words before it."""
    return joined(*map(sentence, texts))
