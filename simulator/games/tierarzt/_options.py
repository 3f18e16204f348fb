"""Tierarzt's options."""

from collections import Counter
from difflib import get_close_matches
from typing import Any

from simulator import Option, Rules
from simulator.games.tierarzt._deck import ASSUMED, MEDICINES, Deck, Named, numbered


class _DeckOption(Option[Deck]):
    _is_file = True

    def _parse(self, name: str, value: Any) -> Deck:
        if isinstance(value, Deck) or (isinstance(value, str) and value == "assumed"):
            return value if isinstance(value, Deck) else ASSUMED
        from simulator.games.tierarzt._deck_reader import read_deck

        return read_deck(value)

    def _stored(self, value: Deck) -> Any:
        return "assumed" if value.is_assumed else {"source": value.source, "table": value.table()}

    def _typed(self, value: Deck) -> str:
        return value.path or value.source

    def _table(self, value: Deck) -> list[list[str]]:
        return value.table()


class TierarztRules(Rules):
    deck = _DeckOption(ASSUMED, "the patient tiles", reading=True)
    goal = Option(5, "kinds of animal needed to win", min=1, max=500)
    piles = Option(3, "piles of patients", min=1, max=500)
    dice = Option(3, "dice", min=1, max=500)
    rolls = Option(3, "rolls in a turn", min=1, max=1000)
    jokers = Option(1, "jokers allowed for one animal", max=1000)
    moves = Option(1, "tiles that may be moved if no visible animal is needed", max=1000, reading=True)
    move_ends_turn = Option(
        False,
        "whether moving a tile ends the turn",
        choices={False: "a roll after moving a tile", True: "no roll after moving a tile"},
        reading=True,
    )
    finish_round = Option(
        False,
        "whether the last round is played out",
        choices={False: "the game ending as soon as someone reaches the goal", True: "the last round played out"},
    )
    tie_break = Option(
        "none",
        "who wins if several reach the goal",
        choices={
            "none": "no tie-break",
            "medicines": "ties won by the player whose tiles show the most medicines",
        },
    )

    @property
    def tiles(self) -> tuple[Named, ...]:
        return numbered(f"{animal}: {', '.join(medicines)}" for animal, medicines in self.deck.tiles)

    @property
    def animals(self) -> tuple[Named, ...]:
        return numbered(self.deck.animals)

    @property
    def faces(self) -> tuple[Named, ...]:
        """Of a die."""
        medicines = self.deck.medicines
        return numbered([*medicines, *["blank"] * (MEDICINES - len(medicines)), "star"])

    @property
    def tile_count(self) -> int:
        return len(self.deck.tiles)

    @property
    def animal_count(self) -> int:
        return len(self.deck.animals)

    @property
    def animal_of(self) -> list[int]:
        """By tile."""
        return [self.deck.animals.index(animal) for animal, _ in self.deck.tiles]

    @property
    def doses_of(self) -> list[tuple[int, ...]]:
        """By tile and medicine."""
        return self.deck.doses

    def _treatable(self) -> Counter[str]:
        return Counter(animal for animal, medicines in self.deck.tiles if len(medicines) <= self.dice)

    def check(self) -> None:
        if self.goal > self.animal_count:
            raise ValueError(f"the goal is {self.goal} animals and the deck has {self.animal_count}. Lower goal.")
        if self.goal > len(self._treatable()):
            raise ValueError(
                f"with dice={self.dice} only {len(self._treatable())} animals can be treated, "
                f"and the goal is {self.goal}. Raise dice, or lower goal."
            )

    def warnings(self) -> list[str]:
        found, treatable = [], self._treatable()
        if too_big := self.tile_count - treatable.total():
            found.append(f"Games can stall: {too_big} tiles need more than the {self.dice} dice.")
        if scarce := [animal for animal in self.deck.animals if treatable[animal] < self.players]:
            found.append(f"Games can stall: there are fewer tiles to treat than players for {', '.join(scarce)}.")
        for names in (self.deck.animals, self.deck.medicines):
            for at, name in enumerate(names):
                for twin in get_close_matches(name, names[:at], n=1, cutoff=0.85):
                    if twin.rstrip("0123456789") != name.rstrip("0123456789"):
                        found.append(f"The deck has both '{twin}' and '{name}', which count as two. Is one a typo?")
        return found

    def assumptions(self) -> list[str]:
        if self.deck.is_assumed:
            return ["The deck is assumed: the rulebook does not list the tiles."]
        origin = f"The {self.tile_count} tiles come from {self.deck}."
        if self.deck.tiles == ASSUMED.tiles:
            return [f"{origin} They are those of the placeholder deck that ships with fairdice.", *self.deck.notes]
        return [origin, *self.deck.notes]
