"""The candidates of `tune`, and their rank."""

import itertools
from dataclasses import dataclass, field, replace

from simulator._analysis import grid
from simulator._analysis.grid import Axes, SkippedPoint
from simulator._analysis.targets import worst
from simulator._analysis.verdicts import Verdict
from simulator._errors import FairdiceError, SenselessRules
from simulator._metrics.figures import Figure, Label
from simulator._metrics.tally import Tally
from simulator._model.design import Design, Plan
from simulator._model.dice import Dice

MOST_CANDIDATES = 10 * grid.MOST_POINTS
_LEAST_CHANGE_OF_DICE = 0.01  # Other dice with the same mean are still a change.


@dataclass(frozen=True)
class Space:
    """What may vary, and at which player counts and levels of mistakes the targets must hold."""

    plan: Plan
    axes: Axes
    counts: list[int]
    levels: list[float]
    per_players: list[str]

    @property
    def main_plan(self) -> Plan:
        return self.plan if self.plan.players in self.counts else self.plan.changed({"players": self.counts[-1]})


@dataclass(eq=False)
class Trial:
    """One design under test, which several candidates may share."""

    design: Design
    tally: Tally = field(default_factory=Tally)
    searched: list[Figure] = field(default_factory=list)
    confirmed: list[Figure] = field(default_factory=list)  # On fresh dice.
    verdict: Verdict = Verdict.UNDECIDED

    @property
    def table(self) -> tuple[int, float]:
        """Its number of players and its level of mistakes."""
        return self.design.players, self.design.mistakes[0]

    @property
    def is_open(self) -> bool:
        """Whether more games are to come."""
        return self.verdict is Verdict.UNDECIDED and not self.confirmed

    @property
    def figures(self) -> list[Figure]:
        return self.confirmed or self.searched


@dataclass(eq=False)
class Candidate:
    values: dict[int, dict[str, Label]]  # By number of players.
    changes: int
    distance: float
    trials: list[Trial]

    @property
    def verdict(self) -> Verdict:
        return worst(trial.verdict for trial in self.trials)


def ranked(
    plan: Plan, axes: Axes, counts: list[int], levels: list[float], per_players: list[str]
) -> tuple[list[Candidate], list[SkippedPoint]]:
    """Best rank first: the fewest options changed, then the smallest change."""
    shared = grid.points({name: values for name, values in axes.items() if name not in per_players})
    by_count = grid.points({name: axes[name] for name in axes if name in per_players})
    if (count := len(shared) * len(by_count) ** len(counts)) > MOST_CANDIDATES:
        raise FairdiceError(f"That makes {count:,} candidates, and the limit is {MOST_CANDIDATES:,}. Vary less.")
    candidates, skipped = [], []
    for common in shared:
        choices: list[list[tuple[dict[str, Label], list[Trial]]]] = [[] for _ in counts]
        for (at, players), point in itertools.product(enumerate(counts), by_count):
            try:
                changed = grid.at_point(plan, {**common, **point, "players": players})
                trials = [Trial(replace(changed, mistakes=(level,)).playable()) for level in levels]
                choices[at].append(({name: changed.value_of(name) for name in axes}, trials))
            except SenselessRules as error:
                skipped.append(SkippedPoint(common | point, str(error)))
        for picks in itertools.product(*choices):
            plans = [trials[0].design.plan for _, trials in picks]
            sizes = [[size_of_change(amount_in(plan, name), amount_in(new, name)) for new in plans] for name in axes]
            distance = round(sum(map(sum, sizes)) / len(counts), 12)
            by_players = {players: values for players, (values, _) in zip(counts, picks, strict=True)}
            all_trials = [trial for _, trials in picks for trial in trials]
            candidates.append(Candidate(by_players, sum(map(any, sizes)), distance, all_trials))
    if not candidates:
        raise SenselessRules(f"No candidate can be played. For instance: {skipped[0]}")
    return sorted(candidates, key=lambda candidate: (candidate.changes, candidate.distance)), skipped


def amount_in(plan: Plan, name: str) -> Label | Dice:
    """Like `value_of`, with dice as they are."""
    return value if plan.option(name) and isinstance(value := plan.rule(name), Dice) else plan.value_of(name)


def size_of_change(old: Label | Dice, new: Label | Dice) -> float:
    """A number's change as a part of its old value. Dice go by their mean. Any other change counts as 1."""
    if isinstance(old, Dice) and isinstance(new, Dice) and old != new:
        return max(size_of_change(old.mean, new.mean), _LEAST_CHANGE_OF_DICE)
    if isinstance(old, int | float) and isinstance(new, int | float):
        return abs(new - old) / (abs(old) or 1)
    return float(old != new)
