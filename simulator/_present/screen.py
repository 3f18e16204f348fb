"""A document as plain data for a page. All its strings are text, never markup."""

import base64
from dataclasses import dataclass

from simulator._metrics.figures import find, known, of_metric
from simulator._present import charts, numbers, views, words
from simulator._present.brief import brief_table, first_of, main_metrics
from simulator._present.documents import CompareDocument, Document, RunDocument
from simulator._present.tables import Cells, is_numeric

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
class Headline:
    name: str
    value: str
    margin: str


@dataclass(frozen=True)
class Glance:
    """What a page draws itself, so that it can move."""

    headlines: list[Headline]
    length_title: str
    lengths: list[tuple[float, float]]
    rates: list[charts.RateChart]


@dataclass(frozen=True)
class Backdrop:
    """A baseline, to draw behind a glance."""

    lengths: list[tuple[float, float]]
    rates: dict[str, float]


@dataclass(frozen=True)
class Picture:
    png: str  # As base 64.
    is_wide: bool
    note: str


def screen_of(document: Document) -> Screen:
    about, table = document.about, brief_table(document)
    return Screen(
        f"{words.sentence(about.subject)}.",
        document.finding.split("\n"),
        about.warnings,
        document.lines,
        table,
        [is_numeric(column) for column in zip(*table, strict=True)],
        views.small_print(document, ""),
    )


def glance_of(document: RunDocument) -> Glance:
    figures, terms = document.figures, document.about.terms
    main = (find(figures, metric) or first_of(figures, metric) for metric in main_metrics(figures, terms))
    return Glance(
        [
            Headline(terms.heading_of(own), numbers.plain(own, 1), numbers.margin(own, 1))
            for own in known([figure for figure in main if figure])
        ],
        charts.length_title(figures),
        charts.length_curve(document.lengths, document.players),
        charts.rate_charts(document),
    )


def backdrop_of(document: CompareDocument) -> Backdrop:
    rates = known(of_metric(document.base.figures, "win_rate", "role_win_rate", "team_win_rate"))
    lengths = charts.length_curve(document.base.lengths, document.players)
    return Backdrop(lengths, {charts.name_of(rate): rate.known_value for rate in rates})


def pictures_of(document: Document) -> list[Picture]:
    """One a panel, so that a narrow screen can stack them."""
    from simulator._present.plots import canvas, pictures
    from simulator._present.plots.panels import panels_of

    found = []
    for panel in panels_of(document)[:_MOST_PANELS] if document.table() else ():
        with canvas.styled(pictures.wording(document)):
            drawn = pictures.arranged([panel], (_WIDE_INCHES if panel.is_wide else _PANEL_INCHES, panel.height + 0.3))
        found.append(Picture(base64.b64encode(canvas.picture_bytes(drawn, ".png")).decode(), panel.is_wide, panel.note))
    return found
