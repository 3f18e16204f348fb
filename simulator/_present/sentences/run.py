"""What the figures of one design say. Every sentence follows from the intervals."""

from collections.abc import Sequence

from simulator._analysis.fairness import camps_in
from simulator._analysis.run import Run
from simulator._metrics.figures import Figure, find
from simulator._present import numbers, words
from simulator._present.documents import RunDocument
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.parties import leavers_told
from simulator._present.sentences.winners import seat_verdict, seats_of, who_wins


def tell_run(run: Run, code_warnings: Sequence[str]) -> RunDocument:
    summary = run.summary
    design, figures, games = summary.design, summary.figures, summary.games
    warnings = unfinished_warnings(figures, design.max_turns)
    if run.is_always_a_tie:
        warnings.append("Every game is a tie among all seats. To name a winner, call win or declare a score.")
    if run.never_ends and not design.plan.catalogue.is_shipped(()):
        warnings.append("A game ends only when it calls win, lose or end, and only if somebody takes turns.")
    subject = subject_of_one_sample(run.settings, design, games)
    context = about(run.settings, [design], figures, subject=subject, code_warnings=code_warnings, own={"games": games})
    return RunDocument(
        about=context.warning_of(*warnings),
        finding=words.joined(who_wins(summary), length(figures), leavers_told(figures), drama(figures), peaks(run)),
        figures=figures,
        lengths=summary.lengths,
        seat_verdict=seat_verdict(summary),
        camps=[camp.win_rate.labelled({"seats": seats_of(camp)}) for camp in camps_in(summary.sample)],
    )


def length(figures: Sequence[Figure]) -> str:
    turns, minutes, long = (find(figures, metric) for metric in ("turns_mean", "minutes_mean", "turns_p95"))
    if not (turns and minutes and long):
        return ""
    if not turns.has_enough_games:
        return f"So far games last {numbers.told(turns)} turns."
    return (
        f"A game lasts {numbers.told(turns)} turns on average, about {in_minutes(minutes)}; "
        f"19 games in 20 are over by turn {numbers.told(long)}."
    )


def in_minutes(figure: Figure) -> str:
    told = numbers.told(figure)
    return f"{told} minute" if told == "1" else f"{told} minutes"


def drama(figures: Sequence[Figure]) -> str:
    changes, comebacks = find(figures, "lead_changes"), find(figures, "comeback_rate")
    if not changes or not changes.has_enough_games:
        return ""
    rarely = f", or about once in {1 / changes.known_value:,.0f} games" if 0 < changes.known_value < 0.2 else ""
    told = f"At the ends of rounds, one sole leader gives way to another {numbers.told(changes)} times a game{rarely}."
    if not comebacks:
        return told
    return (
        f"{told} In {numbers.told(comebacks)} of the games a winner comes from behind: they trailed after "
        "the round in which somebody got half-way to the goal."
    )


def peaks(run: Run) -> str:
    highs = (
        (find(run.summary.figures, f"{name}_peak_p99"), peak)
        for name, peak in run.summary.design.game.peaks.items()
        if name not in run.ceilings
    )
    told = [f"{numbers.told(high)} {peak.doc}" for high, peak in highs if high and high.value and high.has_enough_games]
    if not told:
        return ceilings(run)
    others = f"; the same goes for {words.listing(told[1:])}" if told[1:] else ""
    return words.joined(f"In 99 games of 100 there are never more than {told[0]}{others}.", ceilings(run))


def ceilings(run: Run) -> str:
    """Where games pile up at the highest value, that is a limit of the rules and not what the game would need."""
    told = []
    for name, share in run.ceilings.items():
        if high := find(run.summary.figures, f"{name}_peak_p99"):
            doc = run.summary.design.game.peaks[name].doc
            told.append(f"In {numbers.told(share)} of the games, {doc} reach their ceiling of {high.value:,.0f}.")
    return " ".join(told)
