"""Pearl Divers: keep diving until you surface or meet the same hazard twice."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from simulator import Event, Game, OneOf, Player, Seats, random

TARGET = 50


class Kind(Enum):
    PEARL = auto()
    SHARK = auto()
    EEL = auto()
    AIR = auto()


@dataclass(frozen=True)
class Card:
    kind: Kind
    value: int = 0


class Deck:
    def __init__(self) -> None:
        cards = [Card(Kind.PEARL, v) for v in (1, 1, 2, 2, 3, 5) * 3]
        cards += [Card(Kind.SHARK)] * 5 + [Card(Kind.EEL)] * 5 + [Card(Kind.AIR)] * 2
        self.pile: deque[Card] = deque(cards)
        self.discards: list[Card] = []
        self.shuffle()

    def shuffle(self) -> None:
        random.shuffle(self.pile)

    def reshuffle(self) -> None:
        self.pile.extend(self.discards)
        self.discards.clear()
        self.shuffle()

    def draw(self) -> Card:
        if not self.pile:
            self.reshuffle()
        return self.pile.popleft()

    def risk(self, seen: set[Kind]) -> float:
        cards = self.pile or self.discards
        return sum(c.kind in seen for c in cards) / len(cards)


@dataclass
class Diver:
    name: str
    nerve: float
    score: int = 0
    tanks: int = 0
    table: list[Card] = field(default_factory=list)

    @property
    def haul(self) -> int:
        return sum(c.value for c in self.table)

    def dive(self, deck: Deck) -> None:
        seen: set[Kind] = set()
        while self.score + self.haul < TARGET:
            if self.haul and not self.tanks and deck.risk(seen) > self.nerve:
                break
            self.table.append(card := deck.draw())
            if card.kind is Kind.AIR:
                self.tanks = min(2, self.tanks + 1)
            elif card.kind in seen:
                if not self.tanks:
                    return  # bust!
                self.tanks -= 1
                break
            elif card.kind in (Kind.SHARK, Kind.EEL):
                seen.add(card.kind)
        self.score += self.haul


class Seat(Player):
    diver = OneOf(Diver)
    timid = Event("wins of the timid diver")


class PearlDivers(Game):
    players = Seats(Seat, min=3, max=3)
    deck = OneOf(Deck)

    def setup(self):
        self.deck = Deck()
        divers = deque([Diver("timid", 0.1), Diver("steady", 0.22), Diver("reckless", 0.35)])
        divers.rotate(random.randrange(3))
        for seat, diver in zip(self.players, divers):
            seat.diver = diver

    def turn(self, me):
        diver = me.diver
        diver.dive(self.deck)
        self.deck.discards.extend(diver.table)
        diver.table = []
        if diver.score >= TARGET:
            me.timid += diver.name == "timid"
            self.win(me)
