"""The network's machine code, against the same network in NumPy's double precision."""

import numpy as np
import pytest
from helpers import TOWN, small_game

from simulator._bots.bot import Bot, Goal, Input
from simulator._bots.machine import LEARNER, policy_of
from simulator._bots.native import layout
from simulator._bots.native.layout import BETWEEN_KNOTS, BIAS_ROW, FIRST_KNOT_ROW, NARROW, WIDE, Reward
from simulator._bots.playing import PolicyPlayer
from simulator._bots.self_play import training_for
from simulator._model.design import Plan
from simulator._position.game import CompiledGame, Traits
from simulator._position.traits import find_traits

pytestmark = pytest.mark.xdist_group("learning")
INPUTS = [Input("label", True, 0, 5), Input("number", False, 0, 24), Input("signed", False, -3, 3)]
ROWS = FIRST_KNOT_ROW + sum(given.size for given in INPUTS)


def factors_of(entries):
    """By sample and row."""
    rows, parts = np.divmod(entries, BETWEEN_KNOTS)
    upper = (parts / BETWEEN_KNOTS)[..., None]
    return ((1 - upper) * np.eye(ROWS)[rows] + upper * np.eye(ROWS)[rows + 1]).sum(axis=1)


def from_sums(weights, sums):
    first = weights[BIAS_ROW] + sums
    flat = weights.ravel()
    second = np.maximum(first, 0) @ flat[: WIDE * NARROW].reshape(WIDE, NARROW) + flat[layout.SECOND_BIAS :][:NARROW]
    return np.maximum(second, 0) @ flat[layout.THIRD :][:NARROW] + flat[layout.THIRD_BIAS]


def trained_once(seed, rate):
    """On one batch. Returns the weights before, the training, the rows' factors, and the loss of any weights."""
    luck, count = np.random.default_rng(seed), 150
    bot = Bot("", Goal.WIN, Reward(), 0, Traits(), INPUTS).with_weights(luck.normal(0, 0.15, (ROWS, WIDE)))
    spans = [bot.rows[given.name] for given in INPUTS]
    entries = np.stack([luck.integers(span.start, span.stop - 1, count) * BETWEEN_KNOTS for span in spans], axis=1)
    entries[:, 1] += luck.integers(0, BETWEEN_KNOTS, count)
    targets = luck.normal(0, 0.5, count).astype(np.float32)
    samples = np.column_stack([np.full(count, len(INPUTS)), targets.view(np.int32), entries]).ravel()
    buffer = np.concatenate([[layout.FIRST_SAMPLE + len(samples), count], samples]).astype(np.int32)
    training = training_for(bot, 1, len(buffer))
    training.samples, training.rate = buffer, int(rate * layout.PARTS)
    LEARNER.run(training)
    factors = factors_of(entries)

    def loss(weights):
        return ((from_sums(weights, factors @ weights) - targets) ** 2).sum() / 2

    return bot.weights.astype(float), training, factors, loss


def on_the_means(weights, factors, change):
    """What a change of the weights does to each layer's sums for the batch's mean input, as a change of its biases."""
    found, wide = np.zeros_like(weights), np.maximum(weights[BIAS_ROW] + factors @ weights, 0)
    found[BIAS_ROW] = factors.mean(axis=0) @ change
    found.ravel()[layout.SECOND_BIAS :][:NARROW] = wide.mean(axis=0) @ change[:NARROW].reshape(WIDE, NARROW)
    return found


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_is_the_slope_of_the_loss_where_the_biases_keep_the_means(seed):
    weights, training, factors, loss = trained_once(seed, rate=0)
    gradient = 10 * training.moments.reshape(-1, 2, WIDE)[:ROWS, 0].ravel()  # Adam's mean starts as a tenth of it.
    luck = np.random.default_rng(seed)
    second_layer, biases = luck.integers(0, WIDE * NARROW, 150), range(layout.SECOND_BIAS, layout.THIRD_BIAS + 1)
    places = [*second_layer, *biases, *luck.integers(BIAS_ROW * WIDE, weights.size, 300)]
    slopes = []
    for place in places:
        nudge = 1e-7 * (np.arange(weights.size) == place).reshape(weights.shape)
        nudge -= on_the_means(weights, factors, nudge)
        slopes.append((loss(weights + nudge) - loss(weights - nudge)) / 2e-7)
    assert np.count_nonzero(slopes) > len(places) / 3
    assert gradient[places] == pytest.approx(slopes, rel=1e-3, abs=1e-5)


