"""What a report says of a study's changes to the printed rules: what they are, and why each is needed."""

from collections.abc import Iterator, Mapping
from itertools import product

from simulator._analysis.targets import worst
from simulator._analysis.verdicts import Verdict
from simulator._commands.report.verdicts import target_verdicts
from simulator._commands.report.words import Parts, levels_told
from simulator._metrics.figures import of_metric
from simulator._present import numbers, words
from simulator._present.brief import main_metrics, ranges
from simulator._present.pdf.blocks import Block, Heading, Paragraph, SmallPrint, TextTable
from simulator._present.tables import side_by_side

_MISSES = {Verdict.PASS: "no", Verdict.UNDECIDED: "cannot tell", Verdict.FAIL: "yes"}


def changes_told(parts: Parts, by_option: Mapping[str, Mapping[int, object]]) -> list[str]:
    """Settings by player count, each with the value that it replaces."""
    told = []
    for name, values in by_option.items():
        option = parts.main.plan.option(name)
        assert option
        old = option._stored(option.default) if parts.before_after else parts.main.plan.value_of(name)
        if set(values.values()) != {old}:
            instead = "" if option._words else f" instead of {parts.terms.value(name, old)}"
            told.append(parts.terms.by_players(name, values) + instead)
    return told


def why_each_change(parts: Parts) -> Iterator[Block]:
    if not parts.report.undone:
        return
    study, terms = parts.study, parts.terms
    options = study.changed_options
    rows = {"all the changes": [parts.report.runs[key].summary for key in product(study.players, study.mistakes)]}
    rows |= {
        f"but with {terms.setting(name, options[name].default)}": summaries
        for name, summaries in parts.report.undone.items()
    }
    figures = [[figure for summary in summaries for figure in summary.figures] for summaries in rows.values()]
    everything = [figure for row in figures for figure in row]
    metrics = main_metrics(everything, terms)[1:]
    columns = [
        ranges(
            [of_metric(row, metric) for row in figures], decimals=numbers.column_decimals(of_metric(everything, metric))
        )
        for metric in metrics
    ]
    header = ["", *map(terms.heading, metrics)]
    if parts.check:
        header.append("misses a target")
        verdicts = [
            worst(verdict for _, verdict in target_verdicts(parts.report, summaries))
            for summaries in list(rows.values())[1:]
        ]
        checked = worst(check.verdict for check in parts.check.checks)
        columns.append([_MISSES[verdict] for verdict in (checked, *verdicts)])
    yield Heading("Why each change?")
    yield Paragraph("Each row takes one change back, and keeps the others.", sticky=True)
    yield TextTable(side_by_side(header, list(rows), *columns))
    games = words.counted(next(iter(parts.report.undone.values()))[0].games, "game")
    tables = words.players(study.players) + levels_told(study)
    yield SmallPrint(f"From the lowest to the highest with {tables}; at least {games} each.")
