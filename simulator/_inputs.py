"""The files that a command reads, so that it never writes over one of them.

Whatever reads a user's file calls `note`. Every file is written through `_files`, which calls `check_output`.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from simulator._errors import FairdiceError


@dataclass
class Inputs:
    roles: dict[Path, str] = field(default_factory=dict)  # What each file is, as in "the study".
    data: dict[str, str] = field(default_factory=dict)  # The hash of each file that a user's own code has opened.
    outputs: list[Path] = field(default_factory=list)
    # Inputs that the user wants replaced, with their hashes at the start.
    replaceable: dict[Path, str] = field(default_factory=dict)


class Changed(Exception):
    """A file that was to be replaced has been saved by somebody else since."""


_CURRENT: ContextVar[Inputs | None] = ContextVar("inputs", default=None)


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def changed_files(hashes: Mapping[str, str]) -> list[str]:
    if not isinstance(hashes, Mapping):
        raise FairdiceError("code and data hold the hashes of files, as in a result's settings. Leave them out.")
    return [file for file, old in hashes.items() if not Path(file).is_file() or digest(Path(file).read_bytes()) != old]


def current() -> Inputs:
    return _CURRENT.get() or Inputs()


@contextmanager
def guarded(inputs: Inputs | None = None) -> Iterator[None]:
    """Tracks the inputs and outputs of one command. It also works as a decorator."""
    token = _CURRENT.set(inputs or Inputs())
    try:
        yield
    finally:
        _CURRENT.reset(token)


def note(file: str | os.PathLike[str], role: str) -> None:
    """Records an input. Refuses at once if it is also an output, so that no games are played in vain."""
    inputs, path = current(), Path(file).expanduser().absolute()
    if path not in inputs.roles:
        inputs.roles[path] = role
        for output in inputs.outputs:
            _refuse_if_same(output, path)


def check_output(path: Path) -> None:
    inputs = current()
    if path not in inputs.outputs:
        inputs.outputs.append(path)
    for file in inputs.roles:
        _refuse_if_same(path, file)


def allow_replacing(path: Path) -> None:
    """Allows the command to replace this input, unless somebody else saves it meanwhile."""
    with suppress(OSError):
        current().replaceable[path] = digest(path.read_bytes())


def check_unchanged(path: Path) -> None:
    if (old := current().replaceable.get(path)) and path.is_file() and digest(path.read_bytes()) != old:
        raise Changed


def is_same_file(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """True also through a link, or in another letter case where the file system ignores case."""
    with suppress(OSError):
        return Path(one).samefile(other)
    return False


def _refuse_if_same(output: Path, file: Path) -> None:
    inputs = current()
    if output not in inputs.replaceable and is_same_file(output, file):
        raise FairdiceError(
            f"'{output}' is {inputs.roles[file]}, and would be lost. "
            f"Name another file, such as {output.stem}-new{output.suffix}."
        )
