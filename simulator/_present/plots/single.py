"""Panels about one design: its length, its seats, and its leader."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator._analysis.fairness import fair_share
from simulator._metrics.figures import Figure, find
from simulator._present import numbers
from simulator._present.charts import length_bars, length_title, seats_title, win_rates
from simulator._present.documents import Lengths, RunDocument
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE


def length(ax: Axes, figures: Sequence[Figure], histogram: Lengths, players: int) -> None:
    median, long = find(figures, "turns_median"), find(figures, "turns_p95")
    if not (median and long):
        return canvas.nothing(ax, "No game finished")
    starts, shares, width = length_bars(histogram, players)
    ax.bar(starts - 0.5, shares, width, align="edge", color=PALE, edgecolor=BLUE, linewidth=0.5)
    marks = [
        ax.axvline(mark.known_value, color=INK, linestyle=dash, linewidth=1.2)
        for mark, dash in ((median, "-"), (long, "--"))
    ]
    canvas.legend(ax, marks, ["half are over", "19 in 20 are over"])
    up = f"Share of games, per {width} turns" if width > 1 else "Share of games"
    canvas.titled(ax, length_title(figures), "Length in turns", up)
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def seats(ax: Axes, document: RunDocument) -> None:
    rates = document.camps or win_rates(document.figures)
    if not rates:
        return canvas.nothing(ax, "No game finished")
    canvas.rate_bars(ax, [str(rate.labels.get("seats") or rate.seat or "the team") for rate in rates], rates)
    if len(rates) == 1:
        ax.set(xlim=(-1, 1), ylim=(0, 1.1))
    elif not document.about.terms.by_seat:
        canvas.fair_line(ax, fair_share(rates))
    across = "Side" if document.camps else "Seat" if len(rates) > 1 else "Who plays"
    canvas.titled(ax, seats_title(document, rates), across, "Share of games won")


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
