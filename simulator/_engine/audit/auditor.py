"""Chooses the games of an audit, and draws the conclusions."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from simulator._cache import Cache
from simulator._compiler.program import Program
from simulator._engine.audit import diagnosis
from simulator._engine.audit.coverage import Coverage, MarkedGame
from simulator._engine.audit.lockstep import AuditCase, AuditedMatch, Budget, OutOfTime, in_lockstep
from simulator._engine.chunks import Fault
from simulator._errors import Line, place
from simulator._model.chance import no_probability_message
from simulator._version import VERSION

_LONG_GAME = 200  # Steps after which a game is abandoned, once its new lines are checked.


@dataclass
class _AuditLog:
    """What has been audited of one version of the code. It is cached, so that each mark is audited once."""

    checked: set[int] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)  # Marks that were reached, but that there was no time for.
    warnings: dict[Line, str] = field(default_factory=dict)


_LOGS = Cache("audits", _AuditLog)


class Auditor:
    def __init__(self, program: Program, files: Mapping[str, str]) -> None:
        """`files` are the hashes of the user's files, some of which may hold only constants."""
        self._key = json.dumps([VERSION, program.text, len(program.marks), program.sources, files])
        self._program, self._log = program, _LOGS.get(self._key) or _AuditLog()
        self._has_seen_all = True
        self._chances: dict[Line, float] = {}

    @property
    def settled(self) -> frozenset[int]:
        return frozenset(self._log.checked | self._log.skipped)

    def audit(self, coverages: Sequence[Coverage], are_all: bool) -> None:
        """Audits enough games to check every mark that any reaches. Raises a GameFault at the first difference."""
        log, budget, self._has_seen_all = self._log, Budget(), are_all
        wanted = {mark for coverage in coverages for mark in coverage.marks} - self.settled
        if not wanted:
            return
        with suppress(OutOfTime):
            while wanted - log.checked:
                best = max(coverages, key=lambda game: len(game.marks - self.settled) / (game.turns + 1))
                self._play(best.case, budget, best.marks)
                log.checked |= best.marks
        log.skipped |= wanted - log.checked
        for line, least in self._chances.items():
            if least > 1:
                log.warnings[line] = no_probability_message(least)
        _LOGS.put(self._key, log)

    def audit_game(self, case: AuditCase) -> None:
        with suppress(OutOfTime, Fault):
            self._play(case, Budget(), None)

    def warnings(self, known: Collection[str]) -> list[str]:
        """Leaves out each bad probability that the compiler's `known` warnings cover."""
        found = []
        for line, message in self._log.warnings.items():
            same_fault = [f"{place(*line)}: {wording}" for wording in (message, no_probability_message(None))]
            if not any(warning in known for warning in same_fault):
                found.append(f"{place(*line)}: {message}")
        lines = sorted({self._program.marks[mark][:2] for mark in self._log.skipped})
        start = "The audit, which plays some games again as plain Python, was cut short after about a second"
        advice = "To check more, compare a run with the same run under --interpret."
        if lines:
            more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
            found.append(f"{start}. It found no difference, but did not get to {place(*lines[0])}{more}. {advice}")
        elif not self._has_seen_all:
            found.append(f"{start}. It found no difference, but rare lines may be unchecked. {advice}")
        return found

    def _play(self, case: AuditCase, budget: Budget, wanted: frozenset[int] | None) -> None:
        python, marked = AuditedMatch(case, budget), MarkedGame(case, self._program)
        for steps, difference in enumerate(in_lockstep(case, python), 1):
            if difference:  # A large state is compared only at the end, so play again to find the first difference.
                again = in_lockstep(case, AuditedMatch(case, Budget(times=10)), each_turn=True)
                first = next(filter(None, islice(again, steps)), difference)
                raise diagnosis.explained(case, self._program, first)
            reached = marked.step()
            if python.is_compared:
                self._log.checked |= reached
            if python.row is not None or (wanted and steps >= _LONG_GAME and wanted <= self._log.checked):
                self._chances |= {line: min(p, self._chances.get(line, p)) for line, p in python.chances.items()}
                return
