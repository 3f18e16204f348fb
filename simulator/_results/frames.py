"""One row a game, or a turn, as pandas tables."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulator import _files
from simulator._engine.records import records
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._model.design import MOST_GAMES, Design
from simulator._model.parsing import whole_number
from simulator._model.schema import PLAYER, Cell

_CELLS_A_BLOCK, _MOST_CELLS = 4_000_000, 1_000_000_000


def _cells(design: Design, *path: str) -> list[Cell]:
    return design.layout.cells(design.layout.schema.leaf(*path))


def _words(cells: list[Cell]) -> np.ndarray:
    return np.array([cell.word for cell in cells], np.int64)


def game_numbers(numbers: Any) -> Any:
    """A range stays a range, however long."""
    if isinstance(numbers, range):
        ends = [*numbers[:1], *numbers[-1:]]
    else:
        ends = numbers = list(numbers) if isinstance(numbers, Iterable) and not isinstance(numbers, str) else [numbers]
    checked = [whole_number("A game's number", number, 0, MOST_GAMES) for number in ends]
    return numbers if isinstance(numbers, range) else checked


def _fits(rows: int, columns: int) -> None:
    if rows * columns > _MOST_CELLS:
        raise FairdiceError(
            f"{rows:,} rows of {columns} columns are too many to hold in memory. "
            "Ask for some games, as in range(100_000), or stream all with --games-out FILE.parquet."
        )


def _game_blocks(session: Session, design: Design, seed: int, numbers: Any) -> Iterator[pd.DataFrame]:
    state, seats = design.layout.shown, range(design.players)
    wins = _cells(design, *PLAYER, "_won")
    scores = _cells(design, *PLAYER, "_score") if design.game._has_score else []
    readings = [
        *(cell for name in ("_turns", "_round", "_over") for cell in _cells(design, name)),
        *wins,
        *scores,
        *state,
    ]
    size = max(_CELLS_A_BLOCK // len(readings), 1)
    session.progress.expect(len(numbers))
    for start in range(0, max(len(numbers), 1), size):
        block = np.array(numbers[start : start + size], np.int64)
        table = records(session, design, seed, block, _words(readings)).values
        session.progress.advance(len(block))
        finished, won = table[:, 2].astype(bool), table[:, 3 : 3 + len(wins)]
        sharers = won.sum(axis=1)
        masks, mask_of_game = np.unique(won @ (1 << np.arange(len(wins))), return_inverse=True)
        names = np.array([",".join(str(seat + 1) for seat in seats if mask >> seat & 1) for mask in masks], object)
        columns: dict[str, Any] = {
            "game": block,
            "turns": table[:, 0],
            "rounds": np.where(finished, table[:, 1], np.minimum(table[:, 1], design.max_turns)),
            "finished": finished,
            "winner": pd.arrays.IntegerArray(won.argmax(axis=1) + 1, sharers != 1),
            "winners": pd.array(names[mask_of_game], "string"),
        }
        for seat in seats:
            columns[f"seat{seat + 1}_win"] = won[:, seat] / (1 if design.game.cooperative else np.maximum(sharers, 1))
        for reading, values in zip([*scores, *state], table[:, 3 + len(wins) :].T, strict=True):
            name = f"seat{reading.seat}_{reading.name.removeprefix('_')}" if reading.seat else reading.name
            columns[_free(name, columns)] = values.astype(bool) if reading.leaf.is_flag else values
        yield pd.DataFrame(columns)


def _free(name: str, taken: dict[str, Any]) -> str:
    return _free(f"{name}_", taken) if name in taken else name


def games(session: Session, design: Design, seed: int, numbers: Any) -> pd.DataFrame:
    _fits(len(numbers), len(design.layout.shown))
    return pd.concat(list(_game_blocks(session, design, seed, numbers)), ignore_index=True)


def write_games(session: Session, design: Design, seed: int, count: int, path: Path, about: str) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    scratch, writer = _files.scratch_beside(path.resolve()), None
    try:
        try:
            for block in _game_blocks(session, design, seed, range(count)):
                table = pa.Table.from_pandas(block, preserve_index=False)
                table = table.replace_schema_metadata({**table.schema.metadata, b"fairdice.games": about})
                writer = writer or pq.ParquetWriter(os.fspath(scratch), table.schema)
                writer.write_table(table)
        finally:
            if writer:
                writer.close()
        scratch.replace(path.resolve())
    except OSError as error:
        raise _files.cannot_write(path, error) from None
    finally:
        scratch.unlink(missing_ok=True)


def turns(session: Session, design: Design, seed: int, numbers: Any) -> pd.DataFrame:
    state, players = design.layout.shown, design.players
    _fits(len(numbers) * players, len(state))
    numbers = np.array(numbers, np.int64)
    turn = _cells(design, "_turns")
    lengths = records(session, design, seed, numbers, _words(turn)).values[:, 0]
    _fits(int(lengths.sum()), len(state) * 2)
    played = records(session, design, seed, numbers, _words([*turn, *state]), int(lengths.sum()))
    table = played.values
    columns: dict[str, Any] = {
        "game": np.repeat(numbers, lengths * players),
        "turn": np.repeat(table[:, 0], players),
        "round": np.repeat(played.rounds, players),
        "seat": np.tile(np.arange(1, players + 1), len(table)),
    }
    columns["moved"] = columns["seat"] == np.repeat(played.seats + 1, players)
    places: dict[tuple[bool, str], list[int]] = {}
    for at, reading in enumerate(state):
        places.setdefault((bool(reading.seat), reading.name), []).extend([at] * (1 if reading.seat else players))
    for (_, name), each_seat in places.items():
        columns[_free(name, columns)] = table[:, [1 + at for at in each_seat]].ravel()
    return pd.DataFrame(columns)
