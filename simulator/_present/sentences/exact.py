"""Exact values. Their finding is in the game's own words."""

from simulator._analysis.exact import ExactValues
from simulator._present import words
from simulator._present.documents import ExactDocument
from simulator._present.sentences.about import about, changed_rules


def tell_exact(values: ExactValues) -> ExactDocument:
    design, offered = values.design, values.offered
    subject = f"exact values, {words.assignments(changed_rules(design)) or 'default rules'}"
    context = about(values.settings, [design], values.figures, subject=subject, code_warnings=(), own={})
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
