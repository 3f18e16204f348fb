"""Rules and settings as a study file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator._analysis.settings import Settings
from simulator._model.design import Design, changed_options


@dataclass(frozen=True)
class StudyFile:
    """A study that is to be written, as TOML values."""

    head: dict[str, object]
    tables: dict[str, Mapping[str, object]]
    files: list[str]  # The paths in it, which become relative when it is written.


def study_of(
    settings: Settings, designs: Mapping[int, Design], levels: Sequence[float], targets: Mapping[str, object]
) -> StudyFile:
    """`designs` are by the number of players."""
    first = next(iter(designs.values()))
    plan = first.plan
    rules = {
        players: {name: option._typed(design.plan.rule(name)) for name, option in changed_options(design).items()}
        for players, design in designs.items()
    }
    common = {
        name: value
        for name, value in rules[first.players].items()
        if all(options.get(name) == value for options in rules.values())
    }
    head: dict[str, object] = {
        "game": plan.catalogue.reference,
        "players": list(designs),
        "strategy": plan.stored("strategy"),
        "mistakes": list(levels),
        "seconds_per_turn": settings.seconds_per_turn,
        "games": settings.games,
        "max_turns": plan.max_turns,
        "seed": settings.seed if settings.seed < 2**63 else str(settings.seed),
    }
    if plan.roles:
        head["roles"] = list(plan.roles)
    tables: dict[str, Mapping[str, object]] = {"rules": common}
    for players, options in rules.items():
        tables[f"rules.players.{players}"] = {name: value for name, value in options.items() if name not in common}
    tables["targets"] = targets
    files = [
        value
        for options in rules.values()
        for name, value in options.items()
        if "." not in name and plan.game.rules._options[name]._is_file and isinstance(value, str)
    ]
    return StudyFile(head, tables, [*plan.catalogue.workspace.hashes, *files])


def study_text(study: StudyFile, folder: Path | None) -> str:
    """Its paths are relative to the folder. Without one, they are whole."""
    import tomli_w

    def as_written(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: as_written(part) for name, part in value.items() if part is not None}  # TOML has no null.
        if isinstance(value, list):
            return [as_written(part) for part in value]
        for file in study.files:
            if folder and isinstance(value, str) and value.startswith(file):
                same_drive = Path(file).drive == folder.resolve().drive
                path = Path(os.path.relpath(file, folder.resolve()) if same_drive else file)
                return path.as_posix() + value.removeprefix(file)
        return value

    content = as_written(study.head)
    for title, table in study.tables.items():
        if table:
            inner = content
            for key in title.split("."):
                inner = inner.setdefault(key, {})
            inner.update(as_written(table))
    return tomli_w.dumps(content)
