"""What `tune` makes of its winner: a finding, flags to copy, the trade-off and a study."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from simulator._analysis import grid
from simulator._analysis.effects import Delta
from simulator._analysis.targets import bounds_of, metrics_of
from simulator._analysis.verdicts import Verdict
from simulator._commands.tune.candidates import Candidate
from simulator._commands.tune.document import Outcome, TriedCandidate, TuneDocument
from simulator._commands.tune.figures import WATCHED, Tuning
from simulator._commands.tune.further import effects_on_cards, what_else_to_vary
from simulator._metrics.figures import Figure, of_metric
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._model.design import Design, is_cell
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.sentences.about import about, changed_rules, table_of, who_plays
from simulator._present.sentences.bots import judge_told
from simulator._present.sentences.deltas import delta_told
from simulator._present.sentences.targets import against_bound, wanted
from simulator._present.sentences.winners import side_warnings, tie
from simulator._present.study_file import StudyFile, study_of
from simulator._present.terms import Terms, spaced

_MOST_PLOTTED = 2000


def tell_tune(tuning: Tuning, code_warnings: Sequence[str], unwritten: Sequence[Path]) -> TuneDocument:
    """`unwritten` are the studies that were asked for, where there is no winner to write."""
    settings, space = tuning.settings, tuning.space
    figures = [figure for rank in range(len(tuning.best)) for figure in tuning.figures(rank)]
    designs, outcomes = [trial.design for trial in tuning.best[0].trials], _outcomes(tuning)
    is_searched = tuning.candidates is None
    games = min(trial.tally.games for trial in tuning.best[0].trials) if is_searched else settings.games
    fresh_bot = (
        ", after a long lesson for the bot" if is_searched and designs[0].has_learner and tuning.best[0].changes else ""
    )
    earlier = max(
        (figure.games or 0 for each in outcomes if each.rank is None for figure in each.figures), default=games
    )
    before = f"; the rules in force from {earlier:,}" if earlier < games else ""
    subject = (
        f"{who_plays(designs[0], [*space.axes, 'mistakes'], space.counts)}; figures from "
        f"{words.counted(games, 'game')} on fresh dice{fresh_bot}, "
        f"seed {tuning.fresh_seed} (searched with seed {settings.seed}){before}"
    )
    shown = [figure for outcome in outcomes for figure in outcome.figures]
    context = about(settings, designs, shown, subject, code_warnings, _keywords(tuning), varied=space.axes)

    count = words.counted(len(tuning.tried), "candidate")
    if tuning.candidates is not None:
        count = f"{len(tuning.tried):,} of {words.counted(tuning.candidates, 'candidate')}"
    tried = f"Tried {count}, with {tuning.games_played:,} games in all."
    tried += " It went on from a search that was stopped." if tuning.resumed else ""
    finding = words.joined(_finding(tuning, context.terms), _side_effects(tuning, context.terms))
    judge = [judge_told(tuning.judge, context.terms)] if tuning.judge else []
    return TuneDocument(
        about=context.warning_of(*_warnings(tuning, context.terms, unwritten)),
        finding="\n".join([finding, *_each_change(tuning, context.terms)]),
        outcomes=outcomes,
        lines=[*effects_on_cards(tuning), *what_else_to_vary(tuning, context.terms), *_flags(tuning), *judge, tried],
        ok=tuning.is_met,
        figures=figures,
        candidates=_trade_off(tuning),
        study=_study(tuning),
    )


def _warnings(tuning: Tuning, terms: Terms, unwritten: Sequence[Path]) -> Iterator[str]:
    trial = tuning.best[0].trials[0]
    yield from side_warnings(tuning.sample(trial))
    if near := dict.fromkeys(f"the {terms.metric(figure.metric)}" for figure in tuning.within_bot_noise):
        yield f"A bot learned from another seed might miss the target for {words.listing(near)}."
    if tuning.candidates is None and trial.design.has_learner and not tuning.is_met and tuning.was_met_in_the_search:
        yield (
            "These numbers met the targets in the search, but not once the bot had learned more. The targets may be "
            "tighter than good players agree on; loosen them, or give the bot more effort."
        )
    if tuning.skipped:
        such_as = f"{len(tuning.skipped):,} settings, such as " if len(tuning.skipped) > 1 else ""
        yield f"Skipped {such_as}{tuning.skipped[0]}"
    yield from (f"No rules met the targets, so '{path}' was not written." for path in unwritten)


def _keywords(tuning: Tuning) -> dict[str, object]:
    space, targets = tuning.space, tuning.targets.items()
    return {
        **space.plan.settings(),
        "players": space.counts,
        "mistakes": space.levels,
        "vary": {
            name: [plan.stored(name) for plan in grid.sensible(space.plan, name, values)]
            for name, values in space.axes.items()
        },
        "per_players": space.per_players,
        "min": {metric: bounds.low for metric, bounds in targets if bounds.low is not None},
        "max": {metric: bounds.high for metric, bounds in targets if bounds.high is not None},
    }


def _each_change(tuning: Tuning, terms: Terms) -> list[str]:
    """One line a row, as in "Forest: cost 3 → 5". Other options get one too where the finding only counts them."""
    plan, by_row = tuning.space.plan, dict[str, list[str]]()
    for name, new in next(iter(tuning.best[0].values.values())).items():
        old = plan.value_of(name)
        change = f"{terms.value(name, old)} → {terms.value(name, new)}"
        if new != old and is_cell(plan.game.rules, name):
            (cell,) = plan.cells(name)
            row, field = cell.place
            column = spaced(f"{field} {plan.split_part(name)[1]}".strip())
            by_row.setdefault(plan.options[cell.table][row]._name_, []).append(f"{column} {change}")
        elif new != old and tuning.candidates is None:
            by_row[words.sentence(terms.name(name))] = [change]
    return [f"{row}: {', '.join(changes)}" for row, changes in by_row.items()]


def _changes(tuning: Tuning, candidate: Candidate, terms: Terms) -> str:
    if tuning.candidates is None:
        return {0: "", 1: "this change"}.get(candidate.changes, f"these {candidate.changes} changes")
    parts = []
    for name in tuning.space.axes:
        values = {players: point[name] for players, point in candidate.values.items()}
        if any(value != tuning.space.plan.value_of(name) for value in values.values()):
            parts.append(terms.by_players(name, values))
    return words.listing(parts)


def _finding(tuning: Tuning, terms: Terms) -> str:
    changes, undecided = _changes(tuning, tuning.best[0], terms), len(tuning.undecided)
    targets = "; ".join(wanted(metric, bounds, terms) for metric, bounds in tuning.targets.items())
    more = f"{words.counted(undecided, 'candidate')}{' with less change' if tuning.is_met else ''}"
    doubt = f"For {more} it is undecided, which does not count as met; more games may settle it." if undecided else ""
    if tuning.candidates is None:
        doubt = "More games may settle it." if undecided else ""
        if tuning.is_met and changes:
            return f"The targets ({targets}) are met with {changes}, the least that the search found."
    if tuning.is_met and changes:
        return words.joined(f"The least change that meets the targets ({targets}) is to play with {changes}.", doubt)
    if tuning.is_met:
        return f"The rules in force already meet the targets ({targets})."
    reason = "some games do not finish (a target on unfinished games would allow that)"
    if miss := tuning.widest_miss:
        players, level = miss.labels["players"], miss.labels["mistakes"]
        assert isinstance(players, int) and isinstance(level, int | float)
        bounds = bounds_of(tuning.targets, miss)
        told = against_bound(miss, bounds, bounds.verdict(miss) is not Verdict.FAIL)
        reason = f"with {table_of(players, level)}, the {terms.figure(miss)} {told}"
    if tuning.candidates is None:
        none = "Nothing that the search found is"
    elif tuning.candidates == 1:
        none = "The only candidate is not"
    else:
        none = f"None of the {tuning.candidates:,} candidates is"
    return words.joined(
        f"{none} shown to meet the targets ({targets}).",
        f"The nearest miss is {changes or 'the rules in force'}: {reason}.",
        doubt,
    )


def _side_effects(tuning: Tuning, terms: Terms) -> str:
    def at_its_table(delta: Delta, design: Design) -> str:
        table = f" (with {table_of(design.players, design.mistakes[0])})" if len(tuning.in_force) > 1 else ""
        return delta_told(delta, terms) + table

    if not tuning.is_met:
        return ""
    remarks = [f"At worst, {tie(rate)}" for rate in tuning.remaining_ties]
    if told := "; ".join(at_its_table(delta, design) for delta, design in tuning.side_effects):
        return words.joined(f"It changes more than the targets: {told}.", *remarks)
    is_changed = tuning.in_force and tuning.best[0].changes
    return words.joined("Nothing else clearly changes that players would notice." if is_changed else "", *remarks)


def _outcomes(tuning: Tuning) -> list[Outcome]:
    terms, metrics = Terms.of([tuning.best[0].trials[0].design]), [*metrics_of(tuning.targets), *WATCHED]
    metrics += [ROLE_WIN_RATE] if ROLE_GAP in tuning.targets else []

    def kept(figures: Mapping[tuple[int, float], list[Figure]]) -> list[Figure]:
        return [
            figure.labelled({"players": players, "mistakes": level})
            for (players, level), at_table in figures.items()
            for figure in of_metric(at_table, *metrics)
            if not (figure.seat and figure.is_event)
        ]

    outcomes = [Outcome(None, "the rules in force", kept(tuning.in_force))] if tuning.in_force else []
    for rank, candidate in enumerate(tuning.best, 1):
        figures = {trial.table: trial.confirmed for trial in candidate.trials}
        outcomes.append(Outcome(rank, _changes(tuning, candidate, terms) or "no change", kept(figures)))
    return outcomes


def _winners_designs(tuning: Tuning) -> dict[int, Design]:
    return {trial.design.players: trial.design for trial in tuning.best[0].trials}


def _flags(tuning: Tuning) -> list[str]:
    by_players, lead = {}, "To copy" if tuning.is_met else "To try the nearest miss"
    for players, design in _winners_designs(tuning).items():
        parts = [words.command("--set", f"{name}={spell(value)}") for name, value in changed_rules(design).items()]
        if design.plan.value_of("strategy") != tuning.space.plan.value_of("strategy"):
            parts.append(words.command("--strategy", spell(design.plan.stored("strategy"))))
        by_players[players] = " ".join(parts)
    if len(set(by_players.values())) == 1:
        return [f"{lead}: {text}" for text in set(by_players.values()) if text]
    return [f"{lead}: --players {players} {text}".rstrip() for players, text in by_players.items()]


def _trade_off(tuning: Tuning) -> list[TriedCandidate]:
    ranks = {candidate: rank for rank, candidate in enumerate(tuning.best, 1)}
    return [
        TriedCandidate(ranks.get(candidate), candidate.distance, candidate.verdict, tuning.least_safe(candidate))
        for candidate in list(dict.fromkeys([*tuning.best, *tuning.tried]))[:_MOST_PLOTTED]
    ]


def _study(tuning: Tuning) -> StudyFile:
    targets = {metric: bounds.given for metric, bounds in tuning.targets.items()}
    return study_of(tuning.settings, _winners_designs(tuning), tuning.space.levels, targets)
