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
from simulator._engine.gears import Gearbox
from simulator._engine.match import GameFault, Match
from simulator._engine.pilot import BATCH, MOST_GAMES, Pilot, kernel_of, play_pilot
from simulator._errors import place
from simulator._machine import native
from simulator._model.design import Design

T = TypeVar("T")


class Aside(Protocol):
    def __call__(self, work: Callable[[], T]) -> T: ...


class Kernels:
    """The kernels that some designs share. `aside` runs slow machine code so that Ctrl-C can interrupt it."""

    def __init__(self, recipe: Recipe, programs: Programs, lanes: int, stop: np.ndarray, aside: Aside) -> None:
        self.recipe, self._programs, self._stop, self._aside = recipe, programs, stop, aside
        designs = recipe.designs
        self.plain = programs.fitting(recipe, 1, {})
        self.warnings = list(self.plain.warnings)
        aside(native.load_drivers)
        self.pilots = aside(lambda: {design: self._pilot(design) for design in designs})
        catalogue = designs[0].plan.catalogue
        is_shipped = catalogue.is_shipped(strategy for design in designs for strategy in design.line_up)
        self._auditor = None if is_shipped else Auditor(self.plain, catalogue.workspace.hashes)
        if self._auditor:
            self._audit(self._auditor)
        self.gears = Gearbox(recipe, programs, self.plain, self.pilots, lanes, stop, is_checked=not is_shipped)

    def _pilot(self, design: Design) -> Pilot:
        games = max(BATCH, MOST_GAMES // len(self.recipe.designs))
        key = games, *self.identity(design)
        found = self._programs.pilots.get(key) or play_pilot(self.plain, design, self.recipe, games, self._stop)
        self._programs.keep_pilot(key, found)
        return found

    def _audit_case(self, design: Design, seed: int = 0, number: int = 0) -> AuditCase:
        kernel = kernel_of(self.plain, design, self.recipe, is_rough=True)
        return AuditCase(design, self.recipe.selection, kernel, seed, number)

    def _audit(self, auditor: Auditor) -> None:
        settled = auditor.settled
        pilots = (
            (self._audit_case(design), pilot.games)
            for design, pilot in self.pilots.items()
            if pilot.has_fault or pilot.marks - settled
        )
        auditor.audit(*self._aside(lambda: measure_coverage(self.plain, pilots, settled, self._stop)))
        self.warnings += auditor.warnings(self.warnings)

    def audit_game(self, design: Design, seed: int, number: int) -> None:
        """Raises a GameFault if this very game goes differently as plain Python."""
        if self._auditor:
            self._auditor.audit_game(self._audit_case(design, seed, number))

    def identity(self, design: Design) -> list[bytes]:
        """Everything that the design's games depend on, independent of file names and comments."""
        bots = [design.chair.mind.identity.encode()] if design.chair.mind else []
        return [self._text_hash, self.plain.data(design, self.recipe.strategies).tobytes(), *bots]

    @cached_property
    def _text_hash(self) -> bytes:
        return hashlib.sha256(self.plain.text.encode()).digest()

    def explained(self, fault: Fault, design: Design, seed: int, orders: Sequence[int] = ()) -> GameFault:
        """Words a kernel's fault by playing that game in Python. `orders` are the controls of an intervention."""
        site = self.plain.checks[fault.site]
        if not site.is_limit:
            try:
                match = Match(design, seed, fault.number, self.recipe.selection)
                match.notes[: len(orders)] = orders
                match.play()
            except GameFault as worded:
                return worded
        return GameFault(f"{place(site.place.file, site.place.line)}: {site.reason} (In game {fault.number}.)")
