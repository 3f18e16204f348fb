"""Calls: of functions written in Python, which are traced, of those in the library, and of classes."""

import inspect
import itertools
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping, MappingView, Sequence
from contextlib import suppress
from enum import EnumType, Flag
from functools import cache, partial, reduce
from types import FunctionType, MethodType, NoneType
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Num
from simulator._compiler.python import attributes, classes, comparisons, constants, iterators, library
from simulator._compiler.python.frames import Closure
from simulator._compiler.python.tracer import HeapObject, Tracer
from simulator._compiler.python.values import (
    Bound,
    Dynamic,
    Instance,
    Items,
    Primitive,
    TaggedUnion,
    Value,
    constant,
    described,
    is_a,
    is_static,
)
from simulator._errors import is_authors_file, is_installed_file, is_library_file
from simulator._model.chance import FOREIGN_CHANCE, is_foreign_chance
from simulator._model.fingerprint import is_authors_class
from simulator._model.game import Game, Player
from simulator._model.labels import fields_of
from simulator._model.state import Record
from simulator._model.strategy import Strategy

_PURE_MODULES = ("math", "itertools", "operator", "_operator")
_PURE_BUILTINS = (str, repr, format, ord, chr, issubclass, round, pow, int)
_CHANGING_OPERATORS = ("setitem", "delitem", "iadd", "iconcat", "imul", "ior", "iand", "isub", "ixor")
_ENDLESS = (itertools.count, itertools.cycle)
_MOST_FOLDED_ITEMS = 1_000_000
_OURS = __name__.partition(".")[0] + "."


def refuse_foreign_chance(thing: Value) -> None:
    if is_foreign_chance(thing):
        raise Refusal(FOREIGN_CHANCE)


