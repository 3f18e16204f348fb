"""Tiered compilation: games start on an unoptimised scalar kernel, while faster ones are compiled if that pays.

All kernels give the same rows, so the choice changes only how long a run takes.
"""

import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent import futures
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from simulator._compiler.program import NotCompiled, Program, Recipe, SlotName, advice
from simulator._engine.chunks import Compiled, Fault, Feedback, Kernel, Stopped
from simulator._engine.engine import Programs
from simulator._engine.pilot import BATCH, Pilot, kernel_of
from simulator._engine.workers import wait_for
from simulator._errors import FairdiceError, our_fault
from simulator._machine import native
from simulator._model.design import Design

_MOST_VECTOR_INSTRUCTIONS = 60_000
_MOST_VECTOR_STATE = 1 << 20  # Bytes, for all lanes together.
# Seconds per instruction of a program: to build an unoptimised vector kernel, and to optimise any kernel.
_VECTOR_BUILD_COST, _OPTIMISING_COST = 60e-6, 80e-6
_FOR_LATER_COMMANDS = 2  # Seconds that optimising the lanes may take, where only those gain by it.
_GAMES_TO_FALL_OUT_OF_STEP = 24  # For each lane.
_OPTIMISED_GAIN = 3  # The usual speed-up of an optimised kernel over the unoptimised one.
_CLEAR_GAIN = 2 * _OPTIMISED_GAIN  # A vector kernel with less gain is timed against an optimised scalar one.
_TIMEOUT_FACTOR, _LEAST_SECONDS = 5, 20  # A build is abandoned after this multiple of its estimate, but no sooner.
_ONE_BUILD = threading.Lock()  # One build at a time, so that the other cores play.
Step = Callable[[], None]


def chosen_lanes() -> int:
    """FAIRDICE_LANES=1 turns the vector path off."""
    lanes = os.environ.get("FAIRDICE_LANES")
    if lanes not in (None, "", "1", "16", "32", "64"):
        raise FairdiceError(f"FAIRDICE_LANES must be 1, 16, 32 or 64, not '{lanes}'.")
    return int(lanes) if lanes else native.native_lanes()


def _in_background(step: Step) -> futures.Future[None]:
    """Runs a build on a daemon thread, which the process does not wait for when it ends."""
    done: futures.Future[None] = futures.Future()

    def run() -> None:
        try:
            with _ONE_BUILD:
                step()
            done.set_result(None)
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=run, name="fairdice-compiler", daemon=True).start()
    return done


class Build(NamedTuple):
    program: Program
    is_unoptimised: bool
    gain: float = 1  # How many times faster it is than the pilot's kernel.
    is_in_step: bool = False


class Tier(NamedTuple):
    scalar: Build
    vector: Build | None = None

    @property
    def gain(self) -> float:
        return (self.vector or self.scalar).gain


