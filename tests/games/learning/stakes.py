"""The safe bet wins two games in three against the bold one, and scores 2 where that scores 4."""

from simulator import Choice, Count, Game, Player, Seats, Strategy


class Punter(Player):
    score = Count(min=None)


class Stakes(Game):
    plays_for = "score"
    players = Seats(Punter, min=1, max=3, default=2)
    bet = Choice("which bet to make")

    def turn(self, me):
        bet = self.bet(["safe", "bold", "spite"])
        if bet == "safe":
            me.score += 2
        elif bet == "bold":
            me.score += 12 if self.roll(3) == 1 else 0
        else:  # The best for the lead, and the worst for one's own score.
            for other in self.opponents:
                other.score -= 6
        if me.index == len(self.players) - 1:
            self.end()


class Safe(Strategy):
    def bet(self, view, options):
        return "safe"


class Daring(Strategy):
    """Makes the bold bet in `sixths` of six games."""

    sixths = 3

    def bet(self, view, options):
        return "bold" if view.roll() <= self.sixths else "safe"


class Spiteful(Strategy):
    def bet(self, view, options):
        return "spite"
