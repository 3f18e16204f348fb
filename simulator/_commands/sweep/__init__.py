from simulator._commands.registration import GAME, USUAL, VARY, Command

COMMAND = Command(__name__, "How do the answers move with the rules?", [GAME, VARY, *USUAL], is_on_page=True)
