"""Pearl Divers: keep diving until you surface or meet the same hazard twice."""

from __future__ import annotations

import random
import sys
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto
from statistics import mean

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


def play_game() -> tuple[str, int]:
    deck = Deck()
    divers = deque([Diver("timid", 0.1), Diver("steady", 0.22), Diver("reckless", 0.35)])
    divers.rotate(random.randrange(3))
    for round_no in range(1, 101):
        for diver in divers:
            diver.dive(deck)
            deck.discards.extend(diver.table)
            diver.table = []
            if diver.score >= TARGET:
                return diver.name, round_no
    return "nobody", 100


def main() -> None:
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
    winners, lengths = zip(*(play_game() for _ in range(n)))
    for name in sorted(set(winners)):
        print(f"{name:<10}{winners.count(name) / n:6.1%}")
    print(f"mean rounds: {mean(lengths):.2f}")


if __name__ == "__main__":
    main()
