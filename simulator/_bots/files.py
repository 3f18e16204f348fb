"""Bots as JSON, and back. It is data that is checked and never run. docs/reference/formats.md describes it."""

import base64
import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from simulator._bots.bot import Bot, Goal, Input
from simulator._bots.course import Course
from simulator._bots.graduate import Graduate
from simulator._bots.growth import MOST_KNOTS, MOST_LABELS
from simulator._bots.habits import Habits
from simulator._bots.school import Measured, Milestone, Record, Schooling
from simulator._errors import FairdiceError
from simulator._machine.learner import words as w

Json = dict[str, Any]
FORMAT = 1


class Damaged(Exception):
    pass


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise Damaged from error


def _hash(data: Json) -> str:
    content = {name: part for name, part in data.items() if name != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def sealed(data: Json) -> Json:
    data = json.loads(json.dumps({"format": FORMAT, **data}))
    return data | {"sha256": _hash(data)}


def unsealed(data: Json) -> Json:
    if data.get("format") != FORMAT or data.get("sha256") != _hash(data):
        raise Damaged
    return data


def _bot_as_json(bot: Bot) -> Json:
    return {
        **{name: getattr(bot, name) for name in ("code", "goal", "patience", "inputs")},
        "aims": bot.aims._asdict(),
        "habits": list(bot.habits.by_site.items()),
        "unseen": list(bot.habits.unseen.items()),
        "thrown": list(bot.habits.thrown.items()),
        "weights": base64.b64encode(bot.weights.astype("<f2").tobytes()).decode(),
    }


def _bot(data: Json) -> Bot:
    inputs = [Input(str(name), bool(is_label), int(first), int(last)) for name, is_label, first, last in data["inputs"]]
    weights = np.frombuffer(base64.b64decode(data["weights"], validate=True), "<f2").reshape(-1, w.WIDE)
    aims = w.Aims(**{name: float(aim) for name, aim in data["aims"].items()})
    reaches = ((own, MOST_LABELS if own.is_label else MOST_KNOTS) for own in inputs)
    if not (
        all(-most <= own.first <= 0 <= own.last <= most for own, most in reaches)
        and len(weights) == w.FIRST_KNOT_ROW + sum(own.last - own.first + 1 for own in inputs)
        and len({own.name for own in inputs}) == len(inputs)
        and np.isfinite(weights).all()
        and all(map(math.isfinite, aims))
        and aims.scale > 0
        and 0 <= aims.bearing < 2**31
    ):
        raise Damaged
    habits = Habits(
        {int(site): int(bits) & sum(w.Habit) for site, bits in data["habits"]},
        {int(site): list(map(str, names)) for site, names in data["unseen"]},
        {int(site): list(map(str, names)) for site, names in data["thrown"]},
    )
    patience = int(np.int64(data["patience"]))
    return Bot(str(data["code"]), Goal(data["goal"]), aims, patience, habits, inputs, weights)


def _measured(data: list[float]) -> Measured:
    value, margin, games = data
    if not (math.isfinite(value) and math.isfinite(margin)):
        raise Damaged
    return Measured(float(value), float(margin), int(games))


def graduate_as_json(graduate: Graduate) -> Json:
    names = ("course", "taught_for", "effort", "seed", "is_adapted")
    about = {name: getattr(graduate, name) for name in names}
    return sealed({**about, "record": vars(graduate.record), "bot": _bot_as_json(graduate.bot)})


def graduate_of(data: Json) -> Graduate:
    with _as_damage():
        own = unsealed(data)["record"]
        last_gain, challenger_gain = (own[name] and _measured(own[name]) for name in ("last_gain", "challenger_gain"))
        record = Record(
            int(own["games"]), max(float(own["work_a_game"]), 1), bool(own["is_partly_blind"]),
            _measured(own["unfinished"]), _measured(own["standoffs"]), bool(own["stopped_early"]),
            tuple((int(games), _measured(point)) for games, point in own["curve"]), last_gain, challenger_gain,
        )  # fmt: skip
        return Graduate(
            _bot(data["bot"]), record, str(data["course"]), str(data["taught_for"]), float(data["effort"]),
            int(data["seed"]), bool(data["is_adapted"]),
        )  # fmt: skip


def fits(graduate: Graduate, course: Course) -> bool:
    bot, sites = graduate.bot, range(len(course.stepper.sites))
    return (
        graduate.course == course.identity
        and all(own.name in course.by_name for own in bot.inputs)
        and all(site in sites for site in (*bot.habits.unseen, *bot.habits.thrown))
    )


def schooling_as_json(so_far: Schooling) -> Json:
    milestones = [[own.games, _bot_as_json(own.bot), own.gain] for own in so_far.milestones]
    return sealed(vars(so_far) | {"bot": _bot_as_json(so_far.bot), "milestones": milestones})


def schooling_of(data: Json) -> Schooling:
    with _as_damage():
        milestones = unsealed(data)["milestones"]
        kept = tuple(Milestone(games, _bot(bot), gain and _measured(gain)) for games, bot, gain in milestones)
        plain = {name: data[name] for name in ("last_turn", "quiet", "games", "part", "is_guided")}
        return Schooling(_bot(data["bot"]), milestones=kept, **plain)


def parsed(content: bytes) -> Json:
    with _as_damage():
        return {**json.loads(content)}


def read(path: Path) -> Graduate:
    """A bot's own file, or the first bot of a saved result."""
    try:
        data = parsed(path.read_bytes())
        with _as_damage():
            own = data["bots"][0]["saved"] if "bots" in data else data
            is_newer = own["format"] > FORMAT
        if is_newer:
            raise FairdiceError(f"The bot in '{path}' is from a newer fairdice. Upgrade fairdice.")
        return graduate_of(own)
    except OSError as error:
        raise FairdiceError(
            f"Cannot read the saved bot '{path}': {error.strerror}. Check the path, or name a strategy."
        ) from None
    except Damaged:
        raise FairdiceError(
            f"'{path}' is not a saved bot, or is damaged. Write one with `fairdice learn GAME --out FILE.bot`."
        ) from None
