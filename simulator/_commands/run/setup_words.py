"""What a run says of its set-ups."""

from collections.abc import Sequence

from simulator._analysis.fairness import win_rates
from simulator._analysis.setups import Lopsided, Scan, SetUp, StatePart, lopsided_among
from simulator._analysis.summary import Summary
from simulator._analysis.verdicts import spread_of
from simulator._metrics.figures import Effect, find
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._present import numbers, words
from simulator._present.terms import party, spaced

_MOST_TOLD = 3


def part_told(part: StatePart) -> str:
    return f"seat {part.seat}'s {spaced(part.own_name)}" if part.seat else f"the {spaced(part.own_name)}"


def setup_told(setup: SetUp) -> str:
    """To follow "with"."""
    part, value, place = setup.part, setup.value, part_told(setup.part)
    if part.is_collection:
        return f"{value} in {place}"
    if type(value) is bool:
        return f"“{place.removeprefix('the ')}” {'on' if value else 'off'}"
    return f"{value} as {place}" if part.seat or isinstance(value, str) else f"{spaced(part.own_name)} {value}"


def _lopsided(found: Lopsided) -> str:
    figure, usual, setup = found.figure, numbers.told(found.usual), found.setup
    who = party(figure) if figure.who else f"seat {figure.seat}" if setup.summary.design.plan.has_opponents else ""
    who = who or ("the team" if setup.summary.design.players > 1 else "the player")
    does = (
        f"scores {numbers.told(figure)}" if figure.metric == SCORE_MEAN else f"wins {numbers.told(figure)} of the games"
    )
    return f"With {setup_told(setup)}, {who} {does}, against {usual} in all."


def _some(lopsided: Sequence[Lopsided]) -> str:
    more = len(lopsided[_MOST_TOLD:])
    rest = f"{words.counted(more, 'other set-up')} {'are' if more > 1 else 'is'} lopsided too." if more else ""
    return words.joined(*map(_lopsided, lopsided[:_MOST_TOLD]), rest)


def scan_told(scan: Scan, opening: str = "But much depends on the set-up.") -> str:
    if not scan.lopsided:
        return f"Of {scan.looked_at:,} features of the set-up, we found none that tips the game far."
    return f"{opening} {_some(scan.lopsided)}"


def split_told(setups: Sequence[SetUp], whole: Summary) -> str:
    if not setups:
        return "That state is always empty after setup."
    if len(setups) == 1 and setups[0].summary.games == whole.games:
        return f"Every game starts with {setup_told(setups[0])}."
    rates = (rate for setup in setups for rate in win_rates(setup.summary.figures))
    is_rough = any((rate.margin or 1) > 0.05 for rate in rates)
    none = f"None of the {len(setups):,} set-ups {'is shown to tip' if is_rough else 'tips'} the game far."
    return words.joined(_some(lopsided_among(setups, whole)) or none, _lengths(setups))


def _lengths(setups: Sequence[SetUp]) -> str:
    found = ((find(setup.summary.figures, TURNS_MEAN), setup) for setup in setups)
    lengths = [(turns, setup) for turns, setup in found if turns and turns.has_enough_games]
    if len(lengths) < 2 or (spread := spread_of([turns for turns, _ in lengths])).effect is not Effect.REAL:
        return ""
    short, long = (
        f"{numbers.told(end)} turns with {next(setup_told(setup) for turns, setup in lengths if turns is end)}"
        for end in (spread.least, spread.most)
    )
    return f"A game lasts from {short} to {long}."
