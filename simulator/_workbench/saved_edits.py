"""Each game's edits and baseline, saved from one start to the next, outside the user's folders."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import msgspec
from platformdirs import user_state_dir

from simulator import _files
from simulator._workbench.messages import Bounds, Edits, are_edits

_FORMAT = 1


@dataclass(frozen=True)
class SavedEdits:
    edits: Edits = field(default_factory=dict)
    baseline: Edits | None = None
    targets: Bounds = field(default_factory=dict)
    replaced: Edits = field(default_factory=dict)  # What the files had in place of each edit, when it was made.

    def edited(self, edits: Edits, in_files: Edits) -> "SavedEdits":
        known = {**in_files, **self.replaced}
        return replace(self, edits=edits, replaced={name: known[name] for name in edits if name in known})

    def yielding_to(self, in_files: Edits) -> "SavedEdits":
        """Without the edits that the files have taken over, or where they have changed since."""

        def stands(name: str) -> bool:
            now = in_files[name]
            return now != self.edits[name] and now == self.replaced.get(name, now)

        kept = {name: value for name, value in self.edits.items() if name not in in_files or stands(name)}
        return self.edited(kept, in_files)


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
        edits, baseline, replaced = stored["edits"], stored["baseline"], stored.get("replaced")
        targets = msgspec.convert(stored.get("targets", {}), Bounds)
    except (OSError, ValueError, LookupError, TypeError):
        return SavedEdits()
    edits, replaced = (each if are_edits(each) else {} for each in (edits, replaced))
    return SavedEdits(edits, baseline if are_edits(baseline) else None, targets, replaced)


def write(game: str, saved: SavedEdits) -> str:
    """Returns a warning if they cannot be saved, else ""."""
    path = _path(game)
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        _files.write_atomically(path, json.dumps({"format": _FORMAT, "game": game, **asdict(saved)}).encode())
    except OSError as error:
        return f"Your edits cannot be kept in {path.parent}: {error.strerror}. Download the study before you stop."
    return ""
