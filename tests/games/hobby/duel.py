"""Cinder vs Moss starter decks. The AI is dumb, it just plays the biggest thing."""

import random
import sys
from collections import Counter


class Card:
    def __init__(self, name, cost):
        self.name = name
        self.cost = cost

    def play(self, owner, opp):
        raise NotImplementedError


class Creature(Card):
    def __init__(self, name, cost, power, health, keywords=()):
        Card.__init__(self, name, cost)
        self.power = power
        self.health = health
        self.keywords = set(keywords)
        self.ready = False

    def play(self, owner, opp):
        self.ready = "rush" in self.keywords
        owner.board.append(self)


class Burn(Card):
    def __init__(self, name, cost, dmg):
        Card.__init__(self, name, cost)
        self.dmg = dmg

    def play(self, owner, opp):
        killable = [c for c in opp.board if c.health <= self.dmg]
        if killable and opp.life > self.dmg:
            max(killable, key=lambda c: c.cost).health -= self.dmg
        else:
            opp.life -= self.dmg


CINDER = [
    (6, Creature, ("Sootling", 1, 2, 1)),
    (5, Creature, ("Ash Hound", 3, 3, 2, ["rush"])),
    (4, Creature, ("Kiln Drake", 5, 6, 4)),
    (5, Burn, ("Flare", 2, 3)),
]
MOSS = [
    (6, Creature, ("Sprout", 1, 1, 2)),
    (5, Creature, ("Stump", 3, 2, 4, ["guard"])),
    (5, Creature, ("Leech Vine", 3, 3, 2, ["drain"])),
    (4, Creature, ("Old Oak", 6, 5, 6, ["guard"])),
]


class Deck:
    def __init__(self, decklist):
        self.cards = [cls(*args) for n, cls, args in decklist for _ in range(n)]
        random.shuffle(self.cards)

    def __len__(self):
        return len(self.cards)

    def draw(self):
        return self.cards.pop()


class Player:
    def __init__(self, name, decklist):
        self.name = name
        self.deck = Deck(decklist)
        self.life = 20
        self.maxMana = 0
        self.hand = [self.deck.draw() for i in range(4)]
        self.board = []

    def clearDead(self):
        for c in self.board[:]:
            if c.health <= 0:
                self.board.remove(c)

    def takeTurn(self, opp):
        self.maxMana = min(self.maxMana + 1, 8)
        mana = self.maxMana
        if self.deck:
            self.hand.append(self.deck.draw())
        else:
            self.life -= 3  # fatigue
        for c in self.board:
            c.ready = True
        for card in sorted(self.hand, key=lambda c: -c.cost):
            if card.cost > mana or (isinstance(card, Creature) and len(self.board) >= 5):
                continue
            mana -= card.cost
            self.hand.remove(card)
            card.play(self, opp)
            opp.clearDead()
        for c in [c for c in self.board if c.ready]:
            target = next((t for t in opp.board if "guard" in t.keywords), None)
            if target is None:
                trades = [t for t in opp.board if t.health <= c.power and t.cost >= c.cost]
                target = random.choice(trades) if trades else None
            if target:
                target.health -= c.power
                c.health -= target.power
            else:
                opp.life -= c.power
            if "drain" in c.keywords:
                self.life += c.power
            self.clearDead()
            opp.clearDead()


def play_game():
    players = [Player("Cinder", CINDER), Player("Moss", MOSS)]
    random.shuffle(players)
    active, other = players
    turns = 0
    while active.life > 0 and other.life > 0:
        turns += 1
        active.takeTurn(other)
        active, other = other, active
    return max(players, key=lambda p: p.life).name, turns


if __name__ == "__main__":
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
    wins = Counter()
    total = 0
    for i in range(n):
        winner, turns = play_game()
        wins[winner] += 1
        total += turns
    for name, w in wins.most_common():
        print("%s: %.1f%%" % (name, 100.0 * w / n))
    print("avg turns: %.2f" % (total / n))
