"""How any game is conducted: turns, rounds, choices, winners and the measures of `detail`.

This code runs as plain Python and is compiled along with the game, so it keeps to what the compiler takes.
"""

import inspect
from functools import cache
from typing import Any

from simulator._errors import FairdiceError

DICE, STRATEGY, MISTAKES = range(3)  # Separate streams of chance, so that one never shifts another.
CERTAIN = 2**29  # Chances are whole numbers out of this.
LEADER_ROUNDS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40, 50, 70, 100)


class IllegalChoice(FairdiceError):
    def __init__(self, choice: str, player: Any, answer: Any, legal: str) -> None:
        super().__init__(f"chose {show(answer)} for '{choice}', which is not legal. {legal}")
        self.choice, self.player = choice, player


def show(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(show(item) for item in value)}]"
    return value.name if hasattr(value, "_value_") else repr(value)


@cache
def argument_count(method: Any) -> int:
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


def begin(game: Any, detail: bool) -> None:
    game.setup()
    if detail:
        watch_peaks(game)
    game._again, game._stopped = False, game._over


def take_turn(game: Any, max_turns: int, detail: bool) -> None:
    me = game.me
    game._again = False
    if not me.sits_out:
        game._turns += 1
        game.turn(me)
        if detail:
            watch_peaks(game)
            watch_halfway(game)
    if me.index == len(game.players) - 1 and (game._over or not game._again):
        close_round(game, max_turns, detail)
    if game._over or game._turns >= max_turns:
        game._stopped = True


def close_round(game: Any, max_turns: int, detail: bool) -> None:
    if not game._over:
        game.end_round()
    if detail and game._has_race and len(game.players) > 1:
        watch_leader(game)
    if not game._over:
        game._round += 1
        if game._round > max_turns:  # Everybody sits out for good.
            game._stopped = True


def watch_peaks(game: Any) -> None:
    for index, peak in enumerate(game.peaks.values()):
        game._peaks[index] = max(game._peaks[index], peak.amount(game))


def watch_halfway(game: Any) -> None:
    if game._has_race and not game._halfway:
        goal = game.progress_goal()
        if goal is not None:
            most = max([game.progress(player) for player in game.players])
            if most >= goal - most:
                game._halfway = True
                for player in game.players:
                    player._behind = game.progress(player) < most


def watch_leader(game: Any) -> None:
    progress = [game.progress(player) for player in game.players]
    most = max(progress)
    if progress.count(most) == 1:
        leader = progress.index(most) + 1
        game._lead_changes += game._leader != 0 and game._leader != leader
        game._leader = leader
    if not game._over:
        for index, number in enumerate(game._leader_rounds):
            if game._round == number:
                game._leaders[index] = game._leader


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


def outcome(game: Any, detail: bool) -> Any:
    """The game's row, in the order of `columns`. What is true only of finished games is 0 for the others."""
    over, players = game._over, game.players
    row = [over, game._turns if over else 0, game._round if over else 0]
    row = [*row, sum([1 << player.index if player._won else 0 for player in players])]
    row = [*row, *[game._total(event) for event in game._events]]
    if game._has_score:
        row = [*row, *[player._score for player in players]]
    if detail:
        comeback = any([player._won and player._behind for player in players])  # noqa: C419
        row = [*row, game._lead_changes if over else 0, comeback, *game._peaks, *game._leaders]
        for event in game._events:
            row = [*row, *[player[event] for player in players]]
    return row


def columns(game: Any, players: int, detail: bool) -> list[tuple[str, int | None]]:
    """(name, seat or round) for each number of an outcome. Our own names start with a dot, as no event's can."""
    seats = range(1, players + 1)
    names: list[tuple[str, int | None]] = [(name, None) for name in (".finished", ".turns", ".rounds", ".winners")]
    names += [(event, None) for event in game._events]
    if game._has_score:
        names += [(".score", seat) for seat in seats]
    if detail:
        names += [(".lead_changes", None), (".comeback", None), *((f".peak.{name}", None) for name in game.peaks)]
        names += [(".leader", number) for number in LEADER_ROUNDS]
        names += [(event, seat) for event in game._events for seat in seats]
    return names
