"""The candidates of `tune`, and their rank."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Any

from simulator import _words as words
from simulator._analysis import grid
from simulator._analysis import targets as judging
from simulator._analysis.targets import UNDECIDED
from simulator._document import Row
from simulator._engine.chunks import Played
from simulator._errors import FairdiceError, SenselessRules
from simulator._model.design import Design, Plan
from simulator._model.strategy import UnpreparedStrategy


@dataclass(eq=False)
class Table:
    """One design, which several candidates may share."""

    design: Design
    played: Played = field(default_factory=lambda: Played.nothing(1))
    rows: list[Row] = field(default_factory=list)
    verdict: str = UNDECIDED
    confirmation: list[Row] = field(default_factory=list)


@dataclass(eq=False)
class Candidate:
    values: dict[int, dict[str, Any]]  # By number of players.
    changes: int
    distance: float
    tables: list[Table]

    @property
    def verdict(self) -> str:
        return judging.worst(table.verdict for table in self.tables)


def ranked(
    plan: Plan, axes: dict[str, list[Any]], counts: list[int], levels: list[float], per_players: list[str]
) -> tuple[list[Candidate], list[str]]:
    """Best rank first: the fewest options changed, then the smallest change."""
    shared = grid.points({name: values for name, values in axes.items() if name not in per_players})
    own = grid.points({name: axes[name] for name in axes if name in per_players})
    if (count := len(shared) * len(own) ** len(counts)) > 10 * grid.MOST_POINTS:
        raise FairdiceError(f"That makes {count:,} candidates, and the limit is {10 * grid.MOST_POINTS:,}. Vary less.")
    candidates, senseless = [], []
    for common in shared:
        choices: list[list[tuple[dict[str, Any], list[Table]]]] = [[] for _ in counts]
        for (at, players), point in itertools.product(enumerate(counts), own):
            try:
                changed = grid.at_point(plan, {**common, **point, "players": players})
                tables = [Table(replace(changed, mistakes=(level,)).design()) for level in levels]
                _ = tables[0].design.prepared
                choices[at].append(({name: changed.value_of(name) for name in axes}, tables))
            except (SenselessRules, UnpreparedStrategy) as error:
                senseless.append(f"{words.assignments(common | point)}. {error}")
        for picks in itertools.product(*choices):
            sizes = [[_size(plan.value_of(name), values[name]) for values, _ in picks] for name in axes]
            distance = round(sum(map(sum, sizes)) / len(counts), 12)
            by_players = {players: values for players, (values, _) in zip(counts, picks, strict=True)}
            candidates.append(
                Candidate(by_players, sum(map(any, sizes)), distance, [t for _, tables in picks for t in tables])
            )
    if not candidates:
        raise SenselessRules(f"No candidate can be played. For instance: {senseless[0]}")
    return sorted(candidates, key=lambda candidate: (candidate.changes, candidate.distance)), senseless


def _size(old: Any, new: Any) -> float:
    """A number's change as a part of its old value. Any other change counts as 1."""
    if type(old) in (int, float) and type(new) in (int, float):
        return abs(new - old) / (abs(old) or 1)
    return float(old != new)
