"""The tracer, with all the parts of Python."""

import ast
from collections.abc import Sequence

from simulator._compiler.ir.number import Truth
from simulator._compiler.python import attributes, calls, comparisons, expressions, iteration, statements
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Value


class Walker(Tracer):
    def evaluate(self, node: ast.expr) -> Value:
        return expressions.evaluate(self, node)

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
