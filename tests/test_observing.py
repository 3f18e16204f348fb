"""A bot observes and takes back only what an answer has touched. That must give what doing all of it anew would."""

import itertools

import numpy as np
import pytest
from helpers import BARROW, NEWCOMERS, ROOT, TOWN, YAHTZEE

from simulator._bots.bot import Bot, Goal, Input
from simulator._bots.machine import policy_of
from simulator._bots.native.layout import FIRST_KNOT_ROW, WIDE, Reward
from simulator._bots.playing import PolicyPlayer
from simulator._model.design import Plan
from simulator._position.game import CompiledGame
from simulator._position.traits import find_traits

pytestmark = pytest.mark.xdist_group("learning")
GAMES = {
    "piles": NEWCOMERS / "deckbuilder.py",
    "reveals": NEWCOMERS / "loveletter_reveal.py",
    "a market": TOWN,
    "objects": BARROW,
    "rerolls": YAHTZEE,
    "scored throws": "tierarzt",
    "a board": f"{ROOT}/tests/games/learning/boards.py:Noughts",
}
FORMS = [(True, 0, 5, 0), (False, -2, 20, 0), (False, -2, 6, 4)]
QUESTIONS = 150


def bot_that_minds_everything(game, luck):
    inputs = [Input(name, *FORMS[at % (2 if name.startswith("answer") else 3)]) for at, name in enumerate(game.by_name)]
    weights = luck.normal(0, 0.1, (FIRST_KNOT_ROW + sum(given.size for given in inputs), WIDE))
    return Bot(game.code_hash, Goal.WIN, Reward(), game.most_turns, find_traits(game), inputs).with_weights(weights)


def value_from_nothing(player, answer):
    question = player.position.question
    if question.is_subset:
        player.flags[: question.count] = [answer >> at & 1 for at in range(question.count)]
    player.search.policies[:] = 0  # So that nothing is kept of any earlier observation.
    return player.evaluate(0 if question.is_subset else answer)[0]


@pytest.mark.parametrize("name", GAMES)
def test_each_answer_is_valued_as_if_it_were_the_first_and_leaves_the_state_as_it_was(name):
    game, luck = CompiledGame.of(Plan.of(GAMES[name]).design()), np.random.default_rng(0)
    policies = [policy_of(bot_that_minds_everything(game, luck), game)] * game.players
    thinker, twin = players = [PolicyPlayer(game, policies, 200) for _ in range(2)]
    asked, values = 0, set()
    while asked < QUESTIONS:
        for player in players:
            player.start(asked)
            player.catch_up()
        while not thinker.position.has_stopped and asked < QUESTIONS:
            question, before = thinker.position.question, thinker.position.key()
            state = thinker.position.state[: game.stepper.state_words].copy()
            thinker.think(question.count)
            assert thinker.position.key() == before
            assert np.array_equal(thinker.position.state[: len(state)], state)
            for answer in np.flatnonzero(~np.isnan(thinker.search.values)).tolist():
                assert thinker.search.values[answer] == value_from_nothing(twin, answer), (asked, question, answer)
                values.add(thinker.search.values[answer])
            answer, flags, asked = int(luck.integers(max(question.count, 1))), luck.integers(0, 2, 64), asked + 1
            for player in players:
                player.flags[:64] = flags
                player.hear(0 if question.is_subset else answer)
                player.catch_up()
    assert len(values) > QUESTIONS


def test_each_way_to_keep_some_dice_is_valued_once():
    game = CompiledGame.of(Plan.of(YAHTZEE).design())
    player = PolicyPlayer(game, [policy_of(bot_that_minds_everything(game, np.random.default_rng(0)), game)], 200)
    for key in range(20):
        player.start(key)
        player.catch_up()
        dice = player.position.items.tolist()
        player.think(len(dice))
        valued = np.flatnonzero(~np.isnan(player.search.values))
        kept = sorted(tuple(sorted(die for at, die in enumerate(dice) if bits >> at & 1)) for bits in valued)
        assert kept == sorted({some for size in range(6) for some in itertools.combinations(sorted(dice), size)})
