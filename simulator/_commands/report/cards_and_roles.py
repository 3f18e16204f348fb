"""A report's pages on a game's cards and its characters, and what page 1 says of the cards."""

from collections.abc import Iterator

from simulator._analysis.fairness import party_rates
from simulator._commands.choices.document import ChoicesDocument, options_table
from simulator._commands.choices.findings import Findings
from simulator._commands.report.words import Parts
from simulator._commands.run.picture import MOST_PARTIES
from simulator._metrics.figures import Figure, by_value, known, of_metric
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.places import PLACE_MEAN
from simulator._present import numbers, words
from simulator._present.brief import both_ends
from simulator._present.pdf.blocks import Block, Heading, Paragraph, SmallPrint, TextTable, panel_rows
from simulator._present.plots.panels import panels_of
from simulator._present.sentences.bots import weaknesses
from simulator._present.sentences.winners import roles_told
from simulator._present.tables import side_by_side
from simulator._present.terms import spaced

_MOST_LISTED = 20


def _players_like(parts: Parts, at: int) -> str:
    bots = dict.fromkeys(f"“{parts.terms.bot(strategy)}”" for strategy in parts.report.cards[at].design.line_up)
    return "bots that taught themselves" if parts.report.cards[at].design.has_learner else words.listing(bots)


def worst_cards(parts: Parts) -> Iterator[Block]:
    if parts.cards:
        told = Findings(parts.report.cards[0], parts.cards[0].about.terms).in_brief()
        lead = f"Is any card broken{' then' if parts.before_after else ''}?"
        yield Paragraph(words.joined(told, f"That is if all play like {_players_like(parts, 0)}.", _doubt(parts)), lead)


def _doubt(parts: Parts) -> str:
    good = parts.report.good_play
    is_weak = good and parts.report.cards[0].design.has_learner and weaknesses(good.appraisal)
    return "Mind the warnings about those bots, under “A second opinion”." if is_weak else ""


def cards(parts: Parts) -> Iterator[Block]:
    if not parts.cards:
        return
    main, *others = parts.cards
    yield Heading("The cards")
    yield from (Paragraph(text, sticky=True) for text in main.finding.split("\n"))
    yield from panel_rows(panels_of(main))
    yield _basis(main)
    yield from map(Paragraph, main.lines)
    if len(main.options) <= _MOST_LISTED:
        yield TextTable(options_table(main.options, main.about.terms))
        yield SmallPrint(words.joined(f"{words.sentence(main.about.subject)}.", _doubt(parts)))
    for at, other in enumerate(others, 1):
        yield Paragraph(words.joined(*other.finding.split("\n")), f"If all play like {_players_like(parts, at)}.")
        yield SmallPrint(words.joined(f"{words.sentence(other.about.subject)}.", *other.about.warnings))


def _basis(part: ChoicesDocument) -> Block:
    warnings = (f"Warning: {warning}" for warning in part.about.warnings)
    notes = (panel.note for panel in panels_of(part))
    return SmallPrint(words.joined(f"{words.sentence(part.about.subject)}.", part.about.notes[0], *notes, *warnings))


def characters(parts: Parts) -> Iterator[Block]:
    run, good = parts.main_run, parts.report.good_play
    rates = sorted(party_rates(run.figures, ROLE_WIN_RATE), key=by_value, reverse=True)
    if len(rates) < 2:
        return
    yield from (Heading("The characters"), Paragraph(roles_told(run.figures, parts.main), sticky=True))
    columns = {
        f"wins with {words.counted(count, 'player')}": of_metric(parts.runs[count, 0].figures, ROLE_WIN_RATE)
        for count in parts.study.players
    }
    if good and (told := roles_told(good.opinion.summary.figures, parts.main)):
        yield Paragraph(told, "Among bots that taught themselves.", sticky=True)
        heading = f"wins with {words.counted(parts.main.players, 'learned bot')}"
        columns[heading] = of_metric(good.opinion.summary.figures, ROLE_WIN_RATE)
    columns |= {"average place": places} if (places := party_rates(run.figures, PLACE_MEAN)) else {}
    yield from panel_rows(panels_of(run, "roles"))
    shown = both_ends(rates, MOST_PARTIES)
    cells = (numbers.column([_of_role(figures, rate.who) for rate in shown]) for figures in columns.values())
    yield TextTable(side_by_side(["", *columns], [spaced(rate.who) for rate in shown], *cells))
    learned = f" The learned bots played {words.counted(good.opinion.summary.games, 'game')}." if good else ""
    yield SmallPrint(f"Of the games that each is in. Unless a line says otherwise: {run.about.subject}.{learned}")


def _of_role(figures: list[Figure], role: str | None) -> Figure | None:
    return next((figure for figure in known(figures) if figure.who == role), None)
