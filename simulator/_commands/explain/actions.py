"""For one choice: what each action that a rule could name would lose at each example, by the bot's values."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np

from simulator._commands.explain.examples import Examples, Targets
from simulator._commands.explain.rules import About, Action, Commonest, Items, Pick, Recipes, Term, Test, Toward

UNIT, NOT_APPLICABLE = 5000, -1  # Losses are whole numbers: so many make the network's scale.
_MOST_LOSS, _MOST_BOUNDS, _MOST_KEYS, _MOST_FILTERS = 30_000, 6, 16, 24
Columns = dict[Term, np.ndarray]


def bounds_of(column: np.ndarray, most: int) -> list[float]:
    """Values that it takes, but for the least: all of them, or some at even steps through the examples."""
    known = np.sort(column[~np.isnan(column)])
    values = np.unique(known)
    if len(values) > most + 1:
        values = np.unique(known[np.linspace(0, len(known) - 1, most + 1).astype(int)])
    return values[1:].tolist()


def holds(test: Test, column: np.ndarray) -> np.ndarray:
    return column >= test.bound if test.is_at_least else column < test.bound


def _tests(columns: Columns) -> Iterator[tuple[Test, np.ndarray]]:
    for term, column in columns.items():
        ways = (True,) if term.about is About.IS else (True, False)
        for bound, way in product(bounds_of(column, _MOST_BOUNDS), ways):
            yield (test := Test(term, way, bound)), holds(test, column)


class _Groups:
    """Things that come several to a question."""

    def __init__(self, counts: Sequence[int]) -> None:
        self.question = np.repeat(np.arange(len(counts)), counts)
        self.starts, self.size = np.cumsum(counts) - counts, len(self.question)
        self.place, self._is_empty = np.arange(self.size) - self.starts[self.question], np.array(counts) == 0

    def least(self, values: np.ndarray) -> np.ndarray:
        return np.where(self._is_empty, np.inf, np.minimum.reduceat(np.append(values, np.inf), self.starts))

    def first(self, passing: np.ndarray, *keys: np.ndarray) -> np.ndarray:
        """For each question, the first of those with the least keys; or `size` if none passes."""
        for key in keys:
            passing = passing & ~np.isnan(key)
            passing &= key == self.least(np.where(passing, key, np.inf))[self.question]
        return np.minimum(self.least(np.where(passing, np.arange(self.size), np.inf)), self.size).astype(int)


class Options:
    """Of a choice of one. `results` has, by action and question, its loss or NOT_APPLICABLE."""

    def __init__(self, examples: Examples, scale: float, fallback: Term | None, banned: Term | None = None) -> None:
        groups, columns = _Groups(examples.counts), examples.options.columns()
        values = np.concatenate(examples.values).clip(-1e6, 1e6)
        if banned in columns:
            values = np.where(columns[banned] > 0, groups.least(values)[groups.question] - scale / 10, values)
        best = -groups.least(-values)[groups.question]
        losses = np.append(np.rint((best - values) * UNIT / scale).clip(0, _MOST_LOSS), NOT_APPLICABLE).astype(np.int16)
        everything, found = np.ones(groups.size, bool), dict[bytes, tuple[Action, np.ndarray]]()
        tests = sorted(_tests(columns), key=lambda each: (not each[0].term.is_a_name, each[0].term.cost))
        keys = [(term, column) for term, column in columns.items() if not term.is_flag][:_MOST_KEYS]
        filters = [each for each in tests if not each[0].term.is_a_name]
        picks: list[tuple[Pick, np.ndarray, tuple[np.ndarray, ...]]] = [
            (Pick(test), passing, ()) for test, passing in tests
        ]
        for (test, passing), (key, column), is_most in product(
            [(None, everything), *_most_telling(filters, losses, groups)], keys, (True, False)
        ):
            picks.append((Pick(test, key, is_most), passing, (-column if is_most else column,)))
        for pick, passing, by in sorted(picks, key=lambda each: each[0].cost):
            chosen = groups.first(passing, *by)
            if not (banned and pick.named == banned):
                found.setdefault(hashlib.sha1(chosen.tobytes()).digest(), (pick, losses[chosen]))
        self.actions = [action for action, _ in found.values()]
        self.results = np.array([each for _, each in found.values()], np.int16).reshape(
            len(found), len(examples.counts)
        )
        passed = losses[groups.first(columns[fallback] > 0)] if fallback in columns else losses[-1:]
        self._otherwise = np.where(passed < 0, losses[groups.starts], passed)

    def losses(self, lists: Sequence[tuple[int, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        """Of some rules, each an action and where its tests hold. Also the place of the one that decides."""
        losses, deciders = self._otherwise, np.full(len(self._otherwise), len(lists))
        for place, (action, where) in reversed(list(enumerate(lists))):
            applies = where & (self.results[action] >= 0)
            losses, deciders = np.where(applies, self.results[action], losses), np.where(applies, place, deciders)
        return losses, deciders

    def gains(self, lists: Sequence[tuple[int, np.ndarray]]) -> np.ndarray:
        """By action and question: what a further rule would save, if it came first."""
        return np.where(self.results >= 0, self.losses(lists)[0] - self.results, 0)


def _most_telling(
    filters: list[tuple[Test, np.ndarray]], losses: np.ndarray, groups: _Groups
) -> list[tuple[Test, np.ndarray]]:
    """The tests that best tell the good options from the others."""
    good = (losses[:-1] == 0) - (np.bincount(groups.question, losses[:-1] == 0) / np.bincount(groups.question))[
        groups.question
    ]
    return sorted(filters, key=lambda each: -round(float(good[each[1]].sum()) / each[0].term.cost, 6))[:_MOST_FILTERS]


class Subsets:
    """Of a subset. `results` has, by action and question, a bit for each item that it adds."""

    def __init__(self, examples: Examples, scale: float) -> None:
        groups, columns = _Groups(examples.counts), examples.options.columns()
        self._firsts = np.cumsum([0, *map(len, examples.values[:-1])])
        self._losses = np.concatenate(
            [_by_subset(*each, scale) for each in zip(examples.values, examples.kinds, strict=True)]
        )
        kinds = np.concatenate(examples.kinds) + groups.starts[groups.question]
        earlier = np.array([each[:at].count(kind) for each in examples.kinds for at, kind in enumerate(each)])
        alike, everything = np.bincount(kinds, minlength=groups.size)[kinds], np.ones(groups.size, bool)

        def bits(passing: np.ndarray) -> np.ndarray:
            return np.bincount(groups.question, passing << groups.place).astype(np.int16)

        found: list[tuple[Action, np.ndarray]] = [
            (Items(test, most), bits(passing & (earlier < (most or groups.size))))
            for (test, passing), most in product([(None, everything), *_tests(columns)], range(3))
        ]
        values = [column for term, column in columns.items() if term.about is About.VALUE and not term.guard][:1]
        commonest = kinds[groups.first(everything, -alike.astype(float), *(-each for each in values))]
        found.append((Commonest(bool(values)), bits(kinds == commonest[groups.question])))
        for recipes, targets in examples.targets.items():
            found += _toward(recipes, targets)
        distinct: dict[bytes, tuple[Action, np.ndarray]] = {}
        for action, result in sorted(found, key=lambda each: each[0].cost):
            distinct.setdefault(result.tobytes(), (action, result))
        self.actions = [action for action, _ in distinct.values()]
        self.results = np.array([result for _, result in distinct.values()])

    def _chosen(self, lists: Sequence[tuple[int, np.ndarray]]) -> np.ndarray:
        return np.bitwise_or.reduce(
            [np.zeros(len(self._firsts), np.int16), *(self.results[action] * where for action, where in lists)]
        )

    def losses(self, lists: Sequence[tuple[int, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        return self._losses[self._firsts + self._chosen(lists)], np.full(len(self._firsts), len(lists))

    def gains(self, lists: Sequence[tuple[int, np.ndarray]]) -> np.ndarray:
        return self.losses(lists)[0] - self._losses[self._firsts + (self.results | self._chosen(lists))]


def _by_subset(values: np.ndarray, kinds: list[int], scale: float) -> np.ndarray:
    """The bot tries only the first of equal items, and of very many subsets only some. The rest count as bad."""
    subsets, same = np.arange(len(values)), np.zeros(len(values), int)
    for kind in set(kinds) if np.isnan(values).any() else ():
        places = [at for at, each in enumerate(kinds) if each == kind]
        same += np.cumsum([0, *(1 << at for at in places)])[sum(subsets >> at & 1 for at in places)]
    values = np.where(np.isnan(values), values[same], values).clip(-1e6, 1e6)
    values = np.where(np.isnan(values), np.nanmin(values), values)
    return np.rint((values.max() - values) * UNIT / scale).clip(0, _MOST_LOSS).astype(np.int16)


def _toward(recipes: Recipes, targets: Targets) -> Iterator[tuple[Action, np.ndarray]]:
    groups, columns = _Groups(targets.counts), targets.reader.columns()
    masks = np.append(next(iter(targets.masks.columns().values()), np.zeros(groups.size)), 0).astype(np.int16)
    flags = [(test, passing) for test, passing in _tests(columns) if test.term.is_flag][:_MOST_KEYS]
    keys = [term for term in columns if not term.is_flag][:_MOST_BOUNDS]
    orders = [order for length in (1, 2, 3) for order in permutations(keys, length)]
    for (test, passing), order in product([(None, np.ones(groups.size, bool)), *flags], orders):
        if len(order) < 3 or any(term.about is About.SIZE for term in order):
            yield Toward(recipes, test, order), masks[groups.first(passing, *(columns[term] for term in order))]
