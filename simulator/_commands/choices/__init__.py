from simulator._commands.registration import GAME, USUAL, Argument, Command

_HELP = """Which cards or moves are too strong, traps, or never used?

Without --games it plays as many as take some seconds, up to 100,000.
"""

COMMAND = Command(__name__, _HELP, [GAME, Argument("choice", is_required=False), *USUAL], is_on_page=True)
