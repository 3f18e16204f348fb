"""Finds mistakes in a game's or strategy's class that Python accepts, but that would mislead later."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from simulator._errors import FairdiceError, place
from simulator._model.declarations import Choice, Mechanic, Peak
from simulator._model.game import Game
from simulator._model.loading import SOURCE
from simulator._model.options import Option, Rules
from simulator._model.schema import Schema
from simulator._model.state import Field, Record, members_of
from simulator._model.strategy import Strategy

_HOOKS = {
    "__init__": "self",
    "turn": "self, me",
    "setup": "self",
    "end_round": "self",
    "score": "self, player",
    "progress": "self, player",
    "progress_goal": "self",
}
_SETTINGS = (
    "cooperative", "lowest_score_wins", "plays_for", "seconds_per_turn", "default_strategy", "mechanics",
    "peaks", "title",
)  # fmt: skip


def where(function: Callable[..., object] | None) -> str:
    code = getattr(function, "__code__", None)
    return f"{place(code.co_filename, code.co_firstlineno)}: " if code else ""


def _takes(function: Callable[..., object], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def check_game(game: type[Game]) -> None:
    for name, parameters in _HOOKS.items():
        hook = getattr(game, name)
        if (name == "turn" and hook is Game.turn) or not _takes(hook, parameters.count(",") + 1):
            told = "" if hook is getattr(Game, name) else where(hook)
            raise FairdiceError(f"{told}{game.__name__} needs its method written as `def {name}({parameters})`.")
    if game.plays_for not in ("win", "score"):
        raise FairdiceError(f'{game.__name__} has plays_for = {game.plays_for!r}. Write "win" or "score".')
    if game.plays_for == "score" and not game._has_score:
        raise FairdiceError(
            f'{game.__name__} has plays_for = "score", but no score. '
            "Write `def score(self, player)`, or declare `score = Count()` in its Player."
        )
    for record in (game, game._seats._player):
        for name, member in vars(record).items():
            if inspect.isclass(member) and issubclass(member, Field) and name.islower():
                raise FairdiceError(f"In {record.__name__}, write `{name} = {member.__name__}()`, with the brackets.")


def check_strategy(strategy: type[Strategy], game: type[Game]) -> None:
    for choice in game._choices:
        method, wanted = strategy._answer(game, choice), f"`def {choice}(self, view, options)`"
        if method is None:
            near = get_close_matches(choice, vars(strategy).keys() - game._choices.keys(), n=1)
            told = where(getattr(strategy, near[0])) if near else ""
            hint = f" Is '{near[0]}' a typo?" if near else ""
            raise FairdiceError(f"{told}{strategy.__name__} cannot play {game.title}: it needs {wanted}.{hint}")
        if not (_takes(method, 2) or _takes(method, 3)):
            raise FairdiceError(f"{where(method)}A strategy's method is written {wanted}, or without the options.")


def warnings(game: type[Game], schema: Schema, strategies: Iterable[Strategy]) -> list[str]:
    classes = [*schema.record_classes, type(game.rules), *dict.fromkeys(map(type, strategies))]
    return _unused_near_misses(game) + [warning for cls in classes for warning in _misplaced(cls)]


def _misplaced(cls: type) -> Iterator[str]:
    for name, member in members_of(cls).items():
        if message := misplaced_message(cls, name, member):
            yield message


def misplaced_message(cls: type, name: str, member: object) -> str:
    """A warning if the member is a declaration that has no effect in this class, else ""."""
    if name in ("_fields", "_options", "_choices", "mechanics", "peaks") or not (advice := _advice(cls, member)):
        return ""
    return f"{cls.__name__}.{name} has no effect where it stands. {advice}"


def _advice(cls: type, member: object) -> str:
    if isinstance(member, list | tuple | dict):
        inner = member.values() if isinstance(member, dict) else member
        if any(isinstance(item, Field) for item in inner):
            return (
                "Declare several as List(3, Pile(5)), or by name in a Record, which is read like a dict. "
                "A dict may hold only counts of one range, flags or events."
            )
        if any(isinstance(item, Option | Choice) for item in inner):
            return "Declare each under a name of its own."
    if isinstance(member, Field) and not issubclass(cls, Record):
        return "Declare an Event in the Player, and other state in the Game, a Player, a Record or a Strategy."
    if isinstance(member, Option) and not issubclass(cls, Rules):
        return "A strategy's parameter is a plain number." if issubclass(cls, Strategy) else "Declare it in the Rules."
    if isinstance(member, Choice) and not issubclass(cls, Game):
        return "Declare it in the Game."
    if isinstance(member, Mechanic | Peak):
        listed = "mechanics" if isinstance(member, Mechanic) else "peaks"
        is_listed = issubclass(cls, Game) and any(member is other for other in getattr(cls, listed).values())
        return "" if is_listed else f'List it in the Game, as in {listed} = {{"name": ...}}.'
    return ""


def _unused_near_misses(game: type[Game]) -> list[str]:
    """Warnings about unused names that look like a misspelt hook or setting."""
    source = game.turn.__globals__.get(SOURCE, "")
    unset = [name for name in (*_HOOKS, *_SETTINGS) if name not in (*vars(game), "__init__")]
    return [
        f"Nothing uses {game.__name__}.{name}. Did you mean '{near}'?"
        for name in vars(game)
        if name not in dir(Game) and len(re.findall(rf"\b{re.escape(name)}\b", source)) == 1
        for near in get_close_matches(name, unset, n=1, cutoff=0.7)
    ]
