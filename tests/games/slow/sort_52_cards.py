from simulator import Count, Game, Player, Seats

DECK = [(i % 13, "hsdc"[i % 4]) for i in range(52)]


class P(Player):
    score = Count(min=None)


class G(Game):
    players = Seats(P, min=2, max=12, default=2)

    def turn(self, me):
        me.score += sorted(DECK, key=lambda c: (c[0] * me.score) % 7)[self.roll(5)][0]
        if self.round >= 3:
            self.end()
