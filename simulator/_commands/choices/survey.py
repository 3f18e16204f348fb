"""Watches some games as plain Python, to see which options their choices offer."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from simulator._engine.match import Match
from simulator._model.design import Design
from simulator._model.game import Player

_GAMES, _TURNS, _MOST_SEEN = 20, 1500, 20_000

Seen = dict[str, list[Any]]  # By choice.
Listener = Callable[[Match, str, Sequence[Any], Player], None]  # Is told of each question before it is answered.


class _Survey(Match):
    def __init__(self, design: Design, number: int, listener: Listener) -> None:
        super().__init__(design, 0, number)
        self._listener = listener

    def consult(self, choice: str, options: Any, player: Player) -> object:
        self._listener(self, choice, options, player)
        return super().consult(choice, options, player)

    def look(self) -> int:
        """Returns how many turns it has played."""
        with self.supervised():
            self.begin()
            while not self.game._stopped and self.game._turns < _TURNS:
                self.take_turn()
        return self.game._turns


def watch(design: Design, listener: Listener, numbers: Iterable[int] = range(_GAMES)) -> None:
    turns = 0
    for number in numbers:
        turns += _Survey(design, number, listener).look() if turns < _TURNS else 0


def spread_over(options: Sequence[Any]) -> range:
    """The indices of up to a thousand of them, with the last."""
    step = len(options) // 1000 + 1
    return range((len(options) - 1) % step, len(options), step)


def surveyed(design: Design, choices: Iterable[str], numbers: Iterable[int] = range(_GAMES)) -> Seen:
    seen: Seen = {choice: [] for choice in choices}

    def note(match: Match, choice: str, options: Sequence[Any], player: Player) -> None:
        if choice in seen and len(seen[choice]) < _MOST_SEEN:
            seen[choice] += [options[at] for at in spread_over(options)]

    watch(design, note, numbers)
    return seen
