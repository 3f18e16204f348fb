"""The result of `tune`, and how it is stored."""

from dataclasses import dataclass
from pathlib import Path

from simulator._analysis.targets import ends_by_metric
from simulator._analysis.verdicts import Verdict
from simulator._errors import FairdiceError
from simulator._metrics.figures import Figure, of_metric
from simulator._present import numbers
from simulator._present.brief import by_labels, main_metrics, ranges
from simulator._present.document import Document
from simulator._present.stored import Json, Stored, figure_of, if_any, row_of
from simulator._present.study_file import StudyFile, study_text
from simulator._present.tables import Cells, side_by_side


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


@dataclass(frozen=True, kw_only=True)
class TuneDocument(Document):
    command = "tune"
    suggests_learning = True
    special_ending = ".toml"

    candidates: list[TriedCandidate]
    outcomes: list[Outcome]
    study: StudyFile

    @property
    def bounds(self) -> dict[str, list[float]]:
        """By metric."""
        lows, highs = self.about.settings["min"], self.about.settings["max"]
        return ends_by_metric(
            {target: [ends[target] for ends in (lows, highs) if target in ends] for target in {**lows, **highs}}
        )

    def brief_table(self) -> Cells:
        terms, outcomes = self.about.terms, self.outcomes
        if not outcomes:  # The first files lack them.
            return by_labels(self.figures, ["rank", *self.about.settings["vary"], "players"], terms)
        figures = [figure for outcome in outcomes for figure in outcome.figures]
        present = {figure.metric for figure in figures}
        metrics = list(dict.fromkeys([*(self.bounds or present), *main_metrics(figures, terms)]))
        decimals = {
            metric: max(numbers.column_decimals(of_metric(figures, metric)), int(metric in (self.bounds or present)))
            for metric in metrics
        }
        columns = [
            ranges([of_metric(outcome.figures, metric) for outcome in outcomes], decimals=decimals[metric])
            for metric in metrics
        ]
        names = [f"{outcome.rank}. {outcome.name}" if outcome.rank else outcome.name for outcome in outcomes]
        return side_by_side(["", *map(terms.heading, metrics)], names, *columns)

    def special_file(self, path: Path) -> bytes:
        if not self.ok:
            raise FairdiceError("No rules met the targets, so there is no study to write.")
        return study_text(self.study, path.parent).encode()

    def plot_data(self) -> Json:
        candidates = [
            {**vars(candidate), "figures": {metric: row_of(figure) for metric, figure in candidate.figures.items()}}
            for candidate in self.candidates
        ]
        outcomes = [{**vars(outcome), "figures": [*map(row_of, outcome.figures)]} for outcome in self.outcomes]
        return {"candidates": candidates, "study": vars(self.study), **if_any(outcomes=outcomes)}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        def tried(entry: Json) -> TriedCandidate:
            figures = {metric: figure_of(row, stored.terms) for metric, row in entry["figures"].items()}
            return TriedCandidate(entry["rank"], entry["distance"], Verdict(entry["verdict"]), figures)

        data = stored.plot_data
        outcomes = data.get("outcomes", [])
        return super().fields_in(stored) | {
            "candidates": [*map(tried, data["candidates"])],
            "outcomes": [Outcome(entry["rank"], entry["name"], stored.figures(entry["figures"])) for entry in outcomes],
            "study": StudyFile(**data["study"]),
        }
