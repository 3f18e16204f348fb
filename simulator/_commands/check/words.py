"""Whether a study's targets are met."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from simulator._analysis.targets import Bounds, scope_and_metric
from simulator._analysis.verdicts import Verdict
from simulator._commands.check.document import CheckDocument, CheckedFigure
from simulator._commands.check.figures import Case, CheckedStudy, Judgement, Loosening
from simulator._metrics.figures import Figure, group_by
from simulator._present import numbers, words
from simulator._present.sentences.about import about, table_of, unfinished_warnings, who_plays
from simulator._present.sentences.bots import judge_told
from simulator._present.sentences.deltas import deltas_told
from simulator._present.sentences.targets import BOUND_NAMES, against_bound, untested_warnings
from simulator._present.terms import Terms

_MOST_TOLD = 3


def tell_check(check: CheckedStudy, code_warnings: Sequence[str]) -> CheckDocument:
    study, settings = check.study, check.study.settings
    designs = [case.summary.design for case in check.cases]
    subject = (
        f"{who_plays(designs[0], ['mistakes', *study.rules_by_players], study.players)}; "
        f"{settings.games:,} games each, up to {study.max_games:,} while a target is open, seed {settings.seed}"
    )
    figures = [judgement.current for case in check.cases for judgement in case.judgements]
    context = about(settings, designs, figures, subject, code_warnings, _keywords(check))
    terms = context.terms
    lines = [judge_told(check.judge, terms)] if check.judge else []
    checks = [_checked(judgement, case, terms) for case in check.cases for judgement in case.judgements]
    context = context.warning_of(
        *(_loosened(loosening, terms) for loosening in check.loosenings),
        *_dropped_tables(check),
        *untested_warnings(check.untested, terms),
    )
    for case in check.cases:
        where = f" with {table_of(case.players, case.level)}"
        context = context.warning_of(*unfinished_warnings(case.summary.figures, settings.plan.max_turns, where))
        if case.deltas:
            lines.append(f"Since the old version,{where}: {deltas_told(case.deltas, terms)}")
    if not check.old and any(study.delta_bounds.values()):
        context = context.noting("Bounds on a rise or fall apply only with --against.")
    return CheckDocument(
        about=replace(context, title=study.title),
        finding=words.joined(*finding_sentences(check, checks)),
        lines=lines,
        ok=check.is_met,
        checks=checks,
    )


def _keywords(check: CheckedStudy) -> dict[str, object]:
    study, old = check.study, check.old
    keywords: dict[str, object] = {
        "targets": study.targets,
        "players": study.players,
        "mistakes": study.mistakes,
        "max_games": study.max_games,
        "rules_by_players": {str(count): study.plan(count).settings()["rules"] for count in study.players},
    }
    if old:
        keywords["against"] = {str(count): old.plan(count).settings() for count in study.players}
        keywords["code"] = study.settings.plan.catalogue.workspace.hashes | old.settings.plan.catalogue.workspace.hashes
    return keywords


def _bounds_text(figure: Figure, bounds: Bounds) -> str:
    low, high = (
        numbers.percent_as_given(end) if end and figure.is_rate else f"{end or 0:g}"
        for end in (bounds.low, bounds.high)
    )
    if bounds.low is None:
        return f"at most {high}"
    return f"at least {low}" if bounds.high is None else f"{low} to {high}"


def _checked(judgement: Judgement, case: Case, terms: Terms) -> CheckedFigure:
    figure, targets = judgement.figure, []
    if judgement.bounds:
        targets.append(_bounds_text(figure, judgement.bounds))
    if judgement.delta_bounds:
        targets.append(f"a change of {_bounds_text(figure, judgement.delta_bounds)}")
    reason = _reason(judgement, case, terms)
    return CheckedFigure(figure, case.players, case.level, "; ".join(targets), judgement.verdict, reason)


def _loosened(loosening: Loosening, terms: Terms) -> str:
    metric, is_delta = scope_and_metric(loosening.metric)[1], loosening.end not in ("min", "max")
    bound = f"the {BOUND_NAMES[loosening.end]} for the {terms.metric(metric)}"
    old, new = (numbers.bound(end or 0, terms.quantity(metric), is_delta) for end in (loosening.old, loosening.new))
    if loosening.new is None:
        return f"A target was removed since the old version: {bound}, {old}."
    return f"A target was loosened since the old version: {bound}, from {old} to {new}."


def _dropped_tables(check: CheckedStudy) -> list[str]:
    if not (check.old and check.old.targets):
        return []
    told = [words.counted(count, "player") for count in check.old.players if count not in check.study.players]
    told += [Terms().setting("mistakes", level) for level in check.old.mistakes if level not in check.study.mistakes]
    dropped = f"they are no longer checked with {words.listing(told, 'or')}"
    return [f"The targets were loosened since the old version: {dropped}."] if told else []


def finding_sentences(played: CheckedStudy, checks: Sequence[CheckedFigure]) -> list[str]:
    """The verdict, and then the reasons: the widest miss first."""
    checks = sorted(checks, key=lambda check: -played.miss(check.figure))
    if not checks:
        return ["The study has no targets."]
    names = {Verdict.FAIL: "failed", Verdict.UNDECIDED: "undecided"}
    unmet = [check for verdict in names for check in checks if check.verdict is verdict]
    if not unmet:
        return [f"All targets are met: {words.counted(len(checks), 'check')} passed."]
    counts = Counter(check.verdict for check in unmet)
    tally = words.listing(f"{counts[verdict]} {name}" for verdict, name in names.items() if counts[verdict])
    each_target = [first for first, *_ in group_by(unmet, lambda check: check.figure.metric).values()]
    told = [*each_target, *(check for check in unmet if check not in each_target)][: max(_MOST_TOLD, len(each_target))]
    verdict = f"The targets are not met: of {words.counted(len(checks), 'check')}, {tally}."
    return [verdict, *(check.reason for check in told)]


def _reason(judgement: Judgement, case: Case, terms: Terms) -> str:
    """Why it does not pass."""
    current = judgement.current
    subject = f"With {table_of(case.players, case.level)}, the {terms.figure(current)}"
    if judgement.verdict is Verdict.PASS:
        return ""
    if current.value is None:
        return f"{subject} is unknown, since {'that never happened' if current.offer else 'no game finished'}."
    judged = ((current, judgement.bounds), (judgement.figure, judgement.delta_bounds))
    told = [
        against_bound(figure, bounds, judgement.verdict is Verdict.UNDECIDED)
        for figure, bounds in judged
        if bounds and figure.value is not None and bounds.verdict(figure) is judgement.verdict
    ]
    if case.stalls and judgement.verdict is Verdict.UNDECIDED:
        return f"{subject} cannot pass while games are unfinished; a target on unfinished games would allow some."
    return f"{subject} {'; it '.join(told) or 'cannot be compared, since the old version lacks it'}."
