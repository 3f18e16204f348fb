"""A study: the TOML file that a designer keeps beside their game. All of it is checked before any game is played."""

import copy
import os
import re
import tomllib
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from simulator import _inputs
from simulator._analysis import grid
from simulator._analysis.outline import Outline, intro_of, sections_of
from simulator._analysis.settings import Settings
from simulator._analysis.targets import Bounds, Targets, need_detail
from simulator._engine.session import Session
from simulator._errors import FairdiceError, unknown
from simulator._model.catalogue import Catalogue, split_strategies
from simulator._model.design import MOST_GAMES, Design, Plan, changed_options, is_within_option, tables_of
from simulator._model.dice_parts import is_dice_option, split_part
from simulator._model.learned import MOST_EFFORT
from simulator._model.options import Option
from simulator._model.parsing import as_list, real_number, whole_number
from simulator._model.strategy import Strategy
from simulator._model.tables import Table
from simulator._nesting import nesting
from simulator._sheets.text import decoded, encoding_of

_PLAIN_KEYS = ("strategy", "roles", "seconds_per_turn", "games", "seed", "max_turns")
_TABLES = ("rules", "sweep", "targets", "report")
_KEYS = ("title", "game", "players", "mistakes", *_PLAIN_KEYS, "max_games", "effort", *_TABLES)
_ENDS = ("min", "max", "max_increase", "max_decrease")
_MOST_LEVELS = 20
_MORE_GAMES = 16  # By default `check` plays up to so many times `games`.


@dataclass(frozen=True)
class _Beside:
    """A path in a study. It shows as it was typed, so that a report is the same in any folder."""

    folder: Path
    typed: str

    def __fspath__(self) -> str:
        return os.fspath(self.folder / Path(self.typed.replace("\\", "/")).expanduser())

    def exists(self) -> bool:
        return os.path.lexists(self)

    def __str__(self) -> str:
        return self.typed


