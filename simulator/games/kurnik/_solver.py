"""Solo Kurnik with an unlimited supply, as a Markov decision process: the expected turns from every farm.

It restates the dice's effects as probabilities. The tests check that it agrees with the rules.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from simulator.games.kurnik._options import KurnikRules
from simulator.games.kurnik._rules import Action

_MOST_FARMS = 500_000
_LONGEST = 1e7  # Turns. Beyond this, rounding errors would show.
_SPARE_CHICKENS = 12  # Chickens tracked beyond those that would buy the goal. More count as this many.
_SETTLED = 2e-6  # Enough eggs are tracked once doubling them changes the length by less than this fraction.


class Solo(NamedTuple):
    """The options that affect solo play."""

    goal: int
    chicken_price: int
    hen_price: int
    rooster_price: int
    egg_faces: int
    chicken_faces: int
    fox: str
    rooster: str
    empty_gift: str
    flu: bool

    @classmethod
    def of(cls, rules: KurnikRules) -> "Solo":
        return cls(*(getattr(rules, name) for name in cls._fields))


@dataclass(frozen=True)
class Solution:
    """Arrays are indexed by roosters, hens, chickens and eggs."""

    turns: float
    actions: np.ndarray
    reached: np.ndarray


class _Farms:
    def __init__(self, rules: Solo, most_chickens: int, most_eggs: int) -> None:
        self.rules, self.shape = rules, (2, rules.goal, most_chickens + 1, most_eggs + 1)
        self.count = 2 * rules.goal * (most_chickens + 1) * (most_eggs + 1)
        if self.count > _MOST_FARMS:
            raise ValueError(
                f"the table of best play would be too large ({self.count:,} farms; the limit is {_MOST_FARMS:,}). "
                "Lower the goal or the prices."
            )
        self.farm = roosters, hens, chickens, eggs = np.indices(self.shape, np.int32).reshape(4, -1)
        self.rolled = self._moves(list(self._after_a_roll()))
        self.roll_turns = 1 + rules.flu / 36 / 2  # A missed turn counts too.
        with_chicken = self._place(roosters, hens, chickens + 1, eggs - rules.chicken_price)
        with_hen = self._place(roosters, hens + 1, chickens - rules.hen_price, eggs)
        with_rooster = self._place(1, hens - rules.rooster_price, chickens, eggs)
        self.swaps = {  # Where each is legal, and the farm that it leads to.
            Action.BUY_CHICKEN: (eggs >= rules.chicken_price, with_chicken),
            Action.BUY_HEN: (chickens >= rules.hen_price, with_hen),
            Action.BUY_ROOSTER: ((hens >= rules.rooster_price) & (roosters == 0), with_rooster),
        }

    def _place(self, roosters: Any, hens: Any, chickens: Any, eggs: Any) -> np.ndarray:
        """The index of each farm. The index after the last stands for a game that is won."""
        place = np.ravel_multi_index((roosters, hens, chickens, eggs), self.shape, mode="clip")
        return np.where(hens >= self.rules.goal, self.count, place)

    def _after_a_roll(self) -> Iterator[tuple[float, np.ndarray]]:
        rules, (roosters, hens, chickens, eggs) = self.rules, self.farm
        pays = [(face >= rules.egg_faces) + (face >= rules.egg_faces + rules.chicken_faces) for face in range(6)]
        for tiles, ways in Counter(tuple(sorted(pair)) for pair in permutations(pays, 2)).items():
            richer = self._place(roosters, hens + tiles.count(2), chickens + tiles.count(1), eggs + tiles.count(0))
            yield ways / 36, richer
        lower = rules.empty_gift == "lower"
        yield 1 / 36, self._place(roosters, hens, chickens, eggs - 1)
        yield 1 / 36, self._place(roosters, hens, chickens - 1, eggs - (lower & (chickens == 0)))
        no_hen = lower & (hens == 0)
        yield 1 / 36, self._place(roosters, hens - 1, chickens - no_hen, eggs - (no_hen & (chickens == 0)))
        yield 1 / 36, self._place(roosters, hens, chickens, 0)
        yield 3 / 216, self._place(roosters, hens, chickens, eggs)
        yield 2 / 216, self._place(roosters, hens, chickens * (not rules.flu), eggs)
        yield 1 / 216, self._place(roosters, hens * (not rules.flu), chickens, eggs)
        kept_off = self._place(roosters * (rules.rooster == "kept" or rules.fox == "off"), hens, chickens, eggs)
        hen_worth, chicken_worth = (rules.hen_price, rules.chicken_price) if rules.fox == "by_value" else (1, 1)
        for die in range(1, 7):
            hunger = hens if rules.fox == "all_hens" else die * (rules.fox != "off")
            chickens_owed = np.maximum(hunger - hens, 0) * hen_worth
            eggs_owed = np.maximum(chickens_owed - chickens, 0) * chicken_worth
            robbed = self._place(0, hens - hunger, chickens - chickens_owed, eggs - eggs_owed)
            yield 1 / 216, np.where(roosters, kept_off, robbed)

    def _moves(self, outcomes: list[tuple[Any, np.ndarray]]) -> sparse.csr_array:
        chances = np.column_stack([np.broadcast_to(chance, self.count) for chance, _ in outcomes]).ravel()
        places = np.column_stack([place for _, place in outcomes]).ravel().astype(np.int32)
        moves = sparse.csr_array(
            (chances, places, np.arange(self.count + 1) * len(outcomes)), (self.count, self.count + 1)
        )[:, :-1]
        moves.sum_duplicates()
        moves.eliminate_zeros()
        return moves

    def moves_under(self, actions: np.ndarray) -> sparse.csr_array:
        swapped = self._moves([((actions == action) * 1.0, place) for action, (_, place) in self.swaps.items()])
        return sparse.diags_array((actions == Action.ROLL) * 1.0) @ self.rolled + swapped

    def swapping(self, *actions: Action) -> np.ndarray:
        """The policy that makes the first of these swaps that is legal, and otherwise rolls."""
        return np.select(
            [self.swaps[action][0] for action in actions] or [False], actions or [0], np.zeros(self.count, int)
        )

    def turns_under(self, actions: np.ndarray, guess: np.ndarray | None = None) -> np.ndarray:
        system = (sparse.eye_array(self.count) - self.moves_under(actions)).tocsr()
        costs = np.where(actions == Action.ROLL, self.roll_turns, 1.0)
        # Most moves lead to a higher index, so the upper triangle makes a cheap preconditioner.
        forward = linalg.splu(sparse.triu(system, format="csc"), "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
        helper = linalg.LinearOperator(system.shape, forward.solve, dtype=float)
        with np.errstate(all="ignore"):
            turns, _ = linalg.bicgstab(system, costs, x0=guess, rtol=0, atol=1e-8, maxiter=300, M=helper)
        if not (np.abs(system @ turns - costs).max() < 1e-6 and 0 < turns[0] < _LONGEST):
            raise ValueError("the solver does not converge, since games last almost for ever. Lower the goal.")
        return turns

    def _options(self, turns: np.ndarray) -> np.ndarray:
        ahead = np.append(turns, 0)
        swaps = (np.where(legal, 1 + ahead[place], np.inf) for legal, place in self.swaps.values())
        return np.array([self.roll_turns + self.rolled @ turns, *swaps])

    def best(self, actions: np.ndarray, turns: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Policy iteration."""
        for _ in range(60):
            turns = self.turns_under(actions, turns)
            if np.all(self._options(turns).min(axis=0) > turns - 1e-6):
                return actions, turns
            for _ in range(self.rules.goal):  # Looks further ahead than one move, which saves many rounds.
                turns = self._options(turns).min(axis=0)
            actions = self._options(turns).argmin(axis=0)
        raise ValueError("the solver does not converge on a best play. Try other prices or a lower goal.")


