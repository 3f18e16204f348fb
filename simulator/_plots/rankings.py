"""Panels with one line a figure, for exact values and targets, and the trade-off of `tune`."""

from typing import Any

from matplotlib.axes import Axes

from simulator import _words as words
from simulator._document import Document, Row
from simulator._plots import canvas
from simulator._plots.canvas import BLUE, GREY, INK, PALE

_MOST_LINES = 14


def _name_lines(ax: Axes, labels: list[str]) -> int:
    """Returns how many letters the names take."""
    width = canvas.letters(ax) // 2
    ax.set_yticks(range(len(labels)), [canvas.text(label, width, 3) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return min(max(map(len, labels)), width) * 4 // 5


def bars(ax: Axes, rows: list[Row], label: str) -> None:
    name = words.metric_name(rows[0]["metric"])
    ax.barh(
        range(len(rows)),
        [row["value"] for row in rows],
        0.62,
        color=PALE,
        edgecolor=BLUE,
        xerr=canvas.errors(rows),
        ecolor=INK,
    )
    for place, row in enumerate(rows):
        ax.annotate(
            words.with_margin(row, 2),
            (max(row["high"] or 0, row["value"], 0), place),
            (4, 0),
            textcoords="offset points",
            va="center",
        )
    ax.margins(x=0.3)
    if words.is_rate(rows[0]["metric"]):
        canvas.as_percent(ax.xaxis)
    indent = _name_lines(ax, [str(row.get(label, "")) for row in rows])
    end, word = (min, "lowest") if rows[0]["metric"].startswith("turns_") else (max, "highest")
    best = end(rows, key=lambda row: row["value"])
    told = f"The {name} is {word} for {best[label]}: {words.number(best, most=2)}"
    canvas.titled(ax, told, words.sentence(name), words.sentence(label), indent)


def exact_groups(document: Document) -> list[tuple[str, list[float]]]:
    """Rows whose values agree under every caption share a line."""
    label = document.columns[-1]
    groups: dict[Any, list[str]] = {}
    for row, *others in zip(document.rows, *document.plot_data["comparison"].values(), strict=True):
        groups.setdefault(tuple(round(value, 9) for value in (row["value"], *others)), []).append(str(row[label]))
    return [
        (names[0] + f", and {len(names) - 1} like it" * (len(names) > 1), list(values))
        for values, names in sorted(groups.items(), reverse=True)
    ][:_MOST_LINES]


def exact_comparison(ax: Axes, document: Document) -> None:
    groups, metric = exact_groups(document), document.rows[0]["metric"]
    captions = [document.plot_data["caption"], *document.plot_data["comparison"]]
    ax.hlines(
        range(len(groups)),
        [min(values) for _, values in groups],
        [max(values) for _, values in groups],
        color=PALE,
        linewidth=3,
    )
    handles = [
        ax.plot([values[at] for _, values in groups], range(len(groups)), **canvas.series(at, linestyle="none"))[0]
        for at in range(len(captions))
    ]
    canvas.legend(ax, handles, captions)
    if words.is_rate(metric):
        ax.set_xlim(-0.02, 1.02)
        canvas.as_percent(ax.xaxis)
    ax.grid(axis="x", alpha=0.25)
    indent = _name_lines(ax, [name for name, _ in groups])
    canvas.titled(
        ax,
        document.finding.partition(". ")[0].rstrip("."),
        words.sentence(words.metric_name(metric)),
        words.sentence(document.columns[-1]),
        indent,
    )


def checked(ax: Axes, rows: list[Row], bounds: dict[str, float]) -> None:
    metric, is_paired = rows[0]["metric"], "base" in rows[0]
    for place, row in enumerate(rows):
        style = canvas.series(["pass", "fail", "undecided"].index(row["verdict"]))
        ax.errorbar(row["value"], place, xerr=canvas.errors([row]), capsize=3, **style)
    ends = (
        [bounds.get("max_increase"), -bounds["max_decrease"] if "max_decrease" in bounds else None]
        if is_paired
        else [bounds.get("min"), bounds.get("max")]
    )
    marks = [ax.axvline(end, color=INK, linestyle="--", linewidth=1) for end in ends if end is not None]
    if marks:
        canvas.legend(ax, marks[:1], ["bound"])
    if words.is_rate(metric):
        canvas.as_percent(ax.xaxis)
    seats = [f", seat {row['seat']}" if row["seat"] else "" for row in rows]
    indent = _name_lines(
        ax,
        [
            f"{row['players']}{seat}, {row['mistakes']:g}: {row['verdict']}"
            for row, seat in zip(rows, seats, strict=True)
        ],
    )
    passed = sum(row["verdict"] == "pass" for row in rows)
    canvas.titled(
        ax,
        f"{passed} of {len(rows)} pass on {metric}",
        "Change in " * is_paired + words.metric_name(metric),
        "Players, mistakes",
        indent,
    )


def trade_off(ax: Axes, document: Document) -> None:
    """Each candidate by its first two targets, or by its one target and the size of its change."""
    settings = document.settings
    metrics = list({**settings["min"], **settings["max"]})[:2]
    points = [
        point for point in document.plot_data["candidates"] if all(metric in point["figures"] for metric in metrics)
    ]
    if not points:
        return canvas.nothing(ax, "No game finished")

    def place(point: dict[str, Any]) -> list[float]:
        return [point["distance"], *(point["figures"][metric]["value"] for metric in metrics)][-2:]

    kinds: dict[str, Any] = {
        "misses a target": (
            [p for p in points if p["verdict"] == "fail"],
            {"marker": "x", "color": GREY, "s": 16, "linewidths": 0.8},
        ),
        "may meet them": ([p for p in points if p["verdict"] != "fail"], {"marker": "o", "color": BLUE, "s": 20}),
        "best" if document.ok else "nearest": (
            [p for p in points if p["rank"] == 1],
            {"marker": "*", "color": "#D55E00", "s": 170, "edgecolors": INK},
        ),
    }
    drawn = {
        name: ax.scatter(*zip(*map(place, own), strict=True), **style) for name, (own, style) in kinds.items() if own
    }
    for metric, (axis, line) in zip(
        metrics, [(ax.xaxis, ax.axvline), (ax.yaxis, ax.axhline)][-len(metrics) :], strict=True
    ):
        for end in ("min", "max"):
            if metric in settings[end]:
                drawn["bound"] = line(settings[end][metric], color=INK, linestyle="--", linewidth=1)  # type: ignore[assignment]
        if words.is_rate(metric):
            canvas.as_percent(axis)
    canvas.legend(ax, list(drawn.values()), list(drawn))
    names = [
        "Size of the change",
        *(f"{words.sentence(words.metric_name(metric))}, at its worst" for metric in metrics),
    ][-2:]
    canvas.titled(ax, document.finding.partition(". ")[0].rstrip("."), *names)  # type: ignore[arg-type]
