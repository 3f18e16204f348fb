"""`tune`: which rules meet the targets with the least change?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simulator import _words as words
from simulator._analysis import grid, tuned
from simulator._analysis import targets as judging
from simulator._analysis.candidates import Candidate, ranked
from simulator._analysis.request import Request
from simulator._analysis.search import Search
from simulator._analysis.targets import Bounds
from simulator._document import Row
from simulator._errors import FairdiceError, SenselessRules, suggest
from simulator._model.design import Plan
from simulator._model.parsing import as_list, real_number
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
    candidates, senseless = ranked(plan, axes, counts, levels, per_players)
    request.detail |= judging.need_detail(targets, (table.design for table in candidates[0].tables))

    search = Search(request, targets)
    with request.session:
        best = search.best(candidates)
    rows = [row for rank, candidate in enumerate(best, 1) for row in _rows(search, rank, candidate)]
    winner, ok = best[0], search.meets(best[0])
    document = request.document(
        "tune",
        [table.design for table in winner.tables],
        rows,
        tuned.finding(search, plan, winner, len(candidates)),
        vary={
            name: [grid.at_point(plan, {name: value}).stored(name) for value in _sensible(plan, name, values)]
            for name, values in axes.items()
        },
    )
    document.ok = ok
    document.settings |= plan.settings() | {"players": counts, "mistakes": levels, "per_players": per_players}
    document.settings |= {
        end: {metric: bounds.given[end] for metric, bounds in targets.items() if end in bounds.given}
        for end in ("min", "max")
    }
    document.subject = (
        f"{words.listing(counts)} players, strategy {plan.value_of('strategy')}; figures from "
        f"{words.counted(request.games, 'game')} on fresh dice, "
        f"seed {search.fresh_seed} (searched with seed {request.seed})"
    )
    document.lines = tuned.flags(plan, winner) if ok else []
    document.lines.append(
        f"Tried {len(search.tried):,} of {len(candidates):,} candidates, "
        f"with {request.session.games_played:,} games in all."
    )
    document.warnings += [f"{len(senseless):,} settings are skipped, such as: {senseless[0]}"] if senseless else []
    document.plot_data = {
        "candidates": tuned.trade_off(search, best),
        "study": tuned.study(request, plan, winner, targets, levels),
    }
    return request.finish(document)


def _sensible(plan: Plan, name: str, values: list[Any]) -> Iterable[Any]:
    for value in values:
        try:
            grid.at_point(plan, {name: value})
        except SenselessRules:
            continue
        yield value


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
