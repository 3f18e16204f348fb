"""Targets on metrics, and whether figures meet them."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from simulator._analysis.verdicts import Verdict
from simulator._errors import FairdiceError, unknown
from simulator._metrics.feel import FEEL_METRICS, KINGMAKER_RATE, REAL_CHOICE_RATE
from simulator._metrics.figures import Figure, Unit, is_rate, of_metric
from simulator._metrics.length import UNFINISHED_RATE
from simulator._metrics.options import OPTION_METRICS
from simulator._metrics.selection import Selection
from simulator._model.design import Design


@dataclass(frozen=True)
class Bounds:
    low: float | None = None
    high: float | None = None

    def __bool__(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def given(self) -> dict[str, float]:
        return {name: end for name, end in (("min", self.low), ("max", self.high)) if end is not None}

    def _ends(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    def verdict(self, figure: Figure, caution: float = 1) -> Verdict:
        """`caution` stretches the interval; 0 judges by the value alone."""
        value = figure.value
        if value is None:
            return Verdict.FAIL
        if figure.metric == UNFINISHED_RATE and value == 0 and not self.low:
            return Verdict.PASS  # No number of games could prove more.
        low = high = value
        if caution:
            low, high = value + (figure.lowest - value) * caution, value + (figure.highest - value) * caution
        least, most = self._ends()
        if high < least or low > most:
            return Verdict.FAIL
        return Verdict.PASS if least <= low and high <= most else Verdict.UNDECIDED

    def nearest(self, figure: Figure) -> str:
        """The bound that the figure breaks, or comes closest to: "min" or "max"."""
        least, most = self._ends()
        return "min" if figure.known_value - least < most - figure.known_value else "max"

    def room(self, figure: Figure) -> float:
        """How far inside the nearest bound the value lies, in margins."""
        return abs(figure.known_value - self.given[self.nearest(figure)]) / (figure.margin or math.inf)

    def miss(self, figure: Figure) -> float:
        """How far outside the value lies, as a part of the bound."""
        if figure.value is None:
            return math.inf
        least, most = self._ends()
        nearest = min(max(figure.value, least), most)
        return abs(figure.value - nearest) / (abs(nearest) or 1)


Targets = Mapping[str, Bounds]  # By metric. One of an option's may name a table or a choice, as in cards.worth.


def scope_and_metric(target: str) -> tuple[str, str]:
    scope, _, metric = target.rpartition(".")
    return (scope.removesuffix(".*"), metric) if metric in OPTION_METRICS else ("", target)


def metrics_of(targets: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(scope_and_metric(target)[1] for target in targets))


def on_options(targets: Iterable[str], design: Design) -> list[str]:
    """The targets that are about options. As everywhere, an event replaces a metric of its name."""
    return [
        target for target in targets if scope_and_metric(target)[1] in OPTION_METRICS and target not in design.events
    ]


def on_feel(targets: Iterable[str], design: Design) -> list[str]:
    return [target for target in targets if target in FEEL_METRICS and target not in design.events]


def _covers(target: str, figure: Figure) -> bool:
    scope, metric = scope_and_metric(target)
    scopes = ("", figure.offer.choice, figure.offer.table) if figure.offer else ("",)
    return metric == figure.metric and scope in scopes


def bounds_of(targets: Targets, figure: Figure) -> Bounds:
    """The tightest bounds among the targets that cover the figure."""
    covering = [bounds for target, bounds in targets.items() if _covers(target, figure)]
    lows = [bounds.low for bounds in covering if bounds.low is not None]
    highs = [bounds.high for bounds in covering if bounds.high is not None]
    return Bounds(max(lows, default=None), min(highs, default=None))


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PASS)


def need_detail(targets: Targets, designs: Iterable[Design]) -> bool:
    """Whether any target needs `detail`. It refuses those that cannot be judged."""
    by_players = {design.players: design for design in designs}.values()
    plain, detailed = (
        dict.fromkeys(metric.name for design in by_players for metric in Selection(design, detail).metrics())
        for detail in (False, True)
    )
    design = min(by_players, key=lambda each: each.players)
    of_options, unit = on_options(targets, design), Unit.WINS if design.plan.has_opponents else ""
    of_feel = on_feel(targets, design)
    for metric, bounds in targets.items():
        if metric in of_options:
            _check_scope(metric, design)
        elif metric in of_feel:
            _check_feel(metric, by_players)
        elif metric not in detailed:
            raise unknown(
                "metric", metric, [*detailed, *FEEL_METRICS, *(OPTION_METRICS if design.game._choices else ())]
            )
        is_share = is_rate(scope_and_metric(metric)[1], unit if metric in of_options else "")
        if is_share and metric not in design.events and (most := max(bounds.low or 0, bounds.high or 0)) > 1:
            raise FairdiceError(f"{metric} is a share from 0 to 1. For {most:g}%, write {most / 100:g}.")
        if bounds.low is not None and bounds.high is not None and bounds.low > bounds.high:
            raise FairdiceError(
                f"The target for {metric} has its min {bounds.low:g} above its max {bounds.high:g}. Swap them."
            )
    return any(metric not in (*plain, *of_options, *of_feel) for metric in targets)


def can_have_a_kingmaker(design: Design) -> bool:
    sides = len(design.game._teams_) or design.players
    return design.plan.has_opponents and sides > 2 and bool(design.game._choices)


def _check_feel(target: str, designs: Collection[Design]) -> None:
    if target == KINGMAKER_RATE and not any(map(can_have_a_kingmaker, designs)):
        raise FairdiceError(f"{target} needs choices, and three or more players or teams. Drop that target.")
    if target == REAL_CHOICE_RATE and not any(design.game._choices for design in designs):
        raise FairdiceError(f"This game offers no choices, so it has no {target}. Drop that target.")


def _check_scope(target: str, design: Design) -> None:
    scope, scopes = scope_and_metric(target)[0], [*design.tables, *design.game._choices]
    if not design.game._choices:
        raise FairdiceError(f"{design.game.title} offers no choices, so it has no {target}. Drop that target.")
    if scope and scope not in scopes:
        raise unknown("table or choice", scope, scopes)


def targeted(figures: Iterable[Figure], targets: Collection[str]) -> list[Figure]:
    """A target holds for each seat, role, team and option; but one on an event, for the whole table."""
    return [
        figure
        for figure in of_metric(figures, *metrics_of(targets))
        if any(_covers(target, figure) for target in targets)
        if not (figure.seat and figure.is_event)
    ]


def stalls(figures: Iterable[Figure], targets: Targets) -> bool:
    """Unfinished games are missing from most figures, so nothing passes beside them, unless a target allows it."""
    allowed = targets.get(UNFINISHED_RATE, Bounds()).high or 0
    return of_metric(figures, UNFINISHED_RATE)[0].known_value > max(allowed, 0)


def ends_by_metric(by_target: Mapping[str, list[float]]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for target, ends in by_target.items():
        found.setdefault(scope_and_metric(target)[1], []).extend(ends)
    return found
