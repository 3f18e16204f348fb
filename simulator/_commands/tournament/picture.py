"""Each strategy's wins against each other one, or its figures alone."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes

from simulator._commands.tournament.words import TournamentDocument
from simulator._metrics.figures import Figure, known, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import NO_WINNER_RATE, TEAM_WIN_RATE, WIN_RATE
from simulator._present import numbers
from simulator._present.plots import grids
from simulator._present.plots.grids import heat_map
from simulator._present.plots.panels import NO_GAMES, Panel, Panels


def panels(document: TournamentDocument, kind: str | None) -> Panels:
    rates, terms = known(of_metric(document.figures, WIN_RATE)), document.about.terms
    if rates and rates[0].labels["opponent"] is not None:
        height = grids.map_height(rates, "opponent", "strategy", terms) + 0.2
        if scores := known(of_metric(document.figures, SCORE_MEAN)):
            return {SCORE_MEAN: Panel(partial(mean_scores, document=document, scores=scores), height, True)}
        return {WIN_RATE: Panel(partial(tournament, document=document, rates=rates), height, True)}
    found, firsts = {}, [figure for figure in document.figures if figure.seat in (None, 1) and figure.who is None]
    for metric in (TEAM_WIN_RATE, WIN_RATE, SCORE_MEAN, TURNS_MEAN):
        figures = known(of_metric(firsts, metric))
        if any(figure.value != 1 for figure in figures):
            rows = [(terms.bot(figure.labels["strategy"]), figure) for figure in figures]
            found[metric] = Panel(partial(grids.ranking, rows=rows, label="bot", terms=terms), 1.5 + 0.35 * len(rows))
    return found or {WIN_RATE: NO_GAMES}


def mean_scores(ax: Axes, document: TournamentDocument, scores: Sequence[Figure]) -> None:
    title = f"What one bot scores among others: darker is more{', and less is better' * document.lowest_score_wins}"
    heat_map(ax, scores, ("opponent", "strategy"), title, scores, document.about.terms)
    ax.invert_yaxis()


def tournament(ax: Axes, document: TournamentDocument, rates: Sequence[Figure]) -> None:
    nobody = {tuple(rate.labels.values()): rate.known_value for rate in of_metric(document.figures, NO_WINNER_RATE)}

    def fair(rate: Figure) -> float:
        return (1 - nobody.get(tuple(rate.labels.values()), 0)) / document.players

    shares = {numbers.percent(fair(rate)) for rate in rates}
    share = f"the {min(shares)} of luck alone" if len(shares) == 1 else "a fair share of the games that anybody wins"
    title = f"How often one bot wins among others: blue is above {share}, red below"
    heat_map(ax, rates, ("opponent", "strategy"), title, rates, document.about.terms, fair)
    ax.invert_yaxis()
