"""Solo Yahtzee with the upper bonus, without the bonus for further Yahtzees. Written from the docs alone."""

from enum import IntEnum

from simulator import Choice, Count, Event, Flag, Game, List, Player, Seats, Strategy, Subset

Box = IntEnum("Box", "ONES TWOS THREES FOURS FIVES SIXES THREE FOUR HOUSE SMALL LARGE YAHTZEE CHANCE", start=0)
FIXED = {Box.HOUSE: 25, Box.SMALL: 30, Box.LARGE: 40, Box.YAHTZEE: 50}


def points(box, dice):
    counts = [dice.count(face) for face in range(1, 7)]
    if box <= Box.SIXES:
        return counts[box] * (box + 1)
    faces = set(dice)
    match box:
        case Box.THREE | Box.FOUR:
            return sum(dice) if max(counts) >= box - Box.THREE + 3 else 0
        case Box.HOUSE:
            fits = 3 in counts and 2 in counts
        case Box.SMALL:
            fits = any(run <= faces for run in ({1, 2, 3, 4}, {2, 3, 4, 5}, {3, 4, 5, 6}))
        case Box.LARGE:
            fits = sorted(dice) in ([1, 2, 3, 4, 5], [2, 3, 4, 5, 6])
        case Box.YAHTZEE:
            fits = len(faces) == 1
        case _:
            return sum(dice)
    return FIXED[box] if fits else 0


class Card(Player):
    filled = List(13, Flag())
    upper = Count()
    lower = Count()
    five_of_a_kind = Event()
    pips = Event()


class Yahtzee(Game):
    players = Seats(Card, min=1, max=4, default=1)
    dice = List(5)
    rolls_left = Count()
    keep = Subset()
    box = Choice()

    def turn(self, me):
        self.dice = [self.roll() for _ in range(5)]
        for self.rolls_left in (2, 1):
            kept = self.keep(self.dice)
            self.dice = [die if keep else self.roll() for die, keep in zip(self.dice, kept, strict=True)]
        me.five_of_a_kind += len(set(self.dice)) == 1
        me.pips += sum(self.dice)
        box = self.box([box for box in Box if not me.filled[box]])
        me.filled[box] = True
        if box <= Box.SIXES:
            me.upper += points(box, self.dice)
        else:
            me.lower += points(box, self.dice)

    def end_round(self):
        if self.round == 13:
            self.end()

    def score(self, player):
        return player.upper + player.lower + (35 if player.upper >= 63 else 0)


class Greedy(Strategy):
    """Keeps the most common face, and takes the most points."""

    def keep(self, view, dice):
        common = max(range(1, 7), key=lambda face: (dice.count(face), face))
        return [die == common for die in dice]

    def box(self, view, options):
        return max(options, key=lambda box: points(box, view.dice))


class HighPips(Greedy):
    """Keeps what is above the worth of rolling again."""

    def keep(self, view, dice):
        return [die > (4.25 if view.rolls_left == 2 else 3.5) for die in dice]
