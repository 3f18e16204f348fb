"""Tiny games of each kind, whose best play is plain to see."""

from simulator import Choice, Count, Event, Game, Mechanic, Option, Player, Role, Rules, Seats, Subset, Team


class Scorer(Player):
    score = Count()


class Golf(Game):
    """The lowest score wins. Best play keeps a roll of up to 3, for a mean of 2.75."""

    players = Seats(Scorer, min=1, max=1, default=1)
    lowest_score_wins = True
    again = Choice()

    def turn(self, me):
        die = self.roll()
        me.score = self.roll() if self.again() else die
        self.end()


class Shelf(Game):
    """Too many subsets to try them all. Each item counts its face less 3, so the best mean is 12."""

    players = Seats(Scorer, min=1, max=1, default=1)
    take = Subset()

    def turn(self, me):
        items = [self.roll() for _ in range(12)]
        me.score = max(sum(item - 3 for item, taken in zip(items, self.take(items), strict=True) if taken), 0)
        self.end()


class Auction(Game):
    """Too many options to try them all."""

    players = Seats(Scorer, min=1, max=1, default=1)
    bid = Choice()

    def turn(self, me):
        me.score = 100_000 - abs(self.bid(range(100_000)) - 31_415)
        self.end()


class Member(Player):
    team = Team(["reds", "blues"])


class Sacrifice(Game):
    """Seat 1 can win alone one time in three, or for its whole team through seat 3 two times in three."""

    players = Seats(Member, min=3, max=3, default=3)
    alone = Choice()

    def setup(self):
        self.players[1].team = "blues"

    def turn(self, me):
        self.win("reds" if self.roll(3) <= (1 if self.alone() else 2) else "blues")


class Door(Player):
    role = Role(["left", "middle", "right"])


class Doors(Game):
    """Cooperative: each must name the door of its role, or all lose."""

    cooperative = True
    players = Seats(Door, min=2, max=2)
    door = Choice()

    def turn(self, me):
        door = self.door(("left", "middle", "right"))
        if self.roll(20) == 1 or door != me.role:
            self.lose()
        elif me.index == 1:
            self.win()


class Grudges(Rules):
    stake = Option(0, "what hitting the robot adds to the knight's chance, in sixths")


class Rival(Player):
    role = Role(["knight", "rex", "robot"], by_seat=True)
    wounds = Count()


class Kingmaker(Game):
    """The knight wins one game in three, and otherwise the rival whom it spared."""

    rules = Grudges()
    players = Seats(Rival, min=3, max=3, default=3)
    hit = Choice()

    def turn(self, me):
        victim = self.hit(self.opponents)
        victim.wounds += 1
        chance = 2 + self.rules.stake * (victim.role == "robot")
        self.win(me if self.roll() <= chance else self.players[3 - victim.index])


class Waiter(Player):
    waits = Event()


class Chicken(Game):
    """Whoever ends the game probably loses, so that it would pay to wait for ever."""

    players = Seats(Waiter, min=2, max=2)
    wait = Choice()

    def turn(self, me):
        if self.wait():
            me.waits += 1
        else:
            self.win(me if self.roll(5) <= 2 else self.opponents[0])


class Prizes(Rules):
    left = Option(4)
    right = Option(1)
    paint = Option(1, "it changes nothing that matters")


class Picker(Scorer):
    lefts = Event("left turns")


class Fork(Game):
    """The prize comes after a roll, so the bot must have learned which way pays."""

    rules = Prizes()
    players = Seats(Picker, min=1, max=1, default=1)
    colour = Count(start="paint")
    go_left = Choice()
    mechanics = {"prize": Mechanic("the left prize", {"off": {"left": 0}})}

    def turn(self, me):
        is_left = self.go_left()
        me.lefts += is_left
        me.score = self.roll(2) + (self.rules.left if is_left else self.rules.right)
        self.end()


class Trap(Game):
    """No sensible strategy overdraws."""

    players = Seats(Scorer, min=1, max=1, default=1)
    spend = Choice()

    def turn(self, me):
        me.score -= self.spend((0, 1))
        self.end()
