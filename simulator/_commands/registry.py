"""Every command's registration, by name."""

from importlib import import_module

from simulator._commands import NAMES
from simulator._commands.registration import Command

COMMANDS: dict[str, Command] = {name: import_module(f"simulator._commands.{name}").COMMAND for name in NAMES}
