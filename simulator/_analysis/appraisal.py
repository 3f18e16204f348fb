"""How good a learned bot is: against each of the game's strategies, and by what its own record shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from simulator._analysis.checkpoint import fingerprint
from simulator._analysis.pairings import Pairing, each_alone, play_wanted
from simulator._analysis.settings import Settings
from simulator._analysis.verdicts import NOTICEABLE_PART, NOTICEABLE_RATE
from simulator._bots.bot import Goal
from simulator._bots.provider import BaseBot, BotProvider
from simulator._bots.trained import Examiner, Measured, TrainedBot
from simulator._cache import Cache
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.definitions import Quantity, define, definition_of
from simulator._metrics.estimators import unpaired_interval
from simulator._metrics.figures import Difference, Figure, known, label_values, of_metric, with_labels
from simulator._metrics.length import TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model import fingerprint as code
from simulator._model.design import Design
from simulator._model.strategy import Strategy
from simulator._version import VERSION

LEARNED = "learned"
_APPRAISALS = Cache("bots", tuple[list[Figure], list[str]], 1000)
EDGE = define("edge", Quantity.NUMBER)  # One strategy's lead over another, in what the bot plays for.
CURVES = {  # By what the bot plays for: how it does as it learns.
    metric: define(f"curve_{metric}", definition_of(metric).unit)
    for metric in (WIN_RATE, TEAM_WIN_RATE, SCORE_MEAN, TURNS_MEAN)
}
_WORK, _FEWEST_GAMES, _MOST_GAMES, _MOST_RIVALS = 8e9, 240, 120_000, 8
_SLACK = 0.25  # A bot is weak if a strategy beats it by this part of what players would notice.
_FEW_TRAINING_GAMES, _MANY_UNFINISHED = 2000, 0.01
_MANY_STANDOFFS = 0.2


@dataclass(frozen=True)
class Appraisal:
    design: Design
    trained: TrainedBot
    figures: list[Figure]  # Labelled with `strategy` and `opponent`. Between rivals each pairing has an `edge` too.
    left_out: list[str]  # Strategies that could not play.

    @property
    def has_opponents(self) -> bool:
        return self.design.plan.has_opponents

    @property
    def metric(self) -> str:
        """What the bot plays for."""
        wins = TEAM_WIN_RATE if self.design.game.cooperative else WIN_RATE
        return {Goal.WIN: wins, Goal.SCORE: SCORE_MEAN, Goal.SOON: TURNS_MEAN}[self.trained.bot.goal]

    @property
    def sign(self) -> int:
        """-1 where less is better."""
        is_score = self.trained.bot.goal is Goal.SCORE
        return -1 if self.metric == TURNS_MEAN or (is_score and self.design.game.lowest_score_wins) else 1

    @property
    def rivals(self) -> list[str]:
        return [str(name) for name in label_values(self.figures, "strategy") if name != LEARNED]

    def of(self, strategy: str, opponent: str | None = None, metric: str = "") -> Figure | None:
        labelled = with_labels(self.figures, {"strategy": strategy, "opponent": opponent})
        return next(iter(known(of_metric(labelled, metric or self.metric))), None)

    def lead_over(self, rival: str) -> Figure | None:
        """Signed so that more is better. Between rivals, the worse of the two ways to seat them."""
        if self.has_opponents:
            ours, theirs = self.of(LEARNED, rival, EDGE), self.of(rival, LEARNED, EDGE)
            return min(filter(None, [ours, theirs and theirs.scaled(-1)]), key=lambda lead: lead.highest, default=None)
        ours, theirs = self.of(LEARNED), self.of(rival)
        if not (ours and theirs):
            return None
        value = ours.known_value - theirs.known_value
        return Figure(EDGE, None, value, *unpaired_interval(theirs, ours), ours.games).scaled(self.sign)

    @property
    def _noticeable(self) -> float:
        learned = self.of(LEARNED)
        if self.has_opponents and self.trained.bot.goal is Goal.SCORE:
            # By the spread, since the mean is 0 where one's gain is another's loss.
            return NOTICEABLE_PART * self.trained.bot.reward.scale
        if self.trained.bot.goal is Goal.WIN or not learned:
            return NOTICEABLE_RATE
        return NOTICEABLE_PART * abs(learned.known_value)

    @property
    def beaten_by(self) -> list[str]:
        """The strongest first."""
        leads = {rival: lead.highest for rival in self.rivals if (lead := self.lead_over(rival))}
        return sorted((rival for rival in leads if leads[rival] < -_SLACK * self._noticeable), key=leads.__getitem__)

    def _gain(self, gain: Measured | None) -> Difference | None:
        return Difference(**vars(_figure(self.metric, gain)), base=None, changed=None) if gain else None

    @property
    def last_gain(self) -> Difference | None:
        return self._gain(self.trained.record.last_gain)

    @property
    def challenger_gain(self) -> Difference | None:
        return self._gain(self.trained.record.challenger_gain)

    @property
    def exams(self) -> dict[Examiner, Difference]:
        """What each examiner gains, the most first."""
        found = sorted(self.trained.record.exams.items(), key=lambda exam: -exam[1].value)
        return {examiner: gain for examiner, measured in found if (gain := self._gain(measured))}

    @property
    def would_gain_by_effort(self) -> bool:
        """A bot that had stopped improving would only repeat what it did."""
        is_improving = self.last_gain is not None and self.last_gain.lowest > 0
        return is_improving or self.has_few_games or self.is_noticeable(self.challenger_gain)

    def is_noticeable(self, gain: Figure | None) -> bool:
        return gain is not None and gain.lowest > 0 and gain.known_value > self._noticeable

    @property
    def has_few_games(self) -> bool:
        return self.trained.record.games < _FEW_TRAINING_GAMES

    @property
    def stalls(self) -> bool:
        return self.trained.record.unfinished.value > _MANY_UNFINISHED

    @property
    def has_standoffs(self) -> bool:
        standoffs = self.trained.record.standoffs
        return standoffs.value - standoffs.margin > _MANY_STANDOFFS

    @property
    def curve(self) -> list[Figure]:
        """Labelled with `learned_from`."""
        return [
            _figure(CURVES[self.metric], point).scaled(self.sign).labelled({"learned_from": games})
            for games, point in self.trained.record.curve
        ]


def _figure(metric: str, measured: Measured) -> Figure:
    value, margin = measured.value, measured.margin
    return Figure(metric, None, value, value - margin, value + margin, measured.games)


def appraise(
    threads: int, provider: BotProvider, base_bot: BaseBot, games: int | None, more: Sequence[Strategy]
) -> Appraisal:
    """Tests a bot against the game's strategies. It always plays the same dice, so that the result can be cached."""
    plan, trained = replace(base_bot.design.plan, mistakes=(0.0,)), base_bot.trained
    classes = list(plan.catalogue.strategies.values())
    rivals: list[Strategy] = []
    for cls in dict.fromkeys([*classes[:_MOST_RIVALS], plan.catalogue.strategies["random"]]):
        with suppress(FairdiceError):
            rivals.append(plan.catalogue.strategy(cls))
    rivals += more
    affordable = _WORK * min(trained.effort, 1) / trained.record.work_a_game / len(rivals)
    games = games or int(min(max(affordable, _FEWEST_GAMES), _MOST_GAMES)) // 60 * 60
    version = code.fingerprint(*map(type, rivals))
    key = fingerprint(VERSION, version, list(map(repr, rivals)), trained.digest, games, plan.max_turns)
    found = _APPRAISALS.get(key) if version else None
    if not found:
        settings = Settings(plan, games, precision=None, seed=0, seconds_per_turn=1, detail=False)
        with Session(threads, progress=False) as session:
            session.seater = OneBot(provider, base_bot)
            found = _played(session, settings, base_bot.strategy, rivals)
        _APPRAISALS.put(key, found)
    return Appraisal(base_bot.design, trained, *found)


