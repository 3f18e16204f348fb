"""The rules of Pełny Kurnik. docs/games/kurnik.md tells them in words."""

from enum import IntEnum

from simulator import Choice, Count, Event, Exact, Flag, Game, Mechanic, Peak, Player, Record, Seats
from simulator.games.kurnik._options import KurnikRules

EGGS, CHICKENS, HENS, ROOSTERS = "eggs", "chickens", "hens", "roosters"
_ENDLESS = 10**9  # More tiles than any game can use.


class Action(IntEnum):
    ROLL = 0
    BUY_CHICKEN = 1
    BUY_HEN = 2
    BUY_ROOSTER = 3


class Tiles(Record):
    eggs = Count()
    chickens = Count()
    hens = Count()
    roosters = Count()


class Farm(Player, Tiles):
    resting = Flag()

    egg_swaps = Event("swaps of eggs for a chicken")
    chicken_swaps = Event("swaps of chickens for a hen")
    roosters_bought = Event("swaps of hens for a rooster")
    gifts = Event("tiles given away")
    flu_outbreaks = Event("outbreaks of bird flu")
    missed_turns = Event("turns missed with the flu")
    hens_lost_to_flu = Event("hens lost to the flu")
    fox_visits = Event("visits of the fox")
    foxes_repelled = Event("foxes kept off by a rooster")
    hens_lost_to_fox = Event("hens lost to the fox")
    shortages = Event("tiles rolled but out of stock")


def _tiles(count: int, tile: str) -> str:
    return f"{count} {tile[:-1] if count == 1 else tile}"


