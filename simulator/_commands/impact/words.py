"""What mechanics do. One is told in depth: how often it happens, and its effect on a player, length and luck."""

from collections.abc import Sequence
from dataclasses import replace

from simulator._analysis.effects import Delta, Deltas
from simulator._analysis.verdicts import stalled
from simulator._commands.compare.document import ChangedVariant, CompareDocument
from simulator._commands.compare.figures import Comparison
from simulator._commands.compare.words import AS_IT_IS, tell_comparison
from simulator._commands.impact.figures import declared_changes, labelled_designs, share_of_players
from simulator._metrics.encounters import by_times_met
from simulator._metrics.figures import Effect, Figure, Labels, find
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import PARTY_RATES, ROLE_GAP
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import SEAT_GAP, TIES, WIN_RATE
from simulator._model.design import Design
from simulator._present import numbers, words
from simulator._present.brief import MOST_ROWS, by_design, main_metrics, with_more
from simulator._present.numbers import in_minutes
from simulator._present.sentences.deltas import (
    UNTESTED,
    advice,
    after_and_before,
    delta_told,
    deltas_told,
    in_brief,
    instead_of,
)
from simulator._present.tables import Cells
from simulator._present.terms import Terms, is_plural

_WHO_WINS = (WIN_RATE, *PARTY_RATES, ROLE_GAP, SCORE_MEAN, SEAT_GAP, *TIES, UNFINISHED_RATE)
_TIMES = {"0": "none", "1": "one", "2": "two", "3 or more": "three or more"}
_MOST_BROUGHT = 2
_MOST_TOLD = 4
_NEARLY_ALL = 0.98


class ImpactDocument(CompareDocument):
    command = "impact"

    def brief_table(self) -> Cells:
        """With several mechanics it has one row a variant, the largest effects first."""
        if len(self.by_mechanic) == 1:
            return super().brief_table()
        variants, terms = self.largest_first[:MOST_ROWS], self.about.terms
        metrics = [metric for metric in main_metrics(self.base.figures, terms) if metric != MINUTES_MEAN]
        rows = [([variant.name], variant.figures) for variant in (self.base, *variants)]
        verdicts = ["players would notice", "", *(_noticed(self, variant) for variant in variants)]
        cells = [[*row, verdict] for row, verdict in zip(by_design([""], rows, metrics, terms), verdicts, strict=True)]
        return with_more(cells, len(self.changes) - len(variants))

    def designs(self, base: Design) -> list[tuple[Labels, Design]]:
        names = [str(name) for name in self.by_mechanic if name in base.game.mechanics]
        return labelled_designs(base, declared_changes(base, names)[0])


def mechanic_told(document: CompareDocument, name: str) -> list[str]:
    """Paragraphs. The variant that takes the mechanic away is told in full, or else the first."""
    main, *others = document.main_first(name)
    deltas, event = document.deltas(main), document.event_of(name)
    told = [_to_a_player(document, name, event, deltas if main.is_absence else None)] if event else []
    told += [words.joined(_effects(document, main, event), _luck(document.skill_delta(main), document.players))]
    return [part for part in (*told, variants_told(document, others)) if part]


def variants_told(document: CompareDocument, variants: Sequence[ChangedVariant]) -> str:
    """A sentence for each that matters, and one for all that do not."""
    terms, told, unclear, steady, small, untested = document.about.terms, [], [], [], [], []
    for variant in variants:
        deltas = document.deltas(variant)
        if pays := _whether_it_pays(variant, deltas, terms):
            told.append(pays)
        elif deltas.would_be_noticed(variant.is_absence):
            told.append(f"{words.sentence(variant.opening)}, {in_brief(deltas, terms, is_absence=variant.is_absence)}.")
        elif deltas.is_untested:
            untested.append(variant.opening)
        elif deltas.is_in_doubt:
            unclear.append(variant.opening)
        elif deltas.effect is Effect.REAL:
            steady.append(variant.opening)
        else:
            small.append(variant.opening)
    if steady:
        told.append(f"The length and the seats' chances hardly change {_some(steady)}.")
    if unclear:
        told.append(f"We cannot tell an effect from noise {_some(unclear)}. {advice(document.has_bot_noise)}")
    if small:
        told.append(f"What changes is too small to notice {_some(small)}.")
    if untested:
        told.append(f"{words.sentence(_some(untested))}, {UNTESTED}.")
    return " ".join(told)


