"""`tune`: which rules meet the targets with the least change?"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from simulator._analysis import grid
from simulator._analysis.bot_pool import WORK_A_RUN, bot_noise_of, paced, pool_of
from simulator._analysis.effects import Delta, Deltas, judged, unpaired
from simulator._analysis.fairness import sides_in, ties
from simulator._analysis.feel.measuring import with_feel
from simulator._analysis.grid import SkippedPoint
from simulator._analysis.judge import Judge
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.targets import Bounds, Targets, bounds_of, metrics_of, need_detail, on_options, targeted
from simulator._analysis.verdicts import BotNoise, Verdict, stalled
from simulator._commands.choices.experiments import Experimenter, offers_rows
from simulator._commands.choices.series import Series
from simulator._commands.choices.targets import OptionTargets
from simulator._commands.tune.candidates import Candidate, Space, Trial, ranked
from simulator._commands.tune.grid_search import GridSearch, has_met_in_the_search
from simulator._commands.tune.parameters import are_numbers
from simulator._commands.tune.sheet_search import SheetSearch
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules, suggest
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Figure, by_value, known, of_metric
from simulator._metrics.length import MINUTES_MEAN, UNFINISHED_RATE
from simulator._metrics.options import OPTION_METRICS, PICK_RATE
from simulator._metrics.parties import ROLE_GAP
from simulator._metrics.sample import Sample
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, TIES
from simulator._model.design import Design, Plan, is_cell
from simulator._model.learned import Learned
from simulator._model.parsing import as_list, real_number

_MOST_LISTED, _MOST_SLOW = 2000, 100  # Points with cells in them: played by quick strategies, and otherwise.
_WORK_A_CANDIDATE, _WORK_ON_PICKS, _GAMES_FOR_PICKS = 60e9, 2e9, 20_000
_CLEAR_CHANGE = 0.1  # In the share of players who take a card.
# These are watched beside the targets, in case the winner changes them too.
WATCHED = (MINUTES_MEAN, TEAM_WIN_RATE, SCORE_MEAN, ROLE_GAP, SEAT_GAP, *TIES, UNFINISHED_RATE)


@dataclass(frozen=True)
class Tuning:
    settings: Settings
    space: Space
    targets: Targets
    best: list[Candidate]  # The winners, or else the nearest misses.
    tried: list[Candidate]
    candidates: int | None  # None if they are too many to list.
    skipped: list[SkippedPoint]
    fresh_seed: int
    games_played: int
    in_force: dict[tuple[int, float], list[Figure]]  # By player count and level.
    bot_noise: BotNoise
    resumed: int = 0  # Measurements kept from a search that was stopped.
    judge: Judge | None = None
    picks: Sequence[Delta] = ()

    @property
    def is_met(self) -> bool:
        return self.best[0].verdict is Verdict.PASS

    def figures(self, rank: int = 0) -> list[Figure]:
        """The figures that the targets are about, for one of the best candidates, counted from 0."""
        candidate, metrics = self.best[rank], list(self.targets)
        if any(stalled(trial.confirmed) for trial in candidate.trials):
            metrics.append(UNFINISHED_RATE)
        figures = []
        for trial in candidate.trials:
            players, level = trial.table
            labels = {"rank": rank + 1, **candidate.values[players], "players": players, "mistakes": level}
            labels["meets"] = candidate.verdict is Verdict.PASS
            figures += [figure.labelled(labels) for figure in targeted(trial.confirmed, metrics)]
        return figures

    @property
    def undecided(self) -> list[Candidate]:
        """The candidates that more games might show to meet the targets, unless the winner outranks them."""
        if self.candidates is None:
            return [candidate for candidate in self.best if candidate.verdict is Verdict.UNDECIDED]
        ahead = self.tried[: self.tried.index(self.best[0])] if self.is_met else self.tried
        confirmed = (candidate for candidate in ahead if any(trial.confirmed for trial in candidate.trials))
        return [candidate for candidate in confirmed if candidate.verdict is Verdict.UNDECIDED]

    @property
    def widest_miss(self) -> Figure | None:
        """The nearest candidate's figure that is furthest outside or in doubt. None if unfinished games fail it."""
        figures = known(targeted(self.figures(), self.targets))
        figure = max(
            figures, key=lambda each: (self._miss(each), -bounds_of(self.targets, each).room(each)), default=None
        )
        return figure if figure and (self._miss(figure) or self.best[0].verdict is Verdict.UNDECIDED) else None

    @property
    def was_met_in_the_search(self) -> bool:
        return has_met_in_the_search(self.best[0], self.targets)

    @property
    def within_bot_noise(self) -> list[Figure]:
        """The winner's figures that a bot from another seed might put outside their targets."""
        figures = known(targeted(self.figures(), self.targets)) if self.is_met else []
        return [figure for figure in figures if self._is_near(figure, self.bot_noise.get(figure.metric, 0))]

    def _is_near(self, figure: Figure, reach: float) -> bool:
        bounds = bounds_of(self.targets, figure)
        return any(end is not None and abs(figure.known_value - end) < reach for end in (bounds.low, bounds.high))

    def sample(self, trial: Trial) -> Sample:
        """The games of the search."""
        return Sample(trial.design, trial.tally, self.settings.seconds_per_turn)

    def deltas(self, trial: Trial) -> Deltas | None:
        """What a candidate changes, from the rules in force."""
        before = self.in_force.get(trial.table)
        if not before:
            return None

        differences = judged(unpaired(before, trial.confirmed), len(self.in_force) * len(self.best), self.bot_noise)
        return Deltas(before, trial.confirmed, differences, bool(sides_in(self.sample(trial))))

    @cached_property
    def side_effects(self) -> list[tuple[Delta, Design]]:
        """What the winner changes that no target names, each at the table where it changes most."""
        largest: dict[str, tuple[Delta, Design]] = {}
        rare: list[tuple[Delta, Design]] = []
        for trial in self.best[0].trials:
            if deltas := self.deltas(trial):
                # Frequent events follow from the rest. A rare one may be a character's wins.
                rare += [(delta, trial.design) for delta in deltas.events if abs(delta.before.known_value) < 1]
                for delta in deltas.of(*WATCHED):
                    if delta.is_real and not (delta.metric in largest and largest[delta.metric][0].size > delta.size):
                        largest[delta.metric] = delta, trial.design
        rare = sorted((pair for pair in rare if pair[0].metric not in self.targets), key=lambda pair: -pair[0].size)
        return [pair for metric, pair in largest.items() if metric not in self.targets] + rare[:1]

    @property
    def remaining_ties(self) -> list[Figure]:
        """The winner's highest noticeable rate of each kind of tie, unless it is a target or a side effect."""
        trials = (trial for trial in self.best[0].trials if not sides_in(self.sample(trial)))
        rates = sorted((rate for trial in trials for rate in ties(trial.confirmed)), key=by_value)
        named = {*self.targets, *(delta.metric for delta, _ in self.side_effects)}
        return list({rate.metric: rate for rate in rates if rate.metric not in named}.values())

    def least_safe(self, candidate: Candidate) -> dict[str, Figure]:
        """For each target, the candidate's figure that is furthest from meeting it."""

        def risk(figure: Figure) -> tuple[float, float]:
            has_ceiling = bounds_of(self.targets, figure).high is not None
            return self._miss(figure), figure.known_value if has_ceiling else -figure.known_value

        figures = known(figure for trial in candidate.trials for figure in targeted(trial.figures, self.targets))
        return {
            metric: max(matching, key=risk)
            for metric in metrics_of(self.targets)
            if (matching := of_metric(figures, metric))
        }

    def _miss(self, figure: Figure) -> float:
        return bounds_of(self.targets, figure).miss(figure)


