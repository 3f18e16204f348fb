"""What a report concludes from its parts: what would be fairer, and is each change needed?"""

from collections.abc import Mapping, Sequence

from simulator._analysis.effects import Deltas, judged, unpaired
from simulator._analysis.summary import Summary
from simulator._analysis.targets import targeted
from simulator._analysis.verdicts import NOTICEABLE_RATE, Verdict
from simulator._commands.report.figures import Report
from simulator._metrics.figures import Figure, Label, by_value, known, of_metric, with_labels
from simulator._metrics.length import UNFINISHED_RATE
from simulator._metrics.wins import SEAT_GAP, TIES


def fairest_tried(report: Report) -> tuple[Mapping[str, Label], Deltas] | None:
    """The point of the study's sweeps with the smallest gap, if that is clearly smaller, and what it does."""
    main, before = report.main, report.main_run(report.main.players).summary.figures
    sweeps = [sweep for sweep in report.sweeps if all(map(main.plan.option, sweep.names)) and main.are_seats_alike]
    gaps = [(gap, sweep) for sweep in sweeps for gap in known(of_metric(sweep.figures, SEAT_GAP))]
    points = [(gap, with_labels(sweep.figures, gap.labels)) for gap, sweep in gaps]
    # Where fewer games have one winner, the gap shrinks by itself.
    sound = [(gap, after) for gap, after in points if _undecided(after) < _undecided(before) + NOTICEABLE_RATE]
    if not sound:
        return None
    gap, after = min(sound, key=lambda point: point[0].known_value)
    deltas = Deltas(before, after, judged(unpaired(before, after), len(gaps)))
    delta = deltas.largest(SEAT_GAP)
    return (gap.labels, deltas) if delta and delta.is_real and delta.difference.known_value < 0 else None


def _undecided(figures: Sequence[Figure]) -> float:
    return sum(map(by_value, known(of_metric(figures, *TIES, UNFINISHED_RATE))))


def proposed(report: Report) -> dict[str, dict[int, object]]:
    study = report.study
    names = [name for name, option in study.changed_options.items() if not option._is_file]
    return {name: {count: study.plan(count).value_of(name) for count in study.players} for name in names}


def target_verdicts(report: Report, summaries: Sequence[Summary]) -> list[tuple[str, Verdict]]:
    bounds = report.study.bounds
    figures = known(figure for summary in summaries for figure in targeted(summary.figures, bounds))
    return [(figure.metric, bounds[figure.metric].verdict(figure)) for figure in figures]


def missed_targets(report: Report, summaries: Sequence[Summary]) -> list[str]:
    """The metrics that clearly miss."""
    missed = (metric for metric, verdict in target_verdicts(report, summaries) if verdict is Verdict.FAIL)
    return list(dict.fromkeys(missed))


def each_is_needed(report: Report) -> bool:
    undone = report.undone
    return undone.keys() == proposed(report).keys() and all(
        missed_targets(report, summaries) for summaries in undone.values()
    )
