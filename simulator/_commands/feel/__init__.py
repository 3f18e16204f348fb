from simulator._commands.registration import DESIGN, EFFORT, GAME, LOCAL_PLAY, OUTPUT, CliFlag, Command

_HELP = """Is it tense, and do decisions matter?

Without --strategy the strongest player plays, which may first take a bot some minutes to learn. That bot also judges
the choices at any other table; --effort 0 leaves those out.
"""
_GAMES = CliFlag("--games", "N", "How many to play. Default: up to 20,000, as take some seconds.")

COMMAND = Command(__name__, _HELP, [GAME, EFFORT, *DESIGN, _GAMES, *LOCAL_PLAY, *OUTPUT], is_on_page=True)
