"""What each edit of a comparison does by itself: to its card, or else to the game."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from simulator._analysis.effects import Deltas
from simulator._analysis.settings import Settings
from simulator._commands.choices.experiments import Experimenter, offers_rows
from simulator._commands.choices.series import Series
from simulator._commands.choices.verdicts import TestedOption
from simulator._commands.compare.figures import Change, Comparison, play_comparison
from simulator._commands.compare.versions import Edits, RowChange
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._model.design import Design
from simulator._model.interventions import BAN

_WORK_ON_CARDS, _MOST_CARDS, _MOST_ALONE, _SELDOM = 6e9, 24, 8, 0.02
Card = tuple[str, str]  # A table, and a row's name.


@dataclass(frozen=True)
class EditEffects:
    edits: Edits
    old_cards: dict[Card, TestedOption]
    new_cards: dict[Card, TestedOption]
    alone: dict[str, Deltas]  # By option, or by a row's table and key: the old version with only that edit.

    def is_untested(self, row: RowChange) -> bool:
        """Whether it is a card that these bots hardly ever take, in either version."""
        found = [
            cards[row.table, row.row] for cards in (self.old_cards, self.new_cards) if (row.table, row.row) in cards
        ]
        return bool(found) and all(option.picked.known_value < _SELDOM for option in found)


def effects_of(session: Session, comparison: Comparison, edits: Edits) -> EditEffects:
    settings, old, new = comparison.settings, comparison.base.design, comparison.contrasts[0].change.design
    cards = [(row.table, row.row) for row in edits.rows[:_MOST_CARDS]]
    old_cards, new_cards = (_tested(session, settings, design, cards) for design in (old, new))
    others = [row for row in edits.rows if (row.table, row.row) not in old_cards and row.row not in old.role_names]
    changes: dict[str, dict[str, object]] = {name: {name: value} for name, (_, value) in edits.settings.items()}
    for row in (each for each in others if each.cells):
        name = f"{row.table}.{row.key}"
        changes[name] = {f"{name}.{column}": value for column, (_, value) in row.cells.items()}
    is_one_of_several = len(edits.settings) + len(edits.rows) + bool(edits.code) > 1
    alone = _each_alone(session, settings, old, changes) if is_one_of_several and len(changes) <= _MOST_ALONE else {}
    return EditEffects(edits, old_cards, new_cards, alone)


def _tested(session: Session, settings: Settings, design: Design, cards: Sequence[Card]) -> dict[Card, TestedOption]:
    if not (cards and offers_rows(design)):
        return {}
    experimenter = Experimenter(session, design, list(design.game._choices), settings.games)
    entries = enumerate(experimenter.intervention.entries)
    numbers = [
        at for at, each in entries if (each.table, each.name) in cards and at not in experimenter.listing.details
    ]
    series = Series(experimenter, design, settings.seed, numbers, [BAN])
    tested = (
        series.tested(experimenter.affordable(series.experiments, _WORK_ON_CARDS, settings.games)) if numbers else []
    )
    return {(option.entry.table, option.entry.name): option for option in tested}


def _each_alone(
    session: Session, settings: Settings, old: Design, changes: dict[str, dict[str, object]]
) -> dict[str, Deltas]:
    designs = {}
    for name, values in changes.items():
        with suppress(FairdiceError):  # The old version may lack the option, or refuse the value.
            designs[name] = old.plan.changed(values).playable()
    if not designs:
        return {}
    played = play_comparison(session, replace(settings, detail=False), old, [*map(Change, designs.values())])
    return {
        name: Deltas(played.base.figures, contrast.summary.figures, contrast.differences)
        for name, contrast in zip(designs, played.contrasts, strict=True)
    }
