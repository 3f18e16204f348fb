"""Targets in words, and figures beside their bounds."""

from collections.abc import Sequence

from simulator._analysis.targets import Bounds, scope_and_metric
from simulator._metrics.figures import Difference, Figure
from simulator._metrics.options import OPTION_METRICS
from simulator._present import numbers, words
from simulator._present.terms import Terms

_MOST_NAMED = 6
BOUND_NAMES = {"min": "minimum", "max": "maximum", "max_increase": "largest rise", "max_decrease": "largest fall"}


def wanted(target: str, bounds: Bounds, terms: Terms) -> str:
    """A target in words."""
    scope, metric = scope_and_metric(target)
    name = terms.heading(metric, with_unit=False)
    if metric in OPTION_METRICS and terms.unit:
        name = terms.metric(metric, option=f"each of “{terms.name(scope)}”" if scope else "each option")
    low, high = (numbers.bound(end or 0, terms.quantity(metric)) for end in (bounds.low, bounds.high))
    if bounds.low is not None and bounds.high is not None:
        return f"{name} from {low} to {high}"
    return f"{name} {f'at most {high}' if bounds.low is None else f'at least {low}'}"


def against_bound(figure: Figure, bounds: Bounds, is_undecided: bool = False) -> str:
    """The value, and the bound that it breaks or may break, as in "is 21.4 points, above the maximum of 5 points"."""
    end, is_delta = bounds.nearest(figure), isinstance(figure, Difference)
    limit = bounds.given[end]
    value = f"{'has changed by' if is_delta else 'is'} {numbers.beside(figure, limit)}"
    if is_delta:
        name, way = BOUND_NAMES["max_decrease" if end == "min" else "max_increase"] + " allowed,", "beyond"
    else:
        name, way = f"{BOUND_NAMES[end]} of", "below" if end == "min" else "above"
    bound = f"the {name} {numbers.bound(abs(limit) if is_delta else limit, figure.quantity, is_delta)}"
    if is_undecided:
        return f"{value}: after {words.counted(figure.games or 0, 'game')} we cannot tell whether that is {way} {bound}"
    return f"{value}, {way} {bound}"


def untested_warnings(offered: Sequence[Figure], terms: Terms) -> list[str]:
    """An option that nobody is offered is worth nothing, and so meets any target on its worth."""
    names = words.short_listing([terms.offer_in_prose(figure) for figure in offered], _MOST_NAMED)
    return (
        [f"Not tested, whatever the targets say, since these bots were hardly ever offered: {names}."]
        if offered
        else []
    )
