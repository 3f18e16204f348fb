"""Measures this checkout beside an earlier commit, on one thread, and checks that both play the same games.

    python benchmarks/against_release.py COMMIT [--held-to-avx2] [PART ...]

It needs the git history, and takes about half an hour. Run it on an otherwise idle machine.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIG, GAMES = ROOT / "examples" / "pig.py", ROOT / "tests" / "games"
CANT_STOP, YAHTZEE, SLOW = GAMES / "cant_stop.py", GAMES / "yahtzee.py", GAMES / "slow"
DECK_BUILDER, LOVE_LETTER = (GAMES / "newcomers" / name for name in ("deckbuilder.py", "loveletter.py"))
TOWN, BRAWL = (ROOT / "examples" / name for name in ("town.py", "brawl.py"))
SCRATCH = tempfile.TemporaryDirectory()
# Answers each line of settings with the run's timing, and some figures by which to know its games.
SERVANT = """
import json, sys, time
import simulator as sim
for line in sys.stdin:
    start = time.perf_counter()
    settings = json.loads(line)
    result = getattr(sim, settings.pop("command", "run"))(threads=1, **settings)
    seconds = time.perf_counter() - start
    figures = result.table.query("metric in ('turns_mean', 'win_rate', 'score_mean')").value.tolist()
    firsts = result.table.query("metric in ('win_rate', 'score_mean')").groupby("metric", observed=True).value.first()
    print(json.dumps({**result.timing, **firsts, "seconds": seconds, "figures": sorted(figures)}), flush=True)
