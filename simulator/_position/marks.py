"""Finds the boards on which each seat writes a mark of its own, so that a bot can see them as mine and theirs."""

import random
from collections import defaultdict
from statistics import mode

from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame
from simulator._position.layout import Sides

_GAMES, _QUESTIONS, _FEWEST_SQUARES = 12, 100, 6


def marks_of(game: CompiledGame) -> dict[str, list[int]]:
    """By the board's name, each seat's."""
    boards = {
        ".".join(path): block.words
        for path, block in game.state.blocks.items()
        if not (block.is_by_seat or block.is_hidden or block.heights or path in game.stepper.seeing.followed)
        and block.words.stop - block.words.start >= _FEWEST_SQUARES
    }
    written: dict[tuple[str, int], set[int]] = defaultdict(set)
    position, luck = CompiledPosition(game), random.Random(0)
    for number in range(_GAMES if boards and game.sides is not Sides.TOGETHER else 0):
        position.start(0, number, _QUESTIONS)
        blanks = {name: mode(position.state[words].tolist()) for name, words in boards.items()}
        for _ in range(_QUESTIONS):
            if position.has_stopped:
                break
            seat, before = position.registers.asked, position.state[: game.state.size].copy()
            position.registers.answer = int(luck.random() * position.registers.options)
            position.play_on()
            for name, words in boards.items():
                now = position.state[words]
                written[name, seat].update(now[(now != before[words]) & (now != blanks[name])].tolist())
    found = {name: [mark for seat in range(game.players) for mark in written[name, seat]] for name in boards}
    return {
        name: marks
        for name, marks in found.items()
        if len(set(marks)) == game.players and all(len(written[name, seat]) == 1 for seat in range(game.players))
    }
