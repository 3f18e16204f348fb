"""The search behind `tune` where the grid is too large to list: change the rows that miss, let the bot adapt, repeat.

Each step follows from the figures before it, and those and the bots are kept. So a search that was stopped runs through
its first steps again in a moment, and ends as it would have.
"""

import math
import os
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from simulator._analysis import grid
from simulator._analysis.bot_pool import pool_of
from simulator._analysis.checkpoint import Checkpoint
from simulator._analysis.feel.measuring import with_feel
from simulator._analysis.grid import SkippedPoint
from simulator._analysis.playing import summarise
from simulator._analysis.settings import Settings
from simulator._analysis.targets import Bounds, Targets, bounds_of, stalls, targeted
from simulator._analysis.verdicts import Verdict
from simulator._commands.choices.targets import OptionTargets
from simulator._commands.tune.bisection import Columns, Misses, RowName, mend_rows, moved, worst_rows
from simulator._commands.tune.candidates import Candidate, Space, Trial, amount_in, size_of_change
from simulator._commands.tune.forecast import Evaluation, Forecast, InnerTargets, Key
from simulator._commands.tune.grid_search import fresh_seed, has_met_in_the_search, verdict_on
from simulator._commands.tune.parameters import Setting, parameters_of, price_of, probes
from simulator._engine.match import GameFault
from simulator._engine.session import Job, Session
from simulator._errors import SenselessRules
from simulator._metrics import intervals
from simulator._metrics.figures import Figure, known, of_metric
from simulator._metrics.length import UNFINISHED_RATE
from simulator._metrics.options import PICK_RATE
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.tally import Tally
from simulator._metrics.wins import SEAT_GAP
from simulator._model.dice import Dice
from simulator._version import VERSION

_LOOKS = (8, 3, 1)  # Parts of the most games.
_MOST_CONFIRMATIONS, _REACH = 3, 0.6
_ROUNDS_OF_ROWS, _ROUNDS_OF_OUTLIERS, _MOST_TAKEN_BACK = 4, 3, 3
_SAFETY, _MOST_ROOM = 0.3, 0.4  # Room inside a bound: this part of the margin more, but at most that of the bound.
_BOT_NOISE, _BOT_NOISE_OF_PICKS = 0.06, 0.6  # Parts of a bound that leave room for the next bot to differ.


@dataclass(frozen=True)
class _Budget:
    steps: int
    patience: int  # Steps on end without progress.
    prunings: int  # Steps on end without a smaller change, once the targets are met.


_WITH_A_BOT, _WITH_OPTIONS, _QUICK = _Budget(14, 4, 3), _Budget(40, 8, 4), _Budget(200, 40, 8)
_PROGRESS = 0.9  # A step is progress if it leaves less than this part of the miss.
_PRICE_WEIGHT = 0.4  # How much the size of a change counts beside the miss.


@dataclass(frozen=True)
class _Visit:
    candidate: Candidate
    evaluation: Evaluation
    miss: float  # How far the figures lie outside the inner targets.
    noise: float  # How much of the miss may be luck.
    price: float

    @property
    def rank(self) -> tuple[float, float]:
        return self.miss and self.miss + _PRICE_WEIGHT * self.price, self.price

    def beats(self, other: "_Visit") -> bool:
        """More change must do more than luck could."""
        return self.rank < other.rank and (self.price <= other.price or other.miss - self.miss > other.noise)


