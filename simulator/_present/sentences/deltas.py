"""What a change does, as clauses to follow "With ..., "."""

from simulator._analysis.effects import OUTCOMES, Delta, Deltas
from simulator._metrics.figures import Effect
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import PARTY_RATES
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import NO_WINNER_RATE, SEAT_GAP, SHARED_WIN_RATE, TEAM_WIN_RATE, WIN_RATE
from simulator._present import numbers, words
from simulator._present.numbers import in_minutes
from simulator._present.terms import Terms, is_plural, party

_MOST_EVENTS = 2
UNTESTED = "every figure stays just as it was, so either it changes nothing, or it never came up in these games"
_IN_GAMES = {
    SHARED_WIN_RATE: "the win is shared",
    NO_WINNER_RATE: "there is no winner",
    UNFINISHED_RATE: "play does not end",
}


def after_and_before(delta: Delta) -> tuple[str, str]:
    """Both figures with one precision, and without a unit."""
    decimals = decimals_of(delta)
    after, before = (
        numbers.told(figure, decimals if figure.value else 0, unit=False) for figure in (delta.after, delta.before)
    )
    return after, before


def decimals_of(delta: Delta) -> int:
    """With which its sentence gives both figures, so that a table can give the same."""
    if delta.metric == TURNS_MEAN and not delta.after.is_event:
        return numbers.decimals_for(delta.difference)
    return numbers.decimals_apart(delta.after, delta.before)


def instead_of(before: str, after: str) -> str:
    """To follow the new figure."""
    return "as before" if before == after else f"instead of {before}"


def delta_told(delta: Delta, terms: Terms) -> str:
    """As in "seat 1 wins 9% of the games instead of 27%"."""
    (after, before), seat, metric = after_and_before(delta), delta.difference.seat, delta.metric
    instead = instead_of(before, after)
    if delta.after.is_event:
        doc = terms.event(metric)
        way = "rise" if delta.difference.known_value > 0 else "fall"
        subject = f"{doc} {way}" if is_plural(doc) else f"“{doc}” {way}s"
        return f"{subject} from {before} a game to {after if delta.after.value or delta.after.lowest < 0 else 'none'}"
    if metric == TURNS_MEAN:
        change = delta.difference.scaled(-1 if delta.difference.known_value < 0 else 1)
        way = "shorter" if delta.difference.known_value < 0 else "longer"
        return f"games are {numbers.told(change)} turns {way} ({after} {instead})"
    if delta.after.who is not None and metric in PARTY_RATES:
        games = "the games" if delta.after.metric == TEAM_WIN_RATE else "its games"
        return f"{party(delta.after)} wins {after} of {games} {instead}"
    if metric in (WIN_RATE, TEAM_WIN_RATE):
        return f"{f'seat {seat}' if seat else 'the team'} wins {after} of the games {instead}"
    if metric == SCORE_MEAN:
        return f"seat {seat} scores {after} on average {instead}"
    if metric in _IN_GAMES:
        return f"{_IN_GAMES[metric]} in {after} of the games {instead}"
    if metric == MINUTES_MEAN:
        return f"a game takes about {in_minutes(delta.after, decimals_of(delta))} {instead}"
    return f"the {terms.metric(metric)} is {after}{' wins in 100' if delta.after.is_gap else ''} {instead}"


def _real_deltas(deltas: Deltas, events: list[Delta], terms: Terms) -> list[str]:
    """The outcomes, and then the game's own events. A change to everyone's score must not be read as one seat's."""
    outcomes = [
        delta_told(delta, terms)
        + (", as with the other seats" if delta.after.seat and deltas.affects_all_seats_alike(delta) else "")
        for delta in deltas.outcomes
        if not (terms.by_seat and delta.metric in (WIN_RATE, SEAT_GAP))
    ]
    return [*outcomes, *(delta_told(delta, terms) for delta in events[:_MOST_EVENTS])]


def deltas_told(deltas: Deltas, terms: Terms, has_bot_noise: bool = False) -> str:
    """The verdict and its evidence, with a full stop."""
    if deltas.effect is Effect.REAL:
        told = f"{'; '.join(_real_deltas(deltas, deltas.events, terms))}: a real effect."
        return told if deltas.outcomes else f"{told} {words.sentence(_on_outcomes(deltas))}."
    if deltas.changes_the_feel:
        return f"{_on_outcomes(deltas)}."
    if deltas.is_untested:
        return f"{UNTESTED}."
    if deltas.effect is Effect.UNCLEAR:
        games = words.counted(deltas.finished_games, "finished game")
        return f"we cannot tell {_unclear(deltas, terms)} from noise in {games}. {advice(has_bot_noise)}"
    if deltas.effect is Effect.SMALL:
        return "what changes is too small to notice at the table."
    if deltas.is_same_design:
        return "nothing changes: it is the same design."
    return "there is no effect beyond noise, and any that remains is too small to notice."


def _unclear(deltas: Deltas, terms: Terms) -> str:
    """A lone doubt is named, so that it is not read as doubt about everything."""
    doubts = [metric for metric in OUTCOMES if deltas.effect_on(metric) is Effect.UNCLEAR]
    return f"a change in the {terms.metric(doubts[0])}" if len(doubts) == 1 else "an effect"


def _on_outcomes(deltas: Deltas) -> str:
    if deltas.effect_on(*OUTCOMES) is Effect.UNCLEAR:
        return "we cannot tell whether the length or the seats' chances change"
    return "the length and the seats' chances hardly change"


def in_brief(deltas: Deltas, terms: Terms, most: int = 2, is_absence: bool = False) -> str:
    if deltas.effect is Effect.REAL or deltas.changes_the_feel:
        told = words.listing(_real_deltas(deltas, deltas.notable_events(is_absence), terms)[:most])
        return told or _on_outcomes(deltas)
    if deltas.is_untested:
        return UNTESTED
    if deltas.effect is Effect.UNCLEAR:
        return "we cannot tell an effect from noise"
    return "nothing changes that players would notice"


def feel_told(deltas: Deltas, terms: Terms) -> str:
    """Empty unless the metrics of `feel` were asked for."""
    real = [delta_told(delta, terms) for delta in deltas.feel if delta.is_real]
    unclear, steady = (
        words.listing(
            (f"the {terms.metric(each.metric)}" for each in deltas.feel if each.difference.effect in effects), "or"
        )
        for effects in ([Effect.UNCLEAR], [Effect.SMALL, Effect.NOISE])
    )
    told = [
        f"{'; '.join(real)}." if real else "",
        f"nobody would notice a change in {steady}." if steady else "",
        f"we cannot tell a change from noise in {unclear}." if unclear else "",
    ]
    return words.sentences(*told)


def advice(has_bot_noise: bool) -> str:
    """Where noise hides an effect. More games do not reduce the part of it that comes from a learned bot."""
    return "Play more games, and give the bot more effort." if has_bot_noise else "Play more games."
