"""The commands that yield figures."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from simulator import _files
from simulator._analysis import check as checking
from simulator._analysis import choices as choosing
from simulator._analysis import compare as comparing
from simulator._analysis import grid, width
from simulator._analysis import matchups as meetings
from simulator._analysis import replay as replaying
from simulator._analysis import tournament as competing
from simulator._analysis.exact import exact as exact_values
from simulator._analysis.impact import impact as play_impact
from simulator._analysis.report import report as play_report
from simulator._analysis.run import run_each
from simulator._analysis.study import Study, is_study
from simulator._analysis.sweep import sweep as play_sweep
from simulator._commands import bots, studies
from simulator._commands.again import sides_of
from simulator._commands.call import FIRST_SEED, MAX_TURNS, NO_MISTAKES, Call, Default
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._model.design import MOST_GAMES, Plan
from simulator._model.learned import Learned
from simulator._model.parsing import as_list
from simulator._present import documents
from simulator._present.result import Result
from simulator._present.sentences.check import tell_check
from simulator._present.sentences.choices import tell_choices
from simulator._present.sentences.compare import tell_compare, tell_impact
from simulator._present.sentences.exact import tell_exact
from simulator._present.sentences.learn import tell_learn
from simulator._present.sentences.matchups import tell_matchups
from simulator._present.sentences.replay import tell_replay
from simulator._present.sentences.report import command_line, tell_parts, tell_report
from simulator._present.sentences.run import tell_run
from simulator._present.sentences.sweep import tell_sweep
from simulator._present.sentences.tournament import tell_tournament

File = str | os.PathLike[str]


@guarded()
def run(
    game: Any,
    *,
    players: int | None = None,
    strategy: Any = None,
    mistakes: float | Sequence[float] = NO_MISTAKES,
    rules: Mapping[str, Any] | None = None,
    games: int | float | str | None = None,
    precision: float | None = None,
    seed: int = FIRST_SEED,
    max_turns: int = MAX_TURNS,
    seconds_per_turn: float | None = None,
    detail: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    interpret: bool = False,
    out: File | Sequence[File] = (),
    games_out: File | None = None,
    progress: bool = True,
    code: Mapping[str, str] | None = None,
    version: str | None = None,
    roles: str | Sequence[str] | None = None,
    data: Mapping[str, str] | None = None,
) -> Result:
    """Plays a game, by default a million times, and reports win rates, length and events.

    `game` is a name, a .py file, a subclass of Game or a study. `strategy` is a name, a class or an instance, or one a
    seat. `code`, `data` and `version` come with a result's settings: a file that has changed since gets a warning.
    """
    keywords = {name: value for name, value in locals().items() if name not in ("game", "games_out")}
    call = Call(documents.RunDocument, {name: own for name, own in keywords.items() if not isinstance(own, Default)})
    settings = call.settings(game)
    games_path = None if games_out is None else _files.writable(games_out, [".parquet"])
    design = settings.plan.design()
    if games_path:
        width.check_file_of_games(design.layout, 0 if settings.precision else settings.games)
    with call.session as session:
        (played,) = run_each(session, settings, [design])
    document = call.save(tell_run(played, session.warnings))
    again = call.again(document, [({}, design)])
    if games_path:
        call.delivery.attempt(partial(again.write_games, games_path))
    return call.delivery.result(document, again)


@guarded()
def replay(game: Any, number: int | str = 0, **settings: Any) -> Result:
    """Game `number` of a run, counted from 0, or a "typical", the "longest" or the "shortest" one.

    Other keywords are those of `run`.
    """
    must_search = number in replaying.KINDS
    call = Call(documents.ReplayDocument, settings, lanes=0 if must_search else 1)
    checked = call.settings(game)
    design = checked.plan.design()
    if not must_search:
        number = replaying.game_number(number, checked.games - 1 if "games" in call.given else MOST_GAMES)
    with call.session as session:
        if isinstance(number, str):
            number = replaying.game_of_kind(session, checked, design, number)
        played = replaying.replay(session, checked, design, number)
    document = tell_replay(played, session.warnings)
    return call.finish(document, call.again(document, [({}, design)]))


@guarded()
def sweep(game: Any, vary: Mapping[str, Any] | None = None, **settings: Any) -> Result:
    """Plays a grid of options, `players`, `strategy`, `mistakes` or parameters. Other keywords are those of `run`."""
    game, settings = studies.from_settings(game, settings)
    call = Call(documents.SweepDocument, settings)
    checked, study = call.settings(game), call.study
    if study and study.sweeps and not vary:
        vary = study.sweeps[0]

    def plan_for(players: object) -> Plan:
        plan = replace(study.plan(players), mistakes=checked.plan.mistakes) if study else checked.plan
        return grid.with_owner(plan, vary or (), "strategy" in call.given)

    with call.session as session:
        played = play_sweep(session, checked, plan_for(checked.plan.players), vary, plan_for if study else None)
    if study and study.rules_by_players:
        return call.finish(studies.noted(tell_sweep(played, session.warnings), study))
    return call.finish(tell_sweep(played, session.warnings))


@guarded()
def compare(game: Any, change: Mapping[str, Any] | None = None, **settings: Any) -> Result:
    """The effect of a change of options, `players`, `strategy` or `mistakes`. Other keywords are those of `run`."""
    call = Call(documents.CompareDocument, settings)
    checked = call.settings(game)
    base = checked.plan.design()
    if call.study and isinstance(change, Mapping) and "players" in change:
        there = call.study.plan(change["players"])
        change = {**{name: there.stored(name) for name in call.study.rules_by_players}, **change}
    changes = [comparing.change_of(base, change)]
    with call.session as session:
        played = comparing.compare(session, checked, base, changes)
    document = tell_compare(played, session.warnings)
    return call.finish(document, call.again(document, sides_of(base, changes)))


@guarded()
def impact(game: Any, mechanic: str | None = None, **settings: Any) -> Result:
    """What a mechanic does to the game; without a name, what each does. Other keywords are those of `run`."""
    call = Call(documents.ImpactDocument, settings)
    checked = call.settings(game)
    base = checked.plan.design()
    with call.session as session:
        played = play_impact(session, checked, base, mechanic, in_depth=bool(mechanic) or len(base.game.mechanics) == 1)
    document = tell_impact(played, session.warnings, mechanic)
    return call.finish(document, call.again(document, sides_of(base, [own.change for own in played.contrasts])))


@guarded()
def tournament(game: Any, **settings: Any) -> Result:
    """Each strategy against a table of each other one, through every seat. Keywords are those of `run`.

    `strategy` lists the entrants. By default they are the game's own; a single one of yours joins those.
    """
    named = settings.pop("strategy", None)
    call = Call(documents.TournamentDocument, settings)
    checked = call.settings(game)
    given, with_own = competing.named_entrants(checked.plan, named)
    with call.session as session:
        played = competing.tournament(session, checked, checked.plan, given, with_own)
    return call.finish(tell_tournament(played, session.warnings))


@guarded()
def learn(game: Any, effort: float = 1, **settings: Any) -> Result:
    """Lets a bot teach itself the game, and tells how good it is. Other keywords are those of `run`.

    `seed` is the bot's. `strategy` names further rivals to test it against, and `games` is for each such test.
    A file in `out` whose ending names no format of results, such as .bot, gets the bot itself.
    """
    out, bot_files = bots.split_out(settings.pop("out", None))
    named = settings.pop("strategy", None)
    call = Call(documents.LearnDocument, {**settings, "out": out})
    checked = call.settings(game)
    plan, bot = checked.plan, Learned(effort=effort, seed=checked.seed)
    if not plan.game._choices:
        raise FairdiceError(f"{plan.game.title} offers no choices, so there is nothing to learn. Use run.")
    if any(as_list(call.given.get("mistakes"))) or checked.precision:
        raise FairdiceError("learn takes neither mistakes nor precision. Add them where the bot plays, as in run.")
    design = replace(plan, strategies=(bot,), mistakes=(0.0,)).design()
    more = [own for own in (plan.catalogue.line_up(named) if named else ()) if not isinstance(own, Learned)]
    with call.session as session:
        lineage = call.coach.lineage(bot, design)
        for path in bot_files:
            call.delivery.attempt(partial(_files.save, path, bots.bot_bytes(lineage.graduate)))
        appraisal = call.coach.appraisal(lineage, None if checked.has_default_games else checked.games, more)
    document = tell_learn(checked, appraisal, session.warnings, [plan.catalogue.reference_to(own) for own in more])
    return call.finish(bots.carrying(document, [(lineage.graduate, repr(bot))]))


@guarded()
def choices(game: Any, choice: str | None = None, **settings: Any) -> Result:
    """Which options of each choice, or of one, are dominant, traps or unused. Other keywords are those of `run`."""
    call = Call(documents.ChoicesDocument, settings)
    checked = call.settings(game)
    with call.session as session:
        played = choosing.choices(session, checked, checked.plan.design(), choice)
    return call.finish(tell_choices(played, session.warnings))


@guarded()
def matchups(game: Any, **settings: Any) -> Result:
    """Each role's win rate against each other one, by default with two players. Keywords are those of `run`."""
    call = Call(documents.MatchupsDocument, settings)
    checked = call.settings(game)
    design = meetings.duel(checked, "players" in call.given)
    with call.session as session:
        played = meetings.matchups(session, checked, design)
    return call.finish(tell_matchups(played, session.warnings))


