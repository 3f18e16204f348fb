"""The look of every plot, and figures as files."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.container import Container
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.ticker import FuncFormatter

from simulator._measures.figures import Figure
from simulator._present import words

# Okabe and Ito's colours, which stay apart under colour blindness. Dashes and markers keep them apart in grey.
BLUE, PALE, INK, GREY = "#0072B2", "#9CCBE8", "#1A1A1A", "#666666"
_COLOURS = [BLUE, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK]
_DASHES = ["-", "--", "-.", ":"]
_MARKERS = "osD^vPX*"
Style = dict[str, Any]  # Keywords for matplotlib.
_STYLE: Any = {
    "font.family": ["DejaVu Sans", "sans-serif"], "font.size": 9, "text.color": INK, "text.usetex": False,
    "axes.titlesize": 10, "axes.titleweight": "bold", "axes.titlelocation": "left", "axes.axisbelow": True,
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": GREY, "axes.formatter.useoffset": False,
    "legend.frameon": False, "legend.fontsize": 8, "figure.facecolor": "white",
    "svg.fonttype": "none", "svg.hashsalt": "fairdice", "pdf.fonttype": 42,
}  # fmt: skip


class Picture(MatplotlibFigure):
    """Shows itself in a notebook, with or without pyplot."""

    def _repr_png_(self) -> bytes:
        return picture_bytes(self, ".png", dpi=100)


@contextmanager
def styled() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def picture_bytes(picture: MatplotlibFigure, ending: str, description: str = "", dpi: int = 160) -> bytes:
    metadata: dict[str, str | None] = {"Description": description}
    if ending == ".pdf":  # Without dates, the same result gives the same bytes.
        metadata = {"CreationDate": None, "Subject": description}
    elif ending == ".svg":
        metadata["Date"] = None
    content = io.BytesIO()
    with styled():
        picture.savefig(content, format=ending[1:], dpi=dpi, metadata=metadata)
    return content.getvalue()


def text(value: object, width: int = 0, most_lines: int | None = None) -> str:
    """Users' words stay words: matplotlib would read what lies between two $ as maths."""
    plain = (
        textwrap.fill(str(value), width, max_lines=most_lines, placeholder="…", break_on_hyphens=False)
        if width
        else str(value)
    )
    return plain.replace("$", r"\$")


def letters(ax: Axes, size: float = 10) -> int:
    """About how many letters fit across the plot."""
    grid = ax.get_subplotspec()
    share = len(grid.colspan) / grid.get_gridspec().ncols if grid else ax.get_position().width
    inches = ax.figure.bbox.width / ax.figure.dpi * share
    return max(int((inches - 0.75) * 104 / size), 14)


def titled(ax: Axes, title: str, x: str, y: str, indent: int = 0) -> None:
    ax.set_title(text(words.sentence(title), max(letters(ax) - indent, 20)), loc="left", fontsize=10, fontweight="bold")
    ax.set_xlabel(text(x, letters(ax, 8)))
    ax.set_ylabel(text(y, 30))


def as_percent(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 9) + 0:g}%"))


def series(number: int, **instead: str) -> Style:
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)],
        **instead,
    }


def errors(figures: Sequence[Figure]) -> list[list[float]]:
    """The lengths of the error bars, below and above."""
    return [
        [0 if figure.low is None else abs(figure.low - figure.known_value) for figure in figures],
        [0 if figure.high is None else abs(figure.high - figure.known_value) for figure in figures],
    ]


def dots(
    ax: Axes, places: Sequence[float], figures: Sequence[Figure], number: int = 0, joined: bool = False
) -> Container:
    style = series(number) if joined else series(number, linestyle="none")
    values = [figure.known_value for figure in figures]
    return ax.errorbar(places, values, errors(figures), capsize=2.5, markersize=4.5, **style)


def legend(ax: Axes, handles: Sequence[Artist | Container], labels: list[str]) -> None:
    """Below the plot, where it hides nothing."""
    room = letters(ax, 7.5)
    columns = max(min(room // (max(map(len, labels)) + 7), len(labels)), 1)
    shift = mpl.transforms.ScaledTranslation(0, -0.42, ax.figure.dpi_scale_trans)
    ax.legend(
        handles,
        [text(label, room - 5) for label in labels],
        loc="upper center",
        ncols=columns,
        columnspacing=1.2,
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + shift,
        frameon=False,
    )


def nothing(ax: Axes, why: str) -> None:
    ax.text(0.5, 0.5, text(why, letters(ax)), ha="center", va="center", transform=ax.transAxes, color=GREY)
    ax.set_axis_off()
