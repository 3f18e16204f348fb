"""Guesses, from the settings tried so far, which to try next.

Each figure is taken to move in a straight line with each knob, near the latest setting and on a suitable scale. A row's
figure starts with the slope that its whole column has shown, and gets one of its own as its cell is moved.
"""

import itertools
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simulator._analysis.targets import Bounds
from simulator._commands.tune.parameters import Knob, Setting, by_column, by_row
from simulator._metrics.definitions import Quantity
from simulator._metrics.figures import Figure

_MOST_COMBINED, _MOST_PASSES = 4000, 8
_A_MISS, _A_WHOLE_MISS, _A_RISK = 0.3, 3, 1.5  # Beside the knobs' prices.
_DOUBTS = (0.8, 1, 1.2)  # A move may do less or more than expected.
_BENDING, _LEAST_NOISE, _OWN_SPREAD, _OTHERS_SPREAD, _LEAST_SLOPE = 0.25, 0.05, 0.6, 0.03, 0.35
_RAREST, _SHARED = 0.004, 0.2

Key = tuple[int, object]  # Which table, and which of its figures.


@dataclass(frozen=True)
class Sighting:
    setting: Setting
    figures: Mapping[Key, Figure]


@dataclass(frozen=True)
class Aims:
    """Somewhat inside the targets."""

    bounds: Mapping[Key, Bounds]
    gaps: Sequence[tuple[Sequence[Key], float]]  # Some rates, and how far apart they may lie.


class _Scale:
    """On which a figure has no wall: a share's odds, and otherwise about the logarithm."""

    def __init__(self, figure: Figure, bounds: Bounds) -> None:
        self._is_share = figure.quantity is Quantity.SHARE
        self._unit = max(map(abs, bounds.given.values()), default=0) / 2 or figure.margin or 1

    def __call__(self, value: float) -> float:
        if not self._is_share:
            return float(np.arcsinh(value / self._unit))
        return float(np.log((max(value, 0) + _RAREST) / (max(1 - value, 0) + _RAREST)))

    def error(self, figure: Figure) -> float:
        margin = figure.margin or 0
        return (self(figure.known_value + margin) - self(figure.known_value - margin)) / 4


