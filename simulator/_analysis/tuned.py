"""What `tune` makes of its winner: a finding, flags to copy, the trade-off and a study."""

from typing import Any

from simulator import _words as words
from simulator._analysis import targets as judging
from simulator._analysis.candidates import Candidate
from simulator._analysis.request import Request, changed_rules
from simulator._analysis.search import Search
from simulator._analysis.targets import PASS, Bounds
from simulator._model.design import Plan
from simulator._model.parsing import spell


def _changes(plan: Plan, candidate: Candidate) -> str:
    parts = []
    for name in next(iter(candidate.values.values())):
        values = {players: own[name] for players, own in candidate.values.items()}
        if any(value != plan.value_of(name) for value in values.values()):
            parts.append(f"{name}={words.by_players(values)}")
    return "; ".join(parts)


def finding(search: Search, plan: Plan, best: Candidate, candidates: int) -> str:
    targets, changes = search.targets, _changes(plan, best)
    wanted = words.listing(f"{metric} {bounds.told(metric)}" for metric, bounds in targets.items())
    judged = [(row, table.design) for table in best.tables for row in judging.targeted(table.confirmation, targets)]
    if search.meets(best):
        told = (
            f"The least change that meets the targets ({wanted}) is {changes}."
            if changes
            else f"The rules in force already meet the targets ({wanted})."
        )
        close = list(dict.fromkeys(row["metric"] for row, _ in judged if targets[row["metric"]].verdict(row) != PASS))
        if close:
            told += f" It is close: we cannot tell on which side of its bound {words.listing(close)} lies."
        return told
    row, design = max(judged, key=lambda pair: targets[pair[0]["metric"]].miss(pair[0]))
    reason = f"{row['metric']} is {words.with_margin(row)} with {words.counted(design.players, 'player')}"
    if not targets[row["metric"]].miss(row) or row["value"] is None:
        reason = "some games do not finish (a target on unfinished_rate would allow that)"
    return (
        f"None of the {candidates:,} candidates meets the targets ({wanted}). "
        f"The nearest miss is {changes or 'the rules in force'}, where {reason}."
    )


def flags(plan: Plan, winner: Candidate) -> list[str]:
    by_players = {}
    for design in (table.design for table in winner.tables):
        parts = [f"--set {name}={words.quoted(spell(value))}" for name, value in changed_rules(design).items()]
        if design.plan.value_of("strategy") != plan.value_of("strategy"):
            parts.append(f"--strategy {words.quoted(spell(design.plan.stored('strategy')))}")
        by_players[design.players] = " ".join(parts)
    if len(set(by_players.values())) == 1:
        return [f"To copy: {text}" for text in set(by_players.values()) if text]
    return [f"To copy: --players {players} {text}".rstrip() for players, text in by_players.items()]


def trade_off(search: Search, best: list[Candidate]) -> list[dict[str, Any]]:
    """For each candidate tried, and each target, its figure that is furthest from safe."""
    points = []
    for candidate in list(dict.fromkeys([*best, *search.tried]))[:2000]:
        rows = [
            row
            for table in candidate.tables
            for row in judging.targeted(table.confirmation or table.rows, search.targets)
        ]
        figures = {}
        for metric, bounds in search.targets.items():
            if own := [row for row in rows if row["metric"] == metric and row["value"] is not None]:
                figures[metric] = max(
                    own, key=lambda row: (bounds.miss(row), row["value"] * (-1 if bounds.high is None else 1))
                )
        rank = best.index(candidate) + 1 if candidate in best else None
        points.append({"rank": rank, "distance": candidate.distance, "verdict": candidate.verdict, "figures": figures})
    return points


def study(
    request: Request, plan: Plan, winner: Candidate, targets: dict[str, Bounds], levels: list[float]
) -> dict[str, Any]:
    designs = {table.design.players: table.design for table in winner.tables}
    first, options = next(iter(designs.values())), plan.game.rules._options
    rules = {
        n: {name: options[name]._typed(getattr(d.rules, name)) for name in changed_rules(d)} for n, d in designs.items()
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
        "mistakes": levels,
        "seconds_per_turn": request.seconds_per_turn,
        "games": request.games,
        "max_turns": plan.max_turns,
        "seed": request.seed if request.seed < 2**63 else str(request.seed),
    }
    tables = {
        "rules": common,
        **{
            f"rules.players.{n}": {name: value for name, value in own.items() if name not in common}
            for n, own in rules.items()
        },
        "targets": {metric: bounds.given for metric, bounds in targets.items()},
    }
    files = [value for own in rules.values() for name, value in own.items() if options[name]._is_file]
    return {"head": head, "tables": tables, "files": [*plan.catalogue.workspace.hashes, *files]}
