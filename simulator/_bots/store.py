"""Bots as JSON, and back. It is data that is checked and never run. docs/reference/formats.md describes it."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from simulator._bots import format_1
from simulator._bots.bot import MOST_KNOTS, MOST_LABELS, MOST_STEP
from simulator._bots.native.layout import FIRST_KNOT_ROW, MOST_DEPTH
from simulator._bots.trained import TrainedBot
from simulator._errors import FairdiceError
from simulator._model.learned import LEAST_EFFORT, MOST_EFFORT
from simulator._position.layout import Trait

Json = dict[str, Any]
FORMAT = 2
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, msgspec.MsgspecError)


class DamagedBot(Exception):
    pass


def _hash(data: Json) -> str:
    content = {name: part for name, part in data.items() if name != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def sealed(data: Json) -> Json:
    return data | {"sha256": _hash(data)}


def as_json(trained: TrainedBot) -> Json:
    return sealed({"format": FORMAT, **json.loads(msgspec.json.encode(trained))})


def from_json(data: Json) -> TrainedBot:
    try:
        if data["format"] in (1, FORMAT) and data["sha256"] == _hash(data):
            current = format_1.as_format_2(data) if data["format"] == 1 else data
            trained = msgspec.json.decode(json.dumps(current), type=TrainedBot)
            if _is_sound(trained):
                return trained
    except _DAMAGE as error:
        raise DamagedBot from error
    raise DamagedBot


def _is_sound(trained: TrainedBot) -> bool:
    """Machine code relies on all this."""
    bot = trained.bot
    reaches = ((given, MOST_LABELS if given.is_label else MOST_KNOTS) for given in bot.inputs)
    return (
        all(-most <= given.first <= 0 <= given.last <= most for given, most in reaches)
        and all(0 <= given.step <= MOST_STEP for given in bot.inputs)
        and all(abs(mark) < 2**63 for marks in bot.traits.marks.values() for mark in marks)
        and 1 <= bot.depth <= MOST_DEPTH
        and len(bot.weights) == FIRST_KNOT_ROW + sum(given.size for given in bot.inputs)
        and len(bot.rows) == len(bot.inputs)
        and bool(np.isfinite(bot.weights).all())
        and all(map(math.isfinite, bot.reward))
        and bot.reward.scale > 0
        and 0 <= bot.reward.quiet_turns < 2**31
        and 0 <= bot.patience < 2**63
        and all(0 <= bits <= sum(Trait) for bits in bot.traits.bits.values())
        and trained.record.work_a_game >= 1
        and LEAST_EFFORT <= trained.effort <= MOST_EFFORT
        and 0 <= trained.seed < 2**64
    )


def read(path: Path) -> TrainedBot:
    """A bot's own file, or the first bot of a saved result."""
    try:
        data = json.loads(path.read_bytes())
        saved = data["bots"][0]["saved"] if "bots" in data else data
        if saved["format"] > FORMAT:
            raise FairdiceError(f"The bot in '{path}' is from a newer fairdice. Upgrade fairdice.")
        return from_json(saved)
    except OSError as error:
        raise FairdiceError(
            f"Cannot read the saved bot '{path}': {error.strerror}. Check the path, or name a strategy."
        ) from None
    except FairdiceError:
        raise
    except (DamagedBot, *_DAMAGE):
        raise FairdiceError(
            f"'{path}' is not a saved bot, or is damaged. Write one with `fairdice learn GAME --out FILE.bot`."
        ) from None
