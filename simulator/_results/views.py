"""A result for reading: its table as rounded text, for a terminal, Markdown or a notebook."""

import html
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from simulator import _words as words
from simulator._document import FIGURE_COLUMNS, Document, Row, distinct, where
from simulator._model.parsing import spell

Cells = list[list[str]]  # The first row is the header.
_MOST_SHOWN = 120
_SWEEP_METRICS = ("turns_mean", "minutes_mean", "team_win_rate", "win_rate", "score_mean", "seat_gap")


def _text(value: Any) -> str:
    return "" if value is None else spell(value)


def whole_table(document: Document, rows: list[Row] | None = None) -> Cells:
    """Every row, in the table's own shape."""
    rows = document.rows if rows is None else rows
    if document.command == "replay":
        return [["turn", "seat", "what happens"], *([str(row["turn"]), str(row["seat"]), row["text"]] for row in rows)]
    is_paired = document.is_paired
    sides = ["base", "changed"] * is_paired
    labels = [name for name in document.columns if name not in (*FIGURE_COLUMNS, *sides)]
    last = [name for name in labels if name in ("effect", "verdict", "meets")]
    first = [name for name in labels if name not in last] + ["metric"] + ["seat"] * any(row["seat"] for row in rows)
    cells = [[*first, *sides, "difference" if is_paired else "value", "95% interval", "games", *last]]
    for row in rows:
        cells.append(
            [
                *(_text(row[name]) for name in first),
                *(words.number(row, side) for side in sides),
                words.number(row, signed=is_paired),
                words.interval(row),
                "" if row["games"] is None else f"{row['games']:,}",
                *(_text(row[name]) for name in last),
            ]
        )
    return cells


def short_table(document: Document) -> Cells:
    """What is worth a screen."""
    rows = document.rows
    if document.command == "sweep" and rows:
        return _sweep(document)
    if document.command == "tournament" and len(distinct(where(rows, metric="win_rate"), "strategy", "opponent")) > len(
        distinct(rows, "strategy")
    ):
        return _tournament(where(rows, metric="win_rate"))
    if document.command in ("compare", "impact"):
        rows = [row for row in rows if row["base"] or row["changed"]]
        if len(distinct(rows, *(["mechanic", "variant"] if document.command == "impact" else []))) > 1:
            rows = [row for row in rows if row["metric"] in (*_SWEEP_METRICS, "unfinished_rate")]
    elif document.command in ("run", "report"):
        never = {row["metric"] for row in where(rows, seat=None, value=0)}
        rows = [
            r
            for r in rows
            if not r["metric"].startswith("leader_win_rate_") and not (r["seat"] and r["metric"] in never)
        ]
    return whole_table(document, rows)


def _sweep(document: Document) -> Cells:
    names = list(document.settings["vary"])
    points: dict[tuple[Any, ...], dict[str, Row]] = {}
    for row in document.rows:
        if row["seat"] in (None, 1):
            points.setdefault(tuple(row[name] for name in names), {}).setdefault(row["metric"], row)
    metrics = [metric for metric in _SWEEP_METRICS if any(metric in point for point in points.values())]
    metrics += ["unfinished_rate"] * any(point["unfinished_rate"]["value"] for point in points.values())
    cells = [
        [
            *names,
            *(f"{metric}, seat 1" if metric in ("win_rate", "score_mean") else metric for metric in metrics),
            "games",
        ]
    ]
    for values, point in points.items():
        figures = [words.with_margin(point[metric]) if metric in point else "" for metric in metrics]
        cells.append([*map(_text, values), *figures, f"{point['unfinished_rate']['games']:,}"])
    return cells


def _tournament(rows: list[Row]) -> Cells:
    names = [name for (name,) in distinct(rows, "strategy")]
    figures = {(row["strategy"], row["opponent"]): words.with_margin(row) for row in rows}
    return [
        ["win rate against a table of", *names],
        *([name, *(figures[name, other] for other in names)] for name in names),
    ]


def _shortened(cells: Cells) -> Cells:
    if len(cells) <= _MOST_SHOWN + 1:
        return cells
    return [*cells[: _MOST_SHOWN + 1], [f"... {len(cells) - _MOST_SHOWN - 1:,} more", *[""] * (len(cells[0]) - 1)]]


def is_numeric(column: Sequence[str]) -> bool:
    return all(re.match(r"[-+\d?]|$|\.\.\.", cell) for cell in column[1:])


def aligned(cells: Cells, numbers: bool = True) -> list[str]:
    columns = []
    for column in zip(*cells, strict=True):
        width, pad = max(map(len, column)), str.rjust if numbers and is_numeric(column) else str.ljust
        columns.append([pad(cell, width) for cell in (column[0], "-" * width, *column[1:])])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 110, break_long_words=False, break_on_hyphens=False)


def as_text(document: Document) -> str:
    parts = [f"{document.title}: {document.subject}", document.finding]
    parts += [f"Warning: {warning}" for warning in document.warnings]
    if document.lines:
        parts.append("\n".join(document.lines))
    if document.command == "replay":
        parts.append("\n".join(f"{row['turn']:>4}. Seat {row['seat']} {row['text']}" for row in document.rows))
    elif document.rows:
        parts.append("\n".join(aligned(_shortened(short_table(document)))))
    return "\n\n".join([*parts, *[_wrapped(" ".join(document.notes))] * bool(document.notes)])


def _escaped(text: str) -> str:
    """Text that stays text in Markdown. An underscore inside a word is harmless."""
    text = re.sub(r"[\\`*\[\]|#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(text, quote=False))
    return " ".join(text.split())


def as_markdown(document: Document) -> str:
    cells = whole_table(document)
    rule = ["---:" if is_numeric(column) else "---" for column in zip(*cells, strict=True)]
    table = [
        f"| {' | '.join(row)} |" for row in (map(_escaped, cells[0]), rule, *(map(_escaped, row) for row in cells[1:]))
    ]
    parts = [f"### {_escaped(document.title)}", _escaped(document.finding)]
    parts += [f"**Warning:** {_escaped(warning)}" for warning in document.warnings]
    parts += [
        "\n".join(f"\n      {line}" if line.startswith(" ") else f"- {_escaped(line)}" for line in document.lines)
    ] * bool(document.lines)
    parts += ["\n".join(table)] * bool(document.rows)
    return "\n\n".join([*parts, _escaped(" ".join([words.sentence(document.subject) + ".", *document.notes]))]) + "\n"


def as_html(document: Document) -> str:
    def tag(name: str, text: str) -> str:
        return f"<{name}>{html.escape(text)}</{name}>"

    header, *rows = _shortened(short_table(document))
    head = "".join(tag("th", cell) for cell in header)
    body = "".join(f"<tr>{''.join(tag('td', cell) for cell in row)}</tr>" for row in rows)
    return "".join(
        [
            '<div class="tex2jax_ignore mathjax_ignore">',  # Or a notebook reads what lies between two $ as maths.
            f"<p>{tag('b', document.title)}: {html.escape(document.subject)}</p>",
            tag("p", document.finding),
            *(f"<p><b>Warning:</b> {html.escape(warning)}</p>" for warning in document.warnings),
            tag("pre", "\n".join(document.lines)) if document.lines else "",
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if rows else "",
            f"<p>{tag('small', ' '.join(document.notes))}</p></div>",
        ]
    )
