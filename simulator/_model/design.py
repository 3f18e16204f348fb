"""A design: one game under one set of rules, with a strategy in each seat. It is all that the engine needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from simulator import _inputs
from simulator._errors import FairdiceError, SenselessRules, suggest, unknown
from simulator._model.bot_slot import Bots, BotSlot
from simulator._model.catalogue import Catalogue
from simulator._model.dice import PARTS
from simulator._model.dice_parts import has_part, is_dice_option, part_option, split_part, with_part
from simulator._model.events import NamedEvent, events_in
from simulator._model.following import with_cells
from simulator._model.game import Game
from simulator._model.interventions import Intervention
from simulator._model.learned import Learned
from simulator._model.options import Option, Rules
from simulator._model.parsing import as_list, real_number, spell, whole_number
from simulator._model.referee import CERTAIN
from simulator._model.roles import Role
from simulator._model.rows import Rows
from simulator._model.schema import FIRST_LEAF, Layout
from simulator._model.strategy import Strategy
from simulator._model.tables import CellOption, Table, cells_named
from simulator._sheets.names import names_of
from simulator._sheets.reading import SHEET_ROLE

MOST_TURNS = MOST_CELLS = 1_000_000
MOST_GAMES = 10**13


@dataclass(frozen=True)
class Plan:
    """The settings as the user gave them. `changed` varies them, and `design` checks them as a whole."""

    catalogue: Catalogue
    players: int
    options: Mapping[str, Any]
    strategies: tuple[Strategy, ...]
    mistakes: tuple[float, ...]
    max_turns: int
    roles: tuple[str, ...] = ()  # One for each seat, or empty if roles are dealt.

    @classmethod
    def of(
        cls,
        game: Any,
        players: Any = None,
        strategy: Any = None,
        rules: Mapping[str, Any] | None = None,
        mistakes: Any = 0,
        max_turns: Any = 10_000,
        roles: Any = None,
    ) -> "Plan":
        catalogue = game if isinstance(game, Catalogue) else Catalogue(game)
        if not isinstance(rules, Mapping | None):
            raise FairdiceError('rules must be a dict of options, as in rules={"goal": 7}.')
        declared, seated = catalogue.game.rules, _roles(catalogue.game, roles)
        inner = {name: value for name, value in (rules or {}).items() if is_within_option(declared, name)}
        options = {name: declared._parse(name, value) for name, value in (rules or {}).items() if name not in inner}
        for file in filter(None, (table._file for table in tables_of(declared).values())):
            _inputs.note(file, SHEET_ROLE)  # Protects the default sheet even if another is played.
        # Read once, so that an edit in the middle of a sweep cannot mix two versions.
        options |= {name: table.default for name, table in tables_of(declared).items() if name not in options}
        strategies, chances = catalogue.line_up(strategy), _mistakes(mistakes)
        if players is None:
            listed = max(len(strategies), len(chances), len(seated))
            players = listed if listed > 1 else catalogue.game._seats._default
        turns = whole_number("max_turns", max_turns, 1, MOST_TURNS)
        plan = cls(catalogue, _players(catalogue.game, players), options, strategies, chances, turns, seated)
        return plan.changed(inner)

    @property
    def game(self) -> type[Game]:
        return self.catalogue.game

    def is_parameter(self, name: str) -> bool:
        """Whether the name is a strategy's parameter, as in cautious.limit."""
        return "." in name and not is_within_option(self.game.rules, name)

    def split_part(self, name: str) -> tuple[str, str]:
        """For a part of dice, as in attack.bonus, the name of all of them and the part. Otherwise the name and ""."""
        return split_part(self.game.rules, name)

    def cells(self, name: str) -> list[CellOption]:
        """For a part of dice, the cells that it is in. Then a * leaves out those that lack the part, if any has it."""
        whole, part = self.split_part(name)
        cells = cells_named(whole, self.options[name.partition(".")[0]])
        return [cell for cell in cells if part and has_part(self.options.get(cell.name, cell.default), part)] or cells

    def option(self, name: str) -> Option[Any] | None:
        """The option, table cell or part of dice with this name."""
        option, part = self._whole_option(name), self.split_part(name)[1]
        return part_option(option, part) if option and part else option

    def _whole_option(self, name: str) -> Option[Any] | None:
        if is_cell(self.game.rules, name):
            return self.cells(name)[0]
        return self.game.rules._options.get(self.split_part(name)[0])

    def rule(self, name: str) -> Any:
        """The value of an option or a cell. A whole table is returned as it was read, without changed cells."""
        option, (whole, part) = self._whole_option(name), self.split_part(name)
        assert option
        whole = option.name if isinstance(option, CellOption) else whole
        is_set = whole in self.options  # Asked first, since a table's default would read its file.
        value = self.options[whole] if is_set else option.default
        return getattr(value, part, None) if part else value

    def changed(self, changes: Mapping[str, Any]) -> "Plan":
        """A copy with other options, `players`, `strategy`, `mistakes` or strategy parameters (`cautious.limit`)."""
        plan = self
        # Parameters apply to the new line-up, cells to the new table, and parts to the new dice.
        for name in sorted(changes, key=lambda name: ("." in name, bool(self.split_part(name)[1]))):
            plan = plan._changed(name, changes[name])
        return plan

    def _changed(self, name: str, value: Any) -> "Plan":
        if name == "players":
            return replace(self, players=_players(self.game, value))
        if name == "strategy":
            return replace(self, strategies=self.catalogue.line_up(value))
        if name == "mistakes":
            return replace(self, mistakes=_mistakes(value))
        if name == "roles" and self.game._features_.role and name not in self.game.rules._options:
            return replace(self, roles=_roles(self.game, value))
        if self.split_part(name)[1]:
            return self._with_part(name, value)
        if is_cell(self.game.rules, name):
            cells = {cell.name: cell._parse(name, value) for cell in self.cells(name)}
            return replace(self, options={**self.options, **cells})
        if "." in name:
            owner, _, parameter = name.rpartition(".")
            if not any(self._answers_to(strategy, owner) for strategy in self.strategies):
                if is_dice_option(self.game.rules, owner):
                    raise NobodyPlays(str(unknown("part of dice", parameter, PARTS)))
                raise NobodyPlays(f"Nobody plays '{owner}', so {name} would change nothing. Add --strategy {owner}.")
            line_up = [s._with(parameter, value) if self._answers_to(s, owner) else s for s in self.strategies]
            return replace(self, strategies=tuple(line_up))
        if name not in self.game.rules._options:
            raise unknown("option", name, [*self.game.rules._options, "players", "strategy", "mistakes"])
        return replace(self, options={**self.options, name: self.game.rules._parse(name, value)})

    def _with_part(self, name: str, value: Any) -> "Plan":
        """The plan keeps whole dice, so that all that tells or saves rules need know no parts."""
        (whole, part), option = self.split_part(name), self.option(name)
        assert option
        number = option._parse(name, value)
        if not is_cell(self.game.rules, name):
            return self._changed(whole, with_part(whole, self.rule(whole), part, number))
        now = {cell.name: self.options.get(cell.name, cell.default) for cell in self.cells(name)}
        changed = {cell: with_part(cell, dice, part, number) for cell, dice in now.items()}
        return replace(self, options={**self.options, **changed})

    def _answers_to(self, strategy: Strategy, name: str) -> bool:
        return name in (strategy.name, type(strategy).__name__)

    def value_of(self, name: str) -> Any:
        """The current value of a name that can be varied, in the form shown in a result's table."""
        if name == "players":
            return self.players
        if name == "strategy":
            return spell([repr(strategy) for strategy in self.strategies])
        if name == "mistakes":
            return self.mistakes[0] if len(self.mistakes) == 1 else spell(self.mistakes)
        if name == "roles" and not self.option(name):
            return spell(self.roles) or None
        if self.is_parameter(name):
            owner, _, parameter = name.rpartition(".")
            return next((getattr(s, parameter) for s in self.strategies if self._answers_to(s, owner)), None)
        value, option = self.rule(name), self.option(name)
        value = option._stored(value) if isinstance(option, CellOption) else value
        return value if isinstance(value, int | float | str | None) else str(value)

    def stored(self, name: str) -> Any:
        """Like `value_of`, but complete: JSON from which the same can be played again."""
        if name == "strategy":
            references = [self.catalogue.reference_to(strategy) for strategy in self.strategies]
            return references[0] if len(set(references)) == 1 else references
        if name == "mistakes":
            return self.mistakes[0] if len(set(self.mistakes)) == 1 else list(self.mistakes)
        option = self.option(name)
        return option._stored(self.rule(name)) if option else self.value_of(name)

    def settings(self) -> dict[str, Any]:
        """The plan as JSON, with the keywords of `run` as keys."""
        return {
            "game": self.catalogue.reference,
            **{name: self.stored(name) for name in ("players", "strategy", "mistakes")},
            "rules": {name: self.stored(name) for name in self.rule_names},
            "max_turns": self.max_turns,
            **({"roles": list(self.roles)} if self.roles else {}),
        }

    @property
    def has_opponents(self) -> bool:
        return self.players > 1 and not self.game.cooperative

    @property
    def rule_names(self) -> list[str]:
        """The names of all options, and of the table cells that have been changed."""
        return [*self.game.rules._options, *(name for name in self.options if "." in name)]

    def values(self) -> dict[str, Any]:
        """The options' values, with the changed cells written into their tables."""
        values = {name: value for name, value in self.options.items() if "." not in name}
        cells: dict[str, dict[tuple[int, str], object]] = {}
        for name in self.options.keys() - values.keys():
            (cell,) = self.cells(name)
            cells.setdefault(cell.table, {})[cell.place] = self.options[name]
        try:
            return values | with_cells({name: values[name] for name in tables_of(self.game.rules)}, cells)
        except ValueError as error:
            raise SenselessRules(f"These rules make no sense: {error}") from None

    def _seated_roles(self, values: Mapping[str, Any]) -> tuple[int, ...]:
        if not self.game._features_.role:
            return ()
        role, (table, words) = self.game._seats._player._fields[self.game._features_.role], self.game._role_
        if table and not isinstance(values.get(table), Rows):
            raise FairdiceError(
                f"Role names '{table}', which is no Table of the rules. {suggest(table, tables_of(self.game.rules))}"
            )
        names = values[table].names if table else names_of(words)
        keys, places = names.keys, [names.meant(name) for name in self.roles]
        for name, place in zip(self.roles, places, strict=True):
            if place is None:
                raise unknown("role", name, keys)
        if self.roles and len(self.roles) != self.players:
            raise SenselessRules(f"Give one role a seat: {self.players} in all, not {len(self.roles)}.")
        if self.roles:
            return tuple(place for place in places if place is not None)
        if isinstance(role, Role) and role._by_seat:
            return tuple(min(seat, len(keys) - 1) for seat in range(self.players))
        if len(keys) < self.players:
            raise SenselessRules(
                f"There are too few roles to deal to {self.players} players: {len(keys)}. Add some, or play with fewer."
            )
        return (-1,) * self.players

    def design(self) -> "Design":
        values = self.values()
        rules = self.game.rules._in_force(values, self.players, self._seated_roles(values))
        layout = self.catalogue.schema.layout(rules)
        cells = layout.words - FIRST_LEAF
        if cells > MOST_CELLS:
            raise SenselessRules(f"These rules need {cells:,} numbers of state, and the limit is {MOST_CELLS:,}.")
        events = events_in(layout)
        for mechanic in self.game.mechanics.values():
            if mechanic.event and not (mechanic.event in events and events[mechanic.event].by_seat):
                raise unknown("event", mechanic.event, [name for name in events if events[name].by_seat])
        line_up = self._each_seat("strategies", self.strategies)
        return Design(self, rules, layout, events, line_up, self._each_seat("chances of mistakes", self.mistakes))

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
    """A parameter was set for a strategy that no seat plays."""


