"""Panels that set variants beside the base: length, seats, roles and scores."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.ticker import MaxNLocator

from simulator._analysis.effects import strongest
from simulator._analysis.fairness import always_wins, fair_share, party_rates, win_rates
from simulator._commands.compare.document import ChangedSide, CompareDocument
from simulator._metrics.figures import Effect, find, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._present import words
from simulator._present.plots import canvas, rankings
from simulator._present.plots.panels import Panel, Panels
from simulator._present.sentences.moves import moved
from simulator._present.terms import spaced

_WINS = (WIN_RATE, TEAM_WIN_RATE)
_MOST_PARTIES = 6
_MOST_SIDES = 4


def title_for(document: CompareDocument, changes: Sequence[ChangedSide], what: str, *metrics: str) -> str:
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
    canvas.titled(ax, title_for(document, changes, "length", TURNS_MEAN), "Turns played", "Games over by then")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def parties(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide], title: str = "") -> None:
    """The teams, or else the roles: of many, those that the first change moves most."""
    terms, sides = document.about.terms, (document.base, *changes)
    party, metric = ("team", TEAM_WIN_RATE) if "team" in terms.parties else ("role", ROLE_WIN_RATE)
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
    canvas.titled(
        ax, title or title_for(document, changes, f"the {party}s' wins", metric), across, "Share of games won"
    )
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
    width, labels, seats = (
        0.76 / len(sides),
        [side.name for _, side, _ in sides],
        max(len(rates) for *_, rates in sides),
    )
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
    title = title or title_for(document, changes, "the seats' wins" if seats > 1 else "wins", *_WINS)
    canvas.titled(ax, title, "Seat" if seats > 1 else "Variant", "Share of games won")
    canvas.as_percent(ax.yaxis)


def scores(ax: Axes, document: CompareDocument, changes: Sequence[ChangedSide]) -> None:
    rows = [(side.name, score) for side in (document.base, *changes) if (score := find(side.figures, SCORE_MEAN, 1))]
    if not rows:
        return canvas.nothing(ax, "No game finished")
    rankings.bars(ax, rows, "rules", document.about.terms, title_for(document, changes, "the score", SCORE_MEAN))


def panels(document: CompareDocument, kind: str | None, mechanic: str | None = None) -> Panels:
    sides, terms = shown_sides(document, mechanic), document.about.terms
    found = {"length": panel_of(lengths, document, sides, TURNS_MEAN)}
    if "role" in terms.parties and not terms.by_seat:
        found["roles"] = panel_of(parties, document, sides, ROLE_WIN_RATE)
    if kind or not always_wins(document.base.figures):
        found["seats"] = panel_of(seats, document, sides, *_WINS)
    if document.players == 1 and of_metric(sides[0].figures, SCORE_MEAN):
        found["score"] = panel_of(scores, document, sides, SCORE_MEAN)
    return found


def shown_sides(document: CompareDocument, mechanic: str | None) -> list[ChangedSide]:
    """The main variant, and those that clearly change the length or who wins."""
    main, *others = document.main_first(mechanic)
    return [main, *(side for side in others if document.moves(side).outcomes)][:_MOST_SIDES]


def panel_of(draw: Callable[..., None], document: CompareDocument, sides: list[ChangedSide], *metrics: str) -> Panel:
    is_real = any(document.moves(side).effect_on(*metrics) is Effect.REAL for side in sides)
    return Panel(partial(draw, document=document, changes=sides), 2.9 + 0.17 * len(sides), shows_a_change=is_real)
