"""The sheet search's forecast, on planted models whose slopes and best settings are known."""

import itertools
import math

import pytest

from simulator._analysis.targets import Bounds
from simulator._commands.tune.forecast import Evaluation, Forecast, InnerTargets
from simulator._commands.tune.parameters import Parameter
from simulator._metrics.figures import Figure, Offer, Unit

COSTS = list(range(1, 10))


def figure(metric, value, **owner):
    return Figure(metric, None, value, value - 0.001, value + 0.001, 10**6, **owner)


def share(log_odds):
    return 1 / (1 + math.exp(-log_odds))


def level(cost):
    """From 0 for a cost of 1 to 1 for a cost of 9, by the logarithm."""
    return math.log((1 + cost) / 2) / math.log(5)


def cells(costs):
    return [
        Parameter(f"cards.{row}.cost", COSTS, COSTS.index(cost), "cards.cost", "cards", str(row))
        for row, cost in enumerate(costs)
    ]


def evaluated(model, costs):
    return Evaluation(tuple(map(COSTS.index, costs)), dict(enumerate(model(costs))))


def forecast(model, costs, tried, targets, reach=1, parameters=None):
    here = evaluated(model, costs)
    evaluations = [here, *(evaluated(model, other) for other in tried)]
    return Forecast(parameters or cells(costs), targets, here, evaluations, reach)


def proposed(made, tried=()):
    setting, _ = made.best({tuple(map(COSTS.index, costs)) for costs in tried})
    return [COSTS[place] for place in setting]


def picks(costs):
    """Each card sells less as it gets dearer: 73% at a cost of 1, 22% at 4, and 5% at 9."""
    offers = (Offer("buy", str(row), Unit.WINS, "cards") for row in range(len(costs)))
    return [figure("pick_rate", share(1 - 4 * level(cost)), offer=next(offers)) for cost in costs]


def each_within(count, low, high):
    return InnerTargets(dict.fromkeys(range(count), Bounds(low, high)), [])


def test_it_recovers_the_slopes_of_a_linear_model():
    slopes = [1.5, -0.8, 0]

    def model(values):
        return [
            figure("comeback_rate", share(sum(s * (level(v) - level(4)) for s, v in zip(slopes, values, strict=True))))
        ]

    options = [Parameter(name, COSTS, COSTS.index(4), name) for name in "abc"]
    made = forecast(
        model, [4, 4, 4], itertools.product((3, 5), repeat=3), each_within(1, 0.6, None), parameters=options
    )
    assert made._slopes[0] == pytest.approx(slopes, abs=0.05)


def test_a_row_that_was_never_changed_gets_the_slope_of_its_column():
    made = forecast(picks, [4, 4, 4], [(3, 5, 4), (5, 3, 4)], each_within(3, 0.1, 0.4))
    assert made._slopes[2, 2] == pytest.approx(-4, rel=0.05)
    assert made._slopes[2, :2] == pytest.approx([0, 0], abs=0.05)


def test_it_mends_just_the_rows_that_miss():
    start = [4, 1, 4, 9]
    costs = proposed(forecast(picks, start, [(5, 1, 3, 9), (3, 2, 5, 7)], each_within(4, 0.15, 0.4)), [start])
    assert (costs[0], costs[2]) == (4, 4)
    assert all(0.15 <= rate.value <= 0.4 for rate in picks(costs))


def test_it_steps_no_further_than_its_reach():
    made = forecast(picks, [9], [(7,), (8,)], each_within(1, 0.5, None), reach=0.25)
    assert level(9) - level(6) < 0.25 < level(9) - level(5)
    assert proposed(made, [[9]]) == [6]


def test_it_closes_a_gap_between_roles():
    def wins(healths):
        first = share(3 * (level(healths[0]) - level(healths[1])))
        return [figure("role_win_rate", rate, who=str(row)) for row, rate in enumerate((first, 1 - first))]

    made = forecast(wins, [7, 4], [(8, 3), (6, 4), (7, 5)], InnerTargets({}, [([0, 1], 0.05)]))
    first, second = proposed(made, [[7, 4]])
    assert first == second


def test_it_proposes_nothing_twice():
    made, tried = forecast(picks, [9], [(7,)], each_within(1, 0.15, 0.4)), []
    for _ in COSTS:
        tried.append(proposed(made, tried))
    assert sorted(tried) == [[cost] for cost in COSTS]
    assert made.best({(place,) for place in range(len(COSTS))}) is None
