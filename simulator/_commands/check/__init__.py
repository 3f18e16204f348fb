from simulator._commands.registration import (
    DESIGNS,
    DETAIL,
    EFFORT,
    OUTPUT,
    PLAY,
    PRECISION,
    Argument,
    CliFlag,
    Command,
)

_HELP = """Does the design still meet its targets? For CI.

--out also takes .xml, for JUnit. Exits 1 if a target fails or stays undecided.
"""
_AGAINST = CliFlag("--against", "OLD.toml", "An older version, played on the same dice.")
_PLAY = [flag for flag in PLAY if flag not in (PRECISION, DETAIL)]
COMMAND = Command(__name__, _HELP, [Argument("study", "STUDY.toml"), _AGAINST, EFFORT, *DESIGNS, *_PLAY, *OUTPUT])
