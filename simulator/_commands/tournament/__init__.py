from simulator._commands.registration import GAME, STRATEGY, USUAL, CliFlag, Command

_ENTRANTS = CliFlag("--strategy", "A,B...", "The entrants. Default: the game's own; one of yours joins them.")
_FLAGS = [_ENTRANTS if flag is STRATEGY else flag for flag in USUAL]
COMMAND = Command(__name__, "Do choices matter? Does one strategy dominate?", [GAME, *_FLAGS])
