from simulator._commands.registration import ALL, DESIGNS, DETAIL, JSON, PLAY, Argument, CliFlag, Command

_PARAMETERS: list[Argument | CliFlag] = [
    Argument("game", "GAME|STUDY.toml"),
    CliFlag("--out", "FILE.pdf", "The report. Its figures are saved beside it.", "required"),
    CliFlag("--effort", "N", "Of the learned bot; 0 for none. Default: 1 with cards or roles, or else 0.3."),
]
_PLAY = [flag for flag in PLAY if flag is not DETAIL]
COMMAND = Command(__name__, "All of it, as a PDF to hand to a publisher.", [*_PARAMETERS, *DESIGNS, *_PLAY, ALL, JSON])
