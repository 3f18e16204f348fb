"""Each game's edits and baseline, saved from one start to the next, outside the user's folders."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from platformdirs import user_state_dir

from simulator import _files
from simulator._workbench.messages import Edits, are_edits

_FORMAT = 1


@dataclass(frozen=True)
class SavedEdits:
    edits: Edits = field(default_factory=dict)
    baseline: Edits | None = None


def file_of(game: str) -> Path | None:
    """The game's or study's file, or None for an installed game. `game` may be file.py:Class."""
    file = game.partition(".py:")[0] + ".py" if ".py:" in game else game
    return Path(file).expanduser().resolve() if file.lower().endswith((".py", ".toml")) else None


def _path(game: str) -> Path:
    file = file_of(game)
    name = f"{file}{game.partition('.py:')[2]}" if file else game.lower()
    folder = os.environ.get("FAIRDICE_CACHE") or user_state_dir("fairdice", appauthor=False)
    return Path(folder, "workbench", f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:24]}.json")


def read(game: str) -> SavedEdits:
    try:
        stored = json.loads(_path(game).read_bytes())
        edits, baseline = stored["edits"], stored["baseline"]
    except (OSError, ValueError, LookupError, TypeError):
        return SavedEdits()
    return SavedEdits(edits if are_edits(edits) else {}, baseline if are_edits(baseline) else None)


def write(game: str, saved: SavedEdits) -> str:
    """Returns a warning if they cannot be saved, else ""."""
    path = _path(game)
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        _files.write_atomically(path, json.dumps({"format": _FORMAT, "game": game, **asdict(saved)}).encode())
    except OSError as error:
        return f"Your edits cannot be kept in {path.parent}: {error.strerror}. Download the study before you stop."
    return ""
