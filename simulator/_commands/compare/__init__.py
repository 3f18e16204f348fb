from simulator._commands.registration import EFFORT, FEEL, GAME, USUAL, CliFlag, Command

_CHANGE = CliFlag("--change", "NAME=VALUE", "An option, players, strategy, mistakes or STRATEGY.PARAMETER.", "pairs")
_AGAINST = CliFlag("--against", "OLD", "Instead, an older version: its game, its study or its sheet.")
COMMAND = Command(
    __name__, "What does this change do, or is it noise?", [GAME, _CHANGE, _AGAINST, FEEL, EFFORT, *USUAL]
)
