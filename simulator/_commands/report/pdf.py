"""The report as a PDF."""

from collections.abc import Iterator

from simulator._analysis.verdicts import NOTICEABLE_PART, NOTICEABLE_RATE
from simulator._commands.report.first_page import first_page
from simulator._commands.report.sections import sections
from simulator._commands.report.words import Parts
from simulator._model.design import changed_options
from simulator._present import numbers, words
from simulator._present.pdf.blocks import Block, CommandLine, Heading, Paragraph, TextTable
from simulator._present.pdf.typeset import Margins, typeset
from simulator._present.plots.pictures import wording
from simulator._present.sentences.about import bot_notes, minute_notes, table_notes
from simulator._present.sentences.bots import bot_noise_told
from simulator._version import VERSION


def as_pdf(parts: Parts, command: str) -> tuple[bytes, list[str]]:
    """The PDF, and warnings about it."""
    study, game = parts.study, parts.main.game
    on_game = "" if study.title == game.title else f" on {game.title}"
    margins = Margins(
        title=study.title,
        subtitle=f"A balance report{on_game}, for {words.players(study.players)}",
        footer=" ".join(parts.main.rules.assumptions())[:300],
        header="These pages are about the rules with the proposed changes." if parts.before_after else "",
    )
    letters = "".join([study.title, command, str(parts.terms), *map(wording, parts.by_name().values())])
    return typeset(margins, list(first_page(parts)), [*sections(parts), *last_pages(parts, command)], letters)


def last_pages(parts: Parts, command: str) -> Iterator[Block]:
    main, study = parts.main, parts.study
    if main.rules._options:
        yield from (Heading("The rules that were played"), _rules_in_force(parts))
    yield Heading("Assumptions and method")
    notes = [*main.rules.assumptions(), *table_notes([main]), *minute_notes(study.settings, parts.detail.figures)]
    notes += bot_notes(parts.detail.about.terms)
    bot_noise = parts.report.bot_noise
    yield Paragraph(words.joined(*notes, bot_noise_told(bot_noise, parts.terms) if bot_noise else "", *parts.left_out))
    yield Paragraph(
        "All figures come from games that a computer played, unless they are called exact. Playing as many again would "
        "give slightly different figures: 19 times in 20 the truth lies within the ± or the error bar, and where "
        "none is shown, within 1 of the last digit. Variants are played with the same rolls, and a difference that "
        "could be luck is not reported. We call it too small to notice if it is under "
        f"{numbers.hundredths(NOTICEABLE_RATE)} wins in 100 games, or changes the length by under "
        f"{numbers.percent(NOTICEABLE_PART)}. A game that has not ended after {main.max_turns:,} turns is unfinished, "
        "and is left out of wins and lengths."
    )
    yield Paragraph(
        f"Made by fairdice {VERSION}. The seed, {study.settings.seed}, is the number that fixes the rolls. "
        "This command makes the report again:",
        sticky=True,
    )
    yield CommandLine(command)


def _rules_in_force(parts: Parts) -> Block:
    study, terms, cells = parts.study, parts.terms, [["rule", "as played", "as printed, if that differs"]]
    for name, option in (parts.main.rules._options | changed_options(parts.main)).items():
        value = words.by_players(
            {count: terms.value(name, study.plan(count).value_of(name)) for count in study.players}
        )
        default = "" if option._is_file else terms.value(name, option.default)
        rule = terms.name(name) + (" (the rulebook is unclear)" if option.reading else "")
        cells.append([rule, value, "" if value == default else default])
    return TextTable(cells if any(row[2] for row in cells[1:]) else [row[:2] for row in cells])
