"""Spoils sheets at random, has `tune` mend them, and prints the table of docs/how-to/tune.md.

    python benchmarks/mending.py [--seed 0] [--effort 0.2] [--threads 2] [NAME ...]

The targets of each sheet are its own figures, with some room. One to three numbers are then set far off, until it
misses them. The time is that of `tune` once the bot has learned the spoiled sheet.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import simulator as sim
from simulator._analysis.bot_pool import BotPool
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.targets import Bounds, bounds_of, targeted
from simulator._analysis.verdicts import Verdict
from simulator._commands.choices.targets import OptionTargets
from simulator._engine.session import Session
from simulator._metrics.figures import Figure, by_value, known
from simulator._model.design import Plan

ROOT = Path(__file__).parent.parent
EXAMPLES, ADVICE, NEWCOMERS = ROOT / "examples", ROOT / "tests/games/advice", ROOT / "tests/games/newcomers"
CARDS, WORK, MOST_GAMES, MOST_PLANTINGS = ("worth", "pick_rate"), 8e9, 20_000, 12


class Sheet(NamedTuple):
    game: Path
    players: int
    table: str
    ranges: dict[str, range]  # By column.
    metrics: tuple[str, ...]
    strategy: str = "learned"
    rules: dict[str, object] = {}


COSTS = {"cost": range(1, 10)}
SHEETS = {
    "bazaar": Sheet(
        ADVICE / "bazaar.py", 2, "wares", COSTS, CARDS, rules={"wares.crown.cost": 7, "wares.lemon.cost": 3}
    ),
    "harbour": Sheet(ADVICE / "harbour.py", 2, "buildings", {"cost": range(1, 21)}, CARDS),
    "town": Sheet(EXAMPLES / "town.py", 4, "cards", {**COSTS, "points": range(6)}, CARDS),
    "town_180": Sheet(
        EXAMPLES / "town.py", 4, "cards", {"points": range(9)}, ("worth", "minutes_mean"), "builder",
        {"cards": str(ADVICE / "town-180-cards.csv")},
    ),
    "circus": Sheet(EXAMPLES / "circus.py", 2, "cards", COSTS, ("worth",)),
    "deckbuilder": Sheet(NEWCOMERS / "deckbuilder.py", 2, "cards", {"cards": range(7)}, ("minutes_mean",), "smithy"),
    "brawl": Sheet(EXAMPLES / "brawl.py", 3, "fighters", {"health": range(4, 25)}, ("role_gap",)),
    "barrow": Sheet(
        EXAMPLES / "barrow.py", 4, "monsters", {"armour": range(5, 21), "aim": range(13)}, ("team_win_rate",), "careful"
    ),
    "encounter": Sheet(
        NEWCOMERS / "encounter.py", 4, "party", {"hp": range(5, 61), "to_hit": range(13)}, ("team_win_rate",), "focus"
    ),
    "draft": Sheet(ADVICE / "menagerie.py", 3, "animals", {"points": range(10), "feed": range(7)}, ("worth",)),
}  # fmt: skip


def figures_of(sheet: Sheet, strategy: str, rules: dict[str, object], threads: int) -> list[Figure]:
    given = {"players": sheet.players, "strategy": strategy, "rules": rules, "games": MOST_GAMES}
    settings, names = Settings.of(str(sheet.game), given), [target_of(sheet, metric) for metric in sheet.metrics]
    design = settings.plan.design()
    with Session(threads, progress=False) as session:
        BotPool(session)
        on_options = OptionTargets(session, names, design, MOST_GAMES)
        games = min(on_options.affordable(design, WORK), MOST_GAMES) if on_options.targets else 0
        figures = [*next(play_each(session, settings, [design])).figures, *on_options.figures(design, 0, games)]
    return known(targeted(figures, names))


def target_of(sheet: Sheet, metric: str) -> str:
    return f"{sheet.table}.{metric}" if metric in CARDS else metric


def bounds_around(metric: str, figures: list[Figure]) -> Bounds:
    lowest, highest = (end((each for each in figures if each.metric == metric), key=by_value) for end in (min, max))
    if metric in ("worth", "role_gap"):
        return Bounds(high=round(1.2 * highest.highest + (highest.margin or 0), 3))
    if metric == "pick_rate":
        return Bounds(low=round(lowest.known_value / 3, 3))
    room = 0.05 * (1 if lowest.is_rate else lowest.known_value)
    return Bounds(round(lowest.known_value - room, 3), round(highest.known_value + room, 3))


def spoiled(sheet: Sheet, luck: random.Random) -> dict[str, object]:
    """Each wrong number lies at least a third of its range from the right one."""
    plan, wrong = Plan.of(str(sheet.game), rules=sheet.rules), dict[str, object]()
    for key in luck.sample(list(plan.options[sheet.table].keys), luck.randint(1, 3)):
        column, values = luck.choice(list(sheet.ranges.items()))
        right = plan.rule(name := f"{sheet.table}.{key}.{column}")
        if right is not None:
            wrong[name] = luck.choice([value for value in values if abs(value - right) >= len(values) / 3])
    return wrong


def mended(name: str, seed: int, effort: float, threads: int) -> str:
    sheet, luck = SHEETS[name], random.Random(f"{name} {seed}")
    strategy = f"learned:effort={effort}" if sheet.strategy == "learned" else sheet.strategy
    sound = figures_of(sheet, strategy, sheet.rules, threads)
    targets = {target_of(sheet, metric): bounds_around(metric, sound) for metric in sheet.metrics}
    for _ in range(MOST_PLANTINGS):
        rules = sheet.rules | (wrong := spoiled(sheet, luck))
        figures = figures_of(sheet, strategy, rules, threads)
        if any(bounds_of(targets, figure).verdict(figure) is Verdict.FAIL for figure in figures):
            break
    else:
        return f"| {name} | | no wrong number showed | | |"
    start = time.perf_counter()
    result = sim.tune(
        str(sheet.game), {f"{sheet.table}.*.{column}": values for column, values in sheet.ranges.items()},
        min={target: bounds.low for target, bounds in targets.items() if bounds.low is not None},
        max={target: bounds.high for target, bounds in targets.items() if bounds.high is not None},
        players=sheet.players, strategy=strategy, rules=rules, threads=threads, progress=False,
    )  # fmt: skip
    seconds, rows = time.perf_counter() - start, len(Plan.of(str(sheet.game), rules=rules).options[sheet.table])
    planted = ", ".join(f"{cell.partition('.')[2]}={value}" for cell, value in wrong.items())
    changes = "; ".join(result.finding.split("\n")[1:])
    return f"| {name} | {rows} | {planted} | {changes} | {'yes' if result.ok else 'no'} | {seconds:.0f} |"


def table(names: list[str], seed: int, effort: float, threads: int) -> Iterator[str]:
    yield "| sheet | rows | wrong | changed | met | seconds |\n|---|---:|---|---|---|---:|"
    yield from (mended(name, seed, effort, threads) for name in names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", help=", ".join(SHEETS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=0.2)
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    for line in table(given.names or list(SHEETS), given.seed, given.effort, given.threads):
        print(line, flush=True)
