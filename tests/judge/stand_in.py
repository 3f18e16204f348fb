"""What a game finds under the name `simulator` when the judge plays it. It shares no code with the real one.

State is ordinary attributes that hold ordinary lists and dicts, and assignment rebinds.
"""

from bisect import bisect
from enum import Enum
from functools import partial
from itertools import accumulate

__all__ = [
    "Choice", "Count", "Event", "Exact", "Flag", "Game", "List", "Mechanic", "OneOf", "Option", "Peak", "Pile",
    "Player", "RandomStrategy", "Record", "Rules", "Seats", "Strategy", "Subset",
]  # fmt: skip

CERTAIN = 2**29
in_play = []  # The table at which a game is being played, if one is.


class Option:
    def __init__(self, default, doc="", **limits):
        self.default = default

    def __get__(self, rules, owner):
        return self.default


class Rules:
    pass


class Count:
    def __init__(self, start=0, *, min=0, max=None, hidden=False):
        self.start, self.min, self.max = start, min, max


class Event(Count):
    def __init__(self, doc=""):
        super().__init__()


class Flag:
    def __init__(self, start=False, *, hidden=False):
        self.start = start


class OneOf:
    def __init__(self, among, *, start=..., hidden=False):
        is_a_class = isinstance(among, type) and not issubclass(among, Enum)
        self.start = None if is_a_class else next(iter(among)) if start is ... else start


class List:
    def __init__(self, size, of=None, *, hidden=False):
        self.size, self.of = size, Count() if of is None else of if is_state(of) else OneOf(of)


class Pile(List):
    def __init__(self, size, of=None, *, hidden=False):
        super().__init__(size, Count(min=None))


def is_state(member):
    if isinstance(member, dict):
        return bool(member) and all(isinstance(value, int) for value in member.values())
    return isinstance(member, Count | Flag | OneOf | List | Record)


def state_of(cls):
    members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    return {name: member for name, member in members.items() if name != "_declared" and is_state(member)}


class Record:
    def __init_subclass__(cls):
        cls._declared = state_of(cls)

    def __init__(self, **values):
        """Outside play it is only a declaration."""
        if in_play:
            vars(self).update(vars(in_play[-1].store.created(self)))
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name, value):
        vars(self)[name] = self._table.store.assigned(self._declared[name], value)

    def __getitem__(self, name):
        return getattr(self, name)

    def __setitem__(self, name, value):
        setattr(self, name, value)


class Player(Record):
    sits_out = Flag()


class Seats(List):
    def __init__(self, player=Player, *, min=1, max=6, default=2):
        super().__init__("players", player())
        self.default = sorted((min, default, max))[1]


class Choice:
    def __init__(self, doc=""):
        pass

    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, game, owner):
        return partial(game._table.ask_for_one, self.name)


class Subset(Choice):
    def __get__(self, game, owner):
        return partial(game._table.ask_for_subset, self.name)


class Strategy:
    def prepare(self, rules):
        pass


class RandomStrategy(Strategy):
    pass


class Mechanic:
    """Has no bearing on play."""

    def __init__(self, *arguments, **keywords):
        pass


Exact = Peak = Mechanic


class Game(Record):
    rules = Rules()
    players = Seats()
    cooperative = lowest_score_wins = False

    def setup(self):
        pass

    def end_round(self):
        pass

    def score(self, player):
        return player.score

    @property
    def me(self):
        return self._table.asked or self.players[self._table.seat]

    @property
    def opponents(self):
        return self.players[self.me.index + 1 :] + self.players[: self.me.index]

    @property
    def round(self):
        return self._table.round

    def roll(self, die=6):
        return self._table.draw(die) + 1 if isinstance(die, int) else self.pick(die)

    def pick(self, items):
        return items[self._table.draw(len(items))]

    def chance(self, probability):
        assert 0 <= probability <= 1
        return self._table.draw(CERTAIN) < int(probability * CERTAIN)

    def shuffle(self, items):
        for last in range(1, len(items)):
            other = self._table.draw(last + 1)
            items[last], items[other] = items[other], items[last]

    def extra_turn(self):
        self._table.again = True

    def win(self, player=None):
        table = self._table
        if player is not None and not self.cooperative:
            table.winners.add(player.index)
        elif not table.decided:
            table.winners.update(range(len(self.players)))
        table.over = table.decided = True

    def lose(self):
        self._table.over = self._table.decided = True

    def end(self):
        self._table.over = True

    def say(self, text, dice=()):
        pass


class StandInRandom:
    """Python's `random`, on the dice of the game in play."""

    def random(self):
        return in_play[-1].draw(CERTAIN) / CERTAIN

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def randint(self, a, b):
        return self.randrange(a, b + 1)

    def randrange(self, *ends):
        return self.choice(range(*ends))

    def choice(self, items):
        return in_play[-1].game.pick(items)

    def choices(self, items, weights=None, *, k=1):
        if weights is None:
            return [self.choice(items) for _ in range(k)]
        bounds = list(accumulate(weights))
        return [items[bisect(bounds, self.random() * bounds[-1])] for _ in range(k)]

    def sample(self, items, k):
        items = list(items)
        self.shuffle(items)
        return items[:k]

    def shuffle(self, items):
        in_play[-1].game.shuffle(items)


random = StandInRandom()
