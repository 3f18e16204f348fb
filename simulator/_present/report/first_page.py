"""A report's first page, which stands alone. Every sentence comes from the figures."""

from collections.abc import Iterator

from simulator._analysis.settings import changed_options
from simulator._measures.figures import find
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.plots.panels import panels_of
from simulator._present.report.blocks import Block, PanelRow, Paragraph, SmallPrint, TextTable
from simulator._present.report.phrases import balance_metric, column_title, in_force, kind_of_play, shown
from simulator._present.sentences.check import bounds_told
from simulator._present.sentences.compare import in_brief
from simulator._present.sentences.report import Parts
from simulator._present.sentences.run import fairness, length, rough_minutes

_PICTURE_HEIGHTS = (1.9, 1.3, 0.7, 0)


def first_page(parts: Parts) -> Iterator[Block]:
    run, mechanics = parts.main_run, parts.main.game.mechanics
    if changes := _changes(parts):
        part = parts.before_after.get(parts.main.players)
        effect = f" {words.sentence(in_brief(part.changes[0]))}." if part else ""
        yield Paragraph(changes + effect, "What is changed?")
    yield Paragraph(_fairness(parts), "Is it fair?" if find(run.figures, "seat_gap") else "How does it go?")
    yield Paragraph(_lengths(parts), "How long does it last?")
    yield Paragraph(
        parts.tournament.finding if parts.tournament else "The game offers no choices.", "Do choices matter?"
    )
    for name, mechanic in mechanics.items():
        if parts.impact and (sides := parts.impact.by_mechanic.get(name)):
            told = "; ".join(in_brief(side) for side in sides[: 1 if len(mechanics) > 1 else 2])
            yield Paragraph(f"{words.sentence(told)}.", f"What does {mechanic.doc or name} do?")
    yield Paragraph(_targets(parts), "Are the targets met?")
    warnings = {warning: key for key, each in reversed(parts.runs.items()) for warning in each.about.warnings}
    for warning, (count, level) in sorted(warnings.items(), key=lambda item: item[1][::-1])[:2]:
        yield Paragraph(warning, f"Warning, for {words.counted(count, 'player')} in {kind_of_play(level)} play.")
    yield _before_and_after(parts) if parts.before_after else _overview(parts)
    yield PanelRow(panels_of(run), _PICTURE_HEIGHTS)
    basis = f"Unless a line says otherwise: {run.about.subject}. A figure after ± is half its 95% interval."
    yield SmallPrint(" ".join([basis, *run.about.notes]))


def _changes(parts: Parts) -> str:
    study = parts.study
    options = {name: o for count in study.players for name, o in changed_options(study.design(count, 0)).items()}
    told = [
        f"{option.doc or name} ({name}): {in_force(study, name)} instead of {spell(option.default)}"
        for name, option in options.items()
        if not option._is_file
    ]
    return f"{words.sentence('; '.join(told))}." if told else ""


def _fairness(parts: Parts) -> str:
    """At the main player count, and at the least fair one if that is another."""
    main, careful = parts.main.players, {count: parts.runs[count, 0].figures for count in parts.study.players}
    gaps = {count: gap for count, figures in careful.items() if (gap := find(figures, "seat_gap"))}
    counts, worst = [main], max(gaps, key=lambda count: gaps[count].lowest, default=None)
    if worst and gaps[worst].lowest > (gaps[main].highest if main in gaps else 0):
        counts.append(worst)
    told = []
    for count in counts:
        said = fairness(careful[count], parts.study.design(count, 0)) or "The player always finishes."
        told.append(f"With {words.counted(count, 'player')}, {words.mid_sentence(said)}" if len(careful) > 1 else said)
    return " ".join(told)


def _lengths(parts: Parts) -> str:
    careful, level = length(parts.main_run.figures) or "No game finished.", parts.levels[-1]
    careless = parts.runs[parts.main.players, level].figures
    minutes = find(careless, "minutes_mean")
    if not (level and minutes):
        return careful
    return (
        f"Played carefully, {words.mid_sentence(careful)} "
        f"Played carelessly, with {level:.0%} of choices made at random, "
        f"it lasts {shown(careless, 'turns_mean', 1)} turns, about {rough_minutes(minutes)}."
    )


def _targets(parts: Parts) -> str:
    if not parts.check:
        return "The study sets none."
    first, *rest = parts.check.finding.removesuffix(".").split(". ")
    wanted = words.listing(
        f"{words.metric_name(metric)} {bounds_told(metric, bounds)}"
        for metric, bounds in parts.study.bounds.items()
        if bounds
    )
    return f"{first}. {rest[0]}." if rest else f"{first} ({wanted})."


def _overview(parts: Parts) -> Block:
    metric, levels = balance_metric(parts.detail.figures), list(dict.fromkeys([0, parts.levels[-1]]))
    cells = [["players", *(f"minutes, {kind_of_play(level)}" for level in levels), column_title(metric)]]
    for count in parts.study.players:
        minutes = [shown(parts.runs[count, level].figures, "minutes_mean") for level in levels]
        cells.append([str(count), *minutes, shown(parts.runs[count, 0].figures, metric, 1)])
    return TextTable(cells)


def _before_and_after(parts: Parts) -> Block:
    metric = balance_metric(parts.detail.figures)
    cells = [
        [
            "players",
            "minutes before",
            "minutes after",
            f"{column_title(metric)} before",
            f"{column_title(metric)} after",
        ]
    ]
    for count in parts.study.players:
        after = parts.runs[count, 0].figures
        if count in parts.before_after:
            before = parts.before_after[count].base.figures
        else:
            before = [] if changed_options(parts.study.design(count, 0)) else after
        minutes = [shown(figures, "minutes_mean") for figures in (before, after)]
        cells.append([str(count), *minutes, *(shown(figures, metric, 1) for figures in (before, after))])
    return TextTable(cells)
