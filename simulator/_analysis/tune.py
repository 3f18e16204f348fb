"""`tune`: which rules meet the targets with the least change?"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from simulator._analysis import grid
from simulator._analysis.candidates import Candidate, Trial, ranked
from simulator._analysis.coach import coach_of, drift_of, paced
from simulator._analysis.effects import Moves, judged, unpaired
from simulator._analysis.fairness import camps_in
from simulator._analysis.grid import Axes, SkippedPoint
from simulator._analysis.playing import play_each
from simulator._analysis.search import Search
from simulator._analysis.settings import Settings
from simulator._analysis.targets import Bounds, Targets, need_detail, targeted
from simulator._analysis.verdicts import Drift, Verdict, stalled
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules, suggest
from simulator._measures.figures import Figure, known, of_metric
from simulator._measures.sample import Sample
from simulator._model.design import Plan
from simulator._model.parsing import as_list, real_number


@dataclass(frozen=True)
class Space:
    """What may vary, and at which player counts and levels of mistakes the targets must hold."""

    plan: Plan
    axes: Axes
    counts: list[int]
    levels: list[float]
    per_players: list[str]


@dataclass(frozen=True)
class Tuning:
    settings: Settings
    space: Space
    targets: Targets
    best: list[Candidate]  # The winners, or else the nearest misses.
    tried: list[Candidate]
    candidates: int
    skipped: list[SkippedPoint]
    fresh_seed: int
    games_played: int
    in_force: dict[tuple[int, float], list[Figure]]  # On the fresh dice, by player count and level.
    drift: Drift

    @property
    def is_met(self) -> bool:
        return self.best[0].verdict is Verdict.PASS

    def figures(self, rank: int = 0) -> list[Figure]:
        """Those that the targets are about, for one of the best candidates, counted from 0."""
        candidate, metrics = self.best[rank], list(self.targets)
        if any(stalled(trial.confirmed) for trial in candidate.trials):
            metrics.append("unfinished_rate")
        figures = []
        for trial in candidate.trials:
            players, level = trial.design.players, trial.design.mistakes[0]
            labels = {"rank": rank + 1, **candidate.values[players], "players": players, "mistakes": level}
            labels["meets"] = candidate.verdict is Verdict.PASS
            figures += [figure.labelled(labels) for figure in targeted(trial.confirmed, metrics)]
        return figures

    @property
    def undecided(self) -> list[Candidate]:
        """Those that outrank the winner, or all without one, which more games might show to meet the targets."""
        ahead = self.tried[: self.tried.index(self.best[0])] if self.is_met else self.tried
        return [own for own in ahead if own.verdict is Verdict.UNDECIDED and any(t.confirmed for t in own.trials)]

    @property
    def widest_miss(self) -> Figure | None:
        """Of the nearest candidate: the figure furthest outside, or else in doubt. None if unfinished games fail it."""
        figures = known(of_metric(self.figures(), *self.targets))
        figure = max(figures, key=lambda own: (self._miss(own), -self.targets[own.metric].room(own)), default=None)
        return figure if figure and (self._miss(figure) or self.best[0].verdict is Verdict.UNDECIDED) else None

    @property
    def within_drift(self) -> list[Figure]:
        """The winner's figures that a bot from another seed might put outside their targets."""
        figures = known(of_metric(self.figures(), *self.targets)) if self.is_met else []
        return [own for own in figures if self._is_near(own, self.drift.get(own.metric, 0))]

    def _is_near(self, figure: Figure, reach: float) -> bool:
        bounds = self.targets[figure.metric]
        return any(end is not None and abs(figure.known_value - end) < reach for end in (bounds.low, bounds.high))

    def sample(self, trial: Trial) -> Sample:
        """The games of the search."""
        return Sample(trial.design, trial.tally, self.settings.seconds_per_turn)

    def moves(self, trial: Trial) -> Moves | None:
        """What a candidate changes, from the rules in force."""
        before = self.in_force.get((trial.design.players, trial.design.mistakes[0]))
        if not before:
            return None
        events = trial.design.events
        differences = judged(unpaired(before, trial.confirmed), events, len(self.in_force) * len(self.best), self.drift)
        return Moves(before, trial.confirmed, differences, events, bool(camps_in(self.sample(trial))))

    def least_safe(self, candidate: Candidate) -> dict[str, Figure]:
        """For each target, the candidate's figure that is furthest from meeting it."""

        def risk(figure: Figure) -> tuple[float, float]:
            has_ceiling = self.targets[figure.metric].high is not None
            return self._miss(figure), figure.known_value if has_ceiling else -figure.known_value

        figures = known(figure for trial in candidate.trials for figure in targeted(trial.figures, self.targets))
        return {metric: max(own, key=risk) for metric in self.targets if (own := of_metric(figures, metric))}

    def _miss(self, figure: Figure) -> float:
        return self.targets[figure.metric].miss(figure)


