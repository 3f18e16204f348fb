"""Panels about one design, or a few side by side: length, seats, the leader, a player's view."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator import _words as words
from simulator._document import FEW_GAMES, Row, by_times_met, figure
from simulator._plots import canvas
from simulator._plots.canvas import BLUE, GREY, INK, PALE

Side = tuple[str, dict[str, Any]]  # A label, and its "rows" and "lengths".


def _binned(histograms: Sequence[list[list[int]]], players: int) -> tuple[np.ndarray, list[np.ndarray], str]:
    """Common bins, without the rarest thousandth of long games. Where there is room a bin is a round,
    which hides the ripple of the seats."""
    tables = [np.array(histogram) for histogram in histograms]
    first = min(table[0, 0] for table in tables)
    last = max(table[np.searchsorted(table[:, 1].cumsum(), 0.999 * table[:, 1].sum()), 0] for table in tables)
    step = max(int(np.gcd.reduce(np.diff(table[:, 0]), initial=0)) for table in tables) or 1
    by_round = step == 1 and last - first > 10 * players
    start, step = ((first - 1) // players * players + 0.5, players) if by_round else (first - step / 2, step)
    width = step * -(-(last - first + 1) // (130 * step))
    edges = np.arange(start, last + width, width)
    shares = [np.histogram(table[:, 0], edges, weights=table[:, 1])[0] / table[:, 1].sum() for table in tables]
    return edges, shares, "Share of games" + f", per {width} turns" * bool(width > 1)


def length(ax: Axes, rows: list[Row], histogram: list[list[int]], players: int) -> None:
    median, long = figure(rows, "turns_median"), figure(rows, "turns_p95")
    if not (median and long):
        return canvas.nothing(ax, "No game finished")
    edges, (shares,), label = _binned([histogram], players)
    ax.stairs(shares, edges, fill=True, color=PALE)
    ax.stairs(shares, edges, color=BLUE)
    ax.set_ylim(0, shares.max() * 1.08)
    marks = [
        ax.axvline(row["value"], color=INK, linestyle=dash, linewidth=1.2)
        for row, dash in ((median, "-"), (long, "--"))
    ]
    canvas.legend(ax, marks, [f"median {words.with_margin(median)}", f"95th percentile {words.with_margin(long)}"])
    title = f"Half the games are over by turn {median['value']:,.0f}, and 19 in 20 by turn {long['value']:,.0f}"
    canvas.titled(
        ax, title if median["games"] >= FEW_GAMES else "Too few games to tell the length", "Length in turns", label
    )
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def lengths(ax: Axes, sides: Sequence[Side], title: str, players: int) -> None:
    played = [(number, label, side) for number, (label, side) in enumerate(sides) if side["lengths"]]
    if not played:
        return canvas.nothing(ax, "No game finished")
    edges, shares, label = _binned([side["lengths"] for _, _, side in played], players)
    middles, lines, labels = (edges[1:] + edges[:-1]) / 2, [], []
    for (number, name, side), share in zip(played, shares, strict=True):
        every = (number * 2 % len(middles), max(len(middles) // 8, 1))
        lines += ax.plot(middles, share, linewidth=1.4, markersize=3.5, markevery=every, **canvas.series(number))
        labels.append(f"{name}: mean {words.with_margin(figure(side['rows'], 'turns_mean') or {}, 2)}")
    ax.set_ylim(0)
    canvas.legend(ax, lines, labels)
    canvas.titled(ax, title, "Length in turns", label)
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _win_rates(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["metric"] in ("win_rate", "team_win_rate") and row["value"] is not None]


def seats(ax: Axes, rows: list[Row], verdict: str) -> None:
    rates = _win_rates(rows)
    if not rates:
        return canvas.nothing(ax, "No game finished")
    places, values = range(1, len(rates) + 1), [row["value"] for row in rates]
    ax.bar(places, values, 0.66, color=PALE, edgecolor=BLUE, yerr=canvas.errors(rates), capsize=4, ecolor=INK)
    for place, row in zip(places, rates, strict=True):
        ax.annotate(
            words.number(row, most=1),
            (place, 0),
            (0, 4),
            textcoords="offset points",
            ha="center",
            va="bottom",
            rotation=90 * (len(rates) > 5),
        )
    ax.set_xticks(places, [str(row["seat"] or "the team") for row in rates])
    ax.set_ylim(0, min(max(row["high"] for row in rates) * 1.1, 1.02) or 1)
    if len(rates) > 1:
        fair = ax.axhline(1 / len(rates), color=INK, linestyle="--", linewidth=1.2)
        canvas.legend(ax, [fair], [f"fair share {1 / len(rates):.1%}"])
    else:
        ax.set(xlim=(0, 2), ylim=(0, 1))
        verdict = f"{words.with_margin(rates[0], 1)} of the games are won"
    canvas.titled(ax, verdict, "Seat, in order of play" if len(rates) > 1 else "Who plays", "Win rate")
    canvas.as_percent(ax.yaxis)


def seats_side_by_side(ax: Axes, sides: Sequence[Side], title: str) -> None:
    handles, labels, counts = [], [], set()
    for number, (label, side) in enumerate(sides):
        if rates := _win_rates(side["rows"]):
            shift = (number - (len(sides) - 1) / 2) * min(0.16, 0.7 / len(sides))
            handles.append(canvas.dots(ax, [(row["seat"] or 1) + shift for row in rates], rates, number))
            labels.append(label)
            counts.add(len(rates))
    if not handles:
        return canvas.nothing(ax, "No game finished")
    if len(counts) == 1 and max(counts) > 1:
        handles.append(ax.axhline(1 / max(counts), color=GREY, linestyle="--", linewidth=1))
        labels.append("fair share")
    low, high = ax.get_ylim()
    room = max(0.06 - (high - low), 0) / 2  # So that a tiny difference looks tiny.
    ax.set(
        xticks=range(1, max(counts) + 1),
        xlim=(0.5, max(counts) + 0.5),
        ylim=(max(low - room, -0.01), min(high + room, 1.01)),
    )
    canvas.legend(ax, handles, labels)
    if max(counts) == 1:
        ax.set_xticks([])
    canvas.titled(ax, title, "Seat, in order of play" if max(counts) > 1 else "Variant", "Win rate")
    canvas.as_percent(ax.yaxis)


def leader(ax: Axes, rows: list[Row], players: int) -> None:
    rounds = [row for row in rows if row["metric"].startswith("leader_win_rate_round_")]
    rounds = [row for row in rounds if row["games"] >= max(max(other["games"] for other in rounds) / 50, 1)]
    if not rounds:
        return canvas.nothing(ax, "No round ended with a leader")
    numbers = [int(row["metric"].rpartition("_")[2]) for row in rounds]
    line = canvas.dots(ax, numbers, rounds, joined=True)
    fair = ax.axhline(1 / players, color=GREY, linestyle="--", linewidth=1)
    ax.set_ylim(0, 1)
    canvas.legend(ax, [line, fair], ["the leader, in games still running", "fair share"])
    best = max(range(len(rounds)), key=lambda at: rounds[at]["low"])
    title = f"The leader after round {numbers[0]} wins {words.number(rounds[0], most=0)}"
    title += f"; after round {numbers[best]}, {words.number(rounds[best], most=0)}" * (best > 0)
    canvas.titled(ax, title, "Rounds played", "Chance to win")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def players_view(ax: Axes, rows: list[Row], event: str, doc: str) -> None:
    met = by_times_met(rows, event)
    names, groups = list(met), list(met.values())
    if not groups:
        return canvas.nothing(ax, "No game finished")
    ax.bar(
        names,
        [row["value"] for row in groups],
        0.66,
        color=PALE,
        edgecolor=BLUE,
        yerr=canvas.errors(groups),
        capsize=4,
        ecolor=INK,
    )
    ends = [f"{words.number(groups[at], most=0)} after {names[at]}" for at in dict.fromkeys((0, len(groups) - 1))]
    canvas.titled(
        ax,
        f"A player wins {words.listing(ends)} {doc}",
        f"{words.sentence(doc)} in the game, for one player",
        "Chance to win",
    )
    canvas.as_percent(ax.yaxis)
