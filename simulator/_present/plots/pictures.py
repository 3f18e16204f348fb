"""How panels make a picture, with its title and footer."""

from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.text import Text

from simulator._errors import FairdiceError
from simulator._model.parsing import real_number
from simulator._present import words
from simulator._present.document import Document
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, in_rows, panels_of

Size = tuple[float, float]  # Inches.
Maker = Callable[[Size], MatplotlibFigure]
_MOST_PANELS = 24


def detached(size: Size) -> MatplotlibFigure:
    return canvas.NotebookFigure(size, layout="constrained")


def in_pyplot(size: Size) -> MatplotlibFigure:
    """A new picture that is pyplot's current figure."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained", FigureClass=canvas.NotebookFigure)


def height_of(panels: list[Panel]) -> float:
    return sum(max(panel.height for panel in row) for row in in_rows(panels))


def arranged(panels: list[Panel], size: Size, make: Maker = detached) -> MatplotlibFigure:
    rows, picture = in_rows(panels), make(size)
    heights = [height_of(row) for row in rows]
    grid = picture.add_gridspec(len(rows), len(rows[0]), height_ratios=heights, wspace=0.05, hspace=0.06)
    for at, row in enumerate(rows):
        for column, panel in enumerate(row):
            panel.draw(picture.add_subplot(grid[at, column] if len(row) > 1 else grid[at, :]))
    return picture


def wording(document: Document) -> str:
    """All of the user's words that a picture may show."""
    about, labels = document.about, {str(label) for figure in document.table() for label in figure.labels.values()}
    labels |= {figure.offer.option if figure.offer else figure.who or "" for figure in document.table()}
    return "".join(
        [about.title, about.subject, document.finding, *about.notes, *about.warnings, str(about.terms), *labels]
    )


def plot(
    document: Document, kind: str | None = None, ax: Axes | None = None, size: object = None, make: Maker = detached
) -> MatplotlibFigure:
    document, kind = document.plotted(kind)
    panels, chosen = panels_of(document, kind), None if size is None else _checked(size)
    with canvas.styled(wording(document)):
        if ax is not None:
            picture = ax.get_figure(root=True)
            assert picture
            if chosen:
                picture.set_size_inches(chosen)
            panels[0].draw(ax)
            return picture
        width = 7.2 if len(panels) == 1 else 10
        usual_height = height_of(panels[:_MOST_PANELS]) + 1
        # A small figure is laid out as a large one, and shrunk with its letters.
        shrink = min(1, 1.25 * chosen[0] / width, 1.1 * chosen[1] / usual_height) if chosen else 1
        width = chosen[0] / shrink if chosen else width
        title = canvas.text(document.about.title, int(width * 8))
        footer = canvas.text(_footer(document, panels), int(width * 16.5))
        height = usual_height - 0.3 + 0.14 * footer.count("\n") + 0.25 * title.count("\n")
        picture = arranged(panels[:_MOST_PANELS], (width, chosen[1] / shrink if chosen else height), make)
        picture.suptitle(title, x=0.01, ha="left", fontsize=13, fontweight="bold")
        picture.supxlabel(footer, x=0.01, ha="left", fontsize=7.5, color=canvas.GREY)
        if chosen and shrink < 1:
            for text in set(picture.findobj(Text)):
                text.set_fontsize(float(text.get_fontsize()) * shrink)
            picture.set_size_inches(chosen)
    return picture


def _checked(size: object) -> Size:
    if not (isinstance(size, tuple | list) and len(size) == 2):
        raise FairdiceError("figsize is a width and a height in inches, as in figsize=(8, 4).")
    return real_number("The width of figsize", size[0], 1, 200), real_number("The height of figsize", size[1], 1, 200)


def _footer(document: Document, panels: list[Panel]) -> str:
    about = document.about
    told = [f"{words.sentence(about.subject)}."]
    if document.table() and not document.is_exact:
        marks = "Error bars and ±" if any(panel.has_own_bands for panel in panels) else "Error bars, bands and ±"
        told.append(f"{marks} are 95% intervals; other figures may be off by 1 in the last digit.")
    if len(panels) > _MOST_PANELS:
        told.append(f"Only the first {_MOST_PANELS} of {len(panels)} panels are shown.")
    return " ".join([*told, *about.warnings[-3:], *about.notes, *(panel.note for panel in panels if panel.note)])
