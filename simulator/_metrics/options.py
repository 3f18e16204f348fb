"""The metrics of one option of a choice. They come from experiments, and not from a measure."""

from simulator._metrics.definitions import Quantity, define

OFFERED_RATE = define("offered_rate", Quantity.SHARE, "share of players who are offered {option}", "players offered it")
PICK_RATE = define("pick_rate", Quantity.SHARE, "share of players who take {option}", "players who take it")
WORTH = define("worth", Quantity.OUTCOME, "worth of {option}", "worth")
FORCED = define("forced", Quantity.OUTCOME, "gain from being forced to take {option}", "gain if forced")
PICKS_MEAN = define("picks_mean", Quantity.NUMBER, "number of times that a player takes {option}", "times taken")
OFFER_ROUND_MEAN = define(
    "offer_round_mean", Quantity.NUMBER, "round of the first offer of {option}", "first offered in round"
)
PICK_ROUND_MEAN = define(
    "pick_round_mean", Quantity.NUMBER, "round of the first pick of {option}", "first taken in round"
)
PAIR_GAIN = define("pair_gain", Quantity.OUTCOME, "gain from having both of {option}", "gain together")
INSISTED_RATE = define("insisted_rate", Quantity.SHARE)

OPTION_METRICS = (OFFERED_RATE, PICK_RATE, WORTH, FORCED, PICKS_MEAN, OFFER_ROUND_MEAN, PICK_ROUND_MEAN)  # For targets.
