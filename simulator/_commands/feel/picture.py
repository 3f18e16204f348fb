"""The chances over a game; or, where those do not come true, how far they miss."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from simulator._analysis.feel.tension import BANDS, DECIDED, Curves
from simulator._commands.feel.words import FeelDocument
from simulator._metrics.feel import GIVEN, WON
from simulator._metrics.figures import Figure, find
from simulator._present import numbers
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, Panels


def panels(document: FeelDocument, kind: str | None) -> Panels:
    pairs = [[find(document.figures, family.name(percent=band)) for family in (GIVEN, WON)] for band in BANDS]
    bands = [(given, won) for given, won in pairs if given and won]
    found: Panels = {}
    if document.curves:
        found["chances"] = Panel(
            partial(_chances, curves=document.curves, document=document), 3.6, is_wide=True, has_own_bands=True
        )
    if bands and (kind or not found):
        found["calibration"] = Panel(partial(_calibration, bands=bands))
    return found or {"chances": Panel(partial(canvas.nothing, why="There are no chances to follow"))}


def _chances(ax: Axes, curves: Curves, document: FeelDocument) -> None:
    steps = np.linspace(0, 1, len(curves.middle))
    band = ax.fill_between(steps, curves.low, curves.high, color=canvas.PALE, alpha=0.6, linewidth=0)
    examples = [
        ax.plot(np.linspace(0, 1, len(course)), course, color=canvas.GREY, linewidth=0.7, alpha=0.8)[0]
        for course in curves.examples[:3]
    ]
    (middle,) = ax.plot(steps, curves.middle, color=canvas.BLUE, linewidth=2.2)
    for chance, label, side in (
        (DECIDED, "above this for good: decided", "bottom"),
        (document.hopeless, "below this: hopeless", "top"),
    ):
        ax.axhline(chance, **canvas.MARK)
        ax.text(
            0.005,
            chance + (0.008 if side == "bottom" else -0.008),
            f"{label} ({numbers.significant(100 * chance, 2)}%)",
            va=side,
            fontsize=8,
        )
    ax.set(xlim=(0, 1), ylim=(-0.04, 1.02))
    canvas.as_percent(ax.xaxis)
    canvas.as_percent(ax.yaxis)
    canvas.titled(ax, f"{document.whose} through the game", "part of the game played", "chance")
    canvas.legend(ax, [middle, band, examples[0]], ["a middling game", "8 games in 10", "single games"])


def _calibration(ax: Axes, bands: list[tuple[Figure, Figure]]) -> None:
    (line,) = ax.plot([0, 1], [0, 1], **canvas.MARK)
    canvas.dots(ax, [given.known_value for given, _ in bands], [won for _, won in bands])
    canvas.as_percent(ax.xaxis)
    canvas.as_percent(ax.yaxis)
    canvas.titled(ax, "do our estimates of the chances come true?", "chance that a player was given", "share who won")
    canvas.legend(ax, [line], ["where true estimates lie"])
