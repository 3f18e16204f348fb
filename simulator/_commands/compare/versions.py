"""What differs between two versions of a game: options, rows, cells and code."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from simulator._model.design import Design
from simulator._model.rows import Rows

_SETTINGS = ("players", "strategy", "mistakes", "roles")


@dataclass(frozen=True)
class RowChange:
    table: str
    row: str
    key: str
    cells: Mapping[str, tuple[object, object]] = field(default_factory=dict)  # By column: old and new.
    is_new: bool = False
    is_gone: bool = False


@dataclass(frozen=True)
class Edits:
    settings: dict[str, tuple[object, object]]  # Options too. An option that one version lacks is None there.
    rows: list[RowChange]
    code: list[str]  # The functions and declarations that differ, as in Town.turn.

    def __bool__(self) -> bool:
        return bool(self.settings or self.rows or self.code)


def edits_between(old: Design, new: Design) -> Edits:
    tables, values = {**old.tables, **new.tables}, [_values(old), _values(new)]
    pairs = {name: (values[0].get(name), values[1].get(name)) for name in {**values[0], **values[1]}}
    rows = [change for name in tables for change in _row_changes(name, old.tables.get(name), new.tables.get(name))]
    before, after = _definitions(old), _definitions(new)
    code = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    return Edits({name: pair for name, pair in pairs.items() if pair[0] != pair[1]}, rows, code)


def _values(design: Design) -> dict[str, object]:
    names = [*(name for name in design.rules._options if name not in design.tables), *_SETTINGS]
    return {name: design.plan.value_of(name) for name in names}


def _cells(rows: Rows | None) -> dict[str, dict[str, object]]:
    """By key and column."""
    if rows is None:
        return {}
    kinds = {name: kind for name, kind in rows.form.kinds.items() if name != rows.form.name_field}
    return {
        key: {name: kind.to_json(getattr(rows[at], name)) for name, kind in kinds.items()}
        for key, at in rows.keys.items()
    }


def _row_changes(table: str, old: Rows | None, new: Rows | None) -> Iterator[RowChange]:
    before, after = _cells(old), _cells(new)
    for key in {**after, **before}:
        rows = new if key in after else old
        assert rows is not None
        name = rows[rows.keys[key]]._name_
        if key not in before or key not in after:
            yield RowChange(table, name, key, is_new=key in after, is_gone=key in before)
            continue
        pairs = {column: (before[key][column], cell) for column, cell in after[key].items() if column in before[key]}
        if cells := {column: pair for column, pair in pairs.items() if pair[0] != pair[1]}:
            yield RowChange(table, name, key, cells)


def _definitions(design: Design) -> dict[str, str]:
    """The syntax of each, without comments and docstrings. Options and tables are compared by their values."""
    found: dict[str, str] = {}

    def note(statements: list[ast.stmt], owner: str) -> None:
        for node in statements:
            if isinstance(node, ast.ClassDef):
                note(node.body, f"{node.name}.")
            elif (name := _name_of(node)) and not (owner and name in design.rules._options):
                if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
                    node.body = node.body[1:]
                found[owner + name] = found.get(owner + name, "") + ast.dump(node)

    for file in (name for name in design.plan.catalogue.workspace.hashes if name.endswith(".py")):
        note(ast.parse(Path(file).read_bytes()).body, "")
    return found


def _name_of(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return node.name if isinstance(node, ast.FunctionDef) else ""
