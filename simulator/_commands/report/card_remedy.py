"""Tries other numbers on a report's worst card, and confirms the best on fresh dice."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from simulator._analysis.effects import Deltas
from simulator._commands.choices.figures import Choices
from simulator._commands.choices.listing import cost_column
from simulator._commands.choices.series import Series
from simulator._commands.choices.verdicts import (
    DOMINANT_STEPS,
    FLAWS,
    OptionVerdict,
    TestedOption,
    forced_of,
    judged,
)
from simulator._commands.report.remedy import amounts_in, step_for, what_else
from simulator._commands.tune.grid_search import fresh_seed
from simulator._engine.session import Session
from simulator._errors import SenselessRules
from simulator._model.design import Design
from simulator._model.interventions import BAN, FORCE

_WORK_A_TRY, _WORK_TO_CONFIRM, _MOST_GAMES = 3e9, 9e9, 50_000
_STEPS_OF_COST, _MOST_OTHER_COLUMNS = (1, 2, 3), 2


@dataclass(frozen=True)
class CardRemedy:
    before: TestedOption
    after: TestedOption
    column: str
    old: int
    new: int
    tried: int
    is_cured: bool
    deltas: Deltas  # In the game as a whole.


def _candidates(design: Design, card: TestedOption) -> Iterator[tuple[str, int, int]]:
    """Columns, each with its old value and a new one. The cost comes first, and less of anything else is weaker."""
    rows, weaker = design.tables[card.entry.table], 1 if card.verdict is OptionVerdict.DOMINANT else -1
    amounts, cost = amounts_in(rows, rows.place_of(card.entry.name)), cost_column(rows)
    if cost in amounts:
        news = (max(amounts[cost] + weaker * steps * step_for(amounts[cost]), 0) for steps in _STEPS_OF_COST)
        yield from ((cost, amounts[cost], new) for new in dict.fromkeys(news) if new != amounts[cost])
    others = [(column, old) for column, old in amounts.items() if column != cost and old > 0]
    for column, old in others[:_MOST_OTHER_COLUMNS]:
        second_most = sorted(amounts_in(rows, at).get(column, 0) for at in range(len(rows)))[-2:][0]
        yield column, old, old - weaker * max(old // 3, 1)
        if weaker > 0 and old > 2 * second_most > 0:
            yield column, old, second_most


def card_remedy(session: Session, played: Choices) -> CardRemedy | None:
    broken = [each for each in played.having(OptionVerdict.DOMINANT, OptionVerdict.TRAP) if each.entry.table]
    card = next((each for each in broken if each not in played.essential or len(played.essential) == 1), None)
    if not card or played.design.tables[card.entry.table].names.meant(card.entry.name) is None:
        return None
    rows, step, experimenter = played.design.tables[card.entry.table], played.results.step, played.experimenter
    key, others = rows.names.keys[rows.place_of(card.entry.name)], [each for each in played.options if each is not card]

    def tested(design: Design, seed: int, work: float) -> TestedOption:
        session.seat([design])
        series = Series(experimenter, design, seed, [card.number], (BAN, FORCE))
        games = experimenter.affordable(series.experiments, work, min(_MOST_GAMES, max(played.most_games, 200)))
        (option,) = series.tested(games)
        return judged([replace(option, verdict=OptionVerdict.UNCLEAR), *others], step)[0]

    def fault(option: TestedOption) -> float:
        """0 if it is cured. To have made a card useless is better than to leave it broken."""
        if card.verdict is OptionVerdict.DOMINANT:
            excess = max(option.full_worth.known_value, option.full_forced.known_value)
            left = excess / (DOMINANT_STEPS * step) if option.verdict is card.verdict else 0
        else:
            left = 1 + abs(forced_of(option).known_value) / step if option.verdict is card.verdict else 0
        return left or 0.5 * (option.verdict in (*FLAWS, OptionVerdict.NOT_TESTED))

    tries = []
    for column, old, new in _candidates(played.design, card):
        session.progress.stage = f"Mending {card.entry.name}. "
        with suppress(SenselessRules):
            design = played.design.plan.changed({f"{card.entry.table}.{key}.{column}": new}).playable()
            tries.append((fault(tested(design, played.settings.seed, _WORK_A_TRY)), design, column, old, new))
            if not tries[-1][0]:
                break
    if not tries:
        return None
    _, design, column, old, new = min(tries, key=lambda each: each[0])
    after = tested(design, fresh_seed(played.settings.seed), _WORK_TO_CONFIRM)
    deltas = what_else(session, replace(played.settings, games=played.most_games), played.design, design)
    session.progress.stage = ""
    return CardRemedy(card, after, column, old, new, len(tries), not fault(after), deltas)
