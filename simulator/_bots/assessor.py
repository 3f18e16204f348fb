"""Measures a bot while it learns and once it has finished: against its former selves, a challenger and examiners."""

from dataclasses import replace

from simulator._bots import inputs
from simulator._bots.bot import Bot
from simulator._bots.config import EXAMS, REWARD, SCHEDULE
from simulator._bots.contests import Contests
from simulator._bots.exams import Exams
from simulator._bots.native.layout import FINISHED, QUIET
from simulator._bots.schedule import Purpose, TrainingCheckpoint, TrainingPlan, rate_for
from simulator._bots.self_play import GameSeries, SelfPlay, Stretch
from simulator._bots.trained import Measured, TrainingRecord
from simulator._position.layout import Sides, Trait


class Assessor:
    def __init__(self, self_play: SelfPlay, plan: TrainingPlan) -> None:
        self._self_play, self._game, self._plan, self._cycles = self_play, self_play.game, plan, plan.works

    def contests(self, so_far: TrainingCheckpoint) -> Contests:
        series = GameSeries(self._plan.seed_for(Purpose.TEST), so_far.last_turn, opening=so_far.opening(self._game))
        return Contests(self._self_play, so_far.bot.goal, series)

    def _record(self, so_far: TrainingCheckpoint, bot: Bot) -> TrainingRecord:
        """Of its own games, as they will be played."""
        work, game = sum(self._cycles[: len(so_far.milestones)]), self._game
        contests = Contests(self._self_play, bot.goal, GameSeries(self._plan.seed_for(Purpose.TEST), game.most_turns))
        games = contests.games_for(SCHEDULE.tests * work / 3, contests.work_a_game(bot, bot))
        before, outcomes = self._self_play.work, contests.outcomes(bot, bot, games)
        unfinished = Measured.of(1 - outcomes[:, FINISHED])
        standoffs = Measured.of((outcomes[:, QUIET] >= bot.reward.quiet_turns) & bool(bot.reward.standoff))
        work_a_game = max((self._self_play.work - before) / games, 1)
        return TrainingRecord(so_far.games, work_a_game, game.is_partly_seen, unfinished, standoffs)

    def adapted(self, so_far: TrainingCheckpoint, parent: Bot) -> tuple[Bot, TrainingRecord]:
        gain, bot = None, replace(so_far.bot, depth=parent.depth)
        if parent.goal is bot.goal:
            before = replace(inputs.moved(parent, self._game), traits=bot.traits, depth=1)
            gain = self.contests(so_far).gain(so_far.bot, before, SCHEDULE.test_of_a_lesson * sum(self._cycles))
        return bot, replace(self._record(so_far, bot), lesson_gain=gain)

    def examined(self, so_far: TrainingCheckpoint, bot: Bot) -> TrainingRecord:
        """The challenger learns against the bot's network alone, and then looks as far ahead as the bot."""
        shallow, self_play, limit = so_far.bot, self._self_play, so_far.last_turn
        work, contests = sum(self._cycles[: len(so_far.milestones)]), self.contests(so_far)
        games = contests.games_for(SCHEDULE.tests * work / 3, contests.work_a_game(shallow, shallow))
        curve = [(past.games, Measured.of(contests.figures(past.bot, shallow, games))) for past in so_far.milestones]
        challenger = self._challenger(shallow, limit, SCHEDULE.challenger.work * work)
        contests = Contests(self_play, bot.goal, GameSeries(self._plan.seed_for(Purpose.TEST), limit))
        return replace(
            self._record(so_far, bot),
            stopped_early=len(so_far.milestones) < len(self._cycles),
            curve=tuple(curve),
            last_gain=so_far.milestones[-1].gain,
            challenger_gain=contests.gain(replace(challenger, depth=bot.depth), bot, 2 * SCHEDULE.tests * work),
            exams=Exams(
                self_play, bot, GameSeries(self._plan.seed_for(Purpose.EXAM), limit), EXAMS.work * work
            ).gains(),
        )

    def as_decisive_as_pays(self, so_far: TrainingCheckpoint) -> Bot:
        """Mixing costs something at every choice. In poker that is repaid, and in many other card games it is not.

        Where the trial is too close to call, it mixes in a short game, and not in a long one.
        """
        bot = so_far.bot
        if not self._game.has_private_secrets or bot.traits.include(Trait.PICKS_A_RIVAL):
            return bot
        cooling = REWARD.decisive / (REWARD.bluffing if so_far.is_probed(self._game) else 1)
        reward = bot.reward._replace(temperature=bot.reward.temperature * cooling)
        decisive = replace(bot, reward=reward, is_decisive=True)
        usual, other = (self.exploited(each, so_far.last_turn) for each in (bot, decisive))
        doubt = other.margin if so_far.is_probed(self._game) else -other.margin - usual.margin
        return decisive if other.value + doubt < min(usual.value, SCHEDULE.much * bot.reward.scale) else bot

    def exploited(self, bot: Bot, last_turn: int) -> Measured:
        """What a challenger gains after a short lesson."""
        work = SCHEDULE.trial_of_mixing * sum(self._cycles)
        contests = Contests(self._self_play, bot.goal, GameSeries(self._plan.seed_for(Purpose.TRIAL), last_turn))
        return contests.gain(self._challenger(bot, last_turn, work), bot, work / 2)

    def _challenger(self, bot: Bot, last_turn: int, work: float) -> Bot:
        series = GameSeries(
            self._plan.seed_for(Purpose.CHALLENGE), last_turn, None if self._game.sides is Sides.TOGETHER else bot
        )
        stretch = Stretch(int(work) + 1, SCHEDULE.challenger, rate=rate_for(work / SCHEDULE.challenger.work))
        return self._self_play.train(replace(bot, reward=bot.reward._replace(temperature=0.0)), series, stretch)
