"""A figure as a row of the tidy table, and back."""

from collections.abc import Mapping
from typing import Any

from simulator._metrics.figures import FIGURE_COLUMNS, Difference, Effect, Figure, Offer, Unit
from simulator._metrics.wins import TEAM_WIN_RATE
from simulator._present.terms import Terms

Row = dict[str, Any]  # As JSON holds it.


def row_of(figure: Figure) -> Row:
    row = {name: getattr(figure, name) for name in FIGURE_COLUMNS}
    if figure.who is not None:
        row["team" if figure.metric == TEAM_WIN_RATE else "role"] = figure.who
    if figure.offer:
        row |= {"choice": figure.offer.choice, "option": figure.offer.option}
    if isinstance(figure, Difference):
        row |= {"base": figure.base, "changed": figure.changed}
        if figure.effect:
            row["effect"] = figure.effect.value
    return {**row, **figure.labels}


def _who(labels: Row, terms: Terms) -> str | None:
    """Takes it out of the labels. In a game without roles, a column `role` would be an option's."""
    found = [labels.pop(name, None) for name in terms.parties]
    return next((name for name in found if name is not None), None)


def _offer(labels: Row, terms: Terms) -> Offer | None:
    """Takes the choice and the option out of the labels."""
    if not terms.unit:
        return None
    choice, option = labels.pop("choice", None), labels.pop("option", None)
    return None if choice is None else Offer(choice, option, Unit(terms.unit))


def figure_of(row: Mapping[str, Any], terms: Terms) -> Figure:
    labels = dict(row)
    metric, seat, value, low, high, games = (labels.pop(name) for name in FIGURE_COLUMNS)
    who, offer = _who(labels, terms), _offer(labels, terms)
    is_event = metric in terms.events and not offer
    return Figure(metric, seat, value, low, high, games, who=who, offer=offer, labels=labels, is_event=is_event)


def difference_of(row: Mapping[str, Any], terms: Terms) -> Difference:
    labels = dict(row)
    base, changed = labels.pop("base"), labels.pop("changed")
    effect = Effect(labels.pop("effect")) if "effect" in labels else None
    return Difference(**vars(figure_of(labels, terms)), base=base, changed=changed, effect=effect)
