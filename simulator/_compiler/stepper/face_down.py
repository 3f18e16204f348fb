"""Which lists lie face down. A game does not say: that follows from what its rules do with each."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.lasting_lists import ListHeap
from simulator._compiler.game.state import Node
from simulator._compiler.ir.builder import Place
from simulator._compiler.python.lists import ListStorage
from simulator._compiler.python.values import Storage
from simulator._model.schema import ITEM, Owner


@dataclass
class SeeingFacts(GameFacts):
    """A holder is a leaf of the state, a heap of lists or a local list. These sets hold their names."""

    shuffled: set[Hashable] = field(default_factory=set)
    drawn_from: set[Hashable] = field(default_factory=set)  # Blindly, with pop.
    chosen_from: set[Hashable] = field(default_factory=set)  # Offered, or with an item removed by what it is.
    dealt_by: set[tuple[Hashable, Place]] = field(default_factory=set)  # Lines that put in a shuffled order.
    moves: set[tuple[Hashable, Hashable]] = field(default_factory=set)  # Items go from one to the other.
    revealing_lines: set[Place] = field(default_factory=set)

    @property
    def count(self) -> int:
        """It grows with anything that is learned."""
        holders = len(self.shuffled) + len(self.drawn_from) + len(self.chosen_from)
        return holders + len(self.dealt_by) + len(self.moves) + len(self.revealing_lines)


def names_of(holder: Storage) -> Sequence[Hashable]:
    if isinstance(holder, ListHeap):
        return holder.sites
    return [holder.origin if isinstance(holder, ListStorage) else holder.key]


def is_list(holder: Storage) -> bool:
    return not isinstance(holder, Node) or holder.part.path[-1] == ITEM


def is_hidden(holder: Storage) -> bool:
    return isinstance(holder, Node) and holder.part.hidden


def is_face_up(holder: Storage) -> bool:
    return isinstance(holder, Node) and any(around._face_up for around in holder.part.lists)


class FaceDown:
    """By the facts as they were when the trace began."""

    def __init__(self, facts: SeeingFacts) -> None:
        self._shuffled, self._drawn_from = set(facts.shuffled), set(facts.drawn_from)
        self._chosen_from, self._dealt_by = set(facts.chosen_from), set(facts.dealt_by)
        self._dealt_to = {name for name, _ in self._dealt_by}

    def _is_hand(self, holder: Storage) -> bool:
        """Or a market: cards that are dealt there are looked at."""
        if _is_in(holder, self._shuffled):
            return False
        is_owned = isinstance(holder, Node) and holder.part.hidden and holder.part.owner is Owner.SEAT
        return _is_in(holder, self._chosen_from) or (is_owned and not _is_in(holder, self._drawn_from))

    def may_be(self, holder: Storage) -> bool:
        is_dealt = _is_in(holder, self._dealt_to) and not self._is_hand(holder)
        return (is_dealt or _is_in(holder, self._shuffled)) and not is_face_up(holder)

    def is_deck(self, holder: Storage) -> bool:
        """Whatever is put there lies face down too."""
        return self.may_be(holder) and _is_in(holder, self._drawn_from) and not _is_in(holder, self._chosen_from)

    def keeps_down(self, holder: Storage, line: Place) -> bool:
        """Whether what this line puts there stays as unseen as it was."""
        is_dealing = any((name, line) in self._dealt_by for name in names_of(holder))
        return self.is_deck(holder) or (is_dealing and self.may_be(holder))


def _is_in(holder: Storage, names: set[Hashable]) -> bool:
    return not names.isdisjoint(names_of(holder))
