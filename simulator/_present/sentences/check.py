"""Whether a study's targets are met."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from simulator._analysis.check import Case, Check, Judgement
from simulator._analysis.targets import Bounds
from simulator._analysis.verdicts import Verdict
from simulator._measures.figures import Difference, is_rate
from simulator._present import words
from simulator._present.documents import CheckDocument, CheckedFigure
from simulator._present.sentences.about import about, unfinished_warnings
from simulator._present.sentences.compare import what_moved

_MOST_TOLD = 4


def tell_check(check: Check, code_warnings: Sequence[str]) -> CheckDocument:
    study, settings = check.study, check.study.settings
    checks = [
        CheckedFigure(judgement.figure, case.players, case.level, _target(judgement), judgement.verdict)
        for case in check.cases
        for judgement in case.judgements
    ]
    subject = (
        f"{words.listing(study.players)} players, strategy {settings.plan.value_of('strategy')}; "
        f"{settings.games:,} games each, up to {study.max_games:,} while a target is open, seed {settings.seed}"
    )
    context = about(
        settings,
        [case.summary.design for case in check.cases],
        [checked.figure for checked in checks],
        subject=subject,
        code_warnings=code_warnings,
        own=_own_settings(check),
    )
    notes, lines = list(context.notes), []
    for case in check.cases:
        where = f" with {_name(case)}"
        context = context.warning_of(*unfinished_warnings(case.summary.figures, settings.plan.max_turns, where))
        if check.old:
            lines.append(f"Since the old version,{where}: {what_moved(case.differences)}")
    if not check.old and any(study.move_bounds.values()):
        notes.append("max_increase and max_decrease apply only with --against.")
    return CheckDocument(
        about=replace(context, title=study.title, notes=notes),
        finding=_finding(check),
        lines=lines,
        ok=check.is_met,
        checks=checks,
    )


def _own_settings(check: Check) -> dict[str, object]:
    study, old = check.study, check.old
    own: dict[str, object] = {
        "targets": study.targets,
        "players": study.players,
        "mistakes": study.mistakes,
        "max_games": study.max_games,
        "rules_by_players": {str(count): study.plan(count).settings()["rules"] for count in study.players},
    }
    if old:
        own["against"] = {str(count): old.plan(count).settings() for count in study.players}
        own["code"] = study.settings.plan.catalogue.workspace.hashes | old.settings.plan.catalogue.workspace.hashes
    return own


def bounds_told(metric: str, bounds: Bounds) -> str:
    low, high = (f"{end * 100:g}%" if end and is_rate(metric) else f"{end or 0:g}" for end in (bounds.low, bounds.high))
    if bounds.low is None:
        return f"at most {high}"
    return f"at least {low}" if bounds.high is None else f"{low} to {high}"


def _target(judgement: Judgement) -> str:
    metric, parts = judgement.figure.metric, []
    if judgement.bounds:
        parts.append(bounds_told(metric, judgement.bounds))
    if judgement.move_bounds:
        parts.append(f"a change of {bounds_told(metric, judgement.move_bounds)}")
    return "; ".join(parts)


def _name(case: Case) -> str:
    players = words.counted(case.players, "player")
    return f"{players} and mistakes {case.level:g}" if case.level else players


def _finding(check: Check) -> str:
    judged = [(judgement, case) for case in check.cases for judgement in case.judgements]
    if not judged:
        return "The study has no targets."
    if check.is_met:
        return f"All targets are met: {words.counted(len(judged), 'check')} passed."
    names = {Verdict.FAIL: "failed", Verdict.UNDECIDED: "undecided"}
    counts = Counter(judgement.verdict for judgement, _ in judged)
    tally = words.listing(f"{counts[verdict]} {name}" for verdict, name in names.items() if counts[verdict])
    unmet = [(judgement, case) for verdict in names for judgement, case in judged if judgement.verdict is verdict]
    told = [_unmet(judgement, case) for judgement, case in unmet[:_MOST_TOLD]]
    return " ".join([f"The targets are not met: of {words.counted(len(judged), 'check')}, {tally}.", *told])


def _unmet(judgement: Judgement, case: Case) -> str:
    figure, target = judgement.figure, _target(judgement)
    subject, value = f"With {_name(case)}, {words.metric_of_seat(figure)}", words.with_margin(figure)
    if isinstance(figure, Difference):
        value = f"{words.rounded_like(figure, figure.changed)}, a change of {words.with_margin(figure, signed=True)}"
    if not figure.games:
        return f"{subject} is unknown, since no game finished."
    if judgement.verdict is Verdict.FAIL:
        return f"{subject} is {value}, and should be {target}."
    if case.stalls:
        return f"{subject} cannot pass while games are unfinished; a target on unfinished_rate would allow some."
    return f"{subject} is {value}: after {case.summary.games:,} games we cannot tell whether that is {target}."
