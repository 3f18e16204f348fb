"""A command's figures with their words: one type a command. This is what is shown, plotted and saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from simulator._analysis.effects import Moves
from simulator._analysis.options import Standing
from simulator._analysis.targets import scope_and_metric
from simulator._analysis.verdicts import Verdict
from simulator._metrics.figures import FIGURE_COLUMNS, Difference, Effect, Figure, Label, of_metric
from simulator._present.rows import Row, row_of
from simulator._present.terms import Terms

Lengths = list[tuple[int, int]]  # Turns, and how many finished games took so many.


@dataclass(frozen=True)
class About:
    """What surrounds any finding."""

    title: str  # The game's, or the study's.
    subject: str  # Who played, how often, under which changed rules.
    settings: dict[str, Any]  # As JSON: all that plays it again.
    warnings: list[str]
    notes: list[str]  # The assumptions behind the figures.
    terms: Terms

    def warning_of(self, *warnings: str) -> Self:
        return replace(self, warnings=[*self.warnings, *warnings])


@dataclass(frozen=True, kw_only=True)
class Document:
    command: ClassVar[str]
    has_plot: ClassVar[bool] = True
    own_endings: ClassVar[tuple[str, ...]] = ()  # Of the files that only this command writes.

    about: About
    finding: str
    lines: list[str] = field(default_factory=list)  # More to say after the finding.
    timing: dict[str, float] = field(default_factory=dict)
    ok: bool = True  # Whether the targets are met.
    bots: list[dict[str, Any]] = field(default_factory=list, repr=False)  # Learned ones, as JSON, to play it again.

    def table(self) -> Sequence[Figure]:
        """Every figure, labelled with the command's own columns."""
        return []

    @cached_property
    def rows(self) -> list[Row]:
        rows = [row_of(figure) for figure in self.table()]
        if not any(figure.who is not None or figure.offer for figure in self.table()):
            return rows
        blank = dict.fromkeys([*FIGURE_COLUMNS, *(name for row in rows for name in row)])
        return [blank | row for row in rows]

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0]) if self.rows else list(FIGURE_COLUMNS)

    @property
    def is_paired(self) -> bool:
        """Whether its figures are differences, from `base` to `changed`."""
        return False

    @property
    def players(self) -> int:
        """Of a command that plays one count."""
        return self.about.settings["players"]

    def warning_of(self, *warnings: str) -> Self:
        return replace(self, about=self.about.warning_of(*warnings))


@dataclass(frozen=True, kw_only=True)
class WithFigures(Document):
    figures: list[Figure]

    def table(self) -> Sequence[Figure]:
        return self.figures


@dataclass(frozen=True, kw_only=True)
class RunDocument(WithFigures):
    command = "run"

    lengths: Lengths
    seat_verdict: str
    camps: list[Figure]  # Where seats always win together: the win rate of each such side, labelled with its `seats`.


@dataclass(frozen=True)
class TurnTold:
    """The fields are the columns of a replay's table."""

    turn: int
    round: int
    seat: int
    dice: list[object]
    choices: list[dict[str, object]]
    state: dict[str, int | str]
    text: str


@dataclass(frozen=True, kw_only=True)
class ReplayDocument(Document):
    command = "replay"
    has_plot = False

    turns: list[TurnTold]

    @cached_property
    def rows(self) -> list[Row]:
        return [dict(vars(turn)) for turn in self.turns]


@dataclass(frozen=True, kw_only=True)
class SweepDocument(WithFigures):
    """Its figures are labelled with each varied name."""

    command = "sweep"

    @property
    def varied(self) -> list[str]:
        return list(self.about.settings["vary"])


@dataclass(frozen=True)
class Side:
    """One design of a comparison."""

    name: str  # As in "a fox who takes every hen".
    lengths: Lengths
    figures: list[Figure]
    has_camps: bool  # Seats that always win together.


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
        return self.name if self.name.startswith("with") else f"with {self.name}"

    @property
    def is_absence(self) -> bool:
        return self.variant in self.ABSENT

    @property
    def labels(self) -> dict[str, Label]:
        return {} if self.mechanic is None else {"mechanic": self.mechanic, "variant": self.variant}


@dataclass(frozen=True, kw_only=True)
class CompareDocument(Document):
    command = "compare"

    base: Side
    changes: list[ChangedSide]
    views: dict[str, str]  # The events that are shown from a player's view, with their words.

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

    def main_first(self, mechanic: str | None) -> list[ChangedSide]:
        return sorted(self.by_mechanic[mechanic], key=lambda side: not side.is_absence)

    def event_of(self, mechanic: str) -> str | None:
        return self.by_mechanic[mechanic][0].event

    @property
    def largest_first(self) -> list[ChangedSide]:
        """Real effects first, by their weight."""
        weights = [(self.moves(side).effect is Effect.REAL, self.moves(side).weight) for side in self.changes]
        return [self.changes[at] for at in sorted(range(len(weights)), key=weights.__getitem__, reverse=True)]


