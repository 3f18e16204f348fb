"""The dice: a draw is a hash of the seed, the game's number, the round, the seat and its place in the turn.

There is no generator state, so games can be played in any order, and a seat meets the same dice in the same round
under every variant. The constants are part of the product: other values would change every stored run's games.
"""

import dis
import sys
from types import CodeType, ModuleType
from typing import Any

MASK_32, MASK_64 = 2**32 - 1, 2**64 - 1
GAME_STEP, KEY_MULTIPLIERS = 0x9E3779B97F4A7C15, (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # SplitMix64's
WORD_MULTIPLIERS = (0x21F0AAAD, 0x735A2D97)
SEAT_STEP, EXTRA_STEP, DRAW_STEP, STREAM_STEP = 0x6A09E667, 0x3C6EF373, 0x9E3779B9, 0x510E527F
SLOTS_A_ROUND = 16  # More than there are seats, so that a seat's dice do not depend on the number of players.
SETUP_SLOT, SCORING_SLOT = 0, 1  # Rounds count from 1, so no turn has these.
WORD_BITS = 29  # So that a draw times a small die fits 32 bits. The bias of a six-sided die's face is at most 2e-9.
MOST_FACES = 2**WORD_BITS

FOREIGN_CHANCE = (
    "Chance drawn from `random` or `np.random` cannot be played again from the seed. "
    "Use self.roll, self.pick, self.chance or self.shuffle, or import it with `from simulator import random`."
)


def no_probability_message(value: float | None) -> str:
    rule = "chance takes a probability from 0 to 1"
    if value is None:
        return f"{rule}, and this is a whole number. For a percentage, divide it by 100."
    return f"{rule}, so chance({value:g}) is always true. For {value:g}%, write {value / 100:g}."


def mix(value: int) -> int:
    value = (value ^ value >> 30) * KEY_MULTIPLIERS[0] & MASK_64
    value = (value ^ value >> 27) * KEY_MULTIPLIERS[1] & MASK_64
    return value ^ value >> 31


def game_key(seed: int, number: int) -> int:
    return mix(mix(seed) + (number + 1) * GAME_STEP & MASK_64)


def turn_slot(round_: int, seat: int) -> int:
    return round_ * SLOTS_A_ROUND + seat


def word(key: Any, slot: Any, extra_turns: int, stream: int, draw: Any) -> Any:
    """WORD_BITS random bits. It takes NumPy arrays too."""
    offset = slot * SEAT_STEP + extra_turns * EXTRA_STEP + stream * STREAM_STEP + draw * DRAW_STEP
    value = (key & MASK_32) + offset & MASK_32
    value = (value ^ value >> 16 ^ key >> 32) * WORD_MULTIPLIERS[0] & MASK_32
    return ((value ^ value >> 15) * WORD_MULTIPLIERS[1] & MASK_32) >> 32 - WORD_BITS


def is_foreign_chance(thing: object) -> bool:
    owner = getattr(thing, "__self__", thing)
    modules = [getattr(thing, "__module__", None), type(owner).__module__]
    modules += [thing.__name__] if isinstance(thing, ModuleType) else []
    return any(f"{module}.".startswith(("random.", "_random.", "secrets.", "numpy.random.")) for module in modules)


def line_of_foreign_chance(code: CodeType, names: dict[str, Any], with_imports: bool = True) -> int | None:
    """The line at which this code uses `random`, `secrets` or `np.random`, if it does."""
    thing = None
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME" and with_imports:
            thing = sys.modules.get(step.argval)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            thing = names.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(thing, ModuleType):
            thing = getattr(thing, step.argval, None)
        else:
            thing = None
        if thing is not None and is_foreign_chance(thing):
            return step.positions.lineno if step.positions else code.co_firstlineno
    return None
