"""Who wins under one design: seats, sides, roles and teams; ties, eliminations, and games that nobody wins."""

from collections.abc import Sequence

from simulator._analysis.fairness import (
    Advantage,
    Fairness,
    Side,
    Size,
    balance_of,
    fair_share,
    fairness_of,
    party_rates,
    role_fairness,
    sides_in,
)
from simulator._analysis.summary import Summary, noticed_ties
from simulator._metrics.figures import Figure, by_value, find, known, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.places import MINUTES_OUT_MEAN
from simulator._metrics.sample import Sample
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import NO_WINNER_RATE, TEAM_WIN_RATE, WIN_RATE
from simulator._model.design import Design
from simulator._present import numbers, words
from simulator._present.numbers import in_minutes
from simulator._present.terms import Terms, party

_SIZES = {Size.SLIGHT: "slight", Size.CLEAR: "clear", Size.LARGE: "large"}
_WITHOUT_ADVANTAGE = {
    Fairness.NO_GAMES: "no game finished",
    Fairness.NO_WINNERS: "nobody ever wins",
    Fairness.UNCLEAR: "we cannot tell whether the {} are even",
    Fairness.FAIR: "the {} are even",
    Fairness.NEARLY_FAIR: "the {} differ too little to notice",
}
_FAIRNESS = _WITHOUT_ADVANTAGE | {
    Fairness.UNCLEAR: "we cannot tell whether it is fair",
    Fairness.FAIR: "the {} are fair",
}


def seats_of(side: Side) -> str:
    return f"{words.plural('seat', len(side.seats))} {words.listing(side.seats)}"


def seat_verdict(summary: Summary, follows_parties: bool = False) -> str:
    """A few words, fit for a title. After a verdict on roles or teams, "it" would be ambiguous."""
    design, sides = summary.design, sides_in(summary.sample)
    if not design.are_seats_alike and (told := team_verdict(summary.figures) or role_verdict(summary.figures)):
        return told
    verdict = balance_of([side.win_rate for side in sides]) if sides else fairness_of(summary.figures)
    if verdict is Fairness.UNCLEAR and follows_parties:
        return "we cannot tell whether the seats are fair"
    if isinstance(verdict, Fairness):
        return _FAIRNESS[verdict].format("sides" if sides else "seats")
    if sides:
        best = max(sides, key=lambda side: side.win_rate.known_value)
        return f"the side of {seats_of(best)} has {size_of(verdict)}"
    has_other_bots = len({repr(strategy) for strategy in design.line_up}) > 1
    if verdict.seat is None:
        return f"{_leading_bots(summary) if has_other_bots else 'some seats have'} {size_of(verdict)}"
    if has_other_bots:
        return f"seat {verdict.seat}, playing “{Terms().bot(design.line_up[verdict.seat - 1])}”, has {size_of(verdict)}"
    if len(set(design.mistakes)) > 1 or design.game._features_.has_order:
        return f"seat {verdict.seat} has {size_of(verdict)}"
    place = {1: "going first is", design.players: "going last is"}.get(verdict.seat, f"seat {verdict.seat} has")
    return f"{place} {size_of(verdict)}"


def _leading_bots(summary: Summary) -> str:
    """With its verb. One bot is named if each of its seats wins more than all the others."""
    rates = sorted(of_metric(summary.figures, WIN_RATE), key=lambda rate: -rate.known_value)
    bots = [Terms().bot(summary.design.line_up[rate.seat - 1]) for rate in rates if rate.seat]
    is_ahead = len(set(bots[: bots.count(bots[0])])) == 1
    return f"the bot “{bots[0]}” has" if is_ahead else "some seats, with their different bots, have"


def who_wins(summary: Summary) -> str:
    return words.sentences(*winner_sentences(summary))


def winner_sentences(summary: Summary) -> list[str]:
    """Who wins, as sentences that have no capitals yet."""
    figures, design = summary.figures, summary.design
    rates = of_metric(figures, WIN_RATE) or of_metric(figures, TEAM_WIN_RATE)
    games, is_alone = rates[0].games, len(rates) == 1
    if not games:
        return ["no game finished, so we cannot tell who wins or how long it lasts."]
    if not rates[0].has_enough_games:
        question = "how it goes" if is_alone else "whether it is fair"
        return [f"with only {words.counted(games, 'finished game')} we cannot tell {question}.", "play more games."]
    if is_alone:
        score = find(figures, SCORE_MEAN, 1)
        scored = [f"the mean score is {numbers.told(score)}."] if score and design.players == 1 else []
        won = f"the {'team' if design.game.cooperative else 'player'} wins {numbers.told(rates[0])} of the games."
        if rates[0].value == 1 and not design.game.cooperative:
            return scored
        return [won, *scored, *role_sentences(figures, design)]
    if fairness_of(figures) is Fairness.NO_WINNERS:
        return [f"none of the {games:,} finished games has a winner."]
    sides, teams = sides_in(summary.sample), party_rates(figures, TEAM_WIN_RATE)
    told = [f"{_best_and_worst(teams, 'the games')}: {team_verdict(figures)}."] if len(teams) > 1 else []
    told += role_sentences(figures, design)
    if design.are_seats_alike or not told:
        told.append(f"{_sides(sides) if sides else _seats(rates)}: {seat_verdict(summary, bool(told))}.")
    return [*told, *map(tie, noticed_ties(summary))]


def seats_in_brief(summary: Summary) -> list[str]:
    """A shorter `winner_sentences`, for a second table."""
    rates = sorted(known(of_metric(summary.figures, WIN_RATE)), key=by_value)
    if len(rates) < 2 or sides_in(summary.sample) or not summary.design.are_seats_alike:
        return winner_sentences(summary)
    return [f"{seat_verdict(summary)}: {numbers.told(rates[-1])} against {numbers.told(rates[0])}."]


def side_warnings(sample: Sample) -> list[str]:
    """Warns that seats win together, for a result whose figures go by seat."""
    together = [seats_of(side) for side in sides_in(sample) if len(side.seats) > 1 and side.win_rate.value]
    told = "The figures split such a win among those seats, and count it as shared. Declare a Team to mend that."
    if not together:
        return []
    return [f"{words.sentence(', and so do '.join([f'{together[0]} always win together', *together[1:]]))}. {told}"]


def tie(rate: Figure) -> str:
    if rate.metric == NO_WINNER_RATE:
        return f"there is no winner in {numbers.told(rate)} of the games."
    return f"in {numbers.told(rate)} of the games a tie remains at the end, and the win is shared."


def _seats(rates: Sequence[Figure]) -> str:
    best, *_, worst = sorted(rates, key=by_value, reverse=True)
    decimals = max(numbers.decimals_for(best), numbers.decimals_for(worst))
    high, low = (numbers.told(rate, decimals) for rate in (best, worst))
    if numbers.plain(best, decimals) == numbers.plain(worst, decimals):
        return f"every seat wins {high} of the games"
    fair = numbers.percent(fair_share(rates), decimals)
    return f"seat {best.seat} wins {high} of the games and seat {worst.seat} wins {low}, where {fair} would be fair"


def _sides(sides: Sequence[Side]) -> str:
    together = words.listing(
        f"{seats_of(side)} always win together" for side in sides if len(side.seats) > 1 and side.win_rate.value
    )
    sizes = " against ".join(str(len(side.seats)) for side in sides)
    wins = [
        f"{seats_of(side)} {'wins' if len(side.seats) == 1 else 'win'} {numbers.told(side.win_rate)}" for side in sides
    ]
    wins[0] += " of the games"
    return f"{together}, so it is {sizes}. {words.sentence(words.listing(wins))}"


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
