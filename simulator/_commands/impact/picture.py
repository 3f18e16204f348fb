"""A mechanic from a player's view, the part that luck plays, and an overview of many variants."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator._analysis.fairness import fair_share
from simulator._analysis.verdicts import noticeable
from simulator._commands.compare.document import ChangedVariant, CompareDocument
from simulator._commands.compare.picture import panel_of, shown_variants, title_for
from simulator._commands.compare.picture import panels as comparison_panels
from simulator._commands.impact.figures import share_of_players
from simulator._metrics.encounters import by_times_met
from simulator._metrics.figures import find
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN
from simulator._metrics.wins import SEAT_GAP, SKILL_WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import first_of, main_metrics
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY
from simulator._present.plots.panels import Panel, Panels

_MOST_LINES = 40


def panels(document: CompareDocument, kind: str | None) -> Panels:
    first, *others = document.by_mechanic
    if not others:
        return _of_mechanic(document, first, kind, f"{first} " if first and kind == first else "")
    if kind in (None, "length", "seats"):
        return _overview(document)
    found: Panels = {}
    for name in document.by_mechanic:
        found |= _of_mechanic(document, name, kind, f"{name} ")
    return found


def _of_mechanic(document: CompareDocument, name: str | None, kind: str | None, prefix: str) -> Panels:
    found, variants = comparison_panels(document, kind, name), shown_variants(document, name)
    main = variants[0]
    for event in document.views:
        if main.event in (event, None) and (main.event or len(document.by_mechanic) == 1 or kind == event):
            found[event] = Panel(partial(players_view, document=document, event=event), 3.3)
    if document.skill_delta(main):
        found["luck"] = panel_of(luck, document, variants, SKILL_WIN_RATE)
    return {f"{prefix}{title}": panel for title, panel in found.items()}


def _overview(document: CompareDocument) -> Panels:
    variants, terms = document.largest_first[:_MOST_LINES], document.about.terms
    left_out = len(document.changes) - len(variants)
    note = f"The {left_out} variants that change least are not shown." if left_out else ""
    metrics = [metric for metric in main_metrics(document.base.figures, terms) if metric != MINUTES_MEAN]
    return {
        name: Panel(
            partial(overview, document=document, variants=variants, metric=metric, has_names=name == "length"),
            1.5 + 0.17 * len(variants),
            note=note if name == "length" else "",
        )
        for name, metric in zip(("length", "seats"), metrics, strict=False)
    }


def players_view(ax: Axes, document: CompareDocument, event: str) -> None:
    figures, doc = document.base.figures, document.views[event]
    met = {times: rate for times, rate in by_times_met(figures, event).items() if rate.has_enough_games}
    if not met:
        return canvas.nothing(ax, "Too few games finished")
    shares = share_of_players(figures, event, document.players)
    names = [f"{times}\n{numbers.plain(shares[times], 0)} of\nplayers" for times in met]
    canvas.rate_bars(ax, names, list(met.values()))
    canvas.fair_line(ax, fair_share(figures))
    (first, start), *rest = met.items()
    opening = f"With no {doc}" if first == "0" else f"{words.sentence(doc)}: with {first},"
    title = f"{opening} a player wins {numbers.told(start)} of games"
    if rest:
        title += f"; with {rest[0][0]}, only " if rest[0][1].highest < start.lowest else f"; with {rest[0][0]}, it is "
        title += numbers.told(rest[0][1])
    canvas.titled(ax, title, f"{words.sentence(doc)}, per player", "Chance to win")


def luck(ax: Axes, document: CompareDocument, changes: Sequence[ChangedVariant]) -> None:
    rates = {
        number: (variant, rate)
        for number, variant in enumerate((document.base, *changes))
        if (rate := find(variant.figures, SKILL_WIN_RATE))
    }
    for at, (number, (_, rate)) in enumerate(rates.items()):
        canvas.bars(ax, [at], [rate], 0.6, number, is_labelled=True)
    names = [canvas.text(variant.name, canvas.letters(ax, 9) // len(rates) + 1, 4) for variant, _ in rates.values()]
    ax.set_xticks(range(len(rates)), names)
    ax.set(ylim=(0, 1), xlim=(-0.7, len(rates) - 0.3))
    fair = canvas.fair_mark(ax, fair_share(document.base.figures))
    canvas.legend(ax, [fair], ["if only luck counted"])
    delta = document.deltas(changes[0]).largest(SKILL_WIN_RATE)
    title = title_for(document, changes[:1], "the part that luck plays", SKILL_WIN_RATE)
    if delta and delta.is_real:
        title = f"{changes[0].short_opening}, luck counts for {'less' if delta.difference.known_value > 0 else 'more'}"
    canvas.titled(ax, title, "One careful player among random ones", "Share of games won")
    canvas.as_percent(ax.yaxis)


def overview(
    ax: Axes, document: CompareDocument, variants: Sequence[ChangedVariant], metric: str, has_names: bool
) -> None:
    """One line a variant. The grey band is what players would not notice."""
    terms, base = document.about.terms, first_of(document.base.figures, metric)
    if not base:
        return canvas.nothing(ax)
    small, real = noticeable(base, base.known_value), 0
    band = ax.axvspan(-small, small, color="#E4E4E4", linewidth=0)
    ax.axvline(0, color=GREY, linewidth=0.8)
    for place, variant in enumerate(variants):
        if delta := document.deltas(variant).largest(metric):
            change, colour = delta.difference, BLUE if delta.is_real else GREY
            ax.errorbar(change.known_value, place, xerr=canvas.errors([change]), marker="o", markersize=4, color=colour)
            real += delta.is_real
    reach = max(*map(abs, ax.get_xlim()), 2 * small)
    ax.set(xlim=(-reach, reach), ylim=(len(variants) - 0.4, -0.6))
    names = [canvas.text(variant.name, 38, 1) if has_names else "" for variant in variants]
    ax.set_yticks(range(len(variants)), names, fontsize=8)
    ax.grid(axis="y", alpha=0.2)
    ax.xaxis.set_major_locator(MaxNLocator(4, symmetric=True))
    if base.is_rate:
        canvas.as_points(ax.xaxis)
    canvas.legend(ax, [band], ["too small to notice"])
    what = {TURNS_MEAN: "the length", SEAT_GAP: "fairness"}.get(metric, f"the {terms.metric(metric)}")
    across = f"Change in {'turns' if metric == TURNS_MEAN else 'the gap' if metric == SEAT_GAP else what}"
    title = f"{real} of {len(variants)} clearly change {what}"
    canvas.titled(ax, title, across + (" (in 100 games)" if base.is_rate else ""), "", indent=16)
