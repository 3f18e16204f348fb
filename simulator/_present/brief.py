"""The small table below a finding: what matters, in the game's own words."""

import math
from collections.abc import Iterable, Sequence
from functools import singledispatch

from simulator._analysis.effects import OUTCOMES
from simulator._analysis.fairness import ties
from simulator._analysis.luck import SKILL
from simulator._analysis.sweep import varied_role
from simulator._analysis.verdicts import Verdict
from simulator._metrics.figures import (
    GAPS,
    OPTION_EFFECTS,
    Effect,
    Figure,
    Label,
    by_value,
    find,
    known,
    label_values,
    of_metric,
    with_labels,
)
from simulator._metrics.wins import TIES
from simulator._present import numbers, words
from simulator._present.documents import (
    ChangedSide,
    CheckDocument,
    CheckedFigure,
    ChoicesDocument,
    CompareDocument,
    Document,
    ExactDocument,
    LearnDocument,
    MatchupsDocument,
    OptionLine,
    ReportDocument,
    RunDocument,
    SweepDocument,
    TournamentDocument,
    TuneDocument,
)
from simulator._present.sentences.parties import party_rates
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import Terms, spaced

MOST_ROWS = 12
_MOST_SEATS, _MOST_VARIANTS, _MOST_EVENTS, _MOST_OPTIONS = 6, 8, 2, 24
_WHEN_NOTICED = (*TIES, "unfinished_rate")


@singledispatch
def brief_table(document: Document) -> Cells:
    return []


def main_metrics(figures: Sequence[Figure], terms: Terms) -> list[str]:
    """Length, balance, and the rates that are usually 0 where they are not."""
    present = {figure.metric for figure in figures}
    seats = [
        rate.seat for rate in of_metric(figures, "win_rate")
    ]  # More first seats than second ones: some play alone.
    has_losses = any(rate.value != 1 for rate in of_metric(figures, "win_rate"))
    kinds = (
        *([] if terms.by_seat else ["seat_gap"]),
        "team_win_rate",
        *(["win_rate"] if has_losses else []),
        "score_mean",
    )
    balance = [metric for metric in kinds if metric in present][:1]
    if "score_mean" in present and ("seat_gap" not in present or seats.count(1) > seats.count(2)):
        balance = list(dict.fromkeys([*balance, "score_mean"]))
    if "role_gap" in present:
        balance = ["role_gap", *(metric for metric in balance if metric != "win_rate" or not terms.by_seat)]
    noticed = {rate.metric for rate in ties(figures, terms.events)}
    noticed |= {rate.metric for rate in of_metric(figures, "unfinished_rate") if rate.value}
    return [
        *(own for own in ("turns_mean", "minutes_mean") if own in present),
        *balance,
        *(own for own in _WHEN_NOTICED if own in noticed),
    ]


def first_of(figures: Iterable[Figure], metric: str) -> Figure | None:
    """Of a metric with one figure a seat, the first seat's; likewise the first team's."""
    own = of_metric(figures, metric)
    return find(own, metric) or find(own, metric, 1) or next(iter(known(own)), None)


def by_design(
    header: Sequence[str], rows: Sequence[tuple[Sequence[str], Sequence[Figure]]], metrics: Sequence[str], terms: Terms
) -> Cells:
    """One row a design, with its labels, and one column a metric."""
    columns = [numbers.column([first_of(figures, metric) for _, figures in rows]) for metric in metrics]
    labels = zip(*(own for own, _ in rows), strict=True)
    has_seats = any(figure.seat == 2 for _, figures in rows for figure in figures)
    heads = [terms.heading(own, 1 if has_seats and own in ("win_rate", "score_mean") else None) for own in metrics]
    for at, metric in enumerate(metrics):
        if (first := first_of(rows[0][1], metric)) and first.who is not None:
            heads[at] = terms.heading_of(first)
    return side_by_side([*header, *heads], *labels, *columns)


def _with_more(cells: Cells, rows: int) -> Cells:
    return [*cells, [f"... {rows:,} more", *[""] * (len(cells[0]) - 1)]] if rows else cells


def _extremes(figures: Sequence[Figure], most: int) -> list[Figure]:
    ends = [min(figures, key=by_value), max(figures, key=by_value)] if figures else []
    return [figure for figure in figures if len(figures) <= most or figure in ends]


