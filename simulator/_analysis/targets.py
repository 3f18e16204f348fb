"""Targets on metrics, and whether figures meet them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from simulator import _words as words
from simulator._analysis.measures import measures
from simulator._document import Row
from simulator._errors import FairdiceError, unknown
from simulator._model.design import Design

PASS, UNDECIDED, FAIL = "pass", "undecided", "fail"


@dataclass(frozen=True)
class Bounds:
    low: float | None = None
    high: float | None = None

    def __bool__(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def given(self) -> dict[str, float]:
        return {name: end for name, end in (("min", self.low), ("max", self.high)) if end is not None}

    def told(self, metric: str) -> str:
        low, high = (
            f"{end * 100:g}%" if end and words.is_rate(metric) else f"{end or 0:g}" for end in (self.low, self.high)
        )
        return f"at most {high}" if self.low is None else f"at least {low}" if self.high is None else f"{low} to {high}"

    def _ends(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    def verdict(self, row: Row, caution: float = 1) -> str:
        """`caution` stretches the interval; 0 judges by the value alone."""
        value = row["value"]
        if value is None:
            return FAIL
        if row["metric"] == "unfinished_rate" and value == 0 and not self.low:
            return PASS  # No number of games could prove more.
        low, high = (
            (
                value + (row[end] - value) * caution if row[end] is not None else sign * math.inf
                for end, sign in (("low", -1), ("high", 1))
            )
            if caution
            else (value, value)
        )
        least, most = self._ends()
        return FAIL if high < least or low > most else PASS if least <= low and high <= most else UNDECIDED

    def miss(self, row: Row) -> float:
        """How far outside the value lies, as a part of the bound."""
        if row["value"] is None:
            return math.inf
        least, most = self._ends()
        bound = least if row["value"] < least else most if row["value"] > most else None
        return 0 if bound is None else abs(row["value"] - bound) / (abs(bound) or 1)


def worst(verdicts: Iterable[str]) -> str:
    return max(verdicts, key=(PASS, UNDECIDED, FAIL).index, default=PASS)


def need_detail(targets: Mapping[str, Bounds], designs: Iterable[Design]) -> bool:
    """Also refuses targets that cannot be judged."""
    by_players = {design.players: design for design in designs}.values()
    plain, detailed = (
        {m.metric: None for design in by_players for m in measures(design, detail)} for detail in (False, True)
    )
    for metric, bounds in targets.items():
        if metric not in detailed:
            raise unknown("metric", metric, detailed)
        if words.is_rate(metric) and (most := max(bounds.low or 0, bounds.high or 0)) > 1:
            raise FairdiceError(f"{metric} is a share from 0 to 1. For {most:g}%, write {most / 100:g}.")
        if bounds.low is not None and bounds.high is not None and bounds.low > bounds.high:
            raise FairdiceError(
                f"The target for {metric} has its min {bounds.low:g} above its max {bounds.high:g}. Swap them."
            )
    return any(metric not in plain for metric in targets)


def targeted(rows: list[Row], targets: Mapping[str, Bounds]) -> list[Row]:
    """A target on `win_rate` or `score_mean` holds for each seat; one on an event, for the whole table."""
    return [
        row
        for row in rows
        if row["metric"] in targets and (not row["seat"] or row["metric"] in ("win_rate", "score_mean"))
    ]


def stalls(rows: list[Row], targets: Mapping[str, Bounds]) -> bool:
    """Unfinished games are missing from most figures, so nothing passes beside them, unless a target allows it."""
    row = next(row for row in rows if row["metric"] == "unfinished_rate")
    allowed = targets.get("unfinished_rate")
    return row["value"] > 0 and not (allowed and allowed.high is not None and row["value"] <= allowed.high)
