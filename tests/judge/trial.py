"""Plays a random game with the judge and on each of our paths."""

import faulthandler
import traceback
from typing import NamedTuple

from helpers import rows_on_each_path

from judge import plain_python
from simulator import FairdiceError
from simulator._engine.chunks import Fault
from simulator._engine.match import GameFault
from simulator._engine.session import Session
from simulator._model.design import Plan

SEED = 7  # The one that rows_on_each_path plays.


class Effort(NamedTuple):
    games: int
    interpreted: int
    optimises: bool


FULL, QUICK = Effort(150, 6, optimises=True), Effort(48, 2, optimises=False)


class Verdict(NamedTuple):
    kind: str  # "agreed", "refused", "differed" or "crashed".
    message: str = ""
    in_lanes: bool = False


def lanes_for(seed):
    """Mostly few: 64 lanes take seven times as long to compile as 16."""
    return {1: 32, 2: 64}.get(seed % 10, 16)


def quick_effort_for(seed):
    """One seed in eleven gets the full effort. Over many seeds that meets each feature and each number of lanes."""
    return QUICK if seed % 11 else FULL


def compare(program, file, lanes, effort=FULL):
    """Asserts that all agree on the program, whose source is in `file`. Returns whether lanes played any of it."""
    games, interpreted, optimises = effort
    expected = [plain_python.row(program.source, **program.settings, seed=SEED, number=n) for n in range(games)]
    design = Plan.of(str(file), **program.settings).design()
    try:
        rows, feedback = rows_on_each_path(
            design, games, interpreted, lanes=lanes, must_vectorise=False, optimises=optimises
        )
    except Fault as fault:
        with Session(1, lanes=lanes) as session:
            raise session.kernels(design).explained(fault, design, SEED) from None
    for number, (ours, pythons) in enumerate(zip(rows.tolist(), expected, strict=True)):
        assert ours == pythons, f"game {number}: Python gives {pythons}, and fairdice {ours}"
    return played_in_lanes(feedback, games)


def played_in_lanes(feedback, games):
    """Without a vector kernel nothing counts as replayed, yet the plain kernel leaves a trace in `seen`."""
    return 0 < feedback.replayed < games or not feedback.seen.any()


def verdict_on(program, file, lanes, effort):
    try:
        return Verdict("agreed", in_lanes=compare(program, file, lanes, effort))
    except (AssertionError, GameFault) as error:  # The program has no faults, so to report one is to differ.
        return Verdict("differed", summary(error))
    except FairdiceError as error:
        # The engine plays one game both ways itself, and stops if they differ.
        return Verdict("differed" if "plays differently" in str(error) else "refused", summary(error))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Verdict("crashed", f"{type(error).__name__} in {frame.name}, line {frame.lineno}: {summary(error)}")


def verdict_within(seconds, program, file, lanes, effort):
    """For a worker process, which it ends if time runs out: nothing else stops a kernel that hangs."""
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        return verdict_on(program, file, lanes, effort)
    finally:
        faulthandler.cancel_dump_traceback_later()


def summary(error):
    return " ".join(str(error).split())[:300]