def _dotted(table: Mapping[str, Any], within: Container[str] | None = None) -> dict[str, Any]:
    """TOML reads strategy.parameter and cards.mine.cost as tables. `within` limits this to some first names."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict) and (within is None or (name in within and "rows" not in value)):
            flat |= {f"{name}.{rest}": inner for rest, inner in _dotted(value).items()}
        else:
            flat[name] = value
    return flat


def _by_target(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads cards.worth as a table in a table."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        is_scope = isinstance(value, dict) and value and all(isinstance(inner, dict) for inner in value.values())
        flat |= {f"{name}.{rest}": inner for rest, inner in _by_target(value).items()} if is_scope else {name: value}
    return flat


def is_study(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith(".toml")


class Study:
    """From a file, or from a game alone. `given` are the command's own settings, which come before the file's."""

    def __init__(self, source: Any, given: Mapping[str, Any], all_usual_counts: bool = False) -> None:
        """`all_usual_counts` applies where no player counts are named."""
        self.file = Path(source).expanduser() if is_study(source) else None
        self._text, self._folder = "", self.file.parent if self.file else Path()
        data = self._read() if self.file else {"game": source}
        with self._at("game"):
            self._catalogue = Catalogue(self._beside(data["game"]) if self.file else source)
        self.title = str(data.get("title", self._catalogue.game.title))
        self.study_only_keys = {key: data[key] for key in ("title", "max_games", "effort", "report") if key in data}

        rules = dict(self._table(data.get("rules", {}), "rules"))
        by_players = self._table(rules.pop("players", {}), "rules", "players")
        self.settings = self._settings(data, self._options(rules, "rules"), given)
        self.has_default_games = self.settings.has_default_games  # Also after `pace`.
        self._by_players = self._rules_by_players(by_players, overridden=given.get("rules", {}))
        plan = self.settings.plan
        with self._at("players", typed="players" in given):
            usual = self._usual_counts() if all_usual_counts else [plan.players]
            counts = as_list(given.get("players", data.get("players"))) or usual
            self.players = sorted({plan.changed({"players": count}).players for count in counts})
        with self._at("mistakes", typed="mistakes" in given):
            levels = as_list(given.get("mistakes", data.get("mistakes"))) or [0]
            self.mistakes = sorted({real_number("mistakes", level, 0, 1) for level in levels})
        with self._at("max_games"):
            self._max_games = whole_number("max_games", data["max_games"], 1, MOST_GAMES) if "max_games" in data else 0
        with self._at("effort", typed="effort" in given):
            effort = given.get("effort", data.get("effort"))
            self.effort = None if effort is None else real_number("effort", effort, 0, MOST_EFFORT)
        self._designs: dict[tuple[int, float], Design] = {}
        with self._at("rules"):
            designs = [self.design(count, self.mistakes[0]) for count in self.players]
        self.targets = self._targets(self._table(data.get("targets", {}), "targets"))
        if self._need_detail(designs):
            self.settings = replace(self.settings, detail=True)
        self.sweeps = self._sweeps(data.get("sweep", []))
        self.outline = self._outline(self._table(data.get("report", {}), "report"))

    @property
    def max_games(self) -> int:
        return max(self._max_games or min(_MORE_GAMES * self.settings.games, MOST_GAMES), self.settings.games)

    def pace(self, session: Session) -> None:
        """Where a learned bot plays, it starts from the main table and sets the default number of games."""
        main = self.design(self.main_players, self.mistakes[0])
        from simulator._analysis.bot_pool import paced, pool_of

        pool_of(session).start_from(main.plan)
        self.settings = paced(session, self.settings, [main])

    def played_by(self, strategy: Strategy) -> Self:
        other = copy.copy(self)
        other.settings, other._designs = self.settings.played_by(strategy), {}
        return other

    def plan(self, players: object, level: float = 0) -> Plan:
        plan = self.settings.plan.changed({"players": players})
        return replace(plan.changed(self._by_players.get(plan.players, {})), mistakes=(level,))

    def design(self, players: int, level: float) -> Design:
        if (players, level) not in self._designs:
            self._designs[players, level] = self.plan(players, level).design()
        return self._designs[players, level]

    @property
    def main_players(self) -> int:
        default = self._catalogue.game._seats._default
        return default if default in self.players else self.players[-1]

    @property
    def main_level(self) -> float:
        """Of mistakes. A game without choices has none."""
        return self.mistakes[0] if self._catalogue.game._choices else 0

    @property
    def rules_by_players(self) -> list[str]:
        """The options that depend on the number of players."""
        return list(dict.fromkeys(name for options in self._by_players.values() for name in options))

    @property
    def changed_options(self) -> dict[str, Option[Any]]:
        """The options that differ from the printed rules, for any number of players."""
        designs = (self.design(count, 0) for count in self.players)
        return {name: option for design in designs for name, option in changed_options(design).items()}

    @property
    def bounds(self) -> Targets:
        return {metric: Bounds(ends.get("min"), ends.get("max")) for metric, ends in self.targets.items()}

    @property
    def delta_bounds(self) -> Targets:
        """The targets on differences from an older version."""
        return {
            metric: Bounds(-ends["max_decrease"] if "max_decrease" in ends else None, ends.get("max_increase"))
            for metric, ends in self.targets.items()
        }

    def _usual_counts(self) -> list[int]:
        """The table sizes that a box would name."""
        plan, seats = self.settings.plan, self._catalogue.game._seats
        if len(plan.strategies) > 1 or plan.roles or plan.players == 1:
            return [plan.players]
        roles = plan.design().role_names if plan.game._features_.role and plan.design().are_seats_alike else []
        return [*range(max(seats._fewest, 2), min(seats._most, 4, len(roles) or 4) + 1), plan.players]

    def _read(self) -> dict[str, Any]:
        assert self.file
        too_deep = FairdiceError(
            f"{self.file} nests lists or tables more than {_MOST_LEVELS} deep. Check its brackets and dotted keys."
        )
        _inputs.note(self.file, "the study")
        try:
            content = self.file.read_bytes()
            text = decoded(content, encoding_of(content), str(self.file))
            self._text = text.replace("\r\n", "\n").replace("\r", "\n")
            data = tomllib.loads(self._text)
        except OSError as error:
            raise FairdiceError(f"Cannot read the study '{self.file}': {error.strerror}. Check the path.") from None
        except RecursionError:
            raise too_deep from None
        except tomllib.TOMLDecodeError as error:
            is_about_backslash = "\\" in self._text and ("escape" in str(error).lower() or "hex" in str(error))
            hint = " In a path, write / for \\." if is_about_backslash else ""
            raise FairdiceError(f"{self.file} is not valid TOML: {error}.{hint}") from None
        except FairdiceError:
            raise
        except ValueError:  # Python reads no more than 4,300 digits.
            raise FairdiceError(f"{self.file} has a number with thousands of digits. Shorten it.") from None
        if nesting(data) > _MOST_LEVELS:
            raise too_deep
        for key in data:
            with self._at(key):
                if key not in _KEYS:
                    raise unknown("key", key, _KEYS)
        if not isinstance(data.get("game"), str):
            raise FairdiceError(f'{self.file} must name its game, as in game = "my_game.py".')
        return data

    @contextmanager
    def _at(self, *keys: str, typed: bool = False) -> Iterator[None]:
        """Gives an error the place of a key in the file."""
        try:
            yield
        except FairdiceError as error:
            if not self.file or typed:
                raise
            lines, number = self._text.split("\n"), 0
            for key in keys:
                pattern = re.compile(rf"""^[^#]*?(?<![\w-])["']?{re.escape(key)}["']?\s*[=.\]]""")
                number = next(
                    (at + 1 for at in range(max(number - 1, 0), len(lines)) if pattern.match(lines[at])), number
                )
            place = f"{self.file}, line {number} ({'.'.join(keys)})" if number else self.file
            raise FairdiceError(f"{place}: {error}") from None

    def _table(self, value: Any, *keys: str) -> Mapping[str, Any]:
        if isinstance(value, dict):
            return value
        if keys[0] == "targets" and keys[1:]:
            example = "{ min = 1, max = 2 }"
        else:
            example = f"[{'.'.join(keys)}.4]" if keys[-1] == "players" else f"[{'.'.join(keys)}]"
        with self._at(*keys):
            raise FairdiceError(f"This must be a table, as in {example}.")

    def _beside(self, reference: str) -> str:
        file, ending, rest = reference.strip().partition(".py")
        if not ending and "." in reference and _Beside(self._folder, reference).exists():  # A saved bot.
            return os.fspath(_Beside(self._folder, reference))
        return os.fspath(_Beside(self._folder, file + ending)) + rest if ending else reference

    def _strategies(self, given: Any) -> list[Any]:
        seats = split_strategies(given) if isinstance(given, str) else as_list(given)
        return [self._beside(seat) if isinstance(seat, str) else seat for seat in seats]

    def _value(self, name: str, value: Any) -> Any:
        option = self._catalogue.game.rules._options.get(name)
        if not (option and option._is_file and isinstance(value, str)):
            return value
        return _Beside(self._folder, value) if isinstance(option, Table) or value != str(option.default) else value

    def _options(self, values: Mapping[str, Any], *keys: str) -> dict[str, Any]:
        options: dict[str, Any] = {}
        rules = self._catalogue.game.rules
        dice = [name for name in rules._options if is_dice_option(rules, name)]
        for name, value in _dotted(values, [*tables_of(rules), *dice]).items():
            with self._at(*keys, *name.split(".")):
                if is_within_option(rules, name):
                    Plan.of(self._catalogue, rules={**options, name: value})
                    options[name] = value
                else:
                    options[name] = rules._parse(name, self._value(name, value))
        return options

    def _settings(self, data: Mapping[str, Any], rules: Mapping[str, object], given: Mapping[str, Any]) -> Settings:
        from_file = {name: data[name] for name in _PLAIN_KEYS if name in data and name not in given}
        if "strategy" in from_file:
            from_file["strategy"] = self._strategies(from_file["strategy"])
        if "precision" in given:
            from_file.pop("games", None)
        for name, value in from_file.items():  # One by one, so that a fault gets its line.
            with self._at(name):
                Settings.of(self._catalogue, {name: value})
        typed = {name: value for name, value in given.items() if name not in ("players", "mistakes")}
        rules = self._without(rules, given.get("rules", {})) | dict(given.get("rules", {}))
        return Settings.of(self._catalogue, {**from_file, **typed, "rules": rules})

    def _without(self, options: Mapping[str, object], overridden: Container[str]) -> dict[str, object]:
        """Dice that are given whole also override the file's parts of them."""
        wholes = {name: split_part(self._catalogue.game.rules, name)[0] for name in options}
        return {name: options[name] for name in options if name not in overridden and wholes[name] not in overridden}

    def _rules_by_players(self, tables: Mapping[str, Any], overridden: Container[str]) -> dict[int, dict[str, object]]:
        by_players = {}
        for count, table in tables.items():
            keys = "rules", "players", count
            with self._at(*keys):
                players = self.settings.plan.changed({"players": count}).players
            options = self._options(self._table(table, *keys), *keys)
            by_players[players] = self._without(options, overridden)
        return by_players

    def _targets(self, table: Mapping[str, Any]) -> dict[str, dict[str, float]]:
        targets: dict[str, dict[str, float]] = {}
        for metric, ends in _by_target(table).items():
            targets[metric] = {}
            for end, value in self._table(ends, "targets", metric).items():
                with self._at("targets", metric, end):
                    if end not in _ENDS:
                        raise unknown("key", end, _ENDS)
                    targets[metric][end] = real_number(end, value, 0 if "_" in end else -(10**12), 10**12)
            with self._at("targets", metric):
                if not ends:
                    raise FairdiceError(f"A target needs one of {', '.join(_ENDS)}.")
        return targets

    def _need_detail(self, designs: list[Design]) -> bool:
        needed = False
        for metric, ends in self.targets.items():
            largest_delta = max(ends.get("max_increase", 0), ends.get("max_decrease", 0))
            with self._at("targets", metric):
                for bounds in (Bounds(high=largest_delta), self.bounds[metric]):
                    needed |= need_detail({metric: bounds}, designs)
        return needed

    def _sweeps(self, tables: Any) -> list[dict[str, Any]]:
        sweeps = []
        for table in tables if isinstance(tables, list) else [tables]:
            vary = _dotted(self._table(table, "sweep"))
            for name, values in vary.items():
                if name == "strategy":
                    vary[name] = self._strategies(values)
                elif getattr(self._catalogue.game.rules._options.get(name), "_is_file", False):
                    vary[name] = [self._value(name, value) for value in as_list(values)]
            plan = grid.with_owner(self.settings.plan, vary, strategy_given=False)
            for name in vary:
                with self._at("sweep", *name.split(".")):
                    grid.axes(plan, {other: values for other, values in vary.items() if other in (name, "strategy")})
            with self._at("sweep"):
                grid.axes(plan, vary)
            sweeps.append(vary)
        return sweeps

    def _outline(self, table: Mapping[str, object]) -> Outline:
        readers, parts = {"intro": intro_of, "sections": sections_of}, {}
        for key, value in table.items():
            with self._at("report", key):
                if key not in readers:
                    raise unknown("key", key, readers)
                parts[key] = readers[key](value)
        return Outline(**parts)
