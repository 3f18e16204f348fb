# DEAD MALL solo rules sim. get through 12 shops to the roof
# (first time using classes, be nice)
import sys
from random import choice, choices, randint, random

SHOPS = 12
WEAPONS = [("bat", 3, 6), ("knife", 2, 9), ("fire axe", 5, 4), ("guitar", 4, 2)]


class GameOver(Exception):
    pass


class Item:
    def __init__(self, name, power, uses):
        self.name = name
        self.power = power
        self.uses = uses


class Zombie:
    def __init__(self, depth):
        self.kind = choices(["shambler", "runner", "bloater"], weights=[6, 3, 1])[0]
        self.hp = randint(2, 5) + depth // 4
        self.bite = 2
        if self.kind == "bloater":
            self.hp *= 2
            self.bite = 4


class Room:
    def __init__(self, depth):
        self.zombies = [Zombie(depth) for i in range(randint(0, 2))]
        self.loot = []
        if random() < 0.55:
            self.loot.append(Item(*choice(WEAPONS)))
        if random() < 0.3:
            self.loot.append(Item("medkit", 4, 2))


class Survivor:
    def __init__(self):
        self.hp = 20
        self.inv = [Item("pipe", 3, 5)]
        self.weapon = None

    def use(self, item):
        item.uses -= 1
        if item.uses <= 0:
            self.inv.remove(item)
            if item is self.weapon:
                self.weapon = None
        return item.power

    def hurt(self, dmg, cause):
        self.hp -= dmg
        if self.hp <= 0:
            raise GameOver(cause)

    def swing(self, z):
        if self.weapon == None:
            self.weapon = max((i for i in self.inv if i.name != "medkit"), key=lambda i: i.power, default=None)
        if randint(1, 6) >= 3:
            z.hp -= self.use(self.weapon) if self.weapon else 1

    def rest(self):
        for item in list(self.inv):
            if item.name == "medkit" and self.hp <= 14:
                self.hp += self.use(item)

    def grab(self, loot):
        self.inv += loot
        self.inv.sort(key=lambda i: i.power * i.uses, reverse=True)
        del self.inv[4:]  # backpack only holds 4
        if self.weapon not in self.inv:
            self.weapon = None


def play_game():
    me = Survivor()
    try:
        for depth in range(1, SHOPS + 1):
            room = Room(depth)
            while room.zombies:
                me.swing(room.zombies[0])
                room.zombies = [z for z in room.zombies if z.hp > 0]
                for z in room.zombies:
                    if randint(1, 6) >= (5 if z.kind == "runner" else 6):
                        me.hurt(z.bite, z.kind)
            me.grab(room.loot)
            me.rest()
    except GameOver as e:
        return "killed by " + str(e), depth
    return "escaped", SHOPS


if __name__ == "__main__":
    N = 20000
    if len(sys.argv) > 1:
        N = int(sys.argv[1])
    tally = {}
    rooms = 0
    for x in range(N):
        result, depth = play_game()
        tally[result] = tally.get(result, 0) + 1
        rooms += depth
    for k, v in sorted(tally.items()):
        print(k, round(100 * v / N, 1), "%")
    print("average shops visited:", rooms / N)
