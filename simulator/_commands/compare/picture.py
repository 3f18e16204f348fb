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
from simulator._commands.compare.document import ChangedVariant, CompareDocument
from simulator._metrics.figures import Effect, find, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._present.plots import canvas, grids
from simulator._present.plots.panels import Panel, Panels
from simulator._present.sentences.deltas import delta_told
from simulator._present.terms import spaced

_WINS = (WIN_RATE, TEAM_WIN_RATE)
_MOST_PARTIES = 6
_MOST_VARIANTS = 4


def title_for(document: CompareDocument, changes: Sequence[ChangedVariant], what: str, *metrics: str) -> str:
    """Tells the first real delta among the variants."""
    for variant in changes:
        if (delta := document.deltas(variant).largest(*metrics)) and delta.is_real:
            return f"{variant.short_opening}, {delta_told(delta, document.about.terms)}"
    if strongest(document.deltas(variant).effect_on(*metrics) for variant in changes) is Effect.UNCLEAR:
        return f"We cannot tell a change in {what} from noise"
    return f"Any change in {what} is too small to notice"


def lengths(ax: Axes, document: CompareDocument, changes: Sequence[ChangedVariant]) -> None:
    """The share that is over by each turn. It needs no bins, which would move games to lengths that none has."""
    lines, labels, last = [], [], 0
    for number, variant in enumerate((document.base, *changes)):
        if variant.lengths:
            turns, games = np.array(variant.lengths).T
            over = games.cumsum() / games.sum()
            last = max(last, turns[np.searchsorted(over, 0.998)])
            style = canvas.series(number, marker="")
            lines += ax.step([turns[0], *turns], [0, *over], where="post", linewidth=1.5, **style)
            labels.append(variant.name)
    if not lines:
        return canvas.nothing(ax)
    ax.set(ylim=(0, 1.02), xlim=(0, last * 1.03 + 1))
    ax.grid(axis="y", alpha=0.25)
    canvas.legend(ax, lines, labels)
    canvas.titled(ax, title_for(document, changes, "length", TURNS_MEAN), "Turns played", "Games over by then")
    canvas.as_percent(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def parties(ax: Axes, document: CompareDocument, changes: Sequence[ChangedVariant], title: str = "") -> None:
    """The teams, or else the roles: of many, those that the first change affects most."""
    terms, variants = document.about.terms, (document.base, *changes)
    party, metric = ("team", TEAM_WIN_RATE) if "team" in terms.parties else ("role", ROLE_WIN_RATE)
    deltas = document.deltas(changes[0]).of(metric)
    largest = sorted(deltas, key=lambda delta: -delta.size)[:_MOST_PARTIES]
    names = [delta.after.who for delta in deltas if delta in largest]
    if not names:
        return canvas.nothing(ax)
    width, handles = 0.76 / len(variants), list[Artist | Container]()
    for number, variant in enumerate(variants):
        rates = [rate for rate in party_rates(variant.figures, metric) if rate.who in names]
        places = [names.index(rate.who) + (number - (len(variants) - 1) / 2) * width for rate in rates]
        handles.append(canvas.bars(ax, places, rates, width, number, is_labelled=len(names) * len(variants) <= 8))
    room = canvas.letters(ax, 9) // len(names) + 1
    ax.set_xticks(range(len(names)), [canvas.text(spaced(name), room, 2) for name in names])
    ax.set_ylim(0, ax.get_ylim()[1] * 1.05)
    canvas.legend(ax, handles, [variant.name for variant in variants])
    across = party if len(names) == len(deltas) else f"The {party}s that change most"
    title = title or title_for(document, changes, f"the {party}s' wins", metric)
    canvas.titled(ax, title, across, "Share of games won")
    canvas.as_percent(ax.yaxis)


def seats(ax: Axes, document: CompareDocument, changes: Sequence[ChangedVariant], title: str = "") -> None:
    if document.about.terms.by_seat:
        return parties(ax, document, changes, title)
    handles: list[Artist | Container] = []
    variants = [
        (number, variant, rates)
        for number, variant in enumerate((document.base, *changes))
        if (rates := win_rates(variant.figures))
    ]
    if not variants:
        return canvas.nothing(ax)
    width, seats = 0.76 / len(variants), max(len(rates) for *_, rates in variants)
    labels = [variant.name for _, variant, _ in variants]
    for at, (number, _, rates) in enumerate(variants):
        places = [(rate.seat or 1) + (at - (len(variants) - 1) / 2) * width for rate in rates]
        handles.append(canvas.bars(ax, places, rates, width, number, is_labelled=seats * len(variants) <= 8))
    shares = [fair_share(rates) for *_, rates in variants if len(rates) > 1]
    if shares and max(shares) - min(shares) < 0.005:
        handles.append(canvas.fair_mark(ax, shares[0]))
        labels.append("fair share")
    ax.set(xticks=range(1, seats + 1) if seats > 1 else [], xlim=(0.4, seats + 0.6))
    ax.set_ylim(0, max(rate.highest for *_, rates in variants for rate in rates) * 1.08 or 1)
    canvas.legend(ax, handles, labels)
    if not any(document.deltas(variant).of(*_WINS) for variant in changes):
        title = title or "How often each seat wins"
    title = title or title_for(document, changes, "the seats' wins" if seats > 1 else "wins", *_WINS)
    canvas.titled(ax, title, "Seat" if seats > 1 else "Variant", "Share of games won")
    canvas.as_percent(ax.yaxis)


def scores(ax: Axes, document: CompareDocument, changes: Sequence[ChangedVariant]) -> None:
    rows = [
        (variant.name, score)
        for variant in (document.base, *changes)
        if (score := find(variant.figures, SCORE_MEAN, 1))
    ]
    if not rows:
        return canvas.nothing(ax)
    grids.ranking(ax, rows, "rules", document.about.terms, title_for(document, changes, "the score", SCORE_MEAN))


def panels(document: CompareDocument, kind: str | None, mechanic: str | None = None) -> Panels:
    variants, terms = shown_variants(document, mechanic), document.about.terms
    found = {"length": panel_of(lengths, document, variants, TURNS_MEAN)}
    if "role" in terms.parties and not terms.by_seat:
        found["roles"] = panel_of(parties, document, variants, ROLE_WIN_RATE)
    if kind or not always_wins(document.base.figures):
        found["seats"] = panel_of(seats, document, variants, *_WINS)
    if document.players == 1 and of_metric(variants[0].figures, SCORE_MEAN):
        found["score"] = panel_of(scores, document, variants, SCORE_MEAN)
    return found


def shown_variants(document: CompareDocument, mechanic: str | None) -> list[ChangedVariant]:
    """The main variant, and those that clearly change the length or who wins."""
    main, *others = document.main_first(mechanic)
    return [main, *(variant for variant in others if document.deltas(variant).outcomes)][:_MOST_VARIANTS]


def panel_of(
    draw: Callable[..., None], document: CompareDocument, variants: list[ChangedVariant], *metrics: str
) -> Panel:
    is_real = any(document.deltas(variant).effect_on(*metrics) is Effect.REAL for variant in variants)
    return Panel(partial(draw, document=document, changes=variants), 2.9 + 0.17 * len(variants), shows_a_change=is_real)