@guarded()
def exact(game: Any, **settings: Any) -> Result:
    """The exact values that a game offers under the rules in force. Keywords are those of `run`."""
    call = Call(documents.ExactDocument, settings)
    checked = call.settings(game)
    return call.finish(tell_exact(exact_values(checked, checked.plan.design())))


@guarded()
def check(study: File, against: File | None = None, **settings: Any) -> Result:
    """A verdict for each target of a study. `result.ok` says whether all pass. Other keywords are those of `run`.

    `against` is an older version of the study, which is played on the same dice.
    """
    if isinstance(study, Mapping):  # A result's settings.
        against = study.get("against")
        study, settings = studies.from_settings(None, {**settings, "study": study})
    for file in (study, against):
        if file is not None and not is_study(file):
            raise FairdiceError(f"check takes a study, a .toml file with a game and targets, not '{file}'.")
    if settings.get("precision") is not None:
        raise FairdiceError(
            "check plays until each target is decided, so it takes no precision. Set max_games in the study."
        )
    call = Call(documents.CheckDocument, settings)
    new = Study(study, call.given)
    old = Study(against, {}) if against else None
    if not old and not any(new.bounds.values()):
        raise FairdiceError(
            f"{study} has no min or max to check. Add [targets], with a line like seat_gap = {{ max = 0.05 }}."
        )
    with call.session as session:
        played = checking.check(session, new, old)
    return call.finish(studies.noted(tell_check(played, session.warnings), new, old))


@guarded()
def report(game: Any, out: File, *, effort: float | None = None, **settings: Any) -> Result:
    """Writes a balance report on a game or a study. Other keywords are those of `run`, and override the study's.

    `players` and `mistakes` may be lists. The figures are saved beside the PDF as NAME.figures.json, and returned.
    `effort` is that of the learned bot that gives a second opinion; 0 leaves it out.
    """
    path = _files.writable(out, [".pdf"])
    game, settings = studies.from_settings(game, settings)
    call = Call(documents.ReportDocument, {**settings, "out": path.with_name(f"{path.stem}.figures.json")})
    call.given |= {} if effort is None else {"effort": effort}
    study = Study(game, call.given, all_usual_counts=True)
    with call.session as session:
        played = play_report(session, study)
        parts = tell_parts(played, session.warnings + (bots.warnings_of(call.coach) if played.main.has_learner else []))
        session.progress.show("Typesetting")
        from simulator._present.report.pdf import typeset

        content, warnings = typeset(parts, command_line(study, call.given))
    pdf = call.delivery.attempt(partial(_files.save, path, content))
    return call.finish(studies.noted(tell_report(parts, pdf).warning_of(*warnings), study))
