"""How good a learned bot is, and what every result that uses one says of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from simulator._analysis.appraisal import LEARNED, Appraisal
from simulator._analysis.settings import Settings
from simulator._analysis.verdicts import Drift
from simulator._bots.bot import Goal
from simulator._metrics.figures import Difference, Figure
from simulator._present import numbers, words
from simulator._present.documents import LearnDocument
from simulator._present.sentences.about import about, who_plays
from simulator._present.terms import Terms

POINTER = (
    "These players choose at random, since the game has no strategy. For good play add --strategy learned: "
    "a bot then teaches itself the game in a few minutes."
)
_MORE_EFFORT = "More effort may help, as in learned:effort={:g}."
_DRIFTING = {
    "turns_mean": "{} turns in the length",
    "score_mean": "{} in the score",
    "team_win_rate": "{} wins in 100 for a team",
    "role_win_rate": "{} wins in 100 for a role",
    "win_rate": "{} wins in 100 for a seat",
}
_MOST_EVENTS, _MANY_STANDOFFS = 2, 0.2


def tell_learn(
    settings: Settings, appraisal: Appraisal, code_warnings: Sequence[str], more: Sequence[str] = ()
) -> LearnDocument:
    design, graduate = appraisal.design, appraisal.graduate
    figures = [own.labelled({**own.labels, "learned_from": None}) for own in appraisal.figures if own.metric != "edge"]
    gains = {"last_gain": appraisal.last_gain, "challenger_gain": appraisal.challenger_gain}
    ours = [Figure(name, None, own.value, own.low, own.high, own.games) for name, own in gains.items() if own]
    figures += [
        own.labelled({"strategy": LEARNED, "opponent": None, "learned_from": graduate.record.games, **own.labels})
        for own in (*appraisal.curve, *ours)
    ]
    games = max((own.games or 0 for own in appraisal.figures), default=0)
    context = about(
        settings,
        [design],
        [],
        subject=f"{who_plays(design, ['strategy'])}; effort {graduate.effort:g}, seed {graduate.seed}; "
        f"{words.counted(games, 'game')} for each test of a strategy",
        code_warnings=code_warnings,
        own={
            "effort": graduate.effort,
            "strategy": list(more) or None,
            "games": None if settings.has_default_games else settings.games,
        },
        note_bots=False,
    )
    terms = _terms(appraisal)
    return LearnDocument(
        about=replace(context, terms=terms).warning_of(*weaknesses(appraisal)),
        finding="\n".join([words.joined(_taught(appraisal), *_strength(appraisal, terms)), _headroom(appraisal)]),
        lines=[f"“{terms.bot(name)}” could not play, and is left out." for name in appraisal.left_out],
        figures=figures,
    )


def _terms(appraisal: Appraisal) -> Terms:
    design = appraisal.design
    strategies = tuple(cls() for cls in design.plan.catalogue.strategies.values() if cls.name in appraisal.rivals)
    return Terms.of([replace(design, line_up=strategies)])


def _taught(appraisal: Appraisal) -> str:
    aim = {Goal.WIN: "to win", Goal.SCORE: "for the best score", Goal.SOON: "to win in few turns"}
    games = words.counted(_round(appraisal.graduate.record.games), "game")
    return f"The bot taught itself in about {games}, playing {aim[appraisal.graduate.bot.goal]}."


def _round(count: int) -> int:
    return int(float(f"{count:.2g}"))


def _does(appraisal: Appraisal, figure: Figure) -> str:
    if appraisal.metric == "score_mean":
        return f"scores {numbers.told(figure, 1)} on average"
    if appraisal.metric == "turns_mean":
        return f"needs {numbers.told(figure, 1)} turns on average"
    return f"wins {numbers.told(figure, 1)} of the games"


def _against(appraisal: Appraisal, rival: str, name: str) -> str:
    """To follow "it"."""
    ours, edge = appraisal.of(LEARNED, rival), appraisal.of(LEARNED, rival, "edge")
    if not (ours and edge):
        return f"finishes no game against {name}"
    share = f"{ours.known_value - edge.known_value:.0%}"
    return f"wins {numbers.told(ours, 1)} of the games against {name}, where its fair share is {share}"


def _strength(appraisal: Appraisal, terms: Terms) -> list[str]:
    leads = {rival: lead for rival in appraisal.rivals if (lead := appraisal.lead_over(rival))}
    others = sorted((rival for rival in leads if rival != "random"), key=lambda rival: leads[rival].known_value)
    if appraisal.has_opponents:
        told = [f"It {_against(appraisal, 'random', 'random players')}."] if "random" in leads else []
        which = "the game's own strategy" if len(others) == 1 else "its hardest rival"
        told += [f"It {_against(appraisal, own, f'{which}, {terms.defined_bot(own)}')}." for own in others[:1]]
    else:
        ours, at_random = appraisal.of(LEARNED), appraisal.of("random")
        told = [f"It {_does(appraisal, ours)}." if ours else "It finishes no game."]
        told += [f"Random play {_does(appraisal, at_random)}."] if at_random else []
        which = "The game's own strategy" if len(others) == 1 else "The best of the game's own strategies"
        for best in others[:1]:
            figure = appraisal.of(best)
            told += [f"{which}, {terms.defined_bot(best)}, {_does(appraisal, figure)}."] if figure else []
    if others and all(lead.lowest > 0 for lead in leads.values()):
        told.append("The bot beats every strategy that the game has.")
    elif others and all(lead.highest >= 0 for lead in leads.values()):
        told.append("No strategy of the game's clearly beats the bot.")
    return told


def _unit(gain: Figure) -> str:
    return "wins in 100" if gain.is_rate else "turns" if gain.metric == "turns_mean" else "points"


def _amount(gain: Figure) -> str:
    decimals = 1 if gain.is_rate or abs(gain.highest) >= 1 else 2
    return f"{numbers.told(gain, decimals, unit=False)} {_unit(gain)}"


def _at_most(gain: Figure) -> str:
    """Rounded up."""
    most = max(gain.highest, 0) * (100 if gain.is_rate else 1)
    return f"at most {f'{most + 0.005:.2f}' if most < 0.1 else f'{most + 0.05:.1f}'} {_unit(gain)}"


def _challenger(appraisal: Appraisal) -> str:
    return (
        "A challenger trained against it" if appraisal.has_opponents else "A challenger that went on learning from it"
    )


def _headroom(appraisal: Appraisal) -> str:
    last, challenger, told = appraisal.last_gain, appraisal.challenger_gain, []
    if appraisal.graduate.record.stopped_early:
        told.append("It stopped early, since it had nothing left to learn.")
    elif last and last.lowest > 0:
        told.append(f"It was still improving: the last two thirds of its learning gained it {_amount(last)}.")
    elif last:
        told.append(
            f"It was no longer clearly improving: the last two thirds of its learning gained it {_at_most(last)}."
        )
    if challenger and challenger.lowest > 0:
        told.append(f"{_challenger(appraisal)} gains {_amount(challenger)}.")
    elif challenger:
        told.append(f"{_challenger(appraisal)} found no clear gain: {_at_most(challenger)}.")
    return words.joined(*told)


def weaknesses(*appraisals: Appraisal) -> list[str]:
    """Of several bots, each kind of fault is told once, at its worst."""
    told = _worst_of_each_kind(fault for appraisal in appraisals for fault in _faults_of_learning(appraisal))
    if told:
        told[-1] += f" {_MORE_EFFORT.format(4 * max(appraisal.graduate.effort for appraisal in appraisals))}"
    return told + _worst_of_each_kind(fault for appraisal in appraisals for fault in _faults_of_rules(appraisal))


class _Fault(NamedTuple):
    kind: str
    size: float
    text: str


def _worst_of_each_kind(faults: Iterable[_Fault]) -> list[str]:
    worst: dict[str, _Fault] = {}
    for fault in faults:
        if fault.kind not in worst or fault.size > worst[fault.kind].size:
            worst[fault.kind] = fault
    return [fault.text for fault in worst.values()]


def _faults_of_learning(appraisal: Appraisal) -> Iterator[_Fault]:
    record = appraisal.graduate.record
    for rival in appraisal.beaten_by[:1]:
        lead = appraisal.lead_over(rival)
        assert lead
        gap = Difference(appraisal.metric, None, lead.value, lead.low, lead.high, lead.games, None, None).scaled(-1)
        text = f"The learned bot is weak: “{Terms().bot(rival)}” does better, by {_amount(gap)}."
        yield _Fault("beaten", gap.known_value, text)
    if (gain := appraisal.challenger_gain) and appraisal.is_noticeable(gain):
        fault = "can be exploited" if appraisal.has_opponents else "is weak"
        text = f"The learned bot {fault}: {words.mid_sentence(_challenger(appraisal))} gains {_amount(gain)}."
        yield _Fault(fault, gain.known_value, text)
    if (gain := appraisal.last_gain) and appraisal.is_noticeable(gain):
        text = f"The learned bot was still improving fast: by {_amount(gain)} in the last two thirds of its learning."
        yield _Fault("improving", gain.known_value, text)
    if appraisal.is_green:
        text = f"The learned bot may be weak: it has learned from only {words.counted(record.games, 'game')}."
        yield _Fault("green", -record.games, text)
    if appraisal.stalls:
        text = f"The learned bot leaves about {record.unfinished.value:.0%} of its own games unfinished."
        yield _Fault("stalls", record.unfinished.value, text)


def _faults_of_rules(appraisal: Appraisal) -> Iterator[_Fault]:
    """Those that more effort does not mend."""
    record = appraisal.graduate.record
    if record.standoffs.value - record.standoffs.margin > _MANY_STANDOFFS:
        quiet = words.counted(int(appraisal.graduate.bot.aims.bearing), "turn")
        text = (
            "The rules may allow a standoff, where it pays to wait for the others. The learned bot is made to lose "
            f"patience after {quiet} without progress, as happens in about {record.standoffs.value:.0%} of its games. "
            "Lengths depend on that."
        )
        yield _Fault("standoffs", record.standoffs.value, text)
    if record.is_partly_blind:
        yield _Fault("blind", 0, "The learned bot may be weak: the game's state is too large for it to see all of it.")


def drift_told(drift: Drift, terms: Terms) -> str:
    def size(amount: float) -> str:
        return f"{amount:.1f}" if amount >= 0.1 else f"{amount:.2f}" if amount >= 0.01 else "0.01"

    told = [
        text.format(size(drift[metric] * (100 if metric.endswith("_rate") else 1)))
        for metric, text in _DRIFTING.items()
        if drift.get(metric)
    ]
    events = [name for name in terms.events if drift.get(name)][:_MOST_EVENTS]
    told += [f"{size(drift[name])} a game in “{terms.event(name)}”" for name in events]
    if not told:
        return "Bots learned from different seeds give the same figures."
    return (
        f"The ± cover the dice only. Bots learned from different seeds differ by up to {words.listing(told)}. "
        "No smaller difference is called an effect."
    )
