"""Watches the user's Python that runs outside of games: a file as it loads, a property of the rules, `prepare`.

It must not draw random numbers, since all games would share that draw. Files that it reads count as inputs.
"""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from types import CodeType, FrameType
from typing import ParamSpec, TypeVar

from simulator import _inputs
from simulator._errors import FairdiceError, PlacedError, is_authors_file, is_library_file, place
from simulator._model.chance import line_of_foreign_chance

P = ParamSpec("P")
T = TypeVar("T")
_DRAWN_ONCE = (
    "Chance drawn from `random` or `np.random` here would be the same for all games, and another in each run. "
    "Draw it in `setup`, with self.roll, self.pick, self.chance or self.shuffle."
)
_OF_GENERATORS = ("random", "secrets", "contextlib", __name__)  # Skipped when looking for who asked for entropy.


class _Watch(threading.local):
    is_on = False


_WATCH = _Watch()


@contextmanager
def outside_play(code: CodeType | None, names: dict[str, object]) -> Iterator[None]:
    """Refuses random draws inside the block. `code` and its global `names` are used to find the line of one."""
    _install_hooks()
    before, was_on, _WATCH.is_on = _shared_generators(), _WATCH.is_on, True
    try:
        yield
    finally:
        _WATCH.is_on = was_on
    if _has_drawn_since(before):
        lines = (line_of_foreign_chance(inner, names, with_imports=False) for inner in codes_in(code))
        line = next(filter(None, lines), None)
        if code and line:
            raise PlacedError(f"{place(code.co_filename, line)}: {_DRAWN_ONCE}")
        raise FairdiceError(_DRAWN_ONCE)


def codes_in(code: object) -> Iterator[CodeType]:
    """A code object, and those of all functions and classes that are defined inside it."""
    if isinstance(code, CodeType):
        yield code
        for constant in code.co_consts:
            yield from codes_in(constant)


def watched(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        with outside_play(getattr(function, "__code__", None), getattr(function, "__globals__", {})):
            return function(*arguments, **keywords)

    return call


def _shared_generators() -> tuple[object, tuple[bytes, int] | None]:
    """The states of Python's and NumPy's global generators. NumPy's exists only after its first use."""
    get_state = getattr(sys.modules.get("numpy.random"), "get_state", None)
    state = get_state and get_state()
    return random.getstate(), state and (state[1].tobytes(), state[2])


def _has_drawn_since(before: tuple[object, tuple[bytes, int] | None]) -> bool:
    pythons, numpys = _shared_generators()
    if numpys and not before[1]:
        return pythons != before[0] or numpys[1] != sys.modules["numpy.random"].RandomState().get_state()[2]
    return (pythons, numpys) != before


@cache
def _install_hooks() -> None:
    """Hooks the two calls through which any unseeded generator gets entropy, and the opening of files."""
    seed, entropy = random.Random.seed, vars(random)["_urandom"]

    def seeding(generator: random.Random, a: int | None = None, version: int = 2) -> None:
        if a is None:
            _refuse_if_authors()
        seed(generator, a, version)

    def drawing(size: int) -> bytes:
        _refuse_if_authors()
        return entropy(size)

    random.Random.seed = seeding  # type: ignore[method-assign, assignment]
    vars(random)["_urandom"] = drawing
    sys.addaudithook(_note_opened)


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _refuse_if_authors() -> None:
    if _WATCH.is_on:
        caller = next(frame for frame in _callers() if frame.f_globals.get("__name__") not in _OF_GENERATORS)
        if is_authors_file(caller.f_code.co_filename):
            raise FairdiceError(_DRAWN_ONCE)


def _note_opened(event: str, arguments: tuple[object, ...]) -> None:
    if event != "open" or not _WATCH.is_on:
        return
    file, _, flags = arguments
    if not isinstance(file, str | os.PathLike) or not isinstance(flags, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    files = (frame.f_code.co_filename for frame in _callers())
    opener = next((name for name in files if name.startswith("<frozen importlib") or is_authors_file(name)), "<frozen")
    path = Path(file).resolve()
    if opener.startswith("<frozen") or is_library_file(str(path)) or not path.is_file():
        return
    _WATCH.is_on = False
    try:
        with suppress(OSError):
            _inputs.current().data.setdefault(str(path), _inputs.digest(path.read_bytes()))
    finally:
        _WATCH.is_on = True
    _inputs.note(path, "a file that the game reads")
