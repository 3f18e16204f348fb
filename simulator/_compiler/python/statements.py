"""Python's statements."""

import ast
import importlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted, Refusal
from simulator._compiler.ir.number import INT, Truth, bounds, is_number, is_varying
from simulator._compiler.python import (
    comparisons,
    expressions,
    guesses,
    iteration,
    ladders,
    moves,
    operators,
    patterns,
    source,
    targets,
)
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.flow import Junction
from simulator._compiler.python.iteration import Walk
from simulator._compiler.python.loops import Loop
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import UNBOUND, Value, is_a

_REFUSED: dict[type, str] = {
    ast.Try: "try/except cannot be compiled. Test for the case with an if; in place of a raise, set a flag and return.",
    ast.With: "'with' cannot be compiled. Open files at the top of the module, or in a strategy's prepare().",
    ast.Global: "'global' cannot be compiled. Keep what must last in the game's declared state.",
    ast.ClassDef: "Define classes at the top of the file, not inside a turn.",
}


def execute(t: Tracer, body: Sequence[ast.stmt]) -> None:
    if t.frame.is_authors:
        t.moves.update(moves.moves_in(tuple(body)))
    _each_step(t, ladders.steps(tuple(body)) if t.code.lanes > 1 and t.frame.is_authors else body)


def _each_step(t: Tracer, steps: Sequence[ast.stmt | ladders.IfLadder]) -> None:
    for step in steps:
        if t.code.mask is False:
            return
        try:
            if isinstance(step, ast.stmt):
                _execute(t, step)
            elif not ladders.compile_merged(t, step):
                _each_step(t, step.statements)
        except Aborted:
            t.code.mask = False


def _execute(t: Tracer, node: ast.stmt) -> None:
    t.visit(node)
    if t.frame.is_authors:
        t.code.mark()
        t.code.copies[t.code.where] += 1
    match node:
        case ast.Assign():
            value = guesses.as_it_will_be_used(t, node, t.evaluate(node.value))
            for target in node.targets:
                targets.assign(t, target, value)
        case ast.AnnAssign():
            if node.value:
                targets.assign(t, node.target, t.evaluate(node.value))
        case ast.AugAssign():
            _update(t, node)
        case ast.Expr():
            comparisons.refuse_uncalled(t.evaluate(node.value))
        case ast.If():
            condition = t.condition(node.test)
            t.visit(node)
            t.only_if(condition, lambda: execute(t, node.body), lambda: execute(t, node.orelse))
        case ast.Return():
            t.return_(t.evaluate(node.value) if node.value else None)
        case ast.For():
            _for(t, node)
        case ast.While():
            _while(t, node)
        case ast.Break() | ast.Continue():
            junction = next(loop[type(node)] for loop in reversed(t.frame.loops) if type(node) in loop)
            junction.arrive(t.frame.variables)
        case ast.Match():
            _try_cases(t, t.evaluate(node.subject), node.cases)
        case ast.FunctionDef():
            if node.decorator_list:
                raise Refusal("An inner function cannot have a decorator.")
            t.bind(node.name, expressions.closure(t, node))
        case ast.Import() | ast.ImportFrom():
            _import(t, node)
        case ast.Delete():
            _delete(t, node)
        case ast.Assert():
            t.code.check(ar.negate(t.condition(node.test)), "An assertion fails.")
        case ast.Raise():
            t.code.check(True, "An exception is raised.")
        case ast.Pass() | ast.Nonlocal():
            pass
        case _:
            raise Refusal(_REFUSED.get(type(node), "This kind of statement cannot be compiled."))


def _update(t: Tracer, node: ast.AugAssign) -> None:
    target = targets.target(t, node.target, updating=True)
    old, start = target.read(), t.effects.now()
    change = t.evaluate(node.value)
    t.visit(node)
    if not operators.in_place(t, type(node.op), old, change):
        only_grows = isinstance(node.op, ast.Add) and is_number(change) and bounds(change)[0] >= 0
        is_undisturbed = t.effects.changes_since(start) <= {DICE}
        if isinstance(node.op, ast.Add | ast.Sub) and is_varying(old) and old.kind == INT and type(change) is int:
            change = t.code.addend(change)
        target.write(operators.updated(t, type(node.op), old, change), only_grows and is_undisturbed)
    elif target.notices_writes():
        target.write(old, False)


