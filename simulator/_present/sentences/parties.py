"""Roles, teams and players who are eliminated."""

from collections.abc import Sequence

from simulator._analysis.fairness import Advantage, Fairness, Size, balance_of, party_rates, role_fairness
from simulator._metrics.figures import Figure, by_value, find
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.places import MINUTES_OUT_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE
from simulator._model.design import Design
from simulator._present import numbers, words
from simulator._present.numbers import in_minutes
from simulator._present.terms import party

_SIZES = {Size.SLIGHT: "slight", Size.CLEAR: "clear", Size.LARGE: "large"}
_WITHOUT_ADVANTAGE = {
    Fairness.NO_GAMES: "no game finished",
    Fairness.NO_WINNERS: "nobody ever wins",
    Fairness.UNCLEAR: "we cannot tell whether the {} are even",
    Fairness.FAIR: "the {} are even",
    Fairness.NEARLY_FAIR: "the {} differ too little to notice",
}


def size_of(advantage: Advantage) -> str:
    least, most = _SIZES[advantage.least], _SIZES[advantage.most]
    return f"a {least} advantage" if least == most else f"a {least} to {most} advantage"


def _verdict(verdict: Fairness | Advantage, rates: Sequence[Figure], kind: str) -> str:
    if isinstance(verdict, Fairness):
        return _WITHOUT_ADVANTAGE[verdict].format(kind)
    if not verdict.stands_out:
        return f"some {kind} have {size_of(verdict)}"
    return f"{party(max(rates, key=by_value))} has {size_of(verdict)}"


def team_verdict(figures: Sequence[Figure]) -> str:
    rates = party_rates(figures, TEAM_WIN_RATE)
    return _verdict(balance_of(rates), rates, "teams") if len(rates) > 1 else ""


def role_verdict(figures: Sequence[Figure]) -> str:
    rates = party_rates(figures, ROLE_WIN_RATE)
    return _verdict(role_fairness(figures), rates, "roles") if len(rates) > 1 else ""


def _best_and_worst(rates: Sequence[Figure], of_games: str) -> str:
    best, *_, worst = sorted(rates, key=by_value, reverse=True)
    decimals = max(numbers.decimals_for(best), numbers.decimals_for(worst))
    high, low = (numbers.told(rate, decimals) for rate in (best, worst))
    return f"{party(best)} wins {high} of {of_games}, and {party(worst)} wins {low}"


def team_sentences(figures: Sequence[Figure]) -> list[str]:
    rates = party_rates(figures, TEAM_WIN_RATE)
    return [f"{_best_and_worst(rates, 'the games')}: {team_verdict(figures)}."] if len(rates) > 1 else []


def role_sentences(figures: Sequence[Figure], design: Design) -> list[str]:
    rates = party_rates(figures, ROLE_WIN_RATE)
    if len(rates) < 2:
        return []
    of_games = "the games that it is in" if len(rates) > design.players else "the games"
    told = [f"{_best_and_worst(rates, of_games)}: {role_verdict(figures)}."]
    if design.plan.roles and not design.game.cooperative:
        told.append("each role keeps its seat here, so that includes any advantage of the seat.")
    return told


def roles_told(figures: Sequence[Figure], design: Design) -> str:
    return words.sentences(*role_sentences(figures, design))


def leavers_told(figures: Sequence[Figure]) -> str:
    waiting, turns = find(figures, MINUTES_OUT_MEAN), find(figures, TURNS_MEAN)
    if not (waiting and turns and waiting.has_enough_games):
        return ""
    where = "" if waiting.games == turns.games else "Where somebody is eliminated, "
    return words.sentence(f"{where}the first player out watches for about {in_minutes(waiting)}.")