class SheetSearch:
    def __init__(
        self, session: Session, settings: Settings, space: Space, targets: Targets, option_targets: OptionTargets
    ) -> None:
        self._session, self._settings, self._space = session, settings, space
        self._targets, self._option_targets = targets, option_targets
        self._parameters = parameters_of(space.plan, space.axes)
        self._pool, self._evaluations, self._closed = pool_of(session), list[Evaluation](), set[Setting]()
        self.tried: list[Candidate] = []
        self.skipped: list[SkippedPoint] = []
        self.fresh_seed, self.resumed, self._measurements = settings.seed, 0, 0
        self._start = tuple(parameter.start for parameter in self._parameters)
        self.in_force = self._candidate(self._start)
        designs = [trial.design for trial in self.in_force.trials]
        session.seat(designs)
        self._learns, self._has_probed = designs[0].has_learner, False
        self._checkpoint = Checkpoint(*self._identity())

    def _identity(self) -> list[object]:
        session, settings = self._session, self._settings
        if session.interpret:
            return [os.urandom(16)]
        designs = [self._option_targets.as_played(trial.design) for trial in self.in_force.trials]
        kernels = [part for design in designs for part in session.kernels(design, settings.detail).identity(design)]
        asked = [self._space.axes, repr(self._targets), settings.games, settings.seed, settings.seconds_per_turn]
        return [VERSION, asked, designs[0].plan.catalogue.workspace.hashes, *kernels]

    def best(self) -> Candidate:
        """Confirmed: one that meets the targets, or else the nearest."""
        here = self._visit(self.in_force, self._start)
        confirmed: list[_Visit] = []
        while len(confirmed) < _MOST_CONFIRMATIONS:
            found = self._by_rows(here)
            for _ in range(_ROUNDS_OF_OUTLIERS):
                before, found = found, self._by_columns(found, Columns.without_an_outlier)
                if found is before:
                    break
            if found is here or found.miss:
                self._probe(found)
                found = self._descend(found, may_stay=not confirmed or found is not here)
                found = self._by_columns(found, Columns.moved_to_an_end)
            else:
                found = self._pruned(found)
            if confirmed and (found is here or found.miss >= min(visit.miss for visit in confirmed)):
                break
            confirmed.append(here := self._confirm(found, len(confirmed) + 1))
            if here.candidate.verdict is Verdict.PASS or not has_met_in_the_search(found.candidate, self._targets):
                break
        self._checkpoint.discard()
        best = min(confirmed, key=lambda visit: (visit.candidate.verdict is not Verdict.PASS, visit.rank))
        self.fresh_seed = fresh_seed(self._settings.seed, confirmed.index(best) + 1)
        return best.candidate

    def _by_rows(self, start: _Visit) -> _Visit:
        """For as long as that helps."""
        best = start
        for _ in range(_ROUNDS_OF_ROWS):
            misses = self._misses_by_row(best.evaluation.figures)
            if not (rows := worst_rows(misses)):
                break
            self._session.progress.stage = f"Mending {', '.join(name for _, name in rows)}. "
            measure = partial(self._misses_of_rows, best.candidate, rows)
            setting = mend_rows(self._parameters, best.evaluation.setting, {row: misses[row] for row in rows}, measure)
            if not (visit := self._stepped(best, setting)) or visit.miss >= best.miss:
                break
            best = visit
        return best

    def _by_columns(self, start: _Visit, step: Callable[[Columns], Setting]) -> _Visit:
        def misses_at(setting: Setting) -> Misses | None:
            figures = self._tried_out(start.candidate, setting, rows=(), adapts=False)
            return None if figures is None else self._misses_of_the_game(figures)

        if not (start.miss and (misses := self._misses_of_the_game(start.evaluation.figures))):
            return start
        self._session.progress.stage = "Trying whole columns. "
        visit = self._stepped(start, step(Columns(self._parameters, start.evaluation.setting, misses, misses_at)))
        return visit if visit and visit.beats(start) else start

    def _pruned(self, start: _Visit) -> _Visit:
        """Takes back the smallest changes, one by one. A row may have missed only because of another."""
        best, setting = start, start.evaluation.setting
        changed = [at for at, place in enumerate(setting) if place != self._start[at]]
        changed.sort(key=lambda at: self._parameters[at].prices[setting[at]])
        self._session.progress.stage = "Taking changes back. "
        for at in changed[:-1][:_MOST_TAKEN_BACK]:
            visit = self._stepped(best, moved(best.evaluation.setting, {at: self._start[at]}))
            best = visit if visit and not visit.miss else best
        return best

    def _stepped(self, earlier: _Visit, setting: Setting) -> _Visit | None:
        if setting in self._closed or not (candidate := self._playable(setting)):
            return None
        self._seat(candidate, earlier.candidate, adapts=True)
        return self._visit(candidate, setting)

    def _tried_out(
        self, earlier: Candidate, setting: Setting, rows: Sequence[RowName], adapts: bool
    ) -> dict[Key, Figure] | None:
        """With experiments on these rows alone, which is much quicker. None if those rules make no game."""
        if not (candidate := self._playable(setting)):
            return None
        try:
            self._seat(candidate, earlier, adapts)
            by_table = [self._measured(trial, _LOOKS[0], rows) for trial in candidate.trials]
        except GameFault:  # A number at the end of its range may be more than the rules can take.
            return None
        return None if any(stalls(figures, self._targets) for figures in by_table) else self._steered(by_table)

    def _misses_of_rows(
        self, earlier: Candidate, rows: Sequence[RowName], setting: Setting, is_exact: bool
    ) -> dict[RowName, Misses] | None:
        figures = self._tried_out(earlier, setting, rows, adapts=is_exact)
        return None if figures is None else self._misses_by_row(figures)

    def _misses_by_row(self, figures: Mapping[Key, Figure]) -> dict[RowName, Misses]:
        cells = {(each.table, each.row): each for each in self._parameters if each.row}
        bounds = {key: self._inner_target(figure) for key, figure in figures.items()}
        for rates, most in self._inner_targets(figures).gaps:
            middle = statistics.median(figures[key].known_value for key in rates)
            bounds |= dict.fromkeys(rates, Bounds(middle - most / 2, middle + most / 2))
        missed = _misses(figures, bounds)
        return {
            row: {key: miss for key, miss in missed.items() if cell.is_of(figures[key[0]])}
            for row, cell in cells.items()
        }

    def _misses_of_the_game(self, figures: Mapping[Key, Figure]) -> Misses:
        whole = {key: each for key, each in figures.items() if not (each.offer or each.who or each.metric == ROLE_GAP)}
        return _misses(whole, {key: self._inner_target(figure) for key, figure in whole.items()})

    def _descend(self, start: _Visit, may_stay: bool) -> _Visit:
        """It steps on from the best so far: further after a success, and less far after a failure."""
        budget = _WITH_A_BOT if self._learns else _WITH_OPTIONS if self._option_targets.targets else _QUICK
        idle, reach, visit = 0, _REACH if may_stay else _REACH / 8, None
        best = first = start if may_stay else replace(start, miss=max(start.miss, 1e-9))
        for _ in range(budget.steps if self._parameters and math.isfinite(start.miss) else 0):
            if idle >= (budget.patience if best.miss else budget.prunings) or not any(best.rank):
                break
            if not (setting := self._salvaged(best, visit) or self._proposed(best, reach) or self._proposed(best, 1)):
                break
            state = "not met yet" if best.miss else "met"
            self._session.progress.stage = f"Step {len(self.tried)}, {state}. "
            visit = self._stepped(best, setting)
            if visit and visit.beats(best):
                idle = 0 if visit.miss < _PROGRESS * best.miss else idle + 1
                best, reach = visit, min(1.5 * reach, _REACH)
            else:
                idle, reach = idle + 1, reach / 2 if reach > _REACH / 16 else _REACH
        return start if best is first else best

    def _proposed(self, best: _Visit, reach: float) -> Setting | None:
        forecast = Forecast(
            self._parameters, self._inner_targets(best.evaluation.figures), best.evaluation, self._evaluations, reach
        )
        setting, cost = forecast.best(self._closed) or (None, 0)
        return setting if best.miss or cost < best.price else None

    def _salvaged(self, best: _Visit, failed: _Visit | None) -> Setting | None:
        """Where a try for less change has failed in some rows, the same with those rows as they were."""
        if best.miss or not (failed and failed.miss):
            return None
        missed = [figure for figure in failed.evaluation.figures.values() if self._inner_target(figure).miss(figure)]
        places = zip(self._parameters, best.evaluation.setting, failed.evaluation.setting, strict=True)
        setting = tuple(old if any(map(parameter.is_of, missed)) else new for parameter, old, new in places)
        return setting if setting not in self._closed and price_of(self._parameters, setting) < best.price else None

    def _probe(self, here: _Visit) -> None:
        """Tries small steps for the first slopes. The bot need not adapt, since it looks ahead by the new rules."""
        if self._has_probed or not (here.miss or here.price):
            return
        self._has_probed = True
        figures = self._evaluations[0].figures.values()
        has_others = any(not any(parameter.is_of(figure) for parameter in self._parameters) for figure in figures)
        settings = probes(self._parameters, has_others)
        for number, setting in enumerate(settings, 1):
            self._session.progress.stage = f"First tries, {number} of {len(settings)}. "
            if candidate := self._playable(setting):
                self._seat(candidate, self.in_force, adapts=False)
                figures_by_table = [self._measured(trial, _LOOKS[0]) for trial in candidate.trials]
                self._evaluations.append(Evaluation(setting, self._steered(figures_by_table)))

    def _changes(self, setting: Setting) -> dict[str, float | Dice]:
        places = zip(self._parameters, setting, strict=True)
        return {parameter.name: parameter.values[at] for parameter, at in places if at != parameter.start}

    def _candidate(self, setting: Setting) -> Candidate:
        space = self._space
        point = self._changes(setting)
        plan = grid.at_point(space.plan, point)
        tables = product(space.counts, space.levels)
        trials = [Trial(plan.changed({"players": count, "mistakes": [level]}).playable()) for count, level in tables]
        distance = sum(size_of_change(amount_in(space.plan, name), value) for name, value in point.items())
        values = {name: plan.value_of(name) for name in space.axes}
        return Candidate(dict.fromkeys(space.counts, values), len(point), round(distance, 12), trials)

    def _playable(self, setting: Setting) -> Candidate | None:
        try:
            return self._candidate(setting)
        except SenselessRules as error:
            self._closed.add(setting)
            self.skipped.append(SkippedPoint(dict(self._changes(setting)), str(error)))
            return None

    def _seat(self, candidate: Candidate, earlier: Candidate, adapts: bool) -> None:
        for trial, before in zip(candidate.trials, earlier.trials, strict=True) if self._learns else ():
            self._pool.seat_from(trial.design, before.design, adapts)

    def _play(self, trial: Trial, seed: int, part: int, rows: Sequence[RowName] | None = None) -> list[Figure]:
        """Goes on from the trial's tally."""
        settings, games = self._settings, max(self._settings.games // part, min(self._settings.games, 100))
        if (done := trial.tally.games) < games:
            job = Job((self._option_targets.as_played(trial.design),), seed, games - done, done, settings.detail)
            trial.tally.merge(self._session.play_one(job).tallies[0])
        of_options = self._option_targets.figures(trial.design, seed, games, rows)
        return (
            with_feel(self._session, settings, summarise(settings, trial.design, trial.tally), seed).figures
            + of_options
        )

    def _measured(self, trial: Trial, part: int, rows: Sequence[RowName] | None = None) -> list[Figure]:
        self._measurements += 1
        if self._measurements in self._checkpoint.finished:
            self.resumed += 1
        else:
            self._checkpoint.keep(self._measurements, self._play(trial, self._settings.seed, part, rows))
        return self._checkpoint.finished[self._measurements]

    def _visit(self, candidate: Candidate, setting: Setting) -> _Visit:
        """Plays a candidate. If it may meet the targets, it gets more games."""
        self.tried.append(candidate)
        self._closed.add(setting)
        for part in _LOOKS[:-1]:
            for trial in candidate.trials:
                trial.searched = self._measured(trial, part)
                trial.verdict = verdict_on(trial.searched, self._targets, 1)
            visit = self._judged(candidate, setting)
            if not (visit.miss and has_met_in_the_search(candidate, self._targets)):
                break
        self._evaluations.append(visit.evaluation)
        return visit

    def _confirm(self, found: _Visit, attempt: int) -> _Visit:
        """On fresh dice, after a long lesson for the bot. Each try is a chance to be lucky, so each is stricter."""
        self._session.progress.stage = "Confirming. "
        setting, seed = found.evaluation.setting, fresh_seed(self._settings.seed, attempt)
        candidate, games = self._candidate(setting), max(self._settings.games, 2)
        for trial, searched in zip(candidate.trials, found.candidate.trials, strict=True):
            if self._learns and candidate.changes:
                self._pool.relearned(trial.design, searched.design)
            elif self._learns:
                self._pool.seat_from(trial.design, searched.design, adapts=False)
            trial.searched, trial.tally = searched.searched, Tally()
            for part in _LOOKS[1:]:
                tries = math.comb(attempt + 1, 2) * (1 if part == _LOOKS[-1] else 10)
                trial.confirmed = self._play(trial, seed, part)
                caution = intervals.critical(games, tries) / intervals.critical(games)
                trial.verdict = verdict_on(trial.confirmed, self._targets, caution)
                if trial.verdict is not Verdict.UNDECIDED:
                    break
        self.tried[self.tried.index(found.candidate)] = candidate
        visit = self._judged(candidate, setting)
        self._evaluations.append(visit.evaluation)
        return visit

    def _judged(self, candidate: Candidate, setting: Setting) -> _Visit:
        by_table = [trial.figures for trial in candidate.trials]
        figures = [figure for at_table in by_table for figure in targeted(at_table, self._targets)]
        miss = sum(self._inner_target(figure).miss(figure) for figure in figures)
        miss += sum(stalls(at_table, self._targets) for at_table in by_table)
        missed = [(figure, inner) for figure in known(figures) if (inner := self._inner_target(figure)).miss(figure)]
        noise = max(
            ((figure.margin or 0) / (abs(inner.given[inner.nearest(figure)]) or 1) / 2 for figure, inner in missed),
            default=0,
        )
        evaluation = Evaluation(setting, self._steered(by_table))
        return _Visit(candidate, evaluation, miss, noise, price_of(self._parameters, setting))

    def _steered(self, by_table: Sequence[list[Figure]]) -> dict[Key, Figure]:
        names = [*self._targets, *([ROLE_WIN_RATE] if ROLE_GAP in self._targets else [])]
        return {
            (at, figure.key): figure
            for at, figures in enumerate(by_table)
            for figure in known(targeted(figures, names))
        }

    def _inner_target(self, figure: Figure) -> Bounds:
        """Far enough inside the target that the confirmation is likely to pass."""
        bounds = bounds_of(self._targets, figure)
        played = max(self._settings.games / _LOOKS[0], figure.games or 0) / self._settings.games
        noise = (figure.margin or 0) * (math.sqrt(min(played, 1)) + _SAFETY)
        width = math.inf if bounds.low is None or bounds.high is None else bounds.high - bounds.low

        def room(end: float) -> float:
            size = min(abs(end), abs(1 - end)) if figure.is_rate else abs(end)
            bot_noise = self._learns * size * (_BOT_NOISE_OF_PICKS if figure.metric == PICK_RATE else _BOT_NOISE)
            if not figure.offer and figure.metric not in (ROLE_GAP, SEAT_GAP):
                bot_noise /= 5
            return min(min(noise, _MOST_ROOM * size or noise) + bot_noise, _MOST_ROOM * width)

        if figure.metric == UNFINISHED_RATE:
            return bounds
        low, high = bounds.low, bounds.high
        return Bounds(None if low is None else low + room(low), None if high is None else high - room(high))

    def _inner_targets(self, figures: Mapping[Key, Figure]) -> InnerTargets:
        bounds = {key: inner for key, figure in figures.items() if (inner := self._inner_target(figure))}
        gaps = []
        for key, gap in figures.items():
            if gap.metric == ROLE_GAP and (most := bounds[key].high) is not None and bounds[key].low is None:
                at_its_table = (figure for other, figure in figures.items() if other[0] == key[0])
                gaps.append(([(key[0], rate.key) for rate in of_metric(at_its_table, ROLE_WIN_RATE)], most))
                del bounds[key]
        return InnerTargets(bounds, gaps)


def _misses(figures: Mapping[Key, Figure], bounds: Mapping[Key, Bounds]) -> dict[tuple[Key, str], float]:
    misses = ((key, figure, bounds[key].miss(figure)) for key, figure in figures.items())
    return {(key, bounds[key].nearest(figure)): miss for key, figure, miss in misses if miss}
