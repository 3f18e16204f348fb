"""Which named options a player takes, and in which round."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._commands.explain.examples import Watched
from simulator._engine.match import Match
from simulator._metrics.figures import Figure
from simulator._metrics.options import PICKS_MEAN
from simulator._metrics.ratios import Ratio
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.menus import is_compound, name_of
from simulator._model.rows import Row
from simulator._model.strategy import Strategy

_MOST_CARDS, _MOST_PERIODS, _RAREST = 16, 12, 0.05
Taking = tuple[str, str, int]  # The choice, the option and the round.


@dataclass(frozen=True)
class Takings:
    players: int
    by_game: list[Counter[Taking]]
    cards: set[tuple[str, str]]  # The options that are rows, with their choice.

    @classmethod
    def watched(cls, design: Design, seed: int, turns: int, most_turns: int, strategy: Strategy | None) -> "Takings":
        """In whole games, of so many turns in all. Without a strategy, the bot's."""
        found = cls(design.players, [], set())

        def note(match: Match, choice: str, options: Sequence[Any], player: Player, answer: Any) -> None:
            taken = [
                part for part in (answer if is_compound(answer) else [answer]) if not isinstance(part, bool | None)
            ]
            found.by_game[-1].update((choice, name_of(part), match.game._round) for part in taken)
            found.cards.update((choice, name_of(part)) for part in taken if isinstance(part, Row))

        while turns > 0:
            found.by_game.append(Counter())
            match = Watched(design, seed, len(found.by_game) - 1, note, strategy)
            match.watch(most_turns)
            turns -= match.game._turns + 1
        return found

    def per_player(self, choice: str) -> dict[str, float]:
        totals = Counter[str]()
        for (asked, option, _), times in sum(self.by_game, Counter()).items():
            totals[option] += times if asked == choice else 0
        return {option: times / len(self.by_game) / self.players for option, times in totals.most_common() if times}

    @property
    def main_choice(self) -> str | None:
        """The one in which the most different cards are taken."""
        taken = {choice: self.per_player(choice) for choice in {choice for choice, _ in self.cards}}
        kinds = Counter(choice for choice, card in sorted(self.cards) if taken[choice][card] >= _RAREST)
        return next((choice for choice, count in kinds.most_common(1) if count > 1), None)

    def by_round(self) -> list[Figure]:
        """Copies taken by a player, labelled with `card` and `rounds`. The cards that are taken early come first."""
        if not (choice := self.main_choice):
            return []
        counted = {card: times for card, times in self.per_player(choice).items() if (choice, card) in self.cards}
        taken = [card for card, times in counted.items() if times >= _RAREST * max(1, *counted.values())]
        cards, last = (
            taken[:_MOST_CARDS],
            int(np.quantile([max((at for *_, at in game), default=1) for game in self.by_game], 0.9)),
        )
        step = math.ceil(last / _MOST_PERIODS)
        periods = math.ceil(last / step)
        counts = np.zeros((len(cards), periods, len(self.by_game)))
        for number, game in enumerate(self.by_game):
            for (asked, card, round_), times in game.items():
                if asked == choice and card in cards:
                    counts[cards.index(card), min((round_ - 1) // step, periods - 1), number] += times / self.players
        names = [f"{at * step + 1}" + (f"-{(at + 1) * step}" if step > 1 else "") for at in range(periods)]
        names[-1] = f"{(periods - 1) * step + 1}+"
        figures, by_period = [], counts.sum(axis=2)
        for at in np.argsort(by_period @ np.arange(periods) / by_period.sum(axis=1), kind="stable").tolist():
            for period, name in enumerate(names):
                mean = Ratio.of(counts[at, period]).figure(PICKS_MEAN, most=math.inf)
                figures.append(mean.labelled({"card": cards[at], "rounds": name}))
        return figures
