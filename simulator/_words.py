"""Figures as text, rounded to what their intervals support."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from simulator._document import Row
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


def is_rate(metric: str) -> bool:
    return metric in ("seat_gap", "treat_chance") or metric.endswith("_rate") or "win_rate_" in metric


def metric_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def margin(row: Row) -> float | None:
    if row["value"] is None or row["low"] is None or row["high"] is None:
        return None
    return max(row["value"] - row["low"], row["high"] - row["value"])


def _decimals(row: Row, most: int) -> int:
    """Enough to show the margin's first digit."""
    half = margin(row)
    if half is None:
        return 0 if is_rate(row["metric"]) else 1
    if row["games"] is not None and (
        not half or (row["metric"].startswith("turns_") and row["metric"] != "turns_mean")
    ):
        return min(most, 0 if float(row["value"]).is_integer() and not is_rate(row["metric"]) else 2)
    if not half:
        return min(most, 4)
    return min(max(-math.floor(math.log10(half * (100 if is_rate(row["metric"]) else 1) / 1.05)), 0), most)


def number(row: Row, column: str = "value", most: int = 6, signed: bool = False, unit: bool = True) -> str:
    value = row[column]
    if value is None:
        return "-"
    rate, decimals = is_rate(row["metric"]), _decimals(row, most)
    decimals *= value != 0 or column != "value"
    value = round(value * (100 if rate else 1), decimals) + 0.0
    return f"{value:{'+' if signed and value else ''},.{decimals}f}{'%' if rate and unit else ''}"


def interval(row: Row, most: int = 6, unit: bool = True) -> str:
    if row["value"] is None:
        return ""
    if row["games"] is None:
        return "exact"
    low, high = ("?" if row[end] is None else number(row, end, most, unit=unit) for end in ("low", "high"))
    return f"{low} to {high}"


def with_margin(row: Row, most: int = 6, signed: bool = False, unit: bool = True) -> str:
    """As in "78.41 ±0.03". A lopsided interval is written out."""
    half = margin(row)
    text = number(row, most=most, signed=signed, unit=unit)
    if row["value"] is None or half == 0:
        return text
    is_step = row["metric"].endswith(("_median", "_p95", "_p99")) and half is not None and half <= 0.05 * row["value"]
    if half is None or (half > 0.75 * (row["high"] - row["low"]) and not is_step):
        ends = interval(row, most, unit)
        return text if ends == f"{text} to {text}" else f"{text} ({ends})"
    step = 10.0 ** -_decimals(row, most) / (100 if is_rate(row["metric"]) else 1)
    if half < step / 50:  # Far below the last digit shown.
        return text
    return f"{text} ±{number({**row, 'half': max(half, step)}, 'half', most, unit=False)}"


def moved(row: Row, brief: bool = False) -> str:
    """A difference, as in "games are 4.26 ±0.03 turns shorter (from 78.41 to 74.15)"."""
    falls = row["value"] < 0
    amount = {**row, "value": -row["value"], "low": -row["high"], "high": -row["low"]} if falls else row
    size = (
        number(amount, most=1 if amount["value"] > 0.2 or is_rate(row["metric"]) else 2, unit=False)
        if brief
        else with_margin(amount, 2, unit=False)
    )
    sides = "" if brief else f" (from {number(row, 'base', 2)} to {number(row, 'changed', 2)})"
    if row["metric"] == "turns_mean":
        return f"games are {size} turns {'shorter' if falls else 'longer'}{sides}"
    owner = f"seat {row['seat']}'s" if row["seat"] else "the"
    unit = " points" * is_rate(row["metric"])
    return f"{owner} {metric_name(row['metric'])} {'falls' if falls else 'rises'} by {size}{unit}{sides}"


def listing(parts: Iterable[object], last: str = "and") -> str:
    words = [str(part) for part in parts]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def by_players(values: Mapping[int, Any]) -> str:
    """One value, or as in "9 with 2 or 3 players and 7 with 4"."""
    counts: dict[str, list[int]] = {}
    for count, value in values.items():
        counts.setdefault(spell(value), []).append(count)
    parts = [f"{value} with {listing(own, 'or')}" for value, own in counts.items()]
    return listing([f"{parts[0]} players", *parts[1:]]) if len(parts) > 1 else next(iter(counts))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def assignments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in values.items())


def quoted(text: str) -> str:
    """As one word of a command line."""
    return f'"{text}"' if " " in text else text


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
