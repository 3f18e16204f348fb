"""The pieces that report.typ knows how to set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from simulator._present.plots.panels import Panel, in_rows
from simulator._present.tables import Cells


@dataclass(frozen=True)
class Block:
    kind: ClassVar[str]  # Its name in report.typ.
    sticky: bool = field(default=False, kw_only=True)  # Whether it stays on one page with the next.


@dataclass(frozen=True)
class TextBlock(Block):
    text: str


class Heading(TextBlock):
    kind = "heading"


@dataclass(frozen=True)
class Paragraph(TextBlock):
    kind = "paragraph"
    lead: str = ""  # In bold, before the text.


class SmallPrint(TextBlock):
    kind = "small"


class CommandLine(TextBlock):
    kind = "code"


@dataclass(frozen=True)
class TextTable(Block):
    kind = "table"
    cells: Cells


@dataclass(frozen=True)
class PanelRow(Block):
    kind = "picture"
    panels: list[Panel]
    extra_heights: Sequence[float] = (0,)  # Inches. The first page takes the first that fits.


def panel_rows(panels: list[Panel]) -> Iterator[Block]:
    """One block a row, so that a page can break between them."""
    return map(PanelRow, in_rows(panels))
