"""What things are called: our metrics in plain words, and a game's events, options and bots in its own."""

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from simulator._metrics.definitions import Quantity, definition_of
from simulator._metrics.figures import Figure, Unit, quantity_of
from simulator._metrics.parties import PARTY_RATES
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model.design import Design
from simulator._model.game import Game
from simulator._model.learned import CASUAL, NOVICE, Learned
from simulator._model.parsing import as_list, spell
from simulator._model.strategy import Strategy
from simulator._present import numbers, words
from simulator._sheets.names import key_of, plain_key

_PLURAL = re.compile(r"([a-z]+ed )?(dice|[a-z]*[^\Wsui]s)\b(?!')")
_PARTS_OF_DICE = {"count": "number of dice in", "sides": "sides of the dice in", "bonus": "bonus on"}
_LEVELS = {
    NOVICE: "looks one step ahead, likes what scores at once, and often misjudges close options",
    CASUAL: "looks one step ahead, and now and then misjudges close options",
}
UNIT_NAMES = {Unit.WINS: "wins in 100", Unit.POINTS: "points", Unit.TURNS: "turns saved"}


def spaced(name: object) -> str:
    return spell(name).replace("_", " ")


def party(figure: Figure) -> str:
    """Its role or team. A name from a sheet stands as it is, and a plain word in quotes."""
    who = figure.who or ""
    name = f"“{spaced(who)}”" if who[:1].islower() else who
    return f"the team {name}" if figure.metric == TEAM_WIN_RATE else name


def choice_told(design: Design, choice: str) -> str:
    """In quotes, and without the "or None" that its description has for programmers."""
    doc = re.sub(r",? or None$", "", _head(design.game._choices[choice].doc))
    return f"“{doc or spaced(choice)}”"


def is_plural(doc: str) -> bool:
    """Whether a number can stand before it, as in "extra rolls"."""
    return bool(_PLURAL.match(doc))


def _head(doc: str) -> str:
    """A description without its remarks."""
    return re.split(r"[:;(]|\. ", " ".join(doc.split()))[0].strip(" .")


