"""A figure as a row of the tidy table, and back."""

from collections.abc import Mapping
from typing import Any

from simulator._measures.figures import FIGURE_COLUMNS, Difference, Effect, Figure

Row = dict[str, Any]  # As JSON holds it.


def row_of(figure: Figure) -> Row:
    row = {name: getattr(figure, name) for name in FIGURE_COLUMNS}
    if isinstance(figure, Difference):
        row |= {"base": figure.base, "changed": figure.changed}
        if figure.effect:
            row["effect"] = figure.effect.value
    return {**row, **figure.labels}


def figure_of(row: Mapping[str, Any]) -> Figure:
    labels = dict(row)
    metric, seat, value, low, high, games = (labels.pop(name) for name in FIGURE_COLUMNS)
    return Figure(metric, seat, value, low, high, games, labels=labels)


def difference_of(row: Mapping[str, Any]) -> Difference:
    labels = dict(row)
    metric, seat, value, low, high, games = (labels.pop(name) for name in FIGURE_COLUMNS)
    base, changed = labels.pop("base"), labels.pop("changed")
    effect = Effect(labels.pop("effect")) if "effect" in labels else None
    return Difference(metric, seat, value, low, high, games, base, changed, effect, labels=labels)
