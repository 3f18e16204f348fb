"""The referee runs any game: turns, rounds, choices and winners.

This code runs as plain Python and is compiled along with the game, so it uses only what the compiler supports.
"""

import inspect
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol

from simulator._errors import FairdiceError
from simulator._model import order
from simulator._model.labels import told
from simulator._model.rows import Row

DICE, STRATEGY, MISTAKES = range(3)  # Separate streams of chance, so that one never shifts another.
ELIMINATED, ROUND_ENDS = "is eliminated", "the round ends"  # Replay notes. No choice can have these names.
IN_SECRET, REVEALED = "draws in secret", "is revealed"
CERTAIN = 2**29  # Chances are whole numbers out of this.
WITH_TIE_BREAKS = (tuple, list)  # The classes of a score whose later items break ties.


class Watcher(Protocol):
    """A measure that records statistics in the state while the game is played."""

    def after_setup(self, game: Any) -> None: ...

    def after_turn(self, game: Any) -> None: ...

    def after_round(self, game: Any) -> None: ...


class IllegalChoice(FairdiceError):
    def __init__(self, choice: str, player: Any, answer: object, legal: str) -> None:
        super().__init__(f"chose {show(answer)} for '{choice}', which is not legal. {legal}")
        self.choice, self.player = choice, player


def show(value: Any) -> str:
    if isinstance(value, list | tuple) and not isinstance(value, Row):
        return f"[{', '.join(show(item) for item in value)}]"
    if hasattr(value, "_value_"):
        return value.name
    return repr(value) if isinstance(value, str) else told(value, 1, is_covered=_is_a_pile)


def _is_a_pile(owner: object, field: str) -> bool:
    """An object's lists may lie face down."""
    return isinstance(getattr(owner, field), list | deque)


@cache
def argument_count(method: Callable[..., object]) -> int:
    """A strategy's method takes (self, view), or (self, view, options)."""
    return min(len(inspect.signature(method).parameters), 3)


def ask_for_one(game: Any, choice: str, options: Any = (True, False), player: Any = None) -> Any:
    player = game.me if player is None else player
    answer = game._consult(choice, options, player)
    if answer not in options:
        raise IllegalChoice(choice, player, answer, f"The options were {show(list(options))}.")
    is_mistake = makes_mistake(game, player)
    if is_mistake:
        answer = options[game._draw(len(options), MISTAKES)]
    if game._intervention_():
        answer = game._intervention_().one(game, choice, options, player, answer, is_mistake)
    if game._is_followed_():
        game._hear_(place_of(answer, options))
    game._note(choice, answer, player)
    return answer


def place_of(answer: Any, options: Any) -> int:
    for index in range(len(options)):
        if options[index] == answer:
            return index
    return 0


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
    if makes_mistake(game, player):
        for index in range(len(items)):
            chosen[index] = game._draw(2, MISTAKES) == 1
    if game._intervention_():
        game._intervention_().subset(game, choice, items, player, chosen)
    if game._is_followed_():
        for index in range(len(items)):
            game._hear_flag_(index, chosen[index])
        game._hear_(0)
    game._note(choice, chosen, player)
    return chosen


def ask_together(ask: Any, game: Any, choice: str, players: Any, options: Any = (True, False)) -> Any:
    """Asks several players at once. No answer reaches the state before all are given, so none can be seen."""
    return [ask(game, choice, options(player) if callable(options) else options, player) for player in players]


def makes_mistake(game: Any, player: Any) -> bool:
    chance = game._mistake_chance(player)
    return chance > 0 and game._draw(CERTAIN, MISTAKES) < chance


def any_one(strategy: Any, view: Any, options: Any) -> Any:
    return view.pick(options)


def any_subset(strategy: Any, view: Any, items: Any) -> Any:
    return [view.roll(2) == 1 for _ in items]


def learned_one(strategy: Any, view: Any, options: Any) -> Any:
    return options[view._think_(len(options))]


def learned_subset(strategy: Any, view: Any, items: Any) -> Any:
    view._think_(len(items))
    return [view._thought_flag_(index) for index in range(len(items))]


def begin(game: Any, watchers: Sequence[Watcher]) -> None:
    if game._intervention_():
        game._intervention_().clear(game)
    if game._features_.role:
        deal_roles(game)
    if game._has_init_:  # Without the call, a bot of format 1 still finds its rules compiled as they were.
        game.__init__()
    game.setup()
    if game._features_.eliminates:
        end_if_one_is_left(game)
    if game._features_.has_order:
        order.start_round(game._own_order_)
    for watcher in watchers:
        watcher.after_setup(game)
    game._again, game._stopped = False, game._over


def deal_roles(game: Any) -> None:
    """Draws even for a fixed role, so that `setup` gets the same dice whether or not roles are fixed."""
    roles, taken = game._roles_(), [-1 for _ in game.players]
    for seat, player in enumerate(game.players):
        free = place = game._draw(max(len(roles) - seat, 1))
        for _ in range(seat):  # Finds the `free`-th role that is not taken, by skipping the taken ones.
            place = free + sum([0 <= other <= place for other in taken[:seat]])
        fixed = game.rules._seated_roles_[seat]
        taken[seat] = place
        player[game._features_.role] = roles[fixed if fixed >= 0 else min(place, len(roles) - 1)]


