"""`sweep`: how the answers move with the rules."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from simulator import _words as words
from simulator._analysis import grid
from simulator._analysis.checkpoint import Checkpoint, fingerprint
from simulator._analysis.request import Request, unfinished_warning
from simulator._document import FEW_GAMES, Document, Row, where
from simulator._errors import SenselessRules
from simulator._model.design import Design, Plan
from simulator._model.parsing import spell
from simulator._model.strategy import UnpreparedStrategy
from simulator._results.result import Result
from simulator._version import VERSION

_MOST_TOLD = 10


def sweep(game: Any, vary: Mapping[str, Any] | None = None, **settings: Any) -> Result:
    """Plays a grid of options, `players`, `strategy`, `mistakes` or parameters. Other keywords are those of `run`."""
    request = Request("sweep", game, settings)
    plan = grid.with_owner(request.plan, vary or (), settings.get("strategy") is not None)
    with request.session:
        return request.finish(sweep_document(request, plan, vary))


def sweep_document(
    request: Request, plan: Plan, vary: Any, by_players: Callable[[Any], Plan] | None = None
) -> Document:
    """`by_players` gives the plan for a number of players, where a study's rules depend on that."""
    axes = grid.axes(plan, vary)
    designs, skipped = _designs(plan, axes, by_players)
    request.session.prepare(designs, request.detail)
    checkpoint = Checkpoint(
        VERSION,
        request.games,
        request.precision,
        request.seed,
        request.seconds_per_turn,
        *_identities(request, designs),
    )
    resumed = len(checkpoint.finished)
    left = [at for at in range(len(designs)) if at not in checkpoint.finished]
    for at, played in zip(left, request.play([request.job(designs[at]) for at in left]), strict=True):
        checkpoint.keep(at, request.sample(designs[at], played).rows)
    checkpoint.discard()

    labels = [_label(design.plan, axes) for design in designs]
    rows = [{**row, **label} for at, label in enumerate(labels) for row in checkpoint.finished[at]]
    stored = {
        name: list({spell(design.plan.value_of(name)): design.plan.stored(name) for design in designs}.values())
        for name in axes
    }
    document = request.document("sweep", designs, rows, _finding(rows, list(axes)), vary=stored)
    document.settings |= plan.settings()
    document.warnings += skipped[:_MOST_TOLD] + [f"{len(skipped) - _MOST_TOLD:,} more points are skipped."] * (
        len(skipped) > _MOST_TOLD
    )
    if stalled := [row for row in where(rows, metric="unfinished_rate") if row["value"]]:
        worst = max(stalled, key=lambda row: row["value"])
        others = f", the worst of {len(stalled)} such points," * (len(stalled) > 1)
        document.warnings += unfinished_warning([worst], plan.max_turns, f" at {_told(worst, list(axes))}{others}")
    if resumed:
        document.lines.append(f"Resumed: {resumed:,} of {len(designs):,} points were kept from an interrupted sweep.")
    return document


def _label(plan: Plan, axes: dict[str, list[Any]]) -> dict[str, Any]:
    label = {name: plan.value_of(name) for name in axes}
    for name in axes if "strategy" in axes else ():
        if "." in name:  # It has a column of its own.
            label["strategy"] = label["strategy"].replace(f":{name.rpartition('.')[2]}={spell(label[name])}", "")
    return label


def _designs(plan: Plan, axes: dict[str, list[Any]], by_players: Any) -> tuple[list[Design], list[str]]:
    designs: dict[tuple[Any, ...], Design] = {}
    skipped = []
    for point in grid.points(axes):
        try:
            start = by_players(point["players"]) if by_players and "players" in point else plan
            design = grid.at_point(start, point).design()
            _ = design.prepared
            designs.setdefault(tuple(design.plan.value_of(name) for name in axes), design)
        except (SenselessRules, UnpreparedStrategy) as error:
            skipped.append(f"Skipped {words.assignments(point)}. {error}")
    if not designs:
        raise SenselessRules(f"No point of the sweep can be played. {skipped[0]}")
    return list(designs.values()), skipped


def _identities(request: Request, designs: list[Design]) -> list[Any]:
    """The compiled code and its data are all that a point's games depend on, wherever they were written."""
    if request.interpret:
        return [os.urandom(16)]
    data = [fingerprint(*request.session.kernels(d, request.detail).identity(d), d.players) for d in designs]
    return [data, designs[0].plan.catalogue.workspace.hashes, list(designs[0].events)]


def _told(row: Row, names: list[str]) -> str:
    return words.assignments({name: row[name] for name in names if row[name] is not None})


def _finding(rows: list[Row], names: list[str]) -> str:
    if max(row["games"] for row in where(rows, metric="turns_mean")) < FEW_GAMES:
        return "With so few finished games we cannot tell how the answers move. Play more games."
    told = []
    for metric in ("turns_mean", "seat_gap", "team_win_rate", "score_mean"):
        known = [row for row in where(rows, metric=metric) if row["games"] >= FEW_GAMES and row["seat"] in (None, 1)]
        if known:
            least, most = min(known, key=lambda row: row["value"]), max(known, key=lambda row: row["value"])
            name = words.metric_name(metric)
            if least["high"] >= most["low"]:
                same = ", and no other point is clearly different" * (len(known) > 1)
                told.append(f"The {name} is {words.with_margin(least, 1)} at {_told(least, names)}{same}.")
            else:
                ends = [f"{words.with_margin(row, 1)} ({_told(row, names)})" for row in (least, most)]
                told.append(f"The {name} runs from {ends[0]} to {ends[1]}.")
    return " ".join(told)
