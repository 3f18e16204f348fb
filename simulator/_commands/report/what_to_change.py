"""“What to change”, where a study proposes nothing itself: the changes that the report has tried out."""

from collections.abc import Iterator

from simulator._commands.choices.findings import amount
from simulator._commands.choices.verdicts import OptionVerdict, worth_of
from simulator._commands.report.card_remedy import CardRemedy
from simulator._commands.report.remedy import Remedy
from simulator._commands.report.verdicts import missed_targets
from simulator._commands.report.words import Parts
from simulator._metrics.length import MINUTES_MEAN
from simulator._metrics.parties import ROLE_GAP
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, TIES
from simulator._model.design import is_cell
from simulator._present import numbers, words
from simulator._present.pdf.blocks import Block, Paragraph
from simulator._present.sentences.deltas import delta_told, in_brief
from simulator._present.terms import UNIT_NAMES, Terms, spaced


def remedies(parts: Parts) -> Iterator[Block]:
    if parts.report.remedy:
        yield Paragraph(
            _of_the_rules(parts, parts.report.remedy), "For the targets." if _is_for_targets(parts) else "For fairness."
        )
    if parts.report.card_remedy:
        yield Paragraph(
            _of_a_card(parts, parts.report.card_remedy), f"For {parts.report.card_remedy.before.entry.name}."
        )
    if parts.report.cards and parts.report.cards.endless:
        yield Paragraph("Limit how often those choices can be made in one turn.", "For the endless turn.")


def _is_for_targets(parts: Parts) -> bool:
    return bool(missed_targets(parts.report, [run.summary for run in parts.report.runs.values()]))


def _change(remedy: Remedy, name: str, terms: Terms) -> str:
    plan, new = remedy.design.plan, remedy.values[name]
    old = terms.value(name, plan.value_of(name))
    if is_cell(remedy.design.rules, name):
        return f"the {plan.cells(name)[0].doc} at {terms.value(name, new)} instead of {old}"
    return terms.setting(name, new) + ("" if name in terms.values else f" instead of {old}")


def _of_the_rules(parts: Parts, remedy: Remedy) -> str:
    table, terms = words.counted(remedy.design.players, "player"), parts.terms
    if not (remedy.after and remedy.deltas):
        return (
            f"We tried {words.counted(remedy.tried, 'small change')} with {table}, and none clearly helps without "
            "making for many more ties or quite another length. It takes a larger change, or a new rule."
        )
    missed = missed_targets(parts.report, [run.summary for run in parts.report.runs.values()])
    metrics = dict.fromkeys([*missed, ROLE_GAP, SEAT_GAP, TEAM_WIN_RATE, *TIES, MINUTES_MEAN])
    deltas = [delta for metric in metrics if (delta := remedy.deltas.largest(metric)) and delta.is_real]
    effects = words.listing(delta_told(delta, terms) for delta in deltas[:4]) or in_brief(remedy.deltas, terms)
    still = missed_targets(parts.report, [remedy.after])
    return words.joined(
        f"With {table}, play with {words.listing(_change(remedy, name, terms) for name in remedy.values)}.",
        f"Then {effects}.",
        f"That still misses the target for the {words.listing(map(terms.metric, still))}." if still else "",
        f"It is the best of {words.counted(remedy.tried, 'small change')}, tested again in "
        f"{words.counted(remedy.after.games, 'new game')}.",
    )


def _of_a_card(parts: Parts, remedy: CardRemedy) -> str:
    before, after = remedy.before, remedy.after
    assert after.offered.offer
    change = f"its {spaced(remedy.column)} from {remedy.old} to {remedy.new}"
    worth = f"{amount(worth_of(after))} {UNIT_NAMES[after.offered.offer.unit]} instead of {amount(worth_of(before))}"
    effect = f"it is worth {worth}, and {numbers.told(after.picked)} of players take it"
    effect += f" instead of {numbers.told(before.picked)}" * (numbers.told(after.picked) != numbers.told(before.picked))
    games = words.counted(after.offered.games or 0, "new game")
    besides = f"Besides, {in_brief(remedy.deltas, parts.terms)}." if remedy.deltas.outcomes else ""
    if remedy.is_cured:
        flaw = "dominant" if before.verdict is OptionVerdict.DOMINANT else "a trap"
        return words.joined(f"Change {change}. In {games} it no longer shows as {flaw}: {effect}.", besides)
    left = {OptionVerdict.TRAP: "a trap", OptionVerdict.NOT_TESTED: "out of reach"}.get(after.verdict, after.verdict)
    return words.joined(
        f"Of {words.counted(remedy.tried, 'change')} to its numbers, the best is {change}. In {games} {effect}.",
        f"It is {'still' if after.verdict is before.verdict else 'then'} {left}, so consider changing what it does.",
        besides,
    )