class ImpactDocument(CompareDocument):
    command = "impact"


class TournamentDocument(WithFigures):
    """Its figures are labelled with `strategy` and `opponent`."""

    command = "tournament"


class LearnDocument(WithFigures):
    """Its figures are labelled with `strategy`, `opponent` and `learned_from`."""

    command = "learn"
    own_endings = (".bot",)

    @property
    def curve(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.metric.startswith("curve_")]

    @property
    def metric(self) -> str:
        """What the bot plays for."""
        return next((point.metric.removeprefix("curve_") for point in self.curve), "win_rate")

    @property
    def has_opponents(self) -> bool:
        return any(figure.labels["opponent"] for figure in self.figures)


class MatchupsDocument(WithFigures):
    """Its figures are labelled with `opponent`."""

    command = "matchups"


@dataclass(frozen=True, eq=False)
class OptionLine:
    name: str
    standing: Standing
    offered: Figure
    picked: Figure
    worth: Figure
    forced: Figure
    round: Figure  # Of the first pick.


class ChoicesDocument(WithFigures):
    """Its figures of worth are labelled with `verdict`."""

    command = "choices"

    @cached_property
    def options(self) -> list[OptionLine]:
        """The flawed ones first."""
        metrics = ("offered_rate", "pick_rate", "worth", "forced", "pick_round_mean")
        figures = {(figure.metric, figure.offer): figure for figure in self.figures}
        return [
            OptionLine(
                self.about.terms.offer(worth),
                Standing(str(worth.labels["verdict"])),
                *(figures[metric, worth.offer] for metric in metrics),
            )
            for worth in of_metric(self.figures, "worth")
        ]


@dataclass(frozen=True, kw_only=True)
class ExactDocument(WithFigures):
    command = "exact"

    caption: str | None = None  # For the figures, beside the others. None if the game offers no values.
    others: dict[str, list[float]] = field(default_factory=dict)  # Other values for the same rows, by caption.


@dataclass(frozen=True)
class TriedCandidate:
    rank: int | None
    distance: float
    verdict: Verdict
    figures: dict[str, Figure]  # For each target, the one that is furthest from safe.


@dataclass(frozen=True)
class Outcome:
    """The main figures of one of the best candidates, labelled with `players` and `mistakes`."""

    rank: int | None  # None for the rules in force.
    name: str
    figures: list[Figure]


@dataclass(frozen=True)
class WinningStudy:
    """As TOML values."""

    head: dict[str, object]
    tables: dict[str, Mapping[str, object]]
    files: list[str]  # The paths in it, which become relative when it is written.


def _by_metric(by_target: Mapping[str, list[float]]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for target, ends in by_target.items():
        found.setdefault(scope_and_metric(target)[1], []).extend(ends)
    return found


@dataclass(frozen=True, kw_only=True)
class TuneDocument(WithFigures):
    command = "tune"
    own_endings = (".toml",)

    candidates: list[TriedCandidate]
    outcomes: list[Outcome]
    study: WinningStudy

    @property
    def bounds(self) -> dict[str, list[float]]:
        """By metric."""
        lows, highs = self.about.settings["min"], self.about.settings["max"]
        return _by_metric({own: [ends[own] for ends in (lows, highs) if own in ends] for own in {**lows, **highs}})


@dataclass(frozen=True)
class CheckedFigure:
    figure: Figure
    players: int
    mistakes: float
    target: str
    verdict: Verdict
    reason: str  # Why it does not pass.

    @property
    def labels(self) -> dict[str, Label]:
        return {"players": self.players, "mistakes": self.mistakes, "target": self.target, "verdict": str(self.verdict)}


@dataclass(frozen=True, kw_only=True)
class CheckDocument(Document):
    command = "check"
    own_endings = (".xml",)

    checks: list[CheckedFigure]

    def table(self) -> Sequence[Figure]:
        return [check.figure.labelled(check.labels) for check in self.checks]

    @property
    def is_paired(self) -> bool:
        return "against" in self.about.settings

    @property
    def bounds(self) -> dict[str, list[float]]:
        """By metric, those on the figures shown."""
        signs = {"max_increase": 1, "max_decrease": -1} if self.is_paired else {"min": 1, "max": 1}
        targets = self.about.settings["targets"].items()
        return _by_metric({own: [signs[end] * ends[end] for end in signs if end in ends] for own, ends in targets})


@dataclass(frozen=True, kw_only=True)
class ReportDocument(WithFigures):
    command = "report"
    has_plot = False  # But each of its parts has.

    parts: dict[str, Document]
