"""The tidy table from other angles: one metric, or one row a design."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulator._errors import FairdiceError, suggest, unknown
from simulator._metrics.figures import FIGURE_COLUMNS
from simulator._sheets.names import keys_for

if TYPE_CHECKING:
    import pandas as pd

_OF_A_FIGURE = (*FIGURE_COLUMNS, "base", "changed", "effect", "target", "verdict")


class UnknownMetric(FairdiceError, KeyError):
    __str__ = ValueError.__str__


def _labels(table: "pd.DataFrame", parties: Sequence[str]) -> list[str]:
    """The columns that say which design a row is of."""
    return [
        name
        for name in table
        if name not in (*_OF_A_FIGURE, *parties) and (name != "opponent" or table[name].notna().any())
    ]


def metrics_in(table: "pd.DataFrame") -> list[str]:
    return list(dict.fromkeys(table.get("metric", [])))


def values_of(table: "pd.DataFrame", metric: object, parties: Sequence[str]) -> "float | pd.Series":
    if metric not in metrics_in(table):
        raise UnknownMetric(f"This result has no metric {metric!r}. {suggest(metric, metrics_in(table))}")
    rows = table[table.metric == metric]
    # An event's figure is the whole table's, with or without `detail`. Roles come before seats.
    if rows.seat.isna().any():
        rows = rows[rows.seat.isna()]
    keys = [
        *(name for name in _labels(table, parties) if name not in ("choice", "option") or rows[name].notna().any()),
        *(name for name in parties if name in rows and rows[name].notna().any()),
        *(["seat"] if rows.seat.notna().any() else []),
    ]
    return rows.set_index(keys).value.rename(metric) if keys else float(rows.value.iloc[0])


def wide(table: "pd.DataFrame", values: str, parties: Sequence[str]) -> "pd.DataFrame":
    import pandas as pd

    if "metric" not in table:
        raise FairdiceError("A replay has no figures to spread out. Its table has one row a turn.")
    offered = [name for name in table if name in _OF_A_FIGURE and name not in ("metric", "seat")]
    if values not in offered:
        raise unknown("column", values, offered)
    labels, rows = _labels(table, parties), dict[tuple[object, ...], dict[str, object]]()
    keys = table[labels].astype(object).where(table[labels].notna(), None).to_numpy().tolist()
    owners = [f"seat{seat}_" if seat is not pd.NA else "" for seat in table.seat]
    for name in set(parties) & set(table):
        named = [*dict.fromkeys(who for who in table[name] if isinstance(who, str))]
        prefixes = {who: f"{key}_" for who, key in zip(named, keys_for(named), strict=True)}
        owners = [prefixes.get(who, prefix) for prefix, who in zip(owners, table[name], strict=True)]
    for key, metric, owner, value in zip(keys, table.metric, owners, table[values], strict=True):
        rows.setdefault(tuple(key), {})[owner + metric] = value
    index = pd.DataFrame(list(rows), columns=labels).set_index(labels).index if labels else None
    return pd.DataFrame(list(rows.values()), index=index)
