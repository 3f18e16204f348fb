from simulator._commands.registration import ALL, GAME, JSON, LOCAL_PLAY, PLAYERS, ROLES, SET, CliFlag, Command

_HELP = """How does a good player play?

A bot teaches itself the game, which may take some minutes. Its play is then put into at most ten rules of thumb.
"""
_FLAGS = [
    CliFlag("--effort", "N", "Of the learned bot, and of the search for rules. Default: 1."),
    PLAYERS,
    CliFlag("--strategy", "BOT", "The learned bot to explain: learned:seed=1, or a saved one."),
    ROLES,
    SET,
    CliFlag("--games", "N", "For each test of the finished rules. Default: as many as take some seconds."),
    *LOCAL_PLAY,
    CliFlag("--out", "FILE", "The rules as a strategy (.py); or the result, table or plot. Repeatable.", "repeated"),
]

COMMAND = Command(__name__, _HELP, [GAME, *_FLAGS, ALL, JSON], is_on_page=True)
