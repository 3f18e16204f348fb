"""Ways to play Kleiner Fuchs Tierarzt."""

from collections.abc import Sequence

from simulator import Strategy
from simulator.games.tierarzt import STAR, Patients, Tierarzt, TierarztRules

__all__ = ["STAR", "BestOdds", "Focused", "Random", "Reroller", "TierarztStrategy", "keep_counts"]


def keep_counts(dice: Sequence[int], counts: Sequence[int]) -> list[bool]:
    """Keeps up to so many dice of each face."""
    wanted = list(counts)
    keep = [False] * len(dice)
    for die, face in enumerate(dice):
        keep[die] = wanted[face] > 0
        wanted[face] -= keep[die]
    return keep


class TierarztStrategy(Strategy):
    """Stops as soon as it can treat, takes the first pile that fits, and moves any tile whenever it may."""

    def move(self, view: Tierarzt) -> bool:
        return True

    def move_from(self, view: Tierarzt, piles: list[Patients]) -> Patients:
        return view.pick(piles)

    def move_to(self, view: Tierarzt, piles: list[Patients]) -> Patients:
        return view.pick(piles)

    def stop(self, view: Tierarzt) -> bool:
        return any(view.can_treat(pile) for pile in view.piles)

    def take(self, view: Tierarzt, piles: list[Patients]) -> Patients:
        return piles[0]


class Reroller(TierarztStrategy):
    """Keeps no dice, and rolls them all again."""

    def keep(self, view: Tierarzt, dice: list[int]) -> list[bool]:
        return [False] * len(dice)


class Focused(TierarztStrategy):
    """Keeps the dice for the animal that is closest to being treated."""

    def keep(self, view: Tierarzt, dice: list[int]) -> list[bool]:
        pile = min(view.piles, key=lambda pile: (not pile.needed, view.lacking(pile)))
        return keep_counts(dice, [*pile.doses, view.rules.jokers])


class BestOdds(TierarztStrategy):
    """Keeps the dice with the highest exact chance of treating some animal this turn; among equals, the fewest."""

    def prepare(self, rules: TierarztRules) -> None:
        from simulator.games.tierarzt._odds import policy

        best = policy(tuple(rules.doses_of), rules.piles, rules.dice, rules.rolls, rules.jokers)
        self.wish_with, self.hand_with, self.first_full_hand = best.wish_with, best.hand_with, best.first_full_hand
        self.part_to_keep, self.counts = best.part_to_keep, best.counts

    def keep(self, view: Tierarzt, dice: list[int]) -> list[bool]:
        wish = hand = 0
        for pile in view.piles:
            if pile.needed:
                wish = self.wish_with[wish, pile.top]
        for face in dice:
            hand = self.hand_with[hand, face]
        part = self.part_to_keep[view.rolls_left - 1, hand - self.first_full_hand, wish]
        return keep_counts(dice, [self.counts[part, face] for face in range(STAR + 1)])


class Random(TierarztStrategy):
    """Keeps each die with chance one half, as a small child might."""

    def keep(self, view: Tierarzt, dice: list[int]) -> list[bool]:
        return [view.roll(2) == 1 for _ in dice]
