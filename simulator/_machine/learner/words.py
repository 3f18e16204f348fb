"""What a stepper, the learner's Numba code and the Python around them agree on."""

from enum import IntEnum
from typing import NamedTuple

from simulator._machine import layout
from simulator._machine.calls import Memory

# A stepper's work buffer has a kernel's first words, and then these.
(
    ASKED,  # The seat, at a question.
    OPTIONS,  # How many options or items it has.
    ANSWER,  # An option's index; or the seat whose standing is wanted.
    STANDING,
    VIEWER,  # The seat that looks ahead,
    BARRED,  # and the sources that it may not know.
    LAST_TURN,
    LOADED,  # Not 0: every draw has this word.
    THROWS,  # Draws that a look ahead may pass, which must then be loaded.
    SPENT,  # Instructions run, roughly.
    # The learner's own.
    SITE,
    WORK,
    DECISIONS,  # In this game.
    TURN_NOTED,
    QUESTIONS,  # In that turn.
    TRIED,  # Answers to this question.
    HAS_BASE,  # Whether the network has seen one of them.
    BEST,
    BEST_ENDS,  # Whether that answer ends the game.
    BEST_ASKS,  # Not 0: it leads straight to a question.
    BEST_SEEN,  # Which of the two buffers has its inputs.
    STANDINGS_HASH,  # Of the latest that were looked at,
    QUIET_HASH,  # and of those that have held
    QUIET_SINCE,  # since this turn,
    QUIET_UNTIL,  # and up to this.
    LONGEST_QUIET,
    STALLED,  # Turns of this game that were quiet beyond the bot's bearing.
    # Inputs that are worked out for each position.
    SEEN_SITE,
    SEEN_SEAT,
    SEEN_MOVER,
    SEEN_ASKED,
    SEEN_CHOICE,
    SEEN_LEAD,
    SEEN_QUIET,
    SEEN_STANDINGS,
) = range(layout.SEEN, layout.SEEN + 35)
BARS = SEEN_STANDINGS + 12  # By seat: the sources that are barred to it in this turn.
OPTION, OPTION_NUMBERS = BARS + 12, 4  # The numbers that the chosen option is made of.
MOST_ITEMS = 4096
ITEMS = OPTION + OPTION_NUMBERS  # A number for each item of a subset,
FLAGS = ITEMS + MOST_ITEMS  # and whether it is chosen.
FIRST_FREE = FLAGS + MOST_ITEMS + 8 - (FLAGS + MOST_ITEMS) % 8

START_ENTRY, STANDING_ENTRY, TURN_ENTRY = range(3)  # Any other entry is the site of a question.
PLAY, LOOK, DESCRIBE = range(3)
END, FAULT, NOWHERE, FIRST_SITE = range(4)  # What a stepper returns.
FIRST_FACES, LAST_FACES = 8, 2**32 - 1  # For LOADED.
MOST_THROWS = 64
VEIL_BITS = 62
ALWAYS = 1 << VEIL_BITS  # A veil that is barred to all.


class Stop(IntEnum):
    END = 0
    QUESTION = 1
    DRAW = 2
    SECRET = 3


WIDE, NARROW = 128, 32  # The network's two layers.
# Its weights, in rows of WIDE: the second layer; that layer's biases, and the output's weights and bias;
# the first layer's biases; and a row for each knot of each input.
OUTPUT_ROW, BIAS_ROW, FIRST_KNOT_ROW = NARROW, NARROW + 1, NARROW + 2
SECOND_BIAS, THIRD, THIRD_BIAS = (OUTPUT_ROW * WIDE + at * NARROW for at in range(3))
EXACT_KNOTS, KNOTS_AN_OCTAVE, BETWEEN_KNOTS = 16, 8, 256
MOST_CANDIDATES = 1024  # With more options or
MOST_SUBSETS = 256  # subsets, it searches.
KINDS_OF_ITEM = 64
FIRST_ITEMS = 8  # Of a list whose length varies, so many are also seen in their places.
MOST_STEPS = 1 << 14  # Decisions that wait for their game's outcome.
NOISES = 1024

# A subset's inputs: how often each kind of item is chosen, and is left; how many are chosen; the first items' flags.
CHOSEN, LEFT, CHOSEN_COUNT, FIRST_FLAGS = 0, KINDS_OF_ITEM, 2 * KINDS_OF_ITEM, 2 * KINDS_OF_ITEM + 1
FLAGS_SEEN = 32
SUBSET_WORDS = FIRST_FLAGS + FLAGS_SEEN


class Stage(NamedTuple):
    """One game's memory and its stepper. Places are counted in words from the start of `cells`, the work buffer."""

    advance: int
    cells: Memory
    data: Memory
    players: int
    sides: int  # One of Sides.
    has_standing: int
    sites: Memory  # Of SiteRow.
    site_count: int
    arrays: Memory  # Of ArrayRow.
    state: int
    state_words: int
    thrown: int  # A copy of the position after such a throw.
    position_words: int
    frame: int
    frame_words: int
    turns: int
    round: int
    over: int
    decided: int
    won: int
    saved: Memory  # The state and the local lists, during a look ahead.
    seen: Memory  # Rows of `width`: two for inputs that take turns, the first answer's, and which differ from those.
    width: int
    pairs: Memory  # Rows of the first layer that are to be added, with their factors.
    layers: Memory  # The first answer's sums, and both layers' outputs.
    best_flags: Memory
    groups: Memory
    notes: Memory  # Doubles: those named below, and then each option's worth.
    noise: Memory  # Doubles: quantiles of Gumbel's distribution.


