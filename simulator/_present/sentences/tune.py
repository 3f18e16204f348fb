"""What `tune` makes of its winner: a finding, flags to copy, the trade-off and a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from simulator._analysis import grid
from simulator._analysis.settings import changed_options
from simulator._analysis.tune import Tuning
from simulator._model.design import Design
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.documents import TriedCandidate, TuneDocument, WinningStudy
from simulator._present.sentences.about import about, changed_rules
from simulator._present.sentences.check import bounds_told

_MOST_PLOTTED = 2000


def tell_tune(tuning: Tuning, code_warnings: Sequence[str], unwritten: Sequence[Path]) -> TuneDocument:
    """`unwritten` are the studies that were asked for, where there is no winner to write."""
    settings, space = tuning.settings, tuning.space
    figures = [figure for rank in range(len(tuning.best)) for figure in tuning.figures(rank)]
    subject = (
        f"{words.listing(space.counts)} players, strategy {space.plan.value_of('strategy')}; figures from "
        f"{words.counted(settings.games, 'game')} on fresh dice, "
        f"seed {tuning.fresh_seed} (searched with seed {settings.seed})"
    )
    context = about(
        settings,
        [trial.design for trial in tuning.best[0].trials],
        figures,
        subject=subject,
        code_warnings=code_warnings,
        own=_own_settings(tuning),
        varied=space.axes,
    )
    if tuning.skipped:
        context = context.warning_of(f"{len(tuning.skipped):,} settings are skipped, such as: {tuning.skipped[0]}")
    context = context.warning_of(*(f"No rules met the targets, so '{path}' was not written." for path in unwritten))
    tried = (
        f"Tried {len(tuning.tried):,} of {tuning.candidates:,} candidates, with {tuning.games_played:,} games in all."
    )
    return TuneDocument(
        about=context,
        finding=_finding(tuning),
        lines=[*_flags(tuning), tried] if tuning.is_met else [tried],
        ok=tuning.is_met,
        figures=figures,
        candidates=_trade_off(tuning),
        study=_study(tuning),
    )


def _own_settings(tuning: Tuning) -> dict[str, object]:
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


def _changes(tuning: Tuning) -> str:
    parts = []
    for name in tuning.space.axes:
        values = {players: own[name] for players, own in tuning.best[0].values.items()}
        if any(value != tuning.space.plan.value_of(name) for value in values.values()):
            parts.append(f"{name}={words.by_players(values)}")
    return "; ".join(parts)


def _finding(tuning: Tuning) -> str:
    changes = _changes(tuning)
    wanted = words.listing(f"{metric} {bounds_told(metric, bounds)}" for metric, bounds in tuning.targets.items())
    if not tuning.is_met:
        reason = "some games do not finish (a target on unfinished_rate would allow that)"
        if miss := tuning.widest_miss:
            players = miss.labels["players"]
            assert isinstance(players, int)
            reason = f"{miss.metric} is {words.with_margin(miss)} with {words.counted(players, 'player')}"
        return (
            f"None of the {tuning.candidates:,} candidates meets the targets ({wanted}). "
            f"The nearest miss is {changes or 'the rules in force'}, where {reason}."
        )
    if changes:
        told = f"The least change that meets the targets ({wanted}) is {changes}."
    else:
        told = f"The rules in force already meet the targets ({wanted})."
    if close := tuning.close_metrics:
        told += f" It is close: we cannot tell on which side of its bound {words.listing(close)} lies."
    return told


def _winners_designs(tuning: Tuning) -> dict[int, Design]:
    return {trial.design.players: trial.design for trial in tuning.best[0].trials}


def _flags(tuning: Tuning) -> list[str]:
    by_players = {}
    for players, design in _winners_designs(tuning).items():
        parts = [f"--set {name}={words.quoted(spell(value))}" for name, value in changed_rules(design).items()]
        if design.plan.value_of("strategy") != tuning.space.plan.value_of("strategy"):
            parts.append(f"--strategy {words.quoted(spell(design.plan.stored('strategy')))}")
        by_players[players] = " ".join(parts)
    if len(set(by_players.values())) == 1:
        return [f"To copy: {text}" for text in set(by_players.values()) if text]
    return [f"To copy: --players {players} {text}".rstrip() for players, text in by_players.items()]


def _trade_off(tuning: Tuning) -> list[TriedCandidate]:
    ranks = {candidate: rank for rank, candidate in enumerate(tuning.best, 1)}
    return [
        TriedCandidate(ranks.get(candidate), candidate.distance, candidate.verdict, tuning.least_safe(candidate))
        for candidate in list(dict.fromkeys([*tuning.best, *tuning.tried]))[:_MOST_PLOTTED]
    ]


def _study(tuning: Tuning) -> WinningStudy:
    settings, plan, designs = tuning.settings, tuning.space.plan, _winners_designs(tuning)
    first = next(iter(designs.values()))
    rules = {
        players: {name: option._typed(getattr(design.rules, name)) for name, option in changed_options(design).items()}
        for players, design in designs.items()
    }
    common = {
        name: value
        for name, value in rules[first.players].items()
        if all(own.get(name) == value for own in rules.values())
    }
    head = {
        "game": plan.catalogue.reference,
        "players": list(designs),
        "strategy": first.plan.stored("strategy"),
        "mistakes": tuning.space.levels,
        "seconds_per_turn": settings.seconds_per_turn,
        "games": settings.games,
        "max_turns": plan.max_turns,
        "seed": settings.seed if settings.seed < 2**63 else str(settings.seed),
    }
    tables: dict[str, Mapping[str, object]] = {"rules": common}
    for players, own in rules.items():
        tables[f"rules.players.{players}"] = {name: value for name, value in own.items() if name not in common}
    tables["targets"] = {metric: bounds.given for metric, bounds in tuning.targets.items()}
    files = [value for own in rules.values() for name, value in own.items() if plan.game.rules._options[name]._is_file]
    return WinningStudy(head, tables, [*plan.catalogue.workspace.hashes, *files])
