"""`explain`: rules of thumb, what they lose against the bot, and other good ways to play."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from simulator._analysis.pairings import entrants_of
from simulator._analysis.settings import Settings, round_down
from simulator._bots.bot import Bot, Goal
from simulator._bots.playing import SeatedBots
from simulator._bots.self_play import seed_of
from simulator._bots.trained import TrainedBot
from simulator._commands.explain import contests
from simulator._commands.explain.contests import Entrant, Gain
from simulator._commands.explain.polish import Rules
from simulator._commands.explain.rules import Term, in_lines
from simulator._commands.explain.search import Found, evenly, find_rules
from simulator._commands.explain.source import Writer, class_of
from simulator._commands.explain.takings import Takings
from simulator._compiler.program import NotCompiled
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.figures import Figure
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model.design import Design
from simulator._model.strategy import RandomStrategy, Strategy

LOST = {
    Goal.WIN: define("wins_lost", Quantity.GAP, "loss in wins", "lost"),
    Goal.SCORE: define("points_lost", Quantity.NUMBER, "loss in points", "points lost", decimals=1),
    Goal.SOON: define("turns_lost", Quantity.NUMBER, "loss in turns", "turns lost", decimals=1),
}
_WORK_AGAINST_THE_BOT, _MOST_GAMES, _FEWEST_GAMES, _MOST_RIVALS = 12e9, 200_000, 400, 8
_TURNS_OF_THE_BOT, _TURNS_OF_A_WAY = 12_000, 1500
# As parts of a fair share: what good play may lose against the bot, and another way against the best one.
_NEXT_TO_NOTHING, _STILL_GOOD = 0.04, 0.2
_LEAST_KEPT = 0.7  # Of the bot's lead over random play.
_DISTINCT, _MOST_MARKS = 0.25, 2  # The part of its options that another way takes otherwise.


class Quality(Enum):
    AS_GOOD = auto()
    GOOD = auto()
    POOR = auto()


class Meeting(NamedTuple):
    """One player at a table of others."""

    own: Figure  # Its share of the wins, its score or its turns.
    lost: Figure  # Beside one of those others in its place.


class Way(NamedTuple):
    rules: Rules
    without: Term
    marks: list[str]  # What it takes much more of than the best list does,
    best_marks: list[str]  # and the reverse.
    against_the_best: Meeting
    against_the_bot: Meeting | None  # Only of a way that is good, and distinct.


@dataclass(frozen=True)
class Explanation:
    settings: Settings
    effort: float
    design: Design
    bot: Bot
    writer: Writer
    rules: Rules
    asked: list[str]
    worths: list[Figure]  # By line: what the list loses without it.
    against_the_bot: Meeting
    random_against_the_bot: Meeting
    against: dict[str, Meeting]  # By strategy of the game's.
    ways: list[Way]
    takings: list[Figure]
    main_choice: str | None
    has_secrets: bool  # That one rival keeps from another.

    @property
    def quality(self) -> Quality:
        lost, at_random = self.against_the_bot.lost.known_value, self.random_against_the_bot.lost.known_value
        if lost < _NEXT_TO_NOTHING * evenly(self.design, self.bot):
            return Quality.AS_GOOD
        return Quality.GOOD if lost < (1 - _LEAST_KEPT) * at_random else Quality.POOR


def play_explanation(session: Session, settings: Settings, design: Design, effort: float) -> Explanation:
    """`design` has the bot in every seat."""
    session.seat([design])
    bots = design.bot_slot.bots
    assert isinstance(bots, SeatedBots) and bots.by_seat[0]
    try:
        found = find_rules(session, design, effort, settings.seed, calls_the_game=True)
    except NotCompiled:  # A strategy may not be able to call one of the game's methods.
        found = find_rules(session, design, effort, settings.seed, calls_the_game=False)
    session.progress.show("Testing the rules")
    tests = _Tests(session, settings, design, bots.by_seat[0], found, min(max(effort, 0.05), 1))
    rules, others = _best_and_others(found, tests.quick_games)
    takings = tests.watched(None, _TURNS_OF_THE_BOT * tests.part**0.5 if design.tables else 0)
    return Explanation(
        settings=replace(settings, games=tests.games), effort=effort, design=design, bot=tests.bot, writer=found.writer,
        rules=rules, asked=found.asked, worths=tests.worths(rules), against=tests.against_the_strategies(rules),
        against_the_bot=tests.meeting(tests.player(rules), design.line_up[0], tests.games),
        random_against_the_bot=tests.meeting(RandomStrategy(), design.line_up[0], max(tests.games // 8, _FEWEST_GAMES)),
        ways=tests.ways(rules, others), takings=takings.by_round(), main_choice=takings.main_choice,
        has_secrets=bots.game.has_private_secrets,
    )  # fmt: skip


class _Tests:
    """Of finished lists, on other dice than they were found on. `part` is of the usual work."""

    def __init__(
        self, session: Session, settings: Settings, design: Design, trained: TrainedBot, found: Found, part: float
    ) -> None:
        self._session, self._seed, self._design, self._found = session, settings.seed, design, found
        self.bot, self.part, self.games, self.quick_games = trained.bot, part, settings.games, settings.games
        if settings.has_default_games:
            affordable = min(_WORK_AGAINST_THE_BOT / trained.record.work_a_game, _MOST_GAMES)
            self.games = round_down(max(affordable * part, _FEWEST_GAMES))
            self.quick_games = round_down(min(max(found.games // 4, self.games), _MOST_GAMES))

    def player(self, rules: Rules) -> Strategy:
        """As its file would play."""
        return class_of(self._found.writer.plain(rules))()

    def meeting(self, player: Strategy, table: Strategy, games: int) -> Meeting:
        plan = replace(self._design.plan, max_turns=min(self._design.max_turns, self.bot.patience))
        entrant = Entrant(plan, self.bot.goal, player, table)
        contests.play(self._session, contests.table_of(plan, table), [entrant], self._seed, games)
        return _meeting(self._design, self.bot, _beside_a_fair_share(self._design, self.bot, entrant.gain()))

    def watched(self, strategy: Strategy | None, turns: float) -> Takings:
        return Takings.watched(self._design, seed_of(self._seed, 3), int(turns), self.bot.patience // 3, strategy)

    def worths(self, rules: Rules) -> list[Figure]:
        shorter = [tuple(rule for rule in rules if rule not in line) for line in in_lines(rules)]
        gains = self._found.polisher.gains(shorter, rules, self.quick_games // 4 + 1) if shorter else []
        return [_meeting(self._design, self.bot, gain).lost for gain in gains]

    def against_the_strategies(self, rules: Rules) -> dict[str, Meeting]:
        rivals, player, found = entrants_of(self._design.plan, (), with_shipped=True)[0], self.player(rules), {}
        for name in [each for each in rivals if each != RandomStrategy.name][:_MOST_RIVALS]:
            with suppress(FairdiceError):  # A strategy's fault must not cost an answer that does not need it.
                found[name] = self.meeting(player, rivals[name], self.quick_games)
        return found

    def ways(self, best: Rules, others: dict[Term, Rules]) -> list[Way]:
        """Those that are good and distinct, and those that are not good."""
        if not others:
            return []
        design, bot, ways = self._design, self.bot, list[Way]()
        usual, gains = (
            self.watched(self.player(best), _TURNS_OF_A_WAY),
            self._found.polisher.gains(list(others.values()), best, self.quick_games),
        )
        for (term, rules), gain in zip(others.items(), gains, strict=True):
            against_the_best = _meeting(design, bot, _beside_a_fair_share(design, bot, gain))
            if gain.value < -_STILL_GOOD * evenly(design, bot):
                ways.append(Way(rules, term, [], [], against_the_best, None))
                continue
            choice = next(rule.choice for rule in self._found.polished if rule.named == term)
            marks, best_marks = _marks(self.watched(self.player(rules), _TURNS_OF_A_WAY), usual, choice)
            if marks and all(marks != way.marks for way in ways):
                against_the_bot = self.meeting(self.player(rules), design.line_up[0], self.games)
                ways.append(Way(rules, term, marks, best_marks, against_the_best, against_the_bot))
        return ways


def _best_and_others(found: Found, games: int) -> tuple[Rules, dict[Term, Rules]]:
    """A list that was meant to do without something may turn out the best."""
    others = {term: rules for term, rules in found.others.items() if any(rule.named == term for rule in found.polished)}
    gains = found.polisher.gains(list(others.values()), found.polished, games) if others else []
    better = [(gain.value, term) for term, gain in zip(others, gains, strict=True) if gain.value > 3 * gain.error]
    if not better:
        return found.polished, others
    term = max(better, key=lambda each: each[0])[1]
    return others[term], others | {term: found.polished}


def _marks(theirs: Takings, ours: Takings, choice: str) -> tuple[list[str], list[str]]:
    """What each takes much more of than the other. Nothing, if they take much the same."""
    first, second = theirs.per_player(choice), ours.per_player(choice)
    more = {name: first.get(name, 0) - second.get(name, 0) for name in first | second}
    if sum(map(abs, more.values())) < _DISTINCT * (sum(first.values()) + sum(second.values())):
        return [], []

    def marks(sign: int, other: dict[str, float]) -> list[str]:
        own = [name for name in more if sign * more[name] > max(other.get(name, 0), 0.5)]
        return sorted(own, key=lambda name: -sign * more[name])[:_MOST_MARKS]

    return (marks(1, second), marks(-1, first)) if marks(-1, first) else ([], [])


def _beside_a_fair_share(design: Design, bot: Bot, gain: Gain) -> Gain:
    """Among equal rivals that is what each wins, and a reader will subtract it."""
    is_known = bot.goal is Goal.WIN and design.plan.has_opponents and not design.game._features_.team
    return gain._replace(value=gain.own - gain.fair_share, error=gain.own_error) if is_known else gain


def _meeting(design: Design, bot: Bot, gain: Gain) -> Meeting:
    wins = WIN_RATE if design.plan.has_opponents or not design.game.cooperative else TEAM_WIN_RATE
    metric, games = {Goal.WIN: wins, Goal.SCORE: SCORE_MEAN, Goal.SOON: TURNS_MEAN}[bot.goal], max(gain.games, 2)
    own_half, half = (intervals.half_width(error**2, games) for error in (gain.own_error, gain.error))
    own = Figure(metric, None, gain.own, gain.own - own_half, gain.own + own_half, gain.games)
    if bot.goal is Goal.WIN:
        own = intervals.share(metric, gain.own, gain.games, gain.own_error**2 * gain.games)
    return Meeting(own, Figure(LOST[bot.goal], None, -gain.value, -gain.value - half, -gain.value + half, gain.games))
