"""A design: one game under one set of rules, with a strategy in each seat. It is all that the engine needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simulator._errors import FairdiceError, SenselessRules, unknown
from simulator._model.catalogue import Catalogue
from simulator._model.events import NamedEvent, events_in
from simulator._model.game import Game
from simulator._model.options import Option, Rules
from simulator._model.parsing import as_list, real_number, spell, whole_number
from simulator._model.referee import CERTAIN
from simulator._model.schema import FIRST_LEAF, Layout
from simulator._model.strategy import Strategy

MOST_TURNS = MOST_CELLS = 1_000_000
MOST_GAMES = 10**13


@dataclass(frozen=True)
class Plan:
    """A design as the user gave it, not yet checked as a whole. Changes are made here."""

    catalogue: Catalogue
    players: int
    options: Mapping[str, Any]
    strategies: tuple[Strategy, ...]
    mistakes: tuple[float, ...]
    max_turns: int

    @classmethod
    def of(
        cls,
        game: Any,
        players: Any = None,
        strategy: Any = None,
        rules: Mapping[str, Any] | None = None,
        mistakes: Any = 0,
        max_turns: Any = 10_000,
    ) -> "Plan":
        catalogue = game if isinstance(game, Catalogue) else Catalogue(game)
        if not isinstance(rules, Mapping | None):
            raise FairdiceError('rules must be a dict of options, as in rules={"goal": 7}.')
        options = {name: catalogue.game.rules._parse(name, value) for name, value in (rules or {}).items()}
        strategies, chances = catalogue.line_up(strategy), _mistakes(mistakes)
        if players is None:
            listed = max(len(strategies), len(chances))
            players = listed if listed > 1 else catalogue.game._seats._default
        turns = whole_number("max_turns", max_turns, 1, MOST_TURNS)
        return cls(catalogue, _players(catalogue.game, players), options, strategies, chances, turns)

    @property
    def game(self) -> type[Game]:
        return self.catalogue.game

    def changed(self, changes: Mapping[str, Any]) -> "Plan":
        """With other options, `players`, `strategy`, `mistakes` or strategy parameters such as `guarded.at`."""
        plan = self
        for name in sorted(changes, key=lambda name: "." in name):  # Parameters apply to the new line-up.
            plan = plan._changed(name, changes[name])
        return plan

    def _changed(self, name: str, value: Any) -> "Plan":
        if name == "players":
            return replace(self, players=_players(self.game, value))
        if name == "strategy":
            return replace(self, strategies=self.catalogue.line_up(value))
        if name == "mistakes":
            return replace(self, mistakes=_mistakes(value))
        if "." in name:
            owner, _, parameter = name.rpartition(".")
            if not any(self._answers_to(strategy, owner) for strategy in self.strategies):
                raise NobodyPlays(f"Nobody plays '{owner}', so {name} would change nothing. Add --strategy {owner}.")
            line_up = [s._with(parameter, value) if self._answers_to(s, owner) else s for s in self.strategies]
            return replace(self, strategies=tuple(line_up))
        if name not in self.game.rules._options:
            raise unknown("option", name, [*self.game.rules._options, "players", "strategy", "mistakes"])
        return replace(self, options={**self.options, name: self.game.rules._parse(name, value)})

    def _answers_to(self, strategy: Strategy, name: str) -> bool:
        return name in (strategy.name, type(strategy).__name__)

    def value_of(self, name: str) -> Any:
        """What a name that can be varied is set to, as it stands in a table."""
        if name == "players":
            return self.players
        if name == "strategy":
            return spell([repr(strategy) for strategy in self.strategies])
        if name == "mistakes":
            return self.mistakes[0] if len(self.mistakes) == 1 else spell(self.mistakes)
        if "." in name:
            owner, _, parameter = name.rpartition(".")
            return next((getattr(s, parameter) for s in self.strategies if self._answers_to(s, owner)), None)
        value = self.options.get(name, self.game.rules._options[name].default)
        return value if isinstance(value, int | float | str) else str(value)

    def stored(self, name: str) -> Any:
        """Like `value_of`, but complete: JSON from which the same can be played again."""
        if name == "strategy":
            references = [self.catalogue.reference_to(strategy) for strategy in self.strategies]
            return references[0] if len(set(references)) == 1 else references
        if name == "mistakes":
            return self.mistakes[0] if len(set(self.mistakes)) == 1 else list(self.mistakes)
        option = self.game.rules._options.get(name)
        return option._stored(self.options.get(name, option.default)) if option else self.value_of(name)

    def settings(self) -> dict[str, Any]:
        """As JSON, with the keywords of `run`."""
        return {
            "game": self.catalogue.reference,
            **{name: self.stored(name) for name in ("players", "strategy", "mistakes")},
            "rules": {name: self.stored(name) for name in self.game.rules._options},
            "max_turns": self.max_turns,
        }

    def design(self) -> "Design":
        rules = self.game.rules._in_force(self.options, self.players)
        layout = self.catalogue.schema.layout(rules)
        cells = layout.words - FIRST_LEAF
        if cells > MOST_CELLS:
            raise SenselessRules(f"These rules need {cells:,} numbers of state, and the limit is {MOST_CELLS:,}.")
        events = events_in(layout)
        for mechanic in self.game.mechanics.values():
            if mechanic.event and not (mechanic.event in events and events[mechanic.event].by_seat):
                raise unknown("event", mechanic.event, [name for name in events if events[name].by_seat])
        return Design(
            self,
            rules,
            layout,
            events,
            self._each_seat("strategies", self.strategies),
            self._each_seat("chances of mistakes", self.mistakes),
        )

    def playable(self) -> "Design":
        """The design, with its strategies prepared. Raises SenselessRules if these rules or players make no game."""
        design = self.design()
        _ = design.prepared
        return design

    def _each_seat(self, what: str, values: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(values) not in (1, self.players):
            raise SenselessRules(f"{len(values)} {what} for {self.players} players. Give one for all, or one a seat.")
        return values * (self.players // len(values))


class NobodyPlays(FairdiceError):
    """A parameter was set for a strategy that is not at the table."""


@dataclass(frozen=True, eq=False)
class Design:
    plan: Plan
    rules: Rules
    layout: Layout
    events: Mapping[str, NamedEvent]
    line_up: tuple[Strategy, ...]
    mistakes: tuple[float, ...]

    @property
    def game(self) -> type[Game]:
        return self.plan.game

    @property
    def players(self) -> int:
        return self.plan.players

    @property
    def max_turns(self) -> int:
        return self.plan.max_turns

    @property
    def mistake_chances(self) -> list[int]:
        return [round(chance * CERTAIN) for chance in self.mistakes]

    @cached_property
    def prepared(self) -> tuple[Strategy, ...]:
        ready = {id(strategy): strategy for strategy in self.line_up}
        ready = {key: strategy._prepared(self.rules) for key, strategy in ready.items()}
        return tuple(ready[id(strategy)] for strategy in self.line_up)

    def same_as(self, other: "Design") -> bool:
        def traits(design: Design) -> list[Any]:
            line_up = [(type(strategy), repr(vars(strategy) | strategy._parameters())) for strategy in design.line_up]
            return [design.game, design.rules._values(), line_up, design.mistakes, design.max_turns]

        return traits(self) == traits(other)


def _players(game: type[Game], value: Any) -> int:
    return Option(0, min=game._seats._fewest, max=game._seats._most)._parse("players", value)


def _mistakes(value: Any) -> tuple[float, ...]:
    return tuple(real_number("mistakes", chance, 0, 1) for chance in as_list(value)) or (0.0,)
