"""`tune`: which rules meet the targets with the least change?"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from simulator import _words as words
from simulator._analysis import grid
from simulator._analysis import targets as judging
from simulator._analysis.request import Request, changed_rules
from simulator._analysis.search import Candidate, Search, Table
from simulator._analysis.targets import PASS, Bounds
from simulator._document import Row
from simulator._errors import FairdiceError, SenselessRules, suggest
from simulator._model.design import Plan
from simulator._model.parsing import as_list, real_number, spell
from simulator._model.strategy import UnpreparedStrategy
from simulator._results.result import Result


def tune(
    game: Any,
    vary: Mapping[str, Any] | None = None,
    *,
    min: Mapping[str, float] | None = None,
    max: Mapping[str, float] | None = None,
    players: int | Sequence[int] | None = None,
    mistakes: float | Sequence[float] = 0,
    per_players: str | Sequence[str] = (),
    **settings: Any,
) -> Result:
    """Finds the rules in the grid `vary` that keep each metric within `min` and `max`, with the least change.

    The targets must hold at each of `players` and each level of `mistakes`. Options named in `per_players` may differ
    by player count. `games` is the most that one candidate gets. Other keywords are those of `run`.
    """
    return _tune(game, vary, _targets(min or {}, max or {}), players, mistakes, as_list(per_players), settings)


def _targets(lows: Mapping[str, Any], highs: Mapping[str, Any]) -> dict[str, Bounds]:
    if not (lows or highs) or not isinstance(lows, Mapping) or not isinstance(highs, Mapping):
        raise FairdiceError('Give a target, as in --max seat_gap=0.05, or max={"seat_gap": 0.05} in Python.')
    return {
        metric: Bounds(
            *(
                real_number(metric, ends[metric], -(10**12), 10**12) if metric in ends else None
                for ends in (lows, highs)
            )
        )
        for metric in {**lows, **highs}
    }


def _tune(
    game: Any, vary: Any, targets: dict[str, Bounds], players: Any, mistakes: Any, per_players: list[str], settings: Any
) -> Result:
    request = Request("tune", game, settings)
    if request.precision:
        request.games, request.precision = math.ceil((0.98 / request.precision) ** 2), None
    plan = grid.with_owner(request.plan, vary or (), settings.get("strategy") is not None)
    axes = grid.axes(plan, vary)
    for name in {"players", "mistakes"} & axes.keys():
        raise FairdiceError(
            f"tune holds the targets at each of --{name} A,B,..., so {name} cannot be varied. Use that flag."
        )
    for name in per_players:
        if name not in axes or name not in plan.game.rules._options:
            raise FairdiceError(f"--per-players {name} needs an option that is varied. {suggest(name, axes)}")
    counts = list(
        dict.fromkeys(plan.changed({"players": count}).players for count in as_list(players) or [plan.players])
    )
    levels = list(dict.fromkeys(plan.changed({"mistakes": [level]}).mistakes[0] for level in as_list(mistakes) or [0]))
    candidates, senseless = _candidates(plan, axes, counts, levels, per_players)
    request.detail |= judging.need_detail(targets, (table.design for table in candidates[0].tables))

    search = Search(request, targets)
    with request.engine:
        best = search.best(candidates)
    rows = [row for rank, candidate in enumerate(best, 1) for row in _rows(search, rank, candidate)]
    winner, ok = best[0], search.meets(best[0])
    document = request.document(
        "tune",
        [table.design for table in winner.tables],
        rows,
        _finding(search, plan, winner, len(candidates)),
        vary={
            name: [grid.at_point(plan, {name: value}).stored(name) for value in _sensible(plan, name, values)]
            for name, values in axes.items()
        },
    )
    document.ok = ok
    document.settings |= plan.settings() | {"players": counts, "mistakes": levels, "per_players": per_players}
    document.settings |= {
        end: {m: v for m, b in targets.items() if (v := getattr(b, side)) is not None}
        for end, side in (("min", "low"), ("max", "high"))
    }
    document.subject = (
        f"{words.listing(counts)} players, strategy {plan.value_of('strategy')}; figures from "
        f"{words.counted(request.games, 'game')} on fresh dice, "
        f"seed {search.fresh_seed} (searched with seed {request.seed})"
    )
    document.lines = _flags(plan, winner) if ok else []
    document.lines.append(
        f"Tried {len(search.tried):,} of {len(candidates):,} candidates, "
        f"with {request.engine.games_played:,} games in all."
    )
    document.warnings += [f"{len(senseless):,} settings are skipped, such as: {senseless[0]}"] if senseless else []
    document.plot_data = {
        "candidates": _trade_off(search, best),
        "study": _study(request, plan, winner, targets, levels),
    }
    return request.finish(document)


def _sensible(plan: Plan, name: str, values: list[Any]) -> Iterable[Any]:
    for value in values:
        try:
            grid.at_point(plan, {name: value})
        except SenselessRules:
            continue
        yield value


def _candidates(
    plan: Plan, axes: dict[str, list[Any]], counts: list[int], levels: list[float], per_players: list[str]
) -> tuple[list[Candidate], list[str]]:
    """Best rank first: the fewest options changed, then the smallest change."""
    shared = grid.points({name: values for name, values in axes.items() if name not in per_players})
    own = grid.points({name: axes[name] for name in axes if name in per_players})
    if (count := len(shared) * len(own) ** len(counts)) > 10 * grid.MOST_POINTS:
        raise FairdiceError(f"That makes {count:,} candidates, and the limit is {10 * grid.MOST_POINTS:,}. Vary less.")
    candidates, senseless = [], []
    for common in shared:
        choices: list[list[tuple[dict[str, Any], list[Table]]]] = [[] for _ in counts]
        for (at, players), point in itertools.product(enumerate(counts), own):
            try:
                changed = grid.at_point(plan, {**common, **point, "players": players})
                tables = [Table(replace(changed, mistakes=(level,)).design()) for level in levels]
                _ = tables[0].design.prepared
                choices[at].append(({name: changed.value_of(name) for name in axes}, tables))
            except (SenselessRules, UnpreparedStrategy) as error:
                senseless.append(f"{words.assignments(common | point)}. {error}")
        for picks in itertools.product(*choices):
            sizes = [[_size(plan.value_of(name), values[name]) for values, _ in picks] for name in axes]
            distance = round(sum(map(sum, sizes)) / len(counts), 12)
            by_players = {players: values for players, (values, _) in zip(counts, picks, strict=True)}
            candidates.append(
                Candidate(by_players, sum(map(any, sizes)), distance, [t for _, tables in picks for t in tables])
            )
    if not candidates:
        raise SenselessRules(f"No candidate can be played. For instance: {senseless[0]}")
    return sorted(candidates, key=lambda candidate: (candidate.changes, candidate.distance)), senseless


def _size(old: Any, new: Any) -> float:
    """A number's change as a part of its old value. Any other change counts as 1."""
    if type(old) in (int, float) and type(new) in (int, float):
        return abs(new - old) / (abs(old) or 1)
    return float(old != new)


