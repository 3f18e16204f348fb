"""What the chances over many games tell: when those are decided, their upsets, and whether the chances are true."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from simulator._bots.win_chances.estimator import Estimates
from simulator._bots.win_chances.transcripts import Transcripts
from simulator._metrics import intervals
from simulator._metrics.feel import DECIDED_SHARE_MEAN, GIVEN, KINGMAKER_RATE, UPSET_RATE, WON
from simulator._metrics.figures import FEW_GAMES, Figure
from simulator._metrics.ratios import Ratio
from simulator._model.design import Design

DECIDED, HOPELESS_PART, KINGMAKING, CALIBRATION = 0.9, 0.2, 0.25, 0.03
BANDS = range(0, 101, 10)
FEWEST_GAMES = 200  # With fewer, the chances cannot be checked.
_CURVE_POINTS, _CURVE_GAMES = 41, 2000


def fair_chance(design: Design) -> float:
    """A team, or a lone player, has the game as its one rival."""
    return 1 / (len(design.game._teams_) or design.players) if design.plan.has_opponents else 0.5


@dataclass(frozen=True)
class Curves:
    """The chance of the side that wins in the end, at even steps through a game."""

    low: list[float]  # 1 game in 10 is below,
    middle: list[float]
    high: list[float]  # and as many are above.
    examples: list[list[float]]  # The first games, turn by turn.


@dataclass(frozen=True)
class Band:
    """The players whose chance was near one value, at any turn."""

    given: Figure
    won: Figure
    is_off: bool


class Tension:
    """Adds up batches of games."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._by_metric: dict[tuple[str, int | None], Ratio] = defaultdict(Ratio)  # By network, or None for both.
        self._bands: dict[tuple[str, int], Ratio] = defaultdict(Ratio)
        self._courses: list[np.ndarray] = []
        self.games = 0

    def add(self, games: Transcripts, estimates: Estimates) -> None:
        self.games += len(games)
        both = estimates.chances
        for network, chances in [(None, both), *enumerate(estimates.by_network)]:
            self._add_courses(games, chances, network)
        made = estimates.shifts > KINGMAKING
        for network, is_made in [(None, made.mean(axis=0)), *enumerate(made)]:
            self._by_metric[KINGMAKER_RATE, network].add(is_made, np.ones(len(games)))
        self._add_bands(games, both)

    def _add_courses(self, games: Transcripts, chances: np.ndarray, network: int | None) -> None:
        design, lengths = self._design, games.turns + 1
        won = games.winners[:, None] >> np.arange(design.players) & 1
        winners, firsts = won.sum(axis=1), games.last_rows - games.turns
        if design.plan.has_opponents:
            counts = (winners > 0) & (winners < design.players) if design.game._teams_ else winners == 1
            course = (chances * np.repeat(won / np.maximum(winners, 1)[:, None], lengths, axis=0)).sum(axis=1)
        else:
            counts = np.ones(len(games), bool)
            course = np.where(np.repeat(winners > 0, lengths), chances.mean(axis=1), 1 - chances.mean(axis=1))
        turn = np.arange(games.rows) - np.repeat(firsts, lengths)
        decided_at = np.maximum.reduceat(np.where(course > DECIDED, 0, turn + 1), firsts)
        after = np.maximum(games.turns - decided_at, 0) / np.maximum(games.turns, 1)
        is_upset = np.minimum.reduceat(course, firsts) < HOPELESS_PART * fair_chance(design)
        self._by_metric[DECIDED_SHARE_MEAN, network].add(after * counts, counts)
        self._by_metric[UPSET_RATE, network].add(is_upset * counts, counts)
        for game in np.flatnonzero(counts)[: _CURVE_GAMES - len(self._courses)] if network is None else ():
            self._courses.append(course[firsts[game] :][: lengths[game]].copy())

    def _add_bands(self, games: Transcripts, chances: np.ndarray) -> None:
        outcomes = np.repeat(chances[games.last_rows], games.turns + 1, axis=0)
        game = np.repeat(np.arange(len(games)), games.turns + 1)[:, None]
        places = np.delete(game * len(BANDS) + np.rint(chances * 10).astype(int), games.last_rows, 0).ravel()
        given, won = (np.delete(each, games.last_rows, 0).ravel() for each in (chances, outcomes))
        counts, all_given, all_won = (
            np.bincount(places, weights, len(games) * len(BANDS)).reshape(-1, len(BANDS)).T
            for weights in (None, given, won)
        )
        for at, band in enumerate(BANDS):
            for name, amounts in (("given", all_given[at]), ("won", all_won[at]), ("off", all_won[at] - all_given[at])):
                self._bands[name, band].add(amounts, counts[at])

    @property
    def bands(self) -> dict[int, Band]:
        """A band is off if it misses by more than is allowed, and surely misses."""
        found = {}
        for band in (each for each in BANDS if self._bands["off", each].games >= FEW_GAMES):
            off = intervals.among(self._bands["off", band].figure("", -1), len(BANDS))
            found[band] = Band(
                self._bands["given", band].figure(GIVEN.name(percent=band)),
                self._bands["won", band].figure(WON.name(percent=band)),
                abs(off.known_value) > CALIBRATION and not off.lowest <= 0 <= off.highest,
            )
        return found

    @property
    def is_calibrated(self) -> bool:
        return self.games >= FEWEST_GAMES and not any(band.is_off for band in self.bands.values())

    def figure(self, metric: str) -> Figure:
        """Its interval also covers how far each network alone is from both. Without calibration it has no value."""
        figure = self._by_metric[metric, None].figure(metric)
        if figure.value is None or not self.is_calibrated:
            return replace(figure, value=None, low=None, high=None)
        alone = (self._by_metric[metric, network].figure(metric).known_value for network in range(2))
        error = max(abs(value - figure.value) for value in alone)
        return replace(figure, low=max(figure.lowest - error, 0), high=min(figure.highest + error, 1))

    def curves(self, examples: int = 5) -> Curves | None:
        if not self._courses:
            return None
        steps = np.linspace(0, 1, _CURVE_POINTS)
        even = [course[(steps * (len(course) - 1)).astype(int)] for course in self._courses]
        low, middle, high = np.quantile(even, [0.1, 0.5, 0.9], axis=0).round(3).tolist()
        return Curves(low, middle, high, [course.round(3).tolist() for course in self._courses[:examples]])
