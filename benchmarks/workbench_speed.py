"""From a moved slider to figures on the page, beside a warm `fairdice run kurnik`; and memory. Needs chromium."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from helpers import COMMAND, TOWN
from workbench import Server, browser

# Until the headline figures are the new ones and have been painted.
MOVE = """async (value) => {
    const slider = document.getElementById("slide-goal"), start = performance.now();
    const frame = () => new Promise(requestAnimationFrame);
    slider.value = value;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    do await frame(); while (document.querySelector(".headlines .old"));
    await new Promise((done) => setTimeout(done));
    return (performance.now() - start) / 1000;
}"""
BURST = """async (last) => {
    const slider = document.getElementById("slide-goal");
    for (let step = 1; step <= 200; step++) {
        slider.value = step < 200 ? 3 + (step % 10) : last;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise((done) => setTimeout(done, 30));
    }
}"""


def command(*arguments):
    start = time.perf_counter()
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def measure(page, server, game):
    def settle():
        page.wait_for_selector("text=Up to date", timeout=120_000)

    settle()
    at_rest, in_motion, baseline = [], [], []
    for goal in (3, 4, 5, 6, 7, 10, 11, 12):
        baseline.append(command("run", "kurnik")[0])
        at_rest.append(page.evaluate(MOVE, goal))
        page.wait_for_timeout(100)  # The sharper answer is under way.
        in_motion.append(page.evaluate(MOVE, goal + 1 if goal > 9 else goal - 1))
        settle()
    memory = []
    for last in (13, 14, 15):
        page.evaluate(BURST, last)
        settle()
        shown = page.locator("#answer .finding").inner_text()
        assert shown in command("run", game, "--set", f"goal={last}")[1], shown
        memory.append(f"{server.megabytes():.0f}")
    warm = statistics.median(baseline)
    times = [statistics.median(at_rest), statistics.median(in_motion), max(at_rest + in_motion)]
    cells = [f"{1000 * seconds:.0f} ms ({seconds / warm:.2f})" for seconds in times]
    return f"| {Path(game).stem} | {1000 * warm:.0f} ms | {' | '.join(cells)} | {', '.join(memory)} |"


def measure_with_a_bot(page, game):
    """Its one lesson, on the printed rules, is not timed."""
    page.locator("#bot-1 summary").click()
    page.get_by_role("radio", name="learned expert, quick lesson").click()
    page.wait_for_selector("#answer .subject:has-text('learned')", timeout=300_000)
    moves, baseline = [], []
    for goal in (6, 7, 10, 11, 12):
        page.wait_for_selector("text=Up to date", timeout=120_000)
        baseline.append(command("run", "kurnik")[0])
        moves.append(page.evaluate(MOVE, goal))
    warm = statistics.median(baseline)
    middle, slowest = (f"{1000 * each:.0f} ms ({each / warm:.2f})" for each in (statistics.median(moves), max(moves)))
    return f"| {Path(game).stem}, learned bot | {1000 * warm:.0f} ms | {middle} | | {slowest} | |"


def main():
    print("| game | warm `run kurnik` | first figures, at rest | while playing | slowest | MB after each 200 changes |")
    print("|---|---:|---:|---:|---:|---|")
    with tempfile.TemporaryDirectory() as folder, browser() as chromium:
        os.environ["FAIRDICE_CACHE"] = folder
        command("run", "kurnik")
        for game in ("kurnik", TOWN):
            with Server(game, cwd=folder) as server, chromium.new_context() as context:
                page = context.new_page()
                page.goto(server.address)
                print(measure(page, server, game), flush=True)
                print(measure_with_a_bot(page, game), flush=True)


if __name__ == "__main__":
    main()
