"""Two engines that are about as good: farms with barns, and mines with forges. Spreading out scores little."""

from typing import NamedTuple

from simulator import Choice, Game, Pile, Player, Rules, Seats, Table


class Building(NamedTuple):
    name: str
    roll: int  # The die must show at least this.
    points: int = 0


class GuildRules(Rules):
    buildings = Table(Building, "guilds.csv", "the buildings")


class Master(Player):
    town = Pile(12, of="buildings")


class Guilds(Game):
    rules = GuildRules()
    players = Seats(Master, min=2, max=3, default=2)
    build = Choice("the building to build")

    def turn(self, me):
        die = self.roll()
        me.town.append(self.build([building for building in self.rules.buildings if building.roll <= die]))

    def end_round(self):
        if self.round == 10:
            self.end()

    def score(self, player):
        farms, barns, mines, forges = [
            player.town.count(self.rules.buildings[name]) for name in ("Farm", "Barn", "Mine", "Forge")
        ]
        return farms * barns + mines * forges + sum(building.points for building in player.town)
