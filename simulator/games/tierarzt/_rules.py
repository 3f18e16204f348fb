"""The rules of Kleiner Fuchs Tierarzt. docs/games/tierarzt.md tells them in words."""

from simulator import (
    Choice,
    Count,
    Event,
    Exact,
    Flag,
    Game,
    List,
    Mechanic,
    OneOf,
    Pile,
    Player,
    Record,
    Seats,
    Subset,
)
from simulator.games.tierarzt._deck import MEDICINES
from simulator.games.tierarzt._options import TierarztRules

STAR = MEDICINES  # A die shows a medicine from 0 to 4, or this.


class Vet(Player):
    treated = List("animals", Flag())
    animals = Count()
    _medicines = Count()  # On the tiles taken. Counted only where they break a tie.

    rolls = Event("throws of the dice")
    treatments = Event("animals treated")
    joker_treatments = Event("animals treated with the joker")
    failed_turns = Event("turns that rolled and took nothing")
    jokers_refused = Event("failed turns that more jokers would have saved")
    passes = Event("turns without a roll")
    moves = Event("tiles moved to another pile")
    removed = Event("tiles that left the game")


class Patients(Record):
    """A pile of tiles, of which only the top one can be seen."""

    tiles = Pile("tiles", hidden=True)
    is_empty = Flag(True)
    top = OneOf("tiles")
    animal = OneOf("animals")
    doses = List(MEDICINES)  # How many of each medicine it needs.
    needed = Flag()  # By the player whose turn it is.
    missing = Count()  # Medicines that the dice do not show.

    def __repr__(self) -> str:
        return f"pile {self.index + 1}"

    def __str__(self) -> str:
        return "empty" if self.is_empty else str(self.top)


