"""Which choices matter, by the learned bot's values for the answers at each question of some games."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from enum import Enum, auto
from statistics import fmean
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Bot, Goal
from simulator._bots.machine import policy_of
from simulator._bots.playing import PolicyPlayer
from simulator._bots.rewards import expected_outcome
from simulator._bots.trained import TrainedBot
from simulator._bots.win_chances.transcripts import Transcripts
from simulator._metrics.feel import ASKED, REAL, REAL_CHOICE_RATE, RISKY, USUAL
from simulator._metrics.figures import FEW_GAMES, Figure
from simulator._metrics.ratios import Ratio
from simulator._model import chance
from simulator._position.game import CompiledGame

REAL_GAP = 0.02  # Of the network's scale, which is half a win, or else the spread of the score or the length.
_MOST_QUESTIONS, _MOST_WORK, _FEWEST_GAMES = 100_000, 2e9, 100
_OFTEN, _NEARLY_ALWAYS = 0.1, 0.9
_SETTLED, _SELDOM = 0.05, 0.1  # A chance this near 0 or 1; and questions a player and game.
_ALL, _REAL, _OPEN, _RISKY, _KINDS = range(5)


class Weight(Enum):
    MATTERS = auto()
    OBVIOUS = auto()  # The best answer is nearly always the same one.
    FORGIVING = auto()  # Some answers are bad, but the best ones are alike.
    CHORE = auto()  # Any answer will do.


class Decision(NamedTuple):
    """Of the questions while the game is open. Once it is settled, nothing matters."""

    choice: str
    asked: Figure  # Times a player and game, with more than one answer.
    real: Figure
    risky: Figure  # An answer at random costs as much as makes a real choice.
    usual: Figure

    @property
    def weight(self) -> Weight:
        if self.real.known_value < _OFTEN:
            return Weight.CHORE if self.risky.known_value < _OFTEN else Weight.FORGIVING
        return Weight.OBVIOUS if self.usual.known_value >= _NEARLY_ALWAYS else Weight.MATTERS


class Decisions(NamedTuple):
    real: Figure
    by_choice: list[Decision]  # The one with most real choices first.
    gap: float  # That makes a choice real, in the unit that the bot plays for.


def decisions_in(
    games: Transcripts, trained: TrainedBot, game: CompiledGame, tell: Callable[[float], None]
) -> Decisions:
    """In as many of the games as it can afford."""
    policy, gap = policy_of(trained.bot, game), REAL_GAP * trained.bot.reward.scale
    player = PolicyPlayer(game, [policy] * game.players, game.most_turns)
    most = min(len(games), max(int(_MOST_WORK / trained.record.work_a_game), _FEWEST_GAMES))
    counts, bests = np.zeros((most, len(game.stepper.choices), _KINDS)), list[Counter[tuple[int, ...]]]()
    questions = 0
    while len(bests) < most and (questions < _MOST_QUESTIONS or len(bests) < _FEWEST_GAMES):
        tell(max(len(bests) / most, questions / _MOST_QUESTIONS))
        bests.append(_weigh(player, games, len(bests), trained.bot, counts[len(bests)]))
        questions += counts[len(bests) - 1, :, _ALL].sum()
    counts = counts[: len(bests)]
    overall = Ratio.of(counts[:, :, _REAL].sum(axis=1), counts[:, :, _ALL].sum(axis=1))
    by_key: dict[int, Counter[tuple[int, ...]]] = defaultdict(Counter)
    for key, times in sum(bests, Counter()).items():
        by_key[key[0]][key] = times
    found = []
    for at, keys in by_key.items():
        name, asked, ((usual, _),) = game.stepper.choices[at].name, counts[:, at, _OPEN], keys.most_common(1)
        figures = (
            Ratio.of(asked / game.players).figure(ASKED.name(choice=name), most=math.inf),
            Ratio.of(counts[:, at, _REAL], asked).figure(REAL.name(choice=name)),
            Ratio.of(counts[:, at, _RISKY], asked).figure(RISKY.name(choice=name)),
            Ratio.of(np.array([each[usual] for each in bests]), asked).figure(USUAL.name(choice=name)),
        )
        found += (
            [Decision(name, *figures)]
            if np.count_nonzero(asked) >= FEW_GAMES and asked.mean() >= _SELDOM * game.players
            else []
        )
    found.sort(key=lambda each: (-each.asked.known_value * each.real.known_value, each.choice))
    return Decisions(overall.figure(REAL_CHOICE_RATE), found, gap)


def _weigh(
    player: PolicyPlayer, games: Transcripts, game: int, bot: Bot, counts: np.ndarray
) -> Counter[tuple[int, ...]]:
    """Adds one game's questions to the counts. Returns how often each option was the best."""
    position, at, bests = player.position, int(games.starts[game]), Counter[tuple[int, ...]]()
    player.start(chance.game_key(games.seed, int(games.numbers[game])))
    player.catch_up()
    while not position.has_stopped:
        options, choice = position.registers.options, position.site.choice
        is_subset = position.game.stepper.choices[choice].is_subset
        if options + is_subset > 1 and (answers := _distinct_answers(player, options, is_subset)):
            values = list(answers.values())
            is_real, is_risky = (
                values[0] - other > REAL_GAP * bot.reward.scale for other in (values[1], fmean(values))
            )
            is_open = bot.goal is not Goal.WIN or is_real or _SETTLED < expected_outcome(bot, values[0]) < 1 - _SETTLED
            counts[choice] += 1, is_real, is_open, is_open and is_risky
            bests[choice, *next(iter(answers))] += is_open
        if is_subset:
            player.flags[:options] = games.answers[at : at + options]
        player.hear(0 if is_subset else int(games.answers[at]))
        at += options if is_subset else 1
        player.catch_up()
    return bests


def _distinct_answers(player: PolicyPlayer, options: int, is_subset: bool) -> dict[tuple[int, ...], float]:
    """Their values, the best first; or none if all are one. Two copies of a card are one answer."""
    player.think(options)
    values, position = player.search.values[: 1 << min(options, 10) if is_subset else options].tolist(), player.position
    ranked = sorted((at for at, value in enumerate(values) if abs(value) < 1e100), key=lambda at: -values[at])
    items, answers = position.items.tolist() if is_subset else [], dict[tuple[int, ...], float]()
    for rank, at in enumerate(ranked):
        if is_subset:
            chosen = sorted(item for place, item in enumerate(items) if at >> place & 1)
            key = (-1,) if len(chosen) == options else (len(chosen), *chosen)
        else:
            key = position.option_key(at)[1:] if values[at] == values[ranked[0]] else (rank,)
        if answers.setdefault(key, values[at]) != values[at]:
            answers[*key, rank] = values[at]
    return answers if len(answers) > 1 else {}
