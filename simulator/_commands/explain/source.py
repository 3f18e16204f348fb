"""Writes rules as the Python of a strategy, and makes a class of that."""

import hashlib
import linecache
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from simulator._commands.explain.rules import About, Commonest, Items, Pick, Recipes, Rule, Term, Test, Toward
from simulator._commands.explain.vocabulary import Vocabulary
from simulator._model.declarations import Subset
from simulator._model.strategy import Strategy

CLASS_NAME, OFF = "RulesOfThumb", 999
EARLIER = '''def earlier(items, at):
    """How many items like this one come before it."""
    return sum(items[before] == items[at] for before in range(at))
'''
Fallbacks = Mapping[str, Term | None]  # By choice: the option that is taken where no rule applies, or else the first.


def is_called_for(recipes: Recipes, target: str) -> str:
    """Whether the target has room for `item`, which is the one `at` a place among the options."""
    recipe = f"{target}.{recipes.field}"
    if recipes.is_counts:
        return f"item < len({recipe}) and earlier(options, at) < {recipe}[item]"
    return f"earlier(options, at) < {recipe}.count(item)"


def terms_of_a_target(recipes: Recipes) -> list[Term]:
    size = f"{'sum' if recipes.is_counts else 'len'}(option.{recipes.field})"
    there = f"sum({is_called_for(recipes, 'option')} for at, item in enumerate(options))"
    return [Term(f"{size} - {there}", About.MISSING, cost=0.9), Term(size, About.SIZE, recipes.field, cost=0.9)]


def all_of(*parts: str) -> str:
    return " and ".join(dict.fromkeys(filter(None, parts)))


def _holds(test: Test, bound: str = "") -> str:
    code = test.term.code
    if not test.term.is_flag:
        return f"{code} {'>=' if test.is_at_least else '<'} {bound or format(test.bound, '.12g')}"
    if not test.is_at_least and (equality := re.fullmatch(r"([\w.\[\]]+) == (.*)", code)):
        return f"{equality[1]} != {equality[2]}"
    return code if test.is_at_least else f"not {code}"


def _passes(test: Test | None, *others: Term | None) -> str:
    guards = (term.guard for term in (test.term if test else None, *others) if term)
    return all_of(*guards, _holds(test) if test else "")


def _among(source: str, test: str) -> str:
    return f"[option for option in {source} if {test}]" if test else f"list({source})"


def _picking(pick: Pick, conditions: str, taking: Callable[[str], str]) -> list[str]:
    test = _passes(pick.test, pick.key)
    if pick.named and not pick.named.guard and (constant := re.fullmatch("option (?:==|is) (.*)", test)):
        return [f"if {all_of(f'{constant[1]} in options', conditions)}:", f"    {taking(constant[1])}"]
    answer = (
        f"{'max' if pick.is_most else 'min'}(fitting, key=lambda option: {pick.key.code})" if pick.key else "fitting[0]"
    )
    return [f"fitting = {_among('options', test)}", f"if {all_of('fitting', conditions)}:", f"    {taking(answer)}"]


def _adding(action: Items | Commonest | Toward, conditions: str) -> list[str]:
    before: list[str] = []
    if isinstance(action, Items):
        name, test = (
            "option",
            all_of(_passes(action.test), f"earlier(options, at) < {action.most_alike}" * bool(action.most_alike)),
        )
        start = []
    elif isinstance(action, Commonest):
        key = "(options.count(option), option)" if action.is_highest else "options.count(option)"
        name, test, conditions = "item", "item == target", all_of("len(options) > 0", conditions)
        start = [f"target = max(options, key=lambda option: {key})"]
    else:
        name, test, conditions = "item", is_called_for(action.recipes, "target"), all_of("fitting", conditions)
        before = [f"fitting = {_among(action.recipes.code, _passes(action.test, *action.keys))}"]
        keys = ", ".join(key.code for key in action.keys)
        start = [f"target = min(fitting, key=lambda option: {f'({keys})' if action.keys[1:] else keys})"]
    body = [*start, f"for at, {name} in enumerate(options):", f"    chosen[at] = chosen[at] or ({test or True})"]
    return [*before, f"if {conditions}:", *(f"    {line}" for line in body)] if conditions else body


