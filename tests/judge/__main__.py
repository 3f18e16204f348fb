"""Judges a range of random games. From tests/: python -m judge FIRST LAST [--jobs N] [--features a,b] [--quick]"""

import argparse
import multiprocessing
import queue
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from judge import programs
from judge.features import FEATURES
from judge.trial import FULL, Verdict, lanes_for, quick_effort_for, verdict_within

SEEDS_A_PROCESS = 200  # Loaded kernels are never freed.


class Worker:
    """A process of its own, so that a kernel that crashes or hangs costs one seed and is blamed on that seed."""

    def __init__(self):
        self.pool, self.served = None, 0

    def judge(self, *arguments):
        self.pool = self.pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.served += 1
        try:
            verdict = self.pool.submit(verdict_within, *arguments).result()
        except BrokenProcessPool:
            self.close()
            return Verdict("crashed", "the process died, or ran out of time")
        if self.served == SEEDS_A_PROCESS:
            self.close()
        return verdict

    def close(self):
        if self.pool:
            self.pool.shutdown()
        self.pool, self.served = None, 0


def feature_names(text):
    names = text.split(",")
    if unknown := [name for name in names if name not in FEATURES]:
        raise argparse.ArgumentTypeError(f"unknown: {', '.join(unknown)}. Choose from: {', '.join(FEATURES)}")
    return names


def read_arguments():
    parser = argparse.ArgumentParser("python -m judge", description="Compares fairdice with Python on random games.")
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, help="the last seed, which is played too")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes")
    parser.add_argument("--features", type=feature_names, help="only these, with commas between")
    parser.add_argument("--quick", action="store_true", help="for most seeds, fewer games and no optimised kernels")
    parser.add_argument("--seconds", type=float, default=120, help="the most that one seed may take")
    failures = Path(tempfile.gettempdir(), "fairdice-judge")
    parser.add_argument("--out", type=Path, default=failures, help="the folder for failing games (%(default)s)")
    arguments = parser.parse_args()
    if arguments.first > arguments.last or arguments.jobs < 1 or arguments.seconds <= 0:
        parser.error("FIRST must not be above LAST, and --jobs and --seconds must be positive")
    return arguments


def main():
    arguments = read_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    idle = queue.SimpleQueue()
    for _ in range(arguments.jobs):
        idle.put(Worker())

    def judge(seed):
        program, file = programs.write(seed, arguments.features), arguments.out / f"seed_{seed}.py"
        file.write_text(program.file_text, encoding="utf-8")
        effort, worker = quick_effort_for(seed) if arguments.quick else FULL, idle.get()
        try:
            verdict = worker.judge(arguments.seconds, program, file, lanes_for(seed), effort)
        finally:
            idle.put(worker)
        if verdict.kind == "agreed":
            file.unlink()
        return seed, program, verdict

    counts, seeds = Counter(), range(arguments.first, arguments.last + 1)
    with ThreadPoolExecutor(arguments.jobs) as threads:
        for seed, program, verdict in threads.map(judge, seeds):
            counts.update({verdict.kind: 1, "in lanes": int(verdict.in_lanes)})
            if verdict.kind != "agreed":
                print(f"{seed} {verdict.kind} [{','.join(program.features)}] {verdict.message}", flush=True)
    while not idle.empty():
        idle.get().close()
    failed = ", ".join(f"{counts[kind]} {kind}" for kind in ("refused", "differed", "crashed"))
    print(f"{counts['agreed']} agreed ({counts['in lanes']} in lanes), {failed}")
    return counts["agreed"] < len(seeds)


if __name__ == "__main__":
    sys.exit(int(main()))
