"""Chooses the games of an audit, and draws the conclusions."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice

from simulator._compiler.program import Program
from simulator._engine.audit import diagnosis
from simulator._engine.audit.coverage import MarkedGame, Reach
from simulator._engine.audit.ledger import Ledger
from simulator._engine.audit.lockstep import Auditee, Budget, OutOfTime, Specimen, side_by_side
from simulator._engine.chunks import Fault
from simulator._errors import Line, place
from simulator._model.chance import no_probability_message

_LONG_GAME = 200  # Steps after which a game is abandoned, once its new lines are checked.


class Auditor:
    def __init__(self, program: Program, files: Mapping[str, str]) -> None:
        self._program, self._ledger = program, Ledger(program, files)
        self._has_seen_all = True
        self._chances: dict[Line, float] = {}

    @property
    def settled(self) -> frozenset[int]:
        return frozenset(self._ledger.checked | self._ledger.left)

    def audit(self, reaches: Sequence[Reach], are_all: bool) -> None:
        """Audits enough games to check every mark that any reaches. Raises a GameFault at the first difference."""
        ledger, budget, self._has_seen_all = self._ledger, Budget(), are_all
        wanted = {mark for reach in reaches for mark in reach.marks} - self.settled
        if not wanted:
            return
        with suppress(OutOfTime):
            while wanted - ledger.checked:
                best = max(reaches, key=lambda game: len(game.marks - self.settled) / (game.turns + 1))
                self._play(best.specimen, budget, best.marks)
                ledger.checked |= best.marks
        ledger.left |= wanted - ledger.checked
        for line, least in self._chances.items():
            if least > 1:
                ledger.warnings[line] = no_probability_message(least)
        ledger.save()

    def audit_game(self, specimen: Specimen) -> None:
        with suppress(OutOfTime, Fault):
            self._play(specimen, Budget(), None)

    def warnings(self) -> list[str]:
        found = [f"{place(*line)}: {message}" for line, message in self._ledger.warnings.items()]
        lines = sorted({self._program.marks[mark][:2] for mark in self._ledger.left})
        start = "The audit, which plays some games again as plain Python, was cut short after about a second"
        advice = "To check more, compare a run with the same run under --interpret."
        if lines:
            more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
            found.append(f"{start}. It found no difference, but did not get to {place(*lines[0])}{more}. {advice}")
        elif not self._has_seen_all:
            found.append(f"{start}. It found no difference, but rare lines may be unchecked. {advice}")
        return found

    def _play(self, specimen: Specimen, budget: Budget, wanted: frozenset[int] | None) -> None:
        python, marked = Auditee(specimen, budget), MarkedGame(specimen, self._program)
        for steps, difference in enumerate(side_by_side(specimen, python), 1):
            if difference:  # A large state is compared only at the end, so play again to find the first difference.
                again = side_by_side(specimen, Auditee(specimen, Budget(times=10)), each_turn=True)
                first = next(filter(None, islice(again, steps)), difference)
                raise diagnosis.explained(specimen, self._program, first)
            reached = marked.step()
            if python.is_compared:
                self._ledger.checked |= reached
            if python.row is not None or (wanted and steps >= _LONG_GAME and wanted <= self._ledger.checked):
                self._chances |= {line: min(p, self._chances.get(line, p)) for line, p in python.chances.items()}
                return
