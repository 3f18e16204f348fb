"""The objects of random games: their classes, the state that keeps them, and the expressions that lead to them.

A unit has only the fields that its game mentions. Every list in an object is cut back by the piece that adds to it.
"""

from judge.declarations import Declaration, definitions, state
from judge.templates import lines

HOLES = {
    "new": """
        `Unit ~ Unit ~ Troll ~ Elf`(self.roll())
        `Unit ~ Troll`(`hp=$small ~ $small`)
        `self.pick([Unit, Troll]) ~ KINDS[self.roll(2) - 1] ~ type($unit)`($small)
        Unit.recruit(self)
    """,
    # Never None.
    "unit": """
        `self.boss ~ self.boss ~ me.pet ~ self.pick(self.camp) ~ self.camp[a % 2]`
        `self.boss ~ self.army[-1] if self.army else self.boss`
        `$player.pet ~ self.pick($units) ~ $unit.friend or self.boss`
        `min ~ max`($units, key=`lambda v: v.hp ~ Unit.power`)
        $unit if $test else `$unit ~ $new`
    """,
    # A list to read at once, never empty.
    "units": """
        `self.camp ~ self.army or self.camp ~ [self.boss, *self.army] ~ [v.pet for v in self.players]`
        `[$unit, $unit] ~ [$new, $unit] ~ $unit.pack or [self.boss]`
    """,
    # A list of units that may be changed, and has room for one more than 3.
    "band": """
        `self.army ~ self.army ~ me.party ~ self.boss.pack`
        $unit.pack
    """,
    # A list of numbers that lies in an object, a list or a dict.
    "bag": """
        `self.boss.bag ~ me.pet.bag ~ self.boss.racks[b % 2] ~ self.shelf["ore"] ~ self.heaps[-1]`
        $unit.`bag ~ bag ~ racks[self.roll(2) - 1]`
    """,
    "new_kit": """
        Kit(self.roll()`, [self.roll(), 2] ~ , spare=[1] ~ `)
        `copy.copy ~ copy.deepcopy`($kit)
        `copy.deepcopy(STARTER) ~ replace($kit, weight=$small) ~ replace($kit, spare=$some)`
    """,
    "kit": """
        `me.kit ~ me.kit ~ self.pick(self.kits) ~ self.kits[0]`
        `$player.kit ~ $kit if $test else $new_kit`
    """,
    "mood": """
        `self.pick(MOODS) ~ self.weather ~ me.temper ~ "calm" ~ self.signs[a % 2]`
        "angry" if $test else $mood
    """,
}
HOLES = {hole: lines(text) for hole, text in HOLES.items()}

MODULE = definitions(
    "module",
    """
    import copy

    from abc import ABC

    from abc import abstractmethod

    from collections import defaultdict

    from collections import deque

    from dataclasses import InitVar

    from dataclasses import field

    from dataclasses import replace

    from simulator import random

    MOODS = ["calm", "angry", "sly"]

    class Unit:
        $declarations_in_unit
        def __init__(self, hp):
            self.hp = hp
            $starts_of_unit
        def power(self):
            return self.hp % 5

    class Troll(Unit):
        armour = 3
        def __init__(self, hp, rage=1):
            `super().__init__(hp + 1) ~ Unit.__init__(self, hp)`
            self.rage = rage
        def power(self):
            bonus = `self.rage ~ 2`
            return super().power() + bonus

    class Sneaky:
        def power(self):
            return `1 ~ self.hp % 2`

    class Elf(`Sneaky, Unit ~ Sneaky, Unit ~ Unit, Sneaky`):
        `pass ~ armour = 1`

    KINDS = [Troll, Unit]

    class Spell(ABC):
        def __init__(self, charges):
            self.charges = charges
        @abstractmethod
        def cast(self, game): ...
        def __call__(self, game):
            self.charges = (self.charges + 1) % 7
            return self.cast(game)

    class Bolt(Spell):
        def cast(self, game):
            return game.roll() + self.charges

    class Ward(Spell):
        def cast(self, game):
            game.pot = (game.pot + self.charges) % 10
            return game.pot

    @dataclass(`eq=True ~ order=True ~ slots=True ~ eq=False`)
    class Kit:
        weight: int
        spare: list = field(default_factory=`list ~ lambda: [1, 2]`)
        uses: int = `0 ~ field(default=1, compare=False)`
        def wear(self, by):
            self.uses = (self.uses + by) % 9
            return self.uses

    STARTER = Kit(2, [4, 5])

    @dataclass(order=True)
    class Bid:
        amount: int
        bonus: InitVar[int] = 0
        total: int = field(init=False)
        def __post_init__(self, bonus):
            self.total = self.amount + bonus

    @dataclass
    class Token:
        x: int
        y: int = 0

    class Hoard:
        def __init__(self, coins):
            self._coins = list(coins)
        def add(self, coin):
            self._coins = [*self._coins[-2:], coin]
        def __len__(self):
            return len(self._coins)
        def __iter__(self):
            return iter(self._coins)
        def __getitem__(self, place):
            return self._coins[place]
        def __contains__(self, coin):
            return coin + 1 in self._coins
        def __eq__(self, other):
            return isinstance(other, Hoard) and sum(self) % 3 == sum(other) % 3
        def __lt__(self, other):
            return sum(self) < sum(other)

    class Fuse:
        def __init__(self, left):
            self.left = left
        def __bool__(self):
            return self.left > 0

    class Wolf(Record):
        health = Count(2)
        is_fed = Flag()
        prey = Pile(4)
        tracks = List(2)
        humour = OneOf(MOODS, start="sly")

    class Plan:
        def __init__(self, goal, earlier):
            self.goal, self.earlier, self.done = goal, earlier, []
        def advance(self, step):
            self.done.append(step)
            del self.done[:-3]
        def digest(self):
            return self.goal + sum(self.done) + (self.earlier.goal + len(self.earlier.done) if self.earlier else 0)

    @dataclass(frozen=True)
    class Rune:
        title: str
        might: int

    RUNES = [Rune(title, might) for title in MOODS for might in range(`2 ~ 7`)]

    def weighed(first, second=2, **others):
        return first + 3 * second + sum(len(name) * value for name, value in others.items())
    """,
)


