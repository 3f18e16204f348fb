"""The trade-off among the candidates, and a sheet's rows before and after."""

from collections.abc import Sequence
from functools import partial

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from simulator._analysis.verdicts import Verdict
from simulator._commands.tune.document import TriedCandidate, TuneDocument
from simulator._metrics.figures import Figure, known, of_metric
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._present import words
from simulator._present.brief import ranges
from simulator._present.plots import canvas, grids
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE
from simulator._present.plots.panels import Panel, Panels
from simulator._present.terms import Terms

_MOST_ROWS = 36


def panels(document: TuneDocument, kind: str | None) -> Panels:
    note, terms = "Candidates that were dropped early stand at rough figures, from few games.", document.about.terms
    if not document.bounds:
        return _of_best_values(document, note)
    found = {}
    for metric in [*document.bounds, ROLE_WIN_RATE]:
        if rows := before_and_after(document, metric):
            draw = partial(mended, rows=rows, bounds=document.bounds.get(metric, []), terms=terms)
            found[metric] = Panel(draw, 1.9 + 0.2 * len(rows))
    if kind or not found:
        found["trade_off"] = Panel(partial(trade_off, document=document), 4.4, True, note)
    return found


def _of_best_values(document: TuneDocument, note: str) -> Panels:
    tried, terms = [figure for each in document.candidates for figure in each.figures.values()], document.about.terms
    name, *others = tried[0].labels
    if not others:
        draw = partial(grids.lines, figures=tried, name=name, terms=terms, now={})
        return {tried[0].metric: Panel(draw, 3.4, True, note)}
    rows = [(outcome.name, outcome.figures[0]) for outcome in document.outcomes]
    return {tried[0].metric: Panel(partial(grids.ranking, rows=rows, label="values", terms=terms), 3, True)}


def trade_off(ax: Axes, document: TuneDocument) -> None:
    """Each candidate by its first two targets, or by its one target and the size of its change."""
    metrics = list(document.bounds)[:2]
    tried = [candidate for candidate in document.candidates if candidate.figures.keys() >= set(metrics)]
    if not tried:
        return canvas.nothing(ax)

    def places(candidates: list[TriedCandidate]) -> list[list[float]]:
        values = ([candidate.figures[metric].known_value for candidate in candidates] for metric in metrics)
        return [[candidate.distance for candidate in candidates], *values][-2:]

    drawn: dict[str, Artist] = {}
    if missing := [candidate for candidate in tried if candidate.verdict is Verdict.FAIL]:
        x, y = places(missing)
        drawn["misses a target"] = ax.scatter(x, y, marker="x", color=GREY, s=16, linewidths=0.8)
    if others := [candidate for candidate in tried if candidate.verdict is not Verdict.FAIL]:
        x, y = places(others)
        drawn["may meet them"] = ax.scatter(x, y, marker="o", color=BLUE, s=20)
    if best := [candidate for candidate in tried if candidate.rank == 1]:
        x, y = places(best)
        star = ax.scatter(x, y, marker="*", color="#D55E00", s=170, edgecolors=INK)
        drawn["best" if document.ok else "nearest"] = star
    axes = [(ax.xaxis, ax.axvline), (ax.yaxis, ax.axhline)][-len(metrics) :]
    for metric, (axis, line) in zip(metrics, axes, strict=True):
        for bound in document.bounds[metric]:
            drawn["bound"] = line(bound, **canvas.MARK)
        canvas.rate_axis(axis, tried[0].figures[metric])
    canvas.legend(ax, list(drawn.values()), list(drawn))
    names = (f"{words.sentence(document.about.terms.heading(metric))}, at its worst" for metric in metrics)
    across, up = ["Size of the change", *names][-2:]
    best_name = next((outcome.name for outcome in document.outcomes if outcome.rank == 1), "marked")
    title = (
        "The least change that meets the targets" if document.ok else "None is shown to meet the targets. The nearest"
    )
    canvas.titled(ax, f"{title}: {best_name}", across, up)


def before_and_after(document: TuneDocument, metric: str) -> list[tuple[Figure, Figure]]:
    """For each option or role, at the last table. Of very many, those that have moved most."""
    by_rank = {outcome.rank: known(of_metric(outcome.figures, metric)) for outcome in document.outcomes}
    before, after = (
        {figure.key: figure for figure in by_rank.get(rank, ()) if figure.offer or figure.who} for rank in (None, 1)
    )
    rows = [(before[key], after[key]) for key in after if key in before]
    rows = sorted(rows, key=lambda row: -abs(row[0].known_value - row[1].known_value))[:_MOST_ROWS]
    return sorted(rows, key=lambda row: -row[0].known_value)


def mended(ax: Axes, rows: Sequence[tuple[Figure, Figure]], bounds: Sequence[float], terms: Terms) -> None:
    places, (before, after) = range(len(rows)), zip(*rows, strict=True)
    old, new = ([figure.known_value for figure in figures] for figures in (before, after))
    ax.hlines(places, old, new, color=PALE, linewidth=3)
    handles = [
        ax.errorbar(old, places, xerr=canvas.errors(before), fmt="o", color=GREY, markerfacecolor="white", lw=0.8)[0],
        ax.errorbar(new, places, xerr=canvas.errors(after), fmt="D", color=BLUE, markersize=4.5, lw=1)[0],
        *[ax.axvline(bound, **canvas.MARK) for bound in bounds][:1],
    ]
    names = [terms.offer(figure) if figure.offer else str(figure.who) for figure in after]
    ax.set_yticks(places, [canvas.text(words.abridged(name, 22)) for name in names])
    ax.set_ylim(len(rows) - 0.4, -0.6)
    canvas.value_axis(ax, after[0], 5)
    indent = min(max(map(words.width, names)), 22) * 2 // 3
    canvas.legend(ax, handles, ["before", "after", "target"][: len(handles)], indent)
    was, now = (ranges([figures], decimals=0)[0] for figures in (before, after))
    heading = terms.heading(after[0].metric)
    canvas.titled(ax, f"{heading}: {was} before, {now} after", heading, "", indent)