class Kurnik(Game):
    """A children's dice race: the first to own nine hens wins, if the fox and the flu allow.

    On your turn, either make one swap or roll both dice. Eggs buy a chicken, chickens a hen, and hens a rooster.
    Each of two unequal dice pays a tile: low numbers an egg, higher ones a chicken, and the highest a hen.

    A double pays nothing. With 1, 2 or 3 you give an egg, a chicken or a hen to another player. With 4 you lose your
    eggs, with 5 comes the bird flu, and with 6 the fox, unless you own a rooster.
    """

    title = "Pełny Kurnik"
    rules = KurnikRules()
    players = Seats(Farm, min=1, max=6, default=4)
    in_use = Tiles()  # The rest of the box is the supply.
    seconds_per_turn = 15
    default_strategy = "swapper"

    action = Choice("to roll, or which swap to make")
    gift = Choice("who gets a gift")

    mechanics = {
        "fox": Mechanic(
            "the fox",
            {reading: {"fox": reading} for reading in ("off", "one_for_one", "by_value", "all_hens")},
            event="fox_visits",
        ),
        "flu": Mechanic("bird flu", {"off": {"flu": False}, "on": {"flu": True}}, event="flu_outbreaks"),
        "rooster": Mechanic("the rooster", {"guarded": {"first_seat": "guarded"}}),
    }
    peaks = {
        "eggs": Peak("eggs in use", lambda game: game.in_use.eggs),
        "chickens": Peak("chickens in use", lambda game: game.in_use.chickens),
        "hens": Peak("hens in use", lambda game: game.in_use.hens),
        "roosters": Peak("roosters in use", lambda game: game.in_use.roosters),
    }

    def setup(self) -> None:
        if self.rules.head_start:
            for farm in self.players:
                self._take(
                    farm,
                    CHICKENS,
                    min(farm.index * self.rules.head_start, self._in_box(CHICKENS) - self.in_use.chickens),
                )

    def turn(self, me: Farm) -> None:
        if me.resting:
            me.resting = False
            me.missed_turns += 1
            self.say("misses this turn with the flu")
            return
        action = self.action([action for action in Action if self._is_legal(me, action)])
        if action == Action.ROLL:
            self._roll_both_dice(me)
        elif action == Action.BUY_CHICKEN:
            self._swap(me, EGGS, self.rules.chicken_price, CHICKENS)
            me.egg_swaps += 1
        elif action == Action.BUY_HEN:
            self._swap(me, CHICKENS, self.rules.hen_price, HENS)
            me.chicken_swaps += 1
        elif action == Action.BUY_ROOSTER:
            self._swap(me, HENS, self.rules.rooster_price, ROOSTERS)
            me.roosters_bought += 1
        for farm in self.players:  # A gift can win the game for another.
            if farm.hens >= self.rules.goal:
                self.win(farm)

    def progress(self, player: Farm) -> int:
        return player.hens

    def in_supply(self, tile: str) -> bool:
        """Whether any "eggs", "chickens", "hens" or "roosters" are left."""
        return self.in_use[tile] < self._in_box(tile)

    def _in_box(self, tile: str) -> int:
        return _ENDLESS if self.rules.supply == "unlimited" else getattr(self.rules, tile)

    def _is_legal(self, me: Farm, action: Action) -> bool:
        if action == Action.BUY_CHICKEN:
            return me.eggs >= self.rules.chicken_price and self.in_supply(CHICKENS)
        if action == Action.BUY_HEN:
            return me.chickens >= self.rules.hen_price and self.in_supply(HENS)
        if action == Action.BUY_ROOSTER:
            return me.hens >= self.rules.rooster_price and not me.roosters and self.in_supply(ROOSTERS)
        return True

    def _swap(self, me: Farm, paid: str, price: int, bought: str) -> None:
        self._put_back(me, paid, price)
        self._take(me, bought, 1)
        self.say(f"swaps {_tiles(price, paid)} for {_tiles(1, bought)}")

    def _roll_both_dice(self, me: Farm) -> None:
        first, second = self.roll(), self.roll()
        if first != second:
            self._collect(me, first)
            self._collect(me, second)
        elif first <= 3:
            self._give(me, first)
        elif first == 4:
            self.say(f"loses all eggs: {me.eggs}")
            self._put_back(me, EGGS, me.eggs)
        elif first == 5:
            self._bird_flu(me)
        else:
            self._fox(me)

    def _collect(self, me: Farm, die: int) -> None:
        if die <= self.rules.egg_faces:
            self._earn(me, EGGS)
        elif die <= self.rules.egg_faces + self.rules.chicken_faces:
            self._earn(me, CHICKENS)
        else:
            self._earn(me, HENS)

    def _earn(self, me: Farm, tile: str) -> None:
        if self.in_supply(tile):
            self._take(me, tile, 1)
            self.say(f"takes {_tiles(1, tile)}")
        else:
            me.shortages += 1
            self.say(f"finds no {tile} in the supply")

    def _give(self, me: Farm, die: int) -> None:
        """The die names the tile: 1 an egg, 2 a chicken, 3 a hen."""
        if self.rules.empty_gift == "lower":
            if die == 3 and not me.hens:
                die = 2
            if die == 2 and not me.chickens:
                die = 1
        if not (me.eggs if die == 1 else me.chickens if die == 2 else me.hens):
            self.say("has no such tile to give")
            return
        receiver = self.gift(self.opponents) if self.opponents else None
        me.gifts += 1
        for face, tile in ((1, EGGS), (2, CHICKENS), (3, HENS)):
            if die == face:
                self.say(f"gives {_tiles(1, tile)} to {receiver or 'the supply'}")
                me[tile] -= 1
                for farm in self.opponents:
                    if receiver and farm is receiver:
                        farm[tile] += 1
                if not self.opponents:
                    self.in_use[tile] -= 1

    def _bird_flu(self, me: Farm) -> None:
        if not self.rules.flu:
            return
        me.flu_outbreaks += 1
        self.say("bird flu breaks out")
        die = self.roll()
        if die <= 3:
            me.resting = True
            self.say("will miss the next turn")
        elif die <= 5:
            self.say(f"loses all chickens: {me.chickens}")
            self._put_back(me, CHICKENS, me.chickens)
        else:
            self.say(f"loses all hens: {me.hens}")
            me.hens_lost_to_flu += me.hens
            self._put_back(me, HENS, me.hens)

    def _fox(self, me: Farm) -> None:
        if self.rules.fox == "off":
            return
        me.fox_visits += 1
        self.say("the fox comes")
        if me.roosters:
            me.foxes_repelled += 1
            self.say("the rooster keeps him off")
            if self.rules.rooster == "spent":
                self._put_back(me, ROOSTERS, 1)
            return
        hunger = me.hens if self.rules.fox == "all_hens" else self.roll()
        me.hens_lost_to_fox += min(hunger, me.hens)
        unfed = self._feed_fox(me, HENS, hunger)
        if self.rules.fox == "by_value":
            unfed_chickens = self._feed_fox(me, CHICKENS, unfed * self.rules.hen_price)
            self._feed_fox(me, EGGS, unfed_chickens * self.rules.chicken_price)
        else:
            self._feed_fox(me, EGGS, self._feed_fox(me, CHICKENS, unfed))

    def _feed_fox(self, me: Farm, tile: str, wanted: int) -> int:
        """Returns how many of them were missing."""
        taken = min(wanted, me[tile])
        self._put_back(me, tile, taken)
        self.say(f"he takes {_tiles(taken, tile)}" if taken else "")
        return max(wanted - taken, 0)

    def _take(self, farm: Farm, tile: str, count: int) -> None:
        farm[tile] += count
        self.in_use[tile] += count

    def _put_back(self, farm: Farm, tile: str, count: int) -> None:
        farm[tile] -= count
        self.in_use[tile] -= count

    @classmethod
    def exact(cls, rules: KurnikRules) -> Exact:
        from simulator.games.kurnik._exact import exact

        return exact(rules)
