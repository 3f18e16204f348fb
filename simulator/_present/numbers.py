"""Figures as text, no finer than anyone would act on. A figure shows its ± unless its last digit is right within 1."""

import math
import statistics
from collections.abc import Sequence

from simulator._metrics.definitions import Quantity, definition_of
from simulator._metrics.figures import Difference, Figure

CONVENTION = "Figures hold to their ±, or else to 1 in the last digit (95%)."
_MOST_DECIMALS = 6
_NEGLIGIBLE = 0.1  # A margin is rounded up, unless it is over by less than this part of the last digit.
_FINE_GAP = 0.01  # Gaps are small, so a column of them gets a decimal if they are known so well.
_LOPSIDED = 0.75  # An interval is written out if more than this part of it lies on one side of the value.


def _scale(figure: Figure) -> int:
    return 100 if figure.is_rate else 1


def in_points(figure: Figure) -> bool:
    """A difference between two rates is told in points."""
    return figure.quantity is Quantity.GAP or (figure.is_rate and isinstance(figure, Difference))


def _points(quantity: Quantity, is_one: bool) -> str:
    """The unit of a difference between rates. Plain "points" would be taken for a score."""
    if quantity is Quantity.GAP:
        return "win in 100" if is_one else "wins in 100"
    return "percentage point" if is_one else "percentage points"


def decimals_for(figure: Figure) -> int:
    size = abs(figure.value or 0) * _scale(figure)
    if figure.games is None:
        return 1 if figure.is_rate else 2
    fixed = None if figure.is_event else definition_of(figure.metric).decimals
    if fixed is not None or not size:
        return fixed or 0
    if figure.is_rate:
        wanted = 0 if 2 <= size <= 98 or size == 100 else 1
    elif figure.quantity is Quantity.MINUTES:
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


def plain(figure: Figure, decimals: int | None = None, signed: bool = False, in_prose: bool = False) -> str:
    """The value alone. What is not quite nothing, or not quite all, does not round to it."""
    if figure.value is None:
        return "-"
    decimals = decimals_for(figure) if decimals is None else decimals
    value, step = figure.value * _scale(figure), 10.0**-decimals
    if not signed and 0 < value < step / 2 and figure.highest * _scale(figure) < step:
        return f"{'under ' if in_prose else '<'}{_digits(step, decimals)}{_percent(figure)}"
    if _percent(figure) and 100 - step / 2 < value < 100 and figure.lowest * 100 > 100 - step:
        return f"{'over ' if in_prose else '>'}{_digits(100 - step, decimals)}%"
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
    decimals = 0 if _percent(figure) and figure.value == 1 else decimals
    text = plain(figure, decimals, signed, in_prose=True)
    if not is_settled(figure, decimals):
        text += f" {margin(figure, decimals)}"
    if unit and in_points(figure) and figure.value is not None:
        return f"{text} {_points(figure.quantity, text in ('1', 'under 1'))}"
    return text


def decimals_apart(first: Figure, second: Figure) -> int:
    """One precision for both, and enough to tell them apart."""
    decimals = min((decimals_for(figure) for figure in (first, second) if figure.value), default=0)
    if all(figure.value and abs(figure.value) * _scale(figure) < 1 for figure in (first, second)):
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


def bound(end: float, quantity: Quantity, is_delta: bool = False) -> str:
    if quantity is Quantity.GAP or (quantity is Quantity.SHARE and is_delta):
        return f"{hundredths(end)} {_points(quantity, abs(end) == 0.01)}"
    return percent_as_given(end) if quantity is Quantity.SHARE else f"{end:g}"


def column_decimals(figures: Sequence[Figure]) -> int:
    decimals = statistics.median_high([decimals_for(figure) for figure in figures if figure.value] or [0])
    is_fine_gap = any(figure.is_gap and (figure.margin or 0) < _FINE_GAP for figure in figures)
    return max(decimals, 1) if is_fine_gap else decimals


def column(figures: Sequence[Figure | None], decimals: int | None = None, signed: bool = False) -> list[str]:
    """Cells with one precision. If any figure needs its ±, all get it."""
    known = [figure for figure in figures if figure and figure.value is not None]
    decimals = column_decimals(known) if decimals is None else decimals
    has_margins = not all(is_settled(figure, decimals) for figure in known)

    def text(figure: Figure) -> str:
        value = plain(figure, decimals, signed)
        return f"{value} {margin(figure, decimals)}".strip() if has_margins and figure.margin != 0 else value

    return [text(figure) if figure else "-" for figure in figures]


def cell(figure: Figure, decimals: int | None = None, signed: bool = False) -> str:
    """With the digits and the ± that `told` gives it."""
    decimals = decimals_for(figure) if decimals is None else decimals
    text = plain(figure, decimals, signed)
    return text if is_settled(figure, decimals) else f"{text} {margin(figure, decimals)}"


def in_minutes(figure: Figure, decimals: int | None = None) -> str:
    amount = told(figure, decimals)
    return f"{amount} minute" if amount == "1" else f"{amount} minutes"


def fixed(value: float, decimals: int = 0, separator: str = ",") -> str:
    return f"{value:{separator}.{decimals}f}"


def percent(share: float, decimals: int = 0) -> str:
    """For a share that has no interval, such as a fair one."""
    return f"{share:.{decimals}%}"


def hundredths(share: float) -> str:
    """With all its digits, for a number that somebody has chosen, such as a bound or a tick on an axis."""
    return f"{round(100 * share, 9) + 0:g}"


def percent_as_given(share: float) -> str:
    return f"{hundredths(share)}%"


def significant(value: float, digits: int) -> str:
    return f"{value:.{digits}g}"


def roughly(count: int) -> int:
    return int(float(significant(count, 2)))


def small_amount(amount: float) -> str:
    """Rounds an amount that is above 0, and never to 0."""
    return f"{amount:.1f}" if amount >= 0.1 else f"{max(amount, 0.01):.2f}"


def upper_end(figure: Figure) -> str:
    """The upper end of its interval, rounded up."""
    most = max(figure.highest, 0) * _scale(figure)
    return f"{most + 0.005:.2f}" if most < 0.1 else f"{most + 0.05:.1f}"


def widest_margin(figures: Sequence[Figure], decimals: int) -> str:
    """One ± for them all, rounded up. Empty if none needs any."""
    loose = [(figure.margin or 0) * _scale(figure) for figure in figures if not is_settled(figure, decimals)]
    return f"±{math.ceil(max(loose) * 10**decimals) / 10**decimals:g}" if any(loose) else ""
