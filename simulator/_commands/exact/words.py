"""Exact values. Their finding is in the game's own words."""

from dataclasses import dataclass, field

from simulator._commands.exact.figures import ExactValues
from simulator._metrics.figures import Figure
from simulator._present import numbers
from simulator._present.brief import MOST_ROWS
from simulator._present.document import Document
from simulator._present.sentences.about import about, changed_rules
from simulator._present.stored import Json, Stored, figure_of
from simulator._present.tables import Cells
from simulator._present.terms import Terms, spaced


@dataclass(frozen=True, kw_only=True)
class ExactDocument(Document):
    command = "exact"
    is_exact = True

    caption: str | None = None  # For the figures, beside the others. None if the game offers no values.
    others: dict[str, list[float]] = field(default_factory=dict)  # Other values for the same rows, by caption.

    def brief_table(self) -> Cells:
        groups, terms = exact_groups(self)[:MOST_ROWS], self.about.terms
        if not groups:
            return []
        metrics, label = list(dict.fromkeys(figure.metric for _, figure, _ in groups)), exact_label(self)
        is_mixed = len(metrics) > 1 and label != "metric"
        cells = [[spaced(label), "exact value" if len(metrics) > 1 else terms.heading(metrics[0]), *self.others]]
        for name, figure, others in groups:
            alike = [figure, *(Figure(figure.metric, None, value, value, value, None) for value in others)]
            name += f": {terms.heading(figure.metric)}" if is_mixed else ""
            cells.append([name, *(numbers.plain(each, 2 if len(metrics) > 1 else None) for each in alike)])
        return cells

    def plot_data(self) -> Json:
        return {} if self.caption is None else {"caption": self.caption, "comparison": self.others}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        figures, data = [figure_of(row, Terms()) for row in stored.rows], stored.plot_data
        return {"figures": figures, "caption": data.get("caption"), "others": data.get("comparison", {})}


def tell_exact(values: ExactValues) -> ExactDocument:
    design, offered = values.design, values.offered
    changed = Terms.of([design]).settings(changed_rules(design))
    subject = f"exact values, with {changed or 'the default rules'}"
    context = about(values.settings, [design], values.figures, subject, (), {}, note_bots=False)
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


def exact_label(document: ExactDocument) -> str:
    """The column that tells its rows apart."""
    return "metric" if document.columns[-1] == "games" else document.columns[-1]


def exact_groups(document: ExactDocument) -> list[tuple[str, Figure, list[float]]]:
    """A name, the figure and the other values. More than three rows with the same values share a line."""
    label, groups = exact_label(document), dict[object, list[tuple[str, Figure, list[float]]]]()
    for figure, *others in zip(document.figures, *document.others.values(), strict=True):
        name = document.about.terms.heading(figure.metric) if label == "metric" else str(figure.labels.get(label, ""))
        values = (None if value is None else round(value, 9) for value in (figure.value, *others))
        groups.setdefault((figure.metric, *values), []).append(
            (spaced(name) if label == "strategy" else name, figure, others)
        )
    return [
        row
        for alike in groups.values()
        for row in ([(f"{len(alike)} alike, such as {alike[0][0]}", *alike[0][1:])] if len(alike) > 3 else alike)
    ]