@dataclass(frozen=True)
class OneBot:
    provider: BotProvider
    base_bot: BaseBot

    def seat(self, designs: Sequence[Design]) -> None:
        for design in designs:
            self.provider.seat_these(design, {self.base_bot.strategy._identity_: self.base_bot.trained})


def _played(
    session: Session, settings: Settings, bot: Strategy, rivals: Sequence[Strategy]
) -> tuple[list[Figure], list[str]]:
    plan, left_out = settings.plan, []
    has_opponents = plan.has_opponents
    figures = [] if has_opponents else each_alone(session, settings, plan, {LEARNED: bot})[0]
    for rival in rivals:
        name = f"own {rival!r}" if repr(rival) == LEARNED else repr(rival)
        try:
            if has_opponents:
                figures += _meetings(session, settings, {LEARNED: bot, name: rival})
            else:
                figures += each_alone(session, settings, plan, {name: rival})[0]
        except FairdiceError:  # A strategy's fault must not cost the user an answer that does not need it.
            left_out.append(name)
    return [figure for figure in figures if figure.seat in (None, 1)], left_out


def _meetings(session: Session, settings: Settings, entrants: dict[str, Strategy]) -> list[Figure]:
    figures = []
    for name, opponent in (list(entrants), list(entrants)[::-1]):
        pairing = Pairing(settings, settings.plan, entrants, name, opponent)
        among_itself = [Pairing(settings, settings.plan, entrants, opponent, opponent)] if pairing.is_for_score else []
        play_wanted(session, [pairing, *among_itself])
        figures += of_metric(pairing.figures(), SCORE_MEAN, WIN_RATE, UNFINISHED_RATE)
        if meeting := pairing.meeting(among_itself):
            figures.append(replace(meeting.edge, metric=EDGE, labels=pairing.labels))
    return figures
