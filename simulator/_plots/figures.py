"""Which panels each kind of result has, and how they make a figure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulator import _words as words
from simulator._document import Document, Row, distinct, where
from simulator._errors import FairdiceError, unknown
from simulator._plots import canvas, grids, rankings, single

_MOST_PANELS = 24


@dataclass
class Panel:
    draw: Callable[[Axes], None]
    height: float = 3.1  # Inches.
    is_wide: bool = False


Panels = dict[str, Panel]


def _known(rows: list[Row], **wanted: Any) -> list[Row]:
    return [row for row in where(rows, **wanted) if row["value"] is not None]


def _always_wins(rows: list[Row]) -> bool:
    return [row["value"] for row in where(rows, metric="win_rate")] == [1]


def _of_run(document: Document, kind: str | None) -> Panels:
    rows, data = document.rows, document.plot_data
    panels = {
        "length": Panel(
            partial(single.length, rows=rows, histogram=data["lengths"], players=document.settings["players"])
        )
    }
    if kind or not _always_wins(rows):
        panels["seats"] = Panel(partial(single.seats, rows=rows, verdict=data["seats"]))
    if where(rows, metric="lead_changes"):
        panels["leader"] = Panel(partial(single.leader, rows=rows, players=document.settings["players"]))
    return panels


def _largest_move(document: Document, variants: list[dict[str, Any]], metrics: tuple[str, ...]) -> str:
    moves = [
        (row, variant["lead"])
        for variant in variants
        for row in _known(document.rows, mechanic=variant.get("mechanic"), variant=variant.get("variant"))
        if row["metric"] in metrics and row["effect"] in ("real", "too small to notice")
    ]
    if not moves:
        return f"No change in {'length' if 'turns_mean' in metrics else 'win rates'} beyond noise"
    row, told = max(moves, key=lambda move: abs(move[0]["value"]))
    return f"{told}, {words.moved(row, brief=True)}"


def _of_comparison(document: Document, kind: str | None) -> Panels:
    data, panels = document.plot_data, {}
    mechanics = list(dict.fromkeys(variant.get("mechanic") for variant in data["variants"]))
    for mechanic in mechanics:
        variants = [variant for variant in data["variants"] if variant.get("mechanic") == mechanic]
        sides = [(side["told"], side) for side in (data["base"], *variants)]
        prefix, height = f"{mechanic} " * (len(mechanics) > 1), 3.0 + 0.17 * len(sides)
        title = _largest_move(document, variants, ("turns_mean",))
        panels[f"{prefix}length"] = Panel(
            partial(single.lengths, sides=sides, title=title, players=document.settings["players"]), height
        )
        if kind or not _always_wins(data["base"]["rows"]):
            title = _largest_move(document, variants, ("win_rate", "team_win_rate"))
            panels[f"{prefix}seats"] = Panel(partial(single.seats_side_by_side, sides=sides, title=title), height)
    for event, doc in data["views"].items():
        panels[event] = Panel(partial(single.players_view, rows=data["base"]["rows"], event=event, doc=doc), 2.7)
    return panels


def _of_sweep(document: Document, kind: str | None) -> Panels:
    names, present = list(document.settings["vary"]), [metric for (metric,) in distinct(document.rows, "metric")]
    if kind and kind not in present:
        raise unknown("metric", kind, present)
    metrics = (
        [kind] if kind else [m for m in ("turns_mean", "seat_gap", "team_win_rate", "score_mean") if m in present][:2]
    )
    panels = {}
    for metric in metrics:
        rows = _known(document.rows, metric=metric)
        rows = where(rows, seat=None) or (rows if len(names) == 1 else where(rows, seat=1))
        if not rows:
            panels[metric] = Panel(partial(canvas.nothing, why="No game finished"))
        elif len(names) == 1:
            panels[metric] = Panel(
                partial(grids.lines, rows=rows, name=names[0]), 2.8 + grids.slant_height(rows, names[0])
            )
        else:
            for values in distinct(rows, *names[2:]):
                facet = dict(zip(names[2:], values, strict=True))
                own = where(rows, **facet)
                title = f"with {words.assignments(facet)}, " * bool(facet) + grids.range_told(own)
                draw = partial(grids.heat_map, rows=own, across=names[0], up=names[1], title=title, among=rows)
                panels[f"{metric} {words.assignments(facet)}".strip()] = Panel(
                    draw, max(grids.map_height(rows, *names[:2]), 3.1)
                )
    return panels


def _of_tournament(document: Document, kind: str | None) -> Panels:
    rates = _known(document.rows, metric="win_rate")
    if rates and rates[0]["opponent"] is not None:
        height = grids.map_height(rates, "opponent", "strategy") + 0.4
        return {
            "win_rate": Panel(partial(grids.tournament, rows=rates, players=document.settings["players"]), height, True)
        }
    panels = {}
    for metric in ("team_win_rate", "win_rate", "score_mean", "turns_mean"):
        rows = [row for row in _known(document.rows, metric=metric) if row["seat"] in (None, 1)]
        if any(row["value"] != 1 for row in rows):
            panels[metric] = Panel(partial(rankings.bars, rows=rows, label="strategy"), 1.3 + 0.35 * len(rows))
    return panels or {"win_rate": Panel(partial(canvas.nothing, why="No game finished"))}


def _of_exact(document: Document, kind: str | None) -> Panels:
    if document.plot_data.get("comparison"):
        height = 1.5 + 0.42 * len(rankings.exact_groups(document))
        return {"values": Panel(partial(rankings.exact_comparison, document=document), height, True)}
    by_metric = {metric: _known(document.rows, metric=metric)[:40] for (metric,) in distinct(document.rows, "metric")}
    label = document.columns[-1] if document.columns[-1] != "games" else "metric"
    return {
        m: Panel(partial(rankings.bars, rows=rows, label=label), 1 + 0.32 * len(rows), True)
        for m, rows in by_metric.items()
        if rows
    }


def _of_check(document: Document, kind: str | None) -> Panels:
    targets = {
        metric: (_known(document.rows, metric=metric), bounds)
        for metric, bounds in document.settings["targets"].items()
    }
    return {
        m: Panel(partial(rankings.checked, rows=rows, bounds=b), 1.6 + 0.25 * len(rows))
        for m, (rows, b) in targets.items()
        if rows
    }


_PANELS: dict[str, Callable[[Document, str | None], Panels]] = {
    "run": _of_run,
    "compare": _of_comparison,
    "impact": _of_comparison,
    "sweep": _of_sweep,
    "tournament": _of_tournament,
    "exact": _of_exact,
    "check": _of_check,
    "tune": lambda document, kind: {"trade_off": Panel(partial(rankings.trade_off, document=document), 4.4, True)},
}


def panels_of(document: Document, kind: str | None = None) -> list[Panel]:
    panels = _PANELS[document.command](document, kind) if document.command in _PANELS else {}
    if not panels:
        raise FairdiceError(f"This result of `{document.command}` has nothing to plot. Save it as a table instead.")
    chosen = [panel for name, panel in panels.items() if kind is None or kind in (name, *name.split())]
    if not chosen:
        raise (
            FairdiceError("The leader's plot needs detail=True, and a game with progress.")
            if kind == "leader"
            else unknown("plot", kind, panels)
        )
    return chosen


def arranged(panels: list[Panel], width: float, extra_height: float = 0) -> Figure:
    """Two panels a row, unless they are wide."""
    columns = 1 if len(panels) == 1 or any(panel.is_wide for panel in panels) else 2
    rows = [panels[at : at + columns] for at in range(0, len(panels), columns)]
    heights = [max(panel.height for panel in row) for row in rows]
    with canvas.styled():
        picture = canvas.Picture((width, sum(heights) + extra_height), layout="constrained")
        grid = picture.add_gridspec(len(rows), columns, height_ratios=heights, wspace=0.05, hspace=0.06)
        for at, row in enumerate(rows):
            for column, panel in enumerate(row):
                panel.draw(picture.add_subplot(grid[at, column] if len(row) > 1 else grid[at, :]))
    return picture


def plot(document: Document, kind: str | None = None, ax: Axes | None = None) -> Figure:
    if document.command == "report":
        parts = document.plot_data["parts"]
        if kind and kind not in parts:
            raise unknown("part of the report", kind, parts)
        return plot(Document(**parts[kind or next(iter(parts))]), None, ax)
    panels = panels_of(document, kind)
    if ax is not None:
        panels[0].draw(ax)
        return ax.get_figure(root=True)  # type: ignore[return-value]
    width = 7.2 if len(panels) == 1 else 10
    intervals = ["Bars, bands and ± are 95% intervals."] * (document.command != "exact")
    left_out = [f"Only the first {_MOST_PANELS} of {len(panels)} panels are shown."] * (len(panels) > _MOST_PANELS)
    title = canvas.text(document.title, int(width * 8))
    notes = [f"{words.sentence(document.subject)}.", *intervals, *left_out, *document.warnings[-3:], *document.notes]
    notes += ["Candidates that were dropped early stand at rough figures, from few games."] * (
        document.command == "tune"
    )
    footer = canvas.text(" ".join(notes), int(width * 16.5))
    picture = arranged(panels[:_MOST_PANELS], width, 0.7 + 0.14 * footer.count("\n") + 0.25 * title.count("\n"))
    with canvas.styled():
        picture.suptitle(title, x=0.01, ha="left", fontsize=13, fontweight="bold")
        picture.supxlabel(footer, x=0.01, ha="left", fontsize=7.5, color=canvas.GREY)
    return picture
