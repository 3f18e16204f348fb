"""A hash of classes with all the code and constants that they reach, which any edit changes."""

import dis
import hashlib
import inspect
import io
import pickle
import sys
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import NamedTuple

from simulator._errors import is_authors_file, is_library_file
from simulator._model.loading import SOURCE

_MOST_BYTES = 50_000_000
_WRITTEN_IN_PYTHON = 1 << 9  # Py_TPFLAGS_HEAPTYPE
# Packages whose functions read nothing but their arguments, and those whose classes may be met as mere data.
_CLOSED_PACKAGES = (
    "simulator", "strategies", "builtins", "abc", "bisect", "collections", "copy", "copyreg", "dataclasses", "decimal",
    "difflib", "enum", "fractions", "functools", "heapq", "itertools", "math", "operator", "reprlib", "statistics",
    "string", "types", "typing", "_bisect", "_collections", "_functools", "_heapq", "_operator", "_thread",
)  # fmt: skip
_DATA_PACKAGES = ("numpy", "pathlib")
_READERS = frozenset([
    "open", "input", "eval", "exec", "globals", "__import__", "read_text", "read_bytes", "exists", "is_file", "glob",
    "is_dir", "rglob", "iterdir", "stat", "fromfile",
])  # fmt: skip
_UNUSED_MEMBERS = ("__dict__", "__weakref__", "_abc_impl", "__annotations__", "__orig_bases__", "__slotnames__")


class Reach(NamedTuple):
    """What some classes reach."""

    fingerprint: str
    objects: list[object]  # In the same order wherever the fingerprint is the same.
    is_closed: bool  # Or else their code may read what no fingerprint shows: files, the environment, other packages.


def reach_of(*things: object) -> Reach | None:
    """None if they reach something whose content cannot be told."""
    describer = _Describer(content := _Bounded())
    try:
        describer.dump(things)
    except Exception:  # Pickling runs users' own code, which may raise anything.
        return None
    met = describer.met
    return Reach(hashlib.sha256(content.getbuffer()).hexdigest(), met, not any(map(_leads_outside, met)))


def fingerprint(*things: object) -> str | None:
    reach = reach_of(*things)
    return reach.fingerprint if reach else None


def _leads_outside(thing: object) -> bool:
    if isinstance(thing, CodeType):
        if not is_authors_file(thing.co_filename):
            return False
        imported = (name.partition(".")[0] for name in _imports(thing))  # It may not have been loaded yet.
        return not (_READERS.isdisjoint(thing.co_names) and all(name in _CLOSED_PACKAGES for name in imported))
    if isinstance(thing, ModuleType):
        package, file = thing.__name__.partition(".")[0], getattr(thing, "__file__", None)
        return package not in _CLOSED_PACKAGES and not (file and is_authors_file(file))
    if isinstance(thing, FunctionType):
        package = thing.__globals__.get("__name__", "").partition(".")[0]
        return package not in _CLOSED_PACKAGES and not is_authors_file(thing.__code__.co_filename)
    if isinstance(thing, type) and is_authors_class(thing):
        return False
    if isinstance(thing, type | BuiltinFunctionType):
        return (thing.__module__ or "builtins").partition(".")[0] not in (*_CLOSED_PACKAGES, *_DATA_PACKAGES)
    return False


def containers(*things: object) -> dict[int, object]:
    """The lists and dicts that they reach, by id."""
    collector = _Collector(_Bounded())
    collector.found = {}
    with suppress(Exception):  # As above.
        collector.dump(things)
    return collector.found


class _Bounded(io.BytesIO):
    def write(self, content: bytes) -> int:  # type: ignore[override]
        if self.tell() + memoryview(content).nbytes > _MOST_BYTES:
            raise OverflowError
        return super().write(content)


class _Describer(pickle.Pickler):
    """Pickle finds its way through cycles and data. Authors' code goes in by content, not by name. Never loaded."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.met: list[object] = []

    def persistent_id(self, thing: object) -> str | None:
        """Or it would matter which equal words are one object, and how this process orders a set of them."""
        if type(thing) in (set, frozenset) and isinstance(thing, Set) and all(type(item) is str for item in thing):
            return f"\0{type(thing).__name__} {sorted(thing)}"
        return sys.intern(thing) if type(thing) is str else None

    def reducer_override(self, thing: object) -> tuple[type, tuple[()], object]:
        self.met.append(thing)
        content = _content(thing)
        return NotImplemented if content is None else (tuple, (), content)


class _Collector(_Describer):
    found: dict[int, object]

    def persistent_id(self, thing: object) -> str | None:
        if isinstance(thing, list | dict):
            self.found[id(thing)] = thing
        return super().persistent_id(thing)


def _content(thing: object) -> object:
    if isinstance(thing, FunctionType):
        return _of_function(thing)
    if isinstance(thing, CodeType):
        names = thing.co_names, thing.co_varnames, thing.co_freevars
        return thing.co_code, thing.co_consts, names, thing.co_filename, thing.co_firstlineno, thing.co_linetable
    if isinstance(thing, type) and is_authors_class(thing):
        members = [member for member in vars(thing).items() if member[0] not in _UNUSED_MEMBERS]
        return thing.__qualname__, thing.__bases__, members
    if isinstance(thing, ModuleType):
        file = getattr(thing, "__file__", None)
        if (file and is_library_file(file)) or thing.__name__.startswith("simulator"):
            return thing.__name__
        return thing.__name__, [member for member in vars(thing).items() if not member[0].startswith("__")]
    if isinstance(thing, property):
        return thing.fget, thing.fset
    if isinstance(thing, cached_property):
        return "once", thing.func
    if isinstance(thing, staticmethod | classmethod) or hasattr(type(thing), "cache_info"):
        return type(thing).__name__, inspect.unwrap(thing)  # type: ignore[arg-type]
    if isinstance(thing, MappingProxyType):
        return [*thing.items(), None]
    if inspect.isgetsetdescriptor(thing) or inspect.ismemberdescriptor(thing):
        return repr(thing)
    return None


def is_authors_class(cls: type) -> bool:
    module = inspect.getmodule(cls)
    if cls.__module__ == "builtins" and not cls.__flags__ & _WRITTEN_IN_PYTHON:
        return False
    if module is None or cls.__module__ == "__main__" or "<locals>" in cls.__qualname__:
        return True
    file = getattr(module, "__file__", None)
    return getattr(module, cls.__name__, None) is not cls or bool(file and is_authors_file(file))


def _of_function(function: FunctionType) -> object:
    code, names = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    if not is_authors_file(code.co_filename):
        return function.__module__, function.__qualname__, code, cells
    used = [(name, names[name]) for name in _names(code) if name in names]
    used += [(name, sys.modules[name]) for name in _imports(code) if name in sys.modules]
    # An imported helper is traced from its file, which may have been edited since.
    file = Path(code.co_filename)
    edited = file.stat().st_mtime_ns if SOURCE not in names and file.is_file() else None
    return code, function.__defaults__, function.__kwdefaults__, cells, used, edited


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _imports(code: CodeType) -> Iterator[str]:
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
        yield from (each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant)
