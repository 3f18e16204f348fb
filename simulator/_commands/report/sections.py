"""A report after its first page. Every sentence comes from the figures."""

from collections.abc import Callable, Iterator, Sequence

from simulator._analysis.effects import OUTCOMES
from simulator._commands.impact.figures import MOST_IN_DEPTH
from simulator._commands.impact.words import how_often, mechanic_told, variants_told
from simulator._commands.report.cards_and_roles import cards, characters, sheets
from simulator._commands.report.how_it_plays_sections import feel, how_to_play, levels
from simulator._commands.report.proposal import why_each_change
from simulator._commands.report.words import Parts, levels_told
from simulator._commands.run.setup_words import setup_told
from simulator._commands.run.words import lead_changes_told, peaks, score_spread
from simulator._commands.sweep.figures import Sweep
from simulator._commands.sweep.words import SweepDocument, paragraphs, sweep_subject
from simulator._commands.tournament.words import tournament_subject
from simulator._metrics.figures import Effect, Figure, find, known, of_metric
from simulator._metrics.lead import LEAD_CHANGES
from simulator._metrics.length import TURNS_MEAN, TURNS_P95
from simulator._metrics.peaks import PEAK_P99
from simulator._metrics.wins import SEAT_GAP, WIN_RATE
from simulator._model.design import changed_options
from simulator._present import numbers, words
from simulator._present.brief import by_design, main_metrics, with_more
from simulator._present.document import Document
from simulator._present.pdf.blocks import Block, Heading, Paragraph, SmallPrint, TextTable, panel_rows
from simulator._present.plots.panels import panels_of
from simulator._present.sentences.about import subject_of_one_sample, who_plays
from simulator._present.sentences.bots import bot_noise_told, weaknesses
from simulator._present.sentences.deltas import delta_told, in_brief
from simulator._present.tables import side_by_side

_MOST_SWEEP_PANELS, _MOST_SETUPS = 8, 20


def sections(parts: Parts) -> Iterator[Block]:
    """Those that the study wants, as far as they have something to say."""
    by_name: dict[str, Callable[[Parts], Iterator[Block]]] = {
        "changes": why_each_change,
        "careless": _tables,
        "cards": cards,
        "roles": characters,
        "matchups": _matchups,
        "setups": _setups,
        "scores": _scores,
        "mechanics": _mechanics,
        "feel": feel,
        "how_to_play": how_to_play,
        "levels": levels,
        "strategies": _bots,
        "second_opinion": _good_play,
        "catch_up": _catching_up,
        "box": _box,
        "sweeps": _sweeps,
        "exact": _exact,
        "readings": _readings,
        "targets": _targets,
        "sheets": sheets,
        "rules": _rules,
    }
    for name in parts.study.outline.sections:
        yield from by_name[name](parts)


def _matchups(parts: Parts) -> Iterator[Block]:
    if parts.matchups:
        yield from (Heading("Which role beats which"), Paragraph(parts.matchups.finding))
        yield from (*panel_rows(panels_of(parts.matchups)), _basis(parts, parts.matchups))


def _setups(parts: Parts) -> Iterator[Block]:
    scan = parts.report.detail.scan
    if not (scan and scan.lopsided):
        return
    shown, terms = scan.lopsided[:_MOST_SETUPS], parts.terms
    cells = side_by_side(
        ["with", "games", "", "in those games", "in all games"],
        [setup_told(each.setup) for each in shown],
        [f"{each.setup.summary.games:,}" for each in shown],
        [terms.heading_of(each.figure) for each in shown],
        [numbers.cell(each.figure) for each in shown],
        [numbers.cell(each.usual) for each in shown],
    )
    yield from (Heading("Lopsided set-ups"), TextTable(with_more(cells, len(scan.lopsided) - len(shown))))
    yield SmallPrint(
        f"We looked at {scan.looked_at:,} features of the set-up in {words.counted(scan.games, 'game')}, and allowed "
        "for how many of so many would stand out by luck."
    )


def _scores(parts: Parts) -> Iterator[Block]:
    if parts.detail.scores[1:]:
        yield from (Heading("The scores"), Paragraph(score_spread(parts.report.detail)))
        yield from (*panel_rows(panels_of(parts.detail, "score")), _basis(parts, parts.detail))


def _catching_up(parts: Parts) -> Iterator[Block]:
    if find(parts.detail.figures, LEAD_CHANGES):
        yield Heading("Can a player catch up?")
        yield Paragraph(lead_changes_told(parts.detail.figures) or "Too few games finished to tell.")
        yield from (*panel_rows(panels_of(parts.detail, "leader")), _basis(parts, parts.detail))


def _box(parts: Parts) -> Iterator[Block]:
    if told := peaks(parts.report.detail):
        yield Heading("What the box needs")
        yield Paragraph(words.joined(told, *lifted_ceilings(parts)))
        yield _basis(parts, parts.detail)


def _targets(parts: Parts) -> Iterator[Block]:
    if parts.check:
        yield Heading("Targets")
        yield Paragraph(parts.check.finding, sticky=True)
        yield TextTable(parts.check.brief_table())
        yield SmallPrint(f"Each target is checked at each number of players{levels_told(parts.study)}.")


