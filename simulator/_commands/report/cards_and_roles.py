"""A report's pages on a game's cards, its characters and its sheets, and what page 1 says of the cards."""

from collections.abc import Iterator

from simulator._analysis.fairness import party_rates
from simulator._commands.choices.document import by_cost, options_table
from simulator._commands.choices.findings import Findings
from simulator._commands.choices.verdicts import FLAWS, OptionVerdict
from simulator._commands.choices.words import replay_command
from simulator._commands.report.words import Parts
from simulator._commands.run.picture import MOST_PARTIES
from simulator._metrics.figures import Figure, by_value, known, of_metric
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.places import PLACE_MEAN
from simulator._model.parsing import spell
from simulator._model.rows import Rows
from simulator._present import numbers, words
from simulator._present.brief import both_ends
from simulator._present.pdf.blocks import Block, Heading, Paragraph, SmallPrint, TextTable, panel_rows
from simulator._present.plots.panels import panels_of
from simulator._present.sentences.bots import judge_told
from simulator._present.sentences.winners import roles_told
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import is_plural, spaced

_MOST_LISTED, _MOST_ROWS, _LETTERS_A_LINE, _LETTERS_A_CELL = 40, 600, 125, 60


def _findings(parts: Parts) -> Findings:
    assert parts.report.cards and parts.cards
    return Findings(parts.report.cards, parts.cards.about.terms)


def _who_judges(parts: Parts) -> str:
    assert parts.report.cards
    if parts.report.judge:
        return judge_told(parts.report.judge, parts.terms)
    bots = dict.fromkeys(f"“{parts.terms.bot(strategy)}”" for strategy in parts.report.cards.design.line_up)
    return f"That is if all play like {words.listing(bots)}."


def worst_cards(parts: Parts) -> Iterator[Block]:
    if parts.report.cards:
        told = words.joined(_findings(parts).in_brief(), _who_judges(parts))
        yield Paragraph(told, f"Is any card broken{' then' if parts.before_after else ''}?")


def cards(parts: Parts) -> Iterator[Block]:
    document, played = parts.cards, parts.report.cards
    if not (document and played):
        return
    yield Heading("The cards")
    yield from (Paragraph(text, sticky=True) for text in document.finding.split("\n"))
    yield from panel_rows([panel for panel in panels_of(document) if panel.shows_a_change])
    yield from map(Paragraph, [*_findings(parts).further(), *filter(None, [_findings(parts).misplay()])])
    lines = document.options
    shown = lines if len(lines) <= _MOST_LISTED else [line for line in lines if line.verdict in FLAWS][:_MOST_LISTED]
    yield from [TextTable(options_table(by_cost(shown), document.about.terms))] if shown else []
    about, notes = document.about, (panel.note for panel in panels_of(document))
    warnings = (f"Warning: {each}" for each in about.warnings if each != _findings(parts).misplay())
    watch = f"This command shows the endless turn: {replay_command(played)}" if played.endless else ""
    yield SmallPrint(words.joined(f"{words.sentence(about.subject)}.", about.notes[0], *notes, *warnings, watch))


def sheets(parts: Parts) -> Iterator[Block]:
    for name, rows in parts.main.tables.items():
        cells, left_out = _sheet(parts, name, rows)
        what = parts.terms.name(name).removeprefix("the ")
        yield from (Heading(f"The list of {what}" if is_plural(what) else f"The {what}"), TextTable(cells))
        more = f"{words.counted(len(rows) - _MOST_ROWS, 'more row')} would follow." if rows[_MOST_ROWS:] else ""
        if left_out or more:
            yield SmallPrint(words.joined(f"Left out for room: {words.listing(left_out)}." if left_out else "", more))


def _sheet(parts: Parts, table: str, rows: Rows) -> tuple[Cells, list[str]]:
    """With as many columns as fit, and the names of the others."""
    shown, form = rows[:_MOST_ROWS], rows.form

    def text(column: str, value: object) -> str:
        cell = form.kinds[column].to_json(value)
        return (
            "" if cell in (None, "", []) or cell is False else "yes" if cell is True else spell(cell).replace(",", ", ")
        )

    columns = {"": [row._name_ for row in shown]}
    for column in (each for each in form.kinds if each != form.name_field):
        cells = [words.abridged(text(column, getattr(row, column)), _LETTERS_A_CELL) for row in shown]
        is_mostly_zero = 2 * cells.count("0") > len(cells)
        columns |= (
            {spaced(column): ["" if is_mostly_zero and cell == "0" else cell for cell in cells]} if any(cells) else {}
        )
    options = parts.report.cards.options if parts.report.cards else []
    verdicts = {
        each.entry.name: str(each.verdict)
        for each in options
        if each.entry.table == table and each.verdict is not OptionVerdict.DETAIL
    }
    last = {"verdict ": [verdicts.get(row._name_, "") for row in shown]} if verdicts else {}
    room, fitting = _LETTERS_A_LINE - 14 * len(last), {}
    for head, cells in columns.items():
        needed = max(map(words.width, [*head.split(), *cells]), default=0) + 3
        if needed <= room:
            fitting[head], room = cells, room - needed
    fitting |= last
    return side_by_side([*map(str.strip, fitting)], *fitting.values()), [
        head for head in columns if head not in fitting
    ]


def characters(parts: Parts) -> Iterator[Block]:
    run, good = parts.main_run, parts.report.good_play
    rates = sorted(party_rates(run.figures, ROLE_WIN_RATE), key=by_value, reverse=True)
    if parts.detail.lines:
        first, *lines = parts.detail.lines
        yield from (Heading("What each one does and suffers"), Paragraph(first, sticky=True))
        yield from (Paragraph(f"• {line}") for line in lines)
    if len(rates) < 2:
        return
    yield from (Heading("The characters"), Paragraph(roles_told(run.figures, parts.main), sticky=True))
    columns = {
        f"wins with {words.counted(count, 'player')}": of_metric(parts.main_runs[count].figures, ROLE_WIN_RATE)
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
