"""An engine builder whose cards are in a sheet. Try: fairdice run FILE, and fairdice report FILE --out town.pdf."""

from dataclasses import dataclass
from typing import Literal

from simulator import (
    Choice,
    Count,
    Event,
    Game,
    List,
    Mechanic,
    Option,
    Pile,
    Player,
    Rules,
    Seats,
    Strategy,
    Table,
)

Good = Literal["grain", "wood", "ore"]


@dataclass(frozen=True)
class Card:
    """One row of the sheet. A field with a default may be left blank."""

    name: str
    quantity: int
    cost: int
    rolls: tuple[int, ...]  # It works when the die shows one of these,
    when: Literal["own", "any"]  # on its owner's turn, or on anybody's.
    uses: tuple[Good, ...] = ()
    makes: tuple[Good, ...] = ()
    coins: int = 0
    points: int = 0


class TownRules(Rules):
    cards = Table(Card, "town-cards.csv", "the cards")
    goal = Option(8, "points that end the game", min=1)
    stalls = Option(4, "cards on offer", min=1, max=12)
    wage = Option(1, "coins for buying nothing")

    @property
    def deck(self):
        return [card for card in self.cards for _ in range(card.quantity)]

    @property
    def deck_size(self):
        return len(self.deck)


class Mayor(Player):
    coins = Count(start=3)
    score = Count()
    goods = {"grain": 0, "wood": 0, "ore": 0}
    owned = List("cards")
    idle_days = Event("turns without a purchase")


class Town(Game):
    """Buy workshops that feed each other. When somebody has enough points, the round is played out."""

    rules = TownRules()
    players = Seats(Mayor, min=2, max=4, default=4)
    deck = Pile("deck_size", of="cards", hidden=True)
    market = Pile("stalls", of="cards")
    buy = Choice("the card to buy, or None")
    mechanics = {"wage": Mechanic("the wage", {"double": {"wage": 2}}, event="idle_days")}

    def setup(self):
        self.deck = self.rules.deck
        self.shuffle(self.deck)
        self.restock()

    def turn(self, me):
        die = self.roll()
        for card in self.rules.cards:
            if die in card.rolls:
                for mayor in self.players if card.when == "any" else [me]:
                    for _ in range(mayor.owned[card]):
                        self.work(mayor, card)
        card = self.buy([None, *(card for card in self.market if card.cost <= me.coins)])
        if card is None:
            me.coins += self.rules.wage
            me.idle_days += 1
            self.deck.insert(0, self.market.pop(0))  # Or all would wait for somebody else to turn up a better card.
        else:
            me.coins -= card.cost
            me.score += card.points
            me.owned[card] += 1
            self.market.remove(card)
        self.restock()
        if not self.market:
            self.end()

    def work(self, mayor, card):
        if all(mayor.goods[good] >= card.uses.count(good) for good in card.uses):
            for good in card.uses:
                mayor.goods[good] -= 1
            for good in card.makes:
                mayor.goods[good] += 1
            mayor.coins += card.coins

    def restock(self):
        while self.deck and len(self.market) < self.rules.stalls:
            self.market.append(self.deck.pop())

    def end_round(self):
        if any(mayor.score >= self.rules.goal for mayor in self.players):
            self.end()


class Builder(Strategy):
    """Buys the dearest card that it can afford."""

    def buy(self, view, options):
        return max(options, key=lambda card: 0 if card is None else card.cost)


class Showoff(Strategy):
    """Buys only cards with points, the most first."""

    def buy(self, view, options):
        return max(options, key=lambda card: 0 if card is None else card.points)
