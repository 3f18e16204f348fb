"""`report`: plays everything that a report shows. Each part is what an ordinary command finds."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeVar

from simulator._analysis import grid
from simulator._analysis.bot_pool import pool_of
from simulator._analysis.feel.measuring import Feel
from simulator._analysis.judge import Judge, best_strategy, need_a_judge, strongest
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.study import Study
from simulator._analysis.summary import Summary
from simulator._analysis.verdicts import BotNoise
from simulator._commands.check.figures import CheckedStudy, play_check
from simulator._commands.choices.experiments import offers_rows
from simulator._commands.choices.figures import Choices, cards
from simulator._commands.compare.figures import Change, Comparison, play_comparison
from simulator._commands.exact.figures import ExactValues, exact_values
from simulator._commands.explain.figures import Explanation
from simulator._commands.impact.figures import MOST_IN_DEPTH, mechanics_in_use, play_impact
from simulator._commands.matchups.figures import MOST_ROLES, Matchups, by_pair
from simulator._commands.report import how_it_plays
from simulator._commands.report.card_remedy import CardRemedy, card_remedy
from simulator._commands.report.how_it_plays import Levels
from simulator._commands.report.opinions import GoodPlay, Opinion, good_play, second_opinions
from simulator._commands.report.remedy import Remedy, remedy_for
from simulator._commands.run.figures import Run, looked_into, run_each
from simulator._commands.sweep.figures import Sweep, play_sweep
from simulator._commands.tournament.figures import Tournament, play_tournament
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules
from simulator._model.design import Design, Plan, changed_options
from simulator._model.parsing import spell

CARELESS = 0.3  # The level of mistakes for a study that names only careful play.
_MOST_UNDONE, _FEWEST_TO_FEEL = 8, 50_000
_TOURNAMENT_PART = 5  # A tournament has many pairings, so each gets this part of the games, as does each other bot.
OptionalPart = Literal[
    "exact", "good_play", "cards", "remedy", "levels", "how_to_play", "feel"
]  # A fault in one does not cost the rest of the report.
_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Report:
    study: Study
    main: Design  # The player count and level of mistakes that most sections are about.
    levels: list[float]
    runs: dict[tuple[int, float], Run]  # By player count and level.
    detail: Run
    before_after: dict[int, Comparison]  # By player count, where the study changes the printed rules.
    printed_rules_faults: dict[int, str]  # By player count, where those cannot be played.
    undone: dict[str, list[Summary]]  # By changed option: the study's rules but for that one, at each table.
    opinions: dict[int, list[Opinion]]  # By player count, on the rules in force,
    printed_opinions: dict[int, list[Opinion]]  # and on the printed rules where those are others.
    good_play: GoodPlay | None

    levels_of_play: Levels | None
    explanation: Explanation | None
    feel: Feel | None
    feel_without: Comparison | None

    judge: Judge | None  # Of the cards and the roles, unless a strategy is named.
    cards: Choices | None
    card_remedy: CardRemedy | None
    remedy: Remedy | None
    matchups: Matchups | None
    impact: Comparison | None
    tournament: Tournament | None
    readings: Comparison | None
    sweeps: list[Sweep]
    exact: ExactValues | None

    check: CheckedStudy | None
    faults: dict[OptionalPart, str]  # Why each such part is missing.
    bot_noise: BotNoise

    def main_run(self, players: int) -> Run:
        return self.runs[players, self.study.main_level]

    @property
    def printed(self) -> dict[int, Summary]:
        """Play under the printed rules, by player count. If those cannot be played at all, the study's."""
        in_force = {count: self.main_run(count).summary for count in self.study.players}
        playable = {count: summary for count, summary in in_force.items() if count not in self.printed_rules_faults}
        return (playable | {count: part.base for count, part in self.before_after.items()}) or in_force


