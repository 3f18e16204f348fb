"""Plays everything that a report shows. Each part is an ordinary result's document."""

from dataclasses import dataclass, replace
from typing import Any

from simulator._analysis import grid
from simulator._analysis.compare import Variant, impact_document, paired_document
from simulator._analysis.exact import exact_document
from simulator._analysis.request import changed_rules
from simulator._analysis.run import run_document
from simulator._analysis.sweep import sweep_document
from simulator._analysis.tournament import tournament_document
from simulator._document import Document
from simulator._errors import FairdiceError, SenselessRules
from simulator._model.design import Design, Plan
from simulator._model.parsing import spell
from simulator._model.strategy import UnpreparedStrategy
from simulator._report.check import check_document
from simulator._report.study import Study

CARELESS = 0.3  # The level of mistakes for a study that names only careful play.
_TOURNAMENT_PART = 5  # A tournament has many pairings, so each gets this part of the games.


@dataclass
class Findings:
    study: Study
    main: Design  # The player count and level of mistakes that most sections are about.
    levels: list[float]
    runs: dict[tuple[int, float], Document]
    detail: Document
    before_after: dict[int, Document]
    impact: Document | None
    tournament: Document | None
    readings: Document | None
    sweeps: list[Document]
    exact: Document | None
    check: Document | None
    left_out: list[str]

    def parts(self) -> dict[str, Document]:
        named = {
            "detail": self.detail,
            **{f"run, {players} players, mistakes {level:g}": run for (players, level), run in self.runs.items()},
            **{f"before and after, {players} players": part for players, part in self.before_after.items()},
            **{name: getattr(self, name) for name in ("impact", "tournament", "readings", "exact", "check")},
            **{f"sweep {number}": sweep for number, sweep in enumerate(self.sweeps, 1)},
        }
        return {name: part for name, part in named.items() if part}


def gather(study: Study) -> Findings:
    request, game, left_out = study.request, study.request.plan.game, list[str]()
    levels = sorted({0, *study.mistakes, *[CARELESS] * (max(study.mistakes) == 0)}) if game._choices else [0.0]
    players = game._seats._default if game._seats._default in study.players else study.players[-1]
    main = study.design(players, 0)

    check = check_document(study) if any(study.bounds().values()) else None
    request.detail = False
    designs = {(count, level): study.design(count, level) for count in study.players for level in levels}
    played = request.play([request.job(design) for design in designs.values()])
    runs = {
        key: run_document(request, request.sample(design, own))
        for (key, design), own in zip(designs.items(), played, strict=True)
    }
    before_after = {count: part for count in study.players if (part := _before_and_after(study, count, left_out))}
    readings = _readings(study, main)
    sweeps = [_sweep(study, players, vary) for vary in study.sweeps]

    games, request.games = request.games, max(request.games // _TOURNAMENT_PART, min(request.games, 1000))
    tournament = tournament_document(request, main.plan, main.plan.strategies, with_own=True) if game._choices else None
    request.games, request.detail = games, True
    (played_in_detail,) = request.play([request.job(main)])
    detail = run_document(request, request.sample(main, played_in_detail))
    impact = impact_document(request, main, None) if game.mechanics else None
    try:
        exact: Document | None = exact_document(request, main)
    except FairdiceError as error:
        exact, left_out = None, [*left_out, str(error)]
    exact = exact if exact and exact.rows else None
    return Findings(
        study, main, levels, runs, detail, before_after, impact, tournament, readings, sweeps, exact, check, left_out
    )


def _sweep(study: Study, players: int, vary: dict[str, Any]) -> Document:
    def plan_for(count: Any) -> Plan:
        return grid.with_owner(study.plan(count), vary, strategy_given=False)

    return sweep_document(study.request, plan_for(players), vary, plan_for)


def _before_and_after(study: Study, players: int, left_out: list[str]) -> Document | None:
    """The printed rules are the defaults, but with the study's own deck: that is a fact about the box, not a change."""
    after = study.design(players, 0)
    options = after.rules._options
    if all(options[name]._is_file for name in changed_rules(after)):
        return None
    try:
        before = replace(
            after.plan, options={n: v for n, v in after.plan.options.items() if options[n]._is_file}
        ).design()
        _ = before.prepared
    except (SenselessRules, UnpreparedStrategy) as error:
        left_out.append(f"The printed rules cannot be played with {players} players for comparison. {error}")
        return None
    part = paired_document(study.request, "compare", before, [Variant(after, "the changes")])
    part.plot_data["base"]["told"] = "the printed rules"
    return part


def _readings(study: Study, main: Design) -> Document | None:
    variants = []
    for name, option in main.rules._options.items():
        for value in option._alternatives(getattr(main.rules, name)) if option.reading else ():
            try:
                design = main.plan.changed({name: value}).design()
                _ = design.prepared
            except (SenselessRules, UnpreparedStrategy):
                continue
            variants.append(Variant(design, f"{name}={spell(value)}", {"mechanic": name, "variant": spell(value)}))
    return paired_document(study.request, "impact", main, variants) if variants else None
