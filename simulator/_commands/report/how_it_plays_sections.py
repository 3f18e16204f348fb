"""The report's sections on how the game feels, how it is played well, and how it goes for novices."""

from collections.abc import Iterator

from simulator._commands.choices.verdicts import FLAWS, OptionVerdict, TestedOption
from simulator._commands.report.how_it_plays import Levels, is_sure_to_differ
from simulator._commands.report.words import Parts
from simulator._metrics.figures import Effect
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, WIN_RATE
from simulator._present import words
from simulator._present.brief import by_design, main_metrics
from simulator._present.pdf.blocks import Block, Heading, Paragraph, SmallPrint, TextTable, panel_rows
from simulator._present.plots.panels import panels_of
from simulator._present.sentences.deltas import decimals_of, delta_told, feel_told
from simulator._present.sentences.targets import against_bound
from simulator._present.sentences.winners import seat_verdict
from simulator._present.terms import Terms

_MOST_CARDS = 6
_FLAWS = {OptionVerdict.DOMINANT: "too strong", OptionVerdict.TRAP: "a trap", OptionVerdict.UNUSED: "unused"}


def feel(parts: Parts) -> Iterator[Block]:
    if not (document := parts.feel):
        return
    yield from (Heading("How it feels"), *(Paragraph(text, sticky=True) for text in document.finding.split("\n")))
    yield from panel_rows(panels_of(document)) if document.curves else ()
    without = parts.feel_without
    for variant in without.changes if without else ():
        assert without
        deltas, terms = without.deltas(variant), without.about.terms
        length = [f"{delta_told(delta, terms)}." for delta in deltas.of(TURNS_MEAN) if delta.is_real]
        told = feel_told(deltas, terms)
        yield Paragraph(words.sentences(*length, told), f"{words.sentence(variant.opening)}.")
    own = [note for note in document.about.notes if note not in parts.main_run.about.notes]
    yield SmallPrint(words.joined(f"{words.sentence(document.about.subject)}.", *own))


def how_to_play(parts: Parts) -> Iterator[Block]:
    if not (document := parts.explanation):
        return
    yield from (
        Heading("How to play it well"),
        *(Paragraph(text, sticky=True) for text in document.finding.split("\n")),
    )
    yield from map(Paragraph, document.lines)
    yield from panel_rows(panels_of(document, "cards")) if document.taking else ()
    own = [note for note in document.about.notes if note not in parts.main_run.about.notes]
    games = words.counted(document.meetings[0][0].games or 0, "game")
    yield SmallPrint(words.joined(*own, f"For {words.counted(document.players, 'player')}; {games} against the bot."))


def levels(parts: Parts) -> Iterator[Block]:
    if not (found := parts.report.levels_of_play):
        return
    terms = parts.terms
    yield Heading("Novices and experts")
    yield Paragraph(
        "A novice looks one step ahead, likes what scores at once, and often misjudges options that are close. A "
        "casual player does so less. The expert is the bot that taught itself.",
        sticky=True,
    )
    yield Paragraph(_fairness(found, parts), "Does the verdict on who wins hold for novices?")
    yield Paragraph(_length(found, terms), "Does the length?")
    if found.novices_cards:
        yield Paragraph(_cards(found), "Do the verdicts on the cards?")
    tables = {"experts": found.experts, "casual": found.casual.summary, "novices": found.novices.summary}
    rows = [([name], summary.figures) for name, summary in tables.items()]
    metrics = main_metrics([each for _, row in rows for each in row], terms)
    decimals = {delta.metric: decimals_of(delta) for delta in found.novices.deltas.of(MINUTES_MEAN)}
    yield TextTable(by_design(["all players are"], rows, metrics, terms, decimals))
    yield SmallPrint(
        f"{words.counted(found.experts.design.players, 'player')}; {words.counted(found.experts.games, 'game')} "
        "for each row."
    )


def _fairness(found: Levels, parts: Parts) -> str:
    novices, bounds = found.novices, parts.study.bounds
    theirs, ours = seat_verdict(novices.summary), seat_verdict(found.experts)
    has_rivals = found.experts.design.plan.has_opponents
    if novices.upset:
        told = f"No. Among novices {delta_told(novices.upset, parts.terms)}" + (f": {theirs}." if has_rivals else ".")
    elif novices.deltas.effect_on(WIN_RATE, TEAM_WIN_RATE, ROLE_WIN_RATE, SEAT_GAP, ROLE_GAP) is Effect.UNCLEAR:
        told = "We see no difference, though with so few games a small one may hide."
    else:
        told = "Yes, it is much the same" + (f": {ours}." if has_rivals and ours == theirs else ".")
    missed = [
        f"the {parts.terms.figure(each)} {against_bound(each, bounds[each.metric])}" for each in novices.missed[:1]
    ]
    return words.joined(told, *(f"Novices miss a target: {each}." for each in missed))


def _length(found: Levels, terms: Terms) -> str:
    deltas = found.novices.deltas
    if (minutes := deltas.largest(MINUTES_MEAN)) and deltas.effect_on(TURNS_MEAN) is Effect.REAL:
        return f"No. Among novices {delta_told(minutes, terms)}, at the same pace."
    return (
        "With so few games we cannot tell."
        if deltas.effect_on(TURNS_MEAN) is Effect.UNCLEAR
        else "Yes, within what anybody would notice."
    )


def _cards(found: Levels) -> str:
    def told(experts: TestedOption, novices: TestedOption) -> str:
        name = experts.entry.name
        if experts.verdict is novices.verdict:
            return f"{name} is {_FLAWS[experts.verdict]} for both"
        if experts.verdict in FLAWS and novices.verdict in FLAWS:
            return f"{name} is {_FLAWS[experts.verdict]} among experts, and {_FLAWS[novices.verdict]} among novices"
        (flawed, other), (whom, others) = (
            ((experts, novices), ("experts", "novices"))
            if experts.verdict in FLAWS
            else ((novices, experts), ("novices", "experts"))
        )
        if is_sure_to_differ(flawed, other):
            return f"{name} is {_FLAWS[flawed.verdict]} only among {whom}"
        return f"{name} is {_FLAWS[flawed.verdict]} among {whom}, and we cannot tell for {others}"

    if not found.cards:
        return "Yes: we find no flawed card among either."
    # That novices take a card which experts shun is no news.
    pairs = sorted(
        found.cards,
        key=lambda pair: (
            all(each.verdict is not OptionVerdict.DOMINANT for each in pair),
            OptionVerdict.TRAP not in [each.verdict for each in pair],
        ),
    )
    differs = any(is_sure_to_differ(*pair) or is_sure_to_differ(*pair[::-1]) for pair in pairs)
    answer = (
        "Not all." if differs else "Yes." if all(a.verdict is b.verdict for a, b in pairs) else "As far as we can tell."
    )
    more = (
        f" {words.counted(len(pairs) - _MOST_CARDS, 'more card')} are flawed for one or both."
        if pairs[_MOST_CARDS + 1 :]
        else ""
    )
    return f"{answer} {'; '.join(told(*pair) for pair in (pairs[:_MOST_CARDS] if more else pairs))}.{more}"
