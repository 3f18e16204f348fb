"""Writing files whole or not at all, and the folder for what can be made again."""

import os
import uuid
from collections.abc import Collection
from pathlib import Path

from simulator._errors import FairdiceError, suggest


def cache_folder(kind: str) -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("FAIRDICE_CACHE") or user_cache_dir("fairdice", appauthor=False)) / kind


def scratch_beside(path: Path) -> Path:
    return path.with_name(f".fairdice-{uuid.uuid4().hex[:12]}.part")


def write_atomically(path: Path, content: bytes) -> None:
    path = path.resolve()  # Through a link, not over it.
    scratch = scratch_beside(path)
    try:
        scratch.write_bytes(content)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def cannot_write(path: Path, error: OSError) -> FairdiceError:
    return FairdiceError(f"Cannot write '{path}': {error.strerror}. Choose another place, or close the file.")


def save(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise cannot_write(path, error) from None


def writable(file: str | os.PathLike[str], endings: Collection[str]) -> Path:
    """The path, if a file with its ending can be written there. Ask before the work that it is to hold."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in endings:
        raise FairdiceError(f"Cannot write '{file}': its ending says the format. {suggest(path.suffix, endings)}")
    try:
        if path.is_dir():
            raise FairdiceError(f"Cannot write '{file}': it is a folder. Name a file.")
        if not path.parent.is_dir():
            raise FairdiceError(f"Cannot write '{file}': there is no folder '{path.parent}'. Create it first.")
        if path.is_file():
            path.open("ab").close()
        scratch = scratch_beside(path.resolve())
        scratch.touch()
        scratch.unlink()
    except OSError as error:
        raise cannot_write(path, error) from None
    return path
