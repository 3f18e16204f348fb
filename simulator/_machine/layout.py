"""What the generated kernels, the Numba drivers and the Python around them agree on."""

# The work buffer starts with these 64-bit words.
TROUBLE = 0  # A bit for each lane whose game must be played again in the scalar kernel.
FAILED_CHECK = 1  # The check that a game has failed in the scalar kernel, from 1.
PAUSE = 2  # If not 0, the scalar kernel returns early:
AFTER_EACH_TURN, AFTER_SETUP = 1, 2
FEWEST_PLAYING = 3  # The vector kernel returns to be refilled once no more lanes than this still play.
BOTS_DRIVER, BOTS_CALL, BOTS_FLAGS = 4, 5, 6  # Addresses for calling a learned bot.
KEYS_LOW, KEYS_HIGH = 8, 40  # Each lane's dice key, as two arrays of 64 32-bit halves.
SEEN = 72  # From here, for each stored number: the bits that its values have used.
MOST_SLOTS = 4024
WORK_HEADER_BYTES = 8 * (SEEN + MOST_SLOTS)

# A game's row starts with these columns.
FINISHED, TURNS, ROUNDS, WINNERS = range(4)

WHOLE_WIN = 27_720  # Divisible by every number of winners up to 12, so that shares are whole numbers.
PLAYER_BITS = 24  # One word sums a group of players: their count in these low bits, their shares of wins above.
VISIT_GROUPS = 4  # A player met an event 0, 1, 2, or more times.
MOST_LOOP_STEPS = 10_000_000  # In one turn.


def padded(size: int) -> int:
    """The size rounded up to whole cache lines, with room for one out-of-range cell."""
    return (size // 64 + 1) * 64
