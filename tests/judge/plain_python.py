"""Plays a game's source in real Python, with its own dice and turn order.

Our interpreter shares its referee and its idea of state with the compiler, so a fault in those would show in neither.
Nothing here may come from `simulator`.
"""

import builtins
import re
from functools import lru_cache

from judge import stand_in
from judge.stand_in import CERTAIN, Count, Event, Game, List, RandomStrategy, Strategy, state_of
from judge.store import Store

DICE, STRATEGY, MISTAKES = range(3)
SETUP_SLOT, SCORING_SLOT, SLOTS_A_ROUND = 0, 1, 16


def play(source, **settings):
    """One game's outcome: finished, turns, rounds, winners as a bit mask, each event's total, and the list of scores.

    The settings are those of `Table`.
    """
    totals, scores = Table(source, **settings).play()
    return {**dict(totals), "scores": scores}


def row(source, **settings):
    """The same as a compiled game's row."""
    totals, scores = Table(source, **settings).play()
    numbers = [total for _, total in totals]
    return numbers[:4] + scores + numbers[4:]  # The scores stand between the winners and the events.


def split_mix(value):
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB % 2**64
    return value ^ (value >> 31)


def _import(name, *arguments, **keywords):
    return stand_in if name.partition(".")[0] == "simulator" else __import__(name, *arguments, **keywords)


@lru_cache(maxsize=4)
def classes_in(source):
    names = {"__name__": "judged_game", "__builtins__": {**vars(builtins), "__import__": _import}}
    exec(compile(source, "<game>", "exec"), names)
    return [thing for thing in names.values() if isinstance(thing, type) and thing.__module__ == "judged_game"]


def strategy_from(text, classes, rules):
    """`text` is "random", or a class's name with any parameters, as in "HoldAt:points=25"."""
    name, *parameters = text.split(":")
    known = {"random": RandomStrategy}
    for cls in classes:
        if issubclass(cls, Strategy):
            known[cls.__name__] = known[re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()] = cls
    strategy = known[name]()
    for parameter in parameters:
        key, value = parameter.split("=")
        kind = type(getattr(strategy, key))
        setattr(strategy, key, value.lower() == "true" if kind is bool else kind(value))
    strategy.prepare(rules)
    return strategy


