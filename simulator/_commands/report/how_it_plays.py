"""How the game is played well, how it feels, and whether its verdicts hold for novices. All need a learned bot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simulator._analysis.bot_pool import paced
from simulator._analysis.feel.measuring import Feel, measure_feel
from simulator._analysis.settings import FeelRequest, Settings
from simulator._analysis.study import Study
from simulator._analysis.summary import Summary
from simulator._bots.provider import learners_of
from simulator._commands.choices.figures import Choices, cards
from simulator._commands.choices.verdicts import EXEMPT, FLAWS, OptionVerdict, TestedOption
from simulator._commands.compare.figures import Change, Comparison, play_comparison
from simulator._commands.explain.figures import Explanation, play_explanation
from simulator._commands.impact.figures import MOST_IN_DEPTH, declared_changes, mechanics_in_use
from simulator._commands.report.opinions import Opinion, opinions_in
from simulator._engine.session import Session
from simulator._metrics.feel import FEEL_METRICS, SKILL_STEPS
from simulator._model.declarations import ABSENT
from simulator._model.design import Design
from simulator._model.learned import CASUAL, EXPERT, NOVICE, Learned

LEAST_EFFORT = 0.05  # A weaker bot has too little to teach.
_IN_DOUBT = (OptionVerdict.UNCLEAR, OptionVerdict.NOT_TESTED)


@dataclass(frozen=True)
class Levels:
    experts: Summary
    casual: Opinion
    novices: Opinion
    experts_cards: Choices | None
    novices_cards: Choices | None

    @property
    def cards(self) -> list[tuple[TestedOption, TestedOption]]:
        """Each that either finds a flaw in: among experts, and among novices."""
        if not (self.experts_cards and self.novices_cards):
            return []
        theirs = {option.entry[:2]: option for option in self.novices_cards.options}
        pairs = ((each, theirs[each.entry[:2]]) for each in self.experts_cards.options if each.entry[:2] in theirs)
        return [
            pair
            for pair in pairs
            if any(each.verdict in FLAWS for each in pair) and not any(each.verdict in EXEMPT for each in pair)
        ]


def is_sure_to_differ(flawed: TestedOption, other: TestedOption) -> bool:
    """Whether the one's flaw is surely not the other's."""
    return flawed.verdict in FLAWS and other.verdict is not flawed.verdict and other.verdict not in _IN_DOUBT


def table_of_experts(study: Study, designs: Sequence[Design]) -> Design | None:
    """With the bot that any of these has, if that is strong enough."""
    bots = (strategy for design in designs if design.has_learner for strategy in design.line_up)
    bot = next((each for each in bots if isinstance(each, Learned)), None)
    if not bot or bot.effort < LEAST_EFFORT:
        return None
    return replace(study.plan(study.main_players), strategies=(bot._at(EXPERT),)).design()


def _at(experts: Design, level: str) -> Design:
    bot = learners_of(experts)[0]
    return replace(experts.plan, strategies=(bot._at(level),)).design()


def _usual(study: Study) -> Settings:
    return replace(study.settings, detail=False, precision=None, has_default_games=True)


def levels(session: Session, study: Study, experts: Design, of_cards: Choices | None) -> Levels:
    settings, (casual, novices) = (
        paced(session, _usual(study), [experts]),
        (_at(experts, each) for each in (CASUAL, NOVICE)),
    )
    comparison = play_comparison(session, settings, experts, [Change(casual), Change(novices)], of_bots=True)
    theirs = ours = None
    if of_cards:
        is_of_experts = list(map(repr, of_cards.design.line_up)) == list(map(repr, experts.line_up))
        ours = of_cards if is_of_experts else cards(session, _usual(study), experts, None)
        theirs = cards(session, _usual(study), novices, None)
    first, second = opinions_in(comparison, study.bounds)
    return Levels(comparison.base, first, second, ours, theirs)


def rules_of_thumb(session: Session, study: Study, experts: Design) -> Explanation:
    bot = learners_of(experts)[0]
    return play_explanation(session, replace(_usual(study), plan=experts.plan), experts, bot.effort)


def feel_of(session: Session, study: Study, design: Design) -> Feel:
    settings = study.settings
    return measure_feel(session, design, FeelRequest(FEEL_METRICS, 0), settings.seed, settings.games)


def feel_without(session: Session, study: Study, design: Design) -> Comparison | None:
    """Each mechanic that can be taken away. A bot must adapt to each, so that needs an effort to be named."""
    names = mechanics_in_use(design)
    if not (0 < len(names) <= MOST_IN_DEPTH and (study.effort or not design.has_learner)):
        return None
    changes = [change for change in declared_changes(design, names)[0] if change.variant in ABSENT]
    request = FeelRequest(tuple(metric for metric in FEEL_METRICS if metric != SKILL_STEPS), 0)
    return play_comparison(session, replace(_usual(study), feel=request), design, changes) if changes else None
