"""The metrics of how a game feels. They come from the chances and the bot's values, and not from a measure."""

from simulator._metrics.definitions import Family, Quantity, define

DECIDED_SHARE_MEAN = define(
    "decided_share_mean", Quantity.SHARE, "part of a game that is played after it is decided", "played when decided"
)
UPSET_RATE = define("upset_rate", Quantity.SHARE, "share of games won from a hopeless position", "upsets")
REAL_CHOICE_RATE = define("real_choice_rate", Quantity.SHARE, "share of choices that matter", "choices that matter")
KINGMAKER_RATE = define(
    "kingmaker_rate", Quantity.SHARE, "share of games in which a loser could pick the winner", "a loser could decide"
)
SKILL_STEPS = define("skill_steps", Quantity.NUMBER, "number of steps of skill", "steps of skill", decimals=1)

OF_CHANCES, OF_THE_BOT = (DECIDED_SHARE_MEAN, UPSET_RATE, KINGMAKER_RATE), (REAL_CHOICE_RATE, SKILL_STEPS)
FEEL_METRICS = (DECIDED_SHARE_MEAN, UPSET_RATE, REAL_CHOICE_RATE, KINGMAKER_RATE, SKILL_STEPS)  # For targets.

# Only `feel` itself gives these.
SWING_MEAN = define("swing_mean", Quantity.GAP, "swing of an average turn", "swing of a turn")
EVENT_SWING = Family("{event}_swing_mean", Quantity.GAP, "swing of a turn with {event}", event=".+")
EVENT_GAIN = Family("{event}_gain_mean", Quantity.GAP, "gain of a player who has {event}", event=".+")
ASKED = Family("{choice}_asked_mean", Quantity.NUMBER, "number of times that a player is asked “{choice}”", choice=".+")
REAL = Family("{choice}_real_choice_rate", Quantity.SHARE, "share of “{choice}” that matters", choice=".+")
RISKY = Family("{choice}_risky_rate", Quantity.SHARE, "share of “{choice}” where guessing costs", choice=".+")
USUAL = Family("{choice}_usual_answer_rate", Quantity.SHARE, "share of “{choice}” with the usual answer", choice=".+")
GIVEN = Family("chance_near_{percent}_mean", Quantity.SHARE, "mean of the chances near {percent}%", percent=r"\d+")
WON = Family("win_rate_near_{percent}", Quantity.SHARE, "share of wins with a chance near {percent}%", percent=r"\d+")
