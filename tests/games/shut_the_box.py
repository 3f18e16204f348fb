"""Shut the Box, alone: shut tiles that add up to two dice, until all nine are shut or none fit."""

from itertools import combinations

from simulator import Choice, Flag, Game, List, Player, Seats

TILES = range(1, 10)
WAYS = [tiles for count in range(1, 5) for tiles in combinations(TILES, count) if 2 <= sum(tiles) <= 12]
TOTALS = [sum(tiles) for tiles in WAYS]
USES = [[tile in tiles for tile in TILES] for tiles in WAYS]


class ShutTheBox(Game):
    cooperative = True
    players = Seats(Player, min=1, max=1)
    is_shut = List(9, Flag())
    way = Choice("which tiles to shut")

    def is_open(self, way):
        return not any(USES[way][place] and self.is_shut[place] for place in range(9))

    def turn(self, me):
        total = self.roll() + self.roll()
        ways = [way for way in range(len(WAYS)) if TOTALS[way] == total and self.is_open(way)]
        if not ways:
            self.lose()
            return
        way = self.way(ways)
        for place in range(9):
            self.is_shut[place] = self.is_shut[place] or USES[way][place]
        if all(self.is_shut):
            self.win()
