"""What a page lets a designer change, and within which ranges."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import cast

from simulator._errors import FairdiceError, SenselessRules
from simulator._metrics.definitions import Quantity
from simulator._metrics.figures import Unit, quantity_of
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN
from simulator._metrics.options import PICK_RATE, WORTH
from simulator._metrics.parties import ROLE_GAP
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.selection import Selection
from simulator._metrics.wins import SEAT_GAP, SHARED_WIN_RATE, TEAM_WIN_RATE
from simulator._model.cells import AmountOrWord, DiceCell, FreeText, OneWord, is_amount, without_none
from simulator._model.declarations import ABSENT
from simulator._model.design import Design, Plan, is_cell, tables_of
from simulator._model.dice import Dice
from simulator._model.learned import LEVELS, Learned
from simulator._model.options import Option
from simulator._model.parsing import spell
from simulator._model.rows import Rows
from simulator._model.tables import settable_columns
from simulator._present import words
from simulator._present.page_words import bot_label
from simulator._present.terms import Terms, how_it_plays, spaced, words_for_values

Value = bool | int | float | str | None
_MOST_STOPS, _SWEEP_REACH, _QUICK_EFFORT = 20, 4, 0.1
TARGETS = (MINUTES_MEAN, TURNS_MEAN, SEAT_GAP, ROLE_GAP, TEAM_WIN_RATE, SCORE_MEAN, SHARED_WIN_RATE)


@dataclass(frozen=True)
class Word:
    value: Value
    label: str
    doc: str = ""


@dataclass(frozen=True)
class Slider:
    """A sensible range. Any number from `least` to `most` may be typed."""

    low: float
    high: float
    step: float
    least: float
    most: float


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    printed: Value
    base: Value  # Before any edit. It is not the printed one where a study sets it.
    is_reading: bool = False
    slider: Slider | None = None
    choices: list[Word] = field(default_factory=list)
    is_text: bool = False  # Dice, a word, or a number that may be a word.
    bonus: int | None = None  # Of dice.
    suggestions: list[str] = field(default_factory=list)  # For free text: the words of its column.


@dataclass(frozen=True)
class GridCell:
    text: str
    control: Control | None = None
    name: str = ""  # In a table, as in cards.mine.cost.


@dataclass(frozen=True)
class Grid:
    name: str
    label: str
    source: str
    columns: list[str]
    rows: list[list[GridCell]]
    row_names: list[str]  # Empty unless it is a table.


@dataclass(frozen=True)
class Switch:
    """For a mechanic that can be taken away."""

    label: str
    off: dict[str, Value]  # By option or cell.


@dataclass(frozen=True)
class Target:
    metric: str
    label: str
    scale: int  # 100 where the label counts in hundredths.


@dataclass(frozen=True)
class Form:
    title: str
    doc: str
    rules_told: list[str]  # The paragraphs of the game's description.
    players: Control
    mistakes: Control
    line_up: list[str]
    strategies: list[Word]  # Empty for a game without choices.
    switches: list[Switch]
    options: list[Control]
    grids: list[Grid]
    targets: list[Target]
    has_roles: bool
    has_mechanics: bool

    @property
    def rules(self) -> list[Control]:
        """The options, and the cells that can be edited."""
        cells = (cell.control for grid in self.grids for row in grid.rows for cell in row)
        return [*self.options, *filter(None, cells)]


def form_of(plan: Plan, usual_players: int) -> Form:
    """It needs no playable rules, so that senseless ones can be mended."""
    game, terms, seats = plan.game, Terms(values=words_for_values(plan.game)), plan.game._seats
    options = game.rules._options
    players = Slider(seats._fewest, seats._most, 1, seats._fewest, seats._most)
    paragraphs = words.paragraphs(vars(game).get("__doc__"))
    return Form(
        game.title,
        words.first_sentence(paragraphs[0]),
        list(filter(None, paragraphs)),
        Control("players", "Players", usual_players, usual_players, slider=players),
        Control("mistakes", "Careless play", plan.mistakes[0], plan.mistakes[0], slider=Slider(0, 1, 0.05, 0, 1)),
        [plan.catalogue.reference_to(strategy) for strategy in plan.strategies],
        strategies_of(plan),
        _switches(plan),
        [_control(plan, name, option, terms) for name, option in options.items() if not option._is_file],
        [_grid(plan, name, option) for name, option in options.items() if option._is_file],
        _targets(plan, terms),
        bool(game._features_.role),
        bool(game.mechanics),
    )


def strategies_of(plan: Plan) -> list[Word]:
    if not plan.game._choices:
        return []
    catalogue, terms = plan.catalogue, Terms()
    learned = [Learned(level=level, effort=effort) for effort in (1, _QUICK_EFFORT) for level in LEVELS]
    known = [*map(catalogue.strategy, catalogue.strategies), *plan.strategies, *learned]
    named = {catalogue.reference_to(strategy): strategy for strategy in known}
    return [
        Word(name, bot_label(terms.bot(repr(strategy))), words.sentence(how_it_plays(strategy)))
        for name, strategy in named.items()
    ]


def _switches(plan: Plan) -> list[Switch]:
    """Not for a mechanic whose absence is worked out from other rules, changes who plays, or is the printed rule."""
    found, terms = [], Terms(mechanics={name: mechanic.doc for name, mechanic in plan.game.mechanics.items()})
    for name, mechanic in plan.game.mechanics.items():
        changes = next((each for variant, each in mechanic.variants.items() if variant in ABSENT), {})
        if changes and not any(map(callable, changes.values())):
            with suppress(FairdiceError):
                without = plan.changed(changes)
                names = [each for key in changes for each in _names_of(plan, key)]
                options = {key: option for key in names if (option := plan.option(key)) and not option._is_file}
                if len(options) == len(names) and not all(o._is_default(without.rule(k)) for k, o in options.items()):
                    found.append(Switch(words.sentence(terms.mechanic(name)), {k: without.stored(k) for k in names}))
    return found


def _names_of(plan: Plan, name: str) -> list[str]:
    """Of the page's controls that a change sets."""
    return [cell.name for cell in plan.cells(name)] if is_cell(plan.game.rules, name) else [plan.split_part(name)[0]]


