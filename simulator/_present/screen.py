"""A document as plain data for a page. All its strings are text, never markup."""

import base64
from dataclasses import dataclass

from simulator._present import views, words
from simulator._present.document import Document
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
    small_print: str


@dataclass(frozen=True)
class Picture:
    png: str  # As base 64.
    is_wide: bool
    note: str


def screen_of(document: Document) -> Screen:
    about, table = document.about, document.brief_table()
    subject, finding = f"{words.sentence(about.subject)}.", document.finding.split("\n")
    small_print = views.small_print(document, "")
    return Screen(subject, finding, about.warnings, document.lines, table, are_numeric(table), small_print)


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
