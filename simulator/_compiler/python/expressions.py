"""Python's expressions."""

import ast
from collections.abc import Mapping, Sequence
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Truth
from simulator._compiler.python import (
    attributes,
    calls,
    comparisons,
    constants,
    iterators,
    joins,
    library,
    narration,
    operators,
    sequences,
    source,
)
from simulator._compiler.python.frames import Closure
from simulator._compiler.python.prelude import lists, sets
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import (
    Bound,
    Instance,
    Items,
    Primitive,
    Value,
    View,
    constant,
    described,
    is_a,
    is_static,
)


def evaluate(t: Tracer, node: ast.expr) -> Value:
    t.visit(node)
    if t.frame.is_authors and not t.code.is_block_marked:
        t.code.mark()
    match node:
        case ast.Name():
            return t.look_up(node.id)
        case ast.Constant() if node in t.frame.stand_ins:
            return t.frame.stand_ins[node]()
        case ast.Constant(value=str(word)):
            return source.words_in(t.frame.function.__code__).get(word, word)
        case ast.Constant():
            return node.value
        case ast.Attribute():
            return attributes.read(t, _operands(t, node, node.value)[0], node.attr)
        case ast.Call():
            return _call(t, node)
        case ast.Subscript():
            return _subscript(t, node)
        case ast.BinOp():
            return operators.binary(t, type(node.op), *_operands(t, node, node.left, node.right))
        case ast.Compare():
            return _comparison(t, node, t.evaluate(node.left), 0)
        case ast.BoolOp():
            return _boolean(t, node.op, node.values)
        case ast.UnaryOp(op=ast.Not()):
            return ar.negate(condition(t, node.operand))
        case ast.UnaryOp():
            return operators.unary(t, node.op, _operands(t, node, node.operand)[0])
        case ast.IfExp():
            holds = condition(t, node.test)
            t.visit(node)
            return t.either(holds, lambda: t.evaluate(node.body), lambda: t.evaluate(node.orelse))
        case ast.NamedExpr():
            t.bind(node.target.id, value := t.evaluate(node.value))
            return value
        case ast.Lambda():
            return closure(t, node)
        case ast.JoinedStr() | ast.FormattedValue():
            return _text(t, node)
    return _collection(t, node)


def _collection(t: Tracer, node: ast.expr) -> Value:
    match node:
        case ast.Tuple():
            return _display(t, node, tuple)
        case ast.List():
            return _display(t, node, list)
        case ast.Set():
            return t.run(sets.made_of, _display(t, node, tuple), set)
        case ast.Dict():
            return _dict(t, node)
        case ast.GeneratorExp():
            return iterators.generator(t, node)
        case ast.ListComp():
            return t.collected(iterators.generator(t, node))
        case ast.SetComp():
            return t.run(sets.made_of, iterators.generator(t, node), set)
        case ast.DictComp():
            return library.made_dict(t, iterators.generator(t, node))
    raise Refusal("This kind of expression cannot be compiled.")


def _operands(t: Tracer, node: ast.expr, *parts: ast.expr) -> list[Value]:
    """Evaluates the parts of a node, and makes it the current node again."""
    values: list[Value] = []
    for part in parts:
        if isinstance(part, ast.Starred):
            values += sequences.unpacked(t, _operands(t, part, part.value)[0])
        else:
            values.append(t.evaluate(part))
    t.visit(node)
    return values


def _display(t: Tracer, node: ast.Tuple | ast.List | ast.Set, kind: type) -> Value:
    pieces: list[View] = []
    for part in node.elts:
        if not isinstance(part, ast.Starred):
            pieces.append(Items([t.evaluate(part)]))
            continue
        items = sequences.view(t, _operands(t, part, part.value)[0])
        if isinstance(items, Items):
            pieces.append(items)
        elif isinstance(sequences.length(t, items), int):
            pieces.append(Items(sequences.unpacked(t, items)))
        elif part is node.elts[-1] and joins.can_chain(t, [*pieces, items]):  # Nothing can change it any more.
            pieces.append(items)
        else:
            pieces.append(cast(View, t.collected(items)))
    t.visit(node)
    fixed = [piece for piece in pieces if isinstance(piece, Items)]
    if joins.can_chain(t, pieces):
        return sequences.recast(joins.chained(t, pieces), kind)
    if len(fixed) < len(pieces):
        return sequences.recast(t.run(lists.chained, Items([*pieces])), kind)
    items = Items(
        [item for piece in fixed for item in piece.items], [guard for piece in fixed for guard in piece.guards]
    )
    return items if kind is tuple else sequences.made(t, items, kind)


def _dict(t: Tracer, node: ast.Dict) -> Value:
    pieces: list[Value] = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            pieces.append(sequences.view(t, t.call(t.attribute(t.evaluate(value), "items"))))
        else:
            pieces.append(Items([Items([t.evaluate(key), t.evaluate(value)])]))
    t.visit(node)
    if not all(isinstance(sequences.length(t, piece), int) for piece in pieces):
        return library.made_dict(t, t.run(lists.chained, Items(pieces)))
    return library.made_dict(t, Items([pair for piece in pieces for pair in sequences.unpacked(t, piece)]))


