"""The result of a comparison, and how it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from simulator._analysis.effects import Delta, Deltas
from simulator._analysis.fairness import fair_share
from simulator._commands.compare.figures import Change, change_of, labelled_pair
from simulator._metrics.figures import Difference, Effect, Figure, Label, Labels, group_by, with_labels
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.wins import SKILL_WIN_RATE
from simulator._model.declarations import ABSENT
from simulator._model.design import Design, Plan
from simulator._present.brief import by_design, main_metrics
from simulator._present.document import Document, Lengths
from simulator._present.sentences.deltas import decimals_of
from simulator._present.stored import Json, Stored, difference_of, if_any, row_of
from simulator._present.tables import Cells

_MOST_VARIANTS = 8
_MOST_EVENTS = 2


@dataclass(frozen=True)
class Variant:
    """One design of a comparison."""

    name: str  # As in "7 points to win".
    lengths: Lengths
    figures: list[Figure]
    has_sides: bool  # Seats that always win together.

    def to_stored(self) -> Json:
        return {"lengths": self.lengths, "rows": [*map(row_of, self.figures)], **if_any(camps=self.has_sides)}

    @classmethod
    def from_stored(cls, data: Json, stored: Stored, **more: object) -> Self:
        lengths = [(turns, games) for turns, games in data["lengths"]]
        return cls(data["told"], lengths, stored.figures(data["rows"]), data.get("camps", False), **more)


@dataclass(frozen=True)
class ChangedVariant(Variant):
    opening: str  # How a sentence about it starts, as in "without rerolls".
    finding: str
    differences: list[Difference]
    mechanic: str | None
    variant_name: str | None
    is_of_first_seat: bool  # Whether all that changes is seat 1's strategy.
    event: str | None  # It counts how often a player meets the mechanic.

    @property
    def short_opening(self) -> str:
        """An opening that fits a title, since it does not explain a bot."""
        return self.opening if self.opening.endswith(self.name) else f"with {self.name}"

    @property
    def is_absence(self) -> bool:
        return self.variant_name in ABSENT

    @property
    def labels(self) -> dict[str, Label]:
        return {} if self.mechanic is None else {"mechanic": self.mechanic, "variant": self.variant_name}

    def to_stored(self) -> Json:
        told = {"told": self.name, "lead": self.opening, **self.labels, "finding": self.finding}
        return told | super().to_stored() | if_any(event=self.event, first_seat=self.is_of_first_seat)


@dataclass(frozen=True, kw_only=True)
class CompareDocument(Document):
    command = "compare"
    has_games = suggests_learning = True

    base: Variant
    changes: list[ChangedVariant]
    views: dict[str, str]  # The events that are shown from a player's view, with their words.
    has_bot_noise: bool = field(default=False, compare=False)  # For wording only, and so not stored.

    def table(self) -> Sequence[Difference]:
        return [difference.labelled(variant.labels) for variant in self.changes for difference in variant.differences]

    @property
    def is_paired(self) -> bool:
        return True

    @property
    def by_mechanic(self) -> dict[str | None, list[ChangedVariant]]:
        return group_by(self.changes, lambda variant: variant.mechanic)

    def deltas(self, variant: ChangedVariant) -> Deltas:
        has_sides = self.base.has_sides or variant.has_sides
        return Deltas(self.base.figures, variant.figures, variant.differences, has_sides)

    def skill_delta(self, variant: ChangedVariant) -> Delta | None:
        """None also where the bot does worse than random play, since its wins then say nothing of skill."""
        skill = self.deltas(variant).largest(SKILL_WIN_RATE)
        if not skill or skill.before.highest < fair_share(self.base.figures):
            return None
        return None if skill.after.highest < fair_share(variant.figures) else skill

    def main_first(self, mechanic: str | None) -> list[ChangedVariant]:
        return sorted(self.by_mechanic[mechanic], key=lambda variant: not variant.is_absence)

    def event_of(self, mechanic: str) -> str | None:
        return self.by_mechanic[mechanic][0].event

    @property
    def largest_first(self) -> list[ChangedVariant]:
        """Real effects first, by their weight."""
        weights = [
            (self.deltas(variant).effect is Effect.REAL, self.deltas(variant).weight) for variant in self.changes
        ]
        return [self.changes[at] for at in sorted(range(len(weights)), key=weights.__getitem__, reverse=True)]

    def brief_table(self) -> Cells:
        terms, (main, *others) = self.about.terms, self.main_first(self.changes[0].mechanic)
        variants = [main, *(variant for variant in others if self.deltas(variant).would_be_noticed(variant.is_absence))]
        rows = [([variant.name], variant.figures) for variant in (self.base, *variants[:_MOST_VARIANTS])]
        metrics, deltas = main_metrics([figure for _, figures in rows for figure in figures], terms), self.deltas(main)
        events = [
            delta for delta in deltas.notable_events(False) if not (main.is_absence and delta.metric == main.event)
        ]
        told = [*deltas.outcomes, *deltas.of(SKILL_WIN_RATE), *events[:_MOST_EVENTS]]
        metrics += [delta.metric for delta in told if not delta.difference.seat and delta.metric != ROLE_WIN_RATE]
        decimals = {delta.metric: decimals_of(delta) for delta in told}
        return by_design([""], rows, list(dict.fromkeys(metrics)), terms, decimals)

    def designs(self, base: Design) -> list[tuple[Labels, Design]]:
        if old := self.about.settings.get("against"):
            return labelled_pair(saved_version(old).design(), Change(base))
        return labelled_pair(base, change_of(base, self.about.settings["change"]))

    def figures_by_design(self) -> list[list[Figure]]:
        return [variant.figures for variant in (self.base, *self.changes)]

    def plot_data(self) -> Json:
        variants = [variant.to_stored() for variant in self.changes]
        return {"base": {"told": self.base.name, **self.base.to_stored()}, "variants": variants, "views": self.views}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        data, differences = stored.plot_data, [difference_of(row, stored.terms) for row in stored.rows]

        def changed(entry: Json) -> ChangedVariant:
            labels: Json = {name: entry[name] for name in ("mechanic", "variant") if name in entry}
            return ChangedVariant.from_stored(
                entry,
                stored,
                opening=entry["lead"],
                finding=entry["finding"],
                differences=[difference.labelled({}) for difference in with_labels(differences, labels)],
                is_of_first_seat=entry.get("first_seat", False),
                mechanic=entry.get("mechanic"),
                variant_name=entry.get("variant"),
                event=entry.get("event"),
            )

        base = Variant.from_stored(data["base"], stored)
        return {"base": base, "changes": [*map(changed, data["variants"])], "views": data["views"]}


def saved_version(settings: Mapping[str, object]) -> Plan:
    """From what `Plan.settings` gave."""
    names = ("game", "players", "strategy", "rules", "mistakes", "max_turns", "roles")
    given: Json = {name: settings[name] for name in names if name in settings}
    return Plan.of(**given)
