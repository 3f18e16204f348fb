"""From a recipe to a program, in as many traces as it takes."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.kernel import KernelWriter
from simulator._compiler.game.recipe import Recipe
from simulator._compiler.game.tracer import GameTracer
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.instructions import Module
from simulator._compiler.ir.regions import NO_ADVICE, Advice
from simulator._compiler.ir.render import rendered
from simulator._compiler.ir.widths import Profile
from simulator._compiler.program import NotCompiled, Program
from simulator._compiler.python.facts import Retrace, Unsettled
from simulator._compiler.stepper.describing import learns_dealing, secrets_of, stepper_of
from simulator._compiler.stepper.face_down import SeeingFacts
from simulator._compiler.stepper.kernel import has_progress, write_game
from simulator._compiler.stepper.secrets import Secrets
from simulator._compiler.stepper.stepper import Stepper
from simulator._compiler.stepper.tracer import StepTracer
from simulator._errors import FairdiceError, place
from simulator._model.design import Design

T = TypeVar("T", bound=GameTracer)
R = TypeVar("R")
_MOST_TRACES = 300
_UNSETTLED = "The values here keep changing their kind, or nest ever deeper. Keep each variable and list to one kind."
_ONE_AT_A_TIME = threading.RLock()  # The recursion limit is the whole process's.


def trace(recipe: Recipe, lanes: int, profile: Profile, facts: GameFacts, advised: Advice = NO_ADVICE) -> Program:
    def start() -> GameTracer:
        return GameTracer(Code(lanes, advised), facts, profile, recipe)

    with _room_to_trace():
        return _program(*_settled(start, lambda t: KernelWriter(t).module()))


def trace_stepper(design: Design, stops_at_draws: bool = False) -> Stepper:
    """From fresh facts, so that a design always gets the same stepper, and so the same bot."""

    def traced(has_standing: bool) -> Stepper:
        facts = SeeingFacts()
        t, secrets = _settled(lambda: StepTracer(facts, design, stops_at_draws), lambda t: written(t, has_standing))
        with _room_to_trace():
            return stepper_of(t, secrets or secrets_of(t), has_standing)

    def written(t: StepTracer, has_standing: bool) -> Secrets | None:
        known = t.knowledge.facts.count
        write_game(t, has_standing)
        t.is_outdated |= t.knowledge.facts.count != known
        if t.is_outdated or not t.knowledge.facts.shuffled:
            return None
        secrets = secrets_of(t)
        t.is_outdated = learns_dealing(t, secrets)
        return secrets

    if has_progress(design.game):
        with suppress(NotCompiled):  # Only --detail insists that `progress` compiles.
            return traced(True)
    return traced(False)


def _settled(start: Callable[[], T], write: Callable[[T], R]) -> tuple[T, R]:
    with _room_to_trace():
        try:
            t = start()
        except Refusal as refusal:  # Lanes may have no room for what the pilot has needed.
            raise NotCompiled(str(refusal)) from None
        try:
            for traces in range(_MOST_TRACES):
                t = start() if traces else t
                try:
                    written = _reviewed(t, write)
                except Retrace:
                    continue
                except Refusal as refusal:  # What this trace has learned may be its cause.
                    if isinstance(refusal, Unsettled) or not t.is_outdated:
                        raise
                    continue
                if not t.is_outdated:
                    return t, written
            raise Refusal(_UNSETTLED)
        except (Refusal, RecursionError) as refusal:
            if t.facts.has_guesses and not t.facts.is_literal and t.code.lanes == 1:
                t.facts.start_literally()
                return _settled(start, write)
            reason = str(refusal) if isinstance(refusal, Refusal) else "The rules nest too deeply to be compiled."
            where = t.code.where
            raise NotCompiled(f"{place(where.file, where.line)}: {reason}" if where.file else reason) from None
        except Exception as error:
            if t.code.where.file and not isinstance(error, FairdiceError):
                error.add_note(f"It came up in {place(t.code.where.file, t.code.where.line)}.")
            raise


def _reviewed(t: T, write: Callable[[T], R]) -> R:
    try:
        written = write(t)
    except Refusal:  # It may stem from a list that was taken for a copy.
        where = t.code.where
        with suppress(Refusal):
            t.state.review()
        t.code.where = where
        raise
    t.state.review()
    return written


@contextmanager
def _room_to_trace() -> Iterator[None]:
    """Python's collector would search all that a trace holds, again and again, for a fifth of its time."""
    with _ONE_AT_A_TIME:
        limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        gc.disable()
        sys.setrecursionlimit(max(limit, 20_000))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
            if was_collecting:
                gc.enable()


def _program(t: GameTracer, module: Module) -> Program:
    code = t.code
    for where, warning in t.dead_comparisons.found(t.sources):
        t.warn(warning, where)
    return Program(
        *rendered(module), code.lanes, code.size, code.work_bytes, code.checks, t.widths.slots, list(code.marks),
        code.regions, code.copies, t.board.writers, t.sources, list(t.warnings), t.inputs.data, t.board.room,
    )  # fmt: skip
