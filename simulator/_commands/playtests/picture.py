"""The log's averages, beside where those of simulated logs lie."""

from functools import partial

from matplotlib.axes import Axes

from simulator._commands.playtests.words import LOG, PlaytestsDocument
from simulator._metrics.figures import Figure
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, Panels

_MOST_PANELS = 6


def panels(document: PlaytestsDocument, kind: str | None) -> Panels:
    varying = [
        (logged, kinds)
        for logged, kinds in document.compared
        if any(low < high or low != logged.value for _, (low, high) in kinds)
    ]
    found = {
        f"{logged.metric} {at}": Panel(
            partial(_beside, document=document, logged=logged, kinds=kinds), 1.6 + 0.3 * len(kinds)
        )
        for at, (logged, kinds) in enumerate(varying if kind else varying[:_MOST_PANELS])
    }
    return found or {"log": Panel(partial(canvas.nothing, why="The log has nothing to hold against the simulation"))}


def _beside(ax: Axes, document: PlaytestsDocument, logged: Figure, kinds: list[tuple[Figure, list[float]]]) -> None:
    lows, widths = [low for _, (low, _) in kinds], [high - low for _, (low, high) in kinds]
    bars = ax.barh(range(len(kinds)), widths, 0.55, lows, color=canvas.PALE, edgecolor=canvas.BLUE)
    line = ax.axvline(logged.known_value, color="#D55E00", linewidth=2)
    ax.use_sticky_edges = False
    ax.margins(x=0.1)
    canvas.value_axis(ax, logged, 5)
    indent = canvas.name_lines(ax, document.kinds)
    canvas.titled(ax, document.about.terms.heading_of(logged), "", "", indent)
    canvas.legend(ax, [line, bars], [LOG, "19 in 20 simulated logs"], indent)
