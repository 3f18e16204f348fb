"""Panels with one line a figure, for exact values and targets, and the trade-off of `tune`."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from simulator._analysis.verdicts import Verdict
from simulator._measures.figures import Difference, Figure, by_value, is_rate
from simulator._present import words
from simulator._present.documents import CheckedFigure, ExactDocument, TriedCandidate, TuneDocument
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE

_MOST_LINES = 14
_SERIES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.UNDECIDED: 2}


def _name_lines(ax: Axes, labels: list[str]) -> int:
    """Returns how many letters the names take."""
    width = canvas.letters(ax) // 2
    ax.set_yticks(range(len(labels)), [canvas.text(label, width, 3) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return min(max(map(len, labels)), width) * 4 // 5


def _name(figure: Figure, label: str) -> str:
    return figure.metric if label == "metric" else str(figure.labels.get(label, ""))


def bars(ax: Axes, figures: Sequence[Figure], label: str) -> None:
    metric, values = figures[0].metric, [figure.known_value for figure in figures]
    ax.barh(range(len(figures)), values, 0.62, color=PALE, edgecolor=BLUE, xerr=canvas.errors(figures), ecolor=INK)
    for place, figure in enumerate(figures):
        tip = max(figure.high or 0, figure.known_value, 0), place
        ax.annotate(words.with_margin(figure, 2), tip, (4, 0), textcoords="offset points", va="center")
    ax.margins(x=0.3)
    if is_rate(metric):
        canvas.as_percent(ax.xaxis)
    indent = _name_lines(ax, [_name(figure, label) for figure in figures])
    if metric.startswith("turns_"):
        best, word = min(figures, key=by_value), "lowest"
    else:
        best, word = max(figures, key=by_value), "highest"
    name = words.metric_name(metric)
    told = f"The {name} is {word} for {_name(best, label)}: {words.number(best, most=2)}"
    canvas.titled(ax, told, words.sentence(name), words.sentence(label), indent)


def exact_label(document: ExactDocument) -> str:
    """The column that tells its rows apart."""
    return "metric" if document.columns[-1] == "games" else document.columns[-1]


def exact_groups(document: ExactDocument) -> list[tuple[str, list[float]]]:
    """Rows whose values agree under every caption share a line."""
    groups: dict[tuple[float, ...], list[str]] = {}
    for figure, *others in zip(document.figures, *document.others.values(), strict=True):
        values = tuple(round(value, 9) for value in (figure.known_value, *others))
        groups.setdefault(values, []).append(_name(figure, exact_label(document)))
    return [
        (f"{first}, and {len(alike)} like it" if alike else first, list(values))
        for values, (first, *alike) in sorted(groups.items(), reverse=True)
    ][:_MOST_LINES]


def exact_comparison(ax: Axes, document: ExactDocument) -> None:
    groups, metric = exact_groups(document), document.figures[0].metric
    places, captions = range(len(groups)), [document.caption or "", *document.others]
    lowest, highest = ([end(values) for _, values in groups] for end in (min, max))
    ax.hlines(places, lowest, highest, color=PALE, linewidth=3)
    handles = [
        ax.plot([values[at] for _, values in groups], places, **canvas.series(at, linestyle="none"))[0]
        for at in range(len(captions))
    ]
    canvas.legend(ax, handles, captions)
    if is_rate(metric):
        ax.set_xlim(-0.02, 1.02)
        canvas.as_percent(ax.xaxis)
    ax.grid(axis="x", alpha=0.25)
    indent = _name_lines(ax, [name for name, _ in groups])
    across, up = words.sentence(words.metric_name(metric)), words.sentence(exact_label(document))
    canvas.titled(ax, words.first_sentence(document.finding), across, up, indent)


def checked(ax: Axes, checks: Sequence[CheckedFigure], bounds: Sequence[float]) -> None:
    first, names = checks[0].figure, []
    for place, check in enumerate(checks):
        figure, style = check.figure, canvas.series(_SERIES[check.verdict])
        ax.errorbar(figure.known_value, place, xerr=canvas.errors([figure]), capsize=3, **style)
        seat = f", seat {figure.seat}" if figure.seat else ""
        names.append(f"{check.players}{seat}, {check.mistakes:g}: {check.verdict}")
    if marks := [ax.axvline(bound, color=INK, linestyle="--", linewidth=1) for bound in bounds]:
        canvas.legend(ax, marks[:1], ["bound"])
    if first.is_rate:
        canvas.as_percent(ax.xaxis)
    indent = _name_lines(ax, names)
    passed, name = sum(check.verdict is Verdict.PASS for check in checks), words.metric_name(first.metric)
    across = f"Change in {name}" if isinstance(first, Difference) else name
    canvas.titled(ax, f"{passed} of {len(checks)} pass on {first.metric}", across, "Players, mistakes", indent)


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
        if is_rate(metric):
            canvas.as_percent(axis)
    canvas.legend(ax, list(drawn.values()), list(drawn))
    names = (f"{words.sentence(words.metric_name(metric))}, at its worst" for metric in metrics)
    across, up = ["Size of the change", *names][-2:]
    canvas.titled(ax, words.first_sentence(document.finding), across, up)