class Writer(NamedTuple):
    vocabulary: Vocabulary
    fallbacks: Fallbacks

    def plain(self, rules: Sequence[Rule], comments: Mapping[Rule, str] | None = None, heading: str = "") -> str:
        """As a designer reads it."""
        goal = getattr(self.vocabulary.design.rules, "goal", None)

        def lines(rule: Rule) -> Iterator[str]:
            yield from (f"# {line}" for line in textwrap.wrap((comments or {}).get(rule, ""), 108))
            conditions = all_of(
                *(_holds(test, "view.rules.goal" if is_the_goal(test, goal) else "") for test in rule.tests)
            )
            yield from (
                _picking(rule.action, conditions, "return {}".format)
                if isinstance(rule.action, Pick)
                else _adding(rule.action, conditions)
            )

        def body(choice: str) -> list[str]:
            own = [line for rule in rules if rule.choice == choice for line in lines(rule)]
            if self._is_subset(choice):
                return ["chosen = [False] * len(options)", *own, "return chosen"]
            last = self._fallback(choice, "return {}".format)
            if len(last) == 2:
                return [*own, f"{last[1].strip()} {last[0].removesuffix(':')} else options[0]"]
            return [*own, *last, "return options[0]"]

        return self._module(heading, ['"""Follows a few rules of thumb."""'], body)

    def adjustable(self, rules: Sequence[Rule]) -> str:
        """Each rule's rank and bounds are parameters, so that one kernel plays any list that is made of these."""
        parameters = []
        for at, rule in enumerate(rules):
            parameters.append(f"rank_{at} = {OFF}")
            parameters += [f"{name}_{at}_{test} = 0" for test in range(len(rule.tests)) for name in ("on", "bound")]

        def lines(at: int, rule: Rule) -> list[str]:
            tests = (
                f"(self.on_{at}_{n} == 0 or {_holds(test, f'self.bound_{at}_{n}')})"
                for n, test in enumerate(rule.tests)
            )
            if isinstance(rule.action, Pick):
                inner = _picking(rule.action, all_of(*tests), f"best, rank = {{}}, self.rank_{at}".format)
            else:
                inner = _adding(rule.action, all_of(*tests))
            return [f"if self.rank_{at} < rank:", *(f"    {line}" for line in inner)]

        def body(choice: str) -> list[str]:
            own = [line for at, rule in enumerate(rules) if rule.choice == choice for line in lines(at, rule)]
            if self._is_subset(choice):
                return [f"chosen, rank = [False] * len(options), {OFF}", *own, "return chosen"]
            return [f"best, rank = options[0], {OFF}", *self._fallback(choice, "best = {}".format), *own, "return best"]

        return self._module("", parameters, body)

    def _is_subset(self, choice: str) -> bool:
        return isinstance(self.vocabulary.design.game._choices[choice], Subset)

    def _fallback(self, choice: str, taking: Callable[[str], str]) -> list[str]:
        term = self.fallbacks.get(choice)
        return _picking(Pick(Test(term)), "", taking) if term else []

    def _module(self, heading: str, attributes: Sequence[str], body: Callable[[str], list[str]]) -> str:
        methods = []
        for choice in self.vocabulary.design.game._choices:
            lines = body(choice)
            lines = [*self.preamble("\n".join(line for line in lines if not line.startswith("#"))), *lines]
            methods.append(
                "\n".join([f"    def {choice}(self, view, options):", *(f"        {line}" for line in lines)])
            )
        text = "\n\n".join(
            [
                "\n".join([f"class {CLASS_NAME}(Strategy):", *(f"    {each}" for each in attributes or ["pass"])]),
                *methods,
            ]
        )
        helpers = [source for name, source in self.helpers.items() if f"{name}(" in text]
        comment = "".join(f"# {line}\n" for paragraph in heading.splitlines() for line in textwrap.wrap(paragraph, 116))
        return "\n\n".join(
            [f"{comment}{chr(10) * bool(comment)}from simulator import Strategy\n", *helpers, text + "\n"]
        )

    @property
    def helpers(self) -> dict[str, str]:
        return {**self.vocabulary.helpers, "earlier": EARLIER}

    def preamble(self, code: str) -> list[str]:
        names = {"me": "view.me", **self.vocabulary.aliases}
        return [f"{name} = {full}" for name, full in names.items() if re.search(rf"(?<![\w.\"]){name}\b", code)]


def is_the_goal(test: Test, goal: object) -> bool:
    """Then the rule follows that option, if it is changed."""
    return test.bound == goal and test.bound > 2 and test.term.about in (About.MINE, About.TOGETHER)


def class_of(text: str) -> type[Strategy]:
    """Its source is kept as a notebook keeps a cell's, for the compiler to read."""
    file = f"<rules of thumb {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    names: dict[str, type[Strategy]] = {}
    exec(compile(text, file, "exec"), names)
    return names[CLASS_NAME]
