"""Measures the learned bot, and prints the tables of docs/learning.md.

    python benchmarks/learning.py speed
    python benchmarks/learning.py strength [--seeds 0,1,2] [--effort 1] [--threads 2] [NAME ...]
    python benchmarks/learning.py variants [--seeds 0,1,2]

Speed needs a C++ compiler, and takes five minutes. Strength takes about three minutes for each game and seed,
and variants about ten for each seed. Run it on an otherwise idle machine.
"""

import argparse
import itertools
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

import best_replies

import simulator as sim
from simulator._analysis.appraisal import LEARNED, Appraisal, OneBot
from simulator._analysis.bot_pool import BotPool
from simulator._analysis.pairings import Pairing, play_wanted
from simulator._analysis.settings import Settings
from simulator._bots.contests import Contests
from simulator._bots.jobs import TrainingJob
from simulator._bots.machine import LEARNER
from simulator._bots.native.layout import PlayGames
from simulator._bots.provider import BaseBot, BotProvider, bots_of
from simulator._bots.self_play import GameSeries, SelfPlay, seed_of
from simulator._bots.trained import Measured
from simulator._engine.session import Session
from simulator._machine import native
from simulator._metrics.figures import Figure, of_metric
from simulator._metrics.wins import WIN_RATE
from simulator._model.design import Plan
from simulator._model.learned import Learned
from simulator._model.strategy import Strategy
from simulator._position.compiled import CompiledPosition
from simulator._position.game import CompiledGame

ROOT = Path(__file__).parent.parent
PIG, TOWN, BRAWL = (str(ROOT / "examples" / f"{name}.py") for name in ("pig", "town", "brawl"))
YAHTZEE, CANT_STOP = (str(ROOT / "tests" / "games" / f"{name}.py") for name in ("yahtzee", "cant_stop"))
NEWCOMERS, SMALL = ROOT / "tests" / "games" / "newcomers", ROOT / "tests" / "games" / "learning"
SCRATCH = tempfile.TemporaryDirectory()
ROUNDS, PROBE_SECONDS, SPEED_EFFORT, SLACK, VARIANT_GAMES = 3, 8, 0.04, 0.005, 30_000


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


class Duel(NamedTuple):
    game: str
    games: int
    targets: dict[str, float]  # The share of the wins, by rival.
    rules: dict[str, str] | None = None


DUELS = {
    "deckbuilder": Duel(
        f"{NEWCOMERS}/deckbuilder.py",
        3000,
        {"big_money": 0.88, "smithy": 0.75, "witch": 0.62, f"{NEWCOMERS}/chapel.py": 0.5},
    ),
    "loveletter": Duel(f"{NEWCOMERS}/loveletter_reveal.py:Revealing", 60_000, {"counter": 0.55}, {"notebook": "yes"}),
    "loveletter_memory": Duel(f"{NEWCOMERS}/loveletter_reveal.py:Revealing", 60_000, {}),  # With no notebook to read.
    "four": Duel(f"{SMALL}/boards.py:Four", 1000, {"careful": 0.85}),
}
# The most that the best reply may gain.
SOLVED = {"noughts": ("boards.py:Noughts", 0.005), "kuhn": ("poker.py:Kuhn", 0.03), "leduc": ("poker.py:Leduc", 0.25)}
COSTS = ({"wheat_field": 2, "mill": 5, "chapel": 5}, {"forest": 6, "sawmill": 2, "clock_tower": 5})  # Of Town's cards.
Verdict = tuple[str, str, bool]  # The result, the target, and whether it is met.


def strength(names: list[str], seeds: list[int], effort: float, threads: int) -> Iterator[str]:
    yield "| game | seed | seconds | result | target | met |\n|---|---:|---:|---|---:|---|"
    for name, seed in itertools.product(names, seeds):
        bot, case = Learned(effort=effort, seed=seed), CASES.get(name) or DUELS.get(name)
        game, rules = (case.game, case.rules) if case else (f"{SMALL}/{SOLVED[name][0]}", None)
        design = Plan.of(game, case.players if isinstance(case, Case) else 2, bot, rules).design()
        with Session(threads, progress=False) as session:
            pool, start = BotPool(session), time.perf_counter()
            base_bot = pool.base_bot(bot, design)
            seconds = time.perf_counter() - start
            if isinstance(case, Case):
                result, is_met = judged(pool.appraisal(base_bot, case.games), case.target)
                verdicts = [(result, f"{100 * case.target:+.1f}" if case.players > 1 else f"{case.target:.4g}", is_met)]
            elif case:
                verdicts = list(duels(session, pool, base_bot, case))
            else:
                verdicts = [best_reply(name, base_bot)]
        for result, target, is_met in verdicts:
            yield f"| {name} | {seed} | {seconds:.0f} | {result} | {target} | {'yes' if is_met else 'no'} |"
    yield f"\nMemory at the peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def share_of_wins(session: Session, pool: BotPool, base_bot: BaseBot, rival: Strategy, games: int) -> Figure:
    """In each seat in turn."""
    session.seater, plan = OneBot(pool, base_bot), base_bot.design.plan
    settings = Settings(plan, games, precision=None, seed=0, seconds_per_turn=1, detail=False)
    pairing = Pairing(settings, plan, {"bot": base_bot.strategy, "rival": rival}, "bot", "rival")
    play_wanted(session, [pairing])
    return next(figure for figure in of_metric(pairing.figures(), WIN_RATE) if figure.seat in (None, 1))