def _sweeps(parts: Parts) -> Iterator[Block]:
    for played, sweep in zip(parts.report.sweeps, parts.sweeps, strict=True):
        yield from _sweep(parts, played, sweep)


def _sweep(parts: Parts, played: Sweep, sweep: SweepDocument) -> Iterator[Block]:
    terms = sweep.about.terms
    if len(sweep.varied) == 1:
        heading, told = f"Varying: {parts.terms.name(sweep.varied[0])}", paragraphs(played, terms)
    else:  # Then the ends of a range take many words, and the pictures show them.
        heading = "Varying several things together"
        names = words.listing(f"“{terms.name(name)}”" for name in sweep.varied)
        told = [f"Each cell is one combination of {names}.", *paragraphs(played, terms, (TURNS_MEAN, SEAT_GAP))]
    yield from (Heading(heading), *_kept(told), *panel_rows(panels_of(sweep)[:_MOST_SWEEP_PANELS]))
    yield _basis(parts, sweep, sweep_subject(played, _rules_in_brief(parts)))


def _kept(paragraphs: Sequence[str]) -> Iterator[Block]:
    """Paragraphs that stay on one page."""
    yield from (Paragraph(text, sticky=True) for text in paragraphs[:-1])
    yield from map(Paragraph, paragraphs[-1:])


def _basis(parts: Parts, part: Document, subject: str = "") -> Block:
    """The usual subject is one sample of the main design."""
    games = part.about.settings["games"]
    subject = subject or subject_of_one_sample(parts.study.settings, parts.main, games, _rules_in_brief(parts))
    warnings = (f"Warning: {warning}" for warning in part.about.warnings)
    return SmallPrint(words.joined(f"Unless a line says otherwise: {subject}.", *warnings))


def _rules_in_brief(parts: Parts) -> str:
    """Page 1 has listed a study's changes."""
    return "the changed rules" if parts.before_after else ""


def _tables(parts: Parts) -> Iterator[Block]:
    """Page 1 has one level of mistakes, so this is worth its room only with another beside it."""
    if len(parts.levels) == 1:
        return
    rows = [
        ([str(count), numbers.percent(level) if level else "none"], run.figures)
        for (count, level), run in parts.runs.items()
    ]
    first, *metrics = main_metrics([figure for _, figures in rows for figure in figures], parts.terms)
    yield Heading("Careful and careless players")
    yield Paragraph(
        "People do not always choose well. A careless bot makes some of its choices at random.", sticky=True
    )
    yield TextTable(by_design(["players", "random choices"], rows, [first, TURNS_P95, *metrics], parts.terms))
    games = words.counted(parts.main_run.about.settings["games"], "game")
    yield SmallPrint(f"{games} for each row. At most 1 game in 20 goes on for more turns than the long game.")


def _mechanics(parts: Parts) -> Iterator[Block]:
    if not (impact := parts.impact):
        return
    if len(impact.by_mechanic) > MOST_IN_DEPTH:
        yield from (Heading("What the mechanics do"), *map(Paragraph, impact.finding.split("\n")))
        yield from (*panel_rows(panels_of(impact)), _basis(parts, impact))
        return
    for name in map(str, impact.by_mechanic):
        yield Heading(f"What {parts.terms.mechanic(name)} {parts.terms.does(name)}")
        yield from _kept(mechanic_told(impact, name))
        yield from panel_rows([panel for panel in panels_of(impact, name) if panel.shows_a_change][-2:])
    yield _basis(parts, impact)


def _bots(parts: Parts) -> Iterator[Block]:
    if not (tournament := parts.tournament):
        return
    yield from (Heading("Which way of playing is best?"), Paragraph(tournament.finding, sticky=True))
    terms, figures = tournament.about.terms, tournament.figures
    everyone = [parts.main_summary, *(opinion.summary for opinion in parts.report.opinions[parts.main.players])]
    rows: list[tuple[list[str], Sequence[Figure]]] = [
        ([terms.bot(bot), parts.terms.bots.get(bot, "")], summary.figures)
        for summary in everyone
        if len(set(bots := list(map(repr, summary.design.line_up)))) == 1
        for bot in bots[:1]
    ]
    if rows:
        metrics = main_metrics([figure for _, row in rows for figure in row], terms)[1:]
        yield TextTable(by_design(["bot", "how it plays"], rows, metrics, terms))
        yield SmallPrint("The figures in this table are for games in which everybody plays like that bot.")
    if len({rate.labels["opponent"] for rate in known(of_metric(figures, WIN_RATE))}) > 1:
        yield from panel_rows(panels_of(tournament))
    assert parts.report.tournament
    yield _basis(parts, tournament, tournament_subject(parts.report.tournament, _rules_in_brief(parts)))


