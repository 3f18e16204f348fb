"""Panels about one design: its length, its seats, and its leader."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator._analysis.fairness import fair_share
from simulator._measures.figures import Figure, find, known, of_metric
from simulator._present import numbers
from simulator._present.documents import Lengths, RunDocument
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE

_MOST_BARS = 60


def _bars(histogram: Lengths, players: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Each bar's first turn and share, and their width: from the shortest game, without the longest thousandth.

    Where there is room a bar is a round, which hides the ripple of the seats.
    """
    turns, games = np.array(histogram).T
    first, last = turns[0], turns[np.searchsorted(games.cumsum(), 0.999 * games.sum())]
    stride = int(np.gcd.reduce(np.diff(turns), initial=0)) or 1  # All games may end with a round.
    step = players if stride == 1 and last - first > 10 * players else stride
    step *= -(-(last - first + 1) // (_MOST_BARS * step))
    starts = np.arange(first, last + 1, step)
    shares = np.bincount((turns - first) // step, games)[: len(starts)] / games.sum()
    return starts, shares, int(step - stride + 1)


def length(ax: Axes, figures: Sequence[Figure], histogram: Lengths, players: int) -> None:
    median, long = find(figures, "turns_median"), find(figures, "turns_p95")
    if not (median and long):
        return canvas.nothing(ax, "No game finished")
    starts, shares, width = _bars(histogram, players)
    ax.bar(starts - 0.5, shares, width, align="edge", color=PALE, edgecolor=BLUE, linewidth=0.5)
    marks = [
        ax.axvline(mark.known_value, color=INK, linestyle=dash, linewidth=1.2)
        for mark, dash in ((median, "-"), (long, "--"))
    ]
    canvas.legend(ax, marks, ["half are over", "19 in 20 are over"])
    title = f"Half the games are over by turn {numbers.told(median)}, and 19 in 20 by turn {numbers.told(long)}"
    up = f"Share of games, per {width} turns" if width > 1 else "Share of games"
    canvas.titled(ax, title if median.has_enough_games else "Too few games to tell the length", "Length in turns", up)
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def win_rates(figures: Sequence[Figure]) -> list[Figure]:
    return known(of_metric(figures, "win_rate") or of_metric(figures, "team_win_rate"))


def seats(ax: Axes, document: RunDocument) -> None:
    rates, verdict = document.camps or win_rates(document.figures), document.seat_verdict
    if not rates:
        return canvas.nothing(ax, "No game finished")
    canvas.rate_bars(ax, [str(rate.labels.get("seats") or rate.seat or "the team") for rate in rates], rates)
    if len(rates) > 1 and document.about.terms.by_seat:
        verdict = "How often each seat wins, with its role or team"
    elif len(rates) > 1:
        canvas.fair_line(ax, fair_share(rates))
    else:
        ax.set(xlim=(-1, 1), ylim=(0, 1.1))
        verdict = f"{numbers.told(rates[0])} of the games are won"
    across = "Side" if document.camps else "Seat" if len(rates) > 1 else "Who plays"
    canvas.titled(ax, verdict, across, "Share of games won")


def leader(ax: Axes, figures: Sequence[Figure]) -> None:
    rounds = [figure for figure in figures if figure.metric.startswith("leader_win_rate_round_")]
    fewest = max(max((rate.games or 0 for rate in rounds), default=0) / 50, 1)
    rounds = [rate for rate in rounds if (rate.games or 0) >= fewest]
    if not rounds:
        return canvas.nothing(ax, "No round ended with a leader")
    played = [int(rate.metric.rpartition("_")[2]) for rate in rounds]
    line = canvas.dots(ax, played, rounds, joined=True)
    fair = ax.axhline(fair_share(figures), color=GREY, linestyle="--", linewidth=1)
    ax.set_ylim(0, 1)
    canvas.legend(ax, [line, fair], ["the leader", "fair share"])
    best = max(range(len(rounds)), key=lambda at: rounds[at].lowest)
    title = f"Whoever leads after round {played[0]} wins {numbers.told(rounds[0])} of the time"
    if best > 0:
        title += f"; after round {played[best]}, it is {numbers.told(rounds[best])}"
    canvas.titled(ax, title, "Rounds played, in games that go on", "Chance to win")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
