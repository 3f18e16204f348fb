"""Roll the ingredients of one of the orders on the counter, with two rerolls."""

from dataclasses import dataclass

from simulator import Choice, Count, Event, Game, Pile, Player, Seats, Subset

HERBS = ["mint", "sage", "rue", "dill"]


@dataclass(frozen=True)
class Order:
    name: str
    needs: tuple[str, ...]
    gold: int


ORDERS = [
    Order("Tonic", ("mint", "mint", "sage"), 2),
    Order("Salve", ("rue", "rue", "dill"), 2),
    Order("Elixir", ("sage", "sage", "sage", "rue"), 3),
    Order("Philtre", ("dill", "dill", "mint", "mint"), 3),
    Order("Draught", ("rue", "rue", "rue"), 2),
    Order("Balm", ("dill", "dill", "dill", "sage"), 3),
]


class Witch(Player):
    score = Count()
    brews = Event("potions brewed")


class Potions(Game):
    players = Seats(Witch, min=1, max=4, default=2)
    counter = Pile(2, of=ORDERS)
    keep = Subset("the dice to keep")
    sell = Choice("the order to fill")

    def setup(self):
        self.counter = [self.pick(ORDERS), self.pick(ORDERS)]

    def turn(self, me):
        dice = [self.roll(HERBS) for _ in range(4)]
        for _ in range(2):
            kept = self.keep(dice)
            dice = [die if keeps else self.roll(HERBS) for die, keeps in zip(dice, kept, strict=True)]
        ready = [order for order in self.counter if all(dice.count(herb) >= order.needs.count(herb) for herb in HERBS)]
        if ready:
            order = self.sell(ready)
            me.score += order.gold
            me.brews += 1
            self.counter.remove(order)
            self.counter.append(self.pick(ORDERS))

    def end_round(self):
        if self.round == 8:
            self.end()
