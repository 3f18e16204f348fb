"""What the figures of one design say. Every sentence follows from the intervals."""

from collections.abc import Sequence

from simulator._analysis.fairness import camps_in
from simulator._analysis.run import Run
from simulator._measures.figures import Figure, find
from simulator._present import numbers, words
from simulator._present.documents import RunDocument
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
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
        finding=words.joined(who_wins(summary), length(figures), drama(figures), peaks(run)),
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
    told = f"At the ends of rounds, one sole leader gives way to another {numbers.told(changes)} times a game."
    if not comebacks:
        return told
    return (
        f"{told} In {numbers.told(comebacks)} of the games a winner comes from behind: they trailed after "
        "the round in which somebody got half-way to the goal."
    )


def peaks(run: Run) -> str:
    """Where games pile up at the highest value, that is a limit of the rules and not what the game would need."""
    free, capped, ceilings = [], [], run.ceilings
    for name, peak in run.summary.design.game.peaks.items():
        high = find(run.summary.figures, f"{name}_peak_p99")
        if high and high.has_enough_games and name in ceilings:
            share = numbers.told(ceilings[name])
            capped.append(f"The ceiling of {high.value:,.0f} {peak.doc} is hit in {share} of the games.")
        elif high and high.has_enough_games and high.value:
            free.append(f"{numbers.told(high)} {peak.doc}")
    return words.joined(f"In 99 games of 100 there are never more than {words.listing(free)}." if free else "", *capped)
