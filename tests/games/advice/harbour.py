"""Fishing villages: eight seasons, one building a season."""
from dataclasses import dataclass
from simulator import *

@dataclass(frozen=True)
class Building:
    name: str
    cost: int
    income: int
    fame: int

class HarbourRules(Rules):
    buildings = Table(Building, "harbour.csv")
    seasons = Option(7, "seasons in a game", min=1, max=20)

class Village(Player):
    fish = Count()
    built = Pile(20, of="buildings")

class Harbour(Game):
    rules = HarbourRules()
    players = Seats(Village, min=1, max=4, default=2)
    build = Choice("what to build")

    def turn(self, me):
        me.fish += self.roll(4) + sum(b.income for b in me.built)
        choice = self.build([None] + [b for b in self.rules.buildings if b.cost <= me.fish and b not in me.built])
        if choice:
            me.fish -= choice.cost
            me.built.append(choice)

    def end_round(self):
        if self.round == self.rules.seasons:
            self.end()

    def score(self, player):
        return sum(b.fame for b in player.built)
