"""The best values for a strategy's parameters."""

from collections.abc import Sequence

from simulator._analysis import grid
from simulator._analysis.verdicts import Verdict
from simulator._commands.tune.best_values import BestValues, Entrant
from simulator._commands.tune.document import Outcome, TriedCandidate, TuneDocument
from simulator._commands.tune.grid_search import fresh_seed
from simulator._model.parsing import spell
from simulator._present import numbers, words
from simulator._present.sentences.about import about, who_plays
from simulator._present.study_file import StudyFile
from simulator._present.terms import Terms, spaced


def tell_best_values(found: BestValues, code_warnings: Sequence[str]) -> TuneDocument:
    settings, design, best = found.settings, found.design, found.best[0]
    table = f"{who_plays(design)} but one" if found.has_opponents else who_plays(design, found.axes)
    subject = (
        f"{table}; figures from {words.counted(settings.games, 'game')} on fresh dice, "
        f"seed {fresh_seed(settings.seed)} (searched with seed {settings.seed})"
    )
    ours, theirs = map(design.plan.catalogue.reference_to, (found.as_it_is.strategy, design.line_up[0]))
    seats = [ours, *[theirs] * (design.players - 1)] if found.has_opponents else ours
    keywords: dict[str, object] = {"vary": found.axes, "min": {}, "max": {}, "strategy": seats}
    context = about(settings, [design], [best.figure], subject, code_warnings, keywords)
    outcomes = [Outcome(rank, _values(entrant), [entrant.figure]) for rank, entrant in enumerate(found.best, 1)]
    return TuneDocument(
        about=context,
        finding=_finding(found, context.terms),
        lines=[
            f"To copy: --strategy {words.command(design.plan.catalogue.reference_to(best.strategy))}",
            f"Tried {len(found.tried):,} of {grid.size(found.axes):,} settings.",
        ],
        figures=[
            entrant.figure.labelled({"rank": rank, **entrant.values}) for rank, entrant in enumerate(found.best, 1)
        ],
        outcomes=[Outcome(None, f"as it is: {_values(found.as_it_is)}", [found.as_it_is.figure]), *outcomes],
        candidates=[
            TriedCandidate(None, 0, Verdict.UNDECIDED, {entrant.figure.metric: entrant.figure.labelled(entrant.values)})
            for entrant in found.tried
        ],
        study=StudyFile({}, {}, []),
    )


def _values(entrant: Entrant) -> str:
    return ", ".join(f"{spaced(name.rpartition('.')[2])} {spell(value)}" for name, value in entrant.values.items())


def _finding(found: BestValues, terms: Terms) -> str:
    best, now, bot = found.best[0], found.as_it_is, f"“{spaced(found.as_it_is.strategy.name)}”"
    decimals = max(numbers.decimals_apart(best.figure, now.figure), 1)
    value, before = (numbers.told(entrant.figure, min(decimals, 2)) for entrant in (best, now))
    where = f" for one player at a table of “{terms.bot(repr(found.design.line_up[0]))}”" if found.has_opponents else ""
    told = f"Of the values tried, {bot} does best{where} with {_values(best)}: "
    told += f"the {terms.metric(best.figure.metric)} is {value}"
    if best.values == now.values:
        told += ". That is how it plays already."
    else:
        doubt = "" if found.is_ahead(best, now) else ", which may be as good or better"
        told += f", against {before} with {_values(now)}{doubt}."
    others = (entrant for entrant in found.best[1:] if entrant.values != now.values)
    close = [_values(entrant) for entrant in others if not found.is_ahead(best, entrant)]
    return words.joined(told, f"It may do as well with {words.listing(close, 'or')}." if close else "")
