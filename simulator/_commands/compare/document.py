"""The result of a comparison, and how it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

from simulator._analysis.effects import Move, Moves
from simulator._analysis.fairness import fair_share
from simulator._commands.compare.figures import change_of, labelled_pair
from simulator._metrics.figures import Difference, Effect, Figure, Label, Labels, with_labels
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.wins import SKILL_WIN_RATE
from simulator._model.design import Design
from simulator._present.brief import by_design, main_metrics
from simulator._present.document import Document, Lengths
from simulator._present.rows import difference_of, row_of
from simulator._present.stored import Json, Stored, if_any
from simulator._present.tables import Cells

_MOST_VARIANTS = 8
_MOST_EVENTS = 2


@dataclass(frozen=True)
class Side:
    """One design of a comparison."""

    name: str  # As in "a fox who takes every hen".
    lengths: Lengths
    figures: list[Figure]
    has_camps: bool  # Seats that always win together.

    def to_stored(self) -> Json:
        return {"lengths": self.lengths, "rows": [*map(row_of, self.figures)], **if_any(camps=self.has_camps)}

    @classmethod
    def from_stored(cls, data: Json, stored: Stored, **more: object) -> Self:
        lengths = [(turns, games) for turns, games in data["lengths"]]
        return cls(data["told"], lengths, stored.figures(data["rows"]), data.get("camps", False), **more)


@dataclass(frozen=True)
class ChangedSide(Side):
    ABSENT: ClassVar[tuple[str, ...]] = ("off", "none")  # The names of a variant that takes its mechanic away.

    opening: str  # Of a sentence about it, as in "without the fox".
    finding: str
    differences: list[Difference]
    mechanic: str | None
    variant: str | None
    is_of_first_seat: bool  # Whether all that changes is seat 1's strategy.
    event: str | None  # That counts how often a player meets the mechanic.

    @property
    def short_opening(self) -> str:
        """For a title."""
        return self.name if self.name == self.opening else f"with {self.name}"

    @property
    def is_absence(self) -> bool:
        return self.variant in self.ABSENT

    @property
    def labels(self) -> dict[str, Label]:
        return {} if self.mechanic is None else {"mechanic": self.mechanic, "variant": self.variant}


@dataclass(frozen=True, kw_only=True)
class CompareDocument(Document):
    command = "compare"
    has_games = suggests_learning = True

    base: Side
    changes: list[ChangedSide]
    views: dict[str, str]  # The events that are shown from a player's view, with their words.
    has_drift: bool = field(default=False, compare=False)  # For wording only, and so not stored.

    def table(self) -> Sequence[Difference]:
        return [difference.labelled(side.labels) for side in self.changes for difference in side.differences]

    @property
    def is_paired(self) -> bool:
        return True

    @property
    def by_mechanic(self) -> dict[str | None, list[ChangedSide]]:
        mechanics = dict.fromkeys(side.mechanic for side in self.changes)
        return {name: [side for side in self.changes if side.mechanic == name] for name in mechanics}

    def moves(self, side: ChangedSide) -> Moves:
        has_camps = self.base.has_camps or side.has_camps
        return Moves(self.base.figures, side.figures, side.differences, self.about.terms.events, has_camps)

    def skill_move(self, side: ChangedSide) -> Move | None:
        """None also where the bot does worse than random play, since its wins then say nothing of skill."""
        skill = self.moves(side).largest(SKILL_WIN_RATE)
        if not skill or skill.before.highest < fair_share(self.base.figures):
            return None
        return None if skill.after.highest < fair_share(side.figures) else skill

    def main_first(self, mechanic: str | None) -> list[ChangedSide]:
        return sorted(self.by_mechanic[mechanic], key=lambda side: not side.is_absence)

    def event_of(self, mechanic: str) -> str | None:
        return self.by_mechanic[mechanic][0].event

    @property
    def largest_first(self) -> list[ChangedSide]:
        """Real effects first, by their weight."""
        weights = [(self.moves(side).effect is Effect.REAL, self.moves(side).weight) for side in self.changes]
        return [self.changes[at] for at in sorted(range(len(weights)), key=weights.__getitem__, reverse=True)]

    def brief_table(self) -> Cells:
        terms, (main, *others) = self.about.terms, self.main_first(self.changes[0].mechanic)
        sides = [main, *(side for side in others if self.moves(side).effect is Effect.REAL)][:_MOST_VARIANTS]
        rows = [([side.name], side.figures) for side in (self.base, *sides)]
        metrics = main_metrics([figure for _, figures in rows for figure in figures], terms)
        moves = self.moves(main)
        metrics += [
            move.metric
            for move in [*moves.outcomes, *moves.of(SKILL_WIN_RATE)]
            if not move.difference.seat and move.metric != ROLE_WIN_RATE
        ]
        metrics += [move.metric for move in moves.events[:_MOST_EVENTS]]
        return by_design([""], rows, list(dict.fromkeys(metrics)), terms)

    def designs(self, base: Design) -> list[tuple[Labels, Design]]:
        return labelled_pair(base, change_of(base, self.about.settings["change"]))

    def figures_by_design(self) -> list[list[Figure]]:
        return [side.figures for side in (self.base, *self.changes)]

    def plot_data(self) -> Json:
        variants = [
            {"told": side.name, "lead": side.opening, **side.labels, "finding": side.finding, **side.to_stored()}
            | if_any(event=side.event, first_seat=side.is_of_first_seat)
            for side in self.changes
        ]
        return {"base": {"told": self.base.name, **self.base.to_stored()}, "variants": variants, "views": self.views}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        data, differences = stored.plot_data, [difference_of(row, stored.terms) for row in stored.rows]

        def changed(entry: Json) -> ChangedSide:
            labels: Json = {name: entry[name] for name in ("mechanic", "variant") if name in entry}
            return ChangedSide.from_stored(
                entry,
                stored,
                opening=entry["lead"],
                finding=entry["finding"],
                differences=[difference.labelled({}) for difference in with_labels(differences, labels)],
                is_of_first_seat=entry.get("first_seat", False),
                **{name: entry.get(name) for name in ("mechanic", "variant", "event")},
            )

        base = Side.from_stored(data["base"], stored)
        return {"base": base, "changes": [*map(changed, data["variants"])], "views": data["views"]}
