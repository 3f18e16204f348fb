"""Standard output and error that behave alike on every platform: UTF-8 in pipes and files, and quiet when closed."""

import codecs
import errno
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from simulator._errors import FairdiceError

_LOOKALIKES = {"±": "+/-", "ł": "l", "Ł": "L", "ß": "ss"}
_CLOSED = (errno.EPIPE, errno.EINVAL)  # Windows reports the latter.


class PipeClosed(BaseException):
    """Nobody reads standard output any more. Not an Exception, so that it is never blamed on a game that prints."""


def _nearest_letters(error: UnicodeError) -> tuple[str, int]:
    """For a console that lacks a letter."""
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    plain = (
        _LOOKALIKES.get(letter) or unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
        for letter in letters
    )
    return "".join(letter or "?" for letter in plain), error.end


class _Pipe:
    """A stream whose reader may go away, or whose disk may fill up. Only an essential one says so."""

    def __init__(self, stream: TextIO, is_essential: bool) -> None:
        self._stream, self._is_essential = stream, is_essential

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._noticing_failure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._noticing_failure():
            self._stream.flush()

    @contextmanager
    def _noticing_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            nowhere = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
            with suppress(OSError):  # Or Python would fail on what is left in the buffer when it exits.
                os.dup2(nowhere.fileno(), self._stream.fileno())
            self._stream = nowhere
            if self._is_essential and error.errno in _CLOSED:
                raise PipeClosed from None
            if self._is_essential:
                raise FairdiceError(f"Cannot write the output: {error.strerror}. Send it elsewhere.") from None


def _prepared(stream: TextIO | None, is_essential: bool) -> Any:
    if stream is None:
        return None
    is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="fairdice")
    return stream if stream.isatty() else _Pipe(stream, is_essential)


def prepare() -> None:
    codecs.register_error("fairdice", _nearest_letters)
    sys.stdout, sys.stderr = _prepared(sys.stdout, is_essential=True), _prepared(sys.stderr, is_essential=False)


def answer(text: object) -> None:
    """Prints what a finished command has to say. Its exit status stands, whether or not that is read."""
    with suppress(PipeClosed):
        print(text, flush=True)


def flush() -> None:
    with suppress(PipeClosed, FairdiceError, OSError):
        if sys.stdout:
            sys.stdout.flush()
