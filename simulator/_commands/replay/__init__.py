from simulator._commands.registration import DESIGN, GAME, JSON, OUT, PLAY, CliFlag, Command

_NUMBER = CliFlag("--number", "N", "The game's number, from 0; or typical, longest or shortest. Default: 0.")
_QUICK = CliFlag("--quick", None, "Leave out the chances and turning points, which take some seconds the first time.")
COMMAND = Command(
    __name__, "What happened in one game of a run, turn by turn?", [GAME, _NUMBER, _QUICK, *DESIGN, *PLAY, OUT, JSON]
)
