"""A compiled position as machine code has it. `native.py` has the functions on it."""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from simulator._machine.stepper_layout import SECTIONS, Registers
from simulator._machine.structs import NULL, Halves, Struct, Words

KINDS_OF_ITEM = 64
FIRST_ITEMS = 8  # Of a list whose length varies, so many are also seen in their places.
SUMMARY_LENGTH, SUMMARY_WORDS = 1 + FIRST_ITEMS, 2 + FIRST_ITEMS  # After a list's last and first items.
MOST_DRAWS_PASSED = 64
# A subset's features: how often each kind of item is chosen, and is left; how many are chosen; the first items' flags.
CHOSEN, LEFT, CHOSEN_COUNT, FIRST_FLAGS = 0, KINDS_OF_ITEM, 2 * KINDS_OF_ITEM, 2 * KINDS_OF_ITEM + 1
FLAGS_SEEN = 32
SUBSET_WORDS = FIRST_FLAGS + FLAGS_SEEN
PARTS_OF_A_MEAN = 32
RECENT_ANSWERS, RECENT_NUMBERS = 3, 2  # Of each seat, and of each answer.
CARDS_FOLLOWED = 4096
CARD_NUMBER, CARD_STOCK, CARD_KIND, CARD_SEEN_BY, CARD_WORDS = range(5)  # Of a card since its shuffle.
LAST_VIEW, LAST_BARRED, SPARE_STRIDE, SIGHT_HEAD = -1, -2, -16, 16  # Before a sight's first word.
# Beside the bits of the state's sections, those of other things that may have changed since the last observation.
FIRST_ANSWER_BIT, ANSWER_BITS = SECTIONS + 1, 8  # What tells of an answer, by its choice's number modulo that.
NEW_VIEW, ANY_LOOK, ANY_STEP = (1 << FIRST_ANSWER_BIT + ANSWER_BITS + at for at in range(3))
EVERYTHING = -1
LEAST, MOST, HASH, RANGE_WORDS = range(4)  # Of a feature, over many observations.


class Sides(IntEnum):
    RIVALS = 0
    TEAMS = 1
    TOGETHER = 2  # Or alone.
    OWN_SCORES = 3  # Rivals who play for their scores, so that another's standing is no loss.


class Trait(IntEnum):
    """Bits, of a question. Saved bots hold these numbers."""

    NEEDS_MIXING = 1  # Always giving the same answer would be found out, or would be unfair to a rival.
    REROLLS = 2  # Looking ahead would meet a draw at once.
    IGNORES_ORDER = 4  # Equal items are alike.
    SCORES_A_THROW = 8  # The rules work something out from the items, which shows once the dice have fallen.
    PICKS_A_RIVAL = 16  # The answer decides which of several others is hurt or helped.
    IS_OPEN = 32  # Every seat can tell who is asked, and what the answer is.
    MAY_LOOK = 64  # Being here may tell a secret. A look ahead may start all the same if the chooser knows that.


class SiteRow(NamedTuple):
    kind: int
    choice: int
    is_subset: int
    has_rows: int
    secrets: int  # Those that being here tells, so that no look ahead may start here.
    answer_secret: int  # That of its answer.
    carries: int  # A bit for each choice.
    answer_words: int  # Where the features that tell of an answer are written.
    first_list: int
    last_list: int


class ListRow(NamedTuple):
    first_word: int
    length_slot: int


class SummaryRow(NamedTuple):
    """Writes a list's last and first items, each plus 1, and how often each number is in it."""

    first_word: int
    length_word: int  # Or -1.
    capacity: int
    target: int
    counts: int
    kinds: int
    is_of_seats: int
    seen_word: int = -1  # If not -1, only the items count that the viewer has seen.
    # The rest depend on the observer.
    items: int = 0  # Where it keeps them, as they were last seen.
    mask: int = 0  # Its place among the summaries' masks, for view 0.
    counts_row: int = -1  # If its counts go into totals.
    first_block: int = 0
    last_block: int = 0
    causes: int = 0  # Other than its items, for its features to change.


class CountsRow(NamedTuple):
    """Some counts by kind, whose changes go into totals: first those by kind, and then those by column."""

    source: int
    kinds: int
    added: int
    totals: int  # A bit for each, by its index modulo 64.
    first_part: int
    first_by_column: int
    last_part: int
    first_cell: int
    width: int
    causes: int


class PartRow(NamedTuple):
    target: int
    sign: int
    column: int = 0  # The first of eight.


class TotalRow(NamedTuple):
    target: int
    means: int  # Not 0: the sums fill so many words, and their means follow.
    causes: int  # Other than its counts.
    first_block: int
    last_block: int


class PrintedRow(NamedTuple):
    """Copies the cells of one card."""

    source: int
    target: int
    kinds: int
    first_cell: int
    width: int


