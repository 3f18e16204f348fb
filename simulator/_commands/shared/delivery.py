"""Saves a result's files. One that fails costs neither the others nor the result."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from simulator import _files
from simulator._errors import FairdiceError
from simulator._present import formats
from simulator._present.document import Document
from simulator._present.result import PlayedAgain, Result


class ErrorWithResult(FairdiceError):
    """A file could not be written, or a replay has met a fault. What there is of the result is at hand."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result

    def _render_traceback_(self) -> list[str]:
        return [str(self.result), *super()._render_traceback_()]


class Delivery:
    def __init__(self) -> None:
        self._saved: list[_files.Saved] = []
        self._failures: list[str] = []

    def attempt(self, save: Callable[[], _files.Saved]) -> Path | None:
        """Returns where the file is, if anywhere."""
        try:
            self._saved.append(save())
        except FairdiceError as error:
            self._failures.append(str(error))
            return None
        return self._saved[-1].path

    def save(self, document: Document, paths: Iterable[Path]) -> None:
        for path in paths:
            self.attempt(partial(_save, document, path))

    def result(self, document: Document, again: PlayedAgain | None = None) -> Result:
        result = Result(document.warning_of(*(saved.warning for saved in self._saved if saved.warning)), again)
        for saved in self._saved:
            saved.warn()
        if self._failures:
            raise ErrorWithResult(" ".join(self._failures), result)
        return result


def _save(document: Document, path: Path) -> _files.Saved:
    return _files.save(path, formats.content_of(document, path))