@brief_table.register
def _of_run(document: RunDocument) -> Cells:
    figures, terms = known(document.figures), document.about.terms
    rows = [(f"side of {camp.labels['seats']} wins", camp) for camp in document.camps]
    parties = [*party_rates(figures, "team_win_rate"), *_extremes(party_rates(figures, "role_win_rate"), _MOST_SEATS)]
    wins = (
        [] if rows else [own for own in of_metric(figures, "win_rate", "team_win_rate", "seat_gap") if own.who is None]
    )
    if parties and len(wins) > 1:  # Then the seats' gap says enough, or they go with the parties.
        wins = [] if terms.by_seat else of_metric(wins, "seat_gap")
    shown = [
        *parties,
        *of_metric(figures, "role_gap"),
        *_extremes(
            [rate for rate in wins if rate.metric != "seat_gap" and (rate.value != 1 or len(wins) > 1)], _MOST_SEATS
        ),
        *of_metric(wins, "seat_gap"),
        *(
            own
            for own in of_metric(figures, *_WHEN_NOTICED)
            if own.value and not (rows and own.metric == "shared_win_rate")
        ),
        *_extremes(of_metric(figures, "score_mean"), 2),
        *of_metric(figures, "turns_mean", "minutes_mean", "minutes_out_mean", "comeback_rate"),
    ]
    events = [own for name in terms.events if (own := find(figures, name)) and own.value and own not in shown]
    shown += events[: max(MOST_ROWS - len(shown) - len(rows), 3)]
    rows += [(terms.heading_of(figure), figure) for figure in shown]
    cells = [[name, numbers.plain(figure, 1), numbers.margin(figure, 1)] for name, figure in rows]
    return [["", "average", "give or take"], *cells] if cells else []


@brief_table.register
def _of_comparison(document: CompareDocument) -> Cells:
    if len(document.by_mechanic) > 1:
        return _variants(document)
    terms, (main, *others) = document.about.terms, document.main_first(document.changes[0].mechanic)
    sides = [main, *(side for side in others if document.moves(side).effect is Effect.REAL)][:_MOST_VARIANTS]
    rows = [([side.name], side.figures) for side in (document.base, *sides)]
    metrics = main_metrics([figure for _, figures in rows for figure in figures], terms)
    moves = document.moves(main)
    metrics += [
        move.metric
        for move in [*moves.outcomes, *moves.of(SKILL)]
        if not move.difference.seat and move.metric != "role_win_rate"
    ]
    metrics += [move.metric for move in moves.events[:_MOST_EVENTS]]
    return by_design([""], rows, list(dict.fromkeys(metrics)), terms)


def _variants(document: CompareDocument) -> Cells:
    """One row a variant, the largest effects first."""
    sides, terms = document.largest_first[:MOST_ROWS], document.about.terms
    metrics = [own for own in main_metrics(document.base.figures, terms) if own != "minutes_mean"]
    rows = [([side.name], side.figures) for side in (document.base, *sides)]
    verdicts = ["players would notice", "", *(_noticed(document, side) for side in sides)]
    cells = [[*row, own] for row, own in zip(by_design([""], rows, metrics, terms), verdicts, strict=True)]
    return _with_more(cells, len(document.changes) - len(sides))


def _noticed(document: CompareDocument, side: ChangedSide) -> str:
    moves = document.moves(side)
    if moves.outcomes or moves.side_events(side.is_absence):
        return "yes"
    return "cannot tell" if Effect.UNCLEAR in (moves.effect, moves.effect_on(*OUTCOMES)) else "hardly"


def _by_labels(figures: Sequence[Figure], names: Sequence[str], terms: Terms) -> Cells:
    """With too many designs, some at even steps."""
    points: dict[tuple[Label, ...], list[Figure]] = {}
    metrics = main_metrics(figures, terms)
    if role := varied_role(names, figures):
        metrics.insert(0, "role_win_rate")
        figures = [figure for figure in figures if figure.metric != "role_win_rate" or figure.who == role]
    for figure in figures:
        points.setdefault(tuple(figure.labels[name] for name in names), []).append(figure)
    rows = [([terms.value(*each) for each in zip(names, values, strict=True)], own) for values, own in points.items()]
    shown = rows
    if len(rows) > MOST_ROWS + 4:
        shown = [rows[round(at * (len(rows) - 1) / (MOST_ROWS - 1))] for at in range(MOST_ROWS)]
    cells = by_design([terms.name(name) for name in names], shown, metrics, terms)
    return _with_more(cells, len(rows) - len(shown))


