"""A report after its first page. Every sentence comes from the figures."""

from collections.abc import Iterator
from itertools import groupby

from simulator._analysis.verdicts import NOTICEABLE_PART, NOTICEABLE_RATE, overall_effect, stalled
from simulator._measures.figures import Effect, find, known, of_metric
from simulator._model.parsing import spell
from simulator._present import tables, words
from simulator._present.documents import CompareDocument, Document, ExactDocument
from simulator._present.plots.panels import panels_of
from simulator._present.report.blocks import (
    Block,
    Chart,
    CommandLine,
    Heading,
    Paragraph,
    SmallPrint,
    TextTable,
    panel_rows,
)
from simulator._present.report.phrases import balance_metric, column_title, in_force, kind_of_play, shown
from simulator._present.sentences.compare import in_brief, players_view
from simulator._present.sentences.report import Parts
from simulator._present.sentences.run import drama, peaks
from simulator._version import VERSION

_MOST_SWEEP_PANELS, _MOST_TABLE_ROWS = 8, 30


def sections(parts: Parts) -> Iterator[Block]:
    yield from _player_counts(parts)
    if before_after := parts.before_after.get(parts.main.players):
        yield from _plain_section("Before and after the changes", before_after)
    if parts.impact:
        yield from _mechanics(parts, parts.impact)
    if parts.tournament:
        yield from _plain_section("Strategies", parts.tournament)
    detail = parts.detail
    if find(detail.figures, "lead_changes"):
        yield Heading("Lead changes and comebacks")
        yield Paragraph(drama(detail.figures) or "Too few games finished to tell.")
        yield from (*panel_rows(panels_of(detail, "leader")), _basis(detail))
    if told := peaks(detail.figures, parts.main):
        yield Paragraph(told, "What the box needs.")
    for sweep in parts.sweeps:
        yield from (Heading(f"Varying {words.listing(sweep.varied)}"), Paragraph(sweep.finding))
        yield from (*panel_rows(panels_of(sweep)[:_MOST_SWEEP_PANELS]), *_short_table(sweep), _basis(sweep))
    if parts.exact:
        yield from _exact(parts.exact)
    if parts.readings:
        yield from _readings(parts, parts.readings)
    if parts.check:
        yield from (Heading("Targets"), Paragraph(parts.check.finding), TextTable(tables.whole_table(parts.check)))


def _basis(part: Document) -> Block:
    warnings = (f"Warning: {warning}" for warning in part.about.warnings)
    return SmallPrint(" ".join([f"{words.sentence(part.about.subject)}.", *warnings]))


def _plain_section(title: str, part: Document) -> Iterator[Block]:
    yield from (Heading(title), Paragraph(part.finding), *panel_rows(panels_of(part)), _basis(part))


def _short_table(part: Document) -> Iterator[Block]:
    cells = tables.short_table(part)
    yield TextTable(cells[: _MOST_TABLE_ROWS + 1])
    if len(cells) > _MOST_TABLE_ROWS + 1:
        yield SmallPrint(f"The other {len(cells) - _MOST_TABLE_ROWS - 1:,} rows are in the saved figures.")


def _player_counts(parts: Parts) -> Iterator[Block]:
    yield Heading("Length and win rates")
    metrics = ["turns_mean", "turns_p95", "minutes_mean", balance_metric(parts.detail.figures)]
    if any(stalled(run.figures) for run in parts.runs.values()):
        metrics.append("unfinished_rate")
    cells = [["players", "play", *map(column_title, metrics), "games"]]
    for (count, level), run in parts.runs.items():
        figures = [shown(run.figures, metric) for metric in metrics]
        cells.append([str(count), kind_of_play(level), *figures, f"{run.about.settings['games']:,}"])
    yield TextTable(cells)
    for count in parts.study.players:
        run = parts.runs[count, 0]
        yield Paragraph(run.finding, f"{words.counted(count, 'player')}.", sticky=True)
        yield from panel_rows(panels_of(run))
        yield from (Paragraph(warning, "Warning.") for warning in run.about.warnings)


def _mechanics(parts: Parts, impact: CompareDocument) -> Iterator[Block]:
    for name, mechanic in parts.main.game.mechanics.items():
        if sides := impact.by_mechanic.get(name):
            yield Heading(f"What {mechanic.doc or name} does")
            yield from (Paragraph(side.finding) for side in sides)
            yield from panel_rows(panels_of(impact, name if len(impact.by_mechanic) > 1 else None)[:2])
            event = mechanic.event
            if event and (told := players_view(impact.base.figures, event, impact.views[event])):
                yield Paragraph(
                    f"{told} This is what a player sees, not the cause alone: longer games bring more of everything."
                )
    yield _basis(impact)