def closure(t: Tracer, node: source.Definition) -> Closure:
    declared = node.args
    by_place = [argument.arg for argument in declared.posonlyargs + declared.args]
    given = [*zip(by_place[len(by_place) - len(declared.defaults) :], declared.defaults, strict=True)]
    given += [(name.arg, value) for name, value in zip(declared.kwonlyargs, declared.kw_defaults, strict=True) if value]
    return Closure(node, t.frame, {name: t.evaluate(value) for name, value in given})


def _tested(t: Tracer, node: ast.expr) -> Value:
    """A function is always true. Where it is tested under its own name, the () have been forgotten."""
    value = t.evaluate(node)
    function = value.function if isinstance(value, Bound) else value
    name = function.scope.name if isinstance(function, Closure) and hasattr(function.scope, "name") else None
    written = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
    if isinstance(function, Primitive) or written == (name or getattr(function, "__name__", None)):
        comparisons.refuse_uncalled(value)
    return value


def _boolean(t: Tracer, sign: ast.boolop, parts: Sequence[ast.expr]) -> Value:
    if len(parts) == 1:
        return t.evaluate(parts[0])
    value = _tested(t, parts[0])
    holds, is_and = t.truth(value), isinstance(sign, ast.And)
    settled = not is_and if value is holds else value
    return t.either(holds if is_and else ar.negate(holds), lambda: _boolean(t, sign, parts[1:]), lambda: settled)


def condition(t: Tracer, node: ast.expr) -> Truth:
    """An expression of which only the truth matters."""
    if not isinstance(node, ast.BoolOp):
        return t.truth(_tested(t, node))

    def from_(parts: Sequence[ast.expr]) -> Truth:
        holds, is_and = condition(t, parts[0]), isinstance(node.op, ast.And)
        if len(parts) == 1:
            return holds
        return t.test(holds if is_and else ar.negate(holds), lambda: from_(parts[1:]), not is_and)

    return from_(node.values)


def _comparison(t: Tracer, node: ast.Compare, left: Value, at: int) -> Truth:
    (right,) = _operands(t, node, node.comparators[at])
    holds = comparisons.compare(t, node.ops[at], left, right)
    return holds if at + 1 == len(node.ops) else t.test(holds, lambda: _comparison(t, node, right, at + 1))


def _subscript(t: Tracer, node: ast.Subscript, is_chained: bool = False) -> Value:
    owner = (
        _subscript(t, node.value, is_chained=True) if isinstance(node.value, ast.Subscript) else t.evaluate(node.value)
    )
    if isinstance(node.slice, ast.Slice):
        ends = [part and t.evaluate(part) for part in (node.slice.lower, node.slice.upper, node.slice.step)]
        t.visit(node)
        return t.by_cases(owner, lambda case: _slice(t, case, *ends))
    (key,) = _operands(t, node, node.slice)
    if is_chained and sequences.is_sequence(owner):
        return sequences.part_of(t, owner, key)
    return attributes.subscript(t, owner, key)


def _slice(t: Tracer, owner: Value, *ends: Value) -> Value:
    if not isinstance(owner, str):
        return sequences.sliced(t, owner, *ends)
    try:
        return constants.folded(t, lambda *known: owner[slice(*known)], *ends)
    except constants.TooMany:
        raise Refusal(constants.TEXT_OF_FEW) from None


def _text(t: Tracer, node: ast.JoinedStr | ast.FormattedValue) -> Value:
    try:
        if isinstance(node, ast.JoinedStr):
            return constants.folded(t, lambda *parts: "".join(parts), *_operands(t, node, *node.values))
        value, *form = _operands(t, node, *filter(None, [node.value, node.format_spec]))
        shown = {ord("r"): repr, ord("s"): str, ord("a"): ascii}.get(node.conversion)
        return constants.folded(t, lambda known, *form: format(shown(known) if shown else known, *form), value, *form)
    except constants.TooMany:
        raise Refusal(constants.TEXT_OF_FEW) from None


def _call(t: Tracer, node: ast.Call) -> Value:
    function = t.evaluate(node.func)
    if any(
        (function.function if isinstance(function, Bound) else function) is skipped for skipped in t.narration_calls
    ):
        narration.check(t, node)
        return None
    # Checked first, or the error would be about an argument.
    if is_static(function) and not isinstance(node.func, ast.Name):
        calls.refuse_foreign_chance(function)
    arguments = _operands(t, node, *node.args)
    values = _operands(t, node, *(keyword.value for keyword in node.keywords))

    def with_keywords(at: int, given: dict[str, Value]) -> Value:
        if at == len(values):
            return calls.call(t, function, *arguments, **given)
        if name := node.keywords[at].arg:
            return with_keywords(at + 1, given | {name: values[at]})
        return t.by_cases(values[at], lambda case: with_keywords(at + 1, given | _spread_keywords(t, case, given)))

    return with_keywords(0, {})


def _spread_keywords(t: Tracer, mapping: Value, given: Mapping[str, Value]) -> dict[str, Value]:
    mapping = constants.as_instance(mapping)
    if not (isinstance(mapping, Instance) and is_a(mapping, Mapping)):
        t.wrong(f"** takes a dict, and this is {described(mapping)}.")
    keys = constant(mapping.fields["_keys"])
    if not (isinstance(keys, list | tuple) and all(isinstance(key, str) and key not in given for key in keys)):
        raise Refusal("** needs a dict whose keys are the same words in every game. Name the arguments instead.")
    return dict(zip(keys, sequences.unpacked(t, mapping.fields["_values"], len(keys)), strict=True))
