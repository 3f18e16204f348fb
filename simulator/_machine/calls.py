"""What each Numba driver is called with: 64-bit words, by name. An array is passed by its address."""

from typing import NamedTuple

import numpy as np

Memory = np.ndarray | int


class Play(NamedTuple):
    """Plays games and writes their rows. Returns how many were in trouble, or -1 if it gave up or was stopped."""

    advance: int
    collect: int
    lanes: int
    state: Memory
    work: Memory
    data: Memory
    seed: int
    first: int  # The number of the game at place 0.
    places: Memory  # The games to play; with 0, all the first ones.
    games: int
    rows: Memory
    row_bytes: int
    troubled: Memory  # Gets the places of the games in trouble.
    most_troubled: int
    stop: Memory
    place_of_lane: Memory


class Record(NamedTuple):
    """Plays games in a plain kernel, and returns how many it got through.

    Writes the seat that moved, the round and chosen words of the state: after each turn if the kernel pauses,
    otherwise at each game's end.
    """

    advance: int
    state: Memory
    work: Memory
    data: Memory
    seed: int
    numbers: Memory
    games: int
    turns_word: int
    round_word: int
    chosen: Memory
    width: int
    out: Memory
    stop: Memory


class AddUp(NamedTuple):
    """Each column's sum and sum of squares, and how often each length and each set of winners came up.

    Returns a bound on the numbers, by which the caller knows whether the squares fit.
    """

    rows: Memory
    games: int
    width: int
    sums: Memory
    lengths: Memory
    winners: Memory
    stripe: int  # Rows added up side by side.
    stripe_sums: Memory


class AddUpPairs(NamedTuple):
    """For the same games under two designs, by column: the sums of a * b, of a where b finished, and the reverse."""

    a: Memory
    b: Memory
    games: int
    width: int
    sums: Memory


class AddUpLeaders(NamedTuple):
    """For each noted round: the finished games with a leader, and that seat's shares of the wins."""

    rows: Memory
    games: int
    width: int
    first_column: int
    rounds: int
    sums: Memory


class AddUpEncounters(NamedTuple):
    """By how often they met an event: the players of finished games, and their shares of the wins."""

    rows: Memory
    games: int
    width: int
    first_column: int
    seats: int
    sums: Memory


class CountValues(NamedTuple):
    """For some neighbouring columns: how often each value below the limit came up. Returns how many were not."""

    rows: Memory
    games: int
    width: int
    first_column: int
    columns: int
    limit: int
    counts: Memory


Call = Play | Record | AddUp | AddUpPairs | AddUpLeaders | AddUpEncounters | CountValues