def test_a_small_step_lowers_the_loss_and_moves_the_means_only_by_the_biases_own_step():
    weights, training, factors, loss = trained_once(0, rate=0.1)
    change = training.weights - weights
    assert loss(weights + change) < loss(weights)
    moved = (change + on_the_means(weights, factors, change)).ravel()
    of_biases = [*moved[BIAS_ROW * WIDE :][:WIDE], *moved[layout.SECOND_BIAS :][:NARROW]]
    assert np.median(np.abs(of_biases)) == pytest.approx(1e-5, rel=0.01)  # Adam's first step is a tenth of the rate.
    assert np.abs(of_biases).max() < 1.05e-5


def value_of(bot, seen):
    """Each number lies between two knots, and takes its share of each one's weights."""
    weights, sums = bot.weights.astype(float), 0
    for given, number in zip(bot.inputs, seen, strict=False):
        rows, knots = weights[bot.rows[given.name]], np.array(given.knots)
        sums += np.array([np.interp(number, knots, unit) for unit in np.eye(len(rows))]) @ rows
    return from_sums(weights, sums)


LARGE_NUMBERS = """me.debt = (self.roll(2001) - 1001) * 10 ** (self.roll(5) - 1)
self.cells = [self.roll(1000) * 10 ** (self.roll(9) - 1) for _ in self.cells]
me.debt += self.more([-70_000, -9, 0, 1, 17, 3000])"""


@pytest.mark.parametrize(("spread", "is_large"), [(0.02, False), (0.2, False), (3, False), (0.2, True)])
def test_in_play_the_kept_sums_of_whole_numbers_give_the_value_of_the_floats(spread, is_large, write):
    file = write("game.py", small_game(LARGE_NUMBERS, "more = Choice()")) if is_large else TOWN
    game, luck = CompiledGame.of(Plan.of(file, 2).design()), np.random.default_rng(0)
    forms = [(True, 0, 5, 0), (False, -2, 20, 0), (False, -2, 6, 4)]
    forms = [(False, -150, 176, 0), (False, -9, 9, 1003), (False, -176, 120, 0)] if is_large else forms
    inputs = [
        Input(feature.name, *forms[at % 3]) for at, feature in enumerate(game.features[: 40 if is_large else 150])
    ]
    bot = Bot(game.code_hash, Goal.WIN, Reward(), game.most_turns, find_traits(game), inputs)
    weights = luck.normal(0, spread, (FIRST_KNOT_ROW + sum(given.size for given in inputs), WIDE))
    weights[[bot.rows[given.name].start - given.first for given in inputs]] = 0
    bot = bot.with_weights(weights)
    player, pairs = PolicyPlayer(game, [policy_of(bot, game)] * 2, 1000), []
    while len(pairs) < 100:
        if not pairs or player.position.has_stopped:
            player.start(len(pairs))
            player.catch_up()
        count = player.position.question.count
        player.think(count)
        for answer, value in enumerate(player.search.values[: count if count > 1 else 0].tolist()):
            if (seen := player.evaluate(answer)[1]) is not None:
                pairs.append((value, value_of(bot, seen)))
        player.hear(int(luck.integers(count)))
        player.catch_up()
    ours, expected = np.transpose(pairs)
    assert ours == pytest.approx(expected, abs=expected.std() / 50)
