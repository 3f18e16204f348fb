"""Chooses the games of an audit, and draws the conclusions."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import islice

from simulator._compiler.program import Program
from simulator._engine.audit import diagnosis
from simulator._engine.audit.coverage import MarkedGame, Reach
from simulator._engine.audit.ledger import Ledger
from simulator._engine.audit.lockstep import Auditee, Budget, Difference, OutOfTime, Specimen, side_by_side
from simulator._engine.audit.sharing import Line, SharingState
from simulator._engine.chunks import Fault
from simulator._engine.match import GameFault
from simulator._errors import place
from simulator._model.chance import no_probability_message

_LONG_GAME = 200  # Steps, after which a game that has nothing new to show is left.
_COPIED = (
    "This puts a copy of a list into the state. Plain Python would share the list, and the game would then go "
    "differently; the figures are for the copy. To say that you mean one, write list(...). "
    "Otherwise change and read the list only through the state."
)


class Auditor:
    def __init__(self, program: Program, files: Mapping[str, str]) -> None:
        self._program, self._ledger = program, Ledger(program, files)
        self._has_seen_all = True
        self._chances: dict[Line, float] = {}

    @property
    def settled(self) -> frozenset[int]:
        return frozenset(self._ledger.checked | self._ledger.left)

    def audit(self, reaches: Sequence[Reach], are_all: bool) -> None:
        """Raises a GameFault at the first difference."""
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
        """First as Python itself would keep the state. Only if that differs, again with assigned lists copied."""
        python = Auditee(specimen, budget, lambda line: line not in self._ledger.warnings)
        marked, steps = MarkedGame(specimen, self._program), 0
        with closing(_tolerantly(specimen, python)) as agreements:
            for steps, agrees in enumerate(agreements, 1):
                if not agrees:
                    break
                reached = marked.step()
                if python.is_compared:
                    self._ledger.checked |= reached
                if python.row is not None or (wanted and steps >= _LONG_GAME and wanted <= self._ledger.checked):
                    self._chances |= {line: min(p, self._chances.get(line, p)) for line, p in python.chances.items()}
                    return
        if difference := _first_difference(specimen, steps, None):
            raise diagnosis.explained(specimen, self._program, difference)
        assert isinstance(python.state, SharingState)
        lines = list(python.state.shared_at)
        alone = (line for line in lines if _differs(specimen, steps, line.__eq__))
        self._ledger.warnings[next(alone, lines[-1])] = _COPIED
        self._play(specimen, budget, wanted)


def _tolerantly(specimen: Specimen, python: Auditee) -> Generator[bool, None, None]:
    """Shared lists check nothing, so whatever goes wrong with them is a difference."""
    try:
        with closing(side_by_side(specimen, python)) as differences:
            yield from (difference is None for difference in differences)
    except (GameFault, ValueError):
        yield False


def _first_difference(specimen: Specimen, steps: int, shares_at: Callable[[Line], bool] | None) -> Difference | None:
    python = Auditee(specimen, Budget(times=10), shares_at)
    with closing(side_by_side(specimen, python, each_turn=True)) as differences:
        return next(filter(None, islice(differences, steps)), None)


def _differs(specimen: Specimen, steps: int, shares_at: Callable[[Line], bool]) -> bool:
    try:
        return _first_difference(specimen, steps, shares_at) is not None
    except (GameFault, ValueError):
        return True
