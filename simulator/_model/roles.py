"""What a player may be: a `Role`, and a member of a `Team`."""

from collections.abc import Sequence

from simulator._errors import FairdiceError
from simulator._model.state import Labelled

_MOST_TEAMS = 12


def _checked(name: str, words: object) -> list[str]:
    listed = list(words) if isinstance(words, Sequence) and not isinstance(words, str) else []
    if not (listed and all(type(word) is str for word in listed) and len(set(listed)) == len(listed)):
        raise FairdiceError(f'{name} takes the name of a table, or different words, as in {name}(["cat", "mouse"]).')
    return listed


class Role(Labelled):
    """A player's character: a row of a table, or a word. Roles are dealt before `setup`, without repeats.

    With `by_seat`, each seat has the role in its place, and any further seats have the last.
    """

    def __init__(self, among: str | Sequence[str], *, by_seat: bool = False, hidden: bool = False) -> None:
        super().__init__(among if isinstance(among, str) else _checked("Role", among), hidden=hidden)
        self._by_seat = by_seat


class Team(Labelled):
    """A player's side, which the game sets. It starts as the first word. `self.win("prey")` wins for all of them."""

    def __init__(self, words: Sequence[str], *, hidden: bool = False) -> None:
        super().__init__(_checked("Team", words), hidden=hidden)
        if len(words) > _MOST_TEAMS:
            raise FairdiceError(f"A game has at most {_MOST_TEAMS} teams. List fewer.")
