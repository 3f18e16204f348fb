"""The classes with which a game declares its state.

No game or player can declare a name that Record has, so private names here have the form `_name_`.
"""

import numbers
from collections.abc import Hashable, Iterable, KeysView, Mapping, Sequence
from enum import Enum, EnumType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar, cast

from simulator._errors import FairdiceError, authors_line, suggest
from simulator._model.in_play import PLAYING
from simulator._model.labels import MOST_LABELS, distinct, names_of_labels, place_among, told
from simulator._model.options import Rules
from simulator._model.rows import Rows
from simulator._model.state_messages import hidden_message, no_flag_message, no_number_message

T = TypeVar("T")
LARGEST_COUNT = 2**62
LARGEST_TALLY = 2_000_000_000
_MOST_KEYS = 256
COLLECTIONS = (list, tuple, set, frozenset, dict, range)
Size = int | str
Start = Size | Sequence[int]


class Purpose(Enum):
    POSITION = "what the coming play can depend on"
    STATISTIC = "what is counted for the results"
    BOOKKEEPING = "what the referee needs to end a turn or a game"
    MEMORY = "what a strategy remembers"


def members_of(cls: type) -> dict[str, object]:
    """What a class and its bases declare, in the order of declaration."""
    return {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}


def under(rules: Rules, declared: Start) -> object:
    """Resolves a size or start value, which may be the name of an option or property of the rules."""
    if not isinstance(declared, str):
        return declared
    if not hasattr(rules, declared):
        raise FairdiceError(f"The state names '{declared}', which the rules lack. {suggest(declared, rules._options)}")
    return getattr(rules, declared)


def whole(value: object) -> int:
    if not isinstance(value, numbers.Integral):
        raise FairdiceError(f"A size or start must be a whole number, or the name of a rule that is; not {value!r}.")
    return int(value)


def size_under(rules: Rules, size: Size) -> int:
    found = under(rules, size)
    return len(found) if isinstance(found, Rows | list | tuple) else whole(found)


class Field:
    """One declared piece of state."""

    _hidden = False
    _purpose_ = Purpose.POSITION
    _declared_at_ = "", 0

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        field = super().__new__(cls)
        vars(field)["_declared_at_"] = authors_line()
        return field


F = TypeVar("F", bound=Field)


def kept_for(purpose: Purpose, field: F) -> F:
    field._purpose_ = purpose
    return field


class Typed(Field, Generic[T]):
    _name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, record: "Record | None", owner: type) -> T:
        if record is None:
            return self  # type: ignore[return-value]
        if self._hidden and (asked := record._match_.asked) is not None and record._owner is not asked:
            return covered(self, self._name, vars(record)[self._name])
        return vars(record)[self._name]

    def __set__(self, record: "Record", value: object) -> None:
        setattr(record, self._name, value)


class Count(Typed[int]):
    """A whole number. Going below `min` or above `max` is reported; `min=None` allows negative numbers.

    A list as `start` has a value for each seat, or for each item of the List around the count.
    """

    def __init__(self, start: Start = 0, *, min: int | None = 0, max: int | None = None, hidden: bool = False) -> None:
        self._start, self._hidden = start, hidden
        self._min = -LARGEST_COUNT if min is None else min
        self._max = LARGEST_COUNT if max is None else max

    def _accept(self, name: str, new: Any) -> int:
        if not isinstance(new, int | numbers.Integral) and type(new).__name__ != "bool":  # NumPy's is no Integral.
            raise FairdiceError(no_number_message(name, repr(new), type(new)))
        if new < self._min:
            hint = " Declare it with min=None to allow that." if self._min == 0 else ""
            raise FairdiceError(f"'{name}' would be {new}, below its lowest value {self._min:,}.{hint}")
        if new > self._max:
            raise FairdiceError(f"'{name}' overflows: it would be {new:,}, above its highest value {self._max:,}.")
        return int(new)


