"""`sweep`: how the answers move with the rules."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from simulator._analysis import grid
from simulator._analysis.bot_pool import bot_noise_of, paced, pool_of
from simulator._analysis.checkpoint import Checkpoint, fingerprint
from simulator._analysis.feel.measuring import with_feel
from simulator._analysis.grid import Axes, SkippedPoint, varied_role
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.verdicts import NOTICEABLE_RATE, BotNoise, Spread, spread_of
from simulator._engine.session import Session
from simulator._errors import SenselessRules
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Effect, Figure, Label
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import NO_WINNER_RATE, SEAT_GAP, SHARED_WIN_RATE, TEAM_WIN_RATE, TIES
from simulator._model.design import Design, Plan
from simulator._model.parsing import spell
from simulator._version import VERSION

_HEADLINES = (TURNS_MEAN, ROLE_GAP, SEAT_GAP, TEAM_WIN_RATE, SCORE_MEAN, SHARED_WIN_RATE, NO_WINNER_RATE)


@dataclass(frozen=True)
class Sweep:
    settings: Settings
    plan: Plan  # What the points are changes of.
    names: list[str]
    designs: list[Design]
    figures: list[Figure]  # Labelled with their point.
    skipped: list[SkippedPoint]
    repeated: int  # Points that were named again, and played once.
    resumed: int  # Points kept from an interrupted sweep.
    bot_noise: BotNoise

    @cached_property
    def spreads(self) -> list[Spread]:
        """Over the points with enough finished games: of the main metrics, and of the events that all points have."""
        events = [name for name in self.designs[0].events if all(name in design.events for design in self.designs)]
        sound = [
            figure
            for figure in self.figures
            if figure.has_enough_games and figure.value is not None and figure.seat in (None, 1)
        ]
        design = self.designs[0]
        first_team, by_seat = (None, *design.game._teams_[:1]), [] if design.are_seats_alike else [SEAT_GAP]
        groups = {metric: list[Figure]() for metric in (*_HEADLINES, *FEEL_METRICS, *events) if metric not in by_seat}
        for figure in sound:
            if figure.metric in groups and not (figure.seat and figure.is_event) and figure.who in first_team:
                groups[figure.metric].append(figure)
        role = varied_role(self.names, sound)
        of_role = [figure for figure in sound if figure.metric == ROLE_WIN_RATE and figure.who == role]
        happen = [group for group in (of_role, *groups.values()) if any(figure.value for figure in group)]
        return [spread_of(group, len(happen), self.bot_noise.get(group[0].metric, 0)) for group in happen]

    @property
    def main_spreads(self) -> list[Spread]:
        """Without the game's events, and without ties that are too rare to notice at every point."""
        spreads = (spread for spread in self.spreads if not spread.least.is_event)
        return [each for each in spreads if each.least.metric not in TIES or each.most.known_value >= NOTICEABLE_RATE]

    @property
    def real_spreads(self) -> list[Spread]:
        """Most events follow the length, so the two that vary most count only where nothing else does."""
        real = [spread for spread in self.main_spreads if spread.effect is Effect.REAL]
        events = [spread for spread in self.spreads if spread.least.is_event and spread.effect is Effect.REAL]
        return real or sorted(events, key=lambda spread: -spread.part)[:2]


def play_sweep(
    session: Session, settings: Settings, plan: Plan, vary: object, by_players: Callable[[object], Plan] | None = None
) -> Sweep:
    """`by_players` gives the plan for a number of players, where a study's rules depend on that."""
    given = grid.as_given(plan, vary)  # An iterator gives its values only once.
    axes = grid.axes(plan, given)
    designs, skipped = _designs(plan, axes, by_players)
    pool_of(session).start_from(plan)
    settings = paced(session, settings, designs)
    session.prepare(designs, settings.detail)
    bot_noise = bot_noise_of(session, settings, designs)
    checkpoint = Checkpoint(*_identity(session, settings, designs))
    resumed = len(checkpoint.finished)
    left = [at for at in range(len(designs)) if at not in checkpoint.finished]
    for at, summary in zip(left, play_each(session, settings, [designs[at] for at in left]), strict=True):
        checkpoint.keep(at, with_feel(session, settings, summary).figures)
    checkpoint.discard()
    points = [_labels(design.plan, axes) for design in designs]
    figures = [figure.labelled(labels) for at, labels in enumerate(points) for figure in checkpoint.finished[at]]
    repeated = math.prod(map(len, given.values())) - len(designs) - len(skipped)
    return Sweep(settings, plan, list(axes), designs, figures, skipped, repeated, resumed, bot_noise)


def _labels(plan: Plan, axes: Axes) -> dict[str, Label]:
    labels = {name: plan.value_of(name) for name in axes}
    for name in axes:
        if plan.is_parameter(name) and "strategy" in axes:  # A parameter has a column of its own.
            labels["strategy"] = labels["strategy"].replace(f":{name.rpartition('.')[2]}={spell(labels[name])}", "")
    return labels


def _designs(
    plan: Plan, axes: Axes, by_players: Callable[[object], Plan] | None
) -> tuple[list[Design], list[SkippedPoint]]:
    designs: dict[tuple[Label, ...], Design] = {}
    skipped = []
    for point in grid.points(axes):
        try:
            start = by_players(point["players"]) if by_players and "players" in point else plan
            design = _with_all_seated(grid.at_point(start, point), point).playable()
            designs.setdefault(tuple(design.plan.value_of(name) for name in axes), design)
        except SenselessRules as error:
            skipped.append(SkippedPoint(point, str(error)))
    if not designs:
        raise SenselessRules(f"No point of the sweep can be played. Skipped {skipped[0]}")
    return list(designs.values()), skipped


def _with_all_seated(plan: Plan, point: grid.Point) -> Plan:
    """Where the number of players varies, a line-up is cut short, or goes on like its last seat."""
    if "players" not in point or "strategy" in point or len(plan.strategies) == 1:
        return plan
    return replace(plan, strategies=(plan.strategies + plan.strategies[-1:] * plan.players)[: plan.players])


def _identity(session: Session, settings: Settings, designs: list[Design]) -> list[object]:
    """The compiled code and its data are all that a point's games depend on, wherever they were written."""
    if session.interpret:
        return [os.urandom(16)]
    kernels = [
        fingerprint(*session.kernels(design, settings.detail).identity(design), design.players) for design in designs
    ]
    sampling = [settings.games, settings.precision, settings.seed, settings.seconds_per_turn, settings.feel]
    return [VERSION, sampling, kernels, designs[0].plan.catalogue.workspace.hashes, list(designs[0].events)]
