"""The words that several of a report's tables and paragraphs share."""

from collections.abc import Sequence

from simulator._analysis.study import Study
from simulator._measures.figures import Figure, find, of_metric
from simulator._present import words


def shown(figures: Sequence[Figure], metric: str, most: int = 2) -> str:
    """Of a metric with one figure a seat, the first seat's."""
    figure = find(figures, metric, 1 if metric in ("score_mean", "win_rate") else None)
    return words.with_margin(figure, most) if figure else "-"


def balance_metric(figures: Sequence[Figure]) -> str:
    metrics = ("seat_gap", "team_win_rate", "score_mean", "win_rate")
    return next(metric for metric in metrics if of_metric(figures, metric))


def column_title(metric: str) -> str:
    return metric.replace("_", " ")


def kind_of_play(level: float) -> str:
    return f"careless ({level:.0%})" if level else "careful"


def in_force(study: Study, option: str) -> str:
    return words.by_players({count: study.plan(count).value_of(option) for count in study.players})
