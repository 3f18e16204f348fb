# Millbrook v0.4 economy test
# question: is upgrading better than building wide??
import random
import sys
from collections import defaultdict

BUILDINGS = {
    "woodlot": {"makes": "wood", "cost": {"wood": 1, "coin": 2}, "vp": 1},
    "quarry": {"makes": "stone", "cost": {"wood": 2, "coin": 2}, "vp": 1},
    "farm": {"makes": "grain", "cost": {"wood": 2, "stone": 1}, "vp": 1},
    "bank": {"makes": "coin", "cost": {"stone": 3, "coin": 4}, "vp": 3},
}
GOAL = 18


class Building:
    def __init__(self, kind):
        self.kind = kind
        self.level = 1

    def produce(self, owner):
        owner.res[BUILDINGS[self.kind]["makes"]] += self.level

    def upgrade_cost(self):
        return {"stone": self.level, "coin": 2 * self.level}


class Market:
    def __init__(self):
        self.prices = {"wood": 2, "stone": 2, "grain": 4}

    def drift(self):
        for good in self.prices:
            self.prices[good] = max(1, min(6, self.prices[good] + random.choice([-1, 0, 1, 1])))

    def sell(self, player, good):
        player.res[good] -= 1
        player.res["coin"] += self.prices[good]
        if self.prices[good] > 1:
            self.prices[good] -= 1


class Player:
    def __init__(self, style):
        self.style = style
        self.res = dict(wood=2, stone=1, grain=0, coin=3)
        self.buildings = [Building("woodlot")]

    def points(self):
        return sum(BUILDINGS[b.kind]["vp"] * b.level for b in self.buildings)

    def can_pay(self, cost):
        return all(self.res[r] >= n for r, n in cost.items())

    def pay(self, cost):
        for r, n in cost.items():
            self.res[r] -= n

    def build(self, market):
        options = [k for k, v in BUILDINGS.items() if self.can_pay(v["cost"])]
        if not options or len(self.buildings) >= 10:
            return False
        kind = random.choice(options)
        self.pay(BUILDINGS[kind]["cost"])
        self.buildings.append(Building(kind))
        return True

    def upgrade(self, market):
        for b in sorted(self.buildings, key=lambda b: b.level):
            if b.level < 3 and self.can_pay(b.upgrade_cost()):
                self.pay(b.upgrade_cost())
                b.level += 1
                return True
        return False

    def trade(self, market):
        good = max(market.prices, key=lambda g: market.prices[g] * self.res[g])
        if self.res[good] < 3:
            return False
        for _ in range(3):
            market.sell(self, good)
        return True

    def work(self, market):
        actions = [self.build, self.upgrade, self.trade]
        if self.style == "tall":
            actions = [self.upgrade, self.build, self.trade]
        elif self.style == "random":
            random.shuffle(actions)
        for action in actions:
            if action(market):
                return
        self.res[min(("wood", "stone", "coin"), key=self.res.get)] += 1  # odd jobs


def play_game():
    market = Market()
    players = [Player(s) for s in ("wide", "tall", "random")]
    random.shuffle(players)
    rnd = 0
    while rnd < 40 and max(p.points() for p in players) < GOAL:
        rnd += 1
        market.drift()
        for p in players:
            for b in p.buildings:
                b.produce(p)
            for worker in range(2):
                p.work(market)
        players = players[1:] + players[:1]  # pass first player marker
    return max(players, key=lambda p: (p.points(), p.res["coin"])).style, rnd


if __name__ == "__main__":
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
    wins = defaultdict(int)
    lengths = []
    for g in range(games):
        style, rnd = play_game()
        wins[style] += 1
        lengths.append(rnd)
    for style in sorted(wins):
        print("{:8} {:.1f}%".format(style, wins[style] / games * 100))
    print("avg rounds", round(sum(lengths) / len(lengths), 2))
