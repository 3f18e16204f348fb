"""Panels over many designs: lines, heat maps and rankings."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.container import Container
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from simulator._analysis.fairness import LARGE_GAP
from simulator._analysis.verdicts import NOTICEABLE_RATE, noticeable, spread_of
from simulator._metrics.figures import Effect, Figure, Label, by_value, group_by, label_values
from simulator._present import numbers, words
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, INK, PALE
from simulator._present.terms import Terms, spaced

_BRIGHTNESS = 0.3, 0.59, 0.11  # The weights of red, green and blue.
_LABEL_WIDTH = 22  # Letters.
_SMALLEST_LETTERS = 5.5  # Points. Cells that are too small for them get a colour bar instead.


def _scale(labels: Sequence[Label]) -> list[float]:
    """The labels in ascending order, if all are numbers."""
    numbers = [label for label in labels if isinstance(label, int | float) and not isinstance(label, bool)]
    return sorted(numbers) if len(numbers) == len(labels) else []


def _levels(figures: Sequence[Figure], name: str) -> Sequence[Label]:
    values = label_values(figures, name)
    return _scale(values) or values


def _names(figures: Sequence[Figure], name: str, terms: Terms) -> list[str]:
    return [terms.value(name, level) for level in _levels(figures, name)]


def _longest(names: Sequence[str]) -> int:
    return max(map(words.width, names))


def slant_height(figures: Sequence[Figure], name: str, terms: Terms) -> float:
    """Inches that long names below a plot take."""
    longest = _longest(_names(figures, name, terms))
    slanted = min(longest, _LABEL_WIDTH) if longest > 8 else 0
    return 0.035 * slanted + 0.12 * min(longest // _LABEL_WIDTH, 3)


def map_height(figures: Sequence[Figure], across: str, up: str, terms: Terms) -> float:
    names = _names(figures, up, terms)
    lines_a_label = min(_longest(names) // _LABEL_WIDTH + 1, 4)
    return 1.3 + slant_height(figures, across, terms) + min(len(names), 12) * (0.12 + 0.14 * lines_a_label)


def range_told(figures: Sequence[Figure], terms: Terms) -> str:
    metric = figures[0].metric
    by_seat = group_by(figures, lambda figure: figure.key)
    spreads = [spread_of(of_seat, len(by_seat)) for of_seat in by_seat.values()]
    spread = max(spreads, key=lambda each: (each.effect is Effect.REAL, each.most.known_value - each.least.known_value))
    name = terms.figure(spread.least)
    if spread.effect is not Effect.REAL:
        change = "clear change" if spread.effect is Effect.UNCLEAR else "change worth noticing"
        return f"the {terms.metric(metric)} shows no {change}"
    decimals = numbers.decimals_apart(spread.least, spread.most)
    least, most = numbers.told(spread.least, decimals, unit=False), numbers.told(spread.most, decimals)
    return f"the {name} runs {'' if spread.is_whole else 'at least '}from {least} to {most}"


def _range(figures: Sequence[Figure], steps: float) -> tuple[float, float]:
    """The range of the values, widened to `steps` noticeable changes so that a tiny difference looks tiny."""
    least, most = min(map(by_value, figures)), max(map(by_value, figures))
    wanted = steps * noticeable(figures[0], most)
    low = least - max(wanted - (most - least), 0) / 2
    low = 0 if figures[0].is_gap or low < 0 <= least else low
    return low, max(most, low + wanted)


def lines(ax: Axes, figures: Sequence[Figure], name: str, terms: Terms, now: Mapping[str, object]) -> None:
    """One line a seat, with its band. Words on the x axis get dots instead."""
    levels, first = _levels(figures, name), figures[0]
    scale, ranks = _scale(levels), {level: at for at, level in enumerate(levels)}
    seats = list(dict.fromkeys(figure.key for figure in figures))
    handles: list[Artist | Container] = []
    for number, seat in enumerate(seats):
        by_rank = {ranks[figure.labels[name]]: figure for figure in figures if figure.key == seat}
        at, points = sorted(by_rank), [by_rank[rank] for rank in sorted(by_rank)]
        if scale:
            handles.append(_line_with_band(ax, [scale[rank] for rank in at], points, number))
        else:
            shift = (number - len(seats) / 2 + 0.5) * 0.1
            handles.append(canvas.dots(ax, [rank + shift for rank in at], points, number))
    if scale:
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=all(type(level) is int for level in levels), min_n_ticks=1))
        if name == "mistakes":
            canvas.as_percent(ax.xaxis)
    else:
        _name_ticks(ax, _names(figures, name, terms))
        ax.set_xlim(-0.5, len(levels) - 0.5)
    labels = [spaced(who) if who else f"seat {seat}" for _, seat, who, _ in seats]
    if len(seats) == 1:
        handles, labels = [], []
    if now.get(name) in levels:
        place = levels.index(now[name])
        handles.append(ax.axvline(scale[place] if scale else place, color=canvas.GREY, linestyle=":"))
        labels.append("the rules in force")
    if labels:
        canvas.legend(ax, handles, labels)
    canvas.rate_axis(ax.yaxis, first)
    (low, high), (bottom, top) = _range(figures, steps=3), ax.get_ylim()
    ax.set_ylim(0 if first.is_gap else min(low, bottom), max(high, top))
    ax.grid(axis="y", alpha=0.25)
    canvas.titled(ax, range_told(figures, terms), terms.name(name), words.sentence(terms.heading(first.metric)))


def _line_with_band(ax: Axes, places: list[float], figures: list[Figure], number: int) -> Artist:
    style, values = canvas.series(number), [figure.known_value for figure in figures]
    (line,) = ax.plot(places, values, markersize=4 if len(figures) < 40 else 0, **style)
    lows = [figure.known_value if figure.low is None else figure.low for figure in figures]
    highs = [figure.known_value if figure.high is None else figure.high for figure in figures]
    ax.fill_between(places, lows, highs, color=style["color"], alpha=0.25, linewidth=0)
    return line


def _name_ticks(ax: Axes, names: Sequence[str], taken: int = 0) -> None:
    room = (canvas.letters(ax, 9) - taken) / len(names)
    if _longest(" ".join(names).split()) + 1 <= room and _longest(names) <= 3 * room:
        ax.set_xticks(range(len(names)), [canvas.text(name, int(room) - 1, 5) for name in names])
        return
    step = math.ceil(min(_longest(names) + 1, 3) / room)
    is_slanted = _longest(names) + 1 > room * step
    labels = [canvas.text(name, _LABEL_WIDTH, max(int(room * step) // 4, 1)) for name in names[::step]]
    slant: canvas.Style = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    ax.set_xticks(range(0, len(names), step), labels, **slant)


def heat_map(
    ax: Axes,
    figures: Sequence[Figure],
    names: tuple[str, str],
    title: str,
    among: Sequence[Figure],
    terms: Terms,
    fair: Callable[[Figure], float] | None = None,
    now: Mapping[str, object] | None = None,
) -> None:
    """`among` are the figures of all the panels that share its scales. With `fair`, colours show the way from it.

    `now` are the rules in force.
    """
    (across, up), first = names, figures[0]
    columns, rows = _levels(among, across), _levels(among, up)
    norm: Normalize
    if fair:
        reach = max(LARGE_GAP, *(abs(figure.known_value - fair(figure)) for figure in among))
        colours, norm = colormaps["RdBu"], SymLogNorm(NOTICEABLE_RATE * 2, vmin=-1.5 * reach, vmax=1.5 * reach)
    else:
        colours, norm = colormaps["Blues"], Normalize(*_range(among, steps=5))
    decimals = numbers.column_decimals(among)
    row_names, taken = _names(among, up, terms), min(_longest(_names(among, up, terms)), _LABEL_WIDTH)
    widest = max(len(numbers.plain(figure, decimals)) for figure in among) + 1
    size = min(8.5, 8.5 * (canvas.letters(ax, 8.5) - taken) / (widest * len(columns)), 95 / len(rows))
    values = np.full((len(rows), len(columns)), np.nan)
    for figure in figures:
        row, column = rows.index(figure.labels[up]), columns.index(figure.labels[across])
        values[row, column] = figure.known_value - (fair(figure) if fair else 0)
        if size >= _SMALLEST_LETTERS:
            ink = "white" if np.dot(colours(norm(values[row, column]))[:3], _BRIGHTNESS) < 0.52 else INK
            ax.text(column, row, numbers.plain(figure, decimals), ha="center", va="center", fontsize=size, color=ink)
    edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, cmap=colours, norm=norm)
    indent = taken * 3 // 4
    if now and now.get(across) in columns and now.get(up) in rows:
        corner = columns.index(now[across]) - 0.5, rows.index(now[up]) - 0.5
        frame = ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="#D55E00", linewidth=2, clip_on=False))
        canvas.legend(ax, [frame], ["the rules in force"])
    if size < _SMALLEST_LETTERS:
        meaning = "Points from the fair share" if fair else words.sentence(terms.heading(first.metric))
        bar = ax.figure.colorbar(mesh, ax=ax, label=canvas.text(meaning, 30))
        indent += 8
        canvas.as_points(bar.ax.yaxis) if fair else canvas.rate_axis(bar.ax.yaxis, first)
    _name_ticks(ax, _names(among, across, terms), indent)
    step = -(-len(rows) // 12)
    ax.set_yticks(range(0, len(rows), step), [canvas.text(name, _LABEL_WIDTH, 4) for name in row_names[::step]])
    below = "When all the others play" if across == "opponent" else terms.name(across)
    if margin := numbers.widest_margin(figures, decimals):
        below += f" (cells {margin})"
    canvas.titled(ax, title, below, words.sentence(terms.name(up)), indent)


def ranking(ax: Axes, rows: Sequence[tuple[str, Figure]], label: str, terms: Terms, title: str = "") -> None:
    names, figures = [name for name, _ in rows], [figure for _, figure in rows]
    first, values = figures[0], [figure.known_value for figure in figures]
    ax.barh(range(len(figures)), values, 0.62, color=PALE, edgecolor=BLUE, xerr=canvas.errors(figures), ecolor=INK)
    for place, (figure, told) in enumerate(zip(figures, numbers.column(figures), strict=True)):
        tip = max(figure.high or 0, figure.known_value, 0), place
        ax.annotate(told, tip, (4, 0), textcoords="offset points", va="center")
    ax.margins(x=0.3)
    canvas.value_axis(ax, first, 4)
    indent = canvas.name_lines(ax, names)
    title = title or range_told(figures, terms)
    canvas.titled(ax, title, terms.heading(first.metric), words.sentence(spaced(label)), indent)
