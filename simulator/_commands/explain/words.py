"""The rules of thumb, and how well they play."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from simulator._bots.bot import Goal
from simulator._commands.explain.figures import Explanation, Meeting, Quality, Way
from simulator._commands.explain.polish import Rules
from simulator._commands.explain.rule_words import RuleTeller
from simulator._commands.explain.rules import MOST_LINES, Pick, Rule, in_lines
from simulator._commands.explain.source import CLASS_NAME
from simulator._metrics.figures import Figure, Label
from simulator._model.declarations import Subset
from simulator._present import numbers, words
from simulator._present.document import Document
from simulator._present.sentences.about import about, who_plays
from simulator._present.stored import Json, Stored
from simulator._present.tables import Cells
from simulator._present.terms import Terms, choice_told, spaced

RULES, BOT = "rules of thumb", "learned"
_LABELS = ("strategy", "opponent", "rule", "card", "rounds")
_UNITS = {Goal.WIN: "wins in 100", Goal.SCORE: "points", Goal.SOON: "turns"}


@dataclass(frozen=True, kw_only=True)
class ExplainDocument(Document):
    """Its figures are labelled with `strategy` and `opponent`, with `rule`, or with `card` and `rounds`."""

    command = "explain"
    special_ending = ".py"

    rules: list[str]
    source: str  # Of the strategy.
    taking: str  # The choice whose cards are counted.

    @property
    def meetings(self) -> list[tuple[Figure, Figure]]:
        """How the rules do at each table, and what they lose there."""
        figures = [figure for figure in self.figures if figure.labels["opponent"] and not figure.labels["rule"]]
        return list(zip(figures[::2], figures[1::2], strict=True))

    def brief_table(self) -> Cells:
        terms, (own, lost) = self.about.terms, zip(*self.meetings, strict=True)
        names = [[terms.bot(each.labels[label]) for label in _LABELS[:2]] for each in own]
        gains = numbers.column([each.scaled(-1) for each in lost], 1, signed=True)
        head = [
            "one player",
            "at a table of",
            "wins" if own[0].is_rate else terms.heading(own[0].metric),
            "beside one of those",
            "games",
        ]
        return [
            head,
            *(
                [*name, value, gain, f"{each.games:,}"]
                for name, value, gain, each in zip(names, numbers.column(own, 1), gains, own, strict=True)
            ),
        ]

    def special_file(self, path: Path) -> bytes:
        return self.source.encode()

    def plot_data(self) -> Json:
        return {"rules": self.rules, "source": self.source, "taking": self.taking}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        return super().fields_in(stored) | {name: stored.plot_data[name] for name in ("rules", "source", "taking")}


def tell_explanation(found: Explanation, code_warnings: Sequence[str]) -> ExplainDocument:
    design, teller, figures = found.design, RuleTeller(found.design, found.writer.fallbacks), _figures(found)
    subject = f"{who_plays(design, ['strategy'])}; seed {found.settings.seed}"
    keywords = {"effort": found.effort, **({"games": None} if found.settings.has_default_games else {})}
    context = about(found.settings, [design], figures, subject, code_warnings, keywords, note_bots=False)
    told, rest = _told(teller, found.rules), _rest(teller, found, found.rules)
    finding = words.joined(_verdict(found), _rivals(found, context.terms))
    worths = [numbers.cell(worth, 1) for worth in found.worths]
    lines = [f"{at}. {rule} [{worth}]" for at, (rule, worth) in enumerate(zip(told, worths, strict=True), 1)] + rest
    for way in (each for each in found.ways if each.against_the_bot):
        lines += [
            f"To go for {_name(way.marks)} instead:",
            *(f"{at}. {rule}" for at, rule in enumerate(_told(teller, way.rules), 1)),
        ]
    numbered = {
        line[0]: f"{at}. {rule}" for at, (line, rule) in enumerate(zip(in_lines(found.rules), told, strict=True), 1)
    }
    heading = (
        f"Rules of thumb for {design.game.title}, found by `fairdice explain` for "
        f"{who_plays(design, ['strategy'])}.\n{finding}"
    )
    heading += f"\nPlay them with --strategy THIS_FILE.py:{CLASS_NAME}."
    notes = [
        "In each choice, follow the first rule that you can."
        + " Where you keep or pick several things, follow all."
        * any(isinstance(choice, Subset) for choice in design.game._choices.values()),
        (
            f"In square brackets is what a player loses without that rule, in {_UNITS[found.bot.goal]}, among others "
            "who keep it."
        ),
        *(["These rules never bluff, so people may learn to read them."] if _bluffs(found) else []),
    ]
    return ExplainDocument(
        about=context.noting(*notes),
        finding="\n".join(filter(None, [finding, _ways(found)])),
        lines=lines,
        figures=figures,
        rules=told + rest,
        source=found.writer.plain(found.rules, numbered, heading),
        taking=choice_told(design, found.main_choice) if found.main_choice else "",
    )


def _bluffs(found: Explanation) -> bool:
    return found.has_secrets and not found.bot.is_decisive


def _told(teller: RuleTeller, rules: Rules) -> list[str]:
    """The last rule of a choice also says what to do otherwise."""
    lines, told = in_lines(rules), []
    for line, following in zip_longest(lines, lines[1:]):
        choice = line[0].choice
        is_open = not (following and following[0].choice == choice) and isinstance(line[0].action, Pick)
        is_open = is_open and not any(_always_applies(rule) for rule in rules if rule.choice == choice)
        told.append(teller.line(line) + (f" Otherwise {teller.otherwise(choice)}." if is_open else ""))
    return told


def _always_applies(rule: Rule) -> bool:
    action = rule.action
    is_yes_or_no = rule.named is not None and rule.named.name in ("True", "False")
    return not rule.tests and (is_yes_or_no or (isinstance(action, Pick) and not action.test))


def _rest(teller: RuleTeller, found: Explanation, rules: Rules) -> list[str]:
    left = [choice for choice in found.asked if all(rule.choice != choice for rule in rules)]
    names = words.listing((choice_told(found.design, choice) for choice in left), "or")
    if len(left) == 1:
        return [f"No rule is worth having for {names}: {teller.otherwise(left[0])}."]
    return [f"No rule is worth having for {names}: pass if you may, or else take the first option."] if left else []


def _labelled(figure: Figure, **labels: Label) -> Figure:
    return figure.labelled(dict.fromkeys(_LABELS) | dict(figure.labels) | labels)


def _figures(found: Explanation) -> list[Figure]:
    meetings = [(RULES, BOT, found.against_the_bot), *((RULES, name, each) for name, each in found.against.items())]
    for way in found.ways:
        name = f"rules for {' and '.join(way.marks)}" if way.against_the_bot else _without(found, way)
        meetings += [
            (name, RULES, way.against_the_best),
            *([(name, BOT, way.against_the_bot)] if way.against_the_bot else []),
        ]
    meetings.append(("random", BOT, found.random_against_the_bot))
    return [
        *(_labelled(figure, strategy=name, opponent=table) for name, table, meeting in meetings for figure in meeting),
        *(_labelled(worth, strategy=RULES, opponent=RULES, rule=at) for at, worth in enumerate(found.worths, 1)),
        *(_labelled(figure, strategy=BOT) for figure in found.takings),
    ]


def _without(found: Explanation, way: Way) -> str:
    is_the_best = all(rule.named != way.without for rule in found.rules)
    return f"rules {'with' if is_the_best else 'without'} {_name([way.without.name])}"


def _name(options: Sequence[str]) -> str:
    return words.listing(f"“{spaced(name.lower())}”" if name.isupper() or name.islower() else name for name in options)


def _lost(found: Explanation, lost: Figure) -> str:
    return f"{numbers.told(lost, 1, unit=False)} {_UNITS[found.bot.goal]}"


def _does(found: Explanation, meeting: Meeting) -> str:
    verbs = {Goal.WIN: "wins {} of the games", Goal.SCORE: "scores {}", Goal.SOON: "takes {} turns"}
    return verbs[found.bot.goal].format(numbers.told(meeting.own, 1))


def _verdict(found: Explanation) -> str:
    lines, meeting, lost = len(in_lines(found.rules)), found.against_the_bot, found.against_the_bot.lost
    rules, has_opponents = words.counted(lines, "rule"), found.design.plan.has_opponents
    opening = {
        Quality.AS_GOOD: f"With {rules} of thumb one plays about as well as a bot that taught itself the game.",
        Quality.GOOD: f"With {rules} of thumb one plays well, though not as well as a bot that taught itself the game.",
        Quality.POOR: f"We found no list of up to {MOST_LINES} rules that plays this game well. The best one is below.",
    }[found.quality]
    who = "At a table of that bot, one who follows them" if has_opponents else "Following them, one"
    beside = (
        f"which is {_lost(found, lost)} worse than the bot does"
        if lost.lowest > 0
        else f"which is {_lost(found, lost.scaled(-1))} better than the bot does"
        if lost.highest < 0
        else f"which is at most {numbers.upper_end(lost)} {_UNITS[found.bot.goal]} worse than the bot does"
    )
    who = (
        who
        if found.quality is not Quality.POOR
        else who.replace("that bot", "a bot that taught itself").replace("them", "it")
    )
    return (
        f"{opening} {who} {_does(found, meeting)}, {beside}. Random play is "
        f"{_lost(found, found.random_against_the_bot.lost)} worse."
    )


def _rivals(found: Explanation, terms: Terms) -> str:
    if not found.against:
        return ""
    name, meeting = max(found.against.items(), key=lambda each: each[1].lost.known_value)
    which = f"“{terms.bot(name)}”, " + (
        "the game's own strategy" if len(found.against) == 1 else "the hardest of the game's strategies"
    )
    if not found.design.plan.has_opponents:
        way = "worse" if meeting.lost.known_value > 0 else "better"
        return f"The rules do {_lost(found, meeting.lost.scaled(1 if way == 'worse' else -1))} {way} than {which}."
    return f"Against {which}, one {_does(found, meeting)}."


def _ways(found: Explanation) -> str:
    good, poor = ([way for way in found.ways if bool(way.against_the_bot) is is_good] for is_good in (True, False))
    told = [f"There is more than one good way to play. These rules go for {_name(good[0].best_marks)}."] if good else []
    at_the_table = "at a table of them" if found.design.plan.has_opponents else "instead"
    told += [
        f"One who goes for {_name(way.marks)} {_does(found, way.against_the_best)} {at_the_table}." for way in good
    ]
    if poor and not good:
        way = min(poor, key=lambda each: each.against_the_best.lost.known_value)
        told.append(
            f"We found no second good way to play: the best {_without(found, way)} lose "
            f"{_lost(found, way.against_the_best.lost)} beside these."
        )
    return words.joined(*told)