@dataclass(frozen=True, eq=False)
class Design:
    plan: Plan
    rules: Rules
    layout: Layout
    events: Mapping[str, NamedEvent]
    line_up: tuple[Strategy, ...]
    mistakes: tuple[float, ...]
    bot_slot: BotSlot = field(default_factory=BotSlot)
    intervention: Intervention | None = None

    @property
    def game(self) -> type[Game]:
        return self.plan.game

    def with_bots(self, bots: Bots) -> "Design":
        slot = BotSlot()
        slot.bots = bots
        return replace(self, bot_slot=slot)

    @property
    def has_learner(self) -> bool:
        return bool(self.game._choices and self.learned_seats)

    @property
    def is_followed(self) -> bool:
        """Whether its games are told to a follower, which answers for bots or only takes notes."""
        return self.has_learner or self.bot_slot.bots is not None

    @property
    def learned_seats(self) -> list[int]:
        return [seat for seat, strategy in enumerate(self.line_up) if isinstance(strategy, Learned)]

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
    def tables(self) -> dict[str, Rows]:
        return {name: getattr(self.rules, name) for name in tables_of(self.rules)}

    @cached_property
    def role_names(self) -> list[str]:
        role = self.game._seats._player._fields.get(self.game._features_.role)
        return role._names(self.rules) if isinstance(role, Role) else []

    @property
    def are_seats_alike(self) -> bool:
        """False with teams or fixed roles: then a seat's wins say nothing about the order of play."""
        return not self.game._features_.team and all(role < 0 for role in self.rules._seated_roles_)

    @cached_property
    def prepared(self) -> tuple[Strategy, ...]:
        ready = {id(strategy): strategy for strategy in self.line_up}
        ready = {key: strategy._prepared(self.rules) for key, strategy in ready.items()}
        return tuple(ready[id(strategy)] for strategy in self.line_up)

    def same_as(self, other: "Design") -> bool:
        def traits(design: Design) -> list[Any]:
            line_up = [(type(strategy), repr(vars(strategy) | strategy._parameters())) for strategy in design.line_up]
            rules = design.rules._values(), design.rules._seated_roles_
            return [design.game, rules, line_up, design.mistakes, design.max_turns]

        return traits(self) == traits(other)


