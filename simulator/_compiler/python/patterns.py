"""The patterns of `match`. A pattern is tested first, and binds its names only if it fits."""

import ast
from collections.abc import Sequence
from functools import partial
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Truth
from simulator._compiler.python import comparisons, sequences, source, targets
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import TaggedUnion, Value, is_a

_MATCH_THEMSELVES = (bool, int, float, str, list, tuple, set, frozenset, dict)


def fits(t: Tracer, subject: Value, pattern: ast.pattern) -> Truth:
    t.visit(pattern)
    match pattern:
        case ast.MatchValue():
            return comparisons.equals(t, subject, t.evaluate(pattern.value))
        case ast.MatchSingleton():
            return comparisons.identical(t, subject, pattern.value)
        case ast.MatchOr():
            return ar.any_of(*(fits(t, subject, option) for option in pattern.patterns))
        case ast.MatchAs():
            return pattern.pattern is None or fits(t, subject, pattern.pattern)
        case ast.MatchStar():
            return True
        case ast.MatchSequence() | ast.MatchClass():
            if isinstance(subject, TaggedUnion):
                return cast(Truth, t.by_cases(subject, lambda case: fits(t, case, pattern)))
            return t.test(
                _has_its_form(t, subject, pattern),
                lambda: ar.all_of(*(fits(t, *pair) for pair in _parts(t, subject, pattern))),
            )
    raise Refusal("A case with { } cannot be compiled. Use if/elif.")


def _has_its_form(t: Tracer, subject: Value, pattern: ast.MatchSequence | ast.MatchClass) -> Truth:
    if isinstance(pattern, ast.MatchClass):
        return comparisons.is_instance(t, subject, cast(type, t.evaluate(pattern.cls)))
    if not is_a(subject, Sequence) or is_a(subject, str):
        return False
    length, count = sequences.length(t, subject), len(pattern.patterns)
    return ar.equal(length, count) if _star_in(pattern) is None else ar.less(count - 1, length, or_equal=True)


def _star_in(pattern: ast.MatchSequence) -> int | None:
    return next((at for at, part in enumerate(pattern.patterns) if isinstance(part, ast.MatchStar)), None)


def _parts(t: Tracer, subject: Value, pattern: ast.MatchSequence | ast.MatchClass) -> list[tuple[Value, ast.pattern]]:
    if isinstance(pattern, ast.MatchSequence):
        values = targets.spread(t, subject, len(pattern.patterns), _star_in(pattern))
        return list(zip(values, pattern.patterns, strict=True))
    cls = t.evaluate(pattern.cls)
    if cls in _MATCH_THEMSELVES:
        return [(subject, part) for part in pattern.patterns]
    by_place = getattr(cls, "__match_args__", ())[: len(pattern.patterns)]
    if len(by_place) < len(pattern.patterns):
        raise Refusal("This case has more parts than its class. Name them, as in Card(cost=1).")
    named = zip([*by_place, *pattern.kwd_attrs], pattern.patterns + pattern.kwd_patterns, strict=True)
    return [(t.attribute(subject, name), part) for name, part in named]


def capture(t: Tracer, subject: Value, pattern: ast.pattern) -> None:
    """Binds the names of a pattern that is known to fit."""
    if isinstance(pattern, ast.MatchAs | ast.MatchStar):
        if isinstance(pattern, ast.MatchAs) and pattern.pattern:
            capture(t, subject, pattern.pattern)
        if pattern.name:
            t.bind(pattern.name, subject)
    elif not source.assigned_names(pattern):
        return
    elif isinstance(pattern, ast.MatchOr):
        _capture_first(t, subject, pattern.patterns)
    elif isinstance(pattern, ast.MatchSequence | ast.MatchClass):

        def capture_parts(case: Value) -> None:
            t.code.check(_has_its_form(t, case, pattern) is False, "This case does not fit.")
            for pair in _parts(t, case, pattern):
                capture(t, *pair)

        t.by_cases(subject, capture_parts)


def _capture_first(t: Tracer, subject: Value, options: list[ast.pattern]) -> None:
    first = partial(capture, t, subject, options[0])
    t.only_if(len(options) == 1 or fits(t, subject, options[0]), first, lambda: _capture_first(t, subject, options[1:]))
