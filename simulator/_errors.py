"""The one error that users meet, and help in wording it."""

import difflib
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path

_OUR_MACHINERY = str(Path(__file__).parent / "_")
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_SHIPPED_RULES = (str(Path(__file__).parent / "games"), str(Path(__file__).parent.parent / "strategies" / "_")[:-1])


class FairdiceError(ValueError):
    """Bad input: a setting, a file, or a fault in a game or strategy. The message names the cause and the fix."""

    __module__ = "simulator"

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback through our code."""
        return [f"FairdiceError: {self}"]


class SenselessRules(FairdiceError):
    """Each value is valid but together they make no game. A sweep skips such a point."""


def suggest(word: object, choices: Iterable[object]) -> str:
    """The nearest valid choice, and the others if they are few."""
    names = [str(choice) for choice in choices]
    if not names:
        return "There are none."
    close = difflib.get_close_matches(str(word).lower(), names, n=1, cutoff=0.45)
    hint = f"Did you mean '{close[0]}'?" if close else ""
    return hint if close and len(names) > 8 else f"{hint} Choose from: {', '.join(names)}.".strip()


def unknown(what: str, word: object, choices: Iterable[object]) -> FairdiceError:
    return FairdiceError(f"Unknown {what} '{word}'. {suggest(word, choices)}")


def is_library_file(file: str) -> bool:
    return file.startswith((*_LIBRARIES, "<frozen"))


def is_authors_file(file: str) -> bool:
    """Whether a file holds a game's or strategy's code, as opposed to our machinery or a library."""
    return file.startswith(_SHIPPED_RULES) or not (file.startswith(_OUR_MACHINERY) or is_library_file(file))


def place(file: str, line: int | None) -> str:
    path = Path(file)
    if "ipykernel" in file or "ipython-input" in file:
        return f"your notebook cell, line {line}"
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else file}, line {line}"


def blame(error: BaseException) -> str:
    """An exception from an author's code as one line: the place in their file, then the cause."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{place(error.filename, error.lineno)}: {error.msg}."
    cause = str(error) if isinstance(error, FairdiceError) else f"{type(error).__name__}: {error}".rstrip(": .") + "."
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_authors_file(frame.filename)]
    return f"{place(frames[-1].filename, frames[-1].lineno)}: {cause}" if frames else cause
