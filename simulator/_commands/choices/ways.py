"""Ways to win: whether a player can win without the strongest card and those that work with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from simulator._commands.choices.combinations import Combination
from simulator._commands.choices.series import Series
from simulator._commands.choices.verdicts import EXEMPT, TestedOption, worth_of
from simulator._engine.experiments import Experiment
from simulator._metrics.figures import Figure, Offer
from simulator._metrics.options import WORTH
from simulator._model.interventions import BAN

_MOST_WAYS, _MOST_PARTNERS, _MOST_GAMES = 3, 2, 50_000


@dataclass(frozen=True)
class Way:
    options: list[TestedOption]  # The strongest first.
    worth: Figure  # What a ban of them all costs.
    usual: float

    @property
    def crowds_out(self) -> bool | None:
        """Whether a player without it loses over half of their wins. None if we cannot tell."""
        if self.worth.lowest <= self.usual / 2 <= self.worth.highest:
            return None
        return self.worth.lowest > self.usual / 2


def strongest_way(
    series: Series, options: Sequence[TestedOption], pairs: Sequence[Combination], games: int, work: float
) -> Way | None:
    free = [each for each in options if each.entry.is_named and each.picked.value and each.verdict not in EXEMPT]
    free = [option for option in free if option.entry.table] or free
    if len(free) < 3:
        return None
    groups = _groups(free, pairs)
    bans = [Experiment(BAN, tuple(sorted(option.number for option in group))) for group in groups]
    without = series.afresh(bans, series.experimenter.affordable(bans, work, min(games, _MOST_GAMES)))
    worths = [without.change(ban, WORTH, Offer("", "", without.unit), len(bans)) for ban in bans]
    ways = [Way(group, worth, without.usual) for group, worth in zip(groups, worths, strict=True) if worth]
    return max(ways, key=lambda way: way.worth.known_value)


def _groups(free: Sequence[TestedOption], pairs: Sequence[Combination]) -> list[list[TestedOption]]:
    """The strongest option with its closest partners, and likewise from the rest. None holds over half the options."""
    left = sorted(free, key=lambda option: -worth_of(option).known_value)
    groups: list[list[TestedOption]] = []
    while left and len(groups) < _MOST_WAYS:
        leader = left.pop(0)
        partners = [
            pair.first if pair.second is leader else pair.second
            for pair in pairs
            if leader in (pair.first, pair.second)
        ]
        partners = [option for option in partners if option in left][: min(_MOST_PARTNERS, len(free) // 2 - 1)]
        left = [option for option in left if option not in partners]
        groups.append([leader, *partners])
    return groups
