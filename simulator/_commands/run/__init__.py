from simulator._commands.registration import GAME, USUAL, CliFlag, Command

_BY = CliFlag("--by", "STATE", "The figures for each value that this state has after setup, such as a board.")
_GAMES_OUT = CliFlag("--games-out", "FILE.parquet", "Also write one row a game.")
COMMAND = Command(__name__, "Is it fair, and how long does it last?", [GAME, *USUAL, _BY, _GAMES_OUT], is_on_page=True)
