"""A finished bot, with what it was taught for and how that went."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from simulator._bots.bot import Bot
from simulator._bots.school import Record


@dataclass(frozen=True, eq=False)
class Graduate:
    bot: Bot
    record: Record
    course: str  # Its identity.
    taught_for: str  # The game, the players and the changed rules, for messages.
    effort: float
    seed: int
    is_adapted: bool

    @cached_property
    def digest(self) -> str:
        bot = self.bot
        rest = repr((self.course, bot.aims, bot.patience, bot.habits, list(bot.inputs)))
        return hashlib.sha256(bot.weights.astype("<f2").tobytes() + rest.encode()).hexdigest()[:32]
