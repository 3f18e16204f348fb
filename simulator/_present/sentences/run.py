"""What the figures of one design say. Every sentence follows from the intervals."""

from collections.abc import Sequence

from simulator._analysis.run import Run
from simulator._analysis.verdicts import Fairness, Size, fairness_of
from simulator._measures.figures import Figure, by_value, find, of_metric
from simulator._model.design import Design
from simulator._present import words
from simulator._present.documents import RunDocument
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings

_FAIRNESS = {
    Fairness.NO_GAMES: "no game finished",
    Fairness.UNCLEAR: "we cannot tell whether it is fair",
    Fairness.FAIR: "the seats are fair",
    Fairness.NEARLY_FAIR: "the seats differ too little to notice",
}
_SIZES = {Size.SLIGHT: "slight", Size.CLEAR: "clear", Size.LARGE: "large"}


def tell_run(run: Run, code_warnings: Sequence[str]) -> RunDocument:
    design, figures, games = run.summary.design, run.summary.figures, run.summary.games
    warnings = unfinished_warnings(figures, design.max_turns)
    if run.is_always_a_tie:
        warnings.append("Every game is a tie among all seats. To name a winner, call win or declare a score.")
    if run.never_ends and not design.plan.catalogue.is_shipped(()):
        warnings.append("A game ends only when it calls win, lose or end, and only if somebody takes turns.")
    subject = subject_of_one_sample(run.settings, design, games)
    context = about(run.settings, [design], figures, subject=subject, code_warnings=code_warnings, own={"games": games})
    told = [fairness(figures, design), length(figures), drama(figures), peaks(figures, design)]
    return RunDocument(
        about=context.warning_of(*warnings),
        finding=" ".join(filter(None, told)),
        figures=figures,
        lengths=run.summary.lengths,
        seat_verdict=seat_verdict(figures, design),
    )


def seat_verdict(figures: Sequence[Figure], design: Design) -> str:
    """A few words, fit for a title."""
    verdict = fairness_of(figures)
    if isinstance(verdict, Fairness):
        return _FAIRNESS[verdict]
    least, most, seat = _SIZES[verdict.least], _SIZES[verdict.most], verdict.seat
    size = f"a {least}" if least == most else f"a {least} to {most}"
    if seat is None:
        return f"some seats have {size} advantage"
    if len({repr(strategy) for strategy in design.line_up}) > 1 or len(set(design.mistakes)) > 1:
        return f"seat {seat}, playing {design.line_up[seat - 1]}, has {size} advantage"
    place = {1: "going first", design.players: "going last"}.get(seat, f"seat {seat}")
    return f"{place} is {size} advantage"


def fairness(figures: Sequence[Figure], design: Design) -> str:
    rates = of_metric(figures, "win_rate", "team_win_rate")
    games, alone = rates[0].games, len(rates) == 1
    if not games:
        return "No game finished, so we cannot tell who wins or how long it lasts."
    if not rates[0].has_enough_games:
        question = "how it goes" if alone else "whether it is fair"
        return f"With only {words.counted(games, 'finished game')} we cannot tell {question}. Play more games."
    if alone:
        score = find(figures, "score_mean", 1)
        scored = f"The mean score is {words.with_margin(score, 2)}." if score and design.players == 1 else ""
        winner = "team" if design.game.cooperative else "player"
        won = f"The {winner} wins {words.with_margin(rates[0], 1)} of the games."
        return scored if rates[0].value == 1 and not design.game.cooperative else f"{won} {scored}".strip()
    best, *_, worst = sorted(rates, key=by_value, reverse=True)
    return (
        f"Seat {best.seat} wins {words.with_margin(best, 1)} "
        f"and seat {worst.seat} {words.with_margin(worst, 1)}: {seat_verdict(figures, design)}."
    )


def length(figures: Sequence[Figure]) -> str:
    turns, minutes, long = (find(figures, metric) for metric in ("turns_mean", "minutes_mean", "turns_p95"))
    if not (turns and minutes and long):
        return ""
    if not turns.has_enough_games:
        return f"So far games last {words.with_margin(turns, 1)} turns."
    return (
        f"A game lasts {words.with_margin(turns, 1)} turns, about {rough_minutes(minutes)}; "
        f"19 in 20 are over by turn {words.with_margin(long)}."
    )


def rough_minutes(figure: Figure) -> str:
    minutes = figure.known_value
    return f"{minutes:.1f} minutes" if minutes < 3 else f"{minutes:,.0f} minutes"


def drama(figures: Sequence[Figure]) -> str:
    changes, comebacks = find(figures, "lead_changes"), find(figures, "comeback_rate")
    if not changes or not changes.has_enough_games:
        return ""
    told = f"The lead changes {words.with_margin(changes, 2)} times a game"
    if not comebacks:
        return f"{told}."
    return f"{told}, and {words.with_margin(comebacks, 1)} of games are won by someone who was behind at half-way."


def peaks(figures: Sequence[Figure], design: Design) -> str:
    highs = [(find(figures, f"{name}_peak_p99"), peak.doc) for name, peak in design.game.peaks.items()]
    told = [f"{words.with_margin(high)} {doc}" for high, doc in highs if high and high.has_enough_games]
    return f"99 games in 100 never have more than {words.listing(told)}." if told else ""
