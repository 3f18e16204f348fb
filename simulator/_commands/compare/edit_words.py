"""What has changed between two versions, edit by edit, and what each did."""

from simulator._analysis.effects import Deltas
from simulator._commands.choices.findings import amount
from simulator._commands.choices.verdicts import worth_of
from simulator._commands.compare.edit_effects import EditEffects
from simulator._commands.compare.versions import RowChange
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._model.parsing import spell
from simulator._present import numbers, words
from simulator._present.sentences.deltas import delta_told, in_brief
from simulator._present.terms import UNIT_NAMES, Terms, spaced

_MOST_NAMED = 8


def edits_told(effects: EditEffects, deltas: Deltas, terms: Terms) -> list[str]:
    """A line for each option and each row."""
    edits, lines = effects.edits, []
    if not edits:
        return ["We found no difference in the options, the tables or the code."]
    for name, (old, new) in edits.settings.items():
        change = f"{words.sentence(terms.name(name))}: {terms.value(name, old)} → {terms.value(name, new)}."
        lines.append(words.joined(change, _alone(effects, name, terms)))
    for row in edits.rows:
        cells = ", ".join(f"{spaced(column)} {_cell(old)} → {_cell(new)}" for column, (old, new) in row.cells.items())
        change = f"{row.row}: {cells}." if cells else f"{row.row} is {'new' if row.is_new else 'gone'}."
        effect = _of_a_card(effects, row) or _of_a_role(deltas, row, terms)
        lines.append(words.joined(change, effect or _alone(effects, f"{row.table}.{row.key}", terms)))
    return [*lines, *([f"The code differs in {words.short_listing(edits.code, _MOST_NAMED)}."] if edits.code else [])]


def _cell(value: object) -> str:
    return "empty" if value in (None, "", []) else spell(value)


def _alone(effects: EditEffects, name: str, terms: Terms) -> str:
    return f"By itself, {in_brief(effects.alone[name], terms)}." if name in effects.alone else ""


def _of_a_role(deltas: Deltas, row: RowChange, terms: Terms) -> str:
    found = (delta for delta in deltas.of(ROLE_WIN_RATE) if delta.after.who == row.row)
    return "".join(f"{words.sentence(delta_told(delta, terms))}." for delta in found)


def _of_a_card(effects: EditEffects, row: RowChange) -> str:
    old, new = (cards.get((row.table, row.row)) for cards in (effects.old_cards, effects.new_cards))
    if effects.is_untested(row):
        return "Not tested: these bots hardly ever take it."
    if not (card := new or old):
        return ""
    assert card.offered.offer
    taken, worth = numbers.told(card.picked), f"{amount(worth_of(card))} {UNIT_NAMES[card.offered.offer.unit]}"
    games = f"({words.counted(card.offered.games or 0, 'game')})"
    if old and new:
        return (
            f"{taken} of players take it instead of {numbers.told(old.picked)}, and it is worth {worth} instead of "
            f"{amount(worth_of(old))} {games}."
        )
    return f"{taken} of players {'take it, and it is' if new else 'took it, and it was'} worth {worth} {games}."
