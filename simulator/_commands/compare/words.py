"""What changes do: one, a mechanic's variants, or those of many mechanics."""

from collections.abc import Mapping, Sequence

from simulator._analysis.effects import Moves
from simulator._analysis.fairness import camps_in
from simulator._commands.compare.document import ChangedSide, CompareDocument, Side
from simulator._commands.compare.figures import Change, Comparison, Contrast
from simulator._present import words
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.moves import what_moved
from simulator._present.sentences.winners import camp_warnings
from simulator._present.terms import Terms, by_times_met

AS_IT_IS = "as it is"


def tell_compare(comparison: Comparison, code_warnings: Sequence[str]) -> CompareDocument:
    change = comparison.contrasts[0].change
    stored = {name: change.design.plan.stored(name) for name in change.values}
    return tell_comparison(CompareDocument, comparison, code_warnings, {"change": stored})


def tell_before_and_after(comparison: Comparison, code_warnings: Sequence[str]) -> CompareDocument:
    return tell_comparison(CompareDocument, comparison, code_warnings, {}, "as printed", "with the changes")


def tell_comparison(
    kind: type[CompareDocument],
    comparison: Comparison,
    code_warnings: Sequence[str],
    keywords: Mapping[str, object],
    base_name: str = AS_IT_IS,
    changed_name: str = "",
) -> CompareDocument:
    settings, base, design = comparison.settings, comparison.base, comparison.base.design
    context = about(
        settings,
        [design, *(contrast.change.design for contrast in comparison.contrasts)],
        base.figures,
        subject=subject_of_one_sample(settings, design, base.games),
        code_warnings=code_warnings,
        keywords={"games": base.games, **keywords},
    )
    sides = [_side(comparison, contrast, context.terms, changed_name) for contrast in comparison.contrasts]
    warnings = [*camp_warnings(base.sample), *unfinished_warnings(base.figures, design.max_turns)]
    for side in sides:
        warnings += unfinished_warnings(side.figures, design.max_turns, f" {side.opening}")
    events = [side.event for side in sides if side.event and by_times_met(base.figures, side.event)]
    return kind(
        about=context.warning_of(*warnings, *map(str, comparison.skipped)),
        finding="\n".join(side.finding for side in sides),
        base=Side(base_name, base.lengths, base.figures, bool(camps_in(base.sample))),
        changes=sides,
        has_drift=bool(comparison.drift),
        views={event: context.terms.event(event) for event in events},
    )


def _name(change: Change, terms: Terms, is_defined: bool = False) -> str:
    parts = [terms.settings(change.values)] if change.values else []
    if change.first_seat:
        bot = terms.defined_bot(change.first_seat) if is_defined else f"“{terms.bot(change.first_seat)}”"
        parts.append(f"only seat 1 playing {bot}")
    return " and ".join(parts)


def _side(comparison: Comparison, contrast: Contrast, terms: Terms, name: str) -> ChangedSide:
    change, figures = contrast.change, contrast.summary.figures
    mechanic = change.design.game.mechanics.get(change.mechanic or "") if not change.is_reading else None
    opening = name or f"with {_name(change, terms, is_defined=True)}"
    name = name or _name(change, terms)
    if mechanic and change.variant in ChangedSide.ABSENT:
        name = opening = f"without {terms.mechanic(str(change.mechanic))}"
    has_camps = bool(camps_in(contrast.summary.sample))
    moves = Moves(
        comparison.base.figures,
        figures,
        contrast.differences,
        terms.events,
        has_camps or bool(camps_in(comparison.base.sample)),
    )
    return ChangedSide(
        name=name,
        lengths=contrast.summary.lengths,
        figures=figures,
        has_camps=has_camps,
        opening=opening,
        finding=f"{words.sentence(opening)}, {what_moved(moves, terms, bool(comparison.drift))}",
        differences=contrast.differences,
        mechanic=change.mechanic,
        variant=change.variant,
        is_of_first_seat=bool(change.first_seat and not change.values),
        event=mechanic.event if mechanic else None,
    )
