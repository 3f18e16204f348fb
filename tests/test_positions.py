"""The schema of the state, and positions: games that are stopped at any step, kept, and gone on from."""

import random
from fractions import Fraction
from functools import partial

import pytest
from helpers import CANT_STOP, PIG, TOWN, YAHTZEE, small_game
from judge import programs

import simulator as sim
from simulator._engine.chunks import Feedback
from simulator._engine.session import Session
from simulator._engine.stepping import SteppedGame
from simulator._machine import layout
from simulator._model.design import Plan
from simulator._model.schema import Owner
from simulator._position.compiled import CompiledPosition
from simulator._position.contract import Draw, End, Question
from simulator._position.game import CompiledGame
from simulator._position.interpreted import InterpretedPosition, ScriptedMatch


def compiled(design, seed=0, number=0):
    return CompiledPosition(CompiledGame.of(design, stops_at_draws=True)).start(seed, number, design.max_turns)


def interpreted(design, seed=0, number=0):
    return InterpretedPosition(partial(ScriptedMatch, design, seed, number))


both_kinds = pytest.mark.parametrize("start", [compiled, interpreted])


def after(position, *steps):
    position = position.copy()
    for step in steps:
        position.step(step)
    return position


def compiled_rows(design, games):
    with Session(1) as session:
        source = session.kernels(design).tiers.source(design)
        return source, source.rows(5, 0, games, session.stop, Feedback()).tolist()


def test_each_leaf_has_its_range_its_owner_and_who_may_see_it(write):
    members = "lamp = Flag()\n    fuel = Count(start=3, min=-2, max=9)".replace("\n    ", "\n")
    schema = Plan.of(write("game.py", small_game("pass", members))).catalogue.schema
    told = {leaf.path: (leaf.range, leaf.owner, leaf.hidden) for leaf in schema.leaves}
    assert told["fuel",] == ((-2, 9), Owner.GAME, False)
    assert told["lamp",] == ((0, 1), Owner.GAME, False)
    assert told["deck", "[]"][1:] == (Owner.GAME, True)
    assert told["players", "[]", "hand", "[]"][1:] == (Owner.SEAT, True)
    assert told["players", "[]", "points"][1:] == (Owner.SEAT, False)


@pytest.mark.parametrize("size", [1, 4])
def test_every_word_is_one_cell(size, write):
    design = Plan.of(write("game.py", small_game("pass")), players=3, rules={"size": size}).design()
    cells = [cell for leaf in design.layout.schema.leaves for cell in design.layout.cells(leaf)]
    assert sorted(cell.word for cell in cells) == list(range(2, design.layout.words))
    assert all(design.layout.cell_at(cell.word) == cell for cell in cells)
    assert [cell.name for cell in cells if cell.name.startswith("grid_2")] == [f"grid_2_{at}" for at in range(size)]


@both_kinds
def test_two_ways_on_from_the_middle_of_a_turn(start):
    first = start(Plan.of(PIG).design())
    rolled_five = after(first, 4)
    assert (first.awaits, rolled_five.awaits) == (Draw(6), Question("roll_again", 0, 2, is_subset=False))
    held, lost = after(rolled_five, 1), after(rolled_five, 0, 0)
    assert (held.seen_by(0)["players[0].banked"], lost.seen_by(0)["players[0].banked"]) == (5, 0)
    assert after(held, 2).awaits.seat == after(lost, 2).awaits.seat == 1
    assert rolled_five.seen_by(1).items() >= {"at_stake": 5, "players[0].banked": 0}.items()


@both_kinds
def test_a_chance_is_a_draw_with_its_odds(start, write):
    turn = "self.roll(1)\nme.points += self.chance(0.25)\nself.chance(0)\nself.roll([1, 1, 4])"
    first = start(Plan.of(write("game.py", small_game(turn))).design())
    assert [first.awaits.odds(outcome) for outcome in range(first.awaits.count)] == [Fraction(1, 4), Fraction(3, 4)]
    assert [after(first, outcome).seen_by(0)["players[0].points"] for outcome in (0, 1)] == [1, 0]
    assert after(first, 0, 1).awaits == Draw(3)
    with pytest.raises(sim.FairdiceError, match="not one of the options"):
        after(first, 0, 0)


def test_the_key_joins_what_has_the_same_future_and_nothing_else(write):
    turn = "total = self.roll() + self.roll()\nif self.dare():\n    me.points += total"
    first = compiled(Plan.of(write("game.py", small_game(turn, "dare = Choice()"))).design())
    assert after(first, 0, 3).key() == after(first, 2, 1).key() != after(first, 2, 2).key()
    assert after(first, 0, 3, 1).key() == after(first, 5, 5, 1).key() != after(first, 5, 5, 0).key()
    assert after(first, 0, 3).seen_by(1)["turn: total"] == 5


