"""Python's expressions."""

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import attributes, calls, operators, prelude, sequences, source
from simulator._compiler.code import Refusal
from simulator._compiler.inputs import Table
from simulator._compiler.lists import LocalList
from simulator._compiler.values import Bound, Closure, Distinct, Items, is_static

if TYPE_CHECKING:
    from simulator._compiler.tracer import Tracer

_NO_DICTS = "A dict can be compiled only as a constant to look things up in. To count things, use a list: [0] * 7."
_REFUSED = {
    ast.JoinedStr: "Text can be put together only inside self.say(...) or print(...).",
    ast.DictComp: _NO_DICTS,
}
_SHORT_CIRCUITS = {sum: "sum", any: "any", all: "all", next: "next"}


def evaluate(t: "Tracer", node: ast.expr) -> Any:
    t.visit(node)
    if type(node) not in _EXPRESSIONS:
        raise Refusal(_REFUSED.get(type(node), "This kind of expression cannot be compiled."))
    return _EXPRESSIONS[type(node)](t, node)


def _operands(t: "Tracer", node: ast.expr, *parts: ast.expr) -> list[Any]:
    """Evaluates the parts of a node, and returns to it."""
    values: list[Any] = []
    for part in parts:
        if isinstance(part, ast.Starred):
            values += sequences.unpacked(t, t.evaluate(part.value))
        else:
            values.append(t.evaluate(part))
    t.visit(node)
    return values


def _boolean(t: "Tracer", node: ast.BoolOp) -> Any:
    def from_(parts: Sequence[ast.expr]) -> Any:
        value = t.evaluate(parts[0])
        if len(parts) == 1:
            return value
        holds, is_and = operators.truth(t, value), isinstance(node.op, ast.And)
        settled = not is_and if value is holds else value
        return t.either(holds if is_and else ar.negate(holds), lambda: from_(parts[1:]), lambda: settled)

    return from_(node.values)


def condition(t: "Tracer", node: ast.expr) -> Any:
    """An expression of which only the truth matters, so that `items and items[0] > 3` may mix kinds."""
    if not isinstance(node, ast.BoolOp):
        return operators.truth(t, t.evaluate(node))

    def from_(parts: Sequence[ast.expr]) -> Any:
        holds, is_and = condition(t, parts[0]), isinstance(node.op, ast.And)
        if len(parts) == 1:
            return holds
        return t.either(holds if is_and else ar.negate(holds), lambda: from_(parts[1:]), lambda: not is_and)

    return from_(node.values)


def _comparison(t: "Tracer", node: ast.Compare) -> Any:
    def from_(left: Any, at: int) -> Any:
        (right,) = _operands(t, node, node.comparators[at])
        holds = operators.compare(t, type(node.ops[at]), left, right)
        return holds if at + 1 == len(node.ops) else t.either(holds, lambda: from_(right, at + 1), lambda: False)

    return from_(t.evaluate(node.left), 0)


def _conditional(t: "Tracer", node: ast.IfExp) -> Any:
    holds = condition(t, node.test)
    t.visit(node)
    return t.either(holds, lambda: t.evaluate(node.body), lambda: t.evaluate(node.orelse))


def _unary(t: "Tracer", node: ast.UnaryOp) -> Any:
    if isinstance(node.op, ast.Not):
        return ar.negate(condition(t, node.operand))
    value = operators.number(t, t.evaluate(node.operand))
    return value if isinstance(node.op, ast.UAdd) else ar.subtract(0 if isinstance(node.op, ast.USub) else -1, value)


def _subscript(t: "Tracer", node: ast.Subscript, chained: bool = False) -> Any:
    owner = _subscript(t, node.value, chained=True) if isinstance(node.value, ast.Subscript) else t.evaluate(node.value)
    if isinstance(node.slice, ast.Slice):
        ends = [part and t.evaluate(part) for part in (node.slice.lower, node.slice.upper, node.slice.step)]
        t.visit(node)
        return sequences.sliced(t, owner, *ends)
    (key,) = _operands(t, node, node.slice)
    if chained and ar.is_number(key) and not (is_static(key) and is_static(owner)):
        table = sequences.table_of(t, owner)
        if isinstance(table, Table):  # Reads one item, not a whole row.
            return table.part(sequences.checked_index(t, key, table.length()))
    return sequences.subscript(t, owner, key)


