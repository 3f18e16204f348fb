from simulator._commands.registration import GAME, OUTPUT, PLAYERS, SET, Command

COMMAND = Command(__name__, "What can be known without sampling?", [GAME, PLAYERS, SET, *OUTPUT])
