"""Lines over one varied name, and heat maps over several."""

from collections.abc import Callable
from functools import partial

from simulator._analysis.fairness import fair_share
from simulator._analysis.grid import varied_role
from simulator._commands.sweep.words import SweepDocument
from simulator._errors import unknown
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Figure, group_by, known, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, WIN_RATE
from simulator._present.plots import grids
from simulator._present.plots.panels import NO_GAMES, Panel, Panels


def panels(document: SweepDocument, kind: str | None) -> Panels:
    terms, rules = document.about.terms, document.about.settings["rules"]
    names, present = document.varied, dict.fromkeys(figure.metric for figure in document.figures)
    if kind and kind not in present:
        raise unknown("metric", kind, present)
    usual = [TURNS_MEAN, ROLE_GAP, SEAT_GAP, TEAM_WIN_RATE, SCORE_MEAN]
    usual = [metric for metric in usual if metric in present and not (metric == SEAT_GAP and terms.by_seat)]
    shown = document.figures
    if not kind and (role := varied_role(names, shown)):
        usual, shown = [ROLE_WIN_RATE, ROLE_GAP], [figure for figure in shown if figure.who in (None, role)]
    found = {}
    for metric in [kind] if kind else [*usual[:2], *(each for each in FEEL_METRICS if each in present)]:
        figures = known(of_metric(shown, metric))
        if any(figure.seat is None for figure in figures):
            figures = [figure for figure in figures if figure.seat is None]
        if len(names) > 1:
            figures = [figure for figure in figures if figure.key == figures[0].key]
        if not figures:
            found[metric] = NO_GAMES
        elif len(names) == 1:
            draw = partial(grids.lines, figures=figures, name=names[0], terms=terms, now=rules)
            found[metric] = Panel(draw, 3.0 + grids.slant_height(figures, names[0], terms))
        else:
            found |= _heat_maps(document, figures, *names)
    return found


def _heat_maps(document: SweepDocument, figures: list[Figure], across: str, up: str, *others: str) -> Panels:
    """One heat map for each combination of the other names' values."""
    facets = group_by(figures, lambda figure: tuple(figure.labels[name] for name in others))
    terms = document.about.terms
    found, height = Panels(), max(grids.map_height(figures, across, up, terms) + 0.2, 3.3)
    fair = _fair_shares(document) if figures[0].metric == WIN_RATE and document.players > 1 else None
    now = None if others else document.about.settings["rules"]
    heat_map = partial(grids.heat_map, names=(across, up), among=figures, terms=terms, fair=fair, now=now)
    for values, shown in facets.items():
        facet = terms.settings(dict(zip(others, values, strict=True)))
        title = f"with {facet}, {grids.range_told(shown, terms)}" if facet else grids.range_told(shown, terms)
        found[f"{shown[0].metric} {len(found)}"] = Panel(partial(heat_map, figures=shown, title=title), height)
    return found


def _fair_shares(document: SweepDocument) -> Callable[[Figure], float]:
    rates = group_by(known(of_metric(document.figures, WIN_RATE)), lambda rate: tuple(rate.labels.values()))
    return lambda rate: fair_share(rates[tuple(rate.labels.values())])
