"""How the answers move with the rules."""

from collections.abc import Sequence

from simulator._analysis.sweep import Sweep
from simulator._analysis.verdicts import Spread, stalled
from simulator._measures.figures import Figure, by_value
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.documents import SweepDocument
from simulator._present.sentences.about import about, subject_of_many_samples, unfinished_warnings

_MOST_TOLD = 10


def tell_sweep(sweep: Sweep, code_warnings: Sequence[str]) -> SweepDocument:
    plans = [design.plan for design in sweep.designs]
    vary = {
        name: list({spell(plan.value_of(name)): plan.stored(name) for plan in plans}.values()) for name in sweep.names
    }
    context = about(
        sweep.settings,
        sweep.designs,
        sweep.figures,
        subject=subject_of_many_samples(sweep.settings, sweep.designs[0], sweep.names, each="point"),
        code_warnings=code_warnings,
        own={**sweep.plan.settings(), "vary": vary},
        varied=sweep.names,
    )
    finding = " ".join(map(_spread, sweep.spreads))
    resumed = f"Resumed: {sweep.resumed:,} of {len(plans):,} points were kept from an interrupted sweep."
    return SweepDocument(
        about=context.warning_of(*_warnings(sweep)),
        finding=finding or "With so few finished games we cannot tell how the answers move. Play more games.",
        lines=[resumed] if sweep.resumed else [],
        figures=sweep.figures,
    )


def _warnings(sweep: Sweep) -> list[str]:
    warnings = [f"Skipped {point}" for point in sweep.skipped[:_MOST_TOLD]]
    if len(sweep.skipped) > _MOST_TOLD:
        warnings.append(f"{len(sweep.skipped) - _MOST_TOLD:,} more points are skipped.")
    if rates := stalled(sweep.figures):
        worst = max(rates, key=by_value)
        others = f", the worst of {len(rates)} such points," if len(rates) > 1 else ""
        warnings += unfinished_warnings([worst], sweep.plan.max_turns, f" at {_point(worst)}{others}")
    return warnings


def _point(figure: Figure) -> str:
    return words.assignments({name: value for name, value in figure.labels.items() if value is not None})


def _spread(spread: Spread) -> str:
    name = words.metric_name(spread.least.metric)
    if spread.is_clear:
        least, most = (f"{words.with_margin(end, 1)} ({_point(end)})" for end in (spread.least, spread.most))
        return f"The {name} runs from {least} to {most}."
    same = ", and no other point is clearly different" if spread.designs > 1 else ""
    return f"The {name} is {words.with_margin(spread.least, 1)} at {_point(spread.least)}{same}."
