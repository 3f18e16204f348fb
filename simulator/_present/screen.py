"""A document as plain data for a page. All its strings are text, never markup."""

import base64
from dataclasses import dataclass

from simulator._present import numbers, words
from simulator._present.document import Document
from simulator._present.page_words import bot_label, for_the_page, in_page_words
from simulator._present.tables import Cells, are_numeric

_PANEL_INCHES, _WIDE_INCHES, _MOST_PANELS = 5.2, 8.0, 12


@dataclass(frozen=True)
class Screen:
    subject: str
    finding: list[str]
    warnings: list[str]
    lines: list[str]
    table: Cells
    are_numbers: list[bool]  # By column.
    notes: list[str]
    for_the_terminal: list[str]  # Sentences that need a command line.


@dataclass(frozen=True)
class Picture:
    png: str  # As base 64.
    is_wide: bool
    note: str


def screen_of(document: Document) -> Screen:
    about, table = document.about, document.brief_table()
    has_intervals = document.table() and not document.is_exact
    finding, warnings, lines, notes = parts = [
        for_the_page(texts)
        for texts in (
            document.finding.split("\n"),
            about.warnings,
            document.lines,
            [*about.notes, *([numbers.CONVENTION] if has_intervals else [])],
        )
    ]
    return Screen(
        in_page_words(f"{words.sentence(about.subject)}."), finding.texts, warnings.texts, lines.texts,
        [[in_page_words(bot_label(cell)) for cell in row] for row in table], are_numeric(table), notes.texts,
        [sentence for part in parts for sentence in part.for_the_terminal],
    )  # fmt: skip


def pictures_of(document: Document) -> list[Picture]:
    """One picture a panel, so that a narrow screen can stack them."""
    from simulator._present.plots import canvas, pictures
    from simulator._present.plots.panels import panels_of

    found = []
    for panel in panels_of(document)[:_MOST_PANELS] if document.table() else ():
        with canvas.styled(pictures.wording(document)):
            drawn = pictures.arranged([panel], (_WIDE_INCHES if panel.is_wide else _PANEL_INCHES, panel.height + 0.3))
        found.append(Picture(base64.b64encode(canvas.picture_bytes(drawn, ".png")).decode(), panel.is_wide, panel.note))
    return found
