"""Calls: of functions written in Python, which are traced, and of the built-in ones that the compiler knows."""

import inspect
import math
from collections.abc import Callable, Iterator
from enum import EnumType, IntEnum
from functools import partial, reduce
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import attributes, operators, prelude, sequences
from simulator._compiler.code import Refusal
from simulator._compiler.flow import now
from simulator._compiler.inputs import plain
from simulator._compiler.values import (
    UNSET,
    Bound,
    Closure,
    Distinct,
    Indexable,
    Items,
    Primitive,
    Tagged,
    described,
    is_static,
)
from simulator._errors import is_authors_file, is_installed_file, is_library_file
from simulator._model.chance import FOREIGN_CHANCE, is_foreign_chance
from simulator._model.strategy import Strategy

if TYPE_CHECKING:
    from simulator._compiler.tracer import Tracer

_PURE_MODULES = ("math", "itertools", "operator", "_operator")
_PURE_BUILTINS = (str, ord, chr, frozenset, type, issubclass)
_PURE_METHODS = ("keys", "values", "items")
_OURS = __name__.partition(".")[0] + "."


def refuse_foreign_chance(thing: Any) -> None:
    if is_foreign_chance(thing):
        raise Refusal(FOREIGN_CHANCE)


def constant(value: Any) -> Any:
    """Items that are all known, as a Python tuple."""
    if isinstance(value, Items) and value.is_dense:
        parts = tuple(map(constant, value.items))
        return parts if all(map(is_static, parts)) else value
    return value


def call(t: "Tracer", function: Any, *arguments: Any, **keywords: Any) -> Any:
    if isinstance(function, Bound):
        return call(t, function.function, *function.arguments, *arguments, **keywords)
    if isinstance(function, Tagged):
        return t.by_cases(function, lambda case: call(t, case, *arguments, **keywords))
    if isinstance(function, Primitive):
        return function.carry_out(t, *arguments, **keywords)
    if isinstance(function, Closure):
        return t.run(function, *arguments, **keywords)
    if not is_static(function) or not callable(function):
        raise Refusal(f"This is {described(function)}, not a function, so it takes no ().")
    refuse_foreign_chance(function)
    if function in _BUILTINS:
        try:
            inspect.signature(_BUILTINS[function]).bind(t, *arguments, **keywords)
        except TypeError:
            raise Refusal(f"{function.__name__}() cannot be compiled with these arguments.") from None
        return _BUILTINS[function](t, *arguments, **keywords)
    if isinstance(function, MethodType):
        return call(t, function.__func__, function.__self__, *arguments, **keywords)
    if isinstance(function, partial):
        return call(t, function.func, *function.args, *arguments, **function.keywords, **keywords)
    if hasattr(function, "cache_info") or hasattr(function, "py_func"):  # functools.cache, numba.njit
        function = function.__wrapped__
    if isinstance(function, FunctionType) and _can_be_traced(function):
        return t.run(function, *arguments, **keywords)
    if (
        isinstance(function, EnumType)
        and issubclass(function, IntEnum)
        and len(arguments) == 1
        and not is_static(arguments[0])
    ):
        t.code.check(ar.negate(operators.contains(t, function, arguments[0])), "The enum has no such value.")
        return arguments[0]
    return _folded(t, function, arguments, keywords)


def _can_be_traced(function: FunctionType) -> bool:
    file = function.__code__.co_filename
    if is_authors_file(file) or function.__module__.startswith(_OURS) or not is_library_file(file):
        return True
    package = function.__module__.partition(".")[0]  # An installed game's own helpers are as good as any.
    return is_installed_file(file) and package not in ("numpy", "scipy", "pandas")


