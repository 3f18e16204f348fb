"""Panels about one design, or a few side by side: length, seats, the leader, a player's view."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.ticker import MaxNLocator

from simulator._measures.figures import Figure, find, known, of_metric
from simulator._present import words
from simulator._present.documents import Lengths, Side
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE


def _binned(histograms: Sequence[Lengths], players: int) -> tuple[np.ndarray, list[np.ndarray], str]:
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
    return edges, shares, f"Share of games, per {width} turns" if width > 1 else "Share of games"


def length(ax: Axes, figures: Sequence[Figure], histogram: Lengths, players: int) -> None:
    median, long = find(figures, "turns_median"), find(figures, "turns_p95")
    if not (median and long):
        return canvas.nothing(ax, "No game finished")
    edges, (shares,), label = _binned([histogram], players)
    ax.stairs(shares, edges, fill=True, color=PALE)
    ax.stairs(shares, edges, color=BLUE)
    ax.set_ylim(0, shares.max() * 1.08)
    marks = [
        ax.axvline(mark.known_value, color=INK, linestyle=dash, linewidth=1.2)
        for mark, dash in ((median, "-"), (long, "--"))
    ]
    canvas.legend(ax, marks, [f"median {words.with_margin(median)}", f"95th percentile {words.with_margin(long)}"])
    title = f"Half the games are over by turn {median.value:,.0f}, and 19 in 20 by turn {long.value:,.0f}"
    canvas.titled(
        ax, title if median.has_enough_games else "Too few games to tell the length", "Length in turns", label
    )
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def lengths(ax: Axes, sides: Sequence[Side], title: str, players: int) -> None:
    played = [(number, side) for number, side in enumerate(sides) if side.lengths]
    if not played:
        return canvas.nothing(ax, "No game finished")
    edges, shares, label = _binned([side.lengths for _, side in played], players)
    middles, lines, labels = (edges[1:] + edges[:-1]) / 2, [], []
    for (number, side), share in zip(played, shares, strict=True):
        every = (number * 2 % len(middles), max(len(middles) // 8, 1))
        lines += ax.plot(middles, share, linewidth=1.4, markersize=3.5, markevery=every, **canvas.series(number))
        labels.append(f"{side.name}: mean {words.with_margin(of_metric(side.figures, 'turns_mean')[0], 2)}")
    ax.set_ylim(0)
    canvas.legend(ax, lines, labels)
    canvas.titled(ax, title, "Length in turns", label)
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _win_rates(figures: Sequence[Figure]) -> list[Figure]:
    return known(of_metric(figures, "win_rate", "team_win_rate"))


def seats(ax: Axes, figures: Sequence[Figure], verdict: str) -> None:
    rates = _win_rates(figures)
    if not rates:
        return canvas.nothing(ax, "No game finished")
    places, values = range(1, len(rates) + 1), [rate.known_value for rate in rates]
    ax.bar(places, values, 0.66, color=PALE, edgecolor=BLUE, yerr=canvas.errors(rates), capsize=4, ecolor=INK)
    for place, rate in zip(places, rates, strict=True):
        ax.annotate(
            words.number(rate, most=1),
            (place, 0),
            (0, 4),
            textcoords="offset points",
            ha="center",
            va="bottom",
            rotation=90 if len(rates) > 5 else 0,
        )
    ax.set_xticks(places, [str(rate.seat or "the team") for rate in rates])
    ax.set_ylim(0, min(max(rate.highest for rate in rates) * 1.1, 1.02) or 1)
    if len(rates) > 1:
        fair = ax.axhline(1 / len(rates), color=INK, linestyle="--", linewidth=1.2)
        canvas.legend(ax, [fair], [f"fair share {1 / len(rates):.1%}"])
    else:
        ax.set(xlim=(0, 2), ylim=(0, 1))
        verdict = f"{words.with_margin(rates[0], 1)} of the games are won"
    canvas.titled(ax, verdict, "Seat, in order of play" if len(rates) > 1 else "Who plays", "Win rate")
    canvas.as_percent(ax.yaxis)


def seats_side_by_side(ax: Axes, sides: Sequence[Side], title: str) -> None:
    handles: list[Artist | Container] = []
    labels, counts = [], set()
    for number, side in enumerate(sides):
        if rates := _win_rates(side.figures):
            shift = (number - (len(sides) - 1) / 2) * min(0.16, 0.7 / len(sides))
            handles.append(canvas.dots(ax, [(rate.seat or 1) + shift for rate in rates], rates, number))
            labels.append(side.name)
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


def leader(ax: Axes, figures: Sequence[Figure], players: int) -> None:
    rounds = [figure for figure in figures if figure.metric.startswith("leader_win_rate_round_")]
    fewest = max(max((rate.games or 0 for rate in rounds), default=0) / 50, 1)
    rounds = [rate for rate in rounds if (rate.games or 0) >= fewest]
    if not rounds:
        return canvas.nothing(ax, "No round ended with a leader")
    numbers = [int(rate.metric.rpartition("_")[2]) for rate in rounds]
    line = canvas.dots(ax, numbers, rounds, joined=True)
    fair = ax.axhline(1 / players, color=GREY, linestyle="--", linewidth=1)
    ax.set_ylim(0, 1)
    canvas.legend(ax, [line, fair], ["the leader, in games still running", "fair share"])
    best = max(range(len(rounds)), key=lambda at: rounds[at].lowest)
    title = f"The leader after round {numbers[0]} wins {words.number(rounds[0], most=0)}"
    if best > 0:
        title += f"; after round {numbers[best]}, {words.number(rounds[best], most=0)}"
    canvas.titled(ax, title, "Rounds played", "Chance to win")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def players_view(ax: Axes, figures: Sequence[Figure], event: str, doc: str) -> None:
    met = words.by_times_met(figures, event)
    names, groups = list(met), list(met.values())
    if not groups:
        return canvas.nothing(ax, "No game finished")
    values = [rate.known_value for rate in groups]
    ax.bar(names, values, 0.66, color=PALE, edgecolor=BLUE, yerr=canvas.errors(groups), capsize=4, ecolor=INK)
    ends = [f"{words.number(groups[at], most=0)} after {names[at]}" for at in dict.fromkeys((0, len(groups) - 1))]
    canvas.titled(
        ax,
        f"A player wins {words.listing(ends)} {doc}",
        f"{words.sentence(doc)} in the game, for one player",
        "Chance to win",
    )
    canvas.as_percent(ax.yaxis)