def in_unit(text, fold):
    return Declaration(text.split()[0].removeprefix("self."), "unit", text, fold)


UNIT = [
    in_unit("self.speed = hp / 4", "self.see(int(unit.speed * 100))"),
    in_unit("self.awake = hp > 3", "self.see(unit.awake + (unit.awake is True))"),
    in_unit("self.aim = None", "self.see(-1 if unit.aim is None else unit.aim)"),
    in_unit('self.feeling = "calm"', "self.see(MOODS.index(unit.feeling))"),
    in_unit("self.tint = Colour.RED", "self.see(unit.tint.value)"),
    in_unit("self.spot = (hp, 0)", "self.see_all(unit.spot)"),
    in_unit("self.bag = `[] ~ [hp] ~ [1, 2]`", "self.see_all(unit.bag)"),
    in_unit("self.racks = `[[hp], []] ~ [[0] * 2 for _ in range(2)]`", "self.see_all(unit.racks[0] + unit.racks[1])"),
    in_unit(
        'self.stock = `{} ~ {"ore": hp} ~ dict.fromkeys(NAMES, 1) ~ Counter() ~ defaultdict(int)`',
        "for name, amount in unit.stock.items():\n    self.see(NAMES.index(name) + 3 * amount)",
    ),
    in_unit("self.tags = `set() ~ {hp}`", "self.see_all(sorted(unit.tags))"),
    in_unit("self.recent = deque(`maxlen=3 ~ [hp], 2`)", "self.see_all(unit.recent)"),
    in_unit("self.friend = `None ~ None ~ self`", "self.see(unit.friend.hp if unit.friend else -1)"),
    in_unit("self.pack = []", "self.see_all([member.hp for member in unit.pack])"),
    in_unit("self.keeper = None", "self.see(unit.keeper.index if unit.keeper else -1)"),
    in_unit("self.world = None", "self.see(unit.world is self)"),
    in_unit("self.action = `self.power ~ lambda: hp`", "self.see(unit.action())"),
    Declaration("scar", "unit", "if hp == 2:\n    self.scar = 9", 'self.see(getattr(unit, "scar", -1))'),
    Declaration("armour", "unit_class", "armour = 0", "self.see(unit.armour)"),
    *definitions(
        "unit_class",
        """
        @property
        def vigour(self):
            return self.hp * 2
        @vigour.setter
        def vigour(self, value):
            self.hp = value // 2 % 20

        @classmethod
        def recruit(cls, game):
            return cls(game.roll(4))

        def hit(self, other):
            other.hp = (other.hp - self.power()) % 20
            return other if other.hp > self.hp else self
        """,
    ),
]

