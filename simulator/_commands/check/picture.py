"""Each checked figure beside its bounds."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes

from simulator._analysis.verdicts import Verdict
from simulator._commands.check.document import CheckDocument, CheckedFigure
from simulator._metrics.figures import Difference
from simulator._present import numbers
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, Panels
from simulator._present.terms import Terms

MOST_CHECKS = 40
_SERIES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.UNDECIDED: 2}


def panels(document: CheckDocument, kind: str | None) -> Panels:
    found = {}
    for metric, bounds in document.bounds.items():
        checks = [check for check in document.checks if check.figure.metric == metric]
        if checks := [check for check in checks if check.figure.value is not None]:
            draw = partial(checked, checks=checks, bounds=bounds, terms=document.about.terms)
            found[metric] = Panel(draw, 1.8 + 0.25 * min(len(checks), MOST_CHECKS))
    return found


def checked(ax: Axes, checks: Sequence[CheckedFigure], bounds: Sequence[float], terms: Terms) -> None:
    """With too many checks, it shows those that do not pass, and then the nearest to a bound."""

    def safety(check: CheckedFigure) -> tuple[bool, float]:
        room = min((abs(check.figure.known_value - bound) for bound in bounds), default=0)
        return check.verdict is Verdict.PASS, room

    first, names = checks[0].figure, []
    for place, check in enumerate(checks if len(checks) <= MOST_CHECKS else sorted(checks, key=safety)[:MOST_CHECKS]):
        figure, style = check.figure, canvas.series(_SERIES[check.verdict])
        ax.errorbar(figure.known_value, place, xerr=canvas.errors([figure]), capsize=3, **style)
        who = terms.offer(figure) if figure.offer else figure.who
        seat = f", seat {figure.seat}" if figure.seat else f", {who}" if who else ""
        level = f", {numbers.percent(check.mistakes)}" if check.mistakes else ""
        names.append(f"{check.players}{seat}{level}: {check.verdict}")
    if marks := [ax.axvline(bound, **canvas.MARK) for bound in bounds]:
        canvas.legend(ax, marks[:1], ["bound"])
    canvas.value_axis(ax, first, 4)
    indent = canvas.name_lines(ax, names)
    passed, name = sum(check.verdict is Verdict.PASS for check in checks), terms.heading(first.metric)
    across = f"Change in {name}" if isinstance(first, Difference) else name
    up = "Players, random choices" if any(check.mistakes for check in checks) else "Players"
    canvas.titled(ax, f"{passed} of {len(checks)} pass on the {terms.metric(first.metric)}", across, up, indent)
