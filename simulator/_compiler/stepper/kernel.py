"""The game around the turns of a stepper: its start, its order of play, its end, and a player's standing."""

from typing import Any, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.emitter import STATE
from simulator._compiler.ir.instructions import VOID, Annotation, Unreachable
from simulator._compiler.ir.number import INT, Num, Truth, Whole
from simulator._compiler.python import sequences
from simulator._compiler.stepper import markers
from simulator._compiler.stepper.tracer import ENTRY, StepTracer
from simulator._machine import layout
from simulator._machine.stepper_layout import END, OBJECTS_ENTRY, STANDING_ENTRY, START_ENTRY, Registers
from simulator._model import chance, order, referee
from simulator._model.design import MOST_TURNS
from simulator._model.game import Game
from simulator._model.schema import EXTRA_TURNS, SEAT


def has_progress(game: type[Game]) -> bool:
    return game._has_score or game.progress is not Game.progress


def _standing(game: Game, seat: int, is_alone: bool) -> int:
    player = game.players[seat]
    if (is_alone or game.plays_for == "score") and game._has_score:
        score: Any = game.score(player)
        points = referee.points_of(score) if isinstance(score, referee.WITH_TIE_BREAKS) else score
        return -points if game.lowest_score_wins else points
    return int(game.progress(player))


def write_game(t: StepTracer, has_standing: bool) -> None:
    code, design = t.code, t.board.design
    if has_standing:
        with code.when(ar.equal(Num(code, ENTRY, INT, 0, 2**31), STANDING_ENTRY)):
            _restart(t, 0, chance.SCORING_SLOT, markers.StandingStart)
            t.seat = order.FIRST_SEAT
            seat = ar.within(t.word(Registers.answer, MOST_TURNS), 0, design.players - 1)
            standing = t.run(_standing, t.game, seat, not design.plan.has_opponents)
            t.put_word(Registers.standing, t.whole(standing, "A score is a whole number, not {}."))
            _leave(t)
        code.mask = True
    if t.state.stored:
        with code.when(ar.equal(Num(code, ENTRY, INT, 0, 2**31), OBJECTS_ENTRY)):
            t.object_fields.list_state(t.word(Registers.seen_seat, design.players - 1))
            _leave(t)
        code.mask = True
    with code.when(ar.equal(Num(code, ENTRY, INT, 0, 2**31), START_ENTRY)):
        resets = code.reserve()
        _pass_to(t, order.FIRST_SEAT, 0)
        t.seat = order.FIRST_SEAT
        _restart(t, 0, chance.SETUP_SLOT)
        t.state.start()
        t.run(referee.begin, t.game, ())
    with code.when(True):
        _play(t)
    _leave(t)
    code.do(Unreachable(VOID, ()))
    with code.at(resets), code.when(True):
        t.board.reset()


def _leave(t: StepTracer) -> None:
    t.code.return_(END)
    t.code.lines.append(t.code.label())


def _restart(
    t: StepTracer, round_: Whole, seat: Whole, marker: type[Annotation] = markers.TurnStart, extra_turns: Whole = 0
) -> None:
    t.mark(marker(VOID, ()))
    t.dice.restart(round_, seat, extra_turns)
    t.state.before_turn()
    t.set_history.forget()
    t.code.store(layout.MOST_LOOP_STEPS, t.code.fuel)


def _play(t: StepTracer) -> None:
    code, design = t.code, t.board.design
    next_turn, stopped = code.label(), code.label()
    code.place(next_turn)
    last_turn = t.word(Registers.last_turn, 2 * MOST_TURNS)  # A look ahead may have lowered it during the turn before.
    t.private.add(last_turn.ref)
    is_due = ar.less(t.read("_turns"), last_turn)
    code.jump_if(code.shared(ar.any_of(cast(Truth, t.read("_stopped")), ar.negate(is_due))), stopped)
    with code.when(True):
        t.mark(markers.TurnStart(VOID, ()))
        t.seat = _mover(t)
        repeats = t.run(order.turns_had, t.game) if design.game._features_.has_order else _extra_turns(t)
        _restart(t, t.read("_round"), t.seat, markers.DiceStart, cast(Whole, repeats))
        t.run(referee.take_turn, t.game, last_turn, ())
        t.collect_garbage()
        following = t.run(order.following, _mover(t), _extra_turns(t), t.read("_again"), design.players)
        _pass_to(t, *cast(list[Whole], sequences.unpacked(t, following, 2)))
    code.jump(next_turn)
    code.place(stopped)
    code.mask, t.seat = True, order.FIRST_SEAT
    _restart(t, 0, chance.SCORING_SLOT)
    with code.when(cast(Truth, t.read("_over"))):
        t.run(referee.conclude, t.game)


def _mover(t: StepTracer) -> Whole:
    seat = ar.within(t.word(SEAT, MOST_TURNS, STATE), 0, t.board.design.players - 1)
    if isinstance(seat, Num):
        t.private.add(seat.ref)  # A seat is shown it as counted from itself.
    return seat


def _extra_turns(t: StepTracer) -> Whole:
    return t.word(EXTRA_TURNS, 2 * MOST_TURNS, STATE)


def _pass_to(t: StepTracer, seat: Whole, extra_turns: Whole) -> None:
    t.put_word(SEAT, seat, STATE)
    t.put_word(EXTRA_TURNS, extra_turns, STATE)
