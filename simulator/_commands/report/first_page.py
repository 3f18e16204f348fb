"""A report's first page, which stands alone: the verdict on the rules as printed, and then what to change."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from simulator._analysis.fairness import party_rates
from simulator._analysis.setups import Scan
from simulator._analysis.standings import Standings
from simulator._analysis.summary import Summary
from simulator._commands.check.words import finding_sentences
from simulator._commands.compare.picture import seats as seats_compared
from simulator._commands.impact.words import how_often, variants_told
from simulator._commands.report.cards_and_roles import worst_cards
from simulator._commands.report.fairness import IsFair, clearly_less_fair, overall_fairness
from simulator._commands.report.opinions import Opinion
from simulator._commands.report.proposal import changes_told
from simulator._commands.report.sections import lifted_ceilings
from simulator._commands.report.verdicts import each_is_needed, fairest_tried, missed_targets, proposed
from simulator._commands.report.what_to_change import remedies
from simulator._commands.report.words import Parts
from simulator._commands.run.setup_words import scan_told, setup_told
from simulator._commands.run.words import ceilings, length, score_spread
from simulator._commands.tournament.words import choices_in_brief
from simulator._metrics.definitions import Quantity
from simulator._metrics.figures import Effect, Figure, find, of_metric
from simulator._metrics.length import MINUTES_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import by_design, main_metrics
from simulator._present.numbers import in_minutes
from simulator._present.pdf.blocks import Block, Heading, PanelRow, Paragraph, SmallPrint, TextTable
from simulator._present.plots.panels import Panel, panels_of
from simulator._present.sentences.about import minute_notes, reading_notes, table_notes, table_of
from simulator._present.sentences.bots import judge_told, weaknesses
from simulator._present.sentences.deltas import delta_told
from simulator._present.sentences.targets import against_bound, wanted
from simulator._present.sentences.winners import leavers_told, seat_verdict, seats_in_brief, winner_sentences
from simulator._present.terms import Terms

_PICTURE_HEIGHTS = (0, -0.4, -0.7)
_MOST_MECHANICS = _MOST_SETUPS = 3
_NEARLY_ALL = 0.95
_ANSWERS = {IsFair.YES: "Yes.", IsFair.NEARLY: "Nearly.", IsFair.NOT_QUITE: "Not quite.", IsFair.NO: "No.", None: ""}


def first_page(parts: Parts) -> Iterator[Block]:
    report, printed = parts.report, parts.report.printed
    is_changed = bool(report.before_after)
    is_printed = is_changed or not report.printed_rules_faults
    yield Heading("The rules as printed" if is_printed else "The rules of this study")
    summary = printed.get(parts.main.players) or printed[max(printed)]
    scores = "" if is_changed else score_spread(report.main_run(summary.design.players))
    judge = (
        judge_told(report.judge, parts.terms) if report.judge and parts.main.has_learner and not report.cards else ""
    )
    yield Paragraph(words.joined(_fairness(printed, summary), scores, judge), f"{_question(summary.figures)}?")
    opinions = report.printed_opinions if is_changed else report.opinions
    yield from _bots(parts, opinions, "Does that verdict depend on the playing style?")
    yield Paragraph(_lengths(parts, summary), "How long does it last?")
    if not is_changed:
        yield from (*_setups(parts), *worst_cards(parts), *_choices_and_mechanics(parts))
    yield from _warnings(parts)
    if assumptions := parts.main.rules.assumptions():
        yield Paragraph(words.joined(*assumptions), "Bear in mind.")
    if is_changed:
        yield from (Heading("What to change"), *_proposal(parts), *_picture(parts), _overview(parts))
    else:
        yield from (*_picture(parts), _overview(parts), Heading("What to change"), *_without_a_proposal(parts))
    yield SmallPrint(_small_print(parts))


def _question(figures: Sequence[Figure]) -> str:
    if find(figures, SEAT_GAP):
        return "Is it fair"
    return "Are the roles even" if party_rates(figures, ROLE_WIN_RATE) else "How does it go"


def _fairness(printed: Mapping[int, Summary], main: Summary) -> str:
    """At the main player count, and at the least fair one if that is clearly another."""
    shown, told = [main, *clearly_less_fair(printed, main)], []
    for summary in shown:
        sentences = winner_sentences(summary) if summary is main else seats_in_brief(summary)
        first, *rest = sentences or ["the player always finishes."]
        players, level = summary.design.players, summary.design.mistakes[0]
        told += [f"with {table_of(players, level)}, {first}" if len(printed) > 1 or level else first, *rest]
    return words.sentences(_ANSWERS[overall_fairness(shown)], *told)


def _lengths(parts: Parts, summary: Summary) -> str:
    players, main_level = summary.design.players, parts.study.main_level
    usual = words.joined(length(summary.figures), leavers_told(summary.figures)) or "No game finished."
    told = f"With {table_of(players, main_level)}, {words.mid_sentence(usual)}"
    level = 0 if main_level else parts.levels[-1]  # The one to set beside it.
    minutes = find(parts.runs[players, level].figures, MINUTES_MEAN)
    if level == main_level or not minutes or parts.report.before_after:
        return told
    careless = f"Careless players, who make {numbers.percent(level)} of their choices at random,"
    return f"{told} {careless if level else 'Careful players'} take about {in_minutes(minutes)}."


def _setups(parts: Parts) -> Iterator[Block]:
    if scan := parts.report.detail.scan:
        yield Paragraph(scan_told(scan, "Yes."), "Does the set-up decide the game?")


def _choices_and_mechanics(parts: Parts) -> Iterator[Block]:
    tournament, impact = parts.report.tournament, parts.impact
    told = choices_in_brief(tournament, parts.terms) if tournament else "The game offers no choices: it is all luck."
    yield Paragraph(told, "Do choices matter?")
    if not impact:
        return
    if len(impact.by_mechanic) > _MOST_MECHANICS:
        yield Paragraph(variants_told(impact, impact.largest_first[:2]), "Which mechanics matter most?")
        return
    for name in map(str, impact.by_mechanic):
        told = words.joined(how_often(impact, name), variants_told(impact, impact.main_first(name)[:1]))
        yield Paragraph(told, f"What {parts.terms.does(name)} {parts.terms.mechanic(name)} do?")


def _is_random(opinion: Opinion) -> bool:
    return repr(opinion.summary.design.line_up[0]) == "random"


def _is_random_play_hopeless(parts: Parts) -> bool:
    """Then it is no style of play, but throws the game away."""
    verdict = parts.report.tournament.verdict if parts.report.tournament else None
    meeting = verdict.meetings.get("random") if isinstance(verdict, Standings) else None
    return bool(meeting and meeting.outcome.metric == WIN_RATE and meeting.outcome.lowest > _NEARLY_ALL)


def _bots(parts: Parts, opinions: Mapping[int, list[Opinion]], lead: str) -> Iterator[Block]:
    """Says if another of the game's strategies changes a verdict."""
    if _is_random_play_hopeless(parts):
        opinions = {count: [each for each in found if not _is_random(each)] for count, found in opinions.items()}
    terms, everyone = parts.terms, [opinion for at_table in opinions.values() for opinion in at_table]
    if not everyone:
        return

    def if_all_play(opinion: Opinion) -> str:
        design = opinion.summary.design
        table = {1: "the player plays", 2: "both of 2 players play"}.get(
            design.players, f"all {design.players} players play"
        )
        return f"If {table} like the bot {terms.defined_bot(design.line_up[0])}"

    bounds, others = parts.study.bounds, max(map(len, opinions.values()))
    upsets = ((each.upset, each) for each in everyone if each.upset)
    upset = max(upsets, key=lambda pair: (not _is_random(pair[1]), pair[0].size), default=None)
    misses = ((figure, each) for each in everyone for figure in each.missed)
    miss = max(misses, key=lambda pair: bounds[pair[0].metric].miss(pair[0]), default=None)
    ways = "the other way" if others == 1 else f"any of {others} other ways"
    told = [f"No: it is much the same if everybody plays in {ways}."]
    if any(each.deltas.effect_on(WIN_RATE, TEAM_WIN_RATE) is Effect.UNCLEAR for each in everyone):
        told = ["With so few games we cannot tell."]
    if upset:
        delta, opinion = upset
        is_of_seats = delta.metric in (WIN_RATE, SEAT_GAP) and opinion.summary.design.players > 1
        verdict = f": {seat_verdict(opinion.summary)}" if is_of_seats else ""
        answer = "Only in degree." if is_of_seats and opinion.favours_the_same_seat else "Yes."
        told = [f"{answer} {if_all_play(opinion)}, {delta_told(delta, terms)}{verdict}."]
    if miss:
        figure, opinion = miss
        missed = f"the {terms.figure(figure)} {against_bound(figure, bounds[figure.metric])}"
        if upset and upset[1] is opinion:
            told.append(f"That misses a target: {missed}.")
        else:
            told.append(f"{'' if upset else 'But a target can be missed. '}{if_all_play(opinion)}, {missed}.")
    good = parts.report.good_play
    names_a_learner = any(found[1].summary.design.has_learner for found in (upset, miss) if found)
    if good and names_a_learner and not parts.bot_warnings:
        told += weaknesses(good.appraisal, advises=False)[:1]
    yield Paragraph(words.joined(*told), lead)


