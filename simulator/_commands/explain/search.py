"""Finds lists of rules: they imitate the bot, also in their own games, and are then polished in play."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from simulator._analysis.feel.tension import fair_chance
from simulator._bots.bot import Bot, Goal
from simulator._bots.playing import SeatedBots
from simulator._bots.self_play import seed_of
from simulator._commands.explain.examples import Collector
from simulator._commands.explain.imitation import LEAST_PRICE, ChoiceFit, Imitation, Insertion
from simulator._commands.explain.polish import Polisher, Rules
from simulator._commands.explain.rules import About, Pick, Rule, Term, Test
from simulator._commands.explain.source import Writer, class_of
from simulator._commands.explain.vocabulary import Vocabulary
from simulator._engine.session import Session
from simulator._model.design import Design
from simulator._model.menus import Entry, name_of

_WORK_OF_EXAMPLES, _ROUNDS = 4e6, 3  # For each round: the bot's games, and then twice the rules' own.
_WORK_A_PASS, _PASSES, _MOST_GAMES_A_PASS = 6e10, 8, 3_000_000
_SPARE_RULES, _SPARE_NAMES, _PAIRED_NAMES, _MOST_BANS = 4, 16, 8, 3
_WORTH_POLISHING = 0.5  # What another way may lose at first, as a part of a fair share.


@dataclass(frozen=True)
class Found:
    writer: Writer
    polisher: Polisher
    games: int  # That one pass of polishing may take.
    polished: Rules
    others: dict[Term, Rules]  # Each does without that option.
    asked: list[str]  # The choices that have come up with several answers.


def find_rules(session: Session, design: Design, effort: float, seed: int, calls_the_game: bool) -> Found:
    """`design` has the bot in every seat."""
    bots = design.bot_slot.bots
    assert isinstance(bots, SeatedBots) and bots.by_seat[0]
    bot, followed = bots.by_seat[0].bot, bots.game.stepper.seeing.followed
    session.progress.show("Watching the bot")
    vocabulary = Vocabulary(design, [path for path, each in followed.items() if each.is_face_down])
    collector, part = Collector(design, vocabulary, seed_of(seed, 1), calls_the_game), min(max(effort, 0.02), 2)
    players = design.players if design.plan.has_opponents else 1
    work, most_turns = _WORK_OF_EXAMPLES * part**0.5, bot.patience // 3
    rules, price = list[Rule](), LEAST_PRICE
    collector.collect(work, most_turns, None)
    for number in range(_ROUNDS):
        session.progress.show("Putting its play into rules", number / _ROUNDS)
        if number:
            collector.collect(work / 2, most_turns, class_of(collector.writer.plain(rules))())
        imitation = Imitation(collector, bot.reward.scale, players, price)
        rules = imitation.fitted(rules)
        price = imitation.price_for(rules)
    without = {
        (choice, term): tuple(
            Imitation(collector, bot.reward.scale, players, price, (choice, term), imitation).fitted(rules)
        )
        for choice, term in _to_do_without(design, imitation, rules)
    }
    stock = [
        *_with_further_tests(imitation, rules),
        *(rule for each in without.values() for rule in each if rule not in rules),
    ]
    spare_names = _spare_names(imitation, rules)
    stock += [*_next_best(imitation, rules), *spare_names]
    steps = {term: _steps(column) for fit in imitation.fits.values() for term, column in fit.columns.items()}
    polisher = Polisher(session, design.plan, bot, collector.writer, stock, steps, price, seed_of(seed, 2))
    games = int(min(_WORK_A_PASS / polisher.work_a_game(tuple(rules)), _MOST_GAMES_A_PASS) * part)
    passes = max(round(_PASSES * min(part, 1) ** 0.5), 2)
    polished = polisher.pruned(polisher.polished(tuple(rules), games, passes), games // 3)
    others = {}
    for (choice, term), start in without.items():
        is_allowed = partial(_does_without, term)
        named = [rule for rule in spare_names if rule.choice == choice and is_allowed(rule)][:_PAIRED_NAMES]
        other = polisher.polished(polisher.with_a_pair(start, named, polished, games // 8), games // 8, 1, is_allowed)
        if polisher.gains([other], polished, games // 20 + 200)[0].value > -_WORTH_POLISHING * evenly(design, bot):
            other = polisher.pruned(polisher.polished(other, games // 5, passes // 4 + 1, is_allowed), games // 10)
        others[term] = other
    return Found(collector.writer, polisher, games, polished, others, list(imitation.fits))


def _does_without(term: Term, rule: Rule) -> bool:
    return rule.named != term


def evenly(design: Design, bot: Bot) -> float:
    """What a gain is set beside: a fair share of the wins, or the spread of the score or the length."""
    return fair_chance(design) if bot.goal is Goal.WIN else bot.reward.scale


def _steps(column: np.ndarray) -> tuple[int, int]:
    """By which a bound is moved: a small one and a large one."""
    spread = float(column.std())
    return max(round(spread / 8), 1), max(round(spread / 3), 2)


def _to_do_without(design: Design, imitation: Imitation, rules: Sequence[Rule]) -> list[tuple[str, Term]]:
    """The named options that the list leans on most, in choices among many."""
    needs: Counter[tuple[str, Term]] = Counter()
    for rule, need in imitation.needs(rules).items():
        if rule.named and not is_plain(rule.named) and rule.named.name not in basic_names(design, rule.choice):
            needs[rule.choice, rule.named] += int(need)
    return [option for option, _ in needs.most_common(_MOST_BANS)]


def is_plain(term: Term) -> bool:
    """Like a yes, a pass or a number, and unlike a card or an action."""
    return not (term.is_card or Entry("", term.name, 0).is_named) or Entry("", term.name, 0).is_a_pass


def basic_names(design: Design, choice: str) -> list[str]:
    basic = design.game._choices[choice]._basic
    if callable(basic):
        return [row._name_ for rows in design.tables.values() for row in rows if _is_basic(basic, row)]
    return [name_of(each) for each in basic]


def _is_basic(basic: Callable[[object], bool], row: object) -> bool:
    try:
        return bool(basic(row))
    except Exception:  # It is for the rows of another table.
        return False


def _own_limit(fit: ChoiceFit, named: Term, bound: int) -> Test | None:
    """The test of "until you have so many", if the game counts that."""
    counts = (term for term in fit.columns if term.name == named.name and term.about in (About.OWNED, About.IN_MINE))
    term = min(counts, key=lambda term: (term.about is not About.OWNED, term.cost), default=None)
    return Test(term, False, bound) if term and named.is_card and not term.is_flag else None


def _with_further_tests(imitation: Imitation, rules: Sequence[Rule]) -> list[Rule]:
    found = []
    for choice, fit in imitation.fits.items():
        own = [rule for rule in rules if rule.choice == choice]
        for place, rule in enumerate(own):
            more = [fit.further_test(own, place), _own_limit(fit, rule.named, 2) if rule.named else None]
            tests = {(test.term, test.is_at_least): test for test in [*filter(None, more), *rule.tests]}
            found.append(replace(rule, tests=tuple(tests.values())))
    return found


def _next_best(imitation: Imitation, rules: Sequence[Rule]) -> list[Rule]:
    offers: list[Insertion] = []
    for choice, fit in imitation.fits.items():
        insertions = fit.insertions([rule for rule in rules if rule.choice == choice])
        offers += {each.rule.action: each for each in reversed(insertions)}.values()
    return [each.rule for each in sorted(offers, key=lambda each: -each.gain)[:_SPARE_RULES]]


def _spare_names(imitation: Imitation, rules: Sequence[Rule]) -> list[Rule]:
    """A rule for each named option that the list lacks, those that the bot likes first."""
    named = [
        (liking, Rule(choice, Pick(Test(term)), tuple(filter(None, [_own_limit(fit, term, 1)]))))
        for choice, fit in imitation.fits.items()
        for term, liking in fit.likings().items()
        if all((rule.choice, rule.named) != (choice, term) for rule in rules) and not is_plain(term)
    ]
    return [rule for _, rule in sorted(named, key=lambda each: -each[0])[:_SPARE_NAMES]]