def _call(t: "Tracer", node: ast.Call) -> Any:
    function = t.evaluate(node.func)
    if function is print or (isinstance(function, Bound) and function.function is attributes.SAY):
        return None
    if is_static(function):
        calls.refuse_foreign_chance(function)
    first = node.args[0] if node.args else None
    if isinstance(first, ast.GeneratorExp) and not node.keywords:
        for builtin, form in _SHORT_CIRCUITS.items():
            if function is builtin:
                start = _operands(t, node, *node.args[1:])
                items = t.evaluate(first.generators[0].iter)
                return _loop_over(t, first, "next or" if form == "next" and start else form, items, [*start, 0][0])
    if any(keyword.arg is None for keyword in node.keywords):
        raise Refusal("A call with ** cannot be compiled. Name the arguments.")
    arguments = _operands(t, node, *node.args)
    values = _operands(t, node, *(keyword.value for keyword in node.keywords))
    return calls.call(t, function, *arguments, **{str(k.arg): v for k, v in zip(node.keywords, values, strict=True)})


def _loop_over(t: "Tracer", node: Any, form: str, items: Any, start: Any) -> Any:
    t.visit(node)
    items = sequences.view(t, items, any_order=form in ("sum", "any", "all"))
    return t.run(Closure(source.as_function(node, form), t.frame), items, start, sequences.plus)


def _comprehension(t: "Tracer", node: ast.ListComp | ast.GeneratorExp | ast.SetComp) -> Any:
    items = sequences.view(t, t.evaluate(node.generators[0].iter))
    t.visit(node)
    origin = t.here()
    if sequences.unrolls(t, items) and ("grows", origin) not in t.code.facts:
        made = _loop_over(t, node, "list", items, Items([], origins=frozenset([origin])))
        return sequences.as_list(t, made) if isinstance(made, Items) else made
    if len(node.generators) == 1 and not node.generators[0].ifs and not isinstance(items, Items):
        blank = sequences.blank(t, items.length())
        return _loop_over(t, node, "fill", sequences.enumerated(t, items), blank)
    return _loop_over(t, node, "list", items, sequences.blank(t))


def _list(t: "Tracer", node: ast.List) -> LocalList | Items:
    return sequences.as_list(t, Items(_operands(t, node, *node.elts)))


def _dict(t: "Tracer", node: ast.Dict) -> dict[Any, Any]:
    parts = [calls.constant(value) for value in _operands(t, node, *filter(None, node.keys), *node.values)]
    if not node.keys or None in node.keys or not all(map(is_static, parts)):
        raise Refusal(_NO_DICTS)
    return dict(zip(parts[: len(node.keys)], parts[len(node.keys) :], strict=True))


def _walrus(t: "Tracer", node: ast.NamedExpr) -> Any:
    value = t.evaluate(node.value)
    t.frame.variables[node.target.id] = value
    return value


_EXPRESSIONS: dict[type, Callable[["Tracer", Any], Any]] = {
    ast.Constant: lambda t, node: node.value,
    ast.Name: lambda t, node: t.look_up(node.id),
    ast.Attribute: lambda t, node: attributes.read(t, _operands(t, node, node.value)[0], node.attr),
    ast.Subscript: _subscript,
    ast.BinOp: lambda t, node: operators.binary(t, type(node.op), *_operands(t, node, node.left, node.right)),
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _comparison,
    ast.IfExp: _conditional,
    ast.Call: _call,
    ast.Tuple: lambda t, node: Items(_operands(t, node, *node.elts)),
    ast.List: _list,
    ast.Set: lambda t, node: Distinct(t.run(prelude.unique, Items(_operands(t, node, *node.elts)))),
    ast.Dict: _dict,
    ast.ListComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.SetComp: lambda t, node: Distinct(t.run(prelude.unique, _comprehension(t, node))),
    ast.Lambda: lambda t, node: Closure(node, t.frame, tuple(map(t.evaluate, node.args.defaults))),
    ast.NamedExpr: _walrus,
}
