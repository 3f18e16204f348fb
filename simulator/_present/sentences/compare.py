"""What a change does."""

from collections.abc import Mapping, Sequence

from simulator._analysis import verdicts
from simulator._analysis.compare import Change, Comparison, Contrast
from simulator._measures.figures import Difference, Effect, Figure, of_metric
from simulator._present import words
from simulator._present.documents import ChangedSide, CompareDocument, ImpactDocument, Side
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings


def tell_compare(comparison: Comparison, code_warnings: Sequence[str]) -> CompareDocument:
    change = comparison.contrasts[0].change
    stored = {name: change.design.plan.stored(name) for name in change.values}
    return _tell(CompareDocument, comparison, code_warnings, {"change": stored})


def tell_impact(comparison: Comparison, code_warnings: Sequence[str], mechanic: str | None) -> CompareDocument:
    return _tell(ImpactDocument, comparison, code_warnings, {"mechanic": mechanic})


def tell_readings(comparison: Comparison, code_warnings: Sequence[str]) -> CompareDocument:
    return _tell(ImpactDocument, comparison, code_warnings, {})


def tell_before_and_after(comparison: Comparison, code_warnings: Sequence[str]) -> CompareDocument:
    return _tell(CompareDocument, comparison, code_warnings, {}, "the printed rules", "the changes")


def _tell(
    kind: type[CompareDocument],
    comparison: Comparison,
    code_warnings: Sequence[str],
    own: Mapping[str, object],
    base_name: str = "as it is",
    changed_name: str = "",
) -> CompareDocument:
    settings, base, design = comparison.settings, comparison.base, comparison.base.design
    sides = [_side(contrast, changed_name or _name(contrast.change)) for contrast in comparison.contrasts]
    views = {}
    for side in sides:
        if side.mechanic and settings.detail and (event := design.game.mechanics[side.mechanic].event):
            views[event] = design.events[event].doc or event
    told = [*(side.finding for side in sides), *(players_view(base.figures, *view) for view in views.items())]
    warnings = unfinished_warnings(base.figures, design.max_turns)
    for side in sides:
        warnings += unfinished_warnings(side.figures, design.max_turns, f" with {side.name}")
    context = about(
        settings,
        [design, *(contrast.change.design for contrast in comparison.contrasts)],
        base.figures,
        subject=subject_of_one_sample(settings, design, base.games),
        code_warnings=code_warnings,
        own={"games": base.games, **own},
    )
    return kind(
        about=context.warning_of(*warnings, *map(str, comparison.skipped)),
        finding="\n".join(filter(None, told)),
        base=Side(base_name, base.lengths, base.figures),
        changes=sides,
        views=views,
    )


def _name(change: Change) -> str:
    parts = [words.assignments(change.values)] if change.values else []
    if change.first_seat:
        parts.append(f"seat 1 playing {change.first_seat}")
    return " and ".join(parts)


def _side(contrast: Contrast, name: str) -> ChangedSide:
    change, opening = contrast.change, f"with {name}"
    mechanic = change.design.game.mechanics.get(change.mechanic or "")
    if mechanic and mechanic.doc and change.variant in ("off", "none"):
        opening = f"without {mechanic.doc} ({name})"
    return ChangedSide(
        name=name,
        lengths=contrast.summary.lengths,
        figures=contrast.summary.figures,
        opening=opening,
        finding=f"{words.sentence(opening)}, {what_moved(contrast.differences)}",
        differences=contrast.differences,
        mechanic=change.mechanic,
        variant=change.variant,
    )


def what_moved(differences: Sequence[Difference]) -> str:
    """The verdict and its evidence, to follow "With ..., "."""
    effect, moves = verdicts.overall_effect(differences), verdicts.largest_moves(differences)
    small = [words.moved(move) for move in moves if move.effect is Effect.SMALL]
    if effect is Effect.REAL:
        real = [_real_move(move, differences) for move in moves if move.effect is Effect.REAL]
        rest = f" Too small to notice: {small[0]}." if small else ""
        return f"{words.listing(real)}: a real effect.{rest}"
    if effect is Effect.UNCLEAR:
        games = min(difference.games or 0 for difference in of_metric(differences, *verdicts.HEADLINES))
        return f"we cannot tell an effect from noise in {words.counted(games, 'finished game')}. Play more games."
    if effect is Effect.SMALL:
        return f"{words.listing(small[:2])}: not noise, but too small to notice at the table."
    if all(move.low == move.high == 0 for move in moves):
        return "nothing changes: it is the same design."
    return "length and win rates show no effect beyond noise, and any that remains is too small to notice."


def _real_move(move: Difference, differences: Sequence[Difference]) -> str:
    """A change to everyone's score must not be read as one seat's."""
    if verdicts.moves_all_seats_alike(move, differences):
        return f"{words.moved(move)}, and the other seats' likewise"
    return words.moved(move)


def in_brief(side: ChangedSide) -> str:
    effect = verdicts.overall_effect(side.differences)
    if effect is Effect.REAL:
        real = [words.moved(move) for move in verdicts.largest_moves(side.differences) if move.effect is Effect.REAL]
        return f"{side.opening}, {words.listing(real[:2])}"
    if effect is Effect.UNCLEAR:
        return f"{side.opening}, we cannot tell the effect from noise"
    return f"{side.opening}, nothing changes that players would notice"


def players_view(figures: Sequence[Figure], event: str, doc: str) -> str:
    """`figures` are one design's, with detail."""
    groups = words.by_times_met(figures, event).items()
    told = [f"{words.with_margin(rate, 1)} after {times}" for times, rate in groups if rate.has_enough_games]
    return f"A player wins {words.listing(told)} {doc}." if len(told) > 1 else ""
