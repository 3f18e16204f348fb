"""What a stepper and its caller agree on.

A stepper is a game compiled to stop at each question: `advance(state, work, data, entry, mode)` goes on from an entry,
and returns the site at which it has stopped.
"""

from enum import IntEnum

from simulator._machine import layout
from simulator._machine.structs import Struct
from simulator._model.game import MOST_SEATS

START_ENTRY, STANDING_ENTRY, OBJECTS_ENTRY = range(3)  # Any other entry is a site,
NEXT_TURN_ENTRY = -1  # but for this one.
END, FAULT, NOWHERE, FIRST_SITE = range(4)  # At NOWHERE, a look ahead has stopped with nothing to show.
# Modes. A look ahead stops before a draw or a secret, and a description as soon as it has read the chosen option.
PLAY, LOOK, DESCRIBE = range(3)


class Stop(IntEnum):
    END = 0
    QUESTION = 1
    DRAW = 2
    SECRET = 3


class Registers(Struct, first_word=layout.SEEN):
    """They lie in the work buffer, after the words that all kernels have."""

    asked: int = 0  # The seat, at a question.
    options: int = 0  # How many options, items or outcomes there are.
    answer: int = 0  # An option's index; or the seat whose standing is wanted.
    standing: int = 0
    viewer: int = 0  # The seat that looks ahead,
    barred: int = 0  # and a bit for each secret that it may not know.
    last_turn: int = 0
    loaded_dice: int = 0  # Not 0: every draw has this word.
    draws_to_pass: int = 0  # By a look ahead. The dice must then be loaded.
    instructions: int = 0  # Run so far, roughly.
    outcome: int = 0  # Of the draw to go on from, counted from 1. With 0, the dice decide.
    threshold: int = 0  # At a draw of `chance`: 1 more than the number of outcomes that make it true.
    touched: int = 0  # It sets a bit for each section of the state that it writes to.
    # The rest are the caller's.
    undone: int = 0  # Such bits, for what has changed otherwise since the last observation.
    site: int = 0
    work: int = 0  # Done so far, in units of about a nanosecond.
    standings_hash: int = 0
    unknown_standings: int = 0  # A bit for each seat whose standing the viewer may not know.
    # Features that are worked out for each observation. Seats are counted from the viewer.
    seen_view: int = 0
    seen_seat: int = 0
    seen_mover: int = 0
    seen_asked: int = 0  # From 1.
    seen_choice: int = 0  # From 1.
    seen_lead: int = 0
    seen_quiet: int = 0


# Arrays in the work buffer.
OPTION_NUMBERS, MOST_ITEMS = 4, 4096
SEEN_STANDINGS = layout.SEEN + 34
BARRED_BY_SEAT = SEEN_STANDINGS + MOST_SEATS  # In this turn.
OPTION = BARRED_BY_SEAT + MOST_SEATS  # The numbers that the chosen option is made of.
ITEMS = OPTION + OPTION_NUMBERS  # A number for each item of a subset,
FLAGS = ITEMS + MOST_ITEMS  # and whether it is chosen.
FIRST_FREE = (FLAGS + MOST_ITEMS) // 8 * 8 + 8
TOO_MANY_ITEMS = f"The learned bot cannot choose among more than {MOST_ITEMS:,} items. Offer fewer at a time."

SECTIONS = 48  # The bit after theirs stands for all that lies beyond.
FIRST_FACES, LAST_FACES = 8, 2**32 - 1  # Loaded dice.
SECRET_BITS = 62
ALWAYS_BARRED = 1 << SECRET_BITS

# Beside a card that may be unseen lies a word: a bit for each seat that knows it, and from CARD up the card's number.
SEATS, CARD = (1 << MOST_SEATS) - 1, 2 << 2 * MOST_SEATS
MOST_CARD_EVENTS = 4096  # In one step.


class CardEvent(IntEnum):
    """The card log is a count, and then three words for each event: one of these, a card's word, and a number."""

    SEEN = 0  # By the seats in the number.
    # In place of a word, the pile's seat or -1; and its family. There follows for each card, with its kind,
    SHUFFLE = 1
    BEFORE = 2  # its old word,
    AFTER = 3  # and then for each its new one.
