"""What has been audited of one version of the code, kept in the cache so that it is done once."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress

from simulator._compiler.program import Program
from simulator._files import cache_folder, write_atomically
from simulator._version import VERSION


class Ledger:
    def __init__(self, program: Program, files: Mapping[str, str]) -> None:
        """`files` are the hashes of the user's files, of which some hold only constants."""
        key = hashlib.sha256(json.dumps([VERSION, program.text, program.sources, files]).encode()).hexdigest()
        self._path = cache_folder("audits") / f"{key[:40]}.json"
        self.checked: set[int] = set()  # Marks of the program.
        self.left: set[int] = set()  # Reached, but there was no time for them.
        self.warnings: dict[tuple[str, int], str] = {}
        with suppress(OSError, ValueError, TypeError, KeyError):  # Whatever is wrong with it, the audit is done anew.
            stored = json.loads(self._path.read_bytes())
            checked, left = (set(stored[name]) & set(range(len(program.marks))) for name in ("checked", "left"))
            warnings = {(str(file), int(line)): str(message) for file, line, message in stored["warnings"]}
            self.checked, self.left, self.warnings = checked, left, warnings

    def save(self) -> None:
        warnings = [[*line, message] for line, message in self.warnings.items()]
        stored = {"checked": sorted(self.checked), "left": sorted(self.left), "warnings": warnings}
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, json.dumps(stored).encode())
