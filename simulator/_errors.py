"""The one error that users meet, and help in wording it."""

import difflib
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import FrameType

Line = tuple[str, int]  # A file and a line number.
_OUR_MACHINERY = str(Path(__file__).parent / "_")
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_SHIPPED_RULES = (str(Path(__file__).parent / "games"), str(Path(__file__).parent.parent / "strategies" / "_")[:-1])


class FairdiceError(ValueError):
    """Bad input: a setting, a file, or a fault in a game or strategy. The message names the cause and the fix."""

    __module__ = "simulator"

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback through our code."""
        return [f"FairdiceError: {self}"]


class SenselessRules(FairdiceError):
    """Each value is valid but together they make no game. A sweep skips such a point."""


class PlacedError(FairdiceError):
    """An error whose message already starts with the file and line."""


def our_fault(error: Exception) -> str:
    cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
    notes = "".join(f" {note}" for note in getattr(error, "__notes__", ()))
    return f"This is a fault in fairdice ({cause}).{notes} Please report it; FAIRDICE_DEBUG=1 shows the details."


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


@cache
def is_installed_file(file: str) -> bool:
    """Whether it lies among installed packages: an environment's, the system's, or those of `pip install --user`."""
    path = Path(file)
    folders = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib"), site.getusersitepackages()]
    return not _PACKAGE_FOLDERS.isdisjoint(path.parts) or any(map(path.is_relative_to, folders))


@cache
def is_library_file(file: str) -> bool:
    is_built_in = file.startswith("<frozen") or file.endswith(".pyx")  # These name no place on this machine.
    return is_built_in or is_installed_file(file) or Path(file).is_relative_to(sysconfig.get_path("stdlib"))


@cache
def is_authors_file(file: str) -> bool:
    """Whether a file holds a game's or strategy's code, as opposed to our machinery or a library."""
    return file.startswith(_SHIPPED_RULES) or not (file.startswith(_OUR_MACHINERY) or is_library_file(file))


def place(file: str, line: int | None) -> str:
    path = Path(file)
    if "ipykernel" in file or "ipython-input" in file:
        return f"your notebook cell, line {line}"
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else file}, line {line}"


def authors_line() -> Line:
    """The file and line of an author's code that is running. The file is empty if there is none, as while we load."""
    frame: FrameType | None = sys._getframe(1)
    while frame and not is_authors_file(frame.f_code.co_filename):
        is_loading = frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith(_OUR_MACHINERY)
        frame = None if is_loading else frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


def blame(error: BaseException, otherwise_at: str = "") -> str:
    """An exception from an author's code as one line: the place in their file, or `otherwise_at`, then the cause."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{place(error.filename, error.lineno)}: {error.msg}."
    cause = str(error) if isinstance(error, FairdiceError) else f"{type(error).__name__}: {error}".rstrip(": .") + "."
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_authors_file(frame.filename)]
    if frames:
        return f"{place(frames[-1].filename, frames[-1].lineno)}: {cause}"
    return f"{otherwise_at}: {cause}" if otherwise_at and not isinstance(error, PlacedError) else cause
