"""Measures the learned bot, and prints the tables of docs/learning.md.

    python benchmarks/learning.py speed
    python benchmarks/learning.py strength [--seeds 0,1,2] [--effort 1] [NAME ...]

Speed needs a C++ compiler, and takes five minutes. Strength takes about three minutes for each game and seed.
Run it on an otherwise idle machine.
"""

import argparse
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import simulator as sim
from simulator._analysis.appraisal import LEARNED, Appraisal
from simulator._analysis.bot_pool import BotPool
from simulator._bots.jobs import TrainingJob
from simulator._bots.machine import LEARNER
from simulator._bots.native.layout import PlayGames
from simulator._engine.session import Session
from simulator._machine import native
from simulator._model.design import Plan
from simulator._model.learned import Learned
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame

ROOT = Path(__file__).parent.parent
PIG, TOWN, BRAWL = (str(ROOT / "examples" / f"{name}.py") for name in ("pig", "town", "brawl"))
YAHTZEE, CANT_STOP = (str(ROOT / "tests" / "games" / f"{name}.py") for name in ("yahtzee", "cant_stop"))
SCRATCH = tempfile.TemporaryDirectory()
ROUNDS, PROBE_SECONDS, SPEED_EFFORT, SLACK = 3, 8, 0.04, 0.005


class Case(NamedTuple):
    game: str
    players: int
    games: int  # For each test.
    target: float  # Alone, the figure; otherwise the lead over the fair share.
    rules: dict[str, str] | None = None


CASES = {
    "yahtzee": Case(YAHTZEE, 1, 30_000, 237),
    "cant_stop": Case(CANT_STOP, 1, 30_000, 7.4),
    "kurnik_1": Case("kurnik", 1, 200_000, 30.02 * 1.01, {"supply": "unlimited"}),
    "pig": Case(PIG, 2, 400_000, 0.036),
    **{
        f"{name}_{players}": Case(game, players, games, -SLACK)
        for name, game, games in (
            ("kurnik", "kurnik", 60_000),
            ("tierarzt", "tierarzt", 60_000),
            ("town", TOWN, 12_000),
            ("brawl", BRAWL, 12_000),
        )
        for players in (2, 4)
    },
}


def strength(names: list[str], seeds: list[int], effort: float) -> Iterator[str]:
    yield "| game | seed | seconds | result | target | met |\n|---|---:|---:|---|---:|---|"
    for name in names:
        for seed in seeds:
            case, bot = CASES[name], Learned(effort=effort, seed=seed)
            design = Plan.of(case.game, case.players, bot, case.rules).design()
            with Session(2, progress=False) as session:
                pool, start = BotPool(session), time.perf_counter()
                base_bot = pool.base_bot(bot, design)
                seconds = time.perf_counter() - start
                result, is_met = judged(pool.appraisal(base_bot, case.games), case.target)
            target = f"{100 * case.target:+.1f}" if case.players > 1 else f"{case.target:.4g}"
            yield f"| {name} | {seed} | {seconds:.0f} | {result} | {target} | {'yes' if is_met else 'no'} |"
    yield f"\nMemory at the peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def judged(appraisal: Appraisal, target: float) -> tuple[str, bool]:
    """Between rivals, by the worst of all strategies and both ways to seat them."""
    if not appraisal.has_opponents:
        figure = appraisal.of(LEARNED)
        assert figure
        return f"{figure.value:.2f} ±{figure.margin:.2f}", appraisal.sign * (figure.known_value - target) >= 0
    leads = {rival: lead for rival in appraisal.rivals if (lead := appraisal.lead_over(rival))}
    rival = min(leads, key=lambda name: leads[name].known_value)
    lead = leads[rival].scaled(100)
    return f"{lead.value:+.2f} ±{lead.margin:.2f} on `{rival}`", leads[rival].known_value >= target


def probe(game: str) -> tuple[float, float]:
    """Games a second, learning and playing."""
    program = Path(SCRATCH.name, "probe")
    if not program.exists():
        flags = ["-O3", "-march=native", "-mprefer-vector-width=512", "-ffast-math", "-funroll-loops"]
        subprocess.run(["c++", *flags, ROOT / "benchmarks" / "learner_probe.cpp", "-o", program], check=True)
    told = subprocess.run([program, game, str(PROBE_SECONDS)], capture_output=True, text=True, check=True).stdout
    learned, played = re.findall(r"(\d+) games", told)
    return int(learned) / PROBE_SECONDS, int(played)


def ours(game: str, players: int, threads: int, seed: int) -> tuple[float, float]:
    """Likewise. The learning's time includes its surveys, tests and challenger, whose games are not counted."""
    bot = Learned(effort=SPEED_EFFORT, seed=seed)
    with ThreadPoolExecutor(threads) as pool:
        compiled = CompiledGame.of(Plan.of(game, players, bot).design())
        CompiledPosition(compiled)  # Its machine code is built before the clock starts.
        start = time.perf_counter()
        trained = TrainingJob(compiled, game, bot.effort, seed).run(pool if threads > 1 else None)
        learning = trained.record.games / (time.perf_counter() - start)
    games = int(1e9 * threads / trained.record.work_a_game)
    result = sim.run(game, strategy=[bot, *["hold_at"] * (players - 1)], players=players, games=games, threads=threads)
    return learning, games / result.timing["play_seconds"]


def speed() -> Iterator[str]:
    yield "| games a second | probe | one core | two cores | one / probe | two / one |\n|---|---:|---:|---:|---:|---:|"
    for name, game, players in (("yahtzee", YAHTZEE, 1), ("cant_stop", CANT_STOP, 1), ("pig", PIG, 2)):
        rounds = [(probe(name), *(ours(game, players, threads, seed) for threads in (1, 2))) for seed in range(ROUNDS)]
        for at, activity in enumerate(("learning", "playing")):
            rates = [[pair[at] for pair in each] for each in rounds]
            medians = [f"{statistics.median(column):,.0f}" for column in zip(*rates, strict=True)]
            ratios = [f"{statistics.median(row[step + 1] / row[step] for row in rates):.2f}" for step in (0, 1)]
            yield f"| {name}, {activity} | {' | '.join([*medians, *ratios])} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=["speed", "strength"])
    parser.add_argument("names", nargs="*", help=", ".join(CASES))
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--cache", default=SCRATCH.name, help="a folder to keep the bots in")
    given = parser.parse_intermixed_args()
    os.environ["FAIRDICE_CACHE"] = given.cache
    LEARNER.address(PlayGames)
    print(f"Processor: {native.processor()[0]}, {os.cpu_count()} cores.\n")
    seeds = [int(seed) for seed in given.seeds.split(",")]
    for line in speed() if given.part == "speed" else strength(given.names or list(CASES), seeds, given.effort):
        print(line, flush=True)