def _some(names: Sequence[str], most: int = 3) -> str:
    rest = f"in {len(names) - most + 1} more variants"
    return words.listing(names if len(names) <= most else [*names[: most - 1], rest], "or")


def how_often(document: CompareDocument, mechanic: str) -> str:
    if not (event := document.event_of(mechanic)):
        return ""
    figures, players = document.base.figures, document.players
    count, doc = find(figures, event), document.about.terms.event(event)
    if not count or not count.has_enough_games:
        return ""
    is_a_count = count.lowest >= 0  # Gains and losses may cancel out, and no game "has" -3 of a thing.
    if is_a_count and not count.value:
        return f"In {count.games:,} games, {doc if is_plural(doc) else f'“{doc}”'} never came up."
    told = f"A game has {numbers.told(count)} {doc} on average"
    if not (is_plural(doc) and is_a_count):
        told = f"On average “{doc}” comes to {numbers.told(count)} a game"
    if players > 1:
        told += f", or {numbers.told(count.scaled(1 / players))} for each player"
    if spared := share_of_players(figures, event, players).get("0"):
        where = "in finished games, " if stalled(figures) else ""
        told += f"; {where}{numbers.told(spared)} of the players never meet {document.about.terms.mechanic(mechanic)}"
    return f"{told}."


def _to_a_player(document: CompareDocument, mechanic: str, event: str, absence: Deltas | None) -> str:
    figures = document.base.figures
    count = find(figures, event)
    brings = _brings(count, absence, document.about.terms) if count and absence else ""
    return words.joined(how_often(document, mechanic), brings, _players_view(figures, event, document.about.terms))


def _brings(count: Figure, absence: Deltas, terms: Terms) -> str:
    """The other events that never happen without the mechanic, for each time that it is met."""
    gone = [delta.before for delta in absence.events if not delta.after.value and delta.metric != count.metric]
    if not gone or count.lowest <= 0:
        return ""
    told = []
    for figure in gone[:_MOST_BROUGHT]:
        low = min(figure.lowest / count.highest, figure.lowest / count.lowest)
        high = None if figure.high is None else max(figure.high / count.lowest, figure.high / count.highest)
        each = replace(figure, value=figure.known_value / count.known_value, low=low, high=high)
        doc = terms.event(figure.metric)
        told.append(f"{numbers.told(each)} {doc if is_plural(doc) and low >= 0 else f'of “{doc}”'}")
    return f"Each time means on average {words.listing(told)}."


def _players_view(figures: Sequence[Figure], event: str, terms: Terms) -> str:
    groups = {times: rate for times, rate in by_times_met(figures, event).items() if rate.has_enough_games}
    if len(groups) < 2:
        return ""
    decimals = 0 if all(rate.known_value >= 0.01 for rate in groups.values()) else None
    (first, start), *rest = groups.items()
    later = words.listing(f"{numbers.told(rate, decimals)} with {_TIMES[times]}" for times, rate in rest)
    fewest = f"no {terms.event(event)}" if first == "0" and is_plural(terms.event(event)) else _TIMES[first]
    told = f"A player with {fewest} wins {numbers.told(start, decimals)} of the time, against {later}."
    rises = rest[-1][1].known_value > start.known_value
    return f"{told} Beware: if winners get further, they meet it more often for that reason alone." if rises else told


def _effects(document: CompareDocument, variant: ChangedVariant, event: str | None) -> str:
    opening, deltas, terms = words.sentence(variant.opening), document.deltas(variant), document.about.terms
    if deltas.is_same_design:
        return f"{opening}, nothing changes: it is the same design."
    if deltas.effect is Effect.UNCLEAR or deltas.is_untested:
        return f"{opening}, {deltas_told(deltas, terms, document.has_bot_noise)}"
    if pays := _whether_it_pays(variant, deltas, terms):
        return f"{pays} {words.sentence(_length(deltas, terms))}."
    told = [f"{opening}, {_length(deltas, terms)}."]
    if others := deltas.notable_events(bool(event) and variant.is_absence):
        told.append(f"{words.sentence(delta_told(others[0], terms))}.")
    return words.joined(*told, _fairness(deltas, terms))


