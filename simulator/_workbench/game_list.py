"""The games that the page lists. Files are only read here: none is run until it is chosen."""

import ast
import tomllib
from pathlib import Path

from simulator._model.catalogue import Catalogue, installed
from simulator._present.words import paragraphs
from simulator._workbench.messages import ListedGame

_LARGEST_FILE = 2_000_000


def listed_games(given: str | None) -> list[ListedGame]:
    found = [game for path in sorted(Path().iterdir()) if (game := _in_file(path))]
    for name in sorted(installed("games")):
        shipped = Catalogue(name).game
        found.append(ListedGame(name, "ships with fairdice", shipped.title, paragraphs(shipped.__doc__)[0]))
    is_listed = any(game.name == given for game in found)
    return [ListedGame(given, "as named", Path(given).stem, ""), *found] if given and not is_listed else found


def _in_file(path: Path) -> ListedGame | None:
    try:
        if path.suffix not in (".py", ".toml") or not path.is_file() or path.stat().st_size > _LARGEST_FILE:
            return None
        return (_study if path.suffix == ".toml" else _game)(path, path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def _study(path: Path, content: bytes) -> ListedGame | None:
    study = tomllib.loads(content.decode("utf-8-sig"))
    if not isinstance(game := study.get("game"), str):
        return None
    return ListedGame(path.name, "a study", str(study.get("title") or path.stem), f"Rules and targets for {game}.")


def _game(path: Path, source: bytes) -> ListedGame | None:
    try:
        module = ast.parse(source)
    except SyntaxError:  # Opening it will show the line.
        is_meant = b"simulator" in source and b"(Game)" in source
        return ListedGame(path.name, "your game", path.stem, "") if is_meant else None
    nodes = list(ast.walk(module))
    games = {"Game"} | {
        name.asname or name.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("simulator.games")
        for name in node.names
        if name.name.lower() in installed("games")
    }
    for cls in (node for node in nodes if isinstance(node, ast.ClassDef)):
        if any(ast.unparse(base).rpartition(".")[2] in games for base in cls.bases):
            doc = paragraphs(ast.get_docstring(cls) or ast.get_docstring(module))[0]
            return ListedGame(path.name, "your game", _title_of(cls), doc)
    return None


def _title_of(cls: ast.ClassDef) -> str:
    for line in cls.body:
        match line:
            case ast.Assign(targets=[ast.Name("title")], value=ast.Constant(str(title))):
                return title
    return cls.name
