"""What each role of a team does and suffers, and how a party's fighters end up."""

from collections.abc import Sequence

from simulator._analysis.doings import CHANGE_MEAN, END_MEAN, OTHERS, Doings
from simulator._metrics.figures import Figure, by_value, group_by
from simulator._model.design import Design
from simulator._present import numbers, words
from simulator._present.terms import Terms, is_plural, spaced

_MOST_CHANGES, _MOST_ENDS, _MOST_LINES = 2, 4, 8


def _most_telling(figures: Sequence[Figure], most: int) -> list[str]:
    """The metrics in which the roles differ most surely."""

    def contrast(alike: list[Figure]) -> float:
        values = [*map(by_value, alike)]
        return (max(values) - min(values)) / max(figure.margin or 1 for figure in alike)

    by_metric = group_by(figures, lambda figure: figure.metric)
    chosen = sorted(by_metric, key=lambda metric: -contrast(by_metric[metric]))[:most]
    return [metric for metric in by_metric if metric in chosen]


def _changed(change: Figure, terms: Terms) -> str:
    state = CHANGE_MEAN.parts(change.metric)["state"]
    owner, _, rest = state.partition("_")
    return f"the others' {terms.event(rest)}" if owner == OTHERS and rest else f"“{terms.event(state)}”"


def _does(changes: Sequence[Figure], terms: Terms) -> str:
    told = []
    for change in (each for each in changes if each.lowest > 0 or each.highest < 0):
        verb, size = ("raises", change) if change.known_value > 0 else ("lowers", change.scaled(-1))
        told.append(f"{verb} {_changed(change, terms)} by {numbers.told(size)}")
    if told:
        return f"{words.listing(told)} on its turns"
    names = words.listing((_changed(change, terms) for change in changes), "or")
    return f"has no clear effect on {names}" if any(each.value for each in changes) else f"does nothing to {names}"


def _amount(end: Figure, state: str, terms: Terms) -> str:
    doc = terms.event(state)
    is_counted = is_plural(doc) or (terms.events.get(state) and doc.endswith("s"))
    return f"{numbers.told(end)} {doc}" if is_counted else f"{doc} {numbers.told(end)}"


def roles_at_work(doings: Doings, terms: Terms) -> list[str]:
    """A line for each role, for an average game."""
    ends = [end for end in doings.ends if end.who]
    events = [end for end in ends if END_MEAN.parts(end.metric)["state"] in terms.events]
    shown = _most_telling(doings.changes, _MOST_CHANGES) + _most_telling(events, _MOST_ENDS // 2 + 1)
    shown += list(dict.fromkeys(end.metric for end in ends if end not in events))[: _MOST_ENDS // 2]
    lines = []
    for role, figures in group_by([*doings.changes, *ends], lambda figure: figure.who).items():
        changes = [each for each in figures if each.metric in shown and CHANGE_MEAN.parts(each.metric)]
        last = [
            (each, parts["state"])
            for each in figures
            if each.metric in shown and (parts := END_MEAN.parts(each.metric))
        ]
        kept = words.listing(_amount(end, name, terms) for end, name in last if end.value and name not in terms.events)
        tally = words.listing(_amount(end, name, terms) for end, name in last if name in terms.events)
        told = [
            _does(changes, terms) if changes else "",
            f"ends with {kept}" if kept else "",
            f"has a tally of {tally}" if tally else "",
        ]
        lines += [f"{words.sentence(spaced(role))} {'; it '.join(filter(None, told))}."] if any(told) else []
    return lines[:_MOST_LINES]


def fighters_at_the_end(doings: Doings, design: Design, figures: Sequence[Figure], terms: Terms) -> list[str]:
    """A line for each record of a list, with its own events."""
    by_metric = {figure.metric: figure for figure in (*figures, *doings.ends) if not (figure.seat or figure.who)}
    told: dict[str, list[str]] = {}
    for cell in design.layout.shown if any(not end.who for end in doings.ends) else ():
        owner, name = cell.name.removesuffix(f"_{cell.leaf.name}"), cell.leaf.name
        end = by_metric.get(cell.name if cell.leaf.is_event else END_MEAN.name(state=cell.name))
        if end and end.value is not None and owner != cell.name and cell.seat in (None, 1):
            told.setdefault(owner, []).append(_amount(end, name, terms))
    lines = [f"“{spaced(owner)}” ends with {words.listing(amounts[:_MOST_ENDS])}." for owner, amounts in told.items()]
    return lines if len(lines) <= _MOST_LINES else []
