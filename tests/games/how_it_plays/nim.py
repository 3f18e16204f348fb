"""Nim from a random start. Good play goes by the binary digits of the heaps, which no rule of thumb can say."""

from simulator import Choice, Game, List, Player, Seats


class Nim(Game):
    players = Seats(Player, min=2, max=2)
    heaps = List(3)
    take = Choice("the heap, and how many to take from it")

    def setup(self):
        self.heaps = [self.roll(4) + 3 for _ in range(3)]

    def turn(self, me):
        heap, count = self.take(
            [(heap, count) for heap in range(3) for count in range(1, 8) if count <= self.heaps[heap]]
        )
        self.heaps[heap] -= count
        if not any(self.heaps):
            self.win(me)