def _warnings(parts: Parts) -> Iterator[Block]:
    warnings = {warning: key for key, each in reversed(parts.runs.items()) for warning in each.about.warnings}
    for warning, (count, level) in sorted(warnings.items(), key=lambda item: item[1][::-1])[:2]:
        yield Paragraph(warning, f"Warning, for {words.counted(count, 'careless player' if level else 'player')}.")
    yield from (Paragraph(warning, "Warning.") for warning in parts.bot_warnings[:1])


def _picture(parts: Parts) -> Iterator[Block]:
    change = parts.before_after.get(parts.main.players)
    if not change:
        panels = [panel for panel in panels_of(parts.main_run) if panel.shows_a_change]
        yield from [PanelRow(panels[:2], _PICTURE_HEIGHTS)] if panels else []
        return
    title = f"With the changes, {seat_verdict(parts.main_summary)}" if find(change.base.figures, SEAT_GAP) else ""
    seats = Panel(partial(seats_compared, document=change, changes=change.changes, title=title), 3.4)
    if change.players == 1 and of_metric(change.base.figures, SCORE_MEAN):
        (seats,) = panels_of(change, "score")
    yield PanelRow([seats, panels_of(change, "length")[0]], _PICTURE_HEIGHTS)


def _proposal(parts: Parts) -> Iterator[Block]:
    report, terms = parts.report, parts.terms
    after = {count: report.main_run(count).summary for count in parts.study.players}
    told = [_fairness(after, parts.main_summary)]
    change = parts.before_after.get(parts.main.players)
    if change and (delta := change.deltas(change.changes[0]).largest(MINUTES_MEAN)) and delta.is_real:
        told.append(f"A game then takes about {in_minutes(delta.after)} instead of {numbers.told(delta.before)}.")
    yield Paragraph(f"Play with {'; '.join(changes_told(parts, proposed(parts.report)))}.", "The proposal.")
    yield Paragraph(words.joined(*told), f"{_question(parts.main_run.figures)} then?")
    yield from (*_setups(parts), *worst_cards(parts))
    if parts.check:
        missed = [
            f"the {terms.metric(metric)}" for metric in missed_targets(parts.report, list(report.printed.values()))
        ]
        printed = f"The printed rules miss the target for {words.listing(missed)}." if missed else ""
        if parts.check.ok and each_is_needed(parts.report):
            printed = "Take back any one of the changes, and a target is missed."
        yield Paragraph(words.joined(_targets(parts), printed), "Does that meet the targets?")
    yield from _bots(parts, report.opinions, "Does that depend on the playing style?")


