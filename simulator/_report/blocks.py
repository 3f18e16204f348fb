"""The pieces that report.typ knows how to set."""

from collections.abc import Iterator
from typing import Any

from simulator._plots.figures import Panel
from simulator._results import views

Block = dict[str, Any]


def heading(text: str) -> Block:
    return {"kind": "heading", "text": text}


def paragraph(text: str, lead: str = "") -> Block:
    return {"kind": "paragraph", "text": text, "lead": lead}


def small(*sentences: str) -> Block:
    return {"kind": "small", "text": " ".join(sentences)}


def table(cells: list[list[str]]) -> Block:
    numeric = [views.is_numeric(column) for column in zip(*cells, strict=True)]
    return {"kind": "table", "header": cells[0], "rows": cells[1:], "numeric": numeric}


def pictures(panels: list[Panel]) -> Iterator[Block]:
    """One row of panels a block, so that a page can break between them."""
    step = 1 if any(panel.is_wide for panel in panels) else 2
    for at in range(0, len(panels), step):
        yield {"kind": "picture", "panels": panels[at : at + step]}
