"""The options of a game's choices, ranked."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from simulator._commands.choices.document import ChoicesDocument, OptionLine, by_cost, has_costs
from simulator._commands.choices.findings import FLAW_WORDS
from simulator._commands.choices.verdicts import EXEMPT, FLAWS, OptionVerdict
from simulator._metrics.figures import Unit, by_value
from simulator._present import numbers, words
from simulator._present.plots import canvas
from simulator._present.plots.canvas import BLUE, GREY, INK, PALE
from simulator._present.plots.panels import Panel, Panels
from simulator._present.terms import UNIT_NAMES, Terms

ONE_COLUMN, MOST_LINES = 36, 100
_LOOKS: dict[OptionVerdict, canvas.Style] = {
    OptionVerdict.DOMINANT: {"facecolor": "#F3B88C", "edgecolor": "#D55E00", "hatch": "////"},
    OptionVerdict.TRAP: {"facecolor": "#EBC9DC", "edgecolor": "#A04A7C", "hatch": "xxxx"},
}
_USUAL: canvas.Style = {"facecolor": PALE, "edgecolor": BLUE}


def columns(lines: Sequence[OptionLine]) -> list[list[OptionLine]]:
    """One column by cost and worth, or two by worth. Of two, the first has the flawed options and the extremes."""
    by_worth = sorted(lines, key=lambda line: -line.worth.known_value)
    if len(lines) <= ONE_COLUMN:
        return [by_cost(by_worth)]
    inward = {line.name: min(at, len(lines) - 1 - at) for at, line in enumerate(by_worth)}
    shown = sorted(lines, key=lambda line: (line.verdict not in FLAWS, inward[line.name]))[:MOST_LINES]
    half = (len(shown) + 1) // 2
    return [[line for line in by_worth if line in part] for part in (shown[:half], shown[half:])]


def title_of(lines: Sequence[OptionLine]) -> str:
    told, noun = [], "card" if has_costs(lines) else "option"
    for flaw, (one, several) in FLAW_WORDS.items():
        if names := [line.name for line in lines if line.verdict is flaw]:
            many = f"{len(names)} {noun}s" if names[2:] else " and ".join(names)
            told.append(f"{many} {several if names[1:] else one}")
    is_clear = all(line.verdict is not OptionVerdict.UNCLEAR for line in lines)
    return "; ".join(told) or f"No {noun} is {'' if is_clear else 'shown to be '}dominant, a trap or unused"


def ranking(ax: Axes, lines: Sequence[OptionLine], among: Sequence[OptionLine], title: str, terms: Terms) -> None:
    is_dense, places, worths = len(among) > ONE_COLUMN, range(len(lines)), [line.worth for line in lines]
    size = 6.5 if is_dense else 8.5
    for place, line in enumerate(lines):
        ax.barh(place, line.worth.known_value, 0.7, linewidth=0.6, **_LOOKS.get(line.verdict, _USUAL))
    ax.errorbar([*map(by_value, worths)], places, xerr=canvas.errors(worths), fmt="none", ecolor=INK, lw=0.9)
    forced = [line.forced for line in lines]
    marks = ax.errorbar(
        [gain.known_value for gain in forced], [place + 0.22 for place in places], xerr=canvas.errors(forced),
        fmt="D", markersize=size * 0.45, markerfacecolor="white", color=GREY, lw=0.6,
    )  # fmt: skip
    ax.axvline(0, color=GREY, linewidth=0.8)
    shows_costs = has_costs(lines) and not is_dense
    for place, (upper, lower) in enumerate(pairwise(lines)):
        between = (lower.worth.known_value < other.worth.known_value < upper.worth.known_value for other in among)
        if upper.cost != lower.cost if shows_costs else any(between):
            ax.axhline(place + 0.5, color=GREY, linestyle=":", linewidth=0.8)
    figures = [figure for line in among for figure in (line.worth, line.forced)]
    ends = [end or 0 for figure in figures for end in (figure.low, figure.high, figure.value)]
    room = (max(*ends, 0) - min(*ends, 0)) * 0.04 or 0.01
    ax.set_xlim(min(*ends, 0) - room, max(*ends, 0) + room)
    canvas.value_axis(ax, worths[0], 5)
    ax.grid(axis="x", alpha=0.25)

    width = 22 if is_dense else 34
    costs = [f" (costs {line.cost:g})" if shows_costs and line.cost is not None else "" for line in lines]
    names = [words.abridged(line.name, width - len(cost)) + cost for line, cost in zip(lines, costs, strict=True)]
    ax.set_yticks(places, [*map(canvas.text, names)], fontsize=size)
    ax.set_ylim(len(lines) - 0.4, -0.6)
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(places, [_remark(line) for line in lines], fontsize=size)
    beside.spines["right"].set_visible(False)
    beside.tick_params(length=0)
    beside.set_ylabel("Players who take it", fontsize=8)
    for line, *labels in zip(lines, ax.get_yticklabels(), beside.get_yticklabels(), strict=True):
        for label in labels if line.verdict in FLAWS else ():
            label.set_fontweight("bold")
    indent = max(map(words.width, names)) * 2 // 3 + 8
    handles: list[Artist] = [Patch(**_USUAL), marks[0]]
    canvas.legend(ax, handles, ["worth: lost without it", "gained if forced to take it"], indent)
    canvas.titled(ax, title, UNIT_NAMES[Unit(terms.unit)], "", indent)


def _remark(line: OptionLine) -> str:
    remark = "" if line.verdict is OptionVerdict.USEFUL else f" · {line.verdict}"
    return numbers.plain(line.picked, 0) + remark


def panels(document: ChoicesDocument, kind: str | None) -> Panels:
    free = [line for line in document.options if line.verdict not in (*EXEMPT, OptionVerdict.NOT_TESTED)]
    if not (lines := free or document.options):
        return {"worth": Panel(partial(canvas.nothing, why="No choice was put"))}
    first, *others = shown = columns(lines)
    left_out = len(lines) - sum(map(len, shown))
    kinds = dict.fromkeys(str(line.verdict) for line in document.options if line not in lines)
    notes = [f"Options that are {words.listing(kinds, 'or')} are not shown."] if kinds else []
    notes += [f"The {left_out} options nearest the middle are not shown."] if left_out else []
    notes += ["A dotted line marks where options of the other column belong."] if others else []
    if any(line.verdict is OptionVerdict.TRAP for line in lines):
        notes.append("An option that is often and usefully taken is no trap, even if taking it at once costs much.")
    height = 2 + len(first) * (0.125 if others else 0.22)
    draw = partial(ranking, among=lines, terms=document.about.terms)
    found = {
        "worth": Panel(
            partial(draw, lines=first, title=title_of(lines)), height, not others, " ".join(notes), len(lines) > 1
        )
    }
    if others:
        found["worth rest"] = Panel(partial(draw, lines=others[0], title="Those in between"), height)
    return found
