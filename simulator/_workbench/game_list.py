"""The games that the page lists. Files are only read here: none is run until it is chosen."""

import ast
import tomllib
from pathlib import Path

from simulator._model.catalogue import installed
from simulator._workbench.messages import ListedGame

_LARGEST_FILE = 2_000_000


def listed_games(given: str | None) -> list[ListedGame]:
    found = [ListedGame(path.name, kind) for path in sorted(Path().iterdir()) if (kind := _kind_of(path))]
    found += [ListedGame(name, "ships with fairdice") for name in sorted(installed("games"))]
    is_listed = any(game.name == given for game in found)
    return [ListedGame(given, "as named"), *found] if given and not is_listed else found


def _kind_of(path: Path) -> str:
    try:
        if path.suffix not in (".py", ".toml") or not path.is_file() or path.stat().st_size > _LARGEST_FILE:
            return ""
        content = path.read_bytes()
        if path.suffix == ".toml":
            return "a study" if isinstance(tomllib.loads(content.decode("utf-8-sig")).get("game"), str) else ""
        return "your game" if _holds_a_game(content) else ""
    except (OSError, ValueError, RecursionError):
        return ""


def _holds_a_game(source: bytes) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # Opening it will show the line.
        return b"simulator" in source and b"(Game)" in source
    games = {"Game"} | {
        name.asname or name.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("simulator.games")
        for name in node.names
        if name.name.lower() in installed("games")
    }
    bases = (ast.unparse(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases)
    return any(base.rpartition(".")[2] in games for base in bases)
