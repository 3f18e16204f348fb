"""What a report says, as blocks of text, tables and pictures. Every sentence comes from the figures."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from simulator import _words as words
from simulator._analysis import findings
from simulator._analysis.paired import NOTICEABLE_PART, NOTICEABLE_RATE, REAL, UNCLEAR
from simulator._analysis.request import changed_rules
from simulator._document import Document, Row, figure, where
from simulator._model.parsing import spell
from simulator._plots.figures import panels_of
from simulator._report.blocks import Block, heading, paragraph, pictures, small, table
from simulator._report.gather import Findings
from simulator._report.study import Study
from simulator._results import views
from simulator._version import VERSION

_MOST_SWEEP_PANELS, _MOST_TABLE_ROWS = 8, 30
_FIRST_PICTURE_HEIGHTS = (1.9, 1.3, 0.7, 0)  # Inches to add. The first page takes the tallest that fits.


def _shown(rows: list[Row], metric: str, most: int = 2, seat: int | None = None) -> str:
    row = figure(rows, metric, seat)
    return words.with_margin(row, most) if row else "-"


def _play(level: float) -> str:
    return f"careless ({level:.0%})" if level else "careful"


def _basis(part: Document) -> Block:
    return small(f"{words.sentence(part.subject)}.", *(f"Warning: {warning}" for warning in part.warnings))


def _variant_rows(part: Document, variant: dict[str, Any]) -> list[Row]:
    return where(part.rows, mechanic=variant.get("mechanic"), variant=variant.get("variant"))


def _in_brief(part: Document, variant: dict[str, Any]) -> str:
    rows = _variant_rows(part, variant)
    verdict = findings.overall_effect(rows)
    if verdict == REAL:
        real = [words.moved(row) for row in findings.strongest(rows) if row["effect"] == REAL]
        return f"{variant['lead']}, {words.listing(real[:2])}"
    if verdict == UNCLEAR:
        return f"{variant['lead']}, we cannot tell the effect from noise"
    return f"{variant['lead']}, nothing changes that players would notice"


def _in_force(study: Study, option: str) -> str:
    return words.by_players({count: study.plan(count).value_of(option) for count in study.players})


def _changes_in_words(found: Findings) -> str:
    study, options, told = found.study, found.main.rules._options, []
    changed = {count: changed_rules(study.design(count, 0)) for count in study.players}
    for name in dict.fromkeys(name for own in changed.values() for name in own if not options[name]._is_file):
        now = _in_force(study, name)
        told.append(f"{options[name].doc or name} ({name}): {now} instead of {spell(options[name].default)}")
    return f"{words.sentence('; '.join(told))}." if told else ""


def _lengths_in_words(found: Findings) -> str:
    careful = found.runs[found.main.players, 0].rows
    told = findings.length(careful, found.main) or "No game finished."
    careless = found.runs[found.main.players, found.levels[-1]].rows
    if found.levels[-1] and (minutes := figure(careless, "minutes_mean")):
        told = (
            f"Played carefully, {told[0].lower()}{told[1:]} "
            f"Played carelessly, with {found.levels[-1]:.0%} of choices made at random, "
            f"it lasts {_shown(careless, 'turns_mean', 1)} turns, about {findings.about_minutes(minutes['value'])}."
        )
    return told


def _fairness_in_words(found: Findings) -> str:
    """At the main player count, and at the least fair one if that is another."""
    careful = {count: found.runs[count, 0].rows for count in found.study.players}
    gaps = {count: gap for count, rows in careful.items() if (gap := figure(rows, "seat_gap"))}
    worst = max(gaps, key=lambda count: gaps[count]["low"], default=found.main.players)
    is_worse = worst in gaps and gaps[worst]["low"] > gaps.get(found.main.players, {"high": 0})["high"]
    told = []
    for count in [found.main.players, *[worst] * is_worse]:
        said = findings.fairness(careful[count], found.study.design(count, 0)) or "The player always finishes."
        told.append(f"With {words.counted(count, 'player')}, {said[0].lower()}{said[1:]}" if len(careful) > 1 else said)
    return " ".join(told)


def first_page(found: Findings) -> Iterator[Block]:
    main, run = found.main, found.runs[found.main.players, 0]
    if changes := _changes_in_words(found):
        part = found.before_after.get(main.players)
        effect = f" {words.sentence(_in_brief(part, part.plot_data['variants'][0]))}." if part else ""
        yield paragraph(changes + effect, "What is changed?")
    yield paragraph(
        _fairness_in_words(found),
        "Is it fair?" if figure(run.rows, "seat_gap") else "How does it go?",
    )
    yield paragraph(_lengths_in_words(found), "How long does it last?")
    yield paragraph(
        found.tournament.finding if found.tournament else "The game offers no choices.", "Do choices matter?"
    )
    for name, mechanic in main.game.mechanics.items():
        variants = [v for v in found.impact.plot_data["variants"] if v["mechanic"] == name] if found.impact else []
        if found.impact and variants:
            told = "; ".join(
                _in_brief(found.impact, variant) for variant in variants[: 1 if len(main.game.mechanics) > 1 else 2]
            )
            yield paragraph(f"{words.sentence(told)}.", f"What does {mechanic.doc or name} do?")
    yield paragraph(_targets_in_words(found), "Are the targets met?")
    warnings = {warning: key for key, run in reversed(found.runs.items()) for warning in run.warnings}
    for warning, (count, level) in sorted(warnings.items(), key=lambda item: item[1][::-1])[:2]:
        yield paragraph(warning, f"Warning, for {words.counted(count, 'player')} in {_play(level)} play.")
    yield _before_and_after(found) if found.before_after else _overview(found)
    yield {"kind": "picture", "panels": panels_of(run), "heights": _FIRST_PICTURE_HEIGHTS}
    where_ = f"Unless a line says otherwise: {run.subject}."
    yield small(where_, "A figure after ± is half its 95% interval.", *run.notes)


def _targets_in_words(found: Findings) -> str:
    if not found.check:
        return "The study sets none."
    first, *rest = found.check.finding.removesuffix(".").split(". ")
    wanted = words.listing(
        f"{words.metric_name(metric)} {bounds.told(metric)}"
        for metric, bounds in found.study.bounds().items()
        if bounds
    )
    return f"{first}. {rest[0]}." if rest else f"{first} ({wanted})."


def _balance_metric(rows: list[Row]) -> str:
    return next(
        metric for metric in ("seat_gap", "team_win_rate", "score_mean", "win_rate") if where(rows, metric=metric)
    )


def _overview(found: Findings) -> Block:
    metric, levels = _balance_metric(found.detail.rows), list(dict.fromkeys([0, found.levels[-1]]))
    cells = [["players", *(f"minutes, {_play(level)}" for level in levels), metric.replace("_", " ")]]
    for count in found.study.players:
        minutes = [_shown(found.runs[count, level].rows, "minutes_mean") for level in levels]
        cells.append(
            [
                str(count),
                *minutes,
                _shown(found.runs[count, 0].rows, metric, 1, 1 if metric in ("score_mean", "win_rate") else None),
            ]
        )
    return table(cells)


def _before_and_after(found: Findings) -> Block:
    metric = _balance_metric(found.detail.rows)
    seat, name = 1 if metric in ("score_mean", "win_rate") else None, metric.replace("_", " ")
    cells = [["players", "minutes before", "minutes after", f"{name} before", f"{name} after"]]
    for count in found.study.players:
        after = found.runs[count, 0].rows
        before = found.before_after[count].plot_data["base"]["rows"] if count in found.before_after else []
        before = before or (after if not changed_rules(found.study.design(count, 0)) else [])
        cells.append(
            [
                str(count),
                *(_shown(rows, "minutes_mean") for rows in (before, after)),
                *(_shown(rows, metric, 1, seat) for rows in (before, after)),
            ]
        )
    return table(cells)


def _player_counts(found: Findings) -> Iterator[Block]:
    yield heading("Length and win rates")
    metric = _balance_metric(found.detail.rows)
    columns = ["turns_mean", "turns_p95", "minutes_mean", metric] + ["unfinished_rate"] * any(
        run.rows and where(run.rows, metric="unfinished_rate")[0]["value"] for run in found.runs.values()
    )
    cells = [["players", "play", *(name.replace("_", " ") for name in columns), "games"]]
    for (count, level), run in found.runs.items():
        figures = [_shown(run.rows, name, 2, 1 if name in ("score_mean", "win_rate") else None) for name in columns]
        cells.append([str(count), _play(level), *figures, f"{run.settings['games']:,}"])
    yield table(cells)
    for count in found.study.players:
        run = found.runs[count, 0]
        yield paragraph(run.finding, f"{words.counted(count, 'player')}.") | {"sticky": True}
        yield from pictures(panels_of(run))
        yield from (paragraph(warning, "Warning.") for warning in run.warnings)


def _effects(part: Document) -> Block:
    metric = _balance_metric(part.rows)
    cells = [["variant", "change in turns", f"change in {metric.replace('_', ' ')}", "verdict"]]
    for variant in part.plot_data["variants"]:
        rows = _variant_rows(part, variant)
        changes = [where(rows, metric=name) for name in ("turns_mean", metric)]
        cells.append(
            [
                variant["told"],
                *(words.with_margin(own[0], 2, signed=True) if own else "-" for own in changes),
                findings.overall_effect(rows),
            ]
        )
    return table(cells)


def _mechanics(found: Findings, part: Document) -> Iterator[Block]:
    for name, mechanic in found.main.game.mechanics.items():
        if variants := [variant for variant in part.plot_data["variants"] if variant["mechanic"] == name]:
            yield heading(f"What {mechanic.doc or name} does")
            yield from (paragraph(variant["finding"]) for variant in variants)
            yield from pictures(
                panels_of(part, name if len({v["mechanic"] for v in part.plot_data["variants"]}) > 1 else None)[:2]
            )
            event = mechanic.event
            if event and (
                told := findings.players_view(part.plot_data["base"]["rows"], event, part.plot_data["views"][event])
            ):
                yield paragraph(
                    f"{told} This is what a player sees, not the cause alone: longer games bring more of everything."
                )
    yield _basis(part)


def _readings(found: Findings, part: Document) -> Iterator[Block]:
    yield heading("Which unclear rules matter")
    options, variants = found.main.rules._options, part.plot_data["variants"]
    effects = [(variant, findings.overall_effect(_variant_rows(part, variant))) for variant in variants]
    for name in dict.fromkeys(variant["mechanic"] for variant, effect in effects if effect == REAL):
        told = "; ".join(_in_brief(part, v) for v, effect in effects if effect == REAL and v["mechanic"] == name)
        yield paragraph(f"The rulebook should settle {options[name].doc or name}: {told}.", f"{name} matters.")
    for verdict, text in (
        (UNCLEAR, "We cannot tell whether {} would matter."),
        (None, "Players would not notice another reading of {}."),
    ):
        names = [
            n
            for n in options
            if (own := {e for v, e in effects if v["mechanic"] == n})
            and REAL not in own
            and (UNCLEAR in own) == bool(verdict)
        ]
        if names:
            yield paragraph(text.format(words.listing(names, "or")))
    for name, option in options.items():
        if option.reading and option._is_file and getattr(found.main.rules, name) == option.default:
            yield paragraph(f"The {name} could matter too, but there is no other one to try.")
    yield _effects(part)
    yield small(f"{words.sentence(part.subject)}. A rule that these players never meet cannot show an effect.")


def _with_table(part: Document) -> Iterator[Block]:
    cells = views.short_table(part)
    yield table(cells[: _MOST_TABLE_ROWS + 1])
    if len(cells) > _MOST_TABLE_ROWS + 1:
        yield small(f"The other {len(cells) - _MOST_TABLE_ROWS - 1:,} rows are in the saved figures.")


def sections(found: Findings) -> Iterator[Block]:
    yield from _player_counts(found)
    if part := found.before_after.get(found.main.players):
        yield from (
            heading("Before and after the changes"),
            paragraph(part.finding),
            *pictures(panels_of(part)),
            _basis(part),
        )
    if found.impact:
        yield from _mechanics(found, found.impact)
    if part := found.tournament:
        yield from (heading("Strategies"), paragraph(part.finding), *pictures(panels_of(part)), _basis(part))
    detail = found.detail
    if figure(detail.rows, "lead_changes"):
        yield from (
            heading("Lead changes and comebacks"),
            paragraph(findings.drama(detail.rows) or "Too few games finished to tell."),
        )
        yield from (*pictures(panels_of(detail, "leader")), _basis(detail))
    if told := findings.peaks(detail.rows, found.main):
        yield paragraph(told, "What the box needs.")
    for part in found.sweeps:
        yield from (heading(f"Varying {words.listing(part.settings['vary'])}"), paragraph(part.finding))
        yield from (*pictures(panels_of(part)[:_MOST_SWEEP_PANELS]), *_with_table(part), _basis(part))
    if part := found.exact:
        yield from (heading("Exact values"), paragraph(part.finding))
        for is_chart, group in groupby(part.lines, lambda line: line.startswith(" ")):
            lines = list(group)
            yield {"kind": "chart", "text": "\n".join(lines)} if is_chart else paragraph(" ".join(lines))
        if part.plot_data["comparison"]:  # Its plot joins the rows that are alike, so name them all here.
            yield from _with_table(part)
        yield from pictures(panels_of(part)[:2] if any(row["value"] is not None for row in part.rows) else [])
    if found.readings:
        yield from _readings(found, found.readings)
    if part := found.check:
        yield from (heading("Targets"), paragraph(part.finding), table(views.whole_table(part)))


def last_pages(found: Findings, command: str) -> Iterator[Block]:
    study, request, options = found.study, found.study.request, found.main.rules._options
    if options:
        yield heading("The rules in force")
        cells = [["option", "value", "default", "meaning"]]
        for name, option in options.items():
            value = _in_force(study, name)
            default = spell(option.default) * (value != spell(option.default) and not option._is_file)
            cells.append([name, value, default, option.doc + " (a reading)" * option.reading])
        yield table(cells if any(row[2] for row in cells[1:]) else [[*row[:2], row[3]] for row in cells])
    yield heading("Assumptions and method")
    yield paragraph(" ".join([*found.detail.notes, *found.left_out]))
    for strategy in dict.fromkeys(found.main.plan.strategies if found.main.game._choices else ()):
        yield paragraph(
            f"Careful players follow the strategy {strategy}. {' '.join((type(strategy).__doc__ or '').split())} "
            "A careless player is the same, but makes the given share of choices at random."
        )
    yield paragraph(
        "All figures come from "
        "simulated games, unless they are called exact. A figure after ± and the bars in a picture give its 95% "
        "interval. Variants are played on the same dice, so their differences are known more closely than two "
        "separate runs would allow. An effect counts as too small to notice below "
        f"{NOTICEABLE_RATE * 100:g} points of a rate, or {NOTICEABLE_PART:.0%} of a length. A game that has not ended "
        f"after {found.main.max_turns:,} turns is unfinished, and is left out of win rates and lengths."
    )
    yield paragraph(f"Made by fairdice {VERSION} with seed {request.seed}. This command makes the report again:") | {
        "sticky": True
    }
    yield {"kind": "code", "text": command}