def play_report(session: Session, study: Study) -> Report:
    faults: dict[OptionalPart, str] = {}

    def attempt(name: OptionalPart, play: Callable[[], _Part]) -> _Part | None:
        try:
            return play()
        except FairdiceError as error:
            faults[name] = str(error)
            return None

    given, players, wanted = study, study.main_players, study.outline.sections
    study, judge = _with_its_players(session, given)
    study.pace(session)
    plain, detailed = replace(study.settings, detail=False), replace(study.settings, detail=True)
    game, levels, main = plain.plan.game, _levels(study), study.design(players, study.main_level)

    has_a_judge = given.settings.has_default_strategy and need_a_judge(study.targets, main)
    checked = play_check(session, given if has_a_judge else study) if any(study.bounds.values()) else None
    designs = {(count, level): study.design(count, level) for count in study.players for level in levels}
    runs = dict(zip(designs, run_each(session, plain, list(designs.values())), strict=True))
    before_after, printed_rules_faults = _before_and_after(session, study.settings, study)
    ask = partial(second_opinions, session, _fewer_games(study.settings), targets=study.bounds)
    readings = _other_readings(main) if "readings" in wanted else []
    detail = looked_into(session, run_each(session, detailed, [main])[0], scans=True)
    has_meetings = 2 < len(main.role_names) <= MOST_ROLES and main.plan.has_opponents
    exact = attempt("exact", lambda: exact_values(detailed, main)) if "exact" in wanted else None
    opinions = {count: ask(study.design(count, study.main_level)) for count in study.players}
    printed_opinions = {count: ask(part.base.design) for count, part in before_after.items()}
    printed = before_after[players].base.design if players in before_after else None
    good = attempt("good_play", lambda: good_play(session, study, main, printed, judge))
    if good:
        opinions[players].append(good.opinion)
    if good and good.printed_opinion:
        printed_opinions[players].append(good.printed_opinion)
    table = replace(main.plan, strategies=(judge.strategy,)).design() if judge and not main.has_learner else main
    settings = replace(given.settings, detail=False)
    of_cards = attempt("cards", lambda: cards(session, settings, table, judge) if offers_rows(main) else None)
    summaries = [run.summary for (_, level), run in runs.items() if level in study.mistakes]
    has_proposal, mechanics = bool(before_after), mechanics_in_use(main)
    tables = [main, *([good.opinion.summary.design] if good else []), *([of_cards.design] if of_cards else [])]
    experts = how_it_plays.table_of_experts(study, tables)
    felt = experts if game._choices else main if plain.games >= _FEWEST_TO_FEEL else None

    def if_wanted(
        name: OptionalPart, design: Design | None, play: Callable[[Session, Study, Design], _Part]
    ) -> _Part | None:
        return (
            attempt(name, partial(play, session, study, design))
            if design and name in wanted and not session.interpret
            else None
        )

    return Report(
        levels_of_play=if_wanted("levels", experts, partial(how_it_plays.levels, of_cards=of_cards)),
        explanation=if_wanted("how_to_play", experts, how_it_plays.rules_of_thumb),
        feel=if_wanted("feel", felt, how_it_plays.feel_of),
        feel_without=if_wanted("feel", felt, how_it_plays.feel_without),
        judge=judge,
        cards=of_cards,
        card_remedy=attempt("remedy", lambda: card_remedy(session, of_cards))
        if of_cards and not has_proposal
        else None,
        remedy=None if has_proposal else attempt("remedy", lambda: remedy_for(session, study, summaries)),
        faults=faults,
        study=study,
        main=main,
        levels=levels,
        runs=runs,
        before_after=before_after,
        printed_rules_faults=printed_rules_faults,
        undone=_each_change_undone(session, study) if before_after else {},
        opinions=opinions,
        printed_opinions=printed_opinions,
        good_play=good,
        readings=play_comparison(session, detailed if game.peaks else plain, main, readings, by_seat=False)
        if readings
        else None,
        sweeps=[_sweep(session, plain, study, players, vary) for vary in study.sweeps if "sweeps" in wanted],
        tournament=_tournament(session, plain, main.plan) if game._choices else None,
        detail=detail,
        matchups=Matchups(detailed, detail.summary, by_pair(detail.summary)) if has_meetings else None,
        impact=play_impact(session, detailed, main, mechanics, len(mechanics) <= MOST_IN_DEPTH) if mechanics else None,
        exact=exact if exact and exact.figures else None,
        check=checked,
        bot_noise=pool_of(session).bot_noise if main.has_learner else {},
    )