def _delete(t: Tracer, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Name):
            t.evaluate(ast.copy_location(ast.Name(target.id, ast.Load()), target))
            t.bind(target.id, UNBOUND)
        elif not isinstance(target, ast.Subscript):
            raise Refusal("'del' cannot be compiled for an attribute. Set it to None instead.")
        elif isinstance(target.slice, ast.Slice):
            owner, part = t.evaluate(target.value), target.slice
            start, stop, step = (end and t.evaluate(end) for end in (part.lower, part.upper, part.step))
            t.visit(target)
            t.run(lists.delete_slice, owner, start, stop, 1 if step is None else step)
        else:
            owner, key = t.evaluate(target.value), t.evaluate(target.slice)
            t.visit(target)
            t.by_cases(owner, partial(_delete_item, t, key))


def _delete_item(t: Tracer, key: Value, owner: Value) -> None:
    if isinstance(owner, Mapping):
        t.before_changing(owner)
    t.call(t.attribute(owner, "pop" if is_a(owner, list) else "__delitem__"), key)


def _try_cases(t: Tracer, subject: Value, cases: list[ast.match_case]) -> None:
    if not cases:
        return
    case = cases[0]

    def is_taken() -> Truth:
        patterns.capture(t, subject, case.pattern)
        return t.condition(case.guard) if case.guard else True

    condition = patterns.fits(t, subject, case.pattern)
    t.visit(case.pattern)
    if case.guard or source.assigned_names(ast.MatchOr([case.pattern])):
        condition = t.test(condition, is_taken)
    t.only_if(condition, lambda: execute(t, case.body), lambda: _try_cases(t, subject, cases[1:]))


def _meeting(t: Tracer, node: ast.stmt, kind: type, run: Callable[[], None]) -> None:
    """Runs code whose `break` or `continue` leads to its end."""
    if not source.holds(node, kind):
        run()
        return
    frame = t.frame
    junction = Junction(t, (t.path, node, kind), frame.variables, t.held_outside())
    depth = len(frame.loops)
    frame.loops.append({kind: junction})
    try:
        run()
    except Aborted:
        t.code.mask = False
    del frame.loops[depth:]
    if t.code.mask is not False:
        junction.arrive(frame.variables)
    frame.variables = junction.close() or frame.variables


def _walk(t: Tracer, node: ast.For | ast.While) -> Walk:
    leaves_early = isinstance(node, ast.While) or source.holds(node, ast.Break, ast.Return)
    return Walk((t.path, node), source.assigned_names(node), leaves_early)


def _while(t: Tracer, node: ast.While) -> None:
    def one_pass(loop: Loop) -> None:
        loop.go_on_while(t.condition(node.test), t.frame.variables)
        t.visit(node)
        loop.burn_fuel()
        _meeting(t, node, ast.Continue, lambda: execute(t, node.body))

    def whole_loop() -> None:
        walk = _walk(t, node)
        t.facts.changed_ambient.update((walk.key, name) for name in t.ambient_changed_by(node))
        iteration.run_loop(t, walk, one_pass, pause)
        _after_loop(t, node)

    pause = t.pause_in(node)
    _meeting(t, node, ast.Break, whole_loop)


def _for(t: Tracer, node: ast.For) -> None:
    iterable = t.evaluate(node.iter)
    t.visit(node)

    def body(item: Value) -> None:
        targets.assign(t, node.target, item)
        _meeting(t, node, ast.Continue, lambda: execute(t, node.body))
        t.visit(node)

    def whole_loop() -> None:
        iteration.each(t, iterable, body, _walk(t, node))
        _after_loop(t, node)

    _meeting(t, node, ast.Break, whole_loop)


def _after_loop(t: Tracer, node: ast.For | ast.While) -> None:
    """A `break` in a loop's `else` belongs to the loop around it."""
    if source.holds(node, ast.Break):
        t.frame.loops.pop()
    execute(t, node.orelse)


def _import(t: Tracer, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        try:
            if isinstance(node, ast.ImportFrom):
                value = getattr(importlib.import_module(node.module or ""), alias.name)
            else:
                value = importlib.import_module(alias.name) if alias.asname else __import__(alias.name)
        except (ImportError, AttributeError, ValueError):
            raise Refusal(f"'{alias.name}' cannot be imported here. Import it at the top of the file.") from None
        t.bind(alias.asname or alias.name.partition(".")[0], value)
