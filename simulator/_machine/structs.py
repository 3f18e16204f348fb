"""Records of 64-bit fields that Python and machine code both use by name. `jit_structs.py` is Numba's side."""

from typing import Annotated, Any, ClassVar, Self, dataclass_transform, get_type_hints

import numpy as np

# Fields that point to an array, by the type of its items. That may also be a NamedTuple of ints or of floats.
Words = Annotated[np.ndarray, np.int64]
Halves = Annotated[np.ndarray, np.int32]
Shorts = Annotated[np.ndarray, np.int16]
Doubles = Annotated[np.ndarray, np.float64]
Floats = Annotated[np.ndarray, np.float32]
NULL: Any = None  # The default of a field that may point to nothing.
STRIDE = 8  # Machine code goes through words so many at a time.


def in_strides(words: int) -> int:
    return -(-words // STRIDE) * STRIDE


def address_of(array: np.ndarray) -> int:
    return array.__array_interface__["data"][0]


class _Field:
    def __init__(self, word: int, hint: object) -> None:
        self.word, self.hint = word, hint

    def __get__(self, struct: "Struct | None", owner: type) -> object:
        if struct is None:
            return self.word
        if self.hint is float:
            return struct.memory.view(np.float64).item(self.word)
        return struct.memory.item(self.word) if self.hint is int else struct.pointed_to.get(self.word)

    def __set__(self, struct: "Struct", value: "float | np.ndarray | Struct | None") -> None:
        if isinstance(value, int | float | np.number):
            (struct.memory.view(np.float64) if self.hint is float else struct.memory)[self.word] = value
        else:
            struct.pointed_to[self.word] = value
            array = value.memory if isinstance(value, Struct) else value
            struct.memory[self.word] = 0 if array is None else address_of(array)


@dataclass_transform(kw_only_default=True, eq_default=False)
class Struct:
    """A field is an int, a float, or points to an array or another struct, which it keeps alive.

    On the class, a field gives its word's index. Machine code changes no pointer, and nothing in a `constant` struct.
    """

    fields: ClassVar[dict[str, _Field]]
    is_constant: ClassVar[bool]
    _defaults: ClassVar[dict[str, object]]

    def __init_subclass__(cls, constant: bool = False, first_word: int = 0) -> None:
        hints = get_type_hints(cls, include_extras=True)
        names = enumerate(cls.__annotations__, first_word)
        cls.fields, cls.is_constant = {name: _Field(word, hints[name]) for word, name in names}, constant
        cls._defaults = {name: vars(cls)[name] for name in cls.fields if vars(cls).get(name)}
        for name, field in cls.fields.items():
            setattr(cls, name, field)

    def __init__(self, **fields: object) -> None:
        self.memory = np.zeros(max(field.word for field in self.fields.values()) + 1, np.int64)
        self.pointed_to: dict[int, object] = {}
        for name, value in (self._defaults | fields).items():
            setattr(self, name, value)

    @classmethod
    def at(cls, memory: np.ndarray) -> Self:
        struct = cls()
        struct.memory = memory
        return struct
