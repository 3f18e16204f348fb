"""What a change does. `impact` and `report` tell their comparisons through this too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from simulator._analysis.effects import Deltas
from simulator._analysis.fairness import sides_in
from simulator._commands.compare.document import ChangedVariant, CompareDocument, Variant
from simulator._commands.compare.edit_effects import EditEffects
from simulator._commands.compare.edit_words import edits_told
from simulator._commands.compare.figures import Change, Comparison, Contrast
from simulator._metrics.encounters import by_times_met
from simulator._metrics.figures import Effect
from simulator._model.declarations import ABSENT
from simulator._present import words
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.deltas import deltas_told, feel_told
from simulator._present.sentences.winners import side_warnings
from simulator._present.terms import Terms

AS_IT_IS = "as it is"
_MOST_NAMED = 6


def tell_compare(comparison: Comparison, effects: EditEffects | None, code_warnings: Sequence[str]) -> CompareDocument:
    """`effects` are given where only cells have changed, and the game as a whole shows nothing of it."""
    change = comparison.contrasts[0].change
    stored = {name: change.design.plan.stored(name) for name in change.values}
    document = tell_comparison(CompareDocument, comparison, code_warnings, {"change": stored})
    return _with_edits(document, effects) if effects and effects.new_cards else document


def tell_versions(comparison: Comparison, effects: EditEffects, code_warnings: Sequence[str]) -> CompareDocument:
    old, new = comparison.base.design.plan, comparison.contrasts[0].change.design.plan
    code = old.catalogue.workspace.hashes | new.catalogue.workspace.hashes
    keywords = {"roles": None, **new.settings(), "against": old.settings(), "code": code}
    document = tell_comparison(
        CompareDocument, comparison, code_warnings, keywords, "old version", "in the new version"
    )
    subject = subject_of_one_sample(comparison.settings, comparison.contrasts[0].change.design, comparison.base.games)
    context = replace(document.about, title=new.game.title, subject=subject)
    changes = [replace(document.changes[0], name="new version")]
    return _with_edits(replace(document, about=context, changes=changes), effects)


def _with_edits(document: CompareDocument, effects: EditEffects) -> CompareDocument:
    (variant,), edits = document.changes, effects.edits
    deltas, finding = document.deltas(variant), document.finding
    is_untested = edits.rows and all(map(effects.is_untested, edits.rows)) and not (edits.settings or edits.code)
    if is_untested and deltas.effect is not Effect.REAL:
        names = words.short_listing([row.row for row in edits.rows], _MOST_NAMED)
        finding = (
            f"This is not tested: these bots hardly ever take {names}. Other players may, so try another strategy."
        )
    return replace(
        document, finding=finding, lines=[*document.lines, *edits_told(effects, deltas, document.about.terms)]
    )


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
    designs = [design, *(contrast.change.design for contrast in comparison.contrasts)]
    subject = subject_of_one_sample(settings, design, base.games)
    context = about(settings, designs, base.figures, subject, code_warnings, {"games": base.games, **keywords})
    variants = [_variant(comparison, contrast, context.terms, changed_name) for contrast in comparison.contrasts]
    warnings = [*side_warnings(base.sample), *unfinished_warnings(base.figures, design.max_turns)]
    for variant in variants:
        warnings += unfinished_warnings(variant.figures, design.max_turns, f" {variant.opening}")
    events = [variant.event for variant in variants if variant.event and by_times_met(base.figures, variant.event)]
    document = kind(
        about=context.warning_of(*warnings, *map(str, comparison.skipped)),
        finding="\n".join(variant.finding for variant in variants),
        base=Variant(base_name, base.lengths, base.figures, bool(sides_in(base.sample))),
        changes=variants,
        has_bot_noise=bool(comparison.bot_noise),
        views={event: context.terms.event(event) for event in events},
    )
    felt = ((variant.opening, feel_told(document.deltas(variant), context.terms)) for variant in variants)
    return replace(
        document, lines=[f"How it feels {opening}: {words.mid_sentence(told)}" for opening, told in felt if told]
    )


def _name(change: Change, terms: Terms, is_defined: bool = False) -> str:
    parts = [terms.settings(change.values)] if change.values else []
    if change.first_seat:
        bot = terms.defined_bot(change.first_seat) if is_defined else f"“{terms.bot(change.first_seat)}”"
        parts.append(f"only seat 1 playing {bot}")
    return " and ".join(parts)


def _variant(comparison: Comparison, contrast: Contrast, terms: Terms, name: str) -> ChangedVariant:
    base, change, figures = comparison.base, contrast.change, contrast.summary.figures
    mechanic = change.design.game.mechanics.get(change.mechanic or "") if not change.is_reading else None
    opening = name or f"with {_name(change, terms, is_defined=True)}"
    name = name or _name(change, terms)
    if mechanic and change.variant in ABSENT:
        name = opening = f"without {terms.mechanic(str(change.mechanic))}"
    has_sides = bool(sides_in(contrast.summary.sample))
    deltas = Deltas(base.figures, figures, contrast.differences, has_sides or bool(sides_in(base.sample)))
    return ChangedVariant(
        name=name,
        lengths=contrast.summary.lengths,
        figures=figures,
        has_sides=has_sides,
        opening=opening,
        finding=f"{words.sentence(opening)}, {deltas_told(deltas, terms, bool(comparison.bot_noise))}",
        differences=contrast.differences,
        mechanic=change.mechanic,
        variant_name=change.variant,
        is_of_first_seat=bool(change.first_seat and not change.values),
        event=mechanic.event if mechanic else None,
    )
