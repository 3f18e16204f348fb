"""What any result says of the learned bots that played in it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from simulator._analysis.appraisal import Appraisal
from simulator._analysis.judge import Judge
from simulator._analysis.verdicts import BotNoise
from simulator._bots.behaviour import Staleness
from simulator._bots.jobs import has_gained_much
from simulator._bots.provider import Retraining
from simulator._bots.trained import Examiner, TrainedBot
from simulator._metrics.figures import Difference, Figure, group_by, is_rate
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model.learned import Learned
from simulator._present import numbers, words
from simulator._present.terms import Terms

UNPRACTISED = "The learned bot has not practised the changed rules: it plays them as it learned the printed ones."
_MORE_EFFORT = "More effort may help, as in learned:effort={:g}."
_NO_MORE_EFFORT = "It had stopped improving, so more effort is unlikely to help. Judge by another seed or strategy too."
EXAMINERS = {
    Examiner.DEEPER: "a twin that looks further ahead",
    Examiner.PLAYOUTS: "a player who tries each option in random games",
    Examiner.RANKING: "a player who goes by a fixed list of favourite options",
}
_NOISE_IN = {
    TURNS_MEAN: "{} turns in the length",
    SCORE_MEAN: "{} in the score",
    TEAM_WIN_RATE: "{} wins in 100 for a team",
    ROLE_WIN_RATE: "{} wins in 100 for a role",
    WIN_RATE: "{} wins in 100 for a seat",
}
_MOST_EVENTS = 2
_CAUSES = {
    Staleness.RULES: "The game has changed since {} learned",
    Staleness.INPUTS: "The game's code, or fairdice, no longer shows {} all that it learned from",
    Staleness.UNKNOWN: "The game, or fairdice, has changed since {} learned",
}


def retraining_told(retraining: Retraining) -> str:
    file, cause, taught_for = retraining
    if file and taught_for:
        return f"The bot in '{file.name}' learned {taught_for}, so it was first adapted to these rules."
    bot = f"the bot in '{file.name}'" if file else "this result's bot"
    games = "It plays other games than before." if file else "These are not the games that the figures came from."
    return f"{_CAUSES[cause].format(bot)}, so it was trained again, with as much effort. {games}"


def _unit(gain: Figure) -> str:
    return "wins in 100" if gain.is_rate else "turns" if gain.metric == TURNS_MEAN else "points"


def gain_told(gain: Figure) -> str:
    decimals = 1 if gain.is_rate or abs(gain.highest) >= 1 else 2
    return f"{numbers.told(gain, decimals, unit=False)} {_unit(gain)}"


def scores_beside_par(score: Figure, par: float, decimals: int, against: str = "") -> str:
    """How one player does at a table of another strategy, whose players score `par` among themselves."""
    usual = numbers.fixed(round(par, decimals) + 0.0, decimals)
    return f"scores {numbers.told(score, decimals)} on average{against}, where playing their way scores about {usual}"


def challenger_of(appraisal: Appraisal) -> str:
    return f"A challenger {'trained against it' if appraisal.has_opponents else 'that went on learning from it'}"


def weaknesses(*appraisals: Appraisal, advises: bool = True, tells_progress: bool = True) -> list[str]:
    """Warnings about these bots. Each kind of fault is told once, at its worst. A publisher needs no advice."""
    faults = (fault for appraisal in appraisals for fault in _faults_of_learning(appraisal))
    told = _worst_of_each_kind(fault for fault in faults if tells_progress or fault.kind != "improving")
    if told and advises:
        weak = [appraisal for appraisal in appraisals if any(_faults_of_learning(appraisal))]
        efforts = [appraisal.trained.effort for appraisal in weak if appraisal.would_gain_by_effort]
        told[-1] += f" {_MORE_EFFORT.format(4 * max(efforts)) if efforts else _NO_MORE_EFFORT}"
    return told + _worst_of_each_kind(fault for appraisal in appraisals for fault in _faults_of_rules(appraisal))


def unsettled_told(adapted: Iterable[TrainedBot]) -> list[str]:
    """Of bots for variants, which are not examined."""
    left = [trained for trained in adapted if has_gained_much(trained.bot, trained.record)]
    text = (
        "The learned bot may be weak in {}: those rules call for other play, and it was still gaining much when its "
        "last lesson ended. To check, use them in `fairdice learn`."
    )
    others = f" and {words.counted(len(left) - 1, 'other variant')}" if left[1:] else ""
    return [text.format(trained.taught_for + others) for trained in left[:1]]


class _Fault(NamedTuple):
    kind: str
    size: float
    text: str


def _worst_of_each_kind(faults: Iterable[_Fault]) -> list[str]:
    kinds = group_by(faults, lambda fault: fault.kind).values()
    return [max(alike, key=lambda fault: fault.size).text for alike in kinds]


def _faults_of_learning(appraisal: Appraisal) -> Iterator[_Fault]:
    record = appraisal.trained.record
    for rival in appraisal.beaten_by[:1]:
        lead = appraisal.lead_over(rival)
        assert lead
        gap = Difference(appraisal.metric, None, lead.value, lead.low, lead.high, lead.games, None, None).scaled(-1)
        text = f"The learned bot is weak: “{Terms().bot(rival)}” does better, by {gain_told(gap)}."
        yield _Fault("beaten", gap.known_value, text)
    if (gain := appraisal.challenger_gain) and appraisal.is_noticeable(gain):
        fault = "can be exploited" if appraisal.has_opponents else "is weak"
        text = f"The learned bot {fault}: {words.mid_sentence(challenger_of(appraisal))} gains {gain_told(gain)}."
        yield _Fault(fault, gain.known_value, text)
    for examiner, gain in appraisal.exams.items():
        if appraisal.is_noticeable(gain):
            text = f"The learned bot is weak: {EXAMINERS[examiner]} does better, by {gain_told(gain)}."
            yield _Fault("examined", gain.known_value, text)
    if (gain := appraisal.last_gain) and appraisal.is_noticeable(gain):
        text = f"The learned bot was still improving fast: by {gain_told(gain)} in the last two thirds of its learning."
        yield _Fault("improving", gain.known_value, text)
    if appraisal.has_few_games:
        text = f"The learned bot may be weak: it has learned from only {words.counted(record.games, 'game')}."
        yield _Fault("green", -record.games, text)
    if appraisal.stalls:
        text = f"The learned bot leaves about {numbers.percent(record.unfinished.value)} of its own games unfinished."
        yield _Fault("stalls", record.unfinished.value, text)


def _faults_of_rules(appraisal: Appraisal) -> Iterator[_Fault]:
    """The faults that more effort does not mend."""
    record = appraisal.trained.record
    if appraisal.has_standoffs:
        quiet = words.counted(int(appraisal.trained.bot.reward.quiet_turns), "turn")
        text = (
            "The rules may allow a standoff, where it pays to wait for the others. The learned bot is made to lose "
            f"patience after {quiet} without progress, as happens in about "
            f"{numbers.percent(record.standoffs.value)} of its games. Lengths depend on that."
        )
        yield _Fault("standoffs", record.standoffs.value, text)
    if record.is_partly_blind:
        yield _Fault("blind", 0, "The learned bot may be weak: the game's state is too large for it to see all of it.")


def bot_noise_told(bot_noise: BotNoise, terms: Terms) -> str:
    told = [
        text.format(numbers.small_amount(bot_noise[metric] * (100 if is_rate(metric) else 1)))
        for metric, text in _NOISE_IN.items()
        if bot_noise.get(metric)
    ]
    events = [name for name in terms.events if bot_noise.get(name)][:_MOST_EVENTS]
    told += [f"{numbers.small_amount(bot_noise[name])} a game in “{terms.event(name)}”" for name in events]
    if not told:
        return "Bots learned from different seeds give the same figures."
    return (
        f"The ± cover the dice only. Bots learned from different seeds differ by up to {words.listing(told)}. "
        "No smaller difference is called an effect."
    )


def gain_at_most(gain: Figure) -> str:
    return f"at most {numbers.upper_end(gain)} {_unit(gain)}" if gain.highest >= 0 else "nothing"


def judge_told(judge: Judge, terms: Terms) -> str:
    """Who judges where no strategy is named, and why."""
    if isinstance(judge.strategy, Learned):
        rivals = {0: "the game has no strategy of its own", 1: "the game's own strategy does not beat it"}
        why = rivals.get(judge.strategies, f"none of the game's {judge.strategies} strategies beats it")
        return f"Judged by the strongest player that we have, a bot that taught itself: {why}."
    name = f"“{terms.bot(judge.strategy)}”"
    if judge.beats_the_bot:
        return f"Judged by the strongest player that we have, {name}: a bot that taught itself did worse."
    if repr(judge.strategy) == "random" and not judge.strategies:
        return words.joined("Judged by players who choose at random, with no learned bot.", judge.fault)
    return words.joined(f"Judged by {name}, the best of the game's strategies, with no learned bot.", judge.fault)
