"""Most games have no winner."""

from simulator import Choice, Count, Game, Player, Seats, Strategy


class Paddler(Player):
    pos = Count()


class Raft(Game):
    """Six games in ten sink, with no winner. Of the rest, the bolder paddler wins nearly all."""

    players = Seats(Paddler, min=2, max=2, default=2)
    stroke = Choice("how hard to paddle")

    def turn(self, me):
        if self.round == 1 and me.index == 0 and self.chance(0.6):
            self.lose()
            return
        me.pos += self.roll() + self.stroke([0, 2])
        if me.pos >= 40:
            self.win(me)


class Bold(Strategy):
    def stroke(self, view, options):
        return 2


class Meek(Strategy):
    def stroke(self, view, options):
        return 0
