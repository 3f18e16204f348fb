"""The kernels of some designs: a plain one, and a vector one whose lanes are as narrow as a pilot run allows."""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from simulator._compiler.program import NotCompiled, Program, Recipe, Slot
from simulator._engine.audit.auditor import Auditor
from simulator._engine.audit.coverage import reaches
from simulator._engine.audit.lockstep import Specimen
from simulator._engine.chunks import Compiled, Fault, Feedback, Kernel
from simulator._engine.engine import Programs
from simulator._engine.match import GameFault, Match
from simulator._errors import FairdiceError, place
from simulator._machine import calls, layout, native
from simulator._model.design import Design

T = TypeVar("T")
_PILOT_GAMES, _PILOT_STEP, _PILOT_TURNS = 256, 16, 200_000
_MOST_VECTOR_INSTRUCTIONS = 60_000
_MOST_VECTOR_STATE = 1 << 20  # Bytes, for all lanes together.


def chosen_lanes() -> int:
    """FAIRDICE_LANES=1 turns the vector path off."""
    lanes = os.environ.get("FAIRDICE_LANES")
    if lanes not in (None, "", "1", "16", "32", "64"):
        raise FairdiceError(f"FAIRDICE_LANES must be 1, 16, 32 or 64, not '{lanes}'.")
    return int(lanes) if lanes else native.native_lanes()


class Aside(Protocol):
    def __call__(self, work: Callable[[], T]) -> T: ...


