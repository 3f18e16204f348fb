"""Which panels each kind of document has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, singledispatch

from matplotlib.axes import Axes

from simulator._analysis.fairness import fair_share
from simulator._analysis.luck import SKILL
from simulator._analysis.options import Standing
from simulator._analysis.sweep import varied_role
from simulator._errors import FairdiceError, unknown
from simulator._metrics.figures import Effect, Figure, Label, known, of_metric
from simulator._present.brief import exact_groups, exact_label, main_metrics
from simulator._present.documents import (
    CheckDocument,
    ChoicesDocument,
    CompareDocument,
    Document,
    ExactDocument,
    LearnDocument,
    MatchupsDocument,
    RunDocument,
    SweepDocument,
    TournamentDocument,
    TuneDocument,
)
from simulator._present.plots import canvas, changes, grids, learning, options, rankings, single
from simulator._present.sentences.mechanic import skill_move
from simulator._present.sentences.parties import party_rates, role_verdict, team_verdict


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes], None]
    height: float = 3.1  # Inches.
    is_wide: bool = False
    note: str = ""  # For the picture's footer.
    shows_a_change: bool = True  # A report leaves out those that do not.


Panels = dict[str, Panel]
_NO_GAMES = Panel(partial(canvas.nothing, why="No game finished"))
_MOST_BARS, _MOST_LINES, _MOST_SIDES = 40, 40, 4


def panels_of(document: Document, kind: str | None = None) -> list[Panel]:
    panels = _named_panels(document, kind)
    if not panels:
        raise FairdiceError(f"This result of `{document.command}` has nothing to plot. Save it as a table instead.")
    chosen = [panel for name, panel in panels.items() if kind is None or kind in (name, *name.split())]
    if not chosen and kind == "leader":
        raise FairdiceError("The leader's plot needs detail=True, and a game with progress.")
    if not chosen:
        raise unknown("plot", kind, panels)
    return chosen


@singledispatch
def _named_panels(document: Document, kind: str | None) -> Panels:
    return {}


def _always_wins(figures: Sequence[Figure]) -> bool:
    return [rate.value for rate in of_metric(figures, "win_rate")] == [1]


@_named_panels.register
def _of_run(document: RunDocument, kind: str | None) -> Panels:
    figures, players = document.figures, document.players
    panels = {"length": Panel(partial(single.length, figures=figures, histogram=document.lengths, players=players))}
    for name, metric, verdict in (("teams", "team_win_rate", team_verdict), ("roles", "role_win_rate", role_verdict)):
        if len(rates := party_rates(figures, metric)) > 1:
            draw = partial(rankings.parties, rates=rates, title=verdict(figures))
            panels[name] = Panel(draw, max(3.1, 1.5 + 0.2 * min(len(rates), rankings.MOST_PARTIES)))
    if kind or not (_always_wins(figures) or (document.about.terms.by_seat and len(panels) > 1)):
        panels["seats"] = Panel(partial(single.seats, document=document))
    if of_metric(figures, "lead_changes"):
        panels["leader"] = Panel(partial(single.leader, figures=figures))
    return panels


@_named_panels.register
def _of_learning(document: LearnDocument, kind: str | None) -> Panels:
    return {"curve": Panel(partial(learning.curve, document=document), 3.6)}


@_named_panels.register
def _of_comparison(document: CompareDocument, kind: str | None) -> Panels:
    first, *others = document.by_mechanic
    if not others:
        return _of_mechanic(document, first, kind, f"{first} " if first and kind == first else "")
    if kind in (None, "length", "seats"):
        return _overview(document)
    panels: Panels = {}
    for name in document.by_mechanic:
        panels |= _of_mechanic(document, name, kind, f"{name} ")
    return panels


def _of_mechanic(document: CompareDocument, name: str | None, kind: str | None, prefix: str) -> Panels:
    """Its main variant, and those that clearly change the length or who wins."""
    main, *others = document.main_first(name)
    sides = [main, *(side for side in others if document.moves(side).outcomes)][:_MOST_SIDES]
    height = 2.9 + 0.17 * len(sides)

    def panel(draw: Callable[..., None], *metrics: str) -> Panel:
        is_real = any(document.moves(side).effect_on(*metrics) is Effect.REAL for side in sides)
        return Panel(partial(draw, document=document, changes=sides), height, shows_a_change=is_real)

    panels = {"length": panel(changes.lengths, "turns_mean")}
    if "role" in document.about.terms.parties and not document.about.terms.by_seat:
        panels["roles"] = panel(changes.parties, "role_win_rate")
    if kind or not _always_wins(document.base.figures):
        panels["seats"] = panel(changes.seats, "win_rate", "team_win_rate")
    if document.players == 1 and of_metric(main.figures, "score_mean"):
        panels["score"] = panel(changes.scores, "score_mean")
    for event in document.views:
        if main.event in (event, None) and (main.event or len(document.by_mechanic) == 1 or kind == event):
            panels[event] = Panel(partial(changes.players_view, document=document, event=event), 3.3)
    if skill_move(document, main):
        panels["luck"] = panel(changes.luck, SKILL)
    return {f"{prefix}{own}": panel for own, panel in panels.items()}


def _overview(document: CompareDocument) -> Panels:
    sides, terms = document.largest_first[:_MOST_LINES], document.about.terms
    left_out = len(document.changes) - len(sides)
    note = f"The {left_out} variants that change least are not shown." if left_out else ""
    metrics = [metric for metric in main_metrics(document.base.figures, terms) if metric != "minutes_mean"]
    return {
        name: Panel(
            partial(changes.overview, document=document, sides=sides, metric=metric, has_names=name == "length"),
            1.5 + 0.17 * len(sides),
            note=note if name == "length" else "",
        )
        for name, metric in zip(("length", "seats"), metrics, strict=False)
    }


@_named_panels.register
def _of_sweep(document: SweepDocument, kind: str | None) -> Panels:
    terms = document.about.terms
    names, present = document.varied, dict.fromkeys(figure.metric for figure in document.figures)
    if kind and kind not in present:
        raise unknown("metric", kind, present)
    usual: list[str] = [
        metric for metric in ("turns_mean", "role_gap", "seat_gap", "team_win_rate", "score_mean") if metric in present
    ]
    usual = [metric for metric in usual if not (metric == "seat_gap" and terms.by_seat)]
    shown = document.figures
    if not kind and (role := varied_role(names, shown)):
        usual, shown = ["role_win_rate", "role_gap"], [figure for figure in shown if figure.who in (None, role)]
    panels = {}
    for metric in [kind] if kind else usual[:2]:
        figures = known(of_metric(shown, metric))
        if any(figure.seat is None for figure in figures):
            figures = [figure for figure in figures if figure.seat is None]
        if len(names) > 1:
            figures = [figure for figure in figures if figure.key == figures[0].key]
        if not figures:
            panels[metric] = _NO_GAMES
        elif len(names) == 1:
            height = 3.0 + grids.slant_height(figures, names[0], terms)
            panels[metric] = Panel(
                partial(grids.lines, figures=figures, name=names[0], terms=terms, now=document.about.settings["rules"]),
                height,
            )
        else:
            panels |= _heat_maps(document, figures, *names)
    return panels


def _heat_maps(document: SweepDocument, figures: list[Figure], across: str, up: str, *others: str) -> Panels:
    """One for each combination of the other names' values."""
    facets: dict[tuple[Label, ...], list[Figure]] = {}
    for figure in figures:
        facets.setdefault(tuple(figure.labels[name] for name in others), []).append(figure)
    terms = document.about.terms
    panels, height = Panels(), max(grids.map_height(figures, across, up, terms) + 0.2, 3.3)
    fair = _fair_shares(document) if figures[0].metric == "win_rate" and document.players > 1 else None
    for values, own in facets.items():
        facet = terms.settings(dict(zip(others, values, strict=True)))
        title = f"with {facet}, {grids.range_told(own, terms)}" if facet else grids.range_told(own, terms)
        draw = partial(
            grids.heat_map,
            figures=own,
            names=(across, up),
            title=title,
            among=figures,
            terms=terms,
            fair=fair,
            now=None if others else document.about.settings["rules"],
        )
        panels[f"{own[0].metric} {len(panels)}"] = Panel(draw, height)
    return panels


