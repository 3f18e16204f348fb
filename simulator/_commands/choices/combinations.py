"""Pairs of options that gain more together than each alone. Bans find them, and fresh dice confirm them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

from simulator._commands.choices.results import ExperimentResults
from simulator._commands.choices.series import Series
from simulator._commands.choices.verdicts import EXEMPT, TestedOption, worth_of
from simulator._engine.experiments import Experiment
from simulator._metrics.figures import Figure, Offer, Unit
from simulator._metrics.options import PAIR_GAIN, WORTH
from simulator._model.interventions import BAN

_MOST_OPTIONS, _MOST_CONFIRMED, _MOST_GAMES = 8, 4, 50_000
_LEAST_GAIN = 0.4  # In steps.
_PART_OF_THE_WEAKER = 0.25  # Of its worth. Two strong options always bear on each other a little.
Pair = tuple[TestedOption, TestedOption]


@dataclass(frozen=True)
class Combination:
    first: TestedOption
    second: TestedOption
    with_second: Figure  # What the first is worth to a player who may take the second,
    without_second: Figure  # and to one who may not.
    gain: Figure  # The difference.


@dataclass(frozen=True)
class Combinations:
    tried: int  # Pairs.
    found: list[Combination]  # The strongest first.


def combinations_of(
    series: Series, options: Sequence[TestedOption], step: float, games: int, work: float
) -> Combinations:
    """A pair gains no more than its weaker half is worth, so only those that are worth much are tried."""
    least = _LEAST_GAIN * step
    named = [option for option in options if option.entry.is_named and option.verdict not in EXEMPT]
    strong = [option for option in named if worth_of(option).lowest > 0 and worth_of(option).known_value > least]
    strong.sort(key=lambda option: -worth_of(option).known_value)
    if not (pairs := list(combinations(strong[:_MOST_OPTIONS], 2))):
        return Combinations(0, [])

    def played(some: Sequence[Pair], plans: bool) -> ExperimentResults:
        bans = list(dict.fromkeys(ban for pair in some for ban in _bans(pair)))
        return series.afresh(
            bans, series.experimenter.affordable(bans, work, min(games, _MOST_GAMES)), with_products=True, plans=plans
        )

    def is_large(results: ExperimentResults, pair: Pair, comparisons: int) -> bool:
        weaker = min(worth_of(option).known_value for option in pair)
        gains = _combination(results, pair, comparisons).gain, _gain_in_odds(results, pair, comparisons)
        false, much = _false_gain(results, pair), max(least, _PART_OF_THE_WEAKER * weaker)
        return all(gain.lowest > false and gain.known_value - false > much for gain in gains)

    first = played(pairs, plans=False)
    likely = [pair for pair in pairs if is_large(first, pair, 1)]
    likely = sorted(likely, key=lambda pair: -_gain_in_odds(first, pair, 1).lowest)[:_MOST_CONFIRMED]
    if not likely:
        return Combinations(len(pairs), [])
    fresh = played(likely, plans=True)
    found = [_combination(fresh, pair, len(likely)) for pair in likely if is_large(fresh, pair, len(likely))]
    return Combinations(len(pairs), sorted(found, key=lambda each: -each.gain.known_value))


def _bans(pair: Pair) -> list[Experiment]:
    first, second = (option.number for option in pair)
    return [Experiment(BAN, numbers) for numbers in ((first,), (second,), tuple(sorted((first, second))))]


def _offer(results: ExperimentResults, pair: Pair) -> Offer:
    choices = dict.fromkeys(option.entry.choice for option in pair)
    return Offer(" + ".join(choices), " + ".join(option.entry.name for option in pair), results.unit)


def _combination(results: ExperimentResults, pair: Pair, comparisons: int) -> Combination:
    (no_first, no_second, neither), offer = _bans(pair), _offer(results, pair)
    return Combination(
        *pair,
        with_second=results.contrast({None: 1, no_first: -1}, WORTH, offer, comparisons),
        without_second=results.contrast({no_second: 1, neither: -1}, WORTH, offer, comparisons),
        gain=results.contrast({None: 1, no_first: -1, no_second: -1, neither: 1}, PAIR_GAIN, offer, comparisons),
    )


def _false_gain(results: ExperimentResults, pair: Pair) -> float:
    """Who may take neither and is offered only those two still gets one. That alone would make them seem a pair."""
    no_first, no_second, neither = map(results.unavoidable_rate, _bans(pair))
    if_taken = sum(worth_of(option).known_value / (option.picked.known_value or 1) for option in pair)
    return max(neither - no_first - no_second, 0) * if_taken


def _gain_in_odds(results: ExperimentResults, pair: Pair, comparisons: int) -> Figure:
    """A player who already wins little cannot lose much more, so in wins any two strong cards seem to be a pair.

    On the scale of a normal distribution, advantages that have nothing to do with each other add up. The gain
    on that scale is given as wins at the usual rate.
    """
    if results.unit is not Unit.WINS:
        return _combination(results, pair, comparisons).gain
    normal, rarest = NormalDist(), 1 / (results.totals.games + 2)
    signs = dict(zip((None, *_bans(pair)), (1, -1, -1, 1), strict=True))
    places = {each: normal.inv_cdf(min(max(results.outcome(each), rarest), 1 - rarest)) for each in signs}
    unit = min(map(normal.pdf, places.values()))  # So that no weight is over 1.
    slopes = {each: sign * unit / normal.pdf(places[each]) for each, sign in signs.items()}
    error = results.contrast(slopes, PAIR_GAIN, _offer(results, pair), comparisons).margin or 1
    value, half = sum(sign * places[each] for each, sign in signs.items()), error / unit
    return Figure(PAIR_GAIN, None, value, value - half, value + half, results.totals.games).scaled(
        normal.pdf(places[None])
    )
