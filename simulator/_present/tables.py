"""Tables of text: a document's whole table, and columns lined up for a terminal."""

import re
from collections.abc import Iterator, Sequence

from simulator._metrics.figures import FIGURE_COLUMNS, Difference, Figure, Label
from simulator._model.parsing import spell
from simulator._present import numbers, words
from simulator._present.stored import row_of

Cells = list[list[str]]  # The first row is the header.
_VERDICT_COLUMNS = ("effect", "verdict", "meets")
_DECIMALS, _HEAD_WIDTH, _ROOMY_HEAD_WIDTH = 2, 14, 17
_NUMERIC = re.compile(r"([-+<>±(?\d.,% )]|to|exact|more)*")


def _text(value: Label) -> str:
    return "" if value is None else spell(value)


def table_of_figures(figures: Sequence[Figure], columns: Sequence[str], is_paired: bool) -> Cells:
    """Every row, in the tidy table's own shape and names."""
    compared = ["base", "changed"] if is_paired else []
    labels = [name for name in columns if name not in (*FIGURE_COLUMNS, *compared)]
    last = [name for name in labels if name in _VERDICT_COLUMNS]
    first = [*(name for name in labels if name not in last), "metric"]
    if any(figure.seat for figure in figures):
        first.append("seat")
    cells = [[*first, *compared, "difference" if is_paired else "value", "95% interval", "games", *last]]
    for figure in figures:
        row = row_of(figure)
        cells.append(
            [
                *(_text(row.get(name)) for name in first),
                *(_compared_value(figure, row[name]) for name in compared),
                numbers.plain(figure, _DECIMALS, signed=isinstance(figure, Difference)),
                numbers.margin(figure, _DECIMALS),
                "" if figure.games is None else f"{figure.games:,}",
                *(_text(row.get(name)) for name in last),
            ]
        )
    return cells


def _compared_value(difference: Figure, value: float | None) -> str:
    columns = difference.metric, None, value, value, value, difference.games
    return numbers.plain(Figure(*columns, offer=difference.offer, is_event=difference.is_event), _DECIMALS)


def side_by_side(header: Sequence[str], *columns: Sequence[str]) -> Cells:
    return [list(header), *map(list, zip(*columns, strict=True))]


def are_numeric(cells: Cells) -> list[bool]:
    """By column."""
    return [all(map(_NUMERIC.fullmatch, column[1:])) for column in zip(*cells, strict=True)]


def fitted(cells: Cells, width: int) -> Cells:
    """With line breaks in long heads, and in the widest column of text if the table needs that to fit."""
    header, *rows = cells
    columns, is_numeric = list(zip(*cells, strict=True)), are_numeric(cells)

    def widths_with(head: int) -> list[int]:
        return [max([*map(words.width, column[1:]), min(words.width(column[0]), head)]) for column in columns]

    roomy = widths_with(_ROOMY_HEAD_WIDTH)
    widths = roomy if sum(roomy) + 2 * len(roomy) <= width else widths_with(_HEAD_WIDTH)
    widest = max(range(len(widths)), key=lambda at: (not is_numeric[at], widths[at]))
    room = max(width - sum(widths) + widths[widest] - 2 * len(widths), 2 * _HEAD_WIDTH)
    heads = [
        words.broken(head, max(min(needed, room), _HEAD_WIDTH)) for head, needed in zip(header, widths, strict=True)
    ]
    return [
        heads,
        *([words.broken(cell, room) if at == widest else cell for at, cell in enumerate(row)] for row in rows),
    ]


def aligned(cells: Cells, numbers: bool = True) -> list[str]:
    """A cell may have several lines."""
    columns = list(zip(*cells, strict=True))
    widths = [max(words.width(line) for cell in column for line in cell.split("\n")) for column in columns]
    is_right = [numbers and is_numeric for is_numeric in are_numeric(cells)]

    def lines(row: Sequence[str], at_bottom: bool = False) -> Iterator[str]:
        parts = [cell.split("\n") for cell in row]
        blanks = [[""] * (max(map(len, parts)) - len(part)) for part in parts]
        parts = [blank + part if at_bottom else part + blank for part, blank in zip(parts, blanks, strict=True)]
        for line in zip(*parts, strict=True):
            rooms = (" " * (width - words.width(cell)) for cell, width in zip(line, widths, strict=True))
            padded = (
                room + cell if right else cell + room for cell, room, right in zip(line, rooms, is_right, strict=True)
            )
            yield "  ".join(padded).rstrip()

    rule = "  ".join("-" * width for width in widths)
    return [*lines(cells[0], at_bottom=True), rule, *(line for row in cells[1:] for line in lines(row))]
