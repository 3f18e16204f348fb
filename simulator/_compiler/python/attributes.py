"""Reading and writing attributes and items, of any kind of value."""

import inspect
from collections import deque
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, EnumType
from functools import partial
from types import FunctionType, ModuleType
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import USUAL_TYPES, Num, Truth
from simulator._compiler.python import classes, comparisons, constants, sequences
from simulator._compiler.python.constant_arrays import ConstantArray
from simulator._compiler.python.constants import for_each_constant
from simulator._compiler.python.prelude import lists, sets
from simulator._compiler.python.tracer import HeapObject, Thing, Tracer, plain
from simulator._compiler.python.values import (
    UNSET,
    Bound,
    Dynamic,
    Indexable,
    Instance,
    Items,
    Primitive,
    TaggedUnion,
    Value,
    cases_of,
    class_of,
    constant,
    described,
    is_a,
    is_static,
)
from simulator._model.dice import Dice
from simulator._model.labels import fields_of

_METHODS: dict[type, Mapping[str, object]] = {
    list: lists.METHODS, tuple: lists.TUPLE_METHODS, range: lists.TUPLE_METHODS,
    set: sets.METHODS, frozenset: sets.FROZEN_METHODS,
}  # fmt: skip
_CHANGE_A_DICT = ("update", "pop", "popitem", "setdefault", "clear", "subtract")
_BIT_COUNT = Primitive(lambda t, value: ar.bit_count(t.whole(value, "bit_count needs a whole number, not {}.")))


@dataclass(eq=False)
class Super(Dynamic):
    after: type
    owner: Value

    @property
    def cls(self) -> type:
        return super


def read(t: Tracer, owner: Value, name: str, updating: bool = False) -> Value:
    if isinstance(owner, Thing):
        return owner.read(name, updating)
    if isinstance(owner, TaggedUnion):
        if all(_is_constant_field(case, name) for case in owner.inner()):
            return for_each_constant(t, owner, lambda case: plain(getattr(case, name)))
        is_large = len(owner.cases) > sequences.SHORT
        return t.by_groups(owner, partial(_meaning, name, is_large), lambda part: _of_group(t, part, name, updating))
    if isinstance(owner, Super):
        if isinstance(owner.owner, TaggedUnion):
            return t.by_groups(
                owner.owner, partial(_next_method, owner.after, name), partial(_inherited, t, owner.after, name)
            )
        return _inherited(t, owner.after, name, owner.owner)
    if isinstance(owner, Bound) and isinstance(owner.function, Primitive) and name in dict(owner.function.methods):
        return Bound(dict(owner.function.methods)[name], owner.arguments)
    if isinstance(owner, Num):
        return _of_number(t, owner, name)
    if isinstance(owner, Mapping) and type(owner).__module__ in ("builtins", "collections"):
        if name in _CHANGE_A_DICT:
            t.before_changing(owner)
        owner = constants.as_instance(owner)
    if isinstance(owner, deque):
        owner = constants.as_instance(owner)
    if isinstance(owner, Instance):
        return owner.fields[name] if name in owner.fields else classes.member(t, owner, name, owner.of.__mro__)
    cls = class_of(owner)
    if isinstance(owner, Items) and name in getattr(cls, "_fields", ()):
        return owner.items[cast(tuple[str, ...], getattr(cls, "_fields")).index(name)]  # noqa: B009
    for kind, methods in _METHODS.items():
        if name in methods and issubclass(cls, kind) and getattr(cls, name) is getattr(kind, name):
            return Bound(methods[name], (owner,))
    if isinstance(owner, sequences.Range) and name in ("start", "stop", "step"):
        return getattr(owner, name)
    if isinstance(owner, ConstantArray) and name == "shape":
        return Items(list(owner.shape))
    if is_static(owner):
        return _of_constant(t, owner, name)
    if hasattr(cls, "_fields") and not hasattr(tuple, name):
        return classes.member(t, owner, name, cls.__mro__)
    if not hasattr(cls, name):
        t.wrong(classes.missing(described(owner).capitalize(), name, dir(cls)))
    raise Refusal(f"'{name}' of {described(owner)} cannot be compiled. docs/reference/games.md lists what can.")


