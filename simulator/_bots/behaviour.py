"""Stores a few games with a bot, and tells from them whether it still fits, however the rules are now compiled."""

import hashlib
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from simulator._bots import inputs
from simulator._bots.bot import MOST_LABELS, Bot, Goal
from simulator._bots.machine import policy_of
from simulator._bots.playing import PolicyPlayer
from simulator._bots.self_play import seed_of
from simulator._bots.trained import Behaviour, TrainedBot
from simulator._model import chance
from simulator._position.contract import End, Question
from simulator._position.features import VIEW
from simulator._position.game import CompiledGame
from simulator._position.layout import Sides
from simulator._position.traits import find_traits

Answer = int | list[int]
# Saved bots depend on the first three.
_SEED, _LAST_TURN, _MULTIPLIER = seed_of(2**32), 1000, np.uint64(0x9E3779B97F4A7C15)
_QUESTIONS, _MOST_GAMES, _RANDOM_SHARE = 2000, 200, 0.2
_TOLERANCE = 1e-3  # Of a value, as a part of the network's scale.


class Staleness(Enum):
    RULES = auto()  # They play otherwise.
    INPUTS = auto()  # They play alike, but not all that the bot was shown is there.
    UNKNOWN = auto()  # It has no stored games, and the rules compile otherwise.


class _Player(PolicyPlayer):
    """It observes all features."""

    def __init__(self, bot: Bot, game: CompiledGame) -> None:
        super().__init__(game, [policy_of(bot, game, surveys=True)] * game.players, _LAST_TURN)

    def questions(self, number: int) -> Iterator[Question]:
        """Each must be answered before the next."""
        self.start(chance.game_key(_SEED, number))
        self.catch_up()
        while not self.position.has_stopped:
            yield self.position.question
            self.catch_up()

    def as_argument(self, answer: Answer) -> int:
        if isinstance(answer, int):
            return answer
        self.flags[: len(self.position.flags)] = 0
        self.flags[answer] = 1
        return 0


def _some_games(bot: Bot, game: CompiledGame) -> list[list[Answer]]:
    """Mostly as the bot plays, so that they reach what its games reach."""
    player, luck, games, left = _Player(bot, game), random.Random(0), list[list[Answer]](), _QUESTIONS
    while left and len(games) < _MOST_GAMES:
        games.append([])
        for question, _ in zip(player.questions(len(games) - 1), range(left), strict=False):
            answer: Answer = player.think(question.count)
            is_random = luck.random() < _RANDOM_SHARE
            if question.is_subset:
                answer = [
                    at for at in range(question.count) if (luck.random() < 0.5 if is_random else player.flags[at])
                ]
            elif is_random:
                answer = int(luck.random() * question.count)
            games[-1].append(answer)
            player.hear(player.as_argument(answer))
        left -= len(games[-1])
    return games


def _replayed(bot: Bot, game: CompiledGame, games: list[list[Answer]]) -> Behaviour:
    """With the histories of all features. A game ends early where its answers are none."""
    player, events, values = _Player(bot, game), list[object](), list[float]()
    histories, view_histories = np.zeros(len(game.features), np.uint64), np.zeros(len(game.views), np.uint64)
    for number, answers in enumerate(games):
        for question, answer in zip(player.questions(number), answers, strict=False):
            events.append((question.seat, question.count, question.is_subset))
            indices = [answer] if isinstance(answer, int) else answer
            if question.is_subset == isinstance(answer, int) or not all(0 <= at < question.count for at in indices):
                break
            if not question.is_forced:
                value, seen = player.evaluate(player.as_argument(answer))
                values.append(float(f"{value:.6g}"))
                if seen is not None:
                    histories = histories * _MULTIPLIER + seen.view(np.uint64)
                    view_histories *= _MULTIPLIER
                    view_histories[player.position.registers.seen_view] += np.uint64(1)
            player.hear(player.as_argument(answer))
        end: End = game.state.end(player.position.state)
        events.append((end.is_finished, end.turns, end.winners, end.scores) if player.position.has_stopped else None)
    return Behaviour(
        games,
        hashlib.sha256(repr(events).encode()).hexdigest()[:32],
        dict(zip(game.by_name, _shortened(histories), strict=True)),
        dict(zip(game.views, _shortened(view_histories), strict=True)),
        values,
    )


