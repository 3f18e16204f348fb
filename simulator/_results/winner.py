"""The winner of `tune` as a study file."""

import json
import os
from pathlib import Path
from typing import Any

from simulator._document import Document
from simulator._errors import FairdiceError


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{name} = {_toml(part)}' for name, part in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def as_study(document: Document, folder: Path) -> str:
    if not document.ok:
        raise FairdiceError("No rules met the targets, so there is no study to write.")
    study = document.plot_data["study"]

    def near(value: Any) -> Any:
        """A study's paths are relative to it."""
        if isinstance(value, list):
            return [near(part) for part in value]
        for file in study["files"]:
            if isinstance(value, str) and value.startswith(file):
                same_drive = Path(file).drive == folder.resolve().drive
                return (
                    Path(os.path.relpath(file, folder.resolve()) if same_drive else file).as_posix()
                    + value[len(file) :]
                )
        return value

    tables = {"": study["head"], **study["tables"]}
    blocks = [
        "".join([f"[{title}]\n" * bool(title), *(f"{name} = {_toml(near(value))}\n" for name, value in table.items())])
        for title, table in tables.items()
        if table
    ]
    return "\n".join(blocks)