def _meaning(name: str, with_constants: bool, owner: Value) -> Hashable:
    """The same for all owners for which one piece of code reads or writes this attribute."""
    member = inspect.getattr_static(class_of(owner), name, UNSET)
    if isinstance(owner, HeapObject):
        if isinstance(member, property) or (isinstance(member, FunctionType) and not owner.may_have(name)):
            return member
        depends_on_class = name == "__class__" or isinstance(member, classmethod | FunctionType)
        return None if depends_on_class else (owner.storage.heap, id(member), classes.is_frozen(owner.cls))
    if with_constants and _is_constant_field(owner, name):
        return "a constant's field"
    is_authors = is_static(owner) and (classes.is_ordinary(type(owner)) or classes.can_make(type(owner)))
    return member if with_constants and is_authors and isinstance(member, FunctionType | property) else None


def _of_group(t: Tracer, owner: Value, name: str, updating: bool) -> Value:
    first = cases_of(owner)[0]
    if not isinstance(owner, TaggedUnion) or _is_constant_field(first, name):
        return read(t, owner, name, updating)
    if isinstance(_meaning(name, True, first), FunctionType | property):
        return classes.member(t, owner, name, class_of(first).__mro__)
    return read(t, first, name, updating)


def _next_method(after: type, name: str, owner: Value) -> Hashable:
    later = class_of(owner).__mro__[::-1] if isinstance(owner, HeapObject) else ()
    found = [vars(cls)[name] for cls in later[: later.index(after)] if name in vars(cls)] if after in later else []
    return found[-1] if found and isinstance(found[-1], FunctionType | property) else None


def _inherited(t: Tracer, after: type, name: str, owner: Value) -> Value:
    """The attribute that `super()` finds. In a class method, the owner is a class."""
    owner = t.lifted(owner)
    cls = owner if isinstance(owner, type) else classes.traced_class(cases_of(owner)[0])
    if after not in cls.__mro__:
        t.wrong(f"super() needs a {after.__name__} here, but this is {described(owner)}.")
    if isinstance(owner, type):
        return _of_constant(t, super(after, owner), name)
    return classes.member(t, owner, name, cls.__mro__[cls.__mro__.index(after) + 1 :])


def _is_constant_field(owner: Value, name: str) -> bool:
    if isinstance(owner, Enum):
        return name in ("name", "value")
    if not is_static(owner):
        return False
    fields = fields_of(owner, with_private=True) if classes.is_ordinary(type(owner)) else ()
    return name in (*getattr(owner, "_fields", ()), *getattr(owner, "__dataclass_fields__", ()), *fields)


def _of_constant(t: Tracer, owner: Value, name: str) -> Value:
    if owner is None:
        t.code.check(True, f"None has no '{name}'.")
    if classes.is_ordinary(type(owner)) and isinstance(inspect.getattr_static(owner, name, None), property):
        with suppress(Exception):  # One that rolls, or fails, is traced.
            return plain(getattr(owner, name))
        return classes.member(t, owner, name, type(owner).__mro__)
    try:
        return plain(getattr(owner, name))
    except AttributeError:
        t.wrong(classes.missing(described(owner).capitalize(), name, dir(owner)))
    except Exception as error:
        t.wrong(f"{type(error).__name__}: {error}.")


def _of_number(t: Tracer, number: Num, name: str) -> Value:
    if name == "bit_count":
        return Bound(_BIT_COUNT, (number,))
    cls = comparisons.type_of(t, number)
    if not issubclass(cls, Enum):
        hint = " State holds plain numbers: write MyEnum(the_number)." if name in ("value", "name") else ""
        t.wrong(f"A number has no '{name}' that can be compiled.{hint}")
    if name == "value":
        return number.typed(USUAL_TYPES[number.kind])
    if classes.is_method(cls, name):
        return Bound(getattr(cls, name), (number,))
    try:
        return constants.folded(t, getattr, number, name)
    except constants.TooMany:
        raise Refusal(f"'{name}' of this enum cannot be compiled. Compare with its members instead.") from None


