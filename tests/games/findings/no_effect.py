"""An option that only moves the dice on, so that any effect is noise."""

from simulator import Count, Game, Option, Player, Rules, Seats


class Options(Rules):
    burn = Option(0, "dice thrown away first: cannot change anything")


class Seat(Player):
    score = Count()


class Null(Game):
    rules = Options()
    players = Seats(Seat, min=2, max=12, default=4)

    def turn(self, me):
        for _ in range(self.rules.burn):
            self.roll()
        me.score += self.roll(20)
        if me.index == len(self.players) - 1 and self.roll() <= 2:
            self.end()
