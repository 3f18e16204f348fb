"""A document for reading: in a terminal, as Markdown or in a notebook."""

import html
import re
import textwrap

from simulator._present import numbers, words
from simulator._present.document import Document
from simulator._present.tables import Cells, aligned, are_numeric, fitted

WIDTH = 99


def context(document: Document) -> str:
    """What must go along wherever the figures go."""
    about = document.about
    return " ".join([f"{about.title}: {about.subject}.", *about.warnings, *about.notes])


def small_print(document: Document, more: str) -> str:
    if not (figures := len(document.table())):
        return " ".join(document.about.notes)
    convention = "" if document.is_exact else numbers.CONVENTION
    pointer = more.format(words.counted(figures, "figure")) if figures > 1 else ""
    return words.joined(*document.about.notes, convention, pointer)


def _wrapped(text: str, width: int | None) -> str:
    """Indented lines keep their spacing."""
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        if width and line[:1] != " "
        else line
        for line in text.split("\n")
    )


def as_text(document: Document, every_row: bool = False, width: int | None = None, more: str = ".table") -> str:
    """Sentences are wrapped only to a `width`, so that a pipe gets each on one line."""
    about = document.about
    parts = [f"{about.title}: {about.subject}", document.finding]
    parts += ["\n".join(f"Warning: {warning}" for warning in about.warnings), "\n".join(document.lines)]
    parts = [_wrapped(part, width) for part in parts]
    if story := document.story():
        parts.append("\n".join(story))
    elif every_row and document.table():
        parts.append("\n".join(aligned(document.whole_table())))
    elif cells := document.brief_table():
        parts.append("\n".join(aligned(fitted(cells, width or WIDTH))))
    last = small_print(document, "" if every_row else f"{more} lists its {{}}.")
    return "\n\n".join(filter(None, [*parts, _wrapped(last, width or WIDTH)]))


def _escaped(text: str) -> str:
    """Text that stays text in Markdown. An underscore inside a word is harmless."""
    text = re.sub(r"[\\`*\[\]|#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(text, quote=False))
    return " ".join(text.split())


def _markdown_table(cells: Cells) -> str:
    header, *rows = ([_escaped(cell) for cell in row] for row in cells)
    rule = ["---:" if is_right else "---" for is_right in are_numeric(cells)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def as_markdown(document: Document) -> str:
    about = document.about
    parts = [f"### {_escaped(about.title)}", *map(_escaped, document.finding.split("\n"))]
    parts += [f"**Warning:** {_escaped(warning)}" for warning in about.warnings]
    if document.lines:
        lines = (f"\n      {line}" if line.startswith(" ") else f"- {_escaped(line)}" for line in document.lines)
        parts.append("\n".join(lines))
    if document.rows:
        parts.append(_markdown_table(document.whole_table()))
    parts.append(_escaped(" ".join([words.sentence(about.subject) + ".", *about.notes])))
    return "\n\n".join(parts) + "\n"


def as_html(document: Document) -> str:
    def tag(name: str, text: str) -> str:
        return f"<{name}>{html.escape(text)}</{name}>"

    about = document.about
    header, *rows = document.brief_table() or [[]]
    head = "".join(tag("th", cell) for cell in header)
    body = "".join(f"<tr>{''.join(tag('td', cell) for cell in row)}</tr>" for row in rows)
    return "".join(
        [
            '<div class="tex2jax_ignore mathjax_ignore">',  # Or a notebook reads what lies between two $ as maths.
            f"<p>{tag('b', about.title)}: {html.escape(about.subject)}</p>",
            *(tag("p", paragraph) for paragraph in document.finding.split("\n")),
            *(f"<p><b>Warning:</b> {html.escape(warning)}</p>" for warning in about.warnings),
            tag("pre", "\n".join(document.lines)) if document.lines else "",
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if rows else "",
            f"<p>{tag('small', small_print(document, '.table lists its {}.'))}</p></div>",
        ]
    )
