"""How any game is conducted: turns, rounds, choices and winners.

This code runs as plain Python and is compiled along with the game, so it keeps to what the compiler takes.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol

from simulator._errors import FairdiceError
from simulator._model import order

DICE, STRATEGY, MISTAKES = range(3)  # Separate streams of chance, so that one never shifts another.
CERTAIN = 2**29  # Chances are whole numbers out of this.


class Watcher(Protocol):
    """Looks on, and notes what it sees in the state that is kept for statistics."""

    def after_setup(self, game: Any) -> None: ...

    def after_turn(self, game: Any) -> None: ...

    def after_round(self, game: Any) -> None: ...


class IllegalChoice(FairdiceError):
    def __init__(self, choice: str, player: Any, answer: object, legal: str) -> None:
        super().__init__(f"chose {show(answer)} for '{choice}', which is not legal. {legal}")
        self.choice, self.player = choice, player


def show(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(show(item) for item in value)}]"
    return value.name if hasattr(value, "_value_") else repr(value)


@cache
def argument_count(method: Callable[..., object]) -> int:
    """A strategy's method takes (self, view), or (self, view, options)."""
    return min(len(inspect.signature(method).parameters), 3)


def ask_for_one(game: Any, choice: str, options: Any = (True, False), player: Any = None) -> Any:
    player = game.me if player is None else player
    answer = game._consult(choice, options, player)
    if answer not in options:
        raise IllegalChoice(choice, player, answer, f"The options were {show(list(options))}.")
    if slips(game, player):
        answer = options[game._draw(len(options), MISTAKES)]
    game._note(choice, answer, player)
    return answer


def ask_for_subset(game: Any, choice: str, items: Any, player: Any = None) -> Any:
    player = game.me if player is None else player
    answer = game._consult(choice, items, player)
    if not isinstance(answer, (list, tuple)) or len(answer) != len(items):
        raise IllegalChoice(choice, player, answer, f"Return a list of True or False for each of {len(items)} items.")
    chosen = [False] * len(items)
    for index in range(len(items)):
        if answer[index] not in (True, False):
            raise IllegalChoice(choice, player, answer, "Return True or False for each item, not the items.")
        chosen[index] = bool(answer[index])
    if slips(game, player):
        for index in range(len(items)):
            chosen[index] = game._draw(2, MISTAKES) == 1
    game._note(choice, chosen, player)
    return chosen


def slips(game: Any, player: Any) -> bool:
    chance = game._mistake_chance(player)
    return chance > 0 and game._draw(CERTAIN, MISTAKES) < chance


def any_one(strategy: Any, view: Any, options: Any) -> Any:
    return view.pick(options)


def any_subset(strategy: Any, view: Any, items: Any) -> Any:
    return [view.roll(2) == 1 for _ in items]


def begin(game: Any, watchers: Sequence[Watcher]) -> None:
    game.setup()
    for watcher in watchers:
        watcher.after_setup(game)
    game._again, game._stopped = False, game._over


def take_turn(game: Any, max_turns: int, watchers: Sequence[Watcher]) -> None:
    me = game.me
    game._again = False
    if not me.sits_out:
        game._turns += 1
        game.turn(me)
        for watcher in watchers:
            watcher.after_turn(game)
    if order.closes_round(me.index, len(game.players)) and (game._over or not game._again):
        close_round(game, max_turns, watchers)
    if game._over or game._turns >= max_turns:
        game._stopped = True


def close_round(game: Any, max_turns: int, watchers: Sequence[Watcher]) -> None:
    if not game._over:
        game.end_round()
    for watcher in watchers:
        watcher.after_round(game)
    if not game._over:
        game._round += 1
        if game._round > max_turns:  # Everybody sits out for good.
            game._stopped = True


def conclude(game: Any) -> None:
    """Names the winners of a game that ended without naming any, and notes the scores."""
    if game._has_score:
        for player in game.players:
            player._score = game.score(player)
    if not game._decided:
        scores = [player._score for player in game.players]
        best = min(scores) if game.lowest_score_wins else max(scores)
        for player in game.players:
            player._won = not game.cooperative and player._score == best