class Tierarzt(Game):
    """HABA's dice game for children: the first to have treated five different animals wins.

    On your turn, roll the dice. After a roll you may stop, or keep some dice and roll the others again, until you have
    no rolls left. Then you treat an animal on top of a pile, if your dice show all its medicines and you have not
    treated that kind of animal yet. A star is a joker: it stands for any medicine.

    If you need none of the animals on top, you may first move one onto another pile.
    """

    title = "Kleiner Fuchs Tierarzt"
    rules = TierarztRules()
    players = Seats(Vet, min=1, max=6, default=4)
    piles = List("piles", Patients())
    dice = List("dice", OneOf("faces"))
    shown = List(MEDICINES + 1)  # How many dice show each face.
    rolls_left = Count()
    _kept = List("dice", Flag())
    _treated_by = List("animals")
    _last_round = Flag()
    seconds_per_turn = 30
    default_strategy = "focused"

    move = Choice("whether to move a tile")
    move_from = Choice("the pile to take it from")
    move_to = Choice("the pile to put it on")
    stop = Choice("whether to stop rolling")
    keep = Subset("the dice to keep")
    take = Choice("the pile whose animal to treat")

    mechanics = {
        "joker": Mechanic(
            "the joker",
            {"none": {"jokers": 0}, "unlimited": {"jokers": lambda rules: max(rules.dice, rules.jokers)}},
            event="joker_treatments",
        )
    }

    def setup(self) -> None:
        deck = list(range(self.rules.tile_count))
        self.shuffle(deck)
        for pile in self.piles:
            pile.tiles = deck[pile.index :: len(self.piles)]
            self._uncover(pile)

    def turn(self, me: Vet) -> None:
        self.say(f"sees {', '.join(self._top_of(pile) for pile in self.piles)}")
        moves = 0
        while not self._look_for_patients(me) and moves < self.rules.moves and self._can_move() and self.move():
            self._move_a_tile(me)
            moves += 1
        if any(pile.needed for pile in self.piles) and not (moves and self.rules.move_ends_turn):
            self._roll(me)
            self._treat(me)
        else:
            me.passes += 1
            self.say("passes")
        if self._ends_with(me):
            most = max(vet._medicines if vet.animals >= self.rules.goal else 0 for vet in self.players)
            for vet in self.players:
                if vet.animals >= self.rules.goal and vet._medicines == most:
                    self.win(vet)

    def progress(self, player: Vet) -> int:
        return player.animals

    def lacking(self, pile: Patients) -> int:
        """How many more dice would have to be right for the top tile to fit."""
        return max(pile.missing - min(self.shown[STAR], self.rules.jokers), 0)

    def can_treat(self, pile: Patients) -> bool:
        return pile.needed and self.lacking(pile) == 0

    def _look_for_patients(self, me: Vet) -> bool:
        for pile in self.piles:
            pile.needed = not pile.is_empty and not me.treated[pile.animal]
        return any(pile.needed for pile in self.piles)

    def _can_move(self) -> bool:
        return len(self.piles) > 1 and not all(pile.is_empty for pile in self.piles)

    def _move_a_tile(self, me: Vet) -> None:
        source = self.move_from([pile for pile in self.piles if not pile.is_empty])
        target = self.move_to([pile for pile in self.piles if pile is not source])
        self.say(f"moves {self._top_of(source)} onto {target!r}")
        target.tiles.append(source.tiles.pop())
        me.moves += 1
        self._uncover(source)
        self._uncover(target)
        self._remove_cured_animals(me)

    def _roll(self, me: Vet) -> None:
        for die in range(self.rules.dice):
            self._kept[die] = False
        for rolls_left in reversed(range(self.rules.rolls)):
            self.rolls_left = rolls_left
            self._throw()
            me.rolls += 1
            if not rolls_left or self.stop():
                return
            self._kept = self.keep(self.dice)
            self.say(f"keeps {', '.join(self._faces(kept_only=True)) or 'nothing'}")

    def _throw(self) -> None:
        self.shown = [0] * (MEDICINES + 1)
        for die in range(self.rules.dice):
            face = self.pick(range(MEDICINES + 1))  # Also for a kept die, so that each die has luck of its own.
            if not self._kept[die]:
                self.dice[die] = face
            self.shown[self.dice[die]] += 1
        for pile in self.piles:
            pile.missing = sum(max(pile.doses[medicine] - self.shown[medicine], 0) for medicine in range(MEDICINES))
        self.say(f"rolls, and has {', '.join(self._faces())}", dice=self._faces())

    def _treat(self, me: Vet) -> None:
        fitting = [pile for pile in self.piles if self.can_treat(pile)]
        if not fitting:
            me.failed_turns += 1
            me.jokers_refused += any(pile.needed and pile.missing <= self.shown[STAR] for pile in self.piles)
            self.say("can treat nobody")
            return
        pile = self.take(fitting)
        self.say(f"treats {self._top_of(pile)}{', with a star' if pile.missing else ''}")
        me.treatments += 1
        me.joker_treatments += pile.missing > 0
        me.treated[pile.animal] = True
        me.animals += 1
        if self.rules.tie_break == "medicines":
            me._medicines += sum(pile.doses)
        self._treated_by[pile.animal] += 1
        self._last_round |= me.animals >= self.rules.goal
        pile.tiles.pop()
        self._uncover(pile)
        if not self._ends_with(me):
            self._remove_cured_animals(me)

    def _ends_with(self, me: Vet) -> bool:
        return self._last_round and (not self.rules.finish_round or me.index == len(self.players) - 1)

    def _remove_cured_animals(self, me: Vet) -> None:
        for pile in self.piles:
            while not pile.is_empty and self._treated_by[pile.animal] == len(self.players):
                self.say(f"{self._top_of(pile)} leaves the game: everyone has treated that animal")
                pile.tiles.pop()
                me.removed += 1
                self._uncover(pile)

    def _uncover(self, pile: Patients) -> None:
        pile.is_empty = not pile.tiles
        if pile.tiles:
            pile.top = top = pile.tiles[-1]
            pile.animal = self.rules.animal_of[top]
            for medicine in range(MEDICINES):
                pile.doses[medicine] = self.rules.doses_of[top][medicine]

    def _top_of(self, pile: Patients) -> str:
        return f"nothing on {pile!r}" if pile.is_empty else f"the {self.rules.deck.label(pile.top)} on {pile!r}"

    def _faces(self, kept_only: bool = False) -> list[str]:
        return [str(face) for face, kept in zip(self.dice, self._kept, strict=True) if kept or not kept_only]

    @classmethod
    def exact(cls, rules: TierarztRules) -> Exact:
        from simulator.games.tierarzt._odds import exact

        return exact(rules)