def assert_alike(design, count):
    """Random steps, some left to the dice. Each goes on from a copy, and the original is overwritten."""
    luck, position, steps, awaited = random.Random(0), compiled(design, 5), [], []
    while len(steps) < count and not isinstance(now := position.awaits, End):
        step = luck.randrange(now.count or 1)
        if isinstance(now, Draw):
            step = step if now.allows(step) and luck.random() < 0.5 else None
        elif now.is_subset:
            step = [luck.random() < 0.5 for _ in range(now.count)]
        steps.append(step)
        awaited.append(now)
        original, position = position, position.copy()
        original.words[:] = -1
        position.step(step)

    class Listening(ScriptedMatch):
        def next_step(self, now):
            heard.append(now)
            return super().next_step(now)

    heard = []
    plain = InterpretedPosition(partial(Listening, design, 5), steps)
    assert (heard[: len(steps)], plain.awaits) == (awaited, position.awaits)
    fast, slow = position.seen_by(0), plain.seen_by(0)
    assert (names := fast.keys() & slow.keys()) and all(fast[name] == slow[name] for name in names)


@pytest.mark.parametrize("game", ["kurnik", "tierarzt", CANT_STOP, YAHTZEE, TOWN], ids=lambda game: game[-8:])
def test_both_kinds_of_position_play_alike(game):
    assert_alike(Plan.of(game).design(), 400)


@pytest.mark.parametrize(("seed", "feature"), list(enumerate(["cards", "turn_order"])))
def test_both_kinds_of_position_play_random_games_alike(seed, feature, write):
    program = programs.write(seed, features=["choices", "subsets", feature])
    assert_alike(Plan.of(write("game.py", program.file_text), **program.settings).design(), 200)


def test_left_to_its_dice_a_position_plays_the_game_of_a_run(write):
    design = Plan.of(write("game.py", small_game("me.points += self.roll()\nme.out += self.chance(0.5)"))).design()
    for number, row in enumerate(compiled_rows(design, 3)[1]):
        position = compiled(design, 5, number)
        while not isinstance(position.awaits, End):
            position.step(None)
        end = position.awaits
        assert (end.turns, sum(1 << seat for seat in end.winners)) == (row[layout.TURNS], row[layout.WINNERS])


def test_a_kernel_goes_on_from_a_state_between_turns():
    source, (row,) = compiled_rows(Plan.of("kurnik").design(), 1)
    game = SteppedGame(source.scalar, 5, 0)
    while not game.has_stopped:
        game = SteppedGame(source.scalar, 5, 0, game.state.copy()) if game.state.any() else game
        game.step()
    assert game.row(len(row)) == row


@both_kinds
def test_a_seat_sees_its_own_hidden_state_and_no_other(start, write):
    turn = """self.deck.append(9)
me.hand.append(me.index + 3)
me.points += 1
me.out += 1
card = me.hand[0] + 4
me.points += self.roll() > card"""
    position = after(start(Plan.of(write("game.py", small_game(turn))).design()), 0)
    first, second = position.seen_by(0), position.seen_by(1)
    assert (first["players[0].hand[0]"], second["players[1].hand[0]"], first["players[1].points"]) == (3, 4, 1)
    assert not {"players[1].hand[0]", "players[0].hand[1]", "deck[0]", "turn: card"} & first.keys()
    assert second.get("turn: card") == (8 if start is compiled else None)


@both_kinds
def test_a_subset_is_answered_with_flags(start, write):
    turn = "me.points += sum(die for die, kept in zip((1, 2, 4), self.keep((1, 2, 4))) if kept)"
    position = start(Plan.of(write("game.py", small_game(turn, "keep = Subset()"))).design())
    assert after(position, [True, False, True]).seen_by(0)["players[0].points"] == 5
    for illegal in (1, [True], None):
        with pytest.raises(sim.FairdiceError, match="not one of the options"):
            position.step(illegal)


def test_each_point_of_a_sweep_has_its_own_sizes_and_starts(write):
    members = "purses = List(2, Count(start=[1, 'goal']))\n"
    members += "def score(self, player):\n    return self.purses[1] * len(self.row)"
    table = sim.sweep(write("game.py", small_game("pass", members)), {"goal": [2, 3], "size": [1, 5]}, games=10).table
    assert list(table.query("metric == 'score_mean' and seat == 1").value) == [2, 10, 3, 15]
