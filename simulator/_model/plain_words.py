"""`mood = "calm"` in a class is a constant, unless the rules assign to it. Then it is state that holds a word."""

import dis
from collections import defaultdict
from enum import Enum
from types import CodeType

from simulator._model.features import functions_in
from simulator._model.outside_play import codes_in
from simulator._model.state import List, OneOf, Record, members_of

_SETTINGS = ("name", "title", "default_strategy", "plays_for")


def declare_assigned_words(game: type[Record], player: type[Record]) -> None:
    """Its other words are those on the lines that assign it."""
    candidates = [
        (cls, name, member)
        for cls in _record_classes(game)
        for name, member in members_of(cls).items()
        if isinstance(member, str | Enum) and not name.startswith("_") and not (cls is game and name in _SETTINGS)
    ]
    assigned: dict[str, list[str]] = defaultdict(list)
    functions = functions_in([game, player]) if candidates else ()
    for code in sorted((code for function in functions for code in codes_in(function.__code__)), key=_place):
        for name, words in _assignments(code):
            assigned[name] += words
    for cls, name, start in candidates:
        if name in assigned:
            setattr(cls, name, OneOf(type(start) if isinstance(start, Enum) else [start, *assigned[name]], start=start))


def _place(code: CodeType) -> tuple[str, int]:
    return code.co_filename, code.co_firstlineno


def _record_classes(cls: type[Record]) -> list[type[Record]]:
    found = [cls]
    for member in members_of(cls).values():
        while isinstance(member, List):
            member = member._item
        found += _record_classes(type(member)) if isinstance(member, Record) else []
    return list(dict.fromkeys(found))


def _assignments(code: CodeType) -> list[tuple[str, list[str]]]:
    """Each attribute that is assigned, with the words on its line. A constructor assigns its own object's."""
    if code.co_name in ("__init__", "__post_init__"):
        return []
    steps = [(step, step.positions.lineno if step.positions else 0) for step in dis.get_instructions(code)]
    words: dict[int | None, list[str]] = defaultdict(list)
    for step, line in steps:
        if step.opname == "LOAD_CONST":
            constants = step.argval if isinstance(step.argval, tuple) else [step.argval]
            words[line] += [constant for constant in constants if isinstance(constant, str)]
    return [(step.argval, words[line]) for step, line in steps if step.opname == "STORE_ATTR"]