def _targets(parts: Parts) -> str:
    assert parts.check and parts.report.check
    if not parts.check.ok:
        return words.joined(*finding_sentences(parts.report.check, parts.check.checks)[:2])
    targets = words.listing(
        wanted(metric, bounds, parts.terms) for metric, bounds in parts.study.bounds.items() if bounds
    )
    return f"All targets are met at every table size: {targets}."


def _without_a_proposal(parts: Parts) -> Iterator[Block]:
    answer, report = overall_fairness(list(parts.report.printed.values())), parts.report
    found = list(remedies(parts))
    if answer is not IsFair.YES and (fairer := _fairest_tried(parts)):
        found.append(Paragraph(fairer, "To make it fairer."))
    if report.detail.scan and report.detail.scan.lopsided:
        found.append(Paragraph(_without_the_lopsided(report.detail.scan), "For the set-up."))
    if told := ceilings(report.detail):
        found.append(Paragraph(words.joined(told, *lifted_ceilings(parts)), "The box."))
    if parts.check:
        yield Paragraph(
            _targets(parts), "The targets need no change." if parts.check.ok else "Something has to change."
        )
    elif not found:
        yield Paragraph("We propose no change.")
    yield from found


def _without_the_lopsided(scan: Scan) -> str:
    names = words.short_listing([setup_told(each.setup) for each in scan.lopsided], _MOST_SETUPS)
    return f"Leave out, or even out, the games that start with {names}."