def _fair_shares(document: SweepDocument) -> Callable[[Figure], float]:
    rates: dict[tuple[Label, ...], list[Figure]] = {}
    for rate in known(of_metric(document.figures, "win_rate")):
        rates.setdefault(tuple(rate.labels.values()), []).append(rate)
    return lambda rate: fair_share(rates[tuple(rate.labels.values())])


@_named_panels.register
def _of_tournament(document: TournamentDocument, kind: str | None) -> Panels:
    rates, terms = known(of_metric(document.figures, "win_rate")), document.about.terms
    if rates and rates[0].labels["opponent"] is not None:
        height = grids.map_height(rates, "opponent", "strategy", terms) + 0.2
        return {"win_rate": Panel(partial(grids.tournament, document=document, rates=rates), height, True)}
    panels = {}
    for metric in ("team_win_rate", "win_rate", "score_mean", "turns_mean"):
        figures = [
            figure
            for figure in known(of_metric(document.figures, metric))
            if figure.seat in (None, 1) and figure.who is None
        ]
        if any(figure.value != 1 for figure in figures):
            rows = [(terms.bot(figure.labels["strategy"]), figure) for figure in figures]
            panels[metric] = Panel(partial(rankings.bars, rows=rows, label="bot", terms=terms), 1.5 + 0.35 * len(rows))
    return panels or {"win_rate": _NO_GAMES}


