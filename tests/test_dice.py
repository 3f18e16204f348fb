"""The dice, as a definition. The conformance tests show that the kernels draw the same."""

import numpy as np
import pytest
from scipy.stats import chisquare

from simulator._model import chance

GAMES = np.arange(2_000_000, dtype=np.uint64)
TOO_UNLIKELY = 1e-5


def faces(sides=6, seed=0, games=GAMES, round_=1, seat=0, extra=0, stream=0, draw=0):
    key = chance.mix(np.uint64(chance.mix(seed)) + (games + np.uint64(1)) * np.uint64(chance.GAME_STEP))
    assert int(key[0]) == chance.game_key(seed, int(games[0]))
    return (
        chance.word(key, round_ * chance.SLOTS_A_ROUND + seat, extra, stream, draw) * sides >> chance.WORD_BITS
    ).astype(int)


def assert_even(cells, count):
    assert TOO_UNLIKELY < chisquare(np.bincount(cells, minlength=count)).pvalue < 1 - TOO_UNLIKELY


@pytest.mark.parametrize("sides", [2, 6, 7, 20, 1000])
def test_faces_are_equally_likely(sides):
    assert_even(faces(sides), sides)


@pytest.mark.parametrize(
    "neighbour",
    [{"draw": 1}, {"draw": 2}, {"seat": 1}, {"round_": 2}, {"round_": 0}, {"extra": 1}, {"stream": 1}, {"stream": 2},
     {"seed": 1}, {"seed": 2**63}, {"games": GAMES + 1}, {"games": GAMES + 64}, {"seed": 1, "games": GAMES + 1}],
    ids=lambda neighbour: "-".join(neighbour),
)  # fmt: skip
def test_neighbours_are_independent(neighbour):
    assert_even(faces(6) * 6 + faces(6, **neighbour), 36)
    assert_even(faces(128) * 128 + faces(128, **neighbour), 128**2)


@pytest.mark.parametrize("along", ["draw", "seat", "round_"])
def test_runs_of_six_dice_are_independent(along):
    assert_even(sum(faces(**{along: step + 1}) * 6**step for step in range(6)), 6**6)


def test_one_long_game_has_fair_dice():
    slots = np.arange(16, 16 * 60_000, dtype=np.uint64)
    first, second = (chance.word(chance.game_key(0, 0), slots, 0, 0, draw) * 6 >> chance.WORD_BITS for draw in (0, 1))
    assert_even((first * 6 + second).astype(int), 36)
    assert_even((first[::2] * 6 + first[1::2]).astype(int), 36)


def test_no_two_draws_of_a_long_game_share_their_place():
    slots, draws, streams = np.ogrid[: 16 * 1000, :100, :3]
    places = (slots * chance.SEAT_STEP + draws * chance.DRAW_STEP + streams * chance.STREAM_STEP) % 2**32
    assert len(np.unique(places)) == places.size
