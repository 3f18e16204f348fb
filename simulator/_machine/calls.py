"""What each Numba driver is called with: 64-bit words, by name. An array is passed by its address."""

from typing import NamedTuple

import numpy as np

Memory = np.ndarray | int


class Play(NamedTuple):
    """Plays games and writes their rows. Returns how many must be played again, or -1 if it gave up or was stopped."""

    advance: int
    collect: int
    lanes: int
    state: Memory
    work: Memory
    data: Memory
    seed: int
    first: int  # The number of the game in row 0.
    places: Memory  # The indices of the rows to play, or 0 for all.
    games: int
    rows: Memory
    row_bytes: int
    replays: Memory  # Output: the indices of the games that must be played again.
    most_replays: int
    stop: Memory
    place_of_lane: Memory


class RecordStates(NamedTuple):
    """Plays games in a scalar kernel, and returns how many it finished.

    Writes the seat that moved, the round and chosen words of the state: after each turn if the kernel pauses, otherwise
    at each game's end.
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
    """Sums each column and its squares, and counts each length and each set of winners.

    Returns a bound on the numbers, from which the caller knows whether the squares overflowed.
    """

    rows: Memory
    games: int
    width: int
    sums: Memory
    lengths: Memory
    winners: Memory
    stripe: int  # How many rows are added side by side.
    stripe_sums: Memory


class AddUpPairs(NamedTuple):
    """For the same games under two designs, by column: the sums of a * b, of a where b finished, and the reverse."""

    a: Memory
    b: Memory
    games: int
    width: int
    sums: Memory


class AddUpLeaders(NamedTuple):
    """For each sampled round, sums the finished games that had a leader, and that leader's shares of the wins."""

    rows: Memory
    games: int
    width: int
    first_column: int
    rounds: int
    sums: Memory


class AddUpEncounters(NamedTuple):
    """Groups the players of finished games by how often they met an event, and sums their shares of the wins."""

    rows: Memory
    games: int
    width: int
    first_column: int
    seats: int
    sums: Memory


class AddUpGroups(NamedTuple):
    """Each member of each game has a group and an amount, stored member by member.

    For each group it sums the games, the amounts and their squares. If a group may repeat within a game, its amounts
    there are added up first, and it also sums the members, their number times that amount, and their number squared.
    """

    groups: Memory
    amounts: Memory
    games: int
    members: int
    is_by_member: int  # Then a member has one group in all games.
    may_repeat: int
    sums: Memory


class CountValues(NamedTuple):
    """Counts each value below the limit in some adjacent columns. Returns how many values were out of range."""

    rows: Memory
    games: int
    width: int
    first_column: int
    columns: int
    limit: int
    counts: Memory


Call = Play | RecordStates | AddUp | AddUpPairs | AddUpLeaders | AddUpEncounters | AddUpGroups | CountValues
