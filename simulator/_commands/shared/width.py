"""How much state a table of games or turns can show. It is counted by leaf, since listing a million cells is slow."""

import math

from simulator._errors import FairdiceError
from simulator._model.schema import Layout, Leaf

MOST_COLUMNS = 20_000
_CELLS_A_BLOCK, _FEWEST_GAMES_A_BLOCK = 4_000_000, 1000
_MOST_COLUMN_BLOCKS = 5_000_000  # A Parquet file lists each in its footer, which writer and reader hold in memory.


def shown_sizes(layout: Layout) -> dict[Leaf, int]:
    return {leaf: math.prod(layout.shapes[leaf]) for leaf in layout.schema.leaves if leaf.is_shown}


def too_large(layout: Layout) -> list[Leaf]:
    """The fewest leaves without which the rest fits, the largest first."""
    sizes, left_out = shown_sizes(layout), []
    while sum(sizes.values()) > MOST_COLUMNS:
        left_out.append(max(sizes, key=sizes.__getitem__))
        del sizes[left_out[-1]]
    return left_out


def state_columns(layout: Layout) -> int:
    """Refuses more than a table can hold."""
    columns = sum(shown_sizes(layout).values())
    if columns > MOST_COLUMNS:
        name = too_large(layout)[0].name
        raise FairdiceError(
            f"The state would take {columns:,} columns, and a table of games or turns has at most {MOST_COLUMNS:,}. "
            f"Rename '{name}' to '_{name}': state whose name starts with _ is left out."
        )
    return columns


def games_a_block(columns: int) -> int:
    return max(_CELLS_A_BLOCK // columns, _FEWEST_GAMES_A_BLOCK)


def check_file_of_games(layout: Layout, games: int) -> None:
    columns = max(state_columns(layout), 1)
    most = _MOST_COLUMN_BLOCKS // columns * games_a_block(columns)
    if games > most:
        raise FairdiceError(
            f"With {columns:,} columns of state, a file holds at most {most:,} games. "
            "Play fewer, or leave some state out by starting its name with _."
        )