class Kernels:
    """`aside` runs slow machine code where Ctrl-C can cut in."""

    def __init__(self, recipe: Recipe, programs: Programs, lanes: int, stop: np.ndarray, aside: Aside) -> None:
        self.recipe, self.lanes, self._programs, self._stop, self._aside = recipe, lanes, programs, stop, aside
        self.designs = designs = recipe.designs
        self.plain = programs.fitting(recipe, 1, {})
        self.warnings = list(self.plain.warnings)
        self.vector: Program | None = None
        self.obstacle = "it is turned off"
        self._profile: dict[Slot, int] = {}
        self.seconds_per_game: dict[Design, float] = {}  # On the plain path, roughly.
        self._pilot_games: dict[Design, int] = {}
        self._rounds_a_call = dict.fromkeys(designs, 1)
        aside(self._pilot)
        catalogue = designs[0].plan.catalogue
        is_shipped = catalogue.is_shipped(strategy for design in designs for strategy in design.line_up)
        self._auditor = None if is_shipped else Auditor(self.plain, catalogue.workspace.hashes)
        if self._auditor:
            self._audit(self._auditor)
        if lanes > 1 and not (recipe.has_mind or recipe.notebook):
            self._vectorise()

    def _pilot(self) -> None:
        """Always the same games, so that the same design gets the same kernel, and finds it in the cache."""
        native.kernel(self.plain.text, False)
        native.driver(calls.Play)  # Loaded now, so as not to spoil the timing below.
        feedback = Feedback()
        games = max(_PILOT_STEP, _PILOT_GAMES // len(self.designs))
        for design in self.designs:
            source, played, turns, start = self.source(design), 0, 0, time.perf_counter()
            while played < games and turns < _PILOT_TURNS:
                step = _PILOT_STEP if played else 1
                played += step
                try:
                    rows = source.rows(0, played - step, step, self._stop, feedback)
                except Fault:  # Reported if the run itself meets it.
                    break
                turns += int(np.where(rows[:, layout.FINISHED], rows[:, layout.TURNS], design.max_turns).sum())
            self._pilot_games[design] = played
            self.seconds_per_game[design] = (time.perf_counter() - start) / played
            # Refilling the lanes costs about a quarter of a round, and waiting for it half a call's rounds a game.
            self._rounds_a_call[design] = min(max(int((turns / played / design.players / 2) ** 0.5), 1), 8)
        self._note(feedback)

    def _specimen(self, design: Design, seed: int = 0, number: int = 0) -> Specimen:
        return Specimen(design, self.recipe.selection, self.source(design).plain, seed, number)

    def _audit(self, auditor: Auditor) -> None:
        pilots = ((self._specimen(design), games) for design, games in self._pilot_games.items())
        auditor.audit(*self._aside(lambda: reaches(self.plain, pilots, auditor.settled, self._stop)))
        placed = {warning.partition(": ")[0] for warning in self.warnings if "chance takes" in warning}
        self.warnings += [warning for warning in auditor.warnings() if warning.partition(": ")[0] not in placed]

    def audit_game(self, design: Design, seed: int, number: int) -> None:
        """Raises a GameFault if this very game goes differently as plain Python."""
        if self._auditor:
            self._auditor.audit_game(self._specimen(design, seed, number))

    def _note(self, feedback: Feedback) -> None:
        seen = feedback.seen.view(np.uint64)
        for slot, index in self.plain.slots.items():
            self._profile[slot] = self._profile.get(slot, 0) | int(seen[index])

    def _vectorise(self) -> None:
        try:
            self.vector = self._programs.fitting(self.recipe, self.lanes, self._profile)
        except NotCompiled as refusal:
            self.vector, self.obstacle = None, str(refusal)
            return
        if self.vector.size > _MOST_VECTOR_INSTRUCTIONS:
            self.vector, self.obstacle = None, "With all helpers written out, a turn is too long for vector lanes."
        elif min(map(self.vector.state_bytes, self.designs)) > _MOST_VECTOR_STATE:
            self.vector, self.obstacle = (
                None,
                "The game's state is too large to keep many games in the processor's cache.",
            )

    def load(self) -> None:
        """For a user's code, the lanes must then give the plain kernel's rows."""
        if vector := self.vector:
            self._aside(lambda: native.kernel(vector.text, False))
            if self._auditor and not self._aside(self._lanes_agree):
                self.vector, self.obstacle = None, "Its lanes play differently, which is a fault in fairdice."
                self.warnings.append(f"The game is played one at a time, which is slower. {self.obstacle}")

    def _lanes_agree(self) -> bool:
        design = self.designs[0]
        both, games = self.source(design), min(self._pilot_games[design], 2 * self.lanes)
        try:
            rows = [source.rows(0, 0, games, self._stop, Feedback()) for source in (both, replace(both, vector=None))]
        except Fault:  # Reported if the run itself meets it.
            return True
        return np.array_equal(rows[0], rows[1])

    def adapt(self, used: Kernel | None, feedback: Feedback, games: int) -> None:
        """Widens the lanes if many games outgrew them, and gives them up if that is not the cause."""
        if not (used and self.vector and used.text is self.vector.text) or feedback.replayed <= 8 + games // 200:
            return
        before = self.vector
        self._note(feedback)
        self._vectorise()
        if self.vector is before and feedback.replayed >= games:
            self.vector, self.obstacle = None, "Most games have very long turns or lists."

    def source(self, design: Design) -> Compiled:
        def kernel(program: Program) -> Kernel:
            sizes = program.lanes, program.state_bytes(design), program.work_bytes
            data = program.data(design, self.recipe.strategies)
            return Kernel(program.text, *sizes, data, self._rounds_a_call[design], mind=design.chair.mind)

        fits = self.vector and self.vector.state_bytes(design) <= _MOST_VECTOR_STATE
        return Compiled(
            replace(self.recipe.selection.row, max_turns=design.max_turns),
            kernel(self.plain),
            kernel(self.vector) if self.vector and fits else None,
        )

    def identity(self, design: Design) -> list[bytes]:
        """All that the design's games depend on, wherever it was written."""
        bots = [design.chair.mind.identity.encode()] if design.chair.mind else []
        return [self._text_hash, self.plain.data(design, self.recipe.strategies).tobytes(), *bots]

    @cached_property
    def _text_hash(self) -> bytes:
        return hashlib.sha256(self.plain.text.encode()).digest()

    def explained(self, fault: Fault, design: Design, seed: int, orders: Sequence[int] = ()) -> GameFault:
        """`orders` are the notebook's first words."""
        site = self.plain.checks[fault.site]
        if not site.is_limit:
            try:
                match = Match(design, seed, fault.number, self.recipe.selection)
                match.notes[: len(orders)] = orders
                match.play()
            except GameFault as worded:
                return worded
        return GameFault(f"{place(site.place.file, site.place.line)}: {site.reason} (In game {fault.number}.)")
