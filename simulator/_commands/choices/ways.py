"""Ways to win: which options winners take together, and whether one can win without the strongest such set."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from simulator._commands.choices.verdicts import ExperimentResults, OptionVerdict, TestedOption
from simulator._engine.experiments import Experiment
from simulator._metrics import intervals
from simulator._metrics.figures import FEW_GAMES, Figure, Offer
from simulator._metrics.options import PICK_RATE, WORTH
from simulator._model.interventions import BAN

MOST_PAIRED = 120
_MOST_WAYS, _MOST_PARTNERS = 3, 2
_LEAST_PULL, _LEAST_CORRELATION = 0.1, 0.1


@dataclass(frozen=True)
class Pair:
    """The winners who took `second`: among those who took `first`, and among the others."""

    first: TestedOption
    second: TestedOption
    with_first: Figure
    without_first: Figure
    correlation: float


@dataclass(frozen=True)
class Way:
    options: list[TestedOption]  # The strongest first.
    worth: Figure  # What a ban of them all costs.


@dataclass(frozen=True)
class Ways:
    pairs: list[Pair]  # The closest first.
    strongest: Way | None
    usual: float

    @property
    def crowds_out(self) -> bool | None:
        """Whether a player without the strongest way loses over half of their wins. None if we cannot tell."""
        if not self.strongest or self.strongest.worth.lowest <= self.usual / 2 <= self.strongest.worth.highest:
            return None
        return self.strongest.worth.lowest > self.usual / 2


def ways_of(
    results: ExperimentResults,
    options: Sequence[TestedOption],
    paired: Sequence[int],
    play: Callable[[list[Experiment]], ExperimentResults],
) -> Ways | None:
    taken = (option for option in options if option.number in paired and option.picked.value)
    free = [option for option in taken if option.verdict != OptionVerdict.REQUIRED]
    if len(free) < 3:
        return None
    pairs = [pair for two in combinations(free, 2) if (pair := _pair(results, paired, *two, math.comb(len(free), 2)))]
    pairs.sort(key=lambda pair: -pair.correlation)
    groups = _groups(free, pairs)
    bans = [Experiment(BAN, tuple(option.number for option in group)) for group in groups]
    without, offer = play(bans), Offer("", "", results.unit)
    worths = [without.change(ban, WORTH, offer, len(bans)) for ban in bans]
    ways = [Way(group, worth) for group, worth in zip(groups, worths, strict=True) if worth]
    return Ways(pairs, max(ways, key=lambda way: way.worth.known_value, default=None), results.usual)


def _pair(
    results: ExperimentResults, paired: Sequence[int], one: TestedOption, other: TestedOption, comparisons: int
) -> Pair | None:
    """Only one winner a game is counted, so that they are independent."""
    together, winners = results.totals.together, results.totals.winners
    first, second = sorted((one, other), key=lambda option: together[(paired.index(option.number),) * 2])
    a, b = paired.index(first.number), paired.index(second.number)
    firsts, seconds, both = int(together[a, a]), int(together[b, b]), int(together[a, b])
    if min(firsts, winners - seconds) < FEW_GAMES:
        return None
    with_first = intervals.share(PICK_RATE, both / firsts, firsts)
    without = intervals.share(PICK_RATE, (seconds - both) / (winners - firsts), winners - firsts)
    correlation = (both * winners - firsts * seconds) / math.sqrt(
        firsts * seconds * (winners - firsts) * (winners - seconds)
    )
    is_real = correlation * math.sqrt(winners) > intervals.critical(winners, comparisons)
    is_large = correlation > _LEAST_CORRELATION and with_first.known_value - without.known_value > _LEAST_PULL
    return Pair(first, second, with_first, without, correlation) if is_real and is_large else None


def _groups(free: Sequence[TestedOption], pairs: Sequence[Pair]) -> list[list[TestedOption]]:
    """The strongest option with its closest partners, and likewise from the rest. None holds over half the options."""
    left = sorted(free, key=lambda option: -option.worth.known_value if option.worth else 0)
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
