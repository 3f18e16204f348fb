"""A game that is watched, or played from a seat."""

import json
import re
from dataclasses import asdict

import pytest
from helpers import BRAWL, PIG, TOWN

import simulator as sim
from simulator._commands.replay.interactive import play_interactively
from simulator._commands.replay.interactive_words import tell_interactive
from simulator._model.design import Plan

SECRETS = """
    from simulator import *

    class Spy(Player):
        code = Count(hidden=True)
        hand = Pile(3, hidden=True)
        score = Count()

    class Spies(Game):
        players = Seats(Spy, min=2, max=2)
        deck = Pile(9, hidden=True)
        bury = Choice("the card to bury")
        bid = Choice("a bid")

        def setup(self):
            self.deck = [7001, 7002, 7003, 7004]
            for spy in self.players:
                spy.code = self.roll(1_000_000)
                spy.hand = [8000 + 10 * spy.index, 8001 + 10 * spy.index]

        def turn(self, me):
            self.say(f"has the code {me.code}")
            card = self.bury(me.hand)
            me.hand.remove(card)
            self.deck.append(card)

        def end_round(self):
            bids = self.bid.together(self.players, lambda spy: [9000 + 10 * spy.index, 9001 + 10 * spy.index])
            self.players[0].score += bids[0] % 2
            self.end()
"""


def told(game, seat=None, answers=(), number=0, **settings):
    return tell_interactive(play_interactively(Plan.of(game, **settings).design(), 0, number, seat, answers))


def board(shown):
    return {(group, name): value for scene in shown.scenes for group, name, value in scene.changes}


def test_a_seat_sees_its_own_secrets_and_no_others_until_the_game_is_over(write):
    game = write("spies.py", SECRETS)
    over = told(game, 1, [0, 0])
    theirs, mine = (board(over)[seat, "code"] for seat in ("Seat 1", "Seat 2"))
    assert over.question is None and f"has the code {theirs}" in json.dumps(asdict(over)).lower()
    for answers in ([], [0]):
        shown = told(game, 1, answers)
        seen = json.dumps(asdict(shown))
        assert mine in seen and "8011" in seen
        for secret in (theirs, "8000", "8001", "7001", "9000", "9001"):  # Their code, hand and bid, and the deck.
            assert secret not in seen
    assert shown.question.options == ["9010", "9011"]


def test_a_card_that_goes_from_the_market_under_the_deck_is_no_secret():
    shown = told(TOWN, 3, [0] * 4)
    assert re.fullmatch(r"(\w[\w ]*, )*\d+ hidden", board(shown)["", "deck"])
    assert any("buy: None" in scene.text and not scene.is_mine for scene in shown.scenes)
    assert not any("secret" in scene.text for scene in shown.scenes[1:])
    assert "cost" in shown.question.details[1]


@pytest.mark.parametrize("game", ["kurnik", "tierarzt", PIG, BRAWL])
def test_a_watched_game_is_the_one_that_replay_tells(game):
    replay, watched = sim.replay(game, 5, quick=True), told(game, number=5)
    assert watched.ending == replay.finding
    turns = [scene.text.lower().rstrip(".") for scene in watched.scenes if scene.heading.startswith("Turn")]
    assert len(turns) == len(replay.table)
    for ours, theirs in zip(turns, replay.table.text, strict=True):
        assert theirs.lower().startswith(ours)


def test_a_person_who_answers_as_the_bot_did_gets_the_same_game():
    replay = sim.replay(PIG, 3, quick=True)
    answers = [int(not choice["answer"]) for turn in replay.table.choices for choice in turn if choice["seat"] == 2]
    assert told(PIG, 1, answers, number=3).ending.endswith(replay.finding)
    assert told(PIG, 1, answers[:-1], number=3).question.options == ["yes", "no"]
    with pytest.raises(sim.FairdiceError, match="not one of the options"):
        told(PIG, 1, [2], number=3)


def test_rows_and_named_dice_go_by_their_names():
    assert board(told(BRAWL, roles="wasp,otter"))["Seat 1", "role"].startswith("Wasp (")
    shown = told("tierarzt", 0, [1])
    assert shown.question.is_subset
    assert shown.scenes[-1].text.endswith(f"has {', '.join(shown.question.options)}.")


def test_a_typical_game_is_the_first_of_the_middle_length():
    turns = sim.run(PIG, games=2001).games().turns
    typical = sim.replay(PIG, "typical", games=2001, quick=True)
    assert len(typical.table) == turns.median()
    assert typical.settings["number"] == turns[turns == turns.median()].index[0]


def test_a_subset_is_told_by_its_items_and_a_role_with_its_numbers():
    told = tell_interactive(play_interactively(Plan.of(BRAWL).design(), 0, 0, None, []))
    story = " ".join(scene.text for scene in told.scenes)
    assert re.search(r"chooses keep: \d(, \d)*;", story)
    assert "True" not in story
    roles = [value for _, name, value in told.scenes[0].changes if name == "role"]
    assert [bool(re.fullmatch(r"\w+ \(health \d+; dice \d.*\)", role)) for role in roles] == [True] * 3


def test_the_items_that_another_picks_from_a_hidden_hand_stay_hidden(write):
    source = SECRETS.replace('bury = Choice("the card to bury")', "bury = Subset()")
    source = source.replace("card = self.bury(me.hand)", "return self.bury(me.hand)").replace("self.say(", "str(")
    design = Plan.of(write("spies.py", source)).design()
    for number in range(8):
        seen = json.dumps(asdict(tell_interactive(play_interactively(design, 0, number, 1))))
        assert "Chooses bury" in seen
        assert not re.search("800[01]", seen)
