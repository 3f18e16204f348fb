"""Panels that set variants beside the base: length, seats, a player's view, luck, and an overview of many."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.ticker import MaxNLocator

from simulator._analysis.effects import strongest
from simulator._analysis.fairness import fair_share
from simulator._analysis.luck import SKILL
from simulator._analysis.verdicts import noticeable
from simulator._metrics.figures import Effect, find
from simulator._present import numbers, words
from simulator._present.brief import first_of
from simulator._present.charts import win_rates
from simulator._present.documents import ChangedSide, CompareDocument
from simulator._present.plots import canvas, rankings
from simulator._present.plots.canvas import BLUE, GREY
from simulator._present.sentences.mechanic import share_of_players
from simulator._present.sentences.moves import moved
from simulator._present.sentences.parties import party_rates
from simulator._present.terms import by_times_met, spaced

_WINS = ("win_rate", "team_win_rate")
_MOST_PARTIES = 6


def _title(document: CompareDocument, changes: Sequence[ChangedSide], what: str, *metrics: str) -> str:
    """The first variant's move if that is real, or else the next one's."""
    for side in changes:
        if (move := document.moves(side).largest(*metrics)) and move.is_real:
            return f"{side.short_opening}, {moved(move, document.about.terms)}"
    if strongest(document.moves(side).effect_on(*metrics) for side in changes) is Effect.UNCLEAR:
        return f"We cannot tell a change in {what} from noise"
    return f"Any change in {what} is too small to notice"


def lengths(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide]) -> None:
    """The share that is over by each turn. It needs no bins, which would move games to lengths that none has."""
    lines, labels, last = [], [], 0
    for number, side in enumerate((document.base, *changes)):
        if side.lengths:
            turns, games = np.array(side.lengths).T
            over = games.cumsum() / games.sum()
            last = max(last, turns[np.searchsorted(over, 0.998)])
            style = canvas.series(number, marker="")
            lines += ax.step([turns[0], *turns], [0, *over], where="post", linewidth=1.5, **style)
            labels.append(side.name)
    if not lines:
        return canvas.nothing(ax, "No game finished")
    ax.set(ylim=(0, 1.02), xlim=(0, last * 1.03 + 1))
    ax.grid(axis="y", alpha=0.25)
    canvas.legend(ax, lines, labels)
    canvas.titled(ax, _title(document, changes, "length", "turns_mean"), "Turns played", "Games over by then")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def parties(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide], title: str = "") -> None:
    """The teams, or else the roles: of many, those that the first change moves most."""
    terms, sides = document.about.terms, (document.base, *changes)
    party = "team" if "team" in terms.parties else "role"
    metric = f"{party}_win_rate"
    moves = document.moves(changes[0]).of(metric)
    largest = sorted(moves, key=lambda move: -move.size)[:_MOST_PARTIES]
    names = [move.after.who for move in moves if move in largest]
    if not names:
        return canvas.nothing(ax, "No game finished")
    width, handles = 0.76 / len(sides), list[Artist | Container]()
    for number, side in enumerate(sides):
        rates = [rate for rate in party_rates(side.figures, metric) if rate.who in names]
        places = [names.index(rate.who) + (number - (len(sides) - 1) / 2) * width for rate in rates]
        handles.append(canvas.bars(ax, places, rates, width, number, is_labelled=len(names) * len(sides) <= 8))
    room = canvas.letters(ax, 9) // len(names) + 1
    ax.set_xticks(range(len(names)), [canvas.text(spaced(name), room, 2) for name in names])
    ax.set_ylim(0, ax.get_ylim()[1] * 1.05)
    canvas.legend(ax, handles, [side.name for side in sides])
    across = words.sentence(party) if len(names) == len(moves) else f"The {party}s that change most"
    canvas.titled(ax, title or _title(document, changes, f"the {party}s' wins", metric), across, "Share of games won")
    canvas.as_percent(ax.yaxis)


def seats(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide], title: str = "") -> None:
    if document.about.terms.by_seat:
        return parties(ax, document, changes, title)
    handles: list[Artist | Container] = []
    sides = [
        (number, side, rates)
        for number, side in enumerate((document.base, *changes))
        if (rates := win_rates(side.figures))
    ]
    if not sides:
        return canvas.nothing(ax, "No game finished")
    width, labels, seats = 0.76 / len(sides), [side.name for _, side, _ in sides], max(len(own) for *_, own in sides)
    for at, (number, _, rates) in enumerate(sides):
        places = [(rate.seat or 1) + (at - (len(sides) - 1) / 2) * width for rate in rates]
        handles.append(canvas.bars(ax, places, rates, width, number, is_labelled=seats * len(sides) <= 8))
    shares = [fair_share(rates) for *_, rates in sides if len(rates) > 1]
    if shares and max(shares) - min(shares) < 0.005:
        handles.append(canvas.fair_mark(ax, shares[0]))
        labels.append("fair share")
    ax.set(xticks=range(1, seats + 1) if seats > 1 else [], xlim=(0.4, seats + 0.6))
    ax.set_ylim(0, max(rate.highest for *_, rates in sides for rate in rates) * 1.08 or 1)
    canvas.legend(ax, handles, labels)
    if not any(document.moves(side).of(*_WINS) for side in changes):
        title = title or "How often each seat wins"
    title = title or _title(document, changes, "the seats' wins" if seats > 1 else "wins", *_WINS)
    canvas.titled(ax, title, "Seat" if seats > 1 else "Variant", "Share of games won")
    canvas.as_percent(ax.yaxis)


def scores(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide]) -> None:
    rows = [(side.name, score) for side in (document.base, *changes) if (score := find(side.figures, "score_mean", 1))]
    if not rows:
        return canvas.nothing(ax, "No game finished")
    rankings.bars(ax, rows, "rules", document.about.terms, _title(document, changes, "the score", "score_mean"))


def players_view(ax: Axes, document: CompareDocument, event: str) -> None:
    figures, doc = document.base.figures, document.views[event]
    met = {times: rate for times, rate in by_times_met(figures, event).items() if rate.has_enough_games}
    if not met:
        return canvas.nothing(ax, "Too few games finished")
    shares = share_of_players(figures, event, document.players)
    canvas.rate_bars(
        ax, [f"{times}\n{numbers.plain(shares[times], 0)} of\nplayers" for times in met], list(met.values())
    )
    canvas.fair_line(ax, fair_share(figures))
    (first, start), *rest = met.items()
    opening = f"With no {doc}" if first == "0" else f"{words.sentence(doc)}: with {first},"
    title = f"{opening} a player wins {numbers.told(start)} of games"
    if rest:
        title += f"; with {rest[0][0]}, only " if rest[0][1].highest < start.lowest else f"; with {rest[0][0]}, it is "
        title += numbers.told(rest[0][1])
    canvas.titled(ax, title, f"{words.sentence(doc)}, per player", "Chance to win")


def luck(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide]) -> None:
    rates = {
        number: (side, rate)
        for number, side in enumerate((document.base, *changes))
        if (rate := find(side.figures, SKILL))
    }
    for at, (number, (_, rate)) in enumerate(rates.items()):
        canvas.bars(ax, [at], [rate], 0.6, number, is_labelled=True)
    names = [canvas.text(side.name, canvas.letters(ax, 9) // len(rates) + 1, 4) for side, _ in rates.values()]
    ax.set_xticks(range(len(rates)), names)
    ax.set(ylim=(0, 1), xlim=(-0.7, len(rates) - 0.3))
    fair = canvas.fair_mark(ax, fair_share(document.base.figures))
    canvas.legend(ax, [fair], ["if only luck counted"])
    move = document.moves(changes[0]).largest(SKILL)
    title = _title(document, changes[:1], "the part that luck plays", SKILL)
    if move and move.is_real:
        title = f"{changes[0].short_opening}, luck counts for {'less' if move.difference.known_value > 0 else 'more'}"
    canvas.titled(ax, title, "One careful player among random ones", "Share of games won")
    canvas.as_percent(ax.yaxis)


def overview(ax: Axes, document: CompareDocument, sides: Sequence[ChangedSide], metric: str, has_names: bool) -> None:
    """One line a variant. The grey band is what players would not notice."""
    terms, base = document.about.terms, first_of(document.base.figures, metric)
    if not base:
        return canvas.nothing(ax, "No game finished")
    small, real = noticeable(metric, base.known_value, base.is_event), 0
    band = ax.axvspan(-small, small, color="#E4E4E4", linewidth=0)
    ax.axvline(0, color=GREY, linewidth=0.8)
    for place, side in enumerate(sides):
        if move := document.moves(side).largest(metric):
            change, colour = move.difference, BLUE if move.is_real else GREY
            ax.errorbar(change.known_value, place, xerr=canvas.errors([change]), marker="o", markersize=4, color=colour)
            real += move.is_real
    reach = max(*map(abs, ax.get_xlim()), 2 * small)
    ax.set(xlim=(-reach, reach), ylim=(len(sides) - 0.4, -0.6))
    ax.set_yticks(range(len(sides)), [canvas.text(side.name, 38, 1) if has_names else "" for side in sides], fontsize=8)
    ax.grid(axis="y", alpha=0.2)
    ax.xaxis.set_major_locator(MaxNLocator(4, symmetric=True))
    if base.is_rate:
        canvas.as_points(ax.xaxis)
    canvas.legend(ax, [band], ["too small to notice"])
    what = {"turns_mean": "the length", "seat_gap": "fairness"}.get(metric, f"the {terms.metric(metric)}")
    across = f"Change in {'turns' if metric == 'turns_mean' else 'the gap' if metric == 'seat_gap' else what}"
    title = f"{real} of {len(sides)} clearly change {what}"
    canvas.titled(ax, title, across + (" (in 100 games)" if base.is_rate else ""), "", indent=16)
