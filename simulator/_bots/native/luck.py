"""A player's own chance. It tells nothing of the dice."""

from numba import int64, uint64

from simulator._bots.native.layout import Search
from simulator._machine.jit import helper, mix
from simulator._machine.stepper_layout import OPTION, OPTION_NUMBERS
from simulator._position import native as position

_ONE_IN = 6  # Of the options, a plan likes so many, and dislikes as many.


@helper
def luck(s: Search, draw: int) -> int:
    """For this question, below 2**62."""
    question = mix(mix(uint64(position.dice_key(s.position))) + uint64(s.turn << 32 ^ s.questions))
    return int64(mix(question + uint64(draw)) >> uint64(2))


@helper
def game_luck(s: Search, draw: int) -> int:
    return int64(mix(mix(uint64(~position.dice_key(s.position))) + uint64(draw)) >> uint64(2))


@helper
def liking(s: Search, plan: int) -> int:
    """1, 0 or -1, for the option that was last tried. It goes by what the option is, in whatever choice."""
    key = uint64(plan)
    for at in range(OPTION_NUMBERS):
        key = mix(key + uint64(s.position.words[OPTION + at]))
    lot = int64(key >> uint64(8)) % _ONE_IN
    return (lot == 0) - (lot == 1)
