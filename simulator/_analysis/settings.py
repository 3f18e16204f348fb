"""The settings that all commands share. They are checked once, and never change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from simulator._errors import FairdiceError
from simulator._model.design import MOST_GAMES, Design, Plan
from simulator._model.options import Option
from simulator._model.parsing import real_number, whole_number

DEFAULT_GAMES = 1_000_000
_PLAN_KEYWORDS = ("players", "strategy", "rules", "mistakes", "max_turns", "roles")
KEYWORDS = (*_PLAN_KEYWORDS, "games", "precision", "seed", "seconds_per_turn", "detail")


@dataclass(frozen=True)
class Settings:
    """All that the figures depend on. Where games are played, and where a result goes, are not part of it."""

    plan: Plan
    games: int
    precision: float | None  # If given, it decides how many games are played.
    seed: int
    seconds_per_turn: float
    detail: bool
    has_default_games: bool = False

    @classmethod
    def of(cls, game: object, given: Mapping[str, Any]) -> Self:
        """`given` holds those of KEYWORDS that the user has set."""
        plan = Plan.of(game, **{name: given[name] for name in _PLAN_KEYWORDS if name in given})
        if "games" in given and "precision" in given:
            raise FairdiceError("Give either games or precision: the precision decides how many games are played.")
        seconds = given.get("seconds_per_turn", plan.game.seconds_per_turn)
        return cls(
            plan,
            games=whole_number("games", given.get("games", DEFAULT_GAMES), 1, MOST_GAMES),
            precision=real_number("precision", given["precision"], 1e-6, 0.5) if "precision" in given else None,
            seed=whole_number("seed", given.get("seed", 0), 0, 2**64 - 1),
            seconds_per_turn=real_number("seconds_per_turn", seconds, 0.001, 86_400),
            detail=bool(given.get("detail")),
            has_default_games="games" not in given and "precision" not in given,
        )


def changed_options(design: Design) -> dict[str, Option[object]]:
    """Those that are not as printed."""
    plan = design.plan
    options = ((name, plan.option(name)) for name in plan.rule_names if name in plan.options)
    return {name: option for name, option in options if option and not option._is_default(plan.rule(name))}
