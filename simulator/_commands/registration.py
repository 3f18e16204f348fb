"""How a command makes itself known, and the flags that several share. `--help` loads this, so it imports little."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from simulator._present.document import Document
    from simulator._present.result import Result


class Argument(NamedTuple):
    keyword: str
    metavar: str | None = None
    is_required: bool = True


class CliFlag(NamedTuple):
    """It reaches the command's function as the keyword of the same name, unless `keyword` names another."""

    name: str
    metavar: str | None  # None for a switch.
    help: str
    form: Literal["optional", "required", "repeated", "pairs"] = "optional"  # Pairs are NAME=VALUE, and make a dict.
    keyword: str = ""


class Command(NamedTuple):
    """The `COMMAND` of a folder. The terminal, Python, saved results and the workbench all find it by this."""

    package: str
    help: str
    parameters: Sequence[Argument | CliFlag]
    is_on_page: bool = False  # Whether the workbench may ask it.

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    @property
    def function(self) -> "Callable[..., Result]":
        """For the folder `run`, it is `run` in its function.py."""
        return getattr(import_module(f"{self.package}.function"), self.name)

    @property
    def document(self) -> "type[Document]":
        """For the folder `run`, it is `RunDocument` in its words.py."""
        return getattr(import_module(f"{self.package}.words"), f"{self.name.title()}Document")


GAME = Argument("game")
PLAYERS = CliFlag("--players", "N", "How many play. Default: the game's own.")
STRATEGY = CliFlag("--strategy", "A[,B...]", "One for all, or one a seat: learned, careful:limit=5, mine.py:Cautious.")
ROLES = CliFlag("--roles", "A,B...", "One role a seat, instead of dealing them.")
MISTAKES = CliFlag("--mistakes", "P[,P...]", "Chance that a choice is made at random: for all, or one a seat.")
SET = CliFlag("--set", "OPTION=VALUE", "A rule option, or a cell such as cards.mine.cost.", "pairs", "rules")
VARY = CliFlag(
    "--vary",
    "NAME=VALUES",
    "An option, players, strategy, mistakes or STRATEGY.PARAMETER, with 5..12, 10..50..10 or a,b,c.",
    "pairs",
)
EFFORT = CliFlag("--effort", "N", "Of the learned bot that judges where no strategy is named; 0 for none. Default: 1.")
FEEL = CliFlag("--feel", None, "Also the metrics of `feel`. Unless a strategy is named, the strongest player plays.")
GAMES = CliFlag("--games", "N", "How many to play, as in 2M or 2e6. Default: 1M.")
PRECISION = CliFlag("--precision", "P", "Instead, play until win rates are known to +/-P.")
SEED = CliFlag("--seed", "N", "Which dice. Default: 0.")
TURN_LIMIT = CliFlag("--max-turns", "N", "A longer game is unfinished. Default: 10,000.")
SECONDS = CliFlag("--seconds-per-turn", "S", "For minutes. Default: the game's own estimate.")
DETAIL = CliFlag("--detail", None, "Also events by seat, lead changes, comebacks and peaks.")
THREADS = CliFlag("--threads", "N", "Default: every core.")
SCHEDULER = CliFlag("--scheduler", "ADDRESS", "Play on this Dask cluster.")
INTERPRET = CliFlag("--interpret", None, "Play as plain Python: slow, but print and debuggers work.")
QUIET = CliFlag("--quiet", None, "Show no progress.")
OUT = CliFlag(
    "--out",
    "FILE",
    "The result (.json .parquet), table (.csv .xlsx .md) or plot (.png .svg .pdf). Repeatable.",
    "repeated",
)
ALL = CliFlag("--all", None, "Print every row of the table.", keyword="every_row")
JSON = CliFlag("--json", None, "Print the result as JSON.", keyword="as_json")

DESIGN = (PLAYERS, STRATEGY, ROLES, MISTAKES, SET)
DESIGNS = (  # For the commands that play several tables.
    CliFlag("--players", "N[,N...]", "The player counts."),
    STRATEGY,
    ROLES,
    CliFlag("--mistakes", "P[,P...]", "The levels of careless play: chances that a choice is random."),
    SET,
)
PLAY = (GAMES, PRECISION, SEED, TURN_LIMIT, SECONDS, DETAIL, THREADS, SCHEDULER, INTERPRET, QUIET)
LOCAL_PLAY = (SEED, TURN_LIMIT, THREADS, QUIET)  # For the commands that neither interpret nor use a cluster.
OUTPUT = (OUT, ALL, JSON)
USUAL = (*DESIGN, *PLAY, *OUTPUT)
