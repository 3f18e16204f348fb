"""Lets the last few lanes in a turn's main loop wait, so that the others need not.

In a push-your-luck game, the longest of 64 turns is about three times the average. So once few lanes are left in the
loop, their variables are put by. They sit out the other seats' turns, and join the loop when their seat comes round.
"""

import ast
from collections.abc import Sequence
from typing import cast

from simulator._compiler.game.dice import Draws
from simulator._compiler.game.facts import GameFacts
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.emitter import WORK
from simulator._compiler.ir.instructions import I8, I64, Lines, Operand
from simulator._compiler.ir.memory import Array, StackCell
from simulator._compiler.ir.names import name_of
from simulator._compiler.ir.number import BOOL, INT, Num, Span, Truth, Whole, is_number
from simulator._compiler.python import source
from simulator._compiler.python.flow import now
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Value, cases_of, is_static
from simulator._model.design import Design

_MOST_PAUSES = 64  # In one turn, which is then played on its own. So an endless loop is still found out.
# A lane that waits loses a round, and one more pass costs all lanes a pass. That balances when about one lane is left
# of so many times the number of players.
_LANES_FOR_EACH_WAITING = 3
_NOBODY = 0


def pause_for(t: Tracer, facts: GameFacts, dice: Draws, design: Design) -> "Pause | None":
    """If a turn has a main loop, and the seats simply take turns."""
    takes_turns = not design.game._features_.has_order and ("_again",) not in facts.written
    loop = t.code.advice.main_loop
    return Pause(t, dice, loop, design.players) if takes_turns and loop and loop not in facts.unpaused else None


class Pause:
    def __init__(self, t: Tracer, dice: Draws, site: str, players: int) -> None:
        self._t, self._code, self._dice, self._site, self._players = t, t.code, dice, site, players
        self._waiting_at = Array(t.code, self._room(1), [1], Span(INT, _NOBODY, players))  # A seat, from 1.
        self._pausing = StackCell(t.code, Span(BOOL, varying=True))
        self._saving: Lines = []

    def _room(self, bytes_a_lane: int) -> Operand:
        code = self._code
        with code.at(code.entry):
            return code.offset(WORK, I8, code.work_space(code.lanes * bytes_a_lane - 1))

    def clear(self) -> None:
        self._waiting_at.store([0], _NOBODY)

    def starting(self, seat: Whole, playing: Truth) -> Truth:
        """Of these lanes, those that start a turn."""
        waiting_at, self._seat = self._waiting_at.load([0]), ar.add(seat, 1)
        self._resuming = ar.all_of(playing, ar.equal(waiting_at, self._seat))
        return ar.all_of(playing, ar.equal(waiting_at, _NOBODY))

    def resumes(self, loop: ast.While) -> bool:
        """If this is the loop, the waiting lanes join those that have come through the lines before it."""
        t, code, frame = self._t, self._code, self._t.frame
        is_unconditional = len(t.frames) == len(t.junctions) == 2  # Only `take_turn` and `turn` are around it.
        if name_of((t.path, loop)) != self._site or not is_unconditional or frame.ambient:
            return False
        body = cast(ast.FunctionDef, frame.scope).body
        if loop not in body:
            return False
        code.mask = ar.any_of(code.mask, self._resuming)
        self._unsettle_junctions()
        needed = {name for node in body[body.index(loop) :] for name in source.used_names(node)}
        unchanged = set(source.assigned_names(frame.scope)) - set(source.assigned_names(loop))
        for name in sorted(needed & unchanged & frame.variables.keys()):
            frame.variables[name] = self._kept(now(frame.variables[name]))
        self._pauses = StackCell(code, Span(INT, 0, _MOST_PAUSES, varying=True))
        self._pauses.store(0)
        self._keep(self._pauses)
        self._most_waiting = maths.floor_divide(code, code.count(code.mask), _LANES_FOR_EACH_WAITING * self._players)
        self.clear()
        return True

    def _unsettle_junctions(self) -> None:
        """Other lanes will arrive at them than have set out."""
        for junction in self._t.junctions:
            junction.lost_lanes = True

    def _kept(self, value: Value) -> Value:
        if not isinstance(value, Num):
            self._require(is_static(value))
            return value
        cell = StackCell(self._code, Span(value.kind, value.low, value.high, varying=True))
        self._require(cell.scalar != I64)
        cell.store(value)
        self._keep(cell)
        return cell.load().typed(value.types)

    def _require(self, can_be_put_by: bool) -> None:
        if not can_be_put_by:
            raise self._t.facts.unpaused.learn(self._site)

    def _keep(self, cell: StackCell) -> None:
        """Restores it here in the lanes that resume, and saves it in those that pause."""
        saved = cell.elsewhere(self._room(8))
        cell.store(saved.load(), self._resuming)
        with self._code.at(self._saving):
            saved.store(cell.load(), self._pausing.load())

    # What the loop calls.

    def enter(self, changed_ambient: Sequence[str]) -> None:
        self._positions = self._dice.take_up(changed_ambient, self._keep)

    def carry(self, value: Value, cells: list[StackCell]) -> None:
        self._require(all(is_number(case) or is_static(case) for case in cases_of(value)))
        for cell in cells:
            self._keep(cell)

    def goes_on(self) -> Truth:
        return ar.less(self._most_waiting, self._code.count(self._code.mask))

    def leave(self) -> None:
        code, pauses = self._code, self._pauses.load()
        code.check(ar.equal(pauses, _MOST_PAUSES), "")
        self._pauses.store(ar.smaller(ar.add(pauses, 1), _MOST_PAUSES))
        self._dice.note_positions(self._positions)
        self._waiting_at.store([0], self._seat)
        self._pausing.store(code.mask)
        code.lines.append(self._saving)
        self._unsettle_junctions()
