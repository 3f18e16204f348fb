"""Each role's wins against each other one."""

from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from simulator._commands.matchups.words import MatchupsDocument
from simulator._metrics.figures import by_value
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._present import numbers
from simulator._present.plots.grids import heat_map
from simulator._present.plots.panels import NO_GAMES, Panel, Panels
from simulator._present.terms import Terms


def panels(document: MatchupsDocument, kind: str | None) -> Panels:
    if not document.figures:
        return {ROLE_WIN_RATE: NO_GAMES}
    height = 2.2 + 0.3 * min(len({rate.who for rate in document.figures}), 14)
    return {ROLE_WIN_RATE: Panel(partial(matchups, document=document), height, True)}


def matchups(ax: Axes, document: MatchupsDocument) -> None:
    names, even = ("against", "role"), sum(map(by_value, document.figures)) / len(document.figures)
    rates = [rate.labelled({"role": rate.who, "against": rate.labels["opponent"]}) for rate in document.figures]
    order = {role: at for at, role in enumerate(dict.fromkeys(rate.who for rate in rates))}
    mirrors = [replace(rates[0], labels={"role": role, "against": role}) for role in order]  # They set the order.
    title = f"How often one role wins when another is at the table: blue is above {numbers.percent(even)}, red below"
    heat_map(ax, rates, names, title, [*mirrors, *rates], Terms(), lambda rate: even)
    ax.invert_yaxis()
