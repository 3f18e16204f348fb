"""A party's fight against a sheet of monsters. Try: fairdice run FILE, and fairdice replay FILE."""

from dataclasses import dataclass
from typing import Literal

from simulator import (
    Choice,
    Count,
    Dice,
    Event,
    Game,
    Mechanic,
    OneOf,
    Option,
    Pile,
    Player,
    Role,
    Rules,
    Seats,
    Strategy,
    Table,
)


@dataclass(frozen=True)
class Calling:
    """One row of the heroes' sheet. A field with a default may be left blank."""

    name: str
    health: int
    armour: int
    aim: int
    damage: Dice
    gift: Literal["heal", "flare"] | None = None
    power: Dice | None = None  # What the gift deals or heals,
    uses: int = 0  # and how often in a fight.


@dataclass(frozen=True)
class Kind:
    """One row of the monsters' sheet."""

    name: str
    round: int  # They wake as this round starts.
    number: Dice
    health: Dice
    armour: int
    aim: int
    damage: Dice
    inflicts: Literal["poisoned", "stunned"] | None = None


@dataclass(eq=False)
class Monster:
    """One monster on the table."""

    name: str
    kind: Kind
    health: int


class BarrowRules(Rules):
    heroes = Table(Calling, "barrow-heroes.csv", "the heroes")
    monsters = Table(Kind, "barrow-monsters.csv", "the monsters")
    poison = Option(Dice("1d4"), "the damage of poison")


class Hero(Player):
    role = Role("heroes")
    health = Count()
    uses = Count()
    condition = OneOf(["well", "poisoned", "stunned"])
    falls = Event("fallen heroes")
    poisonings = Event("turns with poison")


class Barrow(Game):
    """Each hero acts, and then each monster. The party wins when all monsters have woken and been slain."""

    rules = BarrowRules()
    players = Seats(Hero, min=4, max=4, default=4)
    cooperative = True
    seconds_per_turn = 45
    monsters = Pile(40, of=Monster)
    use_gift = Choice("whether to use the hero's gift")
    target = Choice("the monster to strike")
    patient = Choice("whom to heal")
    mechanics = {"poison": Mechanic("poison", {"off": {"poison": Dice(0)}}, event="poisonings")}

    def standing(self):
        return [hero for hero in self.players if hero.health]

    def setup(self):
        for hero in self.players:
            hero.health, hero.uses = hero.role.health, hero.role.uses
        self.wake(1)

    def wake(self, round):
        for kind in self.rules.monsters:
            if kind.round == round:
                for _ in range(self.roll(kind.number)):
                    self.monsters.append(Monster(kind.name, kind, self.roll(kind.health)))

    def turn(self, me):
        if me.condition == "stunned":
            me.condition = "well"
            self.say("is stunned")
        elif self.monsters and me.role.gift and me.uses and self.use_gift():
            me.uses -= 1
            self.give(me.role.gift, self.roll(me.role.power))
        elif self.monsters:
            monster = self.target(self.monsters)
            monster.health -= self.strike(me.role, monster.kind)
        self.monsters = [monster for monster in self.monsters if monster.health > 0]
        if not self.monsters and all(kind.round <= self.round for kind in self.rules.monsters):
            self.win()
        elif me.condition == "poisoned" and self.rules.poison:
            me.poisonings += 1
            self.hurt(me, self.roll(self.rules.poison))

    def give(self, gift, power):
        self.say(f"{gift}s for {power}")
        if gift == "heal":
            hero = self.patient(self.standing())
            hero.health, hero.condition = min(hero.health + power, hero.role.health), "well"
        elif gift == "flare":
            for monster in self.monsters:
                monster.health -= power

    def strike(self, attacker, defender):
        """The damage of one blow. A d20 and the aim must reach the armour, and a 20 doubles the dice."""
        die = self.roll(20)
        damage = 0
        if die == 20:
            damage = self.roll(attacker.damage.times(2))
        elif die + attacker.aim >= defender.armour:
            damage = self.roll(attacker.damage)
        self.say(f"{attacker.name} deals {damage} to {defender.name}")
        return max(damage, 0)

    def end_round(self):
        for monster in self.monsters:
            if self.standing():
                hero = self.pick(self.standing())
                damage = self.strike(monster.kind, hero.role)
                if damage and monster.kind.inflicts:
                    hero.condition = monster.kind.inflicts
                self.hurt(hero, damage)
        self.wake(self.round + 1)

    def hurt(self, hero, damage):
        hero.health = max(hero.health - damage, 0)
        if not hero.health:
            hero.falls += 1
            hero.sits_out = True
        if not self.standing():
            self.lose()


class Careful(Strategy):
    """Strikes the weakest monster, and saves each gift for its moment."""

    def use_gift(self, view):
        if view.me.role.gift == "heal":
            return any(hero.health <= hero.role.health // 2 for hero in view.standing())
        return len(view.monsters) >= 3

    def target(self, view, options):
        return min(options, key=lambda monster: monster.health)

    def patient(self, view, options):
        return min(options, key=lambda hero: hero.health / hero.role.health)


class Bold(Careful):
    """Strikes the monster that hits hardest, and saves each gift for its moment."""

    def target(self, view, options):
        return max(options, key=lambda monster: monster.kind.damage.mean)