def targets_of(lows: object, highs: object) -> Targets:
    if not (lows or highs) or not isinstance(lows, Mapping) or not isinstance(highs, Mapping):
        raise FairdiceError('Give a target, as in --max seat_gap=0.05, or max={"seat_gap": 0.05} in Python.')

    def end(metric: str, ends: Mapping[str, object]) -> float | None:
        return real_number(metric, ends[metric], -(10**12), 10**12) if metric in ends else None

    return {metric: Bounds(end(metric, lows), end(metric, highs)) for metric in {**lows, **highs}}


def space_of(plan: Plan, vary: object, players: object, mistakes: object, per_players: list[str]) -> Space:
    axes = grid.axes(plan, vary, may_be_huge=True)
    for name in {"players", "mistakes"} & axes.keys():
        raise FairdiceError(
            f"tune holds the targets at each of --{name} A,B,..., so {name} cannot be varied. Use that flag."
        )
    for name in per_players:
        if name not in axes or plan.split_part(name)[0] not in plan.game.rules._options:
            raise FairdiceError(f"--per-players {name} needs an option that is varied. {suggest(name, axes)}")
    counts = [plan.changed({"players": count}).players for count in as_list(players) or [plan.players]]
    levels = [plan.changed({"mistakes": [level]}).mistakes[0] for level in as_list(mistakes) or [0]]
    return Space(plan, axes, list(dict.fromkeys(counts)), list(dict.fromkeys(levels)), per_players)


def play_tuning(session: Session, settings: Settings, space: Space, targets: Targets) -> Tuning:
    settings = settings.with_fixed_games()
    pool_of(session).start_from(space.main_plan)
    tuning = (_by_grid_search if _can_be_listed(space, targets) else _by_sheet_search)(
        session, settings, space, targets
    )
    return replace(tuning, picks=_picks(session, tuning), games_played=session.games_played)


def _picks(session: Session, tuning: Tuning) -> list[Delta]:
    """Where cells have changed: how that moves the share of players who take each card, the most first."""
    new, space = tuning.best[0].trials[0].design, tuning.space
    if not (tuning.best[0].changes and any(is_cell(new.rules, name) for name in space.axes) and offers_rows(new)):
        return []
    try:
        old = space.plan.changed({"players": new.players, "mistakes": new.mistakes[:1]}).playable()
    except SenselessRules:
        return []
    experimenter = Experimenter(session, old, list(old.game._choices), tuning.settings.games)
    entries = enumerate(experimenter.intervention.entries)
    cards = [at for at, entry in entries if entry.table and at not in experimenter.listing.details]
    games = experimenter.affordable([], _WORK_ON_PICKS, min(tuning.settings.games, _GAMES_FOR_PICKS))
    before, after = (
        [option.picked for option in Series(experimenter, design, tuning.fresh_seed, cards, ()).tested(games)]
        for design in (old, new)
    )
    deltas = Deltas(before, after, judged(unpaired(before, after))).of(PICK_RATE)
    return sorted((each for each in deltas if each.is_real and each.size >= _CLEAR_CHANGE), key=lambda each: -each.size)


