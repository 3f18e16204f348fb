from simulator._commands.registration import GAME, LOCAL_PLAY, MISTAKES, OUTPUT, SET, Argument, CliFlag, Command

_HELP = """Do our real games look like the simulated ones?

LOG is a spreadsheet with a row for each game or for each player, and any of these columns: game, players, minutes,
turns or rounds, seat, winner, role, score. It is held against novices, casual players and experts, for whom a bot
may first take some minutes to learn.
"""
_FLAGS = [
    CliFlag("--effort", "N", "Of the learned bot; 0 for the game's own strategies instead. Default: 1."),
    CliFlag("--players", "N", "How many played, where the log does not say."),
    CliFlag("--strategy", "A[,B...]", "The kinds of player to try, instead of the bot's three levels."),
    MISTAKES,
    SET,
    CliFlag("--games", "N", "To simulate for each kind and number of players. Default: up to 10,000."),
]

COMMAND = Command(__name__, _HELP, [GAME, Argument("log"), *_FLAGS, *LOCAL_PLAY, *OUTPUT], is_on_page=True)
