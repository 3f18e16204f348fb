"""Counts cards for each seat, in machine code: those that it saw go into a shuffle, and those that it saw come out.

The counts change only by what that seat is shown. A card that is burned or trashed unseen stays among them.
"""

from simulator._machine.jit import helper, routine
from simulator._machine.stepper_layout import CARD, MOST_CARD_EVENTS, SEATS, CardEvent
from simulator._machine.structs import Words
from simulator._position.layout import (
    CARD_KIND,
    CARD_NUMBER,
    CARD_SEEN_BY,
    CARD_STOCK,
    CARD_WORDS,
    CARDS_FOLLOWED,
    NativePosition,
)

_SEEN, _SHUFFLE, _BEFORE = int(CardEvent.SEEN), int(CardEvent.SHUFFLE), int(CardEvent.BEFORE)
_NONE, _NEVER = -1, 1 << 62


@helper
def _card(p: NativePosition, word: int) -> Words:
    return p.counts.cards[word // CARD % CARDS_FOLLOWED * CARD_WORDS :]


@helper
def _stock_of(p: NativePosition, word: int) -> int:
    card, number = _card(p, word), word // CARD
    is_counted = number > 0 and card[CARD_NUMBER] == number and number >= p.counts.oldest[card[CARD_STOCK]]
    return card[CARD_STOCK] if is_counted else _NONE


@helper
def _place(p: NativePosition, viewer: int, stock: int, kind: int) -> int:
    counts = p.counts
    family = counts.families[stock % counts.family_count]
    owner = viewer * (p.players + 1) + stock // counts.family_count
    return owner * counts.kinds + family.first_kind + kind % family.kinds


@routine
def _start_stock(p: NativePosition, stock: int, oldest: int) -> None:
    counts = p.counts
    counts.oldest[stock] = oldest
    for viewer in range(p.players):
        first = _place(p, viewer, stock, 0)
        for at in range(first, first + counts.families[stock % counts.family_count].kinds):
            counts.unseen[at] = counts.turned_up[at] = 0


@routine
def forget(p: NativePosition) -> None:
    for stock in range((p.players + 1) * p.counts.family_count):
        _start_stock(p, stock, _NEVER)
    for at in range(min(p.counts.cards[CARDS_FOLLOWED * CARD_WORDS] + 1, CARDS_FOLLOWED)):
        p.counts.cards[at * CARD_WORDS + CARD_NUMBER] = 0
    p.counts.cards[CARDS_FOLLOWED * CARD_WORDS] = 0


@routine
def _strike_off(p: NativePosition, word: int, seats: int) -> None:
    counts, card, stock = p.counts, _card(p, word), _stock_of(p, word)
    if stock == _NONE:
        return
    for viewer in range(p.players):
        if (seats & ~card[CARD_SEEN_BY]) >> viewer & 1:
            at = _place(p, viewer, stock, card[CARD_KIND])
            counts.turned_up[at] += counts.unseen[at] == 0
            counts.unseen[at] -= counts.unseen[at] > 0
    card[CARD_SEEN_BY] |= seats


@helper
def _holder(p: NativePosition, first: int, last: int) -> int:
    """The seat that has all that is left of the cards with these numbers, or else the table."""
    found = _NONE
    for index in range(p.counts.place_count):
        place = p.counts.places[index]
        for at in range(place.size if place.height_word < 0 else p.state[place.height_word]):
            if first <= p.state[place.first_word + at] // CARD <= last:
                found = place.owner if found in (_NONE, place.owner) and place.owner >= 0 else p.players
    return p.players if found == _NONE else found


@helper
def _is_used_up(p: NativePosition, stock: int) -> bool:
    for index in range(p.counts.place_count):
        place = p.counts.places[index]
        for at in range(place.size if place.height_word < 0 else p.state[place.height_word]):
            if _stock_of(p, p.state[place.first_word + at]) == stock:
                return False
    return True


@helper
def _note_shuffle(p: NativePosition, events: Words, size: int, owner: int, family: int) -> None:
    """Cards that are still unseen keep their stock. A new deck, as for the next hand, starts the counts anew."""
    counts, after, stock = p.counts, events[3 * size :], _NONE
    for at in range(size):
        word = events[3 * at + 1]
        _strike_off(p, word, word & SEATS)
        if stock == _NONE and word & SEATS != (1 << p.players) - 1:
            stock = _stock_of(p, word)
    if stock == _NONE or stock % counts.family_count != family:
        first = after[1] // CARD
        stock = (_holder(p, first, first + size - 1) if owner < 0 else owner) * counts.family_count + family
        if _is_used_up(p, stock):
            _start_stock(p, stock, first)
    for at in range(size):
        for viewer in range(p.players):
            counts.unseen[_place(p, viewer, stock, events[3 * at + 2])] += events[3 * at + 1] >> viewer & 1
        card = _card(p, after[3 * at + 1])
        card[CARD_NUMBER] = counts.cards[CARDS_FOLLOWED * CARD_WORDS] = after[3 * at + 1] // CARD
        card[CARD_STOCK], card[CARD_KIND], card[CARD_SEEN_BY] = stock, after[3 * at + 2], 0


@routine
def read_log(p: NativePosition) -> None:
    """After a step. If more has happened than the log holds, all seats lose count."""
    count, at = p.counts.log[0], 0
    if count >= MOST_CARD_EVENTS:
        forget(p)
        return
    while at < count:
        event, at = p.counts.log[1 + 3 * at :], at + 1
        if event[0] == _SEEN:
            _strike_off(p, event[1], event[2])
        elif event[0] == _SHUFFLE:
            size = 0
            while at + size < count and event[3 + 3 * size] == _BEFORE:
                size += 1
            if size and at + 2 * size <= count:
                _note_shuffle(p, event[3:], size, event[1], event[2])
            at += 2 * size
    p.registers.work += 6 * count
