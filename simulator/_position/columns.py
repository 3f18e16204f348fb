"""What is printed on cards, as whole numbers that can be added up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from simulator._model.dice import Dice
from simulator._model.labels import told

_MOST_COLUMNS, _MOST_WORDS, _PARTS_OF_A_FRACTION, _LARGEST = 40, 8, 16, 10**9


def columns_of(cards: Sequence[Mapping[str, object]]) -> dict[str, list[int]]:
    """A number stays one. A word that several cards share gets a column, which says how often a card has it."""
    found: dict[str, list[int]] = {}
    for field in dict.fromkeys(field for card in cards for field in card):
        cells = [card.get(field) for card in cards]
        found |= _amounts(field, cells)
        found |= _words(field, cells)
    return dict(list(found.items())[:_MOST_COLUMNS])


def _amounts(field: str, cells: Sequence[object]) -> Iterator[tuple[str, list[int]]]:
    amounts = [
        cell.mean if isinstance(cell, Dice) else cell if type(cell) in (int, float, bool) else None for cell in cells
    ]
    if any(amount is not None for amount in amounts):
        parts = 2 if Dice in map(type, cells) else _PARTS_OF_A_FRACTION if float in map(type, cells) else 1
        yield field, [round(max(min(parts * (amount or 0), _LARGEST), -_LARGEST)) for amount in amounts]  # type: ignore


def _words(field: str, cells: Sequence[object]) -> Iterator[tuple[str, list[int]]]:
    by_card = [Counter(_words_in(cell)) for cell in cells]
    cards_with = Counter(word for words in by_card for word in words)
    for word, count in cards_with.items() if len(cards_with) <= _MOST_WORDS else ():
        if count > 1:
            yield f"{field}={word}", [words[word] for words in by_card]


def _words_in(cell: object) -> list[str]:
    if isinstance(cell, tuple | list | range):
        return [told(item) for item in cell[: 8 * _MOST_WORDS]]
    return [] if not cell or type(cell) in (int, float, bool, Dice) else [told(cell)]
