"""A game's rule options, and the rules in force."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar

from simulator._errors import FairdiceError, SenselessRules, blame, suggest, unknown
from simulator._model import dice_notation
from simulator._model.dice import LARGEST_BONUS, Dice, PastLimits
from simulator._model.outside_play import watched
from simulator._model.parsing import exact_number, real_number, spell, switch, whole_number
from simulator._sheets.reading import KINDS_OF_FILE

T = TypeVar("T")
LARGEST_OPTION = 1_000_000_000
# An option cannot have these names: they are also names in --vary, or columns of a sweep's table.
_SETTINGS = ("players", "strategy", "mistakes")
_TAKEN_NAMES = {*_SETTINGS, "metric", "seat", "value", "low", "high", "games", "rank", "meets", "notes"}


class Option(Generic[T]):
    """A rule that can be set: a whole number, a float, a switch, Dice, or one of some words, as its default is.

    `choices` may be a dict that gives each value words to follow "with", as in {"off": "no storms"}.
    `reading=True` marks a reading of an unclear rule, as opposed to a design knob. A list marks only those values.
    """

    _is_file = False  # Whether its value is read from a file.

    def __init__(
        self,
        default: T,
        doc: str = "",
        *,
        min: float | None = 0,
        max: float | None = None,
        choices: Sequence[T] | Mapping[T, str] = (),
        reading: bool | Sequence[T] = False,
    ) -> None:
        if isinstance(default, Dice):
            if min or max is not None:
                raise FairdiceError(
                    "An Option of Dice takes no min or max. Limit its parts in check(self) of the rules."
                )
            choices, reading = _each_as_dice(choices), _each_as_dice(reading)
        self.default, self.doc, self.choices, self.reading = default, doc, tuple(choices), bool(reading)
        self._readings = list(reading) if isinstance(reading, list | tuple) else []
        named = choices.items() if isinstance(choices, Mapping) else ()
        self._words = {spell(value): words for value, words in named if isinstance(words, str)}
        if isinstance(default, bool) and self._words.keys() == {"true", "false"}:
            self.choices = ()  # It stays a switch, which also takes yes and no.
        self.min = -LARGEST_OPTION if min is None else min
        self.max = LARGEST_OPTION if max is None else max

    def __get__(self, rules: object, owner: type) -> T:
        return self.default  # Rules in force store the value on the instance, which Python finds first.

    def _parse(self, name: str, value: Any) -> Any:
        if isinstance(self.default, Dice):
            value = _dice(name, value)
            if not self.choices:
                return value
        if self.choices:
            by_spelling = {spell(choice).lower(): choice for choice in self.choices}
            if spell(value).strip().lower() not in by_spelling:
                raise FairdiceError(f"{name} cannot be '{value}'. {suggest(value, by_spelling)}")
            return by_spelling[spell(value).strip().lower()]
        if isinstance(self.default, bool):
            return switch(name, value)
        try:
            return (whole_number if isinstance(self.default, int) else real_number)(name, value, self.min, self.max)
        except FairdiceError as error:
            number = exact_number(value)
            if number is not None and not self.min <= number <= self.max:
                raise SenselessRules(str(error)) from None
            raise

    def _check_default(self, name: str) -> None:
        if not (self.choices or self._is_file or isinstance(self.default, int | float | Dice)):
            if isinstance(self.default, str) and dice_notation.has_dice(self.default):
                instead = f"For dice, write Option(Dice({self.default!r}))."
            elif isinstance(self.default, str):
                instead = f"List its words: Option({self.default!r}, choices=[{self.default!r}, ...])."
            else:
                instead = f"Declare an Option for each number, and gather them in a @property called {name}."
            raise FairdiceError(f"The option {name} holds one number, switch or word, not {self.default!r}. {instead}")
        self._parse(f"The default of {name}", self.default)
        for value in self._readings:
            self._parse(f"A reading of {name}", value)

    def _is_default(self, value: object) -> bool:
        return value == self.default

    def _stored(self, value: Any) -> Any:
        """The value as JSON that `_parse` reads back."""
        return str(value) if isinstance(value, Dice) else value

    def _typed(self, value: Any) -> Any:
        """The value as a study file holds it."""
        return self._stored(value)

    def _allowed(self) -> str:
        if self._is_file:
            return KINDS_OF_FILE
        if self.choices:
            return ", ".join(spell(choice) for choice in self.choices)
        if isinstance(self.default, Dice):
            return "dice, such as 2d6+1"
        return "true, false" if isinstance(self.default, bool) else f"{self.min:,} to {self.max:,}"

    def _alternatives(self, value: Any) -> list[Any]:
        """The other readings worth trying."""
        if self._is_file:
            return []
        if self._readings or self.choices or isinstance(value, bool):
            return [other for other in self._readings or self.choices or (True, False) if other != value]
        if isinstance(value, Dice):
            bonuses = (value.bonus - 1, value.bonus + 1)
            return [replace(value, bonus=bonus) for bonus in bonuses if abs(bonus) <= LARGEST_BONUS]
        return [other for other in (value - 1, value + 1) if self.min <= other <= self.max]

    def _table(self, value: Any) -> list[list[Any]] | None:
        """For an option that is read from a file: its value as rows to write to such a file."""
        return None


def _dice(name: str, value: object) -> Dice:
    try:
        dice_notation.read(spell(value))
        return Dice(spell(value))
    except dice_notation.NoDice as advice:
        message = f"{name} must be dice such as {dice_notation.EXAMPLES}, not '{value}'. {advice}"
        raise FairdiceError(message.strip()) from None
    except PastLimits as error:
        raise SenselessRules(f"{name} cannot be '{value}'. {error}") from None


def _each_as_dice(values: Any) -> Any:
    """The choices or readings of an option of Dice, which may be given as text."""
    if isinstance(values, Mapping):
        return {Dice(value): words for value, words in values.items()}
    return values if isinstance(values, bool) else [Dice(value) for value in values]


class Rules:
    """The options of a game. A `@property` here is plain Python, worked out once: use it for tables and sizes."""

    players: int
    _options: ClassVar[dict[str, Option[Any]]] = {}

    def __init_subclass__(cls) -> None:
        collect_options(cls)

    def __setattr__(self, name: str, value: object) -> None:
        raise FairdiceError(f"The rules cannot change during a game. Keep '{name}' in a Count of the game.")

    @cached_property
    def _seated_roles_(self) -> tuple[int, ...]:
        """For each seat the index of its fixed role, or -1 if its role is dealt."""
        return ()

    def check(self) -> None:
        """Raise ValueError, with the reason, if these rules make no sense."""

    def warnings(self) -> list[str]:
        """What a designer should know before trusting results under these rules."""
        return []

    def assumptions(self) -> list[str]:
        """Sentences to show beside every result."""
        return []

    @classmethod
    def _parse(cls, name: str, value: Any) -> Any:
        if name in _SETTINGS:
            raise FairdiceError(f"{name} is not a rule option. Use --{name}.")
        if name not in cls._options and isinstance(getattr(cls, name, None), int | float | str):
            raise FairdiceError(f"To set {name}, declare it as an option: {name} = Option({getattr(cls, name)!r}).")
        if name not in cls._options and isinstance(dice := getattr(cls, name, None), Dice):
            raise FairdiceError(f'To set {name}, declare it as an option: {name} = Option(Dice("{dice}")).')
        if name not in cls._options:
            raise unknown("option", name, cls._options)
        return cls._options[name]._parse(name, value)

    @classmethod
    def _in_force(cls, values: Mapping[str, Any], players: int, roles: tuple[int, ...] = ()) -> Self:
        rules = cls()
        vars(rules).update({name: option.default for name, option in cls._options.items() if name not in values})
        vars(rules).update(players=players, _seated_roles_=roles)
        vars(rules).update({name: cls._parse(name, value) for name, value in values.items()})
        try:
            rules.check()
        except ValueError as error:
            raise SenselessRules(f"These rules make no sense: {error}") from None
        except Exception as error:
            raise FairdiceError(blame(error)) from error
        return rules

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._options}


def collect_options(rules: type[Rules]) -> None:
    """Fills `_options`, including those added with setattr after the class was made."""
    options = {}
    for cls in reversed(rules.__mro__):
        for name, member in list(vars(cls).items()):
            if isinstance(member, Option):
                options[name] = member
            elif name in options and isinstance(member, int | float | str | Dice):  # A subclass's new default.
                options[name] = copy.copy(options[name])
                is_dice = isinstance(options[name].default, Dice)
                options[name].default = _dice(f"The default of {name}", member) if is_dice else member
                setattr(cls, name, options[name])
            else:
                options.pop(name, None)
            if isinstance(member, property) and member.fget and issubclass(cls, Rules):
                once = cached_property(watched(member.fget))
                once.__set_name__(cls, name)
                setattr(cls, name, once)
    for name, option in options.items():
        if name in _TAKEN_NAMES:
            raise FairdiceError(f"An option cannot be called '{name}', a name that fairdice uses. Rename it.")
        option._check_default(name)
    rules._options = options
