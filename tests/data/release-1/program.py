"""A user's program, written against the first release. It must print the same in every later one."""

import sys
from enum import IntEnum
from pathlib import Path

import simulator as sim
from simulator import (
    Choice,
    Count,
    Event,
    Exact,
    Flag,
    Game,
    List,
    Mechanic,
    Option,
    Peak,
    Pile,
    Player,
    RandomStrategy,
    Record,
    Rules,
    Seats,
    Strategy,
    Subset,
)
from strategies.kurnik import Action, KurnikStrategy


class Good(IntEnum):
    FISH = 0
    SALT = 1


class HarbourRules(Rules):
    goal = Option(25, "coins to win", min=1, max=500)
    stalls = Option(3, min=1)
    storm = Option(0.2, "chance of a storm", max=1)
    tax = Option("none", choices=["none", "flat"], reading=True)

    @property
    def prices(self):
        return [stall + 1 for stall in range(self.stalls)]

    def check(self):
        if self.stalls > self.goal:
            raise ValueError("more stalls than coins.")

    def assumptions(self):
        return ["Prices rise by one."]


class Stall(Record):
    stock = Count(start=2, max=1000)
    shut = Flag()


class Trader(Player):
    # Names that later releases may want for themselves.
    role = Count()
    team = Count()
    worth = Count(min=None)
    score = Count()
    goods = List(2)
    hand = Pile(6, hidden=True)
    storms = Event("storms met")
    _spare = Count()


class Harbour(Game):
    rules = HarbourRules()
    players = Seats(Trader, min=1, max=4, default=3)
    stalls = List("stalls", Stall())
    dice = List(3)
    deck = Pile(12, hidden=True)
    _order = Count()
    seconds_per_turn = 10
    default_strategy = "learned"
    visit = Choice("the stall")
    haggle = Choice()
    keep = Subset()
    mechanics = {"storm": Mechanic("the storm", {"off": {"storm": 0}}, event="storms")}
    peaks = {"stock": Peak("goods on sale", lambda game: sum(stall.stock for stall in game.stalls))}

    def setup(self):
        self.deck = list(range(12))
        self.shuffle(self.deck)

    def eliminate(self, player):
        player.sits_out = True

    def turn(self, me):
        self.dice = [self.roll() for _ in range(3)]
        kept = self.keep(self.dice)
        self.dice = [die if keep else self.roll() for die, keep in zip(self.dice, kept, strict=True)]
        if self.chance(self.rules.storm):
            me.storms += 1
            self.say(f"meets a storm with {self.dice}")
            self.eliminate(me)
            return
        stall = self.visit([stall for stall in self.stalls if not stall.shut])
        stall.stock += self.dice.count(1)
        me.goods[self.pick(list(Good))] += 1
        me["score"] += max(self.dice) + self.rules.prices[stall.index] - (self.rules.tax == "flat")
        if self.deck and len(me.hand) < 6:
            me.hand.append(self.deck.pop())
        if self.opponents and self.haggle(player=self.opponents[0]):
            me.worth -= 1
        if sum(self.dice) == 18:
            self.extra_turn()
        if me.score >= self.rules.goal:
            self.end()

    def end_round(self):
        for player in self.players:
            player.sits_out = False

    @classmethod
    def exact(cls, rules):
        return Exact("A die shows 3.5.", [{"metric": "pips", "value": 3.5, "strategy": "any"}])


class Learned(Strategy):
    least = 4

    def prepare(self, rules):
        self.last = rules.stalls - 1

    def visit(self, view, options):
        return options[self.last]

    def haggle(self, view):
        return sum(view.me.hand) > 9

    def keep(self, view, dice):
        return [die >= self.least for die in dice]


class Idle(RandomStrategy):
    def haggle(self, view):
        return False


class Hoarder(KurnikStrategy):
    def action(self, view, options):
        return Action.BUY_HEN if Action.BUY_HEN in options and view.me.chickens > 5 else Action.ROLL


def show(result, *metrics, column="value"):
    table = result.table
    print([round(value, 6) for value in table[table.metric.isin(metrics)][column]])


folder, few = Path(sys.argv[1]), {"games": 2000, "seed": 3}
run = sim.run(Harbour, strategy=[Learned(least=5), "learned", Idle], mistakes=0.1, detail=True, threads=1, **few)
show(run, "win_rate", "score_mean", "turns_mean", "storms", "lead_changes", "comeback_rate", "stock_peak_mean")
print(run.ok, run.notes[0], run.settings["rules"], run.timing["games_played"], bool(run.finding), run.warnings)
print(run.games([7])[["turns", "winners", "seat1_goods_0", "seat2_hand_height", "stalls_1_stock"]].values.tolist())
print(run.turns(7)[["turn", "round", "seat", "moved", "score"]].tail(3).values.tolist())
print(len(run.plot("length").axes))
run.save(folder / "run.parquet")
show(sim.load(folder / "run.parquet"), "turns_mean")
show(sim.sweep(Harbour, vary={"goal": range(20, 23), "learned.least": [3, 5]}, **few), "turns_mean")
show(sim.compare(Harbour, change={"tax": "flat"}, **few), "turns_mean", column="changed")
show(sim.impact(Harbour, "storm", **few), "turns_mean")
show(sim.tournament(Harbour, strategy="learned,idle", players=2, **few), "win_rate")
show(sim.exact(Harbour), "pips")
show(sim.tune(Harbour, vary={"goal": "10..25..5"}, max={"turns_mean": 8}, **few), "turns_mean", column="goal")
print(sim.replay(Harbour, number=1, interpret=True).table[["turn", "seat", "dice"]].head(2).values.tolist())
show(sim.run("kurnik", players=2, strategy=[Hoarder, "swapper"], rules={"fox": "off"}, **few), "win_rate")
try:
    sim.run(Harbour, rules={"stalls": 99})
except sim.FairdiceError as error:
    print(isinstance(error, ValueError))
