from simulator import Count, Game, List, Player, Seats


class P(Player):
    score = Count()


class G(Game):
    players = Seats(P, min=2, max=12, default=2)
    cells = List(990000)

    def turn(self, me):
        self.cells[self.roll(990000) - 1] += 1
        me.score += self.cells[5]
        if self.round == 3:
            self.end()
