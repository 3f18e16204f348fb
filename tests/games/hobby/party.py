# Barrow ambush - is this encounter too hard for my level 3 group?
import random
import sys


def roll(n, sides):
    return sum(random.randint(1, sides) for _ in range(n))


class Character:
    def __init__(self, name, hp, ac, bonus, die):
        self.name = name
        self.hp = self.max_hp = hp
        self.ac = ac
        self.bonus = bonus
        self.die = die
        self.effects = {}  # name -> turns left

    @property
    def alive(self):
        return self.hp > 0

    def take_damage(self, amount):
        self.hp = max(0, self.hp - amount)

    def pick_target(self, enemies):
        return random.choice(enemies)

    def attack(self, target):
        d20 = roll(1, 20)
        if d20 == 20 or d20 + self.bonus >= target.ac:
            target.take_damage(roll(2 if d20 == 20 else 1, self.die) + 2)
            return True
        return False

    def act(self, allies, enemies):
        self.attack(self.pick_target(enemies))

    def take_turn(self, allies, enemies):
        stunned = "stun" in self.effects
        if "poison" in self.effects:
            self.take_damage(roll(1, 4))
        for e in list(self.effects):
            self.effects[e] -= 1
            if self.effects[e] == 0:
                del self.effects[e]
        if self.alive and not stunned:
            self.act(allies, enemies)


class Knight(Character):
    def __init__(self, name):
        super().__init__(name, 30, 17, 5, 10)

    def take_damage(self, amount):
        super().take_damage(max(1, amount - 1))  # heavy armor

    def pick_target(self, enemies):
        return min(enemies, key=lambda e: e.hp)


class Priest(Character):
    def __init__(self, name):
        super().__init__(name, 22, 15, 4, 6)
        self.heals = 3

    def act(self, allies, enemies):
        hurt = [a for a in allies if a.hp < a.max_hp / 2]
        if hurt and self.heals:
            who = min(hurt, key=lambda a: a.hp)
            who.hp = min(who.max_hp, who.hp + roll(2, 8))
            who.effects.pop("poison", None)
            self.heals -= 1
        else:
            super().act(allies, enemies)


class Mage(Character):
    slots = 2

    def act(self, allies, enemies):
        if self.slots > 0 and len(enemies) >= 3:
            self.slots -= 1
            for e in random.sample(enemies, 3):
                e.take_damage(roll(2, 6))
                if random.random() < 0.25:
                    e.effects["stun"] = 1
        else:
            super().act(allies, enemies)


class Spider(Character):
    def attack(self, target):
        hit = super().attack(target)
        if hit and roll(1, 20) < 12:
            target.effects["poison"] = 3
        return hit


def play_game():
    heroes = [Knight("Bram"), Priest("Odile"), Mage("Fizz", 16, 12, 5, 8)]
    monsters = [Spider(f"Spider {i}", 11, 12, 3, 4) for i in range(random.randint(2, 4))]
    monsters.append(Character("Ogre", 38, 12, 5, 12))
    order = sorted(heroes + monsters, key=lambda c: roll(1, 20), reverse=True)
    rounds = 0
    while True:
        rounds += 1
        for c in order:
            if not c.alive:
                continue
            us, them = (heroes, monsters) if c in heroes else (monsters, heroes)
            c.take_turn([a for a in us if a.alive], [e for e in them if e.alive])
            if not any(m.alive for m in monsters):
                return True, rounds
            if not any(h.alive for h in heroes):
                return False, rounds


if __name__ == "__main__":
    N = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
    results = [play_game() for _ in range(N)]
    wins = sum(won for won, _ in results)
    print(f"Party wins: {wins / N:.1%}   TPK: {1 - wins / N:.1%}")
    print(f"Average rounds: {sum(r for _, r in results) / N:.2f}")
