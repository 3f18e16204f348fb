"""What the figures of one design say. Every sentence follows from the intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

from simulator._analysis.fairness import party_rates, sides_in
from simulator._commands.run.figures import Run
from simulator._metrics.figures import Figure, by_value, find, known, of_metric
from simulator._metrics.lead import COMEBACK_RATE, LEAD_CHANGES
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN, TURNS_P95
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.peaks import PEAK_P99
from simulator._metrics.places import MINUTES_OUT_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import SEAT_GAP, SHARED_WIN_RATE, TEAM_WIN_RATE, WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import MOST_ROWS, USUALLY_ZERO
from simulator._present.document import Document, Lengths
from simulator._present.numbers import in_minutes
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.winners import leavers_told, seat_verdict, seats_of, who_wins
from simulator._present.stored import Json, Stored, if_any, row_of
from simulator._present.tables import Cells

_MOST_SEATS = 6


@dataclass(frozen=True, kw_only=True)
class RunDocument(Document):
    command = "run"
    has_games = suggests_learning = True

    lengths: Lengths
    seat_verdict: str
    sides: list[Figure]  # Where seats always win together: the win rate of each such side, labelled with its `seats`.

    def brief_table(self) -> Cells:
        figures, terms = known(self.figures), self.about.terms
        rows = [(f"side of {side.labels['seats']} wins", side) for side in self.sides]
        parties = [*party_rates(figures, TEAM_WIN_RATE), *_extremes(party_rates(figures, ROLE_WIN_RATE), _MOST_SEATS)]
        wins = [rate for rate in of_metric(figures, WIN_RATE, TEAM_WIN_RATE, SEAT_GAP) if rate.who is None and not rows]
        if parties and len(wins) > 1:  # Then the seats' gap says enough, or they go with the parties.
            wins = [] if terms.by_seat else of_metric(wins, SEAT_GAP)
        seats = [rate for rate in wins if rate.metric != SEAT_GAP and (rate.value != 1 or len(wins) > 1)]
        rare = [rate for rate in of_metric(figures, *USUALLY_ZERO) if not (rows and rate.metric == SHARED_WIN_RATE)]
        shown = [
            *parties,
            *(of_metric(figures, ROLE_GAP) if parties else ()),
            *_extremes(seats, _MOST_SEATS),
            *of_metric(wins, SEAT_GAP),
            *(rate for rate in rare if rate.value),
            *_extremes(of_metric(figures, SCORE_MEAN), 2),
            *of_metric(figures, TURNS_MEAN, MINUTES_MEAN, MINUTES_OUT_MEAN, COMEBACK_RATE),
        ]
        events = [
            count for name in terms.events if (count := find(figures, name)) and count.value and count not in shown
        ]
        shown += events[: max(MOST_ROWS - len(shown) - len(rows), 3)]
        rows += [(terms.heading_of(figure), figure) for figure in shown]
        cells = [[name, numbers.plain(figure, 1), numbers.margin(figure, 1)] for name, figure in rows]
        return [["", "average", "give or take"], *cells] if cells else []

    def plot_data(self) -> Json:
        return {"lengths": self.lengths, "seats": self.seat_verdict, **if_any(camps=[*map(row_of, self.sides)])}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        data = stored.plot_data
        lengths, sides = [*map(tuple, data["lengths"])], stored.figures(data.get("camps", []))
        return super().fields_in(stored) | {"lengths": lengths, "seat_verdict": data["seats"], "sides": sides}


def tell_run(run: Run, code_warnings: Sequence[str]) -> RunDocument:
    summary = run.summary
    design, figures, games = summary.design, summary.figures, summary.games
    warnings = unfinished_warnings(figures, design.max_turns)
    if run.is_always_a_tie:
        warnings.append("Every game is a tie among all seats. To name a winner, call win or declare a score.")
    if run.never_ends and not design.plan.catalogue.is_shipped(()):
        warnings.append("A game ends only when it calls win, lose or end, and only if somebody takes turns.")
    subject = subject_of_one_sample(run.settings, design, games)
    context = about(run.settings, [design], figures, subject, code_warnings, {"games": games})
    return RunDocument(
        about=context.warning_of(*warnings),
        finding=words.joined(
            who_wins(summary), length(figures), leavers_told(figures), lead_changes_told(figures), peaks(run)
        ),
        figures=figures,
        lengths=summary.lengths,
        seat_verdict=seat_verdict(summary),
        sides=[side.win_rate.labelled({"seats": seats_of(side)}) for side in sides_in(summary.sample)],
    )


def length(figures: Sequence[Figure]) -> str:
    turns, minutes, long = (find(figures, metric) for metric in (TURNS_MEAN, MINUTES_MEAN, TURNS_P95))
    if not (turns and minutes and long):
        return ""
    if not turns.has_enough_games:
        return f"So far games last {numbers.told(turns)} turns."
    return (
        f"A game lasts {numbers.told(turns)} turns on average, about {in_minutes(minutes)}; "
        f"19 games in 20 are over by turn {numbers.told(long)}."
    )


def lead_changes_told(figures: Sequence[Figure]) -> str:
    changes, comebacks = find(figures, LEAD_CHANGES), find(figures, COMEBACK_RATE)
    if not changes or not changes.has_enough_games:
        return ""
    is_rare = 0 < changes.known_value < 0.2
    rarely = f", or about once in {numbers.fixed(1 / changes.known_value)} games" if is_rare else ""
    told = f"At the ends of rounds, one sole leader gives way to another {numbers.told(changes)} times a game{rarely}."
    if not comebacks:
        return told
    return (
        f"{told} In {numbers.told(comebacks)} of the games a winner comes from behind: they trailed after "
        "the round in which somebody got half-way to the goal."
    )


def peaks(run: Run) -> str:
    highs = (
        (find(run.summary.figures, PEAK_P99.name(peak=name)), peak)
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
        if high := find(run.summary.figures, PEAK_P99.name(peak=name)):
            doc = run.summary.design.game.peaks[name].doc
            ceiling = numbers.fixed(high.known_value)
            told.append(f"In {numbers.told(share)} of the games, {doc} reach their ceiling of {ceiling}.")
    return " ".join(told)


def _extremes(figures: Sequence[Figure], most: int) -> list[Figure]:
    ends = [min(figures, key=by_value), max(figures, key=by_value)] if figures else []
    return [figure for figure in figures if len(figures) <= most or figure in ends]
