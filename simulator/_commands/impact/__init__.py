from simulator._commands.registration import GAME, USUAL, Argument, Command

_MECHANIC = Argument("mechanic", is_required=False)
COMMAND = Command(__name__, "What does a mechanic do to the game?", [GAME, _MECHANIC, *USUAL], is_on_page=True)
