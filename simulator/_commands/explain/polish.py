"""Improves a list of rules by playing it: a change stays if it does better at a table of the list as it is.

The bot's values are good for one answer at a time, and suppose that the bot goes on. Only play shows what a list does.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise, permutations
from typing import NamedTuple

from simulator._bots.bot import Bot
from simulator._bots.self_play import seed_of
from simulator._commands.explain import contests
from simulator._commands.explain.contests import Entrant, Gain
from simulator._commands.explain.rules import MOST_LINES, Rule, Term, Test, in_lines
from simulator._commands.explain.source import Writer, class_of
from simulator._engine.match import GameFault
from simulator._engine.session import Job, Session
from simulator._model.design import Design, Plan
from simulator._model.strategy import Strategy

_SURE, _MOST_STALLS = 2, 0.002  # In standard errors; and a share of the games.
_FEWEST_GAMES, _FINALISTS, _MOST_MOVES = 64, 6, 120
Rules = tuple[Rule, ...]


class Move(NamedTuple):
    """Takes out a rule, puts one in before another or else last, or both."""

    old: Rule | None = None
    new: Rule | None = None
    before: Rule | None = None

    def made(self, rules: Rules) -> Rules | None:
        """None if the list has changed too much for it."""
        if any(rule and rule not in rules for rule in (self.old, self.before)) or (
            self.new != self.old and self.new in rules
        ):
            return None
        place = rules.index(self.before) if self.before else len(rules)
        put = (*rules[:place], *([self.new] if self.new else []))
        return tuple(
            rule for at, rule in enumerate((*put, *rules[place:])) if rule != self.old or (self.new and at == place)
        )


def _shape(test: Test) -> tuple[Term, bool]:
    return test.term, test.is_at_least


def _with_fewer_tests(rule: Rule) -> list[Rule]:
    return [replace(rule, tests=tuple(each for each in rule.tests if each != test)) for test in rule.tests]


class Polisher:
    """It can play any list of the `stock`'s rules, with any bounds and without any of their tests."""

    def __init__(
        self,
        session: Session,
        plan: Plan,
        bot: Bot,
        writer: Writer,
        stock: Sequence[Rule],
        steps: Mapping[Term, Sequence[int]],
        price: float,
        seed: int,
    ) -> None:
        """`price` is that of a unit of a rule's cost, as a part of the network's scale."""
        self._price = price * bot.reward.scale
        self._session, self._bot, self._stock, self._steps = session, bot, list(dict.fromkeys(stock)), steps
        self._plan, self._class = (
            replace(plan, max_turns=min(plan.max_turns, bot.patience)),
            class_of(writer.adjustable(self._stock)),
        )
        self._tables: dict[Rules, tuple[Strategy, Design]] = {}
        self._seeds = (seed_of(seed, number) for number in count())

    def _places(self, rules: Rules) -> list[int] | None:
        """Of each in the stock."""
        places: list[int] = []
        for rule in rules:
            fitting = (
                at for at, each in enumerate(self._stock)
                if (each.choice, each.action) == (rule.choice, rule.action) and at not in places
                if set(map(_shape, rule.tests)) <= set(map(_shape, each.tests))
            )  # fmt: skip
            if (at := min(fitting, key=lambda at: len(self._stock[at].tests), default=None)) is None:
                return None
            places.append(at)
        return places

    def strategy(self, rules: Rules) -> Strategy:
        player = self._class()
        for rank, (rule, at) in enumerate(zip(rules, self._places(rules) or (), strict=True)):
            bounds = {_shape(test): int(test.bound) for test in rule.tests}
            setattr(player, f"rank_{at}", rank)
            for number, test in enumerate(self._stock[at].tests):
                setattr(player, f"on_{at}_{number}", int(_shape(test) in bounds))
                setattr(player, f"bound_{at}_{number}", bounds.get(_shape(test), 0))
        return player

    def _table(self, rules: Rules) -> tuple[Strategy, Design]:
        if rules not in self._tables:
            self._tables[rules] = (player := self.strategy(rules)), contests.table_of(self._plan, player)
        return self._tables[rules]

    def work_a_game(self, rules: Rules) -> float:
        """In instructions, which are the same on every machine."""
        _, design = self._table(rules)
        kernels = self._session.kernels(design)
        pilot, regions = kernels.pilots[design], kernels.scalar.regions
        return (
            sum(
                entries * region.instructions.total()
                for entries, region in zip(pilot.entries.tolist(), regions, strict=True)
            )
            / pilot.games
        )

    def gains(self, lists: Sequence[Rules], others: Rules, games: int) -> list[Gain]:
        table, design = self._table(others)
        entrants = [Entrant(self._plan, self._bot.goal, self.strategy(each), table) for each in lists]
        contests.play(self._session, design, entrants, next(self._seeds), games)
        return [each.gain() for each in entrants]

    def polished(
        self, rules: Rules, games: int, passes: int, is_allowed: Callable[[Rule], bool] = lambda rule: True
    ) -> Rules:
        """`games` are for each pass. In a pass all moves race, and the best are then tried one after another."""
        for number in range(passes):
            self._session.progress.show("Trying the rules in play", number / passes)
            before = rules
            moves = {
                made: move for move in self._moves(rules, is_allowed) if (made := self._made(move, rules)) is not None
            }
            for move in (moves[made] for made in self._race(rules, list(moves)[:_MOST_MOVES], games * 2 // 3)):
                if (made := self._made(move, rules)) is not None and self._is_better(made, rules, games // 12):
                    rules = made
            if rules == before:
                break
        return rules

    def with_a_pair(self, rules: Rules, named: Sequence[Rule], rival: Rules, games: int) -> Rules:
        """With two of these first, if that does better against the rival. Some options are good only together."""
        eager = [replace(rule, tests=()) for rule in named]
        twice = [replace(rule, tests=tuple(replace(test, bound=2) for test in rule.tests)) for rule in named]
        tries = (
            (*pair, *(rule for rule in rules if all(rule.action != each.action for each in pair)))
            for pair in dict.fromkeys([*permutations(eager, 2), *permutations(twice, 2)])
        )
        short = [rules, *(each for each in tries if len(in_lines(each)) <= MOST_LINES and self._places(each))]
        try:
            gains = self.gains(short, rival, max(games // len(short), _FEWEST_GAMES))
        except GameFault:
            return rules
        best, _ = max(zip(short, gains, strict=True), key=lambda pair: self._net(pair[1], pair[0], rules))
        return best if self._ends_as_often(best, rules) else rules

    def pruned(self, rules: Rules, games: int) -> Rules:
        """Without the rules and tests that do not earn their price, the most useless first."""
        while True:
            moves = [*map(Move, rules), *(Move(rule, each, rule) for rule in rules for each in _with_fewer_tests(rule))]
            shorter = [made for move in moves if (made := self._made(move, rules)) is not None]
            try:
                gains = self.gains(shorter, rules, max(games // len(shorter), _FEWEST_GAMES)) if shorter else []
            except GameFault:
                return rules
            nets = {made: self._net(gain, made, rules) - gain.error for made, gain in zip(shorter, gains, strict=True)}
            if not nets or nets[best := max(nets, key=nets.__getitem__)] <= 0 or not self._ends_as_often(best, rules):
                return rules
            rules = best

    def _made(self, move: Move, rules: Rules) -> Rules | None:
        made = move.made(rules)
        if made is None or len(in_lines(made)) > MOST_LINES or self._places(made) is None:
            return None
        made = tuple(rule for line in in_lines(made) for rule in line)
        return None if made == rules else made

    def _net(self, gain: Gain, new: Rules, old: Rules) -> float:
        price = self._price * (sum(rule.cost for rule in new) - sum(rule.cost for rule in old))
        return -math.inf if gain.stalls > _MOST_STALLS else gain.value - price

    def _is_better(self, new: Rules, old: Rules, games: int) -> bool:
        try:
            (gain,) = self.gains([new], old, max(games, _FEWEST_GAMES))
            is_sure = self._net(gain, new, old) > (_SURE if len(new) > len(old) else _SURE / 2) * gain.error
            return is_sure and self._ends_as_often(new, old)
        except GameFault:
            return False

    def _ends_as_often(self, new: Rules, old: Rules) -> bool:
        """A list may do well against others, and yet stall at a table of its own."""
        return not self._plan.has_opponents or self._finished(new) >= self._finished(old) - 0.01

    def _finished(self, rules: Rules) -> float:
        (tally,) = self._session.play_one(Job((self._table(rules)[1],), 0, 500)).tallies
        return tally.finished / tally.games

    def _race(self, rules: Rules, others: Sequence[Rules], games: int) -> list[Rules]:
        """Those that are left after the worse half has been dropped again and again."""
        (table, design), seed = self._table(rules), next(self._seeds)
        left = {made: Entrant(self._plan, self._bot.goal, self.strategy(made), table) for made in others}
        heats, each = max(math.ceil(math.log2(max(len(left), 1) / _FINALISTS)), 1), 0
        for _ in range(heats if left else 0):
            each += max(games // heats // len(left), _FEWEST_GAMES)
            try:
                contests.play(self._session, design, list(left.values()), seed, each)
            except GameFault:  # Such as a turn without end. The list stays as it is.
                return []
            gains = {made: entrant.gain() for made, entrant in left.items()}
            hopes = {made: self._net(gain, made, rules) + gain.error for made, gain in gains.items()}
            kept = sorted((made for made in left if hopes[made] > 0), key=lambda made: -hopes[made])
            if not (left := {made: left[made] for made in kept[: max(len(left) // 2, _FINALISTS)]}):
                break
        nets = {made: self._net(entrant.gain(), made, rules) for made, entrant in left.items()}
        return [made for made in sorted(nets, key=lambda made: -nets[made]) if nets[made] > 0][:_FINALISTS]

    def _moves(self, rules: Rules, is_allowed: Callable[[Rule], bool]) -> Iterator[Move]:
        """The likeliest first."""
        yield from (Move(rule) for rule in rules)
        for size in range(2):
            yield from (Move(rule, changed, rule) for rule in rules for changed in self._bounds_moved(rule, size))
        for rule in rules:
            yield from (Move(rule, changed, rule) for changed in self._tests_changed(rule))
        for first, second in pairwise(rules):
            yield from [Move(second, second, first)] if first.choice == second.choice else []
        spare = [rule for rule in self._stock if is_allowed(rule) and rule not in rules]
        for share in (0.5, 0, 1, 0.25, 0.75):
            for rule in spare:
                own = [*(each for each in rules if each.choice == rule.choice), None]
                yield Move(None, rule, own[round(share * (len(own) - 1))])

    def _bounds_moved(self, rule: Rule, size: int) -> Iterable[Rule]:
        for at, test in enumerate(rule.tests):
            for step in self._steps.get(test.term, (1, 2))[size : size + 1] if not test.term.is_flag else ():
                for bound in (test.bound - step, test.bound + step):
                    yield replace(rule, tests=(*rule.tests[:at], replace(test, bound=bound), *rule.tests[at + 1 :]))

    def _tests_changed(self, rule: Rule) -> Iterable[Rule]:
        yield from _with_fewer_tests(rule)
        shapes = set(map(_shape, rule.tests))
        for other in (each for each in self._stock if (each.choice, each.action) == (rule.choice, rule.action)):
            if len(rule.tests) < 2:
                yield from (
                    replace(rule, tests=(*rule.tests, test)) for test in other.tests if _shape(test) not in shapes
                )
