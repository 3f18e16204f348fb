"""A document for reading: in a terminal, as Markdown or in a notebook."""

import html
import re
import textwrap

from simulator._present import words
from simulator._present.documents import Document, ReplayDocument
from simulator._present.tables import Cells, aligned, is_numeric, short_table, whole_table

_MOST_SHOWN = 120


def context(document: Document) -> str:
    """What must go along wherever the figures go."""
    about = document.about
    return " ".join([f"{about.title}: {about.subject}.", *about.warnings, *about.notes])


def _shortened(cells: Cells) -> Cells:
    if len(cells) <= _MOST_SHOWN + 1:
        return cells
    return [*cells[: _MOST_SHOWN + 1], [f"... {len(cells) - _MOST_SHOWN - 1:,} more", *[""] * (len(cells[0]) - 1)]]


def as_text(document: Document) -> str:
    about = document.about
    parts = [f"{about.title}: {about.subject}", document.finding]
    parts += [f"Warning: {warning}" for warning in about.warnings]
    if document.lines:
        parts.append("\n".join(document.lines))
    if isinstance(document, ReplayDocument):
        parts.append("\n".join(f"{turn.turn:>4}. Seat {turn.seat} {turn.text}" for turn in document.turns))
    elif document.rows:
        parts.append("\n".join(aligned(_shortened(short_table(document)))))
    if about.notes:
        parts.append(textwrap.fill(" ".join(about.notes), 110, break_long_words=False, break_on_hyphens=False))
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    """Text that stays text in Markdown. An underscore inside a word is harmless."""
    text = re.sub(r"[\\`*\[\]|#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(text, quote=False))
    return " ".join(text.split())


def _markdown_table(cells: Cells) -> str:
    header, *rows = ([_escaped(cell) for cell in row] for row in cells)
    rule = ["---:" if is_numeric(column) else "---" for column in zip(*cells, strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def as_markdown(document: Document) -> str:
    about = document.about
    parts = [f"### {_escaped(about.title)}", _escaped(document.finding)]
    parts += [f"**Warning:** {_escaped(warning)}" for warning in about.warnings]
    if document.lines:
        lines = (f"\n      {line}" if line.startswith(" ") else f"- {_escaped(line)}" for line in document.lines)
        parts.append("\n".join(lines))
    if document.rows:
        parts.append(_markdown_table(whole_table(document)))
    parts.append(_escaped(" ".join([words.sentence(about.subject) + ".", *about.notes])))
    return "\n\n".join(parts) + "\n"


def as_html(document: Document) -> str:
    def tag(name: str, text: str) -> str:
        return f"<{name}>{html.escape(text)}</{name}>"

    about = document.about
    header, *rows = _shortened(short_table(document))
    head = "".join(tag("th", cell) for cell in header)
    body = "".join(f"<tr>{''.join(tag('td', cell) for cell in row)}</tr>" for row in rows)
    return "".join(
        [
            '<div class="tex2jax_ignore mathjax_ignore">',  # Or a notebook reads what lies between two $ as maths.
            f"<p>{tag('b', about.title)}: {html.escape(about.subject)}</p>",
            tag("p", document.finding),
            *(f"<p><b>Warning:</b> {html.escape(warning)}</p>" for warning in about.warnings),
            tag("pre", "\n".join(document.lines)) if document.lines else "",
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if rows else "",
            f"<p>{tag('small', ' '.join(about.notes))}</p></div>",
        ]
    )
