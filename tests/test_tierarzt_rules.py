"""One scripted game for each line of the rulebook."""

import pandas as pd
import pytest
from helpers import Scripted

from simulator import FairdiceError

A, B, C, D, E, STAR = range(1, 7)
TILES = [
    ("cat", "a", "b"),
    ("dog", "c", "d"),
    ("elk", "a", "b", "e"),
    ("cat", "c", "c"),
    ("dog", "a", "e"),
    ("elk", "d", "e"),
]
CAT_AB, DOG_CD, ELK_ABE, CAT_CC, DOG_AE, ELK_DE = range(6)
DECK = pd.DataFrame([(*tile, None)[:4] for tile in TILES], columns=["animal", "medicine_1", "medicine_2", "medicine_3"])


def table(*piles, treated=((), ()), strategy="focused", **rules):
    """Each pile is listed from the bottom up; `treated` has each player's animals."""
    play = Scripted("tierarzt", len(treated), strategy, **{"deck": DECK, "goal": 3, "piles": len(piles), **rules})
    game = play.game
    for pile, tiles in zip(game.piles, piles, strict=True):
        pile.tiles = tiles
        game._uncover(pile)
    for vet, animals in zip(game.players, treated, strict=True):
        for animal in map(game.rules.deck.animals.index, animals):
            vet.treated[animal], vet.animals = True, vet.animals + 1
            game._treated_by[animal] += 1
    return play


def piles(play):
    return [list(pile.tiles) for pile in play.game.piles]


def events(play, seat=1):
    vet = play.game.players[seat - 1]
    return {event: vet[event] for event in play.design.events if vet[event]}


@pytest.mark.parametrize(("count", "heights"), [(3, [10, 10, 10]), (4, [8, 8, 7, 7]), (1, [30])])
def test_the_deal_is_even_and_the_first_piles_get_the_rest(count, heights):
    dealt = piles(Scripted("tierarzt", piles=count))
    tiles = [tile for pile in dealt for tile in pile]
    assert list(map(len, dealt)) == heights
    assert sorted(tiles) == list(range(30)) != tiles


def test_a_treatment_takes_the_tile_and_uncovers_the_next():
    play = table([DOG_AE, CAT_AB], [DOG_CD])
    play.turn(B, E, A)
    assert (piles(play), play.game.piles[0].top) == ([[DOG_AE], [DOG_CD]], DOG_AE)
    assert events(play) == {"rolls": 1, "treatments": 1}


@pytest.mark.parametrize(
    ("tile", "dice", "jokers", "counted"),
    [
        (CAT_AB, (A, STAR, E), 1, {"treatments", "joker_treatments"}),
        (CAT_AB, (A, STAR, B), 1, {"treatments"}),
        (CAT_AB, (STAR, STAR, E), 1, {"failed_turns", "jokers_refused"}),
        (CAT_AB, (STAR, STAR, E), 2, {"treatments", "joker_treatments"}),
        (CAT_AB, (A, STAR, E), 0, {"failed_turns", "jokers_refused"}),
        (CAT_AB, (A, A, E), 1, {"failed_turns"}),
        (CAT_CC, (C, A, E), 1, {"failed_turns"}),
        (CAT_CC, (C, A, C), 1, {"treatments"}),
    ],
)
def test_one_die_pays_for_one_medicine_and_stars_are_limited(tile, dice, jokers, counted):
    play = table([tile], rolls=1, jokers=jokers)
    play.turn(*dice)
    assert events(play).keys() == {"rolls", *counted}
    assert piles(play) == [[] if "treatments" in counted else [tile]]


def test_kept_dice_stay_and_may_be_rolled_later():
    play = table([ELK_ABE])
    play.turn(A, C, C, D, D, C, B, E, E, keep=[[True, False, False], [False, True, False]])
    assert (play.game.dice, events(play)) == ([B - 1, D - 1, E - 1], {"rolls": 3, "failed_turns": 1})


def test_keeping_every_die_uses_up_a_roll():
    play = table([ELK_ABE], rolls=2)
    play.turn(C, C, C, A, B, E, keep=[[True] * 3])
    assert events(play) == {"rolls": 2, "failed_turns": 1}


def test_a_player_may_stop_after_any_roll():
    play = table([ELK_ABE])
    play.turn(C, C, C, stop=[True])
    assert events(play) == {"rolls": 1, "failed_turns": 1}


def test_of_several_tiles_that_fit_the_player_chooses_one():
    play = table([DOG_CD], [CAT_AB], [DOG_AE])
    play.turn(A, B, E, take=[play.game.piles[2]])
    assert [pile.index for pile in play.offered["take"]] == [1, 2]
    assert piles(play) == [[DOG_CD], [CAT_AB], []]


def test_nobody_takes_an_animal_twice():
    play = table([CAT_AB], [DOG_CD], treated=(["cat"], []), rolls=1)
    play.turn(A, B, E)
    assert events(play) == {"rolls": 1, "failed_turns": 1}