def changed_options(design: Design) -> dict[str, Option[object]]:
    """The options whose value is not the default."""
    plan = design.plan
    options = ((name, plan.option(name)) for name in plan.rule_names if name in plan.options)
    return {name: option for name, option in options if option and not option._is_default(plan.rule(name))}


def tables_of(rules: Rules) -> dict[str, Table]:
    return {name: option for name, option in rules._options.items() if isinstance(option, Table)}


def is_cell(rules: Rules, name: object) -> bool:
    return isinstance(name, str) and "." in name and isinstance(rules._options.get(name.partition(".")[0]), Table)


def is_within_option(rules: Rules, name: object) -> bool:
    """Whether it names a cell or a part of dice. Those are checked by a plan, since they depend on other values."""
    return is_cell(rules, name) or (isinstance(name, str) and bool(split_part(rules, name)[1]))


def _roles(game: type[Game], value: Any) -> tuple[str, ...]:
    if as_list(value) and not game._features_.role:
        raise FairdiceError(f"{game.title} has no roles to fix. Declare a Role in its Player class, or leave them out.")
    return tuple(str(getattr(role, "_name_", role)) for role in as_list(value))


def _players(game: type[Game], value: Any) -> int:
    return Option(0, min=game._seats._fewest, max=game._seats._most)._parse("players", value)


def _mistakes(value: Any) -> tuple[float, ...]:
    return tuple(real_number("mistakes", chance, 0, 1) for chance in as_list(value)) or (0.0,)
