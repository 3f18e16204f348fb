"""How panels make a picture, with its title and footer."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure as MatplotlibFigure

from simulator._errors import unknown
from simulator._present import words
from simulator._present.documents import Document, ExactDocument, ReportDocument
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, panels_of

_MOST_PANELS = 24


def arranged(panels: list[Panel], width: float, extra_height: float = 0) -> canvas.Picture:
    """Two panels a row, unless they are wide."""
    columns = 1 if len(panels) == 1 or any(panel.is_wide for panel in panels) else 2
    rows = [panels[at : at + columns] for at in range(0, len(panels), columns)]
    heights = [max(panel.height for panel in row) for row in rows]
    with canvas.styled():
        picture = canvas.Picture((width, sum(heights) + extra_height), layout="constrained")
        grid = picture.add_gridspec(len(rows), columns, height_ratios=heights, wspace=0.05, hspace=0.06)
        for at, row in enumerate(rows):
            for column, panel in enumerate(row):
                panel.draw(picture.add_subplot(grid[at, column] if len(row) > 1 else grid[at, :]))
    return picture


def plot(document: Document, kind: str | None = None, ax: Axes | None = None) -> MatplotlibFigure:
    if isinstance(document, ReportDocument):
        if kind and kind not in document.parts:
            raise unknown("part of the report", kind, document.parts)
        return plot(document.parts[kind or next(iter(document.parts))], None, ax)
    panels = panels_of(document, kind)
    if ax is not None:
        panels[0].draw(ax)
        return ax.get_figure(root=True)  # type: ignore[return-value]
    width = 7.2 if len(panels) == 1 else 10
    title = canvas.text(document.about.title, int(width * 8))
    footer = canvas.text(_footer(document, panels), int(width * 16.5))
    picture = arranged(panels[:_MOST_PANELS], width, 0.7 + 0.14 * footer.count("\n") + 0.25 * title.count("\n"))
    with canvas.styled():
        picture.suptitle(title, x=0.01, ha="left", fontsize=13, fontweight="bold")
        picture.supxlabel(footer, x=0.01, ha="left", fontsize=7.5, color=canvas.GREY)
    return picture


def _footer(document: Document, panels: list[Panel]) -> str:
    about = document.about
    told = [f"{words.sentence(about.subject)}."]
    if not isinstance(document, ExactDocument):
        told.append("Bars, bands and ± are 95% intervals.")
    if len(panels) > _MOST_PANELS:
        told.append(f"Only the first {_MOST_PANELS} of {len(panels)} panels are shown.")
    return " ".join([*told, *about.warnings[-3:], *about.notes, *(panel.note for panel in panels if panel.note)])
