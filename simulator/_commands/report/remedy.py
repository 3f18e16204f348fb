"""Tries small changes of the rules or the roles for one that makes a game fairer, or meets its targets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from simulator._analysis.bot_pool import paced, pool_of
from simulator._analysis.effects import Deltas
from simulator._analysis.fairness import Advantage, party_rates, role_fairness
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.study import Study
from simulator._analysis.summary import Summary
from simulator._analysis.targets import bounds_of, targeted
from simulator._analysis.verdicts import NOTICEABLE_RATE
from simulator._commands.compare.figures import Change, play_comparison
from simulator._commands.report.fairness import IsFair, misses_a_target, overall_fairness
from simulator._commands.tune.grid_search import fresh_seed
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.figures import Label, by_value, find, known, of_metric
from simulator._metrics.length import TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, TIES
from simulator._model.design import Design
from simulator._model.rows import Rows

_MOST_TRIED, _GAMES_A_TRY, _GAMES_TO_CONFIRM, _ROUNDS, _RUNS_OF_A_BOT = 24, 40_000, 200_000, 4, 4
_MORE_TIES, _LONGER = 0.06, 1.25
_PROGRESS = 0.85  # A change must leave less than this part of the fault.
_COPIES = {
    "quantity",
    "qty",
    "supply",
    "count",
    "copies",
    "number",
    "start",
    "id",
}  # Such columns say nothing of strength.
Fault = Callable[[Summary], float]  # 0 if there is none.


@dataclass(frozen=True)
class Remedy:
    design: Design  # As it was.
    values: Mapping[str, Label]  # Empty if nothing helped.
    tried: int
    after: Summary | None = None  # On fresh dice, as are the deltas.
    deltas: Deltas | None = None


def amounts_in(rows: Rows, place: int) -> dict[str, int]:
    """The whole numbers of a row."""
    cells = rows.form.values(rows[place]).items()
    return {name: cell for name, cell in cells if type(cell) is int and not _COPIES.intersection(name.split("_"))}


def step_for(amount: int) -> int:
    return max(round(abs(amount) / 6), 1)


def _keeps_the_game(old: Summary, new: Summary, may_change_length: bool) -> bool:
    """A gap also shrinks where fewer games have one winner, or where they drag on."""
    before, after = (sum(map(by_value, known(of_metric(each.figures, *TIES, UNFINISHED_RATE)))) for each in (old, new))
    turns = [length.known_value for each in (old, new) if (length := find(each.figures, TURNS_MEAN))]
    return after < before + _MORE_TIES and bool(turns[1:]) and (may_change_length or max(turns) < _LONGER * min(turns))


def _to_roles(summary: Summary) -> Iterator[tuple[str, object]]:
    """Of the strongest and the weakest."""
    design, rates = summary.design, sorted(party_rates(summary.figures, ROLE_WIN_RATE), key=by_value)
    rows = design.tables.get(table := design.game._role_[0]) if rates[1:] else None
    for place in (rows.place_of(str(rate.who)) for rate in (rates[-1], rates[0])) if rows else ():
        assert rows
        for column, old in amounts_in(rows, place).items():
            for new in (old - step_for(old), old + step_for(old)):
                yield from [(f"{table}.{rows.names.keys[place]}.{column}", new)] if new >= min(old, 1) else []


def _to_options(design: Design) -> Iterator[tuple[str, object]]:
    for name, option in design.rules._options.items():
        value = getattr(design.rules, name)
        if type(value) is int and not (option.choices or option._readings):
            yield from ((name, value + way * step_for(value)) for way in (-1, 1))
        elif type(value) is not float and not option._is_file and name not in design.tables:
            yield from ((name, other) for other in option._alternatives(value))


def _tries(session: Session, settings: Settings, here: Summary, with_roles: bool) -> Iterator[tuple[str, Summary]]:
    """A learned bot need not adapt to so small a change, since it looks ahead by the new rules."""
    changes = (list(_to_roles(here)) if with_roles else []) or list(_to_options(here.design))
    designs = {}
    for name, value in changes[:_MOST_TRIED]:
        with suppress(FairdiceError):
            design = here.design.plan.changed({name: value}).playable()
            if design.has_learner:
                pool_of(session).seat_from(design, here.design, adapts=False)
            designs[design] = name
    with suppress(FairdiceError):  # Together they share a kernel. One that fails in play is left out below.
        session.prepare(designs, settings.detail)
    for design, name in designs.items():
        with suppress(FairdiceError):
            yield name, next(play_each(session, settings, [design]))


def remedy_for(session: Session, study: Study, summaries: Sequence[Summary]) -> Remedy | None:
    """At the table that misses the targets most, or else at an unfair one. None if there is no such table."""

    def miss(summary: Summary) -> float:
        figures = known(targeted(summary.figures, study.bounds))
        return sum(bounds_of(study.bounds, figure).miss(figure) for figure in figures)

    def gap(summary: Summary) -> float:
        seats = [SEAT_GAP] if summary.design.are_seats_alike else []
        teams = sorted(map(by_value, party_rates(summary.figures, TEAM_WIN_RATE))) or [0]
        gaps = [*map(by_value, known(of_metric(summary.figures, ROLE_GAP, *seats))), teams[-1] - teams[0]]
        return sum(max(each - NOTICEABLE_RATE, 0) for each in gaps)

    unfair = [each for each in summaries if overall_fairness([each]) in (IsFair.NO, IsFair.NOT_QUITE)]
    if missing := [each for each in summaries if misses_a_target(each, study.bounds)]:
        worst, with_roles = max(missing, key=miss), bool({ROLE_GAP, ROLE_WIN_RATE} & study.bounds.keys())
        return _searched(session, study.settings, worst, miss, with_roles, may_change_length=True)
    if not unfair:
        return None
    worst = next((each for each in unfair if each.design.players == study.main_players), max(unfair, key=gap))
    with_roles = isinstance(role_fairness(worst.figures), Advantage)
    return _searched(session, replace(study.settings, detail=False), worst, gap, with_roles, may_change_length=False)


def _searched(
    session: Session, settings: Settings, first: Summary, fault: Fault, with_roles: bool, may_change_length: bool
) -> Remedy:
    """It goes on from the best change for as long as that clearly helps."""
    quick = replace(settings, games=min(settings.games, _GAMES_A_TRY), precision=None, has_default_games=True)
    quick = paced(session, quick, [first.design], _RUNS_OF_A_BOT)
    here, names, tried = next(play_each(session, quick, [first.design])), list[str](), 0
    session.progress.stage = "Looking for a cure. "
    for _ in range(_ROUNDS):
        tries = list(_tries(session, quick, here, with_roles))
        tried += len(tries)
        sound = [each for each in tries if _keeps_the_game(first, each[1], may_change_length)]
        name, best = min(sound, key=lambda each: fault(each[1]), default=("", here))
        if fault(best) >= _PROGRESS * fault(here):
            break
        here, names = best, [*names, name]
        if not fault(here):
            break
    session.progress.stage = ""
    if not names:
        return Remedy(first.design, {}, tried)
    plan = here.design.plan
    values = {name: plan.value_of(name) for name in names if plan.value_of(name) != first.design.plan.value_of(name)}
    after, deltas = _confirmed(session, settings, first.design, plan.design())
    is_better = fault(after) < fault(first) and deltas.outcomes
    return Remedy(first.design, values, tried, after, deltas) if is_better else Remedy(first.design, {}, tried)


def _confirmed(session: Session, settings: Settings, old: Design, new: Design) -> tuple[Summary, Deltas]:
    games, seed = min(settings.games, _GAMES_TO_CONFIRM), fresh_seed(settings.seed)
    fresh = replace(settings, games=games, seed=seed, precision=None, has_default_games=True)
    played = play_comparison(session, fresh, old, [Change(new)], by_seat=False, of_bots=True)
    (contrast,) = played.contrasts
    return contrast.summary, Deltas(played.base.figures, contrast.summary.figures, contrast.differences)


def what_else(session: Session, settings: Settings, old: Design, new: Design) -> Deltas:
    return _confirmed(session, settings, old, new)[1]