def _rows(search: Search, rank: int, candidate: Candidate) -> list[Row]:
    shown, meets = {**search.targets}, search.meets(candidate)
    if any(judging.stalls(table.confirmation, {}) for table in candidate.tables):
        shown.setdefault("unfinished_rate", Bounds())
    return [
        {
            **row,
            "rank": rank,
            **candidate.values[design.players],
            "players": design.players,
            "mistakes": design.mistakes[0],
            "meets": meets,
        }
        for design, rows in ((table.design, table.confirmation) for table in candidate.tables)
        for row in judging.targeted(rows, shown)
    ]


def _changes(plan: Plan, candidate: Candidate) -> str:
    parts = []
    for name in next(iter(candidate.values.values())):
        values = {players: own[name] for players, own in candidate.values.items()}
        if any(value != plan.value_of(name) for value in values.values()):
            parts.append(f"{name}={words.by_players(values)}")
    return "; ".join(parts)


def _finding(search: Search, plan: Plan, best: Candidate, candidates: int) -> str:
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
        return told + f" It is close: we cannot tell on which side of its bound {words.listing(close)} lies." * bool(
            close
        )
    row, design = max(judged, key=lambda pair: targets[pair[0]["metric"]].miss(pair[0]))
    reason = f"{row['metric']} is {words.with_margin(row)} with {words.counted(design.players, 'player')}"
    if not targets[row["metric"]].miss(row) or row["value"] is None:
        reason = "some games do not finish (a target on unfinished_rate would allow that)"
    return (
        f"None of the {candidates:,} candidates meets the targets ({wanted}). "
        f"The nearest miss is {changes or 'the rules in force'}, where {reason}."
    )


def _flags(plan: Plan, winner: Candidate) -> list[str]:
    flags = {}
    for design in (table.design for table in winner.tables):
        parts = [f"--set {name}={_quoted(spell(value))}" for name, value in changed_rules(design).items()]
        if design.plan.value_of("strategy") != plan.value_of("strategy"):
            parts.append(f"--strategy {_quoted(spell(design.plan.stored('strategy')))}")
        flags[design.players] = " ".join(parts)
    if len(set(flags.values())) == 1:
        return [f"To copy: {text}" for text in set(flags.values()) if text]
    return [f"To copy: --players {players} {text}".rstrip() for players, text in flags.items()]


def _quoted(text: str) -> str:
    return f'"{text}"' if " " in text else text


def _trade_off(search: Search, best: list[Candidate]) -> list[dict[str, Any]]:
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


def _study(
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
        "game": plan.shelf.reference,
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
        "targets": {
            m: {end: v for end, v in (("min", b.low), ("max", b.high)) if v is not None} for m, b in targets.items()
        },
    }
    files = [value for own in rules.values() for name, value in own.items() if options[name]._is_file]
    return {"head": head, "tables": tables, "files": [*plan.shelf.workspace.hashes, *files]}