STATE = [
    state("player", "pet = OneOf(Unit)", "self.see_unit(player.pet)", "player.pet = Unit(self.roll())"),
    state("player", "party = Pile(4`, of=Unit ~ `)", "self.see_all([unit.hp for unit in player.party])"),
    state("player", "kit = OneOf(Kit)", "self.see_kit(player.kit)", "player.kit = Kit(player.index)"),
    state(
        "player",
        'temper = OneOf(MOODS, start=`"sly" ~ ["sly", "calm", "angry", "sly"]`)',
        "self.see(MOODS.index(player.temper))",
    ),
    state(
        "player",
        "held = Pile(4, of=RUNES`, hidden=True ~ `)",
        "self.see_all([RUNES.index(rune) for rune in player.held])",
    ),
    state("game", "boss = OneOf(`Unit ~ Unit ~ object`)", "self.see_unit(self.boss)", "self.boss = Unit(self.roll())"),
    state(
        "game",
        "camp = List(2, Unit)",
        "self.see_all([unit.hp for unit in self.camp])",
        "self.camp = [Unit(self.roll()) for _ in range(2)]",
    ),
    state("game", "army = Pile(4`, of=Unit ~ `)", "for unit in self.army:\n    self.see_unit(unit)"),
    state(
        "game",
        "spells = Pile(4, of=Spell)",
        "self.see_all([spell.charges for spell in self.spells])",
        "self.spells = [Bolt(1)]",
    ),
    state(
        "game",
        "shelf = OneOf(dict)",
        "for values in self.shelf.values():\n    self.see_all(values)",
        'self.shelf = `{"ore": [1]} ~ defaultdict(list) ~ {name: [] for name in NAMES}`',
    ),
    state(
        "game",
        "heaps = Pile(4)",
        "for values in self.heaps:\n    self.see_all(values)",
        "self.heaps.append([self.roll()])",
    ),
    state("game", "waiting = OneOf(deque)", "self.see_all(self.waiting)", "self.waiting = deque(`[1, 2] ~ maxlen=3`)"),
    state("game", "kits = Pile(4, of=Kit)", "for kit in self.kits:\n    self.see_kit(kit)", "self.kits = [Kit(3)]"),
    state("game", "bids = Pile(4)", "self.see_all([bid.amount + 9 * bid.total for bid in self.bids])"),
    state("game", "tokens = Pile(4`, of=Token ~ `)", "self.see_all([token.x + 9 * token.y for token in self.tokens])"),
    state("game", "vault = OneOf(Hoard)", "self.see_all(self.vault)", "self.vault = Hoard([])"),
    state("game", "burning = OneOf(Fuse)", "self.see(-1 if self.burning is None else self.burning.left)"),
    state(
        "game",
        "wolves = Pile(4, of=Wolf)",
        "for wolf in self.wolves:\n"
        "    self.see_all([wolf.health, wolf.is_fed, MOODS.index(wolf.humour), *wolf.prey, *wolf.tracks])",
    ),
    state("game", "weather = OneOf(MOODS)", "self.see(MOODS.index(self.weather))"),
    state("game", "signs = List(2, MOODS)", "self.see_all(map(MOODS.index, self.signs))"),
    state("game", "banner = OneOf(Colour`, start=Colour.BLUE ~ `)", "self.see(self.banner.value)"),
    state("game", "omens = Pile(4`, of=MOODS ~ `)", "self.see_all(map(MOODS.index, self.omens))"),
    state("game", "trail = Pile(4)", "for x, name in self.trail:\n    self.see(3 * x + MOODS.index(name))"),
    state(
        "game",
        "pouch = Pile(6, of=RUNES)",
        "self.see_all([rune.might + len(rune.title) for rune in self.pouch])",
        "self.pouch = RUNES[1:5]",
    ),
]

MEMORY = [
    state("strategy", text)
    for text in lines("""
        calls = Count(`2 ~ `)
        is_wary = Flag()
        history = Pile(5)
        tally = List(3)
        stance = OneOf(MOODS, start="sly")
        plan = OneOf(Plan)
        plans = Pile(4`, of=Plan ~ `)
        notes = OneOf(dict)
        rival = OneOf(Unit)
    """)
]

METHODS = definitions(
    "game",
    """
    def see_unit(self, unit):
        self.see(unit.hp + 20 * unit.power())
        $folds_of_unit

    def see_kit(self, kit):
        self.see(kit.weight + 10 * kit.uses)
        self.see_all(kit.spare)

    def put(self, values, value):
        values.append(value)
        if len(values) > 3:
            `values.pop(0) ~ del values[:2] ~ values.pop(self.roll(3))`
    """,
)

DECLARATIONS = [*MODULE, *UNIT, *STATE, *MEMORY, *METHODS]