def _fairest_tried(parts: Parts) -> str:
    point, deltas = fairest_tried(parts.report) or ({}, None)
    if not (deltas and (minutes := deltas.largest(MINUTES_MEAN))):
        return ""
    shares = [delta for delta in deltas.outcomes if delta.after.quantity is Quantity.SHARE and not delta.after.seat]
    effects = [delta_told(delta, parts.terms) for delta in (*deltas.of(SEAT_GAP), *shares)]
    length = delta_told(minutes, parts.terms)
    settings = changes_told(parts, {name: {parts.main.players: value} for name, value in point.items()})
    return (
        f"Of all that this report tries for {words.counted(parts.main.players, 'player')}, it is fairest with "
        f"{'; with '.join(settings)}. Then {words.listing([*effects, length])}."
    )


def _overview(parts: Parts) -> Block:
    rows: list[tuple[list[str], Sequence[Figure]]] = []
    for count in parts.study.players:
        if change := parts.before_after.get(count):
            rows.append(([str(count), "as printed"], change.base.figures))
        rows.append(([str(count), "changed" if change else "as printed"], parts.main_runs[count].figures))
    header = ["players", "rules"] if parts.before_after else ["players"]
    metrics = main_metrics([figure for _, figures in rows for figure in figures], parts.terms)
    return TextTable(
        by_design(header, [(labels[: len(header)], figures) for labels, figures in rows], metrics, parts.terms)
    )


def _small_print(parts: Parts) -> str:
    run, terms = parts.main_run, Terms.of([parts.main])
    told = [f"Bots played {words.counted(run.about.settings['games'], 'game')} at each table."]
    if terms.bots:
        told.append(
            f"Unless a line says otherwise, they play like {words.listing(map(terms.defined_bot, terms.bots))}."
        )
    if level := parts.study.main_level:
        told.append(f"They make {numbers.percent_as_given(level)} of their choices at random.")
    if find(run.figures, SEAT_GAP) and not (parts.terms.by_seat or parts.main.game._features_.has_order):
        told.append(
            "Seat 1 goes first. The gap between seats is how many more games in 100 the best seat wins than the worst."
        )
    notes = [
        *table_notes([parts.main]),
        *reading_notes(parts.main, terms),
        *minute_notes(parts.study.settings, run.figures),
    ]
    return words.joined(*told, "A turn is one go by one player.", numbers.CONVENTION, *notes)
