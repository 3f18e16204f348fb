"""What the figures of one design say. Every sentence follows from the intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from simulator._analysis.fairness import party_rates, sides_in, win_rates
from simulator._analysis.setups import StatePart
from simulator._commands.run.doings_words import fighters_at_the_end, roles_at_work
from simulator._commands.run.figures import Run
from simulator._commands.run.setup_words import scan_told, split_told
from simulator._metrics.figures import FIGURE_COLUMNS, Figure, by_value, find, group_by, known, of_metric
from simulator._metrics.lead import COMEBACK_RATE, LEAD_CHANGES
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN, TURNS_P95
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.peaks import PEAK_P99
from simulator._metrics.places import MINUTES_OUT_MEAN
from simulator._metrics.scores import SCORE_AT_LEAST, SCORE_MEAN, SCORE_MEDIAN, SCORE_P05, SCORE_P95
from simulator._metrics.wins import SEAT_GAP, SHARED_WIN_RATE, TEAM_WIN_RATE, WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import MOST_ROWS, USUALLY_ZERO, both_ends, by_design, main_metrics, with_more
from simulator._present.document import Document, Lengths
from simulator._present.numbers import in_minutes
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.winners import leavers_told, seat_verdict, seats_of, who_wins
from simulator._present.stored import Json, Stored, if_any, row_of
from simulator._present.tables import Cells
from simulator._present.terms import Terms, spaced

_MOST_SEATS, _MOST_SETUPS = 6, 20


@dataclass(frozen=True, kw_only=True)
class RunDocument(Document):
    command = "run"
    has_games = suggests_learning = True

    lengths: Lengths
    seat_verdict: str
    sides: list[Figure]  # Where seats always win together: the win rate of each such side, labelled with its `seats`.
    scores: list[tuple[int, int]] = field(default_factory=list)  # Where they are the point: how often each came up.
    by: str = ""  # The column that tells the set-ups apart,
    by_setup: list[Figure] = field(default_factory=list)  # and their figures, which then make the table.

    def table(self) -> Sequence[Figure]:
        return self.by_setup if self.by else self.figures

    def brief_table(self) -> Cells:
        figures, terms = known(self.figures), self.about.terms
        if self.by_setup:
            return self._setups_table()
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

    def _setups_table(self) -> Cells:
        """Of too many, the two ends by who wins."""
        terms, setups = self.about.terms, group_by(self.by_setup, lambda figure: figure.labels[self.by])
        metrics = main_metrics(self.by_setup, terms)
        if SEAT_GAP in metrics:
            metrics.insert(metrics.index(SEAT_GAP), WIN_RATE)
        rows = [([spaced(value), f"{figures[0].games or 0:,}"], figures) for value, figures in setups.items()]
        if len(rows) > _MOST_SETUPS:
            rows.sort(key=lambda row: next((-rate.known_value for rate in win_rates(row[1])), 0))
        shown = both_ends(rows, _MOST_SETUPS)
        return with_more(by_design([spaced(self.by).strip(), "games"], shown, metrics, terms), len(rows) - len(shown))

    def plot_data(self) -> Json:
        whole = [*map(row_of, self.figures)] if self.by else []
        more = if_any(camps=[*map(row_of, self.sides)], scores=self.scores, by=self.by, whole=whole)
        return {"lengths": self.lengths, "seats": self.seat_verdict, **more}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        data, rows = stored.plot_data, stored.figures(stored.rows)
        by = data.get("by", "")
        return {
            "figures": stored.figures(data["whole"]) if by else rows,
            "lengths": [*map(tuple, data["lengths"])],
            "seat_verdict": data["seats"],
            "sides": stored.figures(data.get("camps", [])),
            "scores": [*map(tuple, data.get("scores", []))],
            "by": by,
            "by_setup": rows if by else [],
        }


def tell_run(run: Run, code_warnings: Sequence[str]) -> RunDocument:
    summary = run.summary
    design, figures, games = summary.design, summary.figures, summary.games
    warnings = unfinished_warnings(figures, design.max_turns)
    if run.is_always_a_tie:
        warnings.append("Every game is a tie among all seats. To name a winner, call win or declare a score.")
    if run.never_ends and not design.plan.catalogue.is_shipped(()):
        warnings.append("A game ends only when it calls win, lose or end, and only if somebody takes turns.")
    subject = subject_of_one_sample(run.settings, design, games)
    keywords = {"games": games, **({"by": run.by.name} if run.by else {})}
    context = about(run.settings, [design], figures, subject, code_warnings, keywords)
    told = [who_wins(summary), score_spread(run), length(figures), leavers_told(figures), lead_changes_told(figures)]
    setups = (
        split_told(run.setups, summary) if run.by else scan_told(run.scan) if run.scan and run.scan.lopsided else ""
    )
    column = _column_for(run.by, context.terms) if run.by else ""
    return RunDocument(
        about=context.warning_of(*warnings),
        finding="\n".join(filter(None, [words.joined(*told, peaks(run)), setups])),
        lines=doings_told(run, context.terms),
        figures=[*figures, *run.at_least, *(run.doings.figures if run.doings else ())],
        lengths=summary.lengths,
        seat_verdict=seat_verdict(summary),
        sides=[side.win_rate.labelled({"seats": seats_of(side)}) for side in sides_in(summary.sample)],
        scores=run.scores,
        by=column,
        by_setup=[figure.labelled({column: setup.value}) for setup in run.setups for figure in setup.summary.figures],
    )


def _column_for(part: StatePart, terms: Terms) -> str:
    name = part.own_name if part.seat == 1 else part.name
    return f"{name}_" if name in (*FIGURE_COLUMNS, *terms.parties) else name


def doings_told(run: Run, terms: Terms) -> list[str]:
    if not run.doings:
        return []
    summary = run.summary
    lines = roles_at_work(run.doings, terms) or fighters_at_the_end(run.doings, summary.design, summary.figures, terms)
    games = sorted({figure.games or 0 for figure in run.doings.figures})
    basis = f"from {words.counted(games[0], 'game')}{' or more' if games[1:] else ''}" if games else ""
    return [f"In an average game, {basis}:", *lines] if lines else []


def score_spread(run: Run) -> str:
    """Where the score is the point."""
    figures, design = run.summary.figures, run.summary.design
    low, middle, high = (find(figures, metric, 1) for metric in (SCORE_P05, SCORE_MEDIAN, SCORE_P95))
    if not (low and middle and high and middle.has_enough_games and run.scores[1:]):
        return ""
    if steps := [rate for rate in run.at_least if 0.01 <= rate.known_value <= 0.99]:
        told = (f"{SCORE_AT_LEAST.parts(rate.metric)['score']} in {numbers.told(rate)}" for rate in steps)
        return f"It is at least {words.listing(told)} of the games."
    whose = "The score" if design.players == 1 else "Seat 1's score"
    ends = f"from {numbers.told(low)} to {numbers.told(high)}"
    return f"{whose} lies {ends} in 9 games of 10, and is {numbers.told(middle)} in a middling one."


def length(figures: Sequence[Figure]) -> str:
    turns, minutes, long = (find(figures, metric) for metric in (TURNS_MEAN, MINUTES_MEAN, TURNS_P95))
    if not (turns and minutes and long):
        return ""
    if turns.has_enough_games and turns.value == long.value:
        return f"A game lasts {words.counted(int(turns.known_value), 'turn')}, about {in_minutes(minutes)}."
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