def fixed_play(rules: KurnikRules, swaps_for_hens: bool) -> float | None:
    """The expected turns of `roller` or `swapper`. None if it never wins, or all but never."""
    if rules.egg_faces + rules.chicken_faces * (not swaps_for_hens) == 6:
        return None
    farms = _Farms(Solo.of(rules), rules.hen_price + 1 if swaps_for_hens else 0, 0)
    try:
        return float(farms.turns_under(farms.swapping(*[Action.BUY_HEN] * swaps_for_hens))[0])
    except ValueError:
        return None


def best_play(rules: KurnikRules) -> Solution:
    return _best_play(Solo.of(rules))


@lru_cache(maxsize=256)
def _best_play(rules: Solo) -> Solution:
    """Solves with a cap on the eggs, and doubles the cap until it no longer matters."""
    most_chickens, most_eggs = rules.goal * rules.hen_price + _SPARE_CHICKENS, 2 * rules.chicken_price + 1
    farms = _Farms(rules, most_chickens, most_eggs)
    actions, turns = farms.best(farms.swapping(Action.BUY_HEN, *[Action.BUY_CHICKEN] * (rules.egg_faces > 3)), None)
    while np.any(actions == Action.BUY_CHICKEN):
        before, shape = turns[0], farms.shape
        farms = _Farms(rules, most_chickens, 2 * shape[3] - 1)
        actions, turns = (
            np.pad(known.reshape(shape), [(0, 0)] * 3 + [(0, shape[3])], "edge").ravel() for known in (actions, turns)
        )
        actions, turns = farms.best(actions, turns)
        if before - turns[0] < _SETTLED * before:
            break
    reached = np.zeros(farms.count, bool)
    reached[csgraph.breadth_first_order(farms.moves_under(actions), 0, return_predecessors=False)] = True
    return Solution(float(turns[0]), actions.astype(np.int8).reshape(farms.shape), reached.reshape(farms.shape))
