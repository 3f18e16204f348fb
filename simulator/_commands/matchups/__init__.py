from simulator._commands.registration import GAME, USUAL, Command

COMMAND = Command(__name__, "Which character beats which?", [GAME, *USUAL], is_on_page=True)