def _with_its_players(session: Session, study: Study) -> tuple[Study, Judge | None]:
    """The strongest player judges the cards. Where rivals have roles, which decide who wins, it plays all the rest too.

    Otherwise the best of the game's strategies does, which can play many more games.
    """
    settings, main = study.settings, study.design(study.main_players, study.main_level)
    has_roles = len(main.role_names) > 1
    session.seat([main] if settings.has_default_strategy else [])
    if not (settings.has_default_strategy and (has_roles or offers_rows(main))):
        return study, None
    judge = strongest(session, settings, main.plan, study.effort)
    is_for_all = has_roles and main.plan.has_opponents
    return study.played_by(judge.strategy if is_for_all else best_strategy(session, settings, main.plan)), judge


def _levels(study: Study) -> list[float]:
    if not study.settings.plan.game._choices:
        return [0.0]
    return sorted({0, *study.mistakes}) if any(study.mistakes) else [0, CARELESS]


def _before_and_after(
    session: Session, settings: Settings, study: Study
) -> tuple[dict[int, Comparison], dict[int, str]]:
    """The printed rules are the defaults. The study's own tables stay, since they are facts about the box."""
    comparisons, faults = {}, {}
    for players in study.players:
        after = study.design(players, study.main_level)
        if all(option._is_file for option in changed_options(after).values()):
            continue
        declared = after.rules._options
        files = {
            name: value for name, value in after.plan.options.items() if name in declared and declared[name]._is_file
        }
        try:
            before = replace(after.plan, options=files).playable()
        except SenselessRules as error:
            faults[players] = str(error)
        else:
            comparisons[players] = play_comparison(session, settings, before, [Change(after)])
    return comparisons, faults


def _each_change_undone(session: Session, study: Study) -> dict[str, list[Summary]]:
    designs = [study.design(count, level) for count in study.players for level in study.mistakes]
    changed = {
        name: option for design in designs for name, option in changed_options(design).items() if not option._is_file
    }
    undone = {}
    for name, option in changed.items() if 1 < len(changed) <= _MOST_UNDONE else ():
        with suppress(SenselessRules):
            others = [design.plan.changed({name: option.default}).playable() for design in designs]
            undone[name] = list(play_each(session, _fewer_games(study.settings), others))
    return undone


def _other_readings(main: Design) -> list[Change]:
    changes = []
    for name, option in main.rules._options.items():
        for value in option._alternatives(getattr(main.rules, name)) if option.reading else ():
            with suppress(SenselessRules):
                design = main.plan.changed({name: value}).playable()
                changes.append(
                    Change(design, {name: option._stored(value)}, mechanic=name, variant=spell(value), is_reading=True)
                )
    return changes


def _sweep(session: Session, settings: Settings, study: Study, players: int, vary: Mapping[str, object]) -> Sweep:
    def plan_for(count: object) -> Plan:
        return grid.with_owner(study.plan(count, study.main_level), vary, strategy_given=False)

    return play_sweep(session, settings, plan_for(players), vary, plan_for)


def _fewer_games(settings: Settings) -> Settings:
    return replace(settings, games=max(settings.games // _TOURNAMENT_PART, min(settings.games, 1000)))


def _tournament(session: Session, settings: Settings, plan: Plan) -> Tournament:
    return play_tournament(session, _fewer_games(settings), plan, plan.strategies, with_shipped=True)
