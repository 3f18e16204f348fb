"""What the bots' Numba code and the Python around it agree on."""

from typing import Annotated, NamedTuple

import numpy as np

from simulator._machine.structs import NULL, Doubles, Floats, Halves, Shorts, Struct, Words
from simulator._position.layout import NativePosition, Observer

WIDE, NARROW = 128, 32  # The network's two layers.
# Its weights, in rows of WIDE: the second layer; that layer's biases, and the output's weights and bias;
# the first layer's biases; and a row for each knot of each input.
OUTPUT_ROW, BIAS_ROW, FIRST_KNOT_ROW = NARROW, NARROW + 1, NARROW + 2
SECOND_BIAS, THIRD, THIRD_BIAS = (OUTPUT_ROW * WIDE + at * NARROW for at in range(3))
EXACT_KNOTS, KNOTS_AN_OCTAVE, BETWEEN_KNOTS = 16, 8, 256
STEPS = 2 * WIDE  # In bytes, after a row's weights of 16 bits. So an entry without its part is half its row's offset.
# An input has a row in the first layer for each knot. Up to some size they are evenly spaced, by a float's factor.
LOWEST, HIGHEST, EVEN_UP_TO, PARTS_A_UNIT, ENTRY_OF_ZERO, KNOT_NUMBERS = range(6)
MOST_CANDIDATES = 1024  # With more options, it searches.
MOST_GROUPED = 64  # Items, of which it tries all subsets.
MOST_WAITING = 12  # Answers that are valued together, but for a reroll's.
NUMBER, BITS, LEAD, ASKS, ENDS, CANDIDATE_WORDS = range(6)  # Of such an answer. A subset has a bit for each item.
MOST_STEPS, STEP_WORDS = 1 << 14, 6  # Decisions that wait for their game's outcome.
SAMPLES_AT_ONCE = 64
NOISES, RANKS = 1024, 512
MOST_DEPTH, MOST_BRANCHES = 12, 64  # Of a deeper search: the questions in a row, and the options of each.
NODE_WORDS = 8 + 2 * MOST_BRANCHES
PARTS = 1 << 20  # Chances and rates are whole numbers out of this.
SHARE, FINAL_LEAD, TURNS, FINISHED, DECIDED, DECISIONS, QUIET, WINNERS, OUTCOME_WORDS = range(9)  # Of a game.
USED, SAMPLE_COUNT, FIRST_SAMPLE = range(3)  # In a buffer of samples. Each is its length, its target and its entries.


class AnswerInput(NamedTuple):
    """One that counts some of a subset's items, with a knot for each number."""

    first_row: int  # The offset in bytes of that for 0.
    highest: int


class Reward(NamedTuple):
    """What an outcome is worth: `win` times the share of the win less `par`, and so on. Saved bots have this order."""

    win: float = 1
    par: float = 0
    lead: float = 0
    turn: float = 0
    decision: float = 0
    unfinished: float = 0
    temperature: float = 0
    scale: float = 1  # Of the network's output.
    standoff: float = 0  # What a turn costs once the standings have been the same for more than
    quiet_turns: float = 0  # so many.
    squash: float = 0  # Not 0: the output is bent like a chance, in which advantages add up as they do in the odds.


class BotPolicy(Struct, constant=True):
    """A bot as machine code has it."""

    observer: Observer
    knots: Halves  # By seat, block of slots, number and slot.
    answer_inputs: Annotated[np.ndarray, AnswerInput]  # By site and word of a subset.
    traits: Words  # By site.
    weights: Floats  # Up to the first layer's.
    first_layer: Shorts  # By row: its weights, and their steps to the next row's.
    first_rows: Words  # Of the biases and of each input, counted from the biases'.
    second_layer: Shorts  # By pair of wide units, narrow unit, and which of the pair.
    shift: int = 0  # After which any sum of the first layer fits 15 bits.
    unit: float = 0  # What 1 stands for in the second layer's sums.
    reward: Annotated[np.ndarray, Reward]
    patience: int  # Turns, after which some choices are made at random.
    depth: int = 1  # How many questions in a row it weighs,
    branches: int = 1  # and how many options of each it follows at least.
    bans: Words = NULL  # Options that it may not take: for each, its choice and its numbers.
    ban_count: int = 0
    # For weaker players.
    blur: float = 0  # Not 0: the noise in what it makes of a value,
    greed: float = 0  # and what each point of lead adds to that.
    slips: int = 0  # The share of its answers that are random.
    # For rivals of other kinds.
    playouts: int = 0  # Not 0: it values each option by so many random games.
    rankings: Doubles = NULL  # If given, it only ranks the options: by a row of these, or in a series by one a game.
    has_rankings_by_game: int = 0


