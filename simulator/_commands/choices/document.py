"""The result of `choices`, and its table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from simulator._commands.choices.verdicts import FLAWS, OptionVerdict
from simulator._metrics.figures import Figure, of_metric
from simulator._metrics.options import FORCED, OFFERED_RATE, PICK_RATE, PICK_ROUND_MEAN, WORTH
from simulator._present import numbers
from simulator._present.brief import with_more
from simulator._present.document import Document
from simulator._present.stored import Json, Stored, if_any
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import Terms

_MOST_OPTIONS = 24


@dataclass(frozen=True, eq=False)
class OptionLine:
    name: str
    verdict: OptionVerdict
    cost: float | None
    offered: Figure
    picked: Figure
    worth: Figure
    forced: Figure
    round: Figure  # In which it is first taken.


@dataclass(frozen=True, kw_only=True)
class ChoicesDocument(Document):
    """Its figures of worth are labelled with `verdict`."""

    command = "choices"

    costs: dict[str, dict[str, float]] = field(default_factory=dict)  # By choice and option.

    @cached_property
    def options(self) -> list[OptionLine]:
        """The flawed ones first, and without the details."""
        metrics = (OFFERED_RATE, PICK_RATE, WORTH, FORCED, PICK_ROUND_MEAN)
        figures = {(figure.metric, figure.offer): figure for figure in self.figures}
        return [
            OptionLine(
                self.about.terms.offer(worth),
                verdict,
                self.costs.get(worth.offer.choice, {}).get(worth.offer.option),
                *(figures[metric, worth.offer] for metric in metrics),
            )
            for worth in of_metric(self.figures, WORTH)
            if worth.offer and (verdict := OptionVerdict(str(worth.labels["verdict"]))) is not OptionVerdict.DETAIL
        ]

    def brief_table(self) -> Cells:
        lines, more = self.options[:_MOST_OPTIONS], len(self.options[_MOST_OPTIONS:])
        if not lines:
            return []
        return with_more(options_table(lines if more else by_cost(lines), self.about.terms), more)

    def plot_data(self) -> Json:
        return if_any(costs=self.costs)

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        return super().fields_in(stored) | {"costs": stored.plot_data.get("costs", {})}


def has_costs(lines: Sequence[OptionLine]) -> bool:
    return len({line.cost for line in lines} - {None}) > 1


def by_cost(lines: Sequence[OptionLine]) -> list[OptionLine]:
    """The dearest first, so that each stands beside those that it competes with."""
    if not has_costs(lines):
        return list(lines)
    return sorted(lines, key=lambda line: (line.cost is None, -(line.cost or 0), -line.worth.known_value))


def is_flawed(line: OptionLine) -> bool:
    return line.verdict in FLAWS


def decimals_of(figure: Figure) -> int:
    """For an outcome, in a sentence as in a table."""
    size = max(abs(figure.lowest), abs(figure.highest))
    return 1 if figure.is_rate or size >= 0.5 or not size else 2


def options_table(lines: Sequence[OptionLine], terms: Terms) -> Cells:
    def outcomes(figures: Sequence[Figure]) -> list[str]:
        return [
            "-" if not line.offered.value else numbers.cell(figure, decimals_of(figure), signed=True)
            for line, figure in zip(lines, figures, strict=True)
        ]

    costs = {"cost": ["" if line.cost is None else f"{line.cost:g}" for line in lines]} if has_costs(lines) else {}
    columns = {
        "": [line.name for line in lines],
        **costs,
        "verdict": [str(line.verdict) for line in lines],
        terms.heading(WORTH): outcomes([line.worth for line in lines]),
        "gain if forced": outcomes([line.forced for line in lines]),
        "offered to": [numbers.cell(line.offered) for line in lines],
        "taken by": [numbers.cell(line.picked) for line in lines],
        "first taken in round": [numbers.told(line.round, 0) for line in lines],
    }
    return side_by_side(list(columns), *columns.values())
