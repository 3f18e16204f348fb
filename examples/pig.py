"""Pig: roll one die as often as you dare. A 1 loses the turn's points."""

from simulator import Choice, Count, Event, Game, Option, Player, Rules, Seats, Strategy


class PigRules(Rules):
    goal = Option(100, "points to bank for the win", min=1, max=100_000)


class Roller(Player):
    banked = Count()
    rolls = Event("rolls of the die")
    busts = Event("turns lost to a 1")


class Pig(Game):
    """Push your luck with one die: the first to bank the goal wins."""

    rules = PigRules()
    players = Seats(Roller, min=1, max=12, default=2)
    at_stake = Count()
    seconds_per_turn = 15
    roll_again = Choice("whether to roll again, or to hold")

    def turn(self, me):
        self.at_stake = 0
        while True:
            die = self.roll()
            me.rolls += 1
            if die == 1:
                me.busts += 1
                self.say(f"loses {self.at_stake} points")
                return
            self.at_stake += die
            if not self.roll_again():
                break
        me.banked += self.at_stake
        self.say(f"holds, and banks {self.at_stake}")
        if me.banked >= self.rules.goal:
            self.win(me)

    def progress(self, player):
        return player.banked


class HoldAt(Strategy):
    """Holds at `points`, or as soon as that wins."""

    points = 20

    def roll_again(self, view):
        return view.at_stake < self.points and view.me.banked + view.at_stake < view.rules.goal
