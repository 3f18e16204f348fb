"""Finds the line at which a compiled game and the same game in plain Python diverge."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from types import FrameType
from typing import NamedTuple

from simulator._compiler.program import HAS_EFFECT, Program
from simulator._engine.audit.coverage import MarkedGame
from simulator._engine.audit.lockstep import AuditCase, AuditedMatch, Budget, Mismatch, OutOfTime
from simulator._engine.match import GameFault, TraceFunction
from simulator._errors import Line, is_authors_file, place
from simulator._model.schema import Cell


class _Moment(NamedTuple):
    """A snapshot taken just before a line runs, or as a function returns."""

    lines: list[Line]  # The line, followed by its callers.
    effects: int  # Draws and changes of state so far.
    value: int | None  # The value of the cell that differs.


class _RecordingMatch(AuditedMatch):
    def __init__(self, case: AuditCase, cell: Cell | None) -> None:
        super().__init__(case, Budget(times=10))
        self._cell, self._draws_so_far = cell, 0
        self.moments: list[_Moment] = []

    def draw(self, count: int, stream: int | None) -> int:
        self._draws_so_far += 1
        return super().draw(count, stream)

    def on_line(self, frame: FrameType, event: str, argument: object) -> TraceFunction:
        lines, caller = [], frame.f_back if event == "return" else frame
        while caller:
            if is_authors_file(caller.f_code.co_filename) and caller.f_trace:
                lines.append((caller.f_code.co_filename, caller.f_lineno))
            caller = caller.f_back
        value = self.state.number_at(self._cell) if self._cell else None
        self.moments.append(_Moment(lines, self._draws_so_far + self.state.changes, value))
        return super().on_line(frame, event, argument)


def explained(case: AuditCase, program: Program, difference: Mismatch) -> GameFault:
    cell = None if difference.word is None else case.design.layout.cell_at(difference.word)
    python, compiled = _RecordingMatch(case, cell), MarkedGame(case, program)
    reached: frozenset[int] = frozenset()
    with suppress(OutOfTime):
        for _ in range(difference.steps):
            python.moments.clear()
            reached = compiled.step()
            python.step()
    steps = [(moment, after) for moment, after in zip(python.moments, python.moments[1:], strict=False) if moment.lines]
    asides = _narration_lines(program.sources)
    for moment, after in steps:
        if after.effects != moment.effects and (line := next((line for line in moment.lines if line in asides), None)):
            return GameFault(f"{place(*line)}: {HAS_EFFECT}")

    lines = {(program.marks[mark].file, program.marks[mark].line) for mark in reached}
    turn = case.design.game.turn.__code__
    where = _culprit(steps, lines, program, cell) or (turn.co_filename, turn.co_firstlineno)
    what = "a result" if cell is None else f"'{cell.name}'" + (f" of seat {cell.seat}" if cell.seat else "")
    return GameFault(
        f"{place(*where)}: {case.design.game.title} plays differently compiled than as plain Python. In game "
        f"{case.number} of seed {case.seed}, after turn {python.game._turns}, {what} is {difference.compiled} "
        f"compiled and {difference.python} in Python, so the figures would be wrong. "
        "Write this line, or what it reads, in a plainer way, or play with --interpret."
    )


def _culprit(
    steps: list[tuple[_Moment, _Moment]], reached: set[Line], program: Program, cell: Cell | None
) -> Line | None:
    """The line where the two first took different branches, or else the last line that changed the cell."""
    known = {(mark.file, mark.line) for mark in program.marks}
    for moment, after in steps:
        if after.lines and after.lines[0] in known - reached:
            return moment.lines[0]
    if changing := [moment.lines[0] for moment, after in steps if after.value != moment.value]:
        return changing[-1]
    writers = {(writer.file, writer.line) for writer in program.writers.get(cell.leaf.path, ())} if cell else set()
    return max(writers & reached, default=None)


def _narration_lines(sources: Mapping[str, str]) -> set[Line]:
    lines: set[Line] = set()
    for file, text in sources.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in ("say", "print"):
                lines.update((file, line) for line in range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return lines
