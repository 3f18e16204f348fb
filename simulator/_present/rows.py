"""A figure as a row of the tidy table, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

from simulator._measures.figures import FIGURE_COLUMNS, Difference, Effect, Figure

Row = dict[str, Any]  # As JSON holds it.


def row_of(figure: Figure) -> Row:
    row = {name: getattr(figure, name) for name in FIGURE_COLUMNS}
    if figure.who is not None:
        row[figure.party] = figure.who
    if isinstance(figure, Difference):
        row |= {"base": figure.base, "changed": figure.changed}
        if figure.effect:
            row["effect"] = figure.effect.value
    return {**row, **figure.labels}


def _who(labels: Row, parties: Sequence[str]) -> str | None:
    """Takes it out of the labels. In a game without roles, a column `role` would be an option's."""
    found = [labels.pop(name, None) for name in parties]
    return next((name for name in found if name is not None), None)


def figure_of(row: Mapping[str, Any], parties: Sequence[str]) -> Figure:
    labels = dict(row)
    metric, seat, value, low, high, games = (labels.pop(name) for name in FIGURE_COLUMNS)
    return Figure(metric, seat, value, low, high, games, who=_who(labels, parties), labels=labels)


def difference_of(row: Mapping[str, Any], parties: Sequence[str]) -> Difference:
    labels = dict(row)
    metric, seat, value, low, high, games = (labels.pop(name) for name in FIGURE_COLUMNS)
    base, changed, who = labels.pop("base"), labels.pop("changed"), _who(labels, parties)
    effect = Effect(labels.pop("effect")) if "effect" in labels else None
    return Difference(metric, seat, value, low, high, games, base, changed, effect, who=who, labels=labels)