def test_a_move_comes_before_the_roll_and_may_go_to_an_empty_pile():
    play = table([DOG_CD, CAT_AB], [], treated=(["cat"], []))
    play.turn(C, D, E)
    assert (piles(play), events(play)) == ([[], [CAT_AB]], {"moves": 1, "rolls": 1, "treatments": 1})


@pytest.mark.parametrize(
    ("stacks", "rules", "answers", "moves"),
    [
        ([[DOG_CD, CAT_CC, CAT_AB], []], {}, {}, 1),
        ([[DOG_CD, CAT_AB], []], {"move_ends_turn": True}, {}, 1),
        ([[DOG_CD, CAT_AB], []], {"moves": 0}, {}, 0),
        ([[DOG_CD, CAT_AB], []], {}, {"move": [False]}, 0),
        ([[DOG_CD, CAT_AB]], {}, {}, 0),
        ([[], []], {}, {}, 0),
    ],
)
def test_passes(stacks, rules, answers, moves):
    play = table(*stacks, treated=(["cat"], []), **rules)
    play.turn(**answers)
    assert (events(play), play.game._turns) == ({"passes": 1} | ({"moves": moves} if moves else {}), 1)


def test_further_moves_stop_once_a_tile_is_needed():
    play = table([DOG_CD, CAT_CC, CAT_AB], [], treated=(["cat"], []), moves=5)
    play.turn(C, D, E, move_from=[play.game.piles[0]] * 2)
    assert (piles(play), events(play)["moves"]) == ([[], [CAT_AB, CAT_CC]], 2)


def test_tiles_that_all_have_treated_leave_one_after_another():
    play = table([ELK_DE, DOG_CD, CAT_CC, CAT_AB], [ELK_ABE], treated=(["dog"], ["cat", "dog"]))
    play.turn(A, B, C)
    assert (piles(play), events(play)["removed"]) == ([[ELK_DE], [ELK_ABE]], 2)


def test_tiles_also_leave_after_a_move():
    play = table([ELK_DE, DOG_CD, CAT_AB], [], treated=(["cat", "dog"], ["dog"]), move_ends_turn=True)
    play.turn()
    assert (piles(play), events(play)["removed"]) == ([[ELK_DE], [CAT_AB]], 1)


def test_the_winning_treatment_ends_the_game_and_removes_nothing():
    play = table([CAT_CC, CAT_AB], treated=(["dog", "elk"], ["cat"]))
    play.turn(A, B, C)
    assert (play.winners, piles(play)) == ([1], [[CAT_CC]])


def test_with_finish_round_all_who_reach_the_goal_share_the_win():
    play = table([CAT_AB], [DOG_AE, DOG_CD], treated=(["dog", "elk"], ["cat", "elk"]), finish_round=True)
    play.turn(A, B, C)
    assert not play.game._over
    play.turn(C, D, E)
    assert (play.winners, piles(play)) == ([1, 2], [[], [DOG_AE]])


@pytest.mark.parametrize(
    ("second_tile", "dice", "winners"),
    [(ELK_ABE, (A, B, E), [2]), (ELK_DE, (D, E, A), [1, 2]), (ELK_ABE, (C,) * 9, [1])],
)
def test_most_medicines_break_a_tie_among_those_at_the_goal(second_tile, dice, winners):
    treated = ["dog", "elk"], ["cat", "dog"]
    play = table([CAT_AB], [second_tile], treated=treated, finish_round=True, tie_break="medicines")
    play.turn(A, B, C)
    play.turn(*dice)
    assert play.winners == winners


@pytest.mark.parametrize(
    ("strategy", "stacks", "dice", "kept"),
    [
        ("reroller", [[CAT_AB]], (A, C, C), [False, False, False]),
        ("focused", [[ELK_ABE]], (A, A, C), [True, False, False]),
        ("focused", [[ELK_ABE]], (STAR, C, STAR), [True, False, False]),
        ("focused", [[CAT_AB], [DOG_CD]], (D, E, E), [True, False, False]),
        ("focused", [[CAT_AB], [DOG_CD]], (D, A, E), [False, True, False]),
        ("best_odds", [[DOG_CD], [CAT_AB], [DOG_AE]], (C, A, A), [False, True, False]),
    ],
)
def test_what_strategies_keep(strategy, stacks, dice, kept):
    play = table(*stacks, strategy=strategy, rolls=2)
    play.turn(*dice, C, C, C)
    assert play.game._kept == kept


@pytest.mark.parametrize("rules", [{"goal": 0}, {"goal": 6}, {"piles": 0}, {"rolls": 0}, {"dice": 1}])
def test_senseless_rules_are_refused(rules):
    with pytest.raises(FairdiceError, match=next(iter(rules))):
        Scripted("tierarzt", **rules)


def test_rules_that_can_stall_come_with_a_warning():
    assert "15 tiles need more than the 2 dice" in Scripted("tierarzt", 2, dice=2).rules.warnings()[0]
    assert "fewer tiles" in Scripted("tierarzt", 3, deck=DECK, goal=3).rules.warnings()[0]
    assert Scripted("tierarzt").rules.warnings() == []
