"""Figures as text, no finer than anyone would act on. A figure shows its ± unless its last digit is right within 1."""

import math
import statistics
from collections.abc import Sequence

from simulator._metrics.figures import GAPS, OPTION_EFFECTS, Difference, Figure
from simulator._present import numbers

CONVENTION = "A figure may be off by its ±, or else by 1 in its last digit (95% intervals)."
_IN_WINS = (*GAPS, *OPTION_EFFECTS)
_MOST_DECIMALS = 6
_NEGLIGIBLE = 0.1  # Of the last digit. Beyond that a margin is rounded up.
_FINE_GAP = 0.01  # Gaps are small, so a column of them gets a decimal if they are known so well.
_LOPSIDED = 0.75  # Of an interval on one side.


def _scale(figure: Figure) -> int:
    return 100 if figure.is_rate else 1


def in_points(figure: Figure) -> bool:
    """A difference between two rates is told in points."""
    return figure.is_rate and (figure.metric in _IN_WINS or isinstance(figure, Difference))


def _points(metric: str, is_one: bool) -> str:
    """Plain "points" would be taken for a score."""
    if metric in _IN_WINS:
        return "win in 100" if is_one else "wins in 100"
    return "percentage point" if is_one else "percentage points"


def decimals_for(figure: Figure) -> int:
    size = abs(figure.value or 0) * _scale(figure)
    if figure.games is None:
        return 1 if figure.is_rate else 2
    ours = "" if figure.is_event else figure.metric
    if ours in ("turns_median", "turns_p95") or ours.endswith("_peak_p99") or not size:
        return 0
    if figure.is_rate:
        wanted = 0 if 2 <= size <= 98 or size == 100 else 1
    elif ours.startswith("minutes_"):
        wanted = 0 if size >= 3 else 1
    else:
        wanted = 0 if size >= 15 else 1 if size >= 1 else 2 if size >= 0.02 else 3
    if figure.margin is None:
        return min(wanted, 1)
    return min(wanted, max(-math.floor(math.log10(figure.margin * _scale(figure) / 3)), 0)) if figure.margin else wanted


def _digits(amount: float, decimals: int, signed: bool = False) -> str:
    shown = round(amount, decimals) + 0.0
    return f"{shown:{'+' if signed and shown else ''},.{decimals}f}"


def _percent(figure: Figure) -> str:
    return "%" if figure.is_rate and not in_points(figure) else ""


def plain(figure: Figure, decimals: int | None = None, signed: bool = False) -> str:
    """The value alone. What is not quite nothing, or not quite all, does not round to it."""
    if figure.value is None:
        return "-"
    decimals = decimals_for(figure) if decimals is None else decimals
    value, step = figure.value * _scale(figure), 10.0**-decimals
    if not signed and 0 < value < step / 2 and figure.highest * _scale(figure) < step:
        return f"<{_digits(step, decimals)}{_percent(figure)}"
    if _percent(figure) and 100 - step / 2 < value < 100 and figure.lowest * 100 > 100 - step:
        return f">{_digits(100 - step, decimals)}%"
    return _digits(value, decimals, signed) + _percent(figure)


def is_settled(figure: Figure, decimals: int) -> bool:
    """Whether the whole interval lies within 1 of the last digit."""
    if figure.value is None:
        return True
    shown, step = round(figure.value * _scale(figure), decimals), 10.0**-decimals * (1 + 1e-9)
    return shown - step <= figure.lowest * _scale(figure) and figure.highest * _scale(figure) <= shown + step


def margin(figure: Figure, decimals: int) -> str:
    """As in "±0.2". A lopsided interval is written out."""
    if figure.value is None or figure.games is None:
        return "" if figure.value is None else "exact"
    half, scale = figure.margin, _scale(figure)
    if half is None or (half > _LOPSIDED * (figure.highest - figure.lowest) and not is_settled(figure, decimals)):
        low, high = ("?" if end is None else _digits(end * scale, decimals) for end in (figure.low, figure.high))
        return f"({low} to {high}{_percent(figure)})"
    steps = max(math.ceil(half * scale * 10**decimals - _NEGLIGIBLE), 1) if half else 0
    return f"±{_digits(steps / 10**decimals, decimals)}"


def told(figure: Figure, decimals: int | None = None, signed: bool = False, unit: bool = True) -> str:
    """For prose, as in "27%", "27% ±2" or "3.0 ±0.2 wins in 100"."""
    decimals = decimals_for(figure) if decimals is None else decimals
    text = plain(figure, decimals, signed).replace("<", "under ").replace(">", "over ")
    if not is_settled(figure, decimals):
        text += f" {margin(figure, decimals)}"
    if unit and in_points(figure) and figure.value is not None:
        return f"{text} {_points(figure.metric, text in ('1', 'under 1'))}"
    return text


def decimals_apart(first: Figure, second: Figure) -> int:
    """One precision for both, and enough to tell them apart."""
    decimals = min((decimals_for(own) for own in (first, second) if own.value), default=0)
    if all(own.value and abs(own.value) * _scale(own) < 1 for own in (first, second)):
        decimals = max(decimals_for(first), decimals_for(second))
    step = abs(first.known_value - second.known_value) * _scale(first)
    while 0 < step < 2 * 10.0**-decimals and decimals < 3:
        decimals += 1
    return decimals


def beside(figure: Figure, bound: float) -> str:
    """Finely enough to show on which side of a bound it lies."""
    decimals, scale = max(decimals_for(figure), 0 if float(figure.known_value).is_integer() else 1), _scale(figure)
    while decimals < _MOST_DECIMALS and 0 < abs(figure.known_value - bound) * scale < 10.0**-decimals:
        decimals += 1
    return told(figure, decimals, signed=isinstance(figure, Difference))


def bound(metric: str, end: float, is_rate: bool, is_move: bool = False) -> str:
    if not is_rate:
        return f"{end:g}"
    if metric in _IN_WINS or is_move:
        return f"{end * 100:g} {_points(metric, abs(end) == 0.01)}"
    return f"{end * 100:g}%"


def column_decimals(figures: Sequence[Figure]) -> int:
    decimals = statistics.median_high([decimals_for(figure) for figure in figures if figure.value] or [0])
    is_fine_gap = any(figure.metric in GAPS and (figure.margin or 0) < _FINE_GAP for figure in figures)
    return max(decimals, 1) if is_fine_gap else decimals


def column(figures: Sequence[Figure | None], decimals: int | None = None, signed: bool = False) -> list[str]:
    """With one precision. If any figure needs its ±, all get it."""
    known = [figure for figure in figures if figure and figure.value is not None]
    decimals = column_decimals(known) if decimals is None else decimals
    has_margins = not all(is_settled(figure, decimals) for figure in known)

    def cell(figure: Figure) -> str:
        value = plain(figure, decimals, signed)
        return f"{value} {margin(figure, decimals)}".strip() if has_margins and figure.margin != 0 else value

    return [cell(figure) if figure else "-" for figure in figures]


def in_minutes(figure: Figure) -> str:
    told = numbers.told(figure)
    return f"{told} minute" if told == "1" else f"{told} minutes"
