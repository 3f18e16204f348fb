"""The winner of `tune` as a study file."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from simulator._errors import FairdiceError
from simulator._present.documents import TuneDocument


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{name} = {_toml(part)}' for name, part in value.items() if part is not None)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _toml(name)


def as_study(document: TuneDocument, folder: Path) -> str:
    if not document.ok:
        raise FairdiceError("No rules met the targets, so there is no study to write.")
    study = document.study

    def near(value: object) -> object:
        """A study's paths are relative to it."""
        if isinstance(value, list):
            return [near(part) for part in value]
        for file in study.files:
            if isinstance(value, str) and value.startswith(file):
                same_drive = Path(file).drive == folder.resolve().drive
                return (
                    Path(os.path.relpath(file, folder.resolve()) if same_drive else file).as_posix()
                    + value[len(file) :]
                )
        return value

    def lines(table: Mapping[str, object]) -> str:
        return "".join(f"{_key(name)} = {_toml(near(value))}\n" for name, value in table.items())

    sections = [f"[{title}]\n{lines(table)}" for title, table in study.tables.items() if table]
    return "\n".join([lines(study.head), *sections])
