"""Exact values. Their finding is in the game's own words."""

from simulator._analysis.exact import ExactValues
from simulator._present.documents import ExactDocument
from simulator._present.sentences.about import about, changed_rules
from simulator._present.terms import Terms


def tell_exact(values: ExactValues) -> ExactDocument:
    design, offered = values.design, values.offered
    changed = Terms.of([design]).settings(changed_rules(design))
    subject = f"exact values, with {changed or 'the default rules'}"
    context = about(
        values.settings, [design], values.figures, subject=subject, code_warnings=(), own={}, note_bots=False
    )
    if not offered:
        finding = f"{design.game.title} offers no exact values. `run` estimates them instead."
        return ExactDocument(about=context, finding=finding, figures=[])
    return ExactDocument(
        about=context,
        finding=offered.finding,
        lines=list(offered.lines),
        figures=values.figures,
        caption=offered.caption,
        others={caption: [float(value) for value in others] for caption, others in offered.comparison.items()},
    )
