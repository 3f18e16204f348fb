"""What a game's state is declared with, and how it behaves when the rules run as plain Python."""

import numbers
from collections.abc import Iterable
from typing import Any, ClassVar, Generic, TypeVar

from simulator._errors import FairdiceError, suggest

T = TypeVar("T")
LARGEST_COUNT = 2**62
LARGEST_TALLY = 2_000_000_000
READ_ONLY = "A strategy may look at the game but not change it. Return the choice instead."
Size = int | str


def hidden_message(name: str) -> str:
    return f"'{name}' is hidden from strategies. They see only open state, and hidden state of `view.me`."


def undeclared_message(owner: type, name: str) -> str:
    return f"{owner.__name__} has no state called '{name}'. Declare it in the class, as in `{name} = Count()`."


def members_of(cls: type) -> dict[str, Any]:
    """What a class and its bases declare, in the order of declaration."""
    return {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}


def size_under(rules: Any, size: Size) -> int:
    """A size or start is a number, or the name of an option or property of the rules."""
    if isinstance(size, str) and not hasattr(rules, size):
        raise FairdiceError(f"The state names '{size}', which the rules lack. {suggest(size, rules._options)}")
    value = getattr(rules, size) if isinstance(size, str) else size
    if not isinstance(value, numbers.Integral):
        raise FairdiceError(f"A size or start must be a whole number, or the name of a rule that is; not {value!r}.")
    return int(value)


class Field:
    """One declared piece of state."""

    _hidden = False
    _name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        vars(self)["_name"] = name

    def _create(self, umpire: Any, name: str) -> Any:
        raise NotImplementedError

    def _cells(self, rules: Any) -> int:
        """How many numbers it holds. Also checks its sizes and start values."""
        return 1

    def _accept(self, name: str, old: Any, new: Any) -> Any:
        """What to keep when `new` is assigned."""
        raise FairdiceError(f"'{name}' cannot be replaced as a whole. Assign to its parts.")


class Typed(Field, Generic[T]):
    def __get__(self, record: Any, owner: type) -> T:
        if record is None:
            return self  # type: ignore[return-value]
        asked = record._umpire.asked
        if self._hidden and asked is not None and record._owner is not asked:
            raise FairdiceError(hidden_message(self._name))
        return vars(record)[self._name]

    def __set__(self, record: Any, value: Any) -> None:
        record._assign(self._name, value)


class Count(Typed[int]):
    """A whole number. Going below `min` or above `max` is reported; `min=None` allows negative numbers."""

    def __init__(self, start: Size = 0, *, min: int | None = 0, max: int | None = None, hidden: bool = False) -> None:
        self._start, self._hidden = start, hidden
        self._min = -LARGEST_COUNT if min is None else min
        self._max = LARGEST_COUNT if max is None else max

    def _create(self, umpire: Any, name: str) -> int:
        return self._accept(name, None, size_under(umpire.rules, self._start))

    def _cells(self, rules: Any) -> int:
        self._accept(self._name or "A count's start", None, size_under(rules, self._start))
        return 1

    def _accept(self, name: str, old: Any, new: Any) -> int:
        if not isinstance(new, numbers.Integral) and type(new).__name__ != "bool":  # NumPy's bool is no Integral
            raise FairdiceError(f"'{name}' holds whole numbers, not {new!r}.")
        if new < self._min:
            hint = " Declare it with min=None to allow that." if self._min == 0 and type(self) is Count else ""
            raise FairdiceError(f"'{name}' would be {new}, below its lowest value {self._min:,}.{hint}")
        if new > self._max:
            raise FairdiceError(f"'{name}' overflows: it would be {new:,}, above its highest value {self._max:,}.")
        return int(new)


