"""`tournament`: do choices matter, and does one strategy dominate?"""

from dataclasses import replace
from typing import Any

from simulator import _words as words
from simulator._analysis import intervals
from simulator._analysis.measures import Measure, Sample, row_of
from simulator._analysis.paired import NOTICEABLE_RATE
from simulator._analysis.request import FIRST_LOOK, Request, unfinished_warning
from simulator._document import FEW_GAMES, Document, Row, distinct, where
from simulator._engine.chunks import Played
from simulator._engine.session import Job
from simulator._machine.layout import WHOLE_WIN
from simulator._model.design import MOST_GAMES, Design, Plan
from simulator._model.strategy import Strategy, UnpreparedStrategy
from simulator._results.result import Result

_WIN_RATE = Measure("win_rate", None, "share")
_UNFINISHED = Measure("unfinished_rate", None, "unfinished", of_finished=False)


def tournament(game: Any, **settings: Any) -> Result:
    """Each strategy against a table of each other one, through every seat. Keywords are those of `run`.

    `strategy` lists the entrants. By default they are the game's own; a single one of yours joins those.
    """
    entrants = settings.pop("strategy", None)
    request = Request("tournament", game, settings)
    given = () if entrants is None else request.plan.catalogue.line_up(entrants)
    joins = len(given) == 1 and type(given[0]) not in request.plan.catalogue.strategies.values()
    with request.session:
        return request.finish(tournament_document(request, request.plan, given, with_own=joins or not given))


def tournament_document(request: Request, plan: Plan, given: tuple[Strategy, ...], with_own: bool) -> Document:
    entrants, left_out = _entrants(plan, given, with_own)
    has_opponents = plan.players > 1 and not plan.game.cooperative
    rows, designs = (_round_robin if has_opponents else _each_alone)(request, plan, entrants)
    if has_opponents:
        finding = _finding(where(rows, metric="win_rate"), 1 / plan.players)
    else:
        finding = _finding_alone(rows, plan)
    references = [plan.catalogue.reference_to(strategy) for strategy in entrants.values()]
    document = request.document("tournament", designs, rows, finding, strategy=references)
    document.warnings += left_out + unfinished_warning(rows, plan.max_turns, " in the worst pairing")
    return document


def _entrants(plan: Plan, given: tuple[Strategy, ...], with_own: bool) -> tuple[dict[str, Strategy], list[str]]:
    entrants: dict[str, Strategy] = {}
    left_out, rules = [], replace(plan, strategies=plan.strategies[:1]).design().rules
    own = [plan.catalogue.strategy(cls) for cls in plan.catalogue.strategies.values()] if with_own else []
    for strategy in [*own, *given]:
        name = repr(strategy)
        while name in entrants and type(entrants[name]) is not type(strategy):
            name += "'"
        try:
            strategy._prepared(rules)
            entrants.setdefault(name, strategy)
        except UnpreparedStrategy as error:
            if strategy in given:
                raise
            left_out.append(f"Left out: {error}")
    return entrants, left_out


def _each_alone(request: Request, plan: Plan, entrants: dict[str, Strategy]) -> tuple[list[Row], list[Design]]:
    designs = [replace(plan, strategies=(strategy,)).design() for strategy in entrants.values()]
    metrics = ("win_rate", "team_win_rate", "score_mean", "turns_mean", "unfinished_rate")
    results = zip(entrants, designs, request.play([request.job(design) for design in designs]), strict=True)
    return [
        {**row, "strategy": name, "opponent": None}
        for name, design, played in results
        for row in request.sample(design, played).rows
        if row["metric"] in metrics
    ], designs


def _round_robin(request: Request, plan: Plan, entrants: dict[str, Strategy]) -> tuple[list[Row], list[Design]]:
    seats = range(plan.players)
    tables = {
        (name, opponent): [
            replace(plan, strategies=tuple(entrants[name if seat == own else opponent] for seat in seats)).design()
            for own in (seats if name != opponent else [0])
        ]
        for name in entrants
        for opponent in entrants
    }
    designs = [design for table in tables.values() for design in table]
    totals = {design: Played.nothing(1) for design in designs}
    wanted = dict.fromkeys(tables, FIRST_LOOK if request.precision else request.games)
    rows: dict[tuple[str, str], list[Row]] = {}
    while True:
        # Each seat gets other games, so that the seats' figures are independent.
        jobs = [
            Job((design,), request.seed, left, first=own * MOST_GAMES + done)
            for pairing, table in tables.items()
            for own, design in enumerate(table)
            if (
                left := (wanted[pairing] + len(table) - 1 - own) // len(table)
                - (done := totals[design].tallies[0].games)
            )
        ]
        if not jobs:
            return [
                {**row, "strategy": name, "opponent": other} for (name, other), own in rows.items() for row in own
            ], designs
        for job, played in zip(jobs, request.session.play(jobs), strict=True):
            totals[job.designs[0]].merge(played)
        for pairing, table in tables.items():
            rows[pairing] = _pairing_rows([request.sample(design, totals[design]) for design in table])
            if request.precision:
                wanted[pairing] = request.games_needed(wanted[pairing], rows[pairing])


