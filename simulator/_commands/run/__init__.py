from simulator._commands.registration import GAME, USUAL, CliFlag, Command

_GAMES_OUT = CliFlag("--games-out", "FILE.parquet", "Also write one row a game.")
COMMAND = Command(__name__, "Is it fair, and how long does it last?", [GAME, *USUAL, _GAMES_OUT])
