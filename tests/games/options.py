"""Small games whose options have values that can be worked out."""

from typing import NamedTuple

from simulator import Choice, Count, Game, List, Option, Player, Rules, Seats, Strategy, Subset, Table


class Die(NamedTuple):
    name: str
    sides: int
    bonus: int


class DuelRules(Rules):
    dice = Table(Die, [Die("Big", 8, 1), Die("Plain", 6, 0), Die("Steady", 2, 2), Die("Dud", 3, 0), Die("Lost", 4, 0)])


class Thrower(Player):
    points = Count()


class Duel(Game):
    """Two of the first four dice are shown, and the player throws one. Two rounds; the most points win."""

    rules = DuelRules()
    players = Seats(Thrower, min=1, max=2, default=2)
    throw = Choice()

    def turn(self, me):
        first = self.roll(4) - 1
        die = self.throw([self.rules.dice[first], self.rules.dice[(first + self.roll(3)) % 4]])
        me.points += self.roll(die.sides) + die.bonus

    def end_round(self):
        if self.round == 2:
            self.end()

    def score(self, player):
        return player.points


class Widest(Strategy):
    def throw(self, view, options):
        return max(options, key=lambda die: die.sides)


class Stubborn(Strategy):
    """Answers from the table, whatever is on offer."""

    def throw(self, view, options):
        return view.rules.dice[0] if len(options) == 1 else max(options, key=lambda die: die.sides)


class Counting(Strategy):
    """Relies on two options."""

    def throw(self, view, options):
        return options[0] if options[0].sides > options[1].sides else options[1]


class Ware(NamedTuple):
    name: str
    cost: int
    points: int = 3


class ShopRules(Rules):
    wares = Table(Ware, [Ware(f"Ware {number}", 4) for number in range(1, 9)], "the wares")
    rounds = Option(8)


class Buyer(Player):
    coins = Count()
    points = Count()


class Shop(Game):
    """Earn a die's worth of coins, and buy one of three wares that turn up."""

    rules = ShopRules()
    players = Seats(Buyer, min=2, max=3, default=2)
    buy = Choice()

    def turn(self, me):
        me.coins += self.roll()
        wares = self.rules.wares
        shown = [wares[self.roll(len(wares)) - 1] for _ in range(3)]
        ware = self.buy([None, *(ware for ware in shown if ware.cost <= me.coins)])
        if ware is not None:
            me.coins -= ware.cost
            me.points += ware.points

    def end_round(self):
        if self.round == self.rules.rounds:
            self.end()

    def score(self, player):
        return player.points


class Thrifty(Strategy):
    def buy(self, view, options):
        return max(options, key=lambda ware: 0 if ware is None else 100 * ware.points // ware.cost)


class Pilgrim(Player):
    steps = Count()
    has_key = Count()


class Gate(Game):
    """Walk 20 steps and fetch the key."""

    players = Seats(Pilgrim, min=2, max=2)
    act = Choice()

    def turn(self, me):
        act = self.act(["walk", "crawl", "key", "nap"])
        me.steps += self.roll() if act == "walk" else self.roll(5) if act == "crawl" else 0
        me.has_key += act == "key"
        if me.has_key and me.steps >= 20:
            self.win(me)


class Walker(Strategy):
    def act(self, view, options):
        return "key" if "key" in options and not view.me.has_key else options[0]


class Kinds(Game):
    """A choice of each kind. A kept 6 is a point."""

    players = Seats(Thrower, min=1, max=3, default=1)
    seen = List(2)
    keep, bid, pair, few, whom, rare, never = Subset(), *(Choice() for _ in range(6))

    def turn(self, me):
        dice = [self.roll() for _ in range(3)]
        kept = self.keep(dice)
        me.points += sum(keep and die == 6 for die, keep in zip(dice, kept, strict=True))
        self.seen[0] = self.bid(range(100))
        self.seen[1] = self.pair([(self.roll(), self.roll()), (self.roll(), self.roll())])[0]
        self.few([(1, 2), (3, 4)])
        self.whom(self.players)
        if self.roll(300) == 1:
            self.rare([7, 8])
        if self.seen[0] > 100:
            self.never()
        self.end()

    def score(self, player):
        return player.points


class Keeper(Strategy):
    def keep(self, view, dice):
        return [die >= 5 for die in dice]

    def bid(self, view, options):
        return options[0]

    pair = few = whom = rare = never = bid
