"""Draft six animals from a row. Those that the keeper cannot feed cost points, and three of one home give a bonus."""
from dataclasses import dataclass

from simulator import *


@dataclass(frozen=True)
class Animal:
    name: str
    copies: int
    home: str
    points: int
    feed: int


class MenagerieRules(Rules):
    animals = Table(Animal, "menagerie.csv", "the animals")
    hay = Option(12, "bales of hay for each keeper", min=0)


class Keeper(Player):
    pens = Pile(6, of="animals")


class Menagerie(Game):
    rules = MenagerieRules()
    players = Seats(Keeper, min=2, max=4, default=3)
    deck = Pile(100, of="animals", hidden=True)
    row = Pile(4, of="animals")
    adopt = Choice("the animal to take")

    def setup(self):
        self.deck = [animal for animal in self.rules.animals for _ in range(animal.copies)]
        self.shuffle(self.deck)
        self.refill()

    def refill(self):
        while len(self.row) < 4:
            self.row.append(self.deck.pop())

    def turn(self, me):
        animal = self.adopt(self.row)
        self.row.remove(animal)
        me.pens.append(animal)
        self.refill()

    def end_round(self):
        if self.round == 6:
            self.end()

    def score(self, player):
        hunger = max(sum(animal.feed for animal in player.pens) - self.rules.hay, 0)
        herds = sum(sum(a.home == home for a in player.pens) >= 3 for home in ("plains", "forest", "water", "desert"))
        return sum(animal.points for animal in player.pens) + 4 * herds - 2 * hunger
