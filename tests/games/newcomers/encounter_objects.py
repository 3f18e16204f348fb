"""The fight of encounter.py, with `Dice` in the cells and monsters as objects. It rolls the same dice."""

from dataclasses import dataclass

from simulator import (Choice, Count, Dice, Event, Flag, Game, Option, Pile, Player, Role, Rules, Seats,
                       Strategy, Table)

NO_DICE = Dice(0)


@dataclass(frozen=True)
class HeroRow:
    name: str
    hp: int
    ac: int
    initiative: int
    attacks: int
    to_hit: int
    damage: Dice
    dex_save: int
    slots: int = 0
    spell: str = ""
    spell_dice: Dice = NO_DICE
    spell_dc: int = 0
    sneak: Dice = NO_DICE
    front: bool = False


@dataclass(frozen=True)
class MonsterRow:
    name: str
    count: int
    hp: int
    ac: int
    initiative: int
    attacks: int
    to_hit: int
    damage: Dice
    dex_save: int
    pack_tactics: bool = False
    breath: Dice = NO_DICE
    breath_dc: int = 0
    recharge: tuple[int, ...] = ()


class EncounterRules(Rules):
    party = Table(HeroRow, "party.csv", "the party")
    monsters = Table(MonsterRow, "monsters.csv", "the monsters")
    potions = Option(0, "healing potions", max=10)


class Hero(Player):
    role = Role("party", by_seat=True)
    hp = Count()
    slots = Count()
    init = Count(min=None)
    fails = Count()
    passes = Count()
    dead = Flag()
    drops = Event("times dropped to 0 hp")
    deaths = Event("deaths")
    dealt = Event("points of damage dealt")


@dataclass(eq=False)
class Monster:
    row: MonsterRow
    hp: int
    init: int
    breath_ready: bool = True


class Encounter(Game):
    rules = EncounterRules()
    players = Seats(Hero, min=4, max=4, default=4)
    cooperative = True
    seconds_per_turn = 600  # A turn is a whole round of initiative.
    foes = Pile(20, of=Monster)
    potions = Count(start="potions")
    act = Choice("what to do")
    target = Choice("the monster to attack")
    patient = Choice("whom to heal")

    def setup(self):
        for hero in self.players:
            hero.hp, hero.slots = hero.role.hp, hero.role.slots
            hero.init = self.roll(20) + hero.role.initiative
        self.foes = [Monster(row, row.hp, self.roll(20) + row.initiative)
                     for row in self.rules.monsters for _ in range(row.count)]

    def strike(self, row, ac, advantage=False, extra=NO_DICE):
        die = self.roll("2d20kh1" if advantage else "d20")
        if die == 1 or (die < 20 and die + row.to_hit < ac):
            return 0
        return sum(self.roll(dice.times(2) if die == 20 else dice) for dice in (row.damage, extra))

    def standing(self):
        return [hero for hero in self.players if hero.hp > 0]

    def turn(self, me):
        for who in sorted(self.players + self.foes, key=lambda c: -c.init):
            if isinstance(who, Hero):
                self.hero_turn(who)
            elif who.hp > 0:
                self.monster_turn(who)
            if not self.foes:
                return self.win()
            if not self.standing():
                return self.lose()

    def hero_turn(self, hero):
        row = hero.role
        if hero.dead:
            return
        if hero.hp == 0:
            return self.death_save(hero)
        hurt = [h for h in self.players if not h.dead and h.hp < h.role.hp]
        options = ["attack"]
        if hero.slots and (row.spell == "blast" or hurt):
            options.append(row.spell)
        if self.potions and hurt:
            options.append("potion")
        action = self.act(options, player=hero)
        if action == "attack":
            for _ in range(row.attacks):
                if self.foes:
                    foe = self.target(self.foes, player=hero)
                    flanked = any(h.role.front for h in self.standing())
                    damage = self.strike(row, foe.row.ac, extra=row.sneak if flanked else NO_DICE)
                    self.wound(hero, foe, damage)
        elif action == "blast":
            hero.slots -= 1
            damage = self.roll(row.spell_dice)
            for foe in self.foes[:3]:
                saved = self.roll(20) + foe.row.dex_save >= row.spell_dc
                self.wound(hero, foe, damage // 2 if saved else damage)
        else:
            other = self.patient(hurt, player=hero)
            if action == "potion":
                self.potions -= 1
            else:
                hero.slots -= 1
            other.hp = min(other.role.hp, other.hp + self.roll("2d4+2" if action == "potion" else row.spell_dice))
            other.fails = other.passes = 0

    def wound(self, hero, foe, damage):
        hero.dealt += min(damage, foe.hp)
        foe.hp -= damage
        if foe.hp <= 0:
            self.foes.remove(foe)

    def death_save(self, hero):
        if hero.passes >= 3:
            return
        die = self.roll(20)
        if die == 20:
            hero.hp, hero.fails, hero.passes = 1, 0, 0
        elif die >= 10:
            hero.passes += 1
        else:
            hero.fails += 2 if die == 1 else 1
            if hero.fails >= 3:
                hero.dead = True
                hero.deaths += 1

    def monster_turn(self, foe):
        row = foe.row
        if row.breath and (foe.breath_ready or self.roll() in row.recharge):
            foe.breath_ready = False
            damage = self.roll(row.breath)
            caught = self.standing()
            self.shuffle(caught)
            for hero in caught[:2]:
                saved = self.roll(20) + hero.role.dex_save >= row.breath_dc
                self.hurt(hero, damage // 2 if saved else damage)
            return
        for _ in range(row.attacks):
            standing = self.standing()
            if standing:
                front = [h for h in standing if h.role.front]
                hero = self.pick(front if front and self.chance(0.6) else standing)
                self.hurt(hero, self.strike(row, hero.role.ac, row.pack_tactics and len(self.foes) > 1))

    def hurt(self, hero, damage):
        hero.hp = max(0, hero.hp - damage)
        if hero.hp == 0:
            hero.drops += 1


class Focus(Strategy):
    """Hits the weakest monster, blasts groups, and heals only the fallen."""

    def act(self, view, options):
        fallen = any(h.hp == 0 and not h.dead for h in view.players)
        for action in ("heal", "potion"):
            if fallen and action in options:
                return action
        return "blast" if "blast" in options else "attack"

    def target(self, view, options):
        return min(options, key=lambda foe: foe.hp)

    def patient(self, view, options):
        return min(options, key=lambda hero: hero.hp)