def targets_of(lows: object, highs: object) -> Targets:
    if not (lows or highs) or not isinstance(lows, Mapping) or not isinstance(highs, Mapping):
        raise FairdiceError('Give a target, as in --max seat_gap=0.05, or max={"seat_gap": 0.05} in Python.')

    def end(metric: str, ends: Mapping[str, object]) -> float | None:
        return real_number(metric, ends[metric], -(10**12), 10**12) if metric in ends else None

    return {metric: Bounds(end(metric, lows), end(metric, highs)) for metric in {**lows, **highs}}


def space_of(plan: Plan, vary: object, players: object, mistakes: object, per_players: list[str]) -> Space:
    axes = grid.axes(plan, vary)
    for name in {"players", "mistakes"} & axes.keys():
        raise FairdiceError(
            f"tune holds the targets at each of --{name} A,B,..., so {name} cannot be varied. Use that flag."
        )
    for name in per_players:
        if name not in axes or name not in plan.game.rules._options:
            raise FairdiceError(f"--per-players {name} needs an option that is varied. {suggest(name, axes)}")
    counts = [plan.changed({"players": count}).players for count in as_list(players) or [plan.players]]
    levels = [plan.changed({"mistakes": [level]}).mistakes[0] for level in as_list(mistakes) or [0]]
    return Space(plan, axes, list(dict.fromkeys(counts)), list(dict.fromkeys(levels)), per_players)


def tune(session: Session, settings: Settings, space: Space, targets: Targets) -> Tuning:
    if settings.precision:  # Enough for a rate of one half, whose interval is the widest.
        settings = replace(settings, games=math.ceil((0.98 / settings.precision) ** 2), precision=None)
    candidates, skipped = ranked(space.plan, space.axes, space.counts, space.levels, space.per_players)
    if need_detail(targets, (trial.design for trial in candidates[0].trials)):
        settings = replace(settings, detail=True)
    designs = [trial.design for candidate in candidates for trial in candidate.trials]
    coach_of(session).start_from(
        space.plan if space.plan.players in space.counts else space.plan.changed({"players": space.counts[-1]})
    )
    settings = paced(session, settings, designs)
    search = Search(session, settings, targets)
    best = search.best(candidates)
    in_force = _in_force(session, replace(settings, seed=search.fresh_seed), space)
    tried, games = search.tried, session.games_played
    drift = drift_of(session, settings, designs)
    return Tuning(
        settings, space, targets, best, tried, len(candidates), skipped, search.fresh_seed, games, in_force, drift
    )


def _in_force(session: Session, settings: Settings, space: Space) -> dict[tuple[int, float], list[Figure]]:
    designs = {}
    for players, level in product(space.counts, space.levels):
        with suppress(SenselessRules):
            designs[players, level] = space.plan.changed({"players": players, "mistakes": [level]}).playable()
    summaries = play_each(session, settings, list(designs.values()))
    return {key: summary.figures for key, summary in zip(designs, summaries, strict=True)}
