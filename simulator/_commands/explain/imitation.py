"""Finds the short list of rules that loses least at the examples, by the bot's values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from simulator._commands.explain.actions import UNIT, Options, Subsets, bounds_of, holds
from simulator._commands.explain.examples import Collector, Examples
from simulator._commands.explain.rules import MOST_LINES, Rule, Term, Test, in_lines

LEAST_PRICE = 0.001  # Of a unit of a rule's cost, for a player and game, as a part of the network's scale.
_PRICE_IN_LOSSES = 0.008  # Where a list loses much anyway, a small gain is not worth a longer rule.
_MOST_RULES, _MOST_TESTS, _MOST_BOUNDS = 16, 2, 24
_TRIED, _REFINED, _CLOSE = 48, 8, UNIT // 50


class Insertion(NamedTuple):
    gain: float  # Beyond its price.
    place: int  # Among the rules of its choice.
    rule: Rule


class ChoiceFit:
    """The rules for one choice."""

    def __init__(self, choice: str, examples: Examples, actions: Options | Subsets, price: float, goal: object) -> None:
        self.choice, self._actions, self._price = choice, actions, price
        self._index = {action: at for at, action in enumerate(actions.actions)}
        whole = ((term, column) for term, column in examples.position.columns().items() if not (column % 1).any())
        self.columns, self._size = dict(whole), len(examples.counts)
        bins, self._tests, uppers, lowers = [np.zeros(self._size, int)], list[Test](), list[int](), list[int]()
        for term, column in self.columns.items():
            more = [goal] if isinstance(goal, int) and column.min() < goal <= column.max() else []
            bounds, first = sorted({*bounds_of(column, _MOST_BOUNDS), *more}), int(bins[-1].max()) + 1
            bins.append(first + np.searchsorted(bounds, column, "right"))
            self._tests += [Test(term, False, int(bound)) for bound in bounds]
            uppers, lowers = [*uppers, *range(first, first + len(bounds))], [*lowers, *[first - 1] * len(bounds)]
        places = np.concatenate(bins), np.tile(np.arange(self._size), len(bins))
        self._bins, self._ends = sparse.csc_array((np.ones(len(places[0])), places)), (uppers, lowers)
        self._tests += [replace(test, is_at_least=True) for test in self._tests]
        self._prices = price * np.array([test.term.cost for test in self._tests])

    def knows(self, rule: Rule) -> bool:
        return rule.action in self._index and all(test.term in self.columns for test in rule.tests)

    def _where(self, tests: Sequence[Test]) -> np.ndarray:
        return np.logical_and.reduce(
            [np.ones(self._size, bool), *(holds(test, self.columns[test.term]) for test in tests)]
        )

    def _applied(self, rules: Sequence[Rule]) -> list[tuple[int, np.ndarray]]:
        return [(self._index[rule.action], self._where(rule.tests)) for rule in rules]

    def cost(self, rules: Sequence[Rule]) -> float:
        return self.loss(rules) + self._price * sum(rule.cost for rule in rules)

    def loss(self, rules: Sequence[Rule]) -> int:
        return int(self._actions.losses(self._applied(rules))[0].sum())

    def _best_tests(self, gains: np.ndarray) -> list[tuple[float, Test]]:
        """For each row of gains by question: the test under which they add up to most, beyond its price."""
        if not self._tests:
            return []
        sums, (uppers, lowers) = np.cumsum(self._bins @ gains.T.astype(float, order="C"), axis=0), self._ends
        below = sums[uppers] - sums[lowers]
        net = np.concatenate([below, sums[0] - below]) - self._prices[:, None]
        return [(net[at, row], self._tests[at]) for row, at in enumerate(net.argmax(axis=0).tolist())]

    def insertions(self, rules: Sequence[Rule]) -> list[Insertion]:
        """The best first. A few actions and places are picked by what they could gain, and get their best tests."""
        applied, actions = self._applied(rules), self._actions.actions
        gains, deciders = self._actions.gains(applied), self._actions.losses(applied)[1]
        places = range(len(rules) + 1) if isinstance(self._actions, Options) else [len(rules)]
        parts = [gains[:, deciders == place] for place in places]
        plain, hoped = (
            np.cumsum([each(part).sum(axis=1) for part in parts[::-1]], axis=0)[::-1]
            for each in (np.asarray, lambda part: part.clip(min=0))
        )
        prices = self._price * np.array([Rule(self.choice, action).cost for action in actions])
        picked = [
            np.argsort(-(score - prices).ravel(), kind="stable")[: _TRIED // 3]
            for score in (plain, hoped + plain.clip(max=0) / 8)
        ]
        simple = np.flatnonzero(prices <= 2.5 * self._price)
        simple = simple[np.argsort(-hoped[0, simple], kind="stable")[: _TRIED // 3]]
        picked += [simple, (hoped + plain)[:, simple].argmax(axis=0) * len(actions) + simple]
        pairs = [divmod(at, len(actions)) for at in dict.fromkeys(np.concatenate(picked).tolist())]
        rows = np.array([gains[action] * (deciders >= places[place]) for place, action in pairs]).reshape(
            -1, self._size
        )
        found = [
            Insertion(row.sum() - prices[action], places[place], Rule(self.choice, actions[action]))
            for row, (place, action) in zip(rows, pairs, strict=True)
        ]
        tested = [
            Insertion(gain - self._price * each.rule.cost, each.place, replace(each.rule, tests=(test,)))
            for each, (gain, test) in zip(found, self._best_tests(rows), strict=False)
        ]
        best = sorted(range(len(tested)), key=lambda at: -tested[at].gain)[:_REFINED]
        found, tested, rows = [*found, *tested], [tested[at] for at in best], rows[best]
        for _ in range(_MOST_TESTS if tested else 0):  # A second test, and then the first one anew.
            kept = [replace(each.rule, tests=each.rule.tests[-1:]) for each in tested]
            seconds = self._best_tests(rows * [self._where(rule.tests) for rule in kept])
            tested = [
                Insertion(gain - self._price * rule.cost, each.place, replace(rule, tests=(*rule.tests, test)))
                for each, rule, (gain, test) in zip(tested, kept, seconds, strict=True)
            ]
            found += tested
        return sorted(found, key=lambda each: -each.gain)

    def likings(self) -> dict[Term, int]:
        """For each named option: how often it is about as good as the best."""
        pairs = zip(self._actions.actions, self._actions.results, strict=True)
        named = ((Rule(self.choice, action).named, losses) for action, losses in pairs)
        return {term: int(np.count_nonzero((losses >= 0) & (losses < _CLOSE))) for term, losses in named if term}

    def further_test(self, rules: Sequence[Rule], place: int) -> Test | None:
        """The one that would help this rule most."""
        others = self._applied([*rules[:place], *rules[place + 1 :]])
        gains = self._actions.losses(others)[0] - self._actions.losses(self._applied(rules))[0]
        best = self._best_tests(gains[None])
        return best[0][1] if best and best[0][0] > gains.sum() - self._price else None


class Imitation:
    """A `banned` option, by its choice, counts as the worst."""

    def __init__(
        self,
        collector: Collector,
        scale: float,
        players: int,
        price: float,
        banned: tuple[str, Term] | None = None,
        like: "Imitation | None" = None,
    ) -> None:
        self._a_game = UNIT * collector.games * players
        price, goal = price * self._a_game, getattr(collector.writer.vocabulary.design.rules, "goal", None)
        self.fits: dict[str, ChoiceFit] = dict(like.fits) if like else {}
        for choice, examples in collector.by_choice.items():
            if examples.counts and (not banned or banned[0] == choice):
                fallback = collector.writer.fallbacks[choice]
                actions = (
                    Subsets(examples, scale)
                    if examples.is_subset
                    else Options(examples, scale, fallback, banned and banned[1])
                )
                if actions.actions:
                    self.fits[choice] = ChoiceFit(choice, examples, actions, price, goal)

    def fitted(self, start: Sequence[Rule] = ()) -> list[Rule]:
        """Adds the best rule while one pays, then tries to replace each, and adds again."""
        lists = {
            choice: [rule for rule in start if rule.choice == choice and fit.knows(rule)]
            for choice, fit in self.fits.items()
        }
        self._grow(lists)
        for choice, fit in self.fits.items():
            for rule in list(lists[choice]):
                rest = [each for each in lists[choice] if each is not rule]
                tries = [lists[choice], rest, with_rule(rest, fit.insertions(rest)[0])]
                lists[choice] = min((each for each in tries if _is_short(lists | {choice: each})), key=fit.cost)
        self._grow(lists)
        return [rule for rules in lists.values() for rule in rules]

    def _grow(self, lists: dict[str, list[Rule]]) -> None:
        offers = {choice: fit.insertions(lists[choice])[0] for choice, fit in self.fits.items()}
        while offers and (choice := max(offers, key=lambda each: offers[each].gain)) and offers[choice].gain > 0:
            longer = with_rule(lists[choice], offers[choice])
            if _is_short(lists | {choice: longer}):
                lists[choice], offers[choice] = longer, self.fits[choice].insertions(longer)[0]
            else:
                del offers[choice]

    def price_for(self, rules: Sequence[Rule]) -> float:
        loss = sum(fit.loss([rule for rule in rules if rule.choice == choice]) for choice, fit in self.fits.items())
        return max(_PRICE_IN_LOSSES * loss / self._a_game, LEAST_PRICE)

    def needs(self, rules: Sequence[Rule]) -> dict[Rule, float]:
        """What each saves."""
        found: dict[Rule, float] = {}
        for choice, fit in self.fits.items():
            own = [rule for rule in rules if rule.choice == choice]
            found |= {rule: fit.cost([each for each in own if each != rule]) - fit.cost(own) for rule in own}
        return found


def with_rule(rules: Sequence[Rule], insertion: Insertion) -> list[Rule]:
    return [*rules[: insertion.place], insertion.rule, *rules[insertion.place :]]


def _is_short(lists: Mapping[str, Sequence[Rule]]) -> bool:
    rules = [rule for each in lists.values() for rule in each]
    return len(rules) <= _MOST_RULES and len(in_lines(rules)) <= MOST_LINES