class Forecast:
    def __init__(
        self, knobs: Sequence[Knob], aims: Aims, here: Sighting, sightings: Sequence[Sighting], reach: float
    ) -> None:
        """`reach` is how far a knob may move, as a part of its range. The next value is always within it."""
        self._knobs, self._here, self._reach = knobs, here, reach
        keys = list(dict.fromkeys([*aims.bounds, *(key for rates, _ in aims.gaps for key in rates)]))
        self._figures = [here.figures[key] for key in keys]
        self._is_own = np.array([[knob.is_of(figure) for knob in knobs] for figure in self._figures])
        bounds = [aims.bounds.get(key, Bounds()) for key in keys]
        scales = [_Scale(*each) for each in zip(self._figures, bounds, strict=True)]
        self._now = np.array([scale(figure.known_value) for scale, figure in zip(scales, self._figures, strict=True)])
        self._lows = np.array([-np.inf if b.low is None else s(b.low) for s, b in zip(scales, bounds, strict=True)])
        self._highs = np.array([np.inf if b.high is None else s(b.high) for s, b in zip(scales, bounds, strict=True)])
        self._gaps = [([keys.index(key) for key in rates], most) for rates, most in aims.gaps]

        others = [other for other in sightings if other is not here]
        moves = np.array([self._moves(other.setting) for other in others]).reshape(len(others), len(knobs))
        effects, errors = np.zeros((len(others), len(keys))), np.full((len(others), len(keys)), 1e3)
        for (at, sighting), (place, key) in itertools.product(enumerate(others), enumerate(keys)):
            if figure := sighting.figures.get(key):
                effects[at, place] = scales[place](figure.known_value) - self._now[place]
                errors[at, place] = np.hypot(scales[place].error(figure), _LEAST_NOISE)
        self._slopes = self._fitted(moves, effects, errors)
        # Large moves that should cancel out seldom do. Where nothing misses, though, fewer changes are worth a try.
        misses = self._misses(np.zeros((1, len(keys))))[0] > 0
        self._risks = _A_RISK * misses * abs(self._slopes).max(axis=0, initial=0)

    def _moves(self, setting: Setting) -> np.ndarray:
        places = zip(self._knobs, setting, self._here.setting, strict=True)
        return np.array([knob.levels[place] - knob.levels[here] for knob, place, here in places])

    def _expected(self, moves: np.ndarray, effects: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By figure and knob: the slope that its column has shown, and how far off that may be."""
        knobs, figures, columns = self._knobs, self._figures, by_column(self._knobs)
        slopes, spreads = np.zeros(self._is_own.shape), np.zeros(self._is_own.shape)
        for metric in dict.fromkeys(figure.metric for figure in figures):
            rows = [at for at, figure in enumerate(figures) if figure.metric == metric]
            shapes = np.zeros((len(columns), len(rows), len(knobs)))
            for shape, column in zip(shapes, columns, strict=True):
                is_its_row = self._is_own[np.ix_(rows, column)]
                rivals = len({figures[row].who for row in rows}) - 1  # One role's wins are the others' losses.
                shape[:, column] = np.where(is_its_row, 1, -1 / rivals if rivals and is_its_row.any() else 0)
                spreads[np.ix_(rows, column)] = np.where(is_its_row, _OWN_SPREAD, _OTHERS_SPREAD + 0.1 * bool(rivals))
            weights = 1 / np.hypot(errors[:, rows], 0.1)
            features = np.einsum("crk,sk,sr->src", shapes, moves, weights).reshape(-1, len(columns))
            shown = features.T @ (effects[:, rows] * weights).ravel()
            pooled = np.linalg.solve(features.T @ features + 0.01 * np.eye(len(columns)), shown)
            slopes[rows] = np.einsum("c,crk->rk", pooled, shapes)
            for slope, shape, column in zip(pooled, shapes, columns, strict=True):
                if shape.any():
                    spreads[np.ix_(rows, column)] *= abs(slope) + 0.2
                else:  # Nothing is known of it beforehand.
                    spreads[np.ix_(rows, column)] = 3 / len(column) ** 0.5
        return slopes, spreads

    def _fitted(self, moves: np.ndarray, effects: np.ndarray, errors: np.ndarray) -> np.ndarray:
        expected, spreads = self._expected(moves, effects, errors)
        slopes = expected.copy()
        for at in range(len(slopes) if len(moves) else 0):
            variances, surprise = spreads[at] ** 2, effects[:, at] - moves @ expected[at]
            size = (moves**2 @ expected[at] ** 2 + effects[:, at] ** 2) / 2
            noise = errors[:, at] ** 2 + _BENDING**2 * size * (1 + size)
            # All effects are measured from here, so they share its error, and whatever is peculiar to its bot.
            covariance = (moves * variances) @ moves.T + np.diag(noise) + errors[:, at].min() ** 2 + _SHARED**2
            slopes[at] += variances * (moves.T @ np.linalg.solve(covariance, surprise))
        # A card that nobody buys at 9 or at 8 has shown no slope, and may still sell at 5. And with so few steps, one
        # that seems to sell better when dearer has more likely gained from another card's change.
        is_flat = abs(slopes) < _LEAST_SLOPE * abs(expected)
        is_contrary = (slopes * expected < 0) & np.array([[bool(figure.offer)] for figure in self._figures])
        return np.where(self._is_own & (is_flat | is_contrary), _LEAST_SLOPE * expected, slopes)

    def _misses(self, effects: np.ndarray) -> np.ndarray:
        """For each row of expected effects."""
        total = np.zeros(len(effects))
        for doubt in _DOUBTS:
            then = self._now + doubt * effects
            misses = [np.maximum(np.maximum(self._lows - then, then - self._highs), 0)]
            for places, most in self._gaps:
                rates = np.sort(1 / (1 + np.exp(-then[:, places])), axis=1)
                misses.append(np.maximum(rates[:, ::-1] - rates - most, 0) / max(most, _RAREST))
            total += sum((_A_MISS * (miss > 0) + _A_WHOLE_MISS * miss).sum(axis=1) for miss in misses)
        return total / len(_DOUBTS)

    def _prices(self, at: int) -> np.ndarray:
        knob = self._knobs[at]
        return knob.prices + self._risks[at] * abs(knob.levels - knob.levels[self._here.setting[at]])

    def _neighbours(self, setting: Setting, row: Sequence[int]) -> tuple[list[Setting], np.ndarray]:
        """The settings that differ in one row at most, and what each is expected to cost."""
        choices = []
        for at in row:
            knob = self._knobs[at]
            here = self._here.setting[at]
            away = abs(knob.levels - knob.levels[here])
            near = [
                place for place in np.argsort(away).tolist() if abs(place - here) <= 1 or away[place] <= self._reach
            ]
            most = max(int(_MOST_COMBINED ** (1 / len(row))) - 1, 1)
            back = [knob.start] if knob.start in near or not self._risks.any() else []
            choices.append(list(dict.fromkeys([setting[at], *back, *near[:most]])))
        places = np.array(list(itertools.islice(itertools.product(*choices), 4 * _MOST_COMBINED)))
        effects = np.tile(self._slopes @ self._moves(setting), (len(places), 1))
        prices = np.full(len(places), sum(self._prices(at)[place] for at, place in enumerate(setting)))
        for at, tried in zip(row, places.T, strict=True):
            knob = self._knobs[at]
            effects += np.outer(knob.levels[tried] - knob.levels[setting[at]], self._slopes[:, at])
            prices += self._prices(at)[tried] - self._prices(at)[setting[at]]
        settings = np.tile(setting, (len(places), 1))
        settings[:, row] = places
        return list(map(tuple, settings.tolist())), prices + self._misses(effects)

    def best(self, tried: Container[Setting]) -> tuple[Setting, float] | None:
        """Of those not tried, with its expected cost. It goes downhill row by row."""
        rows, found = by_row(self._knobs), dict[Setting, float]()
        starts = [] if self._risks.any() else [tuple(knob.start for knob in self._knobs)]
        for setting in dict.fromkeys([self._here.setting, *starts]):
            for _ in range(_MOST_PASSES):
                before = setting
                for row in rows:
                    settings, costs = self._neighbours(setting, row)
                    order = np.argsort(costs, kind="stable").tolist()
                    untried = next((at for at in order if settings[at] not in tried), None)
                    found |= {} if untried is None else {settings[untried]: float(costs[untried])}
                    setting = settings[order[0]]
                if setting == before:
                    break
        return min(found.items(), key=lambda item: item[1], default=None)