"""
BOT = "learned:effort=0.1"
WARM_UP_SECONDS = 5  # Until the good kernel is compiled.
Timing = dict[str, float]


class Side:
    """One version, in a process of its own, with its drivers compiled and no game's kernel."""

    def __init__(self, source: Path, **variables: str) -> None:
        template, cache = Path(SCRATCH.name, f"cache-{source.name}"), Path(tempfile.mkdtemp(dir=SCRATCH.name))
        if template.exists():
            shutil.copytree(template, cache, dirs_exist_ok=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", SERVANT],
            env=os.environ | {"PYTHONPATH": str(source), "FAIRDICE_CACHE": str(cache), **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.run(ROOT / "examples" / "orchard.py", games=10)
        if not template.exists():
            shutil.copytree(cache, template)

    def __enter__(self) -> "Side":
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()

    def run(self, game: Path | str, **settings: object) -> Timing:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps({"game": str(game), **settings}), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def release() -> Path:
    folder = Path(SCRATCH.name, "release")
    if not folder.exists():
        folder.mkdir()
        files = subprocess.run(["git", "archive", given.commit], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
    return folder


def beside(
    name: str, ours: Callable[[], Timing], theirs: Callable[[], Timing], key: str, rounds: int, are_alike: bool = True
) -> str:
    """Alternates the two, since a shared machine's speed drifts, and takes the median of the ratios."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    assert not are_alike or all(a["figures"] == b["figures"] for a, b in pairs), f"{name}: other games were played"
    ratios = sorted(b[key] / a[key] for a, b in pairs)
    a, b = (statistics.median(timing[key] for timing in side) for side in zip(*pairs, strict=True))
    games = pairs[0][0]["games_played"]
    cells = (f"{games / time:,.0f} a second" if key == "play_seconds" else f"{time:.3f} s" for time in (a, b))
    return f"| {name} | {' | '.join(cells)} | {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}) |"


def rates_of(cases: dict[str, dict[str, object]]) -> Iterator[str]:
    with Side(ROOT) as ours, Side(release()) as theirs:
        for name, settings in cases.items():
            for side in (ours, theirs):
                start = time.perf_counter()
                while time.perf_counter() < start + WARM_UP_SECONDS:
                    side.run(**settings | {"games": 10 * settings["games"]})
            yield beside(name, partial(ours.run, **settings), partial(theirs.run, **settings), "play_seconds", 9)


def dice_games() -> Iterator[str]:
    return rates_of(
        {
            "Kurnik": {"game": "kurnik", "games": 2_000_000},
            "Tierarzt": {"game": "tierarzt", "games": 1_000_000},
            "Pig": {"game": PIG, "games": 4_000_000},
            "Can't Stop": {"game": CANT_STOP, "games": 200_000},
            "Brawl": {"game": BRAWL, "games": 1_000_000},
            "Kurnik with `--detail`": {"game": "kurnik", "games": 1_000_000, "detail": True},
        }
    )


def card_games() -> Iterator[str]:
    return rates_of(
        {
            "The deck-builder": {"game": DECK_BUILDER, "games": 100_000, "strategy": "witch"},
            "Love Letter": {"game": LOVE_LETTER, "games": 4_000_000, "strategy": "counter"},
            "Town": {"game": TOWN, "games": 400_000},
            "A hundred cards": {"game": SLOW / "hundred_cards.py", "games": 200_000},
        }
    )


def cold(source: Path, game: Path, games: int, **settings: object) -> Callable[[], Timing]:
    def run() -> Timing:
        with Side(source) as side:
            return side.run(game, games=games, **settings)

    return run


def after_an_edit() -> Iterator[str]:
    new, old = (cold(source, DECK_BUILDER, 10_000, strategy="witch") for source in (ROOT, release()))
    yield beside("The deck-builder after an edit, to the answer of 10,000 games", new, old, "seconds", 5)
    for name, game in (("Can't Stop", CANT_STOP), ("Yahtzee", YAHTZEE)):
        new, old = (cold(source, game, 100_000) for source in (ROOT, release()))
        yield beside(f"{name} after an edit, to the answer of 100,000 games", new, old, "seconds", 5)
        with Side(ROOT) as ours, Side(release()) as theirs:
            new, old = (lambda s=side, g=game: s.run(g, games=100_000) for side in (ours, theirs))
            new(), old()
            yield beside(f"{name} again in one process, to the first game", new, old, "compile_seconds", 9)


def whole_commands() -> Iterator[str]:
    def command(source: Path) -> Timing:
        cache, start = Path(SCRATCH.name, f"commands-{source.name}"), time.perf_counter()
        answer = subprocess.run(
            [sys.executable, "-P", "-c", "from simulator._cli.main import main; main()", "run", "kurnik", "--json"],
            env=os.environ | {"PYTHONPATH": str(source), "FAIRDICE_CACHE": str(cache)},
            capture_output=True,
            check=True,
        )
        return {**json.loads(answer.stdout)["timing"], "games_played": 10**6, "seconds": time.perf_counter() - start}

    new, old = (partial(command, source) for source in (ROOT, release()))
    new(), old()
    for name, key in (("playing", "play_seconds"), ("as a whole command", "seconds")):
        yield beside(f"`fairdice run kurnik` on all cores, {name}", new, old, key, 15, are_alike=False)


def learned() -> Iterator[str]:
    """Each version has its own bots, so their games differ."""
    with Side(ROOT) as ours, Side(release()) as theirs:
        for name, settings in (
            ("A bot playing Yahtzee", {"game": YAHTZEE, "players": 1, "games": 20_000}),
            ("Bots playing Town", {"game": TOWN, "players": 2, "games": 30_000}),
        ):
            new, old = (partial(side.run, **settings, strategy=BOT) for side in (ours, theirs))
            new(), old()
            yield beside(name, new, old, "play_seconds", 3, are_alike=False)


def learned_choices() -> Iterator[str]:
    """A rough run first puts the bots and their lessons into the cache."""
    with Side(ROOT) as ours, Side(release()) as theirs:
        new, old = (partial(side.run, TOWN, players=2, command="choices", strategy=BOT) for side in (ours, theirs))
        new(precision=0.015), old(precision=0.05)
        new, old = (partial(each, precision=0.005) for each in (new, old))
        yield beside("`choices` in Town, to ±0.5", new, old, "seconds", 1, are_alike=False)


def learning() -> Iterator[str]:
    """To the strength of the release's bot at effort 0.3. Our time is interpolated between efforts that double."""

    def lesson(
        side: Side, effort: float, game: Path, rivals: list[str], metric: str, games: int
    ) -> tuple[float, float]:
        settings = {"strategy": [f"learned:effort={effort}", *rivals], "players": 1 + len(rivals)}
        return side.run(game, games=10, **settings)["seconds"], side.run(game, games=games, **settings)[metric]

    with Side(ROOT) as ours, Side(release()) as theirs:
        for side in (ours, theirs):
            side.run(PIG, games=10, strategy="learned:effort=0.002")
        for case in ((YAHTZEE, [], "score_mean", 30_000), (TOWN, ["builder"], "win_rate", 150_000)):
            (old, wanted), curve = lesson(theirs, 0.3, *case), [lesson(ours, 0.05, *case)]
            while curve[-1][1] < wanted and len(curve) < 4:
                curve.append(lesson(ours, 0.05 * 2 ** len(curve), *case))
            (start, low), (end, high) = curve[max(len(curve) - 2, 0)], curve[-1]
            new = start * (end / start) ** ((wanted - low) / (high - low)) if low < wanted <= high else end
            ratio = f"{'under ' * (high < wanted)}{old / new:.2f}"
            yield f"| Learning {case[0].stem}, to a `{case[2]}` of {wanted:.4g} | {new:.1f} s | {old:.1f} s | {ratio} |"


def slow_files() -> Iterator[str]:
    for game in sorted(SLOW.glob("*.py")):
        new, old = (cold(source, game, 100) for source in (ROOT, release()))
        yield beside(f"`{game.name}`, to the first game", new, old, "compile_seconds", 3)


def ten_times() -> Iterator[str]:
    """Here both columns are this checkout: the larger game, and the one as it is."""
    for name, change in {
        "five_loops": ("(1, 2, 3, 4, 5, 6)", str(tuple(range(1, 11)))),
        "sort_52_cards": ("52", "520"),
    }.items():
        game, larger = SLOW / f"{name}.py", Path(SCRATCH.name, f"{name}.py")
        larger.write_text(game.read_text().replace(*change))
        large, small = (
            statistics.median(cold(ROOT, file, 10)()["compile_seconds"] for _ in range(3)) for file in (larger, game)
        )
        yield f"| `{game.name}` at ten times the size / as it is | {large:.3f} s | {small:.3f} s | |"


PARTS = {
    part.__name__: part
    for part in (
        dice_games,
        card_games,
        after_an_edit,
        whole_commands,
        learned,
        learned_choices,
        learning,
        slow_files,
        ten_times,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--held-to-avx2", action="store_true")
    given = parser.parse_intermixed_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    if given.held_to_avx2:
        os.environ |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
    print("| work | now | release | times as fast (range) |\n|---|---:|---:|---:|")
    for part in given.parts or PARTS:
        for line in PARTS[part]():
            print(line, flush=True)
