"""What the best reply to a bot gains, worked out exactly, in two-player games that are small enough to list."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.machine import policy_of
from simulator._bots.playing import PolicyPlayer
from simulator._model import chance
from simulator._position.contract import End
from simulator._position.game import CompiledGame

Answers = tuple[int, ...]
_DEALS_TRIED, _LUCKS = 400, 20


class Node(NamedTuple):
    seat: int
    odds: list[float]  # Of the bot's answers.
    hand: Hashable  # All that the seat knows, beside the answers so far.


class Table:
    """Takes a bot through any answers, in any game."""

    def __init__(self, bot: Bot, game: CompiledGame) -> None:
        self.bot, self.game = bot, game
        self.player = PolicyPlayer(game, [policy_of(bot, game)] * 2, game.most_turns)

    def after(self, number: int, answers: Answers) -> End | None:
        self.player.start(chance.game_key(1, number))
        for answer in answers:
            self.player.hear(answer)
        self.player.catch_up()
        position = self.player.position
        return self.game.state.end(position.state) if position.has_stopped else None

    def pile(self, *path: str) -> tuple[int, ...]:
        return tuple(self.player.position.state[self.game.state.blocks[(*path, "[]")].words].tolist())


def chips_gained(bot: Bot, game: CompiledGame) -> float:
    """A hand, over both seats. A deal is both hands, and the card that would be turned up."""
    table, numbers = Table(bot, game), dict[tuple[int, ...], int]()
    has_board = ("board", "[]") in game.state.blocks
    for number in range(_DEALS_TRIED):
        table.after(number, ())
        numbers.setdefault((*table.pile("players", "[]", "hand"), table.pile("deck")[3 if has_board else 0]), number)
    assert len(numbers) == (24 if has_board else 6)
    weights = {number: 2 ** len(set(deal)) if has_board else 1 for deal, number in numbers.items()}
    weights = {number: weight / sum(weights.values()) for number, weight in weights.items()}

    @cache
    def node(number: int, answers: Answers) -> Node | End:
        if end := table.after(number, answers):
            return end
        question = table.player.position.question
        board = (
            table.pile("board") if has_board and table.player.position.state[game.state.word(("board", "#"))] else ()
        )
        table.player.think(question.count)
        values = table.player.search.values[: question.count]
        odds = np.exp((values - values.max()) / bot.reward.temperature) if question.count > 1 else np.ones(1)
        return Node(
            question.seat, (odds / odds.sum()).tolist(), (table.pile("players", "[]", "hand")[question.seat], board)
        )

    return sum(_best(node, seat, (), weights) for seat in (0, 1)) / 2


def _best(node: Callable[[int, Answers], Node | End], seat: int, answers: Answers, deals: dict[int, float]) -> float:
    """`deals` has the chance of each, and that the bot has answered like this in it."""
    nodes = {number: node(number, answers) for number in deals}
    first = next(iter(nodes.values()))
    if isinstance(first, End):
        return sum(deals[number] * end.scores[seat] for number, end in nodes.items())
    options = range(len(first.odds))
    if first.seat != seat:
        return sum(
            _best(node, seat, (*answers, at), {number: deals[number] * nodes[number].odds[at] for number in deals})
            for at in options
        )
    alike: dict[Hashable, dict[int, float]] = defaultdict(dict)
    for number, weight in deals.items():
        alike[nodes[number].hand][number] = weight
    return sum(max(_best(node, seat, (*answers, at), some) for at in options) for some in alike.values())


def most_losses(bot: Bot, game: CompiledGame) -> Iterator[float]:
    """By the bot's seat, in a game without dice: the share of games that the best rival wins."""
    table = Table(bot, game)

    def answers_of_bot(answers: Answers, count: int) -> Iterator[int]:
        for number in range(_LUCKS):
            table.after(number, answers)
            yield table.player.think(count)

    def lost(seat: int, answers: Answers, known: dict[Hashable, float]) -> float:
        if end := table.after(0, answers):
            return float(end.winners == (1 - seat,))
        key, question = table.pile("board"), table.player.position.question
        if key not in known and question.seat == seat:
            given = list(answers_of_bot(answers, question.count))
            known[key] = math.fsum(lost(seat, (*answers, at), known) * given.count(at) for at in set(given)) / _LUCKS
        elif key not in known:
            known[key] = max(lost(seat, (*answers, at), known) for at in range(question.count))
        return known[key]

    return (lost(seat, (), {}) for seat in (0, 1))