def _good_play(parts: Parts) -> Iterator[Block]:
    good, learning, impact = parts.report.good_play, parts.learning, parts.learned_impact
    if not (good and learning):
        return
    yield from (Heading("A second opinion, from a bot that taught itself"), *_kept(learning.finding.split("\n")))
    warnings = weaknesses(good.appraisal, advises=False, tells_progress=False)  # The finding has told its progress.
    yield from (Paragraph(warning, "Warning.") for warning in warnings)
    usual = words.listing(dict.fromkeys(f"“{parts.terms.bot(strategy)}”" for strategy in parts.main.line_up))
    yield Paragraph(
        f"Compared with {usual}, {in_brief(good.opinion.deltas, parts.terms, 3)}.", "If everybody plays like it."
    )
    yield from panel_rows(panels_of(learning))
    played = good.opinion.summary
    remarks = [f"{words.sentence(who_plays(played.design))}; {words.counted(played.games, 'game')}."]
    if impact and good.mechanics:
        for name in map(str, impact.by_mechanic):
            told = words.joined(how_often(impact, name), variants_told(impact, impact.main_first(name)))
            yield Paragraph(told, f"{words.sentence(parts.terms.mechanic(name))}, for players like it.")
        games = words.counted(good.mechanics.base.games, "game")
        remarks += [
            f"Each mechanic is from {games}, with the bot adapted to each variant.",
            bot_noise_told(good.mechanics.bot_noise, parts.terms),
        ]
    yield SmallPrint(words.joined(*remarks))


def lifted_ceilings(parts: Parts) -> Iterator[str]:
    """Where another reading of the rules shows what the game would need without its limit."""
    if not (readings := parts.readings):
        return
    for name in parts.report.detail.ceilings:
        metric, doc = PEAK_P99.name(peak=name), parts.terms.peaks[name]
        deltas = [(delta, each) for each in readings.changes if (delta := readings.deltas(each).largest(metric))]
        delta, variant = max(deltas, key=lambda pair: pair[0].difference.known_value, default=(None, None))
        if delta and variant and delta.is_real and delta.difference.known_value > 0:
            is_harmless = readings.deltas(variant).effect_on(*OUTCOMES) in (Effect.SMALL, Effect.NOISE)
            but = ", but the length and the seats' chances hardly change" if is_harmless else ""
            most = numbers.told(delta.after)
            yield f"{words.sentence(variant.opening)}, 99 games of 100 have at most {most} {doc}{but}."


def _exact(parts: Parts) -> Iterator[Block]:
    """A chart in letters is for the terminal."""
    if not (exact := parts.exact):
        return
    yield from (Heading("What can be worked out exactly"), Paragraph(exact.finding))
    if prose := [line for line in exact.lines if not line.startswith(" ")]:
        yield Paragraph(" ".join(prose))
    if exact.others:
        yield from panel_rows(panels_of(exact)[:1])
    elif len(known(exact.figures)) > 3:
        yield TextTable(exact.brief_table())


def _readings(parts: Parts) -> Iterator[Block]:
    if not (readings := parts.readings):
        return
    yield Heading("Which unclear rules matter")
    rules, terms, groups = parts.main.rules, parts.terms, dict[str, list[str]]()
    for name, variants in readings.by_mechanic.items():
        doc, effects = terms.name(str(name)), [(variant, readings.deltas(variant)) for variant in variants]
        if real := [(variant, deltas) for variant, deltas in effects if deltas.outcomes]:
            told = (f"{words.sentence(variant.opening)}, {in_brief(deltas, terms)}." for variant, deltas in real)
            yield Paragraph(words.joined(*told), f"The rulebook should settle this: {doc}.")
            continue
        remark = ""
        if not any(difference.value for variant in variants for difference in variant.differences):
            lead = "Untested: they changed nothing at all, so they may never have come up in these games."
        elif any(deltas.effect_on(*OUTCOMES) is Effect.UNCLEAR for _, deltas in effects):
            lead = "We cannot tell whether these matter."
        else:
            lead = "These hardly change the length or the seats' chances."
            events = ((variant, delta) for variant, deltas in effects for delta in deltas.notable_events(False))
            remark = next((f": {variant.opening}, {delta_told(delta, terms)}" for variant, delta in events), "")
        groups.setdefault(lead, []).append(f"{words.sentence(doc)}{remark}.")
    for lead, items in groups.items():
        yield from (Paragraph("", lead, sticky=True), *(Paragraph(f"• {item}") for item in items))
    for name, option in rules._options.items():
        if option.reading and option._is_file and getattr(rules, name) == option.default:
            yield Paragraph(f"{words.sentence(terms.name(name))} could matter too, but we have no others to try.")
    yield _basis(parts, readings)


def _rules(parts: Parts) -> Iterator[Block]:
    study, terms, cells = parts.study, parts.terms, [["rule", "as played", "as printed, if that differs"]]
    for name, option in (parts.main.rules._options | changed_options(parts.main)).items():
        value = words.by_players(
            {count: terms.value(name, study.plan(count).value_of(name)) for count in study.players}
        )
        default = "" if option._is_file else terms.value(name, option.default)
        rule = terms.name(name) + (" (the rulebook is unclear)" if option.reading else "")
        cells.append([rule, value, "" if value == default else default])
    if cells[1:]:
        yield Heading("The rules that were played")
        yield TextTable(cells if any(row[2] for row in cells[1:]) else [row[:2] for row in cells])
