from simulator._commands.registration import DESIGNS, EFFORT, GAME, OUTPUT, PLAY, VARY, CliFlag, Command

_HELP = """Which rules meet my targets with the least change?

--out STUDY.toml writes the winner as a study. Where cells are varied, as in --vary "cards.*.cost=1..9", --out
FILE.xlsx, .ods or .csv writes your sheet with the new numbers. Exits 1 if no rules meet the targets.

Without targets, it finds the best values for a strategy's parameters, as in --vary careful.limit=3..8.
"""
_FLAGS = [
    CliFlag("--min", "METRIC=VALUE", "A target's lower bound.", "pairs"),
    CliFlag("--max", "METRIC=VALUE", "A target's upper bound.", "pairs"),
    CliFlag("--per-players", "OPTION", "A varied option that may differ by player count.", "repeated"),
    CliFlag("--overwrite", None, "Let --out be the sheet that the game reads."),
]
COMMAND = Command(__name__, _HELP, [GAME, VARY, *_FLAGS, EFFORT, *DESIGNS, *PLAY, *OUTPUT], is_on_page=True)