def _exact(exact: ExactDocument) -> Iterator[Block]:
    yield from (Heading("Exact values"), Paragraph(exact.finding))
    for is_chart, group in groupby(exact.lines, lambda line: line.startswith(" ")):
        lines = list(group)
        yield Chart("\n".join(lines)) if is_chart else Paragraph(" ".join(lines))
    if exact.others:  # Its plot joins the rows that are alike, so name them all here.
        yield from _short_table(exact)
    if known(exact.figures):
        yield from panel_rows(panels_of(exact)[:2])


def _readings(parts: Parts, readings: CompareDocument) -> Iterator[Block]:
    yield Heading("Which unclear rules matter")
    rules, unclear, harmless = parts.main.rules, [], []
    for name, option in rules._options.items():
        sides = readings.by_mechanic.get(name, [])
        if real := [side for side in sides if overall_effect(side.differences) is Effect.REAL]:
            told = "; ".join(map(in_brief, real))
            yield Paragraph(f"The rulebook should settle {option.doc or name}: {told}.", f"{name} matters.")
        elif any(overall_effect(side.differences) is Effect.UNCLEAR for side in sides):
            unclear.append(name)
        elif sides:
            harmless.append(name)
    if unclear:
        yield Paragraph(f"We cannot tell whether {words.listing(unclear, 'or')} would matter.")
    if harmless:
        yield Paragraph(f"Players would not notice another reading of {words.listing(harmless, 'or')}.")
    for name, option in rules._options.items():
        if option.reading and option._is_file and getattr(rules, name) == option.default:
            yield Paragraph(f"The {name} could matter too, but there is no other one to try.")
    yield _effects(readings)
    subject = words.sentence(readings.about.subject)
    yield SmallPrint(f"{subject}. A rule that these players never meet cannot show an effect.")


def _effects(part: CompareDocument) -> Block:
    metric = balance_metric(part.table())
    cells = [["variant", "change in turns", f"change in {column_title(metric)}", "verdict"]]
    for side in part.changes:
        moves = [of_metric(side.differences, name) for name in ("turns_mean", metric)]
        sizes = [words.with_margin(own[0], 2, signed=True) if own else "-" for own in moves]
        cells.append([side.name, *sizes, overall_effect(side.differences).value])
    return TextTable(cells)


def _rules_in_force(parts: Parts) -> Block:
    cells = [["option", "value", "default", "meaning"]]
    for name, option in parts.main.rules._options.items():
        value, default = in_force(parts.study, name), spell(option.default)
        meaning = f"{option.doc} (a reading)" if option.reading else option.doc
        cells.append([name, value, "" if value == default or option._is_file else default, meaning])
    return TextTable(cells if any(row[2] for row in cells[1:]) else [[*row[:2], row[3]] for row in cells])


def last_pages(parts: Parts, command: str) -> Iterator[Block]:
    main = parts.main
    if main.rules._options:
        yield from (Heading("The rules in force"), _rules_in_force(parts))
    yield Heading("Assumptions and method")
    yield Paragraph(" ".join([*parts.detail.about.notes, *parts.left_out]))
    for strategy in dict.fromkeys(main.plan.strategies if main.game._choices else ()):
        yield Paragraph(
            f"Careful players follow the strategy {strategy}. {' '.join((type(strategy).__doc__ or '').split())} "
            "A careless player is the same, but makes the given share of choices at random."
        )
    yield Paragraph(
        "All figures come from "
        "simulated games, unless they are called exact. A figure after ± and the bars in a picture give its 95% "
        "interval. Variants are played on the same dice, so their differences are known more closely than two "
        "separate runs would allow. An effect counts as too small to notice below "
        f"{NOTICEABLE_RATE * 100:g} points of a rate, or {NOTICEABLE_PART:.0%} of a length. A game that has not ended "
        f"after {main.max_turns:,} turns is unfinished, and is left out of win rates and lengths."
    )
    seed = parts.study.settings.seed
    yield Paragraph(f"Made by fairdice {VERSION} with seed {seed}. This command makes the report again:", sticky=True)
    yield CommandLine(command)