def duels(session: Session, pool: BotPool, base_bot: BaseBot, duel: Duel) -> Iterator[Verdict]:
    plan = base_bot.design.plan
    for name, target in duel.targets.items():
        share = share_of_wins(session, pool, base_bot, plan.catalogue.line_up(name)[0], duel.games).scaled(100)
        result = f"{share.value:.1f} ±{share.margin:.1f} against `{Path(name).name}`"
        yield result, f"{100 * target:.0f}", share.known_value >= 100 * target
    if not duel.targets:
        result = sim.run(duel.game, strategy=base_bot.strategy, games=duel.games, threads=session.threads.slots)
        named = result["sure_hits"] / result["sure"]
        yield f"names {100 * named:.1f}% of the cards that it has seen", "95", named >= 0.95


def best_reply(name: str, base_bot: BaseBot) -> Verdict:
    bot, game, most = base_bot.trained.bot, base_bot.game, SOLVED[name][1]
    if name == "noughts":
        lost = max(best_replies.most_losses(bot, game))
        return f"loses {100 * lost:.2f}% to the best reply", f"{100 * most}", lost < most
    gained = best_replies.chips_gained(bot, game)
    return f"the best reply gains {gained:.3f} chips", f"{most}", gained < most


def variants(seeds: list[int], effort: float, threads: int) -> Iterator[str]:
    """The base rules' bot after its lessons, against one that has learned the variant from nothing."""
    yield "| seed | changed | seconds | lead, as it was | lead, adapted | ± |\n|---:|---|---:|---:|---:|---:|"
    for seed, costs in itertools.product(seeds, COSTS):
        bot = Learned(effort=effort, seed=seed)
        changed = {f"cards.{card}.cost": cost for card, cost in costs.items()}
        base, design = (Plan.of(TOWN, 2, bot, rules).design() for rules in (None, changed))
        with Session(threads, progress=False) as session:
            pool = BotPool(session)
            first, start = pool.base_bot(bot, base).trained.bot, time.perf_counter()
            BotProvider.seat(pool, [design])
            seconds, (adapted,) = time.perf_counter() - start, bots_of([design])
            fresh = pool.fresh_base_bot(bot, design)
            self_play = SelfPlay(fresh.game, session.threads.pool, session.stop)
            contests, own = Contests(self_play, first.goal, GameSeries(seed_of(seed), 1000)), fresh.trained.bot
            leads = [Measured.of(contests.figures(each, own, VARIANT_GAMES) - 0.5) for each in (first, adapted.bot)]
        figures = " | ".join(f"{100 * lead.value:+.1f}" for lead in leads)
        yield f"| {seed} | {costs} | {seconds:.1f} | {figures} | {100 * leads[1].margin:.1f} |"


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
    parser.add_argument("part", choices=["speed", "strength", "variants"])
    parser.add_argument("names", nargs="*", help=", ".join([*CASES, *DUELS, *SOLVED]))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--cache", default=SCRATCH.name, help="a folder to keep the bots in")
    given = parser.parse_intermixed_args()
    os.environ["FAIRDICE_CACHE"] = given.cache
    LEARNER.address(PlayGames)
    print(f"Processor: {native.processor()[0]}, {os.cpu_count()} cores.\n")
    seeds = [int(seed) for seed in given.seeds.split(",")]
    parts = {
        "speed": speed(),
        "strength": strength(given.names or [*CASES, *DUELS, *SOLVED], seeds, given.effort, given.threads),
        "variants": variants(seeds, given.effort, given.threads),
    }
    for line in parts[given.part]:
        print(line, flush=True)