def call(t: Tracer, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
    if isinstance(function, Bound):
        return call(t, function.function, *function.arguments, *arguments, **keywords)
    if isinstance(function, TaggedUnion):
        return t.by_cases(function, lambda case: call(t, case, *arguments, **keywords))
    if isinstance(function, Closure):
        return t.run(function, *arguments, **keywords)
    if isinstance(function, FunctionType | type):
        function = t.primitives.get(function, function)
    if isinstance(function, Primitive):
        return function.carry_out(t, *arguments, **keywords)
    if method := classes.special_method(function, "__call__"):
        return t.call(method, function, *arguments, **keywords)
    if not is_static(function) or not callable(function) or function is NoneType:
        t.wrong(f"This is {described(function)}, not a function, so it takes no ().")
    if isinstance(function, MethodType):
        refuse_foreign_chance(function)
        return call(t, function.__func__, function.__self__, *arguments, **keywords)
    if isinstance(function, partial):
        return call(t, function.func, *function.args, *arguments, **function.keywords | keywords)
    built_in = library.FUNCTIONS.get(function) if isinstance(function, Hashable) else None
    if built_in and _fits(built_in, 1 + len(arguments), tuple(keywords)):
        return built_in(t, *arguments, **keywords)
    refuse_foreign_chance(function)
    if hasattr(function, "cache_info"):
        return _remembered(t, function, arguments, keywords)
    if hasattr(function, "py_func"):  # numba.njit
        function = function.py_func
    if function is Record.__init__:
        classes.initialise_record(t, *arguments, **keywords)
        return None
    if classes.is_generated(function) and getattr(function, "__name__", "") == "__init__":
        new, *rest = arguments
        return t.by_cases(
            new, lambda case: classes.initialise_dataclass(t, function, cast(HeapObject, case), *rest, **keywords)
        )
    if function is object.__init__:
        return None
    if isinstance(function, FunctionType) and _can_be_traced(function) and not built_in:
        return t.run(function, *arguments, **keywords)
    if isinstance(function, type) and (classes.can_make(function) or classes.is_ordinary(function)):
        return _constructed(t, function, arguments, keywords)
    if (
        isinstance(function, EnumType)
        and issubclass(function, int)
        and len(arguments) == 1
        and not is_static(arguments[0])
    ):
        return _member_of(t, cast(EnumType, function), arguments[0])
    if isinstance(function, operator.itemgetter | operator.attrgetter):
        return _got(t, function, *arguments)
    return _folded(t, cast(Callable[..., Value], function), arguments, keywords, is_known=bool(built_in))


@cache
def _fits(function: Callable[..., Value], arguments: int, keywords: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def _can_be_traced(function: FunctionType) -> bool:
    file = function.__code__.co_filename
    if is_authors_file(file) or function.__module__.startswith(_OURS) or not is_library_file(file):
        return True
    if classes.is_derived_order(function):
        return True
    package = function.__module__.partition(".")[0]  # An installed game's own helpers are as good as any.
    return is_installed_file(file) and package not in ("numpy", "scipy", "pandas")


def _remembered(t: Tracer, function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """Compiled games work out again what @cache would remember, which is the same only for a plain function."""
    start = t.effects.now()
    result = call(
        t,
        inspect.unwrap(cast(Callable[..., Value], function), stop=lambda f: f is not function),
        *arguments,
        **keywords,
    )
    if any(isinstance(thing, str | tuple) for thing in t.effects.reads_since(start) | t.effects.changes_since(start)):
        raise Refusal(
            "This function is cached, but uses the dice or the state, so it would go stale. Remove its @cache."
        )
    return result


def _constructed(t: Tracer, cls: type, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if classes.can_make(cls) and (issubclass(cls, tuple) or not classes.is_changed(t, cls)):
        return classes.made(t, cls, arguments, keywords)
    given = [constant(value) for value in (*arguments, *keywords.values())]
    is_a_value = classes.is_frozen(cls) and not classes.is_changed(t, cls)
    if is_a_value and all(is_static(value) and isinstance(value, Hashable) for value in given):
        known = constants.folded(t, cls, *arguments, **keywords)  # Its __post_init__ may be any Python.
        return Instance(cls, fields_of(known, with_private=True))
    return classes.made_in_heap(t, cls, arguments, keywords)


def _member_of(t: Tracer, enum: EnumType, value: Value) -> Value:
    number = ar.as_count(t.whole(value, "The enum has no member for {}."))
    if not isinstance(number, Num):
        return constants.folded(t, enum, number)
    if issubclass(enum, Flag):
        t.code.check(ar.less(number, 0), "A flag enum cannot be compiled with a negative number.", is_limit=True)
        return number.typed(frozenset([enum]))
    t.code.check(ar.negate(comparisons.contains(t, enum, number)), "The enum has no such value.")
    return number.typed(frozenset([enum]))


def _got(t: Tracer, getter: Value, owner: Value) -> Value:
    keys = getter.__reduce__()[1]
    if isinstance(getter, operator.itemgetter):
        parts = [attributes.subscript(t, owner, key) for key in keys]
    else:
        parts = [reduce(t.attribute, name.split("."), owner) for name in keys]
    return Items(parts) if len(parts) > 1 else parts[0]


def _is_pure(function: Callable[..., Value]) -> bool:
    if getattr(function, "__module__", "") in _PURE_MODULES:
        return getattr(function, "__name__", "") not in _CHANGING_OPERATORS
    if isinstance(function, type) and issubclass(function, Strategy):
        return True
    owner = getattr(function, "__self__", None) or getattr(function, "__objclass__", None)
    is_of_text = isinstance(getattr(function, "__self__", None), str | int | float | tuple) or owner in (
        str,
        itertools.chain,
    )
    return function in _PURE_BUILTINS or isinstance(function, EnumType) or is_of_text


def _folded(
    t: Tracer, function: Callable[..., Value], arguments: Sequence[Value], keywords: Mapping[str, Value], is_known: bool
) -> Value:
    name = getattr(function, "__name__", "This function")
    if function is breakpoint:
        raise Refusal("A debugger needs plain Python. Add --interpret.")
    if function in _ENDLESS:
        raise Refusal(f"{name}() has no end, and cannot be compiled. Use a while loop.")
    if _is_pure(function):
        known = [_drained(t, value) for value in arguments]
        with suppress(constants.TooMany):
            result = constants.folded(t, function, *known, **keywords)
            if not isinstance(result, Iterator):
                return constants.fresh(t, result)
            items = tuple(itertools.islice(result, _MOST_FOLDED_ITEMS + 1))
            if len(items) > _MOST_FOLDED_ITEMS:
                raise Refusal(f"{name}() has no end, or too many items to be compiled. Use a loop.")
            return iterators.iterator(t, items)
    if function is round:
        raise Refusal("round() cannot be compiled with digits. For one digit, write round(10 * x) / 10.")
    if is_known:
        raise Refusal(f"{name}() cannot be compiled with these arguments.")
    if getattr(function, "__module__", "") == "math":
        raise Refusal(f"{name}() cannot be compiled for so many values. Make a table of it at the top of the file.")
    if function in (str, repr, format) or isinstance(getattr(function, "__self__", None), str):
        raise Refusal(constants.TEXT_OF_FEW)
    owner = getattr(function, "__self__", None)
    if "numpy" in str(getattr(function, "__module__", "") or type(function if owner is None else owner).__module__):
        raise Refusal(f"NumPy's {name}() cannot be compiled. Use a list, as in [0] * 6; arrays serve only as tables.")
    if isinstance(function, type) and issubclass(function, Player | Game):
        raise Refusal(f"A {name} cannot be made in play. For more like it, write a class that is no {_base(function)}.")
    if isinstance(function, type) and is_authors_class(function):
        base = _base(function)
        raise Refusal(
            f"A {name} cannot be made in play, since it is a {base}. Remove that base, and keep the {base} in a field."
        )
    raise Refusal(f"{name}() cannot be compiled. docs/reference/games.md lists what can.")


def _base(cls: type) -> str:
    return next(base.__name__ for base in cls.__mro__ if not is_authors_class(base))


def _drained(t: Tracer, value: Value) -> Value:
    """An iterator or a dict's view as a list, for a function that takes all of it."""
    if isinstance(value, Dynamic) and is_a(value, Iterator, MappingView):
        return t.collected(value)
    return value
