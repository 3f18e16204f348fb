"""The commands. Each passes its flags to the Python function of the same name, and prints the result."""

import json
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

import simulator
from simulator._cli import streams
from simulator._errors import FairdiceError, unknown
from simulator._version import VERSION

if TYPE_CHECKING:
    from simulator import Result

Decorator = Callable[[Callable[..., object]], Callable[..., object]]
_WIDEST = 110


def _pairs(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str] | None:
    pairs: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise FairdiceError(f"{parameter.opts[0]} takes {parameter.metavar}, not '{text}'.")
        if pairs.setdefault(name, value) != value:
            raise FairdiceError(f"{parameter.opts[0]} gives {name} twice, as {pairs[name]} and {value}. Keep one.")
    return pairs or None


def _named(*flags: str, metavar: str, help: str) -> Decorator:
    return click.option(*flags, metavar=metavar, multiple=True, callback=_pairs, help=f"{help} Repeatable.")


_FLAGS: dict[str, Decorator] = {
    "players": click.option("--players", metavar="N", help="How many play. Default: the game's own."),
    "counts": click.option("--players", metavar="N[,N...]", help="The player counts."),
    "strategy": click.option(
        "--strategy", metavar="A[,B...]", help="One for all, or one a seat: learned, guarded:at=5, mine.py:Cautious."
    ),
    "entrants": click.option(
        "--strategy", metavar="A,B...", help="The entrants. Default: the game's own; one of yours joins them."
    ),
    "mistakes": click.option(
        "--mistakes", metavar="P[,P...]", help="Chance that a choice is made at random: for all, or one a seat."
    ),
    "levels": click.option(
        "--mistakes", metavar="P[,P...]", help="The levels of careless play: chances that a choice is random."
    ),
    "roles": click.option("--roles", metavar="A,B...", help="One role a seat, instead of dealing them."),
    "set": _named("--set", "rules", metavar="OPTION=VALUE", help="A rule option, or a cell such as cards.mine.cost."),
    "vary": _named(
        "--vary",
        metavar="NAME=VALUES",
        help="An option, players, strategy, mistakes or guarded.at, with 5..12, 10..50..10 or a,b,c.",
    ),
    "games": click.option("--games", metavar="N", help="How many to play, as in 2M or 2e6. Default: 1M."),
    "precision": click.option("--precision", metavar="P", help="Instead, play until win rates are known to +/-P."),
    "seed": click.option("--seed", metavar="N", help="Which dice. Default: 0."),
    "max_turns": click.option("--max-turns", metavar="N", help="A longer game is unfinished. Default: 10,000."),
    "seconds": click.option("--seconds-per-turn", metavar="S", help="For minutes. Default: the game's own estimate."),
    "detail": click.option("--detail", is_flag=True, help="Also events by seat, lead changes, comebacks and peaks."),
    "threads": click.option("--threads", metavar="N", help="Default: every core."),
    "scheduler": click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    "interpret": click.option(
        "--interpret", is_flag=True, help="Play as plain Python: slow, but print and debuggers work."
    ),
    "out": click.option(
        "--out",
        metavar="FILE",
        multiple=True,
        help="The result (.json .parquet), table (.csv .xlsx .md) or plot (.png .svg .pdf). Repeatable.",
    ),
    "quiet": click.option("--quiet", is_flag=True, help="Show no progress."),
    "all": click.option("--all", "every_row", is_flag=True, help="Print every row of the table."),
    "json": click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
}
_DESIGN = "players strategy roles mistakes set"
_PLAY = "games precision seed max_turns seconds detail threads scheduler interpret quiet"


def _flags(names: str) -> Decorator:
    def add(command: Callable[..., object]) -> Callable[..., object]:
        for name in reversed(names.split()):
            command = _FLAGS[name](command)
        return command

    return add


def _print(result: "Result", as_json: bool, every_row: bool) -> None:
    from simulator._present import stored, views

    for warning in result.warnings if as_json else ():
        print(f"Warning: {warning}", file=sys.stderr)
    width = min(shutil.get_terminal_size().columns - 1, _WIDEST) if sys.stdout and sys.stdout.isatty() else None
    streams.answer(
        stored.as_json(result._document) if as_json else views.as_text(result._document, every_row, width, "--all")
    )


def _answer(command: "Callable[..., Result]", as_json: bool, every_row: bool = False, **settings: Any) -> bool:
    from simulator._commands.delivery import NotSaved

    if settings.pop("quiet", False):
        settings["progress"] = False
    try:
        with redirect_stdout(sys.stderr) if as_json else nullcontext():  # A user's print must not spoil the JSON.
            result = command(**{name: value for name, value in settings.items() if value is not None})
    except NotSaved as error:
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
    """A balance simulator for dice games. GAME is a name from `fairdice games`, your own .py file, or a study."""


@fairdice.command()
@click.argument("game", required=False)
@_flags("set json")
@click.option(
    "--out", metavar="FILE", help="Write the game's deck or table as .csv, .tsv or .xlsx, to start your own from."
)
def games(game: str | None, rules: dict[str, str] | None, out: str | None, as_json: bool) -> None:
    """What can I play, and with which options and strategies?"""
    from simulator._commands.catalogue import describe, write_deck
    from simulator._present.catalogue import as_text

    if out and as_json:
        print(write_deck(game, rules, out), file=sys.stderr)
    if as_json:
        streams.answer(json.dumps(describe(game, rules)))
    else:
        streams.answer(write_deck(game, rules, out) if out else as_text(describe(game, rules)))


@fairdice.command()
@click.argument("file")
@click.option("--from", "example", metavar="EXAMPLE", help="race (the default); or town or brawl, each with a sheet.")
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


