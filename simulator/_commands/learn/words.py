"""How good a learned bot is, and what every result that uses one says of it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simulator._analysis.appraisal import CURVES, EDGE, LEARNED, Appraisal
from simulator._analysis.settings import Settings
from simulator._bots.bot import Goal
from simulator._bots.trained import Examiner
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.figures import Figure, find, label_values, of_metric, with_labels
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import by_design, main_metrics
from simulator._present.document import Document
from simulator._present.sentences.about import about, who_plays
from simulator._present.sentences.bots import (
    EXAMINERS,
    challenger_of,
    gain_at_most,
    gain_told,
    scores_beside_par,
    weaknesses,
)
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import Terms

LAST_GAIN = define("last_gain", Quantity.NUMBER)
CHALLENGER_GAIN = define("challenger_gain", Quantity.NUMBER)
EXAM_GAINS = {examiner: define(f"{examiner}_gain", Quantity.NUMBER) for examiner in Examiner}


class LearnDocument(Document):
    """Its figures are labelled with `strategy`, `opponent` and `learned_from`."""

    command = "learn"
    tells_of_bots = True
    special_ending = ".bot"

    @property
    def curve(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.metric in CURVES.values()]

    @property
    def metric(self) -> str:
        """What the bot plays for."""
        usual = SCORE_MEAN if self.has_opponents and of_metric(self.figures, SCORE_MEAN) else WIN_RATE
        return next((metric for metric, name in CURVES.items() if of_metric(self.figures, name)), usual)

    @property
    def has_opponents(self) -> bool:
        return any(figure.labels["opponent"] for figure in self.figures)

    def brief_table(self) -> Cells:
        figures, terms = [figure for figure in self.figures if figure.labels["learned_from"] is None], self.about.terms
        names = label_values(figures, "strategy")
        if not self.has_opponents:
            rows = [([terms.bot(name)], with_labels(figures, {"strategy": name})) for name in names]
            return by_design(
                ["bot"], rows, [metric for metric in main_metrics(figures, terms) if metric != MINUTES_MEAN], terms
            )
        rivals = [name for name in names if name != "learned"]
        ours, theirs = (
            numbers.column([find(with_labels(figures, {column: name}), self.metric) for name in rivals], 1)
            for column in ("opponent", "strategy")
        )
        verb = "scores" if self.metric == SCORE_MEAN else "wins"
        header = ["strategy", f"the bot {verb} at a table of it", f"it {verb} at a table of the bot"]
        return side_by_side(header, [*map(terms.bot, rivals)], ours, theirs)

    def special_file(self, path: Path) -> bytes:
        return json.dumps(self.bots[0]["saved"]).encode()


def tell_learn(
    settings: Settings, appraisal: Appraisal, code_warnings: Sequence[str], more: Sequence[str] = ()
) -> LearnDocument:
    design, trained = appraisal.design, appraisal.trained
    figures = [
        figure.labelled({**figure.labels, "learned_from": None})
        for figure in appraisal.figures
        if figure.metric != EDGE
    ]
    gains = {LAST_GAIN: appraisal.last_gain, CHALLENGER_GAIN: appraisal.challenger_gain}
    gains |= {EXAM_GAINS[examiner]: gain for examiner, gain in appraisal.exams.items()}
    ours = [Figure(name, None, gain.value, gain.low, gain.high, gain.games) for name, gain in gains.items() if gain]
    figures += [
        figure.labelled({"strategy": LEARNED, "opponent": None, "learned_from": trained.record.games, **figure.labels})
        for figure in (*appraisal.curve, *ours)
    ]
    games = max((figure.games or 0 for figure in appraisal.figures), default=0)
    subject = f"{who_plays(design, ['strategy'])}; effort {trained.effort:g}, seed {trained.seed}; "
    subject += f"{words.counted(games, 'game')} for each test of a strategy"
    given_games = None if settings.has_default_games else settings.games
    keywords = {"effort": trained.effort, "strategy": list(more) or None, "games": given_games}
    context = about(settings, [design], [], subject, code_warnings, keywords, note_bots=False)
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
    games = words.counted(numbers.roughly(appraisal.trained.record.games), "game")
    ahead = f" It looks {depth} choices ahead." if (depth := appraisal.trained.bot.depth) > 1 else ""
    return f"The bot taught itself in about {games}, playing {aim[appraisal.trained.bot.goal]}.{ahead}"


def _does(appraisal: Appraisal, figure: Figure) -> str:
    if appraisal.metric == SCORE_MEAN:
        return f"scores {numbers.told(figure, 1)} on average"
    if appraisal.metric == TURNS_MEAN:
        return f"needs {numbers.told(figure, 1)} turns on average"
    return f"wins {numbers.told(figure, 1)} of the games"


def _against(appraisal: Appraisal, rival: str, name: str) -> str:
    """How the bot does against a rival, to follow "it"."""
    ours, edge = appraisal.of(LEARNED, rival), appraisal.of(LEARNED, rival, EDGE)
    if not (ours and edge):
        return f"finishes no game against {name}"
    if appraisal.metric == SCORE_MEAN:
        par = ours.known_value - appraisal.sign * edge.known_value
        return scores_beside_par(ours, par, 1 if abs(edge.known_value) >= 1 else 2, f" against {name}")
    share = numbers.percent(ours.known_value - edge.known_value)
    return f"wins {numbers.told(ours, 1)} of the games against {name}, where its fair share is {share}"


def _strength(appraisal: Appraisal, terms: Terms) -> list[str]:
    leads = {rival: lead for rival in appraisal.rivals if (lead := appraisal.lead_over(rival))}
    others = sorted((rival for rival in leads if rival != "random"), key=lambda rival: leads[rival].known_value)
    if appraisal.has_opponents:
        told = [f"It {_against(appraisal, 'random', 'random players')}."] if "random" in leads else []
        which = "the game's own strategy" if len(others) == 1 else "its hardest rival"
        told += [f"It {_against(appraisal, rival, f'{which}, {terms.defined_bot(rival)}')}." for rival in others[:1]]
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


def _headroom(appraisal: Appraisal) -> str:
    last, challenger, told = appraisal.last_gain, appraisal.challenger_gain, []
    if appraisal.trained.record.stopped_early:
        told.append("It stopped early, since it had nothing left to learn.")
    elif last and last.lowest > 0:
        told.append(f"It was still improving: the last two thirds of its learning gained it {gain_told(last)}.")
    elif last:
        told.append(
            f"It was no longer clearly improving: the last two thirds of its learning gained it {gain_at_most(last)}."
        )
    if challenger and challenger.lowest > 0:
        told.append(f"{challenger_of(appraisal)} gains {gain_told(challenger)}.")
    elif challenger and challenger.highest < 0:
        told.append(f"{challenger_of(appraisal)} did worse, so that test tells nothing.")
    elif challenger:
        told.append(f"{challenger_of(appraisal)} found no clear gain: {gain_at_most(challenger)}.")
    return words.joined(*told, *_exams(appraisal))


def _exams(appraisal: Appraisal) -> list[str]:
    """A noticeable gain is a warning."""
    exams = appraisal.exams
    if not exams or any(map(appraisal.is_noticeable, exams.values())):
        return []
    best = max(exams.values(), key=lambda gain: gain.highest)
    gains = "gains" if len(exams) == 1 else "gain"
    return [f"{words.sentence(words.listing([EXAMINERS[each] for each in exams]))} {gains} {gain_at_most(best)}."]
