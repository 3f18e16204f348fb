"""What a bot is shown of cards and of others' answers, against what plain Python knows of the same game."""

from collections import Counter

import numpy as np
import pytest
from helpers import ROOT

from simulator import Dice
from simulator._bots.bot import Bot, Goal
from simulator._bots.machine import policy_of
from simulator._bots.native.layout import Reward
from simulator._bots.playing import PolicyPlayer
from simulator._bots.weights import first_weights
from simulator._model import chance
from simulator._model.design import Plan
from simulator._position.columns import columns_of
from simulator._position.game import CompiledGame
from simulator._position.traits import find_traits, sites_with_open_answers

pytestmark = pytest.mark.xdist_group("learning")
GAMES = ROOT / "tests" / "games"
SECRETS, POKER = (GAMES / "learning" / f"{name}.py" for name in ("secrets", "poker"))
VILLAGE = """
from simulator import *

class Villager(Player):
    is_wolf = Flag(hidden=True)
    guess = Count(hidden=True)

class Village(Game):
    players = Seats(Villager, min=3, max=3)
    sheep = Count(start=100)
    bid = Count()
    rumour = Count()
    eat = Choice()
    offer = Choice()
    whisper = Choice()
    think = Choice()

    def setup(self):
        self.pick(self.players, hidden=True).is_wolf = True

    def turn(self, me):
        self.bid = self.offer([1, 2, 3])
        self.rumour = self.whisper([1, 2, 3]) + me.is_wolf
        me.guess = self.think([1, 2, 3])
        for player in self.players:
            if player.is_wolf:
                self.sheep -= self.eat([1, 2], player=player)
        if self.round == 3:
            self.end()
"""


def watcher(game):
    """It observes all features."""
    bot = Bot(game.code_hash, Goal.WIN, Reward(), game.most_turns, find_traits(game), [])
    return PolicyPlayer(game, [policy_of(bot.with_weights(first_weights(0)), game, surveys=True)] * game.players, 1000)


def seen_after(player, answer):
    seen = player.evaluate(answer)[1]
    return None if seen is None else dict(zip(player.position.game.by_name, seen.tolist(), strict=True))


def buys_of(game, number):
    """In a game of random answers: at each purchase, what the buyer observes after buying nothing, and the state."""
    player, luck = watcher(game), np.random.default_rng(number)
    player.start(chance.game_key(0, number))
    player.catch_up()
    while not player.position.has_stopped:
        question, state = player.position.question, player.position.state
        if question.choice == "buy" and player.position.turns > 6 and (seen := seen_after(player, 0)):
            owned = [Counter(), Counter()]
            for pile in ("deck", "hand", "discard", "in_play"):
                cards, heights = (state[game.state.blocks["players", "[]", pile, part].words] for part in ("[]", "#"))
                for seat in (0, 1):
                    owned[seat].update(cards.reshape(2, -1)[seat, : heights[seat]].tolist())
            yield seen, owned[question.seat], None if question.seat else owned[1]
        is_unseen = question.seat == 1 and question.choice == "trash"  # Seat 1 could not tell which card has gone.
        player.flags[: question.count] = luck.integers(2, size=question.count)
        player.hear(0 if is_unseen else int(luck.integers(max(question.count, 1))))
        player.catch_up()


def test_it_knows_whose_cards_they_are_wherever_they_lie_and_adds_up_their_numbers():
    design = Plan.of(str(GAMES / "newcomers" / "deckbuilder.py")).design()
    game, cards, compared = CompiledGame.of(design), design.rules.cards, 0
    for number in range(2):
        for seen, mine, theirs in buys_of(game, number):
            coins = sum(cards[kind].coins * count for kind, count in mine.items())
            assert [seen[f"cards cards [0] count {kind}"] for kind in range(len(cards))] == [mine[k] for k in range(17)]
            assert (seen["cards cards [0] sum coins"], seen["cards cards [0] size"]) == (coins, mine.total())
            assert seen["cards cards [0] mean coins"] == pytest.approx(32 * coins / mine.total(), abs=1)
            if theirs:
                compared += 1
                assert [seen[f"cards cards [1] count {kind}"] for kind in range(17)] == [theirs[k] for k in range(17)]
                lead = sum(card.vp * (mine[kind] - theirs[kind]) for kind, card in enumerate(cards))
                assert seen["cards cards [0] less [1] sum vp"] == lead
    assert compared > 25


