"""Panels over many designs: a sweep's lines and heat maps, and a tournament."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator import _words as words
from simulator._document import Row, distinct
from simulator._model.parsing import spell
from simulator._plots import canvas

_LABEL_WIDTH = 22  # Letters.


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _levels(rows: list[Row], name: str) -> list[Any]:
    values = [value for (value,) in distinct(rows, name)]
    return sorted(values) if all(map(_is_number, values)) else values


def _label(value: Any) -> str:
    return canvas.text("-" if value is None else spell(value), _LABEL_WIDTH, 4)


def _longest(rows: list[Row], name: str) -> int:
    return max(len(spell(level)) for level in _levels(rows, name))


def slant_height(rows: list[Row], name: str) -> float:
    """Inches that long names below a plot take."""
    longest = _longest(rows, name)
    return 0.035 * min(longest, _LABEL_WIDTH) * (longest > 8) + 0.12 * min(longest // _LABEL_WIDTH, 3)


def map_height(rows: list[Row], across: str, up: str) -> float:
    lines_a_label = min(_longest(rows, up) // _LABEL_WIDTH + 1, 4)
    return 1.3 + slant_height(rows, across) + min(len(_levels(rows, up)), 12) * (0.12 + 0.14 * lines_a_label)


def range_told(rows: list[Row]) -> str:
    least, most = min(rows, key=lambda row: row["value"]), max(rows, key=lambda row: row["value"])
    name = words.metric_name(least["metric"])
    if least["high"] is None or most["low"] is None or least["high"] >= most["low"]:
        return f"the {name} shows no clear change"
    return f"the {name} runs from {words.number(least, most=1)} to {words.number(most, most=1)}"


def _axis_title(metric: str) -> str:
    return "Seat gap" if metric == "seat_gap" else words.sentence(words.metric_name(metric))


def lines(ax: Axes, rows: list[Row], name: str) -> None:
    """One line a seat, with its band. Words on the x axis get dots instead."""
    levels, seats, handles = _levels(rows, name), _levels(rows, "seat"), []
    is_scale = all(map(_is_number, levels))
    for number, seat in enumerate(seats):
        own = sorted((row for row in rows if row["seat"] == seat), key=lambda row: levels.index(row[name]))
        if is_scale:
            places = [row[name] for row in own]
            handles += ax.plot(
                places, [row["value"] for row in own], markersize=4 * (len(own) < 40), **canvas.series(number)
            )
            low, high = ([row["value"] if row[end] is None else row[end] for row in own] for end in ("low", "high"))
            ax.fill_between(places, low, high, color=canvas.series(number)["color"], alpha=0.25, linewidth=0)
        else:
            handles.append(
                canvas.dots(
                    ax, [levels.index(row[name]) + (number - len(seats) / 2 + 0.5) * 0.1 for row in own], own, number
                )
            )
    if is_scale:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=all(type(level) is int for level in levels), min_n_ticks=1))
    else:
        _name_ticks(ax, levels)
        ax.set_xlim(-0.5, len(levels) - 0.5)
    if len(seats) > 1:
        canvas.legend(ax, handles, [f"seat {seat}" for seat in seats])
    if words.is_rate(rows[0]["metric"]):
        canvas.as_percent(ax.yaxis)
    if rows[0]["metric"] == "seat_gap":
        ax.set_ylim(0, max(ax.get_ylim()[1], 0.05))
    ax.grid(axis="y", alpha=0.25)
    canvas.titled(ax, range_told(rows), name, _axis_title(rows[0]["metric"]))


def _name_ticks(ax: Axes, levels: list[Any], taken: int = 0) -> None:
    room, step = (canvas.letters(ax, 8.5) - taken) / len(levels), -(-len(levels) // 12)
    is_tight = max(len(spell(level)) for level in levels) + 1 > room * step
    labels = [_label(level) for level in levels[::step]]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_tight else {}
    ax.set_xticks(range(0, len(levels), step), labels, **slant)


def heat_map(ax: Axes, rows: list[Row], across: str, up: str, title: str, among: list[Row] | None = None) -> None:
    """`among` are the rows of all the panels that share its scales."""
    among = among or rows
    columns, lines_ = _levels(among, across), _levels(among, up)
    values = np.full((len(lines_), len(columns)), np.nan)
    least, most = min(row["value"] for row in among), max(row["value"] for row in among)
    widest = max(len(words.number(row, most=1)) for row in among) + 1
    taken = min(max(len(spell(level)) for level in lines_), _LABEL_WIDTH)
    size = min(8.5, 8.5 * (canvas.letters(ax, 8.5) - taken) / (widest * len(columns)), 95 / len(lines_))
    for row in rows:
        place = lines_.index(row[up]), columns.index(row[across])
        values[place] = row["value"]
        if size >= 5.5:
            colour = "white" if row["value"] > least + 0.55 * (most - least) else canvas.INK
            ax.text(*place[::-1], words.number(row, most=1), ha="center", va="center", fontsize=size, color=colour)
    edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(lines_) + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, cmap="Blues", vmin=least, vmax=most if most > least else least + 1)
    if size < 5.5:
        bar = ax.figure.colorbar(mesh, ax=ax, label=canvas.text(_axis_title(rows[0]["metric"]), 30))
        if words.is_rate(rows[0]["metric"]):
            canvas.as_percent(bar.ax.yaxis)
    _name_ticks(ax, columns, taken)
    step = -(-len(lines_) // 12)
    ax.set_yticks(range(0, len(lines_), step), [_label(level) for level in lines_[::step]])
    margins = [(margin, row) for row in rows if (margin := words.margin(row)) is not None]
    largest = max(margins, key=lambda pair: pair[0], default=None)
    within = (
        f" (cells within ±{largest[0] * 100:.2g} points)"
        if largest and words.is_rate(rows[0]["metric"])
        else f" (cells within ±{largest[0]:.2g})"
        if largest
        else ""
    )
    canvas.titled(ax, title, across + within, up, indent=taken * 3 // 4 + 8 * (size < 5.5))


def tournament(ax: Axes, rows: list[Row], players: int) -> None:
    best = max(_levels(rows, "strategy"), key=lambda name: sum(row["value"] for row in rows if row["strategy"] == name))
    heat_map(ax, rows, "opponent", "strategy", f"Overall, {best} wins most. The fair share is {1 / players:.0%}")
    ax.invert_yaxis()
    ax.set_xlabel(ax.get_xlabel().replace("opponent", "Against a table of", 1))
    ax.set_ylabel("Win rate of one player")
