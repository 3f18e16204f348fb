"""Finds the files that a saved result was played with, also in a folder that has moved, or with other comments."""

import ast
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from simulator._errors import FairdiceError
from simulator._inputs import digest


class Move(NamedTuple):
    """Of a folder. The old one may be another system's."""

    old: str = ""
    new: Path = Path()

    def __call__(self, file: str) -> str:
        """The file may be followed by a class, as in "game.py:Pig"."""
        if not (self.old and file.startswith(self.old)):
            return file
        return os.fspath(self.new.joinpath(*re.split(r"[\\/]", file.removeprefix(self.old))))


def syntax_hashes(hashes: Mapping[str, str]) -> dict[str, str]:
    """For those of the Python files that still have these hashes."""
    contents = {file: _read(file) for file in hashes if file.lower().endswith(".py")}
    return {file: _syntax_hash(content) for file, content in contents.items() if digest(content) == hashes[file]}


def find_move(hashes: Mapping[str, str], syntaxes: Mapping[str, str], result: Path | None) -> Move:
    """It looks where the files were, and then around the result's file and the current folder."""

    def changed(move: Move) -> list[str]:
        return [file for file in hashes if not _is_same(_read(move(file)), hashes[file], syntaxes.get(file))]

    missing = changed(Move())
    if not missing:
        return Move()
    old_folders = [missing[0][: slash.end()] for slash in re.finditer(r"[\\/]", missing[0])]
    near = [*(result.resolve().parents if result else ()), Path.cwd(), *Path.cwd().parents]
    for move in (Move(old, new) for new in near for old in old_folders):
        if Path(move(missing[0])).is_file() and not changed(move):
            return move
    raise FairdiceError(f"'{missing[0]}' is gone or has changed since this result was made. Restore it, or run anew.")


def _read(file: str) -> bytes:
    with suppress(OSError, ValueError):
        if Path(file).is_file():
            return Path(file).read_bytes()
    return b"\0"  # No Python file has this.


@lru_cache(maxsize=64)
def _syntax_hash(content: bytes) -> str:
    """Without comments, docstrings and layout. Empty if it is no Python."""
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):
        return ""
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest()


def _is_same(content: bytes, old_hash: str, old_syntax: str | None) -> bool:
    if digest(content) == old_hash:
        return True
    if not old_syntax:
        earlier = (text for text in _without_one_comment(content) if digest(text) == old_hash)
        old_syntax = _syntax_hash(next(earlier, b"\0"))
    return bool(old_syntax) and _syntax_hash(content) == old_syntax


def _without_one_comment(content: bytes) -> Iterator[bytes]:
    """For a result without hashes of the syntax. The comment may end a line, or be some lines with blank ones."""
    lines = content.splitlines(keepends=True)
    for first, line in enumerate(lines):
        if b"#" in line:
            yield b"".join([*lines[:first], re.sub(rb"[ \t]*#[^#\r\n]*(?=[\r\n]*$)", b"", line), *lines[first + 1 :]])
        for last in range(first, len(lines)):
            if lines[last].lstrip()[:1] not in (b"", b"#"):
                break
            yield b"".join([*lines[:first], *lines[last + 1 :]])
