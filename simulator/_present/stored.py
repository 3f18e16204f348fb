"""The JSON of a saved result, and a figure as its row. docs/reference/formats.md describes it; keys are only added."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from simulator._metrics.figures import FIGURE_COLUMNS, Difference, Effect, Figure, Offer, Unit
from simulator._metrics.wins import TEAM_WIN_RATE
from simulator._present.terms import Terms

FORMAT = 1
Json = dict[str, Any]
Row = dict[str, Any]  # Of the tidy table.


@dataclass(frozen=True)
class Stored:
    """The fields are its keys. The oldest files lack those that have a default."""

    command: str
    settings: Json
    rows: list[Row]
    finding: str
    title: str
    subject: str
    lines: list[str]
    warnings: list[str]
    notes: list[str]
    plot_data: Json
    timing: dict[str, int | float]
    ok: bool
    terms: Terms = field(default_factory=Terms)
    bots: list[Json] = field(default_factory=list)

    def figures(self, rows: Iterable[Row]) -> list[Figure]:
        return [figure_of(row, self.terms) for row in rows]


def if_any(**parts: object) -> Json:
    """For the keys that are left out while they are empty."""
    return {name: part for name, part in parts.items() if part}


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
