"""The commands in a terminal. A registered one passes its flags to its Python function, and prints the result."""

import json
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from simulator._cli import streams
from simulator._commands.registration import JSON, OUTPUT, SET, Argument, CliFlag, Command
from simulator._commands.registry import COMMANDS
from simulator._errors import FairdiceError, unknown
from simulator._version import VERSION

if TYPE_CHECKING:
    from simulator import Result


def _pairs(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str] | None:
    pairs: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise FairdiceError(f"{parameter.opts[0]} takes {parameter.metavar}, not '{text}'.")
        if pairs.setdefault(name, value) != value:
            raise FairdiceError(f"{parameter.opts[0]} gives {name} twice, as {pairs[name]} and {value}. Keep one.")
    return pairs or None


def _as_click(parameter: Argument | CliFlag) -> click.Parameter:
    if isinstance(parameter, Argument):
        return click.Argument([parameter.keyword], metavar=parameter.metavar, required=parameter.is_required)
    name, metavar, help, form, keyword = parameter
    names = [name, keyword] if keyword else [name]
    if metavar is None:
        return click.Option(names, is_flag=True, help=help)
    if form == "pairs":
        return click.Option(names, metavar=metavar, multiple=True, callback=_pairs, help=f"{help} Repeatable.")
    return click.Option(names, metavar=metavar, multiple=form == "repeated", required=form == "required", help=help)


def _params(*parameters: Argument | CliFlag) -> list[click.Parameter]:
    return [_as_click(parameter) for parameter in parameters]


def _print(result: "Result", as_json: bool, every_row: bool) -> None:
    from simulator._present import views

    for warning in result.warnings if as_json else ():
        print(f"Warning: {warning}", file=sys.stderr)
    width = min(shutil.get_terminal_size().columns - 1, views.WIDTH) if sys.stdout and sys.stdout.isatty() else None
    streams.answer(
        result._document.as_json() if as_json else views.as_text(result._document, every_row, width, "--all")
    )


def _answer(command: "Callable[..., Result]", as_json: bool, every_row: bool = False, **settings: Any) -> bool:
    from simulator._commands.shared.delivery import ErrorWithResult

    if settings.pop("quiet", False):
        settings["progress"] = False
    try:
        with redirect_stdout(sys.stderr) if as_json else nullcontext():  # A user's print must not spoil the JSON.
            result = command(**{name: value for name, value in settings.items() if value is not None})
    except ErrorWithResult as error:
        _print(error.result, as_json, every_row)
        raise
    _print(result, as_json, every_row)
    return result.ok


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, context: click.Context, arguments: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if arguments[0] not in self.commands and not arguments[0].startswith("-"):
            raise unknown("command", arguments[0], self.commands)
        return super().resolve_command(context, arguments)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="fairdice")
def fairdice() -> None:
    """A balance simulator for dice and card games. GAME is a name from `fairdice games`, a .py file, or a study."""


_TABLE_OUT = CliFlag("--out", "FILE", "Write the game's deck or table as .csv, .tsv or .xlsx, to start your own from.")


@fairdice.command(params=_params(Argument("game", is_required=False), SET, JSON, _TABLE_OUT))
def games(game: str | None, rules: dict[str, str] | None, out: str | None, as_json: bool) -> None:
    """What can I play, and with which options and strategies?"""
    from simulator._commands.games.function import describe, write_table
    from simulator._commands.games.words import as_text

    if out and as_json:
        print(write_table(game, rules, out), file=sys.stderr)
    if as_json:
        streams.answer(json.dumps(describe(game, rules)))
    else:
        streams.answer(write_table(game, rules, out) if out else as_text(describe(game, rules)))


@fairdice.command()
@click.argument("file")
@click.option(
    "--from", "example", metavar="EXAMPLE", help="race (the default); or town, brawl, circus or barrow, with sheets."
)
def new(file: str, example: str | None) -> None:
    """Write a small working game to start from."""
    from simulator._commands.starter import write_game

    streams.answer(write_game(file, example or "race"))


@fairdice.command("open")
@click.argument("game", metavar="[GAME|STUDY.toml]", required=False)
@click.option("--port", metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def open_workbench(game: str | None, port: str | None, no_browser: bool) -> None:
    """Change a rule in the browser, and watch the answer move.

    It prints the page's address, and runs until Ctrl-C.
    """
    from simulator._workbench.server import serve

    def announce(address: str) -> None:
        streams.answer(address)
        print("The workbench is at that address. Ctrl-C stops it; your edits are kept.", file=sys.stderr, flush=True)

    serve(game, port, not no_browser, announce)


def _register(command: Command) -> None:
    def call(**settings: Any) -> bool:
        try:
            return _answer(command.function, **settings)
        except FairdiceError as error:
            from simulator._cli.replaying import replay_command

            if line := replay_command(command.name, settings, error):
                raise FairdiceError(f"{error} To see that game: {line}") from error
            raise

    fairdice.command(command.name, help=command.help, params=_params(*command.parameters))(call)


for registered in COMMANDS.values():
    _register(registered)


@fairdice.command(params=_params(Argument("file"), *OUTPUT))
def show(file: str, out: tuple[str, ...], as_json: bool, every_row: bool) -> None:
    """What is in this saved result?"""
    from simulator._commands import saved

    _answer(saved.show, as_json, every_row, file=file, out=out)
