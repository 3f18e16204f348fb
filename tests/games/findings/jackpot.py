"""One game in a hundred scores 50 more."""

from simulator import Count, Game, Player, Seats


class Seat(Player):
    score = Count()


class Jackpot(Game):
    players = Seats(Seat, min=1, max=1, default=1)

    def turn(self, me):
        me.score += self.roll() + (50 if self.roll(100) == 1 else 0)  # mean 4.0
        self.end()
