"""The verdict of a tournament."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from simulator._analysis.verdicts import NOTICEABLE_RATE
from simulator._measures.figures import Figure, by_value, known, of_metric

_SOME_EDGE, _LARGE_EDGE = 0.07, 0.2  # Above the fair share, against random players.


class ChoicesMatter(Enum):
    HARDLY = auto()
    UNCLEAR = auto()
    A_LITTLE = auto()
    CLEARLY = auto()
    A_LOT = auto()


@dataclass(frozen=True)
class Standings:
    """Where strategies play against each other."""

    fair_share: float
    best: str
    win_rates: dict[str, Figure]  # The best one's, by opponent.
    unbeaten: list[str]  # The others that it does not clearly beat.

    @property
    def closest(self) -> Figure:
        """Its lowest win rate against another."""
        return min((rate for opponent, rate in self.win_rates.items() if opponent != self.best), key=by_value)

    @property
    def is_narrow(self) -> bool:
        return self.closest.highest < self.fair_share + NOTICEABLE_RATE

    @property
    def choices_matter(self) -> ChoicesMatter | None:
        """None if no random players took part."""
        if "random" not in self.win_rates:
            return None
        rate = self.win_rates["random"]
        low, high = rate.lowest - self.fair_share, rate.highest - self.fair_share
        if high < NOTICEABLE_RATE:
            return ChoicesMatter.HARDLY
        if low <= 0:
            return ChoicesMatter.UNCLEAR
        if low > _LARGE_EDGE:
            return ChoicesMatter.A_LOT
        return ChoicesMatter.CLEARLY if high > _SOME_EDGE else ChoicesMatter.A_LITTLE


def standings_of(win_rates: Sequence[Figure], names: list[str], fair_share: float) -> Standings | None:
    if not any(rate.has_enough_games for rate in win_rates):
        return None
    rates: dict[str, dict[str, Figure]] = {name: {} for name in names}
    for rate in known(win_rates):
        rates[str(rate.labels["strategy"])][str(rate.labels["opponent"])] = rate

    def beats(name: str, other: str) -> bool:
        have_met = other in rates[name] and name in rates[other]
        return have_met and rates[name][other].lowest > fair_share > rates[other][name].highest

    best = max(names, key=lambda name: sum(map(by_value, rates[name].values())))
    unbeaten = [other for other in names if other != best and not beats(best, other)]
    return Standings(fair_share, best, rates[best], unbeaten)


@dataclass(frozen=True)
class Ranking:
    """Where each strategy plays alone. One figure for each, the best first."""

    best: Figure
    others: list[Figure]

    @property
    def is_clear(self) -> bool:
        second = self.others[0]
        return self.best.lowest > second.highest or self.best.highest < second.lowest


def ranking_of(figures: Sequence[Figure], lowest_score_wins: bool) -> Ranking | None:
    """The best strategy wins most often; if all always win, it scores best or ends soonest."""
    sound = [figure for figure in figures if figure.has_enough_games and figure.seat in (None, 1)]
    compared, lower_is_better = of_metric(sound, "win_rate", "team_win_rate"), False
    if not compared:
        return None
    if all(rate.value == 1 for rate in compared):
        scores = of_metric(sound, "score_mean")
        compared, lower_is_better = (scores, lowest_score_wins) if scores else (of_metric(sound, "turns_mean"), True)
    best, *others = sorted(compared, key=by_value, reverse=not lower_is_better)
    return Ranking(best, others)
