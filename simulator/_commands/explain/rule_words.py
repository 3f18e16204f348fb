"""A rule of thumb as a sentence, in the game's own words."""

import re
from collections.abc import Sequence

from simulator._commands.explain.rules import About, Commonest, Items, Pick, Rule, Term, Test, Toward
from simulator._commands.explain.source import Fallbacks
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._present import words
from simulator._present.terms import choice_told, is_plural, singular, spaced

_VERBS = {
    "attack", "bid", "build", "buy", "call", "choose", "claim", "discard", "draft", "draw", "fold", "give", "guess",
    "heal", "hire", "hit", "hold", "keep", "move", "pass", "pick", "place", "play", "raise", "recruit", "reroll",
    "rest", "roll", "sell", "stand", "stay", "stop", "swap", "take", "target", "trade", "trash", "use", "wait",
}  # fmt: skip
_ORDINALS = ("", "first", "second", "third", "fourth")


def _plain(name: str) -> str:
    return spaced(name.lower() if name.isupper() else name)


def _named(term: Term) -> str:
    if term.is_card:
        return f"{'an' if term.name[:1].lower() in 'aeiou' else 'a'} {term.name}"
    return (
        "nothing" if term.name == "None" else term.name if term.name.lstrip("-").isdigit() else f"“{_plain(term.name)}”"
    )


def _amount(test: Test, noun: str) -> str:
    """As in "at least 3 hens"."""
    bound = f"{test.bound:g}"
    if test.bound == 1:
        return f"{'any' if test.is_at_least else 'no'} {noun}"
    return f"{'at least' if test.is_at_least else 'under'} {bound} {noun}".strip()


def _flag(test: Test, subject: str, verbs: tuple[str, str]) -> str:
    """`verbs` are the subject's forms of "be" and "have"."""
    first, _, rest = _plain(test.term.name).partition(" ")
    no = "" if test.is_at_least else " not"
    if first in ("can", "may", "must") and rest:
        return f"{subject} {first}{no} {rest}".replace("can not", "cannot")
    if first == "has" and rest:
        return f"{subject} {verbs[1]}{' no' if no else ''} {rest}"
    return f"{subject} {verbs[0]}{no} {rest if first == 'is' and rest else _plain(test.term.name)}"


def condition(test: Test) -> str:
    """To follow "if"."""
    term, is_so = test.term, test.is_at_least
    name, place = term.name if term.is_card else _plain(term.name), _plain(term.place)
    within, is_or_not = (
        f" in {'your' if term.about is About.MINE else 'the'} {place}" if place else "",
        "is" if is_so else "is not",
    )
    match term.about:
        case About.MINE if term.is_flag:
            return _flag(test, "you", ("are", "have"))
        case About.TABLE if term.is_flag:
            return f"“{name}” {'holds' if is_so else 'does not hold'}"
        case About.MINE:
            return f"you have {_amount(test, name)}{within}"
        case About.OWNED if test.bound == 1:
            return f"you own {_named(term) if is_so else f'no {name}'}"
        case About.OWNED:
            return f"you own {_amount(test, f'{name} cards')}"
        case About.TABLE:
            return f"there are {_amount(test, name)}{within}"
        case About.BEST_RIVAL:
            return f"{'a' if is_so else 'no'} rival has {_amount(Test(term, True, test.bound), name)}"
        case About.LEAD:
            return _lead(test, name)
        case About.TOGETHER:
            return f"your {name} and what is {place} make {'at least' if is_so else 'under'} {test.bound:g}"
        case About.IN_MINE | About.IN_TABLE:
            whose = f"{'your' if term.about is About.IN_MINE else 'the'} {place}"
            if term.is_flag:
                return f"{name} {is_or_not} marked in {whose}"
            if name.startswith("place ") or name.isdigit():
                return (
                    f"{name} of {whose} has {_amount(test, '').strip()}"
                    if name.startswith("place ")
                    else f"{whose} show {_amount(test, f'{name}s')}"
                )
            if term.is_card and test.bound == 1:
                return f"there is {_named(term) if is_so else f'no {name}'} in {whose}"
            return f"there are {_amount(test, f'{name} cards' if term.is_card else name)} in {whose}"
        case About.MY_HEIGHT | About.TABLE_HEIGHT:
            whose = "your" if term.about is About.MY_HEIGHT else "the"
            return f"there are {_amount(test, 'cards' if term.is_card else 'pieces')} in {whose} {spaced(term.name)}"
        case About.MY_WORD | About.TABLE_WORD:
            return f"{'your' if term.about is About.MY_WORD else 'the'} {place} {is_or_not} {name}"
        case About.SOME if name.startswith(("can ", "may ")):
            return f"you {name} {'one' if is_so else 'none'} of the {place}"
        case About.SOME:
            return _flag(Test(term), f"{'one' if is_so else 'none'} of the {place}", ("is", "has"))
        case About.ROUND:
            return f"it is round {test.bound:g} or later" if is_so else f"it is before round {test.bound:g}"
        case _:
            return f"{_named(term)} {is_or_not} on offer"


