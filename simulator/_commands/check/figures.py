"""`check`: does the design still meet its targets, and what moved?"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from simulator._analysis.effects import Deltas, unpaired
from simulator._analysis.fairness import sides_in
from simulator._analysis.feel.measuring import with_feel
from simulator._analysis.judge import Judge, need_a_judge, strongest, with_feel_targets
from simulator._analysis.playing import job_for, summarise
from simulator._analysis.study import Study
from simulator._analysis.summary import Summary, differences
from simulator._analysis.targets import Bounds, bounds_of, stalls, targeted, worst
from simulator._analysis.verdicts import Verdict
from simulator._commands.choices.targets import NothingOffered, OptionTargets
from simulator._engine.chunks import Played
from simulator._engine.session import Job, Session
from simulator._metrics import intervals
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Difference, Figure
from simulator._metrics.options import FORCED, WORTH
from simulator._model.learned import Learned
from simulator._model.strategy import Strategy

_GROWTH, _WORK_ON_OPTIONS = 4, 10e9
AddFeel = Callable[[Summary], Summary]


@dataclass(frozen=True)
class Judgement:
    figure: Figure  # A Difference, if there is an old version.
    bounds: Bounds  # On its value in the new version,
    delta_bounds: Bounds  # and on the difference.
    verdict: Verdict
    current: Figure  # In the new version.

    @property
    def is_open(self) -> bool:
        """How a game feels is measured once."""
        is_of_feel = self.figure.metric in FEEL_METRICS and not self.figure.is_event
        return self.verdict is Verdict.UNDECIDED and self.figure.value is not None and not is_of_feel


@dataclass(frozen=True)
class Loosening:
    """A bound of the old study that the new one lacks, or has moved outward."""

    metric: str
    end: str  # As the study calls it.
    old: float
    new: float | None


@dataclass(frozen=True)
class Case:
    """One player count at one level of mistakes."""

    players: int
    level: float
    summary: Summary
    deltas: Deltas | None  # Since the old version.
    judgements: list[Judgement]
    stalls: bool

    @property
    def is_open(self) -> bool:
        """Whether more games could change a verdict."""
        return not self.stalls and any(judgement.is_open for judgement in self.judgements)


@dataclass(frozen=True)
class CheckedStudy:
    study: Study
    old: Study | None
    cases: list[Case]
    judge: Judge | None  # Where targets are about cards or roles, and no strategy is named.
    untested: list[Figure]  # The offered rates of options that have a target, and were hardly met.

    @property
    def is_met(self) -> bool:
        return all(judgement.verdict is Verdict.PASS for case in self.cases for judgement in case.judgements)

    @property
    def loosenings(self) -> list[Loosening]:
        found = []
        for metric, ends in self.old.targets.items() if self.old else ():
            for end, old in ends.items():
                new = self.study.targets.get(metric, {}).get(end)
                if new is None or (new < old if end == "min" else new > old):
                    found.append(Loosening(metric, end, old, new))
        return found

    def miss(self, figure: Figure) -> float:
        """How far a judged figure lies outside its bounds. With an old version, that figure is a difference."""
        return bounds_of(self.study.delta_bounds if self.old else self.study.bounds, figure).miss(figure)


def _looks(first: int, most: int) -> list[int]:
    """After how many games the targets are judged. Each look is a chance to be lucky, which the intervals allow for."""
    return [most] if first >= most else [first, *_looks(_GROWTH * first, most)]


def play_check(session: Session, study: Study, old: Study | None = None) -> CheckedStudy:
    judge, main = None, study.design(study.main_players, study.mistakes[0])
    if study.settings.has_default_strategy and need_a_judge(study.targets, main):
        judge = strongest(session, study.settings, main.plan, study.effort)
        study, old = study.played_by(judge.strategy), old and _played_alike(old, judge.strategy)
    study.pace(session)
    felt = with_feel_targets(study.settings, study.targets, study.design(study.main_players, 0), study.effort)
    add_feel = partial(with_feel, session, felt)
    versions = [old, study] if old else [study]
    played = {(players, level): Played.nothing(len(versions)) for players in study.players for level in study.mistakes}

    def next_job(players: int, level: float) -> Job:
        done = played[players, level].tallies[0].games
        wanted = next(games for games in _looks(study.settings.games, study.max_games) if games > done)
        job = job_for(study.settings, *(version.design(players, level) for version in versions))
        return replace(job, first=done, games=wanted - done)

    cases, still_open = {}, list(played)
    while still_open:
        for key, more in zip(still_open, session.play([next_job(*key) for key in still_open]), strict=True):
            played[key].merge(more)
            cases[key] = _case(study, old, *key, played[key], add_feel)
        still_open = [key for key in still_open if cases[key].is_open and cases[key].summary.games < study.max_games]
    main = study.design(study.main_players, study.mistakes[0])
    option_targets = OptionTargets(session, study.targets, main, study.max_games)
    for key in played if option_targets.targets else ():
        cases[key] = _with_options(option_targets, study, old, key, played[key], add_feel)
    return CheckedStudy(study, old, list(cases.values()), judge, option_targets.untested.get(main, []))


def _played_alike(old: Study, strategy: Strategy) -> Study:
    catalogue = old.settings.plan.catalogue
    if not old.settings.has_default_strategy:
        return old
    if isinstance(strategy, Learned):
        return old.played_by(strategy)
    return old.played_by(catalogue.strategy(strategy.name)) if strategy.name in catalogue.strategies else old


def _with_options(
    option_targets: OptionTargets,
    study: Study,
    old: Study | None,
    table: tuple[int, float],
    played: Played,
    add_feel: AddFeel,
) -> Case:
    """Each option takes games of its own, so by default there are fewer."""
    design, seed, games = study.design(*table), study.settings.seed, study.settings.games
    if study.has_default_games:
        games = min(option_targets.affordable(design, _WORK_ON_OPTIONS), games)
    looks = _looks(games, study.max_games * games // study.settings.games)

    def figures(version: Study, games: int) -> list[Figure]:
        found = option_targets.figures(version.design(*table), seed, games)
        return [_at_each_look(figure, len(looks)) for figure in found]

    for games in looks:
        before: list[Figure] = []
        if old:
            with suppress(NothingOffered):
                before = figures(old, games)
        case = _case(study, old, *table, played, add_feel, figures(study, games), before)
        if case.stalls or not any(judgement.is_open for judgement in case.judgements if judgement.current.offer):
            break
    return case


def _at_each_look(figure: Figure, looks: int) -> Figure:
    """Widens an option's interval so that it holds at every look. Only an outcome can be negative."""
    wider = intervals.among(figure, looks)
    if figure.metric in (WORTH, FORCED) or wider.low is None or wider.high is None:
        return wider
    return replace(wider, low=max(wider.low, 0), high=min(wider.high, 1) if figure.is_rate else wider.high)


