from simulator._commands.registration import EFFORT, GAME, USUAL, Argument, Command

_HELP = """Which cards or moves are too strong, traps, or never used?

Without --strategy the strongest player judges, which may first take a bot some minutes to learn. Without --games it
plays as many as take some seconds, and more for the cards that are in doubt.
"""

COMMAND = Command(__name__, _HELP, [GAME, Argument("choice", is_required=False), EFFORT, *USUAL], is_on_page=True)
