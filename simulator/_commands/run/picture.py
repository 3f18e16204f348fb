"""Panels about one design: its length, its seats, and its leader."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator._analysis.fairness import always_wins, fair_share, party_rates, win_rates
from simulator._commands.run.charts import length_bars, length_title, seats_title
from simulator._commands.run.words import RunDocument
from simulator._errors import FairdiceError
from simulator._metrics.figures import Figure, by_value, find, known, of_metric
from simulator._metrics.lead import LEAD_CHANGES, LEADER_WIN_RATE
from simulator._metrics.length import TURNS_MEDIAN, TURNS_P95
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN, SCORE_P05, SCORE_P95
from simulator._metrics.wins import TEAM_WIN_RATE
from simulator._present import numbers
from simulator._present.brief import both_ends
from simulator._present.document import Lengths
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE
from simulator._present.plots.panels import Panel, Panels
from simulator._present.sentences.winners import role_verdict, team_verdict
from simulator._present.terms import spaced

MOST_PARTIES = 24


def length(ax: Axes, figures: Sequence[Figure], histogram: Lengths, players: int) -> None:
    median, long = find(figures, TURNS_MEDIAN), find(figures, TURNS_P95)
    if not (median and long):
        return canvas.nothing(ax)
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
    rates = document.sides or win_rates(document.figures)
    if not rates:
        return canvas.nothing(ax)
    canvas.rate_bars(ax, [str(rate.labels.get("seats") or rate.seat or "the team") for rate in rates], rates)
    if len(rates) == 1:
        ax.set(xlim=(-1, 1), ylim=(0, 1.1))
    elif not document.about.terms.by_seat:
        canvas.fair_line(ax, fair_share(rates))
    across = "Side" if document.sides else "Seat" if len(rates) > 1 else "Who plays"
    canvas.titled(ax, seats_title(document, rates), across, "Share of games won")


def leader(ax: Axes, figures: Sequence[Figure]) -> None:
    rounds = [figure for figure in figures if LEADER_WIN_RATE.parts(figure.metric)]
    fewest = max(max((rate.games or 0 for rate in rounds), default=0) / 50, 1)
    rounds = [rate for rate in rounds if (rate.games or 0) >= fewest]
    if not rounds:
        return canvas.nothing(ax, "No round ended with a leader")
    played = [int(LEADER_WIN_RATE.parts(rate.metric)["round"]) for rate in rounds]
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


def scores(ax: Axes, document: RunDocument) -> None:
    starts, shares, width = length_bars(document.scores, 1)
    ax.bar(starts - 0.5, shares, width, align="edge", color=PALE, edgecolor=BLUE, linewidth=0.5)
    low, high = (find(document.figures, metric, 1) for metric in (SCORE_P05, SCORE_P95))
    title = "The scores of all players"
    if low and high and document.players == 1:
        title = f"In 9 games of 10 the score is from {numbers.told(low)} to {numbers.told(high)}"
    canvas.titled(ax, title, "Score", f"Share of scores, per {width} points" if width > 1 else "Share of scores")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))


def setups(ax: Axes, document: RunDocument) -> None:
    """By seat 1's wins, or what else stands for the outcome."""
    terms, whole = document.about.terms, document.figures
    usual = find(whole, SCORE_MEAN, 1) if always_wins(whole) else next(iter(win_rates(whole)), None)
    figures = [figure for figure in known(document.by_setup) if usual and figure.key == usual.key]
    if not (usual and figures):
        return canvas.nothing(ax)
    figures = both_ends(sorted(figures, key=by_value, reverse=True), MOST_PARTIES)
    values = [figure.known_value for figure in figures]
    ax.barh(range(len(figures)), values, 0.66, color=PALE, edgecolor=BLUE, xerr=canvas.errors(figures), ecolor=INK)
    indent = canvas.name_lines(ax, [spaced(figure.labels[document.by]) for figure in figures], most_lines=1)
    canvas.legend(ax, [ax.axvline(usual.known_value, **canvas.MARK)], [f"in all games, {numbers.told(usual)}"], indent)
    canvas.value_axis(ax, usual, 5)
    ends = f"from {numbers.told(figures[-1])} to {numbers.told(figures[0])}"
    title = f"By {spaced(document.by).strip()}, the {terms.figure(usual)} goes {ends}"
    canvas.titled(ax, title, terms.figure(usual), "", indent)


def panels(document: RunDocument, kind: str | None) -> Panels:
    """A chart of one bar is drawn only if it is asked for, or if there is no other."""
    figures, players = document.figures, document.players
    draw_length = partial(length, figures=figures, histogram=document.lengths, players=players)
    found = {"length": Panel(draw_length, shows_a_change=len(document.lengths) != 1)}
    if document.scores[1:]:
        found["score"] = Panel(partial(scores, document=document))
    if count := len({figure.labels[document.by] for figure in document.by_setup}):
        found["setups"] = Panel(partial(setups, document=document), max(3.1, 1.5 + 0.2 * min(count, MOST_PARTIES)))
    for name, metric, verdict in (("teams", TEAM_WIN_RATE, team_verdict), ("roles", ROLE_WIN_RATE, role_verdict)):
        if len(rates := party_rates(figures, metric)) > 1:
            draw = partial(parties, rates=rates, title=verdict(figures))
            found[name] = Panel(draw, max(3.1, 1.5 + 0.2 * min(len(rates), MOST_PARTIES)))
    if kind or not (always_wins(figures) or (document.about.terms.by_seat and found.keys() & {"teams", "roles"})):
        found["seats"] = Panel(partial(seats, document=document), shows_a_change=len(win_rates(figures)) != 1)
    if of_metric(figures, LEAD_CHANGES):
        found["leader"] = Panel(partial(leader, figures=figures))
    elif kind == "leader":
        raise FairdiceError("The leader's plot needs detail=True, and a game with progress.")
    return found if kind else {name: panel for name, panel in found.items() if panel.shows_a_change} or found


def parties(ax: Axes, rates: Sequence[Figure], title: str) -> None:
    """Roles or teams, the best first. Of very many, the two ends."""
    ranked, even = sorted(rates, key=by_value, reverse=True), sum(map(by_value, rates)) / len(rates)
    ranked = both_ends(ranked, MOST_PARTIES)
    values = [rate.known_value for rate in ranked]
    ax.barh(range(len(ranked)), values, 0.66, color=PALE, edgecolor=BLUE, xerr=canvas.errors(ranked), ecolor=INK)
    for place, rate in enumerate(ranked):
        is_roomy = rate.lowest > 0.15 * ranked[0].highest
        start = (0 if is_roomy else rate.highest, place)
        ax.annotate(numbers.plain(rate, 0), start, (4, 0), textcoords="offset points", va="center", fontsize=8)
    indent = canvas.name_lines(ax, [spaced(rate.who) for rate in ranked], most_lines=1)
    canvas.legend(ax, [ax.axvline(even, **canvas.MARK)], [f"if all were even, {numbers.percent(even)}"], indent)
    canvas.value_axis(ax, ranked[0], 5)
    shown = "" if len(ranked) == len(rates) else f"the best and the worst of {len(rates)}"
    canvas.titled(ax, title, "Share of its games won", shown, indent)
