"""The functions of Python's `random`, on the dice of the game in play. They are compiled along with the game."""

from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

from simulator._errors import FairdiceError
from simulator._model.in_play import PLAYING
from simulator._model.referee import CERTAIN

T = TypeVar("T")


def game_in_play() -> Any:
    if not (match := PLAYING.get()):
        raise FairdiceError("There are dice only in play. Move this into setup, or into a function that a turn calls.")
    return match.game


def random() -> float:
    """From 0 to just under 1."""
    return game_in_play()._draw(CERTAIN) / CERTAIN


def uniform(a: float, b: float) -> float:
    return a + (b - a) * random()


def randint(a: int, b: int) -> int:
    """From a to b, both included."""
    return game_in_play().roll(b) if a == 1 else a + game_in_play()._draw(b - a + 1)


def randrange(start: int, stop: int | None = None, step: int = 1) -> int:
    return choice(range(start) if stop is None else range(start, stop, step))


def choice(seq: Sequence[T]) -> T:
    return game_in_play().pick(seq)


def choices(population: Sequence[T], weights: Sequence[float] | None = None, *, k: int = 1) -> list[T]:
    """k items, which may repeat."""
    return [choice(population) if weights is None else _by_weight(population, list(weights)) for _ in range(k)]


def _by_weight(population: Sequence[T], weights: list[float]) -> T:
    if len(weights) != len(population) or sum(weights) <= 0:
        raise FairdiceError("choices needs a weight for each item, and one above 0.")
    rest, index = random() * sum(weights), 0
    for weight in weights[:-1]:
        rest -= weight
        index += rest >= 0
    return population[index]


def sample(population: Sequence[T], k: int) -> list[T]:
    """k items from different places."""
    if not 0 <= k <= len(population):
        raise FairdiceError("sample cannot take more items than there are. Ask for min(k, len(items)).")
    items = list(population)
    shuffle(items)
    return items[:k]


def shuffle(x: MutableSequence[T]) -> None:
    game_in_play().shuffle(x)
