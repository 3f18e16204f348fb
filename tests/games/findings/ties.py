"""Half the games are ties."""

from simulator import Count, Game, Player, Seats


class Seat(Player):
    score = Count()


class Duel(Game):
    players = Seats(Seat, min=2, max=2, default=2)

    def turn(self, me):
        me.score = self.roll(2)

    def end_round(self):
        self.end()
