"""Measures fairdice beside its baselines, in one run, and prints the table of docs/speed.md.

It needs a C compiler and Linux. Run it on an otherwise idle machine: python benchmarks/run.py [PART ...]
"""

import json
import os
import runpy
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import simulator as sim
from simulator._machine.native import native_lanes, processor

HERE = Path(__file__).parent
PIG, TOWN = (HERE.parent / "examples" / name for name in ("pig.py", "town.py"))
DECK_BUILDER = HERE.parent / "tests" / "games" / "newcomers" / "deckbuilder.py"
COMMAND = Path(sysconfig.get_path("scripts"), "fairdice")
ROUNDS = 9
WARM_UP_SECONDS = 6  # Until the good kernel is compiled.
SCRATCH = tempfile.TemporaryDirectory()
Line = tuple[str, str, str, str]


def baseline(game: str, copies: int = 1) -> float:
    """Games a second, of all copies together, in the faster build: GCC's for a Haswell can beat its native one."""
    targets = {os.environ.get("BASELINE_ARCH", "native")}
    if "avx2" in Path("/proc/cpuinfo").read_text(encoding="utf-8"):
        targets.add("haswell")
    return max(baseline_built_for(target, game, copies) for target in targets)


def baseline_built_for(target: str, game: str, copies: int) -> float:
    program = Path(SCRATCH.name, f"{game}-{target}")
    if not program.exists():
        flags = ["-O3", f"-march={target}", "-DPLAYERS=4"]
        subprocess.run(["cc", *flags, HERE / f"{game}_scalar.c", "-o", program], check=True)
    running = [
        subprocess.Popen([program, "300000" if game == "deckbuilder" else "1000000"], stdout=subprocess.PIPE)
        for _ in range(copies)
    ]
    return sum(json.loads(process.communicate()[0])["games_per_second"] for process in running)


def ours(game: Any, games: int, per_turn: bool = False, threads: int = 1, **settings: Any) -> float:
    """Games or turns a second, for playing and tallying all that a default run reports."""
    result = sim.run(game, games=games, threads=threads, **settings)
    turns = result.table.set_index("metric").value["turns_mean"] if per_turn else 1
    return games * turns / result.timing["play_seconds"]


def beside(name: str, mine: Callable[[], float], theirs: Callable[[], float], rounds: int = ROUNDS) -> Line:
    """Alternates the two, since a shared machine's speed drifts, and takes the median of the ratios."""
    for side in (mine, theirs):
        start = time.perf_counter()
        while time.perf_counter() < start + WARM_UP_SECONDS:
            side()
    pairs = [(mine(), theirs()) for _ in range(rounds)]
    ratios = sorted(a / b for a, b in pairs)
    a, b = (f"{statistics.median(rates):,.0f}" for rates in zip(*pairs, strict=True))
    return name, a, b, f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"


def open_spiel_pig(games: int = 10_000) -> float:
    import pyspiel

    game = pyspiel.load_game("pig")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    start = time.perf_counter()
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return games / (time.perf_counter() - start)


def one_thread() -> Iterator[Line]:
    yield beside("Kurnik, games / C", lambda: ours("kurnik", 5_000_000), lambda: baseline("kurnik"))
    yield beside("Tierarzt, games / C", lambda: ours("tierarzt", 1_500_000), lambda: baseline("tierarzt"))
    yield beside(
        "The deck-builder, games / C",
        lambda: ours(DECK_BUILDER, 300_000, strategy="witch"),
        lambda: baseline("deckbuilder"),
    )
    if find_spec("pyspiel"):
        yield beside("Pig, games / OpenSpiel", lambda: ours(PIG, 4_000_000, strategy="random"), open_spiel_pig)
    else:
        yield "Pig: not measured without the extra `benchmark`", "", "", ""


def variants() -> Iterator[Line]:
    def turns(**settings: Any) -> Callable[[], float]:
        return lambda: ours("kurnik", 3_000_000, per_turn=True, **settings)

    yield beside("Kurnik, mixed line-up, turns / default", turns(strategy="swapper,eager,guarded,random"), turns())
    yield beside("Kurnik, `--detail`, turns / default", turns(detail=True), turns())


def town_with_constants() -> Path:
    """examples/town.py with its cards as constants in the code, as it would be written without a Table."""
    source = TOWN.read_text(encoding="utf-8")
    cards = runpy.run_path(str(TOWN))["TownRules"].cards
    fields = [{name: getattr(card, name) for name in card.__dataclass_fields__} for card in cards]
    listed = "".join(f"Card(**{card | {'number': number}})," for number, card in enumerate(fields))
    for old, new in {
        "    points: int = 0\n": f"    points: int = 0\n    number: int = 0\n\nCARDS = [{listed}]\n"
        "COSTS, POINTS = [card.cost for card in CARDS], [card.points for card in CARDS]\n",
        'cards = Table(Card, "town-cards.csv", "the cards")': "",
        "card for card in self.cards for": "card.number for card in CARDS for",
        "self.rules.cards": "CARDS",
        'List("cards")': f"List({len(fields)})",
        ', of="cards"': "",
        "mayor.owned[card]": "mayor.owned[card.number]",
        "card.cost <=": "COSTS[card] <=",
        "-= card.cost": "-= COSTS[card]",
        "+= card.points": "+= POINTS[card]",
        "else card.cost": "else COSTS[card]",
    }.items():
        assert old in source, old
        source = source.replace(old, new)
    path = Path(SCRATCH.name, "town_constants.py")
    path.write_text(source, encoding="utf-8")
    return path


