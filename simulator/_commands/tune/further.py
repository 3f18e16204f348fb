"""What `tune` adds to its finding: what its fix does to the cards, and with no fix, what else to vary."""

from collections.abc import Iterator

from simulator._analysis.targets import bounds_of, targeted
from simulator._analysis.verdicts import Verdict
from simulator._commands.choices.findings import amount
from simulator._commands.tune.figures import Tuning
from simulator._metrics.figures import known, of_metric
from simulator._metrics.options import WORTH
from simulator._model.design import is_cell
from simulator._present import numbers, words
from simulator._present.terms import UNIT_NAMES, Terms

_MOST_CARDS, _MOST_NAMES = 4, 4


def effects_on_cards(tuning: Tuning) -> list[str]:
    trial, told = tuning.best[0].trials[0], list[str]()
    before = {figure.key: figure for figure in known(of_metric(tuning.in_force.get(trial.table, []), WORTH))}
    pairs = [(before[after.key], after) for after in known(of_metric(trial.confirmed, WORTH)) if after.key in before]
    moved = [(old, new) for old, new in pairs if new.lowest > old.highest or new.highest < old.lowest]
    for old, new in sorted(moved, key=lambda pair: -abs(pair[0].known_value - pair[1].known_value))[:_MOST_CARDS]:
        assert new.offer
        unit = "" if told else f" {UNIT_NAMES[new.offer.unit]}"
        told.append(f"{new.offer.option} is worth {amount(new)}{unit} instead of {amount(old)}")
    picks = [
        f"{delta.after.offer.option} by {numbers.told(delta.after)} instead of {numbers.told(delta.before)}"
        for delta in tuning.picks[:_MOST_CARDS]
        if delta.after.offer
    ]
    lines = [f"Then {words.listing(told)}."] if told else []
    return lines + ([f"Cards that are then taken by more or fewer players: {words.listing(picks)}."] if picks else [])


def what_else_to_vary(tuning: Tuning, terms: Terms) -> list[str]:
    """Where the nearest miss surely fails."""
    best, plan, axes = tuning.best[0], tuning.space.plan, tuning.space.axes
    if best.verdict is not Verdict.FAIL:
        return []
    values, told = next(iter(best.values.values())), []
    numeric = {name: [each for each in given if isinstance(each, int | float)] for name, given in axes.items()}
    ends = {name: (min(given), max(given)) for name, given in numeric.items() if given[2:]}
    at_an_end = [name for name in ends if values[name] in ends[name] and values[name] != plan.value_of(name)]
    if at_an_end:
        names = words.short_listing([f"the {terms.name(name)}" for name in at_an_end], _MOST_NAMES)
        told.append(f"Widen the range for {names}, which {'are' if at_an_end[1:] else 'is'} at an end of it.")
    if others := list(_not_varied(tuning))[:_MOST_NAMES]:
        told.append(f"{'Or vary' if told else 'Vary'} more than this, such as {words.listing(others, 'or')}.")
    return [words.joined(*told)] if told else []


def _not_varied(tuning: Tuning) -> Iterator[str]:
    """The other numbers of the rows that miss, then those of the varied tables, and then the options."""
    design, axes = tuning.best[0].trials[0].design, tuning.space.axes
    figures = known(targeted(tuning.figures(), tuning.targets))
    missed = [each for each in figures if bounds_of(tuning.targets, each).verdict(each) is Verdict.FAIL]
    names = {each.offer.option if each.offer else each.who for each in missed}
    varied = {(name.partition(".")[0], name.rpartition(".")[2]) for name in axes if is_cell(design.rules, name)}
    for table, rows in design.tables.items():
        missing = [row for row in rows if row._name_ in names]
        for column in rows.form.kinds if missing or any(table == each for each, _ in varied) else ():
            is_number = any(type(cell := getattr(row, column)) in (int, float) and cell for row in missing or rows)
            yield from [f"{table}.*.{column}"] if is_number and (table, column) not in varied else []
    for name, option in design.rules._options.items():
        yield from [name] if name not in (*axes, *design.tables) and not option._is_file else []