def _control(plan: Plan, name: str, option: Option[Value], terms: Terms) -> Control:
    label = words.sentence(" ".join(option.doc.split()) or spaced(name))
    control = Control(name, label, option._stored(option.default), plan.stored(name), option.reading)
    if option.choices or isinstance(option.default, bool):
        values = option.choices or (True, False)
        return replace(control, choices=[Word(option._stored(value), terms.value(name, value)) for value in values])
    if isinstance(value := plan.rule(name), Dice):
        return replace(control, is_text=True, bonus=value.bonus)
    return replace(control, slider=_slider(option, value))


def _slider(option: Option[Value], value: float) -> Slider:
    least, most, is_whole = option.min, option.max, isinstance(option.default, int)
    reach = max(abs(value), 5 if is_whole else 0) or 1
    low, high = max(least, value - reach), min(most, value + reach)
    if most - least <= (_MOST_STOPS if is_whole else 1):
        low, high = least, most
    return Slider(low, high, 1 if is_whole else 10.0 ** math.floor(math.log10((high - low or 1) / 20)), least, most)


def values_to_sweep(plan: Plan, name: str) -> list[Value]:
    """All of an option's values, or some below and above the present one."""
    seats, option = plan.game._seats, plan.option(name)
    if option is None:
        return [*range(seats._fewest, seats._most + 1)] if name == "players" else [0, 0.1, 0.25, 0.5, 0.75, 1]
    value = plan.rule(name)
    if option.choices or isinstance(option.default, bool):
        return [option._stored(choice) for choice in option.choices or (True, False)]
    if isinstance(value, Dice):
        return [str(replace(value, bonus=cast(int, bonus))) for bonus in values_to_sweep(plan, f"{name}.bonus")]
    value = value if is_amount(value) else 0
    step = max(round(abs(value) / 8), 1) if isinstance(value, int) else float(f"{abs(value) / 8 or 0.1:.1g}")
    least = max(option.min, 0) if value >= 0 and "." in name else option.min
    around = (round(value + at * step, 9) for at in range(-_SWEEP_REACH, _SWEEP_REACH + 1))
    return [nearby for nearby in around if least <= nearby <= option.max]