def is_in(game: Any, player: Any) -> bool:
    return not (game._features_.eliminates and game._leavers_.rank[player.index])


def has_players_left(game: Any, team: str) -> bool:
    return any(is_in(game, player) and player[game._features_.team] == team for player in game.players)


def end_if_one_is_left(game: Any) -> None:
    """Ends the game if one player or team is left. The eliminated keep sitting out, whatever the rules set."""
    if not game._leavers_.count:
        return
    left = len(game.players) - game._leavers_.count
    is_settled = left == 0 or (left == 1 and not game.cooperative)
    if game._features_.team:
        is_settled = sum([has_players_left(game, team) for team in game._teams_]) <= 1
    is_settled = is_settled and not game._decided
    for player in game.players:
        if not is_in(game, player):
            player.sits_out = True
        elif is_settled:
            game._win_(player[game._features_.team] if game._features_.team else player)
    if is_settled:
        game._over = game._decided = True


def take_turn(game: Any, max_turns: int, watchers: Sequence[Watcher]) -> None:
    me = game.me
    if game._features_.has_order and game._own_order_.due != me.index:
        return
    game._again = False
    if not me.sits_out:
        game._turns += 1
        game.turn(me)
        if game._features_.eliminates:
            end_if_one_is_left(game)
        for watcher in watchers:
            watcher.after_turn(game)
    if game._features_.has_order:
        game._own_order_.turns_had[me.index] += 1
        # The seat stays due, so the kernel sees no extra turn.
        again, game._again = game._again and not game._over, False
        if not again and order.has_closed_round(game._own_order_):
            close_round(game, max_turns, watchers)
            order.start_round(game._own_order_)
    elif order.closes_round(me.index, len(game.players)) and (game._over or not game._again):
        close_round(game, max_turns, watchers)
    if game._over or game._turns >= max_turns:
        game._stopped = True


def close_round(game: Any, max_turns: int, watchers: Sequence[Watcher]) -> None:
    if not game._over:
        game._note(ROUND_ENDS, None)
        game.end_round()
        if game._features_.eliminates:
            end_if_one_is_left(game)
    for watcher in watchers:
        watcher.after_round(game)
    if not game._over:
        game._round += 1
        if game._round > max_turns:  # Stops a game in which everybody sits out.
            game._stopped = True


def points_of(score: Any) -> int:
    """The first item of a score with tie-breaks.

    Callers test for that themselves: a call would change the compiled text, on which a bot of format 1 depends.
    """
    if len(score) == 0 or not (isinstance(score[0], int) or hasattr(score[0], "dtype")):
        raise FairdiceError(
            f"score returned {show(score)}. Put a whole number first, which is the score. The rest breaks ties."
        )
    return score[0]


def conclude(game: Any) -> None:
    """Names the winners of a game that ended without naming any, and notes the scores."""
    has_tie_breaks = False
    tie_breaks: list[Any] = [()] * len(game.players)
    if game._has_score:
        for player in game.players:
            score = game.score(player)
            if isinstance(score, WITH_TIE_BREAKS):
                player._score = points_of(score)
                has_tie_breaks, tie_breaks[player.index] = True, tuple(score[1:])
            else:
                player._score = score
    if has_tie_breaks:
        rank_scores(game, tie_breaks)
    elif not game._decided:
        scores = [player._score for player in game.players if is_in(game, player)]
        best = min(scores) if game.lowest_score_wins else max(scores)
        for player in game.players:
            player._won = not game.cooperative and player._score == best and is_in(game, player)
    if game._features_.team and not game._decided:  # The best score wins for its team.
        for team in game._teams_:
            if any([player._won and player[game._features_.team] == team for player in game.players]):  # noqa: C419
                game._win_(team)


def rank_scores(game: Any, tie_breaks: list[Any]) -> None:
    """Compares the scores with their tie-breaks, as Python compares tuples. Unless it is decided, the best wins."""
    if game._has_places_ and not game._ranks_scores_ and len(game.players) > 1 and not game.cooperative:
        raise FairdiceError("That score returns a tuple is hidden from fairdice. Write it out: return tuple(...).")
    outscored = [0 for _ in game.players]
    for player in game.players:
        for other in game.players:
            if other is not player and is_in(game, player) and is_in(game, other):
                low, high = (player, other) if game.lowest_score_wins else (other, player)
                is_tied = low._score == high._score
                outscored[player.index] += low._score < high._score or (
                    is_tied and tie_breaks[low.index] < tie_breaks[high.index]
                )
    for player in game.players:
        if game._ranks_scores_:
            game._outscored_[player.index] = outscored[player.index]
        if not game._decided:
            player._won = not game.cooperative and outscored[player.index] == max(outscored) and is_in(game, player)
