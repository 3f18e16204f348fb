"""Guesses, from the settings tried so far, which to try next.

Each figure is taken to be linear in each parameter, near the latest setting and on a suitable scale. A row's
figure starts with the slope that its whole column has shown, and gets one of its own as its cell is changed.
"""

import itertools
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simulator._analysis.targets import Bounds
from simulator._commands.tune.parameters import Parameter, Setting, by_column, by_row
from simulator._metrics.definitions import Quantity
from simulator._metrics.figures import Figure

_MOST_COMBINED, _MOST_PASSES = 4000, 8
# The cost of any miss, of a miss's size, and of a large step. They are added to the prices of the parameters.
_MISS_COST, _MISS_SIZE_COST, _STEP_COST = 0.3, 3, 1.5
_DOUBTS = (0.8, 1, 1.2)  # A step may do less or more than expected, so its cost is averaged over these factors.
_BENDING = 0.25  # The figures are not quite linear, so the error grows by this part of an effect.
_LEAST_NOISE, _SHARED_NOISE = 0.05, 0.2  # The error in each evaluation, and the one that all share.
_ROW_SPREAD, _OTHERS_SPREAD = 0.6, 0.03  # How far a cell's slope may be from its column's: on its row, and on others.
_LEAST_SLOPE = 0.35  # A cell keeps at least this part of its column's slope.
_RAREST = 0.004  # Keeps the log-odds of 0 and 1 finite.

Key = tuple[int, object]  # Which table, and which of its figures.


@dataclass(frozen=True)
class Evaluation:
    setting: Setting
    figures: Mapping[Key, Figure]


@dataclass(frozen=True)
class InnerTargets:
    """Bounds somewhat inside the targets, so that a confirmation on fresh dice is likely to pass."""

    bounds: Mapping[Key, Bounds]
    gaps: Sequence[tuple[Sequence[Key], float]]  # Some rates, and how far apart they may lie.


