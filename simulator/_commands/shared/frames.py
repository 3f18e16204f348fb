"""One row a game, or a turn, as pandas tables."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from simulator._commands.shared import width
from simulator._engine.records import records
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.places import doubled_place, has_places
from simulator._model.design import MOST_GAMES, Design
from simulator._model.parsing import whole_number
from simulator._model.schema import ITEM, PLAYER, Cell
from simulator._model.state import Labelled

_MOST_CELLS = 1_000_000_000


def _cells(design: Design, *path: str) -> list[Cell]:
    return design.layout.cells(design.layout.schema.leaf(*path))


def _words(cells: list[Cell]) -> np.ndarray:
    return np.array([cell.word for cell in cells], np.int64)


def game_numbers(numbers: object) -> Sequence[int]:
    """A range stays a range, however long."""

    def checked(given: Iterable[object]) -> list[int]:
        return [whole_number("A game's number", number, 0, MOST_GAMES) for number in given]

    if isinstance(numbers, range):
        checked([*numbers[:1], *numbers[-1:]])
        return numbers
    return checked(numbers if isinstance(numbers, Iterable) and not isinstance(numbers, str) else [numbers])


def _fits(rows: int, columns: int) -> None:
    if rows * columns > _MOST_CELLS:
        raise FairdiceError(
            f"{rows:,} rows of {columns} columns are too many to hold in memory. "
            "Ask for some games, as in range(100_000), or stream all with --games-out FILE.parquet."
        )


def game_blocks(session: Session, design: Design, seed: int, numbers: Sequence[int]) -> Iterator[pd.DataFrame]:
    state, seats = design.layout.shown, range(design.players)
    wins = _cells(design, *PLAYER, "_won")
    scores = _cells(design, *PLAYER, "_score") if design.game._has_score else []
    features = design.game._features_
    teams = _cells(design, *PLAYER, features.team) if features.team else []
    left = _cells(design, "_leavers_", "rank", ITEM) if features.eliminates else []
    outscored = _cells(design, "_outscored_", ITEM) if design.game._ranks_scores_ else []
    lengths = [cell for name in ("_turns", "_round", "_over") for cell in _cells(design, name)]
    readings = [*lengths, *wins, *scores, *state, *teams, *left, *outscored]
    size = width.games_a_block(len(readings))
    session.progress.expect(len(numbers))
    for start in range(0, max(len(numbers), 1), size):
        block = np.array(numbers[start : start + size], np.int64)
        table = records(session, design, seed, block, _words(readings)).values
        session.progress.advance(len(block))
        finished, won = table[:, 2].astype(bool), table[:, 3 : 3 + len(wins)]
        shown, in_teams, ranks, tie_breaks = np.split(
            table[:, 3 + len(wins) :], np.cumsum([len(scores) + len(state), len(teams), len(left)]), axis=1
        )
        sharers = won.sum(axis=1)
        parties = np.bitwise_count(np.bitwise_or.reduce(won << in_teams, axis=1)) if teams else sharers
        masks, mask_of_game = np.unique(won @ (1 << np.arange(len(wins))), return_inverse=True)
        names = np.array([",".join(str(seat + 1) for seat in seats if mask >> seat & 1) for mask in masks], object)
        columns: dict[str, object] = {
            "game": block,
            "turns": table[:, 0],
            "rounds": np.where(finished, table[:, 1], np.minimum(table[:, 1], design.max_turns)),
            "finished": finished,
            "winner": pd.arrays.IntegerArray(won.argmax(axis=1) + 1, sharers != 1),
            "winners": pd.array(names[mask_of_game], "string"),
        }
        for seat in seats:
            columns[f"seat{seat + 1}_win"] = won[:, seat] / (1 if design.game.cooperative else np.maximum(parties, 1))
        for reading, values in zip([*scores, *state], shown.T, strict=True):
            name = f"seat{reading.seat}_{reading.name.removeprefix('_')}" if reading.seat else reading.name
            columns[_free(name, columns)] = (
                values.astype(bool) if reading.leaf.is_flag else _named(design, reading, values)
            )
        columns[_free("winner_count", columns)] = sharers
        if has_places(design):
            points = shown[:, : len(scores)] * (-1 if design.game.lowest_score_wins else 1) if scores else 0 * won
            by_seat = won.T, (ranks if left else 0 * won).T, points.T, (tie_breaks if outscored else 0 * won).T
            for seat in seats:
                place = doubled_place(seat, *by_seat) / 2
                columns[_free(f"seat{seat + 1}_place", columns)] = np.where(finished, place, np.nan)
        yield pd.DataFrame(columns)


def _named(design: Design, cell: Cell, numbers: np.ndarray) -> np.ndarray | pd.Categorical:
    field = cell.leaf.number
    return pd.Categorical.from_codes(numbers, field._names(design.rules)) if isinstance(field, Labelled) else numbers


def _free(name: str, taken: Container[str]) -> str:
    return _free(f"{name}_", taken) if name in taken else name


def stacked(frames: Iterable[tuple[Mapping[str, object], pd.DataFrame]]) -> pd.DataFrame:
    """Several designs' rows as one table, each with its labels in front."""
    parts = []
    for labels, frame in frames:
        columns = {_free(name, frame): label for name, label in labels.items()}
        parts.append(frame.assign(**columns)[[*columns, *frame]])
    return pd.concat(parts, ignore_index=True)


def games(session: Session, design: Design, seed: int, numbers: Sequence[int]) -> pd.DataFrame:
    _fits(len(numbers), width.state_columns(design.layout))
    return pd.concat(list(game_blocks(session, design, seed, numbers)), ignore_index=True)


def turns(session: Session, design: Design, seed: int, numbers: Sequence[int]) -> pd.DataFrame:
    _fits(len(numbers) * design.players, width.state_columns(design.layout))
    state, players, chosen = design.layout.shown, design.players, np.array(numbers, np.int64)
    turn = _cells(design, "_turns")
    lengths = records(session, design, seed, chosen, _words(turn)).values[:, 0]
    _fits(int(lengths.sum()), len(state) * 2)
    played = records(session, design, seed, chosen, _words([*turn, *state]), int(lengths.sum()))
    table = played.values
    columns: dict[str, object] = {
        "game": np.repeat(chosen, lengths * players),
        "turn": np.repeat(table[:, 0], players),
        "round": np.repeat(played.rounds, players),
        "seat": np.tile(np.arange(1, players + 1), len(table)),
    }
    columns["moved"] = columns["seat"] == np.repeat(played.seats + 1, players)
    places: dict[tuple[bool, str], list[int]] = {}
    for at, reading in enumerate(state):
        places.setdefault((bool(reading.seat), reading.name), []).extend([at] * (1 if reading.seat else players))
    for (_, name), each_seat in places.items():
        columns[_free(name, columns)] = _named(
            design, state[each_seat[0]], table[:, [1 + at for at in each_seat]].ravel()
        )
    return pd.DataFrame(columns)