@brief_table.register
def _of_sweep(document: SweepDocument) -> Cells:
    return _by_labels(document.figures, document.varied, document.about.terms)


@brief_table.register
def _of_report(document: ReportDocument) -> Cells:
    return _by_labels(document.figures, ["players", "mistakes"], document.about.terms)


@brief_table.register
def _of_tournament(document: TournamentDocument) -> Cells:
    figures, terms = document.figures, document.about.terms
    names, opponents = (label_values(figures, label) for label in ("strategy", "opponent"))
    if opponents == [None]:
        rows = [([terms.bot(name)], with_labels(figures, {"strategy": name})) for name in names]
        cells = by_design(["bot"], rows, main_metrics(figures, terms), terms)
    else:
        rates = {name: known(of_metric(with_labels(figures, {"strategy": name}), "win_rate")) for name in names}
        names = sorted(
            names,
            key=lambda name: (
                -min((own.known_value for own in rates[name] if own.labels["opponent"] != name), default=0)
            ),
        )[:MOST_ROWS]
        others = [[own for own in rates[name] if own.labels["opponent"] != name] for name in names]
        ends = [numbers.column([end(own, key=by_value, default=None) for own in others], 1) for end in (min, max)]
        cells = side_by_side(
            ["bot", "wins against its hardest rival", "against its easiest"], [*map(terms.bot, names)], *ends
        )
        if len(names) <= 2:
            cells = [["bot", "wins against the other"], *(row[:2] for row in cells[1:])]
    plays = ["how it plays", *(terms.bots.get(str(name), "") for name in names)]
    return [[*row, own] for row, own in zip(cells, plays, strict=True)] if any(plays[1:]) else cells


@brief_table.register
def _of_learning(document: LearnDocument) -> Cells:
    figures, terms = [own for own in document.figures if own.labels["learned_from"] is None], document.about.terms
    names = label_values(figures, "strategy")
    if not document.has_opponents:
        rows = [([terms.bot(name)], with_labels(figures, {"strategy": name})) for name in names]
        return by_design(["bot"], rows, [own for own in main_metrics(figures, terms) if own != "minutes_mean"], terms)
    rivals = [name for name in names if name != "learned"]
    ours, theirs = (
        numbers.column([find(with_labels(figures, {side: name}), "win_rate") for name in rivals], 1)
        for side in ("opponent", "strategy")
    )
    header = ["strategy", "the bot wins at a table of it", "it wins at a table of the bot"]
    return side_by_side(header, [*map(terms.bot, rivals)], ours, theirs)


