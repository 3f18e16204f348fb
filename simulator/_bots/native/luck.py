"""A player's own chance. It tells nothing of the dice."""

from numba import int64, uint64

from simulator._bots.native.layout import Search
from simulator._machine.jit import helper, mix
from simulator._machine.stepper_layout import OPTION, OPTION_NUMBERS
from simulator._position import native as position


@helper
def luck(s: Search, draw: int) -> int:
    """For this question, below 2**62."""
    question = mix(mix(uint64(position.dice_key(s.position))) + uint64(s.turn << 32 ^ s.questions))
    return int64(mix(question + uint64(draw)) >> uint64(2))


@helper
def game_luck(s: Search, draw: int) -> int:
    return int64(mix(mix(uint64(~position.dice_key(s.position))) + uint64(draw)) >> uint64(2))


@helper
def option_lot(s: Search, key: int) -> int:
    """For the option that was last tried. It goes by what the option is, and not by its place among the others."""
    lot = uint64(key)
    for at in range(OPTION_NUMBERS):
        lot = mix(lot + uint64(s.position.words[OPTION + at]))
    return int64(lot >> uint64(2))
