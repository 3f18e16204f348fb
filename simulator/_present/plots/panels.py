"""Which panels each kind of document has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, singledispatch

from matplotlib.axes import Axes

from simulator._errors import FairdiceError, unknown
from simulator._measures.figures import Effect, Figure, Label, known, of_metric
from simulator._present import words
from simulator._present.documents import (
    ChangedSide,
    CheckDocument,
    CompareDocument,
    Document,
    ExactDocument,
    RunDocument,
    SweepDocument,
    TournamentDocument,
    TuneDocument,
)
from simulator._present.plots import canvas, grids, rankings, single


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes], None]
    height: float = 3.1  # Inches.
    is_wide: bool = False
    note: str = ""  # For the picture's footer.


Panels = dict[str, Panel]
_NO_GAMES = Panel(partial(canvas.nothing, why="No game finished"))
_MOST_BARS = 40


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
    if kind or not _always_wins(figures):
        panels["seats"] = Panel(partial(single.seats, figures=figures, verdict=document.seat_verdict))
    if of_metric(figures, "lead_changes"):
        panels["leader"] = Panel(partial(single.leader, figures=figures, players=players))
    return panels


def _largest_move(changes: Sequence[ChangedSide], what: str, *metrics: str) -> str:
    moves = [
        (move, side.opening)
        for side in changes
        for move in of_metric(side.differences, *metrics)
        if move.effect in (Effect.REAL, Effect.SMALL)
    ]
    if not moves:
        return f"No change in {what} beyond noise"
    move, opening = max(moves, key=lambda pair: abs(pair[0].known_value))
    return f"{opening}, {words.moved(move, brief=True)}"


@_named_panels.register
def _of_comparison(document: CompareDocument, kind: str | None) -> Panels:
    base, panels = document.base, {}
    for mechanic, changes in document.by_mechanic.items():
        sides, height = [base, *changes], 3.0 + 0.17 * (1 + len(changes))
        prefix = f"{mechanic} " if len(document.by_mechanic) > 1 else ""
        title = _largest_move(changes, "length", "turns_mean")
        draw = partial(single.lengths, sides=sides, title=title, players=document.players)
        panels[f"{prefix}length"] = Panel(draw, height)
        if kind or not _always_wins(base.figures):
            title = _largest_move(changes, "win rates", "win_rate", "team_win_rate")
            panels[f"{prefix}seats"] = Panel(partial(single.seats_side_by_side, sides=sides, title=title), height)
    for event, doc in document.views.items():
        panels[event] = Panel(partial(single.players_view, figures=base.figures, event=event, doc=doc), 2.7)
    return panels


@_named_panels.register
def _of_sweep(document: SweepDocument, kind: str | None) -> Panels:
    names, present = document.varied, dict.fromkeys(figure.metric for figure in document.figures)
    if kind and kind not in present:
        raise unknown("metric", kind, present)
    usual = [metric for metric in ("turns_mean", "seat_gap", "team_win_rate", "score_mean") if metric in present]
    panels = {}
    for metric in [kind] if kind else usual[:2]:
        figures = known(of_metric(document.figures, metric))
        if any(figure.seat is None for figure in figures):
            figures = [figure for figure in figures if figure.seat is None]
        elif len(names) > 1:
            figures = [figure for figure in figures if figure.seat == 1]
        if not figures:
            panels[metric] = _NO_GAMES
        elif len(names) == 1:
            height = 2.8 + grids.slant_height(figures, names[0])
            panels[metric] = Panel(partial(grids.lines, figures=figures, name=names[0]), height)
        else:
            panels |= _heat_maps(figures, *names)
    return panels


def _heat_maps(figures: list[Figure], across: str, up: str, *others: str) -> Panels:
    """One for each combination of the other names' values."""
    facets: dict[tuple[Label, ...], list[Figure]] = {}
    for figure in figures:
        facets.setdefault(tuple(figure.labels[name] for name in others), []).append(figure)
    panels, height = {}, max(grids.map_height(figures, across, up), 3.1)
    for values, own in facets.items():
        facet = words.assignments(dict(zip(others, values, strict=True)))
        title = f"with {facet}, {grids.range_told(own)}" if facet else grids.range_told(own)
        draw = partial(grids.heat_map, figures=own, across=across, up=up, title=title, among=figures)
        panels[f"{own[0].metric} {facet}".strip()] = Panel(draw, height)
    return panels


@_named_panels.register
def _of_tournament(document: TournamentDocument, kind: str | None) -> Panels:
    rates = known(of_metric(document.figures, "win_rate"))
    if rates and rates[0].labels["opponent"] is not None:
        height = grids.map_height(rates, "opponent", "strategy") + 0.4
        return {"win_rate": Panel(partial(grids.tournament, rates=rates, players=document.players), height, True)}
    panels = {}
    for metric in ("team_win_rate", "win_rate", "score_mean", "turns_mean"):
        figures = [figure for figure in known(of_metric(document.figures, metric)) if figure.seat in (None, 1)]
        if any(figure.value != 1 for figure in figures):
            panels[metric] = Panel(partial(rankings.bars, figures=figures, label="strategy"), 1.3 + 0.35 * len(figures))
    return panels or {"win_rate": _NO_GAMES}


@_named_panels.register
def _of_exact(document: ExactDocument, kind: str | None) -> Panels:
    if document.others:
        height = 1.5 + 0.42 * len(rankings.exact_groups(document))
        return {"values": Panel(partial(rankings.exact_comparison, document=document), height, True)}
    panels, label = {}, rankings.exact_label(document)
    for metric in dict.fromkeys(figure.metric for figure in document.figures):
        if figures := known(of_metric(document.figures, metric))[:_MOST_BARS]:
            panels[metric] = Panel(partial(rankings.bars, figures=figures, label=label), 1 + 0.32 * len(figures), True)
    return panels


@_named_panels.register
def _of_check(document: CheckDocument, kind: str | None) -> Panels:
    panels = {}
    for metric, bounds in document.bounds.items():
        checks = [check for check in document.checks if check.figure.metric == metric]
        if checks := [check for check in checks if check.figure.value is not None]:
            panels[metric] = Panel(partial(rankings.checked, checks=checks, bounds=bounds), 1.6 + 0.25 * len(checks))
    return panels


@_named_panels.register
def _of_tune(document: TuneDocument, kind: str | None) -> Panels:
    note = "Candidates that were dropped early stand at rough figures, from few games."
    return {"trade_off": Panel(partial(rankings.trade_off, document=document), 4.4, True, note)}