def test_numbers_dice_and_shared_words_become_columns():
    cards = [
        {"cost": 2, "hit": Dice("1d6"), "kind": "beast", "makes": ("ore", "ore"), "name": "Wolf"},
        {"cost": "X", "hit": Dice("2d4+1"), "kind": "beast", "makes": ("ore",), "name": "Bear"},
        {"cost": None, "hit": Dice(0), "kind": "spell", "makes": (), "name": "Fog"},
    ]
    assert columns_of(cards) == {"cost": [2, 0, 0], "hit": [7, 12, 0], "kind=beast": [1, 1, 0], "makes=ore": [2, 1, 0]}


def open_choices(game, **settings):
    compiled = CompiledGame.of(Plan.of(game, **settings).design())
    return [compiled.views[site].split()[1] for site in sites_with_open_answers(compiled)]


def test_an_answer_is_open_only_if_all_can_tell_what_it_was_and_who_gave_it(write):
    assert open_choices(write("village.py", VILLAGE)) == ["offer"]
    assert open_choices(f"{POKER}:Leduc") == ["act", "act"]
    assert open_choices(f"{SECRETS}:Pennies", rules={"way": "hand"}) == ["side"]  # The second, which decides.


def test_it_knows_the_recent_open_answers_of_others():
    player, call, rise = watcher(CompiledGame.of(Plan.of(f"{POKER}:Leduc").design())), 0, 1

    def recent(*answers):
        player.start(chance.game_key(0, 0))
        for answer in answers:
            player.hear(answer)
        seen = seen_after(player, call)
        return [(seen[f"recent act [1, {age}, 0]"], seen[f"recent act [1, {age}, 1]"]) for age in range(2)]

    (called, nothing), (raised, _) = recent(call), recent(rise)
    assert nothing == (0, 0) and len({called, raised, nothing}) == 3
    assert recent(call, rise, rise) == [raised, called]


def test_each_seat_sees_a_board_as_its_own_marks_and_the_others():
    game = CompiledGame.of(Plan.of(f"{GAMES}/learning/boards.py:Four").design())
    player = watcher(game)
    assert find_traits(game).marks == {"board.[].[]": [1, 2]}
    player.start(1)
    first = seen_after(player, 0)
    player.hear(0)
    second = seen_after(player, 0)
    assert [[seen[f"board.[].[] [0, {row}]"] for row in range(3)] for seen in (first, second)] == [[1, 0, 0], [2, 1, 0]]


@pytest.mark.parametrize(
    ("file", "pile", "is_added_up"),
    [
        (ROOT / "examples" / "town.py", "market.[] []", False),
        (GAMES / "newcomers" / "deckbuilder.py", "players.[].hand.[] [0]", False),
        (GAMES / "newcomers" / "deckbuilder.py", "cards cards [0]", True),
        (GAMES / "newcomers" / "deckbuilder.py", "cards cards [0] less [1]", True),
    ],
)
def test_a_new_bot_gets_the_sums_of_a_short_sheet_only_for_a_players_whole_deck(file, pile, is_added_up):
    assert CompiledGame.of(Plan.of(file, 2).design()).by_name[f"{pile} sum cost"].is_minor != is_added_up


def test_a_new_bot_gets_the_sums_of_any_pile_where_the_sheet_is_long():
    rules = {"cards": str(GAMES / "advice" / "town-180-cards.csv")}
    game = CompiledGame.of(Plan.of(ROOT / "examples" / "town.py", 2, rules=rules).design())
    assert not game.by_name["market.[] [] sum cost"].is_minor