def _whether_it_pays(variant: ChangedVariant, deltas: Deltas, terms: Terms) -> str:
    """Where only seat 1 plays otherwise, its wins judge that way of playing, and say nothing of the seats."""
    wins = next((delta for delta in deltas.of(WIN_RATE) if delta.difference.seat == 1), None)
    if not (variant.is_of_first_seat and wins and wins.is_real):
        return ""
    verdict = "it pays" if wins.difference.known_value > 0 else "it does not pay"
    return f"{words.sentence(variant.opening)}, {delta_told(wins, terms)}: {verdict}."


def _length(deltas: Deltas, terms: Terms) -> str:
    turns, minutes = deltas.largest(TURNS_MEAN), deltas.largest(MINUTES_MEAN)
    if not (turns and minutes) or deltas.effect_on(TURNS_MEAN) is Effect.UNCLEAR:
        return "we cannot tell whether the length changes"
    if not turns.is_real:
        return "the change in length is too small to notice"
    change = minutes.difference.scaled(-1 if minutes.difference.known_value < 0 else 1)
    return f"{delta_told(turns, terms)}, which is about {in_minutes(change)}"


def _fairness(deltas: Deltas, terms: Terms) -> str:
    of_seats = (WIN_RATE, SEAT_GAP) if terms.by_seat else ()
    real = [delta for delta in deltas.outcomes if delta.metric in _WHO_WINS and delta.metric not in of_seats]
    gap = None if terms.by_seat else deltas.largest(SEAT_GAP)
    steady = "Fairness between the seats hardly changes." if gap else "The chances to win hardly change."
    if real:
        told = words.listing(delta_told(delta, terms) for delta in real)
        if gap and gap.is_real:
            return f"The seats get {'less fair' if gap.difference.known_value > 0 else 'fairer'}: {told}."
        is_steady = gap and deltas.effect_on(SEAT_GAP, WIN_RATE) in (Effect.SMALL, Effect.NOISE)
        return words.joined(f"{words.sentence(told)}.", steady if is_steady else "")
    if deltas.effect_on(*_WHO_WINS) is Effect.UNCLEAR:
        return "We cannot tell whether it changes who wins."
    return steady


def _luck(skill: Delta | None, players: int) -> str:
    if not skill or min(skill.before.lowest, skill.after.lowest) > _NEARLY_ALL:  # Then the test tells nothing.
        return ""
    after, before = after_and_before(skill)
    test = f"a careful player against {players - 1} who {'chooses' if players == 2 else 'choose'} at random"
    if skill.is_real:
        way = "less" if skill.difference.known_value > 0 else "more"
        return f"Luck counts for {way}: {test} wins {after} of the games instead of {before}."
    if skill.difference.effect is Effect.UNCLEAR:
        return "We cannot tell whether the part that luck plays changes."
    return f"The part that luck plays hardly changes: {test} wins {after} of the games {instead_of(before, after)}."


def tell_impact(
    comparison: Comparison, code_warnings: Sequence[str], mechanic: str | None, base_name: str = AS_IT_IS
) -> CompareDocument:
    document = tell_comparison(ImpactDocument, comparison, code_warnings, {"mechanic": mechanic}, base_name)
    first, *others = document.by_mechanic
    return replace(document, finding=_overview(document) if others else "\n".join(mechanic_told(document, str(first))))


def tell_readings(comparison: Comparison, code_warnings: Sequence[str]) -> CompareDocument:
    document = tell_comparison(ImpactDocument, comparison, code_warnings, {})
    return replace(document, finding=_overview(document), views={})


def _overview(document: CompareDocument) -> str:
    ranked = document.largest_first
    real = [variant for variant in ranked if document.deltas(variant).would_be_noticed(variant.is_absence)]
    told = [variants_told(document, [variant]) for variant in real[:_MOST_TOLD]]
    if len(real) > _MOST_TOLD:
        told.append(f"Players would notice {words.counted(len(real) - _MOST_TOLD, 'more variant')} too.")
    return "\n".join(
        filter(None, [*told, variants_told(document, [variant for variant in ranked if variant not in real])])
    )


def _noticed(document: CompareDocument, variant: ChangedVariant) -> str:
    deltas = document.deltas(variant)
    if deltas.would_be_noticed(variant.is_absence):
        return "yes"
    return "not tested" if deltas.is_untested else "cannot tell" if deltas.is_in_doubt else "hardly"
