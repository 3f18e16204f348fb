"""Prepares some designs for their first game: traces the scalar program, plays the pilot games and runs the audit."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from simulator._compiler.program import Recipe
from simulator._engine.audit.auditor import Auditor
from simulator._engine.audit.coverage import measure_coverage
from simulator._engine.audit.lockstep import AuditCase
from simulator._engine.chunks import Fault
from simulator._engine.engine import Programs
from simulator._engine.match import GameFault, Match
from simulator._engine.pilot import BATCH, MOST_GAMES, Pilot, kernel_of, play_pilot
from simulator._engine.tiers import TierPicker
from simulator._errors import place
from simulator._machine import native
from simulator._model.design import Design

T = TypeVar("T")


class Interruptible(Protocol):
    def __call__(self, work: Callable[[], T]) -> T: ...


class Kernels:
    """The kernels that some designs share. `interruptibly` runs slow machine code so that Ctrl-C can interrupt it."""

    def __init__(
        self, recipe: Recipe, programs: Programs, lanes: int, stop: np.ndarray, interruptibly: Interruptible
    ) -> None:
        self.recipe, self.programs, self._stop, self._interruptibly = recipe, programs, stop, interruptibly
        designs = recipe.designs
        self.scalar = programs.fitting(recipe, 1, {})
        self.warnings = list(self.scalar.warnings)
        interruptibly(native.load_drivers)
        self.pilots = interruptibly(lambda: {design: self._pilot(design) for design in designs})
        catalogue = designs[0].plan.catalogue
        is_shipped = catalogue.is_shipped(strategy for design in designs for strategy in design.line_up)
        self._auditor = None if is_shipped else Auditor(self.scalar, catalogue.workspace.hashes)
        if self._auditor:
            self._audit(self._auditor)
        self.tiers = TierPicker(recipe, programs, self.scalar, self.pilots, lanes, stop, is_checked=not is_shipped)

    def _pilot(self, design: Design) -> Pilot:
        games = max(BATCH, MOST_GAMES // len(self.recipe.designs))
        key = games, *self.identity(design)
        found = self.programs.pilots.get(key) or play_pilot(self.scalar, design, self.recipe, games, self._stop)
        self.programs.keep_pilot(key, found)
        return found

    def _audit_case(self, design: Design, seed: int = 0, number: int = 0) -> AuditCase:
        kernel = kernel_of(self.scalar, design, self.recipe, is_unoptimised=True)
        return AuditCase(design, self.recipe.selection, kernel, seed, number)

    def _audit(self, auditor: Auditor) -> None:
        settled = auditor.settled
        pilots = (
            (self._audit_case(design), pilot.games)
            for design, pilot in self.pilots.items()
            if pilot.has_fault or pilot.marks - settled
        )
        auditor.audit(*self._interruptibly(lambda: measure_coverage(self.scalar, pilots, settled, self._stop)))
        self.warnings += auditor.warnings(self.warnings)

    def audit_game(self, design: Design, seed: int, number: int) -> None:
        """Raises a GameFault if this very game goes differently as plain Python."""
        if self._auditor:
            self._auditor.audit_game(self._audit_case(design, seed, number))

    def identity(self, design: Design) -> list[bytes]:
        """Everything that the design's games depend on, independent of file names and comments."""
        bots = [design.bot_slot.bots.identity.encode()] if design.bot_slot.bots else []
        return [self._text_hash, self.scalar.data(design, self.recipe.strategies).tobytes(), *bots]

    @cached_property
    def _text_hash(self) -> bytes:
        return hashlib.sha256(self.scalar.text.encode()).digest()

    def explained(self, fault: Fault, design: Design, seed: int, controls: Sequence[int] = ()) -> GameFault:
        """Words a kernel's fault by playing that game in Python. `controls` set an intervention."""
        site = self.scalar.checks[fault.site]
        if not site.is_limit:
            try:
                match = Match(design, seed, fault.number, self.recipe.selection)
                match.intervention_words[: len(controls)] = controls
                match.play()
            except GameFault as worded:
                return worded
        where = place(site.place.file, site.place.line)
        return GameFault(f"{where}: {site.reason} (In game {fault.number}.)", seed, fault.number)
