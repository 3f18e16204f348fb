"""Seat 1 wins 53% at every setting."""

from simulator import Game, Option, Player, Rules, Seats


class Options(Rules):
    burn = Option(0, "dice thrown away first: changes nothing")


class Seat(Player):
    pass


class Lopsided(Game):
    rules = Options()
    players = Seats(Seat, min=2, max=2, default=2)

    def turn(self, me):
        for _ in range(self.rules.burn):
            self.roll()
        self.win(self.players[0 if self.roll(1000) <= 530 else 1])  # true seat gap 6.0% at every point
