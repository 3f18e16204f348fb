"""How a kernel, or Python, asks the bots that follow its game."""

from simulator._machine.structs import NULL, Struct, Words

START, THINK, HEAR, THINK_AGAIN, CATCH_UP, EVALUATE = range(6)
LOST = NEW_GAME = -1
REMEMBERED = 1 << 17  # Answers.
LOST_TRACK = "The learned bot has lost track of the game. If the rules play well with `random`, please report this."


class Consult(Struct):
    """A request has one argument. A subset's answer is in the flags, both ways. The reply may be LOST.

    START takes the game's key.
    THINK takes the number of options, and replies with an answer.
    THINK_AGAIN takes the same, and replies with the best of those whose flags are set.
    HEAR takes the answer that was given in the end, by any seat.
    CATCH_UP only plays on to the next question.
    EVALUATE takes an answer, and values it alone.
    """

    request: int = START
    argument: int = 0
    flags: Words
    search: int  # Addresses, of the bots' own structs.
    policies: Words  # By seat, or 0.
    last_turn: int
    # Not null: for games that are played again. By a hash of a game so far: most of that hash, and the bot's answer.
    answers: Words = NULL
    history: int = 0  # That hash.
    has_recalled: int = 0  # The latest answer, so no option has a value yet.
    has_heard: int = 0  # The latest question's answer.
    # Not null: it gets NEW_GAME at each start, and then each answer: an option's index, or a subset's flags.
    transcript: Words = NULL
    room: int = 0
    written: int = 0  # Goes on counting once the room is used up.
