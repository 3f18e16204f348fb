from simulator._commands.registration import EFFORT, FEEL, GAME, USUAL, VARY, Command

COMMAND = Command(
    __name__, "How do the answers move with the rules?", [GAME, VARY, FEEL, EFFORT, *USUAL], is_on_page=True
)
