"""The look of every plot, and figures as files."""

import io
import logging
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
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox

from simulator._metrics.figures import Figure
from simulator._present import fonts, numbers, words

# Okabe and Ito's colours, which stay apart under colour blindness. Dashes and markers keep them apart in grey.
BLUE, PALE, INK, GREY = "#0072B2", "#9CCBE8", "#1A1A1A", "#666666"
_COLOURS = [BLUE, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK]
_FILLS = [PALE, "#F3B88C", "#99D8C7", "#EBC9DC", "#F5D999", "#CCE8F8", "#BBBBBB"]
_HATCHES = ["", "//", "..", "xx"]
_DASHES = ["-", "--", "-.", ":"]
_MARKERS = "osD^vPX*"
Style = dict[str, Any]  # Keywords for matplotlib.
MARK: Style = {"color": INK, "linestyle": "--", "linewidth": 1}  # For a line at a bound or a fair share.
_STYLE: Any = {
    "font.size": 9, "text.color": INK, "text.usetex": False,
    "axes.titlesize": 10, "axes.titleweight": "bold", "axes.titlelocation": "left", "axes.axisbelow": True,
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": GREY, "axes.formatter.useoffset": False,
    "legend.frameon": False, "legend.fontsize": 8, "figure.facecolor": "white",
    "svg.fonttype": "none", "svg.hashsalt": "fairdice", "pdf.fonttype": 42,
}  # fmt: skip


class NotebookFigure(MatplotlibFigure):
    """Shows itself in a notebook, with or without pyplot."""

    def _repr_png_(self) -> bytes:
        return picture_bytes(self, ".png", dpi=100)

    def _ipython_display_(self) -> None:
        """Once: as a cell's value it would be shown again with pyplot's open figures."""
        from IPython.display import display
        from matplotlib import pyplot

        display({"image/png": self._repr_png_(), "text/plain": repr(self)}, raw=True)
        if "inline" in mpl.get_backend():
            pyplot.close(self)


@contextmanager
def styled(wording: str = "") -> Iterator[None]:
    """`wording` holds the letters that will be drawn."""
    families = [fonts.BUNDLED_FAMILY, *fonts.fallbacks(wording).files, "sans-serif"]
    chatter = logging.getLogger("matplotlib.font_manager")  # A font with one weight is not worth a line a label.
    level = chatter.level
    chatter.setLevel(logging.ERROR)
    try:
        with mpl.rc_context({**_STYLE, "font.family": families}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            yield
    finally:
        chatter.setLevel(level)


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
    plain = words.broken(str(value), width, most_lines, inside_words=True) if width else str(value)
    return plain.replace("$", r"\$")


def letters(ax: Axes, size: float = 10) -> int:
    """About how many letters fit across the plot."""
    grid = ax.get_subplotspec()
    share = len(grid.colspan) / grid.get_gridspec().ncols if grid else ax.get_position().width
    inches = ax.figure.bbox.width / ax.figure.dpi * share
    return max(int((inches - 0.75) * 104 / size), 14)


def titled(ax: Axes, title: str, x: str, y: str, indent: int = 0) -> None:
    ax.set_title(text(words.sentence(title), max(letters(ax) - indent, 20)), loc="left", fontsize=10, fontweight="bold")
    ax.set_xlabel(text(words.sentence(x), letters(ax, 8) - indent, 2))
    ax.set_ylabel(text(y, 30))


def as_percent(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: numbers.percent_as_given(share)))


def as_points(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: numbers.hundredths(share)))


def rate_axis(axis: Axis, figure: Figure) -> None:
    if figure.is_rate:
        (as_points if numbers.in_points(figure) else as_percent)(axis)


def value_axis(ax: Axes, figure: Figure, ticks: int) -> None:
    """For figures that run across the plot, with a line each."""
    ax.xaxis.set_major_locator(MaxNLocator(ticks))
    rate_axis(ax.xaxis, figure)


def name_lines(ax: Axes, labels: list[str], most_lines: int = 3) -> int:
    """Returns how many letters the names take."""
    width = letters(ax) // 2
    ax.set_yticks(range(len(labels)), [text(label, width, most_lines) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return min(max(map(len, labels)), width) * 4 // 5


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


def bars(
    ax: Axes, places: Sequence[float], figures: Sequence[Figure], width: float, number: int, is_labelled: bool
) -> Container:
    """Labels stand at the foot, or above a bar that is too short."""
    drawn = ax.bar(
        places,
        [figure.known_value for figure in figures],
        width,
        color=_FILLS[number % len(_FILLS)],
        edgecolor=_COLOURS[number % len(_COLOURS)],
        hatch=None if is_labelled else _HATCHES[number % len(_HATCHES)],
        linewidth=0.8,
        yerr=None if all(numbers.is_settled(figure, 0) for figure in figures) else errors(figures),
        ecolor=INK,
    )
    low, high = min(places) - 0.5, max(places) + 0.5
    is_narrow = letters(ax, 8) * width / max(high - low, 2) < 3.2
    tallest = max(ax.dataLim.ymax, 1e-9)
    for place, figure in zip(places, figures, strict=True) if is_labelled else ():
        is_short = figure.known_value < tallest * (0.25 if is_narrow else 0.14)
        ax.annotate(
            numbers.plain(figure, 0 if figure.known_value >= 0.01 else None),
            (place, min(figure.highest, 1) if is_short else 0),
            (0, 3),
            textcoords="offset points",
            ha="center",
            va="bottom",
            fontsize=8,
            rotation=90 if is_narrow else 0,
        )
    return drawn


def rate_bars(ax: Axes, names: Sequence[str], rates: Sequence[Figure]) -> None:
    bars(ax, range(len(rates)), rates, 0.66, 0, is_labelled=True)
    room = letters(ax, 9) // len(names)
    ax.set_xticks(range(len(rates)), [text(name, 0 if "\n" in name else room) for name in names])
    ax.set_ylim(0, min(max(rate.highest for rate in rates) * 1.1, 1.02) or 1)
    as_percent(ax.yaxis)


def fair_mark(ax: Axes, share: float) -> Artist:
    return ax.axhline(share, **MARK)


def fair_line(ax: Axes, share: float) -> None:
    legend(ax, [fair_mark(ax, share)], [f"fair share, {numbers.percent(share)}"])


class _LegendBelow(Legend):
    """Hangs from the lowest thing that the x axis draws, wherever the layout puts that."""

    def get_bbox_to_anchor(self) -> Bbox:
        assert isinstance(self.parent, Axes)
        frame, axis = self.parent.bbox, self.parent.xaxis.get_tightbbox()
        return Bbox.from_bounds(frame.x0, axis.y0 if axis else frame.y0, frame.width, 0)


def legend(ax: Axes, handles: Sequence[Artist | Container], labels: list[str], indent: int = 0) -> None:
    """Below the plot and its labels, where it hides nothing."""
    room = max(letters(ax, 7.5) - indent, 20)
    columns = max(min(room // (max(map(words.width, labels)) + 7), len(labels)), 1)
    names = [text(label, room - 5) for label in labels]
    look: Style = {"loc": "upper center", "columnspacing": 1.2, "borderaxespad": 0.2, "frameon": False}
    ax.legend_ = _LegendBelow(ax, handles, names, ncols=columns, **look)


def nothing(ax: Axes, why: str = "No game finished") -> None:
    ax.text(0.5, 0.5, text(why, letters(ax)), ha="center", va="center", transform=ax.transAxes, color=GREY)
    ax.set_axis_off()
