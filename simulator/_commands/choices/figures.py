"""`choices`: which options are too strong, traps, or never used?"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from simulator._analysis.judge import Judge
from simulator._analysis.settings import Settings
from simulator._commands.choices.combinations import Combinations, combinations_of
from simulator._commands.choices.endless import Endless, endless_turn
from simulator._commands.choices.experiments import Experimenter
from simulator._commands.choices.results import ExperimentResults
from simulator._commands.choices.series import Series
from simulator._commands.choices.verdicts import OptionVerdict, TestedOption, ranked
from simulator._commands.choices.ways import Way, strongest_way
from simulator._engine.experiments import Experiment
from simulator._engine.session import Session
from simulator._errors import FairdiceError, unknown
from simulator._metrics.figures import Unit
from simulator._model.design import Design, Plan
from simulator._model.interventions import BAN, FORCE, PUT
from simulator._model.menus import Entry

_WORK_A_STUDY, _WORK_A_CLOSER_LOOK, _WORK_ON_PAIRS, _WORK_ON_WAYS = 24e9, 12e9, 6e9, 3e9


@dataclass(frozen=True)
class Choices:
    settings: Settings
    design: Design
    judge: Judge | None  # Unless a strategy was named.
    choice: str | None  # If one was named.
    experimenter: Experimenter
    results: ExperimentResults  # Of the first games, which all options had.
    most_games: int  # That any further experiment may have.
    options: list[TestedOption]  # The worst first.
    combinations: Combinations
    way: Way | None
    planned: list[TestedOption]  # Those that a learned bot plans to do without.
    endless: Endless | None

    @property
    def unasked(self) -> list[str]:
        questions, menus = self.results.totals.of_all_seats[PUT], self.experimenter.intervention.menus
        return [choice for choice, menu in menus.items() if not questions[menu.first]]

    def having(self, *verdicts: OptionVerdict) -> list[TestedOption]:
        return [option for option in self.options if option.verdict in verdicts]

    @property
    def misplayed(self) -> list[TestedOption]:
        """The worst first."""
        listed = (option for option in self.options if option.verdict is not OptionVerdict.DETAIL)
        found = [option for option in listed if option.is_misplayed(self.results.step)]
        return sorted(found, key=lambda option: -option.forced.known_value if option.forced else 0)

    @property
    def essential(self) -> list[TestedOption]:
        """Dominant cards that may be meant to be so. Where some are marked as basic, only if none wins without it."""
        found = [each for each in self.having(OptionVerdict.DOMINANT) if each.entry.is_named and each.is_taken_by_all]
        if not self.experimenter.listing.basic:
            return found
        most = 0.8 * self.results.usual if self.results.unit is Unit.WINS else math.inf
        return [option for option in found if option.worth and option.worth.lowest > most]


def check_choice(plan: Plan, choice: str | None) -> None:
    game = plan.game
    if not game._choices:
        raise FairdiceError(
            f"{game.title} offers no choices. To see what a rule or a card does, use impact or compare."
        )
    if choice is not None and choice not in game._choices:
        raise unknown("choice", choice, game._choices)


def play_choices(
    session: Session, settings: Settings, design: Design, judge: Judge | None, choice: str | None
) -> Choices:
    return _studied(session, settings, design, judge, choice, lambda entry: True)


def cards(session: Session, settings: Settings, design: Design, judge: Judge | None) -> Choices:
    """Only the options that are rows of a table, and with no more games than take some seconds."""
    settings = replace(settings, has_default_games=True, precision=None)
    return _studied(session, settings, design, judge, None, lambda entry: bool(entry.table))


def _studied(
    session: Session,
    settings: Settings,
    design: Design,
    judge: Judge | None,
    choice: str | None,
    is_wanted: Callable[[Entry], bool],
) -> Choices:
    experimenter = Experimenter(session, design, [choice] if choice else list(design.game._choices), settings.games)
    numbers = [number for number, entry in enumerate(experimenter.intervention.entries) if is_wanted(entry)]
    series, games = Series(experimenter, design, settings.seed, numbers, (BAN, FORCE)), settings.games
    if settings.precision:
        results, most_games = series.play_until(settings.precision)
    else:
        if settings.has_default_games:
            games = min(experimenter.affordable(series.experiments, _WORK_A_STUDY), games)
        results, most_games = series.results(games), games
    options, games = series.tested(most_games), results.totals.games
    if settings.has_default_games and not settings.precision and games < settings.games:
        options, most_games = series.looked_at_closer(options, games, _WORK_A_CLOSER_LOOK), settings.games
    options = ranked(options)
    pairs, way = combinations_of(series, options, results.step, most_games, _WORK_ON_PAIRS), None
    if design.has_learner and results.unit is Unit.WINS:
        way = strongest_way(series, options, pairs.found, most_games, _WORK_ON_WAYS)
    plans = experimenter.planned(design, series.experiments)
    planned = [option for option in options if Experiment(BAN, (option.number,)) in plans]
    session.progress.show("Looking for a turn without end")
    endless = None if choice else endless_turn(design, settings.seed)
    settings = replace(settings, games=games)
    return Choices(
        settings, design, judge, choice, experimenter, results, most_games, options, pairs, way, planned, endless
    )
