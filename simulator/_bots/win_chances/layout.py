"""What the Numba code that replays transcripts, and the Python around it, agree on."""

from simulator._bots.native.layout import BotPolicy, Search
from simulator._machine.structs import NULL, Doubles, Halves, Struct, Words

HOPELESS, ALMOST_HOPELESS = 0.02, 0.15  # A chooser's chance; and at its turn's start, for it to be looked at.
MOST_TRIED = 64  # Answers of one question.


class Replay(Struct, constant=True):
    """Plays finished games again, a turn at a time. Returns how many, or -1 if one goes otherwise.

    A game has a row after its set-up and after each turn. The chances in its last row are the shares of the win.
    """

    search: Search
    policy: BotPolicy
    seed: int
    games: int
    numbers: Words
    turns: Words
    starts: Words  # In the transcript.
    transcript: Words
    stopped_word: int
    stop: Words
    chances: Doubles  # By row and seat.
    words: Words = NULL  # Of the state. Their values are written to `states`, by row.
    width: int = 0
    states: Words = NULL
    # For learning.
    samples: Halves = NULL
    room: int = 0
    places: Words = NULL  # Of each chance's sample, or 0.
    trace: float = 0  # Lambda.
    kept: int = 0  # Of the samples.
    # For kingmaking. By game: the most that a hopeless player's answer could move between two others.
    shifts: Doubles = NULL
    hopeless: float = 0  # As the network has it.
    saved: Words = NULL  # The position, while answers are tried.
    outlooks: Doubles = NULL  # By answer and seat.
