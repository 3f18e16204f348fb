"""Writing files whole or not at all and never over an input."""

import itertools
import os
import shutil
import uuid
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from simulator import _inputs
from simulator._errors import FairdiceError, suggest


def scratch_beside(path: Path) -> Path:
    return path.with_name(f".fairdice-{uuid.uuid4().hex[:12]}.part")


def write_atomically(path: Path, content: bytes) -> None:
    path = path.resolve()  # Write through a symbolic link, rather than replace it.
    scratch = scratch_beside(path)
    try:
        scratch.write_bytes(content)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


class SavedElsewhere(UserWarning):
    """A file could not be replaced, so what was to go there has another name."""


@dataclass(frozen=True)
class Saved:
    path: Path
    warning: str = ""  # Set if the file was saved under another name than asked for.

    def warn(self) -> None:
        if self.warning:
            warnings.warn(self.warning, SavedElsewhere, stacklevel=3)


def _cannot_write(path: Path, error: OSError) -> FairdiceError:
    return FairdiceError(f"Cannot write '{path}': {error.strerror or error}. Choose another place, or close the file.")


def save(path: Path, content: bytes) -> Saved:
    return save_with(path, lambda scratch: scratch.write_bytes(content))


def save_with(path: Path, write: Callable[[Path], object]) -> Saved:
    """If the file cannot be replaced, as on Windows while Excel has it open, the new one is kept beside it."""
    _inputs.check_output(path)
    scratch = scratch_beside(path.resolve())  # Write through a symbolic link, rather than replace it.
    try:
        _create_like(scratch, path)
        write(scratch)
        try:
            _try_opening(path)
            _inputs.check_unchanged(path)
            scratch.replace(path.resolve())
            return Saved(path)
        except (OSError, _inputs.Changed) as error:
            other = _unused_name(path.resolve() if path.is_symlink() else path)
            scratch.rename(other)
            if isinstance(error, _inputs.Changed):
                return Saved(other, f"'{path}' was saved anew meanwhile, so it is left alone. See '{other}' instead.")
            cause = error.strerror or error
            return Saved(other, f"Cannot replace '{path}' ({cause}), so it is saved as '{other}'. Is the old one open?")
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def _create_like(scratch: Path, path: Path) -> None:
    """Creates an empty scratch file with the owner and permissions of the file that it will replace."""
    scratch.touch()
    if path.is_file() and os.access(path, os.W_OK):
        with suppress(OSError):  # Only some users may give a file away, and only some file systems keep modes.
            if hasattr(os, "chown"):
                os.chown(scratch, path.stat().st_uid if os.geteuid() == 0 else -1, path.stat().st_gid)
        with suppress(OSError):
            shutil.copymode(path, scratch)


def _try_opening(path: Path) -> None:
    """Raises OSError for a read-only file, which a rename would replace anyway."""
    if path.is_file():
        path.open("ab").close()


def _unused_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in names if not os.path.lexists(name))


def output_path(file: str | os.PathLike[str], endings: Collection[str]) -> Path:
    """The path, if it names a file with one of the endings in a folder that exists."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in endings:
        raise FairdiceError(f"Cannot write '{file}': its ending says the format. {suggest(path.suffix, endings)}")
    try:
        if path.is_dir():
            raise FairdiceError(f"Cannot write '{file}': it is a folder. Name a file.")
        if not path.parent.is_dir():
            raise FairdiceError(f"Cannot write '{file}': there is no folder '{path.parent}'. Create it first.")
    except OSError as error:
        raise _cannot_write(path, error) from None
    _inputs.check_output(path)
    return path


def writable(file: str | os.PathLike[str], endings: Collection[str]) -> Path:
    """Like `output_path`, but also checks that the file can be written. Call it before starting long work."""
    path = output_path(file, endings)
    try:
        _try_opening(path)
        scratch = scratch_beside(path.resolve())
        scratch.touch()
        scratch.unlink()
    except OSError as error:
        raise _cannot_write(path, error) from None
    return path