@_named_panels.register
def _of_matchups(document: MatchupsDocument, kind: str | None) -> Panels:
    if not document.figures:
        return {"role_win_rate": _NO_GAMES}
    height = 2.2 + 0.3 * min(len({rate.who for rate in document.figures}), 14)
    return {"role_win_rate": Panel(partial(grids.matchups, document=document), height, True)}


@_named_panels.register
def _of_choices(document: ChoicesDocument, kind: str | None) -> Panels:
    free = [line for line in document.options if line.standing is not Standing.REQUIRED]
    if not (lines := free or document.options):
        return {"worth": Panel(partial(canvas.nothing, why="No choice was put"))}
    first, *others = columns = options.columns(lines)
    left_out = len(lines) - sum(map(len, columns))
    notes = ["Required options are not shown."] if len(lines) < len(document.options) else []
    notes += [f"The {left_out} options nearest the middle are not shown."] if left_out else []
    notes += ["A dotted line marks where options of the other column belong."] if others else []
    if any(line.standing is Standing.TRAP for line in lines):
        notes.append("An option that is often and usefully taken is no trap, even if taking it at once costs much.")
    height = 2 + len(first) * (0.125 if others else 0.22)
    draw = partial(options.ranking, among=lines, terms=document.about.terms)
    panels = {
        "worth": Panel(partial(draw, lines=first, title=options.title_of(lines)), height, not others, " ".join(notes))
    }
    if others:
        panels["worth rest"] = Panel(partial(draw, lines=others[0], title="Those in between"), height)
    return panels


@_named_panels.register
def _of_exact(document: ExactDocument, kind: str | None) -> Panels:
    if document.others:
        height = 1.5 + 0.42 * len(rankings.exact_lines(document))
        return {"values": Panel(partial(rankings.exact_comparison, document=document), height, True)}
    panels, label, groups = {}, exact_label(document), exact_groups(document)
    for metric in dict.fromkeys(figure.metric for figure in document.figures):
        if rows := [(name, own) for name, own, _ in groups if own.metric == metric and own.value is not None][
            :_MOST_BARS
        ]:
            draw = partial(rankings.bars, rows=rows, label=label, terms=document.about.terms)
            panels[metric] = Panel(draw, 1 + 0.32 * len(rows), True)
    return panels


@_named_panels.register
def _of_check(document: CheckDocument, kind: str | None) -> Panels:
    panels = {}
    for metric, bounds in document.bounds.items():
        checks = [check for check in document.checks if check.figure.metric == metric]
        if checks := [check for check in checks if check.figure.value is not None]:
            panels[metric] = Panel(
                partial(rankings.checked, checks=checks, bounds=bounds, terms=document.about.terms),
                1.8 + 0.25 * min(len(checks), rankings.MOST_CHECKS),
            )
    return panels


@_named_panels.register
def _of_tune(document: TuneDocument, kind: str | None) -> Panels:
    note, terms = "Candidates that were dropped early stand at rough figures, from few games.", document.about.terms
    if not document.bounds:
        return _of_best_values(document, note)
    panels = {}
    for metric in [*document.bounds, "role_win_rate"]:
        if rows := options.before_and_after(document, metric):
            draw = partial(options.mended, rows=rows, bounds=document.bounds.get(metric, []), terms=terms)
            panels[metric] = Panel(draw, 1.9 + 0.2 * len(rows))
    if kind or not panels:
        panels["trade_off"] = Panel(partial(rankings.trade_off, document=document), 4.4, True, note)
    return panels


def _of_best_values(document: TuneDocument, note: str) -> Panels:
    tried, terms = [own for each in document.candidates for own in each.figures.values()], document.about.terms
    name, *others = tried[0].labels
    if not others:
        draw = partial(grids.lines, figures=tried, name=name, terms=terms, now={})
        return {tried[0].metric: Panel(draw, 3.4, True, note)}
    rows = [(outcome.name, outcome.figures[0]) for outcome in document.outcomes]
    return {tried[0].metric: Panel(partial(rankings.bars, rows=rows, label="values", terms=terms), 3, True)}