class Search(Struct):
    """What one thread needs to choose in one position."""

    position: NativePosition
    traits: Words  # By site.
    saved: Words  # During a look ahead: a position and a frame for each level of depth.
    saved_words: int
    nodes: Doubles  # By level.
    # By seat, of what the network was last shown: the policy's address, each slot's entry, and the first layer's sums.
    policies: Words
    entries: Halves
    width: int
    sums: Halves
    best_entries: Halves
    learns: int = 0  # Only then it keeps those.
    old_entries: Halves  # Those that have changed,
    new_entries: Halves  # and to what.
    rows: Halves  # Of the first layer, that are to be added: their offsets in bytes,
    factors: Shorts  # and their factors.
    # By place, of the answers that wait to be valued together.
    waiting: int = 0  # How many they are.
    candidates: Words
    certain: Doubles  # What has been earned, or all of the value where the game ends.
    waiting_entries: Halves  # While it learns.
    changes_up_to: Words  # How many of the entries lead there, with a 0 before the first place,
    pairs_up_to: Words  # and how many pairs of rows.
    units: Shorts  # The first layer's outputs.
    second_sums: Floats
    outputs: Doubles
    subsets: Words  # Those to try, each with a bit for each item,
    of_kind: Words  # and such bits for each kind of item.
    untried: Words  # By answer, in a deeper search.
    noise: Doubles  # Quantiles of Gumbel's distribution.
    values: Doubles  # By answer,
    leads: Doubles  # as are the chooser's lead after it
    appeals: Doubles  # and what the chooser makes of it, with all noise.
    best_flags: Words
    # At this question.
    chooser: int = 0
    tried: int = 0
    has_lead: int = 0  # Whether the standings have been asked for.
    best: int = 0
    best_bits: int = 0
    best_ends: int = 0  # Whether that answer ends the game.
    best_asks: int = 0  # Not 0: it leads straight to a question, for this seat from 1.
    top_score: float = 0  # The value with its noise.
    value: float = 0
    earned: float = 0  # The part of that which is certain.
    intended_value: float = 0  # Before any exploring.
    # In this game.
    game: int = 0  # Its number in a series.
    decisions: int = 0
    turn: int = 0
    questions: int = 0  # Earlier in that turn.
    quiet_hash: int = 0  # Of the standings that have held
    quiet_since: int = 0  # since this turn,
    quiet_until: int = 0  # and up to this.
    longest_quiet: int = 0
    standoff_turns: int = 0  # Those that were quiet for longer than the bot tolerates.


class PlayGames(Struct, constant=True):
    """Plays games until it has done `work` or played `games`. Returns how many, or -1 on a fault or a stop."""

    search: Search
    policy: BotPolicy
    others: BotPolicy  # If given, `policy` has one seat, the next in each game, and this has the rest.
    seed: int
    last_turn: int
    stop: Words
    first: int = 0
    games: int = 1 << 60
    work: int = 1 << 60
    exploring: int = 0
    opening: int = 0  # Half of the games start with random answers, up to so many.
    outcomes: Words = NULL  # A row for each game.
    # For learning.
    samples: Halves = NULL
    room: int = 0
    steps: Doubles = NULL
    trace: int = 0  # Lambda: how much of a target is what came next, rather than what was expected next.
    kept: int = 0  # Of the samples.
    forgives: int = 0  # Whether what exploring has cost is taken out of a target.
    probing: int = 0  # Not 0: none explores but in this share of the games, in which one seat gives
    probes: int = 0  # one of its first so many answers at random. Only what it does from there on is learned from.


class Train(Struct):
    """Trains the weights on some buffers of samples. Returns the work done."""

    weights: Floats
    rows: int
    squashes: int
    moments: Floats  # Two rows for each row, and then for each input.
    counts: Words  # Likewise, how often it has been changed.
    inputs: int
    spans: Words  # By input: its first row, and that after its last. Equal for a label.
    slopes: Floats  # By row: its knot's number, as a part of the input's largest.
    buffers: int
    room: int
    order: Words
    samples: Halves = NULL
    seed: int = 0
    rate: int = 0  # In PARTS of a thousandth.
    work: int = 0
    # For a batch.
    transposed: Floats  # The second layer, by narrow unit.
    transposed_gradient: Floats
    gradient: Floats
    uses: Floats  # By row: the sum of its factors.
    wide_totals: Floats  # Of the first layer's outputs.
    # For the samples that it goes through at once.
    users: Words  # By narrow unit, and from FIRST_KNOT_ROW by row: a bit for each.
    used_rows: Halves
    wide_outputs: Floats
    wide_errors: Floats
    narrow_errors: Floats
    # For one sample.
    pairs: Halves  # Its rows, each with its factor.
    sums: Floats  # The first layer's, and then the second's outputs.