@dataclass(frozen=True)
class Terms:
    """A game's own words, by name. They are saved with a result. Where they lack, the name serves, with spaces."""

    events: dict[str, str] = field(default_factory=dict)  # Those of the mechanics first.
    peaks: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # By option, and by value as typed.
    mechanics: dict[str, str] = field(default_factory=dict)
    bots: dict[str, str] = field(default_factory=dict)  # How each plays, as in "always rolls".
    parties: list[str] = field(default_factory=list)  # "role" and "team", if the game has those.
    by_seat: bool = False  # Whether roles or teams go with the seats, whose wins then say nothing of the order.
    unit: str = ""  # What an option's worth is measured in, if the result has figures for options.
    offers: dict[str, dict[str, str]] = field(default_factory=dict)  # By choice and option, unless it is a plain card.

    @classmethod
    def of(cls, designs: Sequence[Design]) -> Self:
        game, events = designs[0].game, {name: event for design in designs for name, event in design.events.items()}
        firsts = [mechanic.event for mechanic in game.mechanics.values()]
        events = dict(sorted(events.items(), key=lambda item: item[0] not in firsts))
        docs, options = Counter(event.doc for event in events.values()), game.rules._options
        option_docs = Counter(_head(option.doc) for option in options.values())
        cells = {
            name: design.plan.cells(name)[0].doc for design in designs for name in design.plan.options if "." in name
        }
        strategies = {id(strategy): strategy for design in designs for strategy in design.line_up}
        return cls(
            events={
                name: (event.doc if docs[event.doc] == 1 else f"{event.doc} ({spaced(name)})") if event.doc else ""
                for name, event in events.items()
            },
            peaks={name: peak.doc for name, peak in game.peaks.items()},
            options={name: _head(o.doc) if option_docs[_head(o.doc)] == 1 else "" for name, o in options.items()}
            | cells,
            values=words_for_values(game),
            mechanics={name: mechanic.doc for name, mechanic in game.mechanics.items()},
            parties=[name for name in ("role", "team") if getattr(game._features_, name)],
            by_seat=not designs[0].are_seats_alike,
            bots={repr(strategy): how_it_plays(strategy) for strategy in strategies.values()} if game._choices else {},
        )

    def with_options(self, figures: Iterable[Figure]) -> Self:
        offers = list(dict.fromkeys(figure.offer for figure in figures if figure.offer))
        uses, names = Counter(offer.option for offer in offers), dict[str, dict[str, str]]()
        for offer in offers:
            is_word = offer.option.isidentifier() and offer.option not in ("True", "False", "None")
            name = spaced(offer.option.lower() if offer.option.isupper() else offer.option)
            name = offer.option if offer.table else {"True": "yes", "False": "no", "None": "none"}.get(name, name)
            if uses[offer.option] > 1 or not (offer.table or is_word):
                name = f"{spaced(offer.choice)}: {name}"
            if name != offer.option or not offer.table:
                names.setdefault(offer.choice, {})[offer.option] = name
        return replace(self, unit=str(offers[0].unit) if offers else "", offers=names)

    def offer(self, figure: Figure) -> str:
        assert figure.offer
        return self.offers.get(figure.offer.choice, {}).get(figure.offer.option, figure.offer.option)

    def offer_in_prose(self, figure: Figure) -> str:
        """A name from a sheet stands as it is, and anything else in quotes."""
        assert figure.offer
        name = self.offer(figure)
        return f"“{name}”" if figure.offer.option in self.offers.get(figure.offer.choice, {}) else name

    def quantity(self, metric: str) -> Quantity:
        return Quantity.NUMBER if metric in self.events else quantity_of(metric, self.unit)

    def event(self, name: str) -> str:
        return self.events.get(name) or spaced(name)

    def mechanic(self, name: str) -> str:
        return self.mechanics.get(name) or spaced(name)

    def does(self, mechanic: str) -> str:
        return "do" if is_plural(self.mechanic(mechanic).removeprefix("the ")) else "does"

    def figure(self, figure: Figure) -> str:
        """What a figure measures and whose it is, to follow "the"."""
        if figure.offer:
            return self.metric(figure.metric, option=self.offer_in_prose(figure))
        if figure.who is None:
            return self.metric(figure.metric, figure.seat)
        return f"{'share of wins' if figure.metric in PARTY_RATES else self.metric(figure.metric)} of {party(figure)}"

    def heading_of(self, figure: Figure) -> str:
        if figure.who is None:
            return self.heading(figure.metric, figure.seat)
        name = f"team {spaced(figure.who)}" if figure.metric == TEAM_WIN_RATE else spaced(figure.who)
        return f"{name} wins" if figure.metric in PARTY_RATES else f"{self.heading(figure.metric)}, {name}"

    def metric(self, metric: str, seat: int | None = None, option: str = "an option") -> str:
        """What a metric measures, to follow "the"."""
        return self._label_and_heading(metric, option)[0] + (f" of seat {seat}" if seat else "")

    def heading(self, metric: str, seat: int | None = None, with_unit: bool = True) -> str:
        if seat and metric == WIN_RATE:
            return f"seat {seat} wins"
        name = self._label_and_heading(metric)[1]
        if with_unit and metric not in self.events:
            unit = {Quantity.GAP: Unit.WINS, Quantity.OUTCOME: self.unit}.get(definition_of(metric).unit)
            name += f" ({UNIT_NAMES[Unit(unit)]})" if unit else ""
        return f"{name}, seat {seat}" if seat else name

    def _label_and_heading(self, metric: str, option: str = "") -> tuple[str, str]:
        if metric in self.events:
            doc = self.event(metric)
            return f"number of {doc} in a game" if is_plural(doc) else f"count of “{doc}” in a game", doc
        if metric == TEAM_WIN_RATE and "team" in self.parties:
            return "share of wins of a team", "a team wins"
        definition, docs = definition_of(metric), {"peak": self.peaks, "event": self.events}
        blanks = {blank: docs.get(blank, {}).get(name) or spaced(name) for blank, name in definition.parts.items()}
        label = definition.label.format(option=option, **blanks) or spaced(metric)
        return label, definition.heading or label

    def bot(self, name: object) -> str:
        """For a table. `name` is as typed, as in cautious:limit=5."""
        strategy, *settings = str(name).split(":")
        return spaced(strategy) + (
            f" ({', '.join(spaced(each).replace('=', ' ') for each in settings)})" if settings else ""
        )

    def defined_bot(self, name: object) -> str:
        plays = self.bots.get(str(name))
        return f"“{self.bot(name)}” ({plays})" if plays else f"“{self.bot(name)}”"

    def name(self, name: str) -> str:
        """The words for an option, a cell, a parameter, or anything else that can be varied."""
        if self._is_part_of_dice(name):
            whole, _, part = name.rpartition(".")
            return f"{_PARTS_OF_DICE[part]} " + (f"the {self.name(whole)}" if "." in whole else f"“{self.name(whole)}”")
        if name.count(".") > 1:
            row, _, column = name.partition(".")[2].rpartition(".")
            return self._of_cell(name) or f"{spaced(column)} of {spaced(row)}"
        if "." in name:
            owner, _, parameter = name.rpartition(".")
            return f"“{spaced(parameter)}” of the bot “{spaced(owner)}”"
        ours = {"strategy": "bot", "mistakes": "choices made at random"}
        return ours.get(name) or self.options.get(name) or spaced(name)

    def _of_cell(self, name: str) -> str:
        """It may be typed in any case and spacing."""
        table, _, rest = name.partition(".")
        row, _, column = rest.rpartition(".")
        docs = (self.options.get(f"{table}.{key}.{column}") for key in (row, key_of(row), plain_key(row)))
        return next(filter(None, docs), "")

    def _is_part_of_dice(self, name: str) -> bool:
        """As opposed to a column called bonus, in a row whose name has a dot."""
        whole, _, part = name.rpartition(".")
        is_in_a_cell = whole.count(".") > 1 and not self._of_cell(name)
        return part in _PARTS_OF_DICE and (is_in_a_cell or whole in self.options)

    def value(self, name: str, value: object) -> str:
        """A setting's value, to stand under its name in a table."""
        if value is None:
            return "-"
        if name in ("strategy", "opponent"):
            return ", ".join(map(self.bot, str(value).split(",")))
        if name == "mistakes":
            return ", ".join(numbers.percent_as_given(float(chance)) for chance in spell(value).split(","))
        if phrase := self.values.get(name, {}).get(spell(value)):
            return phrase
        if isinstance(value, bool):
            return "yes" if value else "no"
        return spell(value) if "." in spell(value) else spaced(value)  # A file keeps its name.

    def setting(self, name: str, value: object) -> str:
        """A name with its value, to follow "with"."""
        told, doc = self.value(name, value), self.name(name)
        if name == "players":
            return f"{value} {'player' if value == 1 else 'players'}"
        if name == "strategy":
            bots = [f"“{self.bot(strategy)}”" for strategy in str(value).split(",")]
            return f"all playing {bots[0]}" if len(set(bots)) == 1 else f"the seats playing {', '.join(bots)}"
        if name == "roles" and "role" in self.parties:
            return f"the roles {', '.join(map(spaced, str(value).split(',')))} in that order"
        if name.count(".") > 1 and value is None:
            return f"the {doc} left empty"
        if name.count(".") > 1 or self._is_part_of_dice(name):
            return f"the {doc} at {told}"
        if name == "mistakes":
            return f"{told} of choices made at random" + (", by seat" if len(as_list(value)) > 1 else "")
        if spell(value) in self.values.get(name, {}):
            return told
        if type(value) is int and self.options.get(name) and is_plural(doc):
            return f"{value:,} {doc}" if value != 1 else f"1 {singular(doc)}"
        return f"{doc if '.' in name else f'“{doc}”'} set to {told}"

    def by_players(self, name: str, values: Mapping[int, object]) -> str:
        """A setting that may differ by player count."""
        if len(set(values.values())) == 1:
            return self.setting(name, next(iter(values.values())))
        told = words.by_players({count: self.value(name, value) for count, value in values.items()})
        return f"“{self.name(name)}” set to {told}"

    def settings(self, values: Mapping[str, object]) -> str:
        told = (
            name for name, value in values.items() if value is not None or name.count(".") > 1
        )  # A cell may be None.
        return words.listing(self.setting(name, values[name]) for name in told)


def words_for_values(game: type[Game]) -> dict[str, dict[str, str]]:
    return {name: dict(option._words) for name, option in game.rules._options.items() if option._words}


def singular(doc: str) -> str:
    def one(match: re.Match[str]) -> str:
        return "die" if match[0] == "dice" else re.sub("ies$", "y", match[0]).removesuffix("s")

    return _PLURAL.sub(one, doc, count=1)


def how_it_plays(strategy: Strategy) -> str:
    """The first sentence of its docstring, with the values of the parameters that it names in backticks."""
    if isinstance(strategy, Learned) and strategy.level in _LEVELS:
        return _LEVELS[strategy.level]
    doc = words.first_sentence(" ".join(inspect.cleandoc(type(strategy).__doc__ or "").split()))
    parameters = strategy._parameters()
    return words.mid_sentence(re.sub(r"`(\w+)`", lambda name: spaced(parameters.get(name[1], name[1])), doc))
