"""How the answers move with the rules."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from simulator._analysis.verdicts import Spread, stalled
from simulator._commands.sweep.figures import Sweep
from simulator._metrics.figures import Effect, Figure, by_value
from simulator._metrics.wins import TIES
from simulator._model.parsing import spell
from simulator._present import numbers, words
from simulator._present.brief import by_labels
from simulator._present.document import Document
from simulator._present.sentences.about import about, subject_of_many_samples, unfinished_warnings
from simulator._present.sentences.deltas import advice
from simulator._present.tables import Cells
from simulator._present.terms import Terms

_MOST_TOLD = 10


@dataclass(frozen=True, kw_only=True)
class SweepDocument(Document):
    """Its figures are labelled with each varied name."""

    command = "sweep"
    suggests_learning = True

    @property
    def varied(self) -> list[str]:
        return list(self.about.settings["vary"])

    def brief_table(self) -> Cells:
        return by_labels(self.figures, self.varied, self.about.terms)


def tell_sweep(sweep: Sweep, code_warnings: Sequence[str]) -> SweepDocument:
    plans = [design.plan for design in sweep.designs]
    vary = {
        name: list({spell(plan.value_of(name)): plan.stored(name) for plan in plans}.values()) for name in sweep.names
    }
    subject, keywords = sweep_subject(sweep), {**sweep.plan.settings(), "vary": vary}
    context = about(sweep.settings, sweep.designs, sweep.figures, subject, code_warnings, keywords, varied=sweep.names)
    resumed = f"Resumed: kept {sweep.resumed:,} of {words.counted(len(plans), 'point')} from an interrupted sweep."
    return SweepDocument(
        about=context.warning_of(*_warnings(sweep, context.terms)),
        finding="\n".join(paragraphs(sweep, context.terms)),
        lines=[*_seating(sweep), *([resumed] if sweep.resumed else [])],
        figures=sweep.figures,
    )


def _seating(sweep: Sweep) -> list[str]:
    seats, counts = len(sweep.plan.strategies), [design.players for design in sweep.designs]
    if seats == 1 or "strategy" in sweep.names:
        return []
    told = ["At a smaller table the last seats' bots are left out."] if min(counts) < seats else []
    return told + ([f"Further seats play like seat {seats}."] if max(counts) > seats else [])


def _warnings(sweep: Sweep, terms: Terms) -> list[str]:
    warnings = [f"Skipped {point}" for point in sweep.skipped[:_MOST_TOLD]]
    if len(sweep.skipped) > _MOST_TOLD:
        warnings.append(f"Skipped {words.counted(len(sweep.skipped) - _MOST_TOLD, 'more point')}.")
    if sweep.repeated:
        warnings.append(f"Dropped {words.counted(sweep.repeated, 'repeated point')}: equal settings are played once.")
    if rates := stalled(sweep.figures):
        worst = max(rates, key=by_value)
        others = f", the worst of {len(rates)} such settings," if len(rates) > 1 else ""
        warnings += unfinished_warnings([worst], sweep.plan.max_turns, f" with {terms.settings(worst.labels)}{others}")
    return warnings


def sweep_subject(sweep: Sweep, rules: str = "") -> str:
    fullest = max(sweep.designs, key=lambda design: len(design.plan.strategies))
    return subject_of_many_samples(sweep.settings, fullest, sweep.names, "setting", rules)


def paragraphs(sweep: Sweep, terms: Terms, pictured: Container[str] = ()) -> list[str]:
    """The finding. It leaves out the range of a metric that is `pictured`."""
    spreads, ours, more_games = sweep.spreads, sweep.main_spreads, advice(bool(sweep.bot_noise))
    if not spreads:
        return [f"With so few finished games we cannot tell how the answers move. {more_games}"]
    if spreads[0].designs == 1:
        told = words.listing(f"the {terms.figure(spread.least)} is {numbers.told(spread.least)}" for spread in ours)
        return [f"With {terms.settings(spreads[0].least.labels)}, {told}."]
    ranges = (spread for spread in sweep.real_spreads if not (spread.is_whole and spread.least.metric in pictured))
    sentences = [_spread(spread, terms) for spread in ranges]
    if unclear := [f"the {terms.figure(spread.least)}" for spread in ours if spread.effect is Effect.UNCLEAR]:
        sentences.append(f"We cannot tell any difference from noise in {words.listing(unclear, 'or')}. {more_games}")
    if small := [
        f"the {terms.figure(spread.least)}" for spread in ours if spread.effect in (Effect.SMALL, Effect.NOISE)
    ]:
        sentences.append(f"Any difference in {words.listing(small, 'or')} is too small to notice.")
    steady = [spread for spread in ours if spread.least.metric in TIES and spread.effect is not Effect.REAL]
    sentences += [f"The {terms.figure(spread.least)} is up to {numbers.told(spread.most)}." for spread in steady]
    return sentences


def _spread(spread: Spread, terms: Terms) -> str:
    decimals = numbers.decimals_apart(spread.least, spread.most)

    def end(figure: Figure) -> str:
        return f"{numbers.told(figure, decimals)} (with {terms.settings(figure.labels)})"

    runs = "runs" if spread.is_whole else "runs at least"
    return f"The {terms.figure(spread.least)} {runs} from {end(spread.least)} to {end(spread.most)}."
