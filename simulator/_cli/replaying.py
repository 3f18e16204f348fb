"""The command line that replays a game in which a fault came up."""

from collections.abc import Mapping
from typing import Any

from simulator._commands.registration import DESIGN, SET, TURN_LIMIT
from simulator._engine.match import GameFault
from simulator._errors import FairdiceError
from simulator._present import words

_OF_ONE_DESIGN = ("run", "replay")


def replay_command(command: str, typed: Mapping[str, Any], error: FairdiceError) -> str:
    """Empty if the error is of no one game. `typed` has the flags' texts by their keywords."""
    if command not in _OF_ONE_DESIGN or not isinstance(error, GameFault) or error.number is None:
        return ""
    parts = ["fairdice", "replay", typed["game"], "--number", str(error.number)]
    parts += ["--seed", str(error.seed)] if error.seed else []
    for flag in (*DESIGN, TURN_LIMIT):
        if flag is SET:
            parts += [part for pair in (typed["rules"] or {}).items() for part in (flag.name, "=".join(pair))]
        elif text := typed[flag.name.removeprefix("--").replace("-", "_")]:
            parts += [flag.name, text]
    parts += [f"--{switch}" for switch in ("detail", "interpret") if typed[switch]]
    return words.command(*parts)
