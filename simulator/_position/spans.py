"""Where a compiled state's piles lie, so that machine code visits only the words that are in use."""

from collections.abc import Iterator

import numpy as np

from simulator._compiler.program import Stepper
from simulator._model.schema import ITEM, Path
from simulator._position.layout import SpanRow
from simulator._position.state_map import StateMap

_SMALL_PILE = 32  # It is copied whole, which is quicker than asking for its height.


def _lists_of(state: StateMap, path: Path, first_word: int) -> Iterator[SpanRow]:
    """Of a leaf, or of the words that lie beside it from there on."""
    block = state.blocks[path]
    words = block.words.stop - block.words.start
    size = block.shape[-1] if path[-1] == ITEM else 1
    for at in range(words // size if size else 0):
        height = state.word(block.heights) + at if block.heights else -1
        yield SpanRow(first_word + at * size, size, height, int(state.owners[block.words.start + at * size]))


def places_of_cards(state: StateMap, stepper: Stepper) -> np.ndarray:
    followed = stepper.seeing.followed.items()
    return np.array([row for path, leaf in followed for row in _lists_of(state, path, leaf.first_word)], np.int64)


def spans_of(state: StateMap, stepper: Stepper) -> np.ndarray:
    """All of the state but its heaps."""
    firsts = [(path, block.words.start) for path, block in state.blocks.items()]
    firsts += [(path, leaf.first_word) for path, leaf in stepper.seeing.followed.items()]
    lists = (row for path, first in firsts if state.blocks[path].heights for row in _lists_of(state, path, first))
    piles, rest, word = sorted(row for row in lists if row.size > _SMALL_PILE), [], 0
    for pile in [*piles, SpanRow(stepper.state_words, 0)]:
        rest += [SpanRow(word, pile.first_word - word)] if pile.first_word > word else []
        word = pile.first_word + pile.size
    return np.array([*rest, *piles], np.int64)
