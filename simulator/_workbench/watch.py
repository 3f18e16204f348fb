"""Notices when the user saves one of a game's files."""

import asyncio
import hashlib
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import watchfiles

_ENDINGS = (".py", ".toml", ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


def _digest(file: Path) -> bytes:
    try:
        return hashlib.sha256(file.read_bytes()).digest()
    except OSError:
        return b""


class Watch:
    """Watches the files' folders, since many editors save by replacing the file."""

    def __init__(self, on_save: Callable[[], None]) -> None:
        self.suspects_all = False  # Set while a game does not load, since its files are then unknown.
        self._on_save, self._loop = on_save, asyncio.get_running_loop()
        self._files: dict[Path, bytes] = {}  # With their digests, as they were first seen.
        self._threads: dict[Path, threading.Thread] = {}
        self._stop = threading.Event()

    def add(self, files: Iterable[Path]) -> None:
        self._files |= {file: _digest(file) for file in files if file not in self._files}
        for folder in {file.parent for file in self._files} - self._threads.keys():
            self._threads[folder] = threading.Thread(target=self._watch, args=[folder], daemon=True)
            self._threads[folder].start()

    def forget(self) -> None:
        self._files.clear()

    def version(self) -> str:
        """It is the same as long as the files' contents are, however often they are saved."""
        return "".join(f"{file}{now!r}" for file, first in self._files.items() if (now := _digest(file)) != first)

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads.values():
            thread.join()

    def _watch(self, folder: Path) -> None:
        for polls in (None, True):  # Falls back to polling if the system has no watches left.
            with suppress(OSError, RuntimeError):
                for changes in watchfiles.watch(
                    folder, watch_filter=None, recursive=False, stop_event=self._stop, force_polling=polls
                ):
                    self._loop.call_soon_threadsafe(self._notice, [Path(file) for _, file in changes])
                return

    def _notice(self, files: list[Path]) -> None:
        suspects = [file for file in files if file.suffix.lower() in _ENDINGS and not file.name.startswith(("~", "."))]
        if not self._stop.is_set() and (self._files.keys() & files or (self.suspects_all and suspects)):
            self._on_save()
