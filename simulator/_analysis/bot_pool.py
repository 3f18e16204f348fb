"""What a command needs where a learned bot plays: its appraisal, a number of games that suits it, and its noise."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from simulator._analysis.appraisal import Appraisal, appraise
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings, round_down
from simulator._analysis.verdicts import BotNoise
from simulator._bots.provider import BaseBot, BotProvider, bots_of, learners_of
from simulator._bots.trained import TrainedBot
from simulator._engine.session import Session
from simulator._metrics.figures import known
from simulator._metrics.wins import SKILL_WIN_RATE, WIN_RATE
from simulator._model.design import Design
from simulator._model.learned import Learned
from simulator._model.strategy import Strategy

WORK_A_RUN, _FEWEST_GAMES = 5e9, 100


class BotPool(BotProvider):
    def __init__(self, session: Session, saved: Mapping[str, Sequence[TrainedBot]] | None = None) -> None:
        super().__init__(session, saved)
        self.appraisals: dict[TrainedBot, Appraisal] = {}
        self.bot_noise: dict[str, float] = {}  # The most of all that were measured.
        self.seated: list[Design] = []
        self._noise_by_run: dict[object, BotNoise] = {}

    def seat(self, designs: Sequence[Design]) -> None:
        super().seat(designs)
        self.seated += designs
        for design in designs if self._saved is None else ():
            for strategy in learners_of(design):
                self.appraisal(self.base_bot(strategy, design))

    def appraisal(self, base_bot: BaseBot, games: int | None = None, more: Sequence[Strategy] = ()) -> Appraisal:
        if base_bot.trained not in self.appraisals:
            self._session.progress.show("Testing the bot")
            self.appraisals[base_bot.trained] = appraise(self._session.threads.slots, self, base_bot, games, more)
        return self.appraisals[base_bot.trained]

    def measure_noise(self, settings: Settings, design: Design) -> BotNoise:
        """Plays three bots on the same dice and rules: this one, one from the next seed, and this one adapted anew."""
        strategy = learners_of(design)[0]
        base_bot = self.base_bot(strategy, design)
        plan, first = base_bot.design.plan, base_bot.trained
        plan = replace(plan, strategies=design.line_up if design.players == plan.players else (strategy,))
        key = repr(plan.strategies), settings.games, settings.precision, settings.seed, settings.detail
        if key not in self._noise_by_run:
            other = self.base_bot(Learned(effort=first.effort, seed=(first.seed + 1) % 2**64), design)
            twins = {each_bot: plan.design() for each_bot in (first, other.trained, self.readapted(base_bot))}
            for trained, twin in twins.items():
                self.seat_these(twin, {learner._identity_: trained for learner in learners_of(twin)})
            values: dict[tuple[str, object], list[float]] = {}
            for summary in play_each(self._session, settings, list(twins.values())):
                for figure in known(summary.figures):
                    values.setdefault((figure.metric, figure.key), []).append(figure.known_value)
            bot_noise: dict[str, float] = {}
            for (metric, *_), by_bot in values.items():
                bot_noise[metric] = max(bot_noise.get(metric, 0), max(by_bot) - min(by_bot))
            bot_noise[SKILL_WIN_RATE] = bot_noise.get(WIN_RATE, 0)
            self._noise_by_run[key] = bot_noise
            self.bot_noise = {
                metric: max(self.bot_noise.get(metric, 0), bot_noise.get(metric, 0))
                for metric in self.bot_noise | bot_noise
            }
        return self._noise_by_run[key]


def pool_of(session: Session) -> BotPool:
    return session.seater if isinstance(session.seater, BotPool) else BotPool(session)


def bot_noise_of(session: Session, settings: Settings, designs: Iterable[Design]) -> BotNoise:
    """A bot that does not adapt is the same on both sides of a comparison."""
    design = next((each for each in designs if any(bot.adapts for bot in learners_of(each))), None)
    return pool_of(session).measure_noise(settings, design) if design else {}


def paced(session: Session, settings: Settings, designs: Iterable[Design], runs: float = 1) -> Settings:
    """A learned bot is slow, so by default it plays a round number of games that takes it some seconds."""
    design = next((each for each in designs if each.has_learner), None)
    if not (design and settings.has_default_games):
        return settings
    bots = [pool_of(session).base_bot(strategy, design).trained for strategy in learners_of(design)]
    games = max(WORK_A_RUN / runs / max(trained.record.work_a_game for trained in bots), _FEWEST_GAMES)
    return replace(settings, games=min(settings.games, round_down(games)), has_default_games=False)


def work_a_game(design: Design) -> float:
    """The work that the slowest seated bot needs for a game, or 0 without bots."""
    return max((trained.record.work_a_game for trained in bots_of([design])), default=0)