@brief_table.register
def _of_matchups(document: MatchupsDocument) -> Cells:
    rates = {(rate.who, rate.labels["opponent"]): rate for rate in document.figures}
    roles = list(dict.fromkeys(role for role, _ in rates))
    if len(roles) > _MOST_VARIANTS:
        roles = sorted(roles, key=lambda role: -sum(own.known_value for (one, _), own in rates.items() if one == role))
        roles = [*roles[: _MOST_VARIANTS // 2], *roles[-_MOST_VARIANTS // 2 :]]
    cells = iter(numbers.column([rates.get((role, other)) for role in roles for other in roles]))
    rows = [[spaced(role), *(next(cells) for _ in roles)] for role in roles]
    return (
        _with_more([["wins against", *map(spaced, roles)], *rows], len({role for role, _ in rates}) - len(roles))
        if rows
        else []
    )


def options_table(lines: Sequence[OptionLine], terms: Terms) -> Cells:
    return side_by_side(
        ["", "verdict", terms.heading("worth"), "gain if forced", "offered to", "taken by", "first taken in round"],
        [line.name for line in lines],
        [str(line.standing) for line in lines],
        numbers.column([line.worth for line in lines], 1, signed=True),
        numbers.column([line.forced for line in lines], 1, signed=True),
        numbers.column([line.offered for line in lines], 0),
        numbers.column([line.picked for line in lines], 0),
        [numbers.told(line.round, 0) for line in lines],
    )


@brief_table.register
def _of_choices(document: ChoicesDocument) -> Cells:
    lines = document.options[:_MOST_OPTIONS]
    return _with_more(options_table(lines, document.about.terms), len(document.options) - len(lines)) if lines else []


def exact_label(document: ExactDocument) -> str:
    """The column that tells its rows apart."""
    return "metric" if document.columns[-1] == "games" else document.columns[-1]


def exact_groups(document: ExactDocument) -> list[tuple[str, Figure, list[float]]]:
    """A name, the figure and the other values. More than three rows with the same values share a line."""
    label, groups = exact_label(document), dict[object, list[tuple[str, Figure, list[float]]]]()
    for figure, *others in zip(document.figures, *document.others.values(), strict=True):
        name = document.about.terms.heading(figure.metric) if label == "metric" else str(figure.labels.get(label, ""))
        values = (None if value is None else round(value, 9) for value in (figure.value, *others))
        groups.setdefault((figure.metric, *values), []).append(
            (spaced(name) if label == "strategy" else name, figure, others)
        )
    return [
        row
        for own in groups.values()
        for row in ([(f"{len(own)} alike, such as {own[0][0]}", *own[0][1:])] if len(own) > 3 else own)
    ]


@brief_table.register
def _of_exact(document: ExactDocument) -> Cells:
    groups, terms = exact_groups(document)[:MOST_ROWS], document.about.terms
    if not groups:
        return []
    metrics, label = list(dict.fromkeys(figure.metric for _, figure, _ in groups)), exact_label(document)
    is_mixed = len(metrics) > 1 and label != "metric"
    cells = [[spaced(label), "exact value" if len(metrics) > 1 else terms.heading(metrics[0]), *document.others]]
    for name, figure, others in groups:
        alike = [figure, *(Figure(figure.metric, None, own, own, own, None) for own in others)]
        name += f": {terms.heading(figure.metric)}" if is_mixed else ""
        cells.append([name, *(numbers.plain(own, 2 if len(metrics) > 1 else None) for own in alike)])
    return cells


def ranges(groups: Sequence[Sequence[Figure]], signed: bool = False, decimals: int = 1) -> list[str]:
    """For each group of figures, from its least to its most."""
    cells = []
    for own in map(known, groups):
        ends = [end(own, key=by_value) for end in (min, max) if own]
        values = dict.fromkeys(numbers.plain(end, decimals, signed) for end in ends)
        loose = [end for end in ends if not numbers.is_settled(end, decimals)]
        widest = max(loose, key=lambda end: end.margin or math.inf, default=None)
        cells.append(words.joined(" to ".join(values) or "-", numbers.margin(widest, decimals) if widest else ""))
    return cells


@brief_table.register
def _of_tune(document: TuneDocument) -> Cells:
    terms, outcomes = document.about.terms, document.outcomes
    if not outcomes:  # The first files lack them.
        return _by_labels(document.figures, ["rank", *document.about.settings["vary"], "players"], terms)
    figures = [figure for outcome in outcomes for figure in outcome.figures]
    present = {figure.metric for figure in figures}
    metrics = list(dict.fromkeys([*(document.bounds or present), *main_metrics(figures, terms)]))
    decimals = {
        own: max(numbers.column_decimals(of_metric(figures, own)), int(own in (document.bounds or present)))
        for own in metrics
    }
    columns = [
        ranges([of_metric(own.figures, metric) for own in outcomes], decimals=decimals[metric]) for metric in metrics
    ]
    names = [f"{own.rank}. {own.name}" if own.rank else own.name for own in outcomes]
    return side_by_side(["", *map(terms.heading, metrics)], names, *columns)


@brief_table.register
def _of_check(document: CheckDocument) -> Cells:
    """One row a target, over all tables."""
    terms, groups = document.about.terms, dict[str, list[CheckedFigure]]()
    for check in document.checks:
        groups.setdefault(check.figure.metric, []).append(check)
    found = ranges([[check.figure for check in own] for own in groups.values()], document.is_paired)
    cells = [["", "target", "change found" if document.is_paired else "found", "checks passed"]]
    for (metric, own), values in zip(groups.items(), found, strict=True):
        passed = sum(check.verdict is Verdict.PASS for check in own)
        target = own[0].target.replace("%", "") if metric in (*GAPS, *OPTION_EFFECTS) else own[0].target
        cells.append([terms.heading(metric), target, values, f"{passed} of {len(own)}"])
    return cells if groups else []
