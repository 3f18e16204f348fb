"""Panels with one line a figure, for exact values and targets, and the trade-off of `tune`."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator._analysis.verdicts import Verdict
from simulator._metrics.figures import Difference, Figure, by_value
from simulator._present import numbers, words
from simulator._present.brief import exact_groups, exact_label
from simulator._present.documents import CheckedFigure, ExactDocument, TriedCandidate, TuneDocument
from simulator._present.plots import canvas, grids
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE
from simulator._present.terms import Terms, spaced

_MOST_LINES, MOST_PARTIES, MOST_CHECKS = 14, 24, 40
_SERIES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.UNDECIDED: 2}


def _name_lines(ax: Axes, labels: list[str], most_lines: int = 3) -> int:
    """Returns how many letters the names take."""
    width = canvas.letters(ax) // 2
    ax.set_yticks(range(len(labels)), [canvas.text(label, width, most_lines) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return min(max(map(len, labels)), width) * 4 // 5


def bars(ax: Axes, rows: Sequence[tuple[str, Figure]], label: str, terms: Terms, title: str = "") -> None:
    names, figures = [name for name, _ in rows], [figure for _, figure in rows]
    first, values = figures[0], [figure.known_value for figure in figures]
    ax.barh(range(len(figures)), values, 0.62, color=PALE, edgecolor=BLUE, xerr=canvas.errors(figures), ecolor=INK)
    for place, (figure, told) in enumerate(zip(figures, numbers.column(figures), strict=True)):
        tip = max(figure.high or 0, figure.known_value, 0), place
        ax.annotate(told, tip, (4, 0), textcoords="offset points", va="center")
    ax.margins(x=0.3)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    canvas.rate_axis(ax.xaxis, first)
    indent = _name_lines(ax, names)
    title = title or grids.range_told(figures, terms)
    canvas.titled(ax, title, words.sentence(terms.heading(first.metric)), words.sentence(spaced(label)), indent)


def parties(ax: Axes, rates: Sequence[Figure], title: str) -> None:
    """Roles or teams, the best first. Of very many, the two ends."""
    ranked, even = sorted(rates, key=by_value, reverse=True), sum(map(by_value, rates)) / len(rates)
    if len(ranked) > MOST_PARTIES:
        ranked = [*ranked[: MOST_PARTIES // 2], *ranked[-MOST_PARTIES // 2 :]]
    ax.barh(
        range(len(ranked)),
        [own.known_value for own in ranked],
        0.66,
        color=PALE,
        edgecolor=BLUE,
        xerr=canvas.errors(ranked),
        ecolor=INK,
    )
    for place, rate in enumerate(ranked):
        is_roomy = rate.lowest > 0.15 * ranked[0].highest
        start = (0 if is_roomy else rate.highest, place)
        ax.annotate(numbers.plain(rate, 0), start, (4, 0), textcoords="offset points", va="center", fontsize=8)
    indent = _name_lines(ax, [spaced(rate.who) for rate in ranked], most_lines=1)
    canvas.legend(
        ax, [ax.axvline(even, color=INK, linestyle="--", linewidth=1)], [f"if all were even, {even:.0%}"], indent
    )
    ax.xaxis.set_major_locator(MaxNLocator(5))
    canvas.as_percent(ax.xaxis)
    shown = "" if len(ranked) == len(rates) else f"the best and the worst of {len(rates)}"
    canvas.titled(ax, title, "Share of its games won", shown, indent)


def exact_lines(document: ExactDocument) -> list[tuple[str, list[float]]]:
    """Each with its values under every caption, the highest first."""
    lines = [
        (name, [figure.known_value, *others])
        for name, figure, others in exact_groups(document)
        if figure.value is not None
    ]
    return sorted(lines, key=lambda line: line[1], reverse=True)[:_MOST_LINES]


def exact_comparison(ax: Axes, document: ExactDocument) -> None:
    groups, first = exact_lines(document), document.figures[0]
    places, captions = range(len(groups)), [document.caption or "", *document.others]
    lowest, highest = ([end(values) for _, values in groups] for end in (min, max))
    ax.hlines(places, lowest, highest, color=PALE, linewidth=3)
    handles = [
        ax.plot([values[at] for _, values in groups], places, **canvas.series(at, linestyle="none"))[0]
        for at in range(len(captions))
    ]
    if first.is_rate:
        ax.set_xlim(-0.02, 1.02)
        canvas.as_percent(ax.xaxis)
    ax.grid(axis="x", alpha=0.25)
    indent = _name_lines(ax, [name for name, _ in groups])
    canvas.legend(ax, handles, captions, indent)
    across, up = (
        words.sentence(document.about.terms.metric(first.metric)),
        words.sentence(spaced(exact_label(document))),
    )
    canvas.titled(ax, words.first_sentence(document.finding), across, up, indent)


def checked(ax: Axes, checks: Sequence[CheckedFigure], bounds: Sequence[float], terms: Terms) -> None:
    """Of very many, those that do not pass, and the nearest to a bound."""

    def safety(check: CheckedFigure) -> tuple[bool, float]:
        return check.verdict is Verdict.PASS, min((abs(check.figure.known_value - own) for own in bounds), default=0)

    first, names = checks[0].figure, []
    for place, check in enumerate(checks if len(checks) <= MOST_CHECKS else sorted(checks, key=safety)[:MOST_CHECKS]):
        figure, style = check.figure, canvas.series(_SERIES[check.verdict])
        ax.errorbar(figure.known_value, place, xerr=canvas.errors([figure]), capsize=3, **style)
        who = terms.offer(figure) if figure.offer else figure.who
        seat = f", seat {figure.seat}" if figure.seat else f", {who}" if who else ""
        level = f", {check.mistakes:.0%}" if check.mistakes else ""
        names.append(f"{check.players}{seat}{level}: {check.verdict}")
    if marks := [ax.axvline(bound, color=INK, linestyle="--", linewidth=1) for bound in bounds]:
        canvas.legend(ax, marks[:1], ["bound"])
    ax.xaxis.set_major_locator(MaxNLocator(4))
    canvas.rate_axis(ax.xaxis, first)
    indent = _name_lines(ax, names)
    passed, name = sum(check.verdict is Verdict.PASS for check in checks), terms.heading(first.metric)
    across = f"Change in {name}" if isinstance(first, Difference) else words.sentence(name)
    up = "Players, random choices" if any(check.mistakes for check in checks) else "Players"
    canvas.titled(ax, f"{passed} of {len(checks)} pass on the {terms.metric(first.metric)}", across, up, indent)


def trade_off(ax: Axes, document: TuneDocument) -> None:
    """Each candidate by its first two targets, or by its one target and the size of its change."""
    metrics = list(document.bounds)[:2]
    tried = [candidate for candidate in document.candidates if candidate.figures.keys() >= set(metrics)]
    if not tried:
        return canvas.nothing(ax, "No game finished")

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
            drawn["bound"] = line(bound, color=INK, linestyle="--", linewidth=1)
        canvas.rate_axis(axis, tried[0].figures[metric])
    canvas.legend(ax, list(drawn.values()), list(drawn))
    names = (f"{words.sentence(document.about.terms.heading(metric))}, at its worst" for metric in metrics)
    across, up = ["Size of the change", *names][-2:]
    best_name = next((outcome.name for outcome in document.outcomes if outcome.rank == 1), "marked")
    title = (
        "The least change that meets the targets" if document.ok else "None is shown to meet the targets. The nearest"
    )
    canvas.titled(ax, f"{title}: {best_name}", across, up)