class Event(Count):
    """Something to count for each player, as in `me.busts += 1`. Results show its mean a game."""

    _purpose_ = Purpose.STATISTIC

    def __init__(self, doc: str = "", *, min: int | None = 0) -> None:
        super().__init__(min=-LARGEST_TALLY // 12 if min is None else min, max=LARGEST_TALLY // 12)
        self._doc = doc


class Labelled(Count):
    """A row of a table, or one of some labels. In memory it is stored as its index."""

    def __init__(self, among: str | Sequence[object], *, hidden: bool = False) -> None:
        self._table, self._labels = (among, ()) if isinstance(among, str) else ("", distinct(among))
        super().__init__(max=None if self._table else len(self._labels) - 1, hidden=hidden)

    def _among(self, rules: Rules) -> Sequence[Any]:
        if not self._table:
            return self._labels
        rows = under(rules, self._table)
        if not isinstance(rows, Rows):
            raise FairdiceError(f"'{self._table}' is no Table of the rules. Declare it as Table(MyRow, \"file.csv\").")
        return rows

    @property
    def _family(self) -> str:
        """The same for all state whose labels are numbered alike."""
        names = names_of_labels(self._labels)
        return self._table or f"{names[0]} to {names[-1]} ({len(names)})"

    def _names(self, rules: Rules) -> list[str]:
        return names_of_labels(self._among(rules))

    def _place_of(self, rules: Rules, name: str, value: Any) -> int:
        among = self._among(rules)
        if isinstance(among, Rows):
            if getattr(value, "_form_", None) is not among.form:
                raise FairdiceError(self._wrong_message(name).format(repr(value)))
            return value._index_
        if (place := place_among(among, value)) is None:
            shown = repr(value) if isinstance(value, str) else told(value)
            if self._table:
                near = suggest(value, among) if isinstance(value, str) else ""
                raise FairdiceError(f"'{name}' holds one of rules.{self._table}, not {shown}. {near}".strip())
            raise FairdiceError(f"{self._wrong_message(name).format(shown)} {self._advice(value)}")
        return place

    def _wrong_message(self, name: str) -> str:
        """The message for a wrong value, with {} in place of the value."""
        if self._table:
            return f"'{name}' holds rows of the table {self._table}, not {{}}."
        what = "its words" if all(isinstance(label, str) for label in self._labels) else "the things that it lists"
        return f"'{name}' holds one of {what}, not {{}}."

    def _advice(self, value: object) -> str:
        near = suggest(value, self._labels) if isinstance(value, str) else ""
        return f"{near} To allow more, list them all where it is declared, as in OneOf([...]).".strip()


class Anything(Count):
    """Holds values that are not known in advance, of the class `cls`. It starts as None.

    Without a class it is an item of a plain Pile, whose numbers must be whole. In a position it is a number only then.
    """

    def __init__(self, cls: type | None = None, *, hidden: bool = False) -> None:
        super().__init__(min=None, hidden=hidden)
        self._cls = cls

    def _accept(self, name: str, new: Any) -> Any:
        if self._cls is None:
            return super()._accept(name, new) if isinstance(new, numbers.Number) or hasattr(new, "dtype") else new
        if not (new is None or isinstance(new, self._classes)):
            raise FairdiceError(self._wrong_message(name).format(told(new, depth=0)))
        return new

    @property
    def _classes(self) -> tuple[type, ...]:
        return (int, float) if self._cls is float else (self._cls or object,)

    def _wrong_message(self, name: str) -> str:
        return f"'{name}' holds a {self._classes[-1].__name__}, not {{}}. To allow anything, declare it with `object`."


class OneOf(Labelled):
    """One of some words or other constants, a member of an enum, or a row of the table that is named.

    The name may also be that of a property of the rules, which lists them.

    It starts as the first, or as `start`. `OneOf(Troll)` holds any object of that class, and starts as None.
    """

    def __new__(cls, among: object = (), *, start: object = ..., hidden: bool = False) -> "OneOf":
        if not isinstance(among, type) or issubclass(among, Enum):
            return super().__new__(cls)
        if start not in (..., None):
            raise FairdiceError(f"OneOf({among.__name__}) starts as None. Give it its first value in setup.")
        return cast(OneOf, Anything(among, hidden=hidden))

    def __init__(self, among: str | Iterable[object] | type, *, start: object = ..., hidden: bool = False) -> None:
        is_listed = isinstance(among, Sequence | Mapping | KeysView | EnumType)
        labels = among if isinstance(among, str) else list(cast(Iterable[object], among)) if is_listed else []
        if not 0 < len(labels) <= MOST_LABELS:
            raise FairdiceError(
                f'OneOf takes a list of 1 to {MOST_LABELS:,} things, as in OneOf(["calm", "angry"]); or an enum, a '
                "class or the name of a table."
            )
        super().__init__(labels, hidden=hidden)
        if start is not ...:
            is_one = place_among(self._labels, start) is not None or not isinstance(start, list | tuple)
            places = [self._start_place(label) for label in ([start] if is_one else cast(list[object], start))]
            self._start = places[0] if is_one else places

    def _among(self, rules: Rules) -> Sequence[Any]:
        listed = under(rules, self._table) if self._table else None
        return listed if isinstance(listed, list | tuple) and listed else super()._among(rules)

    def _start_place(self, label: object) -> int:
        if (place := place_among(self._labels, label)) is None:
            raise FairdiceError(f"This starts as {label!r}, which it does not list. List it, or assign it in setup.")
        return place

    if TYPE_CHECKING:

        def __get__(self, record: "Record | None", owner: type) -> Any: ...


class Flag(Typed[bool]):
    """True or False."""

    _min, _max = 0, 1

    def __init__(self, start: bool | str | Sequence[bool] = False, *, hidden: bool = False) -> None:
        self._start: Start = start
        self._hidden = hidden

    def _accept(self, name: str, new: object) -> bool:
        """Also takes None or a collection by its truth, since `hand and ready` may give a list."""
        if not (new is None or isinstance(new, COLLECTIONS) or new in (False, True)):
            raise FairdiceError(no_flag_message(name, repr(new)))
        return bool(new)


class List(Typed[list[Any]]):
    """A list that always has `size` items: counts, unless `of` is another declaration, such as a Flag or a Record.

    With the name of a table as `size`, it has an item for each row. Any other `of` stands for OneOf(of).
    """

    def __init__(self, size: Size, of: object = None, *, hidden: bool = False, face_up: bool = False) -> None:
        if isinstance(of, type) and issubclass(of, Field):
            raise FairdiceError("A list's items are declared as Count(), Flag(), List(...) or MyRecord(), with the ().")
        self._size, self._item = size, Count() if of is None else _as_field(of)
        self._hidden, self._face_up = hidden or self._item._hidden, face_up
        if self._hidden and face_up:
            raise FairdiceError("This is both hidden and face up. Keep one of the two.")


class Pile(List):
    """A list that starts empty and holds up to `size` items. Its last item is the top.

    `of` says what they are: the rows of a table that it names, the items of a list, or the objects of a class.
    """

    def __init__(self, size: Size, of: object = None, *, hidden: bool = False, face_up: bool = False) -> None:
        of = type(of) if isinstance(of, Record) else of
        if isinstance(of, Field) and not isinstance(of, Labelled | Anything):
            raise FairdiceError("A Pile holds numbers and lists as it is. Leave out its `of`.")
        item = Anything() if of is None or of is int else _as_field(of)
        super().__init__(size, item, hidden=hidden, face_up=face_up)


def holds_piles(field: Field) -> bool:
    return isinstance(field, Pile) or (isinstance(field, List) and holds_piles(field._item))


def covered(field: Field, name: str, value: Any) -> Any:
    """Hidden state, as a strategy has it."""
    if not holds_piles(field):
        raise FairdiceError(hidden_message(name))
    return _Covered(cast(List, field), name, value)


class _Covered(Sequence[object]):
    """A hidden pile, or a list of them: only heights can be read."""

    def __init__(self, field: List, name: str, items: Sequence[object]) -> None:
        self._field, self._name, self._items = field, name, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        if not holds_piles(self._field._item):
            raise FairdiceError(hidden_message(self._name))
        return _Covered(cast(List, self._field._item), self._name, cast(list[object], self._items[index]))


def _as_field(of: object) -> Field:
    return of if isinstance(of, Field) else OneOf(cast(type, of))


class Keyed(List):
    """The field for a class's dict of whole numbers or flags: a list whose items have fixed keys."""

    def __init__(self, declared: Mapping[Hashable, object], item: Count | Flag) -> None:
        super().__init__(len(declared), item)
        self._declared = declared

    def __get__(self, record: "Record | None", owner: type) -> Any:
        return self._declared if record is None else super().__get__(record, owner)

    @classmethod
    def of(cls, name: str, declared: object) -> "Keyed | None":
        """The field for a declared dict. None if it is a constant: named in capitals, or holding other things."""
        if type(declared) is not dict or not 0 < len(declared) <= _MOST_KEYS or name.isupper():
            return None
        values = list(declared.values())
        first = values[0]
        if any(type(value) is not type(first) for value in values):
            return None
        if type(first) is int and max(map(abs, values)) <= LARGEST_COUNT:
            return cls(declared, Count(values, min=None))
        if type(first) is bool:
            return cls(declared, Flag(values))
        if not isinstance(first, Count | Flag) or isinstance(first, Labelled | Anything):
            return None
        if len({(v._min, v._max, v._hidden) for v in values}) > 1:
            return None
        item = object.__new__(type(first))
        vars(item).update(vars(first), _start=[value._start for value in values], _doc="")
        return cls(declared, item)


class InPlay(Protocol):
    """What a Record needs from the match that plays it as plain Python."""

    rules: Rules
    asked: "Record | None"  # The player whose strategy is choosing.

    def assign(self, record: "Record", name: str, value: object) -> None: ...


class Record(Field):
    """State that belongs together, such as a board. `record["gold"]` is the same as `record.gold`.

    One that is made in play, as in `Wolf(health=3)`, is an ordinary object whose fields start as declared.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _match_: InPlay
    _owner: "Record | None"  # The player that it is part of.
    _index_: int

    def __init_subclass__(cls) -> None:
        collect_fields(cls)

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        record = super().__new__(cls)
        if match := PLAYING.get():
            match.adopt(record)
        return record

    def __init__(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    @property
    def index(self) -> int:
        """Its place in the List that holds it, from 0."""
        if "_index_" not in vars(self):
            raise FairdiceError(f"This {type(self).__name__} is in no List, so it has no index.")
        return self._index_

    def __setattr__(self, name: str, value: object) -> None:
        if "_match_" not in vars(self):
            raise FairdiceError(
                f"A {type(self).__name__} is given values only in play. Here, write `{name} = Count(start=...)` in its "
                "class, and no __init__. For an object with an __init__, declare OneOf(...) and make it in setup."
            )
        self._match_.assign(self, name, value)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self, name, value)


def collect_fields(cls: type[Record]) -> None:
    """Fills `_fields`, including those added with setattr after the class was made."""
    for name, member in members_of(cls).items():
        if not name.startswith("__") and name != "_fields" and (keyed := Keyed.of(name, member)):
            setattr(cls, name, keyed)
    members = {name: member for name, member in members_of(cls).items() if name != "_seats"}  # An alias of `players`.
    cls._fields = {name: member for name, member in members.items() if isinstance(member, Field)}
    for name, field in cls._fields.items():
        if isinstance(field, Typed) and field._name != name:
            if field._name and cls._fields.get(field._name) is field:  # As in `wood = ore = Count()`.
                twin = object.__new__(type(field))
                vars(twin).update(vars(field))
                field = cls._fields[name] = twin
                setattr(cls, name, twin)
            field._name = name


def start_of_made(field: Field, rules: Rules, index: int = 0) -> Any:
    """A field's first value, in a record that is made in play. It is compiled along with the game."""
    if isinstance(field, Pile):
        return []
    if isinstance(field, Keyed):
        return {key: start_of_made(field._item, rules, at) for at, key in enumerate(field._declared)}
    if isinstance(field, List):
        size = getattr(rules, field._size) if isinstance(field._size, str) else field._size
        return [start_of_made(field._item, rules, at) for at in range(size if isinstance(size, int) else len(size))]
    if not isinstance(field, (Count, Flag)):
        return type(field)()
    if isinstance(field, Anything):
        return None
    start: Any = getattr(rules, field._start) if isinstance(field._start, str) else field._start
    if not isinstance(start, int):
        start = start[index]
    if isinstance(field, Labelled):
        return (getattr(rules, field._table) if field._table else field._labels)[start]
    return start