def write(t: Tracer, owner: Value, name: str, value: Value, updating: bool = False) -> None:
    def to_group(part: Value) -> None:
        member = _meaning(name, False, first := cases_of(part)[0])
        if isinstance(member, property) and member.fset:
            t.call(member.fset, part, value)
        else:
            write(t, first, name, value, updating)

    owner = t.lifted(owner)
    if isinstance(owner, TaggedUnion):
        t.by_groups(owner, partial(_meaning, name, False), to_group)
    elif isinstance(owner, Thing):
        owner.write(name, value, updating)
    elif isinstance(owner, Instance) and classes.is_ordinary(owner.cls) and not classes.is_frozen(owner.cls):
        raise classes.make_changeable(t, owner.cls)
    elif is_a(owner, Dice):
        t.wrong("Dice cannot be changed. Add to what is rolled, as in self.roll(dice) + 1.")
    elif classes.is_frozen(class_of(owner)):
        t.wrong(classes.frozen_message(described(owner)))
    elif isinstance(owner, type | ModuleType | FunctionType):
        raise Refusal(f"'{name}' would be shared by all games. Declare it in the Game, as in `{name} = Count()`.")
    elif is_static(owner) and classes.is_ordinary(type(owner)):
        raise Refusal(
            f"This {type(owner).__name__} was made outside play, and is shared by all games. Make it in setup, or "
            "change a copy, made with copy.deepcopy(...)."
        )
    else:
        t.wrong(f"This is {described(owner)}, whose '{name}' cannot be set. Make a new one.")


def has(t: Tracer, owner: Value, name: str) -> Truth:
    def test(case: Value) -> Truth:
        if isinstance(case, Thing):
            return case.has(name)
        if isinstance(case, Num):
            answers = {hasattr(next(iter(cls)) if issubclass(cls, Enum) else cls, name) for cls in case.types}
            return answers.pop() if len(answers) == 1 else hasattr(comparisons.type_of(t, case), name)
        return hasattr(case if is_static(case) else class_of(case), name) or (
            isinstance(case, Instance) and name in case.fields
        )

    return comparisons.holds_of_kind(owner, test)


def subscript(t: Tracer, owner: Value, key: Value, updating: bool = False) -> Value:
    if isinstance(owner, TaggedUnion):
        return t.by_cases(owner, lambda case: subscript(t, case, key, updating))
    if isinstance(owner, Mapping) and is_static(known := constant(key)) and _has_key(owner, known):
        return plain(owner[known])
    if isinstance(owner, EnumType):
        return t.by_cases(key, lambda case: constants.folded(t, cast(EnumType, owner).__getitem__, case))
    owner = constants.as_instance(t.lifted(owner))
    if method := classes.special_method(owner, "__getitem__"):
        return t.call(method, owner, key)
    if isinstance(owner, Thing) and not (isinstance(owner, Indexable) and isinstance(key, Num | int)):
        return t.by_cases(key, lambda case: owner.read(_field_name(t, owner, case), updating))
    return sequences.at(t, owner, key)


def _has_key(mapping: Mapping[Value, Value], key: Value) -> bool:
    try:
        return key in mapping
    except TypeError:  # Not hashable.
        return False


def set_item(t: Tracer, owner: Value, key: Value, value: Value, updating: bool = False) -> None:
    if isinstance(owner, TaggedUnion):
        t.by_cases(owner, lambda case: set_item(t, case, key, value, updating))
    elif isinstance(owner, Mapping):
        t.before_changing(owner)
    elif method := classes.special_method(owner, "_updated" if updating and is_a(owner, Mapping) else "__setitem__"):
        t.call(method, owner, key, value)
    elif isinstance(owner, Thing):
        t.by_cases(key, lambda case: owner.write(_field_name(t, owner, case), value, updating))
    else:
        sequences.set_item(t, owner, key, value)


def _field_name(t: Tracer, owner: Thing, key: Value) -> str:
    if isinstance(owner, HeapObject) and not hasattr(owner.cls, "__getitem__"):
        t.wrong(f"{described(owner).capitalize()} takes no index. Name its field, as in troll.health.")
    if not isinstance(key, str):
        t.wrong(f"{described(owner).capitalize()} is not a list. Name its state, as in me.points or me['points'].")
    return str.__str__(key)


def position(t: Tracer, keys: Value, key: Value) -> Value:
    """A pair: whether the key is among the keys, and its index."""
    items = sequences.view(t, keys)
    if not isinstance(items, Items) or not (items.is_dense or comparisons.is_harmless(items)):
        return t.run(lists.search, items, key)
    hits = comparisons.matches(t, items, key)
    index = t.shapes.choose(list(zip(hits, sequences.places(items), strict=False))) if hits else 0
    return Items([_is_surely_among(items, key) or ar.any_of(*hits), index])


def _is_surely_among(keys: Items, key: Value) -> bool:
    """Whether every possible value of the key is present, so that the dict is known not to grow."""
    known = constant(Items(keys.items, keys.guards))
    values = [constants.possible(case) for case in cases_of(key)]
    return isinstance(known, tuple) and all(
        possible and all(is_static(value) and value in known for value in possible) for possible in values
    )
