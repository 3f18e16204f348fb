"""One against three."""

from simulator import Count, Game, Player, Seats


class Seat(Player):
    pos = Count()


class Teams(Game):
    """One hunter against the rest; the hunter's side wins exactly half the time."""

    players = Seats(Seat, min=3, max=4, default=4)

    def turn(self, me):
        if self.roll(2) == 1:
            self.win(self.players[0])
        else:
            for p in self.players[1:]:
                self.win(p)
