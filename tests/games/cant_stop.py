"""Sid Sackson's Can't Stop, written from the docs alone. The strategy is Michael Keller's Rule of 28."""

from simulator import Choice, Count, Event, Game, List, Option, Player, Rules, Seats, Strategy

HEIGHTS = [0, 0, 3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3]
COLUMNS = range(2, 13)
RUNNERS = 3


class CantStopRules(Rules):
    goal = Option(3, "columns needed to win", min=1, max=5)


class Climber(Player):
    camps = List(13)
    columns = Count()
    rolls = Event()
    falls = Event()


class CantStop(Game):
    rules = CantStopRules()
    players = Seats(Climber, min=1, max=4, default=2)
    runners = List(13)  # Steps climbed in this turn.
    free_runners = Count()
    closed = List(13)
    advance = Choice("the two columns to climb; 0 is none")
    roll_again = Choice()

    def can_climb(self, column, free_runners):
        if self.closed[column] or self.me.camps[column] + self.runners[column] == HEIGHTS[column]:
            return False
        return self.runners[column] > 0 or free_runners > 0

    def moves(self, a, b, c, d):
        options = []
        for first, second in ((a + b, c + d), (a + c, b + d), (a + d, b + c)):
            left = self.free_runners - (self.runners[first] == 0 and first != second)
            if self.can_climb(first, self.free_runners) and self.can_climb(second, left):
                options.append((first, second))
                continue
            for column in (first, second):
                if self.can_climb(column, self.free_runners):
                    options.append((column, 0))
        return options

    def turn(self, me):
        self.runners = [0] * 13
        self.free_runners = RUNNERS
        while True:
            me.rolls += 1
            options = self.moves(*[self.roll() for _ in range(4)])
            if not options:
                me.falls += 1
                return
            for column in self.advance(options):
                if column and self.can_climb(column, self.free_runners):
                    self.free_runners -= self.runners[column] == 0
                    self.runners[column] += 1
            if not self.roll_again():
                break
        for column in COLUMNS:
            me.camps[column] += self.runners[column]
            if self.runners[column] and me.camps[column] == HEIGHTS[column]:
                self.closed[column] = 1
                me.columns += 1
        if me.columns >= self.rules.goal:
            self.win(me)

    def progress(self, player):
        return player.columns


class RuleOf28(Strategy):
    threshold = 28

    def advance(self, view, options):
        def worth(move):
            climbed = [column for column in move if column]
            new_runners = len({column for column in climbed if view.runners[column] == 0})
            return sum(6 - abs(column - 7) for column in climbed) - 6 * new_runners

        return max(options, key=worth)

    def roll_again(self, view):
        used = [column for column in COLUMNS if view.runners[column]]
        topped = sum(view.me.camps[column] + view.runners[column] == HEIGHTS[column] for column in used)
        if view.me.columns + topped >= view.rules.goal:
            return False
        if view.free_runners:
            return True
        points = sum((view.runners[column] + 1) * (abs(column - 7) + 1) for column in used)
        if all(column % 2 for column in used):
            points += 2
        elif not any(column % 2 for column in used):
            points -= 2
        if max(used) < 8 or min(used) > 6:
            points += 4
        return points < self.threshold


class RollsTwice(Strategy):
    """Takes the first move, and stops once all runners are out."""

    def advance(self, view, options):
        return options[0]

    def roll_again(self, view):
        return view.free_runners > 0
