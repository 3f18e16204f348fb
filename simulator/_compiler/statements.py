"""Python's statements."""

import ast
import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import attributes, flow, operators, sequences, source
from simulator._compiler.board import StateList
from simulator._compiler.code import Aborted, Refusal
from simulator._compiler.flow import Junction, Variables
from simulator._compiler.loops import Loop
from simulator._compiler.memory import Cell
from simulator._compiler.shapes import Span
from simulator._compiler.values import Closure, Indexable, Items

if TYPE_CHECKING:
    from simulator._compiler.tracer import Tracer

_NO_MEMORY = "Keep what must last in the game's declared state; a strategy has no memory."
_REFUSED = {
    ast.Try: "try/except cannot be compiled. Test for the case with an if.",
    ast.With: "'with' cannot be compiled. Open files at the top of the module, or in a strategy's prepare().",
    ast.Global: f"'global' cannot be compiled. {_NO_MEMORY}",
    ast.Nonlocal: "'nonlocal' cannot be compiled. Return the new value instead.",
    ast.Delete: "'del' cannot be compiled. For a list, use pop().",
    ast.ClassDef: "Define classes at the top of the file, not inside a turn.",
}


def execute(t: "Tracer", body: Sequence[ast.stmt]) -> None:
    for node in body:
        if t.code.mask is False:
            return
        t.visit(node)
        if type(node) not in _STATEMENTS:
            raise Refusal(_REFUSED.get(type(node), "This kind of statement cannot be compiled."))
        try:
            _STATEMENTS[type(node)](t, node)
        except Aborted:
            t.code.mask = False


def assign(t: "Tracer", target: ast.expr, value: Any) -> None:
    if isinstance(target, ast.Name):
        t.frame.variables[target.id] = value
    elif isinstance(target, ast.Tuple | ast.List):
        if any(isinstance(part, ast.Starred) for part in target.elts):
            raise Refusal("Unpacking with * cannot be compiled. Use an index or a slice.")
        values = sequences.unpacked(t, value, len(target.elts))
        if any(
            isinstance(v, StateList) and not isinstance(p, ast.Name) for p, v in zip(target.elts, values, strict=True)
        ):
            raise Refusal("Assigning to a list of the game copies into it, so two cannot swap. Copy with list(...).")
        for part, item in zip(target.elts, values, strict=True):
            assign(t, part, item)
    else:
        _place(t, target, updating=False)[1](value)


def _place(t: "Tracer", target: ast.expr, updating: bool) -> tuple[Callable[[], Any], Callable[[Any], None]]:
    """How to read and how to write an attribute or an item, whose parts are evaluated once."""
    if isinstance(target, ast.Attribute):
        owner, name = t.evaluate(target.value), target.attr
        return (
            lambda: attributes.read(t, owner, name, updating),
            lambda value: attributes.write(t, owner, name, value, updating),
        )
    if not isinstance(target, ast.Subscript) or isinstance(target.slice, ast.Slice):
        raise Refusal("Assigning to a slice cannot be compiled. Assign to the whole list, or item by item.")
    owner, key = t.evaluate(target.value), t.evaluate(target.slice)
    return (
        lambda: sequences.subscript(t, owner, key, updating),
        lambda value: sequences.set_item(t, owner, key, value, updating),
    )


