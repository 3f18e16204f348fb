"""The settings that all commands share. They are checked once, and never change."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from simulator._errors import FairdiceError
from simulator._model.design import MOST_GAMES, Plan
from simulator._model.parsing import real_number, whole_number
from simulator._model.strategy import Strategy

DEFAULT_GAMES = 1_000_000
_PLAN_KEYWORDS = ("players", "strategy", "rules", "mistakes", "max_turns", "roles")
KEYWORDS = (*_PLAN_KEYWORDS, "games", "precision", "seed", "seconds_per_turn", "detail")


def round_down(games: float) -> int:
    """Rounds down to 1, 2 or 5 times a power of ten."""
    power = 10 ** int(math.log10(games))
    return next(step * power for step in (5, 2, 1) if step * power <= games or step == 1)


class FeelRequest(NamedTuple):
    metrics: tuple[str, ...]
    effort: float  # Of the bot that judges the choices at a table without one; 0 for none.
    are_targets: bool = False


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
    has_default_strategy: bool = False
    feel: FeelRequest | None = None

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
            has_default_strategy="strategy" not in given and bool(plan.game._choices),
        )

    def played_by(self, strategy: Strategy) -> Self:
        return replace(self, plan=replace(self.plan, strategies=(strategy,)), has_default_strategy=False)

    def with_fixed_games(self) -> Self:
        """In place of a precision, enough games for a rate of one half, whose interval is the widest."""
        return replace(self, games=math.ceil((0.98 / self.precision) ** 2), precision=None) if self.precision else self