def _shortened(histories: np.ndarray) -> list[int]:
    """To what any reader of JSON holds exactly."""
    return (histories * _MULTIPLIER >> np.uint64(12)).tolist()


def behaviour_of(bot: Bot, game: CompiledGame, games: list[list[Answer]] | None = None) -> Behaviour:
    found = _replayed(bot, game, games or _some_games(bot, game))
    return replace(found, inputs={given.name: found.inputs[given.name] for given in bot.inputs})


def fits(trained: TrainedBot, game: CompiledGame) -> bool:
    """As it is."""
    bot, sites = trained.bot, range(game.site_count)
    return (
        (trained.rules_hash, trained.names_hash) == (game.rules_hash, game.names_hash)
        and all(given.name in game.by_name for given in bot.inputs)
        and all(len(marks) == game.players for marks in bot.traits.marks.values())
        and all(site in sites for site in (*bot.traits.unseen, *bot.traits.thrown))
    )


def fitted(trained: TrainedBot, game: CompiledGame) -> TrainedBot | Staleness:
    """The same bot, with its inputs under the names that they now have."""
    old, stored = trained.bot, trained.behaviour
    if fits(trained, game):
        return trained
    if old.code_hash == game.code_hash and trained.rules_hash != game.rules_hash:
        return Staleness.RULES
    if game.sides is not Sides.TOGETHER and game.plays_for_score != (old.goal is Goal.SCORE):
        return Staleness.RULES
    if not stored:
        return Staleness.UNKNOWN
    blank = replace(inputs.with_inputs(old, []), code_hash=game.code_hash, traits=find_traits(game))
    now = _replayed(blank, game, stored.answers)
    if now.rules != stored.rules:
        return Staleness.RULES
    names = _matched({name: history for name, history in stored.inputs.items() if name != VIEW}, now.inputs)
    views = _matched(stored.views, now.views) if VIEW in old.rows else {}
    if names is None or views is None:
        return Staleness.INPUTS
    numbers = {views[name]: number for number, name in enumerate(stored.views) if name in views}
    bot = _renamed(old, blank, names, [numbers.get(name, 0) for name in game.views])
    behaviour = behaviour_of(bot, game, stored.answers)
    is_alike = len(behaviour.values) == len(stored.values) and np.allclose(
        behaviour.values, stored.values, rtol=_TOLERANCE, atol=_TOLERANCE * bot.reward.scale
    )
    if not is_alike:
        return Staleness.INPUTS
    return replace(trained, rules_hash=game.rules_hash, names_hash=game.names_hash, bot=bot, behaviour=behaviour)


def _matched(old: Mapping[str, int], new: Mapping[str, int]) -> dict[str, str] | None:
    """The new name of each old one: the same if its history is, or else another with that history.

    What never came up has only its name to go by, and may be left out. None if anything else is missing.
    """
    found = {name: name for name, history in old.items() if new.get(name) == history}
    free: dict[int, list[str]] = {}
    for name, history in new.items():
        if name not in found:
            free.setdefault(history, []).append(name)
    for name, history in old.items():
        if history and name not in found:
            if not free.get(history):
                return None
            found[name] = free[history].pop(0)
    return found


def _renamed(old: Bot, blank: Bot, names: Mapping[str, str], old_views: Sequence[int]) -> Bot:
    """`old_views` has the number that each view had."""
    renamed, blocks = [], [blank.weights]
    for given in old.inputs:
        rows = old.weights[old.rows[given.name]]
        if given.name == VIEW:
            blocks.append(rows[np.minimum(old_views[: MOST_LABELS + 1], given.last) - given.first])
            renamed.append(given._replace(first=0, last=len(blocks[-1]) - 1))
        elif given.name in names:
            blocks.append(rows)
            renamed.append(given._replace(name=names[given.name]))
    return replace(blank, inputs=renamed).with_weights(np.concatenate(blocks))