def _can_be_listed(space: Space, targets: Targets) -> bool:
    plan = space.plan
    if space.per_players or not are_numbers(plan, space.axes):
        return True
    if not any(is_cell(plan.game.rules, name) for name in space.axes):
        return grid.size(space.axes) <= grid.MOST_POINTS
    has_learner = any(isinstance(strategy, Learned) for strategy in plan.strategies)
    is_slow = has_learner or set(metrics_of(targets)) & {*OPTION_METRICS, *FEEL_METRICS}
    return grid.size(space.axes) <= (_MOST_SLOW if is_slow else _MOST_LISTED)


def _prepared(
    session: Session, settings: Settings, space: Space, targets: Targets, designs: list[Design]
) -> tuple[Settings, Targets, OptionTargets]:
    """A target on options that names no table or choice is for the rows of the varied tables, if there are any."""
    if need_detail(targets, designs):
        settings = replace(settings, detail=True)
    tables = dict.fromkeys(name.partition(".")[0] for name in space.axes if is_cell(space.plan.game.rules, name))
    loose = [name for name in on_options(targets, designs[0]) if "." not in name and tables]
    scoped = {f"{table}.{name}": targets[name] for name in loose for table in tables}
    targets = scoped | {name: bounds for name, bounds in targets.items() if name not in loose}
    option_targets = OptionTargets(session, targets, designs[0], settings.games)
    if option_targets.targets and settings.has_default_games:
        games = option_targets.affordable(designs[-1], _WORK_A_CANDIDATE)
        settings = replace(settings, games=games, has_default_games=False)
    return settings, targets, option_targets


def _by_grid_search(session: Session, settings: Settings, space: Space, targets: Targets) -> Tuning:
    candidates, skipped = ranked(space.plan, space.axes, space.counts, space.levels, space.per_players)
    settings, targets, option_targets = _prepared(
        session, settings, space, targets, [trial.design for trial in candidates[0].trials]
    )
    designs = [trial.design for candidate in candidates for trial in candidate.trials]
    settings = paced(session, settings, designs)
    search = GridSearch(session, settings, targets, option_targets)
    best = search.best(candidates)
    in_force = _in_force(session, replace(settings, seed=search.fresh_seed), space, option_targets)
    return Tuning(
        settings=settings, space=space, targets=targets, best=best, tried=search.tried, candidates=len(candidates),
        skipped=skipped, fresh_seed=search.fresh_seed, games_played=session.games_played, in_force=in_force,
        bot_noise=bot_noise_of(session, settings, designs),
    )  # fmt: skip


def _by_sheet_search(session: Session, settings: Settings, space: Space, targets: Targets) -> Tuning:
    designs = [
        space.plan.changed({"players": count, "mistakes": space.levels[:1]}).playable() for count in space.counts
    ]
    settings, targets, option_targets = _prepared(session, settings, space, targets, designs)
    settings = paced(session, settings, designs, runs=WORK_A_RUN / _WORK_A_CANDIDATE)
    search = SheetSearch(session, settings, space, targets, option_targets)
    best = search.best()
    return Tuning(
        settings=settings, space=space, targets=targets, best=[best], tried=search.tried, candidates=None,
        skipped=search.skipped, fresh_seed=search.fresh_seed, games_played=session.games_played,
        in_force={trial.table: trial.searched for trial in search.in_force.trials},
        bot_noise=_bot_noise_in(best, targets), resumed=search.resumed,
    )  # fmt: skip


def _bot_noise_in(candidate: Candidate, targets: Targets) -> BotNoise:
    """How much the figures differ between the search's bot and the one that confirms."""
    bot_noise: dict[str, float] = {}
    for trial in (each for each in candidate.trials if each.design.has_learner):
        for delta in unpaired(targeted(trial.searched, targets), trial.confirmed):
            bot_noise[delta.metric] = max(bot_noise.get(delta.metric, 0), abs(delta.known_value))
    return bot_noise


def _in_force(
    session: Session, settings: Settings, space: Space, option_targets: OptionTargets
) -> dict[tuple[int, float], list[Figure]]:
    designs = {}
    for players, level in product(space.counts, space.levels):
        with suppress(SenselessRules):
            designs[players, level] = space.plan.changed({"players": players, "mistakes": [level]}).playable()
    summaries = play_each(session, settings, list(designs.values()))
    return {
        key: with_feel(session, settings, summary).figures
        + option_targets.figures(summary.design, settings.seed, settings.games)
        for key, summary in zip(designs, list(summaries), strict=True)
    }
