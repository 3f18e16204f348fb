"""Rules and settings as a study file."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from simulator._analysis.settings import Settings
from simulator._model.design import Design, changed_options


@dataclass(frozen=True)
class WinningStudy:
    """As TOML values."""

    head: dict[str, object]
    tables: dict[str, Mapping[str, object]]
    files: list[str]  # The paths in it, which become relative when it is written.


def study_of(
    settings: Settings, designs: Mapping[int, Design], levels: Sequence[float], targets: Mapping[str, object]
) -> WinningStudy:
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
        if all(own.get(name) == value for own in rules.values())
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
    for players, own in rules.items():
        tables[f"rules.players.{players}"] = {name: value for name, value in own.items() if name not in common}
    tables["targets"] = targets
    files = [
        value
        for own in rules.values()
        for name, value in own.items()
        if "." not in name and plan.game.rules._options[name]._is_file and isinstance(value, str)
    ]
    return WinningStudy(head, tables, [*plan.catalogue.workspace.hashes, *files])


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(name)} = {_toml(part)}' for name, part in value.items() if part is not None)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _toml(name)


def study_text(study: WinningStudy, folder: Path | None) -> str:
    """Without a folder, its paths are whole."""

    def near(value: object) -> object:
        """A study's paths are relative to it."""
        if isinstance(value, list):
            return [near(part) for part in value]
        for file in study.files:
            if folder and isinstance(value, str) and value.startswith(file):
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
