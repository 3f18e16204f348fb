"""Detects whether a game uses roles, teams, elimination or a custom turn order. It pays only for those it uses."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType, ModuleType

from simulator._errors import FairdiceError, is_authors_file
from simulator._model.order import NOBODY
from simulator._model.outside_play import codes_in
from simulator._model.roles import Role, Team
from simulator._model.schema import Schema
from simulator._model.state import Count, Labelled, List, Pile, Record, members_of

# Calling one of these methods of Game turns its feature on. A game that defines the name itself hides the method.
FEATURE_METHODS = {"set_order", "pass_to", "eliminate"}


class TurnOrder(Record):
    due = Count()  # The seat that moves next.
    passed_to = Count(NOBODY, min=NOBODY)
    now = Pile("players", face_up=True)  # The seats that move in this round, in order.
    coming = Pile("players", face_up=True)  # The order of later rounds. Empty for the usual order.
    place = Count()
    places_used = Count()
    turns_had = List("players")


class Eliminations(Record):
    count = Count()
    rank = List("players")  # By seat: 1 for the first to be eliminated, 0 for those still in.
    first_turn = Count()  # The turn in which the first player was eliminated.


@dataclass(frozen=True)
class Features:
    role: str = ""  # The name of the player's Role field, if any.
    team: str = ""  # The name of the player's Team field, if any.
    has_order: bool = False
    eliminates: bool = False


def only_one(player: type[Record], kind: type[Labelled]) -> str:
    names = [name for name, field in player._fields.items() if isinstance(field, kind)]
    if len(names) > 1:
        raise FairdiceError(f"{player.__name__} has a {kind.__name__} in both {' and '.join(names)}. Keep one.")
    return names[0] if names else ""


def features_of(game: type, base: type, player: type[Record]) -> Features:
    called = {name for name in FEATURE_METHODS & _names_in([game, player]) if _reaches_base(game, base, name)}
    return Features(only_one(player, Role), only_one(player, Team), bool(called - {"eliminate"}), "eliminate" in called)


def reads_round(game: type, player: type[Record]) -> bool:
    return bool({"round", "_round", "getattr"} & _names_in([game, player]))


def may_keep_cards_unseen(game: type, schema: Schema) -> bool:
    """Whether it takes more than the declarations to tell what a seat has seen."""
    has_hidden_piles = any(leaf.hidden and leaf.in_pile for leaf in schema.leaves)
    return has_hidden_piles or bool({"shuffle", "sample", "reveal"} & _names_in([game, *schema.record_classes]))


def _reaches_base(game: type, base: type, name: str) -> bool:
    method = members_of(game)[name]
    return method is vars(base)[name] or (
        isinstance(method, FunctionType) and {"super", name} <= set(method.__code__.co_names)
    )


def _names_in(roots: Iterable[object]) -> set[str]:
    return {name for function in functions_in(roots) for name in _used_by(function)}


def _used_by(function: FunctionType) -> set[str]:
    return {name for code in codes_in(function.__code__) for name in code.co_names}


def functions_in(roots: Iterable[object]) -> Iterator[FunctionType]:
    """The author's functions that can be reached from these classes."""
    pending, seen = list(roots), set()
    while pending:
        thing = pending.pop()
        if id(thing) in seen:
            continue
        seen.add(id(thing))
        if isinstance(thing, FunctionType) and is_authors_file(thing.__code__.co_filename):
            used = _used_by(thing)
            found = [thing.__globals__[name] for name in used & thing.__globals__.keys()]
            found += _enclosed(thing)
            modules = (vars(module) for module in found if isinstance(module, ModuleType))
            pending += [*found, *(inside[name] for inside in modules for name in used & inside.keys())]
            yield thing
        else:
            pending += _parts(thing)


def _enclosed(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # Empty while its class is being made.
            yield cell.cell_contents


def _parts(thing: object) -> list[object]:
    if isinstance(thing, type):
        classes = (cls for cls in thing.__mro__ if cls.__module__ != "builtins")
        return [member for cls in classes for member in vars(cls).values()]
    if isinstance(thing, Record):
        return [type(thing)]
    if isinstance(thing, List):
        return [thing._item]
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if isinstance(thing, cached_property):
        return [thing.func]
    if isinstance(thing, staticmethod | classmethod) or hasattr(type(thing), "cache_info"):
        return [thing.__wrapped__]  # type: ignore[attr-defined]
    if isinstance(thing, dict | list | tuple) and len(thing) < 1000:  # It may hold functions.
        items = thing.values() if isinstance(thing, dict) else thing
        return [item for item in items if callable(item) or isinstance(item, dict | list | tuple)]
    return []
