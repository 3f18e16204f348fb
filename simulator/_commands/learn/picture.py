"""The learning curve."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from simulator._commands.learn.words import LearnDocument
from simulator._metrics.figures import known, of_metric
from simulator._metrics.scores import SCORE_MEAN
from simulator._present import numbers, words
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, Panels

_MOST_RIVALS = 4


def curve(ax: Axes, document: LearnDocument) -> None:
    points, terms = document.curve, document.about.terms
    if not points:
        return canvas.nothing(ax, "This bot has no learning curve.")
    games = [max(int(str(point.labels["learned_from"])), 1) for point in points]
    handles = [canvas.dots(ax, games, points, joined=True)]
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(FuncFormatter(lambda count, _: numbers.fixed(count)))
    ax.xaxis.set_minor_formatter(FuncFormatter(lambda count, _: ""))
    canvas.rate_axis(ax.yaxis, points[0])
    span = f"from {numbers.told(points[0])} to {numbers.told(points[-1])}"
    if document.has_opponents and document.metric == SCORE_MEAN:
        canvas.legend(ax, handles, ["the bot as it was then"])
        title = f"Against the finished bot, its average score goes {span} as it learns"
        canvas.titled(ax, title, "Games learned from", "Score against the finished bot")
        return
    if document.has_opponents:
        share = points[-1].known_value if "team" in terms.parties else 1 / document.players
        names = ["the bot as it was then", f"fair share, {numbers.percent(share)}"]
        canvas.legend(ax, [*handles, canvas.fair_mark(ax, share)], names)
        title = f"Against the finished bot, its share of the wins goes {span} as it learns"
        canvas.titled(ax, title, "Games learned from", "Wins against the finished bot")
        return
    rivals = [
        rival for rival in known(of_metric(document.figures, document.metric)) if rival.labels["strategy"] != "learned"
    ]
    rivals = sorted(rivals, key=lambda rival: abs(rival.known_value - points[-1].known_value))[:_MOST_RIVALS]
    lines = [ax.axhline(rival.known_value, **canvas.series(at, marker="")) for at, rival in enumerate(rivals, 1)]
    names = [f"{terms.bot(rival.labels['strategy'])}, {numbers.plain(rival)}" for rival in rivals]
    canvas.legend(ax, [*handles, *lines], ["the bot as it was then", *names])
    title = f"The {terms.metric(document.metric)} goes {span} as the bot learns"
    canvas.titled(ax, title, "Games learned from", words.sentence(terms.heading(document.metric)))


def panels(document: LearnDocument, kind: str | None) -> Panels:
    return {"curve": Panel(partial(curve, document=document), 3.6)}