def tables() -> Iterator[Line]:
    constants = town_with_constants()
    assert sim.run(TOWN, games=1000).table.equals(sim.run(constants, games=1000).table), "they must be one game"
    yield beside(
        "Town from its sheet, games / with constants", lambda: ours(TOWN, 200_000), lambda: ours(constants, 200_000)
    )


def two_threads() -> Iterator[Line]:
    yield beside(
        "Kurnik, two threads / one", lambda: ours("kurnik", 10**7, threads=2), lambda: ours("kurnik", 5 * 10**6)
    )
    yield beside("The C baseline, two copies / one", lambda: baseline("kurnik", 2), lambda: baseline("kurnik"))


def whole_command(*arguments: str, **variables: str) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL, env=os.environ | variables)
    peak = 0
    while process.poll() is None:  # A child's own rusage would start from its parent's peak.
        status = Path(f"/proc/{process.pid}/status")
        lines = status.read_text().splitlines() if status.exists() else []
        peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
        time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1024


def commands() -> Iterator[Line]:
    for game in ("kurnik", "tierarzt"):
        cache = {"FAIRDICE_CACHE": str(Path(SCRATCH.name, f"cache-{game}"))}
        first, *later = (whole_command("run", game, **cache)[0] for _ in range(1 + ROUNDS))
        yield (
            f"`fairdice run {game}`, the first time / later",
            f"{first:.1f} s",
            f"{statistics.median(later):.2f} s",
            "",
        )
    for name, arguments in (("Kurnik", ["kurnik"]), ("The deck-builder", [DECK_BUILDER, "--strategy", "witch"])):
        command = [COMMAND, "run", *arguments, "--json"]
        answers = [subprocess.run(command, capture_output=True, check=True).stdout for _ in range(1 + ROUNDS)]
        wait = statistics.median(json.loads(answer)["timing"]["compile_seconds"] for answer in answers)
        yield f"{name} unchanged in a new process, to the first game", f"{wait:.2f} s", "", ""
    grid = ["--vary", "eggs=50..59", "--vary", "chickens=44..53", "--games", "100k"]
    whole_command("sweep", "kurnik", *grid)
    yield beside(
        "Sweep of 100 × 100,000, ms / run of 10 million",
        lambda: 1000 * whole_command("sweep", "kurnik", *grid)[0],
        lambda: 1000 * whole_command("run", "kurnik", "--games", "10M")[0],
    )


def a_billion() -> Iterator[Line]:
    whole_command("run", "kurnik")
    few, many = (whole_command("run", "kurnik", "--games", games) for games in ("10M", "1B"))
    yield "A billion games / ten million, time", f"{many[0]:.1f} s", f"{few[0]:.2f} s", f"{many[0] / few[0]:.0f}"
    yield "A billion games / ten million, memory", f"{many[1]:.0f} MB", f"{few[1]:.0f} MB", f"{many[1] / few[1]:.2f}"


def cluster() -> Iterator[Line]:
    from distributed import Client, LocalCluster

    from simulator._engine.cluster import Cluster

    local = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with local, Client(local) as client:
        ours("kurnik", 10**6, scheduler=client)
        yield beside(
            "Kurnik, one Dask worker / one thread",
            lambda: ours("kurnik", 3 * 10**7, scheduler=client),
            lambda: ours("kurnik", 3 * 10**7),
            rounds=3,
        )
        # With tiny chunks, this process (client and scheduler together) does little but hand them out.
        Cluster.shortest_chunk = Cluster.seconds_a_slot = 0.001
        start = time.process_time()
        client.get_task_stream()
        ours("kurnik", 10**7, scheduler=client)
        spent, chunks = time.process_time() - start, len(client.get_task_stream())
        yield "Client and scheduler, processor time a chunk", f"{1000 * spent / chunks:.1f} ms", "", ""


PARTS = {part.__name__: part for part in (one_thread, variants, tables, two_threads, commands, a_billion, cluster)}

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    print(f"Processor: {processor()[0]}, {native_lanes()} lanes, {os.cpu_count()} cores. Rates are a second.\n")
    print("| measured / beside | measured | beside | ratio (range) |\n|---|---:|---:|---:|")
    for name in sys.argv[1:] or PARTS:
        for line in PARTS[name]():
            print(f"| {' | '.join(line)} |", flush=True)