def _pairing_rows(samples: list[Sample]) -> list[Row]:
    games, finished = (sum(getattr(sample.tally, count) for sample in samples) for count in ("games", "finished"))
    players, decided = samples[0].design.players, [sample for sample in samples if sample.tally.finished]
    if not finished:
        rows = [row_of(_WIN_RATE, None, None, None, 0)]
    elif len(samples) == 1:  # Against itself it holds every seat, and has its share of each game that anyone wins.
        value, _ = samples[0].of_winners(lambda winners: WHOLE_WIN * bool(winners))
        low, high = (1, 1) if value == 1 else intervals.rate(value, finished)
        rows = [row_of(_WIN_RATE, value, low, high, finished, 1 / players)]
    else:
        spreads = [s.of_winners(lambda winners, s=s: s.share(winners, samples.index(s) + 1)) for s in decided]
        value = sum(mean for mean, _ in spreads) / len(decided)
        error = (
            sum(variance / s.tally.finished for (_, variance), s in zip(spreads, decided, strict=True))
            / len(decided) ** 2
        )
        rows = [row_of(_WIN_RATE, value, *intervals.rate(value, finished, error * finished), finished)]
    stalled = (games - finished) / games
    return rows + [row_of(_UNFINISHED, stalled, *intervals.rate(stalled, games), games)] * (stalled > 0)


def _finding(rows: list[Row], fair: float) -> str:
    names = [name for (name,) in distinct(rows, "strategy")]
    if max(row["games"] for row in rows) < FEW_GAMES:
        return "With so few finished games we cannot tell which strategy is best. Play more games."
    if len(names) == 1:
        return f"Against itself {names[0]} wins {words.with_margin(rows[0], 1)}. Name more strategies to compare them."
    rate = {(row["strategy"], row["opponent"]): row for row in rows if row["value"] is not None}

    def beats(name: str, other: str) -> bool:
        return (
            (name, other) in rate
            and (other, name) in rate
            and rate[name, other]["low"] > fair > rate[other, name]["high"]
        )

    best = max(names, key=lambda name: sum(rate[name, other]["value"] for other in names if (name, other) in rate))
    rivals = [other for other in names if other != best and not beats(best, other)]
    if rivals:
        told = (
            f"No strategy dominates: {best} does best overall, but does not clearly beat {words.listing(rivals, 'or')}."
        )
    else:
        closest = min((rate[best, other] for other in names if other != best), key=lambda row: row["value"])
        narrowly = ", though narrowly" * (closest["high"] < fair + NOTICEABLE_RATE)
        even = f", and wins {words.with_margin(closest, 1)} even against {closest['opponent']}"
        told = (
            f"The strategy {best} dominates{narrowly}: it beats every other{even * (closest['opponent'] != 'random')}."
        )
    if (best, "random") not in rate:
        return f"{told} The fair share is {fair:.0%}. Enter `random` too, to see how much choices matter."
    row = rate[best, "random"]
    matter = _how_much(row["low"] - fair, row["high"] - fair)
    wins = words.with_margin(row, 1)
    return f"{told} {matter}: against random players it wins {wins}, where the fair share is {fair:.0%}."


def _how_much(low: float, high: float) -> str:
    if high < NOTICEABLE_RATE:
        return "Choices hardly matter"
    if low <= 0:
        return "We cannot tell whether choices matter"
    return "Choices matter a lot" if low > 0.2 else "Choices matter" if high > 0.07 else "Choices matter a little"


def _finding_alone(rows: list[Row], plan: Plan) -> str:
    """Without opponents the best strategy wins most often; if all always win, it scores best or ends soonest."""
    known = [row for row in rows if row["games"] >= FEW_GAMES and row["seat"] in (None, 1)]
    rates = [row for row in known if row["metric"].endswith("win_rate")]
    if not rates:
        return "With so few finished games we cannot tell which strategy is best. Play more games."
    if all(row["value"] == 1 for row in rates):
        rates = where(known, metric="score_mean") or where(known, metric="turns_mean")
    lower_is_better = rates[0]["metric"] == "turns_mean" or (
        rates[0]["metric"] == "score_mean" and plan.game.lowest_score_wins
    )
    best, *others = sorted(rates, key=lambda row: row["value"], reverse=not lower_is_better)
    told = f"The {words.metric_name(best['metric'])} is {words.with_margin(best, 1)} with {best['strategy']}"
    if not others:
        return f"{told}."
    clearly = (
        "the best strategy"
        if best["low"] > others[0]["high"] or best["high"] < others[0]["low"]
        else f"no clearly better than {others[0]['strategy']}"
    )
    worst = next((row for row in others if row["strategy"] == "random"), others[-1])
    return f"{told}, {clearly}. With {worst['strategy']} it is {words.with_margin(worst, 1)}."
