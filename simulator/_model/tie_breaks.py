"""Detects whether a game's `score` returns a tuple. Only then do its places need state of their own."""

import ast
import inspect
import textwrap
from collections.abc import Iterator, Mapping
from types import FunctionType

from simulator._model.state import List, members_of

_SEQUENCE_MAKERS = ("tuple", "list", "sorted", "divmod")


def returns_tuple(game: type, player: type) -> bool:
    """Follows what `score` returns through local names and helpers. A list counts too. In doubt, it says no."""
    classes = (*game.__mro__, *player.__mro__)
    return _Search(classes).gives_sequence(members_of(game)["score"])


class _Search:
    def __init__(self, classes: tuple[type, ...]) -> None:
        self._classes = classes
        self._seen: set[object] = set()

    def gives_sequence(self, member: object) -> bool:
        """Whether reading or calling this member of a class or module gives one."""
        member = member.fget if isinstance(member, property) else getattr(member, "__wrapped__", member)
        if not isinstance(member, FunctionType):
            return isinstance(member, List) or (isinstance(member, type) and issubclass(member, tuple))
        if member in self._seen:
            return False
        self._seen.add(member)
        try:
            tree = ast.parse(textwrap.dedent(inspect.getsource(member)))
        except (OSError, SyntaxError):
            return False
        nodes = list(_own_nodes(tree.body[0]))
        returned = (node.value for node in nodes if isinstance(node, ast.Return))
        return any(self._is_sequence(value, nodes, member.__globals__) for value in returned)

    def _is_sequence(self, node: ast.AST | None, body: list[ast.AST], module: Mapping[str, object]) -> bool:
        if node in self._seen:
            return False
        self._seen.add(node)
        sources: list[ast.expr | None] = []
        match node:
            case ast.Tuple() | ast.List() | ast.ListComp() | ast.Subscript(slice=ast.Slice()):
                return True
            case ast.Call(func=ast.Name(id=name)) if name in _SEQUENCE_MAKERS:
                return True
            case ast.Call(func=ast.Name(id="max" | "min"), args=[ast.GeneratorExp(elt=item) | ast.ListComp(elt=item)]):
                sources = [item]
            case ast.Call(func=ast.Name(id="max" | "min"), args=[_, _, *_] as items):
                sources = list(items)
            case ast.Call(func=ast.Name(id=name)):
                return self.gives_sequence(module.get(name))
            case ast.Call(func=ast.Attribute(attr=name)) | ast.Attribute(attr=name):
                return any(self.gives_sequence(vars(cls).get(name)) for cls in self._classes)
            case ast.IfExp(body=left, orelse=right) | ast.BinOp(op=ast.Add(), left=left, right=right):
                sources = [left, right]
            case ast.Name(id=name):
                sources = [_assigned(statement, name) for statement in body]
        return any(self._is_sequence(source, body, module) for source in sources)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without those of inner functions."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child
            yield from _own_nodes(child)


def _assigned(statement: ast.AST, name: str) -> ast.expr | None:
    match statement:
        case ast.Assign(targets=[ast.Name(id=target)]) | ast.AnnAssign(target=ast.Name(id=target)) if target == name:
            return statement.value
    return None
