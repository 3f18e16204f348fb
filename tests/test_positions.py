"""The schema of the state, and positions: games that are stopped at any step, kept, and gone on from."""

from fractions import Fraction

import pytest
from helpers import CANT_STOP, PIG, YAHTZEE, small_game

import simulator as sim
from simulator._engine.chunks import Feedback
from simulator._engine.position import Draw, End, Position, Question
from simulator._engine.session import Session
from simulator._engine.stepping import SteppedGame
from simulator._machine import layout
from simulator._model.design import Plan
from simulator._model.schema import Owner


def values(position, seat=0):
    return {(cell.name, cell.seat): value for cell, value in position.seen_by(seat).items()}


def compiled_rows(design, games):
    with Session(1) as session:
        source = session.kernels(design).gears.source(design)
        return source, source.rows(5, 0, games, session.stop, Feedback()).tolist()


def test_each_leaf_has_its_range_its_owner_and_who_may_see_it(write):
    members = "lamp = Flag()\n    fuel = Count(start=3, min=-2, max=9)".replace("\n    ", "\n")
    schema = Plan.of(write("game.py", small_game("pass", members))).catalogue.schema
    told = {leaf.path: (leaf.range, leaf.owner, leaf.hidden) for leaf in schema.leaves}
    assert told["fuel",] == ((-2, 9), Owner.TABLE, False)
    assert told["lamp",] == ((0, 1), Owner.TABLE, False)
    assert told["deck", "[]"][1:] == (Owner.TABLE, True)
    assert told["players", "[]", "hand", "[]"][1:] == (Owner.SEAT, True)
    assert told["players", "[]", "points"][1:] == (Owner.SEAT, False)


@pytest.mark.parametrize("size", [1, 4])
def test_every_word_is_one_cell(size, write):
    design = Plan.of(write("game.py", small_game("pass")), players=3, rules={"size": size}).design()
    cells = [cell for leaf in design.layout.schema.leaves for cell in design.layout.cells(leaf)]
    assert sorted(cell.word for cell in cells) == list(range(2, design.layout.words))
    assert all(design.layout.cell_at(cell.word) == cell for cell in cells)
    assert [cell.name for cell in cells if cell.name.startswith("grid_2")] == [f"grid_2_{at}" for at in range(size)]


def test_two_ways_on_from_the_middle_of_a_turn():
    start = Position.start(Plan.of(PIG).design())
    assert start.awaits == Draw(6)
    rolled_five = start.after(4)
    assert rolled_five.awaits == Question("roll_again", 0, (True, False), is_subset=False)
    held, lost = rolled_five.after(1), rolled_five.after(0).after(0)
    assert (values(held)["banked", 1], values(lost)["banked", 1]) == (5, 0)
    assert held.after(2).awaits.seat == lost.after(2).awaits.seat == 1
    assert (values(rolled_five)["at_stake", None], values(rolled_five)["banked", 1]) == (5, 0)


def test_all_ways_on_add_up_to_the_exact_chance():
    """To bank 5 in one turn: p(4) = 5/6, p(3) = 5/6, p(2) = 4/6 + p(4)/6, p(0) = 2/6 + (p(2) + p(3) + p(4))/6."""

    def chance_to_win(position):
        if isinstance(position.awaits, End):
            return Fraction(position.awaits.row[layout.FINISHED])
        if isinstance(position.awaits, Question):
            return chance_to_win(position.after())
        return sum(chance_to_win(position.after(face)) for face in range(6)) / 6

    design = Plan.of(PIG, players=1, rules={"goal": 5}, max_turns=1).design()
    from_two = Fraction(4, 6) + Fraction(5, 36)
    assert chance_to_win(Position.start(design)) == Fraction(2, 6) + (from_two + Fraction(10, 6)) / 6


@pytest.mark.parametrize("game", ["kurnik", "tierarzt", CANT_STOP, YAHTZEE], ids=lambda game: game[-12:])
def test_left_to_its_dice_and_strategies_a_position_plays_the_compiled_game(game):
    design = Plan.of(game, mistakes=0.2).design()
    for number, row in enumerate(compiled_rows(design, 2)[1]):
        position = Position.start(design, 5, number)
        while not isinstance(position.awaits, End):
            position = position.after(stop_at_draws=bool(number))
        assert list(position.awaits.row) == row


def test_a_kernel_goes_on_from_a_state_between_turns():
    source, (row,) = compiled_rows(Plan.of("kurnik").design(), 1)
    game = SteppedGame(source.plain, 5, 0)
    while not game.has_stopped:
        game = SteppedGame(source.plain, 5, 0, game.state.copy()) if game.state.any() else game
        game.step()
    assert game.row(len(row)) == row


def test_a_seat_sees_its_own_hidden_state_and_no_other(write):
    turn = "self.deck.append(9)\nme.hand.append(me.index + 3)\nme.points += 1\nme.out += 1\nself.roll()"
    position = Position.start(Plan.of(write("game.py", small_game(turn))).design()).after()
    first, second = values(position, 0), values(position, 1)
    assert (first["hand_0", 1], second["hand_0", 2], first["points", 2]) == (3, 4, 1)
    assert not {("hand_0", 2), ("hand_1", 1), ("deck_0", None), ("out", 1)} & first.keys()


def test_a_subset_is_answered_with_flags(write):
    turn = "me.points += sum(die for die, kept in zip((1, 2, 4), self.keep((1, 2, 4))) if kept)"
    position = Position.start(Plan.of(write("game.py", small_game(turn, "keep = Subset()"))).design())
    assert values(position.after([True, False, True]))["points", 1] == 5
    for illegal in (1, [True]):
        with pytest.raises(sim.FairdiceError, match="no answer"):
            position.after(illegal)


def test_each_point_of_a_sweep_has_its_own_sizes_and_starts(write):
    members = "purses = List(2, Count(start=[1, 'goal']))\n"
    members += "def score(self, player):\n    return self.purses[1] * len(self.row)"
    table = sim.sweep(write("game.py", small_game("pass", members)), {"goal": [2, 3], "size": [1, 5]}, games=10).table
    assert list(table.query("metric == 'score_mean' and seat == 1").value) == [2, 10, 3, 15]
