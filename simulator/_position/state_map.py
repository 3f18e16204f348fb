"""Reads a game's state from its row of words. Only data, so that it can travel to a cluster."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator._model.design import Design
from simulator._model.features import reads_round
from simulator._model.schema import HEIGHT, ITEM, PLAYER, SEAT, Leaf, Owner, Path
from simulator._model.state import Purpose
from simulator._position.contract import End

TURNS, ROUND, OVER, DECIDED, STOPPED = (("_turns",), ("_round",), ("_over",), ("_decided",), ("_stopped",))
WON, SCORE = (*PLAYER, "_won"), (*PLAYER, "_score")


class LeafWords(NamedTuple):
    """The words of one leaf."""

    words: slice
    shape: tuple[int, ...]
    is_by_seat: bool
    is_hidden: bool
    heights: Path | None  # Of a pile's items.
    is_read: bool  # By the rules or the referee, so that play can depend on it.


@dataclass(frozen=True, eq=False)
class StateMap:
    blocks: dict[Path, LeafWords]
    size: int

    @classmethod
    def of(cls, design: Design, read_events: Collection[Path] | None = None) -> "StateMap":
        """Unless it is told which events the rules read, any may be."""
        layout, game = design.layout, design.game

        def is_read(leaf: Leaf) -> bool:
            if leaf.is_event:
                return read_events is None or leaf.path in read_events
            if leaf.path == ROUND:
                return reads_round(game, game._seats._player)
            return leaf.purpose is not Purpose.STATISTIC and leaf.path != TURNS

        def block(leaf: Leaf) -> LeafWords:
            heights = (*leaf.path[:-1], HEIGHT) if leaf.in_pile else None
            is_by_seat = leaf.owner is Owner.SEAT
            return LeafWords(layout.span(leaf), layout.shapes[leaf], is_by_seat, leaf.hidden, heights, is_read(leaf))

        return cls({leaf.path: block(leaf) for leaf in layout.schema.leaves}, layout.words)

    def word(self, path: Path) -> int:
        return self.blocks[path].words.start

    @cached_property
    def owners(self) -> np.ndarray:
        """For each word, the seat that it belongs to, or -1."""
        owners = np.full(self.size, -1)
        for block in self.blocks.values():
            if block.is_by_seat:
                owners[block.words] = np.repeat(range(block.shape[0]), math.prod(block.shape[1:]))
        return owners

    @cached_property
    def _read_words(self) -> np.ndarray:
        is_read = np.arange(self.size) == SEAT
        for block in self.blocks.values():
            is_read[block.words] = block.is_read
        return is_read

    def in_use(self, words: np.ndarray) -> np.ndarray:
        """For each word: whether it is read, and does not lie above a pile's top."""
        in_use = self._read_words.copy()
        for block in self.blocks.values():
            if block.heights:
                heights = words[self.blocks[block.heights].words]
                in_use[block.words] &= (np.arange(block.shape[-1]) < heights[:, None]).ravel()
        return in_use

    def open_to(self, seat: int) -> np.ndarray:
        """For each word, whether its declaration lets this seat see it."""
        is_open = np.ones(self.size, bool)
        for block in self.blocks.values():
            is_open[block.words] = not block.is_hidden
        return is_open | (self.owners == seat)

    def seen_by(self, words: np.ndarray, known: np.ndarray) -> dict[str, int]:
        in_use, seen = self.in_use(words), {}
        for path, block in self.blocks.items():
            if not any(step.startswith("_") for step in path) or path == ROUND:
                for word, indices in enumerate(np.ndindex(block.shape), block.words.start):
                    if in_use[word] and known[word]:
                        seen[_name(path, indices)] = int(words[word])
        return seen

    def end(self, words: np.ndarray) -> End:
        won, scores = (words[self.blocks[path].words] for path in (WON, SCORE))
        is_over = bool(words[self.word(OVER)])
        winners = tuple(np.flatnonzero(won).tolist()) if is_over else ()
        return End(is_over, int(words[self.word(TURNS)]), winners, tuple(scores.tolist()))


def _name(path: Path, indices: tuple[int, ...]) -> str:
    places = iter(indices)
    steps = (f"[{next(places)}]" if step == ITEM else ".height" if step == HEIGHT else f".{step}" for step in path)
    return "".join(steps).lstrip("._")