def _assignment(t: "Tracer", node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = t.evaluate(node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(t, target, value)


def _update(t: "Tracer", node: ast.AugAssign) -> None:
    if isinstance(node.target, ast.Name):
        read, write = (lambda: t.evaluate(node.target)), (lambda value: assign(t, node.target, value))
    else:
        read, write = _place(t, node.target, updating=True)
    old, change = read(), t.evaluate(node.value)
    t.visit(node)
    if isinstance(node.op, ast.Add) and sequences.is_list(old):
        t.call(attributes.read(t, old, "extend"), change)
    else:
        write(operators.binary(t, type(node.op), old, change))


def _only_if(t: "Tracer", condition: Any, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
    if not isinstance(condition, ar.Num):
        (then if condition else otherwise)()
        return
    frame, before = t.frame, t.frame.variables

    def arm(run: Callable[[], None]) -> Variables:
        frame.variables = dict(before)
        run()
        return frame.variables

    merged = flow.branch(
        t.code, t.here(), condition, before, lambda: arm(then), lambda: arm(otherwise), t.held_outside()
    )
    frame.variables = merged or before


def _if(t: "Tracer", node: ast.If) -> None:
    condition = t.condition(node.test)
    t.visit(node)
    _only_if(t, condition, lambda: execute(t, node.body), lambda: execute(t, node.orelse))


def _fits(t: "Tracer", subject: Any, pattern: ast.pattern) -> Any:
    if isinstance(pattern, ast.MatchValue):
        return operators.equals(t, subject, t.evaluate(pattern.value))
    if isinstance(pattern, ast.MatchSingleton):
        return operators.equals(t, subject, pattern.value)
    if isinstance(pattern, ast.MatchOr):
        return operators.any_of(_fits(t, subject, option) for option in pattern.patterns)
    if isinstance(pattern, ast.MatchSequence):
        parts = sequences.unpacked(t, subject, len(pattern.patterns))
        return operators.all_of(_fits(t, *pair) for pair in zip(parts, pattern.patterns, strict=True))
    if isinstance(pattern, ast.MatchAs) and not pattern.pattern and not pattern.name:
        return True
    raise Refusal("Only cases of plain values, tuples of them, | and _ can be compiled. Use if/elif.")


def _match(t: "Tracer", node: ast.Match) -> None:
    subject = t.evaluate(node.subject)

    def try_cases(cases: list[ast.match_case]) -> None:
        if cases:
            case = cases[0]
            guard = case.guard
            condition = _fits(t, subject, case.pattern)
            if guard:
                condition = t.either(condition, lambda: t.condition(guard), lambda: False)
            t.visit(case.pattern)
            _only_if(t, condition, lambda: execute(t, case.body), lambda: try_cases(cases[1:]))

    try_cases(node.cases)


def _meeting(t: "Tracer", node: ast.stmt, kind: type, run: Callable[[], None]) -> None:
    """Runs code whose `break` or `continue` leads to its end."""
    if not source.holds(node, kind):
        run()
        return
    frame = t.frame
    junction = Junction(t.code, (t.path, node, kind), frame.variables, t.held_outside())
    frame.loops.append({kind: junction})
    try:
        run()
    except Aborted:
        t.code.mask = False
    frame.loops.pop()
    if t.code.mask is not False:
        junction.arrive(frame.variables)
    frame.variables = junction.close() or frame.variables


def _leave(t: "Tracer", node: ast.Break | ast.Continue) -> None:
    junction = next(loop[type(node)] for loop in reversed(t.frame.loops) if type(node) in loop)
    junction.arrive(t.frame.variables)


def _loop(t: "Tracer", node: ast.For | ast.While, diverges: bool, one_pass: Callable[[Loop], None]) -> None:
    frame = t.frame
    diverges = diverges or source.holds(node, ast.Break, ast.Return)
    loop = Loop(t.code, (t.path, node), frame.variables, source.assigned_names(node), diverges, t.held_outside())
    frame.variables = dict(loop.variables)
    try:
        one_pass(loop)
    except Aborted:
        t.code.mask = False
    t.visit(node)
    frame.variables = loop.close(frame.variables) or frame.variables


def _while(t: "Tracer", node: ast.While) -> None:
    def one_pass(loop: Loop) -> None:
        loop.go_on_while(t.condition(node.test), t.frame.variables)
        loop.burn_fuel()
        _meeting(t, node, ast.Continue, lambda: execute(t, node.body))

    def whole_loop() -> None:
        _loop(t, node, True, one_pass)
        _after_loop(t, node)

    _meeting(t, node, ast.Break, whole_loop)


def _after_loop(t: "Tracer", node: ast.For | ast.While) -> None:
    """A `break` in a loop's `else` belongs to the loop around it."""
    own = t.frame.loops.pop() if source.holds(node, ast.Break) else None
    execute(t, node.orelse)
    t.frame.loops += [own] if own else []


def _for(t: "Tracer", node: ast.For) -> None:
    items = sequences.view(t, t.evaluate(node.iter))

    def body(item: Any) -> None:
        assign(t, node.target, item)
        _meeting(t, node, ast.Continue, lambda: execute(t, node.body))

    def unrolled(count: int) -> None:
        copies = t.copies
        t.copies *= max(count, 1)
        try:
            for index in range(count):
                if t.code.mask is not False:
                    t.visit(node)
                    guard = items.guards[index] if isinstance(items, Items) else True
                    item = items.items[index] if isinstance(items, Items) else items.get(index)
                    _only_if(t, guard, partial(body, item), lambda: None)
        finally:
            t.copies = copies

    def at_run_time(items: Indexable) -> None:
        longest = ar.bounds(items.length())[1]
        counter = Cell(t.code, Span(ar.INT, 0, max(longest, 1)))
        counter.store(0)

        def one_pass(loop: Loop) -> None:
            index = counter.load()
            loop.go_on_while(ar.less(index, items.length()), t.frame.variables)
            if longest > 127 or ar.is_varying(items.length()) or t.code.loop_depth > 3:
                loop.burn_fuel()
            counter.store(index + 1)
            body(items.get(ar.within(index, 0, longest - 1)))

        _loop(t, node, ar.is_varying(items.length()), one_pass)

    def whole_loop() -> None:
        if sequences.unrolls(t, items):
            unrolled(len(items.items) if isinstance(items, Items) else items.length())
        else:
            at_run_time(items)
        _after_loop(t, node)

    _meeting(t, node, ast.Break, whole_loop)


def _return(t: "Tracer", node: ast.Return) -> None:
    t.frame.returns.arrive({"value": t.evaluate(node.value) if node.value else None})


def _function(t: "Tracer", node: ast.FunctionDef) -> None:
    if node.decorator_list:
        raise Refusal("An inner function cannot have a decorator.")
    t.frame.variables[node.name] = Closure(node, t.frame, tuple(map(t.evaluate, node.args.defaults)))


def _import(t: "Tracer", node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        try:
            if isinstance(node, ast.ImportFrom):
                value = getattr(importlib.import_module(node.module or ""), alias.name)
            else:
                value = importlib.import_module(alias.name) if alias.asname else __import__(alias.name)
        except (ImportError, AttributeError, ValueError):
            raise Refusal(f"'{alias.name}' cannot be imported here. Import it at the top of the file.") from None
        t.frame.variables[alias.asname or alias.name.partition(".")[0]] = value


def _assert(t: "Tracer", node: ast.Assert) -> None:
    t.code.check(ar.negate(t.condition(node.test)), "An assertion fails.")


_STATEMENTS: dict[type, Callable[["Tracer", Any], Any]] = {
    ast.Assign: _assignment,
    ast.AnnAssign: _assignment,
    ast.AugAssign: _update,
    ast.If: _if,
    ast.Match: _match,
    ast.For: _for,
    ast.While: _while,
    ast.Break: _leave,
    ast.Continue: _leave,
    ast.Return: _return,
    ast.FunctionDef: _function,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Assert: _assert,
    ast.Raise: lambda t, node: t.code.check(True, "An exception is raised."),
    ast.Expr: lambda t, node: operators.refuse_uncalled(t.evaluate(node.value)),
    ast.Pass: lambda t, node: None,
}