@fairdice.command()
@click.argument("game")
@_flags(f"{_DESIGN} {_PLAY} out all json")
@click.option("--games-out", metavar="FILE.parquet", help="Also write one row a game.")
def run(**settings: Any) -> bool:
    """Is it fair, and how long does it last?"""
    return _answer(simulator.run, **settings)


@fairdice.command()
@click.argument("game")
@click.option("--number", metavar="N", help="The game's number, from 0; or typical, longest or shortest. Default: 0.")
@_flags(f"{_DESIGN} {_PLAY} out json")
def replay(**settings: Any) -> bool:
    """What happened in one game of a run, turn by turn?"""
    return _answer(simulator.replay, **settings)


@fairdice.command()
@click.argument("game")
@_flags(f"vary {_DESIGN} {_PLAY} out all json")
def sweep(**settings: Any) -> bool:
    """How do the answers move with the rules?"""
    return _answer(simulator.sweep, **settings)


@fairdice.command()
@click.argument("game")
@_named("--change", metavar="NAME=VALUE", help="An option, players, strategy, mistakes or guarded.at.")
@_flags(f"{_DESIGN} {_PLAY} out all json")
def compare(**settings: Any) -> bool:
    """What does this change do, or is it noise?"""
    return _answer(simulator.compare, **settings)


@fairdice.command()
@click.argument("game")
@click.argument("mechanic", required=False)
@_flags(f"{_DESIGN} {_PLAY} out all json")
def impact(**settings: Any) -> bool:
    """What does a mechanic do to the game?"""
    return _answer(simulator.impact, **settings)


@fairdice.command()
@click.argument("game")
@_flags(f"players entrants roles mistakes set {_PLAY} out all json")
def tournament(**settings: Any) -> bool:
    """Do choices matter? Does one strategy dominate?"""
    return _answer(simulator.tournament, **settings)


@fairdice.command()
@click.argument("game")
@click.option("--effort", metavar="N", help="How long it learns. Default: 1, up to three minutes on two cores.")
@click.option("--seed", metavar="N", help="Which bot: elsewhere it is learned:seed=N. Default: 0.")
@click.option("--strategy", metavar="A,B...", help="Further rivals to test it against, such as mine.py.")
@click.option("--games", metavar="N", help="For the test against each rival. Default: what takes a few seconds.")
@_flags("players roles set max_turns threads quiet out all json")
def learn(**settings: Any) -> bool:
    """How does good play go? A bot teaches itself the game.

    --out FILE.bot saves it. In any other command, use --strategy learned, learned:effort=4, or that file.
    """
    return _answer(simulator.learn, **settings)


@fairdice.command()
@click.argument("game")
@click.argument("choice", required=False)
@_flags(f"{_DESIGN} {_PLAY} out all json")
def choices(**settings: Any) -> bool:
    """Which cards or moves are too strong, traps, or never used?

    Without --games it plays as many as take some seconds, up to 100,000.
    """
    return _answer(simulator.choices, **settings)


@fairdice.command()
@click.argument("game")
@_flags(f"{_DESIGN} {_PLAY} out all json")
def matchups(**settings: Any) -> bool:
    """Which character beats which?"""
    return _answer(simulator.matchups, **settings)


@fairdice.command()
@click.argument("game")
@_flags("players set out all json")
def exact(**settings: Any) -> bool:
    """What can be known without sampling?"""
    return _answer(simulator.exact, **settings)


@fairdice.command()
@click.argument("game")
@_flags("vary")
@_named("--min", metavar="METRIC=VALUE", help="A target's lower bound.")
@_named("--max", metavar="METRIC=VALUE", help="A target's upper bound.")
@click.option("--per-players", metavar="OPTION", multiple=True, help="A varied option that may differ by player count.")
@click.option("--overwrite", is_flag=True, help="Let --out be the sheet that the game reads.")
@_flags(f"counts strategy roles levels set {_PLAY} out all json")
def tune(per_players: tuple[str, ...], **settings: Any) -> bool:
    """Which rules meet my targets with the least change?

    --out STUDY.toml writes the winner as a study. Where cells are varied, as in --vary "cards.*.cost=1..9", --out
    FILE.xlsx, .ods or .csv writes your sheet with the new numbers. Exits 1 if no rules meet the targets.

    Without targets, it finds the best values for a strategy's parameters, as in --vary guarded.at=3..8.
    """
    return _answer(simulator.tune, per_players=",".join(per_players) or None, **settings)


@fairdice.command()
@click.argument("game", metavar="GAME|STUDY.toml")
@click.option("--out", metavar="FILE.pdf", required=True, help="The report. Its figures are saved beside it.")
@click.option("--effort", metavar="N", help="Of the learned bot that gives a second opinion; 0 for none. Default: 0.3.")
@_flags(
    "counts strategy roles levels set games precision seed max_turns seconds threads scheduler interpret quiet all json"
)
def report(**settings: Any) -> bool:
    """All of it, as a PDF to hand to a publisher."""
    return _answer(simulator.report, **settings)


@fairdice.command()
@click.argument("study", metavar="STUDY.toml")
@click.option("--against", metavar="OLD.toml", help="An older version, played on the same dice.")
@_flags("counts strategy roles levels set games seed max_turns seconds threads scheduler interpret quiet out all json")
def check(**settings: Any) -> bool:
    """Does the design still meet its targets? For CI.

    --out also takes .xml, for JUnit. Exits 1 if a target fails or stays undecided.
    """
    return _answer(simulator.check, **settings)


@fairdice.command()
@click.argument("file")
@_flags("out all json")
def show(file: str, out: tuple[str, ...], as_json: bool, every_row: bool) -> None:
    """What is in this saved result?"""
    from simulator._commands import saved

    _answer(saved.show, as_json, every_row, file=file, out=out)
