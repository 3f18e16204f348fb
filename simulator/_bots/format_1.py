"""Reads bots of format 1. Those know the rules' locals by the numbers of their instructions, and store no games."""

import re
from dataclasses import replace
from typing import Any

from simulator._bots.behaviour import behaviour_of, fits
from simulator._bots.trained import TrainedBot
from simulator._position.game import CompiledGame, Traits

_REWARD = "win par lead turn decision unfinished temperature scale stall bearing squash".split()  # noqa: SIM905
_LOCAL = re.compile(r"^local %v(\d+)")


def as_format_2(data: dict[str, Any]) -> dict[str, Any]:
    bot = data["bot"]
    by_site = {"bits": bot["habits"], "unseen": bot["unseen"], "thrown": bot["thrown"]}
    new_bot = {
        "code_hash": bot["code"],
        "reward": [bot["aims"][name] for name in _REWARD],
        "traits": {name: dict(pairs) for name, pairs in by_site.items()},
        "half_floats": bot["weights"],
    }
    return data | {"rules_hash": data["course"], "names_hash": "", "bot": bot | new_bot, "behaviour": None}


def named(trained: TrainedBot, game: CompiledGame) -> TrainedBot:
    """With its locals by name and with stored games, if the rules still compile as they did. Otherwise as it is."""
    if trained.behaviour or trained.rules_hash != game.rules_hash:
        return trained

    def name_of(old: str) -> str:
        return _LOCAL.sub(lambda local: game.local_names.get(int(local[1]), local[0]), old)

    old = trained.bot
    unseen = {site: list(map(name_of, names)) for site, names in old.traits.unseen.items()}
    inputs = [given._replace(name=name_of(given.name)) for given in old.inputs]
    bot = replace(old, inputs=inputs, traits=Traits(old.traits.bits, unseen, old.traits.thrown))
    migrated = replace(trained, names_hash=game.names_hash, bot=bot)
    return replace(migrated, behaviour=behaviour_of(bot, game)) if fits(migrated, game) else trained
