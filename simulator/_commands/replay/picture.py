"""Each seat's chance through one game."""

from functools import partial

from matplotlib.axes import Axes

from simulator._commands.replay.words import ReplayDocument
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, Panels


def panels(document: ReplayDocument, kind: str | None) -> Panels:
    if not document.first_chances:
        return {"chances": Panel(partial(canvas.nothing, why="This replay has no chances to show"))}
    return {"chances": Panel(partial(_chances, document=document), 3.4, is_wide=True)}


def _chances(ax: Axes, document: ReplayDocument) -> None:
    rows = [document.first_chances or [], *(turn.chances or [] for turn in document.turns)]
    by_seat = list(dict.fromkeys(zip(*rows, strict=True))) if len(set(rows[-1])) == 1 else list(zip(*rows, strict=True))
    lines = [ax.plot(chances, **canvas.series(seat, marker=""))[0] for seat, chances in enumerate(by_seat)]
    marks = [ax.axvspan(turn.turn - 1, turn.turn, color="#DDDDDD") for turn in document.turns if turn.turning_point]
    ax.set(xlim=(0, len(document.turns)), ylim=(0, 1.02))
    ax.locator_params("x", integer=True)
    canvas.as_percent(ax.yaxis)
    canvas.titled(ax, "the chances to win, turn by turn", "turn", "chance")
    names = [f"seat {seat}" for seat in range(1, len(lines) + 1)] if lines[1:] else ["all players"]
    canvas.legend(ax, [*lines, *marks[:1]], [*names, *(["turning point"] if marks else [])])