class _Scale:
    """Maps a figure to a scale without ends: the log-odds of a share, and otherwise about the logarithm."""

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
        self,
        parameters: Sequence[Parameter],
        targets: InnerTargets,
        here: Evaluation,
        evaluations: Sequence[Evaluation],
        reach: float,
    ) -> None:
        """`reach` is how far a parameter may go, as a part of its range. The next value is always within it."""
        self._parameters, self._here, self._reach = parameters, here, reach
        keys = list(dict.fromkeys([*targets.bounds, *(key for rates, _ in targets.gaps for key in rates)]))
        self._figures = [here.figures[key] for key in keys]
        self._is_of_row = np.array([[parameter.is_of(figure) for parameter in parameters] for figure in self._figures])
        bounds = [targets.bounds.get(key, Bounds()) for key in keys]
        scales = [_Scale(*each) for each in zip(self._figures, bounds, strict=True)]
        self._now = np.array([scale(figure.known_value) for scale, figure in zip(scales, self._figures, strict=True)])
        self._lows = np.array([-np.inf if b.low is None else s(b.low) for s, b in zip(scales, bounds, strict=True)])
        self._highs = np.array([np.inf if b.high is None else s(b.high) for s, b in zip(scales, bounds, strict=True)])
        self._gaps = [([keys.index(key) for key in rates], most) for rates, most in targets.gaps]

        others = [other for other in evaluations if other is not here]
        steps = np.array([self._steps(other.setting) for other in others]).reshape(len(others), len(parameters))
        effects, errors = np.zeros((len(others), len(keys))), np.full((len(others), len(keys)), 1e3)
        for (at, evaluation), (place, key) in itertools.product(enumerate(others), enumerate(keys)):
            if figure := evaluation.figures.get(key):
                effects[at, place] = scales[place](figure.known_value) - self._now[place]
                errors[at, place] = np.hypot(scales[place].error(figure), _LEAST_NOISE)
        self._slopes = self._fitted(steps, effects, errors)
        # Large steps that should cancel out seldom do. Where nothing misses, though, fewer changes are worth a try.
        misses = self._misses(np.zeros((1, len(keys))))[0] > 0
        self._risks = _STEP_COST * misses * abs(self._slopes).max(axis=0, initial=0)

    def _steps(self, setting: Setting) -> np.ndarray:
        places = zip(self._parameters, setting, self._here.setting, strict=True)
        return np.array([parameter.levels[place] - parameter.levels[here] for parameter, place, here in places])

    def _expected(self, steps: np.ndarray, effects: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By figure and parameter: the slope that its column has shown, and how far off that may be."""
        parameters, figures, columns = self._parameters, self._figures, by_column(self._parameters)
        slopes, spreads = np.zeros(self._is_of_row.shape), np.zeros(self._is_of_row.shape)
        for metric in dict.fromkeys(figure.metric for figure in figures):
            rows = [at for at, figure in enumerate(figures) if figure.metric == metric]
            shapes = np.zeros((len(columns), len(rows), len(parameters)))
            for shape, column in zip(shapes, columns, strict=True):
                is_its_row = self._is_of_row[np.ix_(rows, column)]
                rivals = len({figures[row].who for row in rows}) - 1  # One role's wins are the others' losses.
                shape[:, column] = np.where(is_its_row, 1, -1 / rivals if rivals and is_its_row.any() else 0)
                spreads[np.ix_(rows, column)] = np.where(is_its_row, _ROW_SPREAD, _OTHERS_SPREAD + 0.1 * bool(rivals))
            weights = 1 / np.hypot(errors[:, rows], 0.1)
            features = np.einsum("crk,sk,sr->src", shapes, steps, weights).reshape(-1, len(columns))
            shown = features.T @ (effects[:, rows] * weights).ravel()
            pooled = np.linalg.solve(features.T @ features + 0.01 * np.eye(len(columns)), shown)
            slopes[rows] = np.einsum("c,crk->rk", pooled, shapes)
            for slope, shape, column in zip(pooled, shapes, columns, strict=True):
                if shape.any():
                    spreads[np.ix_(rows, column)] *= abs(slope) + 0.2
                else:  # Nothing is known of it beforehand.
                    spreads[np.ix_(rows, column)] = 3 / len(column) ** 0.5
        return slopes, spreads

    def _fitted(self, steps: np.ndarray, effects: np.ndarray, errors: np.ndarray) -> np.ndarray:
        expected, spreads = self._expected(steps, effects, errors)
        slopes = expected.copy()
        for at in range(len(slopes) if len(steps) else 0):
            variances, surprise = spreads[at] ** 2, effects[:, at] - steps @ expected[at]
            size = (steps**2 @ expected[at] ** 2 + effects[:, at] ** 2) / 2
            noise = errors[:, at] ** 2 + _BENDING**2 * size * (1 + size)
            # All effects are measured from here, so they share its error, and whatever is peculiar to its bot.
            covariance = (steps * variances) @ steps.T + np.diag(noise) + errors[:, at].min() ** 2 + _SHARED_NOISE**2
            slopes[at] += variances * (steps.T @ np.linalg.solve(covariance, surprise))
        # A card that nobody buys at 9 or at 8 has shown no slope, and may still sell at 5. And with so few steps, one
        # that seems to sell better when dearer has more likely gained from another card's change.
        is_flat = abs(slopes) < _LEAST_SLOPE * abs(expected)
        is_contrary = (slopes * expected < 0) & np.array([[bool(figure.offer)] for figure in self._figures])
        return np.where(self._is_of_row & (is_flat | is_contrary), _LEAST_SLOPE * expected, slopes)

    def _misses(self, effects: np.ndarray) -> np.ndarray:
        """What the misses would cost, for each row of expected effects."""
        total = np.zeros(len(effects))
        for doubt in _DOUBTS:
            then = self._now + doubt * effects
            misses = [np.maximum(np.maximum(self._lows - then, then - self._highs), 0)]
            for places, most in self._gaps:
                rates = np.sort(1 / (1 + np.exp(-then[:, places])), axis=1)
                misses.append(np.maximum(rates[:, ::-1] - rates - most, 0) / max(most, _RAREST))
            total += sum((_MISS_COST * (miss > 0) + _MISS_SIZE_COST * miss).sum(axis=1) for miss in misses)
        return total / len(_DOUBTS)

    def _prices(self, at: int) -> np.ndarray:
        parameter = self._parameters[at]
        return parameter.prices + self._risks[at] * abs(parameter.levels - parameter.levels[self._here.setting[at]])

    def _neighbours(self, setting: Setting, row: Sequence[int]) -> tuple[list[Setting], np.ndarray]:
        """The settings that differ in one row at most, and what each is expected to cost."""
        choices = []
        for at in row:
            parameter = self._parameters[at]
            here = self._here.setting[at]
            away = abs(parameter.levels - parameter.levels[here])
            near = [
                place for place in np.argsort(away).tolist() if abs(place - here) <= 1 or away[place] <= self._reach
            ]
            most = max(int(_MOST_COMBINED ** (1 / len(row))) - 1, 1)
            back = [parameter.start] if parameter.start in near or not self._risks.any() else []
            choices.append(list(dict.fromkeys([setting[at], *back, *near[:most]])))
        places = np.array(list(itertools.islice(itertools.product(*choices), 4 * _MOST_COMBINED)))
        effects = np.tile(self._slopes @ self._steps(setting), (len(places), 1))
        prices = np.full(len(places), sum(self._prices(at)[place] for at, place in enumerate(setting)))
        for at, tried in zip(row, places.T, strict=True):
            parameter = self._parameters[at]
            effects += np.outer(parameter.levels[tried] - parameter.levels[setting[at]], self._slopes[:, at])
            prices += self._prices(at)[tried] - self._prices(at)[setting[at]]
        settings = np.tile(setting, (len(places), 1))
        settings[:, row] = places
        return list(map(tuple, settings.tolist())), prices + self._misses(effects)

    def best(self, tried: Container[Setting]) -> tuple[Setting, float] | None:
        """The cheapest setting that was not tried yet, with its expected cost. It goes downhill row by row."""
        rows, found = by_row(self._parameters), dict[Setting, float]()
        starts = [] if self._risks.any() else [tuple(parameter.start for parameter in self._parameters)]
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