class Table:
    """One game in play. `mistakes` is one chance, or one a seat."""

    def __init__(self, source, *, players, strategy, rules=None, mistakes=0, seed=0, number=0, max_turns=10_000):
        classes = classes_in(source)
        game_class = [cls for cls in classes if issubclass(cls, Game)][-1]
        self.rules = type(game_class.rules)()
        vars(self.rules).update(rules or {}, players=players)
        self.strategies = [strategy_from(text, classes, self.rules) for text in strategy]
        chances = mistakes if isinstance(mistakes, list | tuple) else [mistakes] * players
        self.mistakes = [round(chance * CERTAIN) for chance in chances]
        assert len(self.strategies) == len(self.mistakes) == players
        self.key = split_mix((split_mix(seed) + (number + 1) * 0x9E3779B97F4A7C15) % 2**64)
        self.max_turns = max_turns
        self.seat, self.round, self.turns = 0, 1, 0
        self.over = self.decided = self.again = False
        self.winners, self.asked = set(), None
        self.store = Store(self)
        self.game = self.store.created(game_class())
        vars(self.game)["rules"] = self.rules
        for seat, seated in enumerate(self.strategies):
            memory = {name: part for name, part in state_of(type(seated)).items() if not isinstance(part, dict)}
            vars(seated).update({name: self.store.created(part, seat) for name, part in memory.items()})

    def new_dice(self, slot, extra_turns=0):
        self.slot, self.extra_turns, self.drawn = slot, extra_turns, [0, 0, 0]

    def draw(self, count, stream=None):
        """A number from 0 to `count` - 1."""
        assert count >= 1
        if stream is None:
            stream = DICE if self.asked is None else STRATEGY
        place = self.slot * 0x6A09E667 + self.extra_turns * 0x3C6EF373 + stream * 0x510E527F
        value = (self.key + place + self.drawn[stream] * 0x9E3779B9) % 2**32
        self.drawn[stream] += 1
        value = (value ^ (value >> 16) ^ (self.key >> 32)) * 0x21F0AAAD % 2**32
        value = (value ^ (value >> 15)) * 0x735A2D97 % 2**32
        return (value >> 3) * count // CERTAIN

    def consult(self, choice, options, player, at_random):
        strategy = self.strategies[player.index]
        method = getattr(strategy, choice, None)
        assert self.asked is None and (method or isinstance(strategy, RandomStrategy))
        self.asked = player
        if method is None:
            answer = at_random()
        elif method.__code__.co_argcount == 2:
            answer = method(self.game)
        else:
            answer = method(self.game, list(options) if isinstance(options, list) else options)
        self.asked = None
        return answer

    def slips(self, player):
        chance = self.mistakes[player.index]
        return chance > 0 and self.draw(CERTAIN, MISTAKES) < chance

    def ask_for_one(self, choice, options=(True, False), player=None):
        player = player or self.game.me
        answer = self.consult(choice, options, player, lambda: self.game.pick(options))
        assert answer in options
        return options[self.draw(len(options), MISTAKES)] if self.slips(player) else answer

    def ask_for_subset(self, choice, items, player=None):
        player = player or self.game.me
        answer = self.consult(choice, items, player, lambda: [self.draw(2) == 0 for _ in items])
        assert len(answer) == len(items) and all(mark in (True, False) for mark in answer)
        if self.slips(player):
            return [self.draw(2, MISTAKES) == 1 for _ in items]
        return [bool(mark) for mark in answer]

    def play(self):
        stand_in.in_play.append(self)
        try:
            return self.play_to_the_end()
        finally:
            stand_in.in_play.pop()

    def play_to_the_end(self):
        self.new_dice(SETUP_SLOT)
        self.game.setup()
        self.again = False
        while not self.over and self.turns < self.max_turns and self.round <= self.max_turns:
            self.take_turn()
        scores = self.conclude()
        lengths = [("turns", self.turns if self.over else 0), ("rounds", self.round if self.over else 0)]
        winners = sum(1 << seat for seat in self.winners)
        return [("finished", int(self.over)), *lengths, ("winners", winners), *self.event_totals()], scores

    def take_turn(self):
        players = self.game.players
        self.new_dice(self.round * SLOTS_A_ROUND + self.seat, self.extra_turns + 1 if self.again else 0)
        self.again = False
        if not players[self.seat].sits_out:
            self.turns += 1
            self.game.turn(players[self.seat])
        if self.seat == len(players) - 1 and not self.again and not self.over:
            self.game.end_round()
            if not self.over:
                self.round += 1
        if not self.again:
            self.seat = (self.seat + 1) % len(players)

    def conclude(self):
        """Names the winners if the game has not, and returns the scores, if it has any."""
        game, players = self.game, self.game.players
        has_score = type(game).score is not Game.score or isinstance(players[0]._declared.get("score"), Count)
        self.seat = 0
        self.new_dice(SCORING_SLOT)
        scores = [int(game.score(player)) if has_score and self.over else 0 for player in players]
        if self.over and not self.decided and not game.cooperative:
            best = min(scores) if game.lowest_score_wins else max(scores)
            self.winners = {seat for seat, score in enumerate(scores) if score == best}
        return scores if has_score else []

    def event_totals(self):
        players = self.game.players
        for name, declared in players[0]._declared.items():
            if isinstance(declared, Event):
                yield name, sum(player[name] for player in players)
            elif isinstance(declared, List) and isinstance(declared.of, Event):
                for place in range(len(players[0][name])):
                    yield f"{name}_{place}", sum(player[name][place] for player in players)
