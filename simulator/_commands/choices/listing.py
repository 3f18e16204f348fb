"""How a game's options are listed: one row for each card, which are basic, and what each costs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._commands.choices.survey import Seen
from simulator._engine.experiments import Observed
from simulator._errors import FairdiceError, blame
from simulator._metrics.figures import group_by
from simulator._model.design import Design
from simulator._model.interventions import FIRST_OFFER, FIRST_PICK, PICKS, Intervention
from simulator._model.menus import Entry, Menu, is_compound, name_of
from simulator._model.rows import Rows
from simulator._sheets.names import key_of

_NEARLY_ALWAYS, _MANY_KINDS = 0.9, 1 / 3
_COST_WORDS = {"cost", "costs", "price"}


@dataclass(frozen=True)
class Listing:
    """By the numbers of the entries."""

    basic: set[int]
    details: set[int]  # What a player does with a card that they have.
    costs: dict[int, float]
    unmatched: list[str]  # Names of basic options that no option has.


def listing_of(design: Design, intervention: Intervention, seen: Seen, pilot: Observed) -> Listing:
    entries = dict(enumerate(intervention.entries))
    basic, unmatched = _basic(design, intervention, seen)
    costs = {
        number: cost
        for number, entry in entries.items()
        if entry.table and (cost := _cost_of(design.tables[entry.table], entry.name)) is not None
    }
    unnamed = {menu.other for choice, menu in intervention.menus.items() if not seen[choice]}  # Too rare to be met.
    return Listing(basic, _details(entries, pilot) | unnamed, costs, unmatched)


def cost_column(rows: Rows) -> str | None:
    """Such as cost, price or mana_cost."""
    named = [name for name in rows.form.kinds if _COST_WORDS.intersection(name.lower().split("_"))]
    return min(named, key=len, default=None)


def _cost_of(rows: Rows, name: str) -> float | None:
    column, place = cost_column(rows), rows.names.meant(name)
    cost = getattr(rows[place], column) if column and place is not None else None
    return cost if type(cost) in (int, float) else None


def _basic(design: Design, intervention: Intervention, seen: Seen) -> tuple[set[int], list[str]]:
    """A card that is basic in one choice is so in all."""
    entries, found, unmatched = intervention.entries, set[int](), list[str]()
    for name, choice in design.game._choices.items():
        if callable(choice._basic):
            found.update(_told_by(choice._basic, intervention.menus[name], seen[name], design) if name in seen else ())
            continue
        candidates = [(at, entry) for at, entry in enumerate(entries) if entry.choice == name or entry.table]
        for wanted in map(name_of, choice._basic):
            numbers = {at for at, entry in candidates if key_of(entry.name) == key_of(wanted)}
            found |= numbers
            unmatched += [wanted] if seen.get(name) and not numbers else []
    cards = {(entries[at].table, entries[at].name) for at in found if entries[at].table}
    return found | {at for at, entry in enumerate(entries) if (entry.table, entry.name) in cards}, unmatched


def _told_by(is_basic: Callable[[Any], bool], menu: Menu, seen: list[Any], design: Design) -> Iterator[int]:
    """It is not asked about None."""
    classes = tuple(cls for cls, _ in menu.tables)
    rows = [row for table in design.tables.values() for row in table if isinstance(row, classes)]
    parts = (part for option in seen for part in (option if menu.by_parts and is_compound(option) else [option]))
    for number, option in {menu.entry_of(each, 0): each for each in [*parts, *rows] if each is not None}.items():
        try:
            if is_basic(option):
                yield number
        except Exception as error:
            raise FairdiceError(
                f"{blame(error)} The function basic= of '{menu.choice}' was given {name_of(option)}."
            ) from error


def _details(entries: Mapping[int, Entry], pilot: Observed) -> set[int]:
    """A card's own row is that of the choice which acquires it. A choice with no such row is all detail."""
    counters, rows = pilot.of_seats, {at: entry for at, entry in entries.items() if entry.table}
    by_card = group_by(rows, lambda at: (rows[at].table, rows[at].name))
    by_choice = group_by(rows, lambda at: rows[at].choice)
    is_offered = np.count_nonzero(counters[:, FIRST_OFFER], axis=(0, 1))

    def follows_a_pick(number: int) -> bool:
        """Whether a player is offered this card here only after taking it in another choice."""
        others = [at for at in by_card[rows[number].table, rows[number].name] if at != number]
        offers, picks = counters[:, FIRST_OFFER, :, number], counters[:, FIRST_PICK][:, :, others]
        is_after = np.count_nonzero((picks > 0) & (picks <= offers[:, :, None]), axis=2) > 0
        return bool(is_after[offers > 0].mean() >= _NEARLY_ALWAYS)

    def uses_own_cards(choice: str) -> bool:
        follow = [follows_a_pick(at) for at in by_choice[choice] if is_offered[at]]
        return bool(follow and np.mean(follow) >= _MANY_KINDS)

    acquiring = [choice for choice in by_choice if not uses_own_cards(choice)] or list(by_choice)
    acquiring.sort(key=lambda choice: -counters[:, PICKS][:, :, by_choice[choice]].sum())
    own_rows = set()
    for numbers in by_card.values():
        ranked = [at for choice in acquiring for at in numbers if rows[at].choice == choice]
        own_rows.update(sorted(ranked, key=lambda at: not is_offered[at])[:1])
    with_own_rows = {rows[at].choice for at in own_rows}
    return {
        at
        for at, entry in entries.items()
        if at not in own_rows and (entry.table or (entry.choice in by_choice and entry.choice not in with_own_rows))
    }
