"""Exact chances within one turn, by working back from the last roll over every hand of dice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from simulator import Exact
from simulator.games.tierarzt._deck import MEDICINES
from simulator.games.tierarzt._options import TierarztRules

_FACES = MEDICINES + 1
_MOST_HANDS, _MOST_ENTRIES = 100_000, 30_000_000
_TIE = 1 - 1e-10
Doses = tuple[int, ...]


class _Hands:
    """Every hand of up to so many dice, as counts by face, the smaller first."""

    def __init__(self, dice: int) -> None:
        if comb(dice + _FACES, _FACES) > _MOST_HANDS:
            raise ValueError(f"{dice} dice fall in too many ways to work through. Use at most 16.")
        hands = [hand for size in range(dice + 1) for hand in combinations_with_replacement(range(_FACES), size)]
        number = {hand: at for at, hand in enumerate(hands)}
        self.counts = np.array([[hand.count(face) for face in range(_FACES)] for hand in hands])
        self.sizes = self.counts.sum(axis=1)
        self.by_size = [np.flatnonzero(self.sizes == size) for size in range(dice + 1)]
        self.full = self.by_size[-1]
        faces = range(_FACES)
        self.plus = np.array([[number.get(tuple(sorted((*hand, face))), 0) for face in faces] for hand in hands])
        self.minus = np.tile(np.arange(len(hands))[:, None], _FACES)  # The same hand, if it lacks that face.
        for smaller in self.by_size[:-1]:
            self.minus[self.plus[smaller], faces] = smaller[:, None]

    def fits(self, doses: Doses, jokers: int) -> np.ndarray:
        shown = self.counts[self.full]
        return np.maximum(np.array(doses) - shown[:, :-1], 0).sum(axis=1) <= np.minimum(shown[:, -1], jokers)

    def after_keeping(self, risk: np.ndarray) -> np.ndarray:
        """Given the risk of failing with each full hand, the risk of keeping each hand and rolling the other dice."""
        kept = np.zeros((len(self.counts), risk.shape[1]))
        kept[self.full] = risk
        for hands in reversed(self.by_size[:-1]):
            kept[hands] = sum(kept[self.plus[hands, face]] for face in range(_FACES)) / _FACES
        return kept

    def best_parts(self, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each full hand: the least risk, and the smallest part to keep that has it."""
        risk, part = kept.copy(), np.broadcast_to(np.arange(len(kept))[:, None], kept.shape).copy()
        for hands in self.by_size[1:]:
            for face in range(_FACES):
                other_risk, other_part = risk[self.minus[hands, face]], part[self.minus[hands, face]]
                no_worse, better = other_risk * _TIE <= risk[hands], other_risk < risk[hands] * _TIE
                switch = better | (no_worse & (other_part < part[hands]))
                risk[hands] = np.where(switch, other_risk, risk[hands])
                part[hands] = np.where(switch, other_part, part[hands])
        return risk[self.full], part[self.full]

    def solve(self, fitting: np.ndarray, rolls: int) -> tuple[np.ndarray, np.ndarray]:
        """`fitting` is by full hand and goal. Returns each goal's chance, and what to keep by rolls left and hand."""
        risk, parts = 1.0 - fitting, []
        for _ in range(rolls - 1):
            risk, part = self.best_parts(self.after_keeping(risk))
            parts.append(part.astype(np.int32))
        return 1 - self.after_keeping(risk)[0], np.array(parts or [np.zeros(fitting.shape, np.int32)])


@dataclass(frozen=True)
class Policy:
    """A wish is a set of needed tiles; wish 0 is none. Hand 0 is no dice."""

    wish_with: np.ndarray  # [wish, tile]: the wish with that tile added.
    hand_with: np.ndarray  # [hand, face]: the hand with that die added.
    first_full_hand: int
    part_to_keep: np.ndarray  # [rolls left - 1, full hand, wish]
    counts: np.ndarray  # [hand, face]


@lru_cache(maxsize=16)
def policy(doses: tuple[Doses, ...], piles: int, dice: int, rolls: int, jokers: int) -> Policy:
    """The best dice to keep for any tiles that can lie on top together."""
    hands, kinds = _Hands(dice), list(dict.fromkeys(doses))
    fits = [int.from_bytes(np.packbits(hands.fits(kind, jokers)).tobytes()) for kind in kinds]
    # Wishes that the same hands fulfil are one wish, which keeps them few.
    wishes, steps, newest = {0: 0}, [], [0]
    for _ in range(piles):
        known = len(wishes)
        for wish in newest:
            steps.append([wishes.setdefault(wish | fit, len(wishes)) for fit in fits])
            if len(wishes) * max(len(hands.counts), len(hands.full) * (rolls - 1)) > _MOST_ENTRIES:
                raise ValueError("its table of odds would be too large. Use fewer dice, rolls or piles, or `focused`.")
        newest = list(wishes)[known:]
    length = (len(hands.full) + 7) // 8
    packed = np.frombuffer(b"".join(wish.to_bytes(length) for wish in wishes), np.uint8).reshape(-1, length)
    _, parts = hands.solve(np.unpackbits(packed, axis=1)[:, : len(hands.full)].T, rolls)
    wish_with = np.array(steps)[:, [kinds.index(kind) for kind in doses]]
    return Policy(wish_with, hands.plus, int(hands.full[0]), parts, hands.counts)


def treat_chances(doses: Sequence[Doses], dice: int, rolls: int, jokers: int) -> list[float]:
    hands = _Hands(dice)
    if len(hands.counts) * len(set(doses)) * rolls > 10 * _MOST_ENTRIES:
        raise ValueError("there are too many dice, rolls and kinds of tile to work through. Use fewer.")
    kinds = list(dict.fromkeys(doses))
    chances, _ = hands.solve(np.array([hands.fits(kind, jokers) for kind in kinds]).T, rolls)
    return [max(float(chances[kinds.index(kind)]), 0.0) for kind in doses]


def exact(rules: TierarztRules) -> Exact:
    deck = rules.deck
    last_of_each_kind = {(animal, deck.doses[at]): at for at, (animal, _) in enumerate(deck.tiles)}
    tiles = list(last_of_each_kind.values())
    doses = [deck.doses[tile] for tile in tiles]
    chances = treat_chances(doses, rules.dice, rules.rolls, rules.jokers)
    others = {"no joker": 0, "unlimited jokers": max(rules.dice, rules.jokers)}
    comparison = {
        name: treat_chances(doses, rules.dice, rules.rolls, n) for name, n in others.items() if n != rules.jokers
    }

    def spread(values: list[float]) -> str:
        return f"{min(values):.1%}" if max(values) - min(values) < 1e-9 else f"{min(values):.1%} to {max(values):.1%}"

    by_size: dict[int, list[float]] = {}
    for needed, chance in sorted(zip(map(sum, doses), chances, strict=True)):
        by_size.setdefault(needed, []).append(chance)
    first, *others_by_size = (f"{spread(values)} if it needs {needed}" for needed, values in by_size.items())
    told = ", and ".join([f"{first} medicines", *others_by_size]) if 1 < len(by_size) <= 3 else spread(chances)
    finding = f"The best chance to treat a given tile in one turn is {told}."
    finding += "".join(f" With {name} it is {spread(values)}." for name, values in comparison.items())
    rows = [{"tile": deck.label(t), "metric": "treat_chance", "value": v} for t, v in zip(tiles, chances, strict=True)]
    return Exact(finding, rows, comparison=comparison, caption="these rules")
