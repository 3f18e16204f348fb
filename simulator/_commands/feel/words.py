"""How a game feels, in a few sentences. They describe play, and say nothing of fun."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from simulator._analysis.feel.decisions import Decision, Decisions, Weight
from simulator._analysis.feel.measuring import Feel
from simulator._analysis.feel.swings import Moment
from simulator._analysis.feel.tension import DECIDED, FEWEST_GAMES, HOPELESS_PART, Curves, Tension, fair_chance
from simulator._analysis.judge import Judge
from simulator._analysis.settings import Settings
from simulator._bots.bot import Goal
from simulator._metrics import intervals
from simulator._metrics.feel import DECIDED_SHARE_MEAN, FEEL_METRICS, KINGMAKER_RATE, SKILL_STEPS, UPSET_RATE
from simulator._metrics.figures import Figure, find, of_metric
from simulator._metrics.length import UNFINISHED_RATE
from simulator._model.design import Design
from simulator._present import numbers, words
from simulator._present.document import Document
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.bots import judge_told
from simulator._present.stored import Json, Stored
from simulator._present.tables import Cells
from simulator._present.terms import Terms, choice_told, is_plural

_OPEN, _EARLY = 0.1, 0.3  # Of a game's turns, played after it is decided.
_RARELY = 0.01
_MOST_MOMENTS, _MOST_CHOICES = 3, 3
_NOT_FUN = "These figures describe play. They do not measure fun."


@dataclass(frozen=True, kw_only=True)
class FeelDocument(Document):
    command = "feel"

    curves: Curves | None  # Only where the chances are calibrated.
    hopeless: float  # A winner who was below this chance makes an upset.
    whose: str  # The side that the curves follow.

    def brief_table(self) -> Cells:
        figures, terms = of_metric(self.figures, *FEEL_METRICS), self.about.terms
        rows = [
            [terms.heading(each.metric), numbers.cell(each), f"{each.games:,}" if each.games else "-"]
            for each in figures
        ]
        return [["", "value", "games"], *rows] if rows else []

    def plot_data(self) -> Json:
        return {"curves": self.curves and asdict(self.curves), "hopeless": self.hopeless, "whose": self.whose}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        data = stored.plot_data
        curves = data["curves"] and Curves(**data["curves"])
        return super().fields_in(stored) | {"curves": curves, "hopeless": data["hopeless"], "whose": data["whose"]}


def tell_feel(settings: Settings, feel: Feel, judge: Judge | None, code_warnings: Sequence[str]) -> FeelDocument:
    design, tension, figures = feel.design, feel.tension, _figures(feel)
    subject = subject_of_one_sample(settings, design, feel.games)
    keywords = {
        "games": None if settings.has_default_games else feel.games,
        "effort": settings.feel and settings.feel.effort,
    }
    context = about(replace(settings, feel=None), [design], figures, subject, code_warnings, keywords)
    paragraphs = [
        _tension(feel),
        _swings(feel, context.terms),
        words.joined(_choices(feel), _kingmaking(feel), _skill(feel)),
    ]
    notes = [*([judge_told(judge, context.terms)] if judge else []), _calibration(tension), _NOT_FUN]
    unfinished = [intervals.share(UNFINISHED_RATE, 1 - tension.games / feel.games, feel.games)] if tension else []
    warnings = unfinished_warnings(unfinished, design.max_turns, what="The chances")
    return FeelDocument(
        about=context.noting(*filter(None, notes)).warning_of(*warnings),
        finding="\n".join(filter(None, paragraphs)),
        figures=figures,
        curves=tension.curves() if tension and tension.is_calibrated else None,
        hopeless=HOPELESS_PART * fair_chance(design),
        whose=_winner(design),
    )


def _figures(feel: Feel) -> list[Figure]:
    decisions = feel.decisions.by_choice if feel.decisions else []
    bands = feel.tension.bands.values() if feel.tension else []
    return [
        *feel.figures,
        *([feel.usual_swing] if feel.usual_swing else []),
        *(figure for moment in feel.moments for figure in (moment.swing, moment.gain)),
        *(figure for each in decisions for figure in (each.asked, each.real, each.risky, each.usual)),
        *(figure for band in bands for figure in (band.given, band.won)),
    ]


def _winner(design: Design) -> str:
    if not design.plan.has_opponents:
        return "the chance of the result that comes about"
    return "the winning team's chance" if design.game._teams_ else "the winner's chance"


def _tension(feel: Feel) -> str:
    tension, design = feel.tension, feel.design
    decided, upsets = (find(feel.figures, metric) for metric in (DECIDED_SHARE_MEAN, UPSET_RATE))
    if not tension:
        return "There are no chances to follow: at this table the games do not end, or winning is not in question."
    if tension.games < FEWEST_GAMES:
        return (
            f"With under {FEWEST_GAMES} finished games we cannot check the chances, so we draw no verdict from them. "
            "Play more games."
        )
    if not tension.is_calibrated:
        worst = max(
            (band for band in tension.bands.values() if band.is_off),
            key=lambda band: abs(band.won.known_value - band.given.known_value),
        )
        return (
            "We cannot tell how tense it is, since our estimates of the chances do not come true: of the players who "
            f"were given about {numbers.plain(worst.given, 0)}, {numbers.told(worst.won, 0)} won. More games may help."
        )
    if not (decided and upsets):
        return "No game had a single winner, so we cannot tell when that is decided."
    verdict = (
        "The game stays open until near the end"
        if decided.highest < _OPEN
        else "The game is often decided early"
        if decided.lowest > _EARLY
        else "The game is decided some time before its end"
        if decided.lowest > _OPEN
        else "The game stays open for most of its length"
    )
    sure, hopeless = numbers.percent(DECIDED), numbers.significant(100 * HOPELESS_PART * fair_chance(design), 2)
    return (
        f"{verdict}: on average {numbers.told(decided)} of its turns are played after {_winner(design)} has passed "
        f"{sure} for good. In {numbers.told(upsets)} of the games that chance was once below {hopeless}%."
    )


def _swings(feel: Feel, terms: Terms) -> str:
    usual = feel.usual_swing
    if not (usual and usual.value):
        return ""
    large = [moment for moment in feel.moments if moment.stands_out][:_MOST_MOMENTS]
    told = [f"An average turn moves somebody's chance by {numbers.told(usual)}."]
    if large:
        listed = words.listing(_moment(moment, terms, feel.design) for moment in large)
        told.append(f"The largest swings come in turns with {listed}.")
    elif not feel.design.events:
        told.append("Declare an Event for a moment of the game, and its swing is told here.")
    else:
        told.append("None of the game's events brings much more than that.")
    others = [moment for moment in feel.moments if not moment.stands_out][:_MOST_MOMENTS]
    told += [
        f"A turn with {_event(each, terms)} moves it by {numbers.told(each.swing, unit=False)}." for each in others
    ]
    return words.joined(*told)


def _event(moment: Moment, terms: Terms) -> str:
    doc = terms.event(moment.event)
    return doc if is_plural(doc) else f"“{doc}”"


def _moment(moment: Moment, terms: Terms, design: Design) -> str:
    gain, swing = moment.gain, numbers.told(moment.swing, unit=False)
    is_one_way = abs(gain.known_value) > moment.swing.known_value / 2 and not gain.lowest <= 0 <= gain.highest
    whom = "that player" if design.plan.has_opponents else "a win"
    way = f", mostly {'in favour of' if gain.known_value > 0 else 'against'} {whom}" if is_one_way else ""
    return f"{_event(moment, terms)} ({swing}{way})"


def _choices(feel: Feel) -> str:
    decisions, design = feel.decisions, feel.design
    if not design.game._choices:
        return "Players have no choices to make, so there is nothing to learn."
    if not (decisions and feel.bot):
        return "No bot has learned the game, so the choices are not judged."
    if decisions.real.value is None:
        return "No player ever had two answers to choose from."

    def named(weight: Weight) -> list[Decision]:
        return [each for each in decisions.by_choice if each.weight is weight]

    def listed(weight: Weight) -> str:
        return words.short_listing([choice_told(design, each.choice) for each in named(weight)], _MOST_CHOICES)

    told = [
        f"In {numbers.told(decisions.real)} of the choices the best answer beats the next by over "
        f"{_gap(decisions, feel.bot.bot.goal)}."
    ]
    if len(design.game._choices) > 1 and (matter := named(Weight.MATTERS)[:_MOST_CHOICES]):
        parts = (f"{choice_told(design, each.choice)} ({numbers.told(each.real)})" for each in matter)
        told.append(f"While the game is open, the ones that matter are {words.listing(parts)}.")
    told += (
        [f"In {listed(Weight.OBVIOUS)}, the best answer is nearly always the same one."]
        if named(Weight.OBVIOUS)
        else []
    )
    told += (
        [f"In {listed(Weight.FORGIVING)}, it is mostly enough to avoid the bad answers."]
        if named(Weight.FORGIVING)
        else []
    )
    if chores := named(Weight.CHORE):
        told.append(
            f"{words.sentence(listed(Weight.CHORE))} {'are chores' if chores[1:] else 'is a chore'}: nearly "
            "always any answer will do."
        )
    return words.joined(*told)


def _gap(decisions: Decisions, goal: Goal) -> str:
    if goal is Goal.WIN:
        return "1 win in 100"
    return f"{numbers.significant(decisions.gap, 2)} {'points' if goal is Goal.SCORE else 'turns'}"


def _kingmaking(feel: Feel) -> str:
    if not (rate := find(feel.figures, KINGMAKER_RATE)):
        return ""
    what = "a player with under 2% could move over 25 wins in 100 between two others"
    if not rate.value:
        return f"A loser does not pick the winner: we met no game in which {what}."
    verdict = "A loser hardly ever picks the winner" if rate.highest < _RARELY else "A loser can pick the winner"
    return f"{verdict}: in {numbers.told(rate)} of the games, {what}."


def _skill(feel: Feel) -> str:
    steps = find(feel.figures, SKILL_STEPS)
    if not (steps and steps.games):
        return ""
    amount = "little" if steps.highest < 1 else "much" if steps.lowest > 3 else "something"
    return (
        f"There is {amount} to learn: {numbers.told(steps)} steps of skill lie between random play and the bot, "
        "where a step is to beat the player below in 3 games of 4."
    )


def _calibration(tension: Tension | None) -> str:
    bands = tension.bands if tension and tension.is_calibrated else {}
    if not bands:
        return ""
    band = bands[min(bands, key=lambda percent: abs(percent - 70))]
    return (
        f"In these games, of the players who were given about {numbers.plain(band.given, 0)}, "
        f"{numbers.told(band.won, 0)} won."
    )
