"""Ways to play Pełny Kurnik."""

from simulator import RandomStrategy, Strategy
from simulator.games.kurnik import Action, Farm, Kurnik, KurnikRules

__all__ = ["Action", "Eager", "Expert", "Finisher", "Guarded", "KurnikStrategy", "Random", "Roller", "Swapper"]


class KurnikStrategy(Strategy):
    """Gives to the opponent with the fewest hens; among equals, the next one round the table."""

    def gift(self, view: Kurnik, options: list[Farm]) -> Farm:
        return min(options, key=lambda farm: farm.hens)


class Roller(KurnikStrategy):
    """Always rolls."""

    def action(self, view: Kurnik, options: list[Action]) -> Action:
        return Action.ROLL


class Swapper(KurnikStrategy):
    """Swaps chickens for a hen whenever it may."""

    def action(self, view: Kurnik, options: list[Action]) -> Action:
        return Action.BUY_HEN if Action.BUY_HEN in options else Action.ROLL


class Eager(KurnikStrategy):
    """Swaps chickens for a hen whenever it may; failing that, eggs for a chicken."""

    def action(self, view: Kurnik, options: list[Action]) -> Action:
        if Action.BUY_HEN in options:
            return Action.BUY_HEN
        return Action.BUY_CHICKEN if Action.BUY_CHICKEN in options else Action.ROLL


class Guarded(KurnikStrategy):
    """Buys a rooster to keep the fox off, once it owns `at` hens. Otherwise it swaps chickens for a hen."""

    at: int = 3

    def action(self, view: Kurnik, options: list[Action]) -> Action:
        if Action.BUY_ROOSTER in options and view.me.hens >= self.at:
            return Action.BUY_ROOSTER
        return Action.BUY_HEN if Action.BUY_HEN in options else Action.ROLL


class Finisher(KurnikStrategy):
    """Swaps chickens for hens only when they are enough to reach the goal."""

    def action(self, view: Kurnik, options: list[Action]) -> Action:
        hens_to_go = view.rules.goal - view.me.hens
        if Action.BUY_HEN in options and view.me.chickens >= hens_to_go * view.rules.hen_price:
            return Action.BUY_HEN
        return Action.ROLL


class Expert(KurnikStrategy):
    """Plays as if alone, in the way that reaches the goal soonest. That is optimal only with an unlimited supply."""

    def prepare(self, rules: KurnikRules) -> None:
        from simulator.games.kurnik._solver import best_play

        self.best = best_play(rules).actions

    def action(self, view: Kurnik, options: list[Action]) -> Action:
        me, (_, _, most_chickens, most_eggs) = view.me, self.best.shape
        best = self.best[me.roosters, me.hens, min(me.chickens, most_chickens - 1), min(me.eggs, most_eggs - 1)]
        return best if best in options else Action.ROLL


class Random(RandomStrategy):
    """Picks any legal action, and any opponent, with equal chance, as a small child might."""
