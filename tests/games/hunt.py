"""One hunter, whom the dice pick, against the rest."""

from simulator import Game, Player, Seats, Team


class Runner(Player):
    team = Team(["prey", "hunter"])


class Hunt(Game):
    players = Seats(Runner, min=3, max=5, default=4)

    def setup(self):
        self.pick(self.players).team = "hunter"

    def turn(self, me):
        if me.team == "hunter" and self.roll() >= 3:
            self.eliminate(self.pick([other for other in self.opponents if not other.sits_out]))

    def end_round(self):
        if self.round == 4:
            self.win("prey")