def _lead(test: Test, name: str) -> str:
    bound = int(test.bound)
    if test.is_at_least:
        if bound > 0:
            return f"you lead in {name}" + (f" by {bound} or more" if bound > 1 else "")
        return f"you are not behind in {name}" + (f" by more than {-bound}" if bound else "")
    if bound > 0:
        return f"you do not lead in {name}" + (f" by {bound} or more" if bound > 1 else "")
    return f"you are behind in {name}" + (f" by more than {-bound}" if bound else "")


def _quality(test: Test) -> str:
    """To follow "one"."""
    term, is_so = test.term, test.is_at_least
    name, place, no = term.name if term.is_card else _plain(term.name), _plain(term.place), "" if is_so else " not"
    bound, it = (
        f"{'at least' if is_so else 'under'} {test.bound:g}",
        f"whose {_ORDINALS[term.part]} part" if term.part else "that",
    )
    of_part = f" in its {_ORDINALS[term.part]} part" if term.part else ""
    match term.about:
        case About.IS:
            return f"{it} is {_named(term)}"
        case About.IS_ME:
            return f"{it} is{no} you"
        case About.VALUE:
            return f"{it} is {bound}"
        case About.FIELD if term.is_flag and name.startswith(("can ", "may ")):
            return f"that {_flag(test, 'you', ('are', 'have'))}"
        case About.FIELD if term.is_flag:
            return _flag(test, it, ("is", "has"))
        case About.FIELD if is_plural(name):
            return f"with {_amount(test, name)}{of_part}"
        case About.FIELD:
            return f"whose {name} is {bound}{of_part}"
        case About.FIELD_IS:
            return f"whose {place} is{no} {name}{of_part}"
        case About.FIELD_HAS:
            return f"with{'' if is_so else 'out'} {name} among its {place}{of_part}"
        case About.COPIES:
            return f"of which you own {_amount(test, '').strip().replace('no', 'none')}{of_part}"
        case About.COUNT_IN if not term.is_flag:
            return f"that has {_amount(test, '').strip().replace('no', 'none')} in {place}{of_part}"
        case About.COUNT_IN:
            return f"{it} is{no} marked in {place}"
        case _:
            return f"{it} is{no} among {place}"


def _extreme(key: Term, is_most: bool) -> str:
    """To follow "the one"."""
    name, of_part = _plain(key.name), f" in its {_ORDINALS[key.part]} part" if key.part else ""
    match key.about:
        case About.VALUE:
            return (
                f"{f'whose {_ORDINALS[key.part]} part' if key.part else 'that'} is {'highest' if is_most else 'lowest'}"
            )
        case About.COPIES:
            return f"of which you own {'most' if is_most else 'fewest'}{of_part}"
        case About.COUNT_IN:
            return f"that has {'most' if is_most else 'least'} in {_plain(key.place)}{of_part}"
        case About.MISSING:
            return "that lacks the fewest"
        case _ if name.endswith("ing"):
            return f"that is {name} {'most' if is_most else 'least'}{of_part}"
        case _ if is_plural(name):
            return f"with the {'most' if is_most else 'fewest'} {name}{of_part}"
        case _:
            return f"with the {'highest' if is_most else 'lowest'} {name}{of_part}"


