from simulator._commands.registration import EFFORT, FEEL, GAME, USUAL, Argument, Command

_MECHANIC = Argument("mechanic", is_required=False)
COMMAND = Command(
    __name__, "What does a mechanic do to the game?", [GAME, _MECHANIC, FEEL, EFFORT, *USUAL], is_on_page=True
)
