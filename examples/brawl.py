"""A brawl whose fighters are in a sheet. Try: fairdice run FILE, and fairdice matchups FILE --out matchups.png."""

from typing import NamedTuple

from simulator import (
    Choice,
    Count,
    Event,
    Game,
    Mechanic,
    Option,
    Player,
    Role,
    Rules,
    Seats,
    Strategy,
    Subset,
    Table,
)


class Fighter(NamedTuple):
    """One row of the sheet. A field with a default may be left blank."""

    fighter: str
    health: int
    dice: int
    rerolls: int
    hits_on: tuple[int, ...]
    heals_on: tuple[int, ...] = ()
    armour: int = 0  # Taken off each attack, which still does 1.


class BrawlRules(Rules):
    fighters = Table(Fighter, "brawl-fighters.csv", "the fighters")
    nerve = Option(6, "tokens to bid with", max=50)
    first_strike = Option(1, "extra hits for the highest bidder")


class Brawler(Player):
    role = Role("fighters")
    health = Count()
    nerve = Count(start="nerve")
    strikes_first = Count()
    bids_won = Event("bids won")
    knockouts = Event("knockouts")


class Brawl(Game):
    """Bid in secret for the first blow, roll and reroll, and be the last one standing."""

    rules = BrawlRules()
    players = Seats(Brawler, min=2, max=5, default=3)
    bid = Choice("tokens to pay for moving early")
    keep = Subset("the dice to keep")
    target = Choice("whom to hit")
    mechanics = {"strike": Mechanic("the first strike", {"off": {"first_strike": 0}}, event="bids_won")}

    def standing(self):
        return [player for player in self.players if not player.sits_out]

    def setup(self):
        for player in self.players:
            player.health = player.role.health
        self.bid_for_order()

    def end_round(self):
        self.bid_for_order()

    def bid_for_order(self):
        standing = self.standing()
        bids = self.bid.together(standing, lambda player: range(min(player.nerve, 3) + 1))
        ranks = [0] * len(self.players)
        for player, bid in zip(standing, bids, strict=True):
            player.nerve -= bid
            player.strikes_first = 0
            ranks[player.index] = 1000 * bid + self.roll(999)  # Equal bids are settled by lot.
        order = sorted(standing, key=lambda player: -ranks[player.index])
        self.set_order(order)
        if max(bids):
            order[0].strikes_first = self.rules.first_strike
            order[0].bids_won += 1

    def turn(self, me):
        dice = [self.roll() for _ in range(me.role.dice)]
        for _ in range(me.role.rerolls):
            kept = self.keep(dice)
            dice = [die if keep else self.roll() for die, keep in zip(dice, kept, strict=True)]
        heals = sum(die in me.role.heals_on for die in dice)
        me.health = min(me.health + min(heals, 1), me.role.health)
        hits = sum(die in me.role.hits_on for die in dice) + me.strikes_first
        if hits:
            self.attack(me, self.target([player for player in self.opponents if not player.sits_out]), hits)

    def attack(self, me, other, hits):
        other.health = max(other.health - max(hits - other.role.armour, 1), 0)
        if not other.health:
            me.knockouts += 1
            self.eliminate(other)


class Bully(Strategy):
    """Bids 1, keeps its hits, and goes for the weakest."""

    def bid(self, view, options):
        return min(1, options[-1])

    def keep(self, view, dice):
        return [die in view.me.role.hits_on for die in dice]

    def target(self, view, options):
        return min(options, key=lambda player: player.health)


class GiantKiller(Bully):
    """Bids all that it may, keeps its hits, and goes for the strongest."""

    def bid(self, view, options):
        return options[-1]

    def target(self, view, options):
        return max(options, key=lambda player: player.health)