def _grid(plan: Plan, name: str, option: Option[object]) -> Grid:
    value = plan.rule(name)
    header, *lines = option._table(value) or [[]]
    rows = [[GridCell("" if cell == "" else spell(cell)) for cell in line] for line in lines]
    row_names = []
    if name in tables_of(plan.game.rules):
        _add_controls(plan, name, value, rows)
        row_names = [row._name_ for row in value]
    return Grid(name, words.sentence(option.doc or spaced(name)), str(value), [*map(str, header)], rows, row_names)


def _add_controls(plan: Plan, table: str, sheet: Rows, rows: Sequence[list[GridCell]]) -> None:
    for at, (column, kind) in enumerate(sheet.form.kinds.items()):
        for row, key in zip(rows, sheet.keys, strict=True):
            row[at] = GridCell(row[at].text, name=f"{table}.{key}.{column}")
        if column not in settable_columns(sheet):
            continue
        inner, texts = without_none(kind), dict.fromkeys(row[at].text for row in rows)
        for row, cell in zip(rows, plan.cells(f"{table}.*.{column}"), strict=True):
            base = plan.options.get(cell.name, cell.default)
            choices = [Word(True, "yes"), Word(False, "no")] if isinstance(cell.default, bool) else []
            if isinstance(inner, OneWord):
                stored = [cast(Value, inner.to_json(value)) for value in inner.values]
                choices = [
                    *(Word(each, _in_small_letters(each, inner)) for each in stored),
                    *([] if inner is kind else [Word(None, "-")]),
                ]
            control = Control(
                cell.name,
                words.sentence(cell.doc),
                cell._stored(cell.default),
                cell._stored(base),
                choices=choices,
                is_text=isinstance(inner, DiceCell | AmountOrWord | FreeText),
                bonus=base.bonus if isinstance(base, Dice) else None,
                suggestions=list(texts) if isinstance(inner, FreeText) and len(texts) <= _MOST_STOPS else [],
            )
            row[at] = replace(row[at], control=control)


def _in_small_letters(stored: Value, kind: OneWord) -> str:
    """An enum's members are in capitals only for Python's sake."""
    is_member = isinstance(kind.values[0], Enum) and str(stored).isupper()
    return spaced(str(stored).lower() if is_member else stored)


def followed_cells(design: Design) -> dict[str, Value]:
    """The new values of the cells whose formulas have followed a change, by their names."""
    found: dict[str, Value] = {}
    for table, option in tables_of(design.rules).items():
        old, new = design.plan.rule(table), design.tables[table]
        if not old.origin or old is new:
            continue
        keys, (fields, *lines) = list(old.keys), option._table(new)
        for index, column in old.origin.formula_cells.values():
            name, value = f"{table}.{keys[index]}.{column}", getattr(new[index], column)
            if name not in design.plan.options and value != getattr(old[index], column):
                kind, shown = old.form.kinds[column], spell(lines[index][fields.index(column)])
                found[name] = cast(Value, kind.to_json(value)) if column in settable_columns(old) else shown
    return found


def _targets(plan: Plan, terms: Terms) -> list[Target]:
    try:
        present = {metric.name for metric in Selection(plan.design(), detail=False).metrics()}
    except SenselessRules:
        return []
    metrics = [metric for metric in TARGETS if metric in present]
    unit = Unit.WINS if plan.has_opponents else ""
    metrics += [*([WORTH] if unit else []), PICK_RATE] if plan.game._choices else []
    targets = []
    for metric in metrics:
        in_hundredths = {Quantity.SHARE: " (%)", Quantity.GAP: " (wins in 100)"}.get(quantity_of(metric, unit), "")
        targets.append(
            Target(metric, words.sentence(terms.metric(metric)) + in_hundredths, 100 if in_hundredths else 1)
        )
    return targets
