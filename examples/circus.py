"""A deck-builder whose cards are in a sheet. Try: fairdice run FILE, and fairdice choices FILE hire."""

from dataclasses import dataclass
from typing import Literal

from simulator import Choice, Count, Event, Game, List, Mechanic, Option, Pile, Player, Rules, Seats, Strategy, Table


@dataclass(frozen=True)
class Card:
    """One row of the sheet. A field with a default may be left blank."""

    name: str
    start: int = 0  # Copies in each player's first deck.
    supply: int = 0
    cost: int | None = None  # A card without a cost cannot be hired.
    coins: int = 0
    cheers: int = 0
    draws: int = 0
    trick: Literal["retire", "foretell", "heckle", "guard"] | None = None


class CircusRules(Rules):
    cards = Table(Card, "circus-cards.csv", "the cards")
    goal = Option(50, "cheers that end the game", min=1, max=200)
    hand_size = Option(5, "cards in a hand", min=1, max=10)
    acts = Option(4, "acts in a show", min=1, max=10)
    heckling = Option(True, "Hecklers hand out Flops")
    retiring = Option(True, "Ringmasters retire cards")


class Owner(Player):
    deck = Pile(120, of="cards", hidden=True)
    hand = Pile(120, of="cards", hidden=True)
    ring = Pile(10, of="cards")
    discard = Pile(120, of="cards")
    cheers = Count()
    heckles = Count()
    flops = Event("flops gained")
    retired = Event("cards retired")

    def troupe(self):
        return self.deck + self.hand + self.ring + self.discard


class Circus(Game):
    """Put on a show from your hand, and hire one act with its takings. Enough cheers make this round the last."""

    rules = CircusRules()
    players = Seats(Owner, min=2, max=4, default=2)
    seconds_per_turn = 40
    default_strategy = "schemer"
    supply = List("cards")
    perform = Choice("the card to send into the ring")
    retire = Choice("the card to retire, or None")
    hire = Choice("the card to hire, or None")
    mechanics = {
        "heckling": Mechanic("heckling", {"off": {"heckling": False}}, event="flops"),
        "retiring": Mechanic("retiring", {"off": {"retiring": False}}, event="retired"),
    }

    def setup(self):
        self.supply = [card.supply for card in self.rules.cards]
        for owner in self.players:
            owner.deck = [card for card in self.rules.cards for _ in range(card.start)]
            self.shuffle(owner.deck)
            self.draw(owner, self.rules.hand_size)

    def turn(self, me):
        while me.hand and len(me.ring) < self.rules.acts:
            card = self.perform(me.hand)
            me.hand.remove(card)
            me.ring.append(card)
            me.cheers += card.cheers
            self.draw(me, card.draws)
            self.do_trick(me, card.trick)

        self.say(f"shows {', '.join(card.name for card in me.ring)}")
        coins = sum(card.coins for card in me.ring)
        for_hire = [card for card in self.rules.cards if card.cost is not None and self.supply[card]]
        card = self.hire([None, *(card for card in for_hire if card.cost <= coins)])
        if card is not None:
            self.gain(me, card)

        me.discard += me.ring + me.hand
        me.ring, me.hand = [], []
        self.draw(me, self.rules.hand_size)

    def do_trick(self, me, trick):
        if trick == "retire" and self.rules.retiring:
            card = self.retire([None, *me.hand])
            if card is not None:
                me.hand.remove(card)
                me.retired += 1
        elif trick == "foretell" and me.deck:
            self.reveal(me.deck[-1])
            self.say(f"foretells {me.deck[-1].name}")
            me.cheers += me.deck[-1].cheers
        elif trick == "heckle" and self.rules.heckling:
            for rival in self.opponents:
                if not any(card.trick == "guard" for card in rival.hand):
                    rival.heckles += 1

    def draw(self, owner, count):
        for _ in range(count):
            if not owner.deck:
                owner.deck, owner.discard = owner.discard, []
                self.shuffle(owner.deck)
            if owner.deck:
                owner.hand.append(owner.deck.pop())

    def gain(self, owner, card):
        self.say(f"seat {owner.index + 1} gains {card.name}")
        self.supply[card] -= 1
        owner.discard.append(card)

    def end_round(self):
        flop = self.rules.cards["Flop"]
        for owner in self.players:  # Flops wait until now, or the first seat's would be shuffled in sooner.
            for _ in range(min(owner.heckles, self.supply[flop])):
                self.gain(owner, flop)
                owner.flops += 1
            owner.heckles = 0
        if any(owner.cheers >= self.rules.goal for owner in self.players):
            self.end()

    def score(self, owner):
        return owner.cheers, -len(owner.troupe())  # The smaller troupe wins a tie.


class Showman(Strategy):
    """Hires the act with the most cheers."""

    def perform(self, view, options):
        return max(options, key=lambda card: (card.draws, card.trick is not None, card.coins + card.cheers))

    def retire(self, view, options):
        return next((card for card in options[1:] if card.cost is None and not card.cheers), None)

    def hire(self, view, options):
        return max(options, key=lambda card: (0, 0) if card is None else (card.cheers, card.coins))


class Spender(Showman):
    """Hires the dearest act that it can afford."""

    def hire(self, view, options):
        return max(options, key=lambda card: (0, 0) if card is None else (card.cost, card.cheers))


class Schemer(Showman):
    """Hires one Heckler and one Ringmaster, and then the most cheers."""

    hired = List("cards")  # Its memory, fresh in each game.

    def hire(self, view, options):
        wanted = [card for card in options[1:] if card.trick in ("heckle", "retire") and not self.hired[card]]
        if not wanted:
            return super().hire(view, options)
        self.hired[wanted[-1]] += 1
        return wanted[-1]
