from simulator._commands.registration import (
    GAME,
    OUTPUT,
    PLAYERS,
    QUIET,
    ROLES,
    SET,
    THREADS,
    TURN_LIMIT,
    CliFlag,
    Command,
)

_HELP = """How does good play go? A bot teaches itself the game.

--out FILE.bot saves it. In any other command, use --strategy learned, learned:effort=4, or that file.
"""
_FLAGS = [
    CliFlag("--effort", "N", "How long it learns. Default: 1, up to three minutes on two cores."),
    CliFlag("--seed", "N", "Which bot: elsewhere it is learned:seed=N. Default: 0."),
    CliFlag("--strategy", "A,B...", "Further rivals to test it against, such as mine.py."),
    CliFlag("--games", "N", "For the test against each rival. Default: what takes a few seconds."),
]
COMMAND = Command(
    __name__, _HELP, [GAME, *_FLAGS, PLAYERS, ROLES, SET, TURN_LIMIT, THREADS, QUIET, *OUTPUT], is_on_page=True
)
