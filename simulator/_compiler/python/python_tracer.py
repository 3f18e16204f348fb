"""The complete Python tracer: it connects the Tracer to the modules for expressions, statements and calls."""

import ast
from collections.abc import Mapping, Sequence

from simulator._compiler.ir.number import Truth
from simulator._compiler.python import attributes, calls, comparisons, constants, expressions, iteration, statements
from simulator._compiler.python.constant_arrays import ConstantArray
from simulator._compiler.python.shared_lists import SharedList
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Items, Located, TaggedUnion, Value


class PythonTracer(Tracer):
    def evaluate(self, node: ast.expr) -> Value:
        value = expressions.evaluate(self, node)
        if isinstance(value, list | dict | Items | TaggedUnion | ConstantArray):  # A list in memory notes its own uses.
            self.aliases.note_use(value)
        return value

    def condition(self, node: ast.expr) -> Truth:
        return expressions.condition(self, node)

    def execute(self, body: Sequence[ast.stmt]) -> None:
        statements.execute(self, body)

    def call(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
        return calls.call(self, function, *arguments, **keywords)

    def attribute(self, owner: Value, name: str, updating: bool = False) -> Value:
        return attributes.read(self, owner, name, updating)

    def truth(self, value: Value) -> Truth:
        return comparisons.truth(self, value)

    def collected(self, iterable: Value) -> Value:
        return iteration.collected(self, iterable)

    def keyword_dict(self, keywords: Mapping[str, Value]) -> Value:
        return constants.made_dict(self, list(keywords), list(keywords.values()))

    def with_identity(self, made: Located) -> Located:
        shared = SharedList(made.storage, made.numbers)
        shared.identify()
        return shared
