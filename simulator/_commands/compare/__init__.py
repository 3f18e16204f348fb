from simulator._commands.registration import GAME, USUAL, CliFlag, Command

_CHANGE = CliFlag("--change", "NAME=VALUE", "An option, players, strategy, mistakes or STRATEGY.PARAMETER.", "pairs")
COMMAND = Command(__name__, "What does this change do, or is it noise?", [GAME, _CHANGE, *USUAL])