TOP_SCORE, WORTH, CERTAIN, INTENDED_WORTH, FIRST_WORTH = range(5)


class Sides(IntEnum):
    RIVALS = 0
    TEAMS = 1
    TOGETHER = 2  # Or alone.


class SiteRow(NamedTuple):
    kind: int
    choice: int
    is_subset: int
    is_blind: int  # Being here is a secret, so no look ahead may start here.
    carries: int  # A bit for each choice.
    area: int  # Where the inputs that tell of an answer are written.
    first_array: int
    last_array: int


class ArrayRow(NamedTuple):
    word: int
    length_slot: int


class Brain(NamedTuple):
    inputs: int
    tallies: int
    places: Memory  # By seat and input.
    # By view, for each input and then each tally. A view is a site that a look has reached, or the site of a
    # question plus the number of sites. NOWHERE shows only the state.
    veils: Memory
    ladders: Memory  # Of Ladder, by input.
    tally_rows: Memory  # Of TallyRow, by seat.
    habits: Memory  # By site: bits of Habit.
    weights: Memory
    aims: Memory  # Doubles, as in Aims.
    patience: int  # Turns, after which some choices are made at random.
    survey: Memory  # 0, or LEAST, MOST and HASH for each input.


class Ladder(NamedTuple):
    """An input's rows in the first layer: one for each knot."""

    zero: int
    lowest: int
    highest: int
    is_label: int  # Then each number is a knot, and neighbours have nothing in common.


class TallyRow(NamedTuple):
    """Writes a list's last and first items, each plus 1, and then how often each number is in it."""

    first: int
    length_place: int  # Or -1.
    capacity: int
    target: int
    kinds: int
    is_of_seats: int


class Habit(IntEnum):
    MIXES = 1
    REROLLS = 2  # Looking ahead would meet a draw at once.
    IGNORES_ORDER = 4  # Equal items are alike.
    THROWS = 8  # It helps to see what the rules make of the items, if all dice then show their last face.
    PICKS_A_RIVAL = 16  # The answer decides which of several others is hurt or helped.


class Aims(NamedTuple):
    """What an outcome is worth: `win` times the share of the win less `par`, and so on."""

    win: float
    par: float
    lead: float
    turn: float
    decision: float
    unfinished: float
    temperature: float
    scale: float  # Of the network's output.
    stall: float = 0  # What a turn costs once the standings have been the same for more than
    bearing: float = 0  # so many turns.
    squash: float = 0  # Not 0: the output is bent like a chance, in which advantages add up as they do in the odds.


LEAST, MOST, HASH, SURVEY_WORDS = range(4)
SHARE, FINAL_LEAD, TURNS, FINISHED, DECIDED, CHOICES_MADE, QUIET, OUTCOME_WORDS = range(8)
USED, SAMPLE_COUNT, FIRST_SAMPLE = range(3)
PARTS = 1 << 20  # Chances and rates are whole numbers out of this.


class Practice(NamedTuple):
    """Plays games until it has done `work` or played `games`. Returns how many, or -1 on a fault or a stop."""

    stage: Memory
    brain: Memory
    others: Memory  # Unless this is 0, `brain` has one seat, the next in each game, and this has the rest.
    seed: int
    first: int
    games: int
    work: int
    last_turn: int
    explore: int
    trace: int  # Lambda: how much of a target is what came next, rather than what was expected next.
    kept: int  # Of the samples.
    outcomes: Memory  # 0, or a row for each game.
    samples: Memory  # 0, or 32-bit words: from FIRST_SAMPLE, each one's length, target and entries.
    room: int
    steps: Memory
    stop: Memory


class Lesson(NamedTuple):
    """Trains the weights on some buffers of samples. Returns the work done."""

    weights: Memory
    rows: int
    gradient: Memory
    moments: Memory  # Two rows for each row, and then for each input.
    counts: Memory  # Likewise, how often it has been changed.
    touched: Memory
    inputs: int
    spans: Memory  # By input: its first row, and that after its last. Equal for a label.
    slopes: Memory  # By row: its knot's number, as a part of the ladder's largest.
    scratch: Memory
    pairs: Memory
    samples: Memory
    buffers: int
    room: int
    order: Memory
    seed: int
    squashes: int
    rate: int  # In PARTS of a thousandth.


START, LOAD, THINK, HEAR, THINK_AGAIN = range(5)
LOST = -1
LOST_TRACK = "The learned bot has lost track of the game. If the rules play well with `random`, please report this."
TOO_MANY_ITEMS = f"The learned bot cannot choose among more than {MOST_ITEMS:,} items. Offer fewer at a time."


class Consult(NamedTuple):
    """Follows a game that a kernel or Python plays, and answers for some of its seats.

    START takes the game's key. LOAD then takes the address of a position between two turns, to go on from there.
    THINK takes the number of options, and returns an index or leaves flags; or LOST.
    THINK_AGAIN takes the same, and returns the best of those whose flags are set.
    HEAR takes the answer that was given in the end, by any seat.
    """

    request: int
    argument: int
    flags: Memory
    stage: Memory
    brains: Memory  # By seat.
    last_turn: int
    is_heard: Memory


Call = Practice | Lesson | Consult