class BlockRow(NamedTuple):
    """Eight words in a row, of which some are features. Those words' slots are counted through all blocks."""

    first_word: int
    first_mask: int  # For view 0.
    slot: int  # Its first.


class PlaceRow(NamedTuple):
    """The words beside the cards of one list."""

    first_word: int
    size: int
    height_word: int  # If not -1, only so many are in use.
    owner: int  # A seat, or -1.


class FamilyRow(NamedTuple):
    first_kind: int
    kinds: int


class CardCounts(Struct, constant=True):
    """What each seat can tell of the cards that it does not see.

    A stock is the cards of one family that have been shuffled for one seat, or for the table.
    """

    log: Words
    families: Annotated[np.ndarray, FamilyRow]
    family_count: int
    kinds: int  # Of all families.
    places: Annotated[np.ndarray, PlaceRow]  # Of all cards that may be unseen.
    place_count: int
    cards: Words  # By number, and then the highest number.
    oldest: Words  # By stock: the number of its first card.
    # By viewer, owner and kind. The table comes after the seats.
    unseen: Words  # Seen to go into a shuffle, and not seen since.
    turned_up: Words  # Seen to come out of a shuffle, beyond those.


class HeapRow(NamedTuple):
    first_word: int
    count_word: int
    lengths_word: int
    stride: int


class GateRow(NamedTuple):
    """A feature that is its number plus 1 if the viewer's bit is set in a word, and otherwise 0."""

    source: int
    is_worked_out: int
    seen_word: int
    target: int


class NativePosition(Struct, constant=True):
    advance: int  # The stepper's address.
    words: Words  # The work buffer, then the state, then what is noted beside it.
    sights: Words  # By seat: what has been worked out for it, and what it was last shown.
    sight_words: int
    worked_words: int
    changed: Halves  # The first slots of the blocks that the latest observation has changed.
    affected: Halves  # The rows of one of an observer's tables that it has to go through,
    worked: Halves  # and the blocks in which it has worked something out.
    registers: Registers
    data: Words
    state: Words
    state_words: int  # With what the compiler keeps beside the game's own, in whole sections,
    game_words: int  # and without.
    section_words: int
    section_count: int
    thrown: Words  # A copy of the state after a throw of loaded dice.
    frame: Words
    frame_words: int
    players: int
    sides: int
    has_standing: int
    sites: Annotated[np.ndarray, SiteRow]
    site_count: int
    lists: Annotated[np.ndarray, ListRow]
    heaps: Annotated[np.ndarray, HeapRow]
    heap_count: int
    has_objects: int
    option_fields: Words
    option_field_count: int
    counts: CardCounts  # If anything is shuffled.
    recent: Words  # By seat, age and choice: an open answer's numbers, each plus 1.
    recent_words: int  # For one age.
    # Places in the state.
    turns: int
    round: int
    over: int
    decided: int
    won: int


class Observer(Struct, constant=True):
    """Some features, to be read from a position.

    A view is a site that a look ahead has reached, or the site of a question plus the number of sites.
    """

    features: int
    shown: int  # The place in a sight of its slots,
    slots: int  # and how many they are.
    feature_of: Halves  # By seat and slot.
    slot_of: Halves  # By seat and feature.
    of_answers: Halves  # By site and word of a subset: its feature, if that is shown with the answer. Or else -1.
    # By seat: the summaries' and totals'; from `first_fresh` on, those that are worked out anew each time; and from
    # `first_direct` on, those of the position itself.
    blocks: Annotated[np.ndarray, BlockRow]
    block_count: int
    first_fresh: int
    first_direct: int
    # By seat and view, for each summary and then each direct block: the bits of what could change it, if it is shown.
    causes: Words
    views: int
    masks: Words  # Eight for each view.
    summaries: int
    summary_rows: Annotated[np.ndarray, SummaryRow]  # By seat.
    summary_masks: Words
    counts: int
    direct_counts: int  # They come first, and lie in the position.
    counts_rows: Annotated[np.ndarray, CountsRow]  # By seat.
    parts: Annotated[np.ndarray, PartRow]
    totals: int
    total_rows: Annotated[np.ndarray, TotalRow]
    printed: int
    printed_rows: Annotated[np.ndarray, PrintedRow]  # By seat.
    cells: Words
    squares: int
    marks: Words  # For each: its word, its target, and each seat's mark. A viewer sees its own as the first seat's.
    gates: int
    gate_rows: Annotated[np.ndarray, GateRow]  # By seat.
    ranges: Words = NULL  # If given, it notes each feature's.


class Asked(NamedTuple):
    site: int
    seat: int
    options: int
    traits: int


class Outlook(NamedTuple):
    """Where trying an answer has led."""

    reached: int  # A view.
    barred: int
    has_moved: bool  # Then the position must be restored.
    shows_answer: bool  # Or else the state and the locals tell all of it.
