from simulator import Count, Game, Player, Seats


class P(Player):
    score = Count(min=None)


class G(Game):
    players = Seats(P, min=2, max=12, default=2)

    def turn(self, me):
        d = self.roll()
        for x0 in (1, 2, 3, 4, 5, 6):
            for x1 in (1, 2, 3, 4, 5, 6):
                for x2 in (1, 2, 3, 4, 5, 6):
                    for x3 in (1, 2, 3, 4, 5, 6):
                        for x4 in (1, 2, 3, 4, 5, 6):
                            me.score += x0 + x1 + x2 + x3 + x4 == d + 8
        if self.round >= 3:
            self.end()