class Event(Count):
    """Something to count for each player, as in `me.busts += 1`. Results show its mean a game."""

    def __init__(self, doc: str = "") -> None:
        super().__init__(max=LARGEST_TALLY // 12)
        self._doc = doc


class Flag(Typed[bool]):
    """True or False."""

    def __init__(self, start: bool = False, *, hidden: bool = False) -> None:
        self._start, self._hidden = start, hidden

    def _create(self, umpire: Any, name: str) -> bool:
        return self._start

    def _accept(self, name: str, old: Any, new: Any) -> bool:
        return bool(new)


class List(Typed[list[Any]]):
    """A list that always has `size` items: counts, unless `of` is a Flag, another List, a Pile or a Record."""

    def __init__(self, size: Size, of: Field | None = None, *, hidden: bool = False) -> None:
        if of is not None and not isinstance(of, Field):
            raise FairdiceError("A list's items are declared as Count(), Flag(), List(...) or MyRecord(), with the ().")
        self._size, self._item = size, of or Count()
        self._hidden = hidden or self._item._hidden

    def _create(self, umpire: Any, name: str) -> "_Row":
        row = _Row(self, umpire, name, (self._item._create(umpire, name) for _ in range(self._length(umpire.rules))))
        for item in row:
            if isinstance(item, Record):
                vars(item)["_list"] = row
        return row

    def _length(self, rules: Any) -> int:
        return size_under(rules, self._size)

    def _cells(self, rules: Any) -> int:
        return max(size_under(rules, self._size), 0) * self._item._cells(rules)

    def _accept(self, name: str, old: Any, new: Any) -> Any:
        items = list(new)
        if len(items) != len(old):
            raise FairdiceError(f"'{name}' has {len(old)} items, and cannot be given {len(items)}.")
        for index, item in enumerate(items):
            old[index] = item
        return old


class Pile(List):
    """A list of whole numbers that starts empty and holds up to `size`. Its last item is the top."""

    def __init__(self, size: Size, *, hidden: bool = False) -> None:
        super().__init__(size, Count(min=None), hidden=hidden)

    def _length(self, rules: Any) -> int:
        return 0

    def _accept(self, name: str, old: Any, new: Any) -> Any:
        items = list(new)
        old.clear()
        old.extend(items)
        return old


class _Row(list[Any]):
    """A List or Pile in play: a Python list that checks every change."""

    def __init__(self, field: List, umpire: Any, name: str, items: Iterable[Any]) -> None:
        super().__init__(items)
        self._field, self._umpire, self._name = field, umpire, name

    def _allow(self, resize: bool = False) -> None:
        if self._umpire.asked is not None:
            raise FairdiceError(READ_ONLY)
        if resize and not isinstance(self._field, Pile):
            raise FairdiceError(f"'{self._name}' is a List, whose size is fixed. Declare a Pile to add and remove.")

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int) and not -len(self) <= index < len(self):
            raise FairdiceError(f"Index {index} is out of range: '{self._name}' has {len(self)} items, counted from 0.")
        return super().__getitem__(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._allow()
        super().__setitem__(index, self._field._item._accept(self._name, self[index], value))

    def append(self, value: Any) -> None:
        self._allow(resize=True)
        if len(self) >= size_under(self._umpire.rules, self._field._size):
            raise FairdiceError(f"'{self._name}' overflows: it is full with {len(self)} items. Declare it larger.")
        super().append(self._field._item._accept(self._name, None, value))

    def extend(self, values: Iterable[Any]) -> None:
        for value in list(values):
            self.append(value)

    def insert(self, index: Any, value: Any) -> None:
        self.append(value)
        super().insert(index, super().pop())


def _guarded(method: str, resize: bool) -> Any:
    def change(row: _Row, *arguments: Any, **keywords: Any) -> Any:
        row._allow(resize)
        return getattr(list, method)(row, *arguments, **keywords)

    return change


for _method in ("pop", "remove", "clear", "__delitem__", "__imul__", "__iadd__", "sort", "reverse"):
    setattr(_Row, _method, _guarded(_method, resize=_method not in ("sort", "reverse")))


class Record(Field):
    """State that belongs together, such as a board. `record["hens"]` is the same as `record.hens`."""

    _fields: ClassVar[dict[str, Field]] = {}
    _umpire: Any
    _owner: Any
    _list: list[Any]

    def __init_subclass__(cls) -> None:
        cls._fields = {name: member for name, member in members_of(cls).items() if isinstance(member, Field)}

    @property
    def index(self) -> int:
        """Its place in the List that holds it, from 0."""
        return self._list.index(self)

    def _create(self, umpire: Any, name: str) -> Any:
        record = object.__new__(type(self))
        record._populate(umpire)
        return record

    def _cells(self, rules: Any) -> int:
        return sum(field._cells(rules) for field in self._fields.values())

    def _populate(self, umpire: Any) -> None:
        vars(self).update(_umpire=umpire, _owner=umpire.building)
        vars(self).update({name: field._create(umpire, name) for name, field in self._fields.items()})

    def _assign(self, name: str, value: Any) -> None:
        if "_umpire" not in vars(self):
            raise FairdiceError(f"Do not give {type(self).__name__} an __init__. Declare its state in the class.")
        if self._umpire.asked is not None:
            raise FairdiceError(READ_ONLY)
        if name not in self._fields:
            raise FairdiceError(undeclared_message(type(self), name))
        vars(self)[name] = self._fields[name]._accept(name, vars(self)[name], value)

    __setattr__ = _assign

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self, name, value)
