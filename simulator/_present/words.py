"""Figures as text, rounded to what their intervals support."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from simulator._measures.figures import Difference, Figure
from simulator._model.parsing import spell

_NAMES = {
    "turns_mean": "mean length in turns",
    "turns_median": "median length in turns",
    "turns_p95": "95th percentile of the length in turns",
    "rounds_mean": "mean length in rounds",
    "minutes_mean": "mean length in minutes",
    "minutes_p95": "95th percentile of the length in minutes",
    "seat_gap": "gap between the best and the worst seat",
    "win_rate": "win rate",
    "team_win_rate": "team's win rate",
    "score_mean": "mean score",
    "unfinished_rate": "share of unfinished games",
}


def metric_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def metric_of_seat(figure: Figure) -> str:
    return f"{figure.metric} of seat {figure.seat}" if figure.seat else figure.metric


def by_times_met(figures: Iterable[Figure], event: str) -> dict[str, Figure]:
    """A player's win rates after meeting an event "0", "1", ... times, as far as that happened."""
    named = ((re.fullmatch(rf"win_rate_after_(\d(?:_or_more)?)_{event}", figure.metric), figure) for figure in figures)
    return {match[1].replace("_", " "): figure for match, figure in named if match and figure.games}


def _scale(figure: Figure) -> int:
    return 100 if figure.is_rate else 1


def _decimals(figure: Figure, most: int) -> int:
    """Enough to show the margin's first digit."""
    half = figure.margin
    if half is None:
        return 0 if figure.is_rate else 1
    is_whole_turns = figure.metric.startswith("turns_") and figure.metric != "turns_mean"
    if figure.games is not None and (not half or is_whole_turns):
        return min(most, 0 if float(figure.known_value).is_integer() and not figure.is_rate else 2)
    if not half:
        return min(most, 4)
    return min(max(-math.floor(math.log10(half * _scale(figure) / 1.05)), 0), most)


def rounded_like(figure: Figure, amount: float | None, most: int = 6, signed: bool = False, unit: bool = True) -> str:
    """An amount with as many decimals as the figure's interval supports, up to `most`."""
    if amount is None:
        return "-"
    decimals = _decimals(figure, most)
    shown = round(amount * _scale(figure), decimals) + 0.0
    return f"{shown:{'+' if signed and shown else ''},.{decimals}f}{'%' if figure.is_rate and unit else ''}"


def number(figure: Figure, most: int = 6, signed: bool = False, unit: bool = True) -> str:
    if figure.value == 0:
        return "0%" if figure.is_rate and unit else "0"
    return rounded_like(figure, figure.value, most, signed, unit)


def interval(figure: Figure, most: int = 6, unit: bool = True) -> str:
    if figure.value is None:
        return ""
    if figure.games is None:
        return "exact"
    low, high = (
        "?" if end is None else rounded_like(figure, end, most, unit=unit) for end in (figure.low, figure.high)
    )
    return f"{low} to {high}"


def with_margin(figure: Figure, most: int = 6, signed: bool = False, unit: bool = True) -> str:
    """As in "78.41 ±0.03". A lopsided interval is written out."""
    half, text = figure.margin, number(figure, most, signed, unit)
    if figure.value is None or half == 0:
        return text
    is_step = figure.metric.endswith(("_median", "_p95", "_p99")) and half is not None and half <= 0.05 * figure.value
    if half is None or (half > 0.75 * (figure.highest - figure.lowest) and not is_step):
        ends = interval(figure, most, unit)
        return text if ends == f"{text} to {text}" else f"{text} ({ends})"
    step = 10.0 ** -_decimals(figure, most) / _scale(figure)
    if half < step / 50:  # Far below the last digit shown.
        return text
    return f"{text} ±{rounded_like(figure, max(half, step), most, unit=False)}"


def moved(move: Difference, brief: bool = False) -> str:
    """As in "games are 4.26 ±0.03 turns shorter (from 78.41 to 74.15)"."""
    falls = move.known_value < 0
    amount = replace(move, value=-move.known_value, low=-move.highest, high=-move.lowest) if falls else move
    if brief:
        size, sides = number(amount, most=1 if amount.known_value > 0.2 or move.is_rate else 2, unit=False), ""
    else:
        size = with_margin(amount, 2, unit=False)
        sides = f" (from {rounded_like(move, move.base, 2)} to {rounded_like(move, move.changed, 2)})"
    if move.metric == "turns_mean":
        return f"games are {size} turns {'shorter' if falls else 'longer'}{sides}"
    owner = f"seat {move.seat}'s" if move.seat else "the"
    unit = " points" if move.is_rate else ""
    return f"{owner} {metric_name(move.metric)} {'falls' if falls else 'rises'} by {size}{unit}{sides}"


def listing(parts: Iterable[object], last: str = "and") -> str:
    words = [str(part) for part in parts]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def by_players(values: Mapping[int, object]) -> str:
    """One value, or as in "9 with 2 or 3 players and 7 with 4"."""
    counts: dict[str, list[int]] = {}
    for count, value in values.items():
        counts.setdefault(spell(value), []).append(count)
    parts = [f"{value} with {listing(own, 'or')}" for value, own in counts.items()]
    return listing([f"{parts[0]} players", *parts[1:]]) if len(parts) > 1 else next(iter(counts))


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(noun, count)}"


def assignments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in values.items())


def quoted(text: str) -> str:
    """As one word of a command line."""
    return f'"{text}"' if " " in text else text


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def mid_sentence(text: str) -> str:
    return text[:1].lower() + text[1:]


def first_sentence(text: str) -> str:
    """Without its full stop."""
    return text.partition(". ")[0].rstrip(".")
