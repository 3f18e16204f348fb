"""The report as a PDF."""

from collections.abc import Iterator

from simulator._analysis.verdicts import NOTICEABLE_PART, NOTICEABLE_RATE
from simulator._commands.report.first_page import first_page
from simulator._commands.report.sections import sections
from simulator._commands.report.words import Parts
from simulator._present import numbers, words
from simulator._present.pdf.blocks import Block, CommandLine, Heading, Paragraph, TextTable
from simulator._present.pdf.typeset import Margins, typeset
from simulator._present.plots.pictures import wording
from simulator._present.sentences.about import bot_notes, minute_notes, table_notes
from simulator._present.sentences.bots import bot_noise_told
from simulator._version import VERSION

_SHORT_INTRO = 1200  # Letters. A longer one would crowd the first page, and follows it.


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
    intro = [*map(Paragraph, study.outline.intro)]
    first, rest = list(first_page(parts)), [*sections(parts), *last_pages(parts, command)]
    if sum(map(len, study.outline.intro)) <= _SHORT_INTRO:
        first = [*intro, *first]
    else:
        rest = [Heading("Introduction"), *intro, *rest]
    letters = [study.title, command, str(parts.terms), *study.outline.intro, *map(wording, parts.by_name().values())]
    letters += [str(block.cells) for block in rest if isinstance(block, TextTable)]
    return typeset(margins, first, rest, "".join(letters))


def last_pages(parts: Parts, command: str) -> Iterator[Block]:
    main, study = parts.main, parts.study
    yield Heading("Assumptions and method")
    notes = [*main.rules.assumptions(), *table_notes([main]), *minute_notes(study.settings, parts.detail.figures)]
    notes += bot_notes(parts.detail.about.terms)
    bot_noise = parts.report.bot_noise
    yield Paragraph(words.joined(*notes, bot_noise_told(bot_noise, parts.terms) if bot_noise else "", *parts.left_out))
    yield from (Paragraph(warning, "Warning.") for warning in parts.bot_warnings)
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
