"""Parts for the small table below a finding: what matters, in the game's own words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from simulator._analysis.fairness import ties
from simulator._analysis.grid import varied_role
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Figure, by_value, find, group_by, known, of_metric
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, TIES, WIN_RATE
from simulator._present import numbers, words
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import Terms

MOST_ROWS = 12
USUALLY_ZERO = (*TIES, UNFINISHED_RATE)
_Item = TypeVar("_Item")


def main_metrics(figures: Sequence[Figure], terms: Terms) -> list[str]:
    """Length, balance, and the rates that are usually 0 where they are not."""
    present = {figure.metric for figure in figures}
    seats = [rate.seat for rate in of_metric(figures, WIN_RATE)]  # More first seats than second ones: some play alone.
    has_losses = any(rate.value != 1 for rate in of_metric(figures, WIN_RATE))
    kinds = (*([] if terms.by_seat else [SEAT_GAP]), TEAM_WIN_RATE, *([WIN_RATE] if has_losses else []), SCORE_MEAN)
    balance = [metric for metric in kinds if metric in present][:1]
    if SCORE_MEAN in present and (SEAT_GAP not in present or seats.count(1) > seats.count(2)):
        balance = list(dict.fromkeys([*balance, SCORE_MEAN]))
    if any(gap.value or WIN_RATE in present for gap in of_metric(figures, ROLE_GAP)):  # One team's roles may have none.
        balance = [ROLE_GAP, *(metric for metric in balance if metric != WIN_RATE or not terms.by_seat)]
    noticed = {rate.metric for rate in ties(figures)}
    noticed |= {rate.metric for rate in of_metric(figures, UNFINISHED_RATE) if rate.value}
    return [
        *(metric for metric in (TURNS_MEAN, MINUTES_MEAN) if metric in present),
        *balance,
        *(metric for metric in FEEL_METRICS if metric in present),
        *(metric for metric in USUALLY_ZERO if metric in noticed),
    ]


def first_of(figures: Iterable[Figure], metric: str) -> Figure | None:
    """The metric's figure for the whole table, or else for the first seat or team."""
    matching = of_metric(figures, metric)
    return find(matching, metric) or find(matching, metric, 1) or next(iter(known(matching)), None)


def by_design(
    header: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Sequence[Figure]]],
    metrics: Sequence[str],
    terms: Terms,
    decimals: Mapping[str, int] | None = None,
) -> Cells:
    """One row a design, with its labels, and one column a metric. `decimals` are those that a sentence has used."""
    columns = [
        numbers.column([first_of(figures, metric) for _, figures in rows], (decimals or {}).get(metric))
        for metric in metrics
    ]
    labels = zip(*(names for names, _ in rows), strict=True)
    has_seats = any(figure.seat == 2 for _, figures in rows for figure in figures)
    heads = [terms.heading(metric, 1 if has_seats and metric in (WIN_RATE, SCORE_MEAN) else None) for metric in metrics]
    for at, metric in enumerate(metrics):
        if (first := first_of(rows[0][1], metric)) and first.who is not None:
            heads[at] = terms.heading_of(first)
    return side_by_side([*header, *heads], *labels, *columns)


def both_ends(ranked: list[_Item], most: int) -> list[_Item]:
    """Of too many, it leaves out the middle."""
    return ranked if len(ranked) <= most else [*ranked[: most // 2], *ranked[-most // 2 :]]


def with_more(cells: Cells, rows: int) -> Cells:
    return [*cells, [f"... {rows:,} more", *[""] * (len(cells[0]) - 1)]] if rows else cells


def by_labels(figures: Sequence[Figure], names: Sequence[str], terms: Terms) -> Cells:
    """One row for each setting of these names. Of too many it shows some, at even steps."""
    metrics = main_metrics(figures, terms)
    if role := varied_role(names, figures):
        metrics.insert(0, ROLE_WIN_RATE)
        figures = [figure for figure in figures if figure.metric != ROLE_WIN_RATE or figure.who == role]
    points = group_by(figures, lambda figure: tuple(figure.labels[name] for name in names))
    rows = [
        ([terms.value(*each) for each in zip(names, values, strict=True)], group) for values, group in points.items()
    ]
    shown = rows
    if len(rows) > MOST_ROWS + 4:
        shown = [rows[round(at * (len(rows) - 1) / (MOST_ROWS - 1))] for at in range(MOST_ROWS)]
    cells = by_design([terms.name(name) for name in names], shown, metrics, terms)
    return with_more(cells, len(rows) - len(shown))


def ranges(groups: Sequence[Sequence[Figure]], signed: bool = False, decimals: int = 1) -> list[str]:
    """For each group of figures, from its least to its most."""
    cells = []
    for group in map(known, groups):
        ends = [end(group, key=by_value) for end in (min, max) if group]
        values = dict.fromkeys(numbers.plain(end, decimals, signed) for end in ends)
        loose = [end for end in ends if not numbers.is_settled(end, decimals)]
        widest = max(loose, key=lambda end: end.margin or math.inf, default=None)
        cells.append(words.joined(" to ".join(values) or "-", numbers.margin(widest, decimals) if widest else ""))
    return cells
