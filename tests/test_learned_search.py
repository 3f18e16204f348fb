"""The bot's deeper search against exact play, and whether it knows when it is weak."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT

import simulator as sim
from simulator._bots.bot import Bot, Goal
from simulator._bots.exams import Exams
from simulator._bots.jobs import TrainingJob
from simulator._bots.machine import policy_of
from simulator._bots.native.layout import Reward
from simulator._bots.playing import PolicyPlayer
from simulator._bots.self_play import GameSeries, SelfPlay
from simulator._bots.trained import Examiner
from simulator._bots.trainer import Trainer
from simulator._bots.weights import first_weights
from simulator._model.design import Plan
from simulator._position.game import CompiledGame, Traits

sys.path.append(str(ROOT / "benchmarks"))
import best_replies

pytestmark = pytest.mark.xdist_group("learning")
GAMES = ROOT / "tests" / "games" / "learning"
FORK = f"{GAMES}/kinds.py:Fork"
NIM = """
from simulator import *

class Heaps(Rules):
    stones = Option(10)

class Nim(Game):
    rules = Heaps()
    players = Seats(Player, min=2, max=2)
    taken = Count()
    take = Choice()
    again = Choice()

    def turn(self, me):
        took = [self.take([1, 2])]
        if took[0] == 2 and self.again():
            took.append(1)
        self.taken += sum(took)
        if self.taken >= self.rules.stones:
            self.win(me)
"""


def compiled(game, **settings):
    return CompiledGame.of(Plan.of(game, **settings).design())


def untaught(game, depth=1):
    """It takes every open game for an even one."""
    bot = Bot(game.code_hash, Goal.WIN, Reward(par=0.5), game.most_turns, Traits(), [], depth=depth)
    return bot.with_weights(0 * first_weights(0))


@pytest.mark.parametrize("stones", [4, 6, 7])
def test_a_deep_search_solves_a_small_game_and_leaves_the_position_as_it_was(stones, write):
    game = compiled(write("nim.py", NIM), rules={"stones": stones})
    player = PolicyPlayer(game, [policy_of(untaught(game, depth=12), game)] * 2, 100)
    player.start(1)
    player.catch_up()
    before = player.position.key()
    answer = player.think(2)
    wins = [stones % 4 == 1, stones % 4 in (2, 3)]  # By leaving a multiple of four.
    assert player.search.values[answer] == (0.5 if any(wins) else -0.5)
    assert wins[answer] or not any(wins)
    assert player.position.key() == before


def test_a_thorough_search_never_loses_noughts_and_crosses():
    game = compiled(f"{GAMES}/boards.py:Noughts")
    trained = TrainingJob(game, "", 0.002, 0).run()
    assert trained.bot.depth > 1
    assert max(best_replies.most_losses(replace(trained.bot, depth=6, is_thorough=True), game)) < 0.005
    assert list(best_replies.most_losses(untaught(game), game)) == [1, 1]


def test_it_bluffs_soundly_at_kuhn_poker():
    game = compiled(f"{GAMES}/poker.py:Kuhn")
    bot = TrainingJob(game, "", 0.01, 0).run().bot
    assert best_replies.chips_gained(bot, game) < 0.05
    at_random = replace(bot, reward=bot.reward._replace(temperature=1e9))
    assert best_replies.chips_gained(at_random, game) == pytest.approx(11 / 24)  # The known value.


def test_each_examiner_finds_out_a_bot_that_knows_nothing():
    game = compiled(f"{GAMES}/boards.py:Noughts")
    bot = untaught(game)
    bot = replace(
        bot, reward=bot.reward._replace(temperature=0.01), traits=Traits(dict.fromkeys(range(game.site_count), 1))
    )
    gains = Exams(SelfPlay(game, None, np.zeros(1, np.int64)), bot, GameSeries(1, 20), 1e8).gains()
    assert gains[Examiner.DEEPER].value > gains[Examiner.DEEPER].margin
    assert gains[Examiner.PLAYOUTS].value > gains[Examiner.PLAYOUTS].margin
    assert Examiner.RANKING in gains


def test_a_bot_with_a_blind_spot_is_told_weak_and_no_effort_is_advised(monkeypatch):
    def in_vain(self_play, bot, series, stretch, *more):
        return bot.with_weights(0 * train(self_play, bot, series, stretch).weights)

    train = SelfPlay.train
    monkeypatch.setattr(SelfPlay, "train", in_vain)
    monkeypatch.setattr(TrainingJob, "keep", lambda job, trained: None)
    told = " ".join(sim.learn(FORK, effort=0.0021, rules={"right": 9}, games=240).warnings)
    assert "weak: a player who goes by a fixed list of favourite options does better" in told
    assert "more effort is unlikely to help" in told and "learned:effort" not in told


@pytest.mark.parametrize(("right", "lessons"), [(1, 1), (9, 2)])
def test_it_takes_another_lesson_only_after_one_that_gained_much(right, lessons, monkeypatch):
    parent, found, train = TrainingJob(compiled(FORK), "", 0.002, 0).run(), [], Trainer.train
    monkeypatch.setattr(Trainer, "train", lambda *given: found.append(1) or train(*given))
    TrainingJob(compiled(FORK, rules={"right": right}), "", 0.02, 0, parent).run()
    assert len(found) == lessons