class TierPicker:
    """Builds and picks the kernels for some designs. With `is_checked`, vector kernels are tested before use."""

    def __init__(
        self,
        recipe: Recipe,
        programs: Programs,
        scalar: Program,
        pilots: Mapping[Design, Pilot],
        lanes: int,
        stop: np.ndarray,
        is_checked: bool,
    ) -> None:
        self._recipe, self._programs, self._pilots, self._lanes = recipe, programs, pilots, lanes
        self._stop, self._is_checked = stop, is_checked
        self._scalar = Build(scalar, is_unoptimised=True)
        self._vector: Build | None = None
        self._wants_lanes = lanes > 1 and not (recipe.has_bots or recipe.intervention)
        self.obstacle = "" if self._wants_lanes else "it is turned off"
        self.warnings: list[str] = []
        self._profile: dict[SlotName, int] = {}
        for pilot in pilots.values():
            self._note(pilot.seen)
        self._replayed_share: float | None = None  # None until the vector kernel has played.
        self._building: futures.Future[None] | None = None
        self._most_seconds: float = _LEAST_SECONDS  # The time limit of the current build.
        self._has_given_up = False  # If so, no faster kernel is tried any more.

    @property
    def tier(self) -> Tier:
        scalar, vector = self._scalar, self._vector
        return Tier(scalar, vector if vector and vector.gain > scalar.gain else None)

    @property
    def is_building(self) -> bool:
        return self._building is not None and not self._building.done()

    def source(self, design: Design, tier: Tier | None = None) -> Compiled:
        scalar, vector = tier or self.tier
        fits = vector and vector.program.state_bytes(design) <= _MOST_VECTOR_STATE
        return Compiled(
            replace(self._recipe.selection.row, max_turns=design.max_turns),
            self._kernel(design, scalar),
            self._kernel(design, vector) if vector and fits else None,
        )

    def _kernel(self, design: Design, build: Build) -> Kernel:
        kernel = kernel_of(build.program, design, self._recipe, build.is_unoptimised)
        return replace(kernel, is_in_step=build.is_in_step)

    def top_tier(self, is_unoptimised: bool = False) -> Tier:
        """The fastest kernels that are possible: traced, but neither compiled nor timed."""
        vector = self._traced_lanes() if self._wants_lanes else None
        return Tier(Build(self._scalar.program, is_unoptimised), Build(vector, is_unoptimised) if vector else None)

    def use_top_tier(self) -> None:
        """Switches to the top tier at once, for cluster workers, which compile for themselves."""
        if self._scalar.is_unoptimised or (self._wants_lanes and not self._vector):
            scalar, vector = self.top_tier()
            self._scalar = scalar._replace(gain=_OPTIMISED_GAIN)
            self._vector = vector and vector._replace(gain=_CLEAR_GAIN**2)

    def scalar_kernel(self, design: Design, games: int | None = None) -> Kernel:
        """The scalar kernel that finishes this many games soonest, compiling included. By default the optimised one."""
        program = self._scalar.program
        is_brief = games is not None and games * self._pilots[design].seconds_per_game < self._cost_of_optimising(
            program
        )
        return self._kernel(design, Build(program, is_unoptimised=is_brief))

    def expect(self, work: float, interruptibly: Callable[[Step], None]) -> None:
        """Starts the next build if it pays. `work` is the seconds that the coming games need on the pilot's kernel.

        Games played earlier count too, since a game that has been run often is likely to be run again.
        """
        if self.is_building:
            return
        self.wait()
        while not self._has_given_up and (chosen := self._next_step(work + self._programs.work_done)):
            step, cost = chosen
            self._most_seconds = max(_TIMEOUT_FACTOR * cost, _LEAST_SECONDS, work / self.tier.gain)
            if cost:
                self._building = _in_background(partial(self._run_step, step))
                return
            interruptibly(partial(self._run_step, step))
            if self._stop[0]:
                return

    def wait(self) -> None:
        if self._building:
            wait_for(self._building)

    def _run_step(self, step: Step) -> None:
        """Runs a build. If it fails, the current kernels go on playing."""
        try:
            if not self._stop[0]:
                step()
        except Stopped:
            pass
        except TimeoutError:
            self._has_given_up = True
        except Exception as error:
            if os.environ.get("FAIRDICE_DEBUG"):
                raise
            self._has_given_up = True
            self.warnings.append(f"The figures are right, but were slower to get than they need be. {our_fault(error)}")

    def _next_step(self, work: float) -> tuple[Step, float] | None:
        """The next build that saves more time than it costs, with its cost in seconds."""
        scalar, vector, saved_share = self._scalar, self._vector, 1 - 1 / _OPTIMISED_GAIN
        if self._wants_lanes and not vector:
            cost = 0 if self._is_ready_in_lanes() else scalar.program.size * _VECTOR_BUILD_COST
            if cost <= work / scalar.gain:
                return self._build_lanes, cost
        if vector and vector.is_unoptimised:
            cost = self._cost_of_optimising(vector.program)
            # The lanes may still have to be widened.
            is_tried = self._replayed_share is not None or not self.tier.vector
            repaid = max(saved_share * work / self.tier.gain, _FOR_LATER_COMMANDS * self._programs.will_last)
            if not cost or (is_tried and cost <= repaid):
                return self._optimise_lanes, cost
        if scalar.is_unoptimised:
            is_rival = not vector or (not vector.is_unoptimised and vector.gain < _CLEAR_GAIN)
            share = 1 / self.tier.gain if is_rival else self._replayed_share or 0
            if (cost := self._cost_of_optimising(scalar.program)) <= saved_share * work * share:
                return self._optimise_scalar, cost
        return None

    def _is_ready_in_lanes(self) -> bool:
        known = self._programs.known(self._recipe, self._lanes, self._profile)
        return known is not None and (native.has_kernel(known.text, True) or native.has_kernel(known.text, False))

    @staticmethod
    def _cost_of_optimising(program: Program) -> float:
        return 0 if native.has_kernel(program.text, False) else program.size * _OPTIMISING_COST

    def _traced_lanes(self) -> Program | None:
        entries = sum(pilot.entries for pilot in self._pilots.values())
        advised = advice(self._scalar.program.regions, np.asarray(entries).tolist(), self._lanes)
        try:
            program = self._programs.fitting(self._recipe, self._lanes, self._profile, advised)
        except NotCompiled as refusal:
            self._give_up_lanes(str(refusal))
            return None
        if program.size > _MOST_VECTOR_INSTRUCTIONS:
            self._give_up_lanes("With all helpers written out, a turn is too long for vector lanes.")
        elif min(map(program.state_bytes, self._recipe.designs)) > _MOST_VECTOR_STATE:
            self._give_up_lanes("The game's state is too large to keep many games in the processor's cache.")
        return program if self._wants_lanes else None

    def _give_up_lanes(self, obstacle: str) -> None:
        self._wants_lanes, self._vector, self.obstacle = False, None, obstacle

    def _build_lanes(self) -> None:
        with nullcontext() if self._is_ready_in_lanes() else native.compiler_at_hand():
            if program := self._traced_lanes():
                self._try_lanes(Build(program, is_unoptimised=not native.has_kernel(program.text, False)))

    def _optimise_lanes(self) -> None:
        assert self._vector
        self._try_lanes(self._vector._replace(is_unoptimised=False))

    def _optimise_scalar(self) -> None:
        optimised = self._scalar._replace(is_unoptimised=False)
        design, pilot = next(iter(self._pilots.items()))
        native.compile_apart(optimised.program.text, optimised.is_unoptimised, self._most_seconds)
        self._scalar = optimised._replace(gain=self._gain(design, optimised, min(pilot.games, 4 * BATCH)))

    def _try_lanes(self, build: Build) -> None:
        design = min(self._recipe.designs, key=build.program.state_bytes)
        native.compile_apart(build.program.text, build.is_unoptimised, self._most_seconds)
        if self._is_checked and not self._agrees(design, build):
            self._give_up_lanes("Its lanes play differently, which is a fault in fairdice.")
            self.warnings.append(f"The game is played one at a time, which is slower. {self.obstacle}")
            return
        is_quick = self._pilots[design].games > 4 * BATCH
        games, builds = self._lanes * (8 if is_quick else 1), [build]
        if is_quick and not build.is_unoptimised:
            # Lanes that start together idle at their games' ends, but need much the same code in each round.
            games, builds = self._lanes * _GAMES_TO_FALL_OUT_OF_STEP, [build, build._replace(is_in_step=True)]
        timed = (each._replace(gain=self._gain(design, each, games)) for each in builds)
        self._vector = max(timed, key=lambda each: each.gain)

    def _agrees(self, design: Design, vector: Build) -> bool:
        games, tiers = (
            min(self._pilots[design].games, 2 * self._lanes),
            (Tier(self._scalar, vector), Tier(self._scalar)),
        )
        try:
            ours, scalar = (self.source(design, tier).rows(0, 0, games, self._stop, Feedback()) for tier in tiers)
        except Fault:  # Reported if the run itself meets it.
            return True
        return np.array_equal(ours, scalar)

    def _gain(self, design: Design, build: Build, games: int) -> float:
        """The kernel's speed-up over the pilot's kernel, from the better of two timings."""
        kernel, times = self._kernel(design, build), []
        rows = np.empty((games, len(self._recipe.selection.columns)), np.int32)
        kernel.entries()
        for _ in range(2):
            start = time.perf_counter()
            with suppress(Fault):
                kernel.play(0, 0, None, rows, self._stop)
            times.append(time.perf_counter() - start)
        return self._pilots[design].seconds_per_game * games / min(times)

    def _note(self, seen: np.ndarray) -> None:
        for slot, index in self._scalar.program.slots.items():
            self._profile[slot] = self._profile.get(slot, 0) | int(seen.view(np.uint64)[index])

    def adapt(self, design: Design, used: Tier, feedback: Feedback, games: int) -> None:
        """Takes a chunk's feedback. If many games overflowed their lanes, drops the vector kernel for a wider one."""
        self._programs.work_done += games * self._pilots[design].seconds_per_game
        if not (used.vector and self._vector and used.vector.program is self._vector.program):
            return
        if feedback.replayed > 8 + games // 200:
            self.wait()
            self._note(feedback.seen)
            fitting = self._programs.known(self._recipe, self._lanes, self._profile)
            if self._vector and fitting is not self._vector.program:
                self._vector = self._replayed_share = None
                return
            if feedback.replayed >= games:
                self._give_up_lanes("Most games have very long turns or lists.")
        self._replayed_share = feedback.replayed / games