def _folded(t: "Tracer", function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A function without effects whose arguments are known is simply called."""
    name, owner = getattr(function, "__name__", "This function"), getattr(function, "__self__", None)
    is_pure = (
        function in _PURE_BUILTINS
        or getattr(function, "__module__", "") in _PURE_MODULES
        or isinstance(function, EnumType)
        or (inspect.isclass(function) and issubclass(function, Strategy))
        or isinstance(owner, str | int | tuple)
        or (isinstance(owner, dict) and name in _PURE_METHODS)
    )
    values = [constant(value) for value in (*arguments, *keywords.values())]
    if function is breakpoint:
        raise Refusal("A debugger needs plain Python. Add --interpret.")
    if not is_pure or not all(map(is_static, values)):
        if "numpy" in str(getattr(function, "__module__", "") or type(owner or function).__module__):
            raise Refusal(
                f"NumPy's {name}() cannot be compiled. Use a list, as in [0] * 6; arrays serve only as tables."
            )
        raise Refusal(f"{name}() cannot be compiled. docs/reference/games.md lists what can.")
    try:
        result = function(*values[: len(arguments)], **dict(zip(keywords, values[len(arguments) :], strict=True)))
    except Exception as error:
        t.code.check(True, f"{name}() fails: {error}.")
    if isinstance(result, Iterator):
        if name in ("count", "cycle", "repeat"):
            raise Refusal(f"{name}() has no end, and cannot be compiled. Use a while loop.")
        return tuple(result)
    return sequences.as_list(t, Items(result)) if isinstance(result, list) else plain(result)


def _extreme(name: str, t: "Tracer", *values: Any, key: Any = None, default: Any = UNSET) -> Any:
    items = sequences.view(t, values[0], any_order=key is None) if len(values) == 1 else Items(list(values))
    if (
        key is None
        and isinstance(items, Items)
        and items.is_dense
        and items.items
        and all(map(ar.is_number, items.items))
    ):
        return reduce(partial(ar.extreme, name), items.items)
    best = prelude.best_in_turn if isinstance(items, Items) else prelude.best_by_index
    if default is UNSET:
        return t.run(best, items, key, name == "max")
    return t.run(prelude.best_or, best, items, key, name == "max", default)


def _range(t: "Tracer", first: Any, stop: Any = None, step: Any = 1) -> Any:
    ends = [t.number(end) for end in ((0, first, step) if stop is None else (first, stop, step))]
    return range(*ends) if all(isinstance(end, int) for end in ends) and ends[2] else sequences.steps(t, *ends)


def _tuple(t: "Tracer", value: Any = ()) -> Any:
    items = sequences.view(t, value)
    if isinstance(items, Items):
        return Items(items.items, items.guards)
    if isinstance(items.length(), int):
        return Items(sequences.unpacked(t, items))
    return t.run(prelude.copy, items)


def _rounding(intrinsic: str, fold: Callable[[Any], int]) -> Callable[..., Any]:
    def to_whole(t: "Tracer", value: Any) -> Any:
        value = t.number(value)
        return fold(value) if is_static(value) else ar.as_int(value, intrinsic)

    return to_whole


def _float(t: "Tracer", value: Any) -> Any:
    return float(value) if value in ("inf", "-inf") else ar.as_float(t.number(value))


def _float_function(function: Any) -> Callable[..., Any]:
    def apply(t: "Tracer", *values: Any) -> Any:
        values = tuple(map(t.number, values))
        if all(map(is_static, values)):
            return _folded(t, function, values, {})
        if function is math.log and len(values) == 2:
            return ar.divide(t.code, apply(t, values[0]), apply(t, values[1]))
        return ar.float_function(function.__name__, *values)

    return apply


def _is_instance(t: "Tracer", value: Any, kinds: Any) -> Any:
    if isinstance(value, Tagged):
        return operators.either_way(t, value, lambda case: _is_instance(t, case, kinds))
    if isinstance(value, ar.Num):
        cls: type = (bool, int, float)[value.kind]
    elif isinstance(value, Items | Indexable):
        cls = list if sequences.is_list(value) else tuple
    else:
        cls = attributes.class_of(t, value)
    return issubclass(cls, constant(kinds))


def _super(t: "Tracer") -> attributes.Super:
    frame = t.frame
    while frame.parent:
        frame = frame.parent
    return attributes.Super(t.look_up("__class__"), now(frame.variables[frame.definition.args.args[0].arg]))


def _named(t: "Tracer", name: Any, act: Callable[[str], Any]) -> Any:
    return t.by_cases(name, act) if isinstance(name, Tagged) else act(name)


def _traced(function: Any, any_order: bool = False) -> Callable[..., Any]:
    """A prelude function whose first argument is a sequence."""
    return lambda t, items=(), *rest, **named: t.run(function, sequences.view(t, items, any_order), *rest, **named)


_BUILTINS: dict[Any, Callable[..., Any]] = {
    abs: lambda t, value: ar.absolute(t.number(value)),
    all: _traced(prelude.all_true, any_order=True),
    any: _traced(prelude.any_true, any_order=True),
    bool: operators.truth,
    divmod: lambda t, a, b: t.run(prelude.quotient_and_remainder, a, b),
    enumerate: sequences.enumerated,
    filter: lambda t, function, items: t.run(prelude.filtered, function, items),
    float: _float,
    getattr: lambda t, owner, name: _named(t, name, lambda case: attributes.read(t, owner, case)),
    hasattr: attributes.has,
    int: _rounding("trunc", int),
    isinstance: _is_instance,
    len: sequences.length,
    list: _traced(prelude.copy),
    map: lambda t, function, items: t.run(prelude.mapped, function, items),
    max: partial(_extreme, "max"),
    min: partial(_extreme, "min"),
    pow: operators.power,
    range: _range,
    reversed: sequences.backwards,
    round: _rounding("rint", round),
    set: lambda t, items: Distinct(t.run(prelude.unique, sequences.view(t, items, any_order=True))),
    setattr: lambda t, owner, name, value: _named(t, name, lambda case: attributes.write(t, owner, case, value)),
    sorted: _traced(prelude.in_order, any_order=True),
    sum: _traced(prelude.total, any_order=True),
    super: _super,
    tuple: _tuple,
    zip: sequences.zipped,
    math.ceil: _rounding("ceil", math.ceil),
    math.floor: _rounding("floor", math.floor),
    math.gcd: lambda t, a, b: t.run(prelude.greatest_common_divisor, a, b),
    math.prod: _traced(prelude.product, any_order=True),
    **{function: _float_function(function) for function in (math.sqrt, math.exp, math.log, math.log2, math.pow)},
    prelude.resize: lambda t, items, length: sequences.changeable(t, items, grows=True).resize(length),
}
