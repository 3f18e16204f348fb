"""A picture is made of panels. Each command names its own in the `picture.py` of its folder."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from matplotlib.axes import Axes

from simulator._errors import FairdiceError, unknown
from simulator._present.document import Document
from simulator._present.plots import canvas


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes], None]
    height: float = 3.1  # Inches.
    is_wide: bool = False
    note: str = ""  # For the picture's footer.
    has_own_bands: bool = False  # That are no intervals. Its legend says what they are.
    shows_a_change: bool = True  # A report leaves out those that do not.


Panels = dict[str, Panel]
NO_GAMES = Panel(canvas.nothing)


def in_rows(panels: list[Panel]) -> list[list[Panel]]:
    """Two panels a row, unless they are wide."""
    columns = 1 if any(panel.is_wide for panel in panels) else 2
    return [panels[at : at + columns] for at in range(0, len(panels), columns)]


def panels_of(document: Document, kind: str | None = None) -> list[Panel]:
    # Imported only now, since matplotlib is slow to load.
    picture = import_module("..picture", type(document).__module__) if document.has_plot else None
    panels: Panels = picture.panels(document, kind) if picture else {}
    if not panels:
        raise FairdiceError(f"This result of `{document.command}` has nothing to plot. Save it as a table instead.")
    chosen = [panel for name, panel in panels.items() if kind is None or kind in (name, *name.split())]
    if not chosen:
        raise unknown("plot", kind, panels)
    return chosen
