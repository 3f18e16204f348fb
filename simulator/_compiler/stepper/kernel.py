"""The game around the turns of a stepper. `stops.py` then puts in its stops.

`advance(state, work, data, entry, look)` starts a game, tells a standing, or goes on from a turn's start or a question.
It returns the site at which it has stopped.
"""

from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import INT, Num, Truth, Whole
from simulator._compiler.python import sequences
from simulator._compiler.stepper.tracer import StepTracer
from simulator._machine import layout
from simulator._machine.learner import words
from simulator._model import chance, order, referee
from simulator._model.design import MOST_TURNS
from simulator._model.game import Game
from simulator._model.schema import EXTRA_TURNS, SEAT

SIGNATURE = "i64 @advance(ptr noalias %state, ptr noalias %work, ptr noalias readonly %data, i64 %entry, i64 %look)"


def has_progress(game: type[Game]) -> bool:
    return game._has_score or game.progress is not Game.progress


def _standing(game: Game, seat: int, is_alone: bool) -> int:
    player = game.players[seat]
    if is_alone and game._has_score:
        return -game.score(player) if game.lowest_score_wins else game.score(player)
    return int(game.progress(player))


def stepper_text(t: StepTracer, has_standing: bool) -> str:
    code, design = t.code, t.board.design
    code.lines.append(";@start")
    if has_standing:
        with code.when(ar.equal(Num(code, "%entry", INT, 0, 2**31), words.STANDING_ENTRY)):
            _restart(t, 0, chance.SCORING_SLOT, "standing")
            t.seat = order.FIRST_SEAT
            seat = ar.within(t.word(words.ANSWER, MOST_TURNS), 0, design.players - 1)
            standing = t.run(_standing, t.game, seat, design.players == 1 or design.game.cooperative)
            t.put_word(words.STANDING, t.whole(standing, "A score is a whole number, not {}."))
            _leave(t)
        code.mask = True
    with code.when(ar.equal(Num(code, "%entry", INT, 0, 2**31), words.START_ENTRY)):
        resets = code.reserve()
        _pass_to(t, order.FIRST_SEAT, 0)
        t.seat = order.FIRST_SEAT
        _restart(t, 0, chance.SETUP_SLOT)
        t.run(referee.begin, t.game, ())
    with code.when(True):
        _play(t)
    _leave(t)
    code.do("unreachable")
    with code.at(resets), code.when(True):
        t.board.reset()
    return code.text(SIGNATURE)


def _leave(t: StepTracer) -> None:
    t.code.do(f"ret i64 {words.END}\n{t.code.label()}:")


def _restart(t: StepTracer, round_: Whole, seat: Whole, tag: str = "turn", extra_turns: Whole = 0) -> None:
    t.tag(tag)
    t.dice.restart(round_, seat, extra_turns)
    t.state.before_turn()
    t.set_history.forget()
    t.code.do(f"store i64 {layout.MOST_LOOP_STEPS}, ptr {t.code.fuel}")


def _play(t: StepTracer) -> None:
    code, design = t.code, t.board.design
    next_turn, stopped = code.label(), code.label()
    code.place(next_turn)
    last_turn = t.word(words.LAST_TURN, 2 * MOST_TURNS)  # A look ahead may have lowered it during the turn before.
    t.private.add(last_turn.ref)
    is_due = ar.less(t.read("_turns"), last_turn)
    code.jump_if(code.shared(ar.any_of(cast(Truth, t.read("_stopped")), ar.negate(is_due))), stopped)
    with code.when(True):
        t.tag("turn")
        t.seat = _mover(t)
        repeats = t.run(order.turns_had, t.game) if design.game._features_.has_order else _extra_turns(t)
        _restart(t, t.read("_round"), t.seat, "dice", cast(Whole, repeats))
        t.run(referee.take_turn, t.game, last_turn, ())
        following = t.run(order.following, _mover(t), _extra_turns(t), t.read("_again"), design.players)
        _pass_to(t, *cast(list[Whole], sequences.unpacked(t, following, 2)))
    code.jump(next_turn)
    code.place(stopped)
    code.mask, t.seat = True, order.FIRST_SEAT
    _restart(t, 0, chance.SCORING_SLOT)
    with code.when(cast(Truth, t.read("_over"))):
        t.run(referee.conclude, t.game)


def _mover(t: StepTracer) -> Whole:
    seat = ar.within(t.word(SEAT, MOST_TURNS, "%state"), 0, t.board.design.players - 1)
    if isinstance(seat, Num):
        t.private.add(seat.ref)  # A learner is told it as counted from its own seat.
    return seat


def _extra_turns(t: StepTracer) -> Whole:
    return t.word(EXTRA_TURNS, 2 * MOST_TURNS, "%state")


def _pass_to(t: StepTracer, seat: Whole, extra_turns: Whole) -> None:
    t.put_word(SEAT, seat, "%state")
    t.put_word(EXTRA_TURNS, extra_turns, "%state")