class RuleTeller:
    def __init__(self, design: Design, fallbacks: Fallbacks) -> None:
        self._design, self._fallbacks = design, fallbacks

    def _doc(self, choice: str) -> str:
        return choice_told(self._design, choice).strip("“”")

    def _verb(self, choice: str) -> str:
        """The choice's name, if that is an order such as "buy"."""
        name = spaced(choice)
        is_a_verb = name.partition(" ")[0] in _VERBS or re.search(rf"\bto {re.escape(name)}\b", self._doc(choice))
        return name if is_a_verb and not name.endswith((" to", " from")) else ""

    def _noun(self, choice: str) -> str:
        """As in "the card to buy", or "one"."""
        found = re.match(r"(?:the|a|an|which) (?:\w+ )??(\w+) (?:to|whose|that) ", self._doc(choice))
        return found[1] if found else "player" if self._doc(choice).startswith("who") else "one"

    def _order(self, choice: str, what: str) -> str:
        verb = self._verb(choice)
        return f"{verb} {what}" if verb else f"for “{self._doc(choice)}”, choose {what}"

    def _take(self, choice: str, terms: Sequence[Term]) -> str:
        first = terms[0].name
        if first in ("True", "False"):
            doc = self._doc(choice)
            deed = (
                re.sub(r",? or .*", "", doc.removeprefix("whether to "))
                if doc.startswith("whether to ")
                else self._verb(choice)
            )
            return (
                ("" if first == "True" else "do not ") + deed
                if deed
                else f"for “{doc}”, say {'yes' if first == 'True' else 'no'}"
            )
        if not self._verb(choice) and all(
            _plain(term.name).partition(" ")[0] in _VERBS and not term.is_card for term in terms
        ):
            return ", or else ".join(_plain(term.name) for term in terms)
        return self._order(choice, ", or else ".join(map(_named, terms)))

    def line(self, rules: Sequence[Rule]) -> str:
        rule, choice, noun = rules[0], rules[0].choice, self._noun(rules[0].choice)
        limits = [test for test in rule.tests if len(rules) == 1 and _is_a_limit(rule, test)][:1]
        conditions = " and ".join(condition(test) for test in rule.tests if test not in limits)
        ending = "".join(f" until you have {'one' if test.bound == 1 else format(test.bound, 'g')}" for test in limits)
        ending += f"{',' * bool(ending or len(rules) > 1)} if {conditions}" if conditions else ""
        match rule.action:
            case Pick() if rule.named:
                told = self._take(choice, [each.named for each in rules if each.named])
                ending = ending or " whenever you may" * (rule.named.name == "True")
            case Pick(test, None):
                told = self._order(
                    choice, f"{'one' if noun == 'one' else f'a {noun}'} {_quality(test)}" if test else "the first one"
                )
            case Pick(test, key, is_most) if key:
                among = (
                    f", of those {_quality(test).replace('that is', 'that are').replace('that has', 'that have')}"
                    if test
                    else ""
                )
                told = self._order(
                    choice, f"the {noun} {_extreme(key, is_most)}{among}".replace("the one that is ", "the ")
                )
                ending = f",{ending}" if among and ending else ending
            case Items(test, most):
                told = self._order(choice, _items(test, most, noun))
            case Commonest(is_highest):
                told = self._order(
                    choice,
                    f"the {_several(noun)} of which you have most alike" + ", the highest among equals" * is_highest,
                )
            case Toward() as toward:
                return self._toward(choice, toward, noun, conditions)
        return f"{words.sentence(told)}{ending}."

    def _toward(self, choice: str, action: Toward, noun: str, conditions: str) -> str:
        first, *ties = (_extreme(key, False) for key in action.keys)
        place = spaced(action.recipes.place)
        those = f"the {place}" if is_plural(place) else f"those in the {place}"
        those += f" {_quality(action.test).replace('that is', 'that are')}" if action.test else ""
        aim = f"of {those}, go for the one {first}" + "".join(f"; among equals, the one {tie}" for tie in ties)
        order = self._order(choice, f"the {_several(noun)} that match its {spaced(action.recipes.field)}")
        return words.sentences(f"if {conditions}: {aim}." if conditions else f"{aim}.", f"{order}.")

    def otherwise(self, choice: str) -> str:
        """What is done where no rule applies."""
        term = self._fallbacks.get(choice)
        if isinstance(self._design.game._choices[choice], Subset):
            return f"{self._verb(choice) or 'choose'} nothing"
        told = self._take(choice, [term]) if term else self._order(choice, "the first one on offer")
        return told.removeprefix(f"for “{self._doc(choice)}”, ")


def _several(noun: str) -> str:
    return "ones" if noun == "one" else noun


def _items(test: Test | None, most: int, noun: str) -> str:
    count = ("every", "one", "up to two")[most]
    if test and test.term.is_a_name:
        return f"{count} {test.term.name if test.term.is_card else _named(test.term)}"
    each = f"{count} of each" if most else f"every {singular(noun)}" if test else "them all"
    return words.joined(each, _quality(test) if test else "")


def _is_a_limit(rule: Rule, test: Test) -> bool:
    is_a_count = test.term.about is About.OWNED or (test.term.about is About.IN_MINE and test.term.place == "owned")
    return bool(rule.named and is_a_count and test.term.name == rule.named.name and not test.is_at_least)