def _case(
    study: Study,
    old: Study | None,
    players: int,
    level: float,
    played: Played,
    add_feel: AddFeel,
    options: Sequence[Figure] = (),
    old_options: Sequence[Figure] = (),
) -> Case:
    looks = len(_looks(study.settings.games, study.max_games))
    summary = add_feel(summarise(study.settings, study.design(players, level), played.tallies[-1], looks))
    deltas, since = [], None
    if old:
        old_settings = replace(study.settings, seconds_per_turn=old.settings.seconds_per_turn)
        before = add_feel(summarise(old_settings, old.design(players, level), played.tallies[0], looks))
        deltas = differences(before, summary, played.pairs[0], len(study.players) * len(study.mistakes))
        since = Deltas(before.figures, summary.figures, deltas, bool(sides_in(summary.sample)))
        deltas = [*deltas, *unpaired(old_options, options)]
    is_stalled = stalls(summary.figures, study.bounds)
    judgements = []
    for figure in targeted([*summary.figures, *options], study.targets):
        bounds = bounds_of(study.bounds, figure)
        delta_bounds = bounds_of(study.delta_bounds, figure) if old else Bounds()
        shown = _difference_in(figure, deltas) if old else figure
        verdicts = []
        if bounds:
            verdicts.append(bounds.verdict(figure))
        if delta_bounds:
            verdicts.append(Verdict.UNDECIDED if shown.value is None else delta_bounds.verdict(shown))
        if is_stalled:
            verdicts.append(Verdict.UNDECIDED)
        if bounds or delta_bounds:
            judgements.append(Judgement(shown, bounds, delta_bounds, worst(verdicts), figure))
    return Case(players, level, summary, since, judgements, is_stalled)


def _difference_in(figure: Figure, deltas: list[Difference]) -> Difference:
    """The figure's change since the old version. It has no value if that lacks the figure."""
    for delta in deltas:
        if delta.key == figure.key:
            return replace(delta, effect=None)
    return Difference(**vars(replace(figure, value=None, low=None, high=None)), base=None, changed=figure.value)
