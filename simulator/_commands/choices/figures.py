"""`choices`: which options are too strong, traps, or never used?"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

from simulator._analysis.playing import FIRST_LOOK
from simulator._analysis.settings import Settings
from simulator._commands.choices.experiments import Experimenter
from simulator._commands.choices.verdicts import ExperimentResults, TestedOption, ranked
from simulator._commands.choices.ways import MOST_PAIRED, Ways, ways_of
from simulator._engine.experiments import Experiment, Totals
from simulator._engine.session import Session
from simulator._errors import FairdiceError, unknown
from simulator._metrics.figures import Unit
from simulator._model.design import MOST_GAMES, Design
from simulator._model.interventions import BAN, FORCE
from simulator._model.menus import Entry

_WORK_A_STUDY = 30e9
_GAMES_WITHOUT = 24


class Series:
    """Experiments on some options of one design, with one seed. It can be carried on to more games."""

    def __init__(
        self,
        experimenter: Experimenter,
        design: Design,
        seed: int,
        is_wanted: Callable[[Entry], bool],
        modes: Collection[int],
        paired: Sequence[int] = (),
    ) -> None:
        self._experimenter, self._design, self._seed, self._paired = experimenter, design, seed, paired
        self._entries = {at: entry for at, entry in enumerate(experimenter.intervention.entries) if is_wanted(entry)}
        self.experiments = [Experiment(mode, (entry,)) for entry in self._entries for mode in modes]
        self._totals: Totals | None = None
        self._is_needed = cache(self._leaves_no_result)

    def results(self, games: int) -> ExperimentResults:
        done = self._totals.games if self._totals else 0
        if done < games:
            more = self._experimenter.play(self._design, self.experiments, self._seed, range(done, games), self._paired)
            self._totals = self._totals + more if self._totals else more
        assert self._totals
        return self._read(self._totals, self.experiments)

    def tested(self, games: int) -> list[TestedOption]:
        return self.results(games).tested(self._is_needed)

    def interruptibly(self, experiments: Sequence[Experiment], games: int) -> ExperimentResults:
        return self._read(self._experimenter.play(self._design, experiments, self._seed, range(games)), experiments)

    def _read(self, totals: Totals, experiments: Sequence[Experiment]) -> ExperimentResults:
        return ExperimentResults(
            totals, experiments, self._entries, self._experimenter.outcome_measure.unit, self._design.players
        )

    def _leaves_no_result(self, entry: int) -> bool:
        """If nobody may take it. Where the rules usually name the winner, a win on points is no result either."""
        totals = self.interruptibly([Experiment(BAN, (entry,), is_for_all=True)], _GAMES_WITHOUT).totals
        if 2 * totals.stalled[0] > totals.games:
            return True
        settled = totals.with_decision[0] if 2 * totals.decided > totals.games else totals.games
        return self._experimenter.outcome_measure.unit is Unit.WINS and bool(min(totals.with_winner[0], settled) == 0)


@dataclass(frozen=True)
class Choices:
    settings: Settings
    design: Design
    choice: str | None  # If one was named.
    results: ExperimentResults
    options: list[TestedOption]
    ways: Ways | None
    planned: list[TestedOption]  # Those that a learned bot plans to do without.

    @property
    def unasked(self) -> list[str]:
        asked = {option.entry.choice for option in self.options}
        return [name for name in ([self.choice] if self.choice else self.design.game._choices) if name not in asked]


def play_choices(session: Session, settings: Settings, design: Design, choice: str | None = None) -> Choices:
    game = design.game
    if not game._choices:
        raise FairdiceError(
            f"{game.title} offers no choices. To see what a rule or a card does, use impact or compare."
        )
    if choice is not None and choice not in game._choices:
        raise unknown("choice", choice, game._choices)
    experimenter = Experimenter(session, design, [choice] if choice else list(game._choices), settings.games)
    return _studied(experimenter, settings, design, lambda entry: True, choice)


def cards(session: Session, settings: Settings, design: Design) -> Choices:
    """Only the options that are rows of a table, and with no more games than take some seconds."""
    experimenter = Experimenter(session, design, list(design.game._choices), settings.games)
    settings = replace(settings, has_default_games=True, precision=None)
    return _studied(experimenter, settings, design, lambda entry: bool(entry.table))


def _studied(
    experimenter: Experimenter,
    settings: Settings,
    design: Design,
    is_wanted: Callable[[Entry], bool],
    choice: str | None = None,
) -> Choices:
    paired: list[int] = []
    if design.has_learner and experimenter.outcome_measure.unit is Unit.WINS:
        entries = enumerate(experimenter.intervention.entries)
        named = {at: entry for at, entry in entries if entry.is_named and is_wanted(entry)}
        paired = experimenter.most_picked([at for at in named if named[at].table] or list(named), MOST_PAIRED)
    series, games = Series(experimenter, design, settings.seed, is_wanted, (BAN, FORCE), paired), settings.games
    if settings.precision:
        games = _games_for(series, settings.precision)
    elif settings.has_default_games:
        games = min(experimenter.affordable(series.experiments, _WORK_A_STUDY), games)
    options, results = series.tested(games), series.results(games)
    ways = ways_of(results, options, paired, lambda bans: series.interruptibly(bans, games)) if paired else None
    plans = experimenter.planned(design, series.experiments)
    planned = [option for option in ranked(options) if Experiment(BAN, (option.number,)) in plans]
    return Choices(replace(settings, games=games), design, choice, results, options, ways, planned)


def _games_for(series: Series, precision: float) -> int:
    """Points and turns count as a part of their average."""
    games = FIRST_LOOK
    while True:
        results = series.results(games)
        widest = max((option.worth.margin or 0 for option in series.tested(games) if option.worth), default=0)
        widest /= 1 if results.unit is Unit.WINS else max(abs(results.usual), 1)
        if widest <= precision or games >= MOST_GAMES:
            return games
        games = math.ceil(min(1.01 * (widest / precision) ** 2, 30) * games / FIRST_LOOK) * FIRST_LOOK
