"""Walks the rules as Python would run them, writing code as it goes. Every call is written out in place."""

import ast
import builtins
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import attributes, calls, expressions, flow, operators, source, statements
from simulator._compiler.board import Board, StateRecord
from simulator._compiler.code import Aborted, Code, Refusal
from simulator._compiler.dice import Dice
from simulator._compiler.flow import Junction, Variables
from simulator._compiler.inputs import Inputs, plain
from simulator._compiler.recipe import Recipe
from simulator._compiler.values import UNBOUND, UNSET, Closure, Items, Tagged
from simulator._errors import is_authors_file, suggest
from simulator._model.design import Design

_DEEPEST = 48


@dataclass(eq=False)
class Frame:
    definition: source.Definition
    function: FunctionType  # The outermost function around the definition: it has the file and the globals.
    parent: "Frame | None"
    variables: Variables
    returns: Junction
    is_authors: bool
    loops: list[dict[type, Junction]] = field(default_factory=list)


class Tracer:
    def __init__(self, code: Code, designs: Sequence[Design], variant: Recipe) -> None:
        self.code: Code = code
        self.designs, self.variant = designs, variant
        self.inputs = Inputs(code, designs)
        self.board = Board(self.inputs, variant)
        self.game = StateRecord(self.board.root)
        self.dice = Dice(code)
        self.seat: Any = 0
        self.question: attributes.Question | None = None
        self.frames: list[Frame] = []
        self.path: tuple[Any, ...] = ()  # The calls that led here.
        self.node: Any = None
        self.copies = 1  # How often the loops around have been unrolled.

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def here(self) -> Hashable:
        """Names the current expression, the same in every trace."""
        return self.path, self.node

    def visit(self, node: Any) -> None:
        self.node = node
        if self.frame.is_authors:
            self.code.where = self.frame.function.__code__.co_filename, node.lineno

    # The modules that carry out each part of Python reach one another through these.

    def evaluate(self, node: ast.expr) -> Any:
        return expressions.evaluate(self, node)

    def condition(self, node: ast.expr) -> Any:
        return expressions.condition(self, node)

    def call(self, function: Any, *arguments: Any, **keywords: Any) -> Any:
        return calls.call(self, function, *arguments, **keywords)

    def attribute(self, owner: Any, name: str, updating: bool = False) -> Any:
        return attributes.read(self, owner, name, updating)

    def set_attribute(self, owner: Any, name: str, value: Any, updating: bool = False) -> None:
        attributes.write(self, owner, name, value, updating)

    def truth(self, value: Any) -> Any:
        return operators.truth(self, value)

    def number(self, value: Any) -> Any:
        return operators.number(self, value)

    def look_up(self, name: str) -> Any:
        frame: Frame | None = self.frame
        while frame:
            if name in frame.variables or name in source.assigned_names(frame.definition):
                return self._bound(name, flow.now(frame.variables.get(name, UNBOUND)))
            frame = frame.parent
        function = self.frame.function
        if name in function.__code__.co_freevars and function.__closure__:
            return plain(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents)
        for names in (function.__globals__, vars(builtins)):
            if name in names:
                return plain(names[name])
        near = [*self.frame.variables, *(name for name in function.__globals__ if not name.startswith("_"))]
        raise Refusal(f"The name '{name}' is not defined. {suggest(name, near).partition(' Choose')[0]}".strip())

    def _bound(self, name: str, value: Any) -> Any:
        reason = f"'{name}' is read before it has a value."
        if value is UNBOUND and self.code.loop_depth:
            raise Refusal(f"{reason} Give it one before the loop.")
        self.code.check(value is UNBOUND, reason)
        if not (isinstance(value, Tagged) and any(symbol is UNBOUND for symbol in value.symbols)):
            return value
        self.code.check(ar.equal(value.tag, self.code.symbol(UNBOUND)), reason)
        others = tuple(symbol for symbol in value.symbols if symbol is not UNBOUND)
        if not others:
            return value.other
        return others[0] if len(others) == 1 and value.other is UNSET else Tagged(value.tag, others, value.other)

    def held_outside(self) -> list[Any]:
        """What the callers' variables hold."""
        return [value for frame in self.frames[:-1] for value in frame.variables.values()]

    def run(self, function: Any, *arguments: Any, **keywords: Any) -> Any:
        """Traces a call of a Closure, or of a function written in Python."""
        code, saved = self.code, (self.path, self.node, self.code.where)
        if isinstance(function, Closure):
            definition, parent, home = function.definition, function.frame, function.frame.function
            defaults, keyword_defaults = function.defaults, dict[str, Any]()
        else:
            if is_authors_file(function.__code__.co_filename) and not code.where[0]:
                code.where = function.__code__.co_filename, function.__code__.co_firstlineno
            definition, parent, home = source.definition(function), None, function
            defaults, keyword_defaults = function.__defaults__ or (), function.__kwdefaults__ or {}
        is_authors = is_authors_file(home.__code__.co_filename)
        if len(self.frames) > _DEEPEST or (is_authors and sum(f.definition is definition for f in self.frames) > 5):
            raise Refusal("A function that calls itself cannot be compiled. Write it as a loop.")
        variables = _bind(definition, arguments, keywords, defaults, keyword_defaults)
        self.path = (*self.path, self.node)
        outside = [value for frame in self.frames for value in frame.variables.values()]
        returns = Junction(code, (self.path, definition), {}, outside)
        self.frames.append(Frame(definition, home, parent, variables, returns, is_authors))
        if isinstance(definition, ast.Lambda):
            statements.execute(self, [ast.copy_location(ast.Return(definition.body), definition)])
        else:
            statements.execute(self, definition.body)
        if code.mask is not False:
            returns.arrive({"value": None})
        result = returns.close()
        value = result and flow.now(result["value"])
        self.frames.pop()
        self.path, self.node = saved[:2]
        if (
            self.frames and self.frame.is_authors
        ):  # Otherwise a fault in what was returned is best placed at its return.
            code.where = saved[2]
        if result is None:
            raise Aborted
        return value

    def either(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """The value of one of two expressions."""
        if not isinstance(condition, ar.Num):
            return then() if condition else otherwise()
        frame, node = self.frame, self.node
        before = frame.variables

        def arm(compute: Callable[[], Any]) -> Variables:
            frame.variables, self.node = dict(before), node
            value = compute()
            return {**frame.variables, ".value": value}

        merged = flow.branch(
            self.code, self.here(), condition, before, lambda: arm(then), lambda: arm(otherwise), self.held_outside()
        )
        self.node = node
        if merged is None:
            raise Aborted
        value = flow.now(merged.pop(".value"))
        frame.variables = merged
        return value

    def by_cases(self, value: Tagged, compute: Callable[[Any], Any]) -> Any:
        """Applies `compute` to whichever of its possible objects the value is."""

        def cases(left: list[Any]) -> Any:
            if left[0] is None:
                self.code.check(len(left) == 1 or ar.equal(value.tag, self.code.symbol(None)), "This is None.")
                return cases(left[1:])
            if len(left) == 1:
                return compute(left[0])
            is_first = ar.equal(value.tag, self.code.symbol(left[0]))
            return self.either(is_first, lambda: compute(left[0]), lambda: cases(left[1:]))

        symbols = sorted(value.symbols, key=lambda symbol: symbol is not None)
        return cases(symbols + [value.other] * (value.other is not UNSET))

    def strategy_classes(self) -> list[Any]:
        """The strategy classes at any of the tables, in an order that does not depend on the seating."""
        return list(self.variant.strategies)


def _bind(
    definition: source.Definition,
    arguments: Sequence[Any],
    keywords: dict[str, Any],
    defaults: Sequence[Any],
    keyword_defaults: dict[str, Any],
) -> Variables:
    declared, title = definition.args, getattr(definition, "name", "The lambda")
    names = [argument.arg for argument in declared.posonlyargs + declared.args]
    every_name = names + [argument.arg for argument in declared.kwonlyargs]
    if declared.kwarg or source.holds(definition, ast.Yield, ast.YieldFrom):
        raise Refusal(f"'{title}' uses **keywords or yield, which cannot be compiled. Return a list instead.")
    variables = {**dict(zip(reversed(names), reversed(defaults), strict=False)), **keyword_defaults}
    variables |= dict(zip(names, arguments, strict=False)) | keywords
    if declared.vararg:
        every_name.append(declared.vararg.arg)
        variables[declared.vararg.arg] = Items(list(arguments[len(names) :]))
    if (len(arguments) > len(names) and not declared.vararg) or variables.keys() != set(every_name):
        raise Refusal(f"'{title}' takes ({', '.join(every_name)}), which does not fit how it is called.")
    return variables
